"""The datasets that each release stored must go on working.

The small fixtures are in `tests/data`. Each release's own dataset is read from `released/` beside the data
folder. Never write any of them again.
"""

import json
import shutil

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from dumps import ASPIRIN, CISPLATIN, citation, diseases, exported, save_file
from released import FIXTURES

import jlink_fast


def test_the_dataset_is_exported_and_updated(tmp_path):
    shutil.copytree(FIXTURES / "dataset-v1", tmp_path / "old")
    dump, dataset = tmp_path / "old/dump", tmp_path / "old/dataset"
    assert diseases(exported(dataset)) == [("4", 1, "migraine"), ("1", 2, "pain")]
    save_file(dump, 3, citation(4, CISPLATIN))
    report = jlink_fast.annotate_dump(dump, dataset)
    assert (report.files, report.up_to_date, report.mentions) == (1, 2, 1)
    assert diseases(exported(dataset)) == [("1", 2, "pain"), ("4", 1, "pain")]
    assert pq.read_table(dataset / "citations")["text"][-1].as_py() == CISPLATIN
    assert (
        len({pq.read_schema(part).to_string(False, False, False) for part in dataset.glob("citations/*")})
        == 1
    )
    jlink_fast.export(dataset, tmp_path / "a.parquet", per_document=True)
    last = pq.read_table(tmp_path / "a.parquet").to_pylist()[-1]
    assert (last["title"], last["year"], last["doi"], last["disease_names"]) == (
        CISPLATIN,
        2020,
        None,
        ["Pain"],
    )


def opened(fixture, folder):
    """A copy of a fixture, with the model that they all share."""
    shutil.copytree(FIXTURES / fixture, folder)
    shutil.copytree(FIXTURES / "dataset-v1/dataset/model", folder / "dataset/model")
    return folder / "in", folder / "dataset"


def test_tables_of_format_1_give_all_that_they_hold_and_are_updated(tmp_path, saved, caplog):
    inputs, dataset = opened("dataset-v1-tables", tmp_path / "old")
    shared = [("1", 1, "migraine"), ("2", None, "pain"), ("1", 2, "pain")]
    notes = [("notes.csv:1", None, "migraine"), ("notes.csv:2", None, "pain")]
    assert diseases(exported(dataset)) == [shared[0], shared[2], shared[1], *notes, ("P1", 2, "pain")]
    assert "twice.csv: an earlier release kept only" in caplog.text
    assert not (dataset / "inputs.sqlite").exists()

    (inputs / "b.csv").rename(inputs / "c.csv")
    with (inputs / "notes.csv").open("a") as table:
        table.write(f"{ASPIRIN}\n")
    report = jlink_fast.annotate_dump(inputs, dataset)
    assert (report.files, report.up_to_date) == (3, 1)
    jlink_fast.annotate_dump(inputs, tmp_path / "new", model=dataset / "model", text_column="note")
    assert exported(dataset) == exported(tmp_path / "new")


def test_a_file_of_another_folder_does_not_replace_its_namesake_of_format_1(tmp_path, saved):
    _, dataset = opened("dataset-v1-tables", tmp_path / "old")
    other = saved("feb/notes.csv", f"note\n{CISPLATIN}\n")
    for forget_missing, count in ((False, 3), (True, 1)):
        jlink_fast.annotate_dump(other, dataset, forget_missing=forget_missing)
        assert sum(doc_id.startswith("notes") for doc_id, *_ in diseases(exported(dataset))) == count


def test_format_2_is_exported_and_updated(tmp_path):
    inputs, dataset = opened("dataset-v2", tmp_path / "old")
    rows = [("7", 1, "migraine"), ("7", 2, "pain"), ("1", 1, "migraine")]
    assert diseases(exported(dataset)) == rows
    (inputs / "a.csv").write_text(f"id,note\n8,{CISPLATIN}\n")
    report = jlink_fast.annotate_dump(inputs, dataset)
    assert (report.files, report.up_to_date) == (1, 2)
    assert diseases(exported(dataset)) == [("8", None, "pain"), ("7", None, "pain"), rows[2]]


@pytest.fixture(scope="module", params=["28f28f5", "b52ffb7"])
def release(data_dir, request):
    folder = data_dir.parent / "released" / request.param
    if not folder.is_dir():
        pytest.skip(f"no released/{request.param} beside the data folder")
    return folder


class TestReleasedDataset:
    def test_it_exports_the_same_rows_in_place(self, release, tmp_path):
        jlink_fast.export(release / "dataset", tmp_path / "export.parquet")
        assert pq.read_table(tmp_path / "export.parquet") == pq.read_table(release / "export.parquet")

    def test_it_takes_the_update_file_with_its_own_model(self, release, data_dir, tmp_path):
        dataset, dump = tmp_path / "dataset", data_dir / "pubmed/mini_dump"
        shutil.copytree(release / "dataset", dataset, copy_function=shutil.copyfile)
        for folder in (dataset, *dataset.glob("*/")):
            folder.chmod(0o755)  # the original may be read-only
        report = jlink_fast.annotate_dump(dump, dataset)
        assert (report.files, report.up_to_date, report.failed_files, report.bad_records) == (1, 1, [], [])
        for kept in ("model/manifest.json", "mentions/pubmed26n1334.parquet"):
            assert (dataset / kept).read_bytes() == (release / "dataset" / kept).read_bytes()

        updated = pq.read_table(dataset / "citations/pubmed26n1335.parquet")["doc_id"]
        old, current = pq.read_table(release / "export.parquet"), exported(dataset)
        untouched = old.filter(pc.invert(pc.is_in(old["doc_id"], updated)))
        types = json.loads((dataset / "manifest.json").read_text())["options"].get("types")
        annotator = jlink_fast.load(release / "dataset/model", types=types)
        new = pa.Table.from_batches(annotator.pipe(jlink_fast.read(dump / "updatefiles")))
        assert min(len(untouched), len(new)) > 100
        assert current.select(new.column_names) == pa.concat_tables([untouched.select(new.column_names), new])
