"""The pairs of concepts that a document may relate, each with what all its statements say."""

from typing import NamedTuple

import numpy as np

from jlink_fast.relations import cues as c
from jlink_fast.relations.cues import Cues
from jlink_fast.relations.hierarchy import Hierarchy
from jlink_fast.relations.items import DISEASE, OTHER, list_items
from jlink_fast.relations.negation import find_negations
from jlink_fast.relations.statements import DIRECT, FAR, LISTED, NEAR, list_statements
from jlink_fast.runtime.arrays import rank_in_group, records
from jlink_fast.runtime.hashing import (
    MISSING,
    ZERO,
    KeyNumbers,
    empty_table,
    find_or_add,
    pair_key,
    pair_keys,
)
from jlink_fast.runtime.jit import FULL, Record, collect, helper, int64, kernel, record
from jlink_fast.runtime.records import taken
from jlink_fast.text.batch import Batch

# Across sentences, a mention is paired only with the document's commonest concepts, and only nearby.
_MAIN_CONCEPTS, _MAX_ROWS_APART, _MAX_SENTENCES_APART = 5, 32, 4

CONCEPT = record(
    key=np.int64,
    branch=np.int64,
    children=np.int32,
    narrower=np.int32,  # the mentions of the document's commonest concept below it
    broader=np.int32,  # likewise above it
    count=np.int32,
    rank=np.int32,  # by its count, in its document
    class_rank=np.int32,  # likewise, within its class
    peers=np.int32,  # the concepts of its class in the document
    first_sentence=np.int32,
    last_sentence=np.int32,  # counted back from the document's last one with a mention
    score=np.float32,  # its best mention's
    # How many of its mentions are each of these.
    agents=np.int32,
    induced=np.int32,
    given=np.int32,
    listed=np.int32,
    lost=np.int32,
    mutated=np.int32,
    combined=np.int32,
    # Sums of signs: of what it does to diseases and to the rest, and of what is done to it.
    harms=np.int32,
    raises=np.int32,
    rises=np.int32,
    partners=np.int32,
    kind=np.int8,
)
PAIR = record(
    one=np.int32,  # concepts: the one of the lower class, or else the one that is named first
    other=np.int32,
    left=np.int32,  # the two mentions that are nearest to each other
    right=np.int32,
    apart=np.int32,  # in sentences
    sentences=np.int32,  # that have both
    first_sentence=np.int32,
    last_sentence=np.int32,
    # Its statements, by what they say. Plain signs count twice.
    ups=np.int32,
    downs=np.int32,
    asserted=np.int32,
    denied=np.int32,
    listed=np.int32,
    combined=np.int32,
    clarity=np.int8,  # the best
)


class Analysis(NamedTuple):
    """A batch, as the templates read it."""

    items: np.ndarray
    phrases: np.ndarray
    mentions: np.ndarray  # those that can be related
    concepts: np.ndarray
    statements: np.ndarray  # those that are not denied
    pairs: np.ndarray


def analyse(
    batch: Batch, classes: np.ndarray, is_usable: np.ndarray, cues: Cues, hierarchy: Hierarchy
) -> tuple[Analysis, np.ndarray]:
    """`classes` and `is_usable` describe the batch's rows. Also returns the rows that it kept."""
    items, mentions = list_items(batch, classes, cues)
    is_present = find_negations(items)["first"][mentions["item"]] == MISSING
    rows = np.flatnonzero(is_usable & is_present & (classes != OTHER))
    items["role"][(items["role"] == c.MENTION) & (items["key"] == -1 - OTHER)] = c.WORD
    mentions = taken(mentions, rows)
    concepts = _list_concepts(mentions, batch.mentions["score"].to_numpy()[rows], hierarchy)
    phrases, statements = list_statements(items, mentions)
    so_far = Analysis(items, phrases, mentions, concepts, statements, np.empty(0, PAIR))
    _describe_concepts(so_far)
    pairs = collect(lambda room: _list_pairs(so_far, empty_table(len(room)), room), PAIR, 3 * len(mentions))
    standing = taken(statements, np.flatnonzero(~statements["is_denied"]))
    return so_far._replace(statements=standing, pairs=pairs), rows


def _list_concepts(mentions: np.ndarray, scores: np.ndarray, hierarchy: Hierarchy) -> np.ndarray:
    """Also gives each mention its concept's number."""
    numbers, firsts = KeyNumbers().add(pair_keys(mentions["key"], mentions["document"]))
    mentions["concept"] = numbers
    documents, kinds, counts = mentions["document"][firsts], mentions["kind"][firsts], np.bincount(numbers)
    concepts = records(
        CONCEPT,
        key=mentions["key"][firsts],
        kind=kinds,
        count=counts,
        first_sentence=mentions["sentence"][firsts],
    )
    groups = documents.astype(np.int64) * OTHER + kinds
    concepts["peers"] = np.bincount(groups)[groups]
    for name, group in (("rank", documents), ("class_rank", groups)):
        order = np.lexsort((-counts, group))
        concepts[name][order] = rank_in_group(group[order])
    best = np.zeros(len(concepts), np.float32)
    np.maximum.at(best, numbers, scores)
    concepts["score"] = best
    hierarchy.describe(concepts, documents.astype(np.int64))
    return concepts


