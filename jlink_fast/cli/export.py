"""`jlink-fast export`"""

import sys
import time
from typing import Annotated

import typer

import jlink_fast
from jlink_fast.cli.messages import counted, say
from jlink_fast.cli.options import (
    Ancestors,
    CorrectionsFile,
    Encoding,
    OutputFormat,
    PerDocument,
    parse_ancestors,
    parse_names,
)
from jlink_fast.cli.progress import ProgressDisplay


def export(
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="A folder that 'annotate' wrote.")],
    out: Annotated[
        str | None,
        typer.Option("-o", metavar="OUT", help="A file, as for 'annotate'. Default: standard output."),
    ] = None,
    output_format: OutputFormat = None,
    counts: Annotated[
        bool, typer.Option("--counts", help="Write each concept's number of documents, not the mentions.")
    ] = False,
    per_document: PerDocument = False,
    relations: Annotated[
        bool, typer.Option("--relations", help="Write the relations; with --counts, as a list of edges.")
    ] = False,
    partial: Annotated[
        bool, typer.Option("--partial", help="Export even if some input files are unfinished.")
    ] = False,
    columns: Annotated[
        str | None, typer.Option(metavar="NAMES", help="Add each document's year or source_file to a table.")
    ] = None,
    under: Ancestors = None,
    corrections: CorrectionsFile = None,
    encoding: Encoding = None,
) -> None:
    """Write the current state of an annotated dump."""
    from jlink_fast.formats.outputs import is_standard_output

    started = time.monotonic()
    with ProgressDisplay(hidden=is_standard_output(out) and sys.stdout.isatty()) as display:
        exported = jlink_fast.export(
            dataset,
            out,
            format=output_format,
            counts=counts,
            per_document=per_document,
            relations=relations,
            partial=partial,
            columns=parse_names(columns, "--columns", "year,source_file"),
            corrections=corrections,
            encoding=encoding,
            under=parse_ancestors(under),
            progress=display.show,
        )
    noun = ("edge" if counts else "relation") if relations else ("concept" if counts else "mention")
    rows = "" if per_document else f"{counted(exported.rows, noun)} in "
    summary = f"{rows}{counted(exported.citations, 'citation')} ({time.monotonic() - started:.1f} s)"
    say(summary if is_standard_output(out) else f"{summary}, written to {out}")
