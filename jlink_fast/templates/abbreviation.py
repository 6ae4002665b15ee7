"""Abbreviation: short capitals, and short and long forms that the document ties together."""

from jlink_fast.lattice.options import NO_CONCEPT
from jlink_fast.lattice.spans import NO_ODDS, NOT_DEFINED, odds_level
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, Template

TEMPLATE = Template("abbreviation", 1)
HAS_LONG_FORM = TEMPLATE.feature("a full form has the concept")  # counted by the search
ACRONYM = TEMPLATE.feature("acronym, defined", NUMBER, NUMBER)
SHORT_FORM = TEMPLATE.feature("short form: defined, long form's odds, fits", NUMBER, NUMBER, NUMBER)
LONG_FORM = TEMPLATE.feature("long form: short form's odds, fits", NUMBER, NUMBER)
BOTH_FORMS = TEMPLATE.feature("the short form names it too: way, source", NUMBER, NUMBER)
MEANING = TEMPLATE.feature(
    "short form's concept: defined, inherited, has a long form", NUMBER, NUMBER, NUMBER
)


@helper
def describe_name(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    if span.is_acronym:
        emit(sink, owner, ACRONYM, span.words, span.defined)


@helper
def describe_span(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    if span.defined != NOT_DEFINED:
        odds = 0 if span.long_form == MISSING else odds_level(scene.spans[span.long_form].odds)
        emit(sink, owner, SHORT_FORM, span.defined, odds, span.fits_definition)
    if span.short_form_odds != NO_ODDS:
        emit(sink, owner, LONG_FORM, odds_level(span.short_form_odds), span.fits_definition)


@helper
def describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, candidate: Record) -> None:
    if span.defined != NOT_DEFINED and candidate.concept != NO_CONCEPT:
        emit(sink, owner, MEANING, span.defined, candidate.is_inherited, span.long_form != MISSING)
    if candidate.fits_short_form:
        emit(sink, owner, BOTH_FORMS, candidate.way, candidate.grade)
