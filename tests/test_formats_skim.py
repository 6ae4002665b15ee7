"""The kernel that reads plain PubMed records, against a whole parse by lxml."""

import io
import random
import re

import pyarrow as pa
import pytest
from fuzz_skim import count_accepted, one_by_one, plain_record
from twins.pubmed import whole_parse

from jlink_fast import schema
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common import document, xml_records
from jlink_fast.formats.common.document import BadRecord
from jlink_fast.formats.documents import pubmed
from jlink_fast.formats.documents.citations import read_citations

PICK = random.Random(0)
PLAIN = b"".join(plain_record(PICK) for _ in range(300))


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(pubmed, "_MIN_BYTES_TO_SKIM", 0)
    monkeypatch.setattr(xml_records, "BLOCK_BYTES", 5000)


def records(content, root=b"<PubmedArticleSet>%s</PubmedArticleSet>"):
    return one_by_one(pubmed.read_records(io.BytesIO(root % content), "a.xml"))


def test_it_takes_every_plain_record_and_nothing_that_lxml_reads_otherwise():
    assert 300 < count_accepted(random.Random(1), 6000) < 3000


@pytest.mark.parametrize(
    "odd",
    [
        b"",
        b"<!-- a comment -->",
        b"<DeleteCitation><PMID>5</PMID></DeleteCitation>",
        PLAIN.replace(b"\n", b"\r\n"),
    ],
    ids=["none", "comment", "deletion", "CRLF"],
)
def test_plain_and_odd_records_keep_their_order(odd):
    content = PLAIN + odd + PLAIN + odd
    assert list(records(content)) == whole_parse(b"<_>%s</_>" % content)


def test_the_kernel_also_reads_the_layout_of_2016():
    content = re.sub(rb"(?s)</?PubmedArticle>|<PubmedData>.*?</PubmedData>", b"", PLAIN)
    expected = whole_parse(b"<_>%s</_>" % content)
    size, batch = read_citations(content)
    assert (size, one_by_one([batch])) == (len(content), expected)
    assert list(records(content, b"<MedlineCitationSet>%s</MedlineCitationSet>")) == expected


def test_a_bad_record_among_plain_ones_has_its_line_and_costs_no_other():
    found = list(records(PLAIN + b"<PubmedArticle><MedlineCitation/></PubmedArticle>" + PLAIN))
    line = PLAIN.count(b"\n") + 1
    assert found.pop(300) == BadRecord(
        f"a.xml, line {line}: a record lacks its PMID or its Article; mend or remove the record"
    )
    assert found == 2 * whole_parse(b"<_>%s</_>" % PLAIN)


@pytest.mark.parametrize(
    "root",
    [b"<PubmedArticleSet>%s", b"<PubmedArticleSet/>%s", b"<PubmedArticleSet></PubmedArticleSet>%s"],
)
def test_plain_records_need_a_whole_root(root):
    with pytest.raises(JLinkError, match="malformed or cut short"):
        list(records(PLAIN, root))


@pytest.mark.parametrize(("documents", "characters"), [(7, 10**6), (1000, 150), (1, 1)])
def test_runs_of_records_are_batched_as_single_ones_are(monkeypatch, documents, characters):
    monkeypatch.setattr(document, "BATCH_DOCUMENTS", documents)
    monkeypatch.setattr(document, "BATCH_CHARACTERS", characters)
    content = b"<PubmedArticleSet>%s<!-- odd -->%s</PubmedArticleSet>" % (PLAIN, PLAIN)
    mixed = list(pubmed.read_records(io.BytesIO(content), "a.xml"))
    assert {type(each) for each in mixed} == {document.Document, pa.RecordBatch}
    for columns in (document.RECORDS, schema.FULL_TEXTS):
        assert list(document.to_batches(mixed, columns)) == list(
            document.to_batches(one_by_one(mixed), columns)
        )
