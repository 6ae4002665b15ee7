"""The options that change what a loaded model knows."""

import os
from itertools import chain
from typing import Annotated, Any

import typer

from jlink_fast.errors import UsageError

Species = Annotated[
    int | None,
    typer.Option(metavar="TAXON", min=1, help="Take every gene to be of this species, as in 10090 for mice."),
]
AddedVocabularies = Annotated[
    list[str] | None,
    typer.Option("--vocab", metavar="TYPE=FILE", help="Add names to a type, or add a type. May be repeated."),
]
ReplacedVocabularies = Annotated[
    list[str] | None,
    typer.Option("--replace-vocab", metavar="TYPE=FILE", help="Replace a type's names. May be repeated."),
]


def load_options(
    species: int | None, vocab: list[str] | None, replace_vocab: list[str] | None, encoding: str | None
) -> dict[str, Any]:
    """The options as keyword arguments of `load`."""
    return {
        "species": species,
        "vocab": parse_vocabularies(vocab or [], "--vocab"),
        "replace_vocab": parse_vocabularies(replace_vocab or [], "--replace-vocab"),
        "encoding": encoding,
    }


def files_read(options: dict[str, Any]) -> list[str]:
    """The user's tables among the keyword arguments of `load`, which no output may replace."""
    vocabularies = [*options["vocab"].values(), *options["replace_vocab"].values()]
    return list(filter(None, chain([options.get("corrections")], *vocabularies)))


def parse_vocabularies(options: list[str], flag: str) -> dict[str, list[str]]:
    vocabularies: dict[str, list[str]] = {}
    for option in options:
        entity_type, _, path = option.partition("=")
        if not (entity_type.strip() and path):
            raise UsageError(f"{flag} {option}: write TYPE=FILE, as in {flag} Disease=diseases.tsv")
        # Shells leave a ~ after "=" as it is.
        vocabularies.setdefault(entity_type.strip(), []).append(os.path.expanduser(path))  # noqa: PTH111
    return vocabularies
