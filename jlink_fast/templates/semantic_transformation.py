"""Semantic transformation: the token that was swapped, dropped or added to reach a name."""

from jlink_fast.lattice.options import RETRIEVED, SWAPPED
from jlink_fast.lexicon.levels import magnitude
from jlink_fast.runtime.jit import Record, helper, int64
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, TEXT, Template

TEMPLATE = Template("semantic_transformation", 1)
SWAP = TEMPLATE.feature("swap", TEXT, TEXT)
SWAP_CONCEPTS = TEMPLATE.feature("concepts that attest the swap", NUMBER)
CHANGE = TEMPLATE.feature("drops, adds, words", NUMBER, NUMBER, NUMBER)
DROPPED = TEMPLATE.feature("dropped", TEXT)
ADDED = TEMPLATE.feature("added", TEXT)


@helper
def describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, candidate: Record) -> None:
    if candidate.way == SWAPPED:
        emit(sink, owner, SWAP, candidate.dropped, candidate.added)
        emit(sink, owner, SWAP_CONCEPTS, magnitude(int64(candidate.swap_concepts)))
    elif candidate.way == RETRIEVED:
        emit(sink, owner, CHANGE, candidate.dropped != 0, candidate.added != 0, min(span.words, 3))
        if candidate.dropped:
            emit(sink, owner, DROPPED, candidate.dropped)
        if candidate.added:
            emit(sink, owner, ADDED, candidate.added)
