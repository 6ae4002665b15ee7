"""The dictionary's arrays, and looking names and bags up in them. An entry ties a name to a concept."""

from typing import NamedTuple

import numpy as np

from jlink_fast.runtime.hashing import MISSING, beside, constant_key, may_hold, mix, prefetch_key
from jlink_fast.runtime.instructions import prefetch
from jlink_fast.runtime.jit import (
    Key,
    Record,
    helper,
    int64,
    kernel,
    record,
    subroutine,
    unsigned,
    view_helper,
)
from jlink_fast.runtime.references import by_reference
from jlink_fast.runtime.static_table import prefetch_value, sieved_value_of, value_of
from jlink_fast.text.folding import folded_keys
from jlink_fast.text.keys import (
    ACRONYM_SALT,
    CASES,
    Run,
    bag_key,
    empty_run,
    extend_run,
    folded_key,
    name_key,
    written_form,
)
from jlink_fast.text.tokenise import EDGE, Text
from jlink_fast.text.words import IS_NAME, STARTS_NAME

MAX_SPAN_WORDS = 20  # digits are words of their own, so a systematic name has many
# A name's status for a concept. A related name is a narrower concept's, a brand's or a loose synonym.
CORPUS_ONLY, SYNONYM, PREFERRED, UNUSUAL, FORMER, RELATED, USERS = range(7)
STATUS_ORDER = np.array([CORPUS_ONLY, FORMER, RELATED, SYNONYM, PREFERRED, USERS], np.int8)  # the best last
# A grade is a status in three steps, by this table. A name of none but unusual species' genes is UNUSUAL.
GRADES = np.array([CORPUS_ONLY, SYNONYM, PREFERRED, UNUSUAL, SYNONYM, SYNONYM, PREFERRED], np.int8)
# Counts of documents, by type. Of a name or a word: the training documents that hold it, annotate it, and
# annotate it with no concept.
SEEN, ANNOTATED, UNSUITABLE = range(3)
# Of a word: those that hold it and link mostly human genes, or mostly other species'.
WITH_HUMAN_GENES, WITH_OTHER_GENES = 3, 4
# Of a name: the unlabelled documents that define it as an entity, and those whose MeSH headings have its
# concept. The last two are 1 for a gene family's name, and for a phrase that holds no mention of the type.
DEFINED_AS, AMONG_HEADINGS, FAMILY, OTHER_SENSE = range(3, 7)
# Counts of unlabelled documents, of any type. Of a name or a word: those that hold it, and name genes too.
HELD, WITH_GENES = range(2)
INDEXED, DEFINED = 2, 3  # of a name: those with MeSH headings, and those that define it as a short form
IN_LOWER_CASE, ENGLISH = 2, 3  # of a word; the last is 1 for a word of an English dictionary
WITH_DISEASES, CLUSTER = 4, 5  # of a word; the last is the number of its cluster, or 0
# Counts of an entry: documents that link the name to the concept alone, and among others; those of the
# first that also have a vocabulary name of the concept; and unlabelled ones that define the name so.
ALONE, BUNDLED, BORROWED, MEANT = range(4)
ANY_TAXON, NO_TAXON = 0, -1
_IN_EVERY_DOCUMENT = constant_key("the")

CONCEPT = record(
    key=np.uint64,
    id_rank=np.int32,  # in alphabetical order
    parent=np.int32,
    other_parent=np.int32,
    taxon=np.int32,  # ANY_TAXON unless it is a gene
    branch=np.int32,  # among `Dictionary.branch_keys`
    type=np.int16,
    names=np.int16,
)
# `forms` has the `written_form` of each way in which a vocabulary writes the name.
ENTRY = record(concept=np.int32, forms=np.int32, type=np.int16, status=np.int8, grade=np.int8)
TYPE = record(
    key=np.uint64,
    is_plain=np.bool_,
    is_gene=np.bool_,
    is_species=np.bool_,
    is_cell_line=np.bool_,
    is_variant=np.bool_,
)
SWAP = record(stem_key=np.uint64, concepts=np.int32, type=np.int32)
NAME_KEYS = record(name=np.uint64, bag=np.uint64, folded=np.uint64, folded_bag=np.uint64, form=np.int32)


