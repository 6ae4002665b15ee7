"""Species, cell lines and variants; and how Species mentions decide which gene is meant."""

import pyarrow as pa
import pytest
from engine_parts import candidates_of, engine_of, solved
from wide_world import FLY, GOAT, RAT, ZEBRAFISH, annotated, gene_id, marked_corpus, sample_texts
from world import HUMAN, MOUSE, found

import jlink_fast
from jlink_fast.annotator import Annotator
from jlink_fast.kinds.genes.knowledge import GO
from jlink_fast.model.store import pack_model, read_model


def genes(annotator, text):
    return [row["concept_id"] for row in annotator.annotate(text).to_pylist() if row["type"] == "Gene"]


def test_new_sentences_get_their_spans_types_and_links(wide_annotator):
    documents = annotated(marked_corpus(200, seed=5))
    expected = {
        (each.doc_id, start, end, kind, None if kind == "Variant" else next(iter(ids), None))
        for each in documents
        for start, end, kind, ids in each.annotations
    }
    table = wide_annotator.annotate([each.text for each in documents])
    columns = table.select(["doc_id", "start_char", "end_char", "type", "concept_id"]).to_pydict()
    rows = {
        (*row[:4], None if row[3] == "Variant" else row[4]) for row in zip(*columns.values(), strict=True)
    }
    assert len({row[3] for row in rows}) == 6
    assert len(rows ^ expected) < 0.05 * len(expected)


def test_a_documents_rows_do_not_depend_on_its_batch(wide_annotator):
    texts = [" ".join(sample_texts(4, seed)) for seed in range(40)]
    alone = [wide_annotator.annotate(text, number) for number, text in enumerate(texts)]
    assert pa.concat_tables(alone) == wide_annotator.annotate(texts)


@pytest.mark.parametrize("texts", [[], [""], ["", "."], ["<i></i>"]])
def test_no_words_give_no_rows(wide_annotator, texts):
    assert found(wide_annotator, texts) == []


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("We found the BRAFV600E mutation.", [("BRAF", gene_id("BRAF", HUMAN)), ("V600E", "HGVS:p.V600E")]),
        ("We found the rs334 mutation.", [("rs334", "dbSNP:rs334")]),
        ("We grew T47D cells in broth.", [("T47D", "Cellosaurus:CVCL_0553")]),
        ("We grew ZZQ-4 cells in broth.", [("ZZQ-4", None)]),
        ("We grew S. aureus in broth.", [("S. aureus", "NCBITaxon:1280")]),
    ],
)
def test_each_new_type(wide_annotator, text, rows):
    assert found(wide_annotator, text) == rows


def test_synonyms_are_swapped_although_the_last_type_has_no_concept(wide_annotator):
    assert ("swapped", {"Kidney cancer"}) in candidates_of(wide_annotator, "renal cancer", "Disease")


@pytest.mark.parametrize(("genus", "taxon"), [("Escherichia", 562), ("Entamoeba", 110766)])
def test_a_shortened_genus_is_the_one_that_its_document_spells_out(wide_annotator, genus, taxon):
    texts = ["Escherichia and Entamoeba.", f"We grew E. coli in broth. We grew {genus} coli in broth."]
    assert dict(found(wide_annotator, texts))["E. coli"] == f"NCBITaxon:{taxon}"


@pytest.mark.parametrize(
    ("text", "taxa"),
    [
        ("Levels of TNF rose.", [HUMAN]),
        ("Levels of TNF rose in Mus musculus.", [MOUSE]),
        ("Levels of TNF rose in zebrafish.", [ZEBRAFISH]),
        ("Levels of TNF rose in goats.", [None]),
        ("We grew Escherichia coli in broth. Levels of TNF rose.", [HUMAN]),
        ("Levels of cachectin rose in mice.", [MOUSE]),  # only the human record has this name
        ("Levels of TNF rose in fruit flies.", [FLY]),  # whose orthologue has another symbol
        ("Levels of eiger rose.", [FLY]),
        ("Levels of TNF rose in mouse and human.", [MOUSE, HUMAN]),
        ("Levels of TNF rose in Mus musculus and Homo sapiens.", [MOUSE, HUMAN]),
    ],
)
def test_species_mentions_decide_the_gene(wide_annotator, text, taxa):
    assert genes(wide_annotator, text) == [taxon and gene_id("TNF", taxon) for taxon in taxa]


def test_a_document_may_name_more_species_than_there_are_bits(wide_model, saved):
    names = [f"Zorbia {letter * 3}ensis" for letter in "bcdfghjklmnpqrst"]
    taxa = saved("taxa.tsv", "".join(f"NCBITaxon:{n}\t{name}\n" for n, name in enumerate(names, 1)))
    annotator = jlink_fast.load(wide_model, vocab={"Species": taxa})
    text = "Levels of TNF rose in mice. " + " ".join(f"We grew {name} in broth." for name in names)
    [named] = solved(engine_of(annotator), [text])[1].lattice.taxa.tolist()
    assert named == [MOUSE, *range(1, len(named) - 1), 0]


