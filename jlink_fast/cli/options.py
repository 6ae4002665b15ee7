"""Options that several commands share."""

from typing import Annotated

import typer

ModelFolder = Annotated[
    str | None,
    typer.Option("--model", metavar="DIR", help="A model's folder. Default: the model in the package."),
]
OutputFormat = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        help="parquet, jsonl, tsv, csv, pubtator, bioc.xml, bioc.json or html. Default: OUT's ending.",
    ),
]
