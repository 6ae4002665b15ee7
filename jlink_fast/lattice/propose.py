"""The proposer: a semi-Markov score for every span of every type, and each span's probability.

A token has a row of scores, by type and by the role that it would play for the span. A span's score is
the sum over its tokens and two neighbours on each side, plus its own row if it is a match. The
probabilities say which spans enter the lattice, and their log-odds are a factor there.

Most tokens start no plausible span of any type. An upper bound finds them, for LANES types at a time, so a
type costs time only where one of its spans could start. The rows are in fixed point, at 16 bits a score, so
that those of the common words stay in the CPU's cache.
"""

import math
from typing import NamedTuple

import numpy as np

from jlink_fast.lexicon.dictionary import MAX_SPAN_WORDS
from jlink_fast.lexicon.matches import Findings
from jlink_fast.runtime.arrays import longest_range
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.instructions import prefetch, trailing_zeros
from jlink_fast.runtime.jit import FULL, collect, float32, helper, int64, kernel, record
from jlink_fast.runtime.references import by_reference
from jlink_fast.runtime.vectors import (
    LANES,
    Vector,
    broadcast,
    lanes_above,
    larger,
    load_vector,
    plus,
    store_vector,
)
from jlink_fast.text.tokenise import EDGE, Text, prefetch_token, traits_at
from jlink_fast.text.words import IS_GAP

ROLE_NAMES = ("only", "first", "inside", "last", "left", "right", "second_left", "second_right")
ONLY, FIRST, INSIDE, LAST, LEFT, RIGHT, SECOND_LEFT, SECOND_RIGHT = range(len(ROLE_NAMES))
ROLES = len(ROLE_NAMES)

SCORE_UNITS = 256  # in a score of 1
_NEVER = -(2**15)
_MAX_SCORE, _MIN_SCORE = 60.0, -12.0  # only short forms are proposed with less, in types that they are not
_MIN_WEIGHT = np.exp(_MIN_SCORE)
_SCORES_PER_CACHE_LINE = 32

PROPOSAL = record(
    probability=np.float64,
    score=np.float32,
    first=np.int32,
    last=np.int32,
    type=np.int32,
    match=np.int32,
    list_role=np.int8,
    is_users=np.bool_,  # a name that the user added, which has no rival
)


@by_reference
class Rows(NamedTuple):
    """Tokens of one word mostly share a row, and so do matches of one name."""

    scores: np.ndarray  # [row, role * types + type]. The last row is spare, as a vector may reach into it.
    of_tokens: np.ndarray
    of_matches: np.ndarray  # a match counts in the role of its first word


@by_reference
class _Bounds(NamedTuple):
    """For one document at a time. A cell is a token and a group of LANES types."""

    # [cell * LANES + lane]: the most that the tokens from this one on can add to a span begun before.
    tails: np.ndarray
    hopes: np.ndarray  # by cell: a bit for each type of which a span that starts here could pass
    starts: np.ndarray  # the cells with any hope


def in_fixed_point(scores: np.ndarray) -> np.ndarray:
    scaled = scores * np.float32(SCORE_UNITS)
    return np.rint(scaled, out=scaled).clip(_NEVER, -_NEVER - 1, out=scaled).astype(np.int16)


def unshared_rows(tokens: np.ndarray, matches: np.ndarray) -> Rows:
    """From a row for each token and one for each match."""
    scores = np.concatenate([tokens, matches, np.zeros((1, tokens.shape[1]), np.float32)])
    numbers = np.arange(len(scores) - 1, dtype=np.int32)
    return Rows(in_fixed_point(scores), numbers[: len(tokens)], numbers[len(tokens) :])


