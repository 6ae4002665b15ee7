"""The spans of the lattice: those that the proposer finds plausible, with what the document says of them."""

from typing import NamedTuple

import numpy as np

from jlink_fast.lattice.vetoes import is_in_another_name, means_something_else
from jlink_fast.lexicon.dictionary import (
    ANNOTATED,
    ANY_TAXON,
    CORPUS_ONLY,
    MAX_SPAN_WORDS,
    SEEN,
    Dictionary,
    name_row,
    prefetch_name,
)
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.levels import name_level
from jlink_fast.lexicon.matches import Findings, first_from
from jlink_fast.rules import Rules, Thresholds
from jlink_fast.runtime.hashing import MISSING, ZERO, empty_table, find, find_or_add, pair_key, replace
from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import Record, helper, int64, kernel, record, subroutine
from jlink_fast.runtime.records import taken
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.keys import bag_key, is_acronym, name_key, read_run
from jlink_fast.text.tokenise import Text, prefetch_token, prefetch_word

by_reference(Thresholds)

MAX_ODDS = 8.0
NO_ODDS = -MAX_ODDS - 1  # where there is no other span to speak of
NOT_DEFINED, UNALIGNED, ALIGNED = range(3)

SPAN = record(
    key=np.uint64,
    bag_key=np.uint64,
    document=np.int32,
    first=np.int32,
    last=np.int32,
    type=np.int32,
    words=np.int32,
    letters=np.int32,
    name=np.int32,
    bag=np.int32,
    odds=np.float32,  # the proposer's log-odds
    cover=np.float32,  # the probability that some span of its type covers its last token
    prior=np.float32,  # the log-odds that a training document with its name annotates that
    group=np.int32,  # the document's first span with this text and type
    repeats=np.int32,  # other spans of the group
    repeat_odds=np.float32,  # their mean
    long_form=np.int32,  # of a short form: the likeliest span that ends before its definition
    short_form=np.int32,  # of that span: a use of the short form
    short_form_odds=np.float32,  # of a span that ends before a definition: the likeliest use of it
    query=np.int32,
    first_option=np.int32,
    end_option=np.int32,
    bracketed=np.int32,  # the likely span in the brackets that follow it
    taxon=np.int32,  # of a gene: the species that it must be of, ANY_TAXON or NO_TAXON
    level=np.int16,  # its `name_level`
    topic=np.int8,  # how much its document is about molecules, from 0 to MAX_TOPIC
    clinical=np.int8,  # likewise about diseases
    form=np.int8,  # its shape as a variant, or 0
    list_role=np.int8,  # WHOLE_LIST if it was stretched over a list, and LIST_START for what it was before
    defined=np.int8,
    is_generic=np.bool_,  # it starts or ends a longer, likely span elsewhere
    fits_definition=np.bool_,  # it is exactly the words that a short form aligns with
    is_inside_name=np.bool_,  # a longer span of its type, which a vocabulary lists, holds it
    is_listed=np.bool_,
    is_users=np.bool_,
    beside_cells=np.int8,  # of a cell line: 1 if a repeat of it is said to be of cells, and 2 if it is itself
    is_acronym=np.bool_,
)


@by_reference
class Lattice(NamedTuple):
    """Spans in order of first token; a span's options are the concepts that it could take, and none."""

    spans: np.ndarray
    options: np.ndarray
    bundles: np.ndarray  # the further concepts of options that have several
    partners: np.ndarray  # pairs of candidate genes that interact
    candidates: np.ndarray  # of the names that were new to the table
    # Beside the records that all types have, those that only genes use.
    taxa: np.ndarray  # [document, bit]: the taxon that each bit of a set of species stands for there
    gene_spans: np.ndarray
    gene_options: np.ndarray


def without_hopeless(text: Text, findings: Findings, proposals: np.ndarray, rules: Rules) -> np.ndarray:
    """Most proposals cannot pass `_keep_plausible`, whatever lists they join. The rest move to the front."""
    thresholds, ends = rules.thresholds, np.zeros(len(text.tokens), np.uint8)
    floor = rules.scope.min_probability * min(thresholds.name_discount, thresholds.short_form_discount)
    floor = min(floor, thresholds.min_list_probability)
    return proposals[: _drop_hopeless(findings, floor, thresholds.min_long_form_probability, ends, proposals)]


