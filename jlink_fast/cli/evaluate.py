"""`jlink-fast evaluate`"""

import json
from typing import Annotated

import typer

from jlink_fast.cli.scores import format_scores


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="An annotated PubTator file.")],
    predicted: Annotated[str, typer.Argument(metavar="PREDICTED", help="A file that 'annotate' wrote.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with ratios from 0 to 1.")] = False,
) -> None:
    """Score predictions against an annotated corpus."""
    from jlink_fast import evaluation

    scores = evaluation.evaluate(gold, predicted)
    print(json.dumps(scores, indent=2) if as_json else format_scores(scores))
