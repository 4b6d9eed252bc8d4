// The browser's own Print gives what is in view. The whole book has a button.

onClick("#print-sheet", () => print());

// Without the class "js", the page is the whole book with its answers: see page.css.
onClick("#print-book", () => {
  const folded = all("details:not([open])");
  for (const fold of folded) fold.open = true;
  document.documentElement.classList.remove("js");
  const restore = () => {
    for (const fold of folded) fold.open = false;
    document.documentElement.classList.add("js");
    showAddress();
  };
  addEventListener("afterprint", restore, { once: true });
  print();
});
