"""Relations and negation, with the default model."""

import random
import subprocess
import sys

import pyarrow as pa
import pytest

import jlink_fast
from jlink_fast import JLinkError, pieces, schema
from jlink_fast.annotator import Annotator
from jlink_fast.model.store import pack_model, read_model
from jlink_fast.relations import cues

ABSTRACT = (
    "Metformin attenuates olanzapine-induced obesity in humans. The café's naïve staff had no diabetes. "
    "Olanzapine increased the expression of LEP, and metformin reduced it. Knockdown of LEP reduced IL6."
)


@pytest.fixture(scope="module")
def annotator():
    return jlink_fast.load(types="all", columns=["negated", "negation_cue"])


def triples(rows):
    return {(row["subject_name"], row["relation"], row["object_name"]) for row in rows.to_pylist()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Allopurinol is effective in the treatment of gout.", {("Allopurinol", "treat", "Gout")}),
        ("Hepatitis caused by isoniazid.", {("Isoniazid", "cause", "Hepatitis")}),
        ("Imatinib inhibits human ABL1.", {("Imatinib Mesylate", "negative_correlate", "ABL1")}),
        ("Human IL6 was upregulated by nicotine.", {("Nicotine", "positive_correlate", "IL6")}),
        ("Silencing of human MDM2 increased TP53 levels.", {("MDM2", "negative_correlate", "TP53")}),
        ("Human MYC was suppressed by TP53.", {("TP53", "negative_correlate", "MYC")}),
        (
            "Mutations in CFTR are associated with cystic fibrosis.",
            {("CFTR", "associate", "Cystic Fibrosis")},
        ),
        ("Ibuprofen failed to relieve migraine.", set()),
        ("Neither ibuprofen nor naproxen caused asthma.", set()),
        ("Nicotine had no effect on psoriasis.", set()),
        ("Nicotine and psoriasis were not associated.", set()),
        ("We asked whether nicotine causes psoriasis. Nicotine did not cause psoriasis.", set()),
        ("After isoniazid there was no hepatitis.", set()),
        ("Isoniazid, but not ethambutol, caused hepatitis.", {("Isoniazid", "cause", "Hepatitis")}),
    ],
)
def test_a_statement_gives_its_relation_and_no_other(annotator, text, expected):
    assert triples(annotator.relations(text)) == expected


def test_no_sign_across_sentences_goes_against_the_words(annotator):
    found = triples(annotator.relations("Aspirin in migraine. Adults took aspirin. It relieved nausea."))
    assert {relation for _, relation, name in found if name == "Nausea"} in ({"associate"}, {"treat"})


def test_a_verb_acts_on_the_induced_disease_and_not_on_its_cause(annotator):
    found = triples(annotator.relations("Naloxone reversed morphine-induced apnea."))
    assert {("Naloxone", "treat", "Apnea"), ("Morphine", "cause", "Apnea")} <= found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She denies fever or nausea, but has asthma.", {"fever": "denies", "nausea": "denies"}),
        ("No evidence of acute <i>hepatitis</i> was found.", {"hepatitis": "No"}),
        ("Psoriasis was not observed.", {"Psoriasis": "not observed"}),
        ("None of the patients developed sepsis.", {"sepsis": "None of the patients developed"}),
        ("They were pain-free despite arthritis.", {"pain": "free"}),
        ("Patients with asthma were excluded.", {}),
        ("Children with or without asthma.", {}),
        ("There was no increase in asthma.", {}),
        ("He had no fever. Asthma persisted.", {"fever": "no"}),
        ("Without fever, asthma was diagnosed.", {"fever": "Without"}),
    ],
)
def test_negated_mentions_have_their_cues(annotator, text, expected):
    rows = [row for row in annotator.annotate(text).to_pylist() if row["type"] == "Disease"]
    assert rows
    assert {
        row["text"].split()[-1].removeprefix("<i>"): row["negation_cue"] for row in rows if row["negated"]
    } == expected
    assert all((row["negation_cue"] is None) != row["negated"] for row in rows)


