"""Every format gives the same documents, however it was saved."""

import gzip
import json
import subprocess
import sys

import pyarrow as pa
import pytest
import samples
from samples import DOCUMENTS, ROWS, read_pairs

import jlink_fast
from jlink_fast import JLinkError, UsageError

TEXT_FILES = {
    "pubmed.xml": samples.PUBMED,
    "a.nbib": samples.MEDLINE,
    "a.nxml": samples.JATS,
    "bioc.xml": samples.BIOC_XML,
    "bioc.json": samples.BIOC_JSON,
    "pubtator3.json": json.dumps({"PubTator3": samples.BIOC_DOCUMENTS}),
    "collections.json": f"[{samples.BIOC_JSON}]",
    "bioc.jsonl": "\n".join(map(json.dumps, samples.BIOC_DOCUMENTS)),
    "a.pubtator": samples.PUBTATOR,
    "a.csv": samples.CSV,
    "a.tsv": "\n".join("\t".join(row) for row in [ROWS[0], *(row.values() for row in ROWS)]),
    "a.jsonl": "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS),
    "rows.json": json.dumps(ROWS, indent=2),
}
REAL_COUNTS = {
    "formats/1-sample-annotations.txt": 132,
    "formats/1472-6831-8-11.nxml": 1,
    "formats/pone.0000217.nxml": 1,
    "formats/22429397_full_240916.json": 1,
    "formats/22439397_abstract_240916.json": 1,
    "formats/batch_0.xml": 100,
    "formats/citations_1.nbib": 92,
    "formats/csv-2020dpspre-set.csv": 532,
    "pubmed/37909814.xml": 0,
    "pubmed/alternateVersions.xml": 4,
    "pubmed/biopython_pubmed6.xml": 1,
    "pubmed/bookdocument.xml": 1,
    "pubmed/medline16n0902.xml.gz": 604,
    "pubmed/mini_dump": 60,
    "pubmed/pubmed20n1015.xml.gz": 756,
    "pubmed/pubmed20n1016.xml.gz": 735,
    "pubmed/pubmed21n1298.xml.gz": 20788,
}


@pytest.mark.parametrize("name", TEXT_FILES)
def test_as_people_save_it(saved, name):
    content = TEXT_FILES[name]
    assert read_pairs(saved(name, content)) == DOCUMENTS
    assert read_pairs(saved("unnamed.txt", content)) == DOCUMENTS
    assert read_pairs(saved(name, "\ufeff" + content.replace("\n", "\r\n") + "\r\n\r\n")) == DOCUMENTS
    assert read_pairs(saved(name + ".gz", gzip.compress(content.encode()))) == DOCUMENTS
    assert read_pairs(saved(name, content.encode("utf-16")), encoding="UTF16") == DOCUMENTS
    [batch] = jlink_fast.read(saved(name, content))
    assert batch["title_end"].to_pylist() == [len(row["Title"]) for row in ROWS]


def test_another_encoding_must_be_named(saved):
    path = saved("a.csv", "id,text\n1,Tea\n2,Café\n".encode("cp1252"))
    with pytest.raises(JLinkError, match=r"a\.csv, line 3: not UTF-8.*--encoding"):
        read_pairs(path)
    with pytest.raises(JLinkError, match=r"a\.csv, line 3: not ASCII text"):
        read_pairs(path, encoding="ascii")
    with pytest.raises(UsageError, match="no known encoding"):
        read_pairs(path, encoding="rot13")
    assert read_pairs(path, encoding="cp1252") == [("1", "Tea"), ("2", "Café")]


@pytest.mark.parametrize("text", ["Café", "\ufeffTea", "“Tea”", "Tea " * 20_000 + "β", "β" * 50_000], ids=len)
def test_utf8_is_not_garbled_by_another_encoding(saved, text):
    with pytest.raises(JLinkError, match=r"a\.txt: the text is UTF-8, which cp1252 would garble"):
        read_pairs(saved("a.txt", text), encoding="cp1252")


@pytest.mark.parametrize("text", ["Tea", "Fuß“ " + "Tea " * 20_000 + "é"], ids=len)
def test_what_is_utf8_only_by_chance_is_read_as_named(saved, text):
    assert read_pairs(saved("a.txt", text.encode("cp1252")), encoding="cp1252") == [("a.txt", text)]


def test_xml_and_parquet_keep_their_own_encoding(saved, tmp_path):
    saved("a.xml", samples.PUBMED)
    saved("b.parquet", samples.parquet_bytes(ROWS))
    assert read_pairs(tmp_path, encoding="cp1252") == DOCUMENTS * 2


@pytest.mark.parametrize("name", REAL_COUNTS)
def test_real_files_have_their_count(data_dir, name):
    assert sum(map(len, jlink_fast.read(data_dir / name))) == REAL_COUNTS[name]


def test_the_same_text_gives_the_same_mentions(saved, tmp_path):
    for name, content in {**TEXT_FILES, "a.parquet": samples.parquet_bytes(ROWS)}.items():
        saved(name, content)
    annotator = jlink_fast.load()
    expected = annotator.annotate([text for _, text in DOCUMENTS], ids=["11", "12"]).drop_columns("version")
    assert "migraine" in expected["text"].to_pylist()
    for path in tmp_path.iterdir():
        found = pa.Table.from_batches(annotator.pipe(jlink_fast.read(path)))
        assert found.drop_columns("version").equals(expected), path.name


def test_pubmed_imports_nothing_of_the_other_formats(saved, tmp_path):
    script = (
        "import sys, jlink_fast; from jlink_fast.formats.outputs import open_writer\n"
        "with open_writer(sys.argv[2]): list(jlink_fast.read(sys.argv[1]))\n"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, saved("a.xml", samples.PUBMED), tmp_path / "a.parquet"]
    modules = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    others = ("corpora", "report", "documents.jats", "documents.medline", "documents.tables")
    others += ("writers.bioc", "writers.terminal", "writers.pubtator")
    assert "jlink_fast.formats.documents.pubmed" in modules
    assert not modules & {"rich", "spacy", "pyarrow.csv", *(f"jlink_fast.formats.{name}" for name in others)}
