"""A dataset's folder, and the order of steps that keeps it sound through a crash.

An input gets a note in `unfinished/`, then its part is written under `.work/` and put in place, then the
catalog takes it in, and last the note goes. The dataset's lock is held for the last three steps.
"""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa
from filelock import BaseFileLock, FileLock

from jlink_fast.atomic import put_in_place, sync, writing_whole
from jlink_fast.bulk.catalog import Entry, Transaction, create_catalog, transaction
from jlink_fast.bulk.names import is_part_name
from jlink_fast.bulk.parts import CITATIONS, REFERENCE, PartFiles
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.schema import RELATED

if TYPE_CHECKING:
    from jlink_fast.model.store import Model

FORMAT_VERSION = 2


class Manifest(NamedTuple):
    model: str  # its identity
    keep_text: bool
    options: dict[str, Any]  # keyword arguments of `load`; one that is absent has its default
    format_version: int = FORMAT_VERSION
    # False if the dataset began without titles, journals and DOIs, as all parts need the same columns.
    has_references: bool = True
    # They are a column of the citations, and so are revised and deleted with them.
    relations: bool = False

    @property
    def citation_columns(self) -> pa.Schema:
        text = [pa.field("text", pa.string())]
        return pa.schema(
            [
                *CITATIONS,
                *text * self.keep_text,
                *REFERENCE * self.has_references,
                *[RELATED] * self.relations,
            ]
        )


class Note(NamedTuple):
    """Of an input that is still to come, has failed, or is out of date."""

    path: str
    options: dict[str, Any]  # how it is to be read, for a rerun that does not say
    failed_stamp: str | None = None  # the file's stamp when it failed


class Dataset:
    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self.model_folder = self.folder / "model"
        self._manifest = self.folder / "manifest.json"
        self._tables = PartFiles(self.folder / "mentions", self.folder / "citations")
        self._unfinished = self.folder / "unfinished"
        self._catalog = self.folder / "inputs.sqlite"
        self.work_folder = self.folder / ".work"

    def read_manifest(self) -> Manifest | None:
        """Returns None if the folder has no dataset yet."""
        if not self._manifest.is_file():
            return None
        try:
            stored = json.loads(self._manifest.read_bytes())
            if "checksums" in stored:  # a model's folder has a manifest too
                return None
            if stored["format_version"] > FORMAT_VERSION:
                raise JLinkError(f"{self.folder}: a later release wrote this dataset; upgrade jlink-fast")
            return Manifest(
                str(stored["model"]),
                bool(stored["keep_text"]),
                {**stored["options"]},
                stored["format_version"],
                bool(stored.get("has_references")),
                bool(stored.get("relations")),
            )
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise JLinkError(f"{self._manifest}: damaged; restore it, or start a new dataset") from error

    def read_model(self, manifest: Manifest) -> "Model":
        from jlink_fast.model.store import read_model

        model = read_model(self.model_folder)
        if model.info()["identity"] != manifest.model:
            raise JLinkError(
                f"{self.model_folder}: not this dataset's model; restore it, or start a new dataset"
            )
        return model

    def create(self, model: "Model", manifest: Manifest) -> None:
        """Does nothing if another run has made the dataset meanwhile."""
        # List the folder before looking for `.work`, because a concurrent run creates `.work` first.
        is_taken = self.folder.is_file() or (self.folder.is_dir() and any(self.folder.iterdir()))
        if is_taken and not self.work_folder.is_dir():
            raise UsageError(
                f"{self.folder}: holds something other than a dataset; name a new or empty folder"
            )
        with self.lock():
            if self._manifest.exists():
                return
            if self.part_names():
                raise JLinkError(f"{self._manifest}: missing; restore it, or start a new dataset")
            shutil.rmtree(self.model_folder, ignore_errors=True)
            model.save(self.model_folder)
            self.write_catalog_and_manifest([], manifest)

    def write_catalog_and_manifest(self, entries: Iterable[Entry], manifest: Manifest) -> None:
        create_catalog(self._catalog, entries)  # which nothing reads until the manifest is there
        content = json.dumps(manifest._asdict() | {"format_version": FORMAT_VERSION}, indent=2)
        with writing_whole(self._manifest) as written:
            written.write_text(content + "\n", encoding="utf-8")

    def lock(self, name: str = "dataset") -> BaseFileLock:
        """The dataset's lock, or a job's. The operating system releases it, even after a kill."""
        self.work_folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.work_folder / f"{name}.lock")

    def catalog(self) -> AbstractContextManager[Transaction]:
        return transaction(self._catalog)

    def make_folders(self) -> None:
        for folder in (*self._tables, self._unfinished):
            folder.mkdir(exist_ok=True)

    def part(self, name: str) -> PartFiles:
        return PartFiles(*(table / f"{name}.parquet" for table in self._tables))

    def part_names(self) -> list[str]:
        """Also of parts that have only one of their files."""
        stems = {path.stem for table in self._tables for path in table.glob("*.parquet")}
        return sorted(filter(is_part_name, stems))

    def put_part(self, name: str, written: PartFiles) -> None:
        """For readers of the tables, a citations file always belongs with the mentions file of its name."""
        part = self.part(name)
        part.citations.unlink(missing_ok=True)
        sync(self._tables.citations)
        put_in_place(written.mentions, part.mentions)
        put_in_place(written.citations, part.citations)

    def mark_unfinished(self, name: str, note: Note) -> None:
        rest = b"\0" + json.dumps(note[1:]).encode() if note.options else b""
        (self._unfinished / name).write_bytes(os.fsencode(note.path) + rest)

    def mark_finished(self, name: str) -> None:
        (self._unfinished / name).unlink(missing_ok=True)

    def unfinished(self) -> dict[str, Note]:
        notes = {}
        for file in sorted(self._unfinished.glob("[!.]*")):
            with suppress(FileNotFoundError):
                stored, _, rest = file.read_bytes().partition(b"\0")
                path = os.fsdecode(stored) or file.name
                try:
                    notes[file.name] = Note(path, *json.loads(rest))
                except (ValueError, TypeError):  # there are no options, or a crash has cut them short
                    notes[file.name] = Note(path, {})
        return notes
