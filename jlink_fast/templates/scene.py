"""What the templates of the joint model can look at."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.lexicon.dictionary import Dictionary, Terms, prefetch_name
from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import Record, helper, int64
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.tokenise import Text, prefetch_token, prefetch_word


@by_reference
class Scene(NamedTuple):
    text: Text
    dictionary: Dictionary
    terms: Terms
    genes: Genes
    spans: np.ndarray
    options: np.ndarray
    candidates: np.ndarray
    gene_spans: np.ndarray
    gene_options: np.ndarray
    longest_context: int  # longer n-grams are not looked at, as the model has no weights for them


@helper
def prefetch_span(scene: Scene, number: int) -> None:
    """Prefetches what the templates will read of the next few spans."""
    final = len(scene.spans) - 1
    far, near = scene.spans[min(number + 4, final)], scene.spans[min(number + 2, final)]
    _prefetch_pair(scene, far.first - 1, near.first - 1, int64(near.type))
    _prefetch_pair(scene, int64(far.last), int64(near.last), int64(near.type))
    farthest = scene.spans[min(number + 10, final)]
    prefetch_token(scene.text, farthest.first - 2)
    prefetch_token(scene.text, farthest.last + 2)


@helper
def _prefetch_pair(scene: Scene, far: int, near: int, entity_type: int) -> None:
    """The words of two tokens from `far` on, and the counts of two from `near` on, whose words have come."""
    text, counts = scene.text, scene.terms.counts
    prefetch_word(text, far)
    prefetch_word(text, far + 1)
    prefetch(
        counts, (text.words[text.tokens[near].word].counted * counts.shape[1] + entity_type) * counts.shape[2]
    )
    prefetch(
        counts,
        (text.words[text.tokens[near + 1].word].counted * counts.shape[1] + entity_type) * counts.shape[2],
    )


@helper
def prefetch_candidate(scene: Scene, number: int) -> None:
    final, dictionary = len(scene.candidates) - 1, scene.dictionary
    prefetch(scene.spans, int64(scene.candidates[min(number + 2 * LOOKAHEAD, final)].span))
    prefetch_token(
        scene.text, int64(scene.spans[scene.candidates[min(number + LOOKAHEAD, final)].span].first)
    )
    candidate = scene.candidates[min(number + LOOKAHEAD // 2, final)]
    span = scene.spans[candidate.span]
    prefetch(dictionary.concepts, int64(candidate.concept))
    prefetch(dictionary.concept_counts, int64(candidate.concept))
    prefetch(scene.genes.concepts, candidate.concept * (candidate.taxon > 0))
    prefetch_name(dictionary, int64(span.name))
    prefetch_word(scene.text, int64(span.first))
    prefetch_word(scene.text, int64(span.last))


@helper
def first_concept(scene: Scene, candidate: Record) -> Record:
    """The name's first candidate after that of no concept; or that one, if it is alone."""
    return scene.candidates[min(candidate.first_rival + 1, candidate.end_rival - 1)]
