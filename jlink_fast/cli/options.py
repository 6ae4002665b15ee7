"""Options that several commands share."""

from typing import Annotated

import typer

ModelFolder = Annotated[
    str | None,
    typer.Option("--model", metavar="DIR", help="A model's folder. Default: the model in the package."),
]
