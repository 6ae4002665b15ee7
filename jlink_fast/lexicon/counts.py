"""What documents say of names, links, concepts and words: as readable rows, and as the index's arrays."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon import dictionary as layout
from jlink_fast.lexicon.concepts import find_concepts
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.names import clean_names
from jlink_fast.runtime.arrays import distinct_rows, expand, records
from jlink_fast.runtime.hashing import MISSING, phrase_keys
from jlink_fast.runtime.jit import all_frozen, frozen
from jlink_fast.runtime.static_table import values_of
from jlink_fast.text.language import Language

NAME_SEEN, NAME_ANNOTATED, NAME_UNLINKED = "name seen", "name annotated", "name without a concept"
WORD_SEEN, WORD_ANNOTATED, WORD_UNLINKED = "word seen", "word annotated", "word without a concept"
WORD_WITH_HUMAN_GENES, WORD_WITH_OTHER_GENES = "word with human genes", "word with other genes"
LINK, SHARED_LINK, BORROWED_LINK, CONCEPT = "link", "link among others", "borrowed link", "concept"
# From unlabelled text and word lists.
NAME_HELD, NAME_WITH_GENES, NAME_INDEXED = "name in use", "name in use with genes", "name in an indexed text"
NAME_AMONG_HEADINGS, NAME_OF_FAMILY = "name among the headings", "name of a family"
SHORT_FORM, SHORT_FORM_OF_TYPE, SHORT_FORM_OF = "short form", "short form of the type", "short form of"
WORD_HELD, WORD_WITH_GENES = "word in use", "word in use with genes"
WORD_WITH_DISEASES, WORD_CLUSTER, OTHER_SENSE = (
    "word in use with diseases",
    "cluster",
    "name of something else",
)
WORD_IN_LOWER_CASE, WORD_ENGLISH = "word in lower case", "English word"

COUNTS = pa.schema(
    [
        ("kind", pa.string()),
        ("text", pa.string()),  # a name as some document has it, or a stem
        ("type", pa.string()),  # null for the counts of usage
        ("concept_id", pa.string()),
        ("documents", pa.int32()),
    ]
)

_NAMES, _NAME_USAGE, _ENTRIES, _CONCEPTS, _WORDS, _WORD_USAGE = range(6)
# Each kind's array, and its column there.
_PLACES = {
    NAME_SEEN: (_NAMES, layout.SEEN),
    NAME_ANNOTATED: (_NAMES, layout.ANNOTATED),
    NAME_UNLINKED: (_NAMES, layout.UNSUITABLE),
    SHORT_FORM_OF_TYPE: (_NAMES, layout.DEFINED_AS),
    NAME_AMONG_HEADINGS: (_NAMES, layout.AMONG_HEADINGS),
    NAME_OF_FAMILY: (_NAMES, layout.FAMILY),
    OTHER_SENSE: (_NAMES, layout.OTHER_SENSE),
    NAME_HELD: (_NAME_USAGE, layout.HELD),
    NAME_WITH_GENES: (_NAME_USAGE, layout.WITH_GENES),
    NAME_INDEXED: (_NAME_USAGE, layout.INDEXED),
    SHORT_FORM: (_NAME_USAGE, layout.DEFINED),
    LINK: (_ENTRIES, layout.ALONE),
    SHARED_LINK: (_ENTRIES, layout.BUNDLED),
    BORROWED_LINK: (_ENTRIES, layout.BORROWED),
    SHORT_FORM_OF: (_ENTRIES, layout.MEANT),
    CONCEPT: (_CONCEPTS, 0),
    WORD_SEEN: (_WORDS, layout.SEEN),
    WORD_ANNOTATED: (_WORDS, layout.ANNOTATED),
    WORD_UNLINKED: (_WORDS, layout.UNSUITABLE),
    WORD_WITH_HUMAN_GENES: (_WORDS, layout.WITH_HUMAN_GENES),
    WORD_WITH_OTHER_GENES: (_WORDS, layout.WITH_OTHER_GENES),
    WORD_HELD: (_WORD_USAGE, layout.HELD),
    WORD_WITH_GENES: (_WORD_USAGE, layout.WITH_GENES),
    WORD_IN_LOWER_CASE: (_WORD_USAGE, layout.IN_LOWER_CASE),
    WORD_ENGLISH: (_WORD_USAGE, layout.ENGLISH),
    WORD_WITH_DISEASES: (_WORD_USAGE, layout.WITH_DISEASES),
    WORD_CLUSTER: (_WORD_USAGE, layout.CLUSTER),
}
KIND_NAMES = tuple(_PLACES)
NAME_KINDS = tuple(kind for kind, (array, _) in _PLACES.items() if array <= _ENTRIES)
WORD_KINDS = tuple(kind for kind, (array, _) in _PLACES.items() if array >= _WORDS)
UNTYPED_KINDS = tuple(kind for kind, (array, _) in _PLACES.items() if array in (_NAME_USAGE, _WORD_USAGE))
# These put a name into the dictionary, with its concept if they have one.
NAMING_KINDS = (LINK, SHARED_LINK, NAME_ANNOTATED, SHORT_FORM, SHORT_FORM_OF, NAME_OF_FAMILY, OTHER_SENSE)
# A row of counts as numbers. `kind` is a place in KIND_NAMES, and `key` is that of the name or the stem.
FACT = np.dtype([("key", np.uint64), ("concept", np.int32), ("type", np.int16), ("kind", np.int16)])


def is_kind(counts: pa.Table, *kinds: str) -> np.ndarray:
    return pc.is_in(counts["kind"], pa.array(kinds)).to_numpy()


def type_numbers(counts: pa.Table, types: Sequence[str]) -> np.ndarray:
    return pc.index_in(counts["type"], pa.array(types)).fill_null(0).to_numpy()


def text_keys(counts: pa.Table, language: Language) -> np.ndarray:
    """The key under which each row's text is looked up."""
    keys = phrase_keys(counts["text"])
    is_name = is_kind(counts, *NAME_KINDS)
    names = counts["text"].filter(is_name).combine_chunks().dictionary_encode()
    keys[is_name] = clean_names(names.dictionary, language).keys["name"][names.indices.to_numpy()]
    return keys


