"""The relations that were asked for."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.model.store import Model
from jlink_fast.refining.places import Sentences
from jlink_fast.refining.refiner import Filter
from jlink_fast.relations.hierarchy import Hierarchy
from jlink_fast.relations.stage import Relater
from jlink_fast.relations.stored import read_cues, read_learned
from jlink_fast.results import Part
from jlink_fast.text.batch import Batch


class RelationFinder:
    """A row needs the minimum score, both of its types, and one of the wanted concepts."""

    def __init__(self, model: Model, part: Part, wanted: Filter) -> None:
        hierarchy = Hierarchy(part.engine.index.dictionary)
        self._relater, self._wanted = Relater(read_learned(model), read_cues(model), hierarchy), wanted

    def __call__(self, batch: Batch, explains: bool = False) -> pa.Table:
        rows = self._relater.relate(batch, Sentences(batch).starts, explains)
        types, is_kept = (
            pa.array(self._wanted.types, pa.string()),
            rows["score"].to_numpy() >= self._wanted.min_score,
        )
        has_concept = np.zeros(len(rows), np.bool_)
        for side in ("subject", "object"):
            is_kept &= np.array(pc.is_in(rows[f"{side}_type"], types), np.bool_)
            has_concept |= self._wanted.has_concept(pa.table({"concept_id": rows[f"{side}_id"]}))
        return rows.filter(is_kept & has_concept)
