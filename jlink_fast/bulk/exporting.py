"""The current state of a dataset, in any output format."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.bulk import current, names
from jlink_fast.bulk.dataset import Dataset, Manifest, PartFiles
from jlink_fast.bulk.parts import Origin, Part, checked_origin, keys_of, masked, open_part
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.document import BATCH_DOCUMENTS
from jlink_fast.formats.common.files import StrPath
from jlink_fast.formats.outputs import choose_writer, is_standard_output, open_table_writer, open_writer

logger = logging.getLogger(__name__)

_CONCEPT = ["type", "concept_id", "concept_name"]
COUNTS = pa.schema([*(schema.MENTIONS.field(name) for name in _CONCEPT), ("documents", pa.int64())])
_ROWS_BETWEEN_SUMS = 2_000_000

_Batch = tuple[pa.RecordBatch, pa.Table, np.ndarray]  # as a `Writer` takes them
_Progress = Callable[[str, int, int], None]


class Exported(NamedTuple):
    citations: int
    rows: int  # mentions or, with `counts`, concepts


class _Listed(NamedTuple):
    files: PartFiles
    origin: Origin


def export(
    dataset: StrPath,
    out: StrPath | None = None,
    *,
    format: str | None = None,
    counts: bool = False,
    partial: bool = False,
    corrections: StrPath | None = None,
    under: Iterable[str] | None = None,
    encoding: str | None = None,
    progress: _Progress | None = None,
) -> Exported:
    """Writes the mentions of each citation's current version to a file, or to standard output.

    With `counts`, it writes each concept's number of documents instead. A dataset with unfinished files is
    refused, unless `partial`. `corrections`, `encoding` and `under` are as in `load`, except that a
    correction adds no mention; those that could not be applied are logged. `progress` is told the stage, the
    parts done and their total.

    >>> report = jlink_fast.annotate_dump("data/example.xml", "dataset")
    >>> jlink_fast.export("dataset", "mentions.csv").citations
    3
    """
    needs_text = choose_writer(out, format).needs_text and not counts
    source, show = Dataset(dataset), progress or (lambda stage, done, total: None)
    manifest = _checked_manifest(source, out, needs_text)
    columns = schema.mentions_with(() if counts else manifest.options.get("columns", ()))
    listed, amender = _list_parts(source, partial), None
    if corrections is not None or under is not None:
        from jlink_fast.bulk.amending import Amender  # which needs the kernels, as a plain export does not

        amender = Amender(source, manifest, corrections, under, columns, encoding)

    def current_batches(masks: list[np.ndarray]) -> Iterator[_Batch]:
        for documents, mentions, document_rows in _current_batches(listed, masks, needs_text, columns, show):
            yield (
                documents,
                *(amender.amend(mentions, document_rows) if amender else (mentions, document_rows)),
            )

    inputs = [corrections] if corrections else []
    if counts:
        with open_table_writer(out, format, COUNTS, inputs=inputs) as table_writer:
            masks = current.current_rows(_histories(listed, show))
            table = _count_documents(current_batches(masks))
            table_writer.write_rows(table)
        rows = len(table)
    else:
        with open_writer(out, format, inputs=inputs, columns=columns) as writer:
            masks, rows = current.current_rows(_histories(listed, show)), 0
            for documents, mentions, document_rows in current_batches(masks):
                writer.write(documents, mentions, document_rows)
                rows += len(mentions)
    if amender:
        amender.report_what_needs_new_spans()
    return Exported(sum(int(mask.sum()) for mask in masks), rows)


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


def _list_parts(dataset: Dataset, partial: bool) -> list[_Listed]:
    """The parts to export, in the files' order. Reports anything that the export will lack."""
    if unfinished := list(dataset.unfinished().values()):
        finding = f"{dataset.folder}: unfinished input files: {len(unfinished):,}, such as {unfinished[0]}"
        if not partial:
            raise JLinkError(f"{finding}; run annotate again, or export what there is with --partial")
        logger.warning("%s", finding)
    listed, part_names = [], dataset.part_names()
    for name in [] if partial else dataset.names_without_citations():
        files = dataset.part(name)
        raise JLinkError(f"{files.citations}: missing; run annotate again, or delete {files.mentions} too")
    if not (part_names or partial):
        raise JLinkError(f"{dataset.folder}: unfinished, with no part so far; run annotate again")
    for files in map(dataset.part, part_names):
        listed.append(_Listed(files, checked_origin(files)))
    if gaps := names.missing_numbers(part_names):
        logger.warning(
            "%s: absent file numbers: %d, from %d on; their revisions and deletions are not applied",
            *(dataset.folder, sum(gap.stop - gap.start for gap in gaps), gaps[0].start),
        )
    if bad := [message for _, origin in listed for message in origin.bad_records]:
        logger.warning("%s: bad records left out: %d, such as %s", dataset.folder, len(bad), bad[0])
    return sorted(listed, key=lambda each: names.file_order(each.origin.source_file))


