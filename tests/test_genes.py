"""The reading of species and of places on chromosomes, against their twins."""

import random
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
from engine_parts import engine_of, lattice_of, tokenised
from twins import genes as twin
from world import HUMAN, MOUSE, NAMESAKES

from jlink_fast.lexicon.dictionary import NO_TAXON
from jlink_fast.model.notes import note_words
from jlink_fast.training.settings import RULES

NAMESAKE = NAMESAKES[10]  # at 11p21
RAT = 10116


def species_of(taxon):
    """Its bit, in a model that reads species from its word list."""
    return 1 << [group.taxon for group in RULES.words.species].index(taxon)


def alias_lattice(annotator, texts):
    """With one span in each text: the alias, as a gene."""
    return lattice_of(annotator, texts, NAMESAKE.alias, "Gene")[1]


def documents(rng, phrases):
    """Each as its sentences, and the place of the one that has the alias."""
    for _ in range(400):
        sentences = [["Then", *rng.choices(phrases, k=rng.randrange(4))] for _ in range(rng.randint(1, 5))]
        place = rng.randrange(len(sentences))
        sentences[place].insert(rng.randint(1, len(sentences[place])), NAMESAKE.alias)
        yield [" ".join(words) + " rose." for words in sentences], place


def test_species_equal_the_twins(world_annotator):
    phrases = [*twin.TAXA, "rat serum", "mouse and human", "rat, mouse or zebrafish", "cells", "levels"]
    cases = list(documents(random.Random(0), phrases))
    texts = [" ".join(sentences) for sentences, _ in cases]
    lattice = alias_lattice(world_annotator, texts)
    for span, taxon, text, (sentences, place) in zip(
        lattice.gene_spans, lattice.spans["taxon"], texts, cases, strict=True
    ):
        near, named = twin.species_before(text.partition(NAMESAKE.alias)[0]), twin.species_in(text)
        expected = {
            "near": near,
            "in_sentence": twin.species_in(sentences[place]),
            "document": named,
            "main": twin.main_species(text),
        }
        for field, taxa in expected.items():
            assert span[field] == sum(species_of(taxon) for taxon in set(taxa)), (field, text)
        is_foreign = bool(near or twin.studied_species(sentences)) and {HUMAN, MOUSE}.isdisjoint(
            near or named
        )
        assert (span["sentence"], taxon == NO_TAXON) == (place, is_foreign), text


@pytest.mark.parametrize(
    ("sentence", "taxa"),
    [
        ("Then {} rose in mouse and human.", [MOUSE, HUMAN]),
        ("Then {} came from human, rat or mouse cells.", [HUMAN, RAT, MOUSE]),
        ("We cloned human/mouse {} last year.", [HUMAN, MOUSE]),
        ("Then {} rose in mouse cells and human cells.", []),
        ("Then mouse {} rose in rat and human.", []),
        ("It rose in mouse and human. Then {} rose.", []),
    ],
)
def test_a_list_of_species_applies_to_the_genes_of_its_sentence(world_annotator, sentence, taxa):
    [span] = alias_lattice(world_annotator, [sentence.format(NAMESAKE.alias)]).gene_spans
    assert span["listed"] == sum(species_of(taxon) for taxon in taxa)


def test_no_species_reaches_into_another_document(world_annotator):
    texts = [f"Then {NAMESAKE.alias} rose in rat", f"{NAMESAKE.alias} rose.", f"Mouse {NAMESAKE.alias} rose."]
    fields = ["near", "in_sentence", "document", "main"]
    rat, mouse = (species_of(taxon) for taxon in (RAT, MOUSE))
    spans = alias_lattice(world_annotator, texts).gene_spans
    assert spans[fields].tolist() == [(0, rat, rat, rat), (0, 0, 0, 0), (mouse,) * 4]


def test_a_studied_species_is_the_main_one_before_any_bystander(world_annotator):
    texts = [f"Then viral and viral {NAMESAKE.alias} rose{place}." for place in (" in mice", "")]
    with_mice, alone = alias_lattice(world_annotator, texts).gene_spans["main"]
    assert with_mice == species_of(MOUSE) != alone != 0


def test_a_words_leaning_is_its_log_odds_of_other_species(world_annotator, world_model):
    counts = pq.read_table(world_model / "counts.parquet").to_pylist()
    humans, others = (
        Counter({row["text"]: row["documents"] for row in counts if row["kind"] == kind})
        for kind in ("word with human genes", "word with other genes")
    )
    words, unseen = ["mice", "patient", "the", "zzz"], 20 / (humans["the"] + others["the"] + 1)
    expected = [
        np.log((others[word] / (others["the"] + 1) + unseen) / (humans[word] / (humans["the"] + 1) + unseen))
        for word in words
    ]
    text = tokenised([" ".join(words)], engine_of(world_annotator).index)
    note_words(text, 0, engine_of(world_annotator).grounds)
    assert text.briefs["leaning"][1:] == pytest.approx(expected, abs=1e-5)
    assert expected[0] > expected[3] == 0 > expected[1]


def test_places_on_chromosomes_equal_the_twins(world_annotator):
    loci = ["11p21", "11p21.3", "11p15", "11p", "11q21", "1p21", "111p21", "Xp21"]
    loci += ["11p15-p22", "11p15.1-22", "11p22-p15", "11p13.1-3"]
    phrases = [f"at {each}" for each in (*loci, "chromosome 11", "chromosome 12", "chromosome X", "day 11")]
    cases = list(documents(random.Random(0), phrases))
    lattice = alias_lattice(world_annotator, [" ".join(sentences) for sentences, _ in cases])
    ids = engine_of(world_annotator).index.concepts["concept_id"].to_pylist()
    own = lattice.gene_options[lattice.options["concept"] == ids.index(f"NCBIGene:{NAMESAKE.gene.number}")]
    expected = [twin.nearest_locus(NAMESAKE.gene.location, *case) for case in cases]
    assert own[["location", "location_distance"]].tolist() == expected
    assert {exactness for exactness, _ in expected} == {0, 1, 2, 3}
