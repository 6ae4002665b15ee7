"""Building the index from vocabularies and corpus counts."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.concepts import (
    Vocabularies,
    describe_types,
    list_concepts,
)
from jlink_fast.lexicon.dictionary import CORPUS_ONLY, Bags, Dictionary, Terms
from jlink_fast.lexicon.entries import (
    NO_COUNTS,
    NameRows,
    are_usual,
    build_dictionary,
    gather_rows,
    preference,
)
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.levels import share_level
from jlink_fast.lexicon.names import CleanNames, clean_names
from jlink_fast.lexicon.postings import build_retrieval
from jlink_fast.lexicon.synonyms import mine_swaps
from jlink_fast.rules import Rules, Thresholds
from jlink_fast.runtime.arrays import (
    distinct_pairs,
    expand,
    group_starts,
    inverse_order,
)
from jlink_fast.runtime.hashing import MISSING, build_sieve, phrase_keys
from jlink_fast.runtime.jit import all_frozen, in_numpy
from jlink_fast.runtime.static_table import build_static_table
from jlink_fast.text.language import build_language


class _Lexicon(NamedTuple):
    """The distinct stems."""

    stem_keys: np.ndarray
    stems: pa.Array
    is_code: np.ndarray
    terms: np.ndarray  # of each word of the names
    rows: np.ndarray  # each term's row of counts


def build_index(
    vocabularies: Vocabularies,
    kinds: Mapping[str, str],
    counts: pa.Table,
    rules: Rules,
    additions: Vocabularies | None = None,
) -> Index:
    index, tallies = build_empty_index(vocabularies, kinds, counts, rules, additions=additions)
    counted.add_counts(index, tallies, list(vocabularies), counts)
    return counted.with_shared_rows(index)


def build_empty_index(
    vocabularies: Vocabularies,
    kinds: Mapping[str, str],
    counts: pa.Table,
    rules: Rules,
    counts_all: bool = False,
    additions: Vocabularies | None = None,
) -> tuple[Index, np.ndarray]:
    """The index with the names and words of `counts`, but counts of zero; and its tallies.

    With `counts_all`, every name has room for counts, and not only those that `counts` has.
    """
    types, concepts = list(vocabularies), list_concepts(vocabularies)
    language, thresholds = build_language(rules.words), rules.thresholds
    rows = gather_rows(vocabularies, kinds, concepts, counts, language, thresholds, additions or {})
    lexicon = _number_terms(
        rows.names, counts["text"].filter(counted.is_kind(counts, *counted.WORD_KINDS)).unique()
    )
    common = clean_names(
        counts["text"].filter(counted.is_kind(counts, *counted.NAME_KINDS)).unique(), language
    )
    dictionary, entry_rows, counted_names = build_dictionary(
        rows, concepts, describe_types({name: kinds[name] for name in types}), common.keys["name"], rules
    )
    # An entry goes into the bag of each spelling that it has: "beta-blocker" and "betablocker" differ.
    linked = np.flatnonzero((entry_rows != MISSING) & (rows.names.keys["bag"] != 0))
    bag_keys, first_rows, bag_of_row = np.unique(
        rows.names.keys["bag"][linked], return_index=True, return_inverse=True
    )
    bag_has_type = np.zeros((len(bag_keys), len(types)), np.bool_)
    # Only the usual species' names are retrieved. They serve the other species through orthologues.
    is_usual = are_usual(dictionary.concepts["taxon"][dictionary.entries["concept"]], rules)[
        entry_rows[linked]
    ]
    bag_has_type[bag_of_row[is_usual], dictionary.entries["type"][entry_rows[linked[is_usual]]]] = True
    bag_is_listed, own = np.zeros_like(bag_has_type), dictionary.entries[entry_rows[linked]]
    bag_is_listed[bag_of_row[own["grade"] != CORPUS_ONLY], own["type"][own["grade"] != CORPUS_ONLY]] = True
    owners, positions = expand(rows.names.word_starts, linked[first_rows])
    bag_terms = pa.ListArray.from_arrays(group_starts(owners, len(bag_keys)), lexicon.terms[positions])

    genes = linked[dictionary.types["is_gene"][dictionary.entries["type"][entry_rows[linked]]]]
    folded_keys, folded_of_row, folded_rows = _number_folded(rows.names, genes)
    bag_starts, bag_entries = _fill_bags(
        dictionary,
        np.concatenate([bag_of_row, folded_of_row + len(bag_keys)]),
        entry_rows[np.concatenate([linked, folded_rows])],
        len(bag_keys) + len(folded_keys),
    )
    every_key = np.concatenate([bag_keys, folded_keys])
    bag_table, is_last = build_static_table(every_key, bag_starts[:-1]), np.zeros(len(bag_entries), np.bool_)
    is_last[bag_starts[1:] - 1] = True
    bag_ends = np.packbits(is_last, bitorder="little")
    is_generic = np.isin(lexicon.stem_keys, phrase_keys(pa.array(rules.words.generic, pa.string())))
    swaps = _mine_lexicon(rows, linked[rows.is_attested[linked]], lexicon, is_generic, dictionary, thresholds)
    uses = _count_uses(rows, lexicon.terms, dictionary.concepts["type"], (len(lexicon.stem_keys), len(types)))
    index = Index(
        language=language,
        dictionary=all_frozen(
            dictionary._replace(has_usage=bool(counted.is_kind(counts, counted.WORD_HELD).any()))
        ),
        bags=all_frozen(Bags(build_sieve(every_key), bag_table, bag_entries, bag_ends, *swaps)),
        terms=all_frozen(
            Terms(build_static_table(lexicon.stem_keys), uses, lexicon.rows, NO_COUNTS, NO_COUNTS)
        ),
        retrieval=all_frozen(
            build_retrieval(
                bag_starts,
                bag_terms,
                bag_has_type,
                bag_is_listed,
                lexicon.stem_keys,
                lexicon.stems,
                lexicon.is_code,
                is_generic,
                thresholds.max_postings,
            )
        ),
        concepts=concepts.select(["concept_id", "name", "taxon_id", "type", "alternative_ids"]),
        branches=concepts["branch"].chunk(0).dictionary,
    )
    return counted.empty_tallies(index, len(dictionary.name_grades) if counts_all else counted_names)


def _number_folded(names: CleanNames, genes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct keys; and for each use of one, its number and its row."""
    genes = genes[names.keys["folded"][genes] != 0]
    phrases = genes[np.diff(names.word_starts)[genes] > 1]
    used = np.concatenate([names.keys["folded"][genes], names.keys["folded_bag"][phrases]])
    return *np.unique(used, return_inverse=True), np.concatenate([genes, phrases])


