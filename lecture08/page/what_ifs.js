// The what-ifs. All their stops are in the page already, and the slider chooses which one shows.

function showStop(whatIf) {
  const slider = one("input", whatIf);
  const stops = all(".stop", whatIf);
  const current = stops[slider.value];
  for (const stop of stops) stop.classList.toggle("current", stop === current);
  labelSlider(slider, current.dataset.value);
}

for (const whatIf of all(".what-if")) {
  whatIf.addEventListener("input", () => showStop(whatIf));
  keepShowing(() => showStop(whatIf));
}
