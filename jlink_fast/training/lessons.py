"""Where labelled documents correct a model, as lessons about single names."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from jlink_fast.lexicon.counts import find_names
from jlink_fast.lexicon.dictionary import ANNOTATED, SEEN, counts_of_names
from jlink_fast.lexicon.index import Index
from jlink_fast.model.grounding import Grounds
from jlink_fast.training.gold import GoldDocument, GoldMention
from jlink_fast.training.ledger import name_keys

logger = logging.getLogger(__name__)

# If this many of a model's own training documents treat a name otherwise, one new document may be a slip.
_MANY_DOCUMENTS = 10
_LARGE_SHARE = 1 / 3  # of those that hold the name
_DOCUMENTS_TO_OVERTURN = 2
_NAMES_SHOWN = 10


class Lesson(NamedTuple):
    key: int  # of the name
    text: str
    type: int
    label: GoldMention | None  # None if the name is no mention of the type


class _Use(NamedTuple):
    """One place where the labels or the model have the name."""

    lesson: Lesson
    document: GoldDocument
    meaning: frozenset[int] | None  # of the label
    is_found: bool
    is_corrected: bool


def find_lessons(
    documents: Sequence[GoldDocument], predictions: Sequence[list[GoldMention]], grounds: Grounds
) -> list[Lesson]:
    """One for each spelling of a name that the model gets wrong, if most labels of the name agree on it."""
    by_name = defaultdict(list)
    for document, predicted in zip(documents, predictions, strict=True):
        for place, label, found in _compare(document, predicted):
            lesson, meaning = _lesson(document, place, label), _meaning(label, grounds)
            takes_any_link = found is not None and label is not None and label.lacks_concept
            is_corrected = meaning != _meaning(found, grounds) and not takes_any_link
            if is_corrected and label:
                is_corrected = _is_about_the_name(lesson, label, document, predicted, grounds.lexicon)
            by_name[lesson.key, lesson.type].append(
                _Use(lesson, document, meaning, found is not None, is_corrected)
            )
    lessons, doubted = list[Lesson](), list[str]()
    for uses in by_name.values():
        meanings = [use.meaning for use in uses]
        commonest = max(dict.fromkeys(meanings), key=meanings.count)
        agreeing = [use for use in uses if use.meaning == commonest]
        corrected = [use for use in agreeing if use.is_corrected]
        if not corrected or 2 * len(agreeing) <= len(uses):
            continue
        support = sum({id(use.document): use.document.weight for use in agreeing}.values())
        if support < _DOCUMENTS_TO_OVERTURN and _is_well_attested(corrected[0], grounds.lexicon):
            doubted.append(repr(corrected[0].lesson.text))
        else:
            lessons += {use.lesson.text: use.lesson for use in corrected}.values()
    if doubted:
        logger.warning(
            "%d correction(s) are not learned, because one document stands against many that the model "
            "was trained on: %s. Label each in a second document, or give the corpus a --weight of %d",
            len(doubted),
            ", ".join(doubted[:_NAMES_SHOWN]) + ", ..." * (len(doubted) > _NAMES_SHOWN),
            _DOCUMENTS_TO_OVERTURN,
        )
    return lessons


def _compare(
    document: GoldDocument, predicted: list[GoldMention]
) -> Iterator[tuple[GoldMention, GoldMention | None, GoldMention | None]]:
    """Each span that either side has, with its label and the model's mention.

    A mention inside a label is left out. That "cancer" is wrong inside "lung cancer" says nothing against
    the word elsewhere.
    """
    labels, found = ({each[:3]: each for each in side} for side in (document.mentions, predicted))
    for place, label in labels.items():
        yield label, label, found.get(place)
    for place, mention in found.items():
        if place not in labels and not any(_lies_within(mention, each) for each in document.mentions):
            yield mention, None, mention


def _lies_within(inner: GoldMention, outer: GoldMention) -> bool:
    return outer.first <= inner.first and inner.last <= outer.last and inner[:2] != outer[:2]


def _lesson(document: GoldDocument, place: GoldMention, label: GoldMention | None) -> Lesson:
    text = document.text
    key = name_keys(text, np.array([place.first]), np.array([place.last]))[0]
    spelled = text.data[text.tokens["start"][place.first] : text.tokens["end"][place.last]]
    return Lesson(int(key), spelled.tobytes().decode(), place.type, label)


def _meaning(mention: GoldMention | None, grounds: Grounds) -> frozenset[int] | None:
    """Its concepts. Orthologues count as one, because a gene's species belongs to the document."""
    if mention is None:
        return None
    if not grounds.lexicon.dictionary.types["is_gene"][mention.type]:
        return frozenset(mention.concepts)
    return frozenset(grounds.genes.concepts["human"][list(mention.concepts)].tolist())


def _is_about_the_name(
    lesson: Lesson, label: GoldMention, document: GoldDocument, predicted: list[GoldMention], index: Index
) -> bool:
    """Whether a label that the model missed would be right in other documents too, and is news to it."""
    # If the model took "advanced cancer" for "cancer", it is the longer name that it has to unlearn.
    is_inside = any(each.type == label.type and _lies_within(label, each) for each in predicted)
    if is_inside and _documents_with(lesson, index)[1] >= _MANY_DOCUMENTS:
        return False
    return not _is_shorthand(label, document)


def _is_shorthand(label: GoldMention, document: GoldDocument) -> bool:
    """Whether one word stands for a longer mention in its document, as "fibrosis" for "liver fibrosis"."""
    text = document.text

    def stems(mention: GoldMention) -> set[int]:
        words = text.words[text.tokens["word"][mention.first : mention.last + 1]]
        return set(words["stem_key"][~words["is_gap"]].tolist())

    same = (each for each in document.mentions if label.concepts and each.concepts == label.concepts)
    # A short form is part of its definition, as in "tumour necrosis factor (TNF) alpha", and still a name.
    is_word = label.first == label.last and not text.words["has_capital"][text.tokens["word"][label.first]]
    return is_word and any(stems(label) < stems(each) for each in same)


def _is_well_attested(use: _Use, index: Index) -> bool:
    """Whether many of the model's training documents do with the name what the model did."""
    seen, annotated = _documents_with(use.lesson, index)
    agreeing = annotated if use.is_found else seen - annotated
    return agreeing >= max(_MANY_DOCUMENTS, _LARGE_SHARE * seen)


def _documents_with(lesson: Lesson, index: Index) -> tuple[int, int]:
    """How many of the model's training documents hold the name, and how many annotate it as the type."""
    own = counts_of_names(index.dictionary, find_names(index, np.array([lesson.key], np.uint64)))[
        0, lesson.type
    ]
    return int(own[SEEN]), int(own[ANNOTATED])
