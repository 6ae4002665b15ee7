"""Retired gene ids: NCBI's `gene_history`, or a table of old and new id."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pyarrow as pa

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.files import StrPath, display_name, open_input
from jlink_fast.formats.common.tables import Table, find_columns, is_comment, read_tables
from jlink_fast.lexicon.readers.gene_ids import parse_gene_id
from jlink_fast.lexicon.readers.merging import merge_rows

# The headings of the retired id and of its successor.
_LAYOUTS = (("discontinuedgeneid", "geneid"), ("oldentrezgeneid", "newentrezgeneid"), ("oldid", "newid"))


def read_retired_ids(path: StrPath, taxa: Collection[int] = ()) -> dict[str, str]:
    """The current id of each retired one that has a successor, as CURIEs.

    With `taxa`, the rows that gene_history has for all other species are passed over.
    """
    name, wanted = display_name(path), set(map(str, taxa))
    successors = {}
    with open_input(path) as stream:
        for table, (old, new) in read_tables(
            stream, name, lambda cells: len(retired_columns(cells)), _layout
        ):
            table.require_values([old, new])
            is_narrowed = wanted and find_columns(table.header[1], ["taxid"]) == [0]
            for number, cells in table.rows:
                if (is_narrowed and cells[0] not in wanted) or is_comment(cells):
                    continue
                place = table.place(number)
                if len(cells) <= max(old, new):
                    raise JLinkError(
                        f"{place}: a row needs the old id and the new one; write '-' for no new id"
                    )
                if cells[new] not in ("-", "", cells[old]):
                    successors[parse_gene_id(cells[old], place)] = parse_gene_id(cells[new], place)
    return {retired: _last_successor(retired, successors, name) for retired in successors}


def retired_columns(cells: list[str]) -> list[int]:
    return next(filter(None, (find_columns(cells, keys) for keys in _LAYOUTS)), [])


def _layout(table: Table) -> list[int]:
    if columns := retired_columns(table.header[1]):
        return columns
    raise JLinkError(
        f"{table.place(1)}: not a table of retired ids; give NCBI's gene_history, "
        "or a table with the header old_id, new_id"
    )


def with_retired_ids(vocabulary: pa.Table, path: StrPath) -> pa.Table:
    """Each gene gains its retired ids, and the names of any row that is itself retired."""
    current_of = read_retired_ids(path)
    retired_of = defaultdict(list)
    for retired, current in current_of.items():
        retired_of[current].append(retired)
    ids = vocabulary["concept_id"].to_pylist()
    current_ids = [current_of.get(each, each) for each in ids]
    alternatives = [
        [*known, *retired_of.get(current, ())]
        for current, known in zip(current_ids, vocabulary["alternative_ids"].to_pylist(), strict=True)
    ]
    columns = dict(zip(vocabulary.column_names, vocabulary.columns, strict=True))
    updated = pa.table(
        columns | {"concept_id": current_ids, "alternative_ids": alternatives}, vocabulary.schema
    )
    # Retired rows go last, so that the current row's symbol stays the preferred name.
    return merge_rows(updated.take(np.argsort([each in current_of for each in ids], kind="stable")))


def _last_successor(retired: str, successors: dict[str, str], name: str) -> str:
    seen = {retired}
    while retired in successors:
        retired = successors[retired]
        if retired in seen:
            raise JLinkError(f"{name}: {retired} is replaced, in the end, by itself; remove one of its rows")
        seen.add(retired)
    return retired