@kernel
def _drop_hopeless(
    findings: Findings, floor: float, min_long_form: float, ends: np.ndarray, proposals: np.ndarray
) -> int:
    """Returns the number that are left. `ends` gets a bit for each type of which a likely span ends there."""
    for proposal in proposals:
        ends[proposal.last] |= (proposal.probability >= min_long_form) << (proposal.type & 7)
    count = 0
    for proposal in proposals:
        definition, is_kept = _definition_of(findings, proposal), proposal.probability >= floor
        is_kept |= _fits_the_grammar(findings, proposal)
        if definition != MISSING:
            is_kept |= ends[findings.definitions[definition].long_last] >> (proposal.type & 7) & 1 != 0
        proposals[count], count = proposal, count + is_kept
    return count


def select_spans(
    text: Text, index: Index, findings: Findings, proposals: np.ndarray, rules: Rules
) -> np.ndarray:
    dictionary, kept = index.dictionary, np.empty(len(proposals), np.int32)
    long_forms = np.empty((len(findings.definitions), len(dictionary.types)), np.int32)
    limits = rules.scope.min_probability, rules.thresholds
    count = _keep_plausible(text, dictionary, findings, proposals, *limits, long_forms, kept)
    spans = np.empty(count, SPAN)
    words = _describe_spans(text, dictionary, findings, taken(proposals, kept[:count]), long_forms, spans)
    _compare_spans(text, spans, empty_table(count), np.zeros(count), empty_table(2 * words))
    return spans


@subroutine
def _find_long_forms(definitions: np.ndarray, proposals: np.ndarray, long_forms: np.ndarray) -> None:
    """For each definition and type, the likeliest proposal that ends where the long form does, or MISSING."""
    for row, definition in enumerate(definitions):
        for entity_type in range(long_forms.shape[1]):
            long_forms[row, entity_type] = MISSING
        for number in range(first_from(proposals, definition.long_last - 2 * MAX_SPAN_WORDS), len(proposals)):
            proposal = proposals[number]
            if proposal.first > definition.long_last:
                break
            if proposal.last == definition.long_last:
                best = long_forms[row, proposal.type]
                if best == MISSING or proposal.probability > proposals[best].probability:
                    long_forms[row, proposal.type] = number


@helper
def _definition_of(findings: Findings, proposal: Record) -> int:
    return MISSING if proposal.match == MISSING else findings.matches[proposal.match].definition


@helper
def _fits_the_grammar(findings: Findings, proposal: Record) -> bool:
    """Of variants. Such spans are few, and their context is judged later."""
    return proposal.match != MISSING and findings.matches[proposal.match].form != 0


@kernel
def _keep_plausible(
    text: Text,
    dictionary: Dictionary,
    findings: Findings,
    proposals: np.ndarray,
    min_probability: float,
    thresholds: Thresholds,
    long_forms: np.ndarray,
    kept: np.ndarray,
) -> int:
    """Lists the proposals that enter the lattice. A short form is also kept if its long form is likely."""
    _find_long_forms(findings.definitions, proposals, long_forms)
    likely = 0
    for number, proposal in enumerate(proposals):
        definition, floor = _definition_of(findings, proposal), min_probability
        # No vocabulary lists most cell lines, and it is the rest of the document that tells one.
        is_discounted = (proposal.match != MISSING) | dictionary.types[proposal.type].is_cell_line
        keep = (proposal.probability >= floor) | is_discounted & (
            proposal.probability >= thresholds.name_discount * floor
        )
        keep |= dictionary.types[proposal.type].is_variant and _fits_the_grammar(findings, proposal)
        if definition != MISSING:
            long_form = long_forms[definition, proposal.type]
            keep = proposal.probability >= thresholds.short_form_discount * floor or (
                long_form != MISSING
                and proposals[long_form].probability >= thresholds.min_long_form_probability
            )
        kept[likely] = number
        likely += keep
    if not dictionary.has_usage:
        return likely
    count = later = 0
    for position in range(likely):
        _prefetch_proposal(text, dictionary, findings, proposals[kept[min(position + LOOKAHEAD, likely - 1)]])
        _prefetch_place(text, findings, proposals[kept[min(position + 2 * LOOKAHEAD, likely - 1)]])
        kept[count], proposal = kept[position], proposals[kept[position]]
        while later < len(findings.matches) and findings.matches[later].first <= proposal.first:
            later += 1
        if not proposal.is_users and is_in_another_name(dictionary, findings.matches, later, proposal):
            continue
        is_name = (
            proposal.match != MISSING
            and _definition_of(findings, proposal) == MISSING
            and not proposal.is_users
        )
        count += not (
            is_name
            and means_something_else(
                text, dictionary, thresholds, findings.matches[proposal.match], int64(proposal.type)
            )
        )
    return count