class TestAddedSpecies:
    @pytest.fixture
    def vocab(self, saved):
        rows = [(GOAT, 1, "TNF", "-"), (GOAT, 2, "CSN9", "-"), (RAT, 3, "Tnf", "-")]
        rows += [(RAT, 4, "Tert", "Zyq4"), (RAT, 5, "Pten", "Zyq4")]
        lines = "".join("\t".join(map(str, row)) + "\n" for row in rows)
        return {"Gene": saved("gene_info", f"#tax_id\tGeneID\tSymbol\tSynonyms\n{lines}")}

    @pytest.mark.parametrize(
        ("text", "concept"),
        [
            ("Levels of TNF rose in goats.", "NCBIGene:1"),
            ("Levels of cachectin rose in goats.", "NCBIGene:1"),
            ("Levels of CSN9 rose in goats.", "NCBIGene:2"),
            ("Levels of PTEN rose in goats.", None),
            ("Levels of Tnf rose in rats.", "NCBIGene:3"),
            ("Levels of Tnf rose in mice.", gene_id("TNF", MOUSE)),
            ("Levels of TNF rose.", gene_id("TNF", HUMAN)),
        ],
    )
    def test_its_genes_link_where_it_is_named(self, wide_model, vocab, text, concept):
        assert genes(jlink_fast.load(wide_model, vocab=vocab), text) == [concept]

    def test_it_can_be_forced(self, wide_model, vocab):
        annotator = jlink_fast.load(wide_model, vocab=vocab, species=GOAT)
        texts = ["Levels of cachectin rose in mice.", "Levels of PTEN rose in patients."]
        assert genes(annotator, texts) == ["NCBIGene:1", None]

    def test_its_genes_share_the_human_knowledge_and_the_mouses_keep_it(self, wide_model, vocab):
        engine = engine_of(jlink_fast.load(wide_model, vocab=vocab))
        ids = engine.index.concepts["concept_id"].to_pylist()
        for animals, concept in (("mice", gene_id("TERT", MOUSE)), ("rats", "NCBIGene:4")):
            texts = [f"Levels of Zyq4 rose in {animals}.{more}" for more in ("", " So did telomere repair.")]
            lattice = solved(engine, texts)[1].lattice
            without, with_clue = lattice.gene_options["ranks"][
                lattice.options["concept"] == ids.index(concept), GO
            ]
            assert (without, with_clue) == (0, 1)


class TestFamilies:
    TEXT = "Levels of RAS rose in mice. Levels of Kras rose in mice. Levels of Pten rose in mice."

    @pytest.mark.parametrize("species", [None, MOUSE])
    def test_a_family_has_no_species_and_is_its_members_parent(self, wide_model, species):
        annotator = jlink_fast.load(wide_model, species=species, under="FPLX:RAS", columns=["human_gene_id"])
        rows = annotator.annotate(self.TEXT).select(["concept_id", "taxon_id", "human_gene_id"])
        assert [tuple(row.values()) for row in rows.to_pylist()] == [
            ("FPLX:RAS", None, None),
            (gene_id("KRAS", MOUSE), MOUSE, gene_id("KRAS", HUMAN)),
        ]

    def test_a_list_of_species_gives_it_one_row(self, wide_annotator):
        assert genes(wide_annotator, "Levels of RAS rose in mice and patients.") == ["FPLX:RAS"]

    def test_link_finds_it_in_any_spelling(self, wide_annotator):
        links = wide_annotator.link(["TGFb", "mouse RAS", "FPLX:WNT"], type="Gene")
        assert links["concept_id"].to_pylist() == ["FPLX:TGFB", "FPLX:RAS", "FPLX:WNT"]


def test_a_gene_that_is_only_spelled_alike_is_no_candidate(wide_model):
    model = read_model(wide_model)
    facts = model.info()
    facts["scope"]["min_similarity"], facts["thresholds"]["min_rewording_similarity"] = 0.5, 0.0
    lenient = Annotator(pack_model(facts, {}, base=model))
    assert ("retrieved", {"TNF"}) in candidates_of(lenient, "cachectin 1", "Gene")
    assert ("retrieved", {"TNF"}) not in candidates_of(lenient, "cochectin 1", "Gene")


def test_a_viruss_genes_are_candidates_only_where_it_is_named(wide_model, tmp_path):
    (tmp_path / "virus.csv").write_text("id,name,taxon_id\n7,ZQE7,10566\n")
    annotator = jlink_fast.load(wide_model, vocab={"Gene": tmp_path / "virus.csv"})
    assert genes(annotator, "We cloned HPV ZQE7 last year. Levels of PTEN rose.") == [
        "NCBIGene:7",
        gene_id("PTEN", HUMAN),
    ]
    assert "NCBIGene:7" not in genes(annotator, "We cloned ZQE7 last year.")
