"""Every run of words that is a known name, or a short form that its document defines."""

from typing import NamedTuple

import numpy as np

from jlink_fast.lexicon.dictionary import (
    MAX_SPAN_WORDS,
    Dictionary,
    continues,
    find_node,
    known_name,
    prefetch_node,
)
from jlink_fast.runtime.hashing import (
    MISSING,
    beside,
    empty_table,
    find,
    find_or_add,
    may_hold,
    mix,
    pair_key,
    prefetch_key,
)
from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import FULL, collect, helper, int64, kernel, record
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.abbreviations import MAX_SHORT_FORM_WORDS, list_definitions
from jlink_fast.text.keys import empty_run, extend_run, name_key
from jlink_fast.text.tokenise import EDGE, Text, prefetch_token, prefetch_word, traits_at
from jlink_fast.text.words import HAS_CAPITAL, IS_GAP, IS_GLUE, IS_NAME, MAY_END_SENTENCE, STARTS_NAME

# `form` is the shape of a variant that the grammar accepts, or 0.
MATCH = record(first=np.int32, last=np.int32, name=np.int32, definition=np.int32, form=np.int32)
# `pair` is the hash of the first two words. An open start may begin a longer name or a short form. Any other
# is a name of one word, which needs no further look-up.
_START = record(
    pair=np.uint64, token=np.int32, name=np.int32, may_go_on=np.bool_, is_open=np.bool_, is_capitals=np.bool_
)


@by_reference
class Findings(NamedTuple):
    matches: np.ndarray  # by first token, then last
    definitions: np.ndarray


def look_up(text: Text, dictionary: Dictionary, definitions: np.ndarray | None = None) -> Findings:
    """`definitions` are the text's, if they are known already."""
    definitions = list_definitions(text) if definitions is None else definitions.copy()
    defined = empty_table(2 * len(definitions))
    starts = np.empty(len(text.tokens), _START)
    starts = starts[: _sift_starts(dictionary.sieve, starts[: _list_starts(text, definitions, starts)])]
    matches = collect(_find_matches, MATCH, 2 * len(starts), text, dictionary, starts, definitions, defined)
    if len(definitions):
        _match_long_forms(matches, definitions)
    return Findings(matches, definitions)


@kernel
def _match_long_forms(matches: np.ndarray, definitions: np.ndarray) -> None:
    """Gives each definition the longest known name that ends where its long form does."""
    for definition in definitions:
        definition.long_match = MISSING
        for number in range(first_from(matches, definition.long_last - 2 * MAX_SPAN_WORDS), len(matches)):
            if matches[number].first > definition.long_last:
                break
            if matches[number].last == definition.long_last and matches[number].name != MISSING:
                definition.long_match = number
                break


@helper
def first_from(spans: np.ndarray, token: int) -> int:
    """The first of these sorted matches or proposals that does not start before the token."""
    low, high = 0, len(spans)
    while low < high:
        middle = (low + high) // 2
        if spans[middle].first < token:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _list_starts(text: Text, definitions: np.ndarray, starts: np.ndarray) -> int:
    """Lists the words that start a name or could be a short form, and returns their number.

    No branch depends on a word, because the CPU could not predict it.
    """
    count = 0
    for token in range(len(text.tokens) - 2):
        traits, after = traits_at(text, token), traits_at(text, token + 1)
        starts[count].token = token
        count += (traits & IS_GAP == 0) & (
            traits & (IS_NAME | STARTS_NAME | HAS_CAPITAL) | after & IS_GLUE != 0
        )
    # The last has a bit for each initial of the document's short forms.
    document, definition, initials = -1, 0, 0
    for position, start in enumerate(starts[:count]):
        ahead, token = starts[min(position + LOOKAHEAD, count - 1)].token, int64(start.token)
        prefetch(text.briefs, int64(text.tokens[ahead].word))
        prefetch(text.briefs, int64(text.tokens[ahead + 1].word))
        while text.starts[document + 1] <= token:
            document, initials = document + 1, 0
            while definition < len(definitions) and definitions[definition].document == document:
                initials |= 1 << (
                    text.briefs[text.tokens[definitions[definition].short_first].word].initial & 63
                )
                definition += 1
        traits, after = traits_at(text, token), traits_at(text, token + 1)
        following = token + 1 + (after & IS_GAP)
        one, other = text.briefs[text.tokens[token].word], text.briefs[text.tokens[following].word]
        start.pair, start.name = one.stem_polynomial * other.stem_power + other.stem_polynomial, one.name
        start.may_go_on = traits & STARTS_NAME != 0
        # An acronym has another key than `pair`, so the sieve cannot rule it out.
        is_before_capital = start.may_go_on & (traits_at(text, following) & HAS_CAPITAL != 0)
        start.is_capitals = is_before_capital & (traits & HAS_CAPITAL != 0)
        may_be_short = (traits & HAS_CAPITAL | after & IS_GLUE != 0) | is_before_capital & (
            traits & IS_NAME != 0
        )
        start.is_open = start.is_capitals | may_be_short & (initials >> (one.initial & 63) & 1 != 0)
    return count


