// Searching the concepts, by what the table shows and by the words that are highlighted.

const GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon phi chi psi omega".split(" ");
const SHORTEST_PART = 3; // a shorter word must match whole, or the B of "hepatitis B" would be found everywhere

// Case, accents, punctuation and a final s make no difference, so "covid19" is "COVID-19" and "Crohn’s" is "Crohn".
function wordsOf(text) {
  const plain = text
    .replace(/['‘’ʼ`´′]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[α-ω]/g, (letter) => ` ${GREEK[letter.charCodeAt(0) - "α".charCodeAt(0)]} `);
  return (plain.match(/\p{L}+|\p{N}+/gu) ?? []).map((word) => (word.length > 4 ? word.replace(/s$/, "") : word));
}

const isWhole = (asked, words) => asked.join("") === words.join("") || `${[...asked].sort()}` === `${[...words].sort()}`;
const hasWords = (asked, words) => asked.every((word) => words.includes(word));
const hasPhrase = (asked, words) =>
  words.some((word, at) => word[0] === asked[0][0] && words.slice(at).join("").startsWith(asked.join("")));
const hasParts = (asked, words, labels) =>
  asked.every((part) => [...words, ...labels].some((word) => (part.length < SHORTEST_PART ? word === part : word.includes(part))));
const FITS = [isWhole, hasWords, hasPhrase, hasParts]; // the best first

function entryOf(row) {
  const textOf = (selector) => row.querySelector(selector)?.textContent ?? "";
  const name = row.querySelector("button").firstChild.textContent;
  return {
    row,
    id: textOf(".id").toLowerCase(),
    labels: wordsOf(`${textOf("button span")} ${textOf(".type")}`),
    names: [name, ...row.dataset.texts.split("\n")].map((text, at) => ({ words: wordsOf(text), mention: at ? text : "" })),
  };
}

// How well a concept fits, from 0 for the best, and the mention that fits if its name does not.
function matchOf({ id, labels, names }, query, asked) {
  if (!query || query === id || query === id.slice(id.indexOf(":") + 1)) return { rank: 0 };
  for (const [level, fits] of asked.length ? FITS.entries() : []) {
    const name = names.find(({ words }) => fits(asked, words, labels));
    if (name) return { rank: 2 * level + Boolean(name.mention), mention: name.mention };
  }
  return query.length >= SHORTEST_PART && id.includes(query) ? { rank: 2 * FITS.length } : null;
}

let entries; // made at the first search, so that the page opens sooner
const ranks = new Map();
const rankOf = (row) => ranks.get(row) ?? 0;

byId("search").addEventListener("input", ({ target }) => {
  const query = target.value.trim();
  const asked = wordsOf(query);
  for (const entry of (entries ??= rows.map(entryOf))) {
    const match = matchOf(entry, query.toLowerCase(), asked);
    ranks.set(entry.row, match?.rank);
    entry.row.hidden = !match;
    entry.row.cells[0].dataset.mention = match?.mention ?? "";
  }
  arrangeRows();
  const isEmpty = rows.every((row) => row.hidden);
  byId("no-concept").textContent = isEmpty ? `No concept or mention matches “${query}”.` : "";
});
