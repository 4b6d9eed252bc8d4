// What the page's other scripts share. None of them uses a form or the browser's own confirm(),
// because a course site may show the page in a frame that allows neither.

const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const WORDS = JSON.parse(one("#words").textContent);
// One of the sentences under [live] in page.toml, with its {fields} filled in.
const say = (key, values = {}) => WORDS[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

// A new element, as in element("p", "Some text", "note").
function element(name, text = "", className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

function onClick(selector, action, within = document) {
  for (const button of all(selector, within)) button.addEventListener("click", action);
}

// Show a slider's value beside it, and to a screen reader.
function labelSlider(slider, label) {
  slider.nextElementSibling.value = label;
  slider.setAttribute("aria-valuetext", label);
}

// Move the focus, and scroll no further than it takes to show `area`.
function focusOn(target, area = target) {
  target.focus({ preventScroll: true });
  area.scrollIntoView({ block: "nearest" });
}

// Each value is stored under a key of its own, and read again whenever it is needed. So two tabs
// never overwrite each other. A value that the browser refuses to store is kept in `unsaved`,
// until the page is closed. With `storage` "sessionStorage", it lasts only as long as the tab.
const unsaved = new Map();

function load(key, storage = "localStorage") {
  if (unsaved.has(key)) return structuredClone(unsaved.get(key));
  try {
    return JSON.parse(window[storage].getItem(`lecture08 ${key}`));
  } catch {
    return null;
  }
}

function save(key, value, storage = "localStorage") {
  try {
    window[storage].setItem(`lecture08 ${key}`, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
    one("#not-saved").hidden = false;
  }
}

// Call `show` now, when another tab has stored something, and when Back returns to this page.
function keepShowing(show) {
  show();
  addEventListener("storage", (event) => {
    const isOnlyScrolling = event.key?.startsWith("lecture08 place"); // see PLACE in place.js
    if (!isOnlyScrolling) show();
  });
  addEventListener("pageshow", show);
}

// A press may put another control under the finger, where the second half of a double tap would
// undo the first. So that half is ignored, except on a button that is meant to be pressed again.
const DOUBLE_TAP = { milliseconds: 500, pixels: 30 };
let lastPress = null;

function isSecondTap(event) {
  if (!lastPress || event.timeStamp - lastPress.timeStamp > DOUBLE_TAP.milliseconds) return false;
  const { clientX, clientY } = event.touches?.[0] ?? event;
  return Math.hypot(clientX - lastPress.clientX, clientY - lastPress.clientY) < DOUBLE_TAP.pixels;
}

function ignoreSecondTap(event) {
  const isFromTheKeyboard = event.type === "click" && event.detail === 0;
  if (isFromTheKeyboard) return;
  if (isSecondTap(event)) {
    if (event.cancelable) event.preventDefault();
    event.stopPropagation();
  } else if (event.type === "click") {
    const isAPress = event.target.closest("button:not(.repeats), a, summary") || event.target.matches("dialog");
    lastPress = isAPress ? event : null;
  }
}

for (const type of ["touchstart", "mousedown", "pointerup", "click"]) {
  addEventListener(type, ignoreSecondTap, { capture: true, passive: false });
}

// Ask the question in a dialog. Its button, labelled `answer`, carries out the action.
function askFirst(question, answer, action) {
  one("#confirm-question").textContent = question;
  one("#confirmed").textContent = answer;
  one("#confirmed").onclick = () => {
    one("#confirm").close();
    action();
  };
  one("#confirm").showModal();
}

// A dialog closes on its close button, and on a click outside it. So it does when the address
// changes: see showAddress in book.js.
for (const dialog of all("dialog")) {
  onClick(".close", () => dialog.close(), dialog);
  dialog.addEventListener("click", (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const isInside = left <= event.x && event.x <= right && top <= event.y && event.y <= bottom;
    if (event.target === dialog && !isInside) dialog.close();
  });
}
