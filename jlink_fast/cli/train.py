"""`jlink-fast train`"""

import os
import time
from itertools import chain
from typing import Annotated

import typer

import jlink_fast
from jlink_fast.cli.messages import say
from jlink_fast.cli.progress import ProgressDisplay
from jlink_fast.cli.scores import format_scores
from jlink_fast.errors import UsageError


def train(
    corpora: Annotated[list[str], typer.Argument(metavar="CORPUS...", help="Annotated PubTator files.")],
    vocab: Annotated[
        list[str],
        typer.Option(
            metavar="TYPE=FILE",
            help="A type to learn, and a CTD file or a table of id, name and synonyms. May be repeated.",
        ),
    ],
    out: Annotated[str, typer.Option("-o", metavar="DIR", help="The folder for the model.")],
    dev: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="A held-out corpus to score the model on.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same model.")] = 0,
) -> None:
    """Train a model on annotated corpora."""
    vocabularies = _parse_vocabularies(vocab)

    from jlink_fast.formats.files import check_readable
    from jlink_fast.model.store import check_destination

    for path in chain(corpora, *vocabularies.values(), [] if dev is None else [dev]):
        check_readable(path)
    check_destination(out)
    started = time.monotonic()
    with ProgressDisplay() as display:
        model = jlink_fast.train(corpora, vocab=vocabularies, dev=dev, seed=seed, progress=display.show)
    model.save(out)
    if scores := model.info()["development"]:
        print(format_scores(scores), flush=True)
    say(f"Trained {', '.join(vocabularies)} ({time.monotonic() - started:.0f} s), written to {out}")


def _parse_vocabularies(options: list[str]) -> dict[str, list[str]]:
    vocabularies: dict[str, list[str]] = {}
    for option in options:
        entity_type, _, path = option.partition("=")
        if not (entity_type.strip() and path):
            raise UsageError(f"--vocab {option}: write TYPE=FILE, as in --vocab Disease=diseases.tsv")
        # Shells leave a ~ after "=" as it is.
        vocabularies.setdefault(entity_type.strip(), []).append(os.path.expanduser(path))  # noqa: PTH111
    return vocabularies
