"""Concept match: how well a concept fits the span, beyond the way that it was found."""

from jlink_fast.lattice.options import NAMESAKE, NO_CONCEPT, PARENT, PREFIXED, SPLIT, SWAPPED
from jlink_fast.lexicon.dictionary import CORPUS_ONLY
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64, is_either
from jlink_fast.templates.features import Sink, emit, quote_tokens
from jlink_fast.templates.levels import magnitude
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, TEXT, Template

TEMPLATE = Template("concept_match", 1)
VOTES = TEMPLATE.feature("way, votes, inherited", NUMBER, NUMBER, NUMBER)
SYNONYMS = TEMPLATE.feature("way, concept's names", NUMBER, NUMBER)
BRANCH = TEMPLATE.feature("concept's branch", TEXT)
SIZE = TEMPLATE.feature("way, words, letters", NUMBER, NUMBER, NUMBER)
UNPAIRED = TEMPLATE.feature("way, kind dropped, kind added", NUMBER, NUMBER, NUMBER)
RATIO = TEMPLATE.feature("character ratio reaches (twentieths)", NUMBER)
HEAD_OF_BRANCH = TEMPLATE.feature("last stem, branch", TEXT, TEXT)
SPLIT_PARTS = TEMPLATE.feature("split: shortfall, shared words", NUMBER, NUMBER)
COMPOUND = TEMPLATE.feature("way, where the span can be split", NUMBER)
NAMESAKE_OF = TEMPLATE.feature("namesake of a concept found by way", NUMBER)
CLEAN_SPLIT = TEMPLATE.feature("the span splits cleanly: this is the split", NUMBER)
NUMBER_FIT = TEMPLATE.feature(
    "inexact or of the other number: way, plural, kind added", NUMBER, NUMBER, NUMBER
)
CASE_FIT = TEMPLATE.feature(
    "a short name is listed in another case, acronym, letters", NUMBER, NUMBER, NUMBER
)
KIN = TEMPLATE.feature("way, rivals that are its parents, its children", NUMBER, NUMBER, NUMBER)
ELSEWHERE = TEMPLATE.feature("way, other texts that name it, relative", NUMBER, NUMBER, NUMBER)


@helper
def _count_kin(scene: Scene, span: Record, option: Record) -> tuple[int, int]:
    """ "Gastrointestinal bleeding" finds two parents by a word each, and their child by both."""
    own, parents, children = scene.dictionary.concepts[option.concept], 0, 0
    for rival in scene.options[span.first_option : span.end_option]:
        if rival.counter != MISSING and rival.way != PARENT:
            other = scene.dictionary.concepts[rival.concept]
            parents += is_either(rival.concept, own.parent, own.other_parent)
            children += is_either(option.concept, other.parent, other.other_parent)
    return parents, children


@helper
def describe_option(sink: Sink, owner: int, scene: Scene, span: Record, option: Record) -> None:
    if span.has_clean_split:
        emit(sink, owner, CLEAN_SPLIT, option.way == SPLIT)
    if option.concept == NO_CONCEPT:
        return
    if option.bundle != MISSING:
        if option.way == SPLIT:
            emit(sink, owner, SPLIT_PARTS, min(option.split_shortfall, 4), option.shared_words)
        return
    concept, last = scene.dictionary.concepts[option.concept], int64(span.last)
    emit(sink, owner, VOTES, option.way, magnitude(int64(option.votes)), option.is_inherited)
    emit(sink, owner, SYNONYMS, option.way, magnitude(int64(concept.names)))
    emit(sink, owner, BRANCH, concept.branch_key)
    emit(sink, owner, SIZE, option.way, min(span.words, 3), min(span.letters, 6))
    emit(sink, owner, ELSEWHERE, option.way, option.other_texts, option.relative)
    if option.rivals and not option.taxon:
        parents, children = _count_kin(scene, span, option)
        emit(sink, owner, KIN, option.way, parents, min(children, 2))
    if option.misfit or option.way > PREFIXED:
        is_plural = scene.text.words[scene.text.tokens[last].word].is_plural
        emit(sink, owner, NUMBER_FIT, option.way, is_plural, option.added_kind)
    if option.way <= PREFIXED and span.letters <= 6 and option.grade != CORPUS_ONLY:
        emit(sink, owner, CASE_FIT, option.has_other_case, span.is_acronym, min(span.letters, 4))
    if span.has_bundle:
        emit(sink, owner, COMPOUND, option.way)
    if option.way == NAMESAKE:
        emit(sink, owner, NAMESAKE_OF, option.origin_way)
    if option.way >= SWAPPED:
        emit(sink, owner, UNPAIRED, option.way, option.dropped_kind, option.added_kind)
        emit(sink, owner, HEAD_OF_BRANCH, quote_tokens(sink, scene.text, last, last), concept.branch_key)
    for level in range(12, int(20 * option.ratio) + 1, 2):
        emit(sink, owner, RATIO, level)
