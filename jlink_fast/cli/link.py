"""`jlink-fast link`"""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import jlink_fast
from jlink_fast.cli.messages import counted, printable, say
from jlink_fast.cli.model_options import (
    AddedVocabularies,
    ReplacedVocabularies,
    Species,
    files_read,
    load_options,
)
from jlink_fast.cli.options import (
    CorrectionsFile,
    Encoding,
    ModelFolder,
    TableFile,
    TableFormat,
    Types,
    parse_types,
)

if TYPE_CHECKING:
    import pyarrow as pa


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
    out: TableFile = None,
    output_format: TableFormat = None,
    types: Types = None,
    corrections: CorrectionsFile = None,
    model: ModelFolder = None,
    species: Species = None,
    vocab: AddedVocabularies = None,
    replace_vocab: ReplacedVocabularies = None,
    encoding: Encoding = None,
) -> None:
    """Map names to concepts, without recognition."""
    from jlink_fast.formats.common.detection import open_as_utf8
    from jlink_fast.formats.common.files import numbered_lines
    from jlink_fast.formats.outputs import is_standard_output, open_table_writer
    from jlink_fast.questions import LINKS

    options = load_options(species, vocab, replace_vocab, encoding)
    options |= {"types": parse_types(types), "corrections": corrections}
    columns = LINKS.remove(LINKS.get_field_index("position"))

    def find_links() -> "pa.Table":
        given = names
        if names == ["-"]:
            with open_as_utf8("-", encoding) as stream:
                given = [line for _, line in numbered_lines(stream, "standard input")]
        return jlink_fast.load(model, **options).link(given, entity_type, top=top).select(columns.names)

    if is_standard_output(out) and output_format is None and sys.stdout.isatty():
        _print_aligned(find_links())
        return
    with open_table_writer(out, output_format, columns, inputs=files_read(options)) as writer:
        writer.write_rows(links := find_links())
    if not is_standard_output(out):
        say(f"{counted(len(links), 'row')}, written to {out}")


def _print_aligned(links: "pa.Table") -> None:
    rows = [links.column_names, *([_cell(value) for value in row.values()] for row in links.to_pylist())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else printable(str(value))
