"""Gene match: how well known the gene is, and whether its name is listed for its namesake too."""

from jlink_fast.lattice.options import NO_CONCEPT, PREFIXED, SWAPPED
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.levels import magnitude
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
def describe_option(sink: Sink, owner: int, scene: Scene, span: Record, option: Record) -> None:
    if option.concept == NO_CONCEPT:
        return
    if option.bundle != MISSING:
        emit(
            sink,
            owner,
            BUNDLE,
            scene.text.words[scene.text.tokens[span.first].word].is_code,
            min(span.letters, 8),
        )
        return
    for level in range(1, min(magnitude(int64(scene.genes.concepts[option.concept].facts)), 8) + 1, 2):
        emit(sink, owner, FACTS, level)
    human_documents = int64(scene.dictionary.concept_counts[option.human])
    emit(
        sink, owner, RING, min(magnitude(int64(option.ring_documents)), 3), min(magnitude(human_documents), 4)
    )
    emit(sink, owner, HUMAN_GENE, scene.dictionary.concepts[option.human].key)
    emit(sink, owner, OUTSHONE, option.is_outshone, option.grade)
    emit(sink, owner, NAMESAKE, option.way, min(option.namesake_way, SWAPPED), span.letters > 8)
    emit(sink, owner, SOURCE, option.grade, min(magnitude(int64(span.letters)), 5), option.way > PREFIXED)
