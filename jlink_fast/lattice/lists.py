"""Lists that go on beyond a mention: "SMAD1, 5 and 8", "hepatitis B and C", "bacterial and viral infections".

The proposer sees two tokens to each side, so it stops at one item. Only the dictionary can tell that the rest
are names too.
"""

import numpy as np

from jlink_fast.lattice.options import MAX_PARTS
from jlink_fast.lattice.propose import PROPOSAL
from jlink_fast.lexicon.dictionary import (
    MAX_SPAN_WORDS,
    Bags,
    Dictionary,
    bag_has_type,
    find_bag,
    is_known_as,
    name_of,
)
from jlink_fast.lexicon.index import Index
from jlink_fast.rules import Thresholds
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64, kernel
from jlink_fast.runtime.records import inserted, taken
from jlink_fast.text.keys import bag_key
from jlink_fast.text.language import CONJUNCTION, SAID_OF_GENES
from jlink_fast.text.tokenise import Text
from jlink_fast.text.words import parts_items

WHOLE_LIST, LIST_START = 1, 2


def with_lists(text: Text, index: Index, thresholds: Thresholds, proposals: np.ndarray) -> np.ndarray:
    """The proposals, with each list as one span. Its start stays as a rival, with a share of
    its probability.
    """
    arguments = text, index.dictionary, index.bags, thresholds
    starts, places = np.empty(len(proposals), PROPOSAL), np.empty(len(proposals), np.int64)
    count = _extend_lists(*arguments, proposals, starts, places)
    proposals = inserted(proposals, places[:count], starts[:count])
    leading, places = np.empty(len(proposals), PROPOSAL), np.empty(len(proposals), np.int64)
    count = _list_modifiers(*arguments, proposals, leading, places)
    if not count:
        return proposals
    order = np.argsort(leading["first"][:count], kind="stable")
    return inserted(proposals, places[order], taken(leading, order))


@kernel
def _extend_lists(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    thresholds: Thresholds,
    proposals: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
) -> int:
    """Stretches a span over the rest of its list, if that ends in "and" or "or" and an item.

    Spans that stop at different items of one list become one, with the sum of their probabilities. What
    each stretched span was before goes to `starts`, and its position to `places`. Returns their number.
    """
    count = 0
    for number, proposal in enumerate(proposals):
        if (
            proposal.probability < thresholds.min_list_probability
            or not 0 < proposal.last - proposal.first <= MAX_SPAN_WORDS - MAX_PARTS - 2
        ):
            continue
        token = int64(proposal.first + 1)  # the end of the first item
        while token < proposal.last and _next_item(text, token)[0] == MISSING:
            token += 1
        model = text.words[text.tokens[token].word]
        if not model.is_code:
            continue
        lead = bag_key(text, int64(proposal.first), token - 1)
        for _ in range(MAX_PARTS - 1):
            token, is_last = _next_item(text, token)
            if token == MISSING:
                break
            item = text.words[text.tokens[token].word]
            is_alike = (
                item.is_code
                and item.all_capitals == model.all_capitals
                and (item.letters == 0) == (model.letters == 0)
            )
            if not (
                is_alike
                and bag_has_type(dictionary, bags, find_bag(bags, lead + item.stem_key), proposal.type)
            ):
                break
            if is_last:
                if token > proposal.last and not _counts_something(text, token):
                    starts[count], places[count] = proposal, number
                    starts[count].probability *= thresholds.list_discount
                    starts[count].list_role, count = LIST_START, count + 1
                    proposal.last, proposal.match = token, MISSING
                    proposal.list_role = WHOLE_LIST
                    _merge_equal(proposals, number)
                break
    return count


