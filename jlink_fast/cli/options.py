"""Options that several commands share."""

from typing import Annotated

import typer

from jlink_fast.errors import UsageError

ModelFolder = Annotated[
    str | None,
    typer.Option("--model", metavar="DIR", help="A model's folder. Default: the model in the package."),
]
OutputFormat = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        help="parquet, jsonl, tsv, csv, xlsx, pubtator, bioc.xml, bioc.json or html. Default: OUT's ending.",
    ),
]
PerDocument = Annotated[
    bool,
    typer.Option("--per-document", help="Write a row for each document, with its concepts of each type."),
]
TableFile = Annotated[
    str | None,
    typer.Option("-o", metavar="OUT", help="A .parquet, .jsonl, .tsv, .csv or .xlsx file. Default: stdout."),
]
TableFormat = Annotated[
    str | None,
    typer.Option(
        "--to", metavar="FORMAT", help="parquet, jsonl, tsv, csv or xlsx. Default: OUT's ending, or tsv."
    ),
]
Types = Annotated[
    str | None,
    typer.Option(
        "--types",
        metavar="TYPES",
        help="As in Disease,Species, or all. Default: the model's default types.",
    ),
]
Ancestors = Annotated[
    list[str] | None,
    typer.Option("--under", metavar="ID", help="Keep only this concept and those below it. May be repeated."),
]
CorrectionsFile = Annotated[
    str | None,
    typer.Option(
        "--corrections", metavar="FILE", help="A table of texts to link, and texts or concepts to block."
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="Of your text files, as in cp1252. Default: UTF-8."),
]


def parse_names(option: str | None, flag: str, example: str) -> list[str] | None:
    """Names that are separated by commas."""
    if option is None:
        return None
    if names := [name.strip() for name in option.split(",") if name.strip()]:
        return names
    raise UsageError(f"{flag} names no {flag.strip('-s')}; write it as in {flag} {example}")


def parse_types(option: str | None) -> list[str] | None:
    return parse_names(option, "--types", "Disease,Chemical")


def parse_ancestors(options: list[str] | None) -> list[str] | None:
    return options or None  # some versions of Typer give an empty list for an absent option
