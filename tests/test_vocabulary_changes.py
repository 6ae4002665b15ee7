"""`vocab` and `replace_vocab`: new names and types without training."""

import pyarrow.compute as pc
import pytest
from dumps import citation, exported, save_file
from world import DISEASES, GENES, Gene, found, gene_table, sample_texts, vocabulary_table

import jlink_fast
from jlink_fast import JLinkError, UsageError

SENTENCE = "The patient took aspirin for wobbly knee."


@pytest.fixture
def knee(saved):
    return saved("knee.tsv", "OWN:1\twobbly knee\n")


@pytest.fixture
def cells(saved):
    return saved("cells.tsv", "CL:1\tmast cell\nCL:2\tcell\nCL:3\tcardiac\nCL:4\tbreast cancer cell\n")


def test_a_few_names_join_a_type_at_once(world_model, world_annotator, saved):
    names = saved("own.tsv", "OWN:1\twobbly knee\nD008881\tsick headache\n")
    annotator, text = (
        jlink_fast.load(world_model, vocab={"Disease": names}),
        f"{SENTENCE} We saw sick headache.",
    )
    assert ("wobbly knee", "OWN:1") not in found(world_annotator, text)
    assert found(annotator, text)[1:] == [("wobbly knee", "OWN:1"), ("sick headache", "MESH:D008881")]
    assert annotator.link("sick headache")["concept_name"].to_pylist() == ["Migraine"]


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        ("OWN:1\tquokka", "The quokka slept.", [("quokka", "OWN:1")]),
        ("OWN:1\tquokka", "Quokkas", [("Quokkas", "OWN:1")]),
        ("OWN:1\tmigraine", "She had migraine.", [("migraine", "OWN:1")]),
        ("OWN:1\taspirin", "She took aspirin.", [("aspirin", "OWN:1")]),
        ("OWN:1\tmigraine at dawn", "She had migraine at dawn.", [("migraine at dawn", "OWN:1")]),
        ("OWN:1\tfailure", "She had heart failure.", [("heart failure", "MESH:D006333")]),
        ("OWN:1\tred dawn\nOWN:2\tdawn", "A red dawn.", [("red dawn", "OWN:1")]),
        ("OWN:1\tred dawn", "It was red. Dawn came.", []),
        (
            "OWN:1\tred dawn",
            "A red dawn (RD). RD came.",
            [(each, "OWN:1") for each in ("red dawn", "RD", "RD")],
        ),
        (
            "OWN:1\tHF",
            "We saw heart failure (HF).",
            [(each, "MESH:D006333") for each in ("heart failure", "HF")],
        ),
    ],
)
def test_a_users_name_wins(world_model, saved, names, text, expected):
    annotator = jlink_fast.load(world_model, vocab={"Disease": saved("own.tsv", names)}, min_score=0.5)
    assert found(annotator, text) == expected
    for row in annotator.explain(text).to_pylist():
        assert sum(each["score"] for each in row["templates"]) == pytest.approx(row["total"], abs=1e-3)


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        ("pulmonary epithelial cell\nCL:1\tPEC", "PEC grew.", ["PEC"]),
        ("pulmonary epithelial cell\nCL:1\tPEC", "A pulmonary embolism check (PEC). PEC grew.", []),
        ("pulmonary epithelial cell\nCL:1\tPEC", "Pulmonary endothelial cells (PEC) grew.", []),
        ("natural killer cell\nCL:1\tNK", "Natural killer (NK) counts. NK rose.", ["NK", "NK"]),
        ("PEC", "Pulmonary epithelial cells (PEC) grew.", ["PEC"]),
    ],
)
def test_an_added_type_obeys_the_documents_definitions(world_model, saved, names, text, expected):
    cells = saved("cells.tsv", f"CL:1\t{names}\n")
    annotator = jlink_fast.load(world_model, vocab={"Cell": cells}, types=["Cell"])
    assert [text for text, _ in found(annotator, text)] == expected


def test_an_added_type_changes_no_other_row(world_model, world_annotator, cells):
    texts = [*sample_texts(100), "We saw breast cancer cells again."]
    mentions = jlink_fast.load(world_model, vocab={"Cell": cells}).annotate(texts)
    assert mentions.filter(pc.field("type") != "Cell") == world_annotator.annotate(texts)
    assert mentions.filter(pc.field("doc_id") == "100")["text"].to_pylist()[-1] == "breast cancer cells"


def test_an_added_type_takes_the_longest_name_and_its_short_form(world_model, cells):
    annotator = jlink_fast.load(world_model, types=["Cell"], vocab={"Cell": cells})
    expected = [("Mast cells", "CL:1"), ("MCs", "CL:1"), ("MC", "CL:1")]
    assert found(annotator, "Mast cells (MCs) grew. One MC died.") == expected


