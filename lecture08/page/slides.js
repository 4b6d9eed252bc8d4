// Moving through the slides. Space follows the main path, through its sections: the title, each
// lesson, and the takeaways. A lesson's formula, code and quiz are in an aside, off that path.
// The address #slides/06/3 is the third slide of lesson 06, and #slides/06-more/1 begins its aside.

const SECTIONS = [
  { id: "", name: "", view: "contents", make: () => [titleSlide()] },
  ...all(".lesson").map((lesson) => ({
    id: numberOf(lesson),
    name: one("h2", lesson).textContent,
    view: lesson.id,
    lesson,
    make: () => slidesOfLesson(lesson),
  })),
  { id: "takeaways", name: one("h1").textContent, view: "contents", make: () => closingSlides(shownLessons()) },
];
const ASIDES = SECTIONS.filter((main) => main.lesson).map((main) => ({
  ...main,
  id: `${main.id}-more`,
  main,
  make: () => slidesOfAside(main.lesson),
}));
let section = SECTIONS[0];
let slideNumber = 1;
let sliderSteps = 0; // by how many stops the keys have moved the slider, since this slide came up
let beforeTakeaways = [SECTIONS[0], 1]; // the section and the slide that T returns to

const isPresenting = () => document.body.classList.contains("presenting");
const asideOf = (main) => ASIDES.find((aside) => aside.main === main);

// The closing takeaways are those of the lessons whose answers this tab has shown. The menu's
// checkboxes change that. It is kept only until the tab closes, so a rehearsal does not count.
const shownLessons = () => load("shown", "sessionStorage") ?? [];

function setShown(number, isShown) {
  const others = shownLessons().filter((other) => other !== number);
  save("shown", isShown ? [...others, number] : others, "sessionStorage");
  SECTIONS.at(-1).slides = null;
}

// A section's slides are made when first needed, on the stage as a projector has it.
function slidesIn(wanted) {
  if (!wanted.slides) {
    one("#slides").classList.add("measuring");
    wanted.slides = wanted.make();
    one("#slides").classList.remove("measuring");
  }
  return wanted.slides;
}

// Show a section's slide, counting from 1. Infinity stands for its last slide.
function showSlide(newSection, number) {
  section = newSection;
  const slides = slidesIn(section);
  slideNumber = Math.min(Math.max(number, 1), slides.length);
  const slide = slides[slideNumber - 1];
  sliderSteps = 0;
  one("#slide").replaceChildren(slide);
  one("#stage").scrollTo(0, 0);
  one("#slide-lesson").textContent = section.name;
  one("#slide-count").value = `${slideNumber} / ${slides.length}`;
  one("#toggle-aside").textContent = say(section.main ? "leave_aside" : "open_aside");
  one("#toggle-aside").style.visibility = section.lesson ? "" : "hidden";
  one("#slide").focus({ preventScroll: true });
  if (slide.matches(".gives-answer")) setShown(section.id, true);

  const address = section.id ? `#slides/${section.id}/${slideNumber}` : "#slides";
  replaceAddress(address);
  rememberView(address.slice(1));
  remember("slides", "last", address);
  remember("slides", section.id, address);
}

function showSlideAt(id = "", number = "1") {
  const wanted = [...SECTIONS, ...ASIDES].find((candidate) => candidate.id === id);
  showSlide(wanted ?? SECTIONS[0], parseInt(number) || 1);
}

// A lesson's slides open where they were left. From any other view, the last slide of all opens.
function addressOfSlidesFor(view) {
  const { slides } = placeNow();
  if (!view.matches(".lesson")) return slides.last ?? "#slides";
  return slides[numberOf(view)] ?? `#slides/${numberOf(view)}/1`;
}

function leaveAside() {
  const [, ...where] = addressOfSlidesFor(section.lesson).split("/");
  showSlideAt(...where);
}

// Open the lesson's aside at its first slide of this kind. The same key again returns.
function toggleAside(kind) {
  const isThere = section.main && (!kind || one("#slide > *").dataset.kind === kind);
  if (isThere) return leaveAside();
  if (!section.lesson) return;
  const aside = section.main ? section : asideOf(section);
  const position = slidesIn(aside).findIndex((slide) => !kind || slide.dataset.kind === kind);
  if (position >= 0) showSlide(aside, position + 1);
  else showSlide(section, slideNumber);
}

