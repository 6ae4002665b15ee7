"""The end of a run: dropping inputs that no longer count, and deleting the rows that no entry points to."""

import logging
import os
import secrets
from pathlib import Path

import numpy as np

from jlink_fast.atomic import remove_abandoned, scratch_folder
from jlink_fast.bulk import names
from jlink_fast.bulk.catalog import Entry, by_part
from jlink_fast.bulk.dataset import Dataset
from jlink_fast.bulk.parts import copy_rows, files_in, is_sound, open_part
from jlink_fast.bulk.planning import Input
from jlink_fast.formats.documents.folders import older_versions

logger = logging.getLogger(__name__)


def tidy(dataset: Dataset, inputs: list[Input], folders: list[Path], forget_missing: bool) -> None:
    with dataset.lock():
        with dataset.catalog() as catalog:
            entries = {entry.key: entry for entry in catalog.entries()}
            listed = {each.key for each in inputs}
            unlisted = [entry for key, entry in entries.items() if key not in listed]
            superseded = _superseded(list(entries.values()), unlisted, folders)
            held_names = {each.name for each in inputs if each.key in entries}
            missing = [
                each
                for each in unlisted
                if each.key not in superseded and _is_missing(dataset, each, held_names)
            ]
            for key in [*superseded, *(entry.key for entry in missing if forget_missing)]:
                catalog.drop(key)
                del entries[key]
        if superseded:
            logger.info("PMC's articles dropped for a newer version or a better form: %d", len(superseded))
        if missing and (forget_missing or not dataset.unfinished()):  # an unfinished file may be one, renamed
            outcome = "dropped" if forget_missing else "kept (--forget-missing drops them)"
            logger.warning(
                "%s: inputs that are gone or empty: %d, such as %s; their documents are %s",
                *(dataset.folder, len(missing), missing[0].path or f"an earlier {missing[0].name}", outcome),
            )
        in_use = {_without_dead_rows(dataset, own) for own in by_part(entries.values()).values()}
        for name in set(dataset.part_names()) - in_use:
            for path in reversed(dataset.part(name)):
                path.unlink(missing_ok=True)
    for folder in (dataset.folder, dataset.work_folder):
        remove_abandoned(folder)


def _is_missing(dataset: Dataset, entry: Entry, held_names: set[str]) -> bool:
    """NLM's baseline is meant to be deleted once it is done, so it counts only if its part is lost too."""
    if entry.path and os.path.exists(entry.path) and Path(entry.path).stat().st_size:  # noqa: PTH110 (never raises)
        return False
    if entry.path and not names.nlm_stem(entry.name):
        return True
    # Format 1 stored no path, so its input is missing if another file has taken its name.
    return entry.name in held_names or not is_sound(dataset.part(entry.part), entry.mark)


def _superseded(entries: list[Entry], unlisted: list[Entry], folders: list[Path]) -> set[str]:
    """The keys of PMC's articles that have a newer version, or that a given folder now passes over."""
    roots = [folder.resolve() for folder in folders]

    def is_passed_over(path: Path) -> bool:
        if not path.name.startswith("PMC"):
            return False
        within = [path.relative_to(root).parts for root in roots if path.is_relative_to(root)]
        return any(not any(step.startswith(".") for step in steps) for steps in within) and path.exists()

    older = older_versions(entry.path or entry.name for entry in entries)
    passed_over = {entry.key for entry in unlisted if entry.path and is_passed_over(Path(entry.path))}
    return passed_over | {entry.key for entry in entries if (entry.path or entry.name) in older}


def _without_dead_rows(dataset: Dataset, entries: list[Entry]) -> str:
    """If a part holds more than its entries' rows, copies those to a new one. Returns their part's name."""
    first, files = entries[0], dataset.part(entries[0].part)
    is_live = np.zeros(first.part_records, bool)
    for entry in entries:
        is_live[entry.rows] = True
    if is_live.all() or not is_sound(files, first.mark):
        return first.part
    with open_part(files) as part:
        owners = part.owners(entries)
    mark = secrets.token_hex(16)
    name, live_rows, live_owners = (
        names.part_name(first.name, mark),
        np.flatnonzero(is_live),
        owners[owners >= 0],
    )
    with scratch_folder(dataset.work_folder) as scratch:
        written = files_in(scratch)
        copy_rows(files.mentions, owners >= 0, written.mentions, mark)
        copy_rows(files.citations, is_live, written.citations, mark)
        dataset.put_part(name, written)
    with dataset.catalog() as catalog:
        catalog.put(
            entry._replace(
                part=name,
                mark=mark,
                part_records=len(live_rows),
                first_record=int(live_rows.searchsorted(entry.first_record)),
                first_mention=int(live_owners.searchsorted(entry.first_record)),
            )
            for entry in entries
        )
    return name
