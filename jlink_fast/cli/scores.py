"""Evaluation scores and errors as lines of text."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from jlink_fast.cli.messages import printable

if TYPE_CHECKING:
    from jlink_fast.evaluation import Scores

_LEVELS = ("recognition", "linking", "instance")


def format_scores(scores: "Scores") -> str:
    """Aligned columns, the same on a terminal and in a pipe. Ratios are percentages."""
    rows: list[tuple[str, ...]] = [("Type", "Level", "Precision", "Recall", "F1", "TP", "FP", "FN")]
    for entity_type, levels in scores.items():
        for level in sorted(
            levels, key=lambda name: _LEVELS.index(name) if name in _LEVELS else len(_LEVELS)
        ):
            ratios = (f"{100 * levels[level][name]:.1f}" for name in ("precision", "recall", "f1"))
            counts = (str(levels[level][name]) for name in ("tp", "fp", "fn"))
            rows.append((printable(entity_type), level, *ratios, *counts))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    line = "  ".join(f"{{:{'<' if column < 2 else '>'}{width}}}" for column, width in enumerate(widths))
    return "\n".join(line.format(*row) for row in rows)


def format_errors(errors: Iterable[dict[str, Any]]) -> Iterator[str]:
    """A tab-separated line for each, with the mention in double brackets."""
    from jlink_fast.formats.writers.delimited import TsvWriter

    yield "Document\tSpan\tType\tError\tGold\tPredicted\tContext"
    for row in errors:
        span = "" if row["start_char"] is None else f"{row['start_char']}-{row['end_char']}"
        ids = ("|".join(row[side]) for side in ("gold_ids", "predicted_ids"))
        context = f"{row['before']}[[{row['text']}]]{row['after']}"
        cells = row["doc_id"], span, row["type"], row["error"], *ids, context
        yield "\t".join(TsvWriter.cell(printable(cell)) or "-" for cell in cells)
