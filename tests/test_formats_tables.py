import csv
import io
import json
import logging
import random

import pytest
from samples import parquet_bytes, read_pairs

import jlink_fast
from jlink_fast import JLinkError
from jlink_fast.formats.common import encoding, limits
from jlink_fast.formats.common.cells import split_cells
from jlink_fast.formats.common.json_objects import read_objects

TWO = [("1", "Pain, fever"), ("2", "Aspirin")]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"Pain, fever"\n2,Aspirin',
        "ID;Text\n1;Pain, fever\n2;Aspirin\n",
        "sep=;\nid;text;\n1;Pain, fever;\n;;\n\n2;Aspirin;\n",
        'My export, March\n,\n Doc ID , TEXT \n 1 , "Pain, fever" \n2,  Aspirin\n',
        "Abstract\n\ntext\tid\nPain, fever\t1\nAspirin\t2\n",
        ',id,pmid,text\n0,a,1.0,"Pain, fever"\n,id,pmid,text\n1,b,2.0,Aspirin\n',
        'id,text,year\n1,"Pain, fever",2020,\n2,Aspirin,,\n',
        '"id"\t"text"\n"7"\t1\t"Pain, fever"\n"8"\t2\t"Aspirin"\n',  # R's row names have no heading
        '"id"\t"text"\t"note"\n"7"\t1\t"Pain, fever"\t\n"8"\t2\t"Aspirin"\t\n',
    ],
)
def test_tables_as_people_save_them(saved, content):
    assert read_pairs(saved("a.csv", content)) == TWO


def test_columns_can_be_named_and_a_guess_is_told(saved, caplog):
    path = saved("a.csv", "Case No,id,Title,Findings,Plan\nc1,1,Visit,Pain.,Aspirin.\n")
    with caplog.at_level(logging.INFO):
        assert read_pairs(path) == [("1", "Visit")]
    assert "text from 'Title', ids from 'id'" in caplog.text
    assert read_pairs(path, text_column=["findings", "Plan"], id_column="case_no") == [
        ("c1", "Pain. Aspirin.")
    ]
    assert read_pairs(saved("b.txt", "Plan\nRest, then aspirin\n"), text_column="Plan") == [
        ("b.txt:1", "Rest, then aspirin")
    ]
    with pytest.raises(JLinkError, match=r"no column 'Notes' among 'Case No', .*--text-column"):
        read_pairs(path, text_column="Notes")


def test_a_pmid_that_a_spreadsheet_has_formatted(saved):
    assert read_pairs(saved("a.csv", 'PMID,text\n"32,169,119",A\n１.２３４,B\n')) == [
        ("32169119", "A"),
        ("1234", "B"),
    ]


def test_prose_is_no_table(saved):
    prose = "We searched by title, abstract, and the keywords of each paper\nand found pain."
    assert read_pairs(saved("a.txt", prose)) == [("a.txt", prose)]


def test_quotation_marks_in_tsv(saved):
    content = 'id\ttext\n1\t"Mad cow" disease\n2\t"Two\n\n""lines"""\n3\t5" wide\n'
    assert [text for _, text in read_pairs(saved("a.tsv", content))] == [
        '"Mad cow" disease',
        'Two\n\n"lines"',
        '5" wide',
    ]


def test_two_stray_quotation_marks_do_not_join_rows(saved):
    content = 'id\ttext\n1\t"Mad cow\n2\tPain\n3\tA cut of 5"\n'
    assert read_pairs(saved("a.tsv", content)) == [("1", '"Mad cow'), ("2", "Pain"), ("3", 'A cut of 5"')]


def test_json_lines_and_parquet_keep_their_values(saved):
    rows = [{"id": 1.0, "text": " Pain\r\n"}, {"id": 2.0, "text": None}]
    expected = [("1", " Pain\r\n"), ("2", "")]
    assert read_pairs(saved("a.parquet", parquet_bytes(rows))) == expected
    assert read_pairs(saved("a.jsonl", "\n".join(map(json.dumps, rows)))) == expected


