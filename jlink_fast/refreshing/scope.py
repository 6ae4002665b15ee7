"""Which of MeSH's chemicals and of NCBI's genes papers name as such. The default model has only these."""

import re
from collections.abc import Sequence

from jlink_fast.lexicon.readers.gene_info import real_names
from jlink_fast.lexicon.readers.merging import Concept

# The branches of tree D that hold no named substances.
_MATERIALS = (
    "D01.045.250.875.3",  # drinking water, ice, mineral waters and steam: here and below, under water
    "D01.045.250.875.4",
    "D01.045.250.875.6",
    "D01.045.250.875.8",
    "D01.650.550.925.",
    "D20",  # complex mixtures: soil, waste, smoke, fuels, extracts
    "D25",  # biomedical and dental materials
    "D26",  # pharmaceutical preparations: tablets, solutions, placebos
    "D27.720.102",  # biomedical and dental materials again
    "D27.720.269",  # cosmetics
    "D27.720.470.305",  # culture media
    "D27.720.470.410.680",  # reagent kits
    "D27.720.752",  # pharmaceutical solutions
    "D27.888.284",  # environmental pollutants
    "D27.888.426",  # hazardous substances
)
_SUBSTANCES_AMONG_MATERIALS = (
    "D20.215.784.500.2",  # curare
    "D20.215.784.500.5",  # opium
    "D20.215.784.750",  # plant oils
    "D20.215.894.",  # vaccines
    "D20.888",  # venoms
    "D25.720",  # polymers
    "D26.310",  # drug combinations
)
# Being filed under a use, such as "adhesives", does not show that something is a substance.
_USES = ("D27.720", "D27.888")

# Serial numbers of loci, clones, markers and accessions, which nobody writes for a gene.
_SERIAL = re.compile(
    r"LOC\d+|Gm\d{3,}|\w\d{6}[A-Z]\d\d(Rik\d*)?|[A-Z]{1,2}\d{6}(\.\d+)?|[A-Z]\d{5}|(ENS|OTT)[A-Z]+\d+|EG\d{5,}"
    r"|(DKFZ|FLJ|MGC|IMAGE|HSPC\d|mKIAA|mFLJ|HEL-S-|CTD-\d{4}|RP\d+-\d+[A-Z]\d|[bd][AJ]\d+[A-Z]\d)[\w.:-]*"
    r"|PRO\d{4,}|UNQ\d+\S*|D(\d+|X|Y)(Mit|Ertd|Wsu|Bwg)\d+e?|GA_x\S+"
)
_SERIAL_DESCRIPTION = re.compile(
    r"RIKEN cDNA|(expressed|cDNA) sequence|DNA segment|predicted (pseudo)?gene|gene model|hypothetical"
    r"|(putative )?uncharacterized|epididymis (secretory|luminal|tissue)|testi(cular|s) (secretory|tissue)",
    re.IGNORECASE,
)
# Copies in their thousands, known only by a number: RPL21P28, RNU6-1023P, TRA-AGC1-1.
_NUMBERED_COPY = re.compile(
    r"(RNU\d\w*-|RN7S[KL]P?|RNA5SP?|RNY\dP|RP[LS]\w+P)\d+P?|(NM)?TR[A-Z]-[ACGT]{3}\d+-\d+"
)


def is_material(tree_numbers: Sequence[str]) -> bool:
    """A descriptor that is also filed by its structure or its action, as pectin is, counts as a substance."""
    others = [
        tree
        for tree in tree_numbers
        if not tree.startswith(_MATERIALS) or tree.startswith(_SUBSTANCES_AMONG_MATERIALS)
    ]
    return len(others) < len(tree_numbers) and all(tree.startswith(_USES) for tree in others)


def is_serial(name: str) -> bool:
    return bool(_SERIAL.fullmatch(name) or _SERIAL_DESCRIPTION.match(name))


def as_named_in_text(gene: Concept) -> Concept | None:
    gene_type = next(iter(gene.tree_numbers), "")
    # Loci of unknown type are mapped traits, and their names are those of diseases.
    if gene_type in ("biological-region", "unknown") or _NUMBERED_COPY.fullmatch(gene.name):
        return None
    names = [name for name in real_names([gene.name, *gene.synonyms]) if not is_serial(name)]
    # A gene without a symbol of its own is mostly a predicted copy, described by its original's name.
    if gene.name not in names or gene.name == "NEWENTRY":
        return None
    if gene_type == "pseudo":  # descriptions of pseudogenes only compete with their originals' names
        names = [name for name in names if " " not in name]
    return gene._replace(synonyms=names, tree_numbers=[gene_type])
