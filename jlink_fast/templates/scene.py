"""What the templates of the joint model can look at."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.lexicon.dictionary import Dictionary, Terms, name_row, prefetch_name
from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import helper, int64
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
    longest_context: int  # longer n-grams are not looked at, as the model has no weights for them


@helper
def prefetch_span(scene: Scene, number: int) -> None:
    """Prefetches what the templates will read of the next few spans."""
    final = len(scene.spans) - 1
    far, near = scene.spans[min(number + 4, final)], scene.spans[min(number + 2, final)]
    prefetch_name(scene.dictionary, int64(near.name))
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
def prefetch_option(scene: Scene, number: int) -> None:
    option, dictionary = scene.options[min(number + LOOKAHEAD // 2, len(scene.options) - 1)], scene.dictionary
    span = scene.spans[option.span]
    prefetch(dictionary.concepts, int64(option.concept))
    prefetch(dictionary.concept_counts, int64(option.concept))
    prefetch(dictionary.name_usage, name_row(dictionary, int64(span.name)) * dictionary.name_usage.shape[1])
    prefetch(scene.genes.concepts, option.concept * (option.taxon > 0))
    prefetch(dictionary.concepts, int64(option.human))
    prefetch(dictionary.concept_counts, int64(option.human))
    prefetch_word(scene.text, int64(span.first))
    prefetch_word(scene.text, int64(span.last))
    farthest = scene.spans[min(option.span + 4, len(scene.spans) - 1)]
    prefetch_token(scene.text, int64(farthest.first))
    prefetch_token(scene.text, int64(farthest.last))
    prefetch(scene.spans, option.span + 8)
