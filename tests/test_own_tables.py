"""Corrections and vocabularies are tables like any other."""

import openpyxl
import pytest
from samples import workbook_bytes

import jlink_fast
from jlink_fast.errors import JLinkError
from jlink_fast.lexicon.readers import read_vocabulary
from jlink_fast.refining.corrections_file import read_corrections

TERMS = [["id", "name", "synonyms"], ["X:1", "Sjögren dust", "grit|soot"], ["X:2", "Ash", ""]]
FIXES = [["action", "text", "type", "concept_id"], ["link", "Ménière ash", "Dirt", "X:2"]]


def as_text(rows, delimiter=","):
    return "".join(delimiter.join(row) + "\r\n" for row in rows)


@pytest.fixture(params=["xlsx", "cp1252", "utf-16"])
def files(request, saved, tmp_path):
    """The vocabulary, the corrections and their encoding."""
    if request.param != "xlsx":
        terms, fixes = (as_text(rows).encode(request.param) for rows in (TERMS, FIXES))
        return saved("terms.csv", terms), saved("fixes.csv", fixes), request.param
    book = openpyxl.Workbook()
    book.active.append(["Notes on this workbook"])
    for rows in (TERMS, FIXES):
        sheet = book.create_sheet()
        for row in (["Our list"], [], *rows):
            sheet.append(row)
    book.save(tmp_path / "both.xlsx")
    return tmp_path / "both.xlsx", tmp_path / "both.xlsx", "cp1252"


def test_they_are_read_as_clean_ones_are(files, saved):
    terms, fixes, encoding = files
    assert read_vocabulary(terms, "", encoding) == read_vocabulary(saved("clean.tsv", as_text(TERMS, "\t")))
    assert [list(row[1:]) for row in read_corrections(fixes, encoding).rows] == FIXES[1:]


def test_commands_pass_the_encoding_on(files, command, world_model, saved, tmp_path):
    terms, fixes, encoding = files
    options = ["--model", world_model, "--vocab", f"Dirt={terms}", "--encoding", encoding]
    assert "Sjögren dust" in command("concepts", *options)[1]
    assert "X:2" in command("link", "Ménière ash", "--corrections", fixes, *options)[1]
    notes = saved("notes.txt", "Ménière ash fell.".encode(encoding))
    assert command("annotate", notes, "-o", "dataset/", "--corrections", fixes, *options)[0] == 0
    assert "X:2" in command("export", "dataset", "--corrections", fixes, "--encoding", encoding)[1]


def test_a_table_in_another_encoding_names_the_option(saved):
    with pytest.raises(JLinkError, match=r"line 2: not UTF-8.*--encoding"):
        jlink_fast.load(corrections=saved("fixes.csv", as_text(FIXES).encode("cp1252")))


def test_a_formula_without_a_value_is_named(saved):
    path = saved(
        "a.xlsx", workbook_bytes(A=[*TERMS, ["X:3", "Soot", "=B2"]], B=[*FIXES, ["block", "a", "=B2"]])
    )
    with pytest.raises(JLinkError, match="sheet 'A', cell C4: its formula"):
        read_vocabulary(path)
    with pytest.raises(JLinkError, match="sheet 'B', cell C3: its formula"):
        read_corrections(path)


def test_an_ontology_stays_utf8_beside_tables_in_another_encoding(saved):
    path = saved("a.obo", "format-version: 1.2\n\n[Term]\nid: X:1\nname: Sjögren dust\n")
    assert read_vocabulary(path, "", "utf-16")["name"].to_pylist() == ["Sjögren dust"]
