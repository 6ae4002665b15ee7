"""A dataset's citations as a row for each document."""

import logging

import numpy as np
import pyarrow as pa

from jlink_fast.annotator import choose_filter
from jlink_fast.bulk.dataset import Dataset, Manifest
from jlink_fast.bulk.parts import REFERENCE
from jlink_fast.formats.common.document import CITATION, titles_of
from jlink_fast.formats.per_document import columns_with_concepts, with_concepts
from jlink_fast.refining.concepts import Catalogue

logger = logging.getLogger(__name__)


class DocumentRows:
    def __init__(self, dataset: Dataset, manifest: Manifest, added: list[pa.Field]) -> None:
        model, options = dataset.read_model(manifest), manifest.options
        self._types = choose_filter(
            model, Catalogue(model), options.get("types"), 0, options.get("under")
        ).types
        self._own = pa.schema([*CITATION, *(field for field in added if field.name not in CITATION.names)])
        self.columns = columns_with_concepts(self._own, self._types)
        self.stored_columns = [field.name for field in REFERENCE]
        if not manifest.has_references:
            self.stored_columns = ["text"] * manifest.keep_text
            lacking = "journals or DOIs" if manifest.keep_text else "titles, journals or DOIs"
            logger.warning("%s: holds no %s; for those, annotate into a new dataset", dataset.folder, lacking)

    def rows(self, documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray) -> pa.Table:
        own = pa.table(documents).select(self._own.names)
        if "text" in self.stored_columns:
            own = own.set_column(own.schema.get_field_index("title"), "title", titles_of(documents))
        return with_concepts(own, mentions, document_rows, self._types)
