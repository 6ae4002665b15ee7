"""Bringing both sides' gene ids up to date, and keeping one species."""

from collections.abc import Mapping

import pyarrow as pa

from jlink_fast.errors import UsageError
from jlink_fast.evaluation.mentions import is_gene
from jlink_fast.evaluation.sides import Side
from jlink_fast.lexicon.readers.gene_ids import FAMILY_PREFIX


def with_current_ids(side: Side, current_of: Mapping[str, str]) -> Side:
    mentions = [
        mention._replace(
            concept_ids=tuple(dict.fromkeys(current_of.get(each, each) for each in mention.concept_ids))
        )
        for mention in side.mentions
    ]
    taxa = {current_of.get(gene, gene): taxon for gene, taxon in side.taxa.items()}
    return side._replace(mentions=mentions, taxa=taxa)


def without_family_links(gold: Side, predicted: Side) -> tuple[Side, Side]:
    """Most corpora have no ids of families. Then a span that is linked to one has no link on either side."""

    def families(side: Side) -> set[tuple[str, int, int]]:
        return {
            (each.doc_id, each.start_char, each.end_char)
            for each in side.mentions
            if any(own.startswith(FAMILY_PREFIX) for own in each.concept_ids)
        }

    def unlinked(side: Side) -> Side:
        mentions = [
            each._replace(concept_ids=()) if (each.doc_id, each.start_char, each.end_char) in spans else each
            for each in side.mentions
        ]
        return side._replace(mentions=mentions)

    spans = set() if families(gold) else families(predicted)
    return unlinked(gold), unlinked(predicted)


def taxa_of(genes: pa.Table) -> dict[str, int]:
    """The species of each id in a vocabulary, retired ones too."""
    columns = (genes[name].to_pylist() for name in ("concept_id", "alternative_ids", "taxon_id"))
    return {
        each: taxon for gene, others, taxon in zip(*columns, strict=True) if taxon for each in (gene, *others)
    }


def of_species(side: Side, species: int, known_taxa: Mapping[str, int]) -> Side:
    """Drops the ids of other species' genes, and then the gene mentions that have no id left."""
    usual = species if side.is_gene_list else side.usual_taxon
    mentions = []
    for mention in side.mentions:
        if not is_gene(mention.type):
            mentions.append(mention)
            continue
        if mention.concept_ids and not (usual or side.taxa or known_taxa):
            raise UsageError(
                f"{side.name}: does not give its genes' species; name a gene_info file with --genes"
            )
        if ids := tuple(
            gene
            for gene in mention.concept_ids
            if (side.taxa.get(gene) or known_taxa.get(gene, usual)) == species
        ):
            mentions.append(mention._replace(concept_ids=ids))
    return side._replace(mentions=mentions)
