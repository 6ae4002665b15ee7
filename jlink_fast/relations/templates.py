"""What is observed of a statement and of a pair, as 64-bit feature keys.

Each feature has two keys: one for the two mentions' classes, and one that all classes share.
A key's top four bits are its template's number.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from jlink_fast.relations import cues as c
from jlink_fast.relations.pairs import Analysis
from jlink_fast.relations.statements import LISTED, NEAR, sign_of
from jlink_fast.runtime.hashing import BYTE_BASE, MISSING, mix, pair_key
from jlink_fast.runtime.jit import Record, helper, int64, kernel, subroutine

VERSION = 1  # of the keys. Raise it with any change to what they mean
TEMPLATES = ("sign", "path", "trigger", "words", "context", "counts", "places", "votes", "roles", "concepts")
_SIGN, _PATH, _TRIGGER, _WORDS, _CONTEXT, _COUNTS, _PLACES, _VOTES, _ROLES, _CONCEPTS = range(0, 320, 32)
TEMPLATE_SHIFT = np.uint64(60)
_MAX_WORDS, _MAX_NEIGHBOURS = 12, 5
_MAX_KEYS = 160
_ROWS_AT_ONCE = 1024  # so that their keys stay in the CPU's cache


class Features(NamedTuple):
    """Row r has the keys from `starts[r]` to `starts[r + 1]`."""

    keys: np.ndarray
    starts: np.ndarray


def observe(analysis: Analysis, are_pairs: bool) -> Iterator[Features]:
    """The features of the statements or of the pairs, some rows at a time."""
    count = len(analysis.pairs if are_pairs else analysis.statements)
    for first in range(0, count, _ROWS_AT_ONCE):
        rows = min(_ROWS_AT_ONCE, count - first)
        keys, starts = np.empty(rows * _MAX_KEYS, np.uint64), np.zeros(rows + 1, np.int64)
        (_observe_pairs if are_pairs else _observe_statements)(analysis, first, keys, starts)
        yield Features(keys[: starts[-1]], starts)


@subroutine
def _emit(keys: np.ndarray, at: int, classes: int, feature: int, one: int, two: int, three: int) -> int:
    key = (np.uint64(feature) * BYTE_BASE + np.uint64(one)) * BYTE_BASE + np.uint64(two)
    key = mix(key * BYTE_BASE + np.uint64(three))
    template = np.uint64(feature >> 5) << TEMPLATE_SHIFT
    keys[at] = key >> np.uint64(4) | template
    keys[at + 1] = pair_key(key, classes) >> np.uint64(4) | template
    return at + 2


@helper
def _step(count: int) -> int:
    """0, 1, 2, 3, then one step for 4 and 5, for 6 to 8, for 9 to 13, and for more."""
    return count if count < 4 else 4 + (count > 5) + (count > 8) + (count > 13)


@helper
def _lean(total: int) -> int:
    return (total > 0) - (total < 0)


@kernel
def _observe_statements(analysis: Analysis, first: int, keys: np.ndarray, starts: np.ndarray) -> None:
    """Writes the keys of the statements from `first` on, and where each one's end."""
    for row in range(len(starts) - 1):
        statement = analysis.statements[first + row]
        left, right = analysis.mentions[statement.left], analysis.mentions[statement.right]
        classes = 8 * left.kind + right.kind
        at = _observe_sign(analysis, statement, classes, keys, starts[row])
        starts[row + 1] = _observe_words(analysis, statement, classes, keys, at)


@helper
def _cue_at(items: np.ndarray, place: int) -> int:
    return 0 if place == MISSING else 8 * items[place].role + items[place].form


@helper
def _key_at(items: np.ndarray, place: int) -> int:
    return 0 if place == MISSING else items[place].key


