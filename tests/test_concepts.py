"""Listing concepts, and keeping the rows below one."""

import json

import pyarrow.parquet as pq
import pytest
from dumps import citation, exported, save_file
from six_types import SENTENCE, columns

import jlink_fast
from jlink_fast import UsageError

TEXT = "The V600E mutation of BRAF causes oat cell cancer. These mice had cancer after statin."
OAT_CELL = {
    "id": "MESH:D055752",
    "name": "Small Cell Lung Carcinoma",
    "type": "Disease",
    "synonyms": ["oat cell cancer", '"small" SCLC'],
    "parents": ["MESH:D002283", "MESH:D008175"],
    "xrefs": [],
}


@pytest.fixture(scope="module")
def annotator(six_model):
    return jlink_fast.load(six_model)


def test_every_type_is_listed_unless_one_is_named(annotator):
    assert len(annotator.concepts()) == 21
    assert annotator.concepts("CellLine")["name"].to_pylist() == ["HeLa", "T47D"]
    assert len(annotator.concepts("Variant")) == len(annotator.concepts("Gene", under="MESH:D008175")) == 0


@pytest.mark.parametrize(
    ("under", "expected"),
    [
        ("MESH:D008175", "D008175 D002283 D055752"),
        ("D008170", "D008175 D002283 D055752"),  # an old id, without its prefix
        (["MESH:D019161"], "D019161 D019821"),  # by tree numbers: D27.50 is not below D27.5
        (["MESH:D008881", "MESH:D001241"], "D008881 D001241"),
    ],
)
def test_under(annotator, under, expected):
    assert annotator.concepts(under=under)["id"].to_pylist() == [f"MESH:{each}" for each in expected.split()]


def test_a_cycle_of_parents_ends(six_model, saved):
    vocab = {"Own": saved("own.csv", "id,name,parent_ids\nA:1,one,A:2\nA:2,two,A:1\nA:3,three,A:9\n")}
    assert jlink_fast.load(six_model, vocab=vocab, under="A:1").concepts()["id"].to_pylist() == ["A:1", "A:2"]


@pytest.mark.parametrize("under", ["MESH:D000001", "lung cancer", [], [8175], ""])
def test_an_id_that_the_model_lacks_is_a_usage_error(six_model, under):
    with pytest.raises(UsageError, match=r"give (an|one) id"):
        jlink_fast.load(six_model, under=under)


def test_under_only_filters(six_model, annotator):
    narrow = jlink_fast.load(six_model, under=["MESH:D008175"])
    expected = [row for row in annotator.annotate(TEXT).to_pylist() if row["text"] == "oat cell cancer"]
    assert narrow.annotate(TEXT).to_pylist() == expected != []
    assert narrow.explain(TEXT)["text"].to_pylist() == ["oat cell cancer"]
    assert narrow.link(["lung cancer", "migraine"])["concept_id"].to_pylist() == ["MESH:D008175", None]


def test_under_brings_its_own_type(six_model, caplog):
    rows = jlink_fast.load(six_model, under=["NCBITaxon:10090", "HGVS:p.V600E"]).annotate(TEXT)
    assert rows["text"].to_pylist() == ["V600E", "mice"]
    jlink_fast.load(six_model, under="NCBITaxon:10090", types="Gene")
    assert "--under names a Species, which --types leaves out" in caplog.text


def test_the_command_writes_every_table(six_model, command, tmp_path):
    arguments = "concepts", "--model", six_model, "--under", "MESH:D055752"
    assert command(*arguments)[1].splitlines() == [
        "id\tname\ttype\tsynonyms\tparents\txrefs",
        "MESH:D055752\tSmall Cell Lung Carcinoma\tDisease\t"
        '"oat cell cancer|""small"" SCLC"\tMESH:D002283|MESH:D008175\t',
    ]
    assert json.loads(command(*arguments, "--to", "jsonl")[1]) == OAT_CELL
    assert command(*arguments, "-o", "out.parquet")[0] == 0
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [OAT_CELL]
    assert command(*arguments, "-o", "out.html")[0] == command(*arguments, "--type", "Organ")[0] == 2
    assert len(command(*arguments[:3], "--to", "jsonl")[1].splitlines()) == 21


def test_datasets_and_export(six_model, command, tmp_path):
    dump = tmp_path / "dump"
    save_file(dump, 1, citation(1, TEXT), citation(2, SENTENCE), citation(3, "Aspirin inhibited KRAS."))
    for name, options in {"whole/": [], "narrow/": ["--under", "MESH:D008175"]}.items():
        assert command("annotate", dump, "-o", name, "--model", six_model, "--keep-text", *options)[0] == 0
    rows = exported(tmp_path / "whole", under=["MESH:D008175"])
    assert rows == exported(tmp_path / "narrow")
    assert columns(rows, "doc_id", "text") == [("1", "oat cell cancer"), ("2", "lung cancer")]
    assert len(command("export", "whole", "--under", "D008175", "--counts")[1].splitlines()) == 3
    assert command("export", "whole", "--under", "D008175", "--to", "pubtator")[1].count("\tDisease\t") == 2
    assert command("export", "whole", "--under", "MESH:D000001")[0] == 2
    assert (
        "was made with --under MESH:D008175"
        in command("annotate", dump, "-o", "narrow", "--under", "D009369")[2]
    )
