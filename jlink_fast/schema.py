"""The Arrow schemas that the parts of the package exchange."""

from collections.abc import Iterable

import pyarrow as pa

from jlink_fast.errors import UsageError

DOCUMENTS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("version", pa.int16()),
        ("text", pa.string()),
        # Code points in the title; null where the format has no title.
        ("title_end", pa.int32()),
        # The section labels of a structured abstract, which are never mentions. A span of no length
        # is a break, such as the edge of a table's cell, which no mention crosses.
        ("labels", pa.list_(pa.struct([("start_char", pa.int32()), ("end_char", pa.int32())]))),
    ]
)

# One more column of the documents, in formats that may hold full texts: where each paragraph, heading or
# table row starts, and its section. Null for a document that is only a title and an abstract.
PASSAGES = pa.field("passages", pa.list_(pa.struct([("start_char", pa.int32()), ("section", pa.string())])))
FULL_TEXTS = DOCUMENTS.append(PASSAGES)

MENTIONS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("version", pa.int16()),
        ("start_char", pa.int32()),
        ("end_char", pa.int32()),
        ("text", pa.string()),
        ("type", pa.string()),
        ("concept_id", pa.string()),
        ("concept_name", pa.string()),
        ("taxon_id", pa.int32()),
        ("score", pa.float32()),
    ]
)

# The columns of other databases' ids, with the prefix that a vocabulary stores each under.
XREF_PREFIXES = {
    "hgnc_id": "HGNC:",
    "ensembl_id": "Ensembl:",
    "uniprot_id": "UniProt:",
    "mondo_id": "MONDO:",
    "chebi_id": "CHEBI:",
    "unii_id": "UNII:",
}

# Those that a user may ask for, after the ten.
MORE_COLUMNS = pa.schema(
    [
        ("sentence", pa.string()),
        ("sentence_index", pa.int32()),
        ("section", pa.string()),
        ("human_gene_id", pa.string()),
        ("variant_gene_id", pa.string()),
        *((name, pa.string()) for name in XREF_PREFIXES),
        ("negated", pa.bool_()),
        ("negation_cue", pa.string()),
    ]
)

RELATIONS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("version", pa.int16()),
        ("subject_id", pa.string()),
        ("subject_name", pa.string()),
        ("subject_type", pa.string()),
        ("relation", pa.string()),
        ("object_id", pa.string()),
        ("object_name", pa.string()),
        ("object_type", pa.string()),
        ("score", pa.float32()),
        # The best evidence: one sentence, or those from one concept's mention to the other's.
        ("start_char", pa.int32()),
        ("end_char", pa.int32()),
        ("sentence", pa.string()),
    ]
)
# One more column of the documents, in which their relations reach a writer and stay in a dataset.
RELATED = pa.field("relations", pa.list_(pa.struct(list(RELATIONS)[2:])))


def checked_columns(columns: str | Iterable[str] | None) -> list[str]:
    if columns is None:
        return []
    names = list(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
    for name in names:
        if name not in MORE_COLUMNS.names:
            fault = "is always there" if name in MENTIONS.names else "is no column"
            raise UsageError(f"{name!r} {fault}; choose from {', '.join(MORE_COLUMNS.names)}")
    return list(dict.fromkeys(names))


def mentions_with(names: Iterable[str]) -> pa.Schema:
    """The ten columns, and then those of `names` that are MORE_COLUMNS, in that order."""
    return pa.schema([*MENTIONS, *(MORE_COLUMNS.field(name) for name in names if name in MORE_COLUMNS.names)])


VOCABULARY = pa.schema(
    [
        ("concept_id", pa.string()),
        ("name", pa.string()),
        ("synonyms", pa.list_(pa.string())),
        ("alternative_ids", pa.list_(pa.string())),
        ("parent_ids", pa.list_(pa.string())),
        ("tree_numbers", pa.list_(pa.string())),
        # A gene's species and cytogenetic map location; null for other concepts.
        ("taxon_id", pa.int32()),
        ("location", pa.string()),
        # The source of the concept and its name; and each synonym's source and status (`lexicon.listings`).
        ("source", pa.string()),
        ("synonym_sources", pa.list_(pa.string())),
        ("synonym_statuses", pa.list_(pa.string())),
        # The same concept's CURIEs in other databases.
        ("xrefs", pa.list_(pa.string())),
        # MeSH's pharmacological actions. A drug is below these too, but they are no evidence for a link.
        ("action_ids", pa.list_(pa.string())),
    ]
)
# Formats 1 and 2 of a model hold only these.
FIRST_VOCABULARY_COLUMNS = VOCABULARY.names[:8]

# Rows are distinct and sorted.
KNOWLEDGE = pa.schema(
    [
        ("concept_id", pa.string()),
        ("kind", pa.string()),  # "go", "tissue" or "partner"
        # The term's name, or the partner's CURIE. Each pair of partners is there in both directions.
        ("value", pa.string()),
    ]
)