@helper
def _prefetch_place(text: Text, findings: Findings, proposal: Record) -> None:
    prefetch_token(text, int64(proposal.first))
    prefetch(findings.matches, int64(proposal.match))


@helper
def _prefetch_proposal(text: Text, dictionary: Dictionary, findings: Findings, proposal: Record) -> None:
    prefetch_word(text, int64(proposal.first))
    prefetch_word(text, int64(proposal.last))
    if len(findings.matches):
        name = int64(findings.matches[max(proposal.match, 0)].name)
        prefetch_name(dictionary, name)
        prefetch(dictionary.name_starts, name)


@kernel
def _describe_spans(
    text: Text,
    dictionary: Dictionary,
    findings: Findings,
    proposals: np.ndarray,
    long_forms: np.ndarray,
    spans: np.ndarray,
) -> int:
    """Makes a span of each proposal, with its keys, its size and its log-odds. Returns their words in all."""
    document = words = 0
    for number, proposal in enumerate(proposals):
        span = spans[number]
        _prefetch_place(text, findings, proposals[min(number + 2 * LOOKAHEAD, len(proposals) - 1)])
        _prefetch_proposal(
            text, dictionary, findings, proposals[min(number + LOOKAHEAD // 2, len(proposals) - 1)]
        )
        while text.starts[document + 1] <= proposal.first:
            document += 1
        span.document, span.type = document, proposal.type
        span.first, span.last, span.words = proposal.first, proposal.last, 0
        for token in range(span.first, span.last + 1):
            span.words += not text.words[text.tokens[token].word].is_gap
        run = read_run(text, span.first, span.last)
        span.key, span.is_acronym, span.letters = name_key(run), is_acronym(run), run.letters
        span.name = MISSING if proposal.match == MISSING else findings.matches[proposal.match].name
        span.form = 0 if proposal.match == MISSING else findings.matches[proposal.match].form
        span.list_role, span.short_form = proposal.list_role, MISSING
        span.is_users = proposal.is_users and not proposal.list_role
        span.beside_cells = span.topic = span.clinical = 0
        counts = dictionary.name_counts[name_row(dictionary, int64(span.name)), span.type]
        span.is_listed = span.name != MISSING and dictionary.name_grades[span.name, span.type] != CORPUS_ONLY
        span.prior = np.log((counts[ANNOTATED] + 1) / (max(counts[SEEN] - counts[ANNOTATED], 0) + 1))
        span.bag_key = bag_key(text, span.first, span.last)
        probability = min(max(proposal.probability, 1e-9), 1 - 1e-9)
        span.odds = min(max(np.log(probability / (1 - probability)), -MAX_ODDS), MAX_ODDS)
        span.repeats, span.long_form, span.short_form_odds = 0, MISSING, NO_ODDS
        span.defined, span.fits_definition, span.bracketed = NOT_DEFINED, False, MISSING
        span.taxon, span.level = ANY_TAXON, name_level(dictionary, int64(span.name), int64(span.type))
        if is_likely(span) and text.words[text.tokens[span.first - 1].word].opened:
            _mark_bracketed(spans, number)
        words += span.words
    _find_long_forms(findings.definitions, proposals, long_forms)
    _attach_definitions(findings, proposals, long_forms, spans)
    return words


@kernel
def _compare_spans(
    text: Text, spans: np.ndarray, groups: np.ndarray, total_odds: np.ndarray, parts: np.ndarray
) -> None:
    """Notes what a document's spans say of each other. The last three are room to work in, and all zeros."""
    _group_repeats(spans, groups, total_odds)
    _compare_extents(spans)
    _find_generic(text, spans, parts)


@helper
def is_likely(span: Record) -> bool:
    """Likelier than not. No two such spans overlap, so they stand for the mentions in Markov logic."""
    return span.odds > 0


@helper
def odds_level(odds: float) -> int:
    """0 for no span; else 1 to 7, with 4 for about even odds."""
    return 0 if odds == NO_ODDS else int(min(max(odds / 1.5 + 4.5, 1.0), 7.0))


@helper
def species_bits(taxa: np.ndarray, span: Record, taxon: int) -> int:
    """A taxon as a set of the species of the span's document; empty if no bit stands for it."""
    bits = 0
    for place in range(taxa.shape[1]):
        bits |= int64(taxa[span.document, place] == taxon) << place
    return bits


@helper
def _mark_bracketed(spans: np.ndarray, number: int) -> None:
    for before in range(number - 1, -1, -1):
        if spans[before].first < spans[number].first - 2 * MAX_SPAN_WORDS:
            break
        if spans[before].last == spans[number].first - 2 and spans[before].type == spans[number].type:
            spans[before].bracketed = number


@helper
def _compare_extents(spans: np.ndarray) -> None:
    """Notes what overlapping spans of one type say of each other.

    Rival extents of a mention share its probability out, so `cover` adds it up again.
    """
    for span in spans:
        span.cover, span.is_inside_name = 0.0, False
    for number, span in enumerate(spans):
        own = 1 / (1 + np.exp(-span.odds))
        span.cover += own
        for other in spans[number + 1 :]:
            if other.first > span.last:
                break
            if other.type == span.type:
                other.is_inside_name |= span.is_listed and span.last >= other.last
                span.is_inside_name |= (
                    other.is_listed and other.first == span.first and other.last > span.last
                )
                span.cover += 1 / (1 + np.exp(-other.odds)) if other.last >= span.last else 0.0
                other.cover += own if span.last >= other.last else 0.0


@helper
def _find_generic(text: Text, spans: np.ndarray, parts: np.ndarray) -> None:
    """Marks the spans whose words start or end a longer, likely span elsewhere in the document.

    The table `parts` maps such words to their one longer span, or to len(spans) if there are several.
    """
    for number, span in enumerate(spans):
        prefetch_token(text, int64(spans[min(number + LOOKAHEAD, len(spans) - 1)].first))
        prefetch_word(text, int64(spans[min(number + LOOKAHEAD // 2, len(spans) - 1)].first))
        if not is_likely(span):
            continue
        head, tail = ZERO, span.bag_key
        for token in range(span.first, span.last):
            word = text.words[text.tokens[token].word]
            if not (word.is_gap or word.is_stop):
                head, tail = head + word.stem_key, tail - word.stem_key
                for part in (head, tail):
                    key = pair_key(pair_key(part, span.document), span.type)
                    if find_or_add(parts, key, number) != number:
                        replace(parts, key, len(spans))
    for span in spans:
        longer = find(parts, pair_key(pair_key(span.bag_key, span.document), span.type))
        span.is_generic = longer == len(spans) or (
            longer != MISSING and (spans[longer].last < span.first or spans[longer].first > span.last)
        )


@helper
def _group_repeats(spans: np.ndarray, groups: np.ndarray, total_odds: np.ndarray) -> None:
    """Groups the spans of a document that have the same text and type, and notes the others' mean odds."""
    for number, span in enumerate(spans):
        span.group = find_or_add(groups, pair_key(pair_key(span.key, span.document), span.type), number)
        spans[span.group].repeats += span.group != number
        total_odds[span.group] += span.odds
    for span in spans:
        span.repeats = spans[span.group].repeats
        span.repeat_odds = (total_odds[span.group] - span.odds) / span.repeats if span.repeats else NO_ODDS


@helper
def _attach_definitions(
    findings: Findings, proposals: np.ndarray, long_forms: np.ndarray, spans: np.ndarray
) -> None:
    """Ties each short form to the likeliest span of its type that ends where its long form does."""
    for number, span in enumerate(spans):
        definition = _definition_of(findings, proposals[number])
        if definition == MISSING:
            continue
        found = findings.definitions[definition]
        span.defined = UNALIGNED if found.long_first == MISSING else ALIGNED
        long_form = long_forms[definition, span.type]
        if long_form != MISSING and spans[long_form].key != span.key:
            span.long_form, spans[long_form].short_form = long_form, number
            span.fits_definition = spans[long_form].first == found.long_first
            spans[long_form].fits_definition = span.fits_definition
            spans[long_form].short_form_odds = max(spans[long_form].short_form_odds, span.odds)
