"""What literature databases export: RIS, Web of Science, PubMed's text, workbooks and search results."""

import csv
import gzip
import io
import json

import pytest
from samples import ABSTRACTS, DOCUMENTS, RIS, ROWS, WOS, WOS_TABS, read_pairs, workbook_bytes

import jlink_fast
from jlink_fast import JLinkError
from jlink_fast.formats.common import limits


def positions(text):
    words = text.split()
    return {word: [n for n, each in enumerate(words) if each == word] for word in sorted(words)} or None


def table(header, first_cell, pmid="{}"):
    rows = [[first_cell, row["Title"], row["Abstract"], pmid.format(row["PMID"])] for row in ROWS]
    csv.writer(written := io.StringIO(), lineterminator="\n").writerows(rows)
    return f"{header}\n{written.getvalue()}"


WORKS = [
    {"id": "https://openalex.org/W1", "pmid": row["PMID"], "display_name": row["Title"]}
    | {"abstract_inverted_index": positions(row["Abstract"])}
    for row in ROWS
]
RESULTS = [{"pmid": row["PMID"], "title": row["Title"], "abstractText": row["Abstract"]} for row in ROWS]
SHEET = [["My search"], [], ["Pubmed Id", "Article Title", "Abstract"]]
SHEET += [[int(row["PMID"]), row["Title"], row["Abstract"]] for row in ROWS]
EXPORTS = {
    "a.ris": RIS,
    "ovid.txt": "1. \n"
    + RIS.replace("\n\n", "\n\nLink to the full text: x\n\n2. \n").replace("AB  -", "N2  -"),
    "pasted.ris": RIS.replace("AB  - ", "AB\xa0\xa0–\xa0"),
    "wos.txt": WOS,
    "tabs.txt": WOS_TABS,
    "abstracts.txt": ABSTRACTS,
    "europe.json": json.dumps({"hitCount": 2, "resultList": {"result": RESULTS}}),
    "works.json": json.dumps({"meta": {"count": 2}, "results": WORKS, "group_by": []}),
    "works.jsonl": "\n".join(map(json.dumps, WORKS)),
    "cochrane.csv": table("CENTRAL ID,Title,Abstract,PubMed ID", "CN-1", pmid="PUBMED {},EMBASE 7"),
    "embase.csv": "SEARCH QUERY,pain\n\n" + table("PUI,Title,Abstract,Medline PMID", "L1"),
    "refworks.csv": table("Title Secondary,Title Primary,Abstract,PMID", "J Pain"),
    "ovid.csv": table("ORN,TI,AB,UI", "1", pmid="{}.0"),
    "ovid embase.csv": table("UI,TI,AB,PM", "7", pmid="{0} [https://www.ncbi.nlm.nih.gov/pubmed/?term={0}]"),
    "a.xlsx": workbook_bytes(Papers=SHEET),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_documents_and_mentions(saved, world_annotator, name, caplog):
    content = EXPORTS[name]
    windows = content if isinstance(content, bytes) else content.replace("\n", "\r\n").encode("utf-8-sig")
    for path in (saved(name, content), saved("no name", gzip.compress(windows))):
        assert read_pairs(path) == DOCUMENTS
    [mentions] = world_annotator.pipe(jlink_fast.read(path))
    assert len(mentions) > 1
    assert [mentions] == list(world_annotator.pipe(DOCUMENTS))
    assert not caplog.messages


@pytest.mark.parametrize("content", [RIS, WOS, ABSTRACTS.replace("\n2. ", "\n7. ")])
def test_joined_exports_are_all_read(saved, content):
    assert read_pairs(saved("a.txt", content * 2)) == DOCUMENTS * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RIS.replace("ER  -\n", "", 1), "line 1: the record has no 'ER'"),
        (RIS.removesuffix("ER  -\n"), "line 10: the record is cut short"),
        (RIS.replace("\nTY  - JOUR", ""), "line 10: a field outside any record"),
        (RIS.replace("AB  -", "   AB  -"), "line 5: a tag does not start its line"),
        (WOS.partition("PM 12")[0], "line 14: the record is cut short"),
        (ABSTRACTS.replace("PMID: 11 [Indexed for MEDLINE]", ""), "line 2: the record has no 'PMID:'"),
        (ABSTRACTS.removesuffix("PMID: 12\n"), "cut short, with no 'PMID:'"),
        (ABSTRACTS.replace("\n\n", "\n"), "PMID 11 is not laid out"),
        (
            "@ARTICLE{Doe2020,\nauthor={Doe, A.},\n}",
            "BibTeX is not read; export the references as RIS or CSV",
        ),
        ("%0 Journal Article\n%T Gout\n", "EndNote's tagged format is not read"),
        ("RT Journal Article\nID 1\nT1 Gout\n", "RefWorks' tagged format is not read; export .* RIS"),
        (
            "Search Strategy:\n1 gout\n\n<1>\nUnique Identifier\n  5\nTitle\n  Gout\n",
            "Ovid's text is not read",
        ),
        ("<1>\nVN  - Ovid Technologies\nUI  - 5\nTI  - Gout\n", "Ovid's text is not read"),
        ("RECORD 1\nTITLE\n  Gout\n", "Embase's text is not read"),
        ("Record #1 of 3\nTI: Gout\nAB: Pain.\n", "Cochrane Library's text is not read"),
        ('"TITLE","Gout"\n"ABSTRACT","Pain."\n', "line 2: each row is one field.*fields by column"),
        (workbook_bytes(A=[["TITLE", "Gout"], ["SOURCE", "J Pain"]]), "row 2: each row is one field"),
        (WOS.replace("\n", "\r"), "lines end in CR alone"),
        (workbook_bytes(Empty=[]), "the workbook is empty"),
        (workbook_bytes(Notes=[["a", "b"], [1, 2]]), "sheet 'Notes', row 1: no column is plainly the text"),
        (workbook_bytes(Papers=SHEET)[:-40], "not a whole workbook"),
    ],
    ids=range(21),
)
def test_a_damaged_export_is_refused_by_its_cause(saved, content, message):
    with pytest.raises(JLinkError, match=message):
        read_pairs(saved("a.txt", content))


