"""A row for each document: from files, from Python and from a dataset."""

import datetime as dt
import io
import json
import sys

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dumps import ASPIRIN, CISPLATIN, NOTHING, citation, deletion, save_file

import jlink_fast
from jlink_fast.formats.documents import with_columns

CONCEPTS = [f"{kind}_{part}" for kind in ("disease", "chemical", "gene") for part in ("names", "ids")]
DOI = "10.1000/a(1)"
CITATIONS = {
    "a.xml": "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article><Journal>"
    "<JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue><Title>Gut</Title></Journal>"
    "<ArticleTitle>Pain.</ArticleTitle></Article></MedlineCitation><PubmedData><ArticleIdList>"
    f'<ArticleId IdType="doi">{DOI}</ArticleId></ArticleIdList>'
    "</PubmedData></PubmedArticle></PubmedArticleSet>",
    "a.nbib": f"PMID- 7\nDP  - 2020\nTI  - Pain.\nAB  - A.\nJT  - Gut\nAID - S1 [pii]\nAID - {DOI} [doi]\n",
    "a.ris": f"TY  - JOUR\nTI  - Pain.\nT2  - Gut\nPY  - 2020\nPM  - 7\nDO  - doi.org/{DOI}\nER  - \n",
    "a.ciw": f"FN Web\nVR 1.0\nPT J\nTI Pain.\nSO Gut\nPY 2020\nDI {DOI}\nPM 7\nER\nEF\n",
    "a.txt": f"1. Gut. 2020 Jan;1(1):1-9.\n\nPain.\n\nDoe AR.\n\nDOI: {DOI}\nPMID: 7\n",
    "a.nxml": "<article><front><journal-meta><journal-title-group><journal-title>Gut</journal-title>"
    '</journal-title-group></journal-meta><article-meta><article-id pub-id-type="pmid">7</article-id>'
    f'<article-id pub-id-type="doi">{DOI}</article-id><title-group><article-title>Pain.</article-title>'
    "</title-group><pub-date><year>2020</year></pub-date></article-meta></front></article>",
    "a.json": '{"id": "7", "passages": [{"offset": 0, "text": "Pain.", "infons": '
    f'{{"type": "title", "journal": "Gut; 2020 Jan; 1(1). doi:{DOI}"}}}}]}}',
    "full.json": '{"id": "7", "journal": "Gut", "passages": [{"offset": 0, "text": "Pain.", "infons": '
    f'{{"type": "front", "year": "2020", "article-id_doi": "{DOI}"}}}}]}}',
}


@pytest.fixture
def rows_of(command, world_model, world_annotator, monkeypatch):
    """The command's table for some files. For one file, Python and a pipe must agree with it."""
    monkeypatch.setattr(with_columns, "BATCH_DOCUMENTS", 2)

    def run(*paths, piped=False):
        def table_of(*sources):
            arguments = "--per-document", "--model", world_model, "-o", "rows.parquet"
            status, _, message = command("annotate", *sources, *arguments)
            assert status == 0, message
            return pq.read_table("rows.parquet")

        table = table_of(*paths)
        if len(paths) == 1:
            assert world_annotator.per_document(jlink_fast.read(paths[0])) == table
        if piped:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(paths[0].read_bytes())))
            assert table_of("-") == table
        assert table.column_names[-6:] == CONCEPTS
        return table.drop_columns(CONCEPTS)

    return run


def test_concepts_are_distinct_and_linked_and_the_most_mentioned_come_first(world_annotator):
    texts = [f"{ASPIRIN} {CISPLATIN} {CISPLATIN}", None, f"{CISPLATIN} {ASPIRIN}", NOTHING]
    rows = world_annotator.per_document(zip("aabc", texts, strict=True)).to_pydict()
    assert list(rows) == ["doc_id", *CONCEPTS]
    assert rows["doc_id"] == list("aabc")
    assert rows["chemical_names"] == [["Cisplatin", "Aspirin"], [], ["Cisplatin", "Aspirin"], []]
    assert rows["disease_ids"][0] == ["MESH:D010146", "MESH:D008881"]
    assert world_annotator.per_document([]).column_names == list(rows)


def test_there_are_columns_for_the_wanted_types(wide_model):
    annotator = jlink_fast.load(wide_model, types=["CellLine"])
    assert annotator.per_document("a").column_names == ["doc_id", "cell_line_names", "cell_line_ids"]


@pytest.mark.parametrize("name", CITATIONS)
def test_a_citation_has_its_title_year_journal_and_doi(rows_of, saved, name):
    assert rows_of(saved(name, CITATIONS[name]), piped=True).to_pylist() == [
        {"doc_id": "7", "title": "Pain.", "year": 2020, "journal": "Gut", "doi": DOI}
    ]


def test_csv_keeps_its_cells_and_has_numbers_only_where_no_spelling_is_lost(
    rows_of, saved, command, world_model
):
    lines = [
        ',title,code,change,id,"a, b",code,',
        f"0,{ASPIRIN},007,-1.5,1, x ,250.00,",
        f"1,{NOTHING},12,2,2,,-1.50,",
        "2,,13,,NA,SEPT2,1,",
    ]
    path = saved("a.csv", "\n".join(lines))
    assert rows_of(path, piped=True).to_pydict() == {
        "Unnamed: 0": [0, 1, 2],
        "title": [ASPIRIN, NOTHING, None],
        "code": ["007", "12", "13"],
        "change": [-1.5, 2, None],
        "id": ["1", "2", "NA"],
        "a, b": [" x ", None, "SEPT2"],
        "code.1": ["250.00", "-1.50", "1"],
    }
    written = command("annotate", path, "--per-document", "--model", world_model, "--to", "csv")[
        1
    ].splitlines()
    assert written[1] == lines[1] + "Migraine,MESH:D008881,Aspirin,MESH:D001241,,"
    assert written[2:] == [line + "," * 5 for line in lines[2:]]
    assert rows_of(saved("a.csv", "id,text\n")).column_names == ["id", "text"]


