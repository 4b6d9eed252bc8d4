// Makes a lesson's slides from copies of its parts on the page (lesson.html). A slide is filled
// inside #slide, where its text can be measured, and what does not fit goes on to the next.
// The helpers `one`, `all`, `element` and `say` are in shared.js.

const SENTENCE = /.+?([.?!] |[。？！]|$)/gs;
const LINE = /.*\n|.+/g;
const TAKEAWAYS_PER_SLIDE = 3;
const UPRIGHT_PHONE = "screen and (orientation: portrait) and (max-width: 48rem)"; // as in slides.css

const numberOf = (lesson) => lesson.id.replace("lesson-", "");
const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;

// `without` selects what to leave out of the copy. On the page, ".before" shows only until the
// student has guessed, and ".after" only from then on.
function copyOf(part, without = ".before") {
  const copy = part.cloneNode(true);
  for (const unwanted of all(`${without}, input[type=radio]`, copy)) unwanted.remove();
  for (const source of all("source", copy)) source.media = UPRIGHT_PHONE;
  copy.classList.remove("wide"); // A table keeps its columns on any screen.
  for (const link of all("a.term", copy)) link.replaceWith(link.textContent);
  for (const node of [copy, ...all("[id], [tabindex]", copy)]) {
    node.removeAttribute("id");
    node.removeAttribute("tabindex");
  }
  return copy;
}

const copiesOf = (selector, within, without) => all(selector, within).map((part) => copyOf(part, without));

// A slide with no words yet. It is put into #slide, so that it can be measured.
function newSlide(heading, figure, className = "") {
  const slide = element("div", "", `slide ${figure ? "with-figure" : ""} ${className}`);
  slide.append(element("h2", heading));
  if (figure) slide.append(figure.cloneNode(true));
  slide.append(element("div", "", "words"));
  one("#slide").replaceChildren(slide);
  return slide;
}

// A paragraph is cut between two sentences, and code between two lines. Anything else stays whole.
function halvesOf(part) {
  let pieces = [];
  if (part.matches("p")) pieces = part.textContent.match(SENTENCE) ?? [];
  if (part.matches("pre")) pieces = part.textContent.match(LINE) ?? [];
  if (pieces.length < 2) return null;
  const middle = Math.ceil(pieces.length / 2);
  const halves = [pieces.slice(0, middle), pieces.slice(middle)];
  return halves.map((half) => element(part.localName, half.join(""), part.className));
}

// Shrink the box's font until its text fits, but not below `smallest` percent.
function shrinkToFit(box, smallest = 60) {
  box.style.fontSize = "";
  for (let size = 95; size >= smallest && overflows(box); size -= 5) box.style.fontSize = `${size}%`;
}

// Move parts from `waiting` into the box until it is full.
function fill(box, waiting) {
  while (waiting.length) {
    const part = waiting.shift();
    box.append(part);
    if (!overflows(box)) continue;
    shrinkToFit(box, 90); // a little smaller is better than another slide
    if (!overflows(box)) return;
    box.style.fontSize = "";

    const isAlone = box.children.length === 1;
    const isUnderItsExplanation = part.matches("pre.code") && box.children.length === 2;
    const halves = isAlone || isUnderItsExplanation ? halvesOf(part) : null;
    if (halves) {
      part.remove();
      waiting.unshift(...halves);
    } else if (isAlone) {
      return shrinkToFit(box);
    } else {
      part.remove();
      waiting.unshift(part);
      return;
    }
  }
}

// As many slides as the parts need, all with this heading, figure and class.
function slidesOf(heading, parts, figure, className) {
  const slides = [];
  const waiting = [...parts];
  while (waiting.length || (figure && !slides.length)) {
    slides.push(newSlide(heading, figure, className));
    fill(one(".words", slides.at(-1)), waiting);
  }
  return slides;
}

// The result and its reason, after the right choice if they do not begin by naming it.
function partsOfAnswer(step) {
  const parts = copiesOf(".answer > :is(p, .command)", step);
  const rightLabels = all(".right .label", step); // A tie may make several right.
  const rightLabel = rightLabels.length === 1 && rightLabels[0].textContent;
  const opening = parts[0]?.textContent.toLowerCase() ?? "";
  if (rightLabel && !opening.includes(rightLabel.toLowerCase())) {
    parts.unshift(element("p", `✓ ${rightLabel}`, "prompt tick"));
  }
  return parts;
}

// The setting, the question and the answer, each beside the step's figure. A step that has none
// gets the `picture` of the method.
function slidesOfStep(step, picture) {
  const question = one("h3", step).textContent;
  const [unanswered = picture] = copiesOf(":scope > figure", step, ".after");
  const [answered = picture, ...otherFigures] = copiesOf(":scope > figure", step);
  const settings = copiesOf(".settings > *", step);
  const asking = slidesOf(question, copiesOf(".prompt, .choices", step, ".after"), unanswered);
  return [
    ...(settings.length ? slidesOf(one(".counter", step).textContent, settings, unanswered) : []),
    ...(asking.length ? asking : [newSlide(question)]),
    ...slidesOf(question, partsOfAnswer(step), answered, "gives-answer"),
    ...otherFigures.flatMap((other) => slidesOf(question, [], other)),
    ...slidesOf(question, copiesOf(".answer > :is(.table, .code)", step)),
  ];
}

