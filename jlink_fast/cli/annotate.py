"""`jlink-fast annotate`"""

import inspect
import sys
from typing import Annotated, Any

import typer

import jlink_fast
from jlink_fast.cli.dataset import annotate_dataset
from jlink_fast.cli.messages import say
from jlink_fast.cli.model_options import (
    AddedVocabularies,
    ReplacedVocabularies,
    Species,
    files_read,
    load_options,
)
from jlink_fast.cli.options import (
    Ancestors,
    CorrectionsFile,
    Encoding,
    ModelFolder,
    OutputFormat,
    PerDocument,
    Types,
    parse_ancestors,
    parse_names,
    parse_types,
)
from jlink_fast.cli.progress import ProgressDisplay
from jlink_fast.errors import UsageError
from jlink_fast.runtime.cores import default_threads


def annotate(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT...",
            help="PubMed, PMC, RIS, Web of Science, BioC, PubTator, tables or text: "
            "files, folders, or - for stdin.",
        ),
    ],
    out: Annotated[
        str | None,
        typer.Option(
            "-o",
            metavar="OUT",
            help="A .parquet, .jsonl, .tsv, .csv, .xlsx, .pubtator, .bioc.xml, .bioc.json or .html file, "
            "or FOLDER/ for a dataset that resumes. "
            "Default: a table on a terminal, TSV in a pipe.",
        ),
    ] = None,
    model: ModelFolder = None,
    types: Types = None,
    under: Ancestors = None,
    columns: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="Add columns to a table: sentence, sentence_index, section, human_gene_id, variant_gene_id, "
            "hgnc_id, ensembl_id, uniprot_id, mondo_id, chebi_id, unii_id, negated, negation_cue.",
        ),
    ] = None,
    per_document: PerDocument = False,
    relations: Annotated[
        bool,
        typer.Option(
            "--relations", help="Add relations to a dataset, PubTator, BioC or HTML. A table gets only them."
        ),
    ] = False,
    corrections: CorrectionsFile = None,
    min_score: Annotated[
        float | None, typer.Option(metavar="P", min=0, max=1, help="Keep only rows with at least this score.")
    ] = None,
    species: Species = None,
    vocab: AddedVocabularies = None,
    replace_vocab: ReplacedVocabularies = None,
    threads: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Default: every usable core.")
    ] = None,
    input_format: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FORMAT",
            help="pubmed, medline, abstracts, ris, wos, jats, bioc, pubtator, csv, tsv, excel, jsonl, "
            "parquet or text. Default: detected.",
        ),
    ] = None,
    output_format: OutputFormat = None,
    text_column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A table's texts; repeat it to join columns. Default: by heading."),
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="A table's ids. Default: by heading, or row numbers.")
    ] = None,
    encoding: Encoding = None,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="For a dataset: do share I of N, counting from 0.")
    ] = None,
    keep_text: Annotated[
        bool, typer.Option("--keep-text", help="For a dataset: store the text that the offsets index.")
    ] = False,
    forget_missing: Annotated[
        bool, typer.Option("--forget-missing", help="For a dataset: drop the inputs that no longer exist.")
    ] = False,
) -> None:
    """Find and link the mentions in documents."""
    from jlink_fast import schema
    from jlink_fast.cli.one_output import Run
    from jlink_fast.formats.common.options import read_options
    from jlink_fast.formats.documents.inputs import find_inputs
    from jlink_fast.formats.outputs import (
        choose_table_writer,
        choose_writer,
        is_folder,
        is_standard_output,
        open_table_writer,
        open_writer,
    )

    # The keyword arguments of `load` that were given.
    options: dict[str, Any] = {
        "types": parse_types(types),
        "min_score": min_score,
        "under": parse_ancestors(under),
        "columns": parse_names(columns, "--columns", "sentence,section"),
        "corrections": corrections,
    }
    options |= load_options(species, vocab, replace_vocab, encoding)
    options = {name: value for name, value in options.items() if value is not None}
    threads = threads or default_threads()
    if out and not is_standard_output(out) and is_folder(out):
        if output_format not in (None, "parquet"):
            raise UsageError(
                f"{out}: a dataset is always Parquet; leave out --to, and use 'export' afterwards"
            )
        if per_document:
            raise UsageError(f"{out}: a dataset holds mentions; give --per-document to 'export' afterwards")
        options |= {
            "model": model,
            "keep_text": keep_text or None,
            "relations": relations or None,
            "threads": threads,
            "format": input_format,
            "text_column": text_column,
            "id_column": id_column,
            "forget_missing": forget_missing,
        }
        annotate_dataset(sources, out, shard, options)
        return
    if shard is not None or keep_text or forget_missing:
        raise UsageError(
            "--shard, --keep-text and --forget-missing are for a dataset; name a folder, as in -o DATASET/"
        )
    # Wrong usage is reported before any fault in a file.
    more_columns = schema.checked_columns(options.get("columns"))
    if per_document and relations:
        raise UsageError("--per-document and --relations write different tables; choose one")
    writer_class = (choose_table_writer if per_document else choose_writer)(out, output_format)
    has_other_rows = per_document or (relations and not writer_class.needs_text)
    if (more_columns and has_other_rows) or (
        writer_class.needs_text and {*more_columns} - {*writer_class.shown_columns}
    ):
        raise UsageError(
            "only a table of mentions has --columns; leave the option out, or write such a table"
        )
    if relations and writer_class.shown_columns:
        options["columns"] = writer_class.shown_columns
    inputs = find_inputs(sources, input_format, read_options(encoding, text_column, id_column))
    # A bar would be drawn over the results.
    display = ProgressDisplay(hidden=is_standard_output(out) and sys.stdout.isatty())
    read_files = [file.path for file in inputs] + files_read(options)
    run = Run(inputs, lambda: jlink_fast.load(model, **options), threads, display, relations)
    if per_document:
        run.write_documents(lambda columns: open_table_writer(out, output_format, columns, inputs=read_files))
    elif has_other_rows:
        with open_table_writer(out, output_format, schema.RELATIONS, inputs=read_files) as table_writer:
            run.write_relations(table_writer)
    else:
        with open_writer(
            out, output_format, inputs=read_files, columns=schema.mentions_with(more_columns)
        ) as writer:
            run.write_mentions(writer)
    say(run.summary() if is_standard_output(out) else f"{run.summary()}, written to {out}")


def relations(**options: Any) -> None:
    """Find what documents say of their diseases, chemicals, genes and variants."""
    annotate(**options, relations=True)


# Typer reads a command's options from these two.
_NOT_OF_RELATIONS = ("columns", "per_document", "relations", "shard", "keep_text", "forget_missing")
relations.__annotations__ = annotate.__annotations__
relations.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [each for name, each in inspect.signature(annotate).parameters.items() if name not in _NOT_OF_RELATIONS]
)
