import gzip
import hashlib
import json
import os
import subprocess

import duckdb
import polars as pl
import pytest
from dumps import (
    ASPIRIN,
    CISPLATIN,
    COMMAND,
    NOTHING,
    citation,
    deletion,
    diseases,
    exported,
    save_dump,
    save_file,
    tables,
    train_tiny_model,
)

from jlink_fast import JLinkError, UsageError, annotate_dump, export, schema
from jlink_fast.bulk import names
from jlink_fast.model import store


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train_tiny_model(tmp_path_factory.mktemp("tiny") / "model")


@pytest.fixture
def dump(tmp_path):
    save_file(tmp_path / "dump", 1, citation(1, year=1999), citation(2, NOTHING), deletion(9, 2))
    return tmp_path / "dump"


@pytest.fixture
def dataset(tmp_path):
    return tmp_path / "dataset"


def test_every_citation_has_a_row_and_the_tables_open_anywhere(dump, dataset, model, saved):
    for name in ("README.txt", ".listing", "pubmed26n0001_stats.html"):
        saved(f"dump/{name}", "passed over")
    save_file(dump, 2)
    report = annotate_dump(dump, dataset, model=model, keep_text=True)
    assert (report.files, report.citations, report.deletions, report.mentions) == (2, 2, 1, 2)
    mentions, citations = tables(dataset)
    assert mentions.column_names == [*schema.MENTIONS.names, "source_file"]
    assert citations.column_names == [
        "doc_id",
        "version",
        "source_file",
        "deleted",
        "year",
        "title_end",
        *("text", "title", "journal", "doi"),
    ]
    source = "pubmed26n0001.xml.gz"
    assert [tuple(row.values()) for row in citations.to_pylist()] == [
        ("1", 1, source, False, 1999, len(ASPIRIN), ASPIRIN, ASPIRIN, None, None),
        ("2", 1, source, False, 2020, len(NOTHING), NOTHING, NOTHING, None, None),
        ("9", 2, source, True, *[None] * 6),
    ]
    for name, table in (("mentions", mentions), ("citations", citations)):
        assert {path.name for path in (dataset / name).iterdir()} == {
            f"pubmed26n000{n}.parquet" for n in (1, 2)
        }
        rows = [tuple(row.values()) for row in table.to_pylist()]
        assert duckdb.sql(f"FROM '{dataset / name}/*.parquet'").fetchall() == rows
        assert pl.read_parquet(dataset / name).rows() == rows


