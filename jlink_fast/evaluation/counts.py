"""Precision, recall and F1."""

from collections.abc import Set


def score_sets(gold: Set[object], predicted: Set[object]) -> dict[str, int | float]:
    return score_counts(len(gold & predicted), len(gold), len(predicted))


def score_counts(correct: int, gold: int, predicted: int) -> dict[str, int | float]:
    """The counts and their ratios. A ratio with nothing to divide by is 0."""
    return {
        "tp": correct,
        "fp": predicted - correct,
        "fn": gold - correct,
        "precision": correct / max(predicted, 1),
        "recall": correct / max(gold, 1),
        "f1": 2 * correct / max(gold + predicted, 1),
    }
