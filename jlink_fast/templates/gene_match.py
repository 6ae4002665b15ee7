"""Gene match: how well known the gene is, and whether its name is listed for its namesake too."""

from jlink_fast.lattice.options import NO_CONCEPT, PREFIXED, SWAPPED, UNLINKED, has_one_concept
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.levels import magnitude
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, TEXT, Template

TEMPLATE = Template("gene_match", 1)
FACTS = TEMPLATE.feature("facts known of it reach (doublings)", NUMBER)
RING = TEMPLATE.feature("documents with an orthologue's link, with the human gene", NUMBER, NUMBER)
HUMAN_GENE = TEMPLATE.feature("human gene", TEXT)
OUTSHONE = TEMPLATE.feature("a rival is better known, source", NUMBER, NUMBER)
NAMESAKE = TEMPLATE.feature("way, namesake's way, phrase", NUMBER, NUMBER, NUMBER)
SOURCE = TEMPLATE.feature("source, letters, inexact", NUMBER, NUMBER, NUMBER)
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
