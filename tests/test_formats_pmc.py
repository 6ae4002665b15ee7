"""PMC and PubMed in the forms that they are served in."""

import gzip
import json

import pytest
from samples import package_bytes, read_pairs

import jlink_fast
from jlink_fast import JLinkError
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.formats.documents.inputs import find_inputs


def article(pmid, body="<p>Gout.</p>", attributes=""):
    meta = f'<article-meta><article-id pub-id-type="pmid">{pmid}</article-id></article-meta>'
    return f"<article{attributes}><front>{meta}</front><body>{body}</body></article>"


def harvested(*records):
    notes = '<OAI-PMH xmlns="urn:oai"><responseDate>1</responseDate><request>x</request>'
    listed = "".join(f"<record><header>h</header><metadata>{each}</metadata></record>" for each in records)
    return f"{notes}<ListRecords>{listed}<resumptionToken>t</resumptionToken></ListRecords></OAI-PMH>"


TWO = [("1", "Gout."), ("2", "Gout.")]
PACKAGE = {"PMC1/a.pdf": "%PDF-", "PMC1/a.nxml": article(1), "PMC1/s1.xml": "<?xml version='1.0'?><sbml/>"}
PACKAGE |= {"PMC1/s2.csv": "text\nPain", "PMC2.xml": article(2)}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", f"<articles>{article(1)}{article(2)}</articles>"),
        ("a.txt", harvested(article(1, attributes=' xmlns="urn:jats"'), article(2))),
        ("a.tar.gz", gzip.compress(package_bytes(PACKAGE))),
    ],
    ids=["Europe PMC", "OAI", "package"],
)
def test_wrapped_articles(saved, name, content):
    assert read_pairs(saved(name, content)) == TWO


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(package_bytes(PACKAGE))[:-4], "cut short"),
        (package_bytes(PACKAGE)[:2600], "cut short"),
        (package_bytes({"a.pdf": "%PDF-"}), "holds no article"),
        (package_bytes({"PMC1.xml": "", "a.nxml": article(1)}), "a.tgz/PMC1.xml, line 1"),
    ],
    ids=range(4),
)
def test_a_faulty_package_is_refused(saved, content, message):
    with pytest.raises(JLinkError, match=message):
        read_pairs(saved("a.tgz", content))


def test_an_error_in_a_set_is_named_and_costs_no_article(saved, caplog):
    content = (
        f'<pmc-articleset>{article(1)}\n<error id="5">Not available: 5</error>{article(2)}</pmc-articleset>'
    )
    assert read_pairs(saved("a.xml", content)) == TWO
    [warning] = caplog.messages
    assert "line 2" in warning
    assert "Not available: 5" in warning


def test_one_form_of_each_article_in_a_folder(saved, tmp_path):
    files = {
        "PMC1.1/PMC1.1.xml": article(1),
        "PMC1.1/PMC1.1.txt": "Gout.",
        "PMC1.1/PMC1.1.json": '{"title":"A"}',
    }
    files |= {"PMC1.1/figure.jpg": "\0", "b.nxml": article(2), "b.pdf": "%PDF-", "b.txt": "Gout."}
    files |= {"c/PMC3.json": '{"title":"A"}', "c/PMC3.txt": "Pain.", "c/notes.txt": "Mine."}
    for name, content in files.items():
        saved(name, content)
    assert read_pairs(tmp_path) == [*TWO, ("c/PMC3.txt", "Pain."), ("c/notes.txt", "Mine.")]


def test_an_article_in_two_versions_counts_once_as_the_newer(saved, tmp_path):
    old = saved("PMC1.9/PMC1.9.xml", article(1, "<p>Old.</p>"))
    new = saved("PMC1.10/PMC1.10.xml", article(1))
    saved("PMC1.9/PMC1.9.txt", "Old.")
    saved("PMC2.1/a.nxml", article(2, "<p>Old.</p>"))
    saved("later/PMC2.2.xml", article(2))
    assert read_pairs(tmp_path) == TWO
    assert [file.path for file in find_inputs([new.parent, old])] == [new]


