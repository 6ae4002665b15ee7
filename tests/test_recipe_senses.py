"""What the default model's recipe learns from indexed abstracts and from broad text."""

import random

from wide_world import annotated

from jlink_fast.lexicon.readers.merging import Concept, vocabulary_of
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.unlabelled import Unlabelled, UnlabelledDocument
from recipes.genera import with_clipped_genera, with_genera
from recipes.headings import IndexedText
from recipes.implied_names import with_combinations
from recipes.more_names import namings
from recipes.other_senses import list_other_senses
from recipes.senses import with_usual_senses
from recipes.sure_mentions import guess_chemicals, guess_genera
from recipes.word_clusters import cluster_words

ITCH, BARN_ITCH, SCALE, ELBOW_RUST, RUST = (f"MESH:D90000{number}" for number in range(5))
DISEASES = vocabulary_of(
    [
        Concept(ITCH, "Itch"),
        Concept(BARN_ITCH, "Barn Itch", parent_ids=[ITCH]),
        Concept(SCALE, "Scale", ["rustosis"]),
        Concept(ELBOW_RUST, "Elbow Rustosis"),
        Concept(RUST, "Winter Wobble"),
    ]
)


def indexed(**headings):
    """Twelve abstracts for each text, in which an underscore is a space."""
    return IndexedText(
        UnlabelledDocument(f"We saw {text.replace('_', ' ')} there.", [heading])
        for text, heading in headings.items()
        for _ in range(12)
    )


def links_of(corpora):
    documents = corpora[0].documents
    return [(each.text[start:end], *ids) for each in documents for start, end, _, ids in each.annotations]


def test_a_synonym_moves_to_the_heading_that_its_abstracts_have():
    moved, _ = with_usual_senses(DISEASES, "Disease", [], indexed(rustosis=ELBOW_RUST), ())
    assert [concept for concept, name in namings(moved) if name == "rustosis"] == [ELBOW_RUST]
    kept, _ = with_usual_senses(DISEASES, "Disease", [], indexed(rustosis=SCALE), ())
    assert kept == DISEASES


def test_a_corpus_s_link_says_no_more_than_its_text():
    corpus = Corpus("c", annotated(["<itch|Disease|D900001> and <barn itch|Disease|D900001>"]))
    _, corpora = with_usual_senses(DISEASES, "Disease", [corpus], indexed(), ())
    assert links_of(corpora) == [("itch", ITCH), ("barn itch", BARN_ITCH)]


def test_the_name_of_a_class_gets_the_heading_that_goes_with_it():
    chemicals = vocabulary_of([Concept("MESH:D900010", "Anti-Wobble Agents")])
    texts = indexed(antiwobblers="MESH:D900010", pebbles="MESH:D900010")
    named, _ = with_usual_senses(chemicals, "Chemical", [], texts, ["antiwobblers", "pebbles"])
    assert named["synonyms"].to_pylist() == [["antiwobblers"]]


def hidden(texts, others=(), phrases=(), corpora=()):
    vocabularies = {"Disease": DISEASES, "Gene": vocabulary_of([Concept("NCBIGene:1", "ZQ1")])}
    rows = list_other_senses(vocabularies, corpora, texts, {"Disease": others}, phrases)
    return rows["text"].to_pylist()


def test_the_name_of_another_thing_hides_the_name_at_its_end_unless_annotators_see_it():
    others = ["fish scale", "scale model"]
    assert hidden(indexed(), others) == ["fish scale"]
    corpus = Corpus("c", annotated(["A fish <scale|Disease|D900002>."] * 3), types=("Disease",))
    assert hidden(indexed(), others, corpora=[corpus]) == []


def test_a_phrase_hides_a_name_only_if_the_headings_speak_against_it():
    texts = indexed(scale=SCALE, scale_score=SCALE, scale_model=ITCH)
    assert hidden(texts, phrases=["scale score", "scale model"]) == ["scale model"]


