"""Species: what the document names, and the symbol's case ("IL6" is human, "Il6" is a mouse's)."""

from jlink_fast.lattice.options import FOREIGN, NAMESAKE, NO_CONCEPT, PREFIXED
from jlink_fast.runtime.jit import Record, helper, int64
from jlink_fast.templates.features import Sink, emit, quote_spelling
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, TEXT, Template

TEMPLATE = Template("species", 1)
EVIDENCE = TEMPLATE.feature("nearness of its own, of another known one", NUMBER, NUMBER)
TAXON = TEMPLATE.feature("taxon, any known species is named", NUMBER, NUMBER)
MAIN = TEMPLATE.feature("its own is the main one, another known one is", NUMBER, NUMBER)
CASE = TEMPLATE.feature("taxon, case, way", NUMBER, NUMBER, NUMBER)
DOCUMENT_CASE = TEMPLATE.feature("taxon, symbols in rodents' case, species named", NUMBER, NUMBER, NUMBER)
LEANING = TEMPLATE.feature(
    "taxon, leaning from humans reaches, both or neither named", NUMBER, NUMBER, NUMBER
)
NAMED = TEMPLATE.feature("taxon, nearness of its own, of another subject", NUMBER, NUMBER, NUMBER)
NAMED_IN_CASE = TEMPLATE.feature("its own is named, very taxon, case", NUMBER, NUMBER, NUMBER)
PREFIX = TEMPLATE.feature("taxon, prefix", NUMBER, TEXT)
UNKNOWN_SUBJECT = TEMPLATE.feature(
    "foreign: nearness of a species that is no bystander, case", NUMBER, NUMBER
)
UNKNOWN = TEMPLATE.feature(
    "foreign: nearness of an unknown species, of a known one, main", NUMBER, NUMBER, NUMBER
)


@helper
def _nearness(span: Record, species: int) -> int:
    if span.near_species & species:
        return 3
    return 2 if span.sentence_species & species else 1 if span.document_species & species else 0


@helper
def _case(scene: Scene, span: Record) -> int:
    """0 for a phrase; of a symbol, 1 for "IL6", 2 for "Il6", 3 for "il6" and 4 for "hIL6"."""
    word = scene.text.words[scene.text.tokens[span.first].word]
    if span.letters > 8:
        return 0
    if word.all_capitals:
        return 1
    return 3 if not word.has_capital else 2 if scene.text.spellings[word.shape_start] == ord("A") else 4


@helper
def _taxon_class(scene: Scene, option: Record) -> int:
    """Unusual species share their weights, so that one which is added later has some."""
    is_usual = False
    for usual in scene.genes.usual_taxa:
        is_usual |= usual == option.taxon
    return int64(option.taxon) if is_usual else 0


@helper
def describe_option(sink: Sink, owner: int, scene: Scene, span: Record, option: Record) -> None:
    known = int64(span.known_species)
    if option.concept == NO_CONCEPT:
        if option.way == FOREIGN:
            is_main = span.main_species & ~known != 0
            emit(sink, owner, UNKNOWN, _nearness(span, ~known), _nearness(span, known), is_main)
            emit(
                sink,
                owner,
                UNKNOWN_SUBJECT,
                _nearness(span, ~known & span.subject_species),
                _case(scene, span),
            )
        return
    own = int64(option.species)
    others, case = known & ~own, _case(scene, span)
    emit(sink, owner, EVIDENCE, _nearness(span, own), _nearness(span, others))
    taxon = _taxon_class(scene, option)
    emit(sink, owner, TAXON, taxon, span.document_species & known != 0)
    emit(sink, owner, MAIN, span.main_species & own != 0, span.main_species & others != 0)
    emit(
        sink,
        owner,
        DOCUMENT_CASE,
        taxon,
        span.rodent_case,
        (span.document_species & own != 0) + 2 * (span.document_species & others != 0),
    )
    emit(sink, owner, NAMED, taxon, _nearness(span, own), _nearness(span, others & span.subject_species))
    emit(sink, owner, NAMED_IN_CASE, _nearness(span, own) > 0, option.taxon, case)
    is_open = (span.document_species & own != 0) == (span.document_species & others != 0)
    for level in range(span.leaning + 1):
        emit(sink, owner, LEANING, taxon, level, is_open)
    emit(sink, owner, CASE, taxon, case, min(option.way, NAMESAKE + 1))
    start = int64(scene.text.words[scene.text.tokens[span.first].word].cleaned_start)
    if (case == 4 or option.way == PREFIXED) and scene.text.spellings[start] < 0x80:
        emit(sink, owner, PREFIX, taxon, quote_spelling(sink, scene.text, start, start + 1))
