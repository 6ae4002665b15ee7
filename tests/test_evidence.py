"""What outranks what: a document's definitions, the vocabulary, the corpora and unlabelled text."""

import numpy as np
import pytest
import wide_world
from engine_parts import LANGUAGE, candidates_of, engine_of, solved, spans_after_lists, tokenised
from wide_world import annotated, gene_id, marked_corpus
from world import MOUSE, found

import jlink_fast
from jlink_fast.annotator import Annotator
from jlink_fast.lattice.topic import topics_of
from jlink_fast.lexicon import counts as counted
from jlink_fast.model.notes import note_words
from jlink_fast.text.tokenise import word_tokens
from jlink_fast.training.corpora import Corpus, align_corpora
from jlink_fast.training.evidence import gather_evidence
from jlink_fast.training.ledger import Ledger, batches_of_data
from jlink_fast.training.schedule import visiting_orders
from jlink_fast.training.unlabelled import Unlabelled, UnlabelledDocument
from recipes.default_model import SETTINGS

VOCABULARIES = wide_world.vocabularies()
CONCEPTS = {name: each.concepts for name, each in VOCABULARIES.items()}
CORPUS = Corpus("wide", annotated(marked_corpus()))


def evidence(*more_corpora, unlabelled=Unlabelled()):  # noqa: B008 (immutable)
    kinds = {name: each.kind() for name, each in VOCABULARIES.items()}
    corpora = [CORPUS, *more_corpora]
    return gather_evidence(CONCEPTS, kinds, corpora, unlabelled, SETTINGS.rules)


def counts_of(priors, kind):
    rows = priors.counts.filter(counted.is_kind(priors.counts, kind)).to_pylist()
    return {row["text"]: row["documents"] for row in rows}


class TestDefinitions:
    def test_a_definition_beats_a_name_of_another_type(self, wide_model, saved):
        vocab = {"Disease": saved("names.tsv", "OWN:1\ttotal nerve failure\n")}
        text = "We studied total nerve failure (TNF) in adults. Levels of TNF rose."
        assert [concept for _, concept in found(jlink_fast.load(wide_model, vocab=vocab), text)] == [
            "OWN:1"
        ] * 3

    def test_a_short_form_of_no_entity_is_none(self, wide_annotator):
        use = "Levels of TNF rose."
        assert found(wide_annotator, use) != []
        assert found(wide_annotator, f"The total nurse fee (TNF) was low. {use}") == []

    def test_a_definition_holds_only_in_its_document(self, wide_annotator):
        table = wide_annotator.annotate(["The total nurse fee (TNF) was low.", "Levels of TNF rose."])
        assert table["doc_id"].to_pylist() == ["1"]

    def test_a_variant_is_not_lost_with_the_words_that_describe_it(self, wide_annotator):
        text = "We saw glycine 12 go to valine (G12V). We found the G12V mutation."
        assert found(wide_annotator, text)[-1] == ("G12V", "HGVS:p.G12V")


@pytest.mark.parametrize(
    ("name", "concept"),
    [("pyridine", "Pyridine"), ("pyridines", "Pyridines"), ("silicon", "Silicon"), ("silicone", "Silicones")],
)
def test_the_ending_tells_names_with_one_stem_apart(wide_annotator, name, concept):
    assert candidates_of(wide_annotator, name, "Chemical")[1:] == [("exact", {concept})]


