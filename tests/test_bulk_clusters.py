import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from types import SimpleNamespace

import pyarrow as pa
import pytest
from dumps import ASPIRIN, CISPLATIN, NOTHING, save_dump, save_file, tables
from examples import check_example
from six_types import SENTENCE, TYPES

import jlink_fast
from jlink_fast import UsageError, schema
from jlink_fast.formats.common.document import Document, to_batches


class CountedLoads:
    """Is unpickled as the annotator, and leaves a line with the process's id each time."""

    def __init__(self, annotator, log):
        self._arguments = {"annotator": annotator, "log": str(log)}

    def __getattr__(self, name):
        return getattr(self._arguments["annotator"], name)

    def __reduce__(self):
        # Workers cannot import this module, so the logging is an expression.
        noted = "(print(__import__('os').getpid(), file=open(log, 'a'), flush=True), annotator)[1]"
        return eval, (noted, self._arguments)


@pytest.fixture(scope="module")
def annotator(six_model):
    return jlink_fast.load(six_model, types="all", columns=schema.MORE_COLUMNS.names)


@pytest.fixture(scope="module")
def documents():
    texts = [SENTENCE, f"𝛽 {CISPLATIN}", NOTHING, "", None]
    plain = [Document(str(n), n % 3 or None, texts[n % 5]) for n in range(200)]
    labelled = Document("labelled", 1, f"MIGRAINE: {ASPIRIN}", 0, ((0, 9),))
    full_text = Document("full", None, SENTENCE, passages=((0, "methods"),))
    return pa.Table.from_batches(to_batches([*plain, labelled, full_text], schema.FULL_TEXTS))


@pytest.fixture(scope="module")
def expected(annotator, documents):
    mentions = pa.Table.from_batches(annotator.pipe(documents))
    assert set(mentions["type"].to_pylist()) == set(TYPES)
    assert "methods" in mentions["section"].to_pylist()
    return in_order(mentions)


def in_order(mentions):
    return mentions.sort_by([(name, "ascending") for name in ("doc_id", "start_char", "type", "concept_id")])


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_HOSTNAME": "localhost",
            "PYSPARK_PYTHON": sys.executable,
        }.items():
            patch.setenv(name, value)
        settings = {
            "spark.master": "local[2]",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "7",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        with SparkSession.builder.config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture
def ray(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # means "loopback only", on Linux too
    import ray
    from ray._private.node import Node

    # Even with the dashboard and statistics off, this server would ask cloud metadata addresses where it is.
    monkeypatch.setattr(Node, "start_api_server", lambda *_, **__: None)
    with tempfile.TemporaryDirectory() as folder:  # pytest's folders are too long for a socket's name
        ray.init(
            "local", num_cpus=2, include_dashboard=False, object_store_memory=200 << 20, _temp_dir=folder
        )
        try:
            assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
            yield ray
        finally:
            ray.shutdown()


def test_spark_gives_the_same_rows_and_loads_once_a_worker(spark, annotator, documents, expected, tmp_path):
    frame = spark.createDataFrame(documents.append_column("other", documents["text"])).repartition(8)
    mentions = jlink_fast.annotate_spark(frame, CountedLoads(annotator, tmp_path / "loads")).toArrow()
    assert in_order(mentions) == expected
    workers = (tmp_path / "loads").read_text().split()
    assert len(workers) == len(set(workers)) < 8
    with pytest.raises(UsageError, match="no column 'doc_id'"):
        jlink_fast.annotate_spark(frame.drop("doc_id"), annotator)


def test_spark_gives_relations(spark, documents):
    found = jlink_fast.annotate_spark(spark.createDataFrame(documents), jlink_fast.load(), relations=True)
    assert_default_relations(found.toArrow(), documents)


def assert_default_relations(found, documents):
    expected = jlink_fast.load().relations(documents)
    assert sorted(found.to_pylist(), key=str) == sorted(expected.to_pylist(), key=str) != []


def test_the_example_of_spark(spark):
    check_example(jlink_fast.annotate_spark)


def test_spark_opens_a_dataset(spark, tmp_path):
    save_file(save_dump(tmp_path / "dump", 2, 6), 3)
    jlink_fast.annotate_dump(tmp_path / "dump", tmp_path / "dataset", keep_text=True)
    for name, table in zip(("mentions", "citations"), tables(tmp_path / "dataset"), strict=True):
        rows = spark.read.parquet(str(tmp_path / "dataset" / name)).toArrow().to_pylist()
        assert sorted(rows, key=str) == sorted(table.to_pylist(), key=str) != []


def test_ray_gives_the_same_rows_and_loads_once_a_worker(ray, annotator, documents, expected, tmp_path):
    blocks = ray.data.from_arrow([documents[first : first + 50] for first in range(0, len(documents), 50)])
    counted = CountedLoads(annotator, tmp_path / "loads")
    result = jlink_fast.annotate_ray(
        blocks, counted, batch_size=2, compute=ray.data.ActorPoolStrategy(size=1)
    )
    mentions = pa.concat_tables(result.iter_batches(batch_format="pyarrow"))
    assert in_order(mentions.cast(expected.schema)) == expected
    workers = (tmp_path / "loads").read_text().split()
    assert len(workers) == len(set(workers)) == 1
    assert str(os.getpid()) not in workers
    check_example(jlink_fast.annotate_ray)  # here, as Ray is slow to start
    related = jlink_fast.annotate_ray(blocks, jlink_fast.load(), relations=True)
    assert_default_relations(pa.concat_tables(related.iter_batches(batch_format="pyarrow")), documents)


def test_ray_is_told_that_the_number_of_rows_changes_and_chooses_the_pool(annotator, monkeypatch):
    """Some versions assume that it does not, and then move a `limit` before the annotator."""
    monkeypatch.setattr("ray.put", lambda value: value)
    options = jlink_fast.annotate_ray(SimpleNamespace(map_batches=lambda _, **options: options), annotator)
    assert options["udf_modifying_row_count"] is True
    assert not {"compute", "concurrency"} & set(options)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_other_processes_give_the_same_rows(annotator, method):
    chunks = [[ASPIRIN, NOTHING], [CISPLATIN] * 3]
    expected = [annotator.annotate(chunk, threads=2) for chunk in chunks]  # threads have run before the fork
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert list(pool.map(annotator.annotate, chunks, [None, None], [1, 2])) == expected