def propose(
    text: Text, findings: Findings, rows: Rows, min_score: float, free: np.ndarray | None = None
) -> np.ndarray:
    """The plausible spans with their probabilities. In training, those within `free` [token,
    type] take no part.
    """
    tokens, types = len(text.tokens), rows.scores.shape[1] // ROLES
    cells = longest_range(text.starts) * -(-types // LANES)
    bounds = _Bounds(np.empty(cells * LANES, np.int16), np.empty(cells, np.int32), np.empty(cells, np.int64))
    floor = max(math.floor(min_score * SCORE_UNITS), _NEVER)
    proposals = collect(_score_spans, PROPOSAL, 3 * tokens // 4, text, findings.matches, rows, floor, bounds)
    if free is not None:
        own = proposals["type"]
        proposals = proposals.compress(~(free[proposals["first"], own] & free[proposals["last"], own]))
    _find_probabilities(proposals, np.ones(tokens), np.zeros(tokens))
    return proposals


@helper
def prefetch_row(rows: np.ndarray, row: int) -> None:
    for column in range(0, rows.shape[1], _SCORES_PER_CACHE_LINE):
        prefetch(rows, row * rows.shape[1] + column)


@helper
def _type_count(rows: Rows) -> int:
    return rows.scores.shape[1] // ROLES


@helper
def _at(rows: Rows, row: int, role: int, entity_type: int) -> int:
    return int64(rows.scores[row, role * _type_count(rows) + entity_type])


@helper
def _vector_at(rows: Rows, row: int, role: int, group: int) -> Vector:
    """The scores of a group of types. Lanes beyond the last type hold other scores, and are ignored."""
    return load_vector(rows.scores, (row * ROLES + role) * _type_count(rows) + group * LANES)


@helper
def _beside(rows: Rows, near: int, far: int, role: int, group: int) -> Vector:
    """What two tokens add to a span on their side. `role` is the nearer one's, LEFT or RIGHT."""
    far_role = role + SECOND_LEFT - LEFT
    return plus(
        _vector_at(rows, int64(rows.of_tokens[near]), role, group),
        _vector_at(rows, int64(rows.of_tokens[far]), far_role, group),
    )


@kernel
def _score_spans(
    text: Text, matches: np.ndarray, rows: Rows, min_score: int, bounds: _Bounds, proposals: np.ndarray
) -> int:
    """Lists the spans that score above `min_score`, and all defined short forms, by first token and type."""
    count = match = end_match = int64(0)
    types = _type_count(rows)
    groups, floor = (types + LANES - 1) // LANES, broadcast(min_score)
    for document in range(len(text.starts) - 1):
        first, end = int64(text.starts[document]), text.starts[document + 1] - EDGE
        first_match = end_match
        while end_match < len(matches) and matches[end_match].first < end:
            prefetch(rows.scores, rows.of_matches[end_match] * rows.scores.shape[1])
            end_match += 1
        for group in range(groups):
            own_types = (1 << min(types - group * LANES, LANES)) - 1
            _bound_spans(text, rows, first, end, group, groups, own_types, floor, bounds)
            for number in range(first_match, end_match):
                hopes = lanes_above(_score_match(rows, matches, number, group), floor)
                hopes |= -int64(matches[number].definition != MISSING)
                bounds.hopes[(matches[number].first - first) * groups + group] |= hopes & own_types
        starts = 0
        for cell in range((end - first) * groups):
            bounds.starts[starts] = cell
            starts += bounds.hopes[cell] != 0
        for cell in bounds.starts[:starts]:
            place, group = (cell, 0) if groups == 1 else (cell // groups, cell % groups)
            while match < len(matches) and matches[match].first < first + place:
                match += 1
            hopes = int64(bounds.hopes[cell])
            while hopes:
                if count + MAX_SPAN_WORDS > len(proposals):
                    return FULL
                lane, hopes = trailing_zeros(hopes), hopes & (hopes - 1)
                tail = cell * LANES + lane
                count = _list_spans(
                    text,
                    matches,
                    rows,
                    min_score,
                    first + place,
                    group * LANES + lane,
                    match,
                    bounds,
                    tail,
                    proposals,
                    count,
                )
    return count


@helper
def _bound_spans(
    text: Text,
    rows: Rows,
    first: int,
    end: int,
    group: int,
    groups: int,
    own_types: int,
    floor: Vector,
    bounds: _Bounds,
) -> None:
    """Fills in a document's tails and hopes, from its end backwards. The matches' own rows are left out."""
    tail, length = broadcast(_NEVER), end - first
    store_vector(bounds.tails, (length * groups + group) * LANES, tail)
    for place in range(length - 1, -1, -1):
        token, cell = first + place, place * groups + group
        # The next document's rows, so that they arrive while this one's spans are listed.
        prefetch_row(rows.scores, int64(rows.of_tokens[min(end + place, len(rows.of_tokens) - 1)]))
        prefetch_token(text, end + place)
        # Branch-free, because the CPU cannot predict where the gaps are.
        row, is_gap = int64(rows.of_tokens[token]), traits_at(text, token) & IS_GAP
        closing = plus(_beside(rows, token + 1, token + 2, int64(RIGHT), group), broadcast(_NEVER * is_gap))
        alone = plus(_vector_at(rows, row, int64(ONLY), group), closing)
        whole = larger(alone, plus(_vector_at(rows, row, int64(FIRST), group), tail))
        whole = plus(whole, _beside(rows, token - 1, token - 2, int64(LEFT), group))
        bounds.hopes[cell] = lanes_above(whole, floor) & own_types & (is_gap - 1)
        ending = plus(_vector_at(rows, row, int64(LAST), group), closing)
        tail = larger(ending, plus(_vector_at(rows, row, int64(INSIDE), group), tail))
        store_vector(bounds.tails, cell * LANES, tail)


@helper
def _score_match(rows: Rows, matches: np.ndarray, number: int, group: int) -> Vector:
    first, last = int64(matches[number].first), int64(matches[number].last)
    role = FIRST * (last > first)
    total = plus(
        _beside(rows, first - 1, first - 2, int64(LEFT), group),
        _beside(rows, last + 1, last + 2, int64(RIGHT), group),
    )
    total = plus(total, _vector_at(rows, int64(rows.of_matches[number]), role, group))
    total = plus(total, _vector_at(rows, int64(rows.of_tokens[first]), role, group))
    for token in range(first + 1, last + 1):
        total = plus(total, _vector_at(rows, int64(rows.of_tokens[token]), INSIDE + (token == last), group))
    return total


@helper
def _list_spans(
    text: Text,
    matches: np.ndarray,
    rows: Rows,
    min_score: int,
    first: int,
    entity_type: int,
    match: int,
    bounds: _Bounds,
    tail: int,
    proposals: np.ndarray,
    count: int,
) -> int:
    """Appends the spans of one type that start at one token, and returns the new count.

    `match` is the first that does not start earlier, and `tail` is the position of the token's own.
    """
    opening = _of_token(rows, first - 1, int64(LEFT), entity_type) + _of_token(
        rows, first - 2, int64(SECOND_LEFT), entity_type
    )
    own = opening + _of_token(rows, first, int64(ONLY), entity_type)
    # The score of all before the next token.
    head = opening + _of_token(rows, first, int64(FIRST), entity_type)
    last, words, final_match = first, 0, len(matches) - 1
    stride = (_type_count(rows) + LANES - 1) // LANES * LANES
    while True:
        is_word = traits_at(text, last) & IS_GAP == 0
        score = own + (
            _of_token(rows, last + 1, int64(RIGHT), entity_type)
            + _of_token(rows, last + 2, int64(SECOND_RIGHT), entity_type)
        )
        matched, is_short_form = int64(MISSING), False
        if match <= final_match and matches[match].first == first and matches[match].last == last:
            score += _at(rows, int64(rows.of_matches[match]), FIRST * (last > first), entity_type)
            matched, is_short_form = match, matches[match].definition != MISSING
            match += 1
        # Every span is written, and a branch is spared by counting only those that pass.
        proposal = proposals[count]
        proposal.first, proposal.last, proposal.type = first, last, entity_type
        proposal.score, proposal.match = float32(score) * float32(1 / SCORE_UNITS), matched
        proposal.list_role, proposal.is_users = 0, False
        count += is_word & ((score > min_score) | is_short_form)
        words, last = words + is_word, last + 1
        has_match = match <= final_match and matches[match].first == first
        is_hopeful = has_match | (head + bounds.tails[tail + (last - first) * stride] > min_score)
        if not is_hopeful or words == MAX_SPAN_WORDS or text.tokens[last].word == 0:
            return count
        own = head + _of_token(rows, last, int64(LAST), entity_type)
        head += _of_token(rows, last, int64(INSIDE), entity_type)


@helper
def _of_token(rows: Rows, token: int, role: int, entity_type: int) -> int:
    return _at(rows, int64(rows.of_tokens[token]), role, entity_type)


@kernel
def _find_probabilities(proposals: np.ndarray, skip: np.ndarray, arrival: np.ndarray) -> None:
    """Each span's marginal among all sets of non-overlapping spans, by forward and backward passes.

    With Z(t) the total weight of the sets from token t on, skip[t] = Z(t + 1) / Z(t) is the chance that
    no span starts at t, given that none covers it from before. Ratios cannot overflow on long documents.
    `skip` starts as ones and `arrival` as zeros, one for each token.
    """
    end = len(proposals)
    while end > 0:
        start, first, total = end, proposals[end - 1].first, 1.0
        while start > 0 and proposals[start - 1].first == first:
            start -= 1
            # Two spans can have equal scores. Single precision would change which is the likelier.
            score = min(np.float64(proposals[start].score), _MAX_SCORE)
            weight = np.exp(score) if score > _MIN_SCORE else _MIN_WEIGHT
            for token in range(first + 1, proposals[start].last + 1):
                weight *= skip[token]
            proposals[start].probability = weight
            total += weight
        skip[first] = 1.0 / total
        end = start
    token, reach, covered_until = 0, 1.0, 0
    for proposal in proposals:
        if proposal.first > covered_until:  # exact, so that rounding never carries between documents
            token, reach = proposal.first, 1.0
        while token < proposal.first:
            reach = reach * skip[token] + arrival[token + 1]
            token += 1
        proposal.probability *= reach * skip[token]
        arrival[proposal.last + 1] += proposal.probability
        covered_until = max(covered_until, proposal.last)
