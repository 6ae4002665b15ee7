"""The concepts of all types in one numbering, and every name that they go by."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon import listings
from jlink_fast.lexicon.dictionary import ANY_TAXON, CONCEPT, FORMER, PREFERRED, RELATED, SYNONYM, TYPE
from jlink_fast.rules import CELL_LINE, GENE, PLAIN, SPECIES, VARIANT
from jlink_fast.runtime.arrays import records
from jlink_fast.runtime.hashing import MISSING, phrase_keys

Vocabularies = Mapping[str, pa.Table]  # by type, in the model's order
NO_BRANCH = "none"
_STATUSES = {
    listings.PREFERRED: PREFERRED,
    listings.SYNONYM: SYNONYM,
    listings.FORMER: FORMER,
    listings.RELATED: RELATED,
}


def list_concepts(vocabularies: Vocabularies) -> pa.Table:
    parts = [
        pa.table(
            {
                "concept_id": vocabulary["concept_id"],
                "name": vocabulary["name"],
                "alternative_ids": vocabulary["alternative_ids"],
                "branch": _branches(vocabulary),
                "taxon_id": vocabulary["taxon_id"],
                "location": vocabulary["location"],
                "parent": _parents(vocabulary, 0),
                "other_parent": _parents(vocabulary, 1),
                "type": np.full(len(vocabulary), number, np.int16),
            }
        )
        for number, vocabulary in enumerate(vocabularies.values())
    ]
    concepts = pa.concat_tables(parts).combine_chunks()
    branches = concepts["branch"].combine_chunks().dictionary_encode()
    return concepts.drop_columns("branch").append_column("branch", branches)


def describe_concepts(concepts: pa.Table, name_counts: np.ndarray, is_gene: np.ndarray) -> np.ndarray:
    """`is_gene` is by type. Only a gene's taxon has a say in linking."""
    types = concepts["type"].to_numpy()
    taxa = np.where(is_gene[types], concepts["taxon_id"].fill_null(ANY_TAXON).to_numpy(), ANY_TAXON)
    parents = np.array([concepts[name].fill_null(MISSING) for name in ("parent", "other_parent")])
    parents = np.where(parents == MISSING, MISSING, parents + np.searchsorted(types, types))
    return records(
        CONCEPT,
        key=phrase_keys(concepts["concept_id"]),
        branch=concepts["branch"].chunk(0).indices.to_numpy(),
        type=types,
        id_rank=pc.rank(concepts["concept_id"]).to_numpy(),
        names=np.minimum(name_counts, np.iinfo(np.int16).max),
        parent=parents[0],
        other_parent=parents[1],
        taxon=taxa,
    )


def describe_types(kinds: Mapping[str, str]) -> np.ndarray:
    own = np.array(list(kinds.values()))
    flags = {
        "is_plain": PLAIN,
        "is_gene": GENE,
        "is_species": SPECIES,
        "is_cell_line": CELL_LINE,
        "is_variant": VARIANT,
    }
    return records(
        TYPE, key=phrase_keys(pa.array(list(kinds))), **{flag: own == kind for flag, kind in flags.items()}
    )


def list_names(vocabularies: Vocabularies) -> pa.Table:
    """Columns: text, concept, status."""
    joined = pa.concat_tables(vocabularies.values())
    synonyms = listings.list_synonyms(joined)
    concepts = np.concatenate([np.arange(len(joined)), synonyms["concept"].to_numpy()])
    texts = pa.chunked_array(joined["name"].chunks + synonyms["text"].chunks, pa.string())
    places = pc.index_in(synonyms["status"], pa.array(list(_STATUSES))).to_numpy()
    statuses = np.concatenate([np.full(len(joined), PREFERRED), np.array(list(_STATUSES.values()))[places]])
    return pa.table({"text": texts, "concept": concepts.astype(np.int32), "status": statuses.astype(np.int8)})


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


def _items_at(lists: pa.ChunkedArray, place: int) -> pa.Array:
    array = lists.combine_chunks()
    is_short = pc.less_equal(pc.list_value_length(array), place)
    return array.values.take(pc.if_else(is_short, None, pc.add(array.offsets[:-1], place)))


def _parents(vocabulary: pa.Table, place: int) -> pa.Array:
    return pc.index_in(_items_at(vocabulary["parent_ids"], place), vocabulary["concept_id"])


def _branches(vocabulary: pa.Table) -> pa.Array:
    """The top two levels of a concept's first tree number, or else of its first parent's."""
    own = pc.replace_substring_regex(
        _items_at(vocabulary["tree_numbers"], 0), r"^([^./]*(\.[^./]*)?).*", r"\1"
    )
    return pc.coalesce(own, own.take(_parents(vocabulary, 0)), NO_BRANCH)


def shortened_genera(names: pa.Table) -> pa.Table:
    """Adds "S. aureus" for "Staphylococcus aureus". The rows are those of `list_names`."""
    binomials = names.filter(pc.match_substring_regex(names["text"], r"^[A-Z][a-z]{2,} [a-z]{3,}$"))
    binomials = binomials.filter(pc.equal(binomials["status"], PREFERRED))
    texts = pc.replace_substring_regex(binomials["text"], r"^(.)\S+", r"\1.")
    return pa.table([texts, binomials["concept"], np.full(len(texts), SYNONYM, np.int8)], names.schema)
