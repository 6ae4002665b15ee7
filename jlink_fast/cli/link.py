"""`jlink-fast link`"""

import sys
from typing import Annotated

import typer

import jlink_fast
from jlink_fast.cli.messages import printable
from jlink_fast.cli.model_options import AddedVocabularies, ReplacedVocabularies, Species, load_options
from jlink_fast.cli.options import CorrectionsFile, Encoding, ModelFolder, Types, parse_types


def link(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help="Names, or - for one a line on stdin.")
    ],
    entity_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="Look only among this type's concepts.")
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="N", min=1, help="How many concepts to give for each name.")
    ] = 1,
    types: Types = None,
    corrections: CorrectionsFile = None,
    model: ModelFolder = None,
    species: Species = None,
    vocab: AddedVocabularies = None,
    replace_vocab: ReplacedVocabularies = None,
    encoding: Encoding = None,
) -> None:
    """Map names to concepts, without recognition."""
    options = load_options(species, vocab, replace_vocab, encoding)
    options |= {"types": parse_types(types), "corrections": corrections}
    if names == ["-"]:
        from jlink_fast.formats.common.detection import open_as_utf8
        from jlink_fast.formats.common.files import numbered_lines

        with open_as_utf8("-", encoding) as stream:
            names = [line for _, line in numbered_lines(stream, "standard input")]
    links = jlink_fast.load(model, **options).link(names, entity_type, top=top).drop_columns("position")
    rows = [links.column_names, *([_cell(value) for value in row.values()] for row in links.to_pylist())]
    if not sys.stdout.isatty():
        _write_tsv(rows[0], rows[1:])
        return
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _write_tsv(header: list[str], rows: list[list[str]]) -> None:
    import pyarrow as pa

    from jlink_fast.formats.outputs import open_table_writer

    columns = pa.schema([(name, pa.string()) for name in header])
    with open_table_writer(None, "tsv", columns) as writer:
        writer.write_rows(pa.table([[row[n] for row in rows] for n in range(len(header))], schema=columns))


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)
