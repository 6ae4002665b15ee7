// The table and the documents are one tab stop each, so every control is a few keys away. Arrow keys move within them.

const ROWS_PER_PAGE = 10;
const isPlain = (event) => !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
for (const each of document.querySelectorAll("tbody :is(a, button), main a")) each.tabIndex = -1;

let tableStop;

function setTableStop(element) {
  if (tableStop) tableStop.tabIndex = -1;
  tableStop = element;
  if (tableStop) tableStop.tabIndex = 0;
}

setTableStop(table.querySelector("button"));
table.addEventListener("focusin", ({ target }) => setTableStop(target));

table.addEventListener("keydown", (event) => {
  const shown = [...table.rows].filter((row) => !row.hidden);
  const at = shown.indexOf(event.target.closest("tr"));
  const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -ROWS_PER_PAGE, PageDown: ROWS_PER_PAGE, Home: -Infinity, End: Infinity };
  const step = { ArrowLeft: 0, ArrowRight: 0, ...steps }[event.key];
  if (step === undefined || !isPlain(event)) return;
  event.preventDefault();
  if (event.key === "ArrowUp" && at === 0) return byId("search").focus();
  const row = shown[Math.max(0, Math.min(at + step, shown.length - 1))];
  row.querySelector(event.key === "ArrowRight" ? "a" : "button")?.focus();
});

byId("search").addEventListener("keydown", (event) => {
  const first = table.querySelector("tr:not([hidden]) button");
  if (!first || !["ArrowDown", "Enter"].includes(event.key) || event.isComposing) return;
  event.preventDefault();
  if (event.key === "Enter" && event.target.value.trim()) first.click();
  else first.focus();
});

// At the first Tab, Chromium lays out the page again for each article that is out of view. Once for all is far quicker.
document.addEventListener("keydown", ({ key }) => key === "Tab" && main.classList.add("laid-out"));

function focusOn(place) {
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
}

const shownArticles = () => articles.filter((article) => !article.hidden);
const isElementInView = (element) => isInView(element.getBoundingClientRect());

// Where the keyboard starts: at the mention that Next has led to, or else at the first that has not scrolled away.
function firstMention() {
  if (stops.length && isElementInView(stops[stop])) return stops[stop];
  const { top } = main.getBoundingClientRect();
  for (const article of shownArticles().filter((each) => each.getBoundingClientRect().bottom > top)) {
    const mark = [...article.querySelectorAll("mark")].find((each) => each.getBoundingClientRect().top >= top);
    if (mark) return mark;
  }
}

// The mention or document's link that is `step` places on from the focus.
function placeAfter(focused, step) {
  const from = card.contains(focused) ? described : focused;
  if (from === main || !isElementInView(from)) return firstMention() ?? main.querySelector("article:not([hidden]) a");
  const places = shownArticles().flatMap((article) => [...article.querySelectorAll("header a, mark")]);
  return places[places.indexOf(from) + step];
}

main.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const place = step && isPlain(event) && placeAfter(event.target, step);
  if (!place) return;
  event.preventDefault();
  cancelAnimationFrame(scrolling);
  const [box, pane] = [place, main].map((each) => each.getBoundingClientRect());
  focusOn(place);
  if (box.top < pane.top || box.bottom > pane.bottom) scrollToMention(place, place.matches("mark") ? showCard : null);
});

// The pane hands the keyboard's focus on to a mention, and Shift+Tab must then pass the pane by.
main.addEventListener("focusin", (event) => {
  main.tabIndex = -1;
  const mark = event.target === main && main.matches(":focus-visible") && firstMention();
  if (!mark || !isElementInView(mark)) return;
  event.stopPropagation(); // or the pane's focus would close the mention's card
  focusOn(mark);
});
main.addEventListener("focusout", () => (main.tabIndex = 0));
main.addEventListener("click", ({ target }) => target.matches("mark") && focusOn(target));
