// The card of the mention that has the pointer or the focus, or that Next has led to.

const card = Object.assign(document.createElement("span"), { id: "card", popover: "manual", role: "note" });
const MILLISECONDS_TO_REACH_CARD = 400;
const PIXELS_NEAR_CARD = 40;
let described = null;
let anchor; // which of a wrapped mention's lines the pointer came to, and how far along
let isHovered; // whether the pointer opened the card, which then closes when the pointer leaves
let pointer = { x: 0, y: 0 };
let dismissed = null; // a card that Escape has closed stays closed until the pointer leaves its mention
let leaving;

function isInView(box) {
  const { top, bottom } = main.getBoundingClientRect();
  return box.bottom > top && box.top < bottom;
}

function showCard(mark, at) {
  clearTimeout(leaving);
  if (mark !== described) {
    hideCard();
    described = mark;
    const lines = [...mark.getClientRects()];
    const line = at && Math.max(0, lines.findLastIndex((box) => box.top <= at.y + 1));
    anchor = { line, along: at ? at.x - lines[line].left : 0 };
    mark.removeAttribute("title");
    mark.setAttribute("aria-describedby", card.id);
    card.replaceChildren(...linksOf(mark).map(describe));
    for (const link of card.querySelectorAll("a")) link.tabIndex = 0;
    mark.after(card); // so that Tab goes from a mention to its link
    card.showPopover();
  }
  isHovered = Boolean(at);
  placeCard();
}

function describe([concept, score]) {
  const [entry, name] = [document.createElement("span"), document.createElement("b")];
  name.textContent = nameOf(concept);
  const copies = [".type", ".id"].map((part) => byId(`c${concept}`).querySelector(part).cloneNode(true));
  entry.append(name, ...copies, `score ${score.toFixed(2)}`);
  return entry;
}

// The card stays within the documents' pane, so it covers no control, and closes once its mention has left the pane.
function placeCard() {
  if (!described) return;
  const box = [...described.getClientRects()][anchor.line] ?? described.getBoundingClientRect();
  if (!isInView(box)) return hideCard();
  const pane = main.getBoundingClientRect();
  const [above, below] = [box.top - pane.top, pane.bottom - box.bottom];
  Object.assign(card.style, { left: "0", maxHeight: "" }); // so that it is measured at its full size
  const isBelow = card.offsetHeight <= below || below >= above;
  card.style.maxHeight = `${isBelow ? below : above}px`;
  const left = box.left + Math.max(0, anchor.along - PIXELS_NEAR_CARD);
  card.style.left = `${Math.max(pane.left, Math.min(left, pane.right - card.offsetWidth - 4))}px`;
  card.style.top = `${isBelow ? box.bottom : box.top - card.offsetHeight}px`;
}

function hideCard() {
  clearTimeout(leaving);
  const mark = described;
  if (card.matches(":focus-within")) mark.focus({ preventScroll: true }); // or the focus would be lost with the card
  mark?.removeAttribute("aria-describedby");
  described = null;
  card.remove();
}

// Whether the pointer is on its way to the card's link, over whatever mentions lie between.
function isHeadingForCard(from, to) {
  if (!described) return false;
  const [box, link] = [card, card.querySelector("a") ?? card].map((part) => part.getBoundingClientRect());
  const gap = (point, { left, right, top, bottom }) =>
    Math.hypot(Math.max(left - point.x, point.x - right, 0), Math.max(top - point.y, point.y - bottom, 0));
  const isStep = Math.hypot(to.x - from.x, to.y - from.y) < PIXELS_NEAR_CARD;
  return isStep && gap(to, box) < PIXELS_NEAR_CARD && gap(to, link) <= gap(from, link);
}

document.addEventListener("mousemove", ({ target, clientX: x, clientY: y }) => {
  const isHeading = isHeadingForCard(pointer, { x, y });
  pointer = { x, y };
  clearTimeout(leaving);
  if (target === described || card.contains(target)) return;
  if (!target.matches("mark")) {
    if (described && isHovered) leaving = setTimeout(hideCard, MILLISECONDS_TO_REACH_CARD);
  } else if (isHeading) leaving = setTimeout(showCard, MILLISECONDS_TO_REACH_CARD, target, pointer);
  else if (target !== dismissed) showCard(target, pointer);
  if (target !== dismissed) dismissed = null;
});
for (const type of ["focusin", "mousedown"]) {
  document.addEventListener(type, ({ target, relatedTarget }) => {
    if (card.contains(target) || (card.contains(relatedTarget) && target === described)) return;
    if (target.matches("mark")) showCard(target);
    else hideCard();
  });
}
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  dismissed = described;
  hideCard();
});
main.addEventListener("scroll", placeCard, { passive: true });
window.addEventListener("resize", placeCard);
