"""Mentions of a type that the model was not trained on: its names, and short forms defined by them."""

import numpy as np
import pyarrow.compute as pc

from jlink_fast.lexicon.concepts import Vocabularies, list_names
from jlink_fast.lexicon.dictionary import CORPUS_ONLY, Dictionary
from jlink_fast.lexicon.matches import Findings
from jlink_fast.lexicon.names import clean_names
from jlink_fast.runtime.hashing import MISSING, build_table, find, pair_key, pair_keys
from jlink_fast.runtime.jit import FULL, frozen, helper, int64, kernel, record
from jlink_fast.text.language import Language
from jlink_fast.text.tokenise import Text

NOT_SHORT, STANDS_FOR_NAME, STANDS_FOR_OTHER = range(3)

NAMED = record(
    first=np.int32,
    last=np.int32,
    type=np.int32,
    concept=np.int32,
    definition=np.int32,
    grade=np.int8,
    short_form=np.int8,
)
_SPELLED_OUT = np.uint64(1)  # in place of a stem, for a concept that has more than acronyms as names


@helper
def _first_entry(dictionary: Dictionary, name: int, entity_type: int) -> int:
    if name != MISSING:
        for entry in range(dictionary.name_starts[name], dictionary.name_starts[name + 1]):
            listed = dictionary.entries[entry]
            if listed.type == entity_type and listed.grade != CORPUS_ONLY:
                return entry
    return MISSING


@kernel
def list_named(dictionary: Dictionary, findings: Findings, named: np.ndarray) -> int:
    """Lists the matches that name a concept, by type, then first token, then last. Returns their number."""
    count = 0
    for entity_type in range(len(dictionary.types)):
        for match in findings.matches:
            entry, short_form = _first_entry(dictionary, int64(match.name), entity_type), NOT_SHORT
            if match.definition != MISSING and findings.definitions[match.definition].long_first != MISSING:
                definition, short_form = findings.definitions[match.definition], STANDS_FOR_OTHER
                if definition.long_match != MISSING:
                    long_form = findings.matches[definition.long_match]
                    meaning = _first_entry(dictionary, int64(long_form.name), entity_type)
                    if meaning != MISSING and long_form.first <= definition.long_first:
                        entry, short_form = meaning, STANDS_FOR_NAME
            if entry == MISSING:
                continue
            if count == len(named):
                return FULL
            found = named[count]
            found.first, found.last, found.type, found.short_form = (
                match.first,
                match.last,
                entity_type,
                short_form,
            )
            found.concept, found.grade = dictionary.entries[entry].concept, dictionary.entries[entry].grade
            found.definition, count = match.definition, count + 1
    return count


def tabulate_stems(vocabularies: Vocabularies, language: Language) -> np.ndarray:
    """A table of the pairs of a stem and a concept that has it in a name."""
    listed = list_names(vocabularies)
    listed = listed.filter(pc.match_substring_regex(listed["text"], r"\p{Ll}{4}"))
    names, concepts = clean_names(listed["text"], language), listed["concept"].to_numpy()
    stems = np.append(names.stem_keys[names.words], np.full(len(concepts), _SPELLED_OUT))
    return frozen(
        build_table(
            np.unique(pair_keys(stems, np.append(concepts.repeat(np.diff(names.word_starts)), concepts)))
        )
    )


@kernel
def find_redefined(
    text: Text, findings: Findings, stems: np.ndarray, named: np.ndarray, is_redefined: np.ndarray
) -> None:
    """Marks the short forms that their document defines as something other than their concept.

    No vocabulary lists every wording, so a long form fits if the concept's names have over two thirds of its
    words.
    """
    for number, found in enumerate(named):
        if (
            found.short_form != STANDS_FOR_OTHER
            or find(stems, pair_key(_SPELLED_OUT, found.concept)) == MISSING
        ):
            continue
        definition, surplus = findings.definitions[found.definition], 0
        for token in range(definition.long_first, definition.long_last + 1):
            word = text.words[text.tokens[token].word]
            if not (word.is_gap or word.is_stop):
                surplus += -2 if find(stems, pair_key(word.stem_key, found.concept)) == MISSING else 1
        is_redefined[number] = surplus <= 0


@kernel
def keep_apart(named: np.ndarray, order: np.ndarray, covered: np.ndarray, kept: np.ndarray) -> None:
    """Takes the names in the given order, but for those that overlap an earlier one of their type."""
    for number in order:
        found, kept[number] = named[number], True
        for token in range(found.first, found.last + 1):
            kept[number] &= not covered[token, found.type]
        for token in range(found.first, found.last + 1):
            covered[token, found.type] |= kept[number]
