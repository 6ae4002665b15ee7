"""Training on from a model: corrected labels, and new types."""

import json
import pickle
import random

import pyarrow as pa
import pytest
from model_fixture import FOLDER
from wide_world import sample_texts
from world import found, pubtator, vocabulary_table

import jlink_fast
from jlink_fast.annotator import Annotator
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.lexicon.counts import COUNTS, NAME_ANNOTATED
from jlink_fast.model.store import FORMAT_VERSION, pack_model, read_model, read_table
from jlink_fast.model.users_names import TAUGHT

PAIN, MIGRAINE, ASPIRIN, WARFARIN = "MESH:D010146", "MESH:D008881", "MESH:D001241", "MESH:D014859"
TISSUES = {"T:1": "Heart", "T:2": "Kidney", "T:3": "Bone marrow", "T:4": "Retina", "T:5": "Spleen"}
NEW_SENTENCES = ("We studied {} in adults.", "Nothing is known of {}.", "Patients with {} were seen.")


@pytest.fixture
def trained_on(wide_model, saved):
    def train(*marked, start=wide_model, weight=1, **options):
        corpus = saved("corrected.pubtator", pubtator(marked))
        return jlink_fast.train(corpus, start=start, weights={corpus: weight}, **options)

    return train


@pytest.fixture(scope="module")
def with_tissues(wide_model, tmp_path_factory):
    """The folder of the wide model with one more type. The corpus never mentions the last tissue."""
    folder, rng = tmp_path_factory.mktemp("tissues"), random.Random(0)
    frames = ("We dissected the {} at once.", "Sections of the {} were stained.", "The {} was weighed.")
    marked = [
        rng.choice(frames).format(f"<{name.lower()}|Tissue|{number}>")
        for number, name in list(TISSUES.items())[:-1] * 10
    ]
    (folder / "corpus.pubtator").write_text(pubtator(marked))
    (folder / "tissues.tsv").write_text(vocabulary_table(TISSUES))
    model = jlink_fast.train(
        folder / "corpus.pubtator", start=wide_model, vocab={"Tissue": folder / "tissues.tsv"}
    )
    model.save(folder / "model")
    return folder / "model"


def links_of(annotator, name):
    """The name's concepts in each of some sentences that no test trains on."""
    rows = (found(annotator, sentence.format(name)) for sentence in NEW_SENTENCES)
    return [[concept for text, concept in own if text == name] for own in rows]


def everywhere(*concepts):
    return [list(concepts)] * len(NEW_SENTENCES)


