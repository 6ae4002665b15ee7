"""Every run of words that is a known name, or a short form that its document defines."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.abbreviations import DEFINITION, MAX_SHORT_FORM_WORDS, find_definitions
from jlink_fast.kernels.dictionary import (
    MAX_SPAN_WORDS,
    Dictionary,
    continues,
    empty_run,
    extend_run,
    find_node,
    is_known_as,
    name_key,
    name_of,
)
from jlink_fast.kernels.hashing import MISSING, empty_table, find, find_or_add, may_hold, mix, pair_key
from jlink_fast.kernels.jit import FULL, LOOKAHEAD, collect, helper, int64, kernel, prefetch, record, unsigned
from jlink_fast.kernels.references import by_reference
from jlink_fast.kernels.tokenise import EDGE, Text, traits_at
from jlink_fast.kernels.words import HAS_CAPITAL, IS_GAP, IS_GLUE, IS_NAME, STARTS_NAME

MATCH = record(first=np.int32, last=np.int32, name=np.int32, definition=np.int32)


@by_reference
class Findings(NamedTuple):
    matches: np.ndarray  # by first token, then last
    definitions: np.ndarray


def look_up(text: Text, dictionary: Dictionary) -> Findings:
    definitions = collect(find_definitions, DEFINITION, len(text.tokens) // 32, text)
    defined = empty_table(2 * len(definitions))
    starts = np.empty(len(text.tokens), np.int32)
    starts = starts[: _list_starts(text, dictionary.sieve, starts)]
    matches = collect(_find_matches, MATCH, len(starts), text, dictionary, starts, definitions, defined)
    _match_long_forms(matches, definitions)
    return Findings(matches, definitions)


@kernel
def _match_long_forms(matches: np.ndarray, definitions: np.ndarray) -> None:
    for definition in definitions:
        definition.long_match = MISSING
        for number in range(
            first_match_from(matches, definition.long_last - 2 * MAX_SPAN_WORDS), len(matches)
        ):
            if matches[number].first > definition.long_last:
                break
            if matches[number].last == definition.long_last and matches[number].name != MISSING:
                definition.long_match = number
                break


@helper
def first_match_from(matches: np.ndarray, token: int) -> int:
    low, high = 0, len(matches)
    while low < high:
        middle = (low + high) // 2
        if matches[middle].first < token:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _list_starts(text: Text, sieve: np.ndarray, starts: np.ndarray) -> int:
    """The tokens at which a match could start. It has no branches, so its waits for memory overlap."""
    count = 0
    for token in range(len(text.tokens) - 1):
        word, following = unsigned(text.tokens[token].word), unsigned(text.tokens[token + 1].word)
        traits, after = int64(text.traits[word]), int64(text.traits[following])
        pair = text.briefs[word].stem_polynomial * text.briefs[following].stem_power
        may_continue = (after & IS_GAP != 0) | may_hold(
            sieve, mix(pair + text.briefs[following].stem_polynomial)
        )
        may_start = (traits & (IS_NAME | HAS_CAPITAL) != 0) | (after & IS_GLUE != 0)
        starts[unsigned(count)] = token
        count += (traits & IS_GAP == 0) & (may_start | (traits & STARTS_NAME != 0) & may_continue)
    return count


@kernel
def _find_matches(
    text: Text,
    dictionary: Dictionary,
    starts: np.ndarray,
    definitions: np.ndarray,
    defined: np.ndarray,
    matches: np.ndarray,
) -> int:
    # A short form's first aligned definition holds for its whole document; failing that, its first.
    for aligned_only in (True, False):
        for number, found in enumerate(definitions):
            if found.long_first != MISSING or not aligned_only:
                find_or_add(defined, pair_key(found.key, found.document), number)
    count, document = 0, 0
    for position in range(len(starts)):
        ahead = starts[min(position + LOOKAHEAD, len(starts) - 1)]
        prefetch(text.words, int64(text.tokens[ahead].word))
        _expect_name(
            dictionary,
            text.words[text.tokens[starts[min(position + LOOKAHEAD // 2, len(starts) - 1)]].word].node,
        )
        first = int64(starts[position])
        while text.starts[document + 1] <= first:
            document += 1
        word, end = text.words[text.tokens[first].word], text.starts[document + 1] - EDGE
        run, node, last, has_capital = extend_run(empty_run(), word), word.node, first, False
        for words in range(1, MAX_SPAN_WORDS + 1):
            has_capital |= word.has_capital
            name, definition = _known_name(dictionary, node), MISSING
            if has_capital and words <= MAX_SHORT_FORM_WORDS:
                definition = find(defined, pair_key(name_key(run), document))
            if name != MISSING or definition != MISSING:
                if count == len(matches):
                    return FULL
                match = matches[count]
                match.first, match.last, match.name, match.definition = first, last, name, definition
                count += 1
            following = traits_at(text, last + 1)
            if following & IS_GAP and ord("<") <= text.words[text.tokens[last + 1].word].mark <= ord(">"):
                break  # "OR = 1.8" is no olfactory receptor
            last += 2 if following & IS_GAP else 1
            may_be_short = words < MAX_SHORT_FORM_WORDS and following & IS_GLUE != 0
            if last >= end or not (continues(node) or may_be_short):
                break
            word = text.words[text.tokens[last].word]
            run = extend_run(run, word)
            node = find_node(dictionary, run) if continues(node) else 0
    return count


@helper
def _expect_name(dictionary: Dictionary, node: int) -> None:
    row = max(name_of(node), 0) * len(dictionary.types)
    prefetch(dictionary.name_sources, row)
    prefetch(dictionary.name_counts, row * dictionary.name_counts.shape[2])


@helper
def _known_name(dictionary: Dictionary, node: int) -> int:
    for entity_type in range(0 if name_of(node) == MISSING else len(dictionary.types)):
        if is_known_as(dictionary, name_of(node), entity_type):
            return name_of(node)
    return MISSING
