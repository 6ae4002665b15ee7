"""Learning the joint model by SampleRank, on lattices from a proposer that has not seen their documents."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.candidates import NO_CONCEPT
from jlink_fast.kernels.fit_proposer import FeatureLists
from jlink_fast.kernels.graph import build_graph
from jlink_fast.kernels.hashing import MISSING
from jlink_fast.kernels.lattice import Lattice
from jlink_fast.kernels.samplerank import Examples, Learner, run_epoch
from jlink_fast.kernels.search import MAX_ROUNDS, MOVE, empty_state
from jlink_fast.model.grounding import build_lattice
from jlink_fast.templates import FAMILIES, describe_options, describe_spans
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import TEXT
from jlink_fast.training.gold import GoldDocument
from jlink_fast.training.numbering import FeatureNumbering
from jlink_fast.training.proposer import ProposerExample
from jlink_fast.training.settings import Settings
from jlink_fast.vocab.index import Index

RIGHT_VALUE = 1.0


class JointExample(NamedTuple):
    document: GoldDocument
    lattice: Lattice
    spans: FeatureLists
    options: FeatureLists


def describe_lattice(
    example: ProposerExample, proposals: np.ndarray, index: Index, numbering: FeatureNumbering
) -> JointExample:
    text = example.document.text
    lattice = Lattice(*(part.copy() for part in build_lattice(text, index, example.findings, proposals)))
    scene = Scene(text, index.dictionary, *lattice)
    return JointExample(
        example.document,
        lattice,
        numbering.describe(describe_spans, len(lattice.spans), text, scene),
        numbering.describe(describe_options, len(lattice.options), text, scene),
    )


def join_examples(examples: Sequence[JointExample], settings: Settings) -> tuple[Lattice, Examples]:
    """All documents as one lattice, with what each option adds to the objective."""
    parts, tokens, spans, options = [], 0, 0, 0
    for number, example in enumerate(examples):
        part = Lattice(*(each.copy() for each in example.lattice))
        part.spans["document"] = number
        for field, offset in (("first", tokens), ("last", tokens), ("group", spans)):
            part.spans[field] += offset
        part.spans["long_form"][part.spans["long_form"] != MISSING] += spans
        part.spans["first_option"] += options
        part.spans["end_option"] += options
        part.options["span"] += spans
        parts.append(part)
        tokens += len(example.document.text.tokens)
        spans, options = spans + len(part.spans), options + len(part.options)
    lattice = Lattice(*(np.concatenate(each, dtype=each[0].dtype) for each in zip(*parts, strict=True)))
    return lattice, Examples(
        graph=build_graph(lattice, len(examples)),
        span_features=_join_lists([example.spans for example in examples]),
        option_features=_join_lists([example.options for example in examples]),
        odds=lattice.spans["odds"].copy(),
        values=np.concatenate([_values(example, settings) for example in examples]),
    )


def learning_rates(numbering: FeatureNumbering, settings: Settings) -> np.ndarray:
    lexical = np.array([family.key for family in FAMILIES if TEXT in family.operands])
    return settings.rate * np.where(np.isin(numbering.operands()[:, 0], lexical), settings.lexical_rate, 1.0)


def fit_joint(
    examples: Examples,
    documents: np.ndarray,
    rates: np.ndarray,
    types: int,
    settings: Settings,
    random: np.random.Generator,
    advance: Callable[[float], None],
) -> np.ndarray:
    """The averaged weights, [feature, type], learned from some of the documents."""
    graph, shape = examples.graph, (len(rates), types)
    learner = Learner(np.zeros(shape), np.zeros(shape), rates, np.ones(1), settings.margin)
    scores, gold = np.empty(len(graph.options)), np.empty(len(graph.spans), np.int32)
    moves = np.empty(3 * MAX_ROUNDS * np.diff(graph.document_starts).max(), MOVE)
    state = empty_state(graph)
    repeats = -(-settings.min_steps // (settings.epochs * len(documents)))
    for _ in range(settings.epochs):
        run_epoch(
            examples, learner, random.permutation(np.tile(documents, repeats)), state, scores, gold, moves
        )
        advance(1 / settings.epochs)
    return learner.weights - learner.drift / learner.steps[0]


def _join_lists(lists: Sequence[FeatureLists]) -> FeatureLists:
    lengths = np.concatenate([[0], *(np.diff(each.starts) for each in lists)])
    return FeatureLists(np.cumsum(lengths), np.concatenate([each.ids for each in lists]))


def _values(example: JointExample, settings: Settings) -> np.ndarray:
    """The objective is a sum over mentions: part for the span, and part for the concept."""
    spans, options = example.lattice
    values = np.full(len(options), settings.spurious_value)
    for mention in example.document.mentions:
        overlaps = np.minimum(spans["last"], mention.last) - np.maximum(spans["first"], mention.first) + 1
        for number in np.flatnonzero((overlaps > 0) & (spans["type"] == mention.type)):
            span = spans[number]
            own = slice(span["first_option"], span["end_option"])
            concepts = options["concept"][own]
            is_right = np.isin(concepts, mention.concepts or NO_CONCEPT) | mention.lacks_concept
            if (span["first"], span["last"]) == (mention.first, mention.last):
                wrong = np.where(concepts == NO_CONCEPT, settings.unlinked_value, settings.mislinked_value)
                values[own] = np.where(is_right, RIGHT_VALUE, wrong)
            else:
                # Never a gain, so that the best state has exact spans only.
                union = max(span["last"], mention.last) - min(span["first"], mention.first) + 1
                credit = (overlaps[number] / union + is_right) / 2
                values[own] = np.maximum(values[own], settings.spurious_value * (1 - credit))
    return values
