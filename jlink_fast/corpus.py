"""Annotated documents, as training and evaluation see them."""

from typing import NamedTuple


class Annotation(NamedTuple):
    start_char: int
    end_char: int
    type: str
    concept_ids: tuple[str, ...]  # CURIEs; empty when the mention has no concept


class Relation(NamedTuple):
    subject_id: str
    label: str  # as the corpus spells it
    object_id: str
    is_directed: bool = False  # whether the corpus says that the subject is the one that acts


class AnnotatedDocument(NamedTuple):
    doc_id: str
    text: str
    annotations: tuple[Annotation, ...]
    relations: tuple[Relation, ...] = ()
