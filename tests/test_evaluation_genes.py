import json

import pyarrow as pa
import pytest

from jlink_fast import schema
from jlink_fast.cli import main
from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.evaluation import evaluate

TEXT = "ZIP protein binds Zap and kinases."
GOLD = f"""1|t|{TEXT}
1|a|
1\t0\t11\tZIP protein\tGene\t10
1\t18\t21\tZap\tGene\t20(Tax:10090),21
1\t26\t33\tkinases\tGene
"""


def mentions(*rows):
    return pa.Table.from_pylist(
        [
            {
                "doc_id": doc_id,
                "start_char": start,
                "end_char": end,
                "text": TEXT[start:end],
                "type": "Gene",
                "concept_id": gene and f"NCBIGene:{gene}",
                "taxon_id": taxon,
            }
            for doc_id, start, end, gene, taxon in rows
        ],
        schema.MENTIONS,
    )


def document(*spans, text=TEXT):
    annotations = tuple(Annotation(start, end, "Gene", (f"NCBIGene:{gene}",)) for start, end, gene in spans)
    return [AnnotatedDocument("1", text, annotations)]


def counts(scores, level):
    return tuple(scores["Gene"][level][name] for name in ("tp", "fp", "fn"))


@pytest.mark.parametrize(
    "content",
    [
        "1\t10\tZIP\tzipper\n1\t21\tZap\n",
        "1\t10\n1\t21\n",
        "My list, 2024\n\n1.0\t10.0\n1.0\t21.0\n",
        "\ufeffMy list\r\nPMID;Gene ID;Name\r\n1 ; 10 ; ZIP\r\n;;\r\n1;NCBIGene:21;Zap\r\n",
    ],
)
def test_a_gene_list_counts_predictions_in_abstracts_that_it_lacks(saved, caplog, content):
    predicted = mentions(("1", 0, 3, 10, 9606), ("1", 0, 11, 10, 9606), ("2", 0, 3, 10, 9606))
    scores = evaluate(saved("list", content), predicted)
    assert list(scores["Gene"]) == ["linking"]
    assert counts(scores, "linking") == (1, 1, 1)
    assert not caplog.messages


def test_a_faulty_gene_list_names_its_line(saved):
    with pytest.raises(JLinkError, match="list, line 2: 'ZIP' is not an NCBI Gene id"):
        evaluate(saved("list", "1\t10\n1\tZIP\n"), mentions())
    with pytest.raises(JLinkError, match="list, line 1: 'ZIP'"):
        evaluate(saved("list", "1\tZIP\n1\t10\n"), mentions())


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ([(0, 11, 1)], [(0, 3, 1)], (1, 0, 0)),
        ([(0, 3, 1)], [(0, 11, 1)], (1, 0, 0)),
        ([(0, 11, 1)], [(4, 17, 1)], (0, 1, 1)),
        ([(0, 11, 1)], [(0, 11, 2)], (0, 1, 1)),
        ([(0, 11, 1)], [(0, 3, 1), (4, 11, 1)], (1, 1, 0)),
        ([(0, 3, 1), (4, 11, 1)], [(0, 11, 1), (0, 3, 1)], (2, 0, 0)),
    ],
)
def test_instances_are_nested_spans_paired_one_to_one(gold, predicted, expected):
    assert counts(evaluate(document(*gold), document(*predicted)), "instance") == expected


def test_one_species_with_retired_ids(saved):
    predicted = mentions(("1", 0, 3, 11, 9606), ("1", 18, 21, 20, 10090), ("1", 26, 33, None, None))
    gold, history = saved("gold", GOLD), saved("history", "old_id,new_id\n10,11\n")
    assert counts(evaluate(gold, predicted, species=9606), "instance") == (0, 1, 2)
    assert counts(evaluate(gold, predicted, species=9606, retired_ids=history), "instance") == (1, 0, 1)
    assert counts(evaluate(gold, predicted, species=10090), "recognition") == (1, 0, 0)


def test_a_vocabulary_gives_the_species_that_documents_lack(saved):
    genes = saved("genes.csv", "id,name,taxon_id\n10,ZIP,9606\n20,Zap,10090\n")
    gold, predicted = document((0, 3, 10), (18, 21, 20)), document((0, 3, 10), (18, 21, 30))
    assert counts(evaluate(gold, predicted, species=9606, genes=genes), "linking") == (1, 0, 0)
    for options, message in [
        ({"species": 9606}, "with --genes"),
        ({"genes": genes}, "add --species"),
        ({"species": 7227, "genes": genes}, "no gene of species 7227"),
    ]:
        with pytest.raises(UsageError, match=message):
            evaluate(gold, predicted, **options)


def test_errors_come_in_context(saved):
    errors = evaluate(
        saved("gold", GOLD), mentions(("1", 0, 3, 10, 9606), ("1", 18, 21, 21, 9606)), errors=True
    )
    assert [(row["error"], row["text"]) for row in errors.to_pylist()] == [
        ("false alarm", "ZIP"),
        ("miss", "ZIP protein"),
        ("wrong link", "Zap"),
        ("miss", "kinases"),
    ]
    assert list(errors.to_pylist()[2].values())[-4:] == [
        ["NCBIGene:20", "NCBIGene:21"],
        ["NCBIGene:21"],
        "ZIP protein binds ",
        " and kinases.",
    ]


def test_the_command_lists_errors_as_plain_text(saved, capsys):
    files = [
        str(saved("list", "1\t10\tZIP\n")),
        str(saved("found", "1|t|Zap [b]\x1b[2J\n1|a|\n1\t0\t3\tZap\tGene\t21\n")),
    ]

    def run(*options):
        with pytest.raises(SystemExit) as exited:
            main(["evaluate", *files, *options])
        assert exited.value.code == 0
        return capsys.readouterr().out

    assert run("--errors").splitlines()[1:] == [
        "1\t-\tGene\tmiss\tNCBIGene:10\t-\t[[ZIP]]",
        "1\t0-3\tGene\tfalse alarm\t-\tNCBIGene:21\t[[Zap]] [b]\\x1b[2J",
    ]
    assert [row["error"] for row in json.loads(run("--errors", "--json"))] == ["miss", "false alarm"]
    assert run().splitlines()[1].split() == ["Gene", "linking", "0.0", "0.0", "0.0", "0", "1", "1"]


def test_gnormplus_annotation_against_the_official_list(data_dir):
    files = (data_dir / "bc2gn/bc2GNtest.genelist", data_dir / "bc2gn/GNormPlus_Test.PubTator")
    assert evaluate(*files, species=9606)["Gene"]["linking"]["f1"] == pytest.approx(0.950, abs=5e-4)
    updated = evaluate(*files, species=9606, retired_ids=data_dir / "genes/updater.tsv")
    assert counts(updated, "linking") == (749, 32, 36)


@pytest.mark.parametrize(("gold_id", "counts"), [("NCBIGene:10", (0, 0, 0)), ("FPLX:ZIP", (1, 0, 0))])
def test_a_family_is_scored_only_against_a_corpus_that_has_families(gold_id, counts):
    gold = [AnnotatedDocument("1", TEXT, (Annotation(0, 11, "Gene", (gold_id,)),))]
    found = [AnnotatedDocument("1", TEXT, (Annotation(0, 11, "Gene", ("FPLX:ZIP",)),))]
    scores = evaluate(gold, found)["Gene"]
    assert tuple(scores["linking"][count] for count in ("tp", "fp", "fn")) == counts
    assert scores["recognition"]["tp"] == 1
