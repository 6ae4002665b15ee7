"""The current state of a dataset, in any output format."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.bulk import names
from jlink_fast.bulk.catalog import Entry
from jlink_fast.bulk.dataset import FORMAT_VERSION, Dataset, Manifest
from jlink_fast.bulk.migration import entries_of_format_1
from jlink_fast.bulk.parts import CITATIONS, damaged, is_sound
from jlink_fast.bulk.state import State
from jlink_fast.bulk.stored import Batch, Progress
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.formats.common.related import relations_of
from jlink_fast.formats.outputs import (
    choose_table_writer,
    choose_writer,
    is_standard_output,
    open_table_writer,
    open_writer,
)

logger = logging.getLogger(__name__)

_CONCEPT = ["type", "concept_id", "concept_name"]
COUNTS = pa.schema([*(schema.MENTIONS.field(name) for name in _CONCEPT), ("documents", pa.int64())])
_EDGE = schema.RELATIONS.names[2:9]  # the subject, the relation and the object
EDGES = pa.schema([*map(schema.RELATIONS.field, _EDGE), COUNTS.field("documents")])
_ROWS_BETWEEN_SUMS = 2_000_000
_DOCUMENT_COLUMNS = ("year", "source_file")


class Exported(NamedTuple):
    citations: int
    rows: int  # mentions, or else the relations, or the rows of `counts` or `per_document`


def export(
    dataset: StrPath,
    out: StrPath | None = None,
    *,
    format: str | None = None,
    counts: bool = False,
    per_document: bool = False,
    relations: bool = False,
    partial: bool = False,
    columns: str | Iterable[str] | None = None,
    corrections: StrPath | None = None,
    under: Iterable[str] | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Exported:
    """Writes the mentions of each citation's current version to a file, or to standard output.

    With `counts`, it writes each concept's number of documents instead, and with `per_document` a row for
    each citation. With `relations`, a table holds those, `counts` counts each subject, relation and object,
    and a format with texts holds them beside the mentions.

    A dataset with unfinished files is refused, unless `partial`. `columns` adds each
    document's "year" or "source_file". `corrections`, `encoding` and `under` are as in `load`, except that a
    correction adds no mention; those that could not be applied are logged. `progress` is told the stage, the
    steps done and their total.

    >>> report = jlink_fast.annotate_dump("data/example.xml", "dataset")
    >>> jlink_fast.export("dataset", "mentions.csv").citations
    3
    """
    if counts and per_document:
        raise UsageError("--counts and --per-document write different tables; choose one")
    if relations and (per_document or corrections is not None):
        raise UsageError(
            "--relations goes with neither --per-document nor --corrections; "
            "to correct relations, annotate into a new dataset with --corrections"
        )
    needs_text = (choose_table_writer if counts or per_document else choose_writer)(out, format).needs_text
    of_mentions = needs_text or not (counts or per_document or relations)
    added = _checked_columns(columns, has_room=not (needs_text or counts))
    source, show = Dataset(dataset), progress or (lambda stage, done, total: None)
    manifest = _checked_manifest(source, out, needs_text)
    if relations and not manifest.relations:
        raise UsageError(f"{source.folder}: has no relations; annotate into a new dataset with --relations")
    stored = schema.mentions_with(manifest.options.get("columns", ()) if of_mentions else ())
    entries, amender = _checked_entries(source, manifest, partial), None
    if corrections is not None or under is not None:
        from jlink_fast.bulk.amending import Amender  # which needs the kernels, as a plain export does not

        amender = Amender(source, manifest, corrections, under, stored, encoding)

    def batches(state: State, more: list[str]) -> Iterator[Batch]:
        for documents, mentions, rows in state.batches(stored, more, show):
            yield documents, *(amender.amend(mentions, rows) if amender else (mentions, rows))

    inputs = [corrections] if corrections else []

    def related(state: State) -> Iterator[tuple[pa.Table, np.ndarray]]:
        for documents, _, _ in state.batches(stored, [schema.RELATED.name], show):
            table, rows = relations_of(documents)
            for field in added:
                table = table.append_column(field, documents[field.name].take(rows))
            is_kept = amender.narrowed(table) if amender else np.ones(len(rows), np.bool_)
            yield table.filter(is_kept), rows[is_kept]

    if counts:
        with open_table_writer(out, format, EDGES if relations else COUNTS, inputs=inputs) as table_writer:
            state = State(source, entries, manifest.keep_text, show)
            found = related(state) if relations else (_linked(*batch[1:]) for batch in batches(state, []))
            table = _count_documents(found, table_writer.columns)
            table_writer.write_rows(table)
        rows = len(table)
    elif relations and not needs_text:
        with open_table_writer(out, format, pa.schema([*schema.RELATIONS, *added])) as table_writer:
            state, rows = State(source, entries, manifest.keep_text, show), 0
            for table, _ in related(state):
                table_writer.write_rows(table)
                rows += len(table)
    elif per_document:
        from jlink_fast.bulk.documents import DocumentRows  # which reads the model

        maker = DocumentRows(source, manifest, added)
        with open_table_writer(out, format, maker.columns, inputs=inputs) as table_writer:
            state = State(source, entries, manifest.keep_text, show)
            for batch in batches(state, maker.stored_columns):
                table_writer.write_rows(maker.rows(*batch))
        rows = state.documents
    else:
        with open_writer(out, format, inputs=inputs, columns=pa.schema([*stored, *added])) as writer:
            state, rows = State(source, entries, manifest.keep_text, show), 0
            more = [schema.RELATED.name] * relations
            for documents, mentions, document_rows in batches(state, ["text"] * needs_text + more):
                for field in added:
                    mentions = mentions.append_column(field, documents[field.name].take(document_rows))
                writer.write(documents.select(schema.DOCUMENTS.names + more), mentions, document_rows)
                rows += len(relations_of(documents)[1]) if relations else len(mentions)
    if amender:
        amender.report_what_needs_new_spans()
    return Exported(state.documents, rows)


def _checked_columns(columns: str | Iterable[str] | None, has_room: bool) -> list[pa.Field]:
    wanted = [columns] if isinstance(columns, str) else list(columns or ())
    for name in wanted:
        if name not in _DOCUMENT_COLUMNS:
            raise UsageError(
                f"export cannot add {name!r}; choose from {', '.join(_DOCUMENT_COLUMNS)}. "
                "Other columns are fixed when the dataset is made"
            )
        if not has_room:
            raise UsageError("only a table of mentions or of documents has --columns; leave the option out")
    return [CITATIONS.field(name) for name in dict.fromkeys(wanted)]


def _checked_manifest(dataset: Dataset, out: StrPath | None, needs_text: bool) -> Manifest:
    manifest = dataset.read_manifest()
    if manifest is None:
        raise JLinkError(
            f"{dataset.folder}: no dataset here; name a folder that 'annotate -o DATASET/' wrote"
        )
    if needs_text and not manifest.keep_text:
        raise UsageError(
            f"{dataset.folder}: has no texts, which this format holds; "
            "choose a table such as .parquet, or annotate into a new dataset with --keep-text"
        )
    if out is not None and not is_standard_output(out):
        folder, home = Path(out).resolve().parent, dataset.folder.resolve()
        if folder.is_relative_to(home) and folder != home:
            raise UsageError(f"{out}: would lie among the dataset's own files; write it elsewhere")
    return manifest


def _checked_entries(dataset: Dataset, manifest: Manifest, partial: bool) -> list[Entry]:
    """The inputs to export. Reports anything that the export will lack."""
    if unfinished := list(dataset.unfinished().values()):
        finding = (
            f"{dataset.folder}: unfinished input files: {len(unfinished):,}, such as {unfinished[0].path}"
        )
        if not partial:
            raise JLinkError(f"{finding}; run annotate again, or export what there is with --partial")
        logger.warning("%s", finding)
    if manifest.format_version < FORMAT_VERSION:  # an export changes nothing in the dataset
        entries = list(entries_of_format_1(dataset))
    else:
        with dataset.catalog() as catalog:
            entries = catalog.entries()
    if not (entries or partial):
        raise JLinkError(f"{dataset.folder}: unfinished, with no part so far; run annotate again")
    marks = {entry.part: entry.mark for entry in entries}
    for name in sorted(marks):
        if not is_sound(dataset.part(name), marks[name]):
            if not partial:
                raise damaged(dataset.part(name))
            logger.warning("%s", damaged(dataset.part(name)))
            del marks[name]
    entries = [entry for entry in entries if entry.part in marks]
    if gaps := names.missing_numbers(marks):
        logger.warning(
            "%s: absent file numbers: %d, from %d on; their revisions and deletions are not applied",
            *(dataset.folder, sum(gap.stop - gap.start for gap in gaps), gaps[0].start),
        )
    if bad := [message for entry in entries for message in entry.bad_records]:
        logger.warning("%s: bad records left out: %d, such as %s", dataset.folder, len(bad), bad[0])
    for name in [entry.name for entry in entries if not entry.is_complete]:
        logger.warning(
            "%s: an earlier release kept only the last document's mentions for each id; run annotate again",
            name,
        )
    return entries


def _linked(mentions: pa.Table, document_rows: np.ndarray) -> tuple[pa.Table, np.ndarray]:
    is_linked = np.array(mentions["concept_id"].is_valid(), np.bool_)
    return mentions.select(_CONCEPT).filter(is_linked), document_rows[is_linked]


def _count_documents(found: Iterable[tuple[pa.Table, np.ndarray]], columns: pa.Schema) -> pa.Table:
    """The number of documents for each value of the other columns, the commonest first."""
    counted, rows_since_sum, keys = [columns.empty_table()], 0, columns.names[:-1]
    for rows, document_rows in found:
        pairs = rows.select(keys).append_column("row", pa.array(document_rows))
        distinct = pairs.group_by([*keys, "row"]).aggregate([])
        ones = distinct.select(keys).append_column("documents", pa.repeat(1, len(distinct)))
        counted.append(ones)
        if (rows_since_sum := rows_since_sum + len(ones)) > _ROWS_BETWEEN_SUMS:
            counted, rows_since_sum = [_summed(counted)], 0
    return _summed(counted).sort_by([("documents", "descending"), *((name, "ascending") for name in keys)])


def _summed(counted: list[pa.Table]) -> pa.Table:
    *keys, total = counted[0].column_names
    sums = pa.concat_tables(counted).group_by(keys).aggregate([(total, "sum")])
    return sums.select([*keys, f"{total}_sum"]).rename_columns([*keys, total])
