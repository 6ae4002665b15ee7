"""Which mentions the text calls absent, after NegEx (Chapman et al. 2001).

A cue reaches only over the noun phrase or list beside it. So "no sign of pneumonia" is negated, while
"no effect on pneumonia" and "did not prevent pneumonia" are not.
"""

import numpy as np
import pyarrow as pa

from jlink_fast.relations import cues as c
from jlink_fast.relations.cues import Cues
from jlink_fast.relations.items import OTHER, list_items
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import helper, int64, kernel, record
from jlink_fast.runtime.strings import slice_strings
from jlink_fast.text.batch import Batch

_MAX_WORDS = 6  # in a row that a cue reaches over, with no mention or comma among them
_MAX_LIST_ITEMS = 40
_CUE = record(first=np.int32, last=np.int32)  # items


def negation_columns(batch: Batch, cues: Cues) -> dict[str, pa.Array]:
    items, mentions = list_items(batch, np.full(len(batch.mentions), OTHER), cues)
    found = find_negations(items)[mentions["item"]]
    is_negated = found["first"] != MISSING
    tokens, own = batch.text.tokens, found[is_negated]
    starts, ends = tokens["start"][items["first"][own["first"]]], tokens["end"][items["last"][own["last"]]]
    words = slice_strings(batch.text.data, starts, ends).cast(pa.string())
    return {
        "negated": pa.array(is_negated),
        "negation_cue": words.take(pa.array(np.cumsum(is_negated) - 1, mask=~is_negated)),
    }


def find_negations(items: np.ndarray) -> np.ndarray:
    """For each item, the first and last item of the cue that negates it, or MISSING."""
    found = np.full(2 * len(items), MISSING, np.int32).view(_CUE)
    _find_negations(items, found)
    return found


@kernel
def _find_negations(items: np.ndarray, found: np.ndarray) -> None:
    """Notes each cue at the items that it reaches."""
    for cue in range(1, len(items) - 1):
        role = items[cue].role
        if role < c.NOT and role != c.GONE:
            continue
        before, after = items[cue - 1], items[cue + 1]
        if (role == c.GONE or role == c.NONE) and after.role == c.EDGE:
            _reach_back(items, cue, cue, found)
        elif before.role == c.OR and items[cue - 2].role == c.WITH:  # "with (n = 9) or without gout"
            continue
        elif role == c.ABSENT_PREFIX and after.role == c.MENTION and not _is_agent(items, cue + 1):
            found[cue + 1].first, found[cue + 1].last = cue, cue
        elif role == c.ABSENT_SUFFIX and items[cue].has_hyphen and before.role == c.MENTION:
            found[cue - 1].first, found[cue - 1].last = cue, cue
        elif role == c.ABSENT or (
            role == c.ABSENT_SUFFIX and before.role == c.BE and _ends_clause(after.role)
        ):
            if before.role == c.BE or _ends_clause(after.role):
                _reach_back(items, cue, cue, found)
            elif before.role != c.MENTION and after.role == c.MENTION:
                _reach_on(items, cue, cue, found)
        elif role == c.ABSENT_NEXT or role == c.NONE:
            verb = _verb_of_nobody(items, cue)
            if verb != MISSING or role == c.ABSENT_NEXT or after.role == c.MENTION:
                _reach_on(items, cue, max(verb, cue), found)
        elif role == c.NOT:
            verb = cue + 1 + (after.role == c.BE)
            is_passive = items[verb].role == c.PRESENT or (
                items[verb].role == c.HAVE and _is_preposition_or_end(items[verb + 1].role)
            )
            if is_passive and (before.role == c.BE or after.role == c.BE):
                _reach_back(items, cue, verb, found)
            elif _is_having(items[verb].role):
                _reach_on(items, cue, verb, found)
            elif after.role == c.MENTION and _denies_mention(items, cue):
                _reach_on(items, cue, cue, found)


@helper
def _denies_mention(items: np.ndarray, cue: int) -> bool:
    """As in "was not anemic", "had gout but not fever" and "neither gout nor fever was seen"."""
    before, verb = int64(items[cue - 1].role), cue + 1
    if before == c.STOP and items[cue - 2].role == c.MENTION:
        return _is_having(items[cue - 3].role)
    while items[verb].role == c.MENTION or items[verb].role == c.NOT:
        verb += 1
    is_seen = items[verb].role == c.BE and (
        items[verb + 1].role == c.PRESENT or items[verb + 1].role == c.HAVE
    )
    return _is_having(before) or before == c.BE or (is_seen and before == c.EDGE)


@helper
def _is_agent(items: np.ndarray, mention: int) -> bool:
    """As "cisplatin" is in "no cisplatin-induced nausea"."""
    return items[mention + 1].has_hyphen and items[mention + 1].form == c.PAST


@helper
def _is_having(role: int) -> bool:
    return role == c.HAVE or role == c.DEVELOP


@helper
def _ends_clause(role: int) -> bool:
    return c.COMMA <= role <= c.STOP


@helper
def _is_preposition_or_end(role: int) -> bool:
    return _ends_clause(role) or (c.IN <= role <= c.PREPOSITION and role != c.PREPOSITION)


