"""The templates, and the kernels that ground them on a batch. `word` and `known_name` feed the proposer.

A template's `describe_name` and `describe_candidate` read only what the table of names has in its key, so
their weights are summed once for each name. Its `describe_span` and `describe_option` read the context.
"""

import numpy as np

from jlink_fast.lattice.options import UNLINKED
from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import Record, helper, int64, kernel
from jlink_fast.templates import (
    abbreviation,
    annotation_prior,
    any_type,
    background,
    balance,
    coherence,
    concept_match,
    dictionary_lookup,
    gene_match,
    known_name,
    linking,
    nil_evidence,
    semantic_transformation,
    span_edges,
    species,
    token_context,
    token_length,
    usage,
    variant_form,
    word,
)
from jlink_fast.templates.features import Sink, close, score
from jlink_fast.templates.scene import Scene, prefetch_candidate, prefetch_span
from jlink_fast.templates.weight_table import WeightTable

JLINK_TEMPLATES = (
    dictionary_lookup.TEMPLATE,
    semantic_transformation.TEMPLATE,
    token_length.TEMPLATE,
    token_context.TEMPLATE,
    annotation_prior.TEMPLATE,
    coherence.TEMPLATE,
    abbreviation.TEMPLATE,
)
MARKOV_LOGIC_TEMPLATES = (
    linking.ONE_CANDIDATE,
    linking.SALIENCY,
    linking.BRACKETED_ALIAS,
    background.CHROMOSOME,
    background.PARTNERS,
    background.GO_TERMS,
    background.TISSUES,
    nil_evidence.TEMPLATE,
)
TEMPLATES = (
    word.TEMPLATE,
    known_name.TEMPLATE,
    *JLINK_TEMPLATES,
    *MARKOV_LOGIC_TEMPLATES,
    concept_match.TEMPLATE,
    span_edges.TEMPLATE,
    species.TEMPLATE,
    gene_match.TEMPLATE,
    background.NAME_WORDS,
    usage.TEMPLATE,
    variant_form.TEMPLATE,
    balance.TEMPLATE,
    any_type.TEMPLATE,
)
FAMILIES = tuple(family for template in TEMPLATES for family in template.families)
# In the order of the search's ties.
TIE_FAMILIES = (
    coherence.SAME_TEXT,
    coherence.SAME_TEXT_AND_CONCEPT,
    coherence.SAME_CONCEPT,
    abbreviation.HAS_LONG_FORM,
    linking.EARLIER_LINK,
    background.PARTNER_LINKED,
)


def score_names(scene: Scene, weights: WeightTable) -> np.ndarray:
    """Each candidate's score, with that of its name."""
    candidates = scene.candidates
    scores = score(_describe_new_names, weights, scene.spans["type"][candidates["span"]].repeat(2), scene)
    return scores[1::2] + scores[::2][candidates["first_rival"]]


def score_contexts(scene: Scene, weights: WeightTable) -> np.ndarray:
    """Each option's whole score, but for its ties."""
    scores = score(
        _describe_contexts, weights, np.empty(len(scene.spans) + len(scene.options), np.int32), scene
    )
    totals = np.empty(len(scene.options))
    _add_up(scene.spans, scene.options, scores, totals)
    return totals


@kernel
def _describe_new_names(scene: Scene, sink: Sink) -> None:
    """A candidate is two owners: one for its name, which only the name's first candidate uses, and itself."""
    for number, candidate in enumerate(scene.candidates):
        prefetch_candidate(scene, number)
        if number == candidate.first_rival:
            _describe_name(sink, 2 * number, scene, scene.spans[candidate.span])
            close(sink, 2 * number)
        _describe_candidate(sink, 2 * number + 1, scene, scene.spans[candidate.span], candidate)
        close(sink, 2 * number + 1)


