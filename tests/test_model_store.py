"""A model's folder: saving, and what is refused."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from model_fixture import FOLDER

import jlink_fast
from jlink_fast import JLinkError, UsageError
from jlink_fast.model.store import FORMAT_VERSION, pack_model, read_model


@pytest.fixture
def model(world_model, tmp_path):
    return shutil.copytree(world_model, tmp_path / "model")


def assert_refused(model, message):
    with pytest.raises(JLinkError, match=message) as caught:
        jlink_fast.load(model)
    assert str(caught.value).startswith(str(model))
    assert "\n" not in str(caught.value)


def repack(model, facts=(), **tables):
    """Changes a model as a tool would, with checksums that fit."""
    old = read_model(model)
    pack_model(old.info() | dict(facts), tables, base=old).save(model)


@pytest.mark.parametrize("name", ["manifest.json", "joint.parquet", "vocabulary-2.parquet", "shared.parquet"])
@pytest.mark.parametrize("keep", [0, 0.5, None], ids=["empty", "truncated", "missing"])
def test_a_damaged_file_is_named(model, name, keep):
    content = (model / name).read_bytes()
    (model / name).unlink()
    if keep is not None:
        (model / name).write_bytes(content[: int(keep * len(content))])
    assert_refused(model, "no model here" if (name, keep) == ("manifest.json", None) else f"{name}.*again")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"types": ["Chemical", "Disease", "Gene"]}, "damaged or edited"),
        ({"checksums": None}, "damaged or edited"),
        ({"format_version": "1"}, "damaged or edited"),
        ({"format_version": FORMAT_VERSION + 1}, "a later release wrote this model; upgrade"),
    ],
)
def test_an_edited_manifest_is_refused(model, change, message):
    manifest = model / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    assert_refused(model, message)


@pytest.mark.parametrize(
    ("table", "column", "value", "message"),
    [
        ("joint", "weight", float("nan"), "out of range"),
        ("joint", "weight", None, "missing"),
        ("joint", "type", "Cell", "a type that the model lacks"),
        ("joint", "version", 99, "a template that this release lacks"),
        ("joint", "operands", ["1"] * 4, "wrong number of operands"),
        ("proposer", "only", 1e30, "out of range"),
        ("counts", "documents", -1, "not positive"),
        ("counts", "type", "Cell", "a type that the model lacks"),
    ],
)
def test_a_table_that_no_training_wrote_is_refused(model, table, column, value, message):
    old = pq.read_table(model / f"{table}.parquet")
    rows = old.to_pylist()
    rows[0][column] = value
    repack(model, **{table: pa.Table.from_pylist(rows, old.schema)})
    assert_refused(model, message)


@pytest.mark.parametrize("table", [None, pa.table({"other": [1]})], ids=["missing", "other columns"])
def test_a_wrong_table_is_refused(model, table):
    repack(model, counts=table)
    assert_refused(model, "its table counts is missing or malformed")


def test_a_later_releases_setting_is_refused(model):
    repack(model, {"scope": read_model(model).info()["scope"] | {"sees_further": True}})
    assert_refused(model, "release")


def test_saving_replaces_a_model_and_leaves_nothing_else(model, tmp_path):
    other = read_model(FOLDER)
    repack(model, {"seed": 99})
    other.save(model)
    assert read_model(model).info() == other.info()
    assert list(tmp_path.iterdir()) == [model]


def test_saving_never_destroys_other_files(model):
    (model / "notes.txt").write_text("mine")
    for target in (model, model / "notes.txt"):
        with pytest.raises(UsageError, match="something other than a model"):
            read_model(FOLDER).save(target)
    with pytest.raises(JLinkError, match="cannot be written"):
        read_model(FOLDER).save(model / "notes.txt" / "inside")
    assert (model / "notes.txt").read_text() == "mine"
