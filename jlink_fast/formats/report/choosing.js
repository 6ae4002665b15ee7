// Choosing concepts, and stepping through the mentions of the one that was chosen last.

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const table = document.querySelector("tbody");
const articles = [...main.querySelectorAll("article")];
const rows = [...table.rows];
const linksOf = (mark) => JSON.parse(mark.dataset.links);
const conceptOf = (row) => Number(row.id.slice(1));
const buttonOf = (concept) => byId(`c${concept}`).querySelector("button");
const nameOf = (concept) => buttonOf(concept).textContent;
const counted = (number) => number.toLocaleString("en");

const chosen = new Set();
const conceptsOf = new Map(articles.map((each) => [each, each.dataset.concepts.match(/\d+/g)?.map(Number) ?? []]));
let counts = []; // each concept's number of documents among those shown
let rowsMovedAt = null; // the time, until the next click that was aimed at the rows' new places

function filter() {
  hideCard();
  for (const mark of main.querySelectorAll(".chosen")) mark.classList.remove("chosen");
  for (const [article, own] of conceptsOf) article.hidden = ![...chosen].every((concept) => own.includes(concept));
  const shown = articles.filter((article) => !article.hidden);
  const marks = chosen.size ? shown.flatMap((article) => [...article.querySelectorAll("mark")]) : [];
  for (const mark of marks) mark.classList.toggle("chosen", linksOf(mark).some(([concept]) => chosen.has(concept)));
  const names = [...chosen].map(nameOf).join(" and ");
  byId("status").textContent = chosen.size ? `${counted(shown.length)} of ${counted(articles.length)} with ${names}` : "";
  byId("no-document").textContent = chosen.size && !shown.length ? `No document has ${names}. Choose fewer concepts.` : "";
  byId("clear").hidden = !chosen.size;
  recount(shown);
  arrangeRows();
  main.scrollTop = 0;
  follow([...chosen].at(-1), marks);
  rowsMovedAt = performance.now();
}

function recount(shown) {
  counts = new Array(rows.length).fill(0);
  for (const article of shown) for (const concept of conceptsOf.get(article)) counts[concept] += 1;
  for (const row of rows) {
    row.cells[2].textContent = counted(counts[conceptOf(row)]);
    row.classList.toggle("absent", !counts[conceptOf(row)]);
  }
}

// The best matches of the search come first. Among equals, the chosen do, and then the commonest.
function arrangeRows() {
  const weight = (row) => (chosen.size ? counts[conceptOf(row)] + chosen.has(conceptOf(row)) * (articles.length + 1) : 0);
  const ordered = rows.filter((row) => !row.hidden);
  ordered.sort((one, other) => rankOf(one) - rankOf(other) || weight(other) - weight(one));
  const moved = document.createDocumentFragment();
  for (const row of ordered) moved.append(row);
  table.prepend(moved);
  byId("concepts").scrollTop = 0;
  setTableStop(ordered[0]?.querySelector("button"));
}

function toggle(concept) {
  if (!chosen.delete(concept)) chosen.add(concept);
  buttonOf(concept).setAttribute("aria-pressed", chosen.has(concept));
}

table.addEventListener("click", ({ target }) => {
  if (target.closest("a") || !target.closest("tr")) return;
  const concept = conceptOf(target.closest("tr"));
  toggle(concept);
  filter();
  buttonOf(concept).focus(); // which the row lost when it was moved
});
byId("clear").addEventListener("click", () => {
  [...chosen].forEach(toggle);
  filter();
  main.focus();
});
if (!rows.length) byId("no-concept").textContent = "No mentions were found.";

// The second half of a double click would land on whichever row or link has moved under the pointer.
// So would a click that was made while the page was still busy with the first.
function ignoreRepeatedClick(event) {
  const clicks = event.detail; // none if a key pressed the button
  if (event.type === "mousedown" && clicks === 1 && event.timeStamp > rowsMovedAt) rowsMovedAt = null;
  if (rowsMovedAt === null || !clicks) return;
  event.preventDefault();
  event.stopPropagation();
}
for (const type of ["mousedown", "click"]) document.addEventListener(type, ignoreRepeatedClick, { capture: true });

let stops = [];
let stop = 0;

function follow(concept, marks) {
  stops[stop]?.classList.remove("current");
  stops = marks.filter((mark) => linksOf(mark).some(([own, , isContinued]) => own === concept && !isContinued));
  stop = 0;
  byId("steps").hidden = !stops.length;
  if (!stops.length) return;
  byId("followed").textContent = nameOf(concept);
  goTo(0);
}

function goTo(number, whenInView) {
  stops[stop].classList.remove("current");
  stop = (number + stops.length) % stops.length;
  stops[stop].classList.add("current");
  byId("position").textContent = `${counted(stop + 1)} of ${counted(stops.length)}`;
  scrollToMention(stops[stop], whenInView);
}

let scrolling;

// Articles out of view have only a guessed height, so the mention moves for a few frames while they are laid out.
function scrollToMention(mark, whenInView, frames = 3) {
  cancelAnimationFrame(scrolling);
  const { top, height } = main.getBoundingClientRect();
  main.scrollTop += mark.getBoundingClientRect().top - top - height / 3; // `scrollIntoView` would move a notebook too
  whenInView?.(mark);
  if (frames) scrolling = requestAnimationFrame(() => scrollToMention(mark, whenInView, frames - 1));
}

byId("previous").addEventListener("click", () => goTo(stop - 1, showCard));
byId("next").addEventListener("click", () => goTo(stop + 1, showCard));
