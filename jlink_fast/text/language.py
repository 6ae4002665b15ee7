"""A model's characters and word lists, in the form that the tokeniser looks them up."""

import functools
from collections import defaultdict
from collections.abc import Mapping
from html.entities import name2codepoint
from typing import NamedTuple

import numpy as np

from jlink_fast.rules import Words
from jlink_fast.runtime.hashing import build_table, constant_key, find
from jlink_fast.runtime.jit import Key, frozen, helper, int64
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.characters import character_table

# A word's cue is the one closed class that it is in. A species word's is FIRST_SPECIES plus its group.
NO_CUE, CONJUNCTION, INTERACTION, CHROMOSOME, FILLER, DEFINING, REAGENT, WHERE, GRAFT, FIRST_SPECIES = range(
    10
)
# The lists that a word can be in as well, as bits.
STOP, ELEMENT, SPECIES_IN_CAPITALS, COLLECTIVE, SAID_OF_GENES = (1 << bit for bit in range(5))
INLINE_TAG, CELL_WORD, GENE_WORD, NEVER_LAST, SELDOM_LAST = (1 << bit for bit in range(5, 10))


@by_reference
class Language(NamedTuple):
    characters: np.ndarray
    cues: np.ndarray  # a word's key -> its cue
    lists: np.ndarray  # a word's key -> the lists that it is in
    entities: np.ndarray  # the key of an HTML entity's name -> its code point


@functools.cache
def build_language(words: Words) -> Language:
    classes = {
        CONJUNCTION: words.conjunctions,
        INTERACTION: words.interactions,
        CHROMOSOME: words.chromosomes,
        FILLER: words.fillers,
        DEFINING: words.defining,
        REAGENT: words.reagents,
        WHERE: words.places,
        GRAFT: words.grafts,
    } | {cue: group.words for cue, group in enumerate(words.species, FIRST_SPECIES)}
    lists: dict[str, int] = defaultdict(int)
    for bit, own in (
        (STOP, words.stop),
        (ELEMENT, words.elements),
        (SPECIES_IN_CAPITALS, words.species_in_capitals),
        (COLLECTIVE, words.collectives),
        (SAID_OF_GENES, words.said_of_genes),
        (INLINE_TAG, words.inline_tags),
        (CELL_WORD, words.cell_words),
        (GENE_WORD, words.gene_words),
        (NEVER_LAST, words.never_last),
        (SELDOM_LAST, words.seldom_last),
    ):
        for word in own:
            lists[word] |= bit
    cues = {word: cue for cue, own in classes.items() for word in own}
    entities = name2codepoint | {"apos": ord("'")}
    return Language(character_table(), *map(_tabulate, (cues, lists, entities)))


def _tabulate(values: Mapping[str, int]) -> np.ndarray:
    keys = np.array(list(map(constant_key, values)), np.uint64)
    return frozen(build_table(keys, np.array(list(values.values())), capacity=4 * len(keys)))


@helper
def cue_of(language: Language, key: Key) -> int:
    return max(int64(find(language.cues, key)), NO_CUE)


@helper
def lists_of(language: Language, key: Key) -> int:
    return max(int64(find(language.lists, key)), 0)
