"""Each sentence that has a mention, as a row of items: mentions, cues, other words and punctuation.

Numbers, articles and brackets without a mention are left out, so "Aspirin (ASA, 75 mg) significantly reduced
the pain" has three items. An EDGE item stands before and after each sentence.
"""

import numpy as np
import pyarrow as pa

from jlink_fast import results
from jlink_fast.relations.cues import (
    AND,
    CLOSE,
    COMBINE,
    COMMA,
    EDGE,
    IGNORED,
    MENTION,
    OPEN,
    PERSON,
    PLAIN,
    STOP,
    WORD,
    Cues,
)
from jlink_fast.runtime.arrays import records
from jlink_fast.runtime.hashing import MISSING, ZERO, constant_key, extend_phrase, find, phrase_keys, word_key
from jlink_fast.runtime.jit import Key, Record, helper, int64, kernel, record, subroutine
from jlink_fast.text import tokenise
from jlink_fast.text.batch import Batch
from jlink_fast.text.tokenise import Text

# What a type is to a relation. The one that acts usually has the lower number.
CLASSES = ("chemical", "variant", "gene", "disease")
CHEMICAL, VARIANT, GENE, DISEASE, OTHER = range(5)

ITEM = record(
    key=np.int64,  # a word's stem, -1 minus a mention's class, or else the role
    first=np.int32,  # tokens
    last=np.int32,
    role=np.int8,
    form=np.int8,
    has_hyphen=np.bool_,  # before it
)
PLACED = record(
    key=np.uint64,  # of its concept's id
    document=np.int32,
    first=np.int32,
    last=np.int32,
    item=np.int32,  # rows that overlap share one, and so do a long form and its short form
    sentence=np.int32,  # counted from its document's first
    later_sentences=np.int32,  # up to the document's last one with a mention
    concept=np.int32,  # its number among the concepts of the batch's documents
    kind=np.int8,  # its class
)
_KNOCKOUT = constant_key("-/-")


def list_items(batch: Batch, classes: np.ndarray, cues: Cues) -> tuple[np.ndarray, np.ndarray]:
    """The items, and the place among them of each of the batch's mentions, which have these classes."""
    rows: pa.Table = batch.mentions
    mentions = records(
        PLACED,
        key=phrase_keys(rows["concept_id"]),
        document=rows[results.DOCUMENT_ROW].to_numpy(),
        first=rows[results.FIRST_TOKEN].to_numpy(),
        last=rows[results.LAST_TOKEN].to_numpy(),
        kind=classes,
    )
    starts = np.sort(np.concatenate([batch.text.starts, batch.sentences["token"]]))
    sentences = np.searchsorted(starts, mentions["first"], "right")
    mentions["sentence"] = (
        sentences - np.searchsorted(starts, batch.text.starts, "right")[mentions["document"]]
    )
    # A gap gives up to three items, and is followed by a word.
    items = np.empty(2 * len(batch.text.tokens) + len(starts) + 1, ITEM)
    return items[: _list_items(batch.text, starts, cues, mentions, items)], mentions


@kernel
def _list_items(text: Text, starts: np.ndarray, cues: Cues, mentions: np.ndarray, items: np.ndarray) -> int:
    """Writes the items, and each mention's. Sentences start at the tokens `starts`. Returns the count."""
    count, row, sentence = _add(items, 0, EDGE, 0), 0, 0
    while row < len(mentions):
        while starts[sentence + 1] <= mentions[row].first:
            sentence += 1
        token, aside, has_hyphen = int64(starts[sentence]), int64(MISSING), False
        end = text.starts[mentions[row].document + 1] - tokenise.EDGE
        while token < min(starts[sentence + 1], end):
            word = text.words[text.tokens[token].word]
            following = int64(mentions[row].first) if row < len(mentions) else end
            if token >= following:
                before = count
                count, row, token = _add_mention(mentions, row, items, count)
                items[before].has_hyphen = has_hyphen
                _read_word(text, following, token, cues, items[count])
                is_person = items[count].role == PERSON and items[count].last == token - 1
                if count > before and is_person and items[before].key == -1 - OTHER:
                    items[before].role = PERSON  # "patients" is a species too
                aside = aside if count == before else int64(MISSING)
                while starts[sentence + 1] < token:  # a mention may run through a full stop
                    sentence += 1
            elif word.is_gap:
                count, aside = _add_gap(text, token, cues, items, count, aside)
                token += 1
            elif word.letters:
                token = _read_word(text, token, min(following, starts[sentence + 1]), cues, items[count])
                items[count].has_hyphen = has_hyphen
                count += items[count].role != IGNORED
            else:
                token += 1
            has_hyphen = (
                word.is_gap and text.spellings[word.stem_start - 1] == ord("-") and not word.has_space
            )
        count = _add(items, count, EDGE, token)
    return count


