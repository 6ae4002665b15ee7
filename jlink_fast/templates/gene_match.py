"""Gene match: how well known the gene is, whose the name is by right, and the words that mark a gene."""

import numpy as np

from jlink_fast.lattice.options import NO_CONCEPT, PREFIXED, RETRIEVED, SWAPPED, UNLINKED, has_one_concept
from jlink_fast.lexicon.dictionary import ANY_TAXON, PREFERRED
from jlink_fast.lexicon.levels import magnitude
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, TEXT, Template
from jlink_fast.text.language import GENE_WORD

TEMPLATE = Template("gene_match", 1)
FACTS = TEMPLATE.feature("facts known of it reach (doublings)", NUMBER)
RING = TEMPLATE.feature("documents with an orthologue's link, with the human gene", NUMBER, NUMBER)
HUMAN_GENE = TEMPLATE.feature("human gene", TEXT)
OUTSHONE = TEMPLATE.feature("a rival is better known, source", NUMBER, NUMBER)
NAMESAKE = TEMPLATE.feature("way, namesake's way, phrase", NUMBER, NUMBER, NUMBER)
SOURCE = TEMPLATE.feature("source, letters, inexact", NUMBER, NUMBER, NUMBER)
FAME = TEMPLATE.feature("papers on it reach (doublings)", NUMBER)
FAME_GAP = TEMPLATE.feature("doublings of papers behind its best rival reach, source", NUMBER, NUMBER)
OFFICIAL_RIVAL = TEMPLATE.feature("the name is a rival's official one, source", NUMBER)
FAMILY = TEMPLATE.feature("a family: way, a gene's best source", NUMBER, NUMBER)
ANY_FAMILY = TEMPLATE.feature("a family: inexact", NUMBER)
FAMILY_RIVAL = TEMPLATE.feature("the name is a family's too: source, inexact", NUMBER, NUMBER)
SAID_TO_BE = TEMPLATE.feature("a symbol beside a word for a gene: after it, source as a gene", NUMBER, NUMBER)
BUNDLE = TEMPLATE.feature("several genes: starts with a code, letters", NUMBER, NUMBER)


@helper
def describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, candidate: Record) -> None:
    if candidate.concept == NO_CONCEPT:
        return
    if candidate.bundle != MISSING:
        emit(
            sink,
            owner,
            BUNDLE,
            scene.text.words[scene.text.tokens[span.first].word].is_code,
            min(span.letters, 8),
        )
        return
    gene = scene.genes.concepts[candidate.concept]
    rivals = scene.candidates[candidate.first_rival : candidate.end_rival]
    if gene.is_family:
        best = 0
        for rival in rivals:
            if rival.taxon == HUMAN and rival.way <= PREFIXED:
                best = max(best, int64(rival.grade))
        emit(sink, owner, FAMILY, candidate.way, best)
        emit(sink, owner, ANY_FAMILY, candidate.way > PREFIXED)
        return
    _describe_standing(sink, owner, scene, candidate, rivals)
    human = gene.human if candidate.taxon > ANY_TAXON else 0
    namesake_way, ring_documents, is_outshone = (
        _compare(scene, candidate) if candidate.taxon else (0, 0, False)
    )
    for level in range(1, min(magnitude(int64(gene.facts)), 8) + 1, 2):
        emit(sink, owner, FACTS, level)
    human_documents = int64(scene.dictionary.concept_counts[human])
    emit(sink, owner, RING, min(magnitude(ring_documents), 3), min(magnitude(human_documents), 4))
    emit(sink, owner, HUMAN_GENE, scene.dictionary.concepts[human].key)
    emit(sink, owner, OUTSHONE, is_outshone, candidate.grade)
    emit(sink, owner, NAMESAKE, candidate.way, min(namesake_way, SWAPPED), span.letters > 8)
    emit(
        sink, owner, SOURCE, candidate.grade, min(magnitude(int64(span.letters)), 5), candidate.way > PREFIXED
    )


@helper
def _describe_standing(sink: Sink, owner: int, scene: Scene, candidate: Record, rivals: np.ndarray) -> None:
    """Against the other genes that have the name, in any species."""
    gene, fame, is_official, is_family = scene.genes.concepts[candidate.concept], 0, False, False
    for rival in rivals:
        if has_one_concept(rival) and rival.way <= max(min(candidate.way, RETRIEVED), PREFIXED):
            other = scene.genes.concepts[rival.concept]
            is_family |= other.is_family
            if other.human != gene.human and not other.is_family:
                fame = max(fame, int64(other.fame))
                is_official |= (
                    rival.grade == PREFERRED and rival.taxon == candidate.taxon and rival.way <= PREFIXED
                )
    for level in range(3, gene.fame + 1, 2):
        emit(sink, owner, FAME, level)
    for level in range(1, min(fame - gene.fame, 5) + 1, 2):
        emit(sink, owner, FAME_GAP, level, candidate.grade)
    if is_official:
        emit(sink, owner, OFFICIAL_RIVAL, candidate.grade)
    if is_family:
        emit(sink, owner, FAMILY_RIVAL, candidate.grade, candidate.way > PREFIXED)


@helper
def describe_span(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    """Of a span of any type, so that "the APC gene" and "mutations in APC" count against the disease too."""
    if not span.is_acronym or span.name == MISSING:
        return
    text = scene.text
    is_before = text.words[text.tokens[span.last + 1].word].stem_lists & GENE_WORD != 0
    is_after = text.words[text.tokens[span.first - 2].word].stem_lists & GENE_WORD != 0
    if is_before or (is_after and text.words[text.tokens[span.first - 1].word].is_stop):
        for kind in range(len(scene.dictionary.types)):
            if scene.dictionary.types[kind].is_gene:
                emit(sink, owner, SAID_TO_BE, not is_before, scene.dictionary.name_grades[span.name, kind])


@helper
def _compare(scene: Scene, candidate: Record) -> tuple[int, int, bool]:
    """How the name found the same gene in another species, or UNLINKED; the most documents that link the name
    to either; and whether a rival of its own species is better known.
    """
    gene, way, documents, is_outshone = (
        scene.genes.concepts[candidate.concept],
        int64(UNLINKED),
        int64(candidate.documents),
        False,
    )
    for rival in scene.candidates[candidate.first_rival : candidate.end_rival]:
        if not has_one_concept(rival) or rival.concept == candidate.concept:
            continue
        other = scene.genes.concepts[rival.concept]
        if other.human == gene.human and rival.taxon != candidate.taxon:
            way, documents = min(way, int64(rival.way)), max(documents, int64(rival.documents))
        elif rival.taxon == candidate.taxon and rival.way <= max(candidate.way, PREFIXED):
            is_outshone |= other.facts > gene.facts
    return way, documents, is_outshone
