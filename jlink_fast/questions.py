"""The tables that `link` and `explain` answer with."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.formats.documents.in_memory import slices_of
from jlink_fast.linking.linker import gather_evidence
from jlink_fast.linking.scoring import score_links
from jlink_fast.model.compiled import read_vocabulary_of
from jlink_fast.model.explanation import REASONS, explain_text
from jlink_fast.model.store import Model
from jlink_fast.results import Part, tabulate, with_columns
from jlink_fast.runtime.arrays import is_new
from jlink_fast.text.batch import Batch

LINKS = pa.schema(
    [
        ("position", pa.int32()),
        schema.MENTIONS.field("text"),
        ("rank", pa.int32()),
        *map(schema.MENTIONS.field, ("type", "concept_id", "concept_name", "taxon_id", "score")),
    ]
)


def link(
    parts: Sequence[Part],
    names: pa.RecordBatch,
    types: list[str],
    taxon: int,
    top: int,
    read_xrefs: Callable[[], pa.Table],
) -> pa.Table:
    tables = []
    for first, end in slices_of(names):
        for number, part in enumerate(parts):
            wanted = np.flatnonzero(np.isin(part.types.to_pylist(), types))
            evidence = gather_evidence(part.engine, names["text"][first:end], wanted, taxon, read_xrefs)
            weights = dict(part.engine.grounds.rules.linking.weights)
            links = score_links(evidence, weights, is_type_given=len(types) == 1)
            columns = {"position": links["name"] + first, "option": len(parts) * links["option"] + number}
            tables.append(
                pa.table(
                    columns
                    | part.concept_columns(links["type"], links["concept"])
                    | {"score": links["score"]}
                )
            )
    if not tables:
        return LINKS.empty_table()
    order = [
        ("position", "ascending"),
        ("score", "descending"),
        ("option", "ascending"),
        ("concept_id", "ascending"),
    ]
    links = pa.concat_tables(tables).sort_by(order)
    positions = links["position"].to_numpy()
    options = np.cumsum(is_new(positions, links["option"].to_numpy()))
    ranks = 1 + options - np.maximum.accumulate(np.where(is_new(positions), options, 0))
    links = links.append_column("rank", [ranks]).filter(ranks <= top)
    unlinked = pa.table({"position": np.setdiff1d(np.arange(len(names)), positions)})
    links = pa.concat_tables([links, unlinked], promote_options="default").sort_by("position")
    return (
        links.append_column("text", [names["text"].take(links["position"].combine_chunks())])
        .select(LINKS.names)
        .cast(LINKS)
    )


def explainer(model: Model, taxon: int) -> Callable[[Part, Batch, float], pa.Table]:
    """A function that finds a part's mentions in a batch, with the reasons for each."""
    types, vocabulary = model.info()["types"], functools.cache(functools.partial(read_vocabulary_of, model))

    def explain(part: Part, batch: Batch, min_score: float) -> pa.Table:
        own_types, concept_types = part.types.to_pylist(), part.engine.index.dictionary.concepts["type"]

        def names_of(concept: int) -> list[str]:
            concepts = vocabulary(types.index(own_types[concept_types[concept]]))
            row = concept - np.searchsorted(concept_types, concept_types[concept])
            return [concepts["name"][row].as_py(), *concepts["synonyms"][row].as_py()]

        found, reasons = explain_text(part.engine, batch, taxon, own_types, names_of)
        table, kept = tabulate(part, found, batch, min_score)
        columns = pa.Table.from_pylist(reasons, REASONS).filter(kept).columns
        return with_columns(table, dict(zip(REASONS.names, columns, strict=True)))

    return explain