@subroutine
def _observe_sign(analysis: Analysis, s: Record, classes: int, keys: np.ndarray, at: int) -> int:
    items, mention = analysis.items, analysis.mentions[s.left]
    left, right = analysis.phrases[mention.item], analysis.phrases[analysis.mentions[s.right].item]
    trigger, lead, tail = _cue_at(items, s.trigger), _cue_at(items, left.lead), _cue_at(items, right.tail)
    sign, clarity, is_flipped = int64(s.sign), int64(s.clarity), int64(s.modifiers < 0)
    agents = 2 * left.is_agent + right.is_agent
    at = _emit(keys, at, classes, _SIGN, sign, 0, 0)
    at = _emit(keys, at, classes, _SIGN + 1, sign, clarity, 0)
    at = _emit(keys, at, classes, _SIGN + 2, s.verb, s.modifiers, clarity)
    at = _emit(keys, at, classes, _SIGN + 3, sign, trigger >> 3, s.is_passive)
    at = _emit(keys, at, classes, _SIGN + 4, sign, agents, clarity)
    at = _emit(keys, at, classes, _SIGN + 5, s.verb, 8 * left.before + left.before_form, left.after)
    at = _emit(keys, at, classes, _SIGN + 6, sign, right.before, right.is_induced)
    at = _emit(keys, at, classes, _SIGN + 7, sign, min(s.restarts, 2), min(s.passed, 3))
    if s.verb == 0:
        later = 0 if right.tail == MISSING else sign_of(items[right.tail], False)
        at = _emit(keys, at, classes, _SIGN + 8, later, s.modifiers, clarity)
    at = _emit(keys, at, classes, _PATH, s.shape, is_flipped, s.restarts > 0)
    at = _emit(keys, at, classes, _PATH + 1, s.shape, lead >> 3, is_flipped)
    at = _emit(keys, at, classes, _PATH + 2, _step(int64(s.length)), 0, 0)
    at = _emit(keys, at, classes, _PATH + 3, min(s.passed, 3), min(s.stops, 1), trigger > 0)
    at = _emit(keys, at, classes, _PATH + 4, min(left.members, 3), min(right.members, 3), clarity == LISTED)
    at = _emit(keys, at, classes, _TRIGGER, _key_at(items, s.trigger), is_flipped, 0)
    at = _emit(keys, at, classes, _TRIGGER + 1, trigger, _cue_at(items, s.trigger + 1) >> 3, is_flipped)
    at = _emit(keys, at, classes, _TRIGGER + 2, lead >> 3, trigger >> 3, clarity)
    at = _emit(keys, at, classes, _TRIGGER + 3, tail >> 3, trigger >> 3, clarity)
    at = _emit(keys, at, classes, _TRIGGER + 4, _key_at(items, left.lead), trigger > 0, clarity == LISTED)
    at = _emit(keys, at, classes, _TRIGGER + 5, _key_at(items, right.tail), trigger > 0, clarity == LISTED)
    at = _emit(keys, at, classes, _CONTEXT, s.is_asked, trigger > 0, 0)
    at = _emit(keys, at, classes, _CONTEXT + 1, min(mention.sentence, 3), sign, 0)
    at = _emit(keys, at, classes, _CONTEXT + 4, _step(int64(mention.later_sentences)), 0, 0)
    for side, place in enumerate(
        (left.list_first - 1, left.list_last + 1, right.list_first - 1, right.list_last + 1)
    ):
        at = _emit(keys, at, classes, _CONTEXT + 2, side, items[place].key, 0)
        at = _emit(keys, at, classes, _CONTEXT + 3, side, items[place].role, sign)
    return at


@subroutine
def _observe_words(analysis: Analysis, s: Record, classes: int, keys: np.ndarray, at: int) -> int:
    items, is_flipped = analysis.items, int64(s.modifiers < 0)
    end = analysis.phrases[analysis.mentions[s.right].item].list_first
    last_role = int64(c.EDGE)
    for side in (-1, 1):
        place = analysis.mentions[s.left if side < 0 else s.right].item + side
        for _ in range(_MAX_NEIGHBOURS):
            at = _emit(keys, at, classes, _WORDS + 2, items[place].key, side, 0)
            if items[place].role == c.EDGE:
                break
            place += side
    for place in range(max(s.start, end - _MAX_WORDS), end):
        role = int64(items[place].role)
        at = _emit(keys, at, classes, _WORDS, items[place].key, is_flipped, s.clarity > NEAR)
        if role != c.WORD and role != c.QUANTITY:
            at = _emit(keys, at, classes, _WORDS + 1, last_role, role, is_flipped)
            last_role = role
    return _emit(keys, at, classes, _WORDS + 1, last_role, c.EDGE, is_flipped)


