"""The table of the names met so far, with their options and the scores that depend on the name alone.

A name here is a span's words and type, with the little of its document that its candidates depend on. Its
key holds all of that, so what the table has seen before never changes a row.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.kinds.genes.index import Genes, Species
from jlink_fast.kinds.species import key_named_genera
from jlink_fast.lattice.options import MAX_PARTS, NO_CONCEPT, OPTION
from jlink_fast.lattice.rare_senses import is_rare_sense
from jlink_fast.lexicon.dictionary import Dictionary
from jlink_fast.rules import Thresholds
from jlink_fast.runtime.hashing import MISSING, ZERO, empty_table, find_or_add, pair_key, prefetch_key
from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import FULL, Key, Record, collect, helper, int64, kernel
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.tokenise import Text, prefetch_token

_OPTIONS_FOR_A_NAME = 4  # on average; more would fill the table early


@by_reference
class _Arrays(NamedTuple):
    slots: np.ndarray  # a name's key -> its number
    starts: np.ndarray  # each name's options
    options: np.ndarray


class NameTable:
    """When it is full, it starts again. It is never smaller than one batch needs."""

    _arrays: _Arrays

    def __init__(self, capacity: int = 0) -> None:
        self._capacity, self._size = capacity, MISSING

    def number_names(
        self,
        text: Text,
        dictionary: Dictionary,
        genes: Genes,
        min_odds: float,
        spans: np.ndarray,
        species: Species,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each span's name; and the first span of each name that is new, which `add` must then be given."""
        is_full = self._size + len(spans) > self._capacity or self._size == MISSING
        if is_full or self._arrays.starts[self._size] > _OPTIONS_FOR_A_NAME * self._capacity:
            room, self._size = max(self._capacity, len(spans)), 0
            options = np.empty(_OPTIONS_FOR_A_NAME * self._capacity, OPTION)
            self._arrays = _Arrays(empty_table(room), np.zeros(room + 1, np.int32), options)
            self.bundles = np.empty((0, MAX_PARTS), np.int32)
        keys, (names, new) = np.empty(len(spans), np.uint64), np.empty((2, len(spans)), np.int32)
        count = _number_names(
            text, dictionary, genes, min_odds, spans, *species, self._arrays, self._size, keys, names, new
        )
        return names, new[:count]

    def add(
        self,
        dictionary: Dictionary,
        thresholds: Thresholds,
        spans: np.ndarray,
        candidates: np.ndarray,
        bundles: np.ndarray,
        scores: np.ndarray,
    ) -> None:
        used, options = self._arrays.starts[self._size], self._arrays.options
        if used + len(candidates) > len(options):
            self._arrays = self._arrays._replace(options=np.empty(2 * used + len(candidates), OPTION))
            self._arrays.options[:used] = options[:used]
        self._size = _keep_options(
            dictionary, thresholds, spans, candidates, scores, len(self.bundles), self._arrays, self._size
        )
        if len(bundles):
            self.bundles = np.concatenate([self.bundles, bundles])

    def options_of(self, spans: np.ndarray, names: np.ndarray) -> np.ndarray:
        """Each span learns which of them are its own."""
        return collect(_copy_options, OPTION, 4 * len(spans), self._arrays, spans, names)


@kernel
def _number_names(
    text: Text,
    dictionary: Dictionary,
    genes: Genes,
    min_odds: float,
    spans: np.ndarray,
    taxa: np.ndarray,
    gene_spans: np.ndarray,
    table: _Arrays,
    size: int,
    keys: np.ndarray,
    names: np.ndarray,
    new: np.ndarray,
) -> int:
    """Returns the number of new names. `keys` is room to work in."""
    for number, span in enumerate(spans):
        prefetch_token(text, int64(spans[min(number + LOOKAHEAD, len(spans) - 1)].first))
        key = pair_key(_key_words(text, dictionary, genes, min_odds, spans, span), span.defined)
        if span.long_form != MISSING:
            key = pair_key(key, _key_words(text, dictionary, genes, min_odds, spans, spans[span.long_form]))
        if dictionary.types[span.type].is_gene:
            key = pair_key(pair_key(key, span.taxon), _key_species(taxa[span.document], gene_spans[number]))
        keys[number] = key
    count = 0
    for number in range(len(spans)):
        prefetch_key(table.slots, keys[min(number + LOOKAHEAD, len(spans) - 1)])
        names[number], new[count] = find_or_add(table.slots, keys[number], size + count), number
        count += names[number] == size + count
    return count


