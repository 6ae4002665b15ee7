"use strict";
const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const articles = [...main.children];
const rows = [...document.querySelectorAll("tbody tr")];
const linksOf = (mark) => JSON.parse(mark.dataset.links);
const nameOf = (concept) => byId(`c${concept}`).querySelector("button").textContent;

// Filtering

const chosen = new Set();

function filter() {
  hideCard();
  for (const mark of main.querySelectorAll(".chosen")) mark.classList.remove("chosen");
  let shown = 0;
  for (const article of articles) {
    const own = article.dataset.concepts.split(" ");
    article.hidden = ![...chosen].every((concept) => own.includes(concept));
    if (article.hidden || !chosen.size) continue;
    shown += 1;
    for (const mark of article.querySelectorAll("mark")) {
      mark.classList.toggle("chosen", linksOf(mark).some(([concept]) => chosen.has(String(concept))));
    }
  }
  const counts = `${shown.toLocaleString("en")} of ${articles.length.toLocaleString("en")}`;
  byId("status").textContent = chosen.size ? `${counts} with ${[...chosen].map(nameOf).join(" and ")}` : "";
  byId("clear").hidden = !chosen.size;
  main.scrollTop = 0;
}

function toggle(concept) {
  if (!chosen.delete(concept)) chosen.add(concept);
  byId(`c${concept}`).querySelector("button").setAttribute("aria-pressed", chosen.has(concept));
}

document.querySelector("tbody").addEventListener("click", ({ target }) => {
  if (target.closest("a") || !target.closest("tr")) return;
  toggle(target.closest("tr").id.slice(1));
  filter();
});
byId("clear").addEventListener("click", () => {
  [...chosen].forEach(toggle);
  filter();
  main.focus();
});
byId("skip").addEventListener("click", () => main.focus());
byId("search").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = [...row.querySelectorAll("button, span")].map((part) => part.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
});

// The card of the mention that has the pointer or the focus

const card = Object.assign(document.createElement("span"), { id: "card", popover: "manual", role: "note" });
const MILLISECONDS_TO_REACH_CARD = 300;
let described = null;
let leaving;

function showCard(mark) {
  clearTimeout(leaving);
  if (mark === described) return;
  hideCard();
  described = mark;
  mark.removeAttribute("title");
  mark.setAttribute("aria-describedby", card.id);
  card.replaceChildren(...linksOf(mark).map(describe));
  mark.after(card); // so that Tab goes from a mention to its link
  card.showPopover();
  placeCard();
}

function describe([concept, score]) {
  const [entry, name] = [document.createElement("span"), document.createElement("b")];
  name.textContent = nameOf(concept);
  const copies = [".type", ".id"].map((part) => byId(`c${concept}`).querySelector(part).cloneNode(true));
  entry.append(name, ...copies, `score ${score.toFixed(2)}`);
  return entry;
}

function placeCard() {
  if (!described) return;
  const box = described.getBoundingClientRect();
  const fitsBelow = box.bottom + card.offsetHeight < innerHeight;
  card.style.left = "0"; // where nothing narrows it
  card.style.left = `${Math.max(0, Math.min(box.left, innerWidth - card.offsetWidth - 4))}px`;
  card.style.top = `${fitsBelow ? box.bottom + 2 : box.top - card.offsetHeight - 2}px`;
}

function hideCard() {
  clearTimeout(leaving);
  described?.removeAttribute("aria-describedby");
  described = null;
  card.remove();
}

document.addEventListener("mouseover", ({ target }) => {
  clearTimeout(leaving);
  if (target.matches("mark")) showCard(target);
  else if (!card.contains(target) && described !== document.activeElement && !card.matches(":focus-within")) {
    leaving = setTimeout(hideCard, MILLISECONDS_TO_REACH_CARD);
  }
});
document.addEventListener("focusin", ({ target }) => {
  if (target.matches("mark")) showCard(target);
  else if (!card.contains(target)) hideCard();
});
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  if (card.matches(":focus-within")) described.focus();
  hideCard();
});
main.addEventListener("scroll", placeCard, { passive: true });
