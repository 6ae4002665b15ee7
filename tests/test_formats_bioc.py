import json

import pyarrow as pa
import pytest
from bioc import biocjson, biocxml
from samples import BIOC_JSON, BIOC_XML, DOCUMENTS, PUBMED, PUBTATOR, mentions_of, read_pairs

import jlink_fast
from jlink_fast import JLinkError
from jlink_fast.formats.corpora.reading import read_corpus

LIBRARIES = {"bioc.xml": biocxml, "bioc.json": biocjson}
CONCEPTS = [
    ("aspirin", "Chemical", "MESH:D001241", "Aspirin"),
    ("migraine", "Disease", "MESH:D008881", "Migraine"),
    ("migraine", "Disease", "MESH:D010146", "Pain"),
]


def load(path, ending):
    with path.open(encoding="utf-8") as file:
        return LIBRARIES[ending].load(file)


@pytest.mark.parametrize("ending", LIBRARIES)
def test_the_bioc_library_reads_what_we_write(tmp_path, ending):
    texts = [("<1>&", ' 😀 ]]> <b>&amp;\r\n\x1b aspirin\t"IL6" migraine kinase '), ("2", "")]
    others = ("IL6", "Gene", "NCBIGene:3569", "IL6"), ("kinase", "Gene", None, None)
    path = tmp_path / f"a.{ending}"
    jlink_fast.write(mentions_of(texts, *CONCEPTS, *others), path, documents=texts)
    first, second = load(path, ending).documents
    [passage] = first.passages
    assert (first.id, second.id) == ("<1>&", "2")
    assert passage.text == (texts[0][1].replace("\x1b", " ") if ending == "bioc.xml" else texts[0][1])
    assert [
        (passage.text[each.total_span.offset : each.total_span.end], each.text, each.infons["identifier"])
        for each in passage.annotations
    ] == [
        ("aspirin", "aspirin", "MESH:D001241"),
        ("IL6", "IL6", "3569"),
        ("migraine", "migraine", "MESH:D008881|MESH:D010146"),
        ("kinase", "kinase", "-1"),
    ]
    assert read_pairs(path) == [("<1>&", passage.text), ("2", "")]


@pytest.mark.parametrize("ending", LIBRARIES)
def test_titles_and_versions_come_back(saved, tmp_path, ending):
    documents, path = list(jlink_fast.read(saved("a.xml", PUBMED))), tmp_path / f"a.{ending}"
    for concepts, passages in ((CONCEPTS, 2), ([("pain. So", "Across", None, None)], 1)):
        mentions = mentions_of(DOCUMENTS, *concepts)
        mentions = mentions.set_column(1, "version", pa.array([1] * len(mentions), pa.int16()))
        jlink_fast.write(mentions, path, documents=documents)
        assert len(load(path, ending).documents[0].passages) == passages
        assert read_pairs(path) == DOCUMENTS
        if passages == 2:
            assert list(jlink_fast.read(path)) == documents
    jlink_fast.write([], path, documents=[])
    assert load(path, ending).documents == read_pairs(path) == []


@pytest.mark.parametrize("content", [BIOC_XML, BIOC_JSON], ids=["xml", "json"])
def test_a_corpus_is_the_same_as_in_pubtator(saved, content):
    path, pubtator = saved("corpus.txt", content), saved("a.pubtator", PUBTATOR)
    assert read_corpus(path) == read_corpus(pubtator)
    for gold, predicted in ((path, pubtator), (pubtator, path)):
        assert jlink_fast.evaluate(gold, predicted)["Disease"]["linking"]["tp"] == 2


def test_offsets_in_bytes_are_told_by_the_annotations_text(saved):
    in_bytes = saved("bytes.xml", BIOC_XML.replace('offset="12"', 'offset="13"'))
    assert read_corpus(in_bytes) == read_corpus(saved("a.xml", BIOC_XML))


def test_what_a_corpus_loses_is_told(saved, caplog):
    content = BIOC_XML.replace('length="7"/>', 'length="3"/><location offset="16" length="3"/>')
    [annotation] = read_corpus(saved("a.xml", content.replace("identifier", "code")))[0].annotations
    assert annotation == (56, 64, "Disease", ())
    assert "line 3: annotations in several pieces left out: 1" in caplog.text
    assert "none is linked" in caplog.text


def test_gaps_between_passages_keep_the_offsets(saved):
    passages = [{"offset": 2, "text": "One"}, {"offset": 8, "text": "Two"}]
    assert read_pairs(saved("a.json", json.dumps({"id": 1, "passages": passages}))) == [("1", "  One   Two")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<offset>30<", "<offset>0<", "line 3: .*offset 0 overlaps"),
        ("<offset>30<", "<offset>9000000000<", "over the limit of 1 MB"),
        ("<offset>30<", "<offset>-1<", "no whole number"),
        ("<id>12</id>", "", "line 11: a document has no id"),
        ("<key/>", "<error/>", "line 2: not a BioC document"),
        ('offset="56"', 'offset="560"', "no span"),
        ('<infon key="type">Disease</infon>', "", "'type' infon"),
        ('" length="', '" length="1" size="', "differs from what the offsets mark in 2 of 2"),
    ],
)
def test_faults_are_named(saved, old, new, message):
    with pytest.raises(JLinkError, match=message):
        read_corpus(saved("a.xml", BIOC_XML.replace(old, new)))


def test_bc5cdr_is_the_same_in_both_formats(data_dir):
    bioc, pubtator = (
        read_corpus(data_dir / "bc5cdr" / f"CDR_DevelopmentSet.{ending}")
        for ending in ("BioC.xml", "PubTator.txt")
    )
    assert [(d.doc_id, d.text, sorted(d.annotations)) for d in bioc] == [
        (d.doc_id, d.text, sorted(d.annotations)) for d in pubtator
    ]


@pytest.mark.parametrize(("name", "count"), [("batch_0.xml", 2493), ("22429397_full_240916.json", 666)])
def test_real_annotations_lie_on_their_text(data_dir, caplog, name, count):
    corpus = read_corpus(data_dir / "formats" / name)
    assert sum(len(document.annotations) for document in corpus) == count
    assert corpus[0].doc_id in ("1560033", "22429397")  # not the PMC number
    assert not caplog.text
