"""From the features' weights to each pair's probabilities.

A pair is related if any of its statements says so, so its log-odds add up their odds. Its kind and direction
follow the statements in proportion to those odds (multi-instance learning with attention; Lin et al. 2016).
"""

from typing import NamedTuple

import numpy as np

from jlink_fast.formats.corpora.relations import ASSOCIATE, NEGATIVE, POSITIVE
from jlink_fast.relations.items import CHEMICAL, DISEASE, OTHER
from jlink_fast.relations.pairs import Analysis
from jlink_fast.relations.weights import DIRECTION, RELATED, WIDTH

CLASS_PAIRS = OTHER * OTHER
EFFECT = CHEMICAL * OTHER + DISEASE  # the pair whose signs are called `treat` and `cause`
_MAX_LOG_ODDS = 30


class Calibration(NamedTuple):
    """How log-odds become rows and scores."""

    slope: float = 1.0
    shift: float = 0.0
    kind_slope: float = 1.0
    link_power: float = 0.5  # of the two mentions' scores, which multiply the pair's
    min_related: float = 0.25  # F1 is best at about half of itself
    max_opposite: float = 0.35  # a sign is given only if the other one is no likelier than this
    min_effect: float = 0.33  # the score that `treat` and `cause` need, as readers take them at their word


class Links(NamedTuple):
    """How statements belong to pairs."""

    pairs: np.ndarray
    turns: np.ndarray  # 1 if a statement names its pair's concepts in their order, and else -1


def links_of(analysis: Analysis) -> Links:
    pairs, lefts = analysis.statements["pair"], analysis.mentions["concept"][analysis.statements["left"]]
    return Links(pairs.astype(np.int64), np.where(analysis.pairs["one"][pairs] == lefts, 1.0, -1.0))


def class_pairs_of(analysis: Analysis) -> np.ndarray:
    kinds = analysis.concepts["kind"].astype(np.int64)
    return kinds[analysis.pairs["one"]] * OTHER + kinds[analysis.pairs["other"]]


def pool(of_pairs: np.ndarray, of_statements: np.ndarray, links: Links) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's log-odds in every column, and each statement's share in its pair."""
    odds = np.exp(of_statements[:, RELATED].clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS).astype(np.float64))
    totals = np.bincount(links.pairs, odds, len(of_pairs))
    shares, pooled = odds / totals[links.pairs], of_pairs.astype(np.float64)
    pooled[:, RELATED] += np.log(np.where(totals > 0, totals, 1))
    for column in range(1, WIDTH):
        own = shares * of_statements[:, column] * (links.turns if column == DIRECTION else 1)
        pooled[:, column] += np.bincount(links.pairs, own, len(pooled))
    return pooled, shares


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)))


def kind_probabilities(pooled: np.ndarray, is_possible: np.ndarray) -> np.ndarray:
    """[pair, kind], given that the pair is related."""
    odds = np.exp(pooled[:, :DIRECTION].clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS))
    odds[:, RELATED] = 1
    odds *= is_possible
    return odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-30)


def decide(
    analysis: Analysis, pooled: np.ndarray, is_possible: np.ndarray, calibration: Calibration
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs that get a row, and each one's kind and score."""
    pairs, link_scores = analysis.pairs, analysis.concepts["score"]
    related = logistic(calibration.slope * pooled[:, RELATED] + calibration.shift)
    related *= (link_scores[pairs["one"]] * link_scores[pairs["other"]]) ** calibration.link_power
    is_denied = (pairs["denied"] > 0) & (pairs["asserted"] == 0)
    kept = np.flatnonzero((related >= calibration.min_related) & is_possible.any(axis=1) & ~is_denied)
    shares = kind_probabilities(calibration.kind_slope * pooled[kept], is_possible[kept])
    kinds = shares.argmax(axis=1)
    is_signed = (kinds == POSITIVE) | (kinds == NEGATIVE)
    is_doubted = np.minimum(shares[:, POSITIVE], shares[:, NEGATIVE]) > calibration.max_opposite
    scores = related[kept] * shares.max(axis=1)
    is_doubted |= (class_pairs_of(analysis)[kept] == EFFECT) & (scores < calibration.min_effect)
    is_doubted |= _signs_beside(analysis, kept) == np.where(kinds == POSITIVE, -1, 1)
    kinds[is_signed & is_doubted] = ASSOCIATE
    scores = np.where(kinds == ASSOCIATE, related[kept], scores)  # which is right whatever the true kind is
    is_known = is_possible[kept, kinds] | (is_possible[kept].sum(axis=1) > 1)
    return kept[is_known], kinds[is_known], scores[is_known]


def _signs_beside(analysis: Analysis, kept: np.ndarray) -> np.ndarray:
    """For a pair that shares no sentence, the sign before its later mention: "Both relieved nausea"."""
    items = analysis.mentions["item"][analysis.pairs["right"][kept]]
    return analysis.phrases["before"][items] * (analysis.pairs["sentences"][kept] == 0)
