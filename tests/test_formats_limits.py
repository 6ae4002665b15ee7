import gzip
import io
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dumps import ASPIRIN, citation, save_file
from samples import read_pairs

import jlink_fast
from jlink_fast import JLinkError
from jlink_fast.formats.common import limits, xml_records
from jlink_fast.formats.documents.inputs import find_inputs, read_inputs, read_records


@pytest.mark.parametrize(
    ("name", "opening", "filler", "message"),
    [
        ("a.txt", "", "a", "the document is over the limit of 50 MB"),
        ("a.pubtator", "1|t|", "a", "line 1: the line is over the limit of 64 MB"),
        ("a.pubtator", "1|t|T\n1|a|\n", f"1\t{'x' * 97}\n", "the record is over the limit of 64 MB"),
        ("a.pubtator", "1|t|T\n", "\n", "a run of blank lines is over the limit"),
        ("a.xml", "<PubmedArticleSet>\n<PubmedArticle>", "a", "line 2: a record is over the limit of 64 MB"),
        ("a.xml", "<PubmedArticleSet><!--", "a", "a record is over the limit of 64 MB"),
        ("a.xml", "<PubmedArticleSet>", " ", "a record is over the limit of 64 MB"),
        ("a.xml", "<PubmedArticleSet>", "<a>", "nested over the limit of 256"),
        ("a.xml", "<?xml version='1.0'?>", " ", "no root element"),
        ("a.json", '{"documents": [{"text": "', "a", "a record is over the limit of 64 MB"),
        ("a.csv", "id,text\n1,", "a", "line 2: the line is over the limit of 64 MB"),
    ],
    ids=[
        "text",
        "line",
        "rows",
        "blanks",
        "record",
        "comment",
        "space",
        "nesting",
        "prologue",
        "json",
        "csv",
    ],
)
def test_a_gzip_bomb_is_refused_before_a_tenth_is_read(saved, name, opening, filler, message):
    megabyte = gzip.compress(filler.encode() * (10**6 // len(filler)))
    path, counts = saved(f"{name}.gz", gzip.compress(opening.encode()) + megabyte * 10_000), []
    with pytest.raises(JLinkError, match=message):
        list(read_inputs(find_inputs([path]), counts.append))
    assert sum(counts) < path.stat().st_size / 10


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1," + "," * 20_000, "line 2: the row is over the limit of 20,000 cells"),
        ("a.csv", "id,text\n1," + '"",' * 20_000, "line 2: the row is over the limit of 20,000 cells"),
        ("a.jsonl", '{"text": "A", "x": [' + "[]," * 100_000 + "[]]}", "a record is over the limit of 1 MB"),
        ("a.nxml", "<article>" + "<a/>" * 100_000 + "</article>", "record is over the limit of 1 MB"),
        ("a.xml", "<collection><document>" + "<a/>" * 100_000, "record is over the limit of 1 MB"),
        (
            "a.json",
            '{"id": 1, "passages": [{"offset": 40000000, "text": "A"}]}',
            "space between the passages",
        ),
        (
            "a.jsonl",
            json.dumps({"abstract_inverted_index": {"a" * 50_000: list(range(2000))}}),
            "the abstract is over the limit of 50 MB",
        ),
    ],
    ids=["cells", "quoted cells", "values", "article", "tags", "gap", "positions"],
)
def test_few_bytes_that_would_take_much_memory_are_refused(saved, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "RECORD_BYTES", 1_000_000)
    with pytest.raises(JLinkError, match=message):
        read_pairs(saved(name, content))


def test_a_parquet_value_is_not_copied_for_many_rows_at_once(tmp_path, monkeypatch):
    texts = pa.DictionaryArray.from_arrays([0] * 64, ["word " * 20_000])
    pq.write_table(pa.table({"text": texts}), path := tmp_path / "a.parquet", store_schema=False)
    monkeypatch.setattr(limits, "RECORD_BYTES", 150_000)
    before, records = pa.total_allocated_bytes(), read_records(*find_inputs([path]))
    assert len(next(records).text) == 100_000
    assert pa.total_allocated_bytes() - before < 1_000_000
    assert len(list(records)) == 63


def test_a_stray_cell_is_read_if_it_is_near_and_refused_if_it_is_far(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    book.active["C3"], book.active["C4"], book.active["AZ900"] = "text", "Gout", "x"
    book.save(path)
    assert read_pairs(path)[0] == ("a.xlsx:1", "Gout")
    book.active["XFD1048576"] = "x"
    book.save(path)
    with pytest.raises(
        JLinkError, match="sheet 'Sheet': it reaches to XFD1048576, over the limit of 2,000,080"
    ):
        read_pairs(path)


def open_document(*rows):
    """Each row is its count, and then the count and the text of each run of cells."""
    content = "".join(
        f'<table:table-row table:number-rows-repeated="{down}">'
        + "".join(
            f'<table:table-cell table:number-columns-repeated="{across}"'
            + (f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else "/>")
            for across, text in cells
        )
        + "</table:table-row>"
        for down, *cells in rows
    )
    with zipfile.ZipFile(stored := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x">'
            f'<table:table table:name="A">{content}</table:table></office:document-content>',
        )
    return stored.getvalue()


def test_an_open_document_sheet_is_measured_with_its_repeats(saved):
    table = [(1, (1, "text"), (16383, "")), (1, (1, "Gout")), (1_000_000, (16384, ""))]
    assert read_pairs(saved("a.ods", open_document(*table))) == [("a.ods:1", "Gout")]
    with pytest.raises(JLinkError, match="it reaches to AA1000003, over the limit"):
        read_pairs(saved("a.ods", open_document(*table, (1, (26, ""), (1, "x")))))
    with pytest.raises(JLinkError, match="the unpacked workbook is over the limit"):
        read_pairs(saved("a.ods", open_document(table[0], (1_000_000, (1, "word " * 500)))))


def test_an_entity_bomb_is_refused(saved):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    doctype = f'<!DOCTYPE x [<!ENTITY e0 "ha">{entities}]>'
    xml = f"{doctype}<PubmedArticleSet>{citation(1, '&e12;')}</PubmedArticleSet>"
    for encoding in ("utf-8", "utf-16"):
        with pytest.raises(JLinkError, match="declares XML entities"):
            list(jlink_fast.read(saved("a.xml", xml.encode(encoding)), format="pubmed"))


def test_nesting_up_to_the_limit_is_read(tmp_path):
    def nested(depth):
        inner = depth - 5  # the title is the fifth level
        return jlink_fast.read(save_file(tmp_path, 1, citation(1, "<i>" * inner + "deep" + "</i>" * inner)))

    assert next(nested(limits.NESTING))["text"].to_pylist() == ["deep"]
    with pytest.raises(JLinkError, match="line 2: elements are nested"):
        next(nested(limits.NESTING + 1))


def test_a_record_longer_than_many_blocks_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_records, "BLOCK_BYTES", 1000)
    [batch] = jlink_fast.read(save_file(tmp_path, 1, citation(1, "<i>ab</i>c" * 30_000)))
    assert batch["text"].to_pylist() == ["abc" * 30_000]


def test_a_document_of_over_ten_megabytes_is_annotated_to_its_end(tmp_path):
    text = f"{ASPIRIN}{' ' * 11_000_000}{ASPIRIN}"
    report = jlink_fast.annotate_dump(
        save_file(tmp_path, 1, citation(1, text)), tmp_path / "dataset", keep_text=True
    )
    assert (report.files, report.bad_records) == (1, [])
    assert pq.read_table(tmp_path / "dataset/mentions")["end_char"][-1].as_py() == len(text) - 1
