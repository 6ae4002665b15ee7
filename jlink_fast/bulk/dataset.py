"""A dataset's folder, and the order of steps that keeps it sound through a crash.

A part is written under `.work/`. Its old citations go first and its new citations come last, so a citations
part always belongs with the mentions part of its name. Whoever writes a part holds its lock.
"""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from filelock import BaseFileLock, FileLock

from jlink_fast.atomic import put_in_place, sync, writing_whole
from jlink_fast.bulk.names import check_one_baseline
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath

if TYPE_CHECKING:
    from jlink_fast.model.store import Model

FORMAT_VERSION = 1


class Manifest(NamedTuple):
    model: str  # its identity
    keep_text: bool
    options: dict[str, Any]  # keyword arguments of `load`; one that is absent has its default


class PartFiles(NamedTuple):
    mentions: Path
    citations: Path


class Dataset:
    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        self.model_folder = self.folder / "model"
        self._manifest = self.folder / "manifest.json"
        self._tables = PartFiles(self.folder / "mentions", self.folder / "citations")
        self._unfinished = self.folder / "unfinished"
        self._work = self.folder / ".work"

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
            return Manifest(str(stored["model"]), bool(stored["keep_text"]), {**stored["options"]})
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise JLinkError(f"{self._manifest}: damaged; restore it, or start a new dataset") from error

    def create(self, model: "Model", manifest: Manifest) -> None:
        """Does nothing if another run has made the dataset meanwhile."""
        # List the folder before looking for `.work`, because a concurrent run creates `.work` first.
        is_taken = self.folder.is_file() or (self.folder.is_dir() and any(self.folder.iterdir()))
        if is_taken and not self._work.is_dir():
            raise UsageError(
                f"{self.folder}: holds something other than a dataset; name a new or empty folder"
            )
        with self.lock("dataset"):
            if self._manifest.exists():
                return
            if self.part_names():
                raise JLinkError(f"{self._manifest}: missing; restore it, or start a new dataset")
            shutil.rmtree(self.model_folder, ignore_errors=True)
            model.save(self.model_folder)
            content = json.dumps({"format_version": FORMAT_VERSION, **manifest._asdict()}, indent=2)
            with writing_whole(self._manifest) as written:
                written.write_text(content + "\n", encoding="utf-8")

    def lock(self, name: str) -> BaseFileLock:
        """A part's lock. The operating system releases it when the process ends, even after a kill."""
        self._work.mkdir(parents=True, exist_ok=True)
        return FileLock(self._work / f"{name}.lock")

    def part(self, name: str) -> PartFiles:
        return PartFiles(*(table / f"{name}.parquet" for table in self._tables))

    def part_names(self) -> list[str]:
        """The parts' names, skipping the hidden files that macOS or Hadoop leave when copying."""
        return _part_names(self._tables.citations)

    def names_without_citations(self) -> list[str]:
        return sorted(set(_part_names(self._tables.mentions)).difference(self.part_names()))

    def work_file(self, name: str, purpose: str) -> Path:
        """A part's temporary path. It never varies, so a rerun overwrites what a killed run left."""
        return self._work / f"{name}.{purpose}"

    def commit(self, name: str, written: PartFiles) -> None:
        part = self.part(name)
        part.citations.unlink(missing_ok=True)
        sync(self._tables.citations)
        put_in_place(written.mentions, part.mentions)
        put_in_place(written.citations, part.citations)

    def expect(self, inputs: Mapping[str, StrPath], folders: Iterable[Path]) -> None:
        """Notes the inputs that have no part yet, and forgets those that have left the given folders."""
        with self.lock("dataset"):
            for table in (*self._tables, self._unfinished):
                table.mkdir(exist_ok=True)
            unfinished, roots = self.unfinished(), [folder.absolute() for folder in folders]
            check_one_baseline([*unfinished, *self.part_names(), *inputs], str(self.folder))
            for name in unfinished.keys() - inputs.keys():
                path = Path(unfinished[name])
                if any(map(path.is_relative_to, roots)) and not os.path.lexists(path):
                    self.mark_finished(name)
            for name, source in inputs.items():
                if name not in unfinished and not self.part(name).citations.exists():
                    self.mark_unfinished(name, source)
                    if self.part(name).citations.exists():  # another run has just finished it
                        self.mark_finished(name)

    def mark_unfinished(self, name: str, source: StrPath) -> None:
        (self._unfinished / name).write_bytes(os.fsencode(Path(source).absolute()))

    def mark_finished(self, name: str) -> None:
        (self._unfinished / name).unlink(missing_ok=True)

    def unfinished(self) -> dict[str, str]:
        """The input file of each part that is still to come, has failed, or is out of date."""
        sources = {}
        for marker in sorted(self._unfinished.glob("[!.]*")):
            with suppress(FileNotFoundError):
                sources[marker.name] = os.fsdecode(marker.read_bytes()) or marker.name
        return sources


def _part_names(table: Path) -> list[str]:
    return sorted(path.stem for path in table.glob("[!._]*.parquet"))
