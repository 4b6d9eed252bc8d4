// Moving through the slides. They come in sections: the title, each lesson, and the takeaways.
// The address #slides/06/3 is the third slide of lesson 06.

const SECTIONS = [
  { id: "", name: "", view: "contents", make: () => [titleSlide()] },
  ...all(".lesson").map((lesson) => ({
    id: numberOf(lesson),
    name: one("h2", lesson).textContent,
    view: lesson.id,
    make: () => slidesOfLesson(lesson),
  })),
  { id: "takeaways", name: one("h1").textContent, view: "contents", make: slidesOfTakeaways },
];
let section = SECTIONS[0];
let slideNumber = 1;

const isPresenting = () => document.body.classList.contains("presenting");

// Show a section's slide, counting from 1. Infinity stands for its last slide.
function showSlide(newSection, number) {
  section = newSection;
  section.slides ??= section.make();
  slideNumber = Math.min(Math.max(number, 1), section.slides.length);
  one("#slide").replaceChildren(section.slides[slideNumber - 1]);
  one("#slide-lesson").textContent = section.name;
  one("#slide-count").value = `${slideNumber} / ${section.slides.length}`;
  one("#slide").focus();
  replaceAddress(section.id ? `#slides/${section.id}/${slideNumber}` : "#slides");
}

function showSlideAt(id = "", number = "1") {
  showSlide(SECTIONS.find((candidate) => candidate.id === id) ?? SECTIONS[0], parseInt(number) || 1);
}

// A lesson's slides open where they were left.
function addressOfSlidesFor(view) {
  if (!view.matches(".lesson")) return "#slides";
  return `#slides/${numberOf(view)}/${section.view === view.id ? slideNumber : 1}`;
}

// Go to the next slide (`step` is 1) or to the one before (-1).
function move(step) {
  const neighbour = SECTIONS[SECTIONS.indexOf(section) + step];
  const leavesTheSection = slideNumber + step < 1 || slideNumber + step > section.slides.length;
  if (leavesTheSection && neighbour) showSlide(neighbour, step > 0 ? 1 : Infinity);
  else showSlide(section, slideNumber + step);
}

// Move the slide's slider. Past its end, or with no slider, change the slide instead, since some
// clickers have only the up and down keys.
function moveSliderOrSlide(step) {
  const slider = one("#slide [type=range]");
  const stop = Number(slider?.value) + step;
  if (slider && stop >= 0 && stop <= Number(slider.max)) {
    slider.value = stop;
    slider.dispatchEvent(new Event("input"));
  } else {
    move(step);
  }
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else if (document.fullscreenEnabled) document.documentElement.requestFullscreen();
  one("#slide").focus();
}

function openMenu() {
  one("#menu").showModal();
  all("#menu a")[SECTIONS.indexOf(section)].focus();
}

function leaveSlides() {
  goTo(`#${section.view}`);
}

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
  Escape: leaveSlides,
  f: toggleFullScreen,
  m: openMenu,
};

addEventListener("keydown", (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const isForTheBrowser = event.ctrlKey || event.metaKey || event.altKey;
  if (action && isPresenting() && !one("#menu").open && !isForTheBrowser) {
    event.preventDefault();
    action(event);
  }
});
one("#menu").addEventListener("keydown", (event) => {
  const links = all("#menu a");
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    links[links.indexOf(document.activeElement) + step]?.focus();
  }
});
one("#menu").addEventListener("close", () => one("#slide").focus());
onClick("#previous-slide", () => move(-1));
onClick("#next-slide", () => move(1));
onClick("#open-menu", openMenu);
onClick("#full-screen", toggleFullScreen);
onClick("#leave-slides", leaveSlides);
one("#full-screen").hidden = !document.fullscreenEnabled;