@kernel
def _sift_starts(sieve: np.ndarray, starts: np.ndarray) -> int:
    """Opens the starts whose two words may be a name or begin one, and keeps those that are open or names."""
    count = 0
    for position in range(len(starts)):
        ahead = starts[min(position + 2 * LOOKAHEAD, len(starts) - 1)]
        prefetch_key(sieve, mix(ahead.pair) * np.uint64(ahead.may_go_on))
        starts[count] = starts[position]
        start = starts[count]
        key = mix(start.pair) * np.uint64(start.may_go_on)
        start.is_open |= start.may_go_on & (may_hold(sieve, key) | may_hold(sieve, beside(key)))
        start.pair *= np.uint64(start.is_open)  # so that nothing is prefetched for the others
        count += start.is_open | (start.name != MISSING)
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
    """Extends each start word by word while a name could go on. Returns the number of matches, or FULL.

    `defined` is an empty table, which is filled with each document's short forms.
    """
    # A short form's first aligned definition holds for its whole document; failing that, its first.
    for aligned_only in (True, False):
        for number, found in enumerate(definitions):
            if found.long_first != MISSING or not aligned_only:
                find_or_add(defined, pair_key(found.key, found.document), number)
    count, document = 0, 0
    for position in range(len(starts)):
        _prefetch_start(text, dictionary, starts, position)
        start = starts[position]
        first = int64(start.token)
        if count + MAX_SPAN_WORDS > len(matches):
            return FULL
        if not start.is_open:
            count = _add_match(matches, count, first, first, int64(start.name), int64(MISSING))
            continue
        while text.starts[document + 1] <= first:
            document += 1
        word, end = text.words[text.tokens[first].word], text.starts[document + 1] - EDGE
        run, node, last, has_capital = extend_run(empty_run(), word), int64(word.node), first, False
        for words in range(1, MAX_SPAN_WORDS + 1):
            has_capital |= word.has_capital
            name, definition = known_name(dictionary, node) if words > 1 else int64(start.name), MISSING
            if has_capital and words <= MAX_SHORT_FORM_WORDS:
                definition = find(defined, pair_key(name_key(run), document))
            count = _add_match(matches, count, first, last, name, int64(definition))
            following = traits_at(text, last + 1)
            if following & IS_GAP and ord("<") <= text.words[text.tokens[last + 1].word].mark <= ord(">"):
                break  # "OR = 1.8" is no olfactory receptor
            # The full stop in "E. coli" and in "Staph. aureus" ends no sentence.
            if (
                following & MAY_END_SENTENCE
                and word.letters > 2
                and text.words[text.tokens[last + 2].word].has_capital
            ):
                break
            last += 2 if following & IS_GAP else 1
            may_be_short = words < MAX_SHORT_FORM_WORDS and following & IS_GLUE != 0
            if last >= end or not (continues(node) or may_be_short):
                break
            word = text.words[text.tokens[last].word]
            run = extend_run(run, word)
            node = find_node(dictionary, run) if continues(node) else 0
    return count


@helper
def _add_match(matches: np.ndarray, count: int, first: int, last: int, name: int, definition: int) -> int:
    """Returns the new count, which is the old one if there is neither a name nor a definition."""
    match = matches[count]
    match.first, match.last, match.name, match.definition, match.form = first, last, name, definition, 0
    return count + ((name != MISSING) | (definition != MISSING))


@helper
def _prefetch_start(text: Text, dictionary: Dictionary, starts: np.ndarray, position: int) -> None:
    far = starts[min(position + LOOKAHEAD, len(starts) - 1)]
    prefetch_token(text, starts[min(position + 3 * LOOKAHEAD, len(starts) - 1)].token + 1)
    token = far.token * far.is_open
    prefetch_word(text, token)
    prefetch_word(text, token + 1)
    prefetch_word(text, token + 2)
    prefetch_node(dictionary, far.pair, far.is_capitals)