def test_a_genus_alone_is_a_mention_but_not_before_an_epithet_or_as_an_english_word():
    names = ["Zorbella", "Zorbella quuxi", "Garden", "Garden minor"]
    species = vocabulary_of([Concept(f"NCBITaxon:{number}", name) for number, name in enumerate(names, 1)])
    corpus = Corpus("c", annotated(["Garden soil had Zorbella, and Zorbella quuxi."]), types=("Species",))
    assert links_of(with_genera([corpus], species, Unlabelled(english={"garden", "minor"}))) == [
        ("Zorbella", "NCBITaxon:1")
    ]


def test_a_species_goes_by_a_clipped_genus_that_papers_use_and_by_its_former_initial():
    species = vocabulary_of([Concept("NCBITaxon:1", "Zorbella quuxi", ["Blipus quuxi", "Common zorb"])])
    named = with_clipped_genera(species, ["We grew Zb. quuxi and Fig. quuxi."])
    assert named["synonyms"].to_pylist() == [["Blipus quuxi", "Common zorb", "B. quuxi", "Zb. quuxi"]]


def test_guessed_phrases_hold_one_sure_mention_each():
    english = {"the", "had", "much", "tin", "in", "we", "saw", "gave", "daily"}
    chemicals = vocabulary_of(
        [
            Concept("MESH:D900020", "Tin", tree_numbers=["D01.268.1"]),
            Concept("MESH:C900021", "Zorbix", ["zorbavir/quuxidine"]),
        ]
    )
    species = vocabulary_of([Concept("NCBITaxon:1", "Zorbella"), Concept("NCBITaxon:2", "Zorbella quuxi")])
    texts = [
        *[UnlabelledDocument("The ore had much tin", ["MESH:D900020"])] * 10,
        *[UnlabelledDocument("We saw the tin", ["MESH:D900001"])] * 90,
        UnlabelledDocument("We gave zorbavir-quuxidine daily"),
        UnlabelledDocument("We saw Zorbella quuxi. We saw Zorbella in the broth"),
    ]
    unlabelled = Unlabelled(texts, english=english)
    guessed = guess_chemicals(
        unlabelled, chemicals, [Corpus("c", annotated(["A tin roof"] * 9), ("Chemical",))]
    )
    assert links_of([guessed]) == [*[("tin", "MESH:D900020")] * 10, ("zorbavir-quuxidine", "MESH:C900021")]
    assert [each.text for each in guessed.documents if not each.annotations] == ["We saw the tin"] * 90
    assert [each.text for each in guess_genera(unlabelled, species).documents] == ["We saw Zorbella in the"]


def test_a_combination_goes_by_its_drugs_in_any_order_and_by_its_brand():
    chemicals = vocabulary_of([Concept("MESH:C900001", "zorbavir, quuxidine sulfate drug combination")])
    names = with_combinations(
        chemicals, {"Zorbix": {"quuxidine", "zorbavir"}, "Other": {"zorbavir", "blip"}}
    )["synonyms"].to_pylist()[0]
    assert {"zorbavir/quuxidine", "quuxidine/zorbavir", "Zorbix"} == set(names)


def test_words_of_unlike_use_never_share_a_cluster(monkeypatch):
    monkeypatch.setattr("recipes.word_clusters._GROUPS", 2)
    monkeypatch.setattr("recipes.word_clusters.CLUSTERS_IN_A_GROUP", 6)
    rng, drugs, towns = random.Random(0), [f"z{c}b" for c in "bcdfghjk"], [f"q{c}x" for c in "bcdfghjk"]
    texts = [f"They took {rng.choice(drugs)} twice daily" for _ in range(200)]
    texts += [f"Born in {rng.choice(towns)} last spring" for _ in range(200)]
    clusters = dict(
        zip(*cluster_words(texts).select(["text", "documents"]).to_pydict().values(), strict=True)
    )
    of_drugs, of_towns = ({clusters[word] for word in words} for words in (drugs, towns))
    assert of_drugs.isdisjoint(of_towns)
    assert len(of_drugs | of_towns) < len(drugs)