def facts_of(index: Index, types: Sequence[str], counts: pa.Table) -> np.ndarray:
    type_of_row = type_numbers(counts, types)
    return records(
        FACT,
        key=text_keys(counts, index.language),
        concept=find_concepts(index.concepts, type_of_row, counts["concept_id"]),
        type=type_of_row,
        kind=pc.index_in(counts["kind"], pa.array(KIND_NAMES)).fill_null(MISSING).to_numpy(),
    )


def empty_tallies(index: Index, counted_names: int) -> tuple[Index, np.ndarray]:
    """The index with counts of zero, and the one array that they are all views of.

    Training leaves a document out by one subtraction from that array.
    """
    dictionary, types, words = (
        index.dictionary,
        len(index.dictionary.types),
        index.terms.rows.max(initial=0) + 1,
    )
    shapes = [
        (counted_names + 1, types, 7),
        (counted_names + 1, 4),
        (dictionary.name_starts[counted_names] + 1, 4),
        (len(dictionary.concepts),),
        (words, types, 5),
        (words, 6),
    ]
    sizes = [int(np.prod(shape)) for shape in shapes]
    tallies = np.zeros(sum(sizes), np.int32)
    parts = np.split(tallies, np.cumsum(sizes[:-1]))
    views = [frozen(part.reshape(shape)) for part, shape in zip(parts, shapes, strict=True)]
    dictionary = dictionary._replace(
        name_rows=frozen(np.arange(counted_names + 1, dtype=np.int32)),
        name_counts=views[_NAMES],
        name_usage=views[_NAME_USAGE],
        entry_counts=views[_ENTRIES],
        concept_counts=views[_CONCEPTS],
    )
    terms = index.terms._replace(counts=views[_WORDS], usage=views[_WORD_USAGE])
    return index._replace(dictionary=dictionary, terms=terms), tallies


def add_counts(index: Index, tallies: np.ndarray, types: Sequence[str], counts: pa.Table) -> None:
    positions = locate(index, facts_of(index, types, counts))
    np.add.at(tallies, positions[positions != MISSING], counts["documents"].to_numpy()[positions != MISSING])


def with_shared_rows(index: Index) -> Index:
    """Keeps each row of counts once, as most names and words have the same few. Training cannot use this."""
    dictionary, terms = index.dictionary, index.terms
    names, name_rows = distinct_rows(dictionary.name_counts, dictionary.name_usage)
    words, word_rows = distinct_rows(terms.counts, terms.usage)
    dictionary = dictionary._replace(
        name_rows=name_rows,
        name_counts=dictionary.name_counts[names],
        name_usage=dictionary.name_usage[names],
    )
    terms = terms._replace(rows=word_rows[terms.rows], counts=terms.counts[words], usage=terms.usage[words])
    return index._replace(dictionary=all_frozen(dictionary), terms=all_frozen(terms))


def locate(index: Index, facts: np.ndarray) -> np.ndarray:
    """Each fact's position in the tallies, or MISSING where the index lacks its name or concept."""
    dictionary, terms = index.dictionary, index.terms
    arrays = (
        dictionary.name_counts,
        dictionary.name_usage,
        dictionary.entry_counts,
        dictionary.concept_counts,
        terms.counts,
        terms.usage,
    )
    starts = np.cumsum([0, *(array.size for array in arrays)])
    positions = np.full(len(facts), MISSING, np.int64)
    for number, (array, column) in enumerate(_PLACES.values()):
        rows = np.flatnonzero(facts["kind"] == number)
        owners = _owners(index, array, facts[rows]).astype(np.int64) if len(rows) else rows
        rows, owners, shape = rows[owners != MISSING], owners[owners != MISSING], arrays[array].shape
        cells = owners * shape[1] + facts["type"][rows] if len(shape) == 3 else owners
        positions[rows] = starts[array] + cells * (shape[-1] if len(shape) > 1 else 1) + column
    return positions


def _owners(index: Index, array: int, facts: np.ndarray) -> np.ndarray:
    """Each fact's row of the array."""
    if array == _CONCEPTS:
        return facts["concept"]
    if array >= _WORDS:
        rows = np.append(index.terms.rows, 0)[values_of(index.terms.table, facts["key"])]
        return np.where(rows == 0, MISSING, rows)
    if array == _ENTRIES:
        return find_entries(index, facts["key"], facts["concept"])
    return find_names(index, facts["key"])


def find_names(index: Index, name_keys: np.ndarray) -> np.ndarray:
    """The number of each name, or MISSING."""
    return values_of(index.dictionary.names, name_keys)


def find_entries(index: Index, name_keys: np.ndarray, concepts: np.ndarray) -> np.ndarray:
    """The entry of each name and concept, or MISSING."""
    dictionary = index.dictionary
    names = find_names(index, name_keys)
    known, entries = np.flatnonzero(names != MISSING), np.full(len(names), MISSING, np.int64)
    owners, own = expand(dictionary.name_starts, names[known])
    fits = dictionary.entries["concept"][own] == concepts[known[owners]]
    entries[known[owners[fits]]] = own[fits]
    return entries
