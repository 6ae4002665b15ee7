"""Clusters of the words that unlabelled abstracts use alike, so that a rare word borrows from others.

A word's vector is the truncated SVD of its positive pointwise mutual information with the words beside it
(Levy and Goldberg 2014). The vectors are clustered into groups, and each group into clusters.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.linalg import svds

from jlink_fast.lexicon.counts import COUNTS, WORD_CLUSTER
from jlink_fast.runtime.hashing import KeyNumbers
from jlink_fast.runtime.strings import slice_strings
from jlink_fast.templates.usage import CLUSTERS_IN_A_GROUP
from jlink_fast.text.language import build_language
from jlink_fast.training.ledger import batches_of_data
from jlink_fast.training.settings import RULES

_MIN_USES, _CONTEXT_WORDS, _DIMENSIONS, _GROUPS, _ROUNDS = 8, 6000, 96, 80, 12
_OFFSETS = -2, -1, 1, 2


def cluster_words(texts: Sequence[str]) -> pa.Table:
    """Rows of counts, in which `documents` is the cluster's number."""
    tokens, stems, has_letters = _number_stems(texts)
    uses = np.bincount(tokens)
    words = np.flatnonzero((uses >= _MIN_USES) & has_letters)
    vectors = _embed(tokens, uses, words)
    random = np.random.default_rng(0)
    groups, clusters = _k_means(vectors, _GROUPS, random), np.zeros(len(words), np.int32)
    for group in np.unique(groups):
        own = groups == group
        clusters[own] = 1 + CLUSTERS_IN_A_GROUP * group + _k_means(vectors[own], CLUSTERS_IN_A_GROUP, random)
    columns = pa.repeat(WORD_CLUSTER, len(words)), stems.take(words), *[pa.nulls(len(words))] * 2, clusters
    return pa.table(list(columns), COUNTS.names).cast(COUNTS)


def _number_stems(texts: Sequence[str]) -> tuple[np.ndarray, pa.Array, np.ndarray]:
    numbers, tokens, stems, has_letters = KeyNumbers(), [], [], []
    data = [np.frombuffer(text.encode(), np.uint8) for text in texts]
    for _, text in batches_of_data(data, build_language(RULES.words)):
        own, new = numbers.add(text.words["stem_key"])
        tokens.append(own[text.tokens["word"]])
        stems.append(
            slice_strings(text.spellings, text.words["stem_start"][new], text.words["shape_start"][new])
        )
        has_letters.append(text.words["letters"][new] > 0)
    return np.concatenate(tokens), pa.concat_arrays(stems), np.concatenate(has_letters)


def _embed(tokens: np.ndarray, uses: np.ndarray, words: np.ndarray) -> np.ndarray:
    contexts = np.argsort(-uses, kind="stable")[:_CONTEXT_WORDS]
    blocks = []
    for offset in _OFFSETS:
        pairs = np.ones(len(tokens), np.float32), (tokens, np.roll(tokens, -offset))
        blocks.append(sparse.csr_array(pairs, shape=(len(uses), len(uses)))[words][:, contexts])
    counts = sparse.hstack(blocks).tocoo()
    smoothed = counts.sum(axis=0) ** 0.75
    chance = counts.sum(axis=1)[counts.row] * smoothed[counts.col] / smoothed.sum()
    counts.data = np.maximum(np.log(counts.data / chance), 0)
    left, values, _ = svds(counts.tocsr(), min(_DIMENSIONS, min(counts.shape) - 1), random_state=0)
    return _of_length_one(left * np.sqrt(values))


def _k_means(vectors: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """By the angle between vectors."""
    centres = random.permutation(vectors)[:count]
    for _ in range(_ROUNDS):
        nearest = (vectors @ centres.T).argmax(axis=1)
        centres = _of_length_one(np.eye(len(centres), dtype=vectors.dtype)[nearest].T @ vectors)
    return np.asarray(nearest)


def _of_length_one(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9))
