"""A link says no more than its text, and a part of another name is no mention."""

import pyarrow as pa
import pytest
import wide_world
from engine_parts import candidates_of
from world import found

import jlink_fast
from jlink_fast.annotator import Annotator
from jlink_fast.lexicon.counts import COUNTS, OTHER_SENSE
from jlink_fast.model.store import pack_model


@pytest.fixture(scope="module")
def model():
    rows = [{"kind": OTHER_SENSE, "text": "window pain", "type": "Disease", "documents": 1}]
    texts = wide_world.unlabelled()._replace(counts=pa.Table.from_pylist(rows, COUNTS))
    return wide_world.train_wide_world(texts=texts)


def test_a_name_in_a_phrase_of_another_sense_is_no_mention(model):
    assert found(Annotator(model), "We saw window pain.") == []
    assert found(Annotator(model), "We saw pain.") == [("pain", "MESH:D010146")]


def test_a_user_s_name_stands_in_such_a_phrase(model, saved, tmp_path):
    model.save(tmp_path / "model")
    annotator = jlink_fast.load(tmp_path / "model", vocab={"Disease": saved("own.tsv", "X:1\twindow pain\n")})
    assert found(annotator, "We saw window pain.") == [("window pain", "X:1")]


@pytest.mark.parametrize("name", ["vein thrombosis", "fibrillation", "embolism"])
def test_a_name_is_not_linked_to_one_that_has_a_further_word(model, name):
    assert Annotator(model).link(name)["concept_id"].to_pylist() == [None]


@pytest.mark.parametrize(("name", "is_kept"), [("renal heart failure", True), ("heart failure pain", False)])
def test_a_weak_match_must_be_the_name_that_the_text_modifies(model, name, is_kept):
    def retrieved(least):
        facts = model.info()
        facts["thresholds"]["min_rewording_similarity"] = least
        annotator = Annotator(pack_model(facts, {}, base=model))
        return ("retrieved", {"Heart failure"}) in candidates_of(annotator, name, "Disease")

    assert retrieved(0.0)
    assert retrieved(1.0) == is_kept


def test_a_listed_name_is_not_split_into_items(model, saved, tmp_path):
    """The list is a long one, so that its names do not win for being the user's."""
    model.save(tmp_path / "model")
    names = (
        "".join(f"X:{number}\tfiller {number}\n" for number in range(1000)) + "X:A\tovarian and lung cancer\n"
    )
    annotator = jlink_fast.load(tmp_path / "model", vocab={"Disease": saved("own.tsv", names)})
    assert annotator.link("ovarian and lung cancer", top=3)["concept_id"].to_pylist() == ["X:A"]


def test_a_long_form_that_is_cut_short_gives_its_short_form_no_concept(model):
    rows = found(Annotator(model), "We studied heart failure questionnaire (HFQ) in adults. HFQ was common.")
    assert ("HFQ", "MESH:D006333") not in rows


def test_what_is_only_about_a_disease_is_not_one(model):
    rows = found(Annotator(model), "We met the Joint Panel on Asthma (JPA) in adults. JPA was common.")
    assert "JPA" not in dict(rows)