@by_reference
class Dictionary(NamedTuple):
    types: np.ndarray
    taxa: np.ndarray  # ANY_TAXON, then those of the genes
    concepts: np.ndarray
    branch_keys: np.ndarray
    entries: np.ndarray
    sieve: np.ndarray  # of the names' keys, and `beside` those of the names' proper prefixes
    names: np.ndarray  # a table from key to name
    name_starts: np.ndarray  # each name's entries
    name_grades: np.ndarray  # [name, type]
    users_entries: np.ndarray  # those with the status USERS
    # Names with counts are numbered first. Each has its row of the next two here, and all others the last.
    name_rows: np.ndarray
    name_counts: np.ndarray  # [row, type, count]
    name_usage: np.ndarray  # [row, count]
    entry_counts: np.ndarray  # [entry, count]
    concept_counts: np.ndarray
    min_documents_of_a_synonym: int
    has_usage: bool  # whether the model has counts from unlabelled text


@by_reference
class Bags(NamedTuple):
    """Names by their stems in any order. The folded spellings of genes' names follow the bags."""

    sieve: np.ndarray
    table: np.ndarray  # from key to bag, which is known by the place of its first entry
    entries: np.ndarray
    ends: np.ndarray  # a bit for each of those, which is set for a bag's last
    swap_starts: np.ndarray  # by term
    swaps: np.ndarray


@by_reference
class Terms(NamedTuple):
    """A term is a stem of the dictionary or of the training documents."""

    table: np.ndarray
    # [term, type]: 0 if no name has it. Else the tens say how many do, and the units what share it ends.
    uses: np.ndarray
    rows: np.ndarray  # each term's row of the next two; row 0 is all zeros
    counts: np.ndarray  # [row, type, count]
    usage: np.ndarray  # [row, count]


def has_kind(dictionary: Dictionary, flag: str) -> bool:
    """Whether any type has this flag of TYPE."""
    return any(dictionary.types[flag].tolist())


@helper
def find_node(dictionary: Dictionary, run: Run) -> int:
    """A node is 2 * (name + 1), plus 1 if a longer name may start with the run."""
    name = sieved_value_of(dictionary.sieve, dictionary.names, name_key(run))
    return 2 * (name + 1) + may_hold(dictionary.sieve, beside(mix(run.joined)))


@helper
def prefetch_node(dictionary: Dictionary, joined: Key, is_capitals: bool) -> None:
    plain, salted = mix(joined), mix(joined + ACRONYM_SALT * np.uint64(is_capitals))
    prefetch_key(dictionary.sieve, plain)
    prefetch_key(dictionary.sieve, salted)
    prefetch_value(dictionary.names, salted)


@helper
def find_bag(bags: Bags, key: Key) -> int:
    return sieved_value_of(bags.sieve, bags.table, key)


@view_helper
def entries_in(bags: Bags, bag: int) -> np.ndarray:
    """Of a bag that is not MISSING."""
    last = int64(bag)
    while not bags.ends[last >> 3] >> (last & 7) & 1:
        last += 1
    return bags.entries[bag : last + 1]


@view_helper
def swaps_of(bags: Bags, term: int, entity_type: int) -> np.ndarray:
    first, end = bags.swap_starts[term], bags.swap_starts[term + 1]
    while first < end and bags.swaps[first].type != entity_type:
        first += 1
    while first < end and bags.swaps[end - 1].type != entity_type:
        end -= 1
    return bags.swaps[first:end]


@helper
def name_of(node: int) -> int:
    return (node >> 1) - 1


@helper
def continues(node: int) -> bool:
    return node & 1 == 1