@helper
def _verb_of_nobody(items: np.ndarray, cue: int) -> int:
    """The verb of "no patient had" and of "none developed", or MISSING."""
    verb = cue + 1
    if items[verb].role == c.PERSON and (items[cue].role == c.NONE or items[cue - 1].role <= c.THAT):
        verb += 1
    is_subject = (items[cue].role == c.NONE or verb > cue + 1) and _is_having(int64(items[verb].role))
    return verb if is_subject else MISSING


@helper
def _reach_on(items: np.ndarray, first: int, last: int, found: np.ndarray) -> None:
    words, has_mention, is_closed = 0, False, False
    for place in range(last + 1, min(last + _MAX_LIST_ITEMS, len(items) - 1)):
        item, after = items[place], items[place + 1]
        if item.role == c.MENTION:
            starts_clause = has_mention and _starts_clause(items, place)
            if starts_clause or (c.UP <= after.role <= c.BIND and after.form >= c.NOUN):
                return
            if not _is_agent(items, place):
                found[place].first, found[place].last = first, last
            words, has_mention = 0, True
        elif (
            item.role == c.COMMA
            or item.role == c.AND
            or item.role == c.OR
            or (item.role == c.NOT and has_mention)
        ):
            # A list ends with the member after its conjunction, and an opening phrase at its comma.
            if item.role == c.COMMA and (is_closed or not _list_goes_on(items, place, first)):
                return
            words, is_closed = 0, item.role == c.AND and items[place].first != items[place - 1].last + 1
        elif _is_in_noun_phrase(items, place) and words < _MAX_WORDS:
            words += 1
        else:
            return


@helper
def _starts_clause(items: np.ndarray, mention: int) -> bool:
    """As "anemia" does in "she had no fever, and anemia was mild"."""
    joint = items[mention - 1].role
    is_joined = joint == c.COMMA or (joint == c.AND and items[mention - 2].role == c.COMMA)
    return is_joined and (items[mention + 1].role == c.BE or c.VERB <= items[mention + 1].form <= c.PAST)


@helper
def _list_goes_on(items: np.ndarray, comma: int, cue: int) -> bool:
    """Whether a conjunction comes before any verb does, or the clause ends in a mention or a longer list."""
    commas = 0
    for place in range(comma + 1, min(cue + _MAX_LIST_ITEMS, len(items))):
        role = items[place].role
        if role == c.AND or role == c.OR or role == c.NOT:
            return True
        if role == c.EDGE or role == c.STOP or role == c.ABSENT_NEXT:
            return commas > 0 or items[place - 1].role == c.MENTION
        commas += role == c.COMMA
        if role == c.BE or role == c.PRONOUN or (place > comma + 1 and c.VERB <= items[place].form <= c.PAST):
            return False
    return False


@helper
def _is_in_noun_phrase(items: np.ndarray, place: int) -> bool:
    item = items[place]
    if item.role == c.OF or item.role == c.SUGGEST or item.role == c.OPEN or item.role == c.CLOSE:
        return True
    if item.role == c.DEVELOP or item.role == c.PERSON:  # "no cases of"
        return item.form == c.PLAIN or items[place + 1].role == c.OF
    is_attribute = item.form == c.PAST and (item.has_hyphen or items[place - 1].role >= c.NOT)
    is_attribute &= item.role != c.UP and item.role != c.DOWN
    is_harmless = item.role == c.WORD or item.role == c.PRESENT or item.role == c.QUANTITY
    is_degree = item.form == c.ADJECTIVE and c.UP <= item.role <= c.DOWN and items[place - 1].role <= c.OR
    is_harmless &= item.role != c.QUANTITY or item.form == c.NOUN or items[place + 1].role != c.OF
    return is_harmless or is_attribute or is_degree


@helper
def _reach_back(items: np.ndarray, first: int, last: int, found: np.ndarray) -> None:
    """Negates the cue's subject, but not what only describes that: "patients with gout"."""
    end = first - (items[first - 1].role == c.COMMA or items[first - 1].role == c.STOP) * (
        items[last + 1].role == c.EDGE
    )
    while items[end - 1].role == c.BE or items[end - 1].role == c.HAVE or items[end - 1].role == c.MAY:
        end -= 1
    start = end
    while end - start < _MAX_LIST_ITEMS and _is_in_subject(items, start - 1):
        start -= 1
    before = items[start - 1].role
    if c.IN <= before <= c.PREPOSITION and before != c.FOR:
        while start < end and items[start].role != c.COMMA:
            start += 1
    elif c.UP <= before <= c.BIND or before == c.PERSON:
        return
    elif before == c.HAVE or before == c.BE:  # "she had gout and fever was absent"
        while start < end and items[start].role != c.AND and items[start].role != c.COMMA:
            start += 1
    for place in range(start, end):
        found[place].first, found[place].last = first, last


@helper
def _is_in_subject(items: np.ndarray, place: int) -> bool:
    role = items[place].role
    return role <= c.COMMA or role == c.AND or role == c.OR or role == c.OF or role == c.QUANTITY
