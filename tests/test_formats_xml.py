"""The streaming PubMed reader against a whole parse by lxml."""

import gzip
import io
import random

import pytest
from fuzz_skim import one_by_one
from lxml import etree
from twins.pubmed import whole_parse

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import limits, xml_records
from jlink_fast.formats.common.document import BadRecord
from jlink_fast.formats.documents import pubmed


def read(data):
    return one_by_one(pubmed.read_records(io.BytesIO(data), "a.xml"))


def odd_xml(pick):
    """Well-formed, and written in every way that might mislead a search for bytes."""
    decoy = "</PubmedArticle><PMID>9</PMID><Abstract><AbstractText>no</AbstractText>"
    unseen = ["", "", "\r\n  ", f"<!--{decoy}<![CDATA[-->", f"<?pi {decoy}<!--?>"]
    words = [
        *unseen,
        *("word ", "é", "\u00a0", "/>", "a>b", "&lt;i&gt;", "&amp;amp;", "&#x1D6FD;", "&#13;", "\r", "'\""),
        *("<i>x</i>", "<br/>", "<m:mi a='/>'>y</m:mi>", "<AbstractText>inner</AbstractText>"),
        f"<![CDATA[{decoy}<!-- &amp;]]>",
    ]

    def element(name, *children, attributes=""):
        attributes += pick.choice(["", "", ' x="/>"', " y='>\"'", "\n", ' z="/"'])
        if not any(children) and pick.random() < 0.5:
            return f"<{name}{attributes}/>"
        return (
            f"<{name}{attributes}>{''.join(children)}{pick.choice(unseen)}</{name}{pick.choice(['', ' '])}>"
        )

    def text():
        return "".join(pick.choices(words, k=pick.randrange(5)))

    def shuffled(*children):
        return pick.sample(children, len(children))

    def pmid():
        return element("PMID", f" {pick.randrange(99)}", attributes=pick.choice(["", " Version = '2'"]))

    def abstract(name="Abstract"):
        labels = [
            "",
            ' Label="AIM"',
            " Label='A&amp;B\n&#10;é>'",
            ' Label="UNLABELLED"',
            ' Label=" "',
            ' m:Label="no"',
        ]
        return element(
            name, *(element("AbstractText", text(), attributes=each) for each in pick.sample(labels, 3))
        )

    def content(path):
        date = pick.choice([element("Year", "1999"), element("MedlineDate", "Winter 2001-2002"), ""])
        for name in reversed(path.split("/")):
            date = element(name, date)
        decoys = element("ArticleTitles", element("ArticleTitle", "no"), abstract(), element("Year", "1066"))
        return pick.sample(
            [element("ArticleTitle", text()), abstract(), abstract(), date, decoys], pick.randrange(6)
        )

    def record():
        article = element("Article", *content("Journal/JournalIssue/PubDate"))
        nested = element("Cites", pmid(), element("PubmedArticle", pmid()))
        medline = element("MedlineCitation", *shuffled(pmid(), article, abstract("OtherAbstract"), nested))
        book = element("BookDocument", *shuffled(pmid(), *content("Book/PubDate")))
        deletions = element("DeleteCitation", *(pmid() for _ in range(pick.randrange(3))))
        return pick.choice(
            [element("PubmedArticle", medline), medline, element("PubmedBookArticle", book), book, deletions]
        )

    records = (pick.choice(unseen) + record() for _ in range(pick.randrange(8)))
    doctype = pick.choice(
        ["", "<!DOCTYPE PubmedArticleSet\nPUBLIC '-//A//B' \"a[>.dtd\">", "<!DOCTYPE x []>"]
    )
    root = element("PubmedArticleSet", *records, attributes=' xmlns:m="urn:m"')
    return pick.choice(unseen) + doctype + pick.choice(unseen) + root + pick.choice(unseen)