@helper
def name_row(dictionary: Dictionary, name: int) -> int:
    """A name's row of the counts. That of MISSING is all zeros."""
    return int64(dictionary.name_rows[min(unsigned(name), unsigned(len(dictionary.name_rows) - 1))])


def counts_of_names(dictionary: Dictionary, names: np.ndarray) -> np.ndarray:
    """[name, type, count]"""
    rows = dictionary.name_rows[np.minimum(names, len(dictionary.name_rows) - 1)]
    counts: np.ndarray = dictionary.name_counts[rows]
    return counts


@helper
def entry_count(dictionary: Dictionary, entry: int, count: int) -> int:
    return int64(dictionary.entry_counts[min(entry, len(dictionary.entry_counts) - 1), count])


@helper
def entry_taxon(dictionary: Dictionary, entry: int) -> int:
    listed = dictionary.entries[entry]
    return int64(
        dictionary.concepts[listed.concept].taxon if dictionary.types[listed.type].is_gene else ANY_TAXON
    )


@helper
def prefetch_name(dictionary: Dictionary, name: int) -> None:
    types, row = len(dictionary.types), name_row(dictionary, name)
    width = types * dictionary.name_counts.shape[2]
    prefetch(dictionary.name_grades, max(name, 0) * types)
    prefetch(dictionary.name_usage, row * dictionary.name_usage.shape[1])
    prefetch(dictionary.name_counts, row * width)
    prefetch(dictionary.name_counts, row * width + width // 2)
    prefetch(dictionary.name_counts, row * width + width - 1)


@helper
def is_known_as(dictionary: Dictionary, name: int, entity_type: int) -> bool:
    """False too for a name that only the document being trained on has put there."""
    if name == MISSING:
        return False
    counts = dictionary.name_counts[name_row(dictionary, int64(name)), entity_type]
    is_listed = dictionary.name_grades[name, entity_type] != CORPUS_ONLY
    return is_listed | (counts[ANNOTATED] + counts[DEFINED_AS] + counts[FAMILY] > 0)


@helper
def has_other_sense(dictionary: Dictionary, name: int, entity_type: int) -> bool:
    return dictionary.name_counts[name_row(dictionary, int64(name)), entity_type, OTHER_SENSE] > 0


@helper
def known_name(dictionary: Dictionary, node: int) -> int:
    """The node's name, if it is one of any type; else MISSING."""
    if name_of(node) >= len(dictionary.name_rows) - 1:  # without counts, it can only be a listed one
        return name_of(node)
    for entity_type in range(0 if name_of(node) == MISSING else len(dictionary.types)):
        if is_known_as(dictionary, name_of(node), entity_type) or has_other_sense(
            dictionary, name_of(node), entity_type
        ):
            return name_of(node)
    return MISSING


@helper
def is_synonym(dictionary: Dictionary, entry: int) -> bool:
    """Whether a vocabulary lists the entry, or enough documents attest it."""
    if dictionary.entries[entry].grade != CORPUS_ONLY:
        return True
    counts = dictionary.entry_counts[entry]
    return counts[ALONE] + counts[BUNDLED] + counts[MEANT] >= max(dictionary.min_documents_of_a_synonym, 1)


@helper
def is_entry_of(dictionary: Dictionary, entry: int, entity_type: int) -> bool:
    """Whether the entry gives a candidate of the type.

    Annotators link "blood loss" to postpartum haemorrhage in an abstract about that. Such a link is borrowed
    from its document, and counts only once it is common enough for a synonym.
    """
    if dictionary.entries[entry].type != entity_type:
        return False
    if is_synonym(dictionary, entry):
        return True
    counts = dictionary.entry_counts[entry]
    return counts[ALONE] - counts[BORROWED] + counts[BUNDLED] + counts[MEANT] > 0


@helper
def bag_has_synonym(dictionary: Dictionary, bags: Bags, bag: int, entity_type: int) -> bool:
    if bag != MISSING:
        for entry in entries_in(bags, bag):
            if dictionary.entries[entry].type == entity_type and is_synonym(dictionary, int64(entry)):
                return True
    return False


@subroutine
def listed_forms(dictionary: Dictionary, name: int, entity_type: int) -> int:
    """Every `written_form` in which the type's vocabulary has the name."""
    forms = 0
    for entry in dictionary.entries[dictionary.name_starts[name] : dictionary.name_starts[name + 1]]:
        forms |= entry.forms if entry.type == entity_type else 0
    return forms


@helper
def is_listed_in_case(dictionary: Dictionary, name: int, entity_type: int, form: int) -> bool:
    return listed_forms(dictionary, name, entity_type) & form & CASES != 0


@helper
def is_settled(dictionary: Dictionary, name: int, entity_type: int) -> bool:
    """Whether the name is so well known that no approximate candidates need to be looked for."""
    if not is_known_as(dictionary, name, entity_type):
        return False
    counts = dictionary.name_counts[name_row(dictionary, int64(name)), entity_type]
    if dictionary.name_grades[name, entity_type] != CORPUS_ONLY:
        return True
    return counts[ANNOTATED] + counts[DEFINED_AS] >= dictionary.min_documents_of_a_synonym


@helper
def bag_has_type(dictionary: Dictionary, bags: Bags, bag: int, entity_type: int) -> bool:
    if bag != MISSING:
        for entry in entries_in(bags, bag):
            if is_entry_of(dictionary, int64(entry), entity_type):
                return True
    return False


@kernel
def key_names(text: Text, keys: np.ndarray, prefixes: np.ndarray) -> int:
    """Key each document as one name, and list the keys of its proper prefixes.

    A name that no span could match, being empty or too long, keeps the key 0.
    """
    count = 0
    for name in range(len(keys)):
        first, last = text.starts[name], text.starts[name + 1] - EDGE - 1
        run, words, count_before = empty_run(), 0, count
        for token in range(first, last + 1):
            word = text.words[text.tokens[token].word]
            if not word.is_gap:
                if words:
                    prefixes[count] = mix(run.joined)
                    count += 1
                run = extend_run(run, word)
                words += 1
        if 1 <= words <= MAX_SPAN_WORDS:
            keys[name].name, keys[name].bag = name_key(run), bag_key(text, first, last)
            keys[name].form = written_form(text, first, last - (text.words[text.tokens[last].word].is_gap))
            joined, bag, _ = folded_keys(text.tokens, text.words, first, last)
            if bag:
                keys[name].folded, keys[name].folded_bag = folded_key(joined), folded_key(bag)
        else:
            count = count_before
    return count


@helper
def row_of_all(terms: Terms) -> int:
    """The row of a word that every document holds, and whose counts are therefore the totals."""
    term = value_of(terms.table, _IN_EVERY_DOCUMENT)
    return 0 if term == MISSING else int64(terms.rows[term])


@kernel
def look_up_words(text: Text, first: int, dictionary: Dictionary, terms: Terms) -> None:
    """Notes what the dictionary says of each distinct word, from number `first` on."""
    for number, word in enumerate(text.words[first:], first):
        word.term = value_of(terms.table, word.stem_key)
        word.counted = 0 if word.term == MISSING else terms.rows[word.term]
        word.node = find_node(dictionary, extend_run(empty_run(), word))
        node, word.is_ordinary = int64(word.node), _is_ordinary(terms, word)
        text.briefs[number].name = known_name(dictionary, node)
        text.traits[number] &= ~(IS_NAME | STARTS_NAME)
        text.traits[number] |= IS_NAME * (name_of(node) != MISSING) | STARTS_NAME * continues(node)


@helper
def _is_ordinary(terms: Terms, word: Record) -> bool:
    usage = terms.usage[word.counted]
    return word.letters > 1 and (usage[ENGLISH] > 0 or 2 * usage[IN_LOWER_CASE] > max(usage[HELD], 40))
