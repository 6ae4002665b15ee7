"""The tables that `link` and `explain` answer with."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.formats.documents.in_memory import slices_of
from jlink_fast.linking.linker import gather_evidence
from jlink_fast.linking.scoring import LINK, score_links
from jlink_fast.model.compiled import read_vocabulary_of
from jlink_fast.model.explanation import REASONS, explain_text
from jlink_fast.model.store import Model
from jlink_fast.results import Part, tabulate, with_columns
from jlink_fast.runtime.arrays import inverse_order, is_new
from jlink_fast.runtime.columns import number_column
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
    found, wanted = [np.empty(0, LINK)], set(types)
    for first, end in slices_of(names):
        for number, part in enumerate(parts):
            own_types = np.array([name in wanted for name in part.types.to_pylist()]).nonzero()[0]
            texts = names["text"].slice(first, end - first)
            evidence = gather_evidence(part.engine, texts, own_types, taxon, read_xrefs)
            weights = dict(part.engine.grounds.rules.linking.weights)
            links = score_links(evidence, weights, is_type_given=len(types) == 1)
            links["name"] += first
            links["option"] = len(parts) * links["option"] + number
            links["id_rank"] = part.engine.index.dictionary.concepts["id_rank"][links["concept"]]
            found.append(links)
    links = found[-1] if len(found) <= 2 else np.concatenate(found)
    links = links.take(np.lexsort((links["id_rank"], links["option"], -links["score"], links["name"])))
    options = is_new(links["name"], links["option"]).cumsum()
    ranks = 1 + options - np.maximum.accumulate(options * is_new(links["name"]))
    return _table_of_links(parts, names, links[ranks <= top], ranks[ranks <= top])


def _table_of_links(
    parts: Sequence[Part], names: pa.RecordBatch, links: np.ndarray, ranks: np.ndarray
) -> pa.Table:
    """A name without links gets a row of nulls."""
    tables, owners = [], links["option"] % len(parts)
    for number, part in enumerate(parts):
        (rows,) = (owners == number).nonzero()
        own = links.take(rows)
        columns = part.concept_columns(own["type"], own["concept"])
        columns = {
            "rank": number_column(ranks[rows].astype(np.int32)),
            **columns,
            "score": number_column(own["score"].astype(np.float32)),
        }
        tables.append(pa.Table.from_arrays(list(columns.values()), list(columns)))
    counts = np.bincount(links["name"], minlength=len(names))
    positions = np.arange(len(names), dtype=np.int32).repeat(np.maximum(counts, 1))
    table = tables[0]
    if len(parts) > 1 or len(positions) > len(links):
        is_unlinked, places = counts[positions] == 0, np.zeros(len(positions), np.int64)
        places[~is_unlinked] = inverse_order(owners.argsort(kind="stable"))
        table = pa.concat_tables(tables).take(pa.array(places, mask=is_unlinked))
    texts = names.column("text")
    if len(positions) > len(names):
        texts = texts.take(positions)
    return pa.Table.from_arrays(
        [number_column(positions), texts.cast(pa.string()), *table.columns], schema=LINKS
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
