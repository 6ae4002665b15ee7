"""Adding names to a vocabulary, so that no name is taken from a concept with a better claim to it.

Sources are added in the order of their authority. Each may only add names that are still free.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa

from jlink_fast.lexicon.listings import LISTINGS, OURS, SYNONYM, list_synonyms, with_synonyms
from jlink_fast.text.spelling import MAX_ACRONYM_LETTERS

Phrase = tuple[str, ...]  # the stems of its words
Naming = tuple[str, str]  # a concept's id, and a name for it

_WORD = re.compile(r"[a-z]+|[0-9]+")
_GREEK_LETTER = re.compile("[α-ω]")
# What follows such a comma continues the phrase, as in "Deafness, with Goitre" or "Ataxia, Type 2".
_NOT_A_MODIFIER = re.compile(
    r"(?i)(?<![\w'])(and|or|with|without|due|of|in|to|by|type|group|form|variant|included|combination|subunit|[ivx]+|[a-z])(?![\w-])"
    r"|\d|[()]"
)


def words_of(name: str) -> list[str]:
    """Runs of letters or digits in lower case, without accents or a possessive, and with Greek spelt out."""
    name = name.lower()
    if not name.isascii():
        name = _GREEK_LETTER.sub(lambda letter: f" {unicodedata.name(letter[0]).split()[-1].lower()} ", name)
        name = "".join(
            each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each)
        )
    return _WORD.findall(re.sub(r"['’]s\b", "", name))


def is_acronym(name: str) -> bool:
    return name.isupper() and sum(map(str.isalpha, name)) <= MAX_ACRONYM_LETTERS


def name_key(name: str) -> str:
    """Equal for names that the dictionary cannot tell apart. It follows `text.spelling` in plain Python."""
    return spelling_key(name).upper() if is_acronym(name) else _joined(map(_stem, words_of(name)))


def phrase_of(text: str) -> Phrase:
    return tuple(map(_stem, words_of(text)))


def spelling_key(name: str) -> str:
    """Ignores case and punctuation, but keeps "pyridine" apart from the class "pyridines"."""
    return _joined(words_of(name))


def natural_order(name: str) -> str:
    """Turns "Leukemia, Myeloid, Acute" into "Acute Myeloid Leukemia". Other names stay as they are."""
    head, *modifiers = name.split(", ")
    if len(modifiers) > 2 or any(map(_NOT_A_MODIFIER.search, modifiers)):
        return name
    return " ".join([*reversed(modifiers), head])


def namings(vocabulary: pa.Table) -> Iterator[Naming]:
    columns = (vocabulary[column].to_pylist() for column in ("concept_id", "name", "synonyms"))
    for concept, name, synonyms in zip(*columns, strict=True):
        yield from ((concept, each) for each in (name, *synonyms))


def headings(vocabulary: pa.Table) -> Iterator[Naming]:
    return zip(vocabulary["concept_id"].to_pylist(), vocabulary["name"].to_pylist(), strict=True)


def sole_owners(pairs: Iterable[Naming], key: Callable[[str], str] = spelling_key) -> dict[str, str]:
    """The concept of each key that only one concept has."""
    owners = defaultdict(set)
    for concept, name in pairs:
        owners[key(name)].add(concept)
    return {each: min(concepts) for each, concepts in owners.items() if len(concepts) == 1}


class Names(NamedTuple):
    """Names of equal authority."""

    pairs: Iterable[Naming]
    source: str = OURS
    status: str = SYNONYM
    exceptions: Mapping[Naming, tuple[str, str]] = {}  # those with another source and status


def with_names(
    vocabulary: pa.Table,
    *groups: Names | Iterable[Naming],
    reserved: Collection[str] = (),
    key: Callable[[str], str] = name_key,
) -> pa.Table:
    """Adds each group's names in turn, but none that is listed, `reserved`, or given to two concepts.

    A group without a source is of our own making.
    """
    row_of = {concept: row for row, concept in enumerate(vocabulary["concept_id"].to_pylist())}
    taken = {key(name) for _, name in namings(vocabulary)} | {"", *reserved}
    added = []
    for group in groups:
        names = group if isinstance(group, Names) else Names(group)
        pairs = [(concept, name) for concept, name in names.pairs if concept in row_of]
        owners = sole_owners(pairs, key)
        for concept, name in pairs:
            if (own_key := key(name)) in owners and own_key not in taken:
                source, status = names.exceptions.get((concept, name), (names.source, names.status))
                added.append({"concept": row_of[concept], "text": name, "source": source, "status": status})
            taken.add(own_key)  # so a name that this group finds ambiguous is closed to later ones too
    listings = [list_synonyms(vocabulary), pa.Table.from_pylist(added, LISTINGS)]
    return with_synonyms(vocabulary, pa.concat_tables(listings))


def without_names(vocabulary: pa.Table, is_dropped: Callable[[str, str], bool]) -> pa.Table:
    """`is_dropped` takes a concept's id and one of its synonyms."""
    listings = list_synonyms(vocabulary)
    concepts, texts = vocabulary["concept_id"].take(listings["concept"]), listings["text"]
    kept = [not is_dropped(*pair) for pair in zip(concepts.to_pylist(), texts.to_pylist(), strict=True)]
    return with_synonyms(vocabulary, listings.filter(pa.array(kept, pa.bool_())))


def with_headings_first(vocabulary: pa.Table) -> pa.Table:
    """Takes away the synonyms that are another descriptor's heading."""
    owners = sole_owners(pair for pair in headings(vocabulary) if pair[0].startswith("MESH:D"))
    return without_names(vocabulary, lambda concept, name: owners.get(spelling_key(name), concept) != concept)


def with_items(vocabulary: pa.Table, column: str, pairs: Iterable[tuple[str, str]]) -> pa.Table:
    """Appends each item to its concept's list in this column."""
    lists = dict(zip(vocabulary["concept_id"].to_pylist(), vocabulary[column].to_pylist(), strict=True))
    for concept, item in dict.fromkeys(pairs):
        if concept in lists:
            lists[concept].append(item)
    return with_column(vocabulary, column, lists.values())


def with_column(vocabulary: pa.Table, column: str, lists: Iterable[list[str]]) -> pa.Table:
    position = vocabulary.schema.get_field_index(column)
    return vocabulary.set_column(position, column, pa.array(lists, vocabulary[column].type))


def _joined(words: Iterable[str]) -> str:
    """Only the gap between two numbers is kept, so that "21-5" is not "215"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


@lru_cache(maxsize=1 << 18)
def _stem(word: str) -> str:
    if len(word) <= 3:
        return word
    word = re.sub(r"(?<=..)ies$", "y", word)
    word = re.sub(r"(?<=sh|ss)es$|(?<![sui])s$", "", word)
    if len(word) > MAX_ACRONYM_LETTERS:
        word = re.sub(r"e$|(?<=o)u(?=r$)", "", word)
        word = re.sub("[ao]e", "e", word).replace("sulph", "sulf")
    return word
