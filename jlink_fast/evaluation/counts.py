"""Precision, recall and F1."""

from collections.abc import Set


def score_sets(gold: Set[object], predicted: Set[object]) -> dict[str, int | float]:
    """The counts and their ratios. A ratio with nothing to divide by is 0."""
    correct = len(gold & predicted)
    return {
        "tp": correct,
        "fp": len(predicted) - correct,
        "fn": len(gold) - correct,
        "precision": correct / max(len(predicted), 1),
        "recall": correct / max(len(gold), 1),
        "f1": 2 * correct / max(len(gold) + len(predicted), 1),
    }