@contextmanager
def _reopen(listed: _Listed) -> Iterator[Part]:
    with open_part(listed.files) as part:
        if part.origin != listed.origin:
            raise JLinkError(f"{listed.files.citations}: replaced during the export; export again")
        yield part


def _histories(listed: list[_Listed], show: _Progress) -> Iterator[pa.Table]:
    for done, each in enumerate(listed):
        show("Finding the current citations", done, len(listed))
        with _reopen(each) as part:
            history = part.citations.read(current.COLUMNS)
        yield history


def _current_batches(
    listed: list[_Listed],
    masks: list[np.ndarray],
    needs_text: bool,
    mention_columns: pa.Schema,
    show: _Progress,
) -> Iterator[_Batch]:
    for done, (each, is_current) in enumerate(zip(listed, masks, strict=True)):
        show("Exporting", done, len(listed))
        if is_current.any():
            with _reopen(each) as part:
                yield from _batches_of_part(part, is_current, needs_text, mention_columns)


def _batches_of_part(
    part: Part, is_current: np.ndarray, needs_text: bool, mention_columns: pa.Schema
) -> Iterator[_Batch]:
    """Both tables are in the input's order, so they are read side by side."""
    key_columns = ["doc_id", "version"]
    current_keys = keys_of(part.citations.read(key_columns).filter(is_current))
    owners = pc.index_in(keys_of(part.mentions.read(key_columns)), current_keys)
    document_rows = owners.drop_null().to_numpy().astype(np.int64)
    mention_batches = masked(
        part.mentions.iter_batches(columns=mention_columns.names), owners.is_valid().to_numpy()
    )
    columns = [*key_columns, "title_end", *(["text"] if needs_text else [])]
    citation_batches = part.citations.iter_batches(
        BATCH_DOCUMENTS * (1 if needs_text else 32), columns=columns
    )
    pending, first = mention_columns.empty_table(), 0
    for citations in masked(citation_batches, is_current):
        start, end = np.searchsorted(document_rows, [first, first + len(citations)])
        while len(pending) < end - start:
            pending = pa.concat_tables([pending, pa.table(next(mention_batches))])
        documents = [
            citations[field.name] if field.name in columns else pa.nulls(len(citations), field.type)
            for field in schema.DOCUMENTS
        ]
        yield (
            pa.record_batch(documents, schema.DOCUMENTS),
            pending[: end - start],
            document_rows[start:end] - first,
        )
        pending, first = pending[end - start :], first + len(citations)


def _count_documents(batches: Iterable[_Batch]) -> pa.Table:
    """Each concept's number of documents, the commonest first. Unlinked mentions are not counted."""
    counted, rows_since_sum = [COUNTS.empty_table()], 0
    for _, mentions, document_rows in batches:
        pairs = mentions.select(_CONCEPT).append_column("row", pa.array(document_rows))
        distinct = pairs.filter(pairs["concept_id"].is_valid()).group_by([*_CONCEPT, "row"]).aggregate([])
        ones = distinct.select(_CONCEPT).append_column("documents", pa.repeat(1, len(distinct)))
        counted.append(ones)
        if (rows_since_sum := rows_since_sum + len(ones)) > _ROWS_BETWEEN_SUMS:
            counted, rows_since_sum = [_summed(counted)], 0
    return _summed(counted).sort_by(
        [("documents", "descending"), *((name, "ascending") for name in _CONCEPT)]
    )


def _summed(counted: list[pa.Table]) -> pa.Table:
    sums = pa.concat_tables(counted).group_by(_CONCEPT).aggregate([("documents", "sum")])
    return sums.select([*_CONCEPT, "documents_sum"]).rename_columns(COUNTS.names)
