"""Which entry of the catalog an input continues: its own, or that of a file that was moved or renamed."""

import functools
import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from jlink_fast.bulk import names
from jlink_fast.bulk.catalog import Entry, Transaction
from jlink_fast.bulk.dataset import Dataset
from jlink_fast.bulk.migration import is_earlier_state
from jlink_fast.bulk.parts import is_sound
from jlink_fast.bulk.planning import Input


class Holdings:
    """The entries as they were when the run began."""

    def __init__(self, dataset: Dataset, entries: list[Entry]) -> None:
        self._dataset = dataset
        self._is_sound = functools.cache(lambda part, mark: is_sound(dataset.part(part), mark))
        self._by_key = {entry.key: entry for entry in entries}
        self._by_md5 = {entry.md5: entry for entry in entries}
        gone = [entry for entry in entries if _may_be_elsewhere(entry)]
        self._gone_by_name = {(entry.md5, entry.name): entry for entry in gone}
        self._gone_by_md5: dict[str, list[Entry]] = defaultdict(list)
        for entry in gone:
            self._by_md5[entry.md5] = entry
            self._gone_by_md5[entry.md5].append(entry)

    def is_new(self, file: Input) -> bool:
        return file.key not in self._by_key

    def unchanged(self, file: Input, md5: str, own: Entry | None) -> Entry | None:
        """The entry that already has the file's rows, perhaps from another folder."""
        entry = own or self._gone_by_name.get((md5, file.name))
        if entry and (entry.md5, entry.name) == (md5, file.name) and entry.is_read_with(file.options):
            return entry if entry.is_complete and self._is_sound(entry.part, entry.mark) else None
        return None

    def options(self, file: Input, md5: str, own: Entry | None) -> dict[str, Any]:
        """How the file is to be read. The same bytes count for more than the same path."""
        if own and own.md5 == md5:
            return own.options | file.options
        if twin := self._gone_by_name.get((md5, file.name)) or self._by_md5.get(md5):
            return twin.options | file.options
        earlier = own or self._namesake(file)
        return (earlier.options if earlier else {}) | file.options

    def replace(self, catalog: Transaction, file: Input, entry: Entry, mentions: Path) -> None:
        """Puts in a file's new entry, and drops the one that it had under another path."""
        own = catalog.find(entry.key)
        if (
            not own
            and (old := self._namesake(file))
            and is_earlier_state(self._dataset, old, entry, mentions)
        ):
            catalog.drop(old.key)
            own = old
        if not own or own.md5 != entry.md5:
            gone = self._gone_by_md5[entry.md5]
            while gone and not catalog.drop(gone.pop().key):  # another file has taken its place
                pass
        catalog.put([entry])

    def _namesake(self, file: Input) -> Entry | None:
        """Format 1 knew every input by its name alone."""
        return None if names.nlm_stem(file.name) else self._by_key.get(names.part_name(file.name))


def _may_be_elsewhere(entry: Entry) -> bool:
    return not os.path.lexists(entry.path) if entry.path else not names.nlm_stem(entry.name)
