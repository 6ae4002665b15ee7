"""Running a model on a batch of texts."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.dictionary import ANY_TAXON, look_up_words
from jlink_fast.kernels.features import Sink, add_weights, gather
from jlink_fast.kernels.graph import build_graph
from jlink_fast.kernels.hashing import MISSING
from jlink_fast.kernels.jit import collect
from jlink_fast.kernels.lattice import Lattice
from jlink_fast.kernels.matches import look_up
from jlink_fast.kernels.mentions import (
    EVIDENCE_NAMES,
    EXTENT,
    ROW,
    list_rows,
    measure_extents,
    weigh_evidence,
)
from jlink_fast.kernels.propose import Rows
from jlink_fast.kernels.search import MOVE, search
from jlink_fast.kernels.state import Graph, Scores, empty_state
from jlink_fast.kernels.tokenise import Text, tokenise
from jlink_fast.kernels.words import WordTable, empty_word_table
from jlink_fast.model.grounding import Scope, build_lattice, propose, scene_of
from jlink_fast.model.weights import Parameters, Weights
from jlink_fast.templates import describe_options, describe_spans
from jlink_fast.templates.known_name import describe_matches, describe_tokens
from jlink_fast.templates.word import describe_words
from jlink_fast.vocab.index import Index

_CACHED_WORDS = 1 << 18


class Found(NamedTuple):
    """The mentions of a batch, in order."""

    documents: np.ndarray
    extents: np.ndarray
    types: np.ndarray
    concepts: np.ndarray
    scores: np.ndarray


class _WordCache(NamedTuple):
    """The words met so far, each with the sum of its features' weights."""

    table: WordTable
    rows: np.ndarray


class Engine:
    def __init__(self, index: Index, parameters: Parameters, scope: Scope) -> None:
        self.index, self.parameters, self.scope = index, parameters, scope
        self._ties = parameters.ties.astype(np.float64)
        # A call borrows one. `pop` and `append` are atomic, so there is no lock for a fork to inherit.
        self._idle_caches: list[_WordCache] = []

    def find_mentions(self, data: np.ndarray, offsets: np.ndarray, taxon: int = ANY_TAXON) -> Found:
        try:
            cache = self._idle_caches.pop()
        except IndexError:
            cache = self._empty_cache(empty_word_table(_CACHED_WORDS))
        text, cache = self._read(data, offsets, cache)
        lattice = self._lattice(text, cache.rows, taxon)
        graph = build_graph(lattice, len(offsets) - 1)
        scores = self._score(text, lattice)
        chosen, evidence = decide(lattice, graph, Scores(scores, self._ties))
        options = lattice.options[chosen]
        spans = lattice.spans[options["span"]]
        extents = np.empty(len(spans), EXTENT)
        measure_extents(data, offsets, text, spans, extents)
        self._idle_caches.append(cache)
        odds = (evidence * self.parameters.calibration[spans["type"]]).sum(axis=1)
        rows = collect(list_rows, ROW, 2 * len(chosen), self.index.dictionary, lattice, scores, chosen)
        own = rows["mention"]
        return Found(
            spans["document"][own], extents[own], spans["type"][own], rows["concept"], logistic(odds)[own]
        )

    def _empty_cache(self, table: WordTable) -> _WordCache:
        return _WordCache(
            table, np.zeros((len(table.words), self.parameters.proposer.rows.shape[1]), np.float32)
        )

    def _read(self, data: np.ndarray, offsets: np.ndarray, cache: _WordCache) -> tuple[Text, _WordCache]:
        index, known = self.index, int(cache.table.size[0])
        text, table = tokenise(data, offsets, index.characters, cache.table)
        if table is not cache.table:
            cache, known = self._empty_cache(table), 0
        look_up_words(text.words[known:], index.dictionary, index.terms)
        sink = gather(
            describe_words, 32 * (len(text.words) - known), text, index.dictionary, index.terms, known
        )
        add_weights(sink.features, *self.parameters.proposer, cache.rows[known:])
        return text, cache

    def _lattice(self, text: Text, word_rows: np.ndarray, taxon: int) -> Lattice:
        index, weights = self.index, self.parameters.proposer
        findings = look_up(text, index.dictionary)
        matches = len(findings.matches)
        token_rows = word_rows.take(text.tokens["word"], axis=0)
        sink = gather(describe_tokens, 3 * matches, index.dictionary, findings)
        add_weights(sink.features, *weights, token_rows)
        sink = gather(describe_matches, 6 * matches, text, index.dictionary, index.terms, findings)
        rows = Rows(token_rows, _sum_weights(sink, weights, matches))
        return build_lattice(text, index, self.scope, findings, propose(text, findings, rows), taxon)

    def _score(self, text: Text, lattice: Lattice) -> np.ndarray:
        spans, options = lattice.spans, lattice.options
        scene, weights = scene_of(text, self.index, self.scope, lattice), self.parameters.joint
        span_rows = _sum_weights(gather(describe_spans, 32 * len(spans), scene), weights, len(spans))
        option_rows = _sum_weights(gather(describe_options, 24 * len(options), scene), weights, len(options))
        span_scores = spans["odds"].astype(np.float64) + span_rows[np.arange(len(spans)), spans["type"]]
        owners = options["span"]
        return span_scores[owners] + option_rows[np.arange(len(options)), spans["type"][owners]]


def decide(lattice: Lattice, graph: Graph, scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """The options of the best state that search finds, and the evidence for each."""
    state = empty_state(graph)
    search(graph, scores, state, 0, len(graph.document_starts) - 1, np.empty(0, MOVE))
    chosen = state.chosen[state.chosen != MISSING]
    evidence = np.empty((len(chosen), len(EVIDENCE_NAMES)))
    weigh_evidence(lattice, graph, scores, state, chosen, evidence)
    return chosen, evidence


def logistic(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def _sum_weights(sink: Sink, weights: Weights, owners: int) -> np.ndarray:
    rows = np.zeros((owners, weights.rows.shape[1]), np.float32)
    add_weights(sink.features, *weights, rows)
    return rows
