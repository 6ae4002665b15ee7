"""Scores of relations, counted as BioRED's scorer counts them: by document, and in either direction."""

from collections.abc import Iterable

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.evaluation.counts import score_sets
from jlink_fast.formats.corpora.relations import KINDS, kind_of
from jlink_fast.lexicon.readers.gene_ids import FAMILY_PREFIX

# A document, two concepts in order, and the kind.
Related = tuple[str, str, str, str]
TYPE = "Relation"  # under which the scores stand
COLUMNS = ("doc_id", "subject_id", "relation", "object_id")


def relations_of_documents(documents: Iterable[AnnotatedDocument]) -> frozenset[Related]:
    return frozenset(_related(each.doc_id, *own[:3]) for each in documents for own in each.relations)


def relations_of_table(table: pa.Table) -> frozenset[Related]:
    columns = (table[name].cast(pa.string()).fill_null("").to_pylist() for name in COLUMNS)
    return frozenset(map(_related, *columns))


def _related(doc_id: str, one: str, label: str, other: str) -> Related:
    return doc_id, min(one, other), max(one, other), KINDS[kind_of(label)]


def is_of_a_family(relation: Related) -> bool:
    return any(concept.startswith(FAMILY_PREFIX) for concept in relation[1:3])


def score_relations(gold: Iterable[Related], found: Iterable[Related]) -> dict[str, dict[str, int | float]]:
    """`pairs` ignores the kind, and `typed` needs it. Each kind that the gold side has follows."""
    sides = set(gold), set(found)
    levels = {
        "pairs": score_sets(*({each[:3] for each in side} for side in sides)),
        "typed": score_sets(*sides),
    }
    for kind in KINDS:
        if any(each[3] == kind for each in sides[0]):
            levels[kind] = score_sets(*({each for each in side if each[3] == kind} for side in sides))
    return levels
