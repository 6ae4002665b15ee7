"""Links that nothing else in their document bears out, and that unlabelled PubMed speaks against.

The corpora are narrow. In most of their abstracts "DM" is myotonic dystrophy, and in one "systemic disease"
is mastocytosis. Unlike a veto, this judges one concept of a name, and so it comes after search.
"""

import numpy as np

from jlink_fast.lattice.options import ANECDOTE, NO_CONCEPT
from jlink_fast.lattice.spans import NOT_DEFINED, Lattice
from jlink_fast.lexicon.dictionary import AMONG_HEADINGS, ANNOTATED, DEFINED, INDEXED, USERS, Dictionary
from jlink_fast.rules import Thresholds
from jlink_fast.runtime.records import taken

_MIN_SHARE_OF_DEFINITIONS = 0.2
_MIN_INDEXED_AGAINST_AN_ANECDOTE = 5  # abstracts
# One letter is an element's symbol, and a longer short form seldom has a second sense.
_MAX_AMBIGUOUS_LETTERS = 3


def have_rare_senses(
    dictionary: Dictionary, thresholds: Thresholds, lattice: Lattice, chosen: np.ndarray
) -> np.ndarray:
    """For each chosen option. Only plain types are judged, since few long forms of genes are listed names."""
    is_rare, kinds = np.zeros(len(chosen), np.bool_), dictionary.types
    if not (dictionary.has_usage and thresholds.min_definitions_to_veto):
        return is_rare
    owners = lattice.options["span"][chosen]
    is_doubtful = lattice.spans["is_acronym"][owners] | (lattice.options["way"][chosen] == ANECDOTE)
    options, spans = taken(lattice.options, chosen[is_doubtful]), taken(lattice.spans, owners[is_doubtful])
    is_plain = ~(kinds["is_gene"] | kinds["is_species"] | kinds["is_cell_line"] | kinds["is_variant"])
    is_alone = (spans["defined"] == NOT_DEFINED) & (options["other_texts"] == 0)
    is_judged = (
        is_alone & is_plain[spans["type"]] & (options["concept"] != NO_CONCEPT) & (options["status"] != USERS)
    )
    is_rare[is_doubtful] = is_judged & _is_spoken_against(dictionary, thresholds, spans, options)
    return is_rare


def _is_spoken_against(
    dictionary: Dictionary, thresholds: Thresholds, spans: np.ndarray, options: np.ndarray
) -> np.ndarray:
    rows = np.minimum(spans["name"], len(dictionary.name_counts) - 1)  # the last row, of zeros, is MISSING's
    usage, counts = dictionary.name_usage[rows], dictionary.name_counts[rows, spans["type"]]
    is_short_form = (
        spans["is_acronym"] & (spans["letters"] > 1) & (spans["letters"] <= _MAX_AMBIGUOUS_LETTERS)
    )
    is_often_defined = is_short_form & (usage[:, DEFINED] >= thresholds.min_definitions_to_veto)
    is_seldom_meant = is_often_defined & (options["meant"] < _MIN_SHARE_OF_DEFINITIONS * usage[:, DEFINED])

    is_seldom_annotated = counts[:, ANNOTATED] < thresholds.min_documents_of_a_synonym
    is_anecdote = (options["way"] == ANECDOTE) & is_seldom_annotated
    is_never_meant = is_short_form & (usage[:, DEFINED] > 0) & (options["meant"] == 0)
    is_often_indexed = usage[:, INDEXED] >= _MIN_INDEXED_AGAINST_AN_ANECDOTE
    is_never_a_heading = is_often_indexed & (counts[:, AMONG_HEADINGS] == 0)
    return is_seldom_meant | (is_anecdote & (is_never_meant | is_never_a_heading))
