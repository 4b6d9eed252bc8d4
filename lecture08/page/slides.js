// Slides, made of the page's own parts: a question, then its answer, each on one screen.

const SLIDE_TEXT = document.documentElement.lang === "en" ? 250 : 110; // characters under a figure
let slides = [];
let slideNumber = 0;

// The parts, in groups that each fit on a slide.
function inGroups(parts, room) {
  const groups = [];
  let used = Infinity;
  for (const part of parts) {
    const size = part.textContent.length + (part.matches(".vote") ? SLIDE_TEXT / 6 : 0);
    if (used + size > room) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1).push(part);
    used += size;
  }
  return groups;
}

function slidesOfWords(title, parts) {
  return inGroups(parts, 2 * SLIDE_TEXT).map((group) => ({ title, parts: group }));
}

function slidesOfStep(step) {
  const title = one("h3", step);
  const images = all(":scope > figure:not(.before) img", step);
  const choices = all(".choices label", step).map((label) => label.textContent.trim());
  const prompt = one("legend", step).dataset.prompt;
  const vote = element("p", [prompt, choices.join("  /  ")].join("  ").trim(), "vote");
  const found = [{ title, image: one(":scope > figure:not(.after) img", step), parts: [vote] }];
  const { result } = one(".verdict", step).dataset;
  const sentences = all(":scope > :is(.observation, .why, pre)", one(".answer", step));
  if (result) sentences.unshift(element("p", say("result", { prompt, result }).trim(), "vote"));
  const groups = inGroups(sentences, images.length ? SLIDE_TEXT : 2 * SLIDE_TEXT);
  for (let i = 0; i < Math.max(groups.length, images.length); i++) {
    found.push({ title, image: images[i] ?? images.at(-1), parts: groups[i] ?? [] });
  }
  for (const part of all(":scope > .table", one(".answer", step))) {
    found.push({ title, parts: [part] });
  }
  return found;
}

function slidesOfLesson(lesson) {
  const title = one("h2", lesson);
  const found = slidesOfWords(title, all(".lead", lesson));
  for (const part of all(".step, .between", lesson)) {
    found.push(...slidesOfWords(title, all(":scope > p", part)));
    if (part.matches(".step")) found.push(...slidesOfStep(part));
  }
  return [...found, { title, parts: all(".takeaway", lesson) }];
}

function showSlide(number) {
  slideNumber = Math.min(Math.max(number, 0), slides.length - 1);
  const { title, image, parts } = slides[slideNumber];
  const slide = one("#slide");
  const copies = [image, ...parts].filter(Boolean).map((part) => part.cloneNode(true));
  slide.replaceChildren(element("h2", title.textContent), ...copies);
  slide.classList.toggle("words", !image);
  one("#slides output").value = `${slideNumber + 1} / ${slides.length}`;
}

one("#start-slides").addEventListener("click", () => {
  slides = all(".lesson").flatMap(slidesOfLesson);
  one("#slides").showModal();
  showSlide(slideNumber);
});
for (const button of all("[data-move]")) {
  button.addEventListener("click", () => showSlide(slideNumber + Number(button.dataset.move)));
}
addEventListener("keydown", (event) => {
  const moves = { ArrowRight: 1, ArrowDown: 1, PageDown: 1, ArrowLeft: -1, ArrowUp: -1, PageUp: -1 };
  Object.assign(moves, { Home: -Infinity, End: Infinity });
  if (!event.target.matches("button")) moves[" "] = 1;
  if (one("#slides").open && event.key in moves) {
    event.preventDefault();
    showSlide(slideNumber + moves[event.key]);
  }
});
