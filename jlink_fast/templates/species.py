"""Species: what the document names, and the symbol's case ("IL6" is human, "Il6" is a mouse's)."""

from jlink_fast.lattice.options import FOREIGN, NAMESAKE, NO_CONCEPT, PREFIXED
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.readers.gene_ids import HUMAN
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
HOST = TEMPLATE.feature("beside an animal: human, a graft, a cell line", NUMBER, NUMBER, NUMBER)
ORDER = TEMPLATE.feature(
    "beside an animal: named last, in the opening, another is there", NUMBER, NUMBER, NUMBER
)
UNKNOWN_SUBJECT = TEMPLATE.feature(
    "foreign: nearness of a species that is no bystander, case", NUMBER, NUMBER
)
UNKNOWN = TEMPLATE.feature(
    "foreign: nearness of an unknown species, of a known one, main", NUMBER, NUMBER, NUMBER
)


@helper
def _nearness(named: Record, species: int) -> int:
    if named.near & species:
        return 3
    return 2 if named.in_sentence & species else 1 if named.document & species else 0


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
def _is_family(scene: Scene, option: Record) -> bool:
    return option.taxon == ANY_TAXON and scene.genes.concepts[option.concept].is_family


@helper
def describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, candidate: Record) -> None:
    if candidate.concept == NO_CONCEPT or _is_family(scene, candidate):
        return
    taxon, case, named = _taxon_class(scene, candidate), _case(scene, span), scene.gene_spans[candidate.span]
    emit(sink, owner, TAXON, taxon, named.document & named.known != 0)
    emit(sink, owner, CASE, taxon, case, min(candidate.way, NAMESAKE + 1))
    start = int64(scene.text.words[scene.text.tokens[span.first].word].cleaned_start)
    if (case == 4 or candidate.way == PREFIXED) and scene.text.spellings[start] < 0x80:
        emit(sink, owner, PREFIX, taxon, quote_spelling(sink, scene.text, start, start + 1))


@helper
def describe_option(sink: Sink, owner: int, scene: Scene, span: Record, option: Record, own: int) -> None:
    """`own` is the option's species, as a set."""
    named, case = scene.gene_spans[option.span], _case(scene, span)
    known = int64(named.known)
    if option.concept == NO_CONCEPT:
        if option.way == FOREIGN:
            emit(
                sink,
                owner,
                UNKNOWN,
                _nearness(named, ~known),
                _nearness(named, known),
                named.main & ~known != 0,
            )
            emit(sink, owner, UNKNOWN_SUBJECT, _nearness(named, ~known & named.subjects), case)
        return
    if _is_family(scene, option):
        return
    others, taxon, nearness = known & ~own & ~named.guests, _taxon_class(scene, option), _nearness(named, own)
    has_own, has_other = named.document & own != 0, named.document & others != 0
    emit(sink, owner, EVIDENCE, nearness, _nearness(named, others))
    emit(sink, owner, MAIN, named.main & own != 0, named.main & others != 0)
    emit(sink, owner, DOCUMENT_CASE, taxon, named.rodent_case, has_own + 2 * has_other)
    emit(sink, owner, NAMED, taxon, nearness, _nearness(named, others & named.subjects))
    emit(sink, owner, NAMED_IN_CASE, nearness > 0, option.taxon, case)
    if has_other if option.taxon == HUMAN else has_own:
        emit(sink, owner, HOST, option.taxon == HUMAN, named.has_graft, named.has_cell_line)
        emit(
            sink, owner, ORDER, named.latest & own != 0, named.opening & own != 0, named.opening & others != 0
        )
    for level in range(named.leaning + 1):
        emit(sink, owner, LEANING, taxon, level, has_own == has_other)