// What a lesson says outside its questions: `parts` are its paragraphs, tables and figures.
function slidesOfBetween(title, parts, picture) {
  const [figure = picture, ...otherFigures] = parts.filter((part) => part.matches("figure"));
  const paragraphs = parts.filter((part) => part.matches("p"));
  return [
    ...(parts.length ? slidesOf(title, paragraphs, figure, "roomy") : []),
    ...otherFigures.flatMap((other) => slidesOf(title, [], other)),
    ...slidesOf(title, parts.filter((part) => part.matches("pre, .table"))),
  ];
}

function slideOfWhatIf(whatIf) {
  const stops = all(".stop", whatIf);
  const slide = newSlide(one("h3", whatIf).textContent, copyOf(one("figure", whatIf)));
  const row = copyOf(one(".slide-row", whatIf));
  const slider = one("input", row);
  const show = () => {
    const stop = stops[slider.value];
    labelSlider(slider, stop.dataset.value);
    one("figure", slide).replaceWith(copyOf(one("figure", stop)));
    one(".words", slide).replaceChildren(...copiesOf(".question, .observation", stop));
    shrinkToFit(one(".words", slide));
  };
  one("h2", slide).append(row, element("small", say("slider_keys")));
  const place = `slide ${whatIf.id}`;
  slider.value = positionOf(whatIf, place);
  slider.addEventListener("input", () => {
    remember("stops", place, stops[slider.value].dataset.value);
    show();
  });
  show();
  return slide;
}

function slidesOfQuiz(task) {
  const asked = one(".asked", task);
  const withFeedback = all(".choices > li", task).map((choice) => {
    const list = element("ul", "", "choices");
    list.append(copyOf(choice));
    return list;
  });
  return [
    ...slidesOf(say("quiz"), [copyOf(asked), copyOf(one(".choices", task), ".after")]),
    ...slidesOf(say("quiz"), [copyOf(asked), ...withFeedback]),
  ];
}

// The main path: the picture of the method, each question and its answer, the what-if, the takeaway.
function slidesOfLesson(lesson) {
  const title = one("h2", lesson).textContent;
  const [picture] = copiesOf(".steps > .between:not(.step ~ *) > figure", lesson);
  const slides = [];
  let between = copiesOf(".lead", lesson).filter((lead) => lead.textContent);
  for (const part of all(".steps > *", lesson)) {
    if (part.matches(".step")) {
      slides.push(...slidesOfBetween(title, between, picture), ...slidesOfStep(part, picture));
      between = [];
    } else {
      between.push(...copiesOf(":scope > *", part));
    }
  }
  slides.push(...slidesOfBetween(title, between, picture));
  slides.push(...all(".what-if", lesson).map(slideOfWhatIf));
  const takeaway = copiesOf(".takeaway", lesson);
  const figure = picture ?? copiesOf(".steps figure", lesson).at(-1);
  if (takeaway.length) slides.push(...slidesOf(title, takeaway, figure, "roomy gives-answer"));
  return slides.length ? slides : [newSlide(title)];
}

// What is a key away from the main path. Each slide has the `kind` that a key jumps to.
function slidesOfAside(lesson) {
  const ofPart = (part) => slidesOf(one("h3", part).textContent, copiesOf(":scope > :not(h3)", part));
  const ofFunction = (part) => slidesOf(one(".method h3", lesson).textContent, copiesOf(":scope > *", part));
  const byKind = {
    idea: all(".part:is(.idea, .advice)", lesson).flatMap(ofPart),
    formula: all(".part.of-formula", lesson).flatMap(ofPart),
    code: all(".function", lesson).flatMap(ofFunction),
    quiz: all(".quiz > li", lesson).flatMap(slidesOfQuiz),
  };
  for (const [kind, slides] of Object.entries(byKind)) {
    for (const slide of slides) slide.dataset.kind = kind;
  }
  return Object.values(byKind).flat();
}

// The takeaways of the lessons with these numbers, and then the map of the field.
function closingSlides(numbers) {
  const lessons = all(".lesson").filter((lesson) => numbers.includes(numberOf(lesson)));
  const parts = lessons.flatMap((lesson) => all(".takeaway", lesson)).map((takeaway) => {
    const part = element("div", "", "summary");
    part.append(element("strong", one("h2", takeaway.closest(".lesson")).textContent));
    part.append(element("p", takeaway.dataset.text));
    return part;
  });
  const slides = [];
  while (parts.length) slides.push(...slidesOf(say("takeaways"), parts.splice(0, TAKEAWAYS_PER_SLIDE)));
  const map = copiesOf(".field", document);
  if (!slides.length) one(".note", map[0]).append(" ", say("none_shown"));
  return [...slides, ...slidesOf(one("#field h3").textContent, map)];
}

function titleSlide() {
  const slide = element("div", "", "slide title");
  slide.append(one("#title-slide").content.cloneNode(true));
  return slide;
}
