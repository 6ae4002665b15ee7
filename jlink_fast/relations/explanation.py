"""A relation's log-odds, template by template."""

import numpy as np
import pyarrow as pa

from jlink_fast.relations.pairs import Analysis
from jlink_fast.relations.templates import TEMPLATE_SHIFT, TEMPLATES, observe
from jlink_fast.relations.weights import RELATED, WIDTH, Weights
from jlink_fast.runtime.hashing import MISSING, find_all
from jlink_fast.runtime.vectors import LANES
from jlink_fast.text.batch import Batch

_PART = pa.struct([("template", pa.string()), ("score", pa.float32()), ("kind_score", pa.float32())])
_REST = "other statements"


def reason_columns(
    batch: Batch,
    analysis: Analysis,
    weights: Weights,
    pooled: np.ndarray,
    pairs: np.ndarray,
    kinds: np.ndarray,
    statements: np.ndarray,
) -> dict[str, pa.Array]:
    """`score` is for the pair being related at all, and `kind_score` for its kind rather than `associate`."""
    of_pairs, of_statements = (_by_template(analysis, weights, are_pairs) for are_pairs in (True, False))
    triggers, parts = [], []
    for pair, kind, statement in zip(pairs, kinds, statements, strict=True):
        sums = of_pairs[pair] + (0 if statement == MISSING else of_statements[statement])
        named = [*zip(TEMPLATES, sums, strict=True), (_REST, pooled[pair] - sums.sum(axis=0))]
        rows = [(name, float(own[RELATED]), float(own[kind]) if kind else 0.0) for name, own in named]
        parts.append([row for row in rows if max(abs(row[1]), abs(row[2])) > 1e-4])
        trigger = MISSING if statement == MISSING else analysis.statements["trigger"][statement]
        triggers.append(None if trigger == MISSING else _words_of(batch, analysis.items[trigger]))
    return {
        "trigger": pa.array(triggers, pa.string()),
        "total": pa.array(pooled[pairs, RELATED], pa.float32()),
        "templates": pa.array(parts, pa.list_(_PART)),
    }


def _by_template(analysis: Analysis, weights: Weights, are_pairs: bool) -> np.ndarray:
    """[row, template, column]"""
    parts = [np.zeros((0, len(TEMPLATES), WIDTH))]
    for keys, starts in observe(analysis, are_pairs):
        parts.append(np.zeros((len(starts) - 1, len(TEMPLATES), WIDTH)))
        rows = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        own = weights.rows.reshape(-1, LANES)[find_all(weights.slots, keys) + 1]
        np.add.at(parts[-1], (rows, keys >> TEMPLATE_SHIFT), own[:, :WIDTH])
    return np.concatenate(parts)


def _words_of(batch: Batch, item: np.void) -> str:
    tokens = batch.text.tokens
    return batch.text.data[tokens["start"][item["first"]] : tokens["end"][item["last"]]].tobytes().decode()
