"""Evidence from unlabelled text: which words are ordinary, what short forms stand for, and what
names go with.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.lattice.topic import CLINICAL, MOLECULAR, topics_of, weigh_topic_words
from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.dictionary import ALONE, ANNOTATED, ANY_TAXON, CORPUS_ONLY, SEEN, counts_of_names
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.matches import look_up
from jlink_fast.lexicon.names import clean_names
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.runtime.arrays import distinct_pairs, expand, is_new, records
from jlink_fast.runtime.hashing import MISSING, pair_keys, phrase_keys
from jlink_fast.runtime.jit import record
from jlink_fast.text.language import Language
from jlink_fast.text.tokenise import Text, word_tokens
from jlink_fast.training.ledger import Ledger, batches_of_data, documents_at
from jlink_fast.training.observing import known_matches

_MIN_DOCUMENTS = 2  # rarer words and short forms are most of all, and say little
# A document names genes if it has two names that annotators nearly always take for one, or defines one.
_MIN_GENES, _MIN_GENE_DOCUMENTS, _MIN_GENE_SHARE = 2, 2, 0.8
_MIN_DOCUMENTS_OF_A_WORD = 60  # that annotate it, as they do "cancer" and not "fatigue"
_MAX_TOPIC_WITHOUT_GENES, _MAX_TOPIC_WITHOUT_DISEASES = 3, 1
_MAX_AMBIGUOUS_LETTERS = 3
NO_COUNTS = counted.COUNTS.empty_table()


class UnlabelledDocument(NamedTuple):
    text: str
    headings: Sequence[str] = ()  # the concept ids that NLM indexes it with, if it has been indexed


class Unlabelled(NamedTuple):
    counted: Sequence[UnlabelledDocument] = ()
    # Those of these that are not about molecules are learned from as texts without genes. They must not be
    # among the counted ones, or the model would learn that every word has been seen.
    uncounted: Sequence[UnlabelledDocument] = ()
    english: Collection[str] = ()
    disease_type: str = ""  # the type whose names make a text clinical
    counts: pa.Table = NO_COUNTS  # further rows, such as clusters of words


def count_usage(unlabelled: Unlabelled, index: Index, types: Sequence[str]) -> pa.Table:
    """`index` has the corpora's counts."""
    ledger, ids, diseases = Ledger(), index.concepts["concept_id"], _disease_number(unlabelled, types)
    english = _english_keys(unlabelled, index)
    for first, text in batches_of_data(_as_bytes(each.text for each in unlabelled.counted), index.language):
        numbers = np.arange(len(text.starts) - 1)
        headings = pa.array(
            [each.headings for each in unlabelled.counted[first : first + len(numbers)]],
            pa.list_(pa.string()),
        )
        matches, kinds = known_matches(text, index)
        meanings = _read_definitions(ledger, text, numbers, index)
        has_genes = _names_genes(text, index, matches, kinds, meanings)
        has_diseases = _names_diseases(text, index, matches, kinds, diseases, english)
        _observe_words(ledger, text, numbers, has_genes, has_diseases)
        documents = documents_at(text, matches["first"])
        is_indexed = pc.list_value_length(headings).to_numpy() > 0
        ledger.add_names(counted.NAME_HELD, text, numbers, matches)
        ledger.add_names(counted.NAME_WITH_GENES, text, numbers, matches[has_genes[documents]])
        ledger.add_names(counted.NAME_INDEXED, text, numbers, matches[is_indexed[documents]])
        agrees = _is_among_headings(index, matches, kinds, documents, headings)
        ledger.add_names(counted.NAME_AMONG_HEADINGS, text, numbers, matches[agrees], kinds[agrees])
    for _, text in batches_of_data(_as_bytes([" ".join(sorted(unlabelled.english))]), index.language):
        ledger.add_words(counted.WORD_ENGLISH, text, np.zeros(1), word_tokens(text))
    return pa.concat_tables([_without_rare(ledger.tabulate(types, ids), index.language), unlabelled.counts])


def find_geneless(documents: Sequence[UnlabelledDocument], index: Index) -> list[AnnotatedDocument]:
    """The texts that name no well-known gene, and whose words speak against any. `index` has the usage."""
    kept = []
    for first, text in batches_of_data(_as_bytes(each.text for each in documents), index.language):
        matches, kinds = known_matches(text, index)
        weigh_topic_words(text, 0, index.terms)
        meanings = _read_definitions(Ledger(), text, np.arange(len(text.starts)), index)
        is_geneless = ~_names_genes(text, index, matches, kinds, meanings)
        kept += (
            first + np.flatnonzero(is_geneless & (topics_of(text)[:, MOLECULAR] <= _MAX_TOPIC_WITHOUT_GENES))
        ).tolist()
    return [without_mentions(documents, number) for number in kept]


