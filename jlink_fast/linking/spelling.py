"""Mending misspelled words with the stems of a type's names.

Two stems are compared if their sounds become equal when each loses a letter or two (the symmetric-delete
method), or if they have the same consonants. So no word is compared with the whole vocabulary.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import process
from rapidfuzz.distance import OSA

from jlink_fast.lexicon.index import Index
from jlink_fast.linking.readings import Readings, join_readings, join_words
from jlink_fast.linking.words import Words, documents_with
from jlink_fast.runtime.arrays import distinct_pairs, expand, is_new, rank_in_group, records
from jlink_fast.runtime.hashing import phrase_keys
from jlink_fast.runtime.strings import string_array, string_buffers
from jlink_fast.text.spelling import MAX_ACRONYM_LETTERS

_MIN_LETTERS, _MAX_LETTERS = 4, 40
_MAX_EDITS = 0.24  # a letter, as the mean of the edits to the spelling and to the sound
_SHORT_WORD_LETTERS = 6
_GUESSES = 3  # for each word
_POPULARITY_WEIGHT = 0.02  # in edits a letter; it only orders a word's guesses
_SOUND_RULES = [
    ("ph", "f"), ("^p([ns])", r"\1"), ("c([eiy])", r"s\1"), ("[kq]", "c"), ("z", "s"), ("y", "i"),
    ("(.)h", r"\1"), *((f"{letter}{letter}+", letter) for letter in "bcdefgilmnoprst"),
]  # fmt: skip
_BASE = 0x9E3779B97F4A7C15
_POWERS = np.array([pow(_BASE, power, 2**64) for power in range(_MAX_LETTERS + 2)], np.uint64)
_GUESS = np.dtype([("edits", np.float32), ("edits_by_sound", np.float32), ("popularity", np.float32)])


class Speller(NamedTuple):
    stems: pa.Array
    sounds: pa.Array
    popularity: np.ndarray
    keys: np.ndarray  # distinct and sorted
    starts: np.ndarray  # each key's part of `owners`
    owners: np.ndarray  # places in `stems`


def build_speller(index: Index, entity_type: int) -> Speller:
    retrieval = index.retrieval
    terms = retrieval.alphabetical["term"][0, slice(*retrieval.type_starts[entity_type : entity_type + 2])]
    stems = string_array(retrieval.stems, retrieval.stem_starts).take(terms)
    is_plain = _is_plain(stems)
    stems, terms = stems.filter(is_plain), terms[is_plain]
    sounds, popularity = _sounds(stems), np.log1p(documents_with(index, index.terms.rows[terms]))
    # Most stems are in no document. They are found by one deletion only, which keeps the table small.
    owners, keys = _keys(sounds, popularity > 0)
    order = np.argsort(keys)
    keys, starts = np.unique(keys[order], return_index=True)
    return Speller(
        stems, sounds, popularity, keys, np.append(starts, len(order)), owners[order].astype(np.int32)
    )


def find_suspects(words: Words, index: Index, types: np.ndarray) -> np.ndarray:
    """The words that may be misspelled: no name of the types has them, and they are no acronyms."""
    own = words.records
    uses = index.terms.uses[own["term"][:, None], types].sum(axis=1)
    is_listed = (own["term"] >= 0) & (uses > 0)
    is_acronym = own["all_capitals"] & (own["letters"] <= MAX_ACRONYM_LETTERS)
    return np.flatnonzero(~(is_listed | is_acronym | words.is_attested) & _is_plain(words.stems))


def respell(readings: Readings, words: Words, suspects: np.ndarray, spellers: list[Speller]) -> Readings:
    """The readings with each suspect word's best guess, then with its second best, and so on."""
    distinct = words.stems.take(suspects).dictionary_encode()
    asked, stems, guesses = _guess(distinct.dictionary, spellers)
    starts = np.searchsorted(asked, np.arange(len(distinct.dictionary) + 1))
    firsts, counts = starts[distinct.indices.to_numpy()], np.diff(starts)[distinct.indices.to_numpy()]
    suspects, firsts, counts = suspects[counts > 0], firsts[counts > 0], counts[counts > 0]
    owners, results = words.names[suspects], []
    for rank in range(_GUESSES):
        chosen, rows = firsts + np.minimum(rank, counts - 1), readings.rows.copy()
        np.add.at(rows["respelled"], owners, 1)
        rows["respells_short_word"][owners[words.records["letters"][suspects] <= _SHORT_WORD_LETTERS]] = True
        for field in _GUESS.names or ():
            np.add.at(rows[field], owners, guesses[field][chosen])
        places = np.arange(len(words.written))
        places[suspects] = len(places) + np.arange(len(suspects))
        mended = _with_endings(stems.take(chosen), words.written.take(suspects))
        texts = join_words(pa.concat_arrays([words.written, mended]).take(places), words.starts)
        results.append(Readings(texts, rows).take(np.unique(owners[counts > rank])))
    return join_readings(results)


