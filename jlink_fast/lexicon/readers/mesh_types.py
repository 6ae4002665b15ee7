"""Which MeSH records are diseases, and which are chemicals."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from jlink_fast.lexicon.listings import MESH_DESCRIPTORS, MESH_SUPPLEMENTS, RELATED
from jlink_fast.lexicon.readers.merging import Concept, vocabulary_of

TREES = {"Disease": ("C", "F03"), "Chemical": ("D",)}
_SUPPLEMENT_CLASSES = {"Chemical": "1", "Disease": "3"}
# One species' gene product: "IL6 protein, human", "beta-lactamase VEB-1, E coli", "tetraspanin-7, mouse".
_GENE_PRODUCT = re.compile(
    r"\b([Pp]rotein|microRNA|RNA)s?, (?!recombinant|synthetic|chimeric)[A-Za-z][^,]*[^-,]$"
    r"|([Pp]rotein|RNA|antigen|allergen|receptor|enzyme|[a-z]{3}ase|factor|transporter)s?\b.*, "
    r"(?!Type|Class|Recombinant)([A-Z][a-z]{2,}|[A-Z] [a-z]{3,}|bovine|porcine|chicken|plant|bacteria)"
    r"\b[^,]*$"
    r"|, (mouse|rat|zebrafish|Xenopus|Drosophila|Arabidopsis|C elegans|S cerevisiae|S pombe)$"
    # Human hormones and blood products are also drugs.
    r"|^(?!.*(insulin|interferon|globulin|albumin|hormone)(?!.*receptor)).*, human$"
)


class MeshRecord(NamedTuple):
    concept_id: str
    name: str
    synonyms: list[str]
    tree_numbers: Sequence[str] = ()  # a descriptor's
    mapped_to: Sequence[str] = ()  # a supplementary record's descriptors
    supplement_class: str | None = None
    related_names: Sequence[str] = ()  # those of the synonyms that name a brand, or another of its concepts
    actions: Sequence[str] = ()
    xrefs: Sequence[str] = ()


def mesh_source(concept_id: str) -> str:
    return MESH_DESCRIPTORS if concept_id.startswith("MESH:D") else MESH_SUPPLEMENTS


def mesh_vocabulary(records: Sequence[MeshRecord], entity_type: str) -> pa.Table:
    """The records of this type. A type that is not in `TREES` gets them all."""
    return vocabulary_of(_concepts(records, entity_type.capitalize()))


def _concepts(records: Sequence[MeshRecord], entity_type: str) -> Iterator[Concept]:
    roots = TREES.get(entity_type, ("",))
    concept_at = {tree: record.concept_id for record in records for tree in record.tree_numbers}
    descriptors = set(concept_at.values())
    own_descriptors = {concept for tree, concept in concept_at.items() if tree.startswith(roots)}
    for (
        concept,
        name,
        synonyms,
        all_trees,
        mapped_to,
        supplement_class,
        related_names,
        actions,
        xrefs,
    ) in records:
        trees = [tree for tree in all_trees if tree.startswith(roots)]
        if trees:
            above = (tree.rpartition(".")[0] for tree in trees)
            parents = sorted({concept_at[tree] for tree in above if tree in concept_at})
        elif entity_type not in TREES:
            parents = list(mapped_to)
        elif entity_type == "Chemical" and _GENE_PRODUCT.search(name):
            continue
        elif descriptors.isdisjoint(mapped_to) and supplement_class == _SUPPLEMENT_CLASSES[entity_type]:
            parents = list(mapped_to)  # without the descriptors' file, the record's class decides
        elif not (parents := [parent for parent in mapped_to if parent in own_descriptors]):
            continue
        yield Concept(
            *(concept, name, synonyms, (), parents, trees),
            source=mesh_source(concept),
            synonym_statuses=dict.fromkeys(related_names, RELATED),
            xrefs=xrefs,
            action_ids=actions,
        )