def find_diseaseless(unlabelled: Unlabelled, index: Index, types: Sequence[str]) -> list[AnnotatedDocument]:
    """The texts of other fields in which a disease's name has another sense, as an alloy's fatigue has.

    These are few, so the counted texts are searched too.
    """
    documents, diseases, kept = (
        [*unlabelled.uncounted, *unlabelled.counted],
        _disease_number(unlabelled, types),
        [],
    )
    english = _english_keys(unlabelled, index)
    for first, text in batches_of_data(_as_bytes(each.text for each in documents), index.language):
        matches, kinds = known_matches(text, index)
        weigh_topic_words(text, 0, index.terms)
        counts = counts_of_names(index.dictionary, matches["name"])[np.arange(len(kinds)), kinds]
        is_tempting = (kinds == diseases) & (2 * counts[:, ANNOTATED] > counts[:, SEEN])
        has_name = (
            np.bincount(documents_at(text, matches["first"][is_tempting]), minlength=len(text.starts) - 1) > 0
        )
        is_other_field = topics_of(text)[:, CLINICAL] <= _MAX_TOPIC_WITHOUT_DISEASES
        kept += (
            first
            + np.flatnonzero(
                has_name & is_other_field & ~_names_diseases(text, index, matches, kinds, diseases, english)
            )
        ).tolist()
    return [without_mentions(documents, number) for number in kept]


def _english_keys(unlabelled: Unlabelled, index: Index) -> np.ndarray:
    return clean_names(pa.array(sorted(unlabelled.english), pa.string()), index.language).stem_keys


def _disease_number(unlabelled: Unlabelled, types: Sequence[str]) -> int:
    return list(types).index(unlabelled.disease_type) if unlabelled.disease_type in types else MISSING


def _names_diseases(
    text: Text, index: Index, matches: np.ndarray, kinds: np.ndarray, diseases: int, english: np.ndarray
) -> np.ndarray:
    """By document: whether it has a name that can only be a disease. An English word must be a common one."""
    dictionary, first_words = index.dictionary, text.words[text.tokens["word"][matches["first"]]]
    counts = counts_of_names(dictionary, matches["name"])[np.arange(len(kinds)), kinds]
    is_listed = dictionary.name_grades[matches["name"], kinds] != CORPUS_ONLY
    is_sure = (kinds == diseases) & is_listed & (counts[:, ANNOTATED] >= _MIN_GENE_SHARE * counts[:, SEEN])
    is_sure &= first_words["letters"] > np.where(first_words["all_capitals"], _MAX_AMBIGUOUS_LETTERS, 2)
    is_sure &= (
        (matches["first"] < matches["last"])
        | (counts[:, ANNOTATED] >= _MIN_DOCUMENTS_OF_A_WORD)
        | ~np.isin(first_words["stem_key"], english)
    )
    return np.bincount(documents_at(text, matches["first"][is_sure]), minlength=len(text.starts) - 1) > 0


def without_mentions(documents: Sequence[UnlabelledDocument], number: int) -> AnnotatedDocument:
    """A text keeps one id in all corpora, so that leaving it out of the counts leaves out every copy."""
    return AnnotatedDocument(f"unlabelled {number}", documents[number].text, ())


def _as_bytes(texts: Iterable[str]) -> list[np.ndarray]:
    return [np.frombuffer(text.encode(), np.uint8) for text in texts]


def _observe_words(
    ledger: Ledger, text: Text, numbers: np.ndarray, has_genes: np.ndarray, has_diseases: np.ndarray
) -> None:
    tokens = word_tokens(text)
    tokens = tokens[text.words["letters"][text.tokens["word"][tokens]] > 0]
    ledger.add_words(counted.WORD_HELD, text, numbers, tokens)
    for kind, is_so in ((counted.WORD_WITH_GENES, has_genes), (counted.WORD_WITH_DISEASES, has_diseases)):
        ledger.add_words(kind, text, numbers, tokens[is_so[documents_at(text, tokens)]])
    ledger.add_words(
        counted.WORD_IN_LOWER_CASE,
        text,
        numbers,
        tokens[~text.words["has_capital"][text.tokens["word"][tokens]]],
    )


_MEANING = record(first=np.int32, last=np.int32, type=np.int32, concept=np.int32)  # a short form's


