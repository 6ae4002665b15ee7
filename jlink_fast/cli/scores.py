"""Evaluation scores as lines of text."""

from typing import TYPE_CHECKING

from jlink_fast.cli.messages import printable

if TYPE_CHECKING:
    from jlink_fast.evaluation import Scores


def format_scores(scores: "Scores") -> str:
    """Aligned columns, the same on a terminal and in a pipe. Ratios are percentages."""
    rows: list[tuple[str, ...]] = [("Type", "Level", "Precision", "Recall", "F1", "TP", "FP", "FN")]
    for entity_type, levels in scores.items():
        for level in ("recognition", "linking"):
            ratios = (f"{100 * levels[level][name]:.1f}" for name in ("precision", "recall", "f1"))
            counts = (str(levels[level][name]) for name in ("tp", "fp", "fn"))
            rows.append((printable(entity_type), level, *ratios, *counts))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    line = "  ".join(f"{{:{'<' if column < 2 else '>'}{width}}}" for column, width in enumerate(widths))
    return "\n".join(line.format(*row) for row in rows)
