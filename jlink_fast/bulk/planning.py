"""Before any file is read: which inputs a run has, and which of them the dataset must wait for."""

import functools
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from jlink_fast.bulk import names
from jlink_fast.bulk.catalog import Entry, Transaction
from jlink_fast.bulk.checksums import stamp_of
from jlink_fast.bulk.dataset import Dataset, Note
from jlink_fast.bulk.migration import migrate
from jlink_fast.errors import UsageError
from jlink_fast.formats.common.files import StrPath, display_name, is_stream
from jlink_fast.formats.common.options import ReadOptions
from jlink_fast.formats.documents.folders import is_companion
from jlink_fast.formats.documents.inputs import list_inputs


class Input(NamedTuple):
    name: str
    path: Path  # as the user spells it
    full_path: str
    size: int
    options: dict[str, Any]  # as in an `Entry`; `begin_run` adds those of a run that was stopped

    @property
    def key(self) -> str:
        """That of its `Entry`."""
        return names.nlm_stem(self.name) or self.full_path

    @property
    def label(self) -> str:
        """The name of its note and of its lock."""
        return names.part_name(self.name, self.full_path)


def list_sources(
    sources: list[StrPath], format: str | None, options: ReadOptions, dataset: Dataset
) -> list[Input]:
    """Each file once, in the order of the export."""
    for source in sources:
        if is_stream(source):
            raise UsageError(
                f"{display_name(source)}: a dataset cannot resume a pipe; save it as a file first"
            )
        if os.fspath(source) and Path(source).resolve() == dataset.folder.resolve():
            raise UsageError(f"{source}: the dataset is also an input; give the dataset a folder of its own")
    given = options.given() | ({"format": format} if format else {})
    real_folder = functools.cache(Path.resolve)  # a link to a file is an input of its own
    inputs: dict[str, Input] = {}
    for file in list_inputs(sources, format, options, without=dataset.folder):
        if is_companion(file.path):  # a shell's `*` also matches READMEs and checksum files
            continue
        path, size = Path(file.path), 0
        with suppress(OSError):  # reported when the file is read
            size = path.stat().st_size
        own = Input(
            names.source_name(file.name), path, str(real_folder(path.parent) / path.name), size, {**given}
        )
        first = inputs.setdefault(own.key, own)
        if first is not own and os.path.realpath(first.path) != os.path.realpath(path):
            raise UsageError(f"{first.path} and {path} would be the same part; remove or rename one")
    if not inputs:
        raise UsageError("no input holds documents; name the dump's folder or its files")
    names.check_one_baseline(inputs, str(dataset.folder))
    return sorted(inputs.values(), key=lambda each: (names.file_order(each.name), each.full_path))


def begin_run(dataset: Dataset, inputs: list[Input], folders: list[Path]) -> list[Entry]:
    """Notes the inputs that are known to need work, and returns what the dataset holds."""
    with dataset.lock():
        notes = dataset.unfinished()
        known = [*notes, *dataset.part_names(), *(each.key for each in inputs)]
        names.check_one_baseline(known, str(dataset.folder))
        migrate(dataset)
        dataset.make_folders()
        with dataset.catalog() as catalog:
            _follow_a_move(catalog, str(dataset.folder.resolve()))
            held = {entry.key: entry for entry in catalog.entries()}
        for each in inputs:
            # If a file failed and is still the same, the fault may be in its options.
            if (note := notes.pop(each.label, None)) and note.failed_stamp != stamp_of(each.path):
                each.options.update(note.options | each.options)
            if each.key not in held or not held[each.key].is_read_with(each.options):
                dataset.mark_unfinished(each.label, Note(each.full_path, each.options))
        for label in _outdated(notes, inputs, folders):
            dataset.mark_finished(label)
    return list(held.values())


def _outdated(notes: dict[str, Note], inputs: list[Input], folders: list[Path]) -> Iterable[str]:
    """The notes of files that have left the given folders, or that are inputs under another label now."""
    paths, file_names = {each.full_path for each in inputs}, {each.path.name for each in inputs}
    roots = [folder.resolve() for folder in folders]
    for label, note in notes.items():
        path = Path(note.path).parent.resolve() / Path(note.path).name
        is_expected = path.name in file_names or any(map(path.is_relative_to, roots))
        if str(path) in paths or (is_expected and not os.path.lexists(path)):
            yield label


def _follow_a_move(catalog: Transaction, home: str) -> None:
    """If the dataset was moved or copied together with its inputs, their paths change as its own did."""
    last_home = catalog.move_home(home)
    if last_home == home:
        return
    is_copy, moved = Path(last_home).exists(), []
    for entry in catalog.entries():
        if entry.path:
            with suppress(ValueError):  # Windows has no relative path between two drives
                path = os.path.normpath(Path(home, os.path.relpath(entry.path, last_home)))
                if os.path.lexists(path) and (is_copy or not os.path.lexists(entry.path)):
                    moved.append((entry, entry._replace(path=path)))
    staying = {entry.key for entry in catalog.entries()} - {old.key for old, _ in moved}
    moved = [(old, new) for old, new in moved if new.key not in staying]
    for old, _ in moved:
        catalog.drop(old.key)
    catalog.put(new for _, new in moved)