class TestAnecdotes:
    @pytest.fixture(scope="class")
    @classmethod
    def annotator(cls):
        marked = [
            *["We saw <wobbles|Disease|D010146>."] * 2,
            *["We saw <aches|Disease|D010146>."] * 3,
            "We saw <pain|Disease|D010146>, and the <twinges|Disease|D010146> grew.",
            *["We saw <gout|Disease|D010146>."] * 7,
            *["We saw <asthma|Disease|D010146>."] * 8,
        ]
        corpus = Corpus("anecdotes", annotated(marked, "more "))
        return Annotator(wide_world.train_wide_world([corpus], settings=wide_world.QUICK))

    @pytest.mark.parametrize(
        ("name", "options"),
        [
            ("wobbles", [("anecdote", {"Pain"})]),
            ("aches", [("exact", {"Pain"})]),
            ("twinges", []),  # its link is borrowed from the rest of its document
            ("gout", [("exact", {"Gout"})]),
            ("asthma", [("exact", {"Asthma"}), ("exact", {"Pain"})]),
        ],
    )
    def test_a_corpus_needs_more_documents_to_say_more(self, annotator, name, options):
        assert candidates_of(annotator, name, "Disease")[1:] == options


class TestUnlabelledText:
    def test_a_word_that_is_never_indexed_under_its_concept_is_refused(self, wide_annotator):
        texts = [f"The nurse gave {name} for pain." for name in ("luminal", "caffeine")]
        assert [text for text, _ in found(wide_annotator, texts)] == ["pain", "caffeine", "pain"]

    def test_a_heading_is_not_refused_for_being_newer_than_the_abstracts(self):
        texts = wide_world.unlabelled()
        older = [UnlabelledDocument("They took phenobarbital.", ["MESH:D010146"])] * 25
        model = wide_world.train_wide_world(texts=texts._replace(counted=[*texts.counted, *older]))
        rows = found(Annotator(model), "The nurse gave phenobarbital for pain.")
        assert rows[0] == ("phenobarbital", "MESH:D900007")

    def test_a_short_form_that_is_never_a_gene_is_refused_in_its_own_case(self, wide_annotator):
        assert found(wide_annotator, "Levels of eGFR rose.") == []
        assert found(wide_annotator, "Levels of Egfr rose in mice.")[0] == ("Egfr", gene_id("EGFR", MOUSE))

    def test_a_name_that_the_user_adds_is_not_refused(self, wide_model, saved):
        annotator = jlink_fast.load(wide_model, vocab={"Chemical": saved("own.tsv", "D900007\tluminal\n")})
        assert found(annotator, "The nurse gave luminal for pain.")[0] == ("luminal", "MESH:D900007")

    def test_a_short_form_that_is_not_defined_has_its_usual_meaning(self, wide_annotator):
        assert found(wide_annotator, "We saw PE after aspirin was given.")[0] == ("PE", "MESH:D011655")

    def test_the_topic_is_higher_where_genes_are_usually_named(self, wide_annotator):
        engine = engine_of(wide_annotator)
        text = tokenised(["The cart stood by the old road.", "", "The kinase bound, and levels rose."])
        note_words(text, 0, engine.grounds)
        ordinary, empty, molecular = topics_of(text)[:, 0]
        assert ordinary < empty < molecular

    def test_a_short_forms_meaning_is_counted_however_it_is_first_spelled(self):
        texts = ["We did physical exercises (PEs).", *["We saw pulmonary embolism (PE)."] * 2]
        _, priors = evidence(unlabelled=Unlabelled([UnlabelledDocument(text) for text in texts]))
        assert counts_of(priors, counted.SHORT_FORM) == {"PEs": 3}
        assert counts_of(priors, counted.SHORT_FORM_OF_TYPE) == {"PE": 2}

    def test_a_word_of_one_document_is_not_stored(self):
        texts = [UnlabelledDocument(text) for text in ("Oak and oak.", "Elm or ash.", "The elm.", "")]
        _, priors = evidence(unlabelled=Unlabelled(texts))
        assert counts_of(priors, counted.WORD_HELD) == {"elm": 2}
        assert counts_of(priors, counted.WORD_IN_LOWER_CASE) == {"elm": 1}

    def test_only_texts_that_are_not_about_molecules_are_taken_to_name_no_gene(self):
        given = wide_world.unlabelled()
        guessed = evidence(unlabelled=given)[0][len(CORPUS.documents) :]
        assert [each.data.tobytes().decode() for each in guessed] == [
            own.text for own in given.uncounted[:-1]
        ]
        assert list(np.array(list(CONCEPTS))[guessed[0].types]) == ["Gene", "CellLine", "Variant"]


