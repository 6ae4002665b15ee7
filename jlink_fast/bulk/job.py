"""Bringing one large input, or a group of small ones, up to date."""

import logging
import secrets
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.annotator import Annotator, annotate_batches, columns_of
from jlink_fast.atomic import scratch_folder
from jlink_fast.bulk import checksums, names
from jlink_fast.bulk.catalog import DETAILS, Entry, text_digests
from jlink_fast.bulk.dataset import Dataset, Manifest, Note
from jlink_fast.bulk.matching import Holdings
from jlink_fast.bulk.parts import PartFiles, drop_mentions_of_repeats, files_in, writing_part
from jlink_fast.bulk.planning import Input
from jlink_fast.bulk.report import Report
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.document import RECORDS, BadRecord, Document, to_batches
from jlink_fast.formats.common.options import ReadOptions
from jlink_fast.formats.documents.inputs import InputFile, inspect_input, may_have_passages, read_records

logger = logging.getLogger(__name__)

MOST_BAD_RECORDS = 100
# Documents and characters. Each batch holds the GIL for about the same time, so it fills a whole slice.
_BATCH_SIZES = 5000, 2_800_000
# A part costs as much as annotating dozens of abstracts, so small inputs share one.
_GROUP_FILES, _GROUP_BYTES = 1000, 4_000_000


class Run(NamedTuple):
    """What the jobs of one run share."""

    dataset: Dataset
    annotator: Annotator
    manifest: Manifest
    holdings: Holdings
    checksums: checksums.Checksums
    stopping: Event


def grouped(inputs: list[Input]) -> list[list[Input]]:
    groups: list[list[Input]] = []
    room = -1
    for each in inputs:
        size = _GROUP_BYTES + 1 if names.nlm_stem(each.name) else each.size
        if size > room or len(groups[-1]) == _GROUP_FILES:
            groups.append([])
            room = _GROUP_BYTES
        groups[-1].append(each)
        room -= size
    return groups


@dataclass
class _Reading:
    """An input on its way into a part."""

    input: Input
    file: InputFile
    options: dict[str, Any]
    stamp: str
    md5: str
    records: int = 0
    bad_records: list[str] = field(default_factory=list)
    is_whole: bool = False


