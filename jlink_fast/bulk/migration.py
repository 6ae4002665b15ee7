"""Format 1 had no catalog. Each input had a part of its own, whose footers described it."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from jlink_fast.bulk import names
from jlink_fast.bulk.catalog import Entry
from jlink_fast.bulk.dataset import FORMAT_VERSION, Dataset
from jlink_fast.bulk.parts import PartFiles, is_sound, keys_of, open_part
from jlink_fast.errors import JLinkError


def migrate(dataset: Dataset) -> None:
    """Gives a dataset of format 1 its catalog. The parts stay as they are."""
    manifest = dataset.read_manifest()
    if manifest and manifest.format_version < FORMAT_VERSION:
        for ending in ("mentions", "citations", "repeats", "md5"):
            for left_over in dataset.work_folder.glob(f"*.{ending}"):
                left_over.unlink()
        dataset.write_catalog_and_manifest(entries_of_format_1(dataset), manifest)


def entries_of_format_1(dataset: Dataset) -> Iterator[Entry]:
    for name in dataset.part_names():
        try:
            yield _entry_of(name, dataset.part(name))
        except JLinkError:  # no part has this entry's mark, so it stays damaged until it is redone
            yield Entry(name, None, "", None, {}, [], name, "", 0, 0)


def _entry_of(name: str, files: PartFiles) -> Entry:
    with open_part(files) as part:
        origin, count = json.loads(part.mark), part.citations.metadata.num_rows
        source, format = origin["source_file"], origin["format"]
        options = (origin.get("read_options") or {}) | {"format": format}
        entry = Entry(
            source, None, origin["md5"], format, options, origin["bad_records"], name, part.mark, count, count
        )
        if names.part_name(source) != name:
            raise ValueError("the footer is damaged")
        if names.nlm_stem(source):
            return entry
        keys = keys_of(part.citations.read(["doc_id", "version"]))
        return entry._replace(is_complete=len(pc.unique(keys)) == count)


def is_earlier_state(dataset: Dataset, old: Entry, new: Entry, new_mentions: Path) -> bool:
    """Whether an input of format 1 was the file that now has its name, or one in another folder.

    Its path was not stored, so it counts as the same file if half of its mentions are still there.
    """
    files, columns = dataset.part(old.part), ["doc_id", "start_char", "text"]
    if not is_sound(files, old.mark):
        return True
    before = pq.read_table(files.mentions, columns=columns)
    now = pq.read_table(new_mentions, columns=columns, filters=pc.field("source_file") == new.name)
    return 2 * len(before.join(now, columns, join_type="left semi")) >= len(before)