@helper
def _key_words(
    text: Text, dictionary: Dictionary, genes: Genes, min_odds: float, spans: np.ndarray, span: Record
) -> Key:
    may_retrieve = span.odds >= min_odds and not (span.is_acronym or span.is_listed)
    key = pair_key(np.uint64(span.name), 2 * span.type + may_retrieve)
    for token in range(span.first, span.last + 1):
        key = pair_key(key, text.tokens[token].word)
    if span.short_form != MISSING:
        key = pair_key(~key, spans[span.short_form].name)
    # The comma of "SMAD2,3" parts two items, unless a hyphen follows as in "1,2-diol".
    if span.words > 2 and text.words[text.tokens[span.last - 1].word].mark == ord(","):
        key = pair_key(key, text.tokens[span.last + 1].word)
    return (
        key + key_named_genera(text, dictionary, genes, span)
        if dictionary.types[span.type].is_species
        else key
    )


@helper
def _key_species(taxa: np.ndarray, species: Record) -> Key:
    """Of the species whose genes the model has, in any order; and of whether the document names another."""
    key = np.uint64(species.document & ~species.known != 0)
    for bit in range(len(taxa)):
        key += (
            pair_key(np.uint64(taxa[bit]), species.document >> bit & 1) if species.known >> bit & 1 else ZERO
        )
    return key


@kernel
def _keep_options(
    dictionary: Dictionary,
    thresholds: Thresholds,
    spans: np.ndarray,
    candidates: np.ndarray,
    scores: np.ndarray,
    first_bundle: int,
    table: _Arrays,
    size: int,
) -> int:
    """Appends an option for each candidate, and returns the new number of names."""
    first = table.starts[size]
    for number, candidate in enumerate(candidates):
        prefetch(dictionary.concepts, int64(candidates[min(number + LOOKAHEAD, len(candidates) - 1)].concept))
        option = table.options[first + number]
        option.concept, option.taxon, option.way, option.rivals = (
            candidate.concept,
            candidate.taxon,
            candidate.way,
            candidate.rivals,
        )
        option.parent = (
            MISSING if option.concept == NO_CONCEPT else dictionary.concepts[option.concept].parent
        )
        option.bundle = MISSING if candidate.bundle == MISSING else first_bundle + candidate.bundle
        option.is_own, option.is_inherited = candidate.is_own, candidate.is_inherited
        option.is_rare_sense = is_rare_sense(dictionary, thresholds, spans[candidate.span], candidate)
        option.score, option.candidate, option.is_bracketed_alias = scores[number], number, False
        option.other_texts = option.relative = option.mentions = option.later = 0
        size += number == candidate.first_rival
        table.starts[size] = first + candidate.end_rival
    return size


@kernel
def _copy_options(table: _Arrays, spans: np.ndarray, names: np.ndarray, options: np.ndarray) -> int:
    """Gives each span its name's options. Returns their number, or FULL."""
    count = 0
    for number, span in enumerate(spans):
        prefetch(table.starts, int64(names[min(number + 2 * LOOKAHEAD, len(names) - 1)]))
        ahead = int64(table.starts[names[min(number + LOOKAHEAD, len(names) - 1)]])
        prefetch(table.options, ahead)
        prefetch(table.options, ahead + 2)
        first, end = table.starts[names[number]], table.starts[names[number] + 1]
        if count + end - first > len(options):
            return FULL
        span.first_option, span.end_option = count, count + end - first
        for row in range(first, end):
            options[count] = table.options[row]
            options[count].span, count = number, count + 1
    return count