def test_two_added_types_may_overlap(world_model, cells, saved):
    vocab = {"Cell": cells, "Ship": saved("ships.tsv", "S:1\tmast\n")}
    annotator = jlink_fast.load(world_model, types=list(vocab), vocab=vocab)
    assert found(annotator, ["One mast cell", "grew by a mast"]) == [
        ("mast", "S:1"),
        ("mast cell", "CL:1"),
        ("mast", "S:1"),
    ]


def test_a_replaced_vocabulary_is_the_only_one_linked_to(world_model, saved):
    newer = {number: names for number, names in DISEASES.items() if number != "D008881"} | {
        "D999999": "Migraine"
    }
    replace_vocab = {"Disease": saved("newer.tsv", vocabulary_table(newer))}
    annotator = jlink_fast.load(world_model, replace_vocab=replace_vocab)
    assert found(annotator, "The patient took aspirin for migraine.")[1] == ("migraine", "MESH:D999999")
    assert "MESH:D008881" not in annotator.annotate(sample_texts(200))["concept_id"].to_pylist()


def test_replacing_a_vocabulary_by_itself_changes_no_row(world_model, world_annotator, saved):
    annotator = jlink_fast.load(world_model, replace_vocab={"Gene": saved("same.tsv", gene_table(GENES))})
    assert annotator.annotate(sample_texts(50)) == world_annotator.annotate(sample_texts(50))


def test_more_genes_add_a_species(world_model, world_annotator, saved):
    rats = saved("rats.tsv", gene_table([Gene(24498, "Il6", taxon=10116)]))
    text = "We cloned rat Il6 last year."
    assert found(world_annotator, text) == [("Il6", None)]
    assert found(jlink_fast.load(world_model, vocab={"Gene": rats}), text) == [("Il6", "NCBIGene:24498")]


def extended(model, folder, **options):
    """The folder of the model with the options applied, as a dataset keeps it."""
    save_file(folder / "dump", 1, citation(1, SENTENCE))
    jlink_fast.annotate_dump(folder / "dump", folder / "dataset", model=model, **options)
    return folder / "dataset" / "model"


def test_extending_twice_is_extending_once(world_model, world_annotator, knee, cells, tmp_path):
    vocab = {"Disease": knee, "Cell": cells}
    once = jlink_fast.load(world_model, vocab=vocab).info()
    assert once["identity"] != world_annotator.info()["identity"]
    assert jlink_fast.load(extended(world_model, tmp_path, vocab=vocab), vocab=vocab).info() == once


def test_names_that_were_added_can_replace_the_vocabulary(world_model, knee, tmp_path):
    model = extended(world_model, tmp_path, vocab={"Disease": knee})
    links = jlink_fast.load(model, replace_vocab={"Disease": knee}).link(["wobbly knee", "gout"])
    assert links["concept_id"].to_pylist() == ["OWN:1", None]


def test_names_that_were_added_can_be_added_again_to_a_replacement(world_model, knee, saved, tmp_path):
    model, newer = (
        extended(world_model, tmp_path, vocab={"Disease": knee}),
        saved("new.tsv", "D006073\tGout\n"),
    )
    annotator = jlink_fast.load(model, replace_vocab={"Disease": newer}, vocab={"Disease": knee})
    assert annotator.link("wobbly knee")["concept_id"].to_pylist() == ["OWN:1"]


def test_a_dataset_keeps_its_names_on_a_rerun(world_model, knee, cells, tmp_path):
    dump, dataset = tmp_path / "dump", extended(world_model, tmp_path, vocab={"Disease": knee}).parent
    for number, options in enumerate([{}, {"vocab": {"Disease": knee}, "model": world_model}], 2):
        save_file(dump, number, citation(number, SENTENCE))
        jlink_fast.annotate_dump(dump, dataset, **options)
    assert exported(dataset).filter(pc.field("concept_id") == "OWN:1")["doc_id"].to_pylist() == [
        "1",
        "2",
        "3",
    ]
    with pytest.raises(JLinkError, match="other vocabularies"):
        jlink_fast.annotate_dump(dump, dataset, vocab={"Cell": cells})


@pytest.mark.parametrize(
    ("argument", "name", "error", "message"),
    [
        ("vocab", "disease", UsageError, "calls the type 'disease' 'Disease'"),
        ("vocab", " ", UsageError, "must give each type its file"),
        ("replace_vocab", "Cell", UsageError, "no type 'Cell' to replace"),
        ("replace_vocab", "Gene", JLinkError, "knee.tsv: its genes have no species"),
    ],
)
def test_a_wrong_type_is_named(world_model, knee, argument, name, error, message):
    with pytest.raises(error, match=message):
        jlink_fast.load(world_model, **{argument: {name: knee}})


@pytest.mark.parametrize("name", ["+++", "of the", "word " * 30], ids=["signs", "stop words", "too long"])
def test_a_type_whose_names_no_span_can_match_finds_nothing(world_model, saved, name):
    annotator = jlink_fast.load(world_model, types="Odd", vocab={"Odd": saved("odd.tsv", f"O:1\t{name}\n")})
    assert found(annotator, "A word +++ here") == []