def test_a_workbook_keeps_its_types_into_a_workbook(rows_of, command, world_model, tmp_path):
    days = [dt.datetime(2020, 1, 2), dt.datetime(2020, 1, 3), dt.datetime(2020, 1, 4, 5)]
    columns = {
        "PMID": [1, 2, 3],
        "Title": [f"{ASPIRIN} {CISPLATIN}", NOTHING, NOTHING],
        "Code": ["12", "13", "14"],
        "Dose": [1, 2, 2.5],
        "Seen": days,
        "Read": [True, None, False],
    }
    pd.DataFrame(columns).to_excel(tmp_path / "a.xlsx", index=False, startcol=1)
    assert rows_of(tmp_path / "a.xlsx").to_pydict() == columns
    assert command("annotate", "a.xlsx", "--per-document", "--model", world_model, "-o", "b.xlsx")[0] == 0
    back = {name: cells for name, *cells in zip(*openpyxl.load_workbook("b.xlsx").active.values, strict=True)}
    assert back.items() >= (columns | {"disease_names": ["Migraine|Pain", None, None]}).items()


def test_json_lines_keep_late_keys_and_nested_values(rows_of, saved):
    rows = [{"text": "a", "n": 1, "by": {"a": 1}, "odd": 1, "none": {}}] * 2
    rows += [{"text": "b", "n": 0.5, "by": {"b": ["x"]}, "odd": [True], "late": True}]
    assert rows_of(saved("a.jsonl", "\n".join(map(json.dumps, rows)))).slice(1).to_pydict() == {
        "text": ["a", "b"],
        "n": [1, 0.5],
        "by": [{"a": 1, "b": None}, {"a": None, "b": ["x"]}],
        "odd": ["1", "true"],
        "none": ["{}", None],
        "late": [None, True],
    }


def test_parquet_keeps_its_schema_and_several_inputs_share_their_columns(rows_of, saved, tmp_path):
    table = pa.table({"text": ["a"] * 5, "year": pa.array(range(5), pa.int8()), "tags": [[1]] * 5})
    table = table.append_column("arm", pa.array("ababa").dictionary_encode())
    pq.write_table(table, path := tmp_path / "a.parquet", row_group_size=3)
    assert (rows_of(path).schema, rows_of(path).to_pylist()) == (pq.read_schema(path), table.to_pylist())
    both = rows_of(saved("b.csv", "title,year\nPain.,1999\n"), path, saved("a.nbib", CITATIONS["a.nbib"]))
    assert both.column_names == ["title", "year", "text", "tags", "arm", "doc_id", "journal", "doi"]
    assert both["year"].to_pylist() == [1999, *range(5), 2020]


def test_a_dataset_gives_its_current_citations(command, world_model, world_annotator, tmp_path):
    save_file(tmp_path / "dump", 1, citation(1), citation(2), citation(3, NOTHING))
    save_file(tmp_path / "dump", 2, citation(1, CISPLATIN, year=2021), deletion(2))
    (tmp_path / "dump/z.xml").write_text(CITATIONS["a.xml"])
    assert command("annotate", "dump", "-o", "dataset/", "--model", world_model)[0] == 0
    status, out, _ = command("export", "dataset", "--per-document", "--columns", "year,source_file")
    rows = pd.read_csv(io.StringIO(out), sep="\t", dtype=str).fillna("")
    assert status == 0
    assert list(rows) == ["doc_id", "title", "year", "journal", "doi", "source_file", *CONCEPTS]
    assert sorted(rows.iloc[:, :5].values.tolist()) == [
        ["1", CISPLATIN, "2021", "", ""],
        ["3", NOTHING, "2020", "", ""],
        ["7", "Pain.", "2020", "Gut", DOI],
    ]
    assert jlink_fast.export("dataset", "a.parquet", per_document=True, under=["MESH:D002945"]) == (3, 3)
    narrowed = pq.read_table("a.parquet").sort_by("doc_id").to_pydict()
    assert (narrowed["chemical_names"], narrowed["disease_ids"]) == ([["Cisplatin"], [], []], [[]] * 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["annotate", "a.csv", "-o", "a.html"], "holds only mentions"),
        (["annotate", "a.csv", "-o", "dataset/"], "to 'export' afterwards"),
        (["annotate", "a.csv", "--columns", "sentence"], "only a table of mentions"),
        (["annotate", "a.csv"], "a column 'gene_ids' already"),
        (["export", "dataset", "--counts"], "choose one"),
    ],
)
def test_wrong_usage(command, saved, world_model, arguments, message):
    saved("a.csv", "text,gene_ids\na,b\n")
    model = ["--model", world_model] * (arguments[0] == "annotate")
    status, out, messages = command(*arguments, *model, "--per-document")
    assert (status, out) == (2, "") and message in messages


def test_write_takes_any_table(world_annotator, tmp_path):
    rows = world_annotator.per_document(pd.DataFrame({"n": [5], "text": [f"{ASPIRIN} {CISPLATIN}"]}))
    for table in (rows, rows.to_batches(), rows.to_pandas()):
        jlink_fast.write(table, tmp_path / "a.xlsx")
        back = pd.read_excel(tmp_path / "a.xlsx", engine="openpyxl")
        assert back[["n", "chemical_names"]].values.tolist() == [[5, "Aspirin|Cisplatin"]]
