"""A lattice reduced to what search needs: extents, options and the counters that tie them."""

import numpy as np

from jlink_fast.kernels.candidates import NO_CONCEPT
from jlink_fast.kernels.hashing import MISSING, empty_table, find_or_add, pair_key
from jlink_fast.kernels.jit import kernel
from jlink_fast.kernels.lattice import ALIGNED, Lattice
from jlink_fast.kernels.search import CHOICE, NODE, SAME_CONCEPT, SAME_TEXT, SAME_TEXT_AND_CONCEPT, Graph


def build_graph(lattice: Lattice, documents: int) -> Graph:
    starts = np.searchsorted(lattice.spans["document"], np.arange(documents + 1))
    graph = Graph(starts, np.empty(len(lattice.spans), NODE), np.empty(len(lattice.options), CHOICE))
    _connect(lattice, empty_table(len(lattice.options)), empty_table(len(lattice.options)), graph)
    return graph


@kernel
def _connect(lattice: Lattice, by_text: np.ndarray, by_document: np.ndarray, graph: Graph) -> None:
    for number, span in enumerate(lattice.spans):
        node = graph.spans[number]
        node.first, node.last = span.first, span.last
        node.first_option, node.end_option = span.first_option, span.end_option
        # A defined short form counts as the text of its long form.
        is_defined = span.defined == ALIGNED and span.long_form != MISSING
        group = lattice.spans[span.long_form].group if is_defined else span.group
        for option in range(span.first_option, span.end_option):
            choice, concept = graph.options[option], lattice.options[option].concept
            choice.span, choice.type, choice.is_abbreviation = number, span.type, span.is_acronym
            concept_key = pair_key(np.uint64(0), concept)
            choice.counters[SAME_TEXT] = lattice.spans[group].first_option
            choice.counters[SAME_TEXT_AND_CONCEPT] = find_or_add(
                by_text, pair_key(concept_key, group), option
            )
            choice.counters[SAME_CONCEPT] = MISSING
            if concept != NO_CONCEPT:
                key = pair_key(concept_key, span.document)
                choice.counters[SAME_CONCEPT] = find_or_add(by_document, key, option)
