// Makes a lesson's slides from copies of its parts on the page (lesson.html). A slide is filled
// inside #slide, where its text can be measured, and what does not fit goes on to the next.
// The helpers `one`, `all`, `element` and `say` are in shared.js.

const SENTENCE = /.+?([.?!] |[。？！]|$)/gs;
const LINE = /.*\n|.+/g;
const TAKEAWAYS_PER_SLIDE = 3;

const numberOf = (lesson) => lesson.id.replace("lesson-", "");
const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;

// `without` selects what to leave out of the copy. On the page, ".before" shows only until the
// student has guessed, and ".after" only from then on.
function copyOf(part, without = ".before") {
  const copy = part.cloneNode(true);
  for (const unwanted of all(`${without}, source, input[type=radio]`, copy)) unwanted.remove();
  for (const link of all("a.term", copy)) link.replaceWith(link.textContent);
  for (const node of [copy, ...all("[id], [tabindex]", copy)]) {
    node.removeAttribute("id");
    node.removeAttribute("tabindex");
  }
  return copy;
}

const copiesOf = (selector, within, without) => all(selector, within).map((part) => copyOf(part, without));

// A slide with no words yet. It is put into #slide, so that it can be measured.
function newSlide(heading, figure) {
  const slide = element("div", "", figure ? "slide with-figure" : "slide");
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

// As many slides as the parts need, all with this heading and figure.
function slidesOf(heading, parts, figure) {
  const slides = [];
  const waiting = [...parts];
  while (waiting.length || (figure && !slides.length)) {
    slides.push(newSlide(heading, figure));
    fill(one(".words", slides.at(-1)), waiting);
  }
  return slides;
}

// What the class votes on: the prompt and the choices.
function partsToVoteOn(step) {
  const parts = copiesOf(".prompt, .choices", step, ".after");
  const takesANumber = one("[type=number]", step);
  if (takesANumber && parts.length) {
    // On the page a slider follows the prompt's colon. Here nothing does.
    parts[0].textContent = parts[0].textContent.replace(/:$/, "?").replace(/：$/, "？");
  }
  return parts;
}

// The result and its reason, after the right choice if they do not begin by naming it.
function partsOfAnswer(step) {
  const parts = copiesOf(".answer > :is(p, .command)", step);
  const rightLabel = one(".right .label", step)?.textContent;
  const opening = parts[0]?.textContent.toLowerCase() ?? "";
  if (rightLabel && !opening.includes(rightLabel.toLowerCase())) {
    parts.unshift(element("p", `✓ ${rightLabel}`, "prompt tick"));
  }
  return parts;
}

// The setting, the question beside its figure, and then the same figure with its answer.
function slidesOfStep(step) {
  const question = one("h3", step).textContent;
  const [figureWithoutAnswer] = copiesOf(":scope > figure", step, ".after");
  const [figure, ...otherFigures] = copiesOf(":scope > figure", step);

  const slides = slidesOf(one(".counter", step).textContent, copiesOf(".settings > *", step));
  const asking = slidesOf(question, partsToVoteOn(step), figureWithoutAnswer);
  slides.push(...(asking.length ? asking : [newSlide(question)]));
  slides.push(...slidesOf(question, partsOfAnswer(step), figure));
  for (const other of otherFigures) slides.push(...slidesOf(question, [], other));
  slides.push(...slidesOf(question, copiesOf(".answer > :is(.table, .code)", step)));
  return slides;
}

// What a lesson says between two questions, or after the last.
function slidesOfBetween(between, title) {
  return [
    ...slidesOf(title, copiesOf(":scope > :is(p, pre, .table)", between)),
    ...copiesOf(":scope > figure", between).flatMap((figure) => slidesOf(title, [], figure)),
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
  slider.value = slider.defaultValue;
  slider.addEventListener("input", show);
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

function slidesOfLesson(lesson) {
  const title = one("h2", lesson).textContent;
  const slides = slidesOf(title, copiesOf(".lead", lesson));
  for (const part of all(".steps > *", lesson)) {
    slides.push(...(part.matches(".step") ? slidesOfStep(part) : slidesOfBetween(part, title)));
  }
  slides.push(...all(".what-if", lesson).map(slideOfWhatIf));
  slides.push(...slidesOf(title, copiesOf(".takeaway", lesson)));
  for (const part of all(".part", lesson)) {
    slides.push(...slidesOf(one("h3", part).textContent, copiesOf(":scope > :not(h3)", part)));
  }
  for (const part of all(".function", lesson)) {
    slides.push(...slidesOf(one(".method h3", lesson).textContent, copiesOf(":scope > *", part)));
  }
  slides.push(...all(".quiz > li", lesson).flatMap(slidesOfQuiz));
  return slides.length ? slides : [newSlide(title)];
}

function slidesOfTakeaways() {
  const parts = all(".lesson .takeaway").map((takeaway) => {
    const part = element("div", "", "summary");
    part.append(element("strong", one("h2", takeaway.closest(".lesson")).textContent));
    part.append(element("p", takeaway.dataset.text));
    return part;
  });
  const slides = [];
  while (parts.length) slides.push(...slidesOf(say("takeaways"), parts.splice(0, TAKEAWAYS_PER_SLIDE)));
  return slides.length ? slides : [newSlide(say("takeaways"))];
}

function titleSlide() {
  const slide = element("div", "", "slide title");
  slide.append(one("#title-slide").content.cloneNode(true));
  return slide;
}
