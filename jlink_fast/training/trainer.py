"""From aligned documents to a model's tables."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from jlink_fast.kinds.genes.building import build_genes
from jlink_fast.model import weights as stored
from jlink_fast.model.extension import Vocabulary
from jlink_fast.model.grounding import Grounds
from jlink_fast.model.unpruned import propose_all_with_candidates
from jlink_fast.rules import Rules
from jlink_fast.search.state import TIES, Scores
from jlink_fast.templates import TIE_FAMILIES, balance
from jlink_fast.training import joint, proposer
from jlink_fast.training.balance import choose_biases, decide_with
from jlink_fast.training.calibration import fit_calibration
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.evidence import gather_evidence
from jlink_fast.training.gold import GoldDocument
from jlink_fast.training.learning import score_options
from jlink_fast.training.numbering import FeatureNumbering
from jlink_fast.training.settings import Settings
from jlink_fast.training.shared import fit_shared
from jlink_fast.training.unlabelled import Unlabelled

Progress: TypeAlias = Callable[[str, int, int], None]  # the stage, the work done and its total

_WEIGHT_STEP = 1 / 128  # so that weights compress
_MIN_WEIGHT = 0.02  # smaller ones are most of all weights, and change no decision worth their look-up
_PERCENT = 100


class Lattices(NamedTuple):
    """What the joint model learns from. Several choices of templates can share them."""

    proposer: pa.Table
    examples: list[joint.JointExample]
    numbering: FeatureNumbering


class Trainer:
    """Each stage learns from the stage before as it behaves on documents that it has not seen."""

    def __init__(
        self,
        vocabularies: Mapping[str, Vocabulary],
        knowledge: pa.Table,
        corpora: Sequence[Corpus],
        rules: Rules,
        seed: int,
        progress: Progress,
        unlabelled: Unlabelled = Unlabelled(),  # noqa: B008 (immutable)
    ) -> None:
        concepts = {name: vocabulary.concepts for name, vocabulary in vocabularies.items()}
        kinds = {name: vocabulary.kind() for name, vocabulary in vocabularies.items()}
        self._types, self._seed, self._progress = list(vocabularies), seed, progress
        progress("Indexing the vocabularies", 0, 0)
        self._documents, self.priors = gather_evidence(concepts, kinds, corpora, unlabelled, rules)
        self._genes = build_genes(self.priors.index, concepts, knowledge, rules)

    def grounds(self, settings: Settings) -> Grounds:
        return Grounds(self.priors.index, self._genes, settings.rules)

    def build_lattices(self, settings: Settings) -> Lattices:
        table, examples, proposals = self._fit_proposer(settings)
        numbering, lattices = FeatureNumbering((*TIE_FAMILIES, balance.MENTION, balance.UNLINKED)), []
        for done, example in enumerate(examples):
            self._progress("Building lattices", done, len(examples))
            with self.priors.without(example.document):
                lattices.append(
                    joint.describe_lattice(
                        example.document, example.findings, proposals[done], self.grounds(settings), numbering
                    )
                )
        return Lattices(table, lattices, numbering)

    def fit(self, lattices: Lattices, settings: Settings) -> dict[str, pa.Table]:
        problem = joint.join_examples(lattices.examples, settings)
        rates = joint.learning_rates(lattices.numbering, settings)
        advance = self._meter("Learning the joint model", len(self._splits(problem.documents, settings)) + 1)
        held_out = self.cross_validate(problem, rates, settings, advance)
        biases = np.zeros((2, len(self._types)))
        if balance.TEMPLATE.name in settings.templates:
            biases = choose_biases(problem, held_out, settings.margin)
        for name, *bonuses in settings.bonuses:
            biases[:, self._types.index(name)] += bonuses
        solution = decide_with(problem, held_out, biases)
        is_scored = problem.verdicts.is_scored[solution.chosen]
        chosen, evidence = solution.chosen[is_scored], solution.evidence[is_scored]
        types = problem.examples.graph.options["type"][chosen]
        counts = np.array([document.weight for document in problem.documents]) ** settings.calibration_focus
        counts = counts[problem.lattice.spans["document"][problem.lattice.options["span"][chosen]]]
        calibration = fit_calibration(
            evidence, problem.verdicts.is_sound[chosen], counts, types, len(self._types)
        )
        weights = self.learn(problem, np.arange(len(problem.documents)), rates, settings, advance)
        weights[TIES : TIES + len(biases)] += biases
        return {
            "counts": self.priors.counts,
            "proposer": lattices.proposer,
            "shared": self._tabulate(
                *fit_shared(self._documents, self.priors), stored.JOINT, [stored.EVERY_TYPE]
            ),
            "joint": self._tabulate(lattices.numbering, weights, stored.JOINT, self._types),
            "calibration": pa.table(
                [self._types, *calibration.T.round(4).astype(np.float32)], stored.CALIBRATION
            ),
        }

    def learn(
        self,
        problem: joint.Problem,
        documents: np.ndarray,
        rates: np.ndarray,
        settings: Settings,
        advance: Callable[[float], None],
    ) -> np.ndarray:
        random = np.random.default_rng(self._seed)
        total = np.zeros((len(rates), len(self._types)))
        for _ in range(settings.runs):
            is_shown = random.random(len(rates)) < settings.feature_share
            is_shown[: TIES + 2] = True  # the ties and the biases
            total += joint.fit_joint(
                problem.examples,
                documents,
                np.array([problem.documents[number].weight for number in documents]),
                rates * is_shown,
                len(self._types),
                settings,
                random,
                lambda share: advance(share / settings.runs),
            )
        return total / settings.runs

    def cross_validate(
        self, problem: joint.Problem, rates: np.ndarray, settings: Settings, advance: Callable[[float], None]
    ) -> Scores:
        """Each option's score by weights that have not seen its document. The few ties take their mean."""
        lattice, examples = problem.lattice, problem.examples
        documents, ties = lattice.spans["document"][lattice.options["span"]], []
        scores, fold_scores = np.empty((2, len(lattice.options)))
        for learned, held_out in self._splits(problem.documents, settings):
            weights = self.learn(problem, learned, rates, settings, advance)
            score_options(examples, weights, 0, len(scores), fold_scores)
            np.copyto(scores, fold_scores, where=np.isin(documents, held_out))
            ties.append(weights[:TIES])
        return Scores(scores, np.mean(ties, axis=0))

    def _splits(
        self, documents: Sequence[GoldDocument], settings: Settings
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        """The documents to learn from, and those held out. A lone document has to be both."""
        folds = _assign_folds(documents, settings.folds, self._seed)
        held_out = [folds == fold for fold in np.unique(folds)]
        return [(np.flatnonzero(held if held.all() else ~held), np.flatnonzero(held)) for held in held_out]

    def _meter(self, stage: str, runs: int) -> Callable[[float], None]:
        done = 0.0

        def advance(share: float) -> None:
            nonlocal done
            done += share
            self._progress(stage, round(_PERCENT * done / runs), _PERCENT)

        return advance

    def _fit_proposer(
        self, settings: Settings
    ) -> tuple[pa.Table, list[proposer.ProposerExample], dict[int, np.ndarray]]:
        numbering, examples = FeatureNumbering(), []
        proposals: dict[int, np.ndarray] = {}
        for done, document in enumerate(self._documents):
            self._progress("Describing documents", done, len(self._documents))
            with self.priors.without(document) as index:
                examples.append(proposer.describe_document(document, index, numbering))
                if not settings.rules.scope.has_proposer:
                    proposals[done] = propose_all_with_candidates(
                        document.text, self.grounds(settings), examples[-1].findings, document.types
                    )
        if not settings.rules.scope.has_proposer:
            return stored.PROPOSER.empty_table(), examples, proposals
        splits = self._splits(self._documents, settings)
        advance = self._meter("Learning to propose spans", len(splits) + 1)
        arguments = len(numbering), settings, np.random.default_rng(self._seed), advance
        for learned, held_out in splits:
            weights = proposer.fit_proposer([examples[number] for number in learned], *arguments)
            proposals |= {
                number: proposer.propose_for(examples[number], weights, settings).copy()
                for number in held_out
            }
        weights = proposer.fit_proposer(examples, *arguments)
        return self._tabulate(numbering, weights, stored.PROPOSER, self._types), examples, proposals

    def _tabulate(
        self, numbering: FeatureNumbering, weights: np.ndarray, schema: pa.Schema, types: list[str]
    ) -> pa.Table:
        rounded = (np.round(weights / _WEIGHT_STEP) * _WEIGHT_STEP).astype(np.float32)
        rounded[np.abs(rounded) < _MIN_WEIGHT] = 0
        return numbering.tabulate(rounded, schema, self.priors.index, types)


def _assign_folds(documents: Sequence[GoldDocument], folds: int, seed: int) -> np.ndarray:
    """By id, so that a document of two corpora is held out of both."""
    ids = sorted(
        {each.doc_id for each in documents},
        key=lambda text: hashlib.sha256(f"{seed} {text}".encode()).digest(),
    )
    fold_of_id = {doc_id: position % folds for position, doc_id in enumerate(ids)}
    return np.array([fold_of_id[document.doc_id] for document in documents])