class Job:
    """`report` holds the job's progress and faults, for another thread to read."""

    def __init__(self, run: Run, inputs: list[Input]) -> None:
        self._run, self.inputs = run, inputs
        new = list(filter(run.holdings.is_new, inputs))
        self.is_new = bool(new)
        self.report = Report(bytes_total=sum(each.size for each in new))

    def try_to_finish(self, threads: int) -> bool:
        """False if another run is at work on these files."""
        try:
            lock = self._run.dataset.lock(self.inputs[0].label).acquire(blocking=False)
        except TimeoutError:
            return False
        with lock:
            readings = self._out_of_date()
            self.report.bytes_total = sum(each.input.size for each in readings)
            if readings:
                self._annotate(readings, threads)
            self.report.bytes_done = self.report.bytes_total
        return True

    def _out_of_date(self) -> list[_Reading]:
        run, readings, moved = self._run, [], []
        with run.dataset.catalog() as catalog:
            held = [catalog.find(each.key) for each in self.inputs]
        for each, own in zip(self.inputs, held, strict=True):
            with self._failing([each]):
                if each.path.exists() and not each.path.is_file():
                    raise JLinkError(f"{each.path}: not an ordinary file; move it out of the folder")
                stamp = checksums.stamp_of(each.path)
                md5 = run.checksums.md5_of(each.path, stamp)
                checksums.check_published(each.path, md5)
                if not (entry := run.holdings.unchanged(each, md5, own)):
                    readings.append(self._reading(each, stamp, md5, own))
                elif entry.path != each.full_path:
                    moved.append((each, stamp, entry))
                else:
                    self._finished(each, entry, Report(up_to_date=1))
        for each, stamp, entry in self._follow(moved):
            with self._failing([each]):
                readings.append(self._reading(each, stamp, entry.md5, None))
        return readings

    def _follow(self, moved: list[tuple[Input, str, Entry]]) -> list[tuple[Input, str, Entry]]:
        """Notes the new paths. Returns the files whose entry another file or run has changed meanwhile."""
        if not moved:
            return []
        followed, others = [], []
        with self._run.dataset.lock():
            with self._run.dataset.catalog() as catalog:
                for each, stamp, entry in moved:
                    if catalog.find(entry.key) == entry:
                        catalog.drop(entry.key)
                        catalog.put([entry._replace(path=each.full_path)])
                        followed.append((each, entry))
                    else:
                        others.append((each, stamp, entry))
            for each, entry in followed:
                self._finished(each, entry, Report(up_to_date=1))
        return others

    def _reading(self, each: Input, stamp: str, md5: str, own: Entry | None) -> _Reading:
        options = self._run.holdings.options(each, md5, own)
        if own:  # a new input has its note already
            self._run.dataset.mark_unfinished(each.label, Note(each.full_path, each.options))
        read_options = ReadOptions(*map(options.get, ReadOptions._fields))
        file = inspect_input(InputFile(each.path, each.name, options.get("format"), None, read_options))
        return _Reading(each, file, options, stamp, md5)

    def _annotate(self, readings: list[_Reading], threads: int) -> None:
        """The rows of a file that fails halfway get no entry, and are removed at the end of the run."""
        dataset, mark, entries = self._run.dataset, secrets.token_hex(16), []
        with scratch_folder(dataset.work_folder) as scratch:
            files, report = files_in(scratch), self.report
            with self._failing([each.input for each in readings]):
                entries = list(self._entries(readings, mark, *self._write(readings, files, mark, threads)))
            report.citations = report.deletions = report.mentions = 0  # so far these only showed progress
            if not entries:
                return
            with dataset.lock():
                name = entries[0][1].part
                dataset.put_part(name, files)
                with dataset.catalog() as catalog:
                    for each, entry, _ in entries:
                        self._run.holdings.replace(catalog, each, entry, dataset.part(name).mentions)
                for each, entry, counts in entries:
                    self._finished(each, entry, counts)

    def _write(
        self, readings: list[_Reading], files: PartFiles, mark: str, threads: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns the DETAILS of each record, and whether it is a deletion."""
        run, is_nlm = self._run, names.nlm_stem(readings[0].input.name)
        has_passages = any(may_have_passages(each.file) for each in readings)
        fields = RECORDS.append(schema.PASSAGES) if has_passages else RECORDS
        batches = to_batches(self._documents(readings), fields, _BATCH_SIZES)
        sources = pa.array([each.input.name for each in readings], pa.string())
        details, deleted, done = [np.empty(0, DETAILS)], [np.empty(0, bool)], 0
        with writing_part(files, mark, run.manifest.citation_columns, columns_of(run.annotator)) as writer:
            results = annotate_batches(run.annotator, batches, threads, run.manifest.relations)
            for records, mentions, document_rows in results:
                if run.stopping.is_set():
                    raise CancelledError
                ends = np.cumsum([each.records for each in readings])
                owners = np.searchsorted(ends, done + np.arange(len(records)), "right")
                writer.write(records, sources.take(owners), mentions, document_rows)
                details.append(own := np.zeros(len(records), DETAILS))
                own["mentions"] = np.bincount(document_rows, minlength=len(records))
                own["text_digest"] = 0 if is_nlm else text_digests(records["text"].to_pylist())
                deleted.append(np.array(records["deleted"]))
                done += len(records)
                self.report.citations = done
        if is_nlm:
            drop_mentions_of_repeats(files, np.concatenate(details)["mentions"], mark)
        return np.concatenate(details), np.concatenate(deleted)

    def _documents(self, readings: list[_Reading]) -> Iterator[Document | pa.RecordBatch]:
        def count_bytes(count: int) -> None:
            self.report.bytes_done += count

        for each in readings:
            with self._failing([each.input]):
                for record in read_records(each.file, count_bytes):
                    if not isinstance(record, BadRecord):
                        each.records += 1 if isinstance(record, Document) else len(record)
                        yield record
                    elif len(each.bad_records) < MOST_BAD_RECORDS:
                        each.bad_records.append(record.message)
                    else:
                        raise JLinkError(
                            f"{each.bad_records[0]} (the file has over {MOST_BAD_RECORDS} bad records)"
                        )
                if checksums.stamp_of(each.input.path) != each.stamp:
                    raise JLinkError(
                        f"{each.input.path}: changed while it was read; run again when it is whole"
                    )
                each.is_whole = True

    def _entries(
        self, readings: list[_Reading], mark: str, details: np.ndarray, deleted: np.ndarray
    ) -> Iterator[tuple[Input, Entry, Report]]:
        part, first_record, first_mention = names.part_name(readings[0].input.name, mark), 0, 0
        for each in readings:
            rows, name = slice(first_record, first_record + each.records), each.input.name
            mentions, deletions = int(details["mentions"][rows].sum()), int(deleted[rows].sum())
            entry = Entry(
                name=name,
                path=each.input.full_path,
                md5=each.md5,
                format=each.file.format,
                options=each.options,
                bad_records=each.bad_records,
                part=part,
                mark=mark,
                part_records=len(details),
                records=each.records,
                first_record=first_record,
                first_mention=first_mention,
                details=None if names.nlm_stem(name) else details[rows].tobytes(),
            )
            if each.is_whole:
                if deletions and not names.nlm_stem(name):
                    logger.warning(
                        "%s: its deletions are not applied; only files with NLM's names, "
                        "such as pubmed26n1335.xml.gz, revise and delete",
                        each.input.path,
                    )
                yield each.input, entry, Report(1, 0, each.records - deletions, deletions, mentions)
            first_record, first_mention = rows.stop, first_mention + mentions

    def _finished(self, each: Input, entry: Entry, counts: Report) -> None:
        self._run.dataset.mark_finished(each.label)
        counts.bad_records = entry.bad_records
        self.report.add(counts)
        for message in entry.bad_records:
            logger.error("%s", message)

    @contextmanager
    def _failing(self, inputs: list[Input]) -> Iterator[None]:
        """A fault in the block fails only these inputs."""
        try:
            yield
        except (OSError, CancelledError):  # a full disk or Ctrl-C ends the whole run
            raise
        except Exception as error:  # one odd file must not end a run of hours
            logger.debug("%s failed", inputs[0].path, exc_info=True)
            for each in inputs:
                note = Note(each.full_path, each.options, checksums.stamp_of(each.path))
                self._run.dataset.mark_unfinished(each.label, note)
                self.report.failed_files.append(_message(each, error))
                logger.error("%s", self.report.failed_files[-1])


def _message(file: Input, error: Exception) -> str:
    if isinstance(error, JLinkError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"{file.path}: out of memory; run again with fewer --threads or more memory"
    return f"{file.path}: failed with {error!r}; run again, and report it if it recurs"
