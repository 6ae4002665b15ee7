"""Whether a document is about molecules at all, and about diseases, by naive Bayes votes of its words.

An unknown acronym is likely to be a gene in a paper on signalling, and hardly ever in one on nursing. Fatigue
is a disease in that one, and not in a paper on alloys.
"""

import numpy as np

from jlink_fast.lexicon.dictionary import HELD, WITH_DISEASES, WITH_GENES, Terms, row_of_all
from jlink_fast.runtime.jit import helper, int64, kernel
from jlink_fast.text.tokenise import Text

MAX_TOPIC = 8
MOLECULAR, CLINICAL = range(2)
_SMOOTHING = 4.0  # documents
_STEPS_PER_NAT = 2048  # a word's vote is a whole number
_NEUTRAL_TOKENS = 30, 2  # by topic; added to every document, so that a short text says less
_LEVELS_PER_NAT = 10.0


@kernel
def weigh_topic_words(text: Text, first: int, terms: Terms) -> None:
    """Gives each distinct word, from number `first` on, the log-odds that it adds to each topic."""
    totals = terms.usage[row_of_all(terms)]
    for number, word in enumerate(text.words[first:], first):
        usage = terms.usage[word.counted]
        for topic, column in enumerate((WITH_GENES, WITH_DISEASES)):
            usual = (totals[column] + 1) / (totals[HELD] + 2)
            share = (usage[column] + _SMOOTHING * usual) / (usage[HELD] + _SMOOTHING)
            vote = np.log(share / (1 - share) * (1 - usual) / usual)
            text.briefs[number].topics[topic] = np.rint(_STEPS_PER_NAT * min(max(vote, -15.0), 15.0))


@helper
def _levels_of(text: Text, document: int) -> tuple[int, int]:
    """Of each topic, from 0 for no sign of it to MAX_TOPIC."""
    first, end, molecular, clinical = text.starts[document], text.starts[document + 1], 0, 0
    for token in range(first, end):
        votes = text.briefs[text.tokens[token].word].topics
        molecular, clinical = molecular + votes[MOLECULAR], clinical + votes[CLINICAL]
    return _level(molecular, end - first, MOLECULAR), _level(clinical, end - first, CLINICAL)


@kernel
def _weigh_topics(text: Text, topics: np.ndarray) -> None:
    """Gives each document its levels."""
    for document in range(len(topics)):
        topics[document, MOLECULAR], topics[document, CLINICAL] = _levels_of(text, document)


@helper
def _level(votes: int, tokens: int, topic: int) -> int:
    mean = votes / _STEPS_PER_NAT / (tokens + _NEUTRAL_TOKENS[topic])
    return int(min(max(MAX_TOPIC / 2 + 0.5 + _LEVELS_PER_NAT * mean, 0), MAX_TOPIC))


@kernel
def note_topics(text: Text, spans: np.ndarray) -> None:
    """Gives each span the levels of its document."""
    document, levels = -1, (0, 0)
    for span in spans:
        if span.document != document:
            document, levels = span.document, _levels_of(text, int64(span.document))
        span.topic, span.clinical = levels


def topics_of(text: Text) -> np.ndarray:
    """[document, topic]"""
    topics = np.empty((len(text.starts) - 1, 2), np.int8)
    _weigh_topics(text, topics)
    return topics
