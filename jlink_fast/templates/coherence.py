"""Coherence: the same text, and the same concept, elsewhere in the document."""

from jlink_fast.lattice.spans import odds_level
from jlink_fast.lexicon.levels import magnitude
from jlink_fast.runtime.jit import Record, helper, int64
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, Template

TEMPLATE = Template("coherence", 1)
# These three depend on the state, so the search counts them.
SAME_TEXT = TEMPLATE.feature("another mention has the text")
SAME_TEXT_AND_CONCEPT = TEMPLATE.feature("another mention has the text and the concept")
SAME_CONCEPT = TEMPLATE.feature("another mention has the concept")
REPEATS = TEMPLATE.feature("repeats, known name", NUMBER, NUMBER)
REPEAT_ODDS = TEMPLATE.feature("repeats' odds, own odds", NUMBER, NUMBER)


@helper
def describe_span(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    is_known = span.level > 0
    emit(sink, owner, REPEATS, min(magnitude(int64(span.repeats)), 3), is_known)
    emit(sink, owner, REPEAT_ODDS, odds_level(span.repeat_odds), odds_level(span.odds))
