"""Token length: how many words the span has, and whether its brackets are whole."""

from jlink_fast.runtime.jit import Record, helper
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, Template
from jlink_fast.text.tokenise import count_unmatched

TEMPLATE = Template("token_length", 1)
AT_LEAST = TEMPLATE.feature("words, at least", NUMBER)
UNMATCHED = TEMPLATE.feature("unmatched brackets: closing, opening", NUMBER, NUMBER)


@helper
def describe_name(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    for words in range(1, span.words + 1):
        emit(sink, owner, AT_LEAST, words)
    closed, opened = count_unmatched(scene.text, span)
    if closed or opened:
        emit(sink, owner, UNMATCHED, closed > 0, opened > 0)
