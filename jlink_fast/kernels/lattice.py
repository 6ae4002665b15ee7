"""The spans of the lattice: those that the proposer finds plausible, with what the document says of them."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.dictionary import (
    Dictionary,
    bag_key,
    find_node,
    is_acronym,
    name_key,
    name_of,
    read_run,
)
from jlink_fast.kernels.hashing import MISSING, empty_table, find_or_add, pair_key
from jlink_fast.kernels.jit import Record, helper, kernel, record
from jlink_fast.kernels.matches import Findings
from jlink_fast.kernels.tokenise import Text

MIN_PROBABILITY = 0.01
MAX_ODDS = 8.0
NO_ODDS = -MAX_ODDS - 1  # where there is no other span to speak of
_MIN_LONG_FORM_PROBABILITY = 0.1
NOT_DEFINED, UNALIGNED, ALIGNED = range(3)

SPAN = record(
    key=np.uint64,
    bag_key=np.uint64,
    document=np.int32,
    first=np.int32,
    last=np.int32,
    type=np.int32,
    words=np.int32,
    name=np.int32,
    odds=np.float32,  # the proposer's log-odds
    group=np.int32,  # the document's first span with this text and type
    repeats=np.int32,  # other spans of the group
    repeat_odds=np.float32,  # their mean
    long_form=np.int32,  # of a short form: the likeliest span that ends before its definition
    short_form_odds=np.float32,  # of a span that ends before a definition: the likeliest use of it
    query=np.int32,
    first_option=np.int32,
    end_option=np.int32,
    defined=np.int8,
    fits_definition=np.bool_,  # it is exactly the words that a short form aligns with
    is_acronym=np.bool_,
)


class Lattice(NamedTuple):
    """Spans in order of first token; a span's options are the concepts that it could take, and none."""

    spans: np.ndarray
    options: np.ndarray


def select_spans(text: Text, dictionary: Dictionary, findings: Findings, proposals: np.ndarray) -> np.ndarray:
    spans, source = np.empty(len(proposals), SPAN), np.empty(len(proposals), np.int32)
    best_ending = np.full((len(text.tokens), len(dictionary.type_keys)), MISSING, np.int32)
    count = _keep_plausible(findings, proposals, best_ending, source)
    spans, kept = spans[:count], proposals[source[:count]]
    _describe_spans(text, dictionary, kept, spans)
    _group_repeats(spans, empty_table(count), np.zeros(count))
    best_ending.fill(MISSING)
    _attach_definitions(findings, kept, best_ending, spans)
    return spans


@helper
def _find_best_endings(proposals: np.ndarray, best_ending: np.ndarray) -> None:
    for number, proposal in enumerate(proposals):
        best = best_ending[proposal.last, proposal.type]
        if best == MISSING or proposal.probability > proposals[best].probability:
            best_ending[proposal.last, proposal.type] = number


@helper
def _definition_of(findings: Findings, proposal: Record) -> int:
    return MISSING if proposal.match == MISSING else findings.matches[proposal.match].definition


@kernel
def _keep_plausible(
    findings: Findings, proposals: np.ndarray, best_ending: np.ndarray, kept: np.ndarray
) -> int:
    """A short form is also kept on the strength of its long form."""
    _find_best_endings(proposals, best_ending)
    count = 0
    for number, proposal in enumerate(proposals):
        keep, definition = proposal.probability >= MIN_PROBABILITY, _definition_of(findings, proposal)
        if not keep and definition != MISSING:
            long_form = best_ending[findings.definitions[definition].long_last, proposal.type]
            keep = long_form != MISSING and proposals[long_form].probability >= _MIN_LONG_FORM_PROBABILITY
        if keep:
            kept[count] = number
            count += 1
    return count


@kernel
def _describe_spans(text: Text, dictionary: Dictionary, proposals: np.ndarray, spans: np.ndarray) -> None:
    document = 0
    for number, proposal in enumerate(proposals):
        span = spans[number]
        while text.starts[document + 1] <= proposal.first:
            document += 1
        span.document, span.type = document, proposal.type
        span.first, span.last, span.words = proposal.first, proposal.last, 0
        for token in range(span.first, span.last + 1):
            span.words += not text.words[text.tokens[token].word].is_gap
        run = read_run(text, span.first, span.last)
        span.key, span.is_acronym = name_key(run), is_acronym(run)
        span.name = name_of(find_node(dictionary, run))
        span.bag_key = bag_key(text, span.first, span.last)
        probability = min(max(proposal.probability, 1e-9), 1 - 1e-9)
        span.odds = min(max(np.log(probability / (1 - probability)), -MAX_ODDS), MAX_ODDS)
        span.repeats, span.long_form, span.short_form_odds = 0, MISSING, NO_ODDS
        span.defined, span.fits_definition = NOT_DEFINED, False


@kernel
def _group_repeats(spans: np.ndarray, groups: np.ndarray, total_odds: np.ndarray) -> None:
    for number, span in enumerate(spans):
        span.group = find_or_add(groups, pair_key(pair_key(span.key, span.document), span.type), number)
        spans[span.group].repeats += span.group != number
        total_odds[span.group] += span.odds
    for span in spans:
        span.repeats = spans[span.group].repeats
        span.repeat_odds = (total_odds[span.group] - span.odds) / span.repeats if span.repeats else NO_ODDS


@kernel
def _attach_definitions(
    findings: Findings, proposals: np.ndarray, best_ending: np.ndarray, spans: np.ndarray
) -> None:
    _find_best_endings(proposals, best_ending)
    for number, span in enumerate(spans):
        definition = _definition_of(findings, proposals[number])
        if definition == MISSING:
            continue
        found = findings.definitions[definition]
        span.defined = UNALIGNED if found.long_first == MISSING else ALIGNED
        long_form = best_ending[found.long_last, span.type]
        if long_form != MISSING and spans[long_form].key != span.key:
            span.long_form = long_form
            span.fits_definition = spans[long_form].first == found.long_first
            spans[long_form].fits_definition = span.fits_definition
            spans[long_form].short_form_odds = max(spans[long_form].short_form_odds, span.odds)
