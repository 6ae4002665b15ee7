"""A state gives each span one of its options, or leaves it out.

Its score is the sum of the chosen options' scores and of the ties between them. A tie is kept as counts,
so a proposal is scored from the few counters that it touches. That a span has one option, and that only a
span that is there can be linked, are Markov logic's hard formulae: no other state can be written down.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64, record, subroutine
from jlink_fast.runtime.references import by_reference

# Three ties pay for each chosen option, beyond the first, that shares a counter. The fourth pays for each
# abbreviation whose counter has a full form too. The last two are Markov logic's S.1 and D.1.
SAME_TEXT, SAME_TEXT_AND_CONCEPT, SAME_CONCEPT, HAS_LONG_FORM, SALIENCY, PARTNERS = range(6)
TIES = 6

NODE = record(
    first=np.int32,
    last=np.int32,
    first_option=np.int32,
    end_option=np.int32,
    # The options outside this range are so far behind the best that ties would not make up for it.
    first_contender=np.int32,
    end_contender=np.int32,
)
CHOICE = record(
    span=np.int32,
    type=np.int32,
    # The first option with the same text, with the same text and concept, and with the same concept.
    counters=(np.int32, 3),
    following=(np.int32, 3),  # the next option of each counter
    # Of a likely span: the likely spans that have the concept as a candidate, and those after this one.
    mentions=np.int32,
    later=np.int32,
    first_edge=np.int32,
    end_edge=np.int32,
    is_abbreviation=np.bool_,
    is_contested=np.bool_,  # it heads a chain in which some span has several contenders
)
EDGE = record(counter=np.int32, mentions=np.int32)  # to a concept's partner
QUEUED = record(gain=np.float64, span=np.int32)


@by_reference
class Graph(NamedTuple):
    """All that search needs to know of a lattice."""

    document_starts: np.ndarray  # each document's spans
    spans: np.ndarray
    options: np.ndarray
    edges: np.ndarray


@by_reference
class State(NamedTuple):
    chosen: np.ndarray  # span -> option, or MISSING
    covered: np.ndarray  # by token
    counts: np.ndarray  # [counter, tie]; under HAS_LONG_FORM the abbreviations, under SALIENCY likely spans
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
def _saliency_change(state: State, choice: Record) -> float:
    """S.1 is broken by each pair i < j of a concept's m mentions with i linked and j not. With n linked,
    that is (the later mentions of each linked one) - n(n - 1)/2 pairs. Each counts 1/(m - 1), so that a
    full text's hundreds of mentions weigh on one no more than an abstract's few."""
    broken = state.counts[max(choice.counters[SAME_CONCEPT], 0), SALIENCY] - choice.later
    return broken * (choice.mentions > 1) / max(choice.mentions - 1, 1)


@subroutine
def _partners_change(graph: Graph, state: State, choice: Record) -> float:
    """D.1 is broken n_a (m_b - n_b) times for partners a and b, each way round. Each counts 1/(m_a m_b)."""
    change = 0.0
    for number in range(choice.first_edge, choice.end_edge):
        edge = graph.edges[number]
        change += (2 * state.counts[edge.counter, SALIENCY] - edge.mentions) / (
            choice.mentions * edge.mentions
        )
    return change


@helper
def _shared_change(state: State, choice: Record, tie: int) -> int:
    counter = choice.counters[tie]
    return (counter != MISSING) & (state.counts[max(counter, 0), tie] > 0)


@helper
def _long_form_change(state: State, choice: Record) -> int:
    counter = choice.counters[SAME_CONCEPT]
    abbreviations = state.counts[counter, HAS_LONG_FORM]
    has_full_form = state.counts[counter, SAME_CONCEPT] > abbreviations
    return (choice.is_abbreviation & has_full_form) + abbreviations * (
        not (choice.is_abbreviation | has_full_form)
    )


@helper
def tie_change(graph: Graph, state: State, option: int, tie: int) -> float:
    """By how much adding the option would raise a tie's count."""
    choice = graph.options[option]
    if tie == SALIENCY:
        return _saliency_change(state, choice)
    if tie == PARTNERS:
        return _partners_change(graph, state, choice)
    if tie == HAS_LONG_FORM:
        return 0 if choice.counters[SAME_CONCEPT] == MISSING else _long_form_change(state, choice)
    return _shared_change(state, choice, tie)


@helper
def tie_gain(graph: Graph, ties: np.ndarray, state: State, option: int) -> float:
    """The sum over `tie_change`, spelled out: search spends its time here."""
    choice = graph.options[option]
    kind = choice.type
    total = ties[SAME_TEXT, kind] * _shared_change(state, choice, int64(SAME_TEXT))
    total += ties[SAME_TEXT_AND_CONCEPT, kind] * _shared_change(state, choice, int64(SAME_TEXT_AND_CONCEPT))
    if choice.counters[SAME_CONCEPT] != MISSING:
        total += ties[SAME_CONCEPT, kind] * _shared_change(state, choice, int64(SAME_CONCEPT))
        total += ties[HAS_LONG_FORM, kind] * _long_form_change(state, choice)
        total += ties[SALIENCY, kind] * _saliency_change(state, choice)
        if choice.end_edge > choice.first_edge:
            total += ties[PARTNERS, kind] * _partners_change(graph, state, choice)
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
    state.counts[choice.counters[SAME_TEXT], SAME_TEXT] += step
    state.counts[choice.counters[SAME_TEXT_AND_CONCEPT], SAME_TEXT_AND_CONCEPT] += step
    if choice.counters[SAME_CONCEPT] != MISSING:
        counter = choice.counters[SAME_CONCEPT]
        state.counts[counter, SAME_CONCEPT] += step
        state.counts[counter, HAS_LONG_FORM] += step * choice.is_abbreviation
        state.counts[counter, SALIENCY] += step * (choice.mentions > 0)


@helper
def add(graph: Graph, state: State, option: int) -> None:
    if option != MISSING:
        _count(graph, state, option, int64(1))


@helper
def remove(graph: Graph, state: State, option: int) -> None:
    if option != MISSING:
        _count(graph, state, option, int64(-1))
