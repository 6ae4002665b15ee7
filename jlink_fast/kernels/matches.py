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
from jlink_fast.kernels.hashing import MISSING, empty_table, find, find_or_add, pair_key
from jlink_fast.kernels.jit import FULL, collect, helper, kernel, record
from jlink_fast.kernels.tokenise import EDGE, Text

MATCH = record(first=np.int32, last=np.int32, name=np.int32, definition=np.int32)


class Findings(NamedTuple):
    matches: np.ndarray  # by first token, then last
    definitions: np.ndarray


def look_up(text: Text, dictionary: Dictionary) -> Findings:
    definitions = collect(find_definitions, DEFINITION, len(text.tokens) // 32, text)
    defined = empty_table(2 * len(definitions))
    matches = collect(_find_matches, MATCH, len(text.tokens) // 2, text, dictionary, definitions, defined)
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
def _find_matches(
    text: Text, dictionary: Dictionary, definitions: np.ndarray, defined: np.ndarray, matches: np.ndarray
) -> int:
    # A short form's first aligned definition holds for its whole document; failing that, its first.
    for aligned_only in (True, False):
        for number, found in enumerate(definitions):
            if found.long_first != MISSING or not aligned_only:
                find_or_add(defined, pair_key(found.key, found.document), number)
    count = 0
    for document in range(len(text.starts) - 1):
        end = text.starts[document + 1] - EDGE
        for first in range(text.starts[document], end):
            word = text.words[text.tokens[first].word]
            if word.is_gap:
                continue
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
                following = text.words[text.tokens[last + 1].word]
                last += 2 if following.is_gap else 1
                is_glued = following.is_gap and not following.has_space
                may_be_short = words < MAX_SHORT_FORM_WORDS and (is_glued or word.all_capitals)
                if last >= end or not (continues(node) or may_be_short):
                    break
                word = text.words[text.tokens[last].word]
                run = extend_run(run, word)
                node = find_node(dictionary, run)
    return count


@helper
def _known_name(dictionary: Dictionary, node: int) -> int:
    for entity_type in range(len(dictionary.types)):
        if is_known_as(dictionary, name_of(node), entity_type):
            return name_of(node)
    return MISSING
