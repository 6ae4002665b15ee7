"""Names that PubMed nearly always uses in another sense, whatever the vocabulary and a few abstracts say.

The corpora hold too few such cases for weights to learn how firmly to refuse them.
"""

import numpy as np

from jlink_fast.lexicon.dictionary import (
    AMONG_HEADINGS,
    ANNOTATED,
    DEFINED,
    DEFINED_AS,
    INDEXED,
    MAX_SPAN_WORDS,
    PREFERRED,
    SEEN,
    SYNONYM,
    Dictionary,
    has_other_sense,
    is_listed_in_case,
    listed_forms,
    name_row,
)
from jlink_fast.rules import Thresholds
from jlink_fast.runtime.jit import Record, helper, int64, subroutine
from jlink_fast.text.keys import ONE_WORD, SEVERAL_WORDS, ending_misfit, written_form
from jlink_fast.text.language import CELL_WORD
from jlink_fast.text.tokenise import Text, is_empty_gap

_MAX_SYMBOL_LETTERS = 3
_BARE_ENDING = 1  # the bit of a written form that is singular and has no final "e"


@helper
def means_something_else(
    text: Text, dictionary: Dictionary, thresholds: Thresholds, match: Record, entity_type: int
) -> bool:
    """For a name that this document does not define. Broad evidence from the corpora still wins."""
    row = name_row(dictionary, int64(match.name))
    counts, usage = dictionary.name_counts[row, entity_type], dictionary.name_usage[row]
    word, kind = text.words[text.tokens[match.first].word], dictionary.types[entity_type]
    if match.form:
        return False
    if kind.is_cell_line and _is_bare_number(text, match):
        return True
    if kind.is_plain and word.elements and _is_part_of_a_formula(text, match):
        return True
    if kind.is_plain and _is_a_bond(text, dictionary, match, entity_type):
        return True
    # What the corpora say of "formate" is no evidence for "format", though the two share their counts.
    is_bare = (
        match.first == match.last
        and written_form(text, int64(match.first), int64(match.last)) & _BARE_ENDING != 0
    )
    if is_bare and word.is_ordinary and is_accident(text, dictionary, match, entity_type, False):
        return True
    if counts[ANNOTATED] >= thresholds.min_documents_to_overrule or counts[DEFINED_AS]:
        return False
    if counts[ANNOTATED] == 0 and is_accident(text, dictionary, match, entity_type, True):
        return True
    # "Luminal" is a brand of phenobarbital, but no abstract with the word is indexed under that drug.
    is_word = match.first == match.last and word.letters > _MAX_SYMBOL_LETTERS and not word.all_capitals
    if kind.is_plain and is_word and 0 < thresholds.min_indexed_to_veto <= usage[INDEXED]:
        return counts[AMONG_HEADINGS] == 0 and not _is_established(dictionary, int64(match.name), entity_type)
    # "eGFR" is a filtration rate. It shares its key with the gene "Egfr", but not its letter case.
    if not 0 < thresholds.min_definitions_to_veto <= usage[DEFINED]:
        return False
    form = written_form(text, int64(match.first), int64(match.last))
    is_listed = is_listed_in_case(dictionary, int64(match.name), int64(entity_type), form)
    return not is_listed or (counts[ANNOTATED] == 0 and word.all_capitals)


@subroutine
def _is_established(dictionary: Dictionary, name: int, entity_type: int) -> bool:
    """Whether it is a preferred or mostly annotated name, of a concept that is known by others too.

    Its heading may be newer than the abstracts, as Mania is. Or they may have a narrower one.
    """
    counts = dictionary.name_counts[name_row(dictionary, name), entity_type]
    least_grade = SYNONYM if 2 * counts[ANNOTATED] > counts[SEEN] else PREFERRED
    for entry in dictionary.entries[dictionary.name_starts[name] : dictionary.name_starts[name + 1]]:
        if entry.type == entity_type and entry.grade >= least_grade:
            return bool(dictionary.concepts[entry.concept].names > 1)
    return False


@helper
def is_accident(
    text: Text, dictionary: Dictionary, match: Record, entity_type: int, counts_gaps: bool
) -> bool:
    """Whether ordinary words or a proper name match a name only because keys drop a final "e" and the gaps
    between words.

    So "format" is no formate, "safer" no S. afer, "but in" no butin, and "Philippines" no philippin.
    """
    first, last = text.words[text.tokens[match.first].word], text.words[text.tokens[match.last].word]
    are_ordinary = first.is_ordinary and last.is_ordinary
    is_proper = match.first == match.last and first.has_capital and first.is_plural
    if match.last > match.first + 1 or first.all_capitals or not (are_ordinary or is_proper):
        return False
    form, listed = (
        written_form(text, int64(match.first), int64(match.last)),
        listed_forms(dictionary, int64(match.name), int64(entity_type)),
    )
    gaps_differ = counts_gaps and are_ordinary and form & listed & (ONE_WORD | SEVERAL_WORDS) == 0
    return listed != 0 and (ending_misfit(form, listed) > 1 or gaps_differ)


@helper
def _is_a_bond(text: Text, dictionary: Dictionary, match: Record, entity_type: int) -> bool:
    """Whether two letters stand apart, as in "N-O" and "N,O", that the vocabulary only writes together."""
    first, last = text.words[text.tokens[match.first].word], text.words[text.tokens[match.last].word]
    if match.last == match.first or match.last > match.first + 2 or first.letters != 1 or last.letters != 1:
        return False
    return listed_forms(dictionary, int64(match.name), entity_type) & (ONE_WORD | SEVERAL_WORDS) == ONE_WORD


@helper
def _is_bare_number(text: Text, match: Record) -> bool:
    """As "293" is, unless cells are spoken of beside it."""
    lists = 0
    for token in range(match.first - 2, match.last + 4):
        lists |= text.words[text.tokens[token].word].stem_lists
    return (
        match.first == match.last
        and text.words[text.tokens[match.first].word].letters == 0
        and not lists & CELL_WORD
    )


@helper
def _is_part_of_a_formula(text: Text, match: Record) -> bool:
    """Whether a formula has another right beside it. PubMed prints CH3NH3PbI3 as "CH3 NH3 PbI3"."""
    before, after = int64(match.first - 3), int64(match.last + 1)
    if text.words[text.tokens[match.last].word].letters:
        return False
    for token in (before, after):
        word, count = text.words[text.tokens[token].word], text.words[text.tokens[token + 2].word]
        if word.elements and word.letters > 1 and is_empty_gap(text, token + 1) and not count.letters:
            return True
    return False


@helper
def is_in_another_name(dictionary: Dictionary, matches: np.ndarray, later: int, proposal: Record) -> bool:
    """Whether the span lies in a phrase that means something else, as "gold" does in "gold standard".

    `later` is the first of the matches that start after the span does.
    """
    for number in range(later - 1, -1, -1):
        match = matches[number]
        if match.first < proposal.last - MAX_SPAN_WORDS:
            break
        if match.last >= proposal.last and has_other_sense(
            dictionary, int64(match.name), int64(proposal.type)
        ):
            return True
    return False
