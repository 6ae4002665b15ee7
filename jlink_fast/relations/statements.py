"""What a sentence says between two of its mentions.

The sign is a product: of the verb's, and of the modifiers' on each side. "Knockdown of A reduced B" has two
minuses, so A and B rise together. Words that belong to a third mention do not count: in
"A attenuated X-induced B", the path from A to B is "attenuated".
"""

import numpy as np

from jlink_fast.relations import cues as c
from jlink_fast.relations.items import DISEASE
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import FULL, Record, collect, helper, int64, kernel, record, subroutine

# These bound a mention's statements, which keeps the work linear in a text's length.
_MAX_ROWS_APART, _MAX_ITEMS_APART = 16, 40
_MAX_MODIFIERS = 6
_LONG_LIST = 4  # whose members are not related to each other

# A mention with its list and its modifiers. All places are items.
PHRASE = record(
    list_first=np.int32,
    list_last=np.int32,
    end=np.int32,  # the last modifier after the list
    lead=np.int32,  # the nearest cue before it in its clause that can name a relation, or MISSING
    tail=np.int32,  # likewise after it
    members=np.int16,
    before=np.int8,  # the sign of "loss of" and "reduced", or 0
    before_form=np.int8,
    after=np.int8,  # the sign of "knockdown" and "inhibitor", or 0
    is_agent=np.bool_,  # "cisplatin-induced"
    is_induced=np.bool_,  # what follows such an agent
    is_excepted=np.bool_,  # "but not cisplatin"
    is_lead_denied=np.bool_,
    is_tail_denied=np.bool_,
    is_asked=np.bool_,
    is_clause_denied=np.bool_,  # "no evidence that", "none of the patients"
)
STATEMENT = record(
    shape=np.int64,  # a hash of the roles on the path
    left=np.int32,  # mentions
    right=np.int32,
    pair=np.int32,
    start=np.int32,  # the item at which the right mention's own predicate starts
    trigger=np.int32,  # the item that names the relation, or MISSING
    verb=np.int8,  # the sign of the path, or 0
    modifiers=np.int8,  # the sign of both mentions' modifiers, or 0
    sign=np.int8,
    passed=np.int8,  # other lists of mentions on the path
    restarts=np.int8,  # other predicates on it
    stops=np.int8,
    length=np.int8,
    clarity=np.int8,
    is_passive=np.bool_,
    is_denied=np.bool_,
    is_asked=np.bool_,
)
# How plainly the words join the two: in one list, or with more and more doubt.
LISTED, DIRECT, NEAR, FAR, APART = range(5)


