"""A final state as rows, and the evidence from which their scores are calibrated."""

import numpy as np

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.kinds.genes.orthologues import same_gene
from jlink_fast.lattice.options import MAX_PARTS, NO_CONCEPT, PREFIXED, SWAPPED
from jlink_fast.lattice.spans import NOT_DEFINED, Lattice, species_bits
from jlink_fast.lexicon.dictionary import Dictionary
from jlink_fast.rules import Thresholds
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import FULL, Record, helper, int64, kernel, record, unsigned
from jlink_fast.search.state import TIES, Graph, Scores, State, add, gain, remove, tie_change

EVIDENCE_NAMES = (
    "bias",
    "span_margin",
    "concept_margin",
    "proposer_odds",
    "unlinked",
    "inexact",
    "name_prior",
    "bare_acronym",
    "unknown_name",
)
_MAX_MARGIN = 8.0

# A mention has the type and score of its `option`. `list_rows` fills in `concept`, and `name` is its text's
# number in the dictionary, or MISSING.
MENTION = record(
    score=np.float64,
    document=np.int32,
    first=np.int32,
    last=np.int32,
    type=np.int32,
    option=np.int32,
    concept=np.int32,
    name=np.int32,
)


@kernel
def weigh_evidence(
    lattice: Lattice, graph: Graph, scores: Scores, state: State, chosen: np.ndarray, evidence: np.ndarray
) -> None:
    """Writes a row of EVIDENCE_NAMES for each chosen option."""
    for row, number in enumerate(chosen):
        option = lattice.options[number]
        span = lattice.spans[option.span]
        remove(graph, state, int64(number))
        own_gain, best_rival = gain(graph, scores, state, int64(number)), -np.inf
        for rival in range(span.first_option, span.end_option):
            if rival != number:
                best_rival = max(best_rival, gain(graph, scores, state, rival))
        add(graph, state, int64(number))
        is_unlinked = option.concept == NO_CONCEPT
        evidence[row, 0] = 1.0
        evidence[row, 1] = min(own_gain, 2 * _MAX_MARGIN)
        evidence[row, 2] = 0.0 if is_unlinked else min(own_gain - best_rival, _MAX_MARGIN)
        evidence[row, 3] = span.odds
        evidence[row, 4] = is_unlinked
        evidence[row, 5] = option.way > PREFIXED and not is_unlinked
        evidence[row, 6] = span.prior
        evidence[row, 7] = span.is_acronym and span.defined == NOT_DEFINED
        evidence[row, 8] = span.name == MISSING and span.form == 0


@kernel
def list_mentions(
    dictionary: Dictionary,
    thresholds: Thresholds,
    lattice: Lattice,
    calibration: np.ndarray,
    taught: np.ndarray,
    chosen: np.ndarray,
    evidence: np.ndarray,
    mentions: np.ndarray,
) -> int:
    """Lists the chosen options that score enough, and returns their number.

    `taught` is [name, type], and its last row is for all later names.
    """
    count = 0
    for row, number in enumerate(chosen):
        option, mention, odds = lattice.options[number], mentions[count], 0.0
        span = lattice.spans[option.span]
        for column in range(evidence.shape[1]):
            odds += evidence[row, column] * calibration[span.type, column]
        mention.document, mention.first, mention.last = span.document, span.first, span.last
        mention.type, mention.option, mention.name = span.type, number, span.name
        mention.score = 1 / (1 + np.exp(-odds))
        # Calibration knows nothing of taught names, and may underrate them.
        is_taught = taught[min(unsigned(span.name), unsigned(len(taught) - 1)), span.type]
        count += is_taught or mention.score >= _least_score(dictionary, thresholds, span, option)
    return count


@helper
def _least_score(dictionary: Dictionary, thresholds: Thresholds, span: Record, option: Record) -> float:
    if option.is_rare_sense and option.other_texts == 0:
        return np.inf
    if option.concept == NO_CONCEPT and not dictionary.types[span.type].is_variant:
        return thresholds.min_unlinked_score
    # A short form is no guess if its own words and its long form's lead to one concept.
    is_guess = option.way >= SWAPPED and not (option.is_own and option.is_inherited)
    is_guess |= (
        span.is_acronym
        and span.words == 1
        and span.defined == NOT_DEFINED
        and span.letters <= thresholds.max_ambiguous_letters
    )
    is_guess &= dictionary.types[span.type].is_plain
    return max(thresholds.min_linked_score, thresholds.min_inexact_score * is_guess)


@kernel
def weigh_rivals(
    graph: Graph, scores: Scores, state: State, chosen: int, rivals: np.ndarray, ties: np.ndarray
) -> None:
    """What each tie would pay each option, in the place of the chosen one."""
    remove(graph, state, chosen)
    for row, rival in enumerate(rivals):
        for tie in range(TIES):
            ties[row, tie] = scores.ties[tie, graph.options[rival].type] * tie_change(
                graph, state, rival, tie
            )
    add(graph, state, chosen)


@kernel
def list_rows(
    dictionary: Dictionary,
    genes: Genes,
    lattice: Lattice,
    scores: np.ndarray,
    mentions: np.ndarray,
    rows: np.ndarray,
) -> int:
    """A row for each concept of each mention, and for each species of a gene "in mouse and human"."""
    count = 0
    for mention in mentions:
        option = lattice.options[mention.option]
        span, listed, first_row = lattice.spans[option.span], lattice.gene_spans[option.span].listed, count
        for part in range(1 if option.bundle == MISSING else MAX_PARTS):
            concept = option.concept if option.bundle == MISSING else lattice.bundles[option.bundle, part]
            if part and concept == NO_CONCEPT:
                break
            if count + len(dictionary.taxa) > len(rows):
                return FULL
            rows[count] = mention
            rows[count].concept = concept
            count += 1
            if listed and concept != NO_CONCEPT:
                for taxon in dictionary.taxa[1:]:
                    other = same_gene(genes, lattice, scores, span, option, int64(concept), int64(taxon))
                    if other != NO_CONCEPT and species_bits(lattice.taxa, span, taxon) & listed:
                        rows[count] = mention
                        rows[count].concept = other
                        count += 1
        _sort_by_id(dictionary, rows, first_row, count)
    return count


@helper
def _sort_by_id(dictionary: Dictionary, rows: np.ndarray, first: int, end: int) -> None:
    for unsorted in range(first + 1, end):
        for row in range(unsorted, first, -1):
            one, other = rows[row - 1].concept, rows[row].concept
            if dictionary.concepts[one].id_rank > dictionary.concepts[other].id_rank:
                rows[row - 1].concept, rows[row].concept = other, one
