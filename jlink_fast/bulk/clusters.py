"""Annotating a Spark DataFrame or a Ray Dataset. Neither library is imported until it is used."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from jlink_fast import schema
from jlink_fast.errors import UsageError
from jlink_fast.formats.common.document import BATCH_DOCUMENTS

if TYPE_CHECKING:
    import pyspark.sql
    import ray.data

    from jlink_fast.annotator import Annotator


def annotate_spark(
    documents: "pyspark.sql.DataFrame", annotator: "Annotator", *, relations: bool = False
) -> "pyspark.sql.DataFrame":
    """The mentions of a DataFrame with `doc_id` and `text`, and perhaps the other columns of `read`.

    With `relations`, its relations instead.

    >>> from pyspark.sql import SparkSession
    >>> spark = SparkSession.builder.getOrCreate()
    >>> documents = spark.createDataFrame([("d1", "He has asthma.")], ["doc_id", "text"])
    >>> jlink_fast.annotate_spark(documents, jlink_fast.load()).first().concept_id
    'MESH:D001249'
    """
    from pyspark.sql.pandas.types import from_arrow_schema

    columns, result = _document_columns(documents.columns), _result_columns(annotator, relations)
    # A worker process unpickles a broadcast once, and keeps it from task to task.
    shared = documents.sparkSession.sparkContext.broadcast(annotator)

    def annotate_partition(batches: Any) -> Iterator[pa.RecordBatch]:
        return _results(shared.value, batches, relations)

    return documents.select(*columns).mapInArrow(annotate_partition, from_arrow_schema(result))


def annotate_ray(
    documents: "ray.data.Dataset", annotator: "Annotator", *, relations: bool = False, **options: Any
) -> "ray.data.Dataset":
    """The mentions of a Dataset with `doc_id` and `text`. `options`, such as `compute`, go to `map_batches`.

    With `relations`, its relations instead.

    >>> import ray
    >>> documents = ray.data.from_items([{"doc_id": "d1", "text": "Aspirin eased her migraine."}])
    >>> [row["text"] for row in jlink_fast.annotate_ray(documents, jlink_fast.load()).take_all()]
    ['Aspirin', 'migraine']
    """
    import ray

    result = _result_columns(annotator, relations)
    return documents.map_batches(
        _RayWorker,
        batch_format="pyarrow",
        fn_constructor_args=(ray.put(annotator), relations, result),
        # Otherwise Ray may apply a later `limit` to the documents instead of the mentions.
        udf_modifying_row_count=True,
        **{"batch_size": BATCH_DOCUMENTS, "num_cpus": 1} | options,
    )


class _RayWorker:
    """Ray makes one for each actor."""

    def __init__(self, shared: Any, relations: bool, columns: pa.Schema) -> None:
        import ray

        self._annotator: Annotator = ray.get(shared)
        self._relations, self._columns = relations, columns

    def __call__(self, documents: pa.Table) -> pa.Table:
        documents = documents.select(_document_columns(documents.column_names))
        return pa.Table.from_batches(_results(self._annotator, documents, self._relations), self._columns)


def _result_columns(annotator: "Annotator", relations: bool) -> pa.Schema:
    """A model without relations is refused here, and not in every worker."""
    from jlink_fast.annotator import columns_of

    return annotator.relations([]).schema if relations else columns_of(annotator)


def _results(annotator: "Annotator", documents: Any, relations: bool) -> Iterator[pa.RecordBatch]:
    if not relations:
        return annotator.pipe(documents)
    tables = [documents] if isinstance(documents, pa.Table) else documents
    return (rows for table in tables for rows in annotator.relations(table).to_batches())


def _document_columns(names: Sequence[str]) -> list[str]:
    # A row's position means nothing on a cluster, so the ids cannot be left out.
    for name in ("doc_id", "text"):
        if name not in names:
            raise UsageError(f"no column {name!r} among {', '.join(names)}; add it, or rename one")
    return [name for name in schema.FULL_TEXTS.names if name in names]
