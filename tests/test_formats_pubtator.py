import gzip

import pytest

import jlink_fast
from jlink_fast.corpus import AnnotatedDocument, Annotation, Relation
from jlink_fast.errors import JLinkError
from jlink_fast.formats.corpora.reading import read_corpus

HEAD = "1|t|Aspirin|ASA\n1|a|Less\u2028pain.\n"
ASPIRIN = "1\t0\t7\tAspirin\tChemical\tD001241\n"
CORPUS = f"{HEAD}{ASPIRIN}1\t17\t21\tpain\tDisease\t-1\n1\tCID\tD001241\tD010146\n\n2|t|Only a title\n2|a|\n"


@pytest.mark.parametrize(
    "content",
    [
        CORPUS,
        "\ufeff" + CORPUS.replace("\n", "\r\n"),
        "\n \n" + CORPUS.replace("\t", " \t").replace("\n\n", "\n\t\t\n\n").rstrip(),
        CORPUS.replace("\n\n", "\n\ufeff"),
        gzip.compress(CORPUS.encode()),
    ],
    ids=["clean", "Windows", "stray space", "joined files", "gzip"],
)
def test_a_corpus_however_it_is_saved(saved, content):
    path = saved("corpus.txt", content)
    annotations = (Annotation(0, 7, "Chemical", ("MESH:D001241",)), Annotation(17, 21, "Disease", ()))
    relations = (Relation("MESH:D001241", "CID", "MESH:D010146"),)
    expected = [
        AnnotatedDocument("1", "Aspirin|ASA Less\u2028pain.", annotations, relations),
        AnnotatedDocument("2", "Only a title", ()),
    ]
    assert read_corpus(path) == expected
    [batch] = jlink_fast.read(path)
    assert batch["text"].to_pylist() == [document.text for document in expected]
    assert batch["title_end"].to_pylist() == [11, 12]


@pytest.mark.parametrize(
    ("columns", "concept_ids"),
    [
        ("Disease", ()),
        ("Disease\t", ()),
        ("Disease\t-", ()),
        ("Disease\tD000001|-1|MESH:C000002\tone|two", ("MESH:D000001", "MESH:C000002")),
        (
            "Disease\t D000001+OMIM:123 ,MeSH:D000077555;D000001",
            ("MESH:D000001", "OMIM:123", "MESH:D000077555"),
        ),
        ("Gene\t12(Tax:10090),13(tax:9606);14", ("NCBIGene:12", "NCBIGene:13", "NCBIGene:14")),
        ("GeneOrGeneProduct\t12", ("NCBIGene:12",)),
        ("Species\t9606", ("NCBITaxon:9606",)),
        ("Cell\tCL:0000057", ("CL:0000057",)),
    ],
)
def test_id_spellings(saved, columns, concept_ids):
    [document] = read_corpus(saved("a.txt", f"{HEAD}1\t0\t7\tAspirin\t{columns}\n"))
    assert document.annotations[0].concept_ids == concept_ids


def test_a_few_rows_that_disagree_with_their_offsets_get_one_warning(saved, caplog):
    [document] = read_corpus(saved("a.txt", HEAD + ASPIRIN * 3 + ASPIRIN.replace("Aspirin", "ASA") * 2))
    assert len(document.annotations) == 5
    [warning] = caplog.messages
    assert "line 6" in warning
    assert "2 of 5" in warning


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("Some prose.\n", "line 1: not PubTator"),
        ("1|t|Cut short", "line 1: no '1|a|' line"),
        ("1|t|Title\n2|a|Another's abstract\n", "line 1: no '1|a|' line"),
        (HEAD + "a wrapped abstract\n", "line 3: expected"),
        (HEAD + ASPIRIN.replace("1\t", "2\t", 1), "line 3: expected"),
        (HEAD + "1\t0\t7\tAsp", "line 3: malformed annotation"),
        (HEAD + ASPIRIN.replace("\t0", "\tzero"), "line 3: malformed annotation"),
        (HEAD + ASPIRIN.replace("\t7", "\t70"), "line 3: offsets 0 to 70"),
        (HEAD + ASPIRIN.replace("\t0", "\t7"), "line 3: offsets 7 to 7"),
        (HEAD + ASPIRIN.replace("0\t7", "1\t8"), "line 3: the text differs"),
        (CORPUS.replace("\n", "\r"), "CR alone"),
        (b"1|t|Title\n1|a|Caf\xe9\n", "line 2: not UTF-8"),
    ],
)
def test_faults_name_their_line(saved, content, message):
    with pytest.raises(JLinkError) as caught:
        read_corpus(saved("a.txt", content))
    assert "a.txt" in str(caught.value)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("bc5cdr/CDR_TrainingSet.PubTator.txt", 500),
        ("ncbi_disease/NCBItrainset_corpus.txt", 593),
        ("biored/Train.PubTator", 400),
        ("bc2gn/GNormPlus_Train.PubTator", 432),
        ("nlm_gene/NLMgene_Train.PubTator", 450),
        ("craft/cells_train.pubtator", 60),
    ],
)
def test_real_corpora(data_dir, name, count):
    texts = [document.text for document in read_corpus(data_dir / name)]
    assert len(texts) == count
    assert [text for batch in jlink_fast.read(data_dir / name) for text in batch["text"].to_pylist()] == texts


def test_a_real_file_with_wrong_offsets_gives_texts_but_is_no_corpus(data_dir):
    path = data_dir / "formats/1-sample-annotations.txt"
    assert sum(map(len, jlink_fast.read(path))) == 132
    with pytest.raises(JLinkError, match="offsets"):
        read_corpus(path)
