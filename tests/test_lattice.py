"""Behaviour of the kernels that have no twin: candidates, coordinations, lists and the concept survey."""

import itertools
import random

import numpy as np
import pytest
from engine_parts import candidates_of, engine_of, solved, spans_after_lists
from model_fixture import FOLDER
from world import CASPASES, CHEMICALS, DISEASES, HUMAN, SMADS, UNSEEN_NAMESAKES, found, sample_texts

import jlink_fast
from jlink_fast.lattice.options import MAX_OPTIONS, MAX_PARTS, NO_CONCEPT, WAY_NAMES

ORGANS = {
    "breast": "Breast cancer",
    "ovarian": "Ovarian cancer",
    "lung": "Lung cancer",
    "kidney": "Kidney cancer",
}


def ways_to(annotator, name, entity_type, *concepts):
    """The ways by which the name, as a span, gets an option of just these concepts."""
    return [way for way, own in candidates_of(annotator, name, entity_type) if own == set(concepts)]


def splits(annotator, name, entity_type):
    return [own for way, own in candidates_of(annotator, name, entity_type) if way == "split"]


class TestCandidates:
    @pytest.mark.parametrize(("entity_type", "concepts"), [("Disease", DISEASES), ("Chemical", CHEMICALS)])
    def test_every_name_gives_its_concept_once_in_any_order(self, world_annotator, entity_type, concepts):
        for names in (own.split("|") for own in concepts.values()):
            for name in names:
                assert ways_to(world_annotator, name, entity_type, names[0]) == ["exact"], name
                if " " in name:
                    turned = " of the ".join(reversed(name.split()))
                    assert ways_to(world_annotator, turned, entity_type, names[0]) == ["reordered"], name

    @pytest.mark.parametrize(
        ("name", "entity_type", "concept", "way"),
        [
            ("IGF-II", "Gene", "IGF2", "variant"),
            ("deep vein (DV) thrombosis", "Disease", "Deep vein thrombosis", "variant"),
            ("hTERT", "Gene", "TERT", "prefixed"),
            ("renal cancer", "Disease", "Kidney cancer", "swapped"),
            ("acute pulmonary embolism", "Disease", "Pulmonary embolism", "retrieved"),
        ],
    )
    def test_an_inexact_name(self, world_annotator, name, entity_type, concept, way):
        assert ways_to(world_annotator, name, entity_type, concept) == [way]

    def test_an_ambiguous_alias_gives_each_gene(self, world_annotator):
        for each in UNSEEN_NAMESAKES:
            assert ways_to(world_annotator, each.alias, "Gene", each.gene.symbol) == ["exact"]

    @pytest.mark.parametrize("name", ["aspirin", "IL6", "qwxzzy", "of the"])
    def test_what_is_no_name_of_the_type_can_only_stay_unlinked(self, world_annotator, name):
        assert candidates_of(world_annotator, name, "Disease") == [("unlinked", set())]

    def test_a_name_of_very_many_concepts_is_cut_short(self, world_model, saved):
        names = saved("names.tsv", "".join(f"OWN:{n}\twobbly knee\n" for n in range(3 * MAX_OPTIONS)))
        annotator = jlink_fast.load(world_model, vocab={"Disease": names})
        assert len(candidates_of(annotator, "wobbly knee", "Disease")) == MAX_OPTIONS

    def test_a_repeated_span_gets_the_options_of_the_first(self, world_annotator):
        sentence = "The patient took aspirin for renal cancer. "
        lattice = solved(engine_of(world_annotator), [3 * sentence])[1].lattice
        options = lattice.options[["concept", "way"]].tolist()
        assert len(options) > 9
        assert options == 3 * options[: len(options) // 3]

    def test_each_span_can_stay_unlinked_and_has_no_concept_twice(self, world_annotator):
        engine = engine_of(world_annotator)
        lattice = solved(engine, sample_texts(200), confidence=0.3)[1].lattice
        types = engine.index.dictionary.concepts["type"]
        assert len(lattice.spans) > 500
        for number, span in enumerate(lattice.spans):
            own = lattice.options[span["first_option"] : span["end_option"]]
            concepts = own["concept"][(own["concept"] != NO_CONCEPT) & (own["bundle"] < 0)]
            assert WAY_NAMES[own[0]["way"]] == "unlinked"
            assert set(own["span"]) == {number}
            assert len(set(concepts)) == len(concepts)
            assert np.all(types[concepts] == span["type"])


class TestCoordinations:
    @pytest.mark.parametrize("form", ["{}, {} and {} cancer", "{}, {}, or {} cancers", "{}/{}/{} cancer"])
    def test_items_share_the_last_word(self, world_annotator, form):
        for organs in itertools.permutations(ORGANS, 3):
            name = form.format(*organs)
            assert splits(world_annotator, name, "Disease") == [{ORGANS[each] for each in organs}], name

    def test_items_share_the_first_word(self, world_annotator):
        rng = random.Random(0)
        for _ in range(40):
            *others, last = numbers = rng.sample(range(1, len(SMADS) + 1), rng.randint(2, 5))
            name = f"SMAD{', '.join(map(str, others))} {rng.choice(['and', 'or'])} {last}"
            assert splits(world_annotator, name, "Gene") == [{f"SMAD{each}" for each in numbers}], name

    def test_a_range_has_each_number_unless_it_is_too_long(self, world_annotator):
        for low, high in itertools.combinations(range(1, len(CASPASES) + 1), 2):
            genes = {f"CASP{number}" for number in range(low, high + 1)}
            expected = [genes] if len(genes) <= MAX_PARTS else []
            assert splits(world_annotator, f"CASP{low}-{high}", "Gene") == expected, (low, high)

    @pytest.mark.parametrize(
        ("name", "entity_type", "expected"),
        [
            ("heart failure and arrest", "Disease", [{"Heart failure", "Heart arrest"}]),
            ("renal and lung cancer", "Disease", [{"Kidney cancer", "Lung cancer"}]),
            ("breast, zorb and lung cancer", "Disease", [{"Breast cancer", "Lung cancer"}]),
            ("zorb and lung cancer", "Disease", []),
            ("lung and lung cancer", "Disease", []),
            ("SMAD6-9", "Gene", [{"SMAD6", "SMAD7"}]),
            ("SMAD5-2", "Gene", []),
            ("SMAD-(1-3)", "Gene", []),
            ("SMAD1,5", "Gene", [{"SMAD1", "SMAD5"}]),
        ],
    )
    def test_a_split_needs_two_known_concepts(self, world_annotator, name, entity_type, expected):
        assert splits(world_annotator, name, entity_type) == expected

    def test_a_split_is_of_one_species(self, world_annotator):
        own = splits(world_annotator, "Il6 and Tnf", "Gene")
        assert sorted(map(sorted, own)) == [["IL6", "TNF"], ["Il6", "Tnf"]]


class TestLists:
    @pytest.mark.parametrize(
        ("words", "span"),
        [
            ("SMAD1 and 5 rose", "SMAD1 and 5"),
            ("SMAD1, 5, or 7 rose", "SMAD1, 5, or 7"),
            ("SMAD-1 and -5 rose", "SMAD-1 and -5"),
            ("SMAD1 and 5 genes rose", "SMAD1 and 5"),
            ("SMAD1, 5 rose", "SMAD1"),
            ("SMAD1 and 9 rose", "SMAD1"),
            ("SMAD1, 9 and 5 rose", "SMAD1"),
            ("SMAD1 and 5 patients rose", "SMAD1"),
            ("SMAD1 and 5% rose", "SMAD1"),
            ("SMAD1 and 2.5 rose", "SMAD1"),
            ("SMAD1 and 2 h later", "SMAD1"),
            ("SMAD1 and", "SMAD1"),
        ],
    )
    def test_a_span_covers_its_list_if_every_item_is_a_name(self, words, span):
        first_item = words.replace(",", " ").split()[0]
        spans = spans_after_lists(jlink_fast.load(FOLDER), f"Then {words}", first_item, "Gene")
        assert set(spans) == {first_item, span}

    def test_a_list_gives_a_row_for_each_item(self):
        rows = found(jlink_fast.load(FOLDER, species=HUMAN), "Levels of CASP1, 4 and 7 rose.")
        assert rows == [("CASP1, 4 and 7", f"NCBIGene:{CASPASES[n].number}") for n in (0, 3, 6)]


def test_the_survey_counts_a_concepts_mentions_in_its_own_document(world_annotator):
    engine, rng = engine_of(world_annotator), random.Random(0)
    documents = [rng.choices(["heart failure", "cardiac failure"], k=rng.randint(1, 4)) for _ in range(30)]
    texts = [" ".join(f"The patient took aspirin for {name}." for name in own) for own in documents]
    solution = solved(engine, texts)[1]
    chosen = solution.lattice.options[solution.chosen]
    own = chosen[chosen["concept"] == engine.index.concepts["name"].to_pylist().index("Heart failure")]
    expected = [
        (len(names), len(names) - 1 - place, len(set(names)) - 1)
        for names in documents
        for place in range(len(names))
    ]
    assert own[["mentions", "later", "other_texts"]].tolist() == expected
