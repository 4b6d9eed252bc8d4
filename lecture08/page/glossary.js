// In each part of a lesson, the first mention of a term opens its entry in the glossary.

const IS_ENGLISH = document.documentElement.lang === "en";
const ENTRIES = new Map(); // by each form of a term in the page's language, in lower case
for (const entry of all("#glossary > div")) {
  for (const form of JSON.parse(entry.dataset.forms)) {
    const isTooShort = form.length === 1; // one Chinese character is part of many words
    if (/\p{Script=Han}/u.test(form) !== IS_ENGLISH && !isTooShort) ENTRIES.set(form.toLowerCase(), entry);
  }
}
const FORMS = [...ENTRIES.keys()].sort((a, b) => b.length - a.length).join("|");
const TERM = new RegExp(IS_ENGLISH ? `\\b(${FORMS})s?\\b` : `(${FORMS})`, "gi");

function linkTo(entry, words) {
  const link = element("a", words, "term");
  link.href = `#${entry.id}`;
  link.setAttribute("aria-haspopup", "dialog");
  link.addEventListener("click", (event) => {
    event.preventDefault();
    one("#term dl").replaceChildren(...entry.cloneNode(true).children);
    one("#term").showModal();
  });
  return link;
}

// A tap on a choice's words must pick that choice. So its link is a mark after the term.
function markAfter(entry, words) {
  const link = linkTo(entry, "");
  link.classList.add("mark");
  link.setAttribute("aria-label", say("what_is", { term: words }));
  return [words, link];
}

function linkTerms(paragraphs) {
  const linked = new Set();
  const texts = paragraphs.flatMap((p) => [...p.childNodes]).filter((node) => node instanceof Text);
  for (const text of texts) {
    const pieces = [];
    let position = 0;
    for (const match of text.data.matchAll(TERM)) {
      const entry = ENTRIES.get(match[1].toLowerCase());
      if (!entry || linked.has(entry)) continue;
      linked.add(entry);
      const isInAChoice = text.parentElement.matches(".label");
      pieces.push(text.data.slice(position, match.index));
      pieces.push(...(isInAChoice ? markAfter(entry, match[0]) : [linkTo(entry, match[0])]));
      position = match.index + match[0].length;
    }
    text.replaceWith(...pieces, text.data.slice(position));
  }
}

for (const part of all(".lesson :is(h2, h3, .lead, .takeaway, .feedback)")) linkTerms([part]);
for (const choices of all(".choices")) linkTerms(all(".label", choices));
for (const part of all(".step, .between, .fine, .stop, .part, .function, .tasks > li")) {
  const prose = "p:is(.setting, .observation, .why, .note, .asked, .prompt, .in-words)";
  linkTerms(all(`${prose}, .idea > p, .advice li, .function > p`, part));
}
