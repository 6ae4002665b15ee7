"""Balance: the two biases that are set after learning, on held-out documents."""

from jlink_fast.lattice.options import NO_CONCEPT
from jlink_fast.runtime.jit import Record, helper
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.template import Template

TEMPLATE = Template("balance", 1)
MENTION = TEMPLATE.feature("a mention")
UNLINKED = TEMPLATE.feature("an unlinked mention")


@helper
def describe_candidate(sink: Sink, owner: int, candidate: Record) -> None:
    emit(sink, owner, MENTION)
    if candidate.concept == NO_CONCEPT:
        emit(sink, owner, UNLINKED)