@kernel
def _observe_pairs(analysis: Analysis, first: int, keys: np.ndarray, starts: np.ndarray) -> None:
    """Writes the keys of the pairs from `first` on, and where each one's end."""
    for row in range(len(starts) - 1):
        pair, at = analysis.pairs[first + row], starts[row]
        one, other = analysis.concepts[pair.one], analysis.concepts[pair.other]
        classes, is_met = 8 * one.kind + other.kind, int64(pair.sentences > 0)
        at = _emit(keys, at, classes, _COUNTS, 0, 0, 0)
        at = _emit(keys, at, classes, _COUNTS + 1, _step(int64(pair.sentences)), pair.apart, 0)
        at = _emit(keys, at, classes, _COUNTS + 2, min(one.class_rank, 2), min(other.class_rank, 2), is_met)
        at = _emit(keys, at, classes, _COUNTS + 3, min(one.rank, other.rank, 4), is_met, 0)
        at = _emit(keys, at, classes, _PLACES, one.first_sentence == 0, other.first_sentence == 0, is_met)
        at = _emit(keys, at, classes, _PLACES + 1, one.last_sentence == 1, other.last_sentence == 1, is_met)
        at = _emit(keys, at, classes, _PLACES + 2, min(pair.first_sentence, 4), min(pair.sentences, 2), 0)
        at = _emit(keys, at, classes, _VOTES, min(pair.ups, 4), min(pair.downs, 4), 0)
        at = _emit(keys, at, classes, _VOTES + 1, _lean(pair.ups - pair.downs), pair.ups * pair.downs > 0, 0)
        at = _emit(keys, at, classes, _VOTES + 2, min(pair.asserted, 3), min(pair.denied, 2), 0)
        at = _emit(keys, at, classes, _VOTES + 3, pair.clarity, min(pair.listed, 2), 0)
        at = _emit(keys, at, classes, _ROLES, _stance(one), _stance(other), 0)
        at = _emit(keys, at, classes, _ROLES + 1, _stance(one), _lean(int64(other.rises)), 0)
        at = _emit(keys, at, classes, _ROLES + 2, _lean(int64(one.rises)), _stance(other), 0)
        at = _emit(keys, at, classes, _ROLES + 3, _lean(int64(one.raises)), _lean(int64(other.rises)), is_met)
        combined = min(one.combined, other.combined, 2)
        at = _emit(keys, at, classes, _ROLES + 8, combined, pair.combined > 0, is_met)
        at = _emit(keys, at, classes, _ROLES + 9, one.given > 0, other.given > 0, min(pair.listed, 2))
        at = _emit(keys, at, classes, _CONCEPTS, one.key, other.key, 0)
        at = _observe_concept(one, other, 0, is_met, classes, keys, at)
        starts[row + 1] = _observe_concept(other, one, 1, is_met, classes, keys, at)


@helper
def _stance(concept: Record) -> int:
    """Whether the document has it as a cause of harm (2 or 1), or as a remedy (-1)."""
    return 2 if concept.agents else _lean(int64(concept.harms))


@subroutine
def _observe_concept(
    own: Record, partner: Record, side: int, is_met: int, classes: int, keys: np.ndarray, at: int
) -> int:
    at = _emit(keys, at, classes, _COUNTS + 4, side, _step(int64(own.count)), 0)
    at = _emit(keys, at, classes, _COUNTS + 5, side, _step(int64(own.peers)), min(own.class_rank, 1))
    at = _emit(keys, at, classes, _COUNTS + 6, side, _step(int64(own.partners)), is_met)
    at = _emit(keys, at, classes, _COUNTS + 7, side, min(own.count, 3), min(partner.rank, 2))
    at = _emit(keys, at, classes, _PLACES + 3, side, _step(int64(own.first_sentence)), min(own.count, 2))
    at = _emit(keys, at, classes, _PLACES + 4, side, _step(int64(own.last_sentence)), 0)
    at = _emit(keys, at, classes, _ROLES + 4, side, _stance(own), is_met)
    at = _emit(keys, at, classes, _ROLES + 5, side, own.given > 0, own.induced > 0)
    at = _emit(keys, at, classes, _ROLES + 6, side, own.lost > 0, own.mutated > 0)
    at = _emit(keys, at, classes, _ROLES + 7, side, own.listed == own.count, min(partner.rank, 2))
    at = _emit(keys, at, classes, _CONCEPTS + 1, own.key, 0, 0)
    at = _emit(keys, at, classes, _CONCEPTS + 3, own.branch, 0, 0)
    at = _emit(keys, at, classes, _COUNTS + 8, side, _step(own.children + 2 >> 2), 0)
    narrower, broader = (
        (own.narrower > 0) + (own.narrower >= own.count),
        (own.broader > 0) + (own.broader > own.count),
    )
    at = _emit(keys, at, classes, _COUNTS + 9, side, narrower, broader)
    return _emit(keys, at, classes, _CONCEPTS + 2, int64(own.score * own.score * 6), 0, 0)
