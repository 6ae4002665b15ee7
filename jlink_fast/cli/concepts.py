"""`jlink-fast concepts`"""

from typing import Annotated

import typer

from jlink_fast.cli.messages import counted, say
from jlink_fast.cli.model_options import AddedVocabularies, ReplacedVocabularies, files_read, load_options
from jlink_fast.cli.options import Ancestors, Encoding, ModelFolder, TableFile, TableFormat, parse_ancestors


def concepts(
    entity_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="Default: every type of the model.")
    ] = None,
    under: Ancestors = None,
    out: TableFile = None,
    output_format: TableFormat = None,
    model: ModelFolder = None,
    vocab: AddedVocabularies = None,
    replace_vocab: ReplacedVocabularies = None,
    encoding: Encoding = None,
) -> None:
    """List a model's concepts, with their synonyms, parents and ids in other databases."""
    from jlink_fast.annotator import list_concepts, read_extended_model
    from jlink_fast.formats.outputs import is_standard_output, open_table_writer
    from jlink_fast.refining.concepts import CONCEPTS

    options = load_options(None, vocab, replace_vocab, encoding)
    with open_table_writer(out, output_format, CONCEPTS, inputs=files_read(options)) as writer:
        # Not through `load`, which would build the model's index for nothing.
        extended = read_extended_model(model, options["vocab"], options["replace_vocab"], encoding)
        table = list_concepts(extended, entity_type, parse_ancestors(under))
        writer.write_rows(table)
    if not is_standard_output(out):
        say(f"{counted(len(table), 'concept')}, written to {out}")