class TestCorrections:
    @pytest.mark.parametrize(
        ("label", "name", "concepts"),
        [
            ("<the old mill|Disease|D010146>", "the old mill", [PAIN]),
            ("<road|Chemical|D001241>", "road", [ASPIRIN]),
            ("<gout|Disease|D008881>", "gout", [MIGRAINE]),
            ("<gout|Chemical|D014859> and <pain|Disease|D010146>", "gout", [WARFARIN]),
            ("<pyridine|Chemical|D900002>", "pyridine", ["MESH:D900002"]),
            ("<pain|Disease|D010146>. The nurse gave aspirin for gout. We met", "gout", []),
        ],
    )
    def test_one_holds_in_new_sentences(self, trained_on, wide_annotator, label, name, concepts):
        model = trained_on(f"We studied {label} in children.", weight=2)
        assert links_of(wide_annotator, name) != everywhere(*concepts)
        assert links_of(Annotator(model), name) == everywhere(*concepts)

    def test_other_names_keep_their_rows(self, trained_on, wide_annotator):
        model = trained_on("Patients with <gout|Disease|D008881> took <zorbex|Chemical|D001241>.")
        texts = sample_texts(200)
        before, after = (
            each.annotate(texts).drop_columns("score") for each in (wide_annotator, Annotator(model))
        )
        assert len(before) > 200
        assert after.equals(before)

    def test_one_document_does_not_overturn_many(self, trained_on, wide_model, tmp_path, caplog):
        model, start = read_model(wide_model), tmp_path / "sure"
        many = [{"kind": NAME_ANNOTATED, "text": "asthma", "type": "Disease", "documents": 50}]
        counts = pa.concat_tables([read_table(model, "counts", COUNTS), pa.Table.from_pylist(many, COUNTS)])
        pack_model(model.info(), {"counts": counts}, base=model).save(start)
        slip = "The nurse gave aspirin for asthma. We saw <pain|Disease|D010146> after it was given."
        text, drug = "The nurse gave aspirin for asthma.", ("aspirin", ASPIRIN)
        assert found(Annotator(trained_on(slip, start=start)), text) == [drug, ("asthma", "MESH:D001249")]
        assert "'asthma'" in caplog.text
        assert found(Annotator(trained_on(slip, slip, start=start)), text) == [drug]
        assert found(Annotator(trained_on(slip, start=start, weight=2)), text) == [drug]

    def test_labels_that_disagree_teach_nothing(self, trained_on, wide_annotator):
        model = trained_on(
            "We studied <gout|Disease|D008881> in men.", "We studied <gout|Disease|D006073> in women."
        )
        assert links_of(Annotator(model), "gout") == links_of(wide_annotator, "gout")

    def test_a_shorthand_is_no_name(self, trained_on):
        model = trained_on("She had <high blood pressure|Disease|D006973>. The <blood|Disease|D006973> rose.")
        assert links_of(Annotator(model), "blood") == everywhere()

    def test_a_type_that_the_corpus_lacks_is_left_alone(self, trained_on):
        model = trained_on(*["The nurse gave aspirin for <gout|Disease|D008881>."] * 2)
        assert ("aspirin", ASPIRIN) in found(Annotator(model), "The nurse gave aspirin for pain.")

    def test_vocab_adds_the_concept_of_a_label(self, trained_on, saved, caplog):
        marked = "The nurse gave <zb 12|Chemical|X:1>."
        trained_on(marked)
        assert "1 Chemical mention(s) have an id that the model lacks" in caplog.text
        model = trained_on(marked, vocab={"Chemical": saved("ours.tsv", vocabulary_table({"X:1": "Zorbex"}))})
        assert links_of(Annotator(model), "zb 12") == everywhere("X:1")

    def test_a_taught_name_needs_no_minimum_score(self, trained_on, wide_model, tmp_path):
        start = read_model(wide_model)
        floors = start.info()["thresholds"] | {"min_linked_score": 1, "min_unlinked_score": 1}
        pack_model(start.info() | {"thresholds": floors}, {}, base=start).save(tmp_path / "wary")
        model = trained_on("The nurse gave <zorbex|Chemical|D001241>.", start=tmp_path / "wary")
        assert found(Annotator(model), "The nurse gave zorbex for pain.") == [("zorbex", ASPIRIN)]

    def test_a_second_round_keeps_the_first(self, trained_on, tmp_path):
        trained_on("The nurse gave <road|Chemical|D001241>.", weight=2).save(tmp_path / "first")
        second = Annotator(trained_on("She had <gout|Disease|D008881>.", start=tmp_path / "first"))
        assert (links_of(second, "road"), links_of(second, "gout")) == (
            everywhere(ASPIRIN),
            everywhere(MIGRAINE),
        )

    def test_the_same_seed_gives_the_same_model(self, trained_on, wide_annotator):
        first, second = (trained_on("She had <gout|Disease|D008881>.").info() for _ in range(2))
        assert first["identity"] == second["identity"] != wide_annotator.info()["identity"]


