"""Span edges: the words at its ends and next to them, and whether it is part of a longer mention."""

from jlink_fast.lattice.spans import odds_level
from jlink_fast.lexicon.levels import prior_level
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, Template
from jlink_fast.text.spelling import MAX_ACRONYM_LETTERS

TEMPLATE = Template("span_edges", 1)
GENERIC = TEMPLATE.feature("part of a longer mention, words", NUMBER)
LIST = TEMPLATE.feature("a whole list, or its start", NUMBER)
COVER = TEMPLATE.feature("unsure, but its end is covered (fifths), a name", NUMBER, NUMBER)
INSIDE_NAME = TEMPLATE.feature("inside a listed name")
BESIDE_CELLS = TEMPLATE.feature(
    "said to be of cells somewhere, listed, several letters", NUMBER, NUMBER, NUMBER
)
LEFT_EDGE = TEMPLATE.feature("prior before, first's prior, alone", NUMBER, NUMBER, NUMBER)
RIGHT_EDGE = TEMPLATE.feature("prior after, last's prior, alone", NUMBER, NUMBER, NUMBER)
PIECES = TEMPLATE.feature("a short name in pieces: words, spaced, first word", NUMBER, NUMBER, NUMBER)
ODDS = TEMPLATE.feature("odds, words, known name", NUMBER, NUMBER, NUMBER)


@helper
def _share(scene: Scene, token: int, entity_type: int) -> int:
    """0 for a gap, 1 for an unseen word, and then by the share of documents that annotate it."""
    word = scene.text.words[scene.text.tokens[token].word]
    if word.is_gap:
        return 0
    level = prior_level(scene.terms.counts[word.counted, entity_type])
    return 1 if level == 0 else 2 + level % 10


@helper
def describe_span(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    first, last, kind = int64(span.first), int64(span.last), int64(span.type)
    for fifths in range(1, min(int(5 * span.cover), 4) + 1 if span.odds < 1 else 0):
        emit(sink, owner, COVER, fifths, span.name != MISSING)
    if scene.dictionary.types[kind].is_cell_line:
        emit(sink, owner, BESIDE_CELLS, span.beside_cells > 0, span.is_listed, span.letters > 1)
    if span.is_inside_name:
        emit(sink, owner, INSIDE_NAME)
    if span.list_role:
        emit(sink, owner, LIST, span.list_role)
    if span.is_generic:
        emit(sink, owner, GENERIC, min(span.words, 3))
    emit(sink, owner, LEFT_EDGE, _share(scene, first - 1, kind), _share(scene, first, kind), first == last)
    emit(sink, owner, RIGHT_EDGE, _share(scene, last + 1, kind), _share(scene, last, kind), first == last)
    is_known = span.level > 0
    emit(sink, owner, ODDS, odds_level(span.odds), min(span.words, 3), is_known)


@helper
def describe_name(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    first, last = int64(span.first), int64(span.last)
    if span.letters <= MAX_ACRONYM_LETTERS and span.words > 1:
        # Names match without their separators, so "A-D-A" reads as "ADA", and the date "Oct 8" as "Oct8".
        spaces, word = 2 * (span.words - 1) - (last - first), scene.text.words[scene.text.tokens[first].word]
        emit(
            sink, owner, PIECES, min(span.words, 3), spaces > 0, min(word.letters, 2) + 3 * word.all_capitals
        )