@kernel
def _describe_contexts(scene: Scene, sink: Sink) -> None:
    """The owners are each span and then its options, so that its words are fetched from memory once."""
    for number, span in enumerate(scene.spans):
        prefetch_span(scene, number)
        owner = number + span.first_option
        sink.types[owner] = span.type
        _describe_span(sink, owner, scene, span)
        close(sink, owner)
        for option in range(span.first_option, span.end_option):
            ahead = scene.options[min(option + LOOKAHEAD, len(scene.options) - 1)]
            prefetch(scene.dictionary.concepts, ahead.concept * (ahead.rivals > 0))
            owner += 1
            sink.types[owner] = span.type
            _describe_option(sink, owner, scene, span, option)
            close(sink, owner)


@kernel
def _add_up(spans: np.ndarray, options: np.ndarray, scores: np.ndarray, totals: np.ndarray) -> None:
    """`scores` are of the owners of `_describe_contexts`."""
    for number, option in enumerate(options):
        span = spans[option.span]
        of_span = np.float64(span.odds) + scores[option.span + span.first_option]
        totals[number] = of_span + option.score + scores[option.span + number + 1]


@kernel
def describe_spans(scene: Scene, sink: Sink) -> None:
    """Emits all features of each span, for training and `explain`. They hold whichever option it takes."""
    for owner, span in enumerate(scene.spans):
        _describe_name(sink, owner, scene, span)
        _describe_span(sink, owner, scene, span)


@kernel
def describe_options(scene: Scene, sink: Sink) -> None:
    """Likewise of each option. The scene must have the candidates of all."""
    for owner, option in enumerate(scene.options):
        candidate = scene.candidates[option.candidate]
        _describe_candidate(sink, owner, scene, scene.spans[candidate.span], candidate)
        _describe_option(sink, owner, scene, scene.spans[option.span], owner)


@helper
def _describe_name(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    dictionary_lookup.describe_name(sink, owner, scene, span)
    token_length.describe_name(sink, owner, scene, span)
    annotation_prior.describe_name(sink, owner, scene, span)
    abbreviation.describe_name(sink, owner, scene, span)
    span_edges.describe_name(sink, owner, scene, span)
    if scene.dictionary.has_usage:
        usage.describe_name(sink, owner, scene, span)


@helper
def _describe_span(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    token_context.describe_span(sink, owner, scene, span)
    coherence.describe_span(sink, owner, scene, span)
    abbreviation.describe_span(sink, owner, scene, span)
    span_edges.describe_span(sink, owner, scene, span)
    gene_match.describe_span(sink, owner, scene, span)
    variant_form.describe_span(sink, owner, scene, span)
    if scene.dictionary.has_usage:
        usage.describe_span(sink, owner, scene, span)


@helper
def _describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, candidate: Record) -> None:
    dictionary_lookup.describe_candidate(sink, owner, scene, span, candidate)
    semantic_transformation.describe_candidate(sink, owner, scene, span, candidate)
    annotation_prior.describe_candidate(sink, owner, scene, span, candidate)
    abbreviation.describe_candidate(sink, owner, scene, span, candidate)
    concept_match.describe_candidate(sink, owner, scene, span, candidate)
    balance.describe_candidate(sink, owner, candidate)
    linking.describe_candidate(sink, owner, candidate)
    if scene.dictionary.has_usage:
        usage.describe_candidate(sink, owner, scene, span, candidate)
    if scene.dictionary.types[span.type].is_gene:
        gene_match.describe_candidate(sink, owner, scene, span, candidate)
        species.describe_candidate(sink, owner, scene, span, candidate)
        if candidate.way == UNLINKED:
            nil_evidence.describe_candidate(sink, owner, scene, span, candidate)


@helper
def _describe_option(sink: Sink, owner: int, scene: Scene, span: Record, number: int) -> None:
    option = scene.options[number]
    token_context.describe_option(sink, owner, scene, span, option)
    concept_match.describe_option(sink, owner, option)
    linking.describe_option(sink, owner, option)
    if scene.dictionary.types[span.type].is_gene:
        background.describe_option(sink, owner, scene.gene_options[number])
        species.describe_option(sink, owner, scene, span, option, int64(scene.gene_options[number].species))
        if option.way == UNLINKED:
            nil_evidence.describe_option(sink, owner, scene, span, option)
