"""Learning the joint model, on lattices from a proposer that has not seen their documents."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jlink_fast.lattice.spans import Lattice
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.matches import Findings
from jlink_fast.model.grounding import Grounds, build_lattice, scene_of
from jlink_fast.model.notes import note_words
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.search.explorers import MAX_ROUNDS, MOVE
from jlink_fast.search.graph import build_graph
from jlink_fast.search.state import empty_state
from jlink_fast.templates import FAMILIES, describe_options, describe_spans
from jlink_fast.templates.template import TEXT
from jlink_fast.training.adagrad import FeatureLists
from jlink_fast.training.gold import GoldDocument
from jlink_fast.training.learning import STEPS, Examples, Learner, Scratch
from jlink_fast.training.mira import run_mira
from jlink_fast.training.numbering import FeatureNumbering
from jlink_fast.training.objective import Verdicts, judge, option_values
from jlink_fast.training.samplerank import run_samplerank
from jlink_fast.training.schedule import visiting_orders
from jlink_fast.training.settings import Settings

LEARNERS = {"samplerank": run_samplerank, "mira": run_mira}
_MOVES_A_ROUND = 8  # for each span, with room to spare; a longer chain is cut short


class JointExample(NamedTuple):
    document: GoldDocument
    lattice: Lattice
    verdicts: Verdicts
    spans: FeatureLists
    options: FeatureLists


class Problem(NamedTuple):
    """All documents as one lattice."""

    lattice: Lattice
    verdicts: Verdicts
    examples: Examples
    documents: list[GoldDocument]


def describe_lattice(
    document: GoldDocument,
    findings: Findings,
    proposals: np.ndarray,
    grounds: Grounds,
    numbering: FeatureNumbering,
    taxon: int = ANY_TAXON,
) -> JointExample:
    text = document.text
    note_words(text, 0, grounds)  # by the counts without this document
    lattice = Lattice(
        *(part.copy() for part in build_lattice(text, grounds, findings, proposals.copy(), taxon))
    )
    scene = scene_of(text, grounds, lattice)
    return JointExample(
        document,
        lattice._replace(candidates=lattice.candidates[:0].copy()),  # the features say all that they did
        judge(lattice, document, grounds.lexicon.dictionary.concepts["taxon"]),
        numbering.describe(describe_spans, len(lattice.spans), text, scene),
        numbering.describe(describe_options, len(lattice.options), text, scene),
    )


def join_examples(examples: Sequence[JointExample], settings: Settings) -> Problem:
    parts, tokens, spans, options, bundles = [], 0, 0, 0, 0
    for number, example in enumerate(examples):
        part = Lattice(*(each.copy() for each in example.lattice))
        part.spans["document"] = number
        _shift(part.spans, tokens, "first", "last")
        _shift(part.spans, spans, "group", "long_form", "short_form", "bracketed")
        _shift(part.spans, options, "first_option", "end_option")
        _shift(part.options, spans, "span")
        _shift(part.options, options, "counter")
        _shift(part.options, bundles, "bundle")
        _shift(part.partners, options, "counter", "partner")
        parts.append(part)
        tokens += len(example.document.text.tokens)
        spans, options, bundles = (
            spans + len(part.spans),
            options + len(part.options),
            bundles + len(part.bundles),
        )
    lattice = Lattice(*_concatenate(parts))
    verdicts = Verdicts(*_concatenate([example.verdicts for example in examples]))
    return Problem(
        lattice,
        verdicts,
        Examples(
            graph=build_graph(lattice, len(examples)),
            span_features=_join_lists([example.spans for example in examples]),
            option_features=_join_lists([example.options for example in examples]),
            odds=lattice.spans["odds"].copy(),
            values=option_values(lattice, verdicts, settings),
        ),
        [example.document for example in examples],
    )


def learning_rates(numbering: FeatureNumbering, settings: Settings) -> np.ndarray:
    families, rates = numbering.operands()[:, 0], np.zeros(len(numbering))
    for family in FAMILIES:
        if family.template in settings.templates:
            rates[families == family.key] = settings.lexical_rate if TEXT in family.operands else 1.0
    return settings.rate * rates


def fit_joint(
    examples: Examples,
    documents: np.ndarray,
    weights: np.ndarray,
    rates: np.ndarray,
    types: int,
    settings: Settings,
    random: np.random.Generator,
    advance: Callable[[float], None],
    initial: np.ndarray | None = None,
) -> np.ndarray:
    """The averaged weights, [feature, type], learned from some documents, which have these `weights`."""
    graph, shape = examples.graph, (len(rates), types)
    learner = Learner(
        weights=np.zeros(shape) if initial is None else initial.copy(),
        drift=np.zeros(shape),
        direction=np.zeros(shape),
        is_touched=np.zeros(len(rates), np.bool_),
        touched=np.empty(len(rates), np.int32),
        rates=rates,
        counts=np.array([1, 0]),
        margin=settings.margin,
    )
    span_counts = np.diff(graph.document_starts)
    moves = np.empty(_MOVES_A_ROUND * MAX_ROUNDS * span_counts.max(), MOVE)
    scratch = Scratch(
        empty_state(graph), np.empty(len(graph.options)), np.empty(len(graph.spans), np.int32), moves
    )
    for order in visiting_orders(weights, settings.epochs, settings.min_steps, random):
        own = documents[order]
        LEARNERS[settings.learner](examples, learner, own[span_counts[own] > 0], scratch)
        advance(1 / settings.epochs)
    return learner.weights - learner.drift / learner.counts[STEPS]


def _shift(records: np.ndarray, offset: int, *fields: str) -> None:
    for field in fields:
        records[field][records[field] != MISSING] += offset


def _concatenate(tuples: Sequence[tuple]) -> list[np.ndarray]:
    return [np.concatenate(parts, dtype=parts[0].dtype) for parts in zip(*tuples, strict=True)]


def _join_lists(lists: Sequence[FeatureLists]) -> FeatureLists:
    lengths = np.concatenate([[0], *(np.diff(each.starts) for each in lists)])
    return FeatureLists(np.cumsum(lengths), np.concatenate([each.ids for each in lists]))
