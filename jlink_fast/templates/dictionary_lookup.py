"""Dictionary lookup: whether the span is a name, and how each concept was found for it."""

from jlink_fast.kernels.candidates import NO_CONCEPT, RETRIEVED
from jlink_fast.kernels.features import Sink, emit
from jlink_fast.kernels.jit import Record, helper, int64
from jlink_fast.templates.levels import magnitude, name_level
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, TEXT, Template

TEMPLATE = Template("dictionary_lookup", 1)
NAME = TEMPLATE.feature("type, source, acronym", TEXT, NUMBER, NUMBER)
WAY = TEMPLATE.feature("way, source, inherited", NUMBER, NUMBER, NUMBER)
RANK = TEMPLATE.feature("way, rank", NUMBER, NUMBER)
VOTES = TEMPLATE.feature("way, votes", NUMBER, NUMBER)
SYNONYMS = TEMPLATE.feature("way, concept's names", NUMBER, NUMBER)
BRANCH = TEMPLATE.feature("concept's branch", TEXT)
NO_LINK = TEMPLATE.feature("unlinked: best way, acronym", NUMBER, NUMBER)
SIMILARITY = TEMPLATE.feature("similarity reaches (twentieths)", NUMBER)
RATIO = TEMPLATE.feature("character ratio reaches (twentieths)", NUMBER)


@helper
def describe_span(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    for entity_type, type_key in enumerate(scene.dictionary.type_keys):
        source = name_level(scene.dictionary, int64(span.name), entity_type) // 100
        emit(sink, owner, NAME, type_key, source, span.is_acronym)


@helper
def describe_option(sink: Sink, owner: int, scene: Scene, span: Record, option: Record) -> None:
    if option.concept == NO_CONCEPT:
        best_way = scene.options[min(span.first_option + 1, span.end_option - 1)].way
        emit(sink, owner, NO_LINK, best_way, span.is_acronym)
        return
    concept = scene.dictionary.concepts[option.concept]
    emit(sink, owner, WAY, option.way, option.source, option.is_inherited)
    emit(sink, owner, RANK, option.way, min(option.rank, 4))
    emit(sink, owner, VOTES, option.way, magnitude(int64(option.votes)))
    emit(sink, owner, SYNONYMS, option.way, magnitude(int64(concept.names)))
    emit(sink, owner, BRANCH, concept.branch_key)
    if option.way == RETRIEVED:
        for level in range(11, int(20 * option.similarity) + 1):
            emit(sink, owner, SIMILARITY, level)
        for level in range(12, int(20 * option.ratio) + 1):
            emit(sink, owner, RATIO, level)
