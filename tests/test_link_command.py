"""What `jlink-fast link` writes, and where."""

import csv
import io
import json
import sys

import pyarrow.parquet as pq
import pytest
from dumps import save_dump

import jlink_fast

NAMES = ["aspirin", "=SUM()", "migraine"]


@pytest.fixture
def link(command, world_model):
    return lambda *arguments: command("link", "--model", world_model, *arguments)


def test_parquet_and_json_lines_hold_the_rows_of_python(link, world_annotator, tmp_path):
    expected = world_annotator.link(NAMES).drop_columns("position")
    assert link(*NAMES, "-o", "links.parquet") == (0, "", "3 rows, written to links.parquet\n")
    assert pq.read_table(tmp_path / "links.parquet") == expected
    rows = [json.loads(line) for line in link(*NAMES, "--to", "jsonl")[1].splitlines()]
    assert rows == [pytest.approx(row) for row in expected.to_pylist()]


@pytest.mark.parametrize(("format", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_a_name_stays_text_in_a_spreadsheet(link, tmp_path, format, delimiter):
    link(*NAMES, "-o", f"links.{format}")
    written = (tmp_path / f"links.{format}").read_text()
    rows = csv.DictReader(io.StringIO(written), delimiter=delimiter)
    assert [(row["text"], row["concept_name"]) for row in rows][:2] == [
        ("aspirin", "Aspirin"),
        ("'=SUM()", ""),
    ]
    assert link(*NAMES, *(["--to", "csv"] if format == "csv" else []))[1] == written


def test_a_terminal_gets_aligned_columns_unless_told_otherwise(link, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert link("=SUM()", "aspirin")[1].startswith("text     rank  type")
    assert link("aspirin", "--to", "csv")[1].startswith("text,rank,type")
    assert link("aspirin", "-o", "links.tsv")[1] == ""


def test_a_wrong_output_or_a_failure_leaves_no_file(link, tmp_path):
    for arguments, message in (
        (["-o", "links.html"], "choose parquet, jsonl, tsv, csv"),
        (["-o", "links.tsv", "--type", "Planet"], "no type 'Planet'"),
    ):
        status, _, messages = link("aspirin", *arguments)
        assert (status, message in messages) == (2, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "arguments",
    [
        "link pain --vocab Drug=mine.tsv",
        "link pain --corrections mine.tsv",
        "concepts --replace-vocab Disease=mine.tsv",
        "annotate note.txt --vocab Drug=absent.tsv --vocab Drug=mine.tsv",
        "export dataset --counts --corrections mine.tsv",
    ],
)
def test_no_command_writes_over_a_table_that_it_reads(command, saved, tmp_path, world_model, arguments):
    content = "action\ttext\ttype\tconcept_id\nblock\tpain\t\t\n"
    mine = saved("mine.tsv", content)
    saved("note.txt", "Pain.")
    if "dataset" in arguments:
        jlink_fast.annotate_dump(save_dump(tmp_path / "dump", 1, 2), tmp_path / "dataset", model=world_model)
    status, _, messages = command(*arguments.split(), "-o", "mine.tsv")
    assert (status, "also an input" in messages, mine.read_text()) == (2, True, content)
