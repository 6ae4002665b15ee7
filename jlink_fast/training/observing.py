"""What annotated documents say of words, names and links, read a batch at a time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.dictionary import (
    ANNOTATED,
    ANY_TAXON,
    CORPUS_ONLY,
    DEFINED_AS,
    FAMILY,
    counts_of_names,
    look_up_words,
)
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.matches import look_up
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.runtime.arrays import distinct_pairs, expand
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import record
from jlink_fast.text.language import Language
from jlink_fast.text.tokenise import EDGE, Text, word_tokens
from jlink_fast.training.gold import GoldDocument
from jlink_fast.training.ledger import Ledger, batches_of_data, documents_at, name_keys

# A mention with one of its concepts, or with MISSING.
_LINK = record(
    first=np.int32, last=np.int32, type=np.int32, concept=np.int32, is_shared=np.bool_, is_unlinked=np.bool_
)


class GoldBatch(NamedTuple):
    text: Text
    documents: Sequence[GoldDocument]
    ids: np.ndarray  # each one's number, which documents with one id share
    links: np.ndarray  # their mentions, by the batch's tokens

    def free(self) -> np.ndarray:
        """[token, type], by the batch's tokens."""
        # A document's own tokens have an edge at both ends, where a batch has one between two documents.
        edge = np.ones((EDGE, len(self.documents[0].types)), np.bool_)
        return np.concatenate([edge, *(document.free[EDGE:] for document in self.documents)])


def gold_batches(
    documents: Sequence[GoldDocument], numbers: Mapping[str, int], taxa: np.ndarray, language: Language
) -> Iterator[GoldBatch]:
    """`taxa` is by concept."""
    for first, text in batches_of_data([document.data for document in documents], language):
        own = documents[first : first + len(text.starts) - 1]
        links = [
            (
                mention.first + shift,
                mention.last + shift,
                mention.type,
                concept,
                # "In mouse and human" makes no bundle: a name's link to each gene stands alone.
                len({taxa[each] for each in mention.concepts}) < len(mention.concepts),
                not (mention.concepts or mention.lacks_concept),
            )
            for document, shift in zip(own, (text.starts - EDGE).tolist(), strict=False)
            for mention in document.mentions
            for concept in mention.concepts or [MISSING]
        ]
        yield GoldBatch(text, own, np.array([numbers[each.doc_id] for each in own]), np.array(links, _LINK))


def observe_annotations(ledger: Ledger, batch: GoldBatch) -> None:
    text, _, ids, links = batch
    is_linked = links["concept"] != MISSING
    for kind, own in ((counted.NAME_ANNOTATED, links), (counted.NAME_UNLINKED, links[links["is_unlinked"]])):
        ledger.add_names(kind, text, ids, own, own["type"])
    for kind, own in (
        (counted.LINK, links[is_linked & ~links["is_shared"]]),
        (counted.SHARED_LINK, links[links["is_shared"]]),
        (counted.CONCEPT, links[is_linked]),
    ):
        ledger.add_names(kind, text, ids, own, own["type"], own["concept"])
    for kind, own in ((counted.WORD_ANNOTATED, links), (counted.WORD_UNLINKED, links[links["is_unlinked"]])):
        owners, tokens = tokens_within(own)
        is_word = ~text.words["is_gap"][text.tokens["word"][tokens]]
        ledger.add_words(kind, text, ids, tokens[is_word], own["type"][owners[is_word]])


def tokens_within(runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each token of the runs: its run's number, and its own."""
    bounds = np.column_stack([runs["first"], runs["last"] + 1]).ravel()
    return expand(bounds, np.arange(0, len(bounds), 2))


def observe_words(ledger: Ledger, batch: GoldBatch, taxa: np.ndarray) -> None:
    """The words that could have been annotated, and those of documents on human and on other genes."""
    text, _, ids, links = batch
    words, free = word_tokens(text), batch.free()
    for entity_type in range(free.shape[1]):
        ledger.add_words(counted.WORD_SEEN, text, ids, words[~free[words, entity_type]], entity_type)
        own = links[(links["type"] == entity_type) & (links["concept"] != MISSING)]
        documents, concepts = distinct_pairs(documents_at(text, own["first"]), own["concept"])
        genes, humans = (
            np.bincount(documents, own, len(ids))
            for own in (taxa[concepts] != ANY_TAXON, taxa[concepts] == HUMAN)
        )
        for kind, is_so in (
            (counted.WORD_WITH_HUMAN_GENES, (genes > 0) & (2 * humans >= genes)),
            (counted.WORD_WITH_OTHER_GENES, 2 * humans < genes),
        ):
            if is_so.any():
                ledger.add_words(kind, text, ids, words[is_so[documents_at(text, words)]], entity_type)


def observe_names(ledger: Ledger, batch: GoldBatch, index: Index) -> None:
    """The known names that could have been annotated, and the links that only their document explains."""
    text, _, ids, links = batch
    matches, types = known_matches(text, index)
    free = batch.free()
    is_seen = ~(free[matches["first"], types] & free[matches["last"], types])
    is_listed = index.dictionary.name_grades[matches["name"], types] != CORPUS_ONLY
    is_seen &= ~_are_nested(matches, types, is_listed)
    ledger.add_names(counted.NAME_SEEN, text, ids, matches[is_seen], types[is_seen])

    alone = links[(links["concept"] != MISSING) & ~links["is_shared"]]
    entries = counted.find_entries(index, name_keys(text, alone["first"], alone["last"]), alone["concept"])
    is_listed = index.dictionary.entries["grade"][entries] != CORPUS_ONLY
    places = documents_at(text, alone["first"]).astype(np.int64) << 32 | alone["concept"]
    borrowed = alone[~is_listed & np.isin(places, places[is_listed])]
    ledger.add_names(counted.BORROWED_LINK, text, ids, borrowed, borrowed["type"], borrowed["concept"])


def _are_nested(matches: np.ndarray, types: np.ndarray, is_listed: np.ndarray) -> np.ndarray:
    """Whether each match is a later part of a listed name, or starts one of its own type.

    That nobody marks "pertussis" in "Bordetella pertussis" says nothing of the word by itself. The start of
    "retinal detachment" does tell that "retinal" is seldom the chemical.
    """

    def reach(longer: np.ndarray, side: Literal["left", "right"]) -> np.ndarray:
        """By match, the furthest end of these that start before it; or, with "right", no later than it."""
        ends = np.append(0, np.maximum.accumulate(matches["last"][longer]))
        return np.asarray(ends[matches["first"][longer].searchsorted(matches["first"], side)])

    are_nested = reach(is_listed, "left") >= matches["last"]
    for own in np.unique(types):
        are_nested |= (types == own) & (reach(is_listed & (types == own), "right") > matches["last"])
    return np.asarray(are_nested)


def known_matches(text: Text, index: Index) -> tuple[np.ndarray, np.ndarray]:
    """Each match of a known name, once for each type that it is known as; and that type."""
    dictionary = index.dictionary
    look_up_words(text, 0, dictionary, index.terms)
    matches = look_up(text, dictionary).matches
    matches = matches[matches["name"] != MISSING]
    counts = counts_of_names(dictionary, matches["name"])
    is_known = dictionary.name_grades[matches["name"]] != CORPUS_ONLY
    rows, types = np.nonzero(is_known | counts[..., [ANNOTATED, DEFINED_AS, FAMILY]].any(axis=2))
    return matches[rows], types