// Go to the next slide (`step` is 1) or to the one before (-1).
function move(step) {
  const neighbour = SECTIONS[SECTIONS.indexOf(section) + step];
  const leavesTheSection = slideNumber + step < 1 || slideNumber + step > slidesIn(section).length;
  if (leavesTheSection && section.main) leaveAside();
  else if (leavesTheSection && neighbour) showSlide(neighbour, step > 0 ? 1 : Infinity);
  else showSlide(section, slideNumber + step);
}

// Move the slide's slider. With no slider, or once it has been round all its stops, change the slide
// instead, since some clickers have only the up and down keys.
function moveSliderOrSlide(step) {
  const slider = one("#slide [type=range]");
  if (!slider) return move(step);
  const stops = Number(slider.max) + 1;
  const stop = Number(slider.value);
  const isThrough = step > 0 ? sliderSteps === stops - 1 : stop === 0 && sliderSteps <= 0;
  if (isThrough) return move(step);
  sliderSteps += step;
  slider.value = (stop + step + stops) % stops;
  slider.dispatchEvent(new Event("input"));
}

function toggleTakeaways() {
  if (section === SECTIONS.at(-1)) return showSlide(...beforeTakeaways);
  beforeTakeaways = [section, slideNumber];
  showSlide(SECTIONS.at(-1), 1);
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) document.documentElement.requestFullscreen();
  one("#slide").focus({ preventScroll: true });
}

function openMenu() {
  for (const box of all("#menu input")) box.checked = shownLessons().includes(box.value);
  one("#menu").showModal();
  all("#menu a")[SECTIONS.indexOf(section.main ?? section)].focus();
}

function leaveSlides() {
  goTo(`#${section.view}`, { fromTheTop: false });
}

const STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1, ArrowDown: 1, ArrowUp: -1 };
const KEYS = {
  " ": (event) => move(event.shiftKey ? -1 : 1),
  ArrowRight: () => move(1),
  PageDown: () => move(1),
  ArrowLeft: () => move(-1),
  PageUp: () => move(-1),
  ArrowDown: () => moveSliderOrSlide(1),
  ArrowUp: () => moveSliderOrSlide(-1),
  Home: () => showSlide(SECTIONS[0], 1),
  End: () => showSlide(SECTIONS.at(-1), Infinity),
  Escape: () => (section.main ? leaveAside() : leaveSlides()),
  i: () => toggleAside("idea"),
  e: () => toggleAside("formula"),
  c: () => toggleAside("code"),
  q: () => toggleAside("quiz"),
  t: toggleTakeaways,
  f: toggleFullScreen,
  m: openMenu,
};

addEventListener("keydown", (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const isForTheBrowser = event.ctrlKey || event.metaKey || event.altKey;
  const isForTheMenu = one("#menu").open || event.target.closest?.("#menu");
  if (action && isPresenting() && !isForTheMenu && !isForTheBrowser) {
    event.preventDefault();
    action(event);
  }
});

// In the menu, a clicker's keys move through the lessons. Enter or Space opens one.
one("#menu").addEventListener("keydown", (event) => {
  const links = all("#menu a");
  const position = links.indexOf(event.target.closest("li")?.querySelector("a"));
  if (STEPS[event.key]) {
    event.preventDefault();
    links[position + STEPS[event.key]]?.focus();
  } else if (event.key === " " && event.target.matches("a")) {
    event.preventDefault();
    event.target.click();
  }
});
one("#menu").addEventListener("change", (event) => {
  setShown(event.target.value, event.target.checked);
  if (section === SECTIONS.at(-1)) showSlide(section, 1);
});
one("#menu").addEventListener("close", () => one("#slide").focus({ preventScroll: true }));

// A tap on the left quarter of a slide goes back, and anywhere else forward.
one("#stage").addEventListener("click", (event) => {
  const isForAControl = event.target.closest("label, input, a, button");
  if (!isForAControl && getSelection().isCollapsed) move(event.clientX < innerWidth / 4 ? -1 : 1);
});

// A slide is laid out once, at one size, and then only scaled. So it fits on any screen.
new ResizeObserver(() => {
  const [stage, slide] = [one("#stage"), one("#slide")];
  const scale = Math.min(stage.clientWidth / slide.offsetWidth, stage.clientHeight / slide.offsetHeight);
  if (scale) stage.style.setProperty("--scale", scale);
}).observe(one("#stage"));

onClick("#previous-slide", () => move(-1));
onClick("#next-slide", () => move(1));
onClick("#toggle-aside", () => toggleAside());
onClick("#open-menu", openMenu);
onClick("#full-screen", toggleFullScreen);
onClick("#leave-slides", leaveSlides);
one("#full-screen").hidden = !document.fullscreenEnabled;
