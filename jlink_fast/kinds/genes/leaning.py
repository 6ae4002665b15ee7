"""What a document's words and spelling say of its genes' species, where it names none or several."""

import numpy as np

from jlink_fast.lattice.spans import is_likely
from jlink_fast.lexicon.dictionary import WITH_HUMAN_GENES, WITH_OTHER_GENES, Dictionary, Terms, row_of_all
from jlink_fast.runtime.jit import helper, int64, kernel
from jlink_fast.text.tokenise import Text

MAX_LEANING = 8
_MAX_SYMBOL_LETTERS = 6


@kernel
def weigh_leanings(text: Text, first: int, terms: Terms, smoothing: float) -> None:
    """Gives each distinct word, from number `first` on, its naive Bayes vote on a document's species.

    The vote is log P(word | genes of other species) / P(word | human genes), with each share smoothed.
    """
    usual_humans, usual_others = _count_species(terms, row_of_all(terms))
    unseen = smoothing / (usual_humans + usual_others + 1)
    for number, word in enumerate(text.words[first:], first):
        humans, others = _count_species(terms, int64(word.counted))
        ratio = (others / (usual_others + 1) + unseen) / (humans / (usual_humans + 1) + unseen)
        text.briefs[number].leaning = np.log(ratio)


@helper
def _count_species(terms: Terms, row: int) -> tuple[int, int]:
    humans = others = 0
    for entity_type in range(terms.counts.shape[1]):
        humans += terms.counts[row, entity_type, WITH_HUMAN_GENES]
        others += terms.counts[row, entity_type, WITH_OTHER_GENES]
    return humans, others


@helper
def weigh_words(text: Text, document: int) -> int:
    """The document's naive Bayes vote, from 0 for human to MAX_LEANING for other species.

    Words are far from independent, so their sum is damped. A full text counts as much as an abstract.
    """
    first, end, total = text.starts[document], text.starts[document + 1], 0.0
    for token in range(first, end):
        total += text.briefs[text.tokens[token].word].leaning
    damped = total / max(np.sqrt(end - first), (end - first) / 20)
    return int(min(max(MAX_LEANING / 2 + 0.5 + 1.25 * damped, 0), MAX_LEANING))


@helper
def weigh_case(text: Text, dictionary: Dictionary, spans: np.ndarray) -> int:
    symbols = capitalised = 0
    for span in spans:
        if is_likely(span) and dictionary.types[span.type].is_gene and span.letters <= _MAX_SYMBOL_LETTERS:
            word = text.words[text.tokens[span.first].word]
            symbols += 1
            capitalised += not word.all_capitals and text.spellings[word.shape_start] == ord("A")
    return (3 * capitalised > symbols) + (3 * capitalised > 2 * symbols)
