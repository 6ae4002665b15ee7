"""What every benchmark shares: its options, and its tables."""

import argparse
import os
from collections.abc import Iterable, Sequence
from pathlib import Path


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    folder = os.environ.get("JLINK_DATA", "build/data")
    parser.add_argument(
        "--data", type=Path, default=folder, help="the public data's folder; default: JLINK_DATA"
    )
    return parser


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, with one decimal."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (
            "" if cell is None else f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row
        )
        print(f"| {' | '.join(cells)} |", flush=True)


def percentages(scores: dict[str, float]) -> list[float]:
    return [100 * scores[name] for name in ("precision", "recall", "f1")]
