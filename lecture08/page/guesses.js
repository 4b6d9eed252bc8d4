// Guess, then see. An item is anything that takes a guess: a step, a quiz question or an exercise.
// Its state is { guess, open, seen }. The guess is a choice's id, a number as text, or a few words,
// and is "" if there is none. `open` says whether its answer shows, and `seen` whether it ever has.

const ITEMS = all(".guessable");
const keyOf = (item) => `guess ${item.dataset.chapter} ${item.id}`;
const stateOf = (item) => load(keyOf(item)) ?? releasedStateOf(item) ?? { guess: "", open: false };

// The page of commit 8488681 kept all guesses in one object, each as the text that was shown.
// That object is only ever read.
function releasedStateOf(item) {
  const shown = load(`guesses ${document.documentElement.lang}`)?.[item.dataset.releasedId];
  if (typeof shown !== "string") return null;
  const radio = all("[type=radio]", item).find((input) => input.dataset.releasedLabel === shown);
  const box = one("[type=number]", item);
  let guess = shown;
  if (shown && radio) {
    guess = radio.value;
  } else if (shown && box) {
    const wasAShare = box.dataset.unit === "%" && !shown.endsWith("%"); // as 0.850 in lesson 09
    const number = parseFloat(shown.replaceAll(",", "")) * (wasAShare ? 100 : 1);
    guess = number.toFixed(box.dataset.decimals);
  }
  return { guess, open: true };
}

// The sentence that repeats the guess, and says whether it was right if the item can tell.
function verdictOn(item, guess) {
  if (!guess) return "";
  const radio = all("[type=radio]", item).find((input) => input.value === guess);
  if (!radio) {
    const unit = one("[type=number]", item)?.dataset.unit ?? "";
    return say("guessed", { guess: guess + unit });
  }
  const label = one(".label", radio.closest("li")).textContent;
  if (!one(".right", item)) return say("guessed", { guess: label });
  const isRight = radio.closest("li").matches(".right");
  if (item.closest(".quiz")) return say(isRight ? "quiz_right" : "quiz_wrong");
  return say(isRight ? "right" : "wrong", { guess: label, result: one(".right .label", item).textContent });
}

function showItem(item, allAreShown) {
  const { guess, open } = stateOf(item);
  item.classList.toggle("open", open || allAreShown);
  for (const radio of all("[type=radio]", item)) {
    radio.checked = radio.value === guess;
    radio.disabled = open || allAreShown;
  }
  for (const box of all("[type=number], [type=text]", item)) box.value = guess;
  for (const slider of all("[type=range]", item)) slider.value = guess || slider.defaultValue;
  one(".verdict", item).textContent = open ? verdictOn(item, guess) : "";
  one(".again", item).hidden = !open || allAreShown;
  one(".nudge", item).textContent = "";
}

// All the answers can be shown in the whole book, or in one lesson.
const keyOfAll = (view) => (view.matches(".lesson") ? `all answers ${view.id}` : "all answers");
const showsAll = (view) => load("all answers") === true || load(keyOfAll(view)) === true;

const wasAnswered = (step) => Boolean(stateOf(step).open || stateOf(step).seen);

// A step is passed once it, or a later one, has been answered. So trying it again hides nothing else.
function markPassed(steps, allAreShown) {
  const last = allAreShown ? steps.length : steps.map(wasAnswered).lastIndexOf(true);
  steps.forEach((step, position) => step.classList.toggle("passed", position <= last));
}

function showLesson(lesson) {
  const allAreShown = showsAll(lesson);
  for (const item of all(".guessable", lesson)) showItem(item, allAreShown);
  const steps = all(".steps > .step", lesson);
  markPassed(steps, allAreShown);
  markPassed(all(".more > .step", lesson), allAreShown);
  lesson.classList.toggle("done", steps.every((step) => step.matches(".passed")));
  const answered = steps.filter(wasAnswered).length;
  let progress = say("answered", { answered, count: steps.length });
  if (answered === steps.length) progress = say("done");
  one(`#contents [href="#${lesson.id}"] .progress`).textContent = answered ? progress : "";
}

function showNoticeOfAnswers() {
  one("#all-shown").hidden = !showsAll(one(".view.current") ?? one("#contents"));
}

function showGuesses() {
  showNoticeOfAnswers();
  one("#show-all").textContent = say(showsAll(one("#contents")) ? "hide_all" : "show_all");
  all(".lesson").forEach(showLesson);
}

function reveal(item, guess) {
  save(keyOf(item), { guess, open: true });
  showGuesses();
  one(".answer > *", item)?.scrollIntoView({ block: "nearest" });
  focusOn(one(".outcome", item));
}

function submit(item) {
  const guess = one("[type=radio]:checked, [type=number], [type=text]", item)?.value.trim();
  const { min, max } = one("[type=range]", item) ?? {};
  const isOutOfRange = Number(guess) < Number(min) || Number(guess) > Number(max);
  if (guess && !isOutOfRange) {
    reveal(item, guess);
  } else {
    one(".nudge", item).textContent = guess ? say("out_of_range", { min, max }) : say("guess_first");
    focusOn(one("input", item), one(".guess", item));
  }
}

function tryAgain(item) {
  save(keyOf(item), { ...stateOf(item), open: false, seen: true }); // the last guess stays, to be changed
  showGuesses();
  focusOn(one("input:checked", item) ?? one("input", item), one(".guess", item));
}

// What is entered is kept at once, even before its button is pressed.
function keepDraft(item, input) {
  let guess = input.value;
  if (input.type === "range") {
    const box = one("[type=number]", item);
    guess = box.value = Number(guess).toFixed(box.dataset.decimals);
  } else if (input.type === "number" && guess) {
    one("[type=range]", item).value = guess;
  }
  save(keyOf(item), { ...stateOf(item), guess, open: false });
  one(".nudge", item).textContent = "";
}

for (const item of ITEMS) {
  item.addEventListener("input", (event) => keepDraft(item, event.target));
  // A tap that moves nothing counts as a guess too.
  one("[type=range]", item)?.addEventListener("pointerup", (event) => keepDraft(item, event.target));
  item.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.matches("input") && !event.isComposing) {
      event.preventDefault();
      submit(item);
    }
  });
  onClick(".submit", () => submit(item), item);
  onClick(".give-up", () => reveal(item, ""), item);
  onClick(".again", () => tryAgain(item), item);
}

function hideAllAnswers(views) {
  for (const view of views) save(keyOfAll(view), false);
}

// Showing all answers changes no guess, so it can be switched off again.
onClick(".show-all, #hide-all", (event) => {
  const view = one(".view.current");
  const firstUnanswered = one(".step:not(.open) h3", view);
  if (showsAll(view)) hideAllAnswers(view.matches(".lesson") ? [view, one("#contents")] : all(".view"));
  else save(keyOfAll(view), true);
  showGuesses();
  if (event.target.id !== "show-all") focusOn(firstUnanswered ?? one("h1, h2", view));
});

onClick("#clear", () =>
  askFirst(say("really_clear"), say("yes_clear"), () => {
    for (const item of ITEMS) save(keyOf(item), { guess: "", open: false });
    hideAllAnswers(all(".view"));
    showGuesses();
  }),
);

keepShowing(showGuesses);
