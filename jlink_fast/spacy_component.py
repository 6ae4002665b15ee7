"""The spaCy component: `nlp.add_pipe("jlink_fast")`. spaCy finds it by the package's entry point."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import minibatch

import jlink_fast

if TYPE_CHECKING:
    from jlink_fast.annotator import Annotator

# Lists in the group's `attrs`, with an item for each span. "scores" is spaCy's own convention.
_COLUMN_OF_ATTRIBUTE = {
    "scores": "score",
    "concept_names": "concept_name",
    "start_chars": "start_char",
    "end_chars": "end_char",
}


@Language.factory("jlink_fast", assigns=["doc.spans"])
def make_component(
    nlp: Language,
    name: str,
    model: str | None = None,
    types: list[str] | None = None,
    min_score: float = 0.0,
    species: int | None = None,
    vocab: dict[str, str | list[str]] | None = None,
    replace_vocab: dict[str, str | list[str]] | None = None,
) -> "_Component":
    """The settings are those of `jlink_fast.load`. The spans go to `doc.spans[name]`."""
    annotator = jlink_fast.load(
        model, types=types, min_score=min_score, species=species, vocab=vocab, replace_vocab=replace_vocab
    )
    return _Component(annotator, name)


class _Component:
    def __init__(self, annotator: "Annotator", name: str) -> None:
        self._annotator, self.name = annotator, name

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            mentions: list[list[dict[str, Any]]] = [[] for _ in batch]
            for mention in self._annotator.annotate([doc.text for doc in batch]).to_pylist():
                mentions[int(mention["doc_id"])].append(mention)
            for doc, own in zip(batch, mentions, strict=True):
                doc.spans[self.name] = self._group(doc, own)
                yield doc

    def _group(self, doc: Doc, mentions: list[dict[str, Any]]) -> SpanGroup:
        # A mention may be part of one of spaCy's tokens, as in "IL6/STAT3"; its span is then the whole token.
        spans = [
            doc.char_span(
                each["start_char"],
                each["end_char"],
                label=each["type"],
                kb_id=each["concept_id"] or "",
                alignment_mode="expand",
            )
            for each in mentions
        ]
        attrs = {key: [each[column] for each in mentions] for key, column in _COLUMN_OF_ATTRIBUTE.items()}
        return SpanGroup(doc, name=self.name, spans=spans, attrs=attrs)