@pytest.mark.parametrize(
    ("body", "marked"),
    [
        ('<p>gout<xref ref-type="fn">a</xref> or pain<sup>3,4</sup>.</p>', "gout|a| or pain|3,4|."),
        (
            "<p>Ca<sup>2+</sup>, cm<sup>2</sup>, Ser<sup>473</sup>, cyclin<sup>a</sup></p>",
            "Ca2+, cm2, Ser473, cyclina",
        ),
        ("<p>A</p><tr>\n<td> Heart </td><td/><td>failure<sup>b</sup></td></tr>", "A\n|Heart| failure|b|"),
    ],
)
def test_breaks_are_marked_beside_the_text(saved, body, marked):
    [batch] = jlink_fast.read(saved("a.nxml", article(1, body)))
    [document] = batch.to_pylist()
    characters = list(document["text"])
    for label in reversed(document["labels"]):
        characters[label["start_char"] : label["end_char"]] = "|"
    assert "".join(characters) == marked


def test_no_mention_crosses_a_cell_or_hides_behind_a_mark(saved):
    cells = ["Heart", "Failure", "Lung", "Cancer", 'Hypertension<xref ref-type="table-fn">a</xref>']
    body = f"<p>Naïve patients took cisplatin<sup>12</sup>.</p><tr><td>{'</td><td>'.join(cells)}</td></tr>"
    [documents] = jlink_fast.read(
        saved("a.xml", f"<articles>{article(1, body)}{article(2, body)}</articles>")
    )
    [mentions] = jlink_fast.load().pipe(documents)
    text = documents["text"][0].as_py()
    found = [text[row["start_char"] : row["end_char"]] for row in mentions.to_pylist()]
    assert found == mentions["text"].to_pylist() == ["cisplatin", "Cancer", "Hypertension"] * 2


@pytest.mark.parametrize(("stated", "doc_id"), [("77", "PMC77"), ("unknown", "PMC77"), ("own", "own")])
def test_a_pmc_number_does_not_pass_for_a_pmid(saved, stated, doc_id):
    passage = {"offset": 0, "text": "Gout", "infons": {"article-id_pmc": "77"}}
    assert read_pairs(saved("a.json", json.dumps({"id": stated, "passages": [passage]}))) == [
        (doc_id, "Gout")
    ]


def test_passages_that_overlap_a_little_lose_nothing(saved, caplog):
    def passage(offset, text):
        location = {"offset": offset, "length": 4}
        annotation = {"text": text[:4], "infons": {"type": "Disease"}, "locations": [location]}
        return {"offset": offset, "text": text, "annotations": [annotation]}

    passages = [
        passage(0, "Gout, TNF-alpha."),
        passage(13, "Pain."),
        passage(19, "Acne."),
        passage(30, "Rash"),
    ]
    path = saved("a.json", json.dumps({"id": 1, "passages": passages}))
    assert read_pairs(path) == [("1", "Gout, TNF-alpha. Pain. Acne.  Rash")]
    assert "overlap by a few characters" in caplog.text
    [document] = read_corpus(path)
    assert [annotation.start_char for annotation in document.annotations] == [0, 17, 23, 30]


def other_abstract(language, text):
    return f'<OtherAbstract Language="{language}"><AbstractText>{text}</AbstractText></OtherAbstract>'


@pytest.mark.parametrize(
    "content",
    [
        "<PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>Gout</ArticleTitle></Article>"
        f"{other_abstract('fre', 'Mal.')}{other_abstract('eng', 'Pain.')}</MedlineCitation></PubmedArticle>",
        "<BookDocument><PMID>1</PMID><Book><BookTitle>Gout</BookTitle></Book>"
        "<Abstract><AbstractText>Pain.</AbstractText></Abstract></BookDocument>",
        "PMID- 1\nTI  - Gout\nOAB - Mal.\nOABL- fre\nOAB - Pain.\nOABL- eng\n",
        "PMID- 1\nBTI - Gout\nAB  - Pain.\n",
        "PMID- 1\nTI  - Gout\nBTI - Diseases\nAB  - Pain.\nOAB - Simply, pain.\n",
    ],
)
def test_a_books_title_and_another_abstract_serve_where_there_is_none(saved, content):
    assert read_pairs(saved("a.txt", content)) == [("1", "Gout Pain.")]
