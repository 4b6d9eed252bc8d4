// One view at a time: the contents, a lesson, the game or the revision sheet. Each has its own
// address, and returns to where the reader was: see place.js.

const TITLE = document.title;
let isLoaded = false;
history.scrollRestoration = "manual";

const fullAddress = (address) => location.href.split("#")[0] + address;

// A link leads to the top of a view. Back and a reload return to where the reader was.
function goTo(address, { fromTheTop = true } = {}) {
  if (location.hash !== address) history.pushState(null, "", fullAddress(address));
  showAddress({ fromTheTop });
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
  showNoticeOfAnswers();

  if (target !== view) target.scrollIntoView();
  else if (fromTheTop) scrollTo(0, 0);
  else returnToMark(view);
  heading.focus({ preventScroll: true });
  rememberView(view.id);
  rememberMark();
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

// The view that is being read, or null during the slides or while the whole book prints.
const viewInUse = () => (isLoaded && !isPresenting() ? one(".js .view.current") : null);

function rememberMark() {
  const view = viewInUse();
  if (view) remember("marks", view.id, markOf(view));
}

addEventListener("scroll", rememberMark);

// At another width, as when a phone is turned, the same part stays in view.
let lastWidth = innerWidth;
addEventListener("resize", () => {
  if (viewInUse() && innerWidth !== lastWidth) returnToMark(viewInUse());
  lastWidth = innerWidth;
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