@kernel
def _describe_concepts(analysis: Analysis) -> None:
    """Counts how each concept is mentioned, and sums the signs of its plain statements."""
    items, mentions, concepts, last = analysis.items, analysis.mentions, analysis.concepts, 0
    for row in range(len(mentions) - 1, -1, -1):
        if row == len(mentions) - 1 or mentions[row + 1].document != mentions[row].document:
            last = int64(mentions[row].sentence)
        mentions[row].later_sentences = last - mentions[row].sentence
        concept, phrase = concepts[mentions[row].concept], analysis.phrases[mentions[row].item]
        if concept.last_sentence == 0:
            concept.last_sentence = 1 + last - mentions[row].sentence
        before, after = items[max(phrase.list_first - 2, 0)].role, items[phrase.end + 1].role
        concept.agents += phrase.is_agent and after == c.CAUSE
        concept.induced += phrase.is_induced
        concept.given += c.TREAT <= before <= c.GIVE or c.TREAT <= after <= c.GIVE
        concept.mutated += before == c.MUTATION or after == c.MUTATION
        concept.combined += _is_combined(items, phrase)
        concept.listed += phrase.members > 1
        concept.lost += phrase.after < 0 or (phrase.before < 0 and phrase.before_form == c.NOUN)
    for statement in analysis.statements:
        if DIRECT <= statement.clarity <= NEAR and not statement.is_denied:
            left, right = mentions[statement.left].concept, mentions[statement.right].concept
            is_reversed = statement.is_passive or concepts[left].kind == DISEASE
            agent, target = concepts[right if is_reversed else left], concepts[left if is_reversed else right]
            if target.kind == DISEASE:
                agent.harms += statement.sign
            else:
                agent.raises += statement.sign
            target.rises += statement.sign


@kernel
def _list_pairs(analysis: Analysis, slots: np.ndarray, pairs: np.ndarray) -> int:
    """Writes the pairs, and each statement's pair. Returns their number, or FULL."""
    mentions, concepts, count = analysis.mentions, analysis.concepts, 0
    for statement in analysis.statements:
        if count == len(pairs):
            return FULL
        statement.pair = _meet(analysis, int64(statement.left), int64(statement.right), slots, pairs, count)
        count = max(count, statement.pair + 1)
        phrase = analysis.phrases[mentions[statement.right].item]
        pairs[statement.pair].combined += statement.clarity <= DIRECT and _is_combined(analysis.items, phrase)
        _count_statement(pairs[statement.pair], statement, int64(mentions[statement.left].sentence))
    for right in range(len(mentions)):
        for left in range(right - 1, max(right - 1 - _MAX_ROWS_APART, -1), -1):
            one, other = mentions[left], mentions[right]
            apart = other.sentence - one.sentence
            if one.document != other.document or apart > _MAX_SENTENCES_APART or one.concept == other.concept:
                break
            if apart and min(concepts[one.concept].rank, concepts[other.concept].rank) < _MAIN_CONCEPTS:
                if count == len(pairs):
                    return FULL
                count = max(count, _meet(analysis, left, right, slots, pairs, count) + 1)
    for concept in concepts:
        concept.partners = 0
    for pair in pairs[:count]:
        concepts[pair.one].partners += pair.asserted > 0
        concepts[pair.other].partners += pair.asserted > 0
    return count


@helper
def _is_combined(items: np.ndarray, phrase: Record) -> bool:
    return items[max(phrase.lead, 0)].role == c.COMBINE or items[max(phrase.tail, 0)].role == c.COMBINE


@helper
def _meet(analysis: Analysis, left: int, right: int, slots: np.ndarray, pairs: np.ndarray, count: int) -> int:
    """The number of these mentions' pair, which is `count` if it is new."""
    first, second = analysis.mentions[left], analysis.mentions[right]
    one, other, apart = first.concept, second.concept, second.sentence - first.sentence
    one_kind, other_kind = analysis.concepts[one].kind, analysis.concepts[other].kind
    if one_kind > other_kind or (one_kind == other_kind and one > other):
        one, other = other, one
    number = int64(find_or_add(slots, pair_key(ZERO, int64(one) << 32 | other), count))
    pair = pairs[number]
    if number == count:
        pair.one, pair.other, pair.clarity, pair.first_sentence, pair.last_sentence = one, other, 9, -1, -1
        pair.sentences = pair.ups = pair.downs = pair.asserted = pair.denied = pair.listed = pair.combined = 0
    if number == count or apart < pair.apart:
        pair.left, pair.right, pair.apart = left, right, apart
    return number


@helper
def _count_statement(pair: Record, statement: Record, sentence: int) -> None:
    if pair.sentences == 0:
        pair.first_sentence = sentence
    pair.sentences += sentence != pair.last_sentence
    pair.last_sentence = sentence
    if statement.is_denied:
        pair.denied += 1
    elif statement.clarity == LISTED:
        pair.listed += 1
    else:
        pair.clarity = min(pair.clarity, statement.clarity)
        pair.asserted += statement.trigger != MISSING and statement.clarity <= NEAR and not statement.is_asked
        votes = max(FAR - statement.clarity, 0)
        pair.ups += votes * (statement.sign > 0)
        pair.downs += votes * (statement.sign < 0)