@pytest.fixture
def cut_anywhere(monkeypatch):
    def set_sizes(pick):
        monkeypatch.setattr(pubmed, "_MIN_BYTES_TO_SKIM", pick.choice([0, 1 << 20]))
        monkeypatch.setattr(xml_records, "_OPENING_BYTES", pick.randrange(800, 1000))
        monkeypatch.setattr(xml_records, "BLOCK_BYTES", pick.choice([1, 50, 3000, 1 << 20]))

    return set_sizes


def test_odd_layouts_and_encodings_equal_a_whole_parse(cut_anywhere):
    pick, count = random.Random(1), 0
    for _ in range(300):
        cut_anywhere(pick)
        encoding = pick.choice(["UTF-8", "UTF-8", "ISO-8859-1", "UTF-16"])
        data = f"<?xml version='1.0' encoding='{encoding}'?>{odd_xml(pick)}".encode(encoding)
        expected = whole_parse(data)
        assert read(data) == expected
        count += len(expected)
    assert count > 500


def test_damage_anywhere_is_refused_or_read_as_lxml_reads_it(cut_anywhere):
    pick, refused, accepted = random.Random(2), 0, 0
    for _ in range(600):
        cut_anywhere(pick)
        data = bytearray(odd_xml(pick).encode())
        at = pick.randrange(data.index(b"xmlns"), len(data))
        data[at : at + pick.randrange(3)] = pick.choice(
            [b"", b"<", b">", b"/", b"&", b'"', b"\0", b"\xff", b"x"]
        )
        try:
            etree.fromstring(bytes(data))
        except etree.XMLSyntaxError:
            with pytest.raises(JLinkError, match=r"^a\.xml"):
                read(bytes(data))
            refused += 1
        else:
            if not any(isinstance(record, BadRecord) for record in read(bytes(data))):
                assert read(bytes(data)) == whole_parse(bytes(data))
                accepted += 1
    assert min(refused, accepted) > 100


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("<PubmedArticle><Unused><a></b></Unused></PubmedArticle>", "the XML is malformed"),
        ("<PubmedArticle><Unused></PubmedArticle>", "the XML is malformed"),
        ("</PubmedArticle>", "the XML is malformed"),
        ("<PubmedArticle><Unused a='&nbsp;'/></PubmedArticle>", "the entity &nbsp;"),
        ("<PubmedArticle/>", "a record lacks its PMID"),
        ("<BookDocument><PMID>1</PMID><PMID>2</PMID></BookDocument>", "a record has more than one"),
        ("<DeleteCitation><PMID Version='x'>1</PMID></DeleteCitation>", "PMID '1' has the Version 'x'"),
        ("<DeleteCitation><Id>1</Id></DeleteCitation>", "<Id> is no PMID"),
    ],
)
def test_a_fault_far_into_a_file_has_its_line(monkeypatch, fault, message):
    monkeypatch.setattr(xml_records, "BLOCK_BYTES", 10_000)
    monkeypatch.setattr(limits, "RECORD_BYTES", 100_000)
    good = "<BookDocument>" + "\n" * 100 + "<PMID>1</PMID></BookDocument>"
    data = (
        f"<!DOCTYPE x\nSYSTEM 'x.dtd'>\n<BookDocumentSet>{good * 1000}{fault}{good * 1000}</BookDocumentSet>"
    )
    try:
        [found] = [record.message for record in read(data.encode()) if isinstance(record, BadRecord)]
    except JLinkError as error:
        found = str(error)
    assert found.startswith(f"a.xml, line 100003: {message}")


@pytest.mark.parametrize(
    ("encoding", "message"), [("ascii", "line 2: not ASCII text"), ("zlib", "no known encoding")]
)
def test_a_wrong_encoding_is_refused(encoding, message):
    with pytest.raises(JLinkError, match=message):
        read(f"<?xml version='1.0' encoding='{encoding}'?>\n<PubmedArticleSet>é</PubmedArticleSet>".encode())


def test_every_real_file_equals_a_whole_parse(data_dir):
    paths = [path for path in (data_dir / "pubmed").rglob("*") if path.suffix in (".xml", ".gz")]
    assert paths
    for path in paths:
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert read(data) == whole_parse(data), path
