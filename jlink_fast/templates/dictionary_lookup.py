"""Dictionary lookup: whether the span is a name, and how each concept was found for it."""

from jlink_fast.lattice.options import NO_CONCEPT, PARENT, RETRIEVED
from jlink_fast.lexicon.levels import name_level
from jlink_fast.runtime.jit import Record, helper, int64, is_either
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene, first_concept
from jlink_fast.templates.template import NUMBER, TEXT, Template

TEMPLATE = Template("dictionary_lookup", 1)
NAME = TEMPLATE.feature("type, source, acronym", TEXT, NUMBER, NUMBER)
WAY = TEMPLATE.feature("way, source, inherited", NUMBER, NUMBER, NUMBER)
STATUS = TEMPLATE.feature("way, status", NUMBER, NUMBER)
RANK = TEMPLATE.feature("way, rank", NUMBER, NUMBER)
NO_LINK = TEMPLATE.feature("unlinked: way, best way, acronym", NUMBER, NUMBER, NUMBER)
SIMILARITY = TEMPLATE.feature("similarity reaches (tenths)", NUMBER)


@helper
def describe_name(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    for entity_type in range(len(scene.dictionary.types)):
        type_key = scene.dictionary.types[entity_type].key
        grade = name_level(scene.dictionary, int64(span.name), entity_type) // 100
        emit(sink, owner, NAME, type_key, grade, span.is_acronym)


@helper
def describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, candidate: Record) -> None:
    if candidate.concept == NO_CONCEPT:
        best_way = first_concept(scene, candidate).way
        emit(sink, owner, NO_LINK, candidate.way, best_way, span.is_acronym)
        return
    emit(sink, owner, WAY, candidate.way, candidate.grade, candidate.is_inherited)
    if candidate.status != candidate.grade:
        emit(sink, owner, STATUS, candidate.way, candidate.status)
    emit(sink, owner, RANK, candidate.way, min(candidate.rank, 4))
    if is_either(candidate.way, RETRIEVED, PARENT):
        for level in range(6, int(10 * candidate.similarity) + 1):
            emit(sink, owner, SIMILARITY, level)
