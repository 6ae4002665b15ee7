"""Where a corpus is silent because of its guidelines, and not because the text names nothing.

BioRED leaves out amino acids, and DrugProt antibodies. Taught that these are no chemicals, a model would
unlearn what the other corpora teach. So a name is left free in a corpus that seldom annotates it, or its
branch of the vocabulary, if another corpus mostly does.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from jlink_fast.lexicon.concepts import NO_BRANCH
from jlink_fast.lexicon.dictionary import ANY_TAXON, CORPUS_ONLY
from jlink_fast.lexicon.index import Index
from jlink_fast.runtime.arrays import distinct_pairs, expand, records
from jlink_fast.runtime.hashing import MISSING, constant_key, pair_keys
from jlink_fast.runtime.jit import record
from jlink_fast.text.tokenise import EDGE
from jlink_fast.training.gold import GoldDocument
from jlink_fast.training.ledger import documents_at
from jlink_fast.training.observing import GoldBatch, known_matches, tokens_within

_SELDOM, _MOSTLY = 0.35, 0.6
_MIN_DOCUMENTS = 2  # of the other corpus, that annotate a name
# Silence in so many documents is no accident of guidelines, if the corpus is the one that counts most. It
# teaches where a name is no mention, as "nucleotide" is none in "single nucleotide polymorphism".
_MANY_DOCUMENTS = 30
_MIN_NAMES = 12  # of a branch, that each corpus must hold
# A shorter acronym that another corpus leaves out is more likely to mean something else there.
_MIN_ACRONYM_BYTES = 4

_USE = record(
    document=np.int32,
    first=np.int32,
    last=np.int32,
    type=np.int32,
    name=np.int32,
    is_annotated=np.bool_,
    is_short=np.bool_,
)


def free_silent_spans(
    documents: Sequence[GoldDocument], batches: Iterable[GoldBatch], index: Index, guessed: int
) -> None:
    """Marks them in each document's `free`. `guessed` is the corpus that was not annotated, but
    taken for empty. A later one was chosen for the names that it leaves out, so none of those is free.
    """
    parts, first = [], 0
    for batch in batches:
        parts.append(_list_uses(batch, index))
        parts[-1]["document"] += first
        first += len(batch.documents)
    uses, types = np.concatenate(parts, dtype=_USE), len(index.dictionary.types)
    corpora = np.array([document.corpus for document in documents])[uses["document"]]
    names, name_of_use = np.unique(uses["name"].astype(np.int64) * types + uses["type"], return_inverse=True)
    ids = np.unique([document.doc_id for document in documents], return_inverse=True)[1][uses["document"]]
    # [name, corpus]: documents that hold the name, and that annotate it.
    shape = len(names), corpora.max(initial=0) + 1
    cells = name_of_use * shape[1] + corpora
    seen, annotated = (
        np.bincount(distinct_pairs(cells[own], ids[own])[0], minlength=shape[0] * shape[1]).reshape(shape)
        for own in (slice(None), uses["is_annotated"])
    )
    is_free = _is_left_out(annotated, seen, annotated >= _MIN_DOCUMENTS)[name_of_use, corpora]
    branches, shares = _branches(index, *np.divmod(names, types)), annotated / np.maximum(seen, 1)
    held, taken = np.zeros((2, branches.max(initial=0) + 1, shape[1]))
    np.add.at(held, branches, seen > 0)
    np.add.at(taken, branches, shares)
    of_branch = _is_left_out(taken, held, held >= _MIN_NAMES) & (held >= _MIN_NAMES)
    is_free |= of_branch[branches[name_of_use], corpora] & (branches[name_of_use] != 0) & (corpora != guessed)
    is_free &= (guessed == MISSING) | (corpora <= guessed)
    weights = np.array([document.weight for document in documents])
    leads = weights[uses["document"]] == weights.max()
    if len({document.corpus for document in documents if document.weight == weights.max()}) == 1:
        is_free &= ~(leads & (seen[name_of_use, corpora] >= _MANY_DOCUMENTS))
    free = uses[is_free & ~uses["is_annotated"] & ~uses["is_short"]]
    for document, first, last, entity_type in free[["document", "first", "last", "type"]].tolist():
        documents[document].free[first : last + 1, entity_type] = True


def _is_left_out(annotated: np.ndarray, seen: np.ndarray, is_telling: np.ndarray) -> np.ndarray:
    """[row, corpus]: whether this corpus seldom annotates what another mostly does."""
    shares = annotated / np.maximum(seen, 1)
    return (shares <= _SELDOM) & ((shares >= _MOSTLY) & is_telling).any(axis=1, keepdims=True)


def _list_uses(batch: GoldBatch, index: Index) -> np.ndarray:
    """The known names that are mentions of their type, and those that touch no mention at all."""
    text, links = batch.text, batch.links
    matches, types = known_matches(text, index)
    documents = documents_at(text, matches["first"])
    covered = np.zeros(len(text.tokens) + 1, np.int64)
    covered[1 + tokens_within(links)[1]] = 1
    covered = np.cumsum(covered)
    is_silent = covered[matches["last"] + 1] == covered[matches["first"]]
    is_silent &= np.array([document.types for document in batch.documents])[documents, types]
    is_annotated = np.isin(_places(matches, types), _places(links, links["type"]))
    size = text.tokens["end"][matches["last"]] - text.tokens["start"][matches["first"]]
    first_words = text.words[text.tokens["word"][matches["first"]]]
    shift = text.starts[documents] - EDGE
    uses = records(
        _USE,
        document=documents,
        first=matches["first"] - shift,
        last=matches["last"] - shift,
        type=types,
        name=matches["name"],
        is_annotated=is_annotated,
        is_short=(size < _MIN_ACRONYM_BYTES) & (first_words["has_capital"] | (size < 3)),
    )
    return uses[is_silent | is_annotated]


def _places(runs: np.ndarray, types: np.ndarray) -> np.ndarray:
    return pair_keys(runs["first"].astype(np.int64) << 32 | runs["last"], types)


def _branches(index: Index, names: np.ndarray, types: np.ndarray) -> np.ndarray:
    """Numbers each name's branch of its vocabulary from 1. It is 0 for a gene, and where there is no tree."""
    dictionary = index.dictionary
    owners, entries = expand(dictionary.name_starts, names)
    listed = dictionary.entries[entries]
    fits = (listed["type"] == types[owners]) & (listed["grade"] != CORPUS_ONLY)
    fits &= dictionary.concepts["taxon"][listed["concept"]] == ANY_TAXON
    keys = np.zeros(len(names), np.uint64)
    branches = dictionary.concepts["branch"][listed["concept"][fits]]
    keys[owners[fits][::-1]] = dictionary.branch_keys[branches][::-1]  # the first wins
    keys[keys == constant_key(NO_BRANCH)] = 0
    return np.where(keys == 0, 0, 1 + np.unique(keys + types.astype(np.uint64), return_inverse=True)[1])