@kernel
def _list_modifiers(
    text: Text,
    dictionary: Dictionary,
    bags: Bags,
    thresholds: Thresholds,
    proposals: np.ndarray,
    leading: np.ndarray,
    places: np.ndarray,
) -> int:
    """Stretches a name back over other words that share its head: "lung, pancreatic and colorectal cancer".

    Lists the longer spans that are not proposed yet, with the places where they belong, and
    returns their number.
    """
    count = 0
    for number, proposal in enumerate(proposals):
        if (
            proposal.probability < thresholds.min_list_probability
            or proposal.match == MISSING
            or proposal.last == proposal.first
        ):
            continue
        if (
            text.words[text.tokens[proposal.first - 1].word].cue != CONJUNCTION
            or dictionary.types[proposal.type].is_gene
        ):
            continue
        head, first = bag_key(text, proposal.first + 1, int64(proposal.last)), int64(proposal.first)
        token = first - 2 - parts_items(text.words[text.tokens[first - 2].word])
        for _ in range(MAX_PARTS - 1):
            item = text.words[text.tokens[token].word]
            if item.is_gap or item.is_stop or proposal.last - token >= MAX_SPAN_WORDS:
                break
            is_alone = is_known_as(dictionary, name_of(int64(item.node)), proposal.type)
            if is_alone or not bag_has_type(
                dictionary, bags, find_bag(bags, head + item.stem_key), proposal.type
            ):
                break
            first, token = token, token - 2
            if not parts_items(text.words[text.tokens[first - 1].word]):
                break
        if first == proposal.first:
            continue
        whole = _find_proposal(proposals, number, first)
        if whole == MISSING:
            place = number
            while place > 0 and proposals[place - 1].first > first:
                place -= 1
            leading[count], places[count] = proposal, place
            leading[count].first, leading[count].match, leading[count].list_role = first, MISSING, WHOLE_LIST
            count += 1
        else:
            proposals[whole].probability += proposal.probability
            proposals[whole].list_role = WHOLE_LIST
        proposal.probability *= thresholds.list_discount
        proposal.list_role = LIST_START
    return count


@helper
def _find_proposal(proposals: np.ndarray, number: int, first: int) -> int:
    """The proposal that is like this one, but starts at an earlier token; or MISSING."""
    for position in range(number - 1, -1, -1):
        other = proposals[position]
        if other.first < first:
            break
        if (
            other.first == first
            and other.last == proposals[number].last
            and other.type == proposals[number].type
        ):
            return position
    return MISSING


@helper
def _merge_equal(proposals: np.ndarray, number: int) -> None:
    own = proposals[number]
    for step in (-1, 1):
        position = number + step
        while 0 <= position < len(proposals) and proposals[position].first == own.first:
            other = proposals[position]
            if other.last == own.last and other.type == own.type:
                own.probability, other.probability = own.probability + other.probability, 0.0
                own.match, other.match = max(own.match, other.match), MISSING
            position += step


@helper
def _next_item(text: Text, token: int) -> tuple[int, bool]:
    """The word after a comma, a conjunction or both, and whether there was a conjunction."""
    has_comma = text.words[text.tokens[token + 1].word].mark == ord(",")
    token += 1 + has_comma
    if text.words[text.tokens[token].word].cue != CONJUNCTION:
        return token if has_comma else MISSING, False
    return token + 1 + (text.words[text.tokens[token + 1].word].mark == ord("-")), True


@helper
def _counts_something(text: Text, token: int) -> bool:
    """As in "IL-6 and 10 patients", "and 24 h", "and 2.5", "and 5%" or "and C-reactive"."""
    following = text.words[text.tokens[token + 1].word]
    if following.is_gap:
        is_glued = not following.has_space and not text.words[text.tokens[token + 2].word].is_gap
        return text.tokens[token + 1].word != 0 and (is_glued or following.mark == ord("%"))
    is_number = text.words[text.tokens[token].word].letters == 0
    return is_number and not following.is_stop and (following.is_code or _is_counted(following))


@helper
def _is_counted(word: Record) -> bool:
    return word.is_plural and not word.stem_lists & SAID_OF_GENES
