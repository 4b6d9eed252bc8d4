// One view at a time: the contents, a lesson, the game or the revision sheet. Each has its own
// address, and the page remembers where the reader was.

const TITLE = document.title;
const PLACE = `place ${location.pathname}`; // { view, heights }: the last view, and how far down each was
let isLoaded = false;
history.scrollRestoration = "manual";

const placeNow = () => load(PLACE) ?? { view: "contents", heights: {} };
const fullAddress = (address) => location.href.split("#")[0] + address;

// A link leads to the top of a view. Back and a reload return to where the reader was.
function goTo(address) {
  if (location.hash !== address) history.pushState(null, "", fullAddress(address));
  showAddress({ fromTheTop: true });
}

// Change the address, without adding a step for Back.
function replaceAddress(address) {
  history.replaceState(null, "", fullAddress(address));
}

function showView(view, target, fromTheTop) {
  for (const other of all(".view")) other.classList.toggle("current", other === view);
  const heading = one("h1, h2", view);
  document.title = view.id === "contents" ? TITLE : `${heading.textContent} · ${TITLE}`;
  one("#start-slides").href = addressOfSlidesFor(view);
  one("#other-language").hash = view.id;

  const place = placeNow();
  if (target !== view) target.scrollIntoView();
  else scrollTo(0, fromTheTop ? 0 : (place.heights[view.id] ?? 0));
  heading.focus({ preventScroll: true });
  save(PLACE, { ...place, view: view.id });
}

function showAddress({ fromTheTop = false } = {}) {
  for (const dialog of all("dialog")) dialog.close();
  const address = location.hash.slice(1);
  const [first, ...rest] = address.split("/");
  document.body.classList.toggle("presenting", first === "slides");
  if (first === "slides") {
    showSlideAt(...rest);
  } else {
    if (document.fullscreenElement) document.exitFullscreen();
    let target = document.getElementById(address);
    if (!target?.closest(".view")) target = one("#contents");
    showView(target.closest(".view"), target, fromTheTop);
  }
}

// Follow links within the page. The browser would do so too, except in an <iframe srcdoc>, where
// it would leave the page.
addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  const wantsANewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (link && !event.defaultPrevented && !wantsANewTab) {
    event.preventDefault();
    goTo(link.hash);
  }
});
addEventListener("hashchange", () => showAddress());

addEventListener("scroll", () => {
  const view = one(".view.current");
  if (isLoaded && view && !isPresenting()) {
    save(PLACE, { view: view.id, heights: { ...placeNow().heights, [view.id]: scrollY } });
  }
});

// Until the page has loaded, the browser may still jump to the top of the view in the address.
addEventListener("load", () =>
  setTimeout(() => {
    showAddress();
    isLoaded = true;
  }),
);
if (!location.hash) replaceAddress(`#${placeNow().view}`);
showAddress();

// Open every folded section for printing, and fold it again afterwards.
addEventListener("beforeprint", () => {
  const folded = all("details:not([open])");
  for (const details of folded) details.open = true;
  const restore = () => {
    for (const details of folded) details.open = false;
    document.body.classList.remove("only-revision");
  };
  addEventListener("afterprint", restore, { once: true });
});
onClick("#print-sheet", () => {
  document.body.classList.add("only-revision");
  print();
});