def test_rows_are_sound_and_do_not_depend_on_batches_or_threads(annotator):
    words, generator = [*ABSTRACT.split(), "(", ")", "-/-", "not", "or", ",", "\n\n", "😀"], random.Random(0)
    texts = [None, "", ABSTRACT, *(" ".join(generator.choices(words, k=size)) for size in range(150))]
    rows = annotator.relations(texts)
    assert rows.schema == schema.RELATIONS
    assert len(rows) > 200
    pairs = [(row["doc_id"], *sorted([row["subject_id"], row["object_id"]])) for row in rows.to_pylist()]
    assert len(set(pairs)) == len(pairs)
    for row in rows.to_pylist():
        assert texts[int(row["doc_id"])][row["start_char"] : row["end_char"]] == row["sentence"]
        assert 0 < row["score"] <= 1
        assert row["subject_type"] != "Disease" or row["object_type"] == "Disease"
    singly = (
        pa.record_batch({"doc_id": [str(n)], "text": pa.array([text], pa.string())})
        for n, text in enumerate(texts)
    )
    assert annotator.relations(singly, threads=2).to_pylist() == rows.to_pylist()
    assert annotator.relations([]) == schema.RELATIONS.empty_table()


def test_filters_only_drop_rows(annotator):
    rows = annotator.relations(ABSTRACT).to_pylist()
    for options, is_kept in [
        ({"min_score": 0.7}, lambda row: row["score"] >= 0.7),
        ({"types": ["Chemical", "Gene"]}, lambda row: row["object_type"] != "Disease"),
        ({"under": ["MESH:D009765"]}, lambda row: row["object_name"] == "Obesity"),
    ]:
        kept = jlink_fast.load(**options).relations(ABSTRACT).to_pylist()
        assert kept == list(filter(is_kept, rows))
        assert 0 < len(kept) < len(rows)


def test_corrections_come_first(saved):
    table = saved("corrections.tsv", "action\ttext\ttype\tconcept_id\nblock\tmetformin\t\t\n")
    found = triples(jlink_fast.load(corrections=table).relations(ABSTRACT))
    assert ("Olanzapine", "cause", "Obesity") in found
    assert not any("Metformin" in each for each in found)


def test_a_text_in_pieces_has_one_row_for_a_pair(annotator, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_CHARACTERS", 300)
    monkeypatch.setattr(pieces, "_OPENING_CHARACTERS", 60)
    text = "Hepatitis caused by isoniazid. " * 30 + "Allopurinol is effective in the treatment of gout."
    rows = annotator.relations(["", text]).to_pylist()
    for wanted in [("Isoniazid", "Hepatitis"), ("Allopurinol", "Gout")]:
        [row] = [row for row in rows if (row["subject_name"], row["object_name"]) == wanted]
        assert (row["doc_id"], text[row["start_char"] : row["end_char"]]) == ("1", row["sentence"])


def test_templates_add_up_to_the_log_odds(annotator, command):
    reasons = annotator.explain(ABSTRACT, relations=True)
    assert reasons.select(schema.RELATIONS.names) == annotator.relations(ABSTRACT)
    for row in reasons.to_pylist():
        assert sum(part["score"] for part in row["templates"]) == pytest.approx(row["total"], abs=0.01)
    shown = command("explain", "Hepatitis caused by isoniazid.")[1]
    assert "Relation: Isoniazid cause Hepatitis" in shown
    assert 'Named by "caused"' in shown


def test_the_cues_are_the_models():
    own = pa.table({"phrase": ["kein"], "role": ["absent_next"], "form": ["word"]}, cues.CUES)
    model = pack_model(read_model(None).info(), {"cues": own}, base=read_model(None))
    rows = Annotator(model, columns=["negation_cue"]).annotate("She has no fever. She has kein asthma.")
    assert rows["negation_cue"].to_pylist() == [None, "kein"]


def test_a_model_without_relations_says_how_to_get_them(world_annotator):
    with pytest.raises(JLinkError, match="train CORPUS --start MODEL"):
        world_annotator.relations("Any text.")


def test_annotating_alone_imports_nothing_of_relations():
    program = (
        "import sys, jlink_fast; jlink_fast.load(columns=['sentence']).annotate('Gout.'); "
        "sys.exit('jlink_fast.relations' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
