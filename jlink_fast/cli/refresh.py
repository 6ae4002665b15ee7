"""`jlink-fast refresh`"""

import time
from typing import Annotated

import typer

import jlink_fast
from jlink_fast.cli.messages import say
from jlink_fast.cli.options import ModelFolder
from jlink_fast.cli.progress import ProgressDisplay


def refresh(
    out: Annotated[str, typer.Option("-o", metavar="DIR", help="The folder for the model.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="MeSH's desc and supp, NCBI's gene_info and gene_history, cellosaurus.obo.",
        ),
    ] = None,
    download: Annotated[
        bool, typer.Option("--download", help="Fetch the current files from their makers.")
    ] = False,
    model: ModelFolder = None,
) -> None:
    """Write a model with newer vocabularies, without training."""
    from jlink_fast.model.store import check_destination

    check_destination(out)
    started = time.monotonic()
    with ProgressDisplay() as display:
        refreshed = jlink_fast.refresh(files or (), download, model, progress=display.show)
    refreshed.save(out)
    say(f"Refreshed ({time.monotonic() - started:.0f} s), written to {out}; use it with --model {out}")
