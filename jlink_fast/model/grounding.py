"""From token scores to a lattice: the steps that training and annotation share."""

import numpy as np
import pyarrow.compute as pc
from rapidfuzz import fuzz, process

from jlink_fast.kernels.candidates import OPTION, list_options
from jlink_fast.kernels.hashing import empty_table, string_array
from jlink_fast.kernels.jit import collect
from jlink_fast.kernels.lattice import Lattice, select_spans
from jlink_fast.kernels.matches import Findings
from jlink_fast.kernels.propose import PROPOSAL, ROLES, Rows, find_probabilities, score_spans
from jlink_fast.kernels.retrieve import (
    HIT,
    MAX_PAIRINGS,
    PAIRING,
    TOP_K,
    Hits,
    plan_queries,
    retrieve,
    spell_queries,
)
from jlink_fast.kernels.tokenise import Text
from jlink_fast.vocab.index import Index


def propose(text: Text, findings: Findings, rows: Rows, types: np.ndarray | None = None) -> np.ndarray:
    """The plausible spans with their probabilities. `types` says of each type whether it takes part."""
    tokens = len(text.tokens)
    best_tail = np.empty((tokens, rows.tokens.shape[1] // ROLES), np.float32)
    proposals = collect(score_spans, PROPOSAL, tokens, text, findings.matches, rows, best_tail)
    if types is not None and not types.all():
        proposals = proposals[types[proposals["type"]]]
    find_probabilities(proposals, np.ones(tokens), np.zeros(tokens))
    return proposals


def build_lattice(text: Text, index: Index, findings: Findings, proposals: np.ndarray) -> Lattice:
    return offer_concepts(text, index, select_spans(text, index.dictionary, findings, proposals))


def offer_concepts(text: Text, index: Index, spans: np.ndarray) -> Lattice:
    hits = _retrieve(text, index, spans)
    arguments = text, index.dictionary, index.bags, index.terms, hits, spans
    return Lattice(spans, collect(list_options, OPTION, 8 * len(spans), *arguments))


def _retrieve(text: Text, index: Index, spans: np.ndarray) -> Hits:
    askers = np.empty(len(spans), np.int32)
    count = plan_queries(text, index.dictionary, index.bags, spans, empty_table(len(spans)), askers)
    queries = spans[askers[:count]]
    found = Hits(np.empty(TOP_K * count, HIT), np.zeros(count + 1, np.int64))
    retrieve(
        text, index.dictionary, index.bags, index.retrieval, queries, np.empty(MAX_PAIRINGS, PAIRING), found
    )
    hits = found.hits[: found.starts[-1]]
    if len(hits):
        offsets = np.zeros(count + 1, np.int64)
        spelled = string_array(
            collect(spell_queries, np.dtype(np.uint8), 64 * count, text, queries, offsets), offsets
        )
        asked = pc.ascii_rtrim_whitespace(spelled).to_numpy(zero_copy_only=False)[hits["query"]]
        names = index.bag_spellings.take(hits["bag"]).to_numpy(zero_copy_only=False)
        hits["ratio"] = process.cpdist(asked, names, scorer=fuzz.ratio) / 100
    return found
