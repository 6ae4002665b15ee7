"""The dictionary's part of the index: each distinct name, with its entries."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon import dictionary as layout
from jlink_fast.lexicon.concepts import (
    Vocabularies,
    describe_concepts,
    find_concepts,
    list_names,
    shortened_genera,
)
from jlink_fast.lexicon.dictionary import ANY_TAXON, CORPUS_ONLY, Dictionary
from jlink_fast.lexicon.names import CleanNames, clean_names
from jlink_fast.rules import SPECIES, Rules, Thresholds
from jlink_fast.runtime.arrays import group_starts, inverse_order, records, sorted_distinct
from jlink_fast.runtime.hashing import MISSING, beside, build_sieve, phrase_keys
from jlink_fast.runtime.jit import in_numpy
from jlink_fast.runtime.static_table import build_static_table, values_of
from jlink_fast.text.language import Language

NO_COUNTS = np.empty(0, np.int32)
_RANKS = np.argmax(np.arange(len(layout.GRADES))[:, None] == layout.STATUS_ORDER, axis=1)  # by status


class NameRows(NamedTuple):
    """The table of names: a row for each name of a vocabulary, of a corpus and of the user."""

    names: CleanNames
    concepts: np.ndarray  # MISSING for a mention without one
    statuses: np.ndarray
    is_attested: np.ndarray


def gather_rows(
    vocabularies: Vocabularies,
    kinds: Mapping[str, str],
    concepts: pa.Table,
    counts: pa.Table,
    language: Language,
    thresholds: Thresholds,
    additions: Vocabularies,
) -> NameRows:
    """`additions` are the parts of the vocabularies that the user added."""
    names = list_names(vocabularies)
    is_species = np.array([kinds[name] == SPECIES for name in vocabularies])[concepts["type"].to_numpy()]
    names = pa.concat_tables([names, shortened_genera(names.filter(is_species[names["concept"].to_numpy()]))])
    for number, name in enumerate(vocabularies):
        # The author of a short list wants each name found. A long one is a vocabulary like any other.
        if (
            name in additions
            and len(own := list_names({name: additions[name]})) <= thresholds.max_vouched_names
        ):
            numbers = find_concepts(
                concepts, np.full(len(own), number), additions[name]["concept_id"].take(own["concept"])
            )
            statuses = np.full(len(own), layout.USERS, np.int8)
            names = pa.concat_tables([names, pa.table([own["text"], numbers, statuses], names.schema)])
    mentions = counts.filter(counted.is_kind(counts, *counted.NAMING_KINDS))
    links = find_concepts(
        concepts, counted.type_numbers(mentions, list(vocabularies)), mentions["concept_id"]
    )
    # A swap mined from one document could not be hidden when training leaves that document out.
    is_frequent = mentions["documents"].to_numpy() >= thresholds.min_documents_to_mine
    is_frequent &= ~counted.is_kind(mentions, counted.SHORT_FORM_OF)
    return NameRows(
        names=clean_names(
            pa.chunked_array(names["text"].chunks + mentions["text"].chunks, pa.string()), language
        ),
        concepts=np.concatenate([names["concept"].to_numpy(), links]),
        statuses=np.concatenate([names["status"].to_numpy(), np.full(len(links), CORPUS_ONLY, np.int8)]),
        is_attested=np.concatenate([np.ones(len(names), np.bool_), is_frequent]),
    )


def build_dictionary(
    rows: NameRows, concept_table: pa.Table, types: np.ndarray, common_keys: np.ndarray, rules: Rules
) -> tuple[Dictionary, np.ndarray, int]:
    """The dictionary without counts, each row's entry, and the number of common names."""
    listed = rows.concepts[rows.statuses != CORPUS_ONLY]
    concepts = describe_concepts(
        concept_table, np.bincount(listed, minlength=len(concept_table)), types["is_gene"]
    )
    keys = rows.names.keys["name"]
    name_keys = sorted_distinct(keys[keys != 0])
    # The names that the corpora hold are the common ones, and are numbered first so that they lie
    # together in memory.
    is_common = np.isin(name_keys, common_keys, kind="sort")
    table = build_static_table(name_keys[np.argsort(~is_common, kind="stable")])
    linked = np.flatnonzero((keys != 0) & (rows.concepts != MISSING))
    links = values_of(table, keys[linked]).astype(np.int64) * len(concepts) + rows.concepts[linked]
    links, link_of_row = np.unique(links, return_inverse=True)
    ranks = np.zeros(len(links), np.int64)
    np.maximum.at(ranks, link_of_row, _RANKS[rows.statuses[linked]])
    grades = layout.GRADES[layout.STATUS_ORDER[ranks]]
    forms, is_listed = np.zeros(len(links), np.int32), rows.statuses[linked] != CORPUS_ONLY
    np.bitwise_or.at(forms, link_of_row[is_listed], rows.names.keys["form"][linked[is_listed]])
    names, linked_concepts = np.divmod(links, len(concepts))
    entries = records(
        layout.ENTRY,
        concept=linked_concepts,
        type=concepts["type"][linked_concepts],
        status=layout.STATUS_ORDER[ranks],
        grade=grades,
        forms=forms,
    )
    name_grades = np.zeros((len(name_keys), len(types)), np.int8)
    is_usual = are_usual(concepts["taxon"][linked_concepts], rules)
    np.maximum.at(name_grades, (names, entries["type"]), grades * is_usual)
    unusual = ~is_usual & (grades != CORPUS_ONLY) & (name_grades[names, entries["type"]] == CORPUS_ONLY)
    name_grades[names[unusual], entries["type"][unusual]] = layout.UNUSUAL

    order = np.lexsort((*preference(entries, concepts), names))
    entry_rows = np.full(len(keys), MISSING, np.int32)
    entry_rows[linked] = inverse_order(order)[link_of_row]
    prefixes = in_numpy(beside)(sorted_distinct(rows.names.prefixes))
    dictionary = Dictionary(
        types=types,
        taxa=np.union1d(concepts["taxon"], ANY_TAXON).astype(np.int32),
        concepts=concepts,
        branch_keys=phrase_keys(concept_table["branch"].chunk(0).dictionary),
        entries=entries[order],
        sieve=build_sieve(np.concatenate([name_keys, prefixes])),
        names=table,
        name_starts=group_starts(names, len(name_keys)),
        name_grades=name_grades,
        users_entries=np.flatnonzero(entries["status"][order] == layout.USERS),
        name_rows=NO_COUNTS,
        name_counts=NO_COUNTS,
        name_usage=NO_COUNTS,
        entry_counts=NO_COUNTS,
        concept_counts=NO_COUNTS,
        min_documents_of_a_synonym=rules.thresholds.min_documents_of_a_synonym,
        has_usage=False,
    )
    return dictionary, entry_rows, int(is_common.sum())


def are_usual(taxa: np.ndarray, rules: Rules) -> np.ndarray:
    """In a model that has no gene of a usual species, all count as usual."""
    is_listed = np.isin(taxa, rules.methods.usual_taxa)
    return is_listed | (taxa == ANY_TAXON) | ~is_listed.any()


def preference(entries: np.ndarray, concepts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Sort keys, least significant first: the best status leads, and then concepts with many names."""
    return entries["concept"], -concepts["names"][entries["concept"]], -_RANKS[entries["status"]]