def _guess(stems: pa.Array, spellers: list[Speller]) -> tuple[np.ndarray, pa.Array, np.ndarray]:
    """For each guess, with a stem's best first: the place of the stem, the guessed stem and its _GUESS."""
    sounds, tables = _sounds(stems), []
    owners, keys = _keys(sounds, np.ones(len(sounds), np.bool_))
    order = np.argsort(keys)  # sorted keys are searched for several times faster
    owners, keys = owners[order], keys[order]
    for speller in spellers:
        places = np.searchsorted(speller.keys, keys)
        hits = np.flatnonzero(np.append(speller.keys, np.uint64(0))[places] == keys)
        groups, members = expand(speller.starts, places[hits])
        asked, guessed = distinct_pairs(owners[hits[groups]], speller.owners[members])
        typed = _distances(stems, asked, speller.stems, guessed)
        columns = {
            "asked": asked,
            "stem": speller.stems.take(guessed),
            "edits": typed,
            "edits_by_sound": np.minimum(typed, _distances(sounds, asked, speller.sounds, guessed)),
            "popularity": speller.popularity[guessed],
        }
        edits = (columns["edits"] + columns["edits_by_sound"]) / 2
        costs = edits - _POPULARITY_WEIGHT * speller.popularity[guessed]
        tables.append(pa.table(columns | {"cost": costs}).filter(edits <= _MAX_EDITS))
    table = pa.concat_tables(tables).sort_by([(name, "ascending") for name in ("asked", "cost", "stem")])
    # Two types may have the same stem.
    table = table.filter(is_new(table["asked"].to_numpy(), phrase_keys(table["stem"])))
    table = table.filter(rank_in_group(table["asked"].to_numpy()) < _GUESSES)
    guesses = records(_GUESS, **{field: table[field].to_numpy() for field in _GUESS.names or ()})
    return table["asked"].to_numpy(), table["stem"].combine_chunks(), guesses


def _is_plain(stems: pa.Array) -> np.ndarray:
    pattern = f"^[a-z]{{{_MIN_LETTERS},{_MAX_LETTERS}}}$"
    return pc.match_substring_regex(stems, pattern).to_numpy(zero_copy_only=False)


def _sounds(stems: pa.Array) -> pa.Array:
    """One spelling for the letters that sound alike, with no silent "h" and no doubled letter."""
    for pattern, replacement in _SOUND_RULES:
        stems = pc.replace_substring_regex(stems, pattern, replacement)
    return stems


def _keys(sounds: pa.Array, loses_two: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sound's place with each of its keys: of itself, without its vowels, and without some letters."""
    data, offsets = string_buffers(sounds)
    owners, positions = expand(offsets, np.arange(len(sounds)))
    places = positions - offsets[owners]
    # A key is a polynomial in the letters. Those after a deleted one move down by one power.
    kept, moved, moved_twice = (
        np.append(np.uint64(0), np.cumsum(data * _POWERS[places + shift], dtype=np.uint64))
        for shift in (2, 1, 0)
    )
    whole, ends = kept[offsets[1:]] - kept[offsets[:-1]], offsets[owners + 1]
    heads = kept[positions] - kept[offsets[owners]] - moved[positions + 1]
    firsts = np.flatnonzero(loses_two[owners])
    firsts = np.repeat(firsts, ends[firsts] - firsts - 1)
    seconds = firsts + 1 + rank_in_group(firsts)
    twice = heads[firsts] + moved[seconds] + moved_twice[ends[firsts]] - moved_twice[seconds + 1]
    consonants = phrase_keys(pc.replace_substring_regex(sounds, "[aeiou]+", "_"))
    every = np.arange(len(sounds))
    keys = whole, consonants, heads + moved[ends], twice
    return np.concatenate([every, every, owners, owners[firsts]]), np.concatenate(keys)


def _distances(asked: pa.Array, rows: np.ndarray, known: pa.Array, known_rows: np.ndarray) -> np.ndarray:
    """Edits a letter. A final "e" is ignored, because stemming drops it only from long words."""
    if not len(rows):
        return np.empty(0, np.float32)
    pair = []
    for strings, own in ((asked, rows), (known, known_rows)):
        distinct, places = np.unique(own, return_inverse=True)
        pair.append(pc.ascii_rtrim(strings.take(distinct), "e").to_numpy(zero_copy_only=False)[places])
    return process.cpdist(*pair, scorer=OSA.normalized_distance)


def _with_endings(stems: pa.Array, written: pa.Array) -> pa.Array:
    """Words that have these stems, and the number of the written ones: "pyridnes" gives "pyridines"."""
    is_plural = pc.match_substring_regex(written, "(?i)[^isu]s$")
    # Stemming drops the final "e" of a long word, and so stops short of an "s" before it.
    takes_e = pc.or_(pc.match_substring_regex(written, "(?i)es?$"), pc.match_substring_regex(stems, "[es]$"))
    takes_e = pc.and_(takes_e, pc.greater_equal(pc.binary_length(stems), MAX_ACRONYM_LETTERS))
    endings = (pc.if_else(wanted, letter, "") for wanted, letter in ((takes_e, "e"), (is_plural, "s")))
    pieces = (each.cast(pa.large_string()) for each in (stems, *endings, pa.scalar("")))
    return pc.binary_join_element_wise(*pieces)
