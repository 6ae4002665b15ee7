"""Variant form: the shapes that the grammar of variants accepts, and what stands beside them."""

from jlink_fast.runtime.jit import Record, helper
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, Template
from jlink_fast.text.tokenise import is_empty_gap

TEMPLATE = Template("variant_form", 1)
COVERED = TEMPLATE.feature("place in the longest match, form", NUMBER, NUMBER)
MATCH = TEMPLATE.feature("form, inside another match, a known name", NUMBER, NUMBER, NUMBER)
SPAN = TEMPLATE.feature("form, joined on the left, on the right", NUMBER, NUMBER, NUMBER)
SPAN_TOPIC = TEMPLATE.feature("form, topic", NUMBER, NUMBER)


@helper
def describe_span(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    if span.form or scene.dictionary.types[span.type].is_variant:
        joined = is_empty_gap(scene.text, span.first - 1), is_empty_gap(scene.text, span.last + 1)
        emit(sink, owner, SPAN, span.form, joined[0], joined[1])
        emit(sink, owner, SPAN_TOPIC, span.form, span.topic // 3)
