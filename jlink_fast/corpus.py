"""Annotated documents, as training and evaluation see them."""

from typing import NamedTuple


class Annotation(NamedTuple):
    start_char: int
    end_char: int
    type: str
    concept_ids: tuple[str, ...]  # CURIEs; empty when the mention has no concept


class AnnotatedDocument(NamedTuple):
    doc_id: str
    text: str
    annotations: tuple[Annotation, ...]
