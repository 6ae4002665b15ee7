"""The ways of ChEBI, Cellosaurus and EFO."""

import pytest

import jlink_fast
from jlink_fast import JLinkError, UsageError
from jlink_fast.lexicon.readers import read_vocabulary

CHEMICALS = """format-version: 1.2

[Term]
id: CH:1
name: 2-{[amino]methyl}phenol
synonym: "Zorbex" RELATED BRAND_NAME [Shop]
synonym: "Quell-ol" RELATED []
synonym: "C7H9NO" RELATED FORMULA []
synonym: "NCc1ccccc1O" RELATED SMILES []
synonym: "InChI=1S/C7H9NO" RELATED []
synonym: "phenol" BROAD []

[Term]
id: CH:2
name: quellol
"""
CELLS = """format-version: 1.2
ontology: Cellosaurus

[Term]
id: CVCL_0030
name: HeLa
synonym: "Henrietta-1" RELATED []
synonym: "30" RELATED []
"""
TRAITS = "format-version: 1.2\nontology: efo\n" + "".join(
    f"[Term]\nid: {own}\nname: a {own[-1]}\n" for own in ("efo:EFO_1", "MONDO:2", "MONDO:3", "UBERON:4")
)


def names(path):
    return {row["concept_id"]: [row["name"], *row["synonyms"]] for row in read_vocabulary(path).to_pylist()}


def test_related_names_yield_to_exact_ones_and_formulae_are_no_names(saved):
    assert names(saved("a.obo", CHEMICALS)) == {
        "CH:1": ["2-{[amino]methyl}phenol", "Zorbex"],
        "CH:2": ["quellol"],
    }


def test_cell_lines_have_their_usual_ids(saved, world_model):
    path = saved("cellosaurus.obo", CELLS)
    assert names(path) == {"Cellosaurus:CVCL_0030": ["HeLa", "Henrietta-1"]}
    annotator = jlink_fast.load(world_model, vocab={"CellLine": path}, types=["CellLine"])
    mentions = annotator.annotate("We grew HeLa, or Henrietta-1, for 30 days.")
    assert mentions["concept_id"].to_pylist() == ["Cellosaurus:CVCL_0030"] * 2


def test_imported_terms_can_be_kept(saved, caplog):
    path = saved("efo.obo", TRAITS)
    assert list(names(path)) == ["efo:EFO_1"]
    assert "efo.obo#EFO,MONDO" in caplog.text
    assert list(names(f"{path}#EFO,MONDO")) == ["efo:EFO_1", "MONDO:2", "MONDO:3"]
    assert len(names(f"{path}#all")) == 4
    assert list(names(saved("efo.obo#all", TRAITS))) == ["efo:EFO_1"]
    with pytest.raises(JLinkError, match="no term has the prefix HP; choose from MONDO, EFO, UBERON"):
        names(f"{path}#HP")


def test_a_malformed_term_is_named_and_is_passed_over_if_obsolete(saved, caplog):
    faulty = CHEMICALS + "\n[Term]\nid: CH:3\nname: x\nis_a: two words\n"
    with pytest.raises(JLinkError, match=r"line 20: .*remove the term CH:3"):
        names(saved("a.obo", faulty))
    assert list(names(saved("a.obo", faulty + "is_obsolete: true\n"))) == ["CH:1", "CH:2"]
    assert "CH:3" in caplog.text


def test_a_dataset_goes_on_with_the_names_that_it_stored(saved, world_model, tmp_path):
    def run(**options):
        return jlink_fast.annotate_dump(saved("a.txt", "We grew HeLa."), tmp_path / "dataset", **options)

    run(model=world_model, vocab={"CellLine": saved("cells.obo", CELLS)})
    with pytest.raises(UsageError, match="other vocabularies; leave them out"):
        run(vocab={"CellLine": saved("cells.obo", CELLS.replace("HeLa", "Vero"))})
    assert run().up_to_date == 1


def test_a_quoted_line_break_in_tsv_is_read_as_in_csv(saved):
    table = 'id,name,synonyms\nC:1,"liver\n\ncell","a|\nb"\nC:2,neuron,\n'
    expected = {"C:1": ["liver\n\ncell", "a", "b"], "C:2": ["neuron"]}
    assert names(saved("a.csv", table)) == names(saved("a.tsv", table.replace(",", "\t"))) == expected
    assert names(saved("a.tsv", 'C:1\t"liver\nC:2\tneuron"\n')) == {"C:1": ['"liver'], "C:2": ['neuron"']}
