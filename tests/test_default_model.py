"""The model that ships: its size, the reported cases, and more of each kind."""

import json

import pytest

import jlink_fast
from jlink_fast.model.store import DEFAULT_FOLDER

# By kind: a text, the mentions that it must give (None: never linked), and strings that it must not.
CASES = {
    "plain mentions": [
        ("Ibuprofen eased the arthritis within a week.", {"Ibuprofen": "D007052", "arthritis": "D001168"}),
        ("Two children developed asthma on propranolol.", {"asthma": "D001249", "propranolol": "D011433"}),
    ],
    "recent concepts and unknown drugs": [
        ("Vaccination prevents severe COVID-19 in the elderly.", {"COVID-19": "D000086382"}),
        ("Adults with psoriasis received belquatinib daily.", {"psoriasis": "D011565", "belquatinib": None}),
        ("We compared osimertinib with dravoxetine.", {"osimertinib": "C000596361", "dravoxetine": None}),
    ],
    "neighbouring short forms and citations": [
        (
            "Myocardial infarction (MI) and pulmonary embolism (PE) were rare (Figure 3). PE followed MI.",
            {"MI": "D009203", "PE": "D011655"},
            "Figure 3",
        ),
        ("Rheumatoid arthritis (RA) is chronic (Smith et al., 2004). RA flares.", {"RA": "D001172"}, "Smith"),
    ],
    "a short form means what its document says": [
        ("Multiple sclerosis (MS) is disabling. MS starts early.", {"MS": "D009103"}),
        ("Mitral stenosis (MS) causes murmurs. MS starts early.", {"MS": "D008946"}),
        ("Samples were analysed by mass spectrometry (MS). MS was fast.", {}, "MS"),
    ],
    "case": [
        ("Mutations in the MET gene were found in all who met the criteria.", {"MET": 4233}, "met"),
        ("Such delays can lead to errors. WARFARIN was stopped.", {"WARFARIN": "D014859"}, "lead", "was"),
    ],
    "species": [
        ("Stat3 was deleted in the liver of adult mice.", {"Stat3": 20848}),
        ("STAT3 was mutated in four of the patients.", {"STAT3": 6774}),
        ("Stat3 expression fell in the liver of rats.", {"Stat3": 25125}),
        ("Stat3 expression fell in the udder of goats.", {"Stat3": None}),
        ("Toxin from E. coli raised Ptpn1 and Plaur in mice.", {"Ptpn1": 19246, "Plaur": 18793}),
    ],
    "offsets and Greek letters": [
        (
            "In Malmö 🙂, 𝛽 cells given metformin made less human IL-1β.",
            {"metformin": "D008687", "IL-1β": 3553},
        ),
        ("At 37 °C, 5 µM tamoxifen lowered IFN-γ in patients.", {"tamoxifen": "D013629", "IFN-γ": 3458}),
    ],
    "typography": [
        ("His Parkinson’s\xa0disease responded to levodopa.", {"Parkinson’s\xa0disease": "D010300"}),
        ("She was given 6‑mercaptopurine for a year.", {"6‑mercaptopurine": "D015122"}),
    ],
    "British spelling and plurals": [
        ("Leukaemias and diarrhoea were counted.", {"Leukaemias": "D007938", "diarrhoea": "D003967"}),
        ("Two women had pulmonary oedema or brain tumours.", {"pulmonary oedema": "D011654"}),
    ],
    "a one-word synonym in a longer name": [
        ("Ulcers may cause gastrointestinal bleeding.", {"gastrointestinal bleeding": "D006471"}),
    ],
    "the vocabulary outranks an anecdote": [
        ("Unvaccinated farmers are at risk of tetanus.", {"tetanus": "D013742"}),
        ("Hair zinc was low, and the buffer held 2 mM KCl.", {"zinc": "D015032", "KCl": "D011189"}),
        ("Two new quinolines were made.", {"quinolines": "D011804"}),
    ],
    "ordinary words": [
        ("Preschoolers used a tablet on May 14 to count the prey.", {}, "Preschoolers", "May 14", "prey"),
        ("Frontline staff preferred the safer format.", {}, "Frontline", "safer", "format"),
        ("Runners in the Philippines raised their VO2max.", {}, "Philippines", "VO2"),
    ],
    "pasted text": [
        (
            "Cells were exposed to H<sub>2</sub>O<sub>2</sub> briefly.",
            {"H<sub>2</sub>O<sub>2</sub>": "D006861"},
        ),
        ("RISK FACTORS FOR ACUTE KIDNEY INJURY IN ADULTS", {"ACUTE KIDNEY INJURY": "D058186"}),
        (
            "Outcomes of Chronic Obstructive Pulmonary Disease",
            {"Chronic Obstructive Pulmonary Disease": "D029424"},
        ),
    ],
    "coordinations": [
        ("Expression of STAT1, 3 and 6 rose.", {"STAT1, 3 and 6": (6772, 6774, 6778)}),
        ("Smoking causes lung and bladder cancer.", {"lung and bladder cancer": ("D001749", "D008175")}),
        ("He died of renal and hepatic failure.", {"renal and hepatic failure": ("D017093", "D051437")}),
    ],
}


