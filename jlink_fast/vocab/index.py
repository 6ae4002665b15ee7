"""The index: vocabularies and corpus counts as the flat arrays that kernels read."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.kernels import dictionary as layout
from jlink_fast.kernels.characters import character_table
from jlink_fast.kernels.dictionary import CORPUS_ONLY, Bags, Dictionary, Terms
from jlink_fast.kernels.hashing import MISSING, build_table, phrase_keys
from jlink_fast.kernels.jit import frozen
from jlink_fast.kernels.retrieve import Retrieval
from jlink_fast.vocab import counts as counted
from jlink_fast.vocab.arrays import expand, group_starts, is_new, records
from jlink_fast.vocab.concepts import Vocabularies, find_concepts, list_concepts, list_names
from jlink_fast.vocab.names import CleanNames, clean_names
from jlink_fast.vocab.postings import build_retrieval
from jlink_fast.vocab.synonyms import mine_swaps

# A mention of one document would teach the lexicon what leaving that document out must hide.
_MIN_DOCUMENTS_TO_MINE = 2
_NO_COUNTS = np.empty(0, np.int32)


class Index(NamedTuple):
    characters: np.ndarray
    dictionary: Dictionary
    bags: Bags
    terms: Terms
    retrieval: Retrieval
    concepts: pa.Table  # concept_id, name, branch, type
    bag_spellings: pa.Array


class _Rows(NamedTuple):
    """Every name of the vocabularies and every training mention."""

    names: CleanNames
    concepts: np.ndarray  # MISSING for a mention without one
    sources: np.ndarray
    is_attested: np.ndarray


def build_index(vocabularies: Vocabularies, counts: pa.Table) -> Index:
    types, concepts = list(vocabularies), list_concepts(vocabularies)
    concept_types = concepts["type"].to_numpy()
    rows = _gather_rows(vocabularies, concepts, counts)
    words = counts["text"].filter(counted.is_kind(counts, counted.WORD_SEEN, counted.WORD_ANNOTATED))
    stem_keys, stems, terms = _number_terms(rows.names, words)
    dictionary, entry_rows = _build_dictionary(rows, concepts, types)

    # An entry goes into the bag of each spelling that it has: "beta-blocker" and "betablocker" differ.
    linked = np.flatnonzero((entry_rows != MISSING) & (rows.names.keys["bag"] != 0))
    bag_keys, first_rows, bags = np.unique(
        rows.names.keys["bag"][linked], return_index=True, return_inverse=True
    )
    entries = entry_rows[linked]
    order = np.lexsort((entries, *_preference(dictionary.entries[entries], dictionary.concepts), bags))
    order = order[is_new(bags[order], entries[order])]
    bag_has_type = np.zeros((len(bag_keys), len(types)), np.bool_)
    bag_has_type[bags, concept_types[rows.concepts[linked]]] = True
    owners, positions = expand(rows.names.word_starts, linked[first_rows])
    bag_terms = pa.ListArray.from_arrays(group_starts(owners, len(bag_keys)), terms[positions])

    owners, positions = expand(rows.names.word_starts, attested := linked[rows.is_attested[linked]])
    rests = rows.names.keys["bag"][attested][owners] - stem_keys[terms[positions]]
    shared = rests != 0
    swap_starts, swaps = mine_swaps(
        rows.concepts[attested][owners][shared],
        rests[shared],
        terms[positions][shared],
        concept_types,
        stem_keys,
    )
    uses = _count_uses(rows, terms, concept_types, (len(stem_keys), len(types)))
    spelled = pa.LargeListArray.from_arrays(bag_terms.offsets, stems.take(bag_terms.values))
    index = Index(
        characters=character_table(),
        dictionary=_frozen(dictionary),
        bags=_frozen(
            Bags(
                build_table(bag_keys),
                group_starts(bags[order], len(bag_keys)),
                entries[order],
                swap_starts,
                swaps,
            )
        ),
        terms=_frozen(Terms(build_table(stem_keys), uses, _NO_COUNTS)),
        retrieval=_frozen(build_retrieval(bag_terms, bag_has_type, stem_keys, stems)),
        concepts=concepts,
        bag_spellings=pc.binary_join(spelled, pa.scalar(" ", pa.large_string())),
    )
    return counted.with_counts(index, counted.tally(index, types, counts))


def _frozen(arrays: Any) -> Any:
    return type(arrays)(*(frozen(np.ascontiguousarray(array)) for array in arrays))


def _gather_rows(vocabularies: Vocabularies, concepts: pa.Table, counts: pa.Table) -> _Rows:
    names = list_names(vocabularies)
    mentions = counts.filter(counted.is_kind(counts, counted.LINK, counted.NAME_ANNOTATED))
    links = find_concepts(
        concepts, counted.type_numbers(mentions, list(vocabularies)), mentions["concept_id"]
    )
    is_frequent = mentions["documents"].to_numpy() >= _MIN_DOCUMENTS_TO_MINE
    return _Rows(
        names=clean_names(pa.chunked_array(names["text"].chunks + mentions["text"].chunks, pa.string())),
        concepts=np.concatenate([names["concept"].to_numpy(), links]),
        sources=np.concatenate([names["source"].to_numpy(), np.full(len(links), CORPUS_ONLY, np.int8)]),
        is_attested=np.concatenate([np.ones(len(names), np.bool_), is_frequent]),
    )


def _number_terms(names: CleanNames, words: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array, np.ndarray]:
    """The distinct stems' keys and spellings, and the term of each word of the names."""
    keys = np.concatenate([names.stem_keys, phrase_keys(words)])
    stem_keys, first, terms = np.unique(keys, return_index=True, return_inverse=True)
    stems = pa.concat_arrays([names.stems, *words.cast(pa.large_string()).chunks]).take(first)
    return stem_keys, stems, terms[names.words].astype(np.int32)


