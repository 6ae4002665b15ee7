"""Relations in corpora, outputs and datasets; learning and scoring them."""

import csv
import io
import json
import random

import lxml.html
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dumps import citation, deletion, save_file

import jlink_fast
from jlink_fast import JLinkError, UsageError, schema
from jlink_fast.corpus import Relation
from jlink_fast.formats.corpora.reading import read_corpus

CAUSES, TREATS = "Hepatitis caused by isoniazid.", "Allopurinol is effective in the treatment of gout."
PAPERS = f"1|t|{CAUSES}\n1|a|There was no fever. Human MYC was suppressed by TP53.\n\n2|t|{TREATS}\n2|a|\n"
EXPECTED = [
    ("1", "MESH:D007538", "cause", "MESH:D006505"),
    ("1", "NCBIGene:7157", "negative_correlate", "NCBIGene:4609"),
    ("2", "MESH:D000493", "treat", "MESH:D006073"),
]


def rows_of(path, *names):
    return [tuple(row[name] for name in names) for row in pq.read_table(path).to_pylist()]


def test_pubtator_relations_get_their_mentions_ids_and_directions(saved):
    lines = [
        "1|t|Ab cd ef.",
        "1|a|",
        "1\t0\t2\tAb\tGeneOrGeneProduct\t12",
        "1\t3\t5\tcd\tChemicalEntity\tD000001",
        "1\t6\t8\tef\tDisease\tD000002",
        "1\tBind\t12\tD000001\tNovel",
        "1\tCID\tD000001\tD000002",
        "1\t12\tD000001\tSubject:D000001",
    ]
    assert read_corpus(saved("corpus.txt", "\n".join(lines)))[0].relations == (
        Relation("MESH:D000001", "Bind", "NCBIGene:12", is_directed=True),
        Relation("MESH:D000001", "CID", "MESH:D000002"),
    )


@pytest.mark.parametrize(
    "infons",
    [
        {"type": "CID", "entity1": "D000001", "entity2": "D000002"},
        {"relation": "CID", "Chemical": "D000001", "Disease": "D000002"},
        {"type": "CID", "role1": {"identifier": "MESH:D000001"}, "role2": {"identifier": "MESH:D000002"}},
    ],
)
def test_bioc_relations_as_three_corpora_write_them(saved, infons):
    document = {"id": "1", "passages": [{"offset": 0, "text": "Ab"}], "relations": [{"infons": infons}]}
    corpus = read_corpus(saved("corpus.json", json.dumps({"documents": [document]})))
    assert corpus[0].relations == (Relation("MESH:D000001", "CID", "MESH:D000002"),)


@pytest.mark.parametrize("ending", ["pubtator", "bioc.xml", "bioc.json"])
def test_formats_with_texts_carry_relations(command, saved, tmp_path, ending):
    papers, out = saved("papers.txt", PAPERS), tmp_path / f"out.{ending}"
    command("relations", papers, "-o", out)
    found = [(each.doc_id, *own[:3]) for each in read_corpus(out) for own in each.relations]
    assert set(EXPECTED) <= set(found)
    annotator, again = jlink_fast.load(), tmp_path / f"again.{ending}"
    mentions, relations = (
        annotator.pipe(jlink_fast.read(papers)),
        annotator.relations(jlink_fast.read(papers)),
    )
    jlink_fast.write(mentions, again, documents=jlink_fast.read(papers), relations=relations)
    assert again.read_bytes() == out.read_bytes()


@pytest.mark.parametrize(("gene", "counts"), [("207", (0, 0, 1)), ("FPLX:AKT", (1, 1, 0))])
def test_a_familys_relations_count_only_against_a_corpus_with_families(saved, gene, counts):
    gold = saved(
        "gold.txt",
        f"1|t|Akt and ERK in gout.\n1|a|\n1\t0\t3\tAkt\tGene\t{gene}\n"
        f"1\t15\t19\tgout\tDisease\tD006073\n1\tAssociation\t{gene}\tD006073\n",
    )
    rows = {"doc_id": "1", "relation": "associate", "object_id": "MESH:D006073"}
    found = pa.Table.from_pylist([rows | {"subject_id": own} for own in ("FPLX:AKT", "FPLX:ERK")])
    scores = jlink_fast.evaluate(gold, found)["Relation"]["pairs"]
    assert (scores["tp"], scores["fp"], scores["fn"]) == counts


@pytest.mark.parametrize("ending", ["parquet", "csv", "jsonl", "xlsx", "pubtator"])
def test_evaluate_scores_what_the_command_wrote(command, saved, tmp_path, ending):
    gold = saved(
        "gold.txt",
        f"1|t|{CAUSES}\n1|a|\n1\t0\t9\tHepatitis\tDisease\tD006505\n1\tCID\tD006505\tD007538\n"
        f"1\tCID\tD000001\tD006505\n\n2|t|{TREATS}\n2|a|\n2\tAssociation\tD000493\tD006073\n",
    )
    command("relations", gold, "-o", tmp_path / f"out.{ending}")
    scores = jlink_fast.evaluate(gold, tmp_path / f"out.{ending}")["Relation"]
    assert {level: (own["tp"], own["fp"], own["fn"]) for level, own in scores.items()} == {
        "pairs": (2, 0, 1),
        "typed": (1, 1, 2),
        "associate": (0, 0, 1),
        "positive_correlate": (1, 0, 1),
    }
    assert "typed" in command("evaluate", gold, tmp_path / f"out.{ending}")[1]


