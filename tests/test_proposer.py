"""The proposer's scores, probabilities and gradient, against their twins."""

import numpy as np
import pytest
from engine_parts import index_of, tokenised, tokens_of
from twins import spans as twin

from jlink_fast.lattice.propose import PROPOSAL, ROLES, SCORE_UNITS, in_fixed_point, propose, unshared_rows
from jlink_fast.lexicon.matches import look_up
from jlink_fast.training.adagrad import (
    Dropout,
    FeatureLists,
    Gradient,
    add_gradient,
    apply_gradient,
    sum_rows,
)

MIN_SCORE = -4.5


class Case:
    """Some texts with random rows of scores."""

    def __init__(self, texts, seed, mean, spread, types=2):
        self.types = types
        rng, index = np.random.default_rng(seed), index_of(A=[["a b"], ["b"], ["c-a b"]])
        self.text = text = tokenised(texts, index)
        self.findings = look_up(text, index.dictionary)
        self.places = self.findings.matches[["first", "last"]].tolist()
        sizes = len(text.tokens), len(self.places)
        self.rows = Gradient(
            *(
                in_fixed_point(rng.normal(mean, spread, (n, types * ROLES))) / np.float32(SCORE_UNITS)
                for n in sizes
            )
        )
        is_gap = text.words["is_gap"][text.tokens["word"]]
        self.words = [[each for each in tokens_of(text, n) if not is_gap[each]] for n in range(len(texts))]

    def twin_scores(self):
        match_rows = dict(zip(self.places, self.rows.matches, strict=True))
        return twin.span_scores(self.words, self.types, self.rows.tokens, match_rows)

    def proposals(self):
        return propose(self.text, self.findings, unshared_rows(*self.rows), MIN_SCORE)

    def proposed(self, field):
        proposals = self.proposals()
        return dict(
            zip(proposals[["first", "last", "type"]].tolist(), proposals[field].tolist(), strict=True)
        )


@pytest.mark.parametrize(
    ("seed", "mean", "spread", "types"),
    [(0, -1.5, 2, 2), (1, -3, 4, 6), (2, 0, 1, 1), (3, -0.5, 3, 8), (4, -2, 3, 11)],
)
def test_pruning_loses_no_span_above_the_minimum_score(seed, mean, spread, types):
    rng = np.random.default_rng(seed)
    texts = ["".join(rng.choice(["a ", "b ", "c-", "d, ", "("], size)) for size in (0, 1, 2, 9, 30, 45)]
    case = Case(texts, seed, mean, spread, types)
    expected = {span: score for span, score in case.twin_scores().items() if score > MIN_SCORE}
    assert len(expected) > 10
    assert case.proposed("score") == pytest.approx(expected, abs=1e-3)


def test_a_defined_short_form_is_proposed_whatever_its_score():
    case = Case(["big cat (BC) or BC"], 0, -9, 0.1)
    assert {first for first, _, _ in case.proposed("score")} == {case.words[0][2], case.words[0][4]}


@pytest.mark.parametrize(("seed", "mean", "spread"), [(0, 0, 1), (1, -1, 2), (2, 2, 2), (3, 0, 4)])
def test_probabilities_are_marginals_over_all_sets_of_spans(seed, mean, spread):
    case = Case(["c-a b d", "", "a b, b a (d"], seed, mean, spread)
    scores, expected = case.proposed("score"), {}
    for words in case.words:
        expected |= twin.marginals({span: score for span, score in scores.items() if span[0] in words})
    assert case.proposed("probability") == pytest.approx(expected, rel=1e-10, abs=1e-14)


def test_probabilities_do_not_overflow_on_a_long_document():
    case = Case(["d " * 3000], 0, 5, 1)
    proposals, cover = case.proposals(), np.zeros(len(case.text.tokens) + 1)
    np.add.at(cover, proposals["first"], proposals["probability"])
    np.add.at(cover, proposals["last"] + 1, -proposals["probability"])
    assert np.cumsum(cover)[case.words[0]] == pytest.approx(1, abs=1e-6)


def test_the_gradient_is_the_slope_of_the_likelihood():
    case = Case(["c-a b"], 0, 0, 0.3)
    c, a, b = case.words[0]
    gold = [(c, c, 1), (a, b, 0)]
    gradient = Gradient(*(np.zeros_like(rows) for rows in case.rows))
    rows = [
        (1.0, 0.0, *span, case.places.index(span[:2]) if span[:2] in case.places else -1, 0, False)
        for span in gold
    ]
    add_gradient(np.array(rows, PROPOSAL), 1.0, gradient)
    add_gradient(case.proposals(), -1.0, gradient)
    for rows, slopes in zip(case.rows, gradient, strict=True):
        for cell in np.ndindex(rows.shape):
            values, kept = [], rows[cell]
            for step in (0.01, -0.01):
                rows[cell] = kept + step
                values.append(twin.log_likelihood(case.twin_scores(), gold))
            rows[cell] = kept
            assert slopes[cell] == pytest.approx((values[0] - values[1]) / 0.02, abs=1e-3)


@pytest.mark.parametrize("share", [0.0, 0.25])
def test_adagrad_moves_just_the_features_that_were_shown(share):
    count, dropout = 2000, Dropout(np.uint64(7), share)
    lists = FeatureLists(np.arange(count + 1, dtype=np.int32), np.arange(count, dtype=np.int32))
    shown, weights = np.zeros((2, count, ROLES), np.float32)
    sum_rows(lists, dropout, np.ones_like(weights), shown)
    assert shown.mean() == pytest.approx(1 - share, abs=0.03)
    slopes, squares = (
        np.linspace(1, 2, count, dtype=np.float32).repeat(ROLES).reshape(-1, ROLES),
        np.ones_like(weights),
    )
    apply_gradient(lists, dropout, slopes, 0.5, weights, squares)
    np.testing.assert_allclose(weights, shown * 0.5 * slopes / np.sqrt(1 + slopes**2), rtol=1e-5)
