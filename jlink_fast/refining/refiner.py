"""From every row that the engines found to the rows and columns that were asked for."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.model.engine import Engine
from jlink_fast.model.store import Model
from jlink_fast.refining.corrections import CORRECTION, Corrector
from jlink_fast.refining.genes import HumanGenes, variant_genes
from jlink_fast.refining.places import Sentences, sections_of
from jlink_fast.refining.xrefs import XrefColumns
from jlink_fast.results import Part, sorted_rows, with_columns
from jlink_fast.rules import GENE, VARIANT
from jlink_fast.runtime.hashing import MISSING, build_table, find_all, phrase_keys
from jlink_fast.text.batch import Batch

_NEED_SENTENCES = {"sentence", "sentence_index", "variant_gene_id"}


class Filter:
    """Which rows are wanted. Without `concept_ids`, any concept will do, and so will an unlinked row."""

    def __init__(self, types: Sequence[str], min_score: float, concept_ids: pa.Array | None) -> None:
        self.types, self.min_score = list(types), min_score
        self._concepts = None if concept_ids is None else build_table(phrase_keys(concept_ids))

    def has_concept(self, rows: pa.Table) -> np.ndarray:
        if self._concepts is None:
            return np.ones(len(rows), np.bool_)
        return find_all(self._concepts, phrase_keys(rows["concept_id"])) != MISSING

    def keeps(self, rows: pa.Table) -> np.ndarray:
        has_type = np.array(pc.is_in(rows["type"], pa.array(self.types, pa.string())), np.bool_)
        return has_type & (rows["score"].to_numpy() >= self.min_score) & self.has_concept(rows)


class Wishes(NamedTuple):
    filter: Filter
    columns: list[str]
    corrector: Corrector | None
    xref_columns: XrefColumns | None


class Refiner:
    """It sees the rows of all types and scores, so that a filter never changes a row that it keeps."""

    def __init__(self, model: Model, part: Part, kinds: dict[str, str], wishes: Wishes) -> None:
        self._model, self._part, self._wishes = model, part, wishes
        self._gene_types, self._variant_types = (
            [name for name, own in kinds.items() if own == kind] for kind in (GENE, VARIANT)
        )

    @cached_property
    def _human_genes(self) -> HumanGenes:
        assert isinstance(self._part.engine, Engine)
        return HumanGenes(self._part.engine)

    @cached_property
    def _negation_columns(self) -> Callable[[Batch], dict[str, Any]]:
        from jlink_fast.relations.negation import negation_columns
        from jlink_fast.relations.stored import read_cues

        return partial(negation_columns, cues=read_cues(self._model))

    def refine(
        self, batch: Batch, keeps_blocked: bool = False, relate: Callable[[Batch], pa.Table] | None = None
    ) -> np.ndarray | None:
        """Leaves the wanted rows and columns in the batch. Blocked rows may stay too, with a score of 0.

        Returns the bytes at which sentences start, if the rows number them.
        """
        wanted, names, corrector, xref_columns = self._wishes
        blocked = None
        if corrector:
            batch.mentions, blocked = corrector.correct_batch(batch, self._part)
        batch.relations = relate(batch) if relate else None
        rows, columns = batch.mentions, {}
        if "negated" in names or "negation_cue" in names:
            rows = with_columns(rows, self._negation_columns(batch))
        if not _NEED_SENTENCES.isdisjoint(names):
            sentences = Sentences(batch)
        if "variant_gene_id" in names:
            genes = variant_genes(rows, self._gene_types, self._variant_types, sentences, batch.data)
            rows = with_columns(rows, {"variant_gene_id": genes})
        rows = rows.filter(wanted.keeps(rows))
        if keeps_blocked and blocked is not None:
            blocked = blocked.filter(wanted.keeps(blocked))
            blocked = with_columns(blocked, {"score": np.zeros(len(blocked), np.float32)})
            rows = sorted_rows(pa.concat_tables([rows, blocked], promote_options="default"))
        if "sentence" in names:
            columns["sentence"] = sentences.texts_of(rows)
        if "sentence_index" in names:
            columns["sentence_index"] = sentences.indexes_of(rows)
        if "section" in names:
            columns["section"] = sections_of(rows, batch)
        if "human_gene_id" in names:
            columns["human_gene_id"] = self._human_genes.of(rows)
        if xref_columns:
            columns |= xref_columns.of(rows)
        batch.mentions = with_columns(rows, columns)
        return sentences.starts if "sentence_index" in names else None


def with_corrections_as_reasons(rows: pa.Table, corrector: Corrector) -> pa.Table:
    """In the rows of `explain`, says which correction decided, in place of the weights' reasons."""
    reasons = rows.to_pylist()
    for reason in reasons:
        if (number := reason[CORRECTION]) is None:
            continue
        place = corrector.corrections.reason(number)
        if corrector.is_link[number]:
            text = corrector.corrections.rows[number].text
            reason.update(
                found_by=f"correction ({place})", matched_name=text, total=None, templates=[], rivals=[]
            )
        else:
            reason.update(found_by=f"blocked by a correction ({place})")
    return pa.Table.from_pylist(reasons, rows.schema)