def test_the_report_lists_relations_and_marks_negation(command, saved, tmp_path):
    command("annotate", saved("papers.txt", PAPERS), "--relations", "-o", tmp_path / "report.html")
    page = lxml.html.parse(tmp_path / "report.html").getroot()
    assert [mark.text for mark in page.find_class("negated")] == ["fever"]
    links = {link.text_content(): link for link in page.xpath("//details//a")}
    for wording in ("Isoniazid causes Hepatitis", "Allopurinol treats Gout"):
        start = page.get_element_by_id(links[wording].get("href")[1:])
        assert start.xpath("ancestor::article") == links[wording].xpath("ancestor::article")
        assert start.getparent() is page.get_element_by_id(links[wording].get("data-end")).getparent()


def test_a_dataset_keeps_its_relations_current(command, tmp_path):
    dump, dataset, out = tmp_path / "dump", tmp_path / "dataset", tmp_path / "out.parquet"
    dump.mkdir()
    save_file(dump, 1, citation(1, CAUSES), citation(2, CAUSES), citation(3, CAUSES), citation(4, CAUSES))
    command("annotate", dump, "-o", f"{dataset}/", "--relations", "--keep-text")
    save_file(dump, 2, citation(2, TREATS, year=2021), deletion(3))
    command("annotate", dump, "-o", f"{dataset}/")
    command("export", dataset, "--relations", "--columns", "year", "-o", out)
    assert pq.read_schema(out).names == [*schema.RELATIONS.names, "year"]
    assert rows_of(out, "doc_id", "relation", "sentence", "year") == [
        ("1", "cause", CAUSES, 2020),
        ("4", "cause", CAUSES, 2020),
        ("2", "treat", TREATS, 2021),
    ]
    edges = csv.DictReader(
        io.StringIO(command("export", dataset, "--relations", "--counts", "--to", "csv")[1])
    )
    assert [
        (row["subject_name"], row["relation"], row["object_name"], row["documents"]) for row in edges
    ] == [
        ("Isoniazid", "cause", "Hepatitis", "2"),
        ("Allopurinol", "treat", "Gout", "1"),
    ]
    jlink_fast.export(dataset, out, relations=True, under=["MESH:D008107"])  # liver diseases
    assert rows_of(out, "doc_id") == [("1",), ("4",)]
    assert (
        "2\ttreat\tMESH:D000493\tMESH:D006073"
        in command("export", dataset, "--relations", "--to", "pubtator")[1]
    )


def test_a_dataset_has_relations_from_its_start_or_not_at_all(saved, tmp_path, world_model):
    papers, dataset = saved("papers.pubtator", PAPERS), tmp_path / "dataset"
    with pytest.raises(JLinkError, match="has not learned relations"):
        jlink_fast.annotate_dump(papers, dataset, model=world_model, relations=True)
    jlink_fast.annotate_dump(papers, dataset, model=world_model)
    with pytest.raises(UsageError, match="was made without --relations"):
        jlink_fast.annotate_dump(papers, dataset, relations=True)
    with pytest.raises(UsageError, match="new dataset with --relations"):
        jlink_fast.export(dataset, relations=True)


def invented_corpus(seed, verbs):
    """Invented drugs and diseases, with verbs that are no cues. `verbs` gives each one's label, or None."""
    generator, blocks = random.Random(seed), []
    for number in range(60):
        (drug, disease), verb = generator.choices(range(4), k=2), generator.choice(list(verbs))
        names = f"{'bcdf'[drug]}olexin", f"{'gklm'[disease]}arosis"
        doc_id, start = f"{seed}-{number}", len(names[0]) + len(verb) + 2
        lines = [
            f"{doc_id}|t|{names[0]} {verb} {names[1]} today.\n{doc_id}|a|",
            f"{doc_id}\t0\t{len(names[0])}\t{names[0]}\tDrug\tX:{drug}",
            f"{doc_id}\t{start}\t{start + len(names[1])}\t{names[1]}\tDisease\tY:{disease}",
            *[f"{doc_id}\t{verbs[verb]}\tX:{drug}\tY:{disease}"] * bool(verbs[verb]),
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def test_train_learns_relations_and_goes_on_from_them(saved, tmp_path):
    vocab = {
        "Drug": saved("drugs.tsv", "".join(f"X:{n}\t{own}olexin\n" for n, own in enumerate("bcdf"))),
        "Disease": saved("diseases.tsv", "".join(f"Y:{n}\t{own}arosis\n" for n, own in enumerate("gklm"))),
    }
    verbs = {"zaps": "Negative_Correlation", "brews": "CID", "meets": None}
    corpus, dev = (saved(f"{seed}.txt", invented_corpus(seed, verbs)) for seed in (1, 2))
    model = jlink_fast.train(corpus, vocab=vocab, dev=dev)
    assert model.info()["development"]["Relation"]["typed"]["f1"] == 1
    model.save(tmp_path / "first")
    more = saved("more.txt", invented_corpus(3, {"hugs": "Association", "meets": None}))
    jlink_fast.train(more, start=tmp_path / "first").save(tmp_path / "second")
    texts = [f"bolexin {verb} karosis today." for verb in ("zaps", "brews", "meets", "hugs")]
    rows = jlink_fast.load(tmp_path / "second").relations(texts)
    assert rows.select(["doc_id", "relation"]).to_pydict() == {
        "doc_id": ["0", "1", "3"],
        "relation": ["treat", "cause", "associate"],
    }
