"""What the rest of a document says of each candidate concept, kept as counts for each concept."""

import numpy as np

from jlink_fast.lattice.options import NO_CONCEPT, PREFIXED
from jlink_fast.lattice.spans import is_likely
from jlink_fast.runtime.hashing import MISSING, empty_table, find, find_or_add, pair_key, prefetch_key
from jlink_fast.runtime.instructions import LOOKAHEAD
from jlink_fast.runtime.jit import Key, Record, helper, int64, is_either, kernel, record

NO_RELATIVE, CHILD_NAMED, PARENT_NAMED = range(3)

# Kept at the concept's counter. `texts` counts as far as 3, from the first two distinct groups.
TALLY = record(mentions=np.int32, seen=np.int32, texts=np.int32, groups=(np.int32, 2), has_child=np.bool_)


def survey_concepts(spans: np.ndarray, options: np.ndarray) -> np.ndarray:
    """Fills in the options, and returns the table from a document's concept to its counter."""
    counters = empty_table(len(options))
    _survey(spans, options, counters, np.zeros(len(options), TALLY))
    return counters


@helper
def concept_key(document: int, concept: int) -> Key:
    return pair_key(np.uint64(document), concept)


@helper
def names_exactly(option: Record) -> bool:
    return option.way <= PREFIXED and not option.is_inherited


@kernel
def _survey(spans: np.ndarray, options: np.ndarray, counters: np.ndarray, tallies: np.ndarray) -> None:
    """Counts each concept's likely mentions in its document, and writes what follows into its options."""
    for number, option in enumerate(options):
        span, option.counter = spans[option.span], MISSING
        ahead = options[min(number + LOOKAHEAD, len(options) - 1)]
        prefetch_key(counters, concept_key(spans[ahead.span].document, ahead.concept))
        if option.concept != NO_CONCEPT and option.bundle == MISSING:
            option.counter = find_or_add(counters, concept_key(span.document, option.concept), number)
            if is_likely(span):
                tallies[option.counter].mentions += 1
                if names_exactly(option):
                    _count_text(tallies[option.counter], int64(span.group))
    for number, option in enumerate(options):
        if option.counter == number and tallies[number].texts:
            parent = _parent_counter(counters, spans[option.span], option)
            if parent != MISSING:
                tallies[parent].has_child = True
    for option in options:
        if option.counter == MISSING:
            continue
        span, tally = spans[option.span], tallies[option.counter]
        if is_likely(span):
            tally.seen += 1
            option.mentions, option.later = tally.mentions, tally.mentions - tally.seen
        is_counted = tally.texts > 0 and is_either(span.group, tally.groups[0], tally.groups[1])
        option.other_texts = min(tally.texts - is_counted, 2)
        if not names_exactly(option) or span.end_option - span.first_option > 2:
            parent = _parent_counter(counters, span, option)
            has_parent = parent != MISSING and tallies[parent].texts > 0
            option.relative = CHILD_NAMED if tally.has_child else PARENT_NAMED if has_parent else NO_RELATIVE
        if span.bracketed != MISSING:
            option.is_bracketed_alias = _is_only_candidate(options, spans[span.bracketed], option)


@helper
def _count_text(tally: Record, group: int) -> None:
    if tally.texts == 0:
        tally.texts, tally.groups[0], tally.groups[1] = 1, group, group
    elif not is_either(group, tally.groups[0], tally.groups[1]):
        tally.groups[1] = group if tally.texts == 1 else tally.groups[1]
        tally.texts = min(tally.texts + 1, 3)


@helper
def _parent_counter(counters: np.ndarray, span: Record, option: Record) -> int:
    return MISSING if option.parent == MISSING else find(counters, concept_key(span.document, option.parent))


@helper
def _is_only_candidate(options: np.ndarray, span: Record, wanted: Record) -> bool:
    """Among the concepts of its taxon that the span's own words name."""
    own = others = 0
    for option in options[span.first_option : span.end_option]:
        if option.counter != MISSING and option.taxon == wanted.taxon and option.is_own:
            own += option.concept == wanted.concept
            others += option.concept != wanted.concept and option.way <= PREFIXED
    return own > 0 and others == 0