def test_a_rerun_does_only_what_is_new_changed_or_damaged(dump, dataset, model):
    def files_done():
        report = annotate_dump(dump, dataset, model=model)
        return report.files, report.up_to_date

    second = save_file(dump, 2, citation(3))
    assert [files_done(), files_done()] == [(2, 0), (0, 2)]
    second.write_bytes(second.read_bytes())  # downloaded again
    assert files_done() == (0, 2)
    save_file(dump / "updates", 3, citation(4))
    assert files_done() == (1, 2)
    assert annotate_dump(dump / "updates", dataset).up_to_date == 1
    before = second.stat()
    save_file(dump, 2, citation(5))
    os.utime(second, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert files_done() == (1, 2)
    (dataset / "mentions/pubmed26n0001.parquet").unlink()
    (dataset / "citations/pubmed26n0003.parquet").write_bytes(b"PAR1")
    with pytest.raises(JLinkError, match=r"pubmed26n0001\.parquet: damaged"):
        exported(dataset)
    assert files_done() == (2, 1)
    assert [doc_id for doc_id, *_ in diseases(exported(dataset))] == ["1", "5", "4"]


@pytest.mark.parametrize("layout", ["MD5({name})= {md5}\n", "{md5}  {name}\r\n", "{upper}"])
def test_checksums_are_checked(dump, dataset, model, layout):
    path = dump / "pubmed26n0001.xml.gz"
    md5, checksum = hashlib.md5(path.read_bytes()).hexdigest(), dump / f"{path.name}.md5"
    for content, message in (("0" * 32, "checksum differs"), ("<html>Not found</html>", "no MD5")):
        checksum.write_text(content)
        [failure] = annotate_dump(dump, dataset, model=model).failed_files
        assert message in failure
        assert not list((dataset / "citations").iterdir())
    checksum.write_text(layout.format(name=path.name, md5=md5, upper=md5.upper()))
    report = annotate_dump(dump.glob("*"), dataset)
    assert (report.files, report.failed_files) == (1, [])


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({}, {"types": ["Disease"]}, "made without --types"),
        ({"types": "Disease"}, {"types": ["Chemical"]}, "made with --types Disease"),
        ({"min_score": 0.5}, {"min_score": 0}, "made with --min-score 0.5"),
        ({}, {"keep_text": True}, "made without --keep-text"),
        ({"keep_text": True}, {"keep_text": False}, "made with --keep-text"),
        ({}, {"model": store.DEFAULT_FOLDER}, "leave out --model"),
        ({}, {"typos": ["Disease"]}, "no option"),
    ],
)
def test_other_settings_are_refused(dump, dataset, model, first, second, message):
    annotate_dump(dump, dataset, model=model, **first)
    save_file(dump, 2, citation(3))
    with pytest.raises(UsageError, match=message):
        annotate_dump(dump, dataset, **second)
    assert len(exported(dataset)) > 0  # nothing is left unfinished
    assert annotate_dump(dump, dataset, model=model, **first).files == 1


def test_settings_that_mean_the_same_are_accepted(dump, dataset, model):
    annotate_dump(dump, dataset, model=model, types=["Disease", "Chemical"])
    assert annotate_dump(
        dump, dataset, types=("Chemical", "Disease"), min_score=0, keep_text=False
    ).up_to_date


