"""Dictionary lookup: whether the span is a name, and how each concept was found for it."""

from jlink_fast.lattice.options import NO_CONCEPT, PARENT, RETRIEVED
from jlink_fast.runtime.jit import Record, helper, int64, is_either
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.levels import name_level
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, TEXT, Template

TEMPLATE = Template("dictionary_lookup", 1)
NAME = TEMPLATE.feature("type, source, acronym", TEXT, NUMBER, NUMBER)
WAY = TEMPLATE.feature("way, source, inherited", NUMBER, NUMBER, NUMBER)
STATUS = TEMPLATE.feature("way, status", NUMBER, NUMBER)
RANK = TEMPLATE.feature("way, rank", NUMBER, NUMBER)
NO_LINK = TEMPLATE.feature("unlinked: way, best way, acronym", NUMBER, NUMBER, NUMBER)
SIMILARITY = TEMPLATE.feature("similarity reaches (tenths)", NUMBER)


@helper
def describe_span(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    for entity_type in range(len(scene.dictionary.types)):
        type_key = scene.dictionary.types[entity_type].key
        grade = name_level(scene.dictionary, int64(span.name), entity_type) // 100
        emit(sink, owner, NAME, type_key, grade, span.is_acronym)


@helper
def describe_option(sink: Sink, owner: int, scene: Scene, span: Record, option: Record) -> None:
    if option.concept == NO_CONCEPT:
        best_way = scene.options[min(span.first_option + 1, span.end_option - 1)].way
        emit(sink, owner, NO_LINK, option.way, best_way, span.is_acronym)
        return
    emit(sink, owner, WAY, option.way, option.grade, option.is_inherited)
    if option.status != option.grade:
        emit(sink, owner, STATUS, option.way, option.status)
    emit(sink, owner, RANK, option.way, min(option.rank, 4))
    if is_either(option.way, RETRIEVED, PARENT):
        for level in range(6, int(10 * option.similarity) + 1):
            emit(sink, owner, SIMILARITY, level)
