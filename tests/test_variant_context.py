"""What a document tells of its variants: whether each is one, and its level."""

import pytest

import jlink_fast

PROSE = " The visits took place each spring, and nurses wrote down what they saw." * 6


@pytest.fixture(scope="module")
def variants():
    annotator = jlink_fast.load(types=["Variant"])

    def variants(*texts):
        rows = annotator.annotate(list(texts)).to_pylist()
        return {row["text"]: row["concept_id"] and row["concept_id"].removeprefix("HGVS:") for row in rows}

    return variants


@pytest.mark.parametrize(
    "text",
    [
        "Mutations were commoner in T3/T4 tumours.",
        "Carriers had a fusion from C3 to T2.",
        "Mutant cells stopped between G0/G1 and the G1 to S transition.",
        "The mutants grew slowly (Figures S3A and S12D).",
        "The mutant is shown in Fig. 2A/C, 3C/G.",
        "PIK3CA-mutant T47D cells grew.",
        "We used T98G as a model.",
        "The K562R and HL60 lines resisted imatinib.",
        "Mutant cells had more AKT phosphorylated at Ser473.",
        "Kahweol (C20H26O3) is a diterpene.",
        "The change c.76A>A was listed, and so was the G/G genotype.",
        "The dose was given Q3W.",
        "The primer A519F was used." + PROSE,
    ],
)
def test_other_things_of_the_same_shape_are_no_variants(variants, text):
    assert variants(text) == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Patients with T790M responded.", {"T790M": "p.T790M"}),
        ("BRAF V600E cells grew. The V600E cells then died." + PROSE, {"V600E": "p.V600E"}),
        ("The T790M" + "-A1/B2" * 12 + " assay failed.", {"T790M": "p.T790M"}),
        ("MAPT R5H is rare.", {"R5H": "p.R5H"}),
        ("As in Table 1, R132H was the commonest mutation.", {"R132H": "p.R132H"}),
        ("Carriers of the 677T allele were older.", {"677T": None}),
    ],
)
def test_evidence_keeps_a_variant(variants, text, expected):
    assert variants(text) == expected


@pytest.mark.parametrize(
    ("text", "mention", "change"),
    [
        ("Tumours had EGFR G719A.", "G719A", None),
        ("Tumours had KRAS G13A (c.38G>C).", "G13A", "p.G13A"),
        ("The KRAS mutations were G13A, G13D and Q61H.", "G13A", "p.G13A"),
        ("Tumours had BRAF T1799A (V600E).", "T1799A", "c.1799T>A"),
        ("The Thr45Gly substitution, or T45G, slowed the enzyme.", "T45G", "p.T45G"),
        ("The adiponectin T45G polymorphism was common.", "T45G", "c.45T>G"),
        ("The OPRM1 A118G polymorphism was common.", "A118G", "c.118A>G"),
        ("The C190A mutant lacks a cysteine residue.", "C190A", "p.C190A"),
        ("The mitochondrial A1555G mutation causes deafness.", "A1555G", "m.1555A>G"),
        ("We found m.8344A>G. The A8344G mutation was inherited.", "A8344G", "m.8344A>G"),
        ("The G11778A mutation is the commonest in LHON.", "G11778A", None),
        ("The C2611T mutation of 23S rRNA gave resistance.", "C2611T", None),
        ("One patient had the variants m.[73A>G;263A>G].", "263A>G", "m.263A>G"),
        ("The activating EGFR mutation G719X was rare.", "G719X", None),
        ("The nonsense mutation V235X was rare.", "V235X", "p.V235*"),
    ],
)
def test_the_document_tells_the_level_or_there_is_no_id(variants, text, mention, change):
    assert variants(text)[mention] == change


def test_a_document_tells_nothing_of_the_next(variants):
    assert variants("The mutation was p.Gly719Ala in EGFR", "G719A was the mutation.")["G719A"] is None
