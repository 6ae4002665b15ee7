"""MicroRNAs. Gene tables name the hairpin, "MIR21", and papers its product, "miR-21-5p"."""

import re
from collections.abc import Iterator
from zipfile import ZipFile

from jlink_fast.lexicon.listings import NCBI_GENE, OURS
from jlink_fast.lexicon.readers.gene_ids import HUMAN, MOUSE
from jlink_fast.lexicon.readers.merging import Concept
from recipes.sources import indra_rows

_SPECIES_PREFIXES = {HUMAN: "hsa", MOUSE: "mmu", 10116: "rno", 7955: "dre", 7227: "dme", 6239: "cel"}
# "MIR125B1", "Mirlet7a-2" or "hsa-mir-124-3": a family's number and letters, then which copy it is.
# "HG" marks the host gene that the hairpin lies in.
_HAIRPIN = re.compile(
    r"(?i)(?:[a-z]{3}-)?(?:mir-?)?(mir|let)-?(\d+(?!hg)[a-z]{0,2})(?:(?:(?<=[a-z])-?|-)(\d{1,2}))?"
)
_SYMBOL = re.compile(r"(?i)mir(let)?-?\d|let-7")
_ARMS = ("", "-5p", "-3p")


def mirbase_genes(indra: ZipFile, taxon: int) -> Iterator[Concept]:
    for row in indra_rows(indra, "mirbase.tsv"):
        prefix, _, name = row["mirbase_name"].partition("-")
        if row["database"] == "ENTREZGENE" and prefix == _SPECIES_PREFIXES.get(taxon):
            yield Concept(
                f"NCBIGene:{row['identifier']}",
                row["label"] or name,
                [row["mirbase_name"]],
                tree_numbers=["ncRNA"],
                taxon_id=taxon,
                source=NCBI_GENE,
                synonym_sources={row["mirbase_name"]: "miRBase"},
            )


def with_mature_names(gene: Concept) -> Concept:
    """The copies of a gene make the same product, so "miR-124-3p" is a name of all three."""
    if (
        not (_SYMBOL.match(gene.name) and _HAIRPIN.fullmatch(gene.name))
        or gene.taxon_id not in _SPECIES_PREFIXES
    ):
        return gene
    names = list(gene.synonyms)
    # miRBase's names count beside the symbol, since they have former numbers too: "mmu-mir-21" for Mir21a.
    species = _SPECIES_PREFIXES[gene.taxon_id]
    for listed in (gene.name, *(name for name in gene.synonyms if name.startswith(f"{species}-"))):
        if hairpin := _HAIRPIN.fullmatch(listed):
            family, number, copy = hairpin[1].lower(), hairpin[2].lower(), hairpin[3]
            if family == "let":
                prefixes = ["let", f"{species}-let", "miR-let"]
            else:
                prefixes = ["miR", f"{species}-miR", "microRNA", "miRNA"]
            names += (f"{prefix}-{number}{arm}" for prefix in prefixes for arm in _ARMS)
            if copy:
                names += (f"{prefixes[0]}-{number}-{copy}{arm}" for arm in _ARMS)
    made = dict.fromkeys(names[len(gene.synonyms) :], OURS)
    return gene._replace(
        synonyms=list(dict.fromkeys(names)), synonym_sources={**gene.synonym_sources, **made}
    )
