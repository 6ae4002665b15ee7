"""The two explorers: greedy search for the best state of a document.

A state gives each span one of its options, or leaves it out. Its score is the sum of the chosen options'
scores and of the ties between them. A tie is kept as counts, so a proposal is scored from the few
counters that it touches.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.hashing import MISSING
from jlink_fast.kernels.jit import helper, int64, kernel, record

# Three ties pay for each chosen option, beyond the first, that shares a counter. The last pays for each
# abbreviation whose counter has a full form too.
SAME_TEXT, SAME_TEXT_AND_CONCEPT, SAME_CONCEPT, HAS_LONG_FORM = range(4)
TIES = 4
MAX_ROUNDS = 8

NODE = record(first=np.int32, last=np.int32, first_option=np.int32, end_option=np.int32)
CHOICE = record(
    span=np.int32,
    type=np.int32,
    # The first option with the same text, with the same text and concept, and with the same concept.
    counters=(np.int32, 3),
    is_abbreviation=np.bool_,
)
QUEUED = record(gain=np.float64, span=np.int32)
MOVE = record(before=np.int32, after=np.int32)  # options; MISSING is "left out"


class Graph(NamedTuple):
    """All that search needs to know of a lattice."""

    document_starts: np.ndarray  # each document's spans
    spans: np.ndarray
    options: np.ndarray


class State(NamedTuple):
    chosen: np.ndarray  # span -> option, or MISSING
    covered: np.ndarray  # by token
    counts: np.ndarray  # [counter, tie]; under HAS_LONG_FORM, the abbreviations
    queue: np.ndarray


class Scores(NamedTuple):
    options: np.ndarray
    ties: np.ndarray  # [tie, type]


def empty_state(graph: Graph) -> State:
    spans = len(graph.spans)
    return State(
        chosen=np.full(spans, MISSING, np.int32),
        covered=np.zeros(graph.spans["last"].max(initial=0) + 1, np.bool_),
        counts=np.zeros((len(graph.options), TIES), np.int32),
        queue=np.empty(spans, QUEUED),
    )


@helper
def tie_change(graph: Graph, state: State, option: int, tie: int) -> int:
    """By how much adding the option would raise a tie's count."""
    choice = graph.options[option]
    if tie != HAS_LONG_FORM:
        counter = choice.counters[tie]
        return 1 if counter != MISSING and state.counts[counter, tie] > 0 else 0
    counter = choice.counters[SAME_CONCEPT]
    if counter == MISSING:
        return 0
    abbreviations = state.counts[counter, HAS_LONG_FORM]
    has_full_form = state.counts[counter, SAME_CONCEPT] > abbreviations
    if choice.is_abbreviation:
        return 1 if has_full_form else 0
    return 0 if has_full_form else abbreviations


@helper
def tie_gain(graph: Graph, ties: np.ndarray, state: State, option: int) -> float:
    total = 0.0
    for tie in range(TIES):
        total += ties[tie, graph.options[option].type] * tie_change(graph, state, option, tie)
    return total


@helper
def gain(graph: Graph, scores: Scores, state: State, option: int) -> float:
    """What adding the option would add to the state's score."""
    return scores.options[option] + tie_gain(graph, scores.ties, state, option)


@helper
def _count(graph: Graph, state: State, option: int, step: int) -> None:
    choice = graph.options[option]
    span = graph.spans[choice.span]
    state.chosen[choice.span] = option if step > 0 else MISSING
    for token in range(span.first, span.last + 1):
        state.covered[token] = step > 0
    for tie in range(HAS_LONG_FORM):
        if choice.counters[tie] != MISSING:
            state.counts[choice.counters[tie], tie] += step
    if choice.is_abbreviation and choice.counters[SAME_CONCEPT] != MISSING:
        state.counts[choice.counters[SAME_CONCEPT], HAS_LONG_FORM] += step


@helper
def add(graph: Graph, state: State, option: int) -> None:
    if option != MISSING:
        _count(graph, state, option, int64(1))


@helper
def remove(graph: Graph, state: State, option: int) -> None:
    if option != MISSING:
        _count(graph, state, option, int64(-1))


@helper
def is_free(graph: Graph, state: State, span: int) -> bool:
    taken = False
    for token in range(graph.spans[span].first, graph.spans[span].last + 1):
        taken |= state.covered[token]
    return not taken


