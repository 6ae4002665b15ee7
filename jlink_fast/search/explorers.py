"""The explorers: greedy search for the best state of a document.

The paper's two explorers change one span at a time. A third moves the mentions of a text, or of a concept,
together, since ties make that pay where no single move does.
"""

import numpy as np

from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.instructions import prefetch
from jlink_fast.runtime.jit import helper, int64, is_either, kernel, record, subroutine
from jlink_fast.search.state import (
    SAME_CONCEPT,
    SAME_TEXT_AND_CONCEPT,
    TIES,
    Graph,
    Scores,
    State,
    add,
    gain,
    remove,
)

MAX_ROUNDS = 8
_EXPLORERS = 3
_OPTIONS_AHEAD = 128
MOVE = record(before=np.int32, after=np.int32)  # options; MISSING is "left out"
# A group joins a chain, with all spans that could or only those that gain by themselves; or it leaves one.
_JOIN, _JOIN_IF_WILLING, _LEAVE, _UNLINK = range(4)
_HOPELESS = 4.0  # a loss of score that ties do not make up for
_MIN_GAIN = 1e-9  # so that rounding cannot make a group move for ever


@helper
def is_free(graph: Graph, state: State, span: int) -> bool:
    taken = False
    for token in range(graph.spans[span].first, graph.spans[span].last + 1):
        taken |= state.covered[token]
    return not taken


@helper
def best_option(graph: Graph, scores: Scores, state: State, span: int) -> tuple[int, float]:
    best, best_gain = int64(graph.spans[span].first_contender), -np.inf
    for option in range(best, graph.spans[span].end_contender):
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
        if current != MISSING and graph.spans[span].end_contender - graph.spans[span].first_contender > 1:
            remove(graph, state, current)
            option, option_gain = best_option(graph, scores, state, span)
            if option_gain > gain(graph, scores, state, current):
                count = _log(moves, count, current, option)
                current = option
            add(graph, state, current)
    return count


@helper
def _best_other(graph: Graph, scores: Scores, state: State, span: int, barred: int) -> int:
    best, best_gain = barred, -np.inf
    for option in range(graph.spans[span].first_option, graph.spans[span].end_option):
        option_gain = gain(graph, scores, state, option)
        if option != barred and option_gain > best_gain:
            best, best_gain = option, option_gain
    return best


@subroutine
def _switch(graph: Graph, scores: Scores, state: State, span: int, wanted: int, barred: int) -> float:
    """Gives a chosen span the wanted option, or else its best but the barred one. Returns the gain."""
    current = int64(state.chosen[span])
    remove(graph, state, current)
    option = _best_other(graph, scores, state, span, barred) if wanted == MISSING else wanted
    change = gain(graph, scores, state, option) - gain(graph, scores, state, current)
    add(graph, state, option)
    return change


@subroutine
def _move_group(
    graph: Graph,
    scores: Scores,
    state: State,
    head: int,
    tie: int,
    way: int,
    moves: np.ndarray,
    count: int,
) -> int:
    """Moves a group of chosen spans onto one chain of options, or off it, and keeps the result if it pays.

    Each moved span may then choose again. The queue holds their old options, so that the move can be undone.
    """
    option, movers, total = head, 0, 0.0
    while option != MISSING:
        span = int64(graph.options[option].span)
        current = int64(state.chosen[span])
        if _could_join(scores, current, option, way) if way < _LEAVE else current == option:
            state.queue[movers].span = current
            movers += 1
            unlinked = int64(graph.spans[span].first_option)
            wanted = option if way < _LEAVE else unlinked if way == _UNLINK else int64(MISSING)
            total += _switch(graph, scores, state, span, wanted, option)
        option = int64(graph.options[option].following[tie])
    for mover in range(movers):
        span = int64(graph.options[state.queue[mover].span].span)
        total += _switch(graph, scores, state, span, int64(MISSING), int64(MISSING))
    for mover in range(movers):
        before = int64(state.queue[mover].span)
        after = int64(state.chosen[graph.options[before].span])
        if after != before and total > _MIN_GAIN:
            count = _log(moves, count, before, after)
        elif after != before:
            remove(graph, state, after)
            add(graph, state, before)
    return count


