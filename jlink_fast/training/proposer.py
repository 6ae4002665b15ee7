"""Learning the proposer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jlink_fast.lattice.propose import PROPOSAL, ROLES, propose, unshared_rows
from jlink_fast.lexicon.dictionary import look_up_words
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.matches import Findings
from jlink_fast.model.grounding import find_matches
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.templates.known_name import describe_matches, describe_tokens, place_matches
from jlink_fast.templates.word import describe_words
from jlink_fast.training.adagrad import (
    Dropout,
    FeatureLists,
    Gradient,
    add_gradient,
    apply_gradient,
    sum_by_word,
    sum_rows,
)
from jlink_fast.training.gold import GoldDocument
from jlink_fast.training.numbering import FeatureNumbering
from jlink_fast.training.schedule import visiting_orders
from jlink_fast.training.settings import Settings

_NO_DROPOUT = Dropout(np.uint64(0), 0.0)
_INITIAL_SQUARES = 0.1


class ProposerExample(NamedTuple):
    document: GoldDocument
    findings: Findings
    words: FeatureLists
    tokens: FeatureLists
    matches: FeatureLists
    gold: np.ndarray  # proposals of probability 1


def describe_document(document: GoldDocument, index: Index, numbering: FeatureNumbering) -> ProposerExample:
    text, dictionary = document.text, index.dictionary
    look_up_words(text, 0, dictionary, index.terms)
    findings = find_matches(text, dictionary)
    match_at = {place: number for number, place in enumerate(findings.matches[["first", "last"]].tolist())}
    gold = [
        (
            1.0,
            0.0,
            mention.first,
            mention.last,
            mention.type,
            match_at.get((mention.first, mention.last), MISSING),
            0,
            False,
        )
        for mention in document.mentions
    ]
    (placed, rows), ends = place_matches(text, findings), np.empty(len(dictionary.types), np.int64)
    return ProposerExample(
        document,
        findings,
        numbering.describe(describe_words, len(text.words), text, text, dictionary, index.terms, 0),
        numbering.describe(describe_tokens, len(text.tokens), text, dictionary, findings, ends),
        numbering.describe(
            describe_matches,
            len(findings.matches),
            text,
            text,
            dictionary,
            index.terms,
            findings,
            placed.take(rows),
        ),
        np.array(gold, PROPOSAL),
    )


def propose_for(
    example: ProposerExample,
    weights: np.ndarray,
    settings: Settings,
    dropout: Dropout = _NO_DROPOUT,
    free: np.ndarray | None = None,
) -> np.ndarray:
    text = example.document.text
    word_rows, match_rows = _zero_rows(example.words, weights), _zero_rows(example.matches, weights)
    sum_rows(example.words, dropout, weights, word_rows)
    token_rows = word_rows.take(text.tokens["word"], axis=0)
    sum_rows(example.tokens, dropout, weights, token_rows)
    sum_rows(example.matches, dropout, weights, match_rows)
    rows = unshared_rows(token_rows, match_rows)
    return propose(text, example.findings, rows, settings.rules.thresholds.min_span_score, free)


def fit_proposer(
    examples: Sequence[ProposerExample],
    features: int,
    settings: Settings,
    random: np.random.Generator,
    advance: Callable[[float], None],
) -> np.ndarray:
    """The weights, averaged over the later epochs. `advance` is told each share of the work done."""
    weights = np.zeros((features, len(examples[0].document.types) * ROLES), np.float32)
    squares, average = np.full_like(weights, _INITIAL_SQUARES), np.zeros_like(weights)
    epochs = settings.proposer_epochs
    visits = np.array([example.document.weight for example in examples])
    for epoch, order in enumerate(visiting_orders(visits, epochs, settings.min_steps, random)):
        for number in order:
            dropout = Dropout(random.integers(2**63, dtype=np.uint64), settings.dropout)
            _step(examples[number], dropout, settings, weights, squares)
        if epoch >= epochs // 2:
            average += weights
        advance(1 / epochs)
    # Every feature is shown from now on, so each has to weigh less.
    return average * np.float32((1 - settings.dropout) / (epochs - epochs // 2))


def _step(
    example: ProposerExample, dropout: Dropout, settings: Settings, weights: np.ndarray, squares: np.ndarray
) -> None:
    rate = settings.proposer_rate
    gradient = Gradient(_zero_rows(example.tokens, weights), _zero_rows(example.matches, weights))
    add_gradient(example.gold, 1.0, gradient)
    add_gradient(propose_for(example, weights, settings, dropout, example.document.free), -1.0, gradient)
    word_gradient = _zero_rows(example.words, weights)
    sum_by_word(example.document.text.tokens, gradient.tokens, word_gradient)
    apply_gradient(example.words, dropout, word_gradient, rate, weights, squares)
    apply_gradient(example.tokens, dropout, gradient.tokens, rate, weights, squares)
    apply_gradient(example.matches, dropout, gradient.matches, rate, weights, squares)


def _zero_rows(lists: FeatureLists, weights: np.ndarray) -> np.ndarray:
    return np.zeros((len(lists.starts) - 1, weights.shape[1]), np.float32)