class TestNewType:
    def test_it_is_learned(self, with_tissues):
        annotator = jlink_fast.load(with_tissues)
        assert found(annotator, "Sections of the spleen were stained.") == [("spleen", "T:5")]
        assert annotator.info()["trained_types"][-1] == "Tissue"

    def test_the_other_types_keep_every_row(self, with_tissues, wide_annotator):
        texts = [*sample_texts(200), "The heart failure was weighed."]
        rows = jlink_fast.load(with_tissues, types=wide_annotator.info()["types"]).annotate(texts)
        assert rows.equals(wide_annotator.annotate(texts))

    def test_every_question_knows_it(self, with_tissues, saved):
        organelles = saved("organelles.tsv", vocabulary_table({"O:1": "Golgi apparatus"}))
        annotator = pickle.loads(pickle.dumps(jlink_fast.load(with_tissues, vocab={"Organelle": organelles})))
        assert annotator.link(["bone marrow"], type="Tissue")["concept_id"].to_pylist() == ["T:3"]
        assert annotator.link(["Golgi apparatus"], type="Organelle")["concept_id"].to_pylist() == ["O:1"]
        assert annotator.explain("The retina was weighed.")["matched_name"].to_pylist() == ["Retina"]
        assert annotator.concepts("Tissue")["id"].to_pylist() == list(TISSUES)

    def test_it_can_be_corrected_in_turn(self, with_tissues, trained_on):
        model = trained_on("The <ticker|Tissue|T:1> hurt, with <gout|Disease|D008881>.", start=with_tissues)
        assert links_of(Annotator(model), "ticker") == everywhere("T:1")
        assert links_of(Annotator(model), "gout") == everywhere(MIGRAINE)


class TestRefusals:
    def test_bad_arguments(self, trained_on, saved):
        marked, tissues = "She had <gout|Disease|D008881>.", saved("t.tsv", vocabulary_table(TISSUES))
        for options, message in (
            ({"preset": "paper"}, "keeps its gene knowledge and its preset"),
            ({"vocab": {"Change": "HGVS"}}, "genes or variants cannot be added"),
            ({"vocab": {"disease": tissues}}, "spell it so"),
        ):
            with pytest.raises(UsageError, match=message):
                trained_on(marked, **options)
        with pytest.raises(JLinkError, match="no corpus annotates the new type Tissue"):
            trained_on(marked, vocab={"Tissue": tissues})
        with pytest.raises(JLinkError, match=r"it has Tissue.*--vocab"):
            trained_on("The <heart|Tissue|T:1> beat.")

    def test_a_model_of_format_1(self, trained_on):
        annotator = Annotator(trained_on("She had <wobbles|Disease|D008881>.", start=FOLDER))
        assert annotator.info()["format_version"] == FORMAT_VERSION
        assert found(annotator, "He had wobbles.") == [("wobbles", "MESH:D008881")]

    @pytest.mark.parametrize("later", [[["Disease"]], [[]], "Tissue", [["Tissue"], ["Tissue"]]])
    def test_later_types_are_checked(self, with_tissues, later):
        model = read_model(with_tissues)
        with pytest.raises(JLinkError, match="later types are not the last"):
            Annotator(pack_model(model.info() | {"later_types": later}, {}, base=model))

    def test_taught_names_are_checked(self, wide_model):
        model, taught = read_model(wide_model), pa.table([["gout"], ["Tissue"]], TAUGHT)
        with pytest.raises(JLinkError, match="a taught name"):
            Annotator(pack_model(model.info(), {"taught": taught}, base=model))


def test_the_command(command, wide_model, saved, tmp_path):
    saved("ours.pubtator", pubtator(["She had <gout|Disease|D008881>."]))
    saved("dev.pubtator", pubtator(["He has <gout|Disease|D008881> too."], first_id=9))
    status, _, _ = command(
        "train", "ours.pubtator", "--start", wide_model, "--dev", "dev.pubtator", "-o", "ours"
    )
    facts = json.loads((tmp_path / "ours/manifest.json").read_text())
    assert status == 0
    assert facts["development"]["Disease"]["linking"]["f1"] == 1
    assert [each["source"] for each in facts["corpora"]] == ["wide world", "ours.pubtator"]
