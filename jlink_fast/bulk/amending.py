"""Correcting and narrowing a dataset's stored rows as they are exported."""

import logging
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.annotator import choose_filter
from jlink_fast.bulk.dataset import Dataset, Manifest
from jlink_fast.formats.common.files import StrPath
from jlink_fast.model.compiled import start_engines
from jlink_fast.model.engine import Engine
from jlink_fast.refining.concepts import Catalogue, checked_ancestors
from jlink_fast.refining.corrections import CORRECTION, Corrector
from jlink_fast.refining.corrections_file import read_corrections
from jlink_fast.refining.genes import HumanGenes
from jlink_fast.refining.refiner import Filter
from jlink_fast.refining.spans import Spans
from jlink_fast.results import DOCUMENT_ROW, with_columns
from jlink_fast.rules import GENE, VARIANT
from jlink_fast.runtime.hashing import MISSING, build_table, find_all, pair_keys, phrase_keys

logger = logging.getLogger(__name__)

_MOST_LINKS_NAMED = 20


class Amender:
    def __init__(
        self,
        dataset: Dataset,
        manifest: Manifest,
        corrections: StrPath | None,
        under: Iterable[str] | None,
        columns: pa.Schema,
        encoding: str | None,
    ) -> None:
        model, options = dataset.read_model(manifest), manifest.options
        catalogue, ancestors = Catalogue(model), checked_ancestors(under)
        self._kinds = catalogue.kinds
        self._filters = [Filter(list(self._kinds), 0, catalogue.under(ancestors)[0])] if ancestors else []
        self._corrector = self._human_genes = None
        if corrections is None:
            return
        self._corrector = Corrector(read_corrections(corrections, encoding), catalogue)
        self._is_used = np.zeros(len(self._corrector.is_link), np.bool_)
        # A correction may move a row out of what the dataset was made to hold.
        self._filters.append(choose_filter(model, catalogue, options.get("types"), 0, options.get("under")))
        self._xref_columns = catalogue.xref_columns(columns.names)
        if "human_gene_id" in columns.names and self._corrector.is_link.any():
            engine = start_engines(model)[0]
            assert isinstance(engine, Engine)
            self._human_genes = HumanGenes(engine)

    def amend(self, mentions: pa.Table, document_rows: np.ndarray) -> tuple[pa.Table, np.ndarray]:
        rows = with_columns(mentions, {DOCUMENT_ROW: document_rows})
        if self._corrector:
            stored, (rows, blocked) = rows, self._corrector.correct_stored(rows)
            for decided in (rows, blocked):
                self._is_used[decided[CORRECTION].drop_null().to_numpy()] = True
            if self._human_genes:
                rows = with_columns(rows, {"human_gene_id": self._human_genes.of(rows)})
            if self._xref_columns:
                rows = with_columns(rows, self._xref_columns.of(rows))
            if "variant_gene_id" in rows.column_names:
                rows = with_columns(rows, {"variant_gene_id": self._variant_genes(stored, rows)})
        for wanted in self._filters:
            rows = rows.filter(wanted.keeps(rows))
        return rows.select(mentions.column_names), rows[DOCUMENT_ROW].to_numpy()

    def narrowed(self, relations: pa.Table) -> np.ndarray:
        """Which relations have a wanted concept on either side."""
        subjects, objects = (
            pa.table({"concept_id": relations[name]}) for name in ("subject_id", "object_id")
        )
        return self._filters[0].has_concept(subjects) | self._filters[0].has_concept(objects)

    def _variant_genes(self, stored: pa.Table, rows: pa.Table) -> pa.ChunkedArray:
        """Where a document has lost a variant's gene, the variant follows that gene's first mention."""
        genes = rows.filter(self._is_kind(rows, GENE))
        wanted = _keys(rows, "variant_gene_id")
        old_rows = find_all(build_table(_keys(stored, "concept_id")), wanted)
        is_lost = (old_rows != MISSING) & ~np.isin(wanted, _keys(genes, "concept_id"))
        is_lost &= np.array(rows["variant_gene_id"].is_valid(), np.bool_)
        old_places = pa.array(np.append(Spans.of(stored).starts, MISSING)[old_rows])
        successors = genes["concept_id"].take(pc.index_in(old_places, pa.array(Spans.of(genes).starts)))
        ids = pc.if_else(is_lost, successors, rows["variant_gene_id"])
        return pc.if_else(self._is_kind(rows, VARIANT), ids, None)

    def _is_kind(self, rows: pa.Table, kind: str) -> pa.ChunkedArray:
        types = [name for name, own in self._kinds.items() if own == kind]
        return pc.is_in(rows["type"], pa.array(types, pa.string()))

    def report_what_needs_new_spans(self) -> None:
        if self._corrector is None:
            return
        corrections, remedy = self._corrector.corrections, "annotate into a new dataset with --corrections"
        is_phrase = np.array([" " in row.text for row in corrections.rows], np.bool_)
        unused = np.flatnonzero((self._corrector.is_link | is_phrase) & ~self._is_used)
        for number in unused[:_MOST_LINKS_NAMED]:
            logger.warning(
                "%s: not applied, as no stored mention reads %r and export reads no text; %s",
                *(corrections.place(number), corrections.rows[number].text, remedy),
            )
        if len(unused) > _MOST_LINKS_NAMED:
            lines = ", ".join(str(corrections.rows[number].line) for number in unused[_MOST_LINKS_NAMED:])
            logger.warning("%s: likewise not applied: lines %s", corrections.source, lines)
        if (self._is_used & self._corrector.is_link).any():
            logger.info("Links changed stored mentions only; to find their texts everywhere, %s.", remedy)


def _keys(rows: pa.Table, column: str) -> np.ndarray:
    """Of each row's document and its id in the column."""
    return pair_keys(phrase_keys(rows[column]), rows[DOCUMENT_ROW].to_numpy())
