"""Fitting the weights of relations: the likelihood of what each corpus says of a pair, by averaged AdaGrad.

Corpora differ in what they list. BC5CDR lists only what a chemical causes, so a pair that it lacks may still
be a treatment. Each pair therefore has a set of outcomes that its corpus allows, and each further corpus has
biases of its own, which the model does not keep.
"""

from typing import Any, NamedTuple

import numpy as np

from jlink_fast.formats.corpora.relations import ASSOCIATE, KINDS
from jlink_fast.relations.scoring import CLASS_PAIRS, Links, kind_probabilities, logistic, pool
from jlink_fast.relations.stored import Learned
from jlink_fast.relations.templates import Features
from jlink_fast.relations.weights import DIRECTION, RELATED, WIDTH
from jlink_fast.runtime.arrays import expand, group_starts
from jlink_fast.runtime.hashing import build_table, find_all
from jlink_fast.training.relations.examples import UNRELATED, Examples
from jlink_fast.training.relations.steps import step, sum_rows

_BIAS_RATE = 0.2


class Schedule(NamedTuple):
    epochs: int = 4
    pairs_at_once: int = 256
    rate: float = 0.01
    damping: float = 1.0  # AdaGrad's first sum of squares, which keeps a rare feature's steps small
    min_uses: int = 4  # of a feature that gets weights
    min_steps: int = 1000  # so that a small corpus is learned too