@helper
def _explore_groups(
    graph: Graph, scores: Scores, state: State, document: int, moves: np.ndarray, count: int
) -> int:
    for span in range(graph.document_starts[document], graph.document_starts[document + 1]):
        for head in range(graph.spans[span].first_option, graph.spans[span].end_option):
            count_before, choice = count, graph.options[head]
            if not choice.is_contested:
                continue
            for tie in range(SAME_TEXT_AND_CONCEPT, SAME_CONCEPT + 1):
                if (choice.counters[tie] != head) | (choice.following[tie] == MISSING):
                    continue
                # A move that has just failed is not tried again in another guise.
                is_one_text, has_no_rival = _describe_chain(graph, head, tie)
                was_tried = is_one_text & (count == count_before)
                if was_tried & has_no_rival:
                    continue
                movers = _count_movers(graph, scores, state, head, tie)
                for way in range(_UNLINK + 1 if tie == SAME_CONCEPT else _UNLINK):
                    is_repeat = (was_tried and way < _UNLINK) or (has_no_rival and way == _UNLINK)
                    is_repeat |= way == _JOIN_IF_WILLING and movers[_JOIN] == movers[_JOIN_IF_WILLING]
                    if movers[min(way, _LEAVE)] > 1 and not (is_repeat and count == count_before):
                        count = _move_group(graph, scores, state, head, tie, way, moves, count)
    return count


@helper
def _describe_chain(graph: Graph, head: int, tie: int) -> tuple[bool, bool]:
    """Of a concept's chain: whether it is also the chain of one text, and whether no span has
    another concept.
    """
    if tie != SAME_CONCEPT:
        return False, False
    option, is_one_text, has_no_rival = (
        head,
        graph.options[head].counters[SAME_TEXT_AND_CONCEPT] == head,
        True,
    )
    while option != MISSING:
        choice = graph.options[option]
        is_one_text &= choice.following[SAME_TEXT_AND_CONCEPT] == choice.following[SAME_CONCEPT]
        has_no_rival &= graph.spans[choice.span].end_option - graph.spans[choice.span].first_option == 2
        option = int64(choice.following[SAME_CONCEPT])
    return is_one_text, has_no_rival


@helper
def _could_join(scores: Scores, current: int, option: int, way: int) -> bool:
    if is_either(current, MISSING, option):
        return False
    return scores.options[option] > scores.options[current] - (_HOPELESS if way == _JOIN else 0.0)


@helper
def _count_movers(graph: Graph, scores: Scores, state: State, head: int, tie: int) -> tuple[int, int, int]:
    """The chosen spans that could join a chain, that would gain by it, and that could leave it."""
    option, joiners, willing, leavers = head, 0, 0, 0
    while option != MISSING:
        node = graph.spans[graph.options[option].span]
        current = int64(state.chosen[graph.options[option].span])
        is_contested = False
        for rival in range(node.first_option, node.end_option if current == option else 0):
            is_contested |= _could_join(scores, option, rival, int64(_JOIN))
        leavers += is_contested
        joiners += _could_join(scores, current, option, int64(_JOIN))
        willing += _could_join(scores, current, option, int64(_JOIN_IF_WILLING))
        option = int64(graph.options[option].following[tie])
    return joiners, willing, leavers


@helper
def _prefetch_next(graph: Graph, state: State, document: int) -> None:
    """The options and counts of about one more document. Search reads them in no order that the
    CPU could follow.
    """
    first, end = graph.document_starts[document], graph.document_starts[document + 1]
    if first < end:
        ahead = graph.spans[end - 1].end_option + _OPTIONS_AHEAD
        for option in range(graph.spans[first].first_option + _OPTIONS_AHEAD, ahead):
            prefetch(graph.options, option)
            prefetch(state.counts, option * TIES)


@subroutine
def search_document(graph: Graph, scores: Scores, state: State, document: int, moves: np.ndarray) -> int:
    """Let the explorers alternate until none moves.

    They are deterministic, so it is enough that each has been idle since the last move. Moves are logged as
    far as `moves` has room, and their number is returned.
    """
    count, idle = int64(0), 0
    _prefetch_next(graph, state, document)
    for turn in range(_EXPLORERS * MAX_ROUNDS):
        count_before = count
        if turn % _EXPLORERS == 0:
            count = _explore_spans(graph, scores, state, document, moves, count)
        elif turn % _EXPLORERS == 1:
            count = _explore_concepts(graph, scores, state, document, moves, count)
        else:
            count = _explore_groups(graph, scores, state, document, moves, count)
        idle = idle + 1 if count == count_before else 0
        if idle == _EXPLORERS:
            break
    return count


@kernel
def search(graph: Graph, scores: Scores, state: State, first: int, end: int, moves: np.ndarray) -> int:
    """Searches the documents from `first` to before `end`. Returns the number of the last one's moves."""
    count = 0
    for document in range(first, end):
        count = search_document(graph, scores, state, document, moves)
    return count