@helper
def best_option(graph: Graph, scores: Scores, state: State, span: int) -> tuple[int, float]:
    best, best_gain = int64(graph.spans[span].first_option), -np.inf
    for option in range(best, graph.spans[span].end_option):
        option_gain = gain(graph, scores, state, option)
        if option_gain > best_gain:
            best, best_gain = option, option_gain
    return best, best_gain


@helper
def _precedes(queue: np.ndarray, position: int, span: int, span_gain: float) -> bool:
    return queue[position].gain > span_gain or (
        queue[position].gain == span_gain and queue[position].span < span
    )


@helper
def _push(queue: np.ndarray, size: int, span: int, span_gain: float) -> int:
    position = size
    while position > 0 and not _precedes(queue, (position - 1) // 2, span, span_gain):
        queue[position] = queue[(position - 1) // 2]
        position = (position - 1) // 2
    queue[position].span, queue[position].gain = span, span_gain
    return size + 1


@helper
def _pop(queue: np.ndarray, size: int) -> int:
    size -= 1
    span, span_gain, position = int64(queue[size].span), queue[size].gain, 0
    while 2 * position + 1 < size:
        child = 2 * position + 1
        if child + 1 < size and _precedes(queue, child + 1, int64(queue[child].span), queue[child].gain):
            child += 1
        if not _precedes(queue, child, span, span_gain):
            break
        queue[position] = queue[child]
        position = child
    queue[position].span, queue[position].gain = span, span_gain
    return size


@helper
def _log(moves: np.ndarray, count: int, before: int, after: int) -> int:
    if count < len(moves):
        moves[count].before, moves[count].after = before, after
    return count + 1


@helper
def _explore_spans(
    graph: Graph, scores: Scores, state: State, document: int, moves: np.ndarray, count: int
) -> int:
    """Remove the spans that cost more than they bring, then add the best free span until none pays.

    A span is proposed with its best swap and concept, so that linking has a say in recognition.
    """
    first_span, end_span = graph.document_starts[document], graph.document_starts[document + 1]
    for span in range(first_span, end_span):
        option = int64(state.chosen[span])
        if option != MISSING:
            remove(graph, state, option)
            if gain(graph, scores, state, option) < 0:
                count = _log(moves, count, option, int64(MISSING))
            else:
                add(graph, state, option)
    size = int64(0)
    for span in range(first_span, end_span):
        if is_free(graph, state, span):
            span_gain = best_option(graph, scores, state, span)[1]
            if span_gain >= 0:
                size = _push(state.queue, size, span, span_gain)
    while size:
        span, queued_gain = int64(state.queue[0].span), state.queue[0].gain
        size = _pop(state.queue, size)
        if is_free(graph, state, span):
            option, span_gain = best_option(graph, scores, state, span)
            if span_gain >= queued_gain:
                add(graph, state, option)
                count = _log(moves, count, int64(MISSING), option)
            elif span_gain >= 0:  # earlier moves have lowered it, so it waits for its turn again
                size = _push(state.queue, size, span, span_gain)
    return count


@helper
def _explore_concepts(
    graph: Graph, scores: Scores, state: State, document: int, moves: np.ndarray, count: int
) -> int:
    """Assign, change or remove each chosen span's concept, and its swap with it."""
    for span in range(graph.document_starts[document], graph.document_starts[document + 1]):
        current = int64(state.chosen[span])
        if current != MISSING:
            remove(graph, state, current)
            option, option_gain = best_option(graph, scores, state, span)
            if option_gain > gain(graph, scores, state, current):
                count = _log(moves, count, current, option)
                current = option
            add(graph, state, current)
    return count


@kernel
def search(graph: Graph, scores: Scores, state: State, first: int, end: int, moves: np.ndarray) -> int:
    """Let the explorers alternate on each of the documents until neither moves.

    They are deterministic, so one idle round says as much as the paper's three. Moves are logged as far
    as `moves` has room, and their number is returned.
    """
    count = int64(0)
    for document in range(first, end):
        for _ in range(MAX_ROUNDS):
            count_before = count
            count = _explore_spans(graph, scores, state, document, moves, count)
            count = _explore_concepts(graph, scores, state, document, moves, count)
            if count == count_before:
                break
    return count
