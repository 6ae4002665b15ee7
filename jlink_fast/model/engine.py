"""Running a model on a batch of texts."""

import functools
from typing import NamedTuple

import numpy as np

from jlink_fast.kinds.name_table import NameTable
from jlink_fast.lattice.propose import propose
from jlink_fast.lattice.spans import Lattice
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.matches import Findings
from jlink_fast.model.definitions import obey_definitions
from jlink_fast.model.extents import extents_of
from jlink_fast.model.grounding import Grounds, Recall, build_lattice, find_matches, scene_of
from jlink_fast.model.mentions import EVIDENCE_NAMES, MENTION, list_mentions, list_rows, weigh_evidence
from jlink_fast.model.notes import WordNotes
from jlink_fast.model.proposing import build_rows
from jlink_fast.model.unpruned import propose_all_with_candidates
from jlink_fast.model.users_names import IS_TAUGHT, users_bonuses, with_users_names
from jlink_fast.model.weights import Parameters
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import collect
from jlink_fast.search.explorers import MOVE, search
from jlink_fast.search.graph import build_graph
from jlink_fast.search.state import Graph, Scores, State, empty_state
from jlink_fast.templates import score_contexts
from jlink_fast.text.batch import Batch, Reader
from jlink_fast.text.tokenise import Text


class Found(NamedTuple):
    """The rows of a batch's mentions, in order of place and then of id."""

    documents: np.ndarray
    extents: np.ndarray
    types: np.ndarray
    concepts: np.ndarray
    scores: np.ndarray
    names: np.ndarray | None = None  # each text's number in the dictionary, or MISSING


class Solution(NamedTuple):
    lattice: Lattice
    graph: Graph
    scores: Scores
    state: State
    chosen: np.ndarray  # options
    evidence: np.ndarray
    findings: Findings | None = None


class Engine:
    def __init__(
        self, grounds: Grounds, parameters: Parameters, users_names: np.ndarray | None = None
    ) -> None:
        self.grounds, self.index, self.parameters = grounds, grounds.lexicon, parameters
        self.reader = Reader(self.index.language, self.index.terms.table)
        self._start_notes = functools.partial(WordNotes, grounds, parameters.proposer)
        self._ties = parameters.ties.astype(np.float64)
        self._users_names = users_names
        no_marks = np.zeros((1, len(self.index.dictionary.types)), np.uint8)
        self._taught = (no_marks if users_names is None else users_names) & IS_TAUGHT != 0

    def notes(self, batch: Batch) -> WordNotes:
        return batch.memory.of(self._start_notes)

    def text_of(self, batch: Batch) -> Text:
        return self.notes(batch).noted(batch.text)

    def find_mentions(self, batch: Batch, taxon: int = ANY_TAXON) -> Found:
        return self.report(batch, self.solve(batch, taxon))[0]

    def solve(self, batch: Batch, taxon: int = ANY_TAXON, names: NameTable | None = None) -> Solution:
        """With an empty table of `names`, the lattice has the candidates of all its options."""
        text = self.text_of(batch)
        findings = find_matches(text, self.index.dictionary, batch.definitions)
        proposals = self.propose(text, findings, self.notes(batch).rows)
        lattice = build_lattice(
            text,
            self.grounds,
            findings,
            proposals,
            taxon,
            Recall(names or self.notes(batch).names, self.parameters.joint, batch),
        )
        scores = self.score(text, lattice)
        graph = build_graph(
            lattice, len(text.starts) - 1, scores, self.grounds.rules.thresholds.contender_margin
        )
        return decide(lattice, graph, Scores(scores, self._ties))._replace(findings=findings)

    def propose(self, text: Text, findings: Findings, word_rows: np.ndarray) -> np.ndarray:
        proposals = self._propose_by_weights(text, findings, word_rows)
        if self._users_names is None:
            return proposals
        vouching = self.grounds.rules.thresholds.vouching_documents
        return with_users_names(
            text, self.index.dictionary, findings.matches, proposals, self._users_names, vouching
        )

    def _propose_by_weights(self, text: Text, findings: Findings, word_rows: np.ndarray) -> np.ndarray:
        rules = self.grounds.rules
        if not rules.scope.has_proposer:
            return propose_all_with_candidates(text, self.grounds, findings)
        rows = build_rows(text, self.index, findings, self.parameters.proposer, word_rows)
        return propose(text, findings, rows, rules.thresholds.min_span_score)

    def score(self, text: Text, lattice: Lattice) -> np.ndarray:
        """Each option's score, without its ties."""
        scores = score_contexts(scene_of(text, self.grounds, lattice), self.parameters.joint)
        return scores if self._users_names is None else scores + users_bonuses(lattice)

    def report(self, batch: Batch, solution: Solution) -> tuple[Found, np.ndarray]:
        """The solution's rows, and the option that each row comes from."""
        lattice, findings, (index, genes, rules) = solution.lattice, solution.findings, self.grounds
        mentions, weights = np.empty(len(solution.chosen), MENTION), self.parameters.calibration
        arguments = index.dictionary, rules.thresholds, lattice, weights, self._taught, solution.chosen
        mentions = mentions[: list_mentions(*arguments, solution.evidence, mentions)]
        if rules.methods.definitions_win and findings and len(findings.definitions):
            mentions = obey_definitions(batch.text, findings, lattice, genes, mentions)
        scores = solution.scores.options
        rows = collect(
            list_rows, MENTION, 2 * len(mentions), index.dictionary, genes, lattice, scores, mentions
        )
        extents = extents_of(batch, index, rows)
        found = Found(rows["document"], extents, rows["type"], rows["concept"], rows["score"], rows["name"])
        return found, rows["option"]


def decide(lattice: Lattice, graph: Graph, scores: Scores) -> Solution:
    state = empty_state(graph)
    search(graph, scores, state, 0, len(graph.document_starts) - 1, np.empty(0, MOVE))
    chosen = state.chosen[state.chosen != MISSING]
    evidence = np.empty((len(chosen), len(EVIDENCE_NAMES)))
    weigh_evidence(lattice, graph, scores, state, chosen, evidence)
    return Solution(lattice, graph, scores, state, chosen, evidence)


def logistic(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)