def _fill_bags(
    dictionary: Dictionary, bags: np.ndarray, entries: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    by_preference = np.lexsort(preference(dictionary.entries, dictionary.concepts)).astype(np.int32)
    bags, ranks = distinct_pairs(bags, inverse_order(by_preference)[entries])
    return group_starts(bags, count), by_preference[ranks]


def _mine_lexicon(
    rows: NameRows,
    attested: np.ndarray,
    lexicon: _Lexicon,
    is_generic: np.ndarray,
    dictionary: Dictionary,
    thresholds: Thresholds,
) -> tuple[np.ndarray, np.ndarray]:
    owners, positions = expand(rows.names.word_starts, attested)
    terms, concepts = lexicon.terms[positions], rows.concepts[attested][owners]
    rests = rows.names.keys["bag"][attested][owners] - lexicon.stem_keys[terms]
    # To swap the number in a gene's name is to name another gene.
    is_gene = dictionary.types["is_gene"][dictionary.concepts["type"][concepts]]
    kept = np.where(rests == 0, ~(is_gene | lexicon.is_code[terms]), ~(is_gene & lexicon.is_code[terms]))
    types = dictionary.concepts["type"], len(dictionary.types)  # a type such as Variant has no concept
    words = lexicon.stem_keys, is_generic, pc.ascii_is_decimal(lexicon.stems).to_numpy(zero_copy_only=False)
    return mine_swaps(concepts[kept], rests[kept], terms[kept], *types, *words, thresholds)


def _number_terms(names: CleanNames, words: pa.Array) -> _Lexicon:
    keys = np.concatenate([names.stem_keys, phrase_keys(words)])
    stem_keys, first, terms = np.unique(keys, return_index=True, return_inverse=True)
    stems = pa.concat_arrays([names.stems, words.cast(pa.large_string())]).take(first)
    is_code = np.concatenate([names.is_code, np.zeros(len(words), np.bool_)])[first]
    rows = np.zeros(len(stem_keys), np.int32)
    rows[terms[len(names.stem_keys) :]] = 1 + np.arange(len(words))
    return _Lexicon(stem_keys, stems, is_code, terms[names.words].astype(np.int32), rows)


def _count_uses(
    rows: NameRows, terms: np.ndarray, concept_types: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    """In how many of each vocabulary's names a term occurs, and how many it ends."""
    listed = np.flatnonzero(rows.statuses != CORPUS_ONLY)
    owners, positions = expand(rows.names.word_starts, listed)
    cells = terms[positions].astype(np.int64) * shape[1] + concept_types[rows.concepts[listed]][owners]
    is_last = positions + 1 == rows.names.word_starts[listed + 1][owners]
    size = shape[0] * shape[1]
    names, endings = np.bincount(cells, minlength=size), np.bincount(cells[is_last], minlength=size)
    magnitudes = np.minimum((np.frexp(names)[1] + 1) // 2, 5)
    return np.asarray(10 * magnitudes + in_numpy(share_level)(endings, names), np.int8).reshape(shape)
