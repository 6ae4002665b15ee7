"""`jlink-fast evaluate`"""

import json
from typing import Annotated, Any

import typer

from jlink_fast.cli.scores import format_errors, format_scores


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="A PubTator or BioC corpus, or a gene list.")],
    predicted: Annotated[str, typer.Argument(metavar="PREDICTED", help="A file that 'annotate' wrote.")],
    species: Annotated[
        int | None,
        typer.Option(metavar="TAXON", min=1, help="Count only this species' genes: 9606 is human."),
    ] = None,
    genes: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A gene_info file that tells --species which ids count."),
    ] = None,
    retired_ids: Annotated[
        str | None, typer.Option(metavar="FILE", help="NCBI's gene_history, to update both sides' gene ids.")
    ] = None,
    errors: Annotated[
        bool, typer.Option("--errors", help="List misses, false alarms and wrong links instead of scores.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with ratios from 0 to 1.")] = False,
) -> None:
    """Score predictions against an annotated corpus."""
    from jlink_fast import evaluation

    options: dict[str, Any] = {"species": species, "genes": genes, "retired_ids": retired_ids}
    if errors:
        rows = evaluation.evaluate(gold, predicted, errors=True, **options).to_pylist()
        print(json.dumps(rows, indent=2) if as_json else "\n".join(format_errors(rows)))
    else:
        scores = evaluation.evaluate(gold, predicted, errors=False, **options)
        print(json.dumps(scores, indent=2) if as_json else format_scores(scores))