def _read_definitions(ledger: Ledger, text: Text, numbers: np.ndarray, index: Index) -> np.ndarray:
    """Counts the short forms. Returns those whose whole long form is a name, with its likeliest concept."""
    dictionary = index.dictionary
    findings = look_up(text, dictionary)
    definitions = findings.definitions[findings.definitions["long_first"] != MISSING]
    short_forms = records(_MEANING, first=definitions["short_first"], last=definitions["short_last"])
    ledger.add_names(counted.SHORT_FORM, text, numbers, short_forms)
    named = np.flatnonzero(definitions["long_match"] != MISSING)
    named = named[
        findings.matches["first"][definitions["long_match"][named]] <= definitions["long_first"][named]
    ]
    owners, entries = expand(
        dictionary.name_starts, findings.matches["name"][definitions["long_match"][named]]
    )
    listed = dictionary.entries[entries]
    documents = dictionary.entry_counts[np.minimum(entries, len(dictionary.entry_counts) - 1), ALONE]
    is_listed = listed["grade"] != CORPUS_ONLY
    is_not_human = ~np.isin(dictionary.concepts["taxon"][listed["concept"]], (ANY_TAXON, HUMAN))
    order = np.lexsort((-documents, is_not_human, ~is_listed, listed["type"], owners))
    order = order[(is_listed | (documents >= dictionary.min_documents_of_a_synonym))[order]]
    order = order[is_new(owners[order], listed["type"][order])]
    meanings = short_forms[named[owners[order]]]
    meanings["type"], meanings["concept"] = listed["type"][order], listed["concept"][order]
    ledger.add_names(counted.SHORT_FORM_OF_TYPE, text, numbers, meanings, meanings["type"])
    ledger.add_names(counted.SHORT_FORM_OF, text, numbers, meanings, meanings["type"], meanings["concept"])
    return meanings


def _names_genes(
    text: Text, index: Index, matches: np.ndarray, kinds: np.ndarray, meanings: np.ndarray
) -> np.ndarray:
    dictionary, documents = index.dictionary, len(text.starts) - 1
    counts = counts_of_names(dictionary, matches["name"])[np.arange(len(kinds)), kinds]
    is_sure = dictionary.types["is_gene"][kinds] & (counts[:, ANNOTATED] >= _MIN_GENE_DOCUMENTS)
    is_sure &= (counts[:, ANNOTATED] >= _MIN_GENE_SHARE * counts[:, SEEN]) & (
        matches["definition"] == MISSING
    )
    owners, _ = distinct_pairs(documents_at(text, matches["first"][is_sure]), matches["name"][is_sure])
    defined = documents_at(text, meanings["first"][dictionary.types["is_gene"][meanings["type"]]])
    return (np.bincount(owners, minlength=documents) >= _MIN_GENES) | (
        np.bincount(defined, minlength=documents) > 0
    )


def _is_among_headings(
    index: Index, matches: np.ndarray, kinds: np.ndarray, documents: np.ndarray, headings: pa.ListArray
) -> np.ndarray:
    """Whether a concept of the matched name, or its parent, is a heading of the document."""
    dictionary = index.dictionary
    wanted = pair_keys(phrase_keys(headings.flatten()), pc.list_parent_indices(headings).to_numpy())
    owners, entries = expand(dictionary.name_starts, matches["name"])
    concepts, agrees = dictionary.entries["concept"][entries], np.zeros(len(matches), np.bool_)
    for own in (concepts, dictionary.concepts["parent"][concepts]):
        fits = np.isin(pair_keys(dictionary.concepts["key"][own], documents[owners]), wanted) & (
            own != MISSING
        )
        agrees[owners[fits & (dictionary.entries["type"][entries] == kinds[owners])]] = True
    return agrees


def _without_rare(counts: pa.Table, language: Language) -> pa.Table:
    """Leaves out the words and short forms of one document, with all that is counted of them."""
    # One kind of count may spell a name "NSAID" and another "NSAIDs", so they are compared by key.
    keys = counted.text_keys(counts, language)
    is_rare = counts["documents"].to_numpy() < _MIN_DOCUMENTS
    is_dropped = is_rare & counted.is_kind(counts, counted.SHORT_FORM_OF)
    for total, parts in (
        (
            counted.WORD_HELD,
            (counted.WORD_WITH_GENES, counted.WORD_WITH_DISEASES, counted.WORD_IN_LOWER_CASE),
        ),
        (counted.SHORT_FORM, (counted.SHORT_FORM_OF_TYPE,)),
    ):
        common = keys[counted.is_kind(counts, total) & ~is_rare]
        is_dropped |= counted.is_kind(counts, total, *parts) & ~np.isin(keys, common)
    return counts.filter(~is_dropped)