@helper
def _add(items: np.ndarray, count: int, role: int, token: int) -> int:
    item = items[count]
    item.key, item.role, item.form, item.has_hyphen = role, role, PLAIN, False
    item.first, item.last = token, token
    return count + 1


@helper
def _add_mention(mentions: np.ndarray, row: int, items: np.ndarray, count: int) -> tuple[int, int, int]:
    """Returns the number of items, the next row and the next token."""
    own, last = mentions[row], int64(mentions[row].last)
    is_short_form = (
        items[count - 1].role == OPEN
        and items[count - 2].role == MENTION
        and mentions[row - 1].key == own.key
    )
    item = count - 2 if is_short_form else count
    if not is_short_form:
        count = _add(items, count, MENTION, int64(own.first))
        items[item].key = -1 - OTHER
    while row < len(mentions) and mentions[row].first <= last:
        mentions[row].item, last = item, max(last, mentions[row].last)
        items[item].key = max(items[item].key, -1 - mentions[row].kind)
        row += 1
    items[item].last = last
    return count, row, last + 1


@subroutine
def _add_gap(
    text: Text, token: int, cues: Cues, items: np.ndarray, count: int, aside: int
) -> tuple[int, int]:
    """`aside` is the item of an open bracket that holds no mention so far. Returns it and the new count."""
    gap, spelled = text.words[text.tokens[token].word], text.spellings
    room = count + 3
    for position in range(gap.cleaned_start, gap.stem_start):
        byte = spelled[position]
        if count == room:
            break
        if byte == ord("(") or byte == ord("["):
            aside, count = count, _add(items, count, OPEN, token)
        elif byte == ord(")") or byte == ord("]"):
            count = _add(items, count, CLOSE, token) if aside == MISSING else aside
            aside = int64(MISSING)
        elif byte == ord(",") and gap.has_space:
            count = _add(items, count, COMMA, token)
        elif ((byte == ord(";") or byte == ord(":")) and gap.has_space) or byte == ord("^"):
            count = _add(items, count, STOP, token)
        elif byte == ord("+") and spelled[gap.cleaned_start] == spelled[gap.stem_start - 1]:  # not "CD4+ T"
            count = _add(items, count, COMBINE, token) if items[count - 1].role == MENTION else count
        elif byte == ord("/") and position == gap.cleaned_start:
            count = _add(items, count, AND, token) if items[count - 1].role == MENTION else count
        elif (
            byte == ord("/") and spelled[position - 1] == ord("-") and find(cues.slots, _KNOCKOUT) != MISSING
        ):
            count -= aside == count - 1  # "(-/-)" is no aside
            cue, count = cues.rows[find(cues.slots, _KNOCKOUT)], _add(items, count, WORD, token)
            items[count - 1].role, items[count - 1].form = cue.role, cue.form
            return count, int64(MISSING)
    return count, aside


@helper
def _spelling_key(text: Text, word: Record) -> Key:
    return word_key(text.spellings, int64(word.cleaned_start), int64(word.stem_start))


@helper
def _read_word(text: Text, first: int, end: int, cues: Cues, item: Record) -> int:
    """Makes the item of the longest cue that starts here, or of the one word. Returns the next token."""
    item.key = text.words[text.tokens[first].word].stem_key
    item.first, item.last, item.role, item.form = first, first, WORD, PLAIN
    phrase = ZERO
    for token in range(first, end):
        word = text.words[text.tokens[token].word]
        if word.is_gap:
            if word.has_space or word.mark == 0:
                break
            continue
        phrase = extend_phrase(phrase, _spelling_key(text, word))
        row = find(cues.slots, phrase)
        if row == MISSING:
            break
        if cues.rows[row].role != WORD:
            item.last, item.role, item.form = token, cues.rows[row].role, cues.rows[row].form
            item.key = item.key if token == first else int64(phrase)
        if not cues.rows[row].goes_on:
            break
    return item.last + 1
