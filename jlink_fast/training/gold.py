"""Annotated documents in the engine's terms: tokens, type numbers and concept numbers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.lexicon.concepts import Vocabularies
from jlink_fast.lexicon.dictionary import MAX_SPAN_WORDS
from jlink_fast.runtime.strings import string_buffers
from jlink_fast.text.language import Language
from jlink_fast.text.pasted import given_positions
from jlink_fast.text.tokenise import Text, tokenise, word_tokens
from jlink_fast.text.words import empty_word_table


class GoldMention(NamedTuple):
    first: int
    last: int
    type: int
    concepts: tuple[int, ...]
    lacks_concept: bool  # its id is one that the vocabulary lacks, or its corpus gives none


class GoldDocument(NamedTuple):
    doc_id: str
    data: np.ndarray
    text: Text
    mentions: list[GoldMention]  # in order, and apart
    corpus: int
    weight: float  # how often an epoch visits it, on average
    types: np.ndarray  # whether its corpus annotates each type
    links: np.ndarray  # whether it also gives that type's ids
    # [token, type]: where a missing annotation says nothing, so that a mention is neither right nor wrong.
    free: np.ndarray


def number_concepts(vocabularies: Vocabularies) -> list[dict[str, int]]:
    """For each type, the concept that an id stands for, now or by an earlier or alternative id."""
    numbers, first = [], 0
    for vocabulary in vocabularies.values():
        alternatives = enumerate(vocabulary["alternative_ids"].to_pylist(), first)
        known = {other: number for number, others in alternatives for other in others}
        numbers.append(known | {own: n for n, own in enumerate(vocabulary["concept_id"].to_pylist(), first)})
        first += len(vocabulary)
    return numbers


class Guidelines(NamedTuple):
    """What all documents of a corpus share."""

    corpus: int
    weight: float
    types: np.ndarray
    links: np.ndarray


def align_corpus(
    corpus: Iterable[AnnotatedDocument],
    types: Sequence[str],
    guidelines: Guidelines,
    concept_numbers: list[dict[str, int]],
    language: Language,
) -> list[GoldDocument]:
    documents = []
    for document in corpus:
        data, offsets = string_buffers(pa.array([document.text]))
        text, _ = tokenise(data, offsets, language, empty_word_table(len(data) // 4 + 64))
        text = text._replace(spellings=text.spellings[: text.words["shape_end"][-1]])
        text = Text(*(array.copy() for array in text))._replace(data=text.data)  # lets go of the spare room
        mentions = [
            mention._replace(lacks_concept=mention.lacks_concept or not guidelines.links[mention.type])
            for mention in _align_mentions(document, data, text, types, concept_numbers)
            if guidelines.types[mention.type]
        ]
        free = np.tile(~guidelines.types, (len(text.tokens), 1))
        documents.append(GoldDocument(document.doc_id, data, text, mentions, *guidelines, free))
    return documents


def _align_mentions(
    document: AnnotatedDocument,
    data: np.ndarray,
    text: Text,
    types: Sequence[str],
    concept_numbers: list[dict[str, int]],
) -> list[GoldMention]:
    """Left out: what no span could be (part of a word, too long), and the shorter of two that overlap."""
    byte_of = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))
    words = word_tokens(text)
    starts, ends = (
        given_positions(text.edits, text.tokens[name][words], name == "end") for name in ("start", "end")
    )
    concept_ids: dict[tuple[int, int, int], list[str]] = {}
    for annotation in document.annotations:
        start, end = byte_of[annotation.start_char], byte_of[annotation.end_char]
        first, last = np.searchsorted(ends, start, side="right"), np.searchsorted(starts, end) - 1
        is_span = 0 <= last - first < MAX_SPAN_WORDS and starts[first] >= start and ends[last] <= end
        if is_span and annotation.type in types:
            place = int(words[first]), int(words[last]), types.index(annotation.type)
            concept_ids.setdefault(place, []).extend(annotation.concept_ids)
    mentions, covered = [], np.zeros(len(text.tokens), np.bool_)
    for (first, last, entity_type), ids in sorted(
        concept_ids.items(), key=lambda item: item[0][0] - item[0][1]
    ):
        if not covered[first : last + 1].any():
            covered[first : last + 1] = True
            known = concept_numbers[entity_type]
            concepts = tuple(dict.fromkeys(known[each] for each in ids if each in known))
            mentions.append(GoldMention(first, last, entity_type, concepts, bool(ids) and not concepts))
    return sorted(mentions)
