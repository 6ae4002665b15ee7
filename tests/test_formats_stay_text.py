"""A user's text is never run, obeyed or taken for structure."""

import csv
import io
import re
import sys

import pyarrow as pa
import pytest
from samples import mentions_of

import jlink_fast
from jlink_fast.cli.scores import format_errors
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.formats.outputs import open_table_writer
from jlink_fast.formats.predictions import read_predictions

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@name", "\t=1", " =1", "'=1"]
OTHERS = ["5'-UTR", "'quoted'", 'a,"b";c', "two\r\nlines", "NA", "-2.50"]


@pytest.mark.parametrize(("format", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_a_table_holds_no_formula_and_is_read_back(tmp_path, capsys, format, delimiter):
    path = tmp_path / f"a.{format}"
    for word in FORMULAS + OTHERS:
        mentions = mentions_of([("=id", word)], (word, "Disease", "X:1", "@name"))
        jlink_fast.write(mentions, path)
        jlink_fast.write(mentions, format=format)
        piped = capsys.readouterr().out
        assert path.read_bytes().decode() == piped
        [row] = csv.DictReader(io.StringIO(piped, newline=""), delimiter=delimiter)
        assert (row["doc_id"], row["concept_name"], row["score"]) == ("'=id", "'@name", "0.75")
        assert row["text"] == ("'" + word if word in FORMULAS else word)
        assert re.sub(r"^'(?=['\s]*[=+@-])", "", row["text"]) == word  # as the manual advises
        assert read_predictions(path).equals(mentions)


def test_tsv_guards_lists_and_what_follows_a_comma_but_not_numbers(capsys):
    rows = pa.table({"names": [["=A1", "b"]], "risky": ["a,=A1"], "plain": ["Pain, Acute"], "number": [-2]})
    with open_table_writer(None, "tsv", rows.schema) as writer:
        writer.write_rows(rows)
    assert capsys.readouterr().out.splitlines()[1].split("\t") == ["'=A1|b", '"a,=A1"', "Pain, Acute", "-2"]


def test_a_list_of_errors_holds_no_formula():
    error = {"doc_id": "=id", "start_char": None, "type": "T", "error": "miss", "text": "pain", "after": ""}
    errors = [error | {"gold_ids": [], "predicted_ids": ["@1"], "before": each} for each in ("=1 ", '"=1" ')]
    assert list(csv.reader(format_errors(errors), delimiter="\t"))[1:] == [
        ["'=id", "-", "T", "miss", "-", "'@1", context] for context in ("'=1 [[pain]]", '"=1" [[pain]]')
    ]


def test_csv_is_read_back_as_a_spreadsheet_saves_it(saved):
    content = "My results\r\n\r\nDoc ID;Start char;End char;Text;Score\r\n1;0.0;2;'-2;0,5\r\n;;;;\r\n"
    assert read_predictions(saved("a.csv", content)).to_pylist() == [
        {"doc_id": "1", "start_char": 0, "end_char": 2, "text": "-2", "score": 0.5}
    ]


def test_pubtator_keeps_its_columns(tmp_path):
    documents = [("a|t|\tb", "x|a|y\npain")]
    mentions = mentions_of(documents, ("y\npain", "My\ttype", "X:1|2\n3", "Pain"))
    jlink_fast.write(mentions, tmp_path / "a.pubtator", documents=documents)
    assert read_corpus(tmp_path / "a.pubtator") == [
        ("a_t_ b", "x|a|y pain", ((4, 10, "My type", ("X:1_2 3",)),), ())
    ]


@pytest.mark.parametrize("format", [None, "tsv", "csv", "jsonl", "pubtator", "bioc.xml", "bioc.json", "html"])
def test_a_terminal_gets_no_escape_code(monkeypatch, format):
    class Terminal(io.BytesIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(screen := Terminal()))
    word = "[red]\x1b[2J\x9b2J\x07"
    jlink_fast.write(
        mentions_of([("1", word)], (word, "T", None, None)), format=format, documents=[("1", word)]
    )
    shown = screen.getvalue().decode()
    assert "[red]" in shown
    assert not any(code in shown for code in ("\x1b[2J", "\x9b", "\x07"))
