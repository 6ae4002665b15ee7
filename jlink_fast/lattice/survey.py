"""What the rest of a document says of each candidate concept, kept as counts for each concept."""

import numpy as np

from jlink_fast.lattice.options import PREFIXED, has_one_concept
from jlink_fast.lattice.spans import is_likely
from jlink_fast.runtime.hashing import MISSING, clear_part, find, find_or_add, mix, room_for_parts
from jlink_fast.runtime.jit import Key, Record, helper, int64, is_either, kernel, record

NO_RELATIVE, CHILD_NAMED, PARENT_NAMED = range(3)

# Kept at the concept's counter. `texts` counts as far as 3, from the first two distinct groups.
TALLY = record(mentions=np.int32, seen=np.int32, texts=np.int32, groups=(np.int32, 2), has_child=np.bool_)


def survey_concepts(spans: np.ndarray, options: np.ndarray, starts: np.ndarray) -> None:
    """Fills in the options. `starts` has each document's first span."""
    _survey(spans, options, starts, room_for_parts(len(options)), np.empty(len(options), TALLY))


@helper
def names_exactly(option: Record) -> bool:
    return option.way <= PREFIXED and not option.is_inherited


@kernel
def _survey(
    spans: np.ndarray, options: np.ndarray, starts: np.ndarray, room: np.ndarray, tallies: np.ndarray
) -> None:
    """Counts each concept's likely mentions in its document, and writes what follows into its options.

    `room` and `tallies` are large enough for any one document's options.
    """
    for document in range(len(starts) - 1):
        if starts[document] == starts[document + 1]:
            continue
        first = int64(spans[starts[document]].first_option)
        own = options[first : spans[starts[document + 1] - 1].end_option]
        counters = room[: clear_part(room, len(own))]
        for number, option in enumerate(own):
            span, tally, option.counter = spans[option.span], tallies[number], MISSING
            tally.mentions = tally.seen = tally.texts = tally.has_child = 0
            if has_one_concept(option):
                counter = find_or_add(counters, concept_key(option.concept), number)
                option.counter = first + counter
                tallies[counter].mentions += is_likely(span)
                if is_likely(span) and names_exactly(option):
                    _count_text(tallies[counter], int64(span.group))
        for number, option in enumerate(own):
            parent = find(counters, concept_key(option.parent)) if tallies[number].texts else MISSING
            if parent != MISSING:
                tallies[parent].has_child = True
        for option in own:
            if option.counter == MISSING:
                continue
            span, tally = spans[option.span], tallies[option.counter - first]
            if is_likely(span):
                tally.seen += 1
                option.mentions, option.later = tally.mentions, tally.mentions - tally.seen
            is_counted = tally.texts > 0 and is_either(span.group, tally.groups[0], tally.groups[1])
            option.other_texts = min(tally.texts - is_counted, 2)
            if not names_exactly(option) or span.end_option - span.first_option > 2:
                parent = find(counters, concept_key(option.parent))
                has_parent = parent != MISSING and tallies[parent].texts > 0
                option.relative = (
                    CHILD_NAMED if tally.has_child else PARENT_NAMED if has_parent else NO_RELATIVE
                )
            if span.bracketed != MISSING:
                option.is_bracketed_alias = _is_only_candidate(options, spans[span.bracketed], option)


@helper
def concept_key(concept: int) -> Key:
    return mix(np.uint64(concept))


@helper
def _count_text(tally: Record, group: int) -> None:
    if tally.texts == 0:
        tally.texts, tally.groups[0], tally.groups[1] = 1, group, group
    elif not is_either(group, tally.groups[0], tally.groups[1]):
        tally.groups[1] = group if tally.texts == 1 else tally.groups[1]
        tally.texts = min(tally.texts + 1, 3)


@helper
def _is_only_candidate(options: np.ndarray, span: Record, wanted: Record) -> bool:
    """Among the concepts of its taxon that the span's own words name."""
    own = others = 0
    for option in options[span.first_option : span.end_option]:
        if option.counter != MISSING and option.taxon == wanted.taxon and option.is_own:
            own += option.concept == wanted.concept
            others += option.concept != wanted.concept and option.way <= PREFIXED
    return own > 0 and others == 0
