"""The spaCy component: `nlp.add_pipe("jlink_fast")`. spaCy finds it by the package's entry point."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import srsly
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
_CORRECTIONS = "corrections.csv"


@Language.factory("jlink_fast", assigns=["doc.spans"])
def make_component(
    nlp: Language,
    name: str,
    model: str | None = None,
    types: list[str] | str | None = None,
    min_score: float = 0.0,
    species: int | None = None,
    vocab: dict[str, str | list[str]] | None = None,
    replace_vocab: dict[str, str | list[str]] | None = None,
    columns: list[str] | None = None,
    under: list[str] | None = None,
    corrections: str | None = None,
    encoding: str | None = None,
) -> "_Component":
    """The settings are those of `jlink_fast.load`. The spans go to `doc.spans[name]`."""
    filters = {"types": types, "min_score": min_score, "species": species, "columns": columns, "under": under}
    files = {"path": model, "vocab": vocab, "replace_vocab": replace_vocab, "corrections": corrections}
    return _Component(name, files | {"encoding": encoding}, filters)


def _plural(column: str) -> str:
    return f"{column}es" if column.endswith("x") else f"{column}s"


def _all_exist(files: dict[str, Any]) -> bool:
    from jlink_fast.lexicon.readers.vocabularies import split_prefixes

    named = [*(files["vocab"] or {}).values(), *(files["replace_vocab"] or {}).values()]
    named += [files["path"] or [], files["corrections"] or []]
    paths = [path for each in named for path in ([each] if isinstance(each, str) else each)]
    return all(Path(split_prefixes(path)[0]).exists() for path in paths)


class _Component:
    """A saved pipeline holds its model, added names and corrections, so it needs no original file."""

    def __init__(self, name: str, files: dict[str, Any], filters: dict[str, Any]) -> None:
        self.name, self._files, self._filters = name, files, filters
        self._loaded: Annotator | None = None
        # `spacy.load` makes the component before it calls `from_disk`, so a missing file is no error yet.
        if _all_exist(files):
            self._annotator()

    def _annotator(self) -> "Annotator":
        if self._loaded is None:
            self._loaded = jlink_fast.load(**self._files, **self._filters)
        return self._loaded

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        from jlink_fast.annotator import corrections_of, model_of
        from jlink_fast.refining.corrections_file import save_corrections

        if any(self._files.values()):  # the package has the default model
            Path(path, _CORRECTIONS).unlink(missing_ok=True)  # as a model replaces nothing but a model
            model_of(self._annotator()).save(path)
        if corrections := corrections_of(self._annotator()):
            save_corrections(corrections, Path(path, _CORRECTIONS))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        if Path(path).is_dir():  # the first release saved only the settings
            corrections = Path(path, _CORRECTIONS) if self._files["corrections"] else None
            self._loaded = jlink_fast.load(path, corrections=corrections, **self._filters)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            return srsly.msgpack_dumps({file.name: file.read_bytes() for file in Path(folder).iterdir()})

    def from_bytes(self, stored: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with tempfile.TemporaryDirectory() as folder:
            files = srsly.msgpack_loads(stored)
            for name, content in files.items():
                Path(folder, Path(name).name).write_bytes(content)
            return self.from_disk(folder) if files else self

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            mentions: list[list[dict[str, Any]]] = [[] for _ in batch]
            for mention in self._annotator().annotate([doc.text for doc in batch]).to_pylist():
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
        columns = _COLUMN_OF_ATTRIBUTE | {_plural(name): name for name in self._filters["columns"] or ()}
        attrs = {key: [each[column] for each in mentions] for key, column in columns.items()}
        return SpanGroup(doc, name=self.name, spans=spans, attrs=attrs)
