"""Concept match: how well a concept fits the span, beyond the way that it was found."""

from jlink_fast.lattice.options import NAMESAKE, NO_CONCEPT, PARENT, PREFIXED, SPLIT, SWAPPED, has_one_concept
from jlink_fast.lexicon.dictionary import CORPUS_ONLY
from jlink_fast.lexicon.levels import magnitude
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64, is_either
from jlink_fast.templates.features import Sink, emit, quote_tokens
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
def _count_kin(scene: Scene, candidate: Record) -> tuple[int, int]:
    """ "Gastrointestinal bleeding" finds two parents by a word each, and their child by both."""
    own, parents, children = scene.dictionary.concepts[candidate.concept], 0, 0
    for rival in scene.candidates[candidate.first_rival : candidate.end_rival]:
        if has_one_concept(rival) and rival.way != PARENT:
            other = scene.dictionary.concepts[rival.concept]
            parents += is_either(rival.concept, own.parent, own.other_parent)
            children += is_either(candidate.concept, other.parent, other.other_parent)
    return parents, children


@helper
def describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, candidate: Record) -> None:
    if candidate.has_clean_split:
        emit(sink, owner, CLEAN_SPLIT, candidate.way == SPLIT)
    if candidate.concept == NO_CONCEPT:
        return
    if candidate.bundle != MISSING:
        if candidate.way == SPLIT:
            emit(sink, owner, SPLIT_PARTS, min(candidate.split_shortfall, 4), candidate.shared_words)
        return
    concept, last = scene.dictionary.concepts[candidate.concept], int64(span.last)
    branch_key = scene.dictionary.branch_keys[concept.branch]
    emit(sink, owner, VOTES, candidate.way, magnitude(int64(candidate.votes)), candidate.is_inherited)
    emit(sink, owner, SYNONYMS, candidate.way, magnitude(int64(concept.names)))
    emit(sink, owner, BRANCH, branch_key)
    emit(sink, owner, SIZE, candidate.way, min(span.words, 3), min(span.letters, 6))
    if candidate.rivals and not candidate.taxon:
        parents, children = _count_kin(scene, candidate)
        emit(sink, owner, KIN, candidate.way, parents, min(children, 2))
    if candidate.misfit or candidate.way > PREFIXED:
        is_plural = scene.text.words[scene.text.tokens[last].word].is_plural
        emit(sink, owner, NUMBER_FIT, candidate.way, is_plural, candidate.added_kind)
    if candidate.way <= PREFIXED and span.letters <= 6 and candidate.grade != CORPUS_ONLY:
        emit(sink, owner, CASE_FIT, candidate.has_other_case, span.is_acronym, min(span.letters, 4))
    if candidate.has_bundle:
        emit(sink, owner, COMPOUND, candidate.way)
    if candidate.way == NAMESAKE:
        emit(sink, owner, NAMESAKE_OF, candidate.origin_way)
    if candidate.way >= SWAPPED:
        emit(sink, owner, UNPAIRED, candidate.way, candidate.dropped_kind, candidate.added_kind)
        emit(sink, owner, HEAD_OF_BRANCH, quote_tokens(sink, scene.text, last, last), branch_key)
    for level in range(12, int(20 * candidate.ratio) + 1, 2):
        emit(sink, owner, RATIO, level)


@helper
def describe_option(sink: Sink, owner: int, option: Record) -> None:
    if option.counter != MISSING:
        emit(sink, owner, ELSEWHERE, option.way, option.other_texts, option.relative)
