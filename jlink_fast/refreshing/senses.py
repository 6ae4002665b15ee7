"""Leaving out the new names that text mostly uses for something else.

The weights were learned with the old names, and trust a listed name. So a brand such as "Alert", or a cell
line called "2D", would flood ordinary text.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.listings import (
    CELLOSAURUS,
    LISTINGS,
    NCBI_GENE,
    PREFERRED,
    RELATED,
    list_synonyms,
    with_fields,
    with_synonyms,
)
from jlink_fast.lexicon.names import clean_names
from jlink_fast.runtime.hashing import pair_keys, phrase_keys
from jlink_fast.text.language import Language

_MIN_ABSTRACTS_OF_A_WORD = 5  # with that many, a word has a sense without this name
_MIN_ANNOTATED = 2  # documents that vouch for a name
# These are matched without a name's punctuation, as the dictionary does.
_SHORT = r"^.{0,3}$"
_ACRONYM = r"^[A-Z]{1,5}s?$"
# Every laboratory has its "10a", "H12", "P001" and "EC50".
_CODE_OF_A_LINE = r"^(\pL\d{1,2}(\pL\d?)?|\d+\pL{0,2}\d{0,2}|\pL{1,4}|\pL{2,3}\d|\pL+00\d|\pL{1,2}[CD]\d0)$"
_CODE_AMONG_SYNONYMS = r"^.{0,4}$"  # such as "LC-MS" for RERF-LC-MS


class _Names(NamedTuple):
    """A vocabulary's LISTINGS, with each concept's first name at the top; and what is known of each row."""

    rows: pa.Table
    keys: np.ndarray
    bags: np.ndarray  # keys that ignore the order of words
    concepts: np.ndarray  # keys of the ids
    is_ordinary: np.ndarray  # all its words are English ones, or numbers
    is_used_word: np.ndarray  # it is one word, and a common one

    def matches(self, pattern: str) -> np.ndarray:
        return np.array(pc.match_substring_regex(self.rows["text"], pattern), np.bool_)

    def has(self, column: str, value: str) -> np.ndarray:
        return np.array(pc.equal(self.rows[column], value).fill_null(False), np.bool_)


class Senses:
    """What the model knows of words and names before the refresh."""

    def __init__(self, vocabularies: Mapping[str, pa.Table], counts: pa.Table, language: Language) -> None:
        def counted_as(kind: str, documents: int = 1) -> pa.Table:
            return counts.filter(
                counted.is_kind(counts, kind) & (counts["documents"].to_numpy() >= documents)
            )

        def keys_of(rows: pa.Table) -> np.ndarray:
            return counted.text_keys(rows, language)

        self._language, self._english = language, keys_of(counted_as(counted.WORD_ENGLISH))
        self._used = keys_of(counted_as(counted.WORD_HELD, _MIN_ABSTRACTS_OF_A_WORD))
        self._untyped = np.concatenate(
            [
                keys_of(counted_as(kind))
                for kind in (counted.SHORT_FORM, counted.NAME_OF_FAMILY, counted.OTHER_SENSE)
            ]
        )
        self._known, self._vouched = {}, {}  # by type
        for name, vocabulary in vocabularies.items():
            annotated, seen = (
                rows.filter(pc.equal(rows["type"], name))
                for rows in map(counted_as, (counted.NAME_ANNOTATED, counted.NAME_SEEN))
            )
            keys, documents = keys_of(annotated), annotated["documents"].to_numpy()
            holders = dict(zip(keys_of(seen).tolist(), seen["documents"].to_pylist(), strict=True))
            is_usual = 2 * documents > np.array([holders.get(key, 0) for key in keys.tolist()])
            self._vouched[name] = keys[is_usual & (documents >= _MIN_ANNOTATED)]
            self._known[name] = np.concatenate([keys, self._names_of(vocabulary).keys])

    def _names_of(self, vocabulary: pa.Table) -> _Names:
        statuses = pa.repeat(PREFERRED, len(vocabulary))
        first = pa.table(
            [np.arange(len(vocabulary)), vocabulary["name"], vocabulary["source"], statuses], schema=LISTINGS
        )
        rows = pa.concat_tables([first, list_synonyms(vocabulary)])
        names = clean_names(rows["text"], self._language)
        lengths = np.diff(names.word_starts)

        def words_among(is_wanted: np.ndarray) -> np.ndarray:
            return np.diff(np.append(0, np.cumsum(is_wanted[names.words]))[names.word_starts])

        is_number = np.array(pc.utf8_is_digit(names.stems), np.bool_)
        is_english = np.isin(names.stem_keys, self._english) & (pc.utf8_length(names.stems).to_numpy() > 2)
        return _Names(
            rows,
            names.keys["name"].copy(),
            names.keys["bag"].copy(),
            phrase_keys(vocabulary["concept_id"])[rows["concept"].to_numpy()],
            words_among(is_english | is_number) == lengths,
            (lengths == 1) & (words_among(np.isin(names.stem_keys, self._used)) == 1),
        )

    def without_doubtful_names(self, new: pa.Table, old: pa.Table, entity_type: str) -> tuple[pa.Table, int]:
        """Also says how many are left out. A name that the concept had before is never doubted."""
        names, before = self._names_of(new), self._names_of(old)
        links = pair_keys(names.keys, names.concepts)
        is_new = ~np.isin(links, pair_keys(before.keys, before.concepts))
        is_title = np.isin(links, links[: len(new)])  # the concept's first name, in any spelling
        # A heading or an official symbol stands, but not the fly's "for". A cell line's name is only a label.
        is_word = names.has("source", NCBI_GENE) & names.is_ordinary & names.matches(r"^[a-z]\S*$")
        is_sure = names.has("status", PREFERRED) & ~names.has("source", CELLOSAURUS) & ~is_word
        is_doubtful = _is_taken(names, new, is_new, is_title) | self._has_another_sense(
            names, is_title, entity_type
        )
        is_doubtful &= is_new & ~is_sure
        kept = names.rows.filter(~is_doubtful & ~(is_new & ~is_title & _is_reordering(names, is_new)))
        return _with_names(new, kept), int(is_doubtful.sum())

    def _has_another_sense(self, names: _Names, is_title: np.ndarray, entity_type: str) -> np.ndarray:
        bare = pc.replace_substring_regex(names.rows["text"], r"[^\pL\d]", "")

        def has_form(pattern: str) -> np.ndarray:
            return np.array(pc.match_substring_regex(bare, pattern), np.bool_)

        is_line = names.has("source", CELLOSAURUS)
        others = [self._untyped, *(keys for name, keys in self._known.items() if name != entity_type)]
        is_ambiguous = (
            np.isin(names.keys, np.concatenate(others))
            | (names.is_ordinary & (~names.matches(" ") | names.has("status", RELATED) | is_line))
            | names.is_used_word
            | (is_line & (has_form(_CODE_OF_A_LINE) | (has_form(_CODE_AMONG_SYNONYMS) & ~is_title)))
        )
        is_short = has_form(_SHORT) | (has_form(_ACRONYM) & ~names.has("source", NCBI_GENE))
        # The corpora vouch for a name's type only, and a short form has many senses within its type too.
        is_vouched = np.isin(names.keys, self._vouched[entity_type]) & (is_line | ~is_short)
        return (is_ambiguous | is_short) & ~is_vouched


def _is_taken(names: _Names, vocabulary: pa.Table, is_new: np.ndarray, is_title: np.ndarray) -> np.ndarray:
    """Whether another concept of the species has a better claim: it had the name, or is called by it."""
    claims = pair_keys(
        names.keys, vocabulary["taxon_id"].fill_null(0).to_numpy()[names.rows["concept"].to_numpy()]
    )
    is_related, owned = (
        names.has("status", RELATED),
        np.unique(pair_keys(claims, names.concepts), return_index=True)[1],
    )
    distinct, owners = np.unique(claims[owned], return_counts=True)
    # The weights have learned to choose among genes that share an alias, but nothing tells two lines apart.
    is_shared = np.isin(claims, distinct[owners > 1]) & names.has("source", CELLOSAURUS)
    return (
        np.isin(claims, claims[~is_new & ~is_related])
        | (np.isin(claims, claims[~is_new]) & is_related)
        | ((np.isin(claims, claims[is_title]) | is_shared) & ~is_title)
    )


def _is_reordering(names: _Names, is_new: np.ndarray) -> np.ndarray:
    """MeSH lists "Tumors, Brain" for its index. The dictionary finds a name's words in any order anyway."""
    bags, is_inverted = pair_keys(names.bags, names.concepts), names.matches(", ")
    return is_inverted & np.isin(bags, bags[~is_inverted | ~is_new])


def _with_names(vocabulary: pa.Table, rows: pa.Table) -> pa.Table:
    """A concept is called by the first name that it has left, and goes if it has none."""
    concepts, firsts, places = np.unique(rows["concept"].to_numpy(), return_index=True, return_inverse=True)
    vocabulary = with_fields(vocabulary.take(concepts), name=rows["text"].take(firsts))
    return with_synonyms(vocabulary, rows.set_column(0, "concept", [places]))
