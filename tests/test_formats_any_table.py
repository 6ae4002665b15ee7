"""The table writers, on columns of every type, and the workbook."""

import csv
import datetime as dt
import json
import tempfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from dumps import ASPIRIN
from python_calamine import CalamineWorkbook

from jlink_fast import JLinkError
from jlink_fast.formats.outputs import open_table_writer
from jlink_fast.formats.predictions import read_predictions
from jlink_fast.formats.writers import workbook

DAY, MOMENT = dt.date(2021, 3, 4), dt.datetime(2021, 3, 4, 5, 6, 7)
IN_UTC = MOMENT.replace(tzinfo=dt.UTC)
# A value and its type, and what it is in a workbook, in CSV and in JSON Lines.
VALUES = {
    "whole": (-7, pa.int8(), -7, "-7", -7),
    "long": (2**60, pa.int64(), str(2**60), str(2**60), 2**60),
    "score": (0.9, pa.float32(), 0.9, "0.9", 0.9),
    "nan": (float("nan"), pa.float64(), None, "nan", None),
    "endless": (float("-inf"), pa.float64(), "-inf", "-inf", float("-inf")),
    "decimal": (Decimal("-1.50"), pa.decimal128(5, 2), -1.5, "-1.50", -1.5),
    "flag": (True, pa.bool_(), True, "true", True),
    "day": (DAY, pa.date32(), dt.datetime(2021, 3, 4), "2021-03-04", "2021-03-04"),
    "old": (dt.date(1850, 1, 2), pa.date32(), *["1850-01-02"] * 3),
    "moment": (MOMENT, pa.timestamp("ns"), MOMENT, *[f"{MOMENT}.000000000"] * 2),
    "zoned": (IN_UTC, pa.timestamp("s", "UTC"), str(IN_UTC), *[f"{MOMENT}Z"] * 2),
    "span": (dt.timedelta(hours=2), pa.duration("s"), *["2:00:00"] * 3),
    "category": ("a", pa.dictionary(pa.int8(), pa.string()), "a", "a", "a"),
    "view": ('"', pa.string_view(), '"', '"', '"'),
    "bytes": (b"\xff", pa.binary(), "ff", "ff", "ff"),
    "numbers": ([1, None, 3], pa.large_list(pa.int64()), "1||3", "1||3", [1, None, 3]),
    "nested": ([{"a": "β"}], None, *['[{"a": "β"}]'] * 2, [{"a": "β"}]),
    "nothing": (None, pa.null(), None, "", None),
    'a "b", c': ("x", pa.large_string(), "x", "x", "x"),
}
TEXTS = ["=1+1", "{=A1}", "SEPT2", "007", "1e5", "https://a.example", " a\nb ", "<r>&</r>", "_x0041_", "\1𝛽"]


def written(path, table):
    with open_table_writer(path, None, table.schema) as writer:
        writer.write_rows(table)
    return path


def test_every_format_holds_every_type(tmp_path):
    table = pa.table({name: pa.array([None, None, own[0]], own[1]) for name, own in VALUES.items()})[1:]
    in_workbook, in_csv, in_json = ([own[n] for own in VALUES.values()] for n in (2, 3, 4))
    sheet = openpyxl.load_workbook(written(tmp_path / "a.xlsx", table)).active
    assert list(map(list, sheet.values)) == [list(VALUES), [None] * len(VALUES), in_workbook]
    lines = written(tmp_path / "a.csv", table).read_text(encoding="utf-8").splitlines()
    assert list(csv.reader(lines)) == [list(VALUES), [""] * len(VALUES), in_csv]
    lines = written(tmp_path / "a.jsonl", table).read_text(encoding="utf-8").splitlines()
    assert list(map(json.loads, lines)) == [dict.fromkeys(VALUES), dict(zip(VALUES, in_json, strict=True))]


def test_a_workbook_keeps_text_as_text_under_a_frozen_header_with_filters(tmp_path):
    path = written(tmp_path / "a.xlsx", pa.table({"=name": TEXTS, "n": range(len(TEXTS))}))
    sheet = openpyxl.load_workbook(path).active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", f"A1:B{len(TEXTS) + 1}")
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    assert [row[0] for row in rows] == ["=name", *TEXTS]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a"] * 4, "holds 3 rows"),
        (["a" * 32_767, "a" * 32_768], "row 3, column 'text'"),
        (["𝛽" * 16_384], "32,767 characters"),
    ],
)
def test_what_excel_cannot_hold_is_refused_and_leaves_no_file(tmp_path, monkeypatch, texts, message):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(JLinkError, match=message):
        written(tmp_path / "a.xlsx", pa.table({"text": texts}))
    assert list(tmp_path.iterdir()) == []
    assert (
        openpyxl.load_workbook(written(tmp_path / "a.xlsx", pa.table({"text": ["a"] * 3}))).active.max_row
        == 4
    )


def test_the_commands_write_workbooks(command, world_model, saved):
    source, model = saved("a.txt", ASPIRIN), ("--model", world_model)
    for arguments in (("annotate", source), ("link", "aspirin"), ("concepts", "--type", "Chemical")):
        assert [command(*arguments, *model, "-o", out)[0] for out in ("a.xlsx", "a.csv")] == [0, 0]
        pd.testing.assert_frame_equal(
            pd.read_excel("a.xlsx", engine="openpyxl"), pd.read_csv("a.csv"), check_dtype=False
        )
        if arguments[0] == "annotate":
            assert read_predictions("a.xlsx") == read_predictions("a.csv")
    status, _, message = command("annotate", source, *model, "--to", "xlsx")
    assert status == 2 and "name a file with -o" in message
