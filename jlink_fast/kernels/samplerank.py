"""SampleRank: update the weights whenever the model ranks two states against the objective.

A chain is the explorers' moves on one document, with scores tilted against the objective so that it
visits the mistakes that the margin is too thin to prevent. Each move is ranked against the objective's
best move at that place, and the final state against the gold one.
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.fit_proposer import FeatureLists
from jlink_fast.kernels.hashing import MISSING
from jlink_fast.kernels.jit import helper, int64, kernel
from jlink_fast.kernels.search import (
    TIES,
    Graph,
    Scores,
    State,
    add,
    is_free,
    remove,
    search,
    tie_change,
    tie_gain,
)

_TOWARDS_GOLD = 1e6


class Examples(NamedTuple):
    graph: Graph
    span_features: FeatureLists
    option_features: FeatureLists
    odds: np.ndarray  # by span: the proposer's factor
    values: np.ndarray  # by option: what choosing it adds to the objective


class Learner(NamedTuple):
    """The first TIES features are the ties.

    With `drift` the sum of step * update, the average of the weights over all steps is
    weights - drift / steps.
    """

    weights: np.ndarray  # [feature, type]
    drift: np.ndarray
    rates: np.ndarray  # by feature
    steps: np.ndarray  # one element
    margin: float


@helper
def _local_score(examples: Examples, weights: np.ndarray, option: int) -> float:
    choice = examples.graph.options[option]
    score = np.float64(examples.odds[choice.span])
    for lists, owner in ((examples.span_features, int64(choice.span)), (examples.option_features, option)):
        for position in range(lists.starts[owner], lists.starts[owner + 1]):
            score += weights[lists.ids[position], choice.type]
    return score


@kernel
def score_options(examples: Examples, weights: np.ndarray, first: int, end: int, scores: np.ndarray) -> None:
    for option in range(first, end):
        scores[option] = _local_score(examples, weights, option)


@helper
def _tilted_gain(examples: Examples, learner: Learner, state: State, option: int) -> float:
    """The model's gain from adding the option, less the margin that its value asks for."""
    if option == MISSING:
        return 0.0
    ties = tie_gain(examples.graph, learner.weights, state, option)
    return _local_score(examples, learner.weights, option) + ties - learner.margin * examples.values[option]


@helper
def _nudge(learner: Learner, feature: int, entity_type: int, amount: float) -> None:
    update = amount * learner.rates[feature]
    learner.weights[feature, entity_type] += update
    learner.drift[feature, entity_type] += learner.steps[0] * update


@helper
def _update(examples: Examples, learner: Learner, state: State, option: int, sign: float) -> None:
    """Move the weights of all that adding the option would touch."""
    if option == MISSING:
        return
    choice = examples.graph.options[option]
    for lists, owner in ((examples.span_features, int64(choice.span)), (examples.option_features, option)):
        for position in range(lists.starts[owner], lists.starts[owner + 1]):
            _nudge(learner, int64(lists.ids[position]), choice.type, sign)
    for tie in range(TIES):
        _nudge(learner, tie, choice.type, sign * tie_change(examples.graph, state, option, tie))


@helper
def _value(examples: Examples, option: int) -> float:
    return 0.0 if option == MISSING else examples.values[option]


@helper
def _objective_choice(examples: Examples, scores: np.ndarray, state: State, document: int, span: int) -> int:
    """The objective's best option among the free spans that overlap this one, or MISSING for none."""
    graph, best = examples.graph, int64(MISSING)
    first, last = graph.spans[span].first, graph.spans[span].last
    for other in range(graph.document_starts[document], graph.document_starts[document + 1]):
        rival = graph.spans[other]
        if rival.first <= last and rival.last >= first and is_free(graph, state, other):
            for option in range(rival.first_option, rival.end_option):
                lead = examples.values[option] - _value(examples, best)
                if lead > 0 or (lead == 0 and best != MISSING and scores[option] > scores[best]):
                    best = option
    return best


@helper
def _rank_moves(
    examples: Examples, learner: Learner, scores: np.ndarray, state: State, document: int, moves: np.ndarray
) -> None:
    graph = examples.graph
    for move in moves:
        before, after = int64(move.before), int64(move.after)
        remove(graph, state, before)
        better = _objective_choice(examples, scores, state, document, graph.options[max(before, after)].span)
        if _value(examples, better) > _value(examples, after) and _tilted_gain(
            examples, learner, state, better
        ) <= _tilted_gain(examples, learner, state, after):
            _update(examples, learner, state, better, 1.0)
            _update(examples, learner, state, after, -1.0)
        add(graph, state, after)


@helper
def _clear(graph: Graph, state: State, document: int) -> None:
    for span in range(graph.document_starts[document], graph.document_starts[document + 1]):
        remove(graph, state, int64(state.chosen[span]))


@helper
def _rank_against_gold(
    examples: Examples, learner: Learner, state: State, gold: np.ndarray, document: int
) -> None:
    """Take the final state apart where it differs from the gold one, and build the gold one instead."""
    graph = examples.graph
    spans = range(graph.document_starts[document], graph.document_starts[document + 1])
    for span in spans:
        option = int64(state.chosen[span])
        if option != gold[span]:
            remove(graph, state, option)
            _update(examples, learner, state, option, -1.0)
    for span in spans:
        if state.chosen[span] != gold[span]:
            _update(examples, learner, state, int64(gold[span]), 1.0)
            add(graph, state, int64(gold[span]))


@kernel
def run_epoch(
    examples: Examples,
    learner: Learner,
    order: np.ndarray,
    state: State,
    scores: np.ndarray,
    gold: np.ndarray,
    moves: np.ndarray,
) -> None:
    graph = examples.graph
    tilted = Scores(scores, learner.weights[:TIES])
    for document in order:
        first_span, end_span = graph.document_starts[document], graph.document_starts[document + 1]
        if first_span == end_span:
            continue
        first, end = (
            int64(graph.spans[first_span].first_option),
            int64(graph.spans[end_span - 1].end_option),
        )
        score_options(examples, learner.weights, first, end, scores)

        # The gold state is the objective's best; the model decides between equally right concepts.
        for option in range(first, end):
            scores[option] += _TOWARDS_GOLD * examples.values[option]
        search(graph, tilted, state, document, document + 1, moves)
        for span in range(first_span, end_span):
            gold[span] = state.chosen[span]
        _clear(graph, state, document)

        for option in range(first, end):
            scores[option] -= (_TOWARDS_GOLD + learner.margin) * examples.values[option]
        move_count = search(graph, tilted, state, document, document + 1, moves)
        _clear(graph, state, document)
        _rank_moves(examples, learner, scores, state, document, moves[:move_count])
        _rank_against_gold(examples, learner, state, gold, document)
        _clear(graph, state, document)
        learner.steps[0] += 1