def list_statements(items: np.ndarray, mentions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The phrase of each mention's item, and the statements."""
    phrases = np.zeros(len(items), PHRASE)
    _read_phrases(items, phrases)
    return phrases, collect(_list_statements, STATEMENT, 3 * len(mentions), items, phrases, mentions)


@helper
def sign_of(item: Record, is_of_disease: bool) -> int:
    role = item.role
    rises = role == c.UP or role == c.CAUSE or role == c.CAUSED or (role == c.RESTORE and not is_of_disease)
    return 2 * int64(rises) - int64(c.UP <= role <= c.RESTORE)


@helper
def _times(one: int, other: int) -> int:
    """The product of two signs, where 0 means that nothing is said."""
    return one * other if one * other else one + other


@helper
def _names_relation(item: Record) -> bool:
    return c.UP <= item.role <= c.HARM or item.role == c.DEVELOP


@helper
def _denies(item: Record) -> bool:
    return c.NOT <= item.role <= c.ABSENT_NEXT


@helper
def _is_joint(item: Record) -> bool:
    return item.role == c.COMMA or item.role == c.AND or item.role == c.OR


@kernel
def _read_phrases(items: np.ndarray, phrases: np.ndarray) -> None:
    """Describes each list of mentions at all its members."""
    first, is_asked, is_denied = 0, False, False
    while first < len(items):
        role = items[first].role
        is_asked = role == c.ASK or (is_asked and role != c.EDGE and role != c.STOP and role != c.THAT)
        is_denied = _denies_clause(items, first) or (is_denied and role != c.EDGE and role != c.STOP)
        if role != c.MENTION:
            first += 1
            continue
        phrase, last, members = phrases[first], first, 1
        while _next_member(items, last) != MISSING:
            last, members = _next_member(items, last), members + 1
        phrase.list_first, phrase.list_last, phrase.members = first, last, min(members, 100)
        phrase.is_asked, phrase.is_clause_denied = is_asked, is_denied
        _read_before(items, phrases, phrase)
        _read_after(items, phrase)
        for member in range(first + 1, last + 1):
            phrases[member] = phrase
        first = last + 1


@helper
def _denies_clause(items: np.ndarray, place: int) -> bool:
    if not _denies(items[place]):
        return False
    following = items[place + 1]
    if following.role == c.PERSON or items[place].role == c.NONE:
        return items[place - 1].role <= c.THAT and items[place - 1].role != c.WORD
    for later in range(place + 1, place + 4):
        role = items[later].role
        if role != c.WORD and role != c.HAVE and role != c.SUGGEST:
            return role == c.THAT
    return False


@helper
def _next_member(items: np.ndarray, member: int) -> int:
    place = member + 1
    place += items[place].role == c.QUANTITY or items[place].role == c.CLOSE
    joint = place
    while _is_joint(items[place]) or (items[place].role == c.OPEN and place == joint):
        place += 1
    if place == joint:
        return MISSING
    place += items[place].role == c.WORD or items[place].role == c.QUANTITY
    if items[place].role != c.MENTION:
        return MISSING
    is_alike = items[place].key == items[member].key
    is_after_comma = items[joint].role == c.COMMA
    starts_clause = is_after_comma and place == joint + 1 and items[place + 1].role == c.BE
    return place if (is_alike and not starts_clause) or items[place - 1].role == c.AND else MISSING


@subroutine
def _read_before(items: np.ndarray, phrases: np.ndarray, phrase: Record) -> None:
    first = int64(phrase.list_first)
    is_disease, words = items[first].key == -1 - DISEASE, 0
    phrase.is_excepted = items[first - 1].role == c.NOT
    for place in range(first - 1, max(first - 1 - _MAX_MODIFIERS, 0), -1):
        item, following = items[place], items[place + 1]
        if items[place - 1].role == c.MENTION and phrases[place - 1].is_agent:
            phrase.is_induced = True
            break
        sign = sign_of(item, is_disease)
        if sign:
            if (item.form == c.AGENT and following.role != c.OF) or item.role == c.CAUSED:
                break
            is_noun = following.role == c.OF or following.role == c.IN
            opens_clause = (
                c.COMMA <= items[place - 1].role <= c.PREPOSITION and items[place - 1].role != c.AND
            )
            phrase.before = _times(int64(phrase.before), sign)
            phrase.before_form = c.NOUN if is_noun or opens_clause or item.form >= c.NOUN else c.VERB
            if phrase.before_form == c.VERB:
                break
        elif item.role == c.IN:
            if items[place - 1].form != c.VERB and items[place - 1].form != c.NOUN:
                break
        elif item.role == c.WORD and words < 2:
            words += 1
        elif item.role != c.OF and item.role != c.QUANTITY:
            break
    phrase.lead = MISSING
    for place in range(first - 1, max(first - 1 - _MAX_MODIFIERS, 0), -1):
        item = items[place]
        if item.role == c.EDGE or item.role == c.STOP or item.role == c.COMMA or item.role == c.MENTION:
            break
        if _denies(item):
            phrase.is_lead_denied = phrase.lead != MISSING
            break
        if phrase.lead == MISSING and _names_relation(item):
            phrase.lead = place


@subroutine
def _read_after(items: np.ndarray, phrase: Record) -> None:
    end = int64(phrase.list_last)
    is_disease, following = items[end].key == -1 - DISEASE, items[end + 1]
    is_attribute = following.form == c.PAST and following.role == c.CAUSE and items[end + 2].role <= c.MENTION
    is_attribute &= c.OF <= items[phrase.list_first - 1].role <= c.RESTORE
    phrase.is_agent = is_attribute or (
        following.has_hyphen
        and following.role >= c.UP
        and (following.form == c.PAST or following.role == c.LINK)
    )
    while not phrase.is_agent and end - phrase.list_last < _MAX_MODIFIERS:
        item = items[end + 1]
        is_noun = item.form >= c.NOUN or (item.form == c.GERUND and items[end + 2].role > c.MENTION)
        if (item.role == c.UP or item.role == c.DOWN) and is_noun:
            phrase.after = _times(int64(phrase.after), sign_of(item, is_disease))
        elif item.role != c.QUANTITY and item.role != c.CLOSE:
            break
        end += 1
    if items[phrase.list_first - 1].role == c.AFTER and items[end + 1].role == c.BE:  # "after A was silenced"
        verb = items[end + 2]
        if (verb.role == c.UP or verb.role == c.DOWN) and items[end + 3].role != c.BY:
            phrase.after, end = _times(int64(phrase.after), sign_of(verb, is_disease)), end + 2
    phrase.end, phrase.tail = end, MISSING
    for place in range(end + 1, end + 1 + _MAX_MODIFIERS):
        item = items[place]
        if c.MENTION <= item.role <= c.THAT:
            break
        phrase.is_tail_denied |= item.role == c.NOT or (_denies(item) and items[place + 1].role == c.LINK)
        if _names_relation(item):
            phrase.tail = place
            break


@kernel
def _list_statements(items: np.ndarray, phrases: np.ndarray, mentions: np.ndarray, found: np.ndarray) -> int:
    """Writes a statement for each two mentions of a sentence. Returns their number, or FULL."""
    count = 0
    for right in range(len(mentions)):
        for left in range(right - 1, max(right - 1 - _MAX_ROWS_APART, -1), -1):
            one, other = mentions[left], mentions[right]
            if one.document != other.document or one.sentence != other.sentence:
                break
            if one.concept == other.concept or one.item >= other.item:
                continue
            is_listed = phrases[one.item].list_last >= other.item
            is_far = phrases[other.item].list_first - phrases[one.item].list_last > _MAX_ITEMS_APART
            if is_far or (is_listed and phrases[one.item].members >= _LONG_LIST):
                continue
            if count == len(found):
                return FULL
            found[count].left, found[count].right = left, right
            has_disease = one.kind == DISEASE or other.kind == DISEASE
            _read_path(items, phrases, int64(one.item), int64(other.item), has_disease, found[count])
            _conclude(items, phrases[one.item], phrases[other.item], found[count])
            count += 1
    return count


@subroutine
def _read_path(
    items: np.ndarray, phrases: np.ndarray, left: int, right: int, has_disease: bool, statement: Record
) -> None:
    """Walks from one mention to the other. A new predicate replaces what was read before it."""
    place, end = int64(phrases[left].end) + 1, int64(phrases[right].list_first)
    if end <= left:
        place, end = left + 1, right
    start, joint, trigger = place, int64(MISSING), int64(MISSING)
    verb = shape = joint_shape = passed = restarts = stops = length = last_role = 0
    is_denied = is_joint_denied = False
    while place < end:
        item = items[place]
        if item.role == c.OPEN and _closing(items, place, end) != MISSING:
            place = _closing(items, place, end) + 1
            continue
        if item.role == c.MENTION and (phrases[place].is_agent or phrases[place].is_excepted):
            is_denied &= not phrases[place].is_excepted
            place = phrases[place].end + 1 + phrases[place].is_agent
            continue
        if _names_relation(item):
            sign = sign_of(item, has_disease)
            # In "A reversed the amnesia induced by B", the participle only describes what A acts on.
            describes = item.form == c.PAST and joint == place - 1 and items[joint].role == c.MENTION
            describes &= items[place + 1].role == c.BY
            if joint != MISSING and trigger != MISSING and (sign or item.form <= c.GERUND) and not describes:
                start, shape, verb, trigger, restarts = joint, joint_shape, 0, int64(MISSING), restarts + 1
                is_denied = is_joint_denied
            if sign and trigger != MISSING and items[trigger].role == c.HEAL:  # "effective in reducing"
                verb = 0 if item.role == c.DOWN or item.role == c.HEAL else verb
            if trigger == MISSING or (sign and not verb) or items[trigger].role >= c.TREAT:
                trigger = place
            verb, joint = _times(verb, sign), int64(MISSING)
        elif item.role == c.MENTION or _is_joint(item) or item.role == c.STOP or _is_means(items, place):
            is_denied &= item.role != c.STOP
            is_joint_denied = is_denied and (item.role == c.OR or item.role >= c.BY)
            joint, joint_shape, last_role = place, 0, 0
            passed, stops = passed + (item.role == c.MENTION), stops + (item.role == c.STOP)
        elif _denies(item):
            is_denied = is_joint_denied = True
        if item.role != c.WORD and item.role != c.QUANTITY and item.role != last_role:
            step = 8 * item.role + (item.form if c.UP <= item.role <= c.TREAT else 0)
            shape, joint_shape, last_role = shape * 1009 + step, joint_shape * 1009 + step, int64(item.role)
        length += 1
        place = phrases[place].end + 1 if item.role == c.MENTION else place + 1
    statement.start, statement.trigger, statement.shape, statement.verb = start, trigger, shape, verb
    statement.passed, statement.restarts, statement.stops = passed, restarts, stops
    statement.length, statement.is_denied = length, is_denied


@helper
def _is_means(items: np.ndarray, place: int) -> bool:
    return items[place].role == c.THROUGH or (items[place].role == c.BY and items[place + 1].form == c.GERUND)


@helper
def _closing(items: np.ndarray, opening: int, end: int) -> int:
    for place in range(opening + 1, end):
        if items[place].role == c.CLOSE:
            return place
    return MISSING


@helper
def _conclude(items: np.ndarray, left: Record, right: Record, statement: Record) -> None:
    is_listed, has_trigger = left.list_first == right.list_first, statement.trigger != MISSING
    following = items[statement.trigger + 1].role
    statement.is_passive = has_trigger and (following == c.BY or items[statement.trigger].role == c.CAUSED)
    # The verb before "X-induced B" acts on B, and the verb of "X reduced A" is not about what A does.
    is_outer = left.is_agent or (left.before_form == c.VERB and has_trigger)
    modifiers = _times(_times(0 if is_outer else int64(left.before), int64(left.after)), int64(right.after))
    statement.modifiers = 0 if is_listed else modifiers
    statement.sign = _times(int64(statement.verb), int64(statement.modifiers))
    statement.is_denied |= (
        left.is_excepted or right.is_excepted or (left.is_clause_denied and not statement.stops)
    )
    if not has_trigger or items[statement.trigger].form >= c.NOUN:
        statement.is_denied |= (left.is_lead_denied or right.is_tail_denied) and not statement.stops
    statement.is_asked = right.is_asked
    if is_listed:
        statement.clarity = LISTED
    elif statement.stops:
        statement.clarity = APART
    elif statement.passed + statement.restarts == 0 and statement.length <= 6:
        statement.clarity = DIRECT
    else:
        statement.clarity = NEAR if statement.passed <= 1 and statement.length <= 12 else FAR
