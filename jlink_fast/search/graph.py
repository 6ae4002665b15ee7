"""A lattice reduced to what search needs: extents, options and the counters that tie them."""

import numpy as np

from jlink_fast.lattice.spans import ALIGNED, Lattice
from jlink_fast.runtime.hashing import MISSING, clear_part, find_or_add, pair_key, room_for_parts
from jlink_fast.runtime.jit import Record, helper, int64, is_either, kernel
from jlink_fast.search.state import CHOICE, EDGE, NODE, SAME_CONCEPT, SAME_TEXT, SAME_TEXT_AND_CONCEPT, Graph

_NO_SCORES = np.empty(0)


def build_graph(
    lattice: Lattice, documents: int, scores: np.ndarray = _NO_SCORES, margin: float = 0.0
) -> Graph:
    """Given the options' `scores`, only those within `margin` of their span's best are contenders."""
    spans, options = lattice.spans, lattice.options
    starts = spans["document"].searchsorted(np.arange(documents + 1))
    edges = np.empty(len(lattice.partners), EDGE)
    graph = Graph(starts, np.empty(len(spans), NODE), np.empty(len(options), CHOICE), edges)
    _connect(lattice, scores, float(margin), room_for_parts(len(options)), graph)
    return graph


@kernel
def _connect(lattice: Lattice, scores: np.ndarray, margin: float, room: np.ndarray, graph: Graph) -> None:
    """Copies what search needs of each span and option, and chains the options that share a counter."""
    by_text = room
    for number, span in enumerate(lattice.spans):
        if number == graph.document_starts[span.document]:
            end = lattice.spans[graph.document_starts[span.document + 1] - 1].end_option
            by_text = room[: clear_part(room, end - span.first_option)]
        node = graph.spans[number]
        node.first, node.last = span.first, span.last
        node.first_option = node.first_contender = span.first_option
        node.end_option = node.end_contender = span.end_option
        if len(scores):
            _narrow(node, scores, margin)
        # A defined short form counts as the text of its long form.
        is_defined = span.defined == ALIGNED and span.long_form != MISSING
        group = lattice.spans[span.long_form].group if is_defined else span.group
        for position in range(span.first_option, span.end_option):
            choice, option = graph.options[position], lattice.options[position]
            choice.span, choice.type, choice.is_abbreviation = number, span.type, span.is_acronym
            choice.mentions, choice.later = option.mentions, option.later
            choice.first_edge = choice.end_edge = 0
            is_contested = node.first_contender <= position < node.end_contender
            is_contested &= node.end_contender - node.first_contender > 1
            # Bundles with one first concept differ in how they were found.
            way = 0 if option.bundle == MISSING else 2 * option.way + option.is_inherited
            key = pair_key(pair_key(np.uint64(group << 8 | way), option.concept), option.taxon)
            choice.counters[SAME_TEXT] = lattice.spans[group].first_option
            choice.counters[SAME_TEXT_AND_CONCEPT] = find_or_add(by_text, key, position)
            choice.counters[SAME_CONCEPT] = option.counter
            for tie in range(SAME_TEXT_AND_CONCEPT, SAME_CONCEPT + 1):
                choice.following[tie] = MISSING
                if not is_either(choice.counters[tie], MISSING, position):
                    head = graph.options[choice.counters[tie]]
                    choice.following[tie], head.following[tie] = head.following[tie], position
                    head.is_contested |= is_contested
            choice.is_contested = is_contested
    _connect_partners(lattice.partners, graph)


@helper
def _narrow(node: Record, scores: np.ndarray, margin: float) -> None:
    floor = -np.inf
    for option in range(node.first_option, node.end_option):
        floor = max(floor, scores[option] - margin)
    while scores[node.first_contender] < floor:
        node.first_contender += 1
    while scores[node.end_contender - 1] < floor:
        node.end_contender -= 1


@helper
def _connect_partners(pairs: np.ndarray, graph: Graph) -> None:
    """D.1 ties two concepts if both have likely mentions, and no one mention has both as candidates."""
    count = first_edge = 0
    for number, pair in enumerate(pairs):
        mentions = _mentions_apart(graph, int64(pair.partner), int64(pair.counter))
        if mentions:
            graph.edges[count].counter, graph.edges[count].mentions = pair.partner, mentions
            count += 1
        if number + 1 == len(pairs) or pairs[number + 1].counter != pair.counter:
            option = int64(pair.counter)
            while option != MISSING:
                choice = graph.options[option]
                if choice.mentions:
                    choice.first_edge, choice.end_edge = first_edge, count
                option = int64(choice.following[SAME_CONCEPT])
            first_edge = count


@helper
def _mentions_apart(graph: Graph, counter: int, other: int) -> int:
    """A concept's likely mentions; 0 if one of them could also be the other concept."""
    option, mentions = counter, 0
    while option != MISSING:
        choice = graph.options[option]
        if choice.mentions:
            mentions += 1
            for rival in range(graph.spans[choice.span].first_option, graph.spans[choice.span].end_option):
                if graph.options[rival].counters[SAME_CONCEPT] == other:
                    return 0
        option = int64(choice.following[SAME_CONCEPT])
    return mentions