@pytest.mark.parametrize(
    ("fields", "doc_id"),
    [
        ("DB  - Embase\nDB  - Medline\nC5  - 5\nAN  - 2029880245", "5"),
        ("DB  - Scopus\nC2  - 5", "5"),
        ("DB  - Ovid MEDLINE(R)\nID  - 5", "5"),
        ("ID  - 77\nUR  - https://pubmed.ncbi.nlm.nih.gov/5/", "5"),
        ("DB  - Embase\nAN  - 2029880245\nDO  - 10.1/a", "10.1/a"),
        ("DB  - ERIC\nID  - EJ1", "EJ1"),
        ("ID  - 77", "a.ris:1"),
        ("DB  - Ovid MEDLINE(R)\nDO  - 10.1/a\nID  - 77", "10.1/a"),
        ("ID  - 77\nDB  - PubMed", "a.ris:1"),
        ("AN  - 5\nDB  - Medline\nDO  - 10.1/a\nID  - 77", "5"),
        ("AN  - 5\nDO  - 10.1/a\nDP  - NLM", "5"),
        ("AN  - 77\nDO  - 10.1/a", "10.1/a"),
        ("AN  - 77\nDB  - PubMed Central", "a.ris:1"),
    ],
)
def test_only_a_pmid_is_a_bare_number_in_ris(saved, fields, doc_id):
    assert read_pairs(saved("a.ris", f"TY  - JOUR\nTI  - Gout\n{fields}\nER  -\n")) == [(doc_id, "Gout")]


def test_another_number_does_not_pass_for_a_tables_pmid(saved):
    assert read_pairs(saved("a.csv", "id,pmid,text\n2,1,A\n1,,B\n")) == [("1", "A"), ("id:1", "B")]


def test_a_line_of_an_abstract_may_look_like_a_tag(saved):
    content = "TY  - JOUR\nAB  - Gout.\nMR - images were clear.\nPD - none.\nAD  - Cancer Centre\nER -\n"
    assert read_pairs(saved("a.ris", content)) == [("a.ris:1", "Gout. MR - images were clear. PD - none.")]
    assert read_pairs(saved("a.ris", RIS.replace("  -", " -"))) == DOCUMENTS


@pytest.mark.parametrize(
    ("paragraphs", "abstract"),
    [
        ("Colchicine helped.", " Colchicine helped."),
        ("Colchicine eased MS.\n\n© A Press.", " Colchicine eased MS."),
        ("AIM: TP53.\n\nRESULTS: None.", " AIM: TP53. RESULTS: None."),
        ("Groupe d'étude de la goutte.\n\nIt hurt.", " It hurt."),
        ("van der Doe AB; on behalf of the trial group.", ""),
        ("Centers for Disease Control (CDC).", ""),
    ],
)
def test_a_record_may_lack_its_authors_or_its_abstract(saved, paragraphs, abstract):
    content = f"1. J Pain. 2020;1:1.\n\nGout.\n\n{paragraphs}\n\nPMID: 1\n"
    assert read_pairs(saved("a.txt", content)) == [("1", f"Gout.{abstract}")]


def test_web_of_science_quotes_nothing(saved):
    content = 'PT\tTI\tAB\tUT\nJ\t"Gout\tA.\tW:1\nJ\t"Rich" gout\tB."\tW:2\n'
    assert read_pairs(saved("a.txt", content)) == [("W:1", '"Gout A.'), ("W:2", '"Rich" gout B."')]