def _preference(entries: np.ndarray, concepts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Sort keys, least significant first: preferred names lead, and then concepts with many names."""
    return entries["concept"], -concepts["names"][entries["concept"]], -entries["source"]


def _build_dictionary(
    rows: _Rows, concept_table: pa.Table, types: list[str]
) -> tuple[Dictionary, np.ndarray]:
    """The dictionary without counts, and each row's entry."""
    concepts = records(
        layout.CONCEPT,
        key=phrase_keys(concept_table["concept_id"]),
        branch_key=phrase_keys(concept_table["branch"]),
        type=concept_table["type"].to_numpy(),
        names=np.bincount(rows.concepts[rows.sources != CORPUS_ONLY], minlength=len(concept_table)),
    )
    keys = rows.names.keys["name"]
    name_keys = np.unique(keys[keys != 0])
    linked = np.flatnonzero((keys != 0) & (rows.concepts != MISSING))
    links = np.searchsorted(name_keys, keys[linked]) * len(concepts) + rows.concepts[linked]
    links, link_of_row = np.unique(links, return_inverse=True)
    sources = np.zeros(len(links), np.int8)
    np.maximum.at(sources, link_of_row, rows.sources[linked])
    names, linked_concepts = np.divmod(links, len(concepts))
    entries = records(
        layout.ENTRY, concept=linked_concepts, type=concepts["type"][linked_concepts], source=sources
    )
    name_sources = np.zeros((len(name_keys), len(types)), np.int8)
    np.maximum.at(name_sources, (names, entries["type"]), sources)

    order = np.lexsort((*_preference(entries, concepts), names))
    entry_rows = np.full(len(keys), MISSING, np.int32)
    entry_rows[linked] = np.argsort(order)[link_of_row]
    dictionary = Dictionary(
        type_keys=phrase_keys(pa.array(types)),
        concepts=concepts,
        entries=entries[order],
        nodes=_build_nodes(name_keys, rows.names.prefixes),
        name_starts=group_starts(names, len(name_keys)),
        name_sources=name_sources,
        name_counts=_NO_COUNTS,
        entry_counts=_NO_COUNTS,
        concept_counts=_NO_COUNTS,
    )
    return dictionary, entry_rows


def _build_nodes(name_keys: np.ndarray, prefixes: np.ndarray) -> np.ndarray:
    keys, node_of_key = np.unique(np.concatenate([name_keys, prefixes]), return_inverse=True)
    nodes = np.zeros(len(keys), np.int32)
    nodes[node_of_key[len(name_keys) :]] = 1
    nodes[node_of_key[: len(name_keys)]] += 2 * (np.arange(len(name_keys), dtype=np.int32) + 1)
    return build_table(keys, nodes)


def _count_uses(
    rows: _Rows, terms: np.ndarray, concept_types: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """In how many of each vocabulary's names a term occurs, and how many it ends."""
    listed = np.flatnonzero(rows.sources != CORPUS_ONLY)
    owners, positions = expand(rows.names.word_starts, listed)
    cells = terms[positions].astype(np.int64) * shape[1] + concept_types[rows.concepts[listed]][owners]
    is_last = positions + 1 == rows.names.word_starts[listed + 1][owners]
    size = shape[0] * shape[1]
    uses = records(
        layout.TERM_USE,
        names=np.bincount(cells, minlength=size),
        endings=np.bincount(cells[is_last], minlength=size),
    )
    return uses.reshape(shape)
