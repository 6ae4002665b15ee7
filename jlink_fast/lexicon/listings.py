"""Who lists each name of a vocabulary, and as what: its source and its status.

A vocabulary has a row for each concept. These functions turn its synonyms into a row for each name, and back.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema

# The sources that `refresh` replaces. An ontology's source is its id prefix, and a user's table has none.
MESH_DESCRIPTORS, MESH_SUPPLEMENTS = "MeSH descriptors", "MeSH supplementary records"
NCBI_GENE, CELLOSAURUS = "NCBI Gene", "Cellosaurus"
NCBI_TAXONOMY, OURS = "NCBI Taxonomy", "jlink-fast"
# A gene has two preferred names: its official symbol and its full name. A related name is a narrower
# concept's, a brand or a loose synonym.
PREFERRED, SYNONYM, FORMER, RELATED = "preferred", "synonym", "former", "related"

# `concept` is a row of the vocabulary.
LISTINGS = pa.schema(
    [("concept", pa.int64()), ("text", pa.string()), ("source", pa.string()), ("status", pa.string())]
)
COLUMNS = {"text": "synonyms", "source": "synonym_sources", "status": "synonym_statuses"}


def list_synonyms(vocabulary: pa.Table) -> pa.Table:
    """The LISTINGS of all names but each concept's first."""
    texts = vocabulary["synonyms"].combine_chunks()
    concepts = pc.list_parent_indices(texts)
    sources, statuses = (_beside(texts, vocabulary[COLUMNS[field]]) for field in ("source", "status"))
    return pa.table([concepts, texts.flatten(), sources, statuses.fill_null(SYNONYM)], schema=LISTINGS)


def with_synonyms(vocabulary: pa.Table, listings: pa.Table) -> pa.Table:
    """Replaces the synonyms. Of a name that is listed twice for a concept, the first row counts."""
    is_own_name = pc.equal(listings["text"], vocabulary["name"].take(listings["concept"]))
    listings = listings.filter(pc.and_not(pc.not_equal(listings["text"], ""), is_own_name))
    offsets, rows = distinct_items(listings["concept"].to_numpy(), listings["text"], len(vocabulary))
    lists = {
        column: pa.ListArray.from_arrays(offsets, listings[field].take(rows).combine_chunks())
        for field, column in COLUMNS.items()
    }
    return with_fields(vocabulary, **lists)


def with_fields(vocabulary: pa.Table, **columns: object) -> pa.Table:
    held = dict(zip(vocabulary.column_names, vocabulary.columns, strict=True))
    return pa.table(held | columns, schema.VOCABULARY)


def distinct_items(concepts: np.ndarray, items: pa.ChunkedArray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Where each concept's list starts; and the places of its distinct items, in their first order."""
    pairs = concepts.astype(np.int64) << 32 | items.combine_chunks().dictionary_encode().indices.to_numpy()
    kept = np.unique(pairs, return_index=True)[1]
    kept = kept[np.lexsort((kept, concepts[kept]))]
    return np.searchsorted(concepts[kept], np.arange(count + 1)).astype(np.int32), kept


def _beside(texts: pa.ListArray, lists: pa.ChunkedArray) -> pa.Array:
    """The item that goes with each text. It is null where a concept has no such list."""
    lengths, wanted = (pc.list_value_length(each).fill_null(0).to_numpy() for each in (lists, texts))
    if (lengths != wanted)[lengths > 0].any():
        raise ValueError("a concept's synonyms, their sources and their statuses differ in number")
    is_given = np.repeat(lengths > 0, wanted)
    return lists.combine_chunks().flatten().take(pa.array(np.cumsum(is_given) - 1, mask=~is_given))
