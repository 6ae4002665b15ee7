"""The concepts of all types in one numbering, and every name that they go by."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.kernels.dictionary import PREFERRED, SYNONYM
from jlink_fast.kernels.hashing import MISSING

Vocabularies = Mapping[str, pa.Table]  # by type, in the model's order


def list_concepts(vocabularies: Vocabularies) -> pa.Table:
    parts = [
        pa.table(
            {
                "concept_id": vocabulary["concept_id"],
                "name": vocabulary["name"],
                "branch": _branches(vocabulary),
                "type": np.full(len(vocabulary), number, np.int32),
            }
        )
        for number, vocabulary in enumerate(vocabularies.values())
    ]
    return pa.concat_tables(parts).combine_chunks()


def list_names(vocabularies: Vocabularies) -> pa.Table:
    """Columns: text, concept, source."""
    joined = pa.concat_tables(vocabularies.values()).combine_chunks()
    concepts = np.concatenate([np.arange(len(joined)), pc.list_parent_indices(joined["synonyms"]).to_numpy()])
    texts = pa.chunked_array(joined["name"].chunks + pc.list_flatten(joined["synonyms"]).chunks, pa.string())
    sources = np.where(np.arange(len(texts)) < len(joined), PREFERRED, SYNONYM).astype(np.int8)
    return pa.table({"text": texts, "concept": concepts.astype(np.int32), "source": sources})


def find_concepts(concepts: pa.Table, types: np.ndarray, concept_ids: pa.ChunkedArray) -> np.ndarray:
    """Each id's number among the concepts of its type, or MISSING."""
    numbers = np.full(len(types), MISSING, np.int32)
    concept_types = concepts["type"].to_numpy()
    for entity_type in np.unique(types):
        first, end = np.searchsorted(concept_types, [entity_type, entity_type + 1])
        found = pc.index_in(concept_ids, concepts["concept_id"][first:end]).fill_null(MISSING).to_numpy()
        wanted = (types == entity_type) & (found != MISSING)
        numbers[wanted] = first + found[wanted]
    return numbers


def _first_items(lists: pa.ChunkedArray) -> pa.Array:
    array = lists.combine_chunks()
    is_empty = pc.equal(pc.list_value_length(array), 0)
    return array.values.take(pc.if_else(is_empty, None, array.offsets[:-1]))


def _branches(vocabulary: pa.Table) -> pa.Array:
    """The top two levels of a concept's first tree number, or else of its first parent's."""
    own = pc.replace_substring_regex(
        _first_items(vocabulary["tree_numbers"]), r"^([^./]*(\.[^./]*)?).*", r"\1"
    )
    parents = pc.index_in(_first_items(vocabulary["parent_ids"]), vocabulary["concept_id"])
    return pc.coalesce(own, own.take(parents), "none")
