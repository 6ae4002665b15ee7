"""`jlink-fast train`"""

import os
import time
from itertools import chain, filterfalse
from typing import Annotated, Any

import typer

import jlink_fast
from jlink_fast.cli.messages import say
from jlink_fast.cli.model_options import parse_vocabularies
from jlink_fast.cli.progress import ProgressDisplay
from jlink_fast.cli.scores import format_scores
from jlink_fast.errors import UsageError


def _files(what: str) -> Any:
    return typer.Option(metavar="FILE", help=f"{what} May be repeated.")


def train(
    corpora: Annotated[
        list[str], typer.Argument(metavar="CORPUS...", help="Annotated PubTator or BioC files.")
    ],
    out: Annotated[str, typer.Option("-o", metavar="DIR", help="The folder for the model.")],
    vocab: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TYPE=FILE",
            help="A type to learn, and its vocabulary; HGVS for variants. May be repeated.",
        ),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Train on from a model's folder, or from default: correct it, or add a type.",
        ),
    ] = None,
    dev: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="A held-out corpus to score the model on.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same model.")] = 0,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Read a corpus's type as one of the model's. May be repeated."),
    ] = None,
    annotates: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CORPUS=TYPES", help="The types that a corpus is evidence about. Default: those in it."
        ),
    ] = None,
    weight: Annotated[
        list[str] | None,
        typer.Option(metavar="CORPUS=W", help="How much a corpus counts. Default: 1. May be repeated."),
    ] = None,
    learner: Annotated[
        str | None, typer.Option(metavar="NAME", help="samplerank (the default) or mira.")
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="paper", help="Only the J-Link paper's templates and settings.")
    ] = None,
    go: Annotated[list[str] | None, _files("Genes' GO terms.")] = None,
    interactions: Annotated[list[str] | None, _files("Pairs of genes that interact.")] = None,
    tissues: Annotated[list[str] | None, _files("Genes' tissues.")] = None,
    retired_ids: Annotated[list[str] | None, _files("Retired gene ids with their successors.")] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of the vocabularies, as in cp1252. Default: UTF-8.")
    ] = None,
) -> None:
    """Train a model on annotated corpora."""
    if not vocab and start is None:
        raise UsageError("no type to learn is given; add --vocab TYPE=FILE, or --start MODEL to train on")
    vocabularies = parse_vocabularies(vocab or [], "--vocab")
    names = dict(
        _pair(option, "--rename", "OLD=NEW, as in SpecificDisease=Disease") for option in rename or []
    )
    stated = (
        _pair(option, "--annotates", "CORPUS=TYPES, as in a.txt=Disease,Gene") for option in annotates or []
    )
    types = {os.path.expanduser(corpus): [name.strip() for name in own.split(",")] for corpus, own in stated}  # noqa: PTH111
    weights = dict(map(_parse_weight, weight or []))
    files = {"go": go, "interactions": interactions, "tissues": tissues, "retired_ids": retired_ids}
    knowledge = {kind: paths for kind, paths in files.items() if paths}

    from jlink_fast.formats.common.files import check_readable
    from jlink_fast.lexicon.readers.vocabularies import split_prefixes
    from jlink_fast.model.extension import is_grammar
    from jlink_fast.model.store import check_destination

    vocabulary_files = filterfalse(is_grammar, chain(*vocabularies.values()))
    for path in chain(corpora, vocabulary_files, *knowledge.values(), [] if dev is None else [dev]):
        check_readable(split_prefixes(path)[0])
    check_destination(out)
    started = time.monotonic()
    with ProgressDisplay() as display:
        model = jlink_fast.train(
            corpora,
            vocab=vocabularies,
            start=start,
            dev=dev,
            seed=seed,
            knowledge=knowledge,
            rename=names,
            annotates=types,
            weights=weights,
            learner=learner,
            preset=preset,
            encoding=encoding,
            progress=display.show,
        )
    model.save(out)
    if scores := model.info()["development"]:
        print(format_scores(scores), flush=True)
    trained = ", ".join(vocabularies) if start is None else f"on from {start}"
    say(f"Trained {trained} ({time.monotonic() - started:.0f} s), written to {out}")


def _parse_weight(option: str) -> tuple[str, float]:
    form = "CORPUS=W, as in a.txt=0.5"
    corpus, weight = _pair(option, "--weight", form)
    try:
        return os.path.expanduser(corpus), float(weight)  # noqa: PTH111
    except ValueError:
        raise UsageError(f"--weight {option}: write {form}") from None


def _pair(option: str, flag: str, form: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in option.rpartition("="))
    if not (left and right):
        raise UsageError(f"{flag} {option}: write {form}")
    return left, right
