"""What the default model's recipe adds to its vocabularies and corpora."""

import pyarrow as pa
import pytest
from wide_world import annotated

from jlink_fast import schema
from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.lexicon.readers.merging import Concept, vocabulary_of
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.unlabelled import Unlabelled, UnlabelledDocument, without_mentions
from recipes import more_corpora
from recipes.guessed_lines import guess_cell_lines
from recipes.guidelines import with_our_guidelines
from recipes.idle_names import without_idle_names
from recipes.implied_names import with_implied_names
from recipes.retired import add_retired_ids, with_current_links


def vocabulary(**names):
    lists = dict.fromkeys(("synonyms", "alternative_ids", "parent_ids", "tree_numbers"), ())
    rows = [{"concept_id": f"MESH:{own}", "name": name, **lists} for own, name in names.items()]
    return pa.Table.from_pylist(rows, schema.VOCABULARY)


def document(text, name=None, concept=None):
    start = text.index(name or "")
    mentions = (Annotation(start, start + len(name), "Chemical", (concept,)),) if name else ()
    return AnnotatedDocument("1", text, mentions)


def test_retired_ids_and_older_links_move_to_current_concepts():
    current, documents = (
        vocabulary(D000000001="Zorbanib"),
        [document("Take zorbanib.", "zorbanib", "MESH:C9")],
    )
    assert add_retired_ids(current, "Chemical", documents)["alternative_ids"].to_pylist() == [["MESH:C9"]]
    [relinked] = with_current_links(documents, "Chemical", current)
    assert relinked.annotations[0].concept_ids == ("MESH:D000000001",)


MESH = {
    "Disease": vocabulary_of([Concept("MESH:D000001", "Lung cancer"), Concept("MESH:D000002", "Cancer")]),
    "Chemical": vocabulary_of(
        Concept(f"MESH:D00001{number}", name, tree_numbers=[tree])
        for number, (name, tree) in enumerate(
            [("Lipids", "D10"), ("Silver", "D01.2"), ("Antioxidants", "D27.5"), ("Butin", "D03.3")]
        )
    ),
}
LINKED = "<Cancer|Disease|D000002> is bad."


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("Naïve lipids and phospholipids.", "Naïve <lipids|Chemical|D000010> and phospholipids."),
        ("A lung <cancer|Disease|D000002> grew.", "A <lung cancer|Disease|D000001> grew."),
        ("A lung cancer grew.", None),  # only substances are added
        ("Antioxidants fell.", None),  # a role, and no substance
        ("A silver lining.", None),  # an English word
        ("Not here, but in there.", None),
        ("The <lipids kinase|Gene|1> rose.", None),
    ],
)
def test_a_corpus_is_completed_by_our_guidelines(given, expected):
    corpus = Corpus("narrow", annotated([LINKED, given]), ("Disease", "Chemical"))
    [completed] = with_our_guidelines([corpus], MESH, {"silver"})
    assert completed.documents == annotated([LINKED, expected or given])


def test_a_corpus_gains_only_its_own_types_and_no_ids_if_it_has_none():
    texts = annotated(["Serum lipids rose."])
    corpora = [Corpus("spans", texts, ("Chemical",)), Corpus("diseases", texts, ("Disease",))]
    spans, diseases = with_our_guidelines(corpora, MESH, ())
    assert spans.documents == annotated(["Serum <lipids|Chemical|-1> rose."])
    assert diseases.documents == texts


def test_a_phrase_that_only_siblings_share_names_their_parent():
    concepts = vocabulary_of(
        [
            Concept("MESH:D1", "Hemorrhage"),
            Concept("MESH:D2", "Surgical blood loss", ["open skin wound"], parent_ids=["MESH:D1"]),
            Concept("MESH:D3", "Postpartum blood loss", ["deep skin wound"], parent_ids=["MESH:D1"]),
            Concept("MESH:D4", "Sudden hair loss", parent_ids=["MESH:D1"]),
        ]
    )
    named = with_implied_names(concepts, ["blood loss", "hair loss"])
    assert named["synonyms"].to_pylist() == [["blood loss"], *concepts["synonyms"].to_pylist()[1:]]


def test_a_code_before_cells_is_guessed_to_be_a_line_unless_it_is_a_gene():
    texts = [
        UnlabelledDocument(each) for each in ("ZQ12 cells and ZIP4 cells grew.", "Oaks grew on plot B612.")
    ]
    genes = vocabulary_of([Concept("NCBIGene:1", "ZIP4")])
    assert guess_cell_lines(Unlabelled(uncounted=texts), genes).documents == [
        without_mentions(texts, 0)._replace(annotations=(Annotation(0, 4, "CellLine", ()),)),
        without_mentions(texts, 1),
    ]


def test_a_brand_name_that_abstracts_use_as_an_ordinary_word_is_dropped():
    concepts = vocabulary_of([Concept("MESH:C1", "zorbanil", ["Backstop", "Quillex"])])
    texts = [UnlabelledDocument(f"Plan {number} is a backstop, and so is quillex.") for number in range(5)]
    unlabelled = Unlabelled(counted=texts, english={"back", "stop"})
    assert without_idle_names(concepts, [], unlabelled)["synonyms"].to_pylist() == [["Quillex"]]
    named = unlabelled._replace(counted=[*texts, UnlabelledDocument("We gave backstop (zorbanil).")])
    assert without_idle_names(concepts, [], named)["synonyms"].to_pylist() == [["Backstop", "Quillex"]]


def test_cell_lines_are_guessed_and_a_text_keeps_one_id_in_all_corpora():
    texts = [
        UnlabelledDocument(text) for text in ("Cells grew.", "Oaks grew.", "ZQ-12 and ZORB1 cells grew.")
    ]
    genes = vocabulary_of([Concept("NCBIGene:1", "ZORB1", taxon_id=9606)])
    assert guess_cell_lines(Unlabelled(uncounted=texts), genes).documents == [
        without_mentions(texts, 1),
        without_mentions(texts, 2)._replace(annotations=(Annotation(0, 5, "CellLine", ()),)),
    ]


def test_the_offsets_of_bc2gm_skip_spaces(saved, tmp_path):
    saved("bc2gm/train.in", "P00001234A0001 The zip kinase rose .\n")
    saved("bc2gm/GENE.eval", "P00001234A0001|3 11|zip kinase\n")
    [expected] = annotated(["The <zip kinase|Gene|-1> rose ."])
    assert more_corpora.bc2gm(tmp_path) == [expected._replace(doc_id="1234")]


def test_a_document_with_a_misplaced_row_is_left_out(saved):
    rows = "".join(f"{n}|t|Take zorb.\n{n}|a|Now.\n{n}\t{n}\t9\tzorb\tChemical\t-1\n\n" for n in (4, 5))
    assert [each.doc_id for each in more_corpora.pubtator(saved("corpus.txt", rows))] == ["5"]
