"""A final state as mentions: their offsets, and the evidence from which their scores are calibrated."""

import numpy as np

from jlink_fast.kernels.candidates import NO_CONCEPT, REORDERED
from jlink_fast.kernels.hashing import MISSING
from jlink_fast.kernels.jit import Record, helper, int64, kernel, record
from jlink_fast.kernels.lattice import Lattice
from jlink_fast.kernels.search import Graph, Scores, State, add, gain, remove
from jlink_fast.kernels.tokenise import Text
from jlink_fast.kernels.words import is_closing, is_opening

EVIDENCE_NAMES = ("bias", "span_margin", "concept_margin", "proposer_odds", "unlinked", "inexact")
_MAX_MARGIN = 8.0

EXTENT = record(start=np.int64, end=np.int64, start_char=np.int32, end_char=np.int32)


@kernel
def weigh_evidence(
    lattice: Lattice, graph: Graph, scores: Scores, state: State, chosen: np.ndarray, evidence: np.ndarray
) -> None:
    for row, number in enumerate(chosen):
        option = lattice.options[number]
        span = lattice.spans[option.span]
        remove(graph, state, int64(number))
        own_gain, best_rival = gain(graph, scores, state, int64(number)), -np.inf
        for rival in range(span.first_option, span.end_option):
            if rival != number:
                best_rival = max(best_rival, gain(graph, scores, state, rival))
        add(graph, state, int64(number))
        is_unlinked = option.concept == NO_CONCEPT
        evidence[row, 0] = 1.0
        evidence[row, 1] = min(own_gain, 2 * _MAX_MARGIN)
        evidence[row, 2] = 0.0 if is_unlinked else min(own_gain - best_rival, _MAX_MARGIN)
        evidence[row, 3] = span.odds
        evidence[row, 4] = is_unlinked
        evidence[row, 5] = option.way > REORDERED and not is_unlinked


@helper
def count_unmatched(text: Text, span: Record) -> tuple[int, int]:
    """Brackets that the span closes without opening, and opens without closing."""
    closed = opened = 0
    for token in range(span.first + 1, span.last):
        word = text.words[text.tokens[token].word]
        closed += max(word.closed - opened, 0)
        opened = max(opened - word.closed, 0) + word.opened
    return closed, opened


@kernel
def measure_extents(
    data: np.ndarray, offsets: np.ndarray, text: Text, spans: np.ndarray, extents: np.ndarray
) -> None:
    """Byte and code-point offsets. A span takes in the brackets that it needs: "[3H]-naloxone"."""
    document, position, characters = MISSING, 0, 0
    for number, span in enumerate(spans):
        if span.document != document:
            document, position, characters = span.document, offsets[span.document], 0
        start, end = int64(text.tokens[span.first].start), int64(text.tokens[span.last].end)
        closed, opened = count_unmatched(text, span)
        while closed and start > offsets[document] and is_opening(data[start - 1]):
            start, closed = start - 1, closed - 1
        while opened and end < offsets[document + 1] and is_closing(data[end]):
            end, opened = end + 1, opened - 1
        extent = extents[number]
        extent.start, extent.end = start, end
        extent.start_char = characters + _count_characters(data[position:start])
        extent.end_char = extent.start_char + _count_characters(data[start:end])
        position, characters = end, extent.end_char


@helper
def _count_characters(data: np.ndarray) -> int:
    count = 0
    for position in range(len(data)):
        count += data[position] & 0xC0 != 0x80
    return count
