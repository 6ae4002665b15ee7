"""Concepts that unlabelled PubMed seldom means by a name. Their links need support from their document.

The corpora are narrow. In most of their abstracts "DM" is myotonic dystrophy, and in one "systemic disease"
is mastocytosis. Unlike a veto, this judges one concept of a name, and so it takes effect after search.
"""

from jlink_fast.lattice.options import ANECDOTE, NO_CONCEPT
from jlink_fast.lattice.spans import NOT_DEFINED
from jlink_fast.lexicon.dictionary import (
    AMONG_HEADINGS,
    ANNOTATED,
    DEFINED,
    INDEXED,
    USERS,
    Dictionary,
    name_row,
)
from jlink_fast.rules import Thresholds
from jlink_fast.runtime.jit import Record, helper, int64


@helper
def is_rare_sense(dictionary: Dictionary, thresholds: Thresholds, span: Record, candidate: Record) -> bool:
    """Only plain types are judged, since few long forms of genes are listed names."""
    is_judged = (
        dictionary.has_usage
        and thresholds.min_definitions_of_a_rare_sense
        and dictionary.types[span.type].is_plain
    )
    if (
        not is_judged
        or span.defined != NOT_DEFINED
        or candidate.concept == NO_CONCEPT
        or candidate.status == USERS
    ):
        return False
    row = name_row(dictionary, int64(span.name))
    usage, counts = dictionary.name_usage[row], dictionary.name_counts[row, span.type]
    # One letter is an element's symbol, and a longer short form seldom has a second sense.
    definitions = usage[DEFINED] * (span.is_acronym and 1 < span.letters <= thresholds.max_ambiguous_letters)
    is_seldom_meant = candidate.meant < thresholds.min_share_of_definitions * definitions
    if is_seldom_meant and definitions >= thresholds.min_definitions_of_a_rare_sense:
        return True
    is_anecdote = candidate.way == ANECDOTE and counts[ANNOTATED] < thresholds.min_documents_of_a_synonym
    is_never_a_heading = (
        usage[INDEXED] >= thresholds.min_indexed_against_an_anecdote and not counts[AMONG_HEADINGS]
    )
    return is_anecdote and (is_never_a_heading or (is_seldom_meant and not candidate.meant))