def test_a_new_default_model_does_not_stop_the_daily_update(dump, dataset, model, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(store, "DEFAULT_FOLDER", model)
        annotate_dump(dump, dataset)
    save_file(dump, 2, citation(3))
    assert annotate_dump(dump, dataset).files == 1
    mentions = exported(dataset).drop_columns("doc_id")
    assert mentions[:2] == mentions[2:]


def test_a_second_baseline_year_is_refused(dump, dataset, model, tmp_path):
    annotate_dump(dump, dataset, model=model)
    later = save_file(tmp_path / "later", 2, citation(1), year=27)
    for sources, out in ((later, dataset), ([dump, later], tmp_path / "new")):
        with pytest.raises(UsageError, match="different baseline years"):
            annotate_dump(sources, out, model=model)
    assert not (tmp_path / "new").exists()
    assert len(exported(dataset)) == 2


def test_wrong_places_and_wrong_options_leave_nothing(dump, dataset, model, saved, tmp_path):
    saved("papers/draft.txt", "mine")
    twin = saved("copy/pubmed26n0001.xml", gzip.decompress(next(dump.iterdir()).read_bytes()))
    before = set(tmp_path.rglob("*"))
    for sources, out, options, message in (
        (dump, tmp_path / "papers", {}, "something other than a dataset"),
        (dump, model, {}, "something other than a dataset"),
        (dump, dump, {}, "also an input"),
        ("-", dataset, {}, "cannot resume a pipe"),
        ([dump, twin], dataset, {}, "the same part"),
        (dump, dataset, {"types": ["Planet"]}, "Planet"),
        (dump, dataset, {"shard": (2, 2)}, "no shard 2/2"),
        (dump, dataset, {"threads": 0}, "threads"),
    ):
        with pytest.raises(UsageError, match=message):
            annotate_dump(sources, out, model=model, **options)
    assert set(tmp_path.rglob("*")) == before


def test_other_formats_odd_names_and_a_dataset_among_its_inputs(saved, tmp_path, model):
    for name in ("a/_note.txt", "b/_note.txt", "β " + "x" * 240):
        saved(f"in/{name}", ASPIRIN)
    saved("in/corpus.txt", f"007|t|{CISPLATIN}\n007|a|\n")
    dataset = tmp_path / "in/dataset"
    assert annotate_dump(tmp_path / "in", dataset, model=model).files == 4
    assert annotate_dump(tmp_path / "in", dataset).up_to_date == 4
    assert len(tables(dataset)[1]) == 4
    assert diseases(exported(dataset))[:3] == [
        ("a/_note.txt", None, "migraine"),
        ("b/_note.txt", None, "migraine"),
        ("007", None, "pain"),
    ]


def test_rows_depend_on_neither_threads_nor_batches_nor_shards(tmp_path, model, monkeypatch):
    dump = save_dump(tmp_path / "dump", 5, 60)
    annotate_dump(dump, tmp_path / "plain", model=model)
    for threads, batch, shards in ((2, 7, 1), (16, 1, 1), (1, 1000, 3), (3, 25, 7)):
        monkeypatch.setattr("jlink_fast.bulk.job._BATCH_SIZES", (batch, 10**6))
        dataset = tmp_path / f"{threads}-{batch}-{shards}"
        reports = [
            annotate_dump(dump, dataset, model=model, threads=threads, shard=(number, shards))
            for number in reversed(range(shards))
        ]
        assert sum(report.files + report.up_to_date for report in reports) == 5
        assert tables(dataset) == tables(tmp_path / "plain")
        assert exported(dataset) == exported(tmp_path / "plain")


def test_a_job_array_with_any_hash_seeds_writes_one_dataset(tmp_path, model):
    dump = save_dump(tmp_path / "dump", 6, 20)
    arguments = [*COMMAND, "annotate", dump, "-o", f"{tmp_path}/array/", "--model", model, "--shard"]
    jobs = [
        subprocess.Popen([*arguments, f"{number}/2"], env=os.environ | {"PYTHONHASHSEED": str(number + 1)})
        for number in range(2)
    ]
    assert [job.wait() for job in jobs] == [0, 0]
    annotate_dump(dump, tmp_path / "plain", model=model)
    assert tables(tmp_path / "array") == tables(tmp_path / "plain")


def test_a_shard_that_never_ran_is_noticed(tmp_path, dataset, model):
    report = annotate_dump(save_dump(tmp_path / "dump", 6, 2), dataset, model=model, shard=(0, 2))
    with pytest.raises(JLinkError, match=f"unfinished input files: {6 - report.files}"):
        exported(dataset)


def test_a_name_keeps_its_shard_for_ever():
    assert [names.shard_of(f"pubmed26n{n:04}.xml.gz", 16) for n in (1, 2, 1334)] == [3, 1, 13]


def test_a_later_or_damaged_manifest_is_refused(dump, dataset, model):
    annotate_dump(dump, dataset, model=model)
    manifest = json.loads((dataset / "manifest.json").read_text())
    for content, message in ((json.dumps(manifest | {"format_version": 3}), "upgrade"), ("{", "damaged")):
        (dataset / "manifest.json").write_text(content)
        for call in (lambda: annotate_dump(dump, dataset), lambda: export(dataset)):
            with pytest.raises(JLinkError, match=message):
                call()


def test_a_real_baseline_with_its_update(data_dir, dataset):
    report = annotate_dump(data_dir / "pubmed/mini_dump", dataset, keep_text=True, threads=2)
    assert (report.files, report.citations, report.deletions, report.failed_files) == (2, 60, 6, [])
    texts = {(row["doc_id"], row["version"]): row["text"] for row in tables(dataset)[1].to_pylist()}
    mentions = exported(dataset).to_pylist()
    assert mentions
    for row in mentions:
        assert texts[row["doc_id"], row["version"]][row["start_char"] : row["end_char"]] == row["text"]