class Learner:
    """`corpora` has each pair's corpus, as one number for those with the same guidelines."""

    def __init__(
        self,
        examples: Examples,
        corpora: np.ndarray,
        importance: np.ndarray,
        schedule: Schedule,
        start: Learned | None = None,
    ) -> None:
        self._examples, self._schedule = examples, schedule
        uses: Any = np.zeros((corpora.max(initial=0) + 1, CLASS_PAIRS, UNRELATED + 1), np.bool_)
        uses[corpora, examples.classes, examples.kinds] = True
        uses = uses[:, :, :UNRELATED]
        self.is_possible = uses.any(axis=0) | (start.is_possible if start else False)  # [classes, kind]
        self._allowed = _allowed_outcomes(examples.kinds, uses[corpora, examples.classes])
        self.is_judged = uses.any(axis=2)[
            corpora, examples.classes
        ]  # whether its corpus relates such classes
        self._importance = importance
        is_first = uses.any(axis=2).argmax(axis=0)[examples.classes] == corpora
        self._groups = np.where(is_first, 0, 1 + corpora * CLASS_PAIRS + examples.classes)
        keys = np.concatenate([examples.of_pairs.keys, examples.of_statements.keys])
        distinct, counts = np.unique(keys, return_counts=True)
        self.keys = np.union1d(distinct[counts >= schedule.min_uses], start.keys if start else keys[:0])
        slots = build_table(self.keys)
        numbers, self._first_weights = (
            find_all(slots, keys) + 1,
            np.zeros((len(self.keys) + 1, WIDTH), np.float32),
        )
        if start:
            self._first_weights[find_all(slots, start.keys) + 1] = start.rows[1:]
        self._of_pairs = Features(numbers[: len(examples.of_pairs.keys)], examples.of_pairs.starts)
        self._of_statements = Features(numbers[len(examples.of_pairs.keys) :], examples.of_statements.starts)
        self._by_pair = np.argsort(examples.links.pairs, kind="stable")
        self._starts = group_starts(examples.links.pairs[self._by_pair], len(corpora))

    def fit(self, is_used: np.ndarray, seed: int) -> np.ndarray:
        """The weights that these pairs teach: a row of zeros, and then a row for each of `keys`."""
        schedule, random = self._schedule, np.random.default_rng(seed)
        weights = self._first_weights.copy()
        squares, mean = np.full_like(weights, schedule.damping), np.zeros_like(weights)
        biases = np.zeros((self._groups.max(initial=0) + 1, WIDTH), np.float32)
        bias_squares = np.ones_like(biases)
        used = np.flatnonzero(is_used & self.is_judged)
        steps = len(used) // schedule.pairs_at_once + 1
        epochs = max(schedule.epochs, min(schedule.min_steps // steps, 10 * schedule.epochs))
        for epoch in range(epochs):
            for pairs in np.array_split(random.permutation(used), steps):
                statements, links, of_statements, pooled, shares = self._forward(weights, pairs)
                slopes = self._slopes(pooled + biases[self._groups[pairs]], pairs)
                own_slopes = _statement_slopes(slopes, of_statements, links, shares)
                step(self._of_pairs, pairs, slopes, schedule.rate, squares, weights)
                step(self._of_statements, statements, own_slopes, schedule.rate, squares, weights)
                groups = Features(self._groups[pairs].astype(np.int32), np.arange(len(pairs) + 1))
                step(groups, np.arange(len(pairs)), slopes, _BIAS_RATE, bias_squares, biases)
            mean += weights * (epoch >= epochs // 2)
        return mean / (epochs - epochs // 2)

    def pooled(self, weights: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        return self._forward(weights, pairs)[3]

    def _forward(
        self, weights: np.ndarray, pairs: np.ndarray
    ) -> tuple[np.ndarray, Links, np.ndarray, np.ndarray, np.ndarray]:
        owners, places = expand(self._starts, pairs)
        statements = self._by_pair[places]
        links = Links(owners, self._examples.links.turns[statements])
        of_pairs, of_statements = (np.zeros((len(rows), WIDTH), np.float32) for rows in (pairs, statements))
        sum_rows(self._of_pairs, pairs, weights, of_pairs)
        sum_rows(self._of_statements, statements, weights, of_statements)
        return statements, links, of_statements, *pool(of_pairs, of_statements, links)

    def _slopes(self, pooled: np.ndarray, pairs: np.ndarray) -> np.ndarray:
        """The gradient of the log-likelihood, with respect to the pooled log-odds."""
        related = logistic(pooled[:, RELATED])
        kinds = kind_probabilities(pooled, self.is_possible[self._examples.classes[pairs]])
        wanted = np.column_stack([kinds * related[:, None], 1 - related]) * self._allowed[pairs] + 1e-30
        wanted /= wanted.sum(axis=1, keepdims=True)
        slopes, wanted_related = np.empty_like(pooled), 1 - wanted[:, UNRELATED]
        slopes[:, :DIRECTION] = wanted[:, :UNRELATED] - kinds * wanted_related[:, None]
        slopes[:, RELATED] = wanted_related - related
        directions = self._examples.directions[pairs]
        slopes[:, DIRECTION] = directions * logistic(-directions * pooled[:, DIRECTION])
        return slopes * self._importance[pairs, None]


def _allowed_outcomes(kinds: np.ndarray, is_used: np.ndarray) -> np.ndarray:
    """[pair, outcome]. `is_used` has the kinds that a pair's corpus ever gives to pairs of its classes."""
    allowed = np.eye(len(KINDS) + 1, dtype=np.bool_)[kinds]
    is_exhaustive = is_used[:, ASSOCIATE]  # a corpus with associations has a label for every relation
    allowed[:, :UNRELATED] |= ~is_used & ((kinds == UNRELATED) & ~is_exhaustive)[:, None]
    allowed[:, :UNRELATED] |= ((kinds == ASSOCIATE) & (is_used.sum(axis=1) == 1))[:, None]
    return allowed


def _statement_slopes(
    slopes: np.ndarray, of_statements: np.ndarray, links: Links, shares: np.ndarray
) -> np.ndarray:
    own = slopes[links.pairs] * shares[:, None]
    own[:, DIRECTION] *= links.turns
    # A statement also gains a larger share if it tells the pair's kind better than the others do.
    gains = (own[:, 1:] * of_statements[:, 1:]).sum(axis=1)
    own[:, RELATED] += gains - shares * np.bincount(links.pairs, gains, len(slopes))[links.pairs]
    return own