@pytest.fixture(scope="module")
def annotator():
    return jlink_fast.load()


def curies(ids):
    listed = ids if isinstance(ids, tuple) else [ids]
    return {each and (f"NCBIGene:{each}" if isinstance(each, int) else f"MESH:{each}") for each in listed}


@pytest.fixture(scope="module")
def all_types(annotator):
    return jlink_fast.load(types=annotator.info()["types"])


def test_it_is_small_and_has_the_genes_of_the_model_organisms(annotator):
    assert sum(path.stat().st_size for path in DEFAULT_FOLDER.iterdir()) < 45_000_000
    taxa = {each["type"]: each["taxa"] for each in annotator.info()["vocabularies"]}
    assert list(taxa) == ["Disease", "Chemical", "Gene", "Species", "CellLine", "Variant"]
    assert {9606, 10090, 10116, 7955, 7227, 6239, 559292, 3702} <= set(taxa["Gene"])


def test_a_program_that_names_no_types_gets_the_first_three(annotator, all_types):
    text = "The TP53 R175H mutation made human HeLa cells resist cisplatin, as in cervical cancer."
    every = all_types.annotate(text).to_pylist()
    assert len({row["type"] for row in every}) == 6
    expected = [row for row in every if row["type"] in ("Disease", "Chemical", "Gene")]
    assert annotator.annotate(text).to_pylist() == expected


def test_a_word_for_many_species_is_not_linked_to_one(all_types):
    rows = all_types.annotate("The mice were challenged with live bacteria.").to_pylist()
    assert [row["concept_id"] for row in rows if row["concept_id"]] == ["NCBITaxon:10090"]


@pytest.mark.parametrize("case", [pytest.param(each, id=kind) for kind, own in CASES.items() for each in own])
def test_each_kind_of_case(annotator, case):
    text, expected, *absent = case
    rows = annotator.annotate(text).to_pylist()
    for mention, ids in expected.items():
        linked = [row["concept_id"] for row in rows if row["text"] == mention]
        assert (set(linked) or {None}) == curies(ids), rows
        assert ids is None or len(linked) == text.count(mention) * len(curies(ids)), rows
    assert not {row["text"] for row in rows}.intersection(absent)
    assert all(text[row["start_char"] : row["end_char"]] == row["text"] for row in rows)


@pytest.mark.parametrize("name", ["cases.jsonl", "cases/ordinary_text.jsonl", "cases/six_types.jsonl"])
def test_the_reported_cases(all_types, data_dir, name):
    path, faults = data_dir.parent / name, []
    if not path.exists():
        pytest.skip(f"no {name} beside the data folder")
    for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        rows = all_types.annotate(case["text"]).select(["text", "type", "concept_id"]).to_pylist()
        rows = [list(row.values()) for row in rows]
        unlinked = [text for text, _, concept in case["expect"] if concept is None]
        faults += (("missed", each) for each in case["expect"] if each[2] and each not in rows)
        faults += (("wrong", row) for row in rows if row[0] in case["absent"])
        # A family's own id says no more than the text, as one member's would.
        linked = (row for row in rows if row[2] and not row[2].startswith("FPLX:"))
        faults += (("wrong", row) for row in linked if row[0] in unlinked)
    # The manual names this limit: the training texts hold the word mostly in "pertussis toxin".
    assert [each for each in faults if each[0] == "wrong" or each[1][0] != "pertussis"] == []
