"""Scoring predictions against an annotated corpus."""

from jlink_fast.evaluation.scoring import Scores, evaluate

__all__ = ["Scores", "evaluate"]
