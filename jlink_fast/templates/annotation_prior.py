"""Annotation prior: the span's own tokens, and how the training documents annotate them."""

from jlink_fast.lattice.options import NO_CONCEPT
from jlink_fast.lexicon.levels import magnitude
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64
from jlink_fast.templates.features import Sink, emit, quote_tokens
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, TEXT, Template

TEMPLATE = Template("annotation_prior", 1)
SPAN = TEMPLATE.feature("span", TEXT)
N_GRAM = TEMPLATE.feature("n-gram", TEXT)
PRIOR = TEMPLATE.feature("name", NUMBER)
CONCEPT = TEMPLATE.feature("concept", TEXT)
SPAN_AS_CONCEPT = TEMPLATE.feature("span, concept", TEXT, TEXT)
WORD_OF_CONCEPT = TEMPLATE.feature("word, concept", TEXT, TEXT)
LINK_DOCUMENTS = TEMPLATE.feature("way, documents with the link, a rival has more", NUMBER, NUMBER, NUMBER)
CONCEPT_DOCUMENTS = TEMPLATE.feature("way, documents with the concept", NUMBER, NUMBER)


@helper
def describe_name(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    first, last = int64(span.first), int64(span.last)
    emit(sink, owner, SPAN, quote_tokens(sink, scene.text, first, last))
    emit(sink, owner, PRIOR, span.level)
    for length in range(1, min(scene.longest_context, last - first) + 1):
        for start in range(first, last - length + 2):
            emit(sink, owner, N_GRAM, quote_tokens(sink, scene.text, start, start + length - 1))


@helper
def describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, candidate: Record) -> None:
    if candidate.concept == NO_CONCEPT:
        return
    is_outdone = False
    for rival in scene.candidates[candidate.first_rival : candidate.end_rival]:
        is_outdone |= (
            rival.way == candidate.way
            and rival.taxon == candidate.taxon
            and rival.documents > candidate.documents
        )
    if candidate.bundle != MISSING:
        emit(
            sink,
            owner,
            LINK_DOCUMENTS,
            candidate.way,
            min(magnitude(int64(candidate.documents)), 3),
            is_outdone,
        )
        return
    text, first, last = scene.text, int64(span.first), int64(span.last)
    concept = scene.dictionary.concepts[candidate.concept].key
    emit(sink, owner, CONCEPT, concept)
    emit(sink, owner, SPAN_AS_CONCEPT, quote_tokens(sink, text, first, last), concept)
    for token in range(first, last + 1 if last > first else first):
        word = text.words[text.tokens[token].word]
        if not (word.is_gap or word.is_stop):
            emit(sink, owner, WORD_OF_CONCEPT, quote_tokens(sink, text, token, token), concept)
    emit(
        sink, owner, LINK_DOCUMENTS, candidate.way, min(magnitude(int64(candidate.documents)), 3), is_outdone
    )
    documents = int64(scene.dictionary.concept_counts[candidate.concept])
    emit(sink, owner, CONCEPT_DOCUMENTS, candidate.way, min(magnitude(documents), 5))
