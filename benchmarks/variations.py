"""Models that differ only in their templates, trained on one set of lattices."""

from collections.abc import Iterable, Mapping, Sequence

import pyarrow as pa

from jlink_fast import schema
from jlink_fast.cli.progress import ProgressDisplay
from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.formats.documents.in_memory import documents_of, slices_of
from jlink_fast.model.engine import Engine, Found
from jlink_fast.model.extension import Vocabulary
from jlink_fast.model.weights import compile_parameters
from jlink_fast.results import part_of, sorted_rows, tabulate
from jlink_fast.rules import Scope
from jlink_fast.text.batch import Batch
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.settings import Settings
from jlink_fast.training.trainer import Trainer


class Variations:
    def __init__(
        self,
        corpora: Sequence[Corpus],
        vocabularies: Mapping[str, pa.Table],
        knowledge: pa.Table,
        settings: Settings,
    ) -> None:
        self.types, self.settings = list(vocabularies), settings
        named = {name: Vocabulary(name, concepts) for name, concepts in vocabularies.items()}
        self._trainer = Trainer(named, knowledge, corpora, settings.rules, 0, ProgressDisplay().show)
        self.lattices = self._trainer.build_lattices(settings)

    def rebuild_lattices(self, scope: Scope) -> None:
        self.settings = self.settings._replace(rules=self.settings.rules._replace(scope=scope))
        self.lattices = self._trainer.build_lattices(self.settings)

    def engine(self, templates: Iterable[str] | None = None, **changes: object) -> Engine:
        settings = self.settings._replace(templates=tuple(templates or self.settings.templates), **changes)
        tables = self._trainer.fit(self.lattices, settings)
        parameters = compile_parameters(
            tables["proposer"], tables["joint"], tables["calibration"], self.types
        )
        return Engine(self._trainer.grounds(settings), parameters)

    def annotate(self, engine: Engine, documents: Sequence[AnnotatedDocument]) -> pa.Table:
        texts, tables = as_batch(documents), []
        for first, end in slices_of(texts):
            with engine.reader.read(texts[first:end]) as batch:
                tables.append(self.tabulate(engine, engine.find_mentions(batch), batch))
        return pa.concat_tables(tables)

    def tabulate(self, engine: Engine, found: Found, batch: Batch) -> pa.Table:
        part = part_of(engine, list(self.types), list(self.types))
        return sorted_rows(tabulate(part, found, batch, 0.0)[0]).select(schema.MENTIONS.names)


def as_batch(documents: Sequence[AnnotatedDocument]) -> pa.RecordBatch:
    return documents_of([each.text for each in documents], [each.doc_id for each in documents])
