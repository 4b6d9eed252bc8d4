// Where the reader was, so that Back, a reload and reopening the page all return there.
// The place is { view, marks, folds, stops, slides }:
//   view    the last address, without its #
//   marks   for each view, the part that was at the top of the screen
//   folds   for each fold, whether it is open
//   stops   for each what-if, its slider's value
//   slides  for each section of the slides, its last address; and under "last", the very last

const PLACE = `place ${location.pathname}`;
const LANDMARKS = "h1, h2, h3, p, li, dt, figure, pre, summary, .table, .formula, #board";
const OUT_OF_SIGHT = "details:not([open]) > :not(summary), .stop:not(.current)";

const placeNow = () => ({ view: "contents", marks: {}, folds: {}, stops: {}, slides: {}, ...load(PLACE) });

// Change one entry of the place, as in remember("folds", "more-06", true).
function remember(kind, key, value) {
  const place = placeNow();
  place[kind][key] = value;
  save(PLACE, place);
}

function rememberView(view) {
  save(PLACE, { ...placeNow(), view });
}

const takesUpRoom = (part) => !part.closest(OUT_OF_SIGHT) && part.getBoundingClientRect().height > 0;

// The part at the top of the screen: the `index`-th landmark inside the element `id`. `share` is
// how much of it has scrolled past. At the top of a view there is no mark.
function markOf(view) {
  const part = all(LANDMARKS, view).find((each) => takesUpRoom(each) && each.getBoundingClientRect().bottom > 0);
  if (!part || scrollY === 0) return null;
  const owner = part.parentElement.closest("[id]");
  const { top, height } = part.getBoundingClientRect();
  return { id: owner.id, index: all(LANDMARKS, owner).indexOf(part), share: -top / height };
}

function returnToMark(view) {
  const { marks, heights } = placeNow();
  const mark = marks[view.id];
  const owner = mark && document.getElementById(mark.id);
  const part = owner && all(LANDMARKS, owner)[mark.index];
  if (part && takesUpRoom(part)) {
    const { top, height } = part.getBoundingClientRect();
    scrollBy(0, top + mark.share * height);
  } else if (mark === undefined) {
    scrollTo(0, heights?.[view.id] ?? 0); // The page of commit c72be81 stored only a height.
  } else {
    scrollTo(0, 0);
  }
}

for (const fold of all("details[id]")) {
  fold.open = placeNow().folds[fold.id] === true;
  fold.addEventListener("toggle", () => remember("folds", fold.id, fold.open));
}
