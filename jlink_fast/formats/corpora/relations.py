"""A corpus's relations, and what their labels mean."""

from collections.abc import Iterable, Sequence

from jlink_fast.corpus import Annotation, Relation
from jlink_fast.formats.common.identifiers import parse_concept_ids

# Between a chemical and a disease, the two correlations are called `cause` and `treat`.
KINDS = ("associate", "positive_correlate", "negative_correlate", "interact", "cotreat")
ASSOCIATE, POSITIVE, NEGATIVE, INTERACT, COTREAT = range(len(KINDS))
_KIND_OF_LABEL = {
    label: kind
    for kind, labels in {
        ASSOCIATE: "associate association",
        POSITIVE: "positive_correlate positive_correlation cause cid stimulate",
        NEGATIVE: "negative_correlate negative_correlation treat prevent inhibit",
        INTERACT: "interact bind",
        COTREAT: "cotreat cotreatment",
    }.items()
    for label in labels.split()
}


def kind_of(label: str) -> int:
    """The kind that a label of PubTator3, BioRED or BC5CDR names. Any other is an association."""
    return _KIND_OF_LABEL.get(label.lower(), ASSOCIATE)


def resolve_relations(
    listed: Iterable[tuple[str, str, str]],
    annotations: Sequence[Annotation],
    subjects: Iterable[tuple[str, str]] = (),
) -> tuple[Relation, ...]:
    """`listed` has an id, a label and an id, as the file spells them. `subjects` has directed pairs.

    A bare id does not tell its vocabulary, so it is read as that of the document's mention that has it.
    """
    if not (listed := list(listed)):
        return ()
    known = {(each.type, concept) for each in annotations for concept in each.concept_ids}
    types, directions, relations = sorted({name for name, _ in known}), set(subjects), []

    def concepts(spelled: str) -> list[str]:
        found = [own for name in types for own in parse_concept_ids(spelled, name) if (name, own) in known]
        return list(dict.fromkeys(found or parse_concept_ids(spelled, "")))

    for one, label, other in listed:
        if (other, one) in directions:
            one, other = other, one
        is_directed = (one, other) in directions
        relations += [
            Relation(a, label, b, is_directed) for a in concepts(one) for b in concepts(other) if a != b
        ]
    return tuple(dict.fromkeys(relations))