def test_labels_books_and_retractions_in_pubmeds_text(saved):
    content = (
        "1. RETRACTED ARTICLE\n\nJ Pain. 2020;1:1.\n\n[Gout].\n\n[Article in German]\n\nDoe A.\n\n"
        "AIM: To treat\nCOPD: a test.\nMAIN RESULTS: None.\n\nPublisher: Gicht.\n\nPMID: 1\n\n\n"
        "2. Managing Asthma [Internet].\n\nDoe A.\n\nTestville (MD): A Press; 2011 Jun.\n\n"
        "A guide.\n\nPMID: 2\n"
    )
    [batch] = jlink_fast.read(saved("a.txt", content))
    first, second = batch.to_pylist()
    assert first["text"] == "[Gout]. AIM: To treat COPD: a test. MAIN RESULTS: None."
    assert [first["text"][slice(*label.values())] for label in first["labels"]] == ["AIM:", "MAIN RESULTS:"]
    assert second["text"] == "Managing Asthma [Internet]. A guide."


def test_europe_pmcs_markup_is_no_text(saved):
    result = {
        "id": "PPR1",
        "title": "&lt;i&gt;TP53&lt;/i&gt;",
        "abstractText": "<h4>Aim</h4>CO<sub>2</sub>, p<0.1 or >2",
    }
    [batch] = jlink_fast.read(saved("a.json", json.dumps({"resultList": {"result": [result]}})))
    assert batch["text"].to_pylist() == ["TP53 Aim: CO2, p<0.1 or >2"]
    assert batch["labels"].to_pylist() == [[{"start_char": 5, "end_char": 9}]]


@pytest.mark.parametrize("missing", ["", "NA", "NaN", "#N/A", "#DIV/0!", "inf", "0"])
def test_a_row_without_a_pmid_has_the_next_id_or_its_number(saved, caplog, missing):
    content = (
        f"Title,Abstract,PubMed ID,EID\nA,a,1,e1\nB,NA,{missing},e2\nC,[No abstract available],{missing},\n"
    )
    assert read_pairs(saved("a.csv", content)) == [("1", "A a"), ("e2", "B"), ("a.csv:3", "C")]
    [notice] = caplog.messages
    assert "records without 'PubMed ID': 2 of 3" in notice


@pytest.mark.parametrize(
    ("name", "content", "notice"),
    [
        ("a.csv", "Title,Abstract (English)\nA,a\n", "'Abstract (English)' is not read"),
        ("a.csv", "id,text\n1,\n", "no record has any text"),
        ("a.csv", "PMID,Title\n1,A\n", "only titles are read"),
        ("a.ris", "TY  - JOUR\nTI  - A\nAN  - 1\nER  -\n", "only titles are read"),
        ("a.txt", "1. J Pain. 2020;1:1.\n\nA\n\nDoe A.\n\nPMID: 1\n", "only titles are read"),
        ("a.xlsx", workbook_bytes(Notes=[["x"]], Papers=SHEET), "sheet 'Notes'"),
        ("a.csv", "Title (English),Abstract\nA,a\n", "'Title (English)' is not read"),
        ("a.txt", "Title\n  Gout\nAbstract\n  Pain.\n\n" * 3, "looks like a list of records"),
        ("a.txt", "1: Doe A. Gout. J Pain. 2020. PMID: 1.\n\n" * 3, "looks like a list of records"),
        ("a.txt", "1\tGout\tPain.\n" * 3, "looks like a list of records"),
    ],
    ids=range(10),
)
def test_what_is_not_read_is_said(saved, caplog, name, content, notice):
    assert read_pairs(saved(name, content))
    [said] = caplog.messages
    assert notice in said


def test_prose_that_quotes_a_record_is_one_document(saved, caplog):
    prose = "1. Methods\n\nWe read PMID: 5 and others.\n\n@article{a,\n title={A}}\n\nTitle: none."
    assert read_pairs(saved("a.txt", prose)) == [("a.txt", prose)]
    assert not caplog.messages


def test_a_workbook_is_measured_before_it_is_unpacked(saved, monkeypatch):
    content = workbook_bytes(Papers=[["text"], *[["pain " * 500]] * 2, *[[1]] * 2000])
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", len(content) + 1)
    with pytest.raises(JLinkError, match="the unpacked workbook is over the limit"):
        read_pairs(saved("a.xlsx", content))


@pytest.mark.parametrize("cell", ['="Go"&"ut"', "#NAME?"])
def test_a_formula_without_a_value_is_named_if_its_column_is_read(saved, cell):
    path = saved("a.xlsx", workbook_bytes(A=[[None, "id", "text", "link"], [None, 1, "Pain", cell]]))
    assert read_pairs(path) == [("1", "Pain")]
    with pytest.raises(
        JLinkError, match="sheet 'A', cell D2: its formula has failed or was never calculated"
    ):
        read_pairs(path, text_column="link")


def test_real_exports_have_their_published_counts(data_dir):
    folder = data_dir.parent / "inputs" / "real"
    if not folder.is_dir():
        pytest.skip("needs the real exports beside JLINK_DATA")
    with (folder / "SOURCES.tsv").open() as sources:
        counts = {row["file"]: int(row["documents"]) for row in csv.DictReader(sources, delimiter="\t")}
    readable = {name: count for name, count in counts.items() if not name.endswith(".bib")}
    assert {name: len(dict(read_pairs(folder / name))) for name in readable} == readable