def test_a_key_that_comes_late_is_read(saved):
    content = '{"title": "A"}\n' * 50 + '{"title": "B", "abstract": "C"}'
    assert read_pairs(saved("a.jsonl", content))[-1] == ("a.jsonl:51", "B C")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "1,Pain\n2,Fever\n", "line 1: no column is plainly the text.*--text-column"),
        (
            "a.csv",
            "id,text,abstract\n",
            "'text' and 'abstract' could both be meant; choose with --text-column",
        ),
        ("a.csv", "id,text,text\n", "rename one"),
        ("a.csv", "id,text\n1,Pain, fever\n", "line 2: the header has 2 cells and this row 3"),
        ("a.csv", "id,text,\n1,Pain, fever\n", "line 2: the header has 2 cells"),
        ("a.csv", "id,text,year\n1,A,\n2,Pain, fever,\n", "line 3: the header has 3 cells"),
        ("a.csv", "id,text\n1,Pain\nand fever\n", "line 3: .*line break"),
        ("a.csv", 'id,text\n1,"Pain\n2,Fever\n', "line 2: malformed CSV"),
        ("a.csv", 'id,text\n1,"Pain\n2,"Fever"\n', "line 2: malformed CSV"),
        ("a.jsonl", '{"id": [1], "text": "Pain"}', "line 1: 'id' holds no id"),
        ("a.csv", "pmid,text\n3.21E+07,Pain\n", "line 2: a spreadsheet has rounded"),
        ("a.csv", "1,Pain\n" * 5 + "id,text\n", "line 1: rows above the header on line 6"),
        ("a.csv", "\n\n", "empty"),
        ("a.tsv", "doc_id\tstart_char\tend_char\ttext\tconcept_id\n", "a table of mentions"),
        ("a.jsonl", '{"text": "A"}\n{"text": ["B"]}\n', "line 2: 'text' holds no string"),
        ("a.jsonl", '{"text": "A"}\n{"text": "B', "line 2: the JSON is malformed or cut short"),
        ("a.jsonl", '{"text": "\\ud83d"}', "surrogate"),
        ("a.jsonl", '{"text": "A", "x": %s}' % ("[" * 300 + "]" * 300), "nested over the limit"),
        ("a.jsonl", '{"text": ' + "[" * 200_000, "nested over the limit"),
        ("a.parquet", parquet_bytes([{"text": "A"}])[:-9], "not a whole Parquet file"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_doubts_are_refused_in_one_line(saved, name, content, message):
    with pytest.raises(JLinkError, match=message) as refusal:
        read_pairs(saved(name, content))
    assert name in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"' + "word\n" * 100_000),
        ("a.jsonl", '{"text": "' + "word " * 100_000 + '"}'),
        ("a.json", '{"documents": [{' + '"a": "word",' * 100_000),
        ("a.nbib", "PMID- 1\nAB  - A\n" + "      word\n" * 100_000),
        ("a.nxml", "<article>" + "<body>word</body>" * 100_000 + "</article>"),
        ("a.parquet", parquet_bytes([{"text": "word " * 100_000}])),
    ],
    ids=lambda value: value[:9],
)
def test_a_record_has_a_limit(saved, monkeypatch, name, content):
    monkeypatch.setattr(limits, "RECORD_BYTES", 100_000)
    with pytest.raises(JLinkError, match=r"over the limit of 0\.1 MB"):
        read_pairs(saved(name, content))


def test_cells_are_split_as_python_writes_them():
    pick = random.Random(0)
    for delimiter in ",;\t":
        rows = [["".join(pick.choices('a,;\t"\nβ ', k=pick.randrange(6))) for _ in "123"] for _ in range(500)]
        written = io.StringIO()
        csv.writer(written, delimiter=delimiter, lineterminator="\n").writerows(rows)
        lines = enumerate(written.getvalue().split("\n")[:-1])
        assert [cells for _, cells in split_cells(lines, delimiter, "a")] == rows


@pytest.mark.parametrize("size", [1, 2, 3, 7, 50])
def test_json_may_be_cut_into_pieces_anywhere(monkeypatch, size):
    monkeypatch.setattr(encoding, "BUFFER_BYTES", size)
    rows = [
        {"n": 12345.678e-9, "t": '😀β"\\' * n, "l": [True, None, {"a": -n}], "i": 10**n} for n in range(25)
    ]
    for content in (json.dumps({"all": rows}, indent=1), json.dumps(rows, ensure_ascii=False)):
        assert [row for _, row in read_objects(io.BytesIO(content.encode()), "a", ["all"])] == rows


def test_a_dataset_reads_a_file_again_when_other_columns_are_named(saved, tmp_path):
    path, dataset = saved("in/a.csv", "id;a;b\n1;Aspirin é;Migraine\n".encode("cp1252")), tmp_path / "out"

    def annotate(**options):
        report = jlink_fast.annotate_dump(path, dataset, keep_text=True, **options)
        jlink_fast.export(dataset, tmp_path / "out.bioc.json")
        return report.files, read_pairs(tmp_path / "out.bioc.json")

    assert annotate(text_column="a", encoding="cp1252") == (1, [("1", "Aspirin é")])
    assert annotate(text_column="a") == (0, [("1", "Aspirin é")])
    assert annotate(text_column="b", encoding="cp1252") == (1, [("1", "Migraine")])
