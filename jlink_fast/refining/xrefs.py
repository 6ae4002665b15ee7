"""The ids that other databases have for a model's concepts."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon.listings import distinct_items
from jlink_fast.runtime.hashing import MISSING, build_table, find_all, phrase_keys
from jlink_fast.schema import XREF_PREFIXES

XREF_COLUMNS = ("concept_id", "alternative_ids", "xrefs")  # those of a vocabulary that are needed
_ANY_DATABASE = f"^({'|'.join(XREF_PREFIXES.values())})"
# Corpora and tables of interactions name genes by these, so they count among a gene's alternative ids too.
# Another concept's alternative ids are retired, or only close.
_GENE_DATABASE = "^(HGNC|Ensembl|UniProt):"
_UNPRINTED_PREFIX = "^(Ensembl|UniProt|UNII):"


def list_xrefs(vocabulary: pa.Table) -> pa.Table:
    """Columns: concept_id, xref. A concept whose own id is one of these databases' has that too."""
    ids = vocabulary["concept_id"].combine_chunks()
    tables = [_matching(ids, ids, _ANY_DATABASE)]
    for column, pattern in (("alternative_ids", _GENE_DATABASE), ("xrefs", _ANY_DATABASE)):
        lists = vocabulary[column].combine_chunks()
        tables.append(_matching(ids.take(pc.list_parent_indices(lists)), lists.flatten(), pattern))
    return pa.concat_tables(tables).group_by(["concept_id", "xref"], use_threads=False).aggregate([])


def _matching(concept_ids: pa.Array, xrefs: pa.Array, pattern: str) -> pa.Table:
    return pa.table({"concept_id": concept_ids, "xref": xrefs}).filter(
        pc.match_substring_regex(xrefs, pattern)
    )


def xrefs_by_concept(xrefs: pa.Table, concept_ids: pa.ChunkedArray) -> pa.ListArray:
    """Each concept's, as their databases print them."""
    rows = pc.index_in(xrefs["concept_id"], concept_ids.combine_chunks())
    own = xrefs["xref"].filter(rows.is_valid())
    offsets, kept = distinct_items(rows.drop_null().to_numpy(), own, len(concept_ids))
    return pa.ListArray.from_arrays(offsets, _as_printed(own.take(kept)))


def _as_printed(xrefs: pa.ChunkedArray) -> pa.Array:
    return pc.replace_substring_regex(xrefs, _UNPRINTED_PREFIX, "").combine_chunks()


class XrefColumns:
    """A concept with several ids in a database has none in its column, since a join needs one."""

    def __init__(self, xrefs: pa.Table, columns: Iterable[str]) -> None:
        self._columns = {}
        for name in columns:
            own = xrefs.filter(pc.starts_with(xrefs["xref"], XREF_PREFIXES[name]))
            keys, rows, counts = np.unique(
                phrase_keys(own["concept_id"]), return_index=True, return_counts=True
            )
            self._columns[name] = (
                build_table(keys[counts == 1]),
                _as_printed(own["xref"].take(rows[counts == 1])),
            )

    def of(self, rows: pa.Table) -> dict[str, pa.Array]:
        keys, columns = phrase_keys(rows["concept_id"]), {}
        for name, (table, ids) in self._columns.items():
            numbers = find_all(table, keys)
            columns[name] = ids.take(pa.array(numbers, mask=numbers == MISSING))
        return columns
