"""From aligned documents to a model's tables."""

import hashlib
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from jlink_fast.kernels.jit import frozen
from jlink_fast.kernels.lattice import Lattice
from jlink_fast.kernels.samplerank import Examples, score_options
from jlink_fast.kernels.search import TIES, Scores
from jlink_fast.model import weights as stored
from jlink_fast.model.engine import decide
from jlink_fast.templates import TIE_FAMILIES
from jlink_fast.training import joint, proposer
from jlink_fast.training.calibration import fit_calibration
from jlink_fast.training.gold import GoldDocument
from jlink_fast.training.numbering import FeatureNumbering
from jlink_fast.training.priors import Priors
from jlink_fast.training.settings import Settings
from jlink_fast.vocab.concepts import Vocabularies

Progress: TypeAlias = Callable[[str, int, int], None]  # the stage, the work done and its total

_WEIGHT_STEP = 1 / 256  # rounding to it drops weights that say nothing, and lets the rest compress
_PERCENT = 100


class Trainer:
    """Each stage learns from the stage before as it behaves on documents that it has not seen."""

    def __init__(
        self,
        vocabularies: Vocabularies,
        documents: Sequence[GoldDocument],
        settings: Settings,
        seed: int,
        progress: Progress,
    ) -> None:
        self._types, self._documents, self._settings = list(vocabularies), documents, settings
        self._random, self._progress = np.random.default_rng(seed), progress
        progress("Indexing the vocabularies", 0, 0)
        self._priors = Priors(vocabularies, documents)
        self._folds = _assign_folds(documents, settings.folds, seed)

    def fit(self) -> dict[str, pa.Table]:
        proposer_table, examples, proposals = self._fit_proposer()
        numbering = FeatureNumbering(TIE_FAMILIES)
        lattices = []
        for done, example in enumerate(examples):
            self._progress("Building lattices", done, len(examples))
            with self._priors.without(example.document) as index:
                lattices.append(joint.describe_lattice(example, proposals[done], index, numbering))
        weights, calibration = self._fit_joint(*joint.join_examples(lattices, self._settings), numbering)
        return {
            "counts": self._priors.counts,
            "proposer": proposer_table,
            "joint": self._tabulate(numbering, weights, stored.JOINT),
            "calibration": pa.table(
                [self._types, *calibration.T.round(4).astype(np.float32)], stored.CALIBRATION
            ),
        }

    def _splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The documents to learn from, and those held out. A lone document has to be both."""
        held_out = [self._folds == fold for fold in np.unique(self._folds)]
        return [(np.flatnonzero(held if held.all() else ~held), np.flatnonzero(held)) for held in held_out]

    def _meter(self, stage: str, runs: int) -> Callable[[float], None]:
        done = 0.0

        def advance(share: float) -> None:
            nonlocal done
            done += share
            self._progress(stage, round(_PERCENT * done / runs), _PERCENT)

        return advance

    def _fit_proposer(self) -> tuple[pa.Table, list[proposer.ProposerExample], dict[int, np.ndarray]]:
        numbering, examples = FeatureNumbering(), []
        for done, document in enumerate(self._documents):
            self._progress("Describing documents", done, len(self._documents))
            with self._priors.without(document) as index:
                examples.append(proposer.describe_document(document, index, numbering))
        advance = self._meter("Learning to propose spans", len(self._splits()) + 1)
        arguments = len(numbering), self._settings, self._random, advance
        proposals: dict[int, np.ndarray] = {}
        for learned, held_out in self._splits():
            weights = proposer.fit_proposer([examples[number] for number in learned], *arguments)
            proposals |= {
                number: proposer.propose_for(examples[number], weights).copy() for number in held_out
            }
        weights = proposer.fit_proposer(examples, *arguments)
        return self._tabulate(numbering, weights, stored.PROPOSER), examples, proposals

    def _fit_joint(
        self, lattice: Lattice, examples: Examples, numbering: FeatureNumbering
    ) -> tuple[np.ndarray, np.ndarray]:
        advance = self._meter("Learning the joint model", len(self._splits()) + 1)
        rates = joint.learning_rates(numbering, self._settings)
        arguments = rates, len(self._types), self._settings, self._random, advance
        options, evidence = [], []
        for learned, held_out in self._splits():
            weights, scores = joint.fit_joint(examples, learned, *arguments), np.empty(len(lattice.options))
            score_options(examples, weights, 0, len(scores), scores)
            chosen, weighed = decide(
                lattice, examples.graph, Scores(scores, frozen(weights[:TIES].astype(np.float32)))
            )
            is_held_out = np.isin(lattice.spans["document"][lattice.options["span"][chosen]], held_out)
            options.append(chosen[is_held_out])
            evidence.append(weighed[is_held_out])
        chosen = np.concatenate(options)
        is_right, types = examples.values[chosen] == joint.RIGHT_VALUE, examples.graph.options["type"][chosen]
        calibration = fit_calibration(np.concatenate(evidence), is_right, types, len(self._types))
        return joint.fit_joint(examples, np.arange(len(self._documents)), *arguments), calibration

    def _tabulate(self, numbering: FeatureNumbering, weights: np.ndarray, schema: pa.Schema) -> pa.Table:
        rounded = (np.round(weights / _WEIGHT_STEP) * _WEIGHT_STEP).astype(np.float32) + 0  # no -0.0
        return numbering.tabulate(rounded, schema, self._priors.index, self._types)


def _assign_folds(documents: Sequence[GoldDocument], folds: int, seed: int) -> np.ndarray:
    """By id, so that a document of two corpora is held out of both."""
    ids = sorted(
        {each.doc_id for each in documents},
        key=lambda text: hashlib.sha256(f"{seed} {text}".encode()).digest(),
    )
    fold_of_id = {doc_id: position % folds for position, doc_id in enumerate(ids)}
    return np.array([fold_of_id[document.doc_id] for document in documents])