def test_a_ledger_counts_documents_whatever_the_batches():
    texts = [np.frombuffer(each.encode(), np.uint8) for each in wide_world.sample_texts(30)]

    def counts(size):
        ledger = Ledger()
        for first in range(0, len(texts), size):
            [(_, text)] = batches_of_data(texts[first : first + size], LANGUAGE)
            ledger.add_words(counted.WORD_HELD, text, np.arange(size), word_tokens(text))
        table = ledger.tabulate(["Disease"], CONCEPTS["Disease"]["concept_id"])
        return dict(zip(table["text"].to_pylist(), table["documents"].to_pylist(), strict=True))

    assert counts(1) == counts(7) == counts(30)
    assert counts(1)["we"] == sum(b"We " in each.tobytes() for each in texts)


class TestCorporaThatDiffer:
    def test_silence_is_free_only_where_another_corpus_annotates_the_name(self):
        broad = Corpus("broad", annotated(["We gave <silicon|Chemical|D900003> and caffeine."] * 2, "broad "))
        narrow = Corpus("narrow", annotated(["We gave silicon and caffeine."], "narrow "), ["Chemical"])
        document = evidence(broad, narrow)[0][-1]
        free = document.text.tokens[document.free[:, list(CONCEPTS).index("Chemical")]]
        assert [document.data[start:end].tobytes() for _, start, end in free.tolist()] == [b"silicon"]

    def test_a_corpus_without_ids_teaches_spans_and_no_nil(self):
        spans = Corpus("spans", annotated(["We gave <zorbium|Chemical|-1>."], "spans "))
        documents, priors = evidence(spans)
        assert not documents[-1].links[list(CONCEPTS).index("Chemical")]
        assert counts_of(priors, counted.NAME_ANNOTATED)["zorbium"] == 1
        assert "zorbium" not in counts_of(priors, counted.NAME_UNLINKED)

    def test_a_mention_with_markup_is_aligned(self):
        [document] = annotated(["&alpha; <i>So</i> we gave <vitamin B&#49;2|Chemical|D900006>."], "own ")
        aligned = align_corpora([CORPUS, Corpus("pasted", [document])], CONCEPTS, SETTINGS.rules)[-1]
        [mention], tokens = aligned.mentions, aligned.text.tokens
        words = aligned.text.data[tokens["start"][mention.first] : tokens["end"][mention.last]]
        assert words.tobytes() == b"vitamin B12"

    def test_a_document_is_visited_as_often_as_its_weight_says(self):
        weights = np.array([2, 1, 0.25])
        orders = list(visiting_orders(weights, 2000, 1, np.random.default_rng(0)))
        assert np.bincount(np.concatenate(orders)) / len(orders) == pytest.approx(weights, abs=0.03)

    def test_a_small_corpus_is_passed_over_until_it_makes_enough_steps(self):
        orders = visiting_orders(np.ones(3), 2, 100, np.random.default_rng(0))
        assert [len(order) for order in orders] == [51, 51]


class TestListsAndSplitsAreWeighed:
    def test_a_lists_first_item_stays_as_a_less_likely_rival(self, world_annotator):
        spans = spans_after_lists(world_annotator, "Then SMAD1 and 5 rose", "SMAD1", "Gene")
        assert spans == ["SMAD1", "SMAD1 and 5"]

    def test_a_clean_split_is_marked_and_keeps_its_rivals(self, world_annotator):
        text = "We saw ovarian and lung cancer after aspirin was given."
        lattice = solved(engine_of(world_annotator), [text])[1].lattice
        splitting = lattice.candidates[lattice.candidates["has_clean_split"]]
        assert len(set(splitting["span"])) == 1
        assert len(splitting) > 2
