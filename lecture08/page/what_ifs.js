// The what-ifs. All their stops are in the page already, and the slider chooses which one shows.

const stopValuesOf = (whatIf) => all(".stop", whatIf).map((stop) => stop.dataset.value);

// The position that the slider was left at, among the stops. `place` keeps the book's and a slide's apart.
function positionOf(whatIf, place) {
  const position = stopValuesOf(whatIf).indexOf(placeNow().stops[place]);
  return position >= 0 ? position : one("input", whatIf).defaultValue;
}

function showStop(whatIf) {
  const slider = one("input", whatIf);
  slider.value = positionOf(whatIf, whatIf.id);
  const stops = all(".stop", whatIf);
  const current = stops[slider.value];
  for (const stop of stops) stop.classList.toggle("current", stop === current);
  labelSlider(slider, current.dataset.value);
}

for (const whatIf of all(".what-if")) {
  whatIf.addEventListener("input", (event) => {
    remember("stops", whatIf.id, stopValuesOf(whatIf)[event.target.value]);
    showStop(whatIf);
  });
  keepShowing(() => showStop(whatIf));
}
