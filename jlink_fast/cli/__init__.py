"""The `jlink-fast` command. Commands import NumPy, Arrow and Numba only when run, to keep `--help` quick."""

import gc
import os
import sys
from typing import Annotated, Any

import typer

from jlink_fast.cli import annotate, concepts, evaluate, explain, export, info, link, prepare, refresh, train
from jlink_fast.cli.messages import say, showing_log
from jlink_fast.cli.signals import cleaning_up_on_termination
from jlink_fast.errors import JLinkError, UsageError

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_SWITCH_SECONDS = 0.0003  # a thread that comes back from a kernel may wait this long for the GIL
# Click's UsageError, which lives in Click or in Typer's private copy of it, by Typer's version.
_ParserError: Any = typer.BadParameter.__base__

# Plain help: importing Rich for it would take longer than all the rest.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
_COMMANDS = (
    annotate.annotate,
    annotate.relations,
    export.export,
    train.train,
    refresh.refresh,
    evaluate.evaluate,
    link.link,
    explain.explain,
    concepts.concepts,
    info.info,
    prepare.prepare,
)
for _command in _COMMANDS:
    app.command()(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"jlink-fast {version('jlink-fast')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Find diseases, chemicals and genes in biomedical text, and link them to MeSH and NCBI Gene."""


def main(arguments: list[str] | None = None) -> None:
    # Typer expands wildcards, which Windows' shells leave alone, only if it reads `sys.argv` itself.
    is_empty = not (sys.argv[1:] if arguments is None else arguments)
    sys.exit(_run(["--help"] if is_empty else arguments))


def command() -> None:
    """Runs `main` as the whole process, which allows process-wide settings that save about a second."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # one allocator uses less memory than two
    sys.setswitchinterval(_SWITCH_SECONDS)
    sys.meta_path.insert(0, _WithoutPandas())
    try:
        with cleaning_up_on_termination():
            main()
    finally:
        gc.freeze()  # spares Python a full garbage collection on exit


class _WithoutPandas:
    """PyArrow imports pandas wherever it is installed, and no command needs it."""

    def find_spec(self, name: str, *_: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def _run(arguments: list[str] | None) -> int:
    try:
        with showing_log():
            status = app(arguments, prog_name="jlink-fast", standalone_mode=False)
        sys.stdout.flush()
        return status or 0
    except (KeyboardInterrupt, typer.Abort):
        return _INTERRUPTED
    except _ParserError as error:
        command_path = error.ctx.command_path if error.ctx else "jlink-fast"
        say(f"jlink-fast: {error.format_message().rstrip('.')}; see '{command_path} --help'")
        return 2
    except JLinkError as error:
        say(f"jlink-fast: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except MemoryError:
        say("jlink-fast: out of memory; use fewer --threads, or allow the process more memory")
        return 1
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            place = f"{error.filename}: " if error.filename else ""
            say(f"jlink-fast: {place}{error.strerror or error}")
        return 1
    finally:
        _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    """Python flushes standard output on exit, and would report a closed pipe or a full disk again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
