"""Markov logic's formulae that need no knowledge: L.1, saliency (S.1) and aliases in brackets."""

from jlink_fast.lattice.options import PREFIXED, has_one_concept
from jlink_fast.runtime.jit import Record, helper
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.template import NUMBER, Template

ONE_CANDIDATE = Template("one_candidate", 1)
RIVALS = ONE_CANDIDATE.feature("rivals of its species, inexact", NUMBER, NUMBER)
SALIENCY = Template("saliency", 1)
EARLIER_LINK = SALIENCY.feature("S.1")  # counted by the search
BRACKETED_ALIAS = Template("variant", 1)  # the paper's word for an alias, which stored models use
IN_BRACKETS = BRACKETED_ALIAS.feature("the one candidate in the brackets, inexact", NUMBER)


@helper
def describe_candidate(sink: Sink, owner: int, candidate: Record) -> None:
    if has_one_concept(candidate):
        emit(sink, owner, RIVALS, min(candidate.rivals, 3), candidate.way > PREFIXED)


@helper
def describe_option(sink: Sink, owner: int, option: Record) -> None:
    if option.is_bracketed_alias:
        emit(sink, owner, IN_BRACKETS, option.way > PREFIXED)
