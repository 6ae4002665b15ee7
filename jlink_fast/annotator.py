"""The annotator: its options, batches and threads."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Any

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.errors import UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.formats.common.options import read_options
from jlink_fast.formats.common.related import relations_of, with_relations
from jlink_fast.formats.documents.in_memory import batches_of, batches_of_texts, documents_of, slices_of
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.model.compiled import start_engines
from jlink_fast.model.extension import Paths, extend_model, read_typed_vocabularies
from jlink_fast.model.settings import default_types, trained_groups
from jlink_fast.model.store import Model, read_model
from jlink_fast.pieces import Annotated, annotate_in_pieces, joined, moved_down
from jlink_fast.refining.concepts import Catalogue, checked_ancestors
from jlink_fast.refining.corrections import CORRECTION, Corrector
from jlink_fast.refining.corrections_file import Corrections, read_corrections
from jlink_fast.refining.refiner import Filter, Refiner, Wishes, with_corrections_as_reasons
from jlink_fast.results import DOCUMENT_ROW, Part, part_of, sorted_rows, tabulate
from jlink_fast.rules import GENE, VARIANT
from jlink_fast.runtime.columns import numbers_of
from jlink_fast.text.batch import Batch

logger = logging.getLogger(__name__)

_Relate = Callable[..., pa.Table]  # from a batch to its relations
ALL_TYPES = "all"
_EVERY_RANK = 2**31 - 1


def load(
    path: StrPath | None = None,
    *,
    types: Iterable[str] | None = None,
    min_score: float = 0.0,
    species: int | None = None,
    vocab: Mapping[str, Paths] | None = None,
    replace_vocab: Mapping[str, Paths] | None = None,
    columns: Iterable[str] | None = None,
    under: Iterable[str] | None = None,
    corrections: StrPath | None = None,
    encoding: str | None = None,
) -> "Annotator":
    """The annotator of a model's folder, or of the default model.

    `types` (names, or "all"), `min_score` and `under` (ids, with the concepts below them) only filter rows.
    `species`, an NCBI Taxonomy id, takes every gene to be of it. `vocab` adds names to a type, or adds a
    type, and `replace_vocab` replaces a type's names; each maps a type to one file or several, and neither
    retrains. `columns` appends more columns, such as "sentence", "negated", "human_gene_id" and
    "ensembl_id". `corrections` is a table of texts to link or to block, whatever the model says.
    `encoding` is that of the tables of names and of corrections, UTF-8 by default.

    >>> annotator = jlink_fast.load(types=["Chemical"])
    >>> annotator.annotate("Aspirin eased her migraine.")["text"].to_pylist()
    ['Aspirin']
    """
    table = None if corrections is None else read_corrections(corrections, encoding)
    model = read_extended_model(path, vocab, replace_vocab, encoding)
    return Annotator(model, types, min_score, species, columns, under, table)


def read_extended_model(
    path: StrPath | None,
    vocab: Mapping[str, Paths] | None,
    replace_vocab: Mapping[str, Paths] | None,
    encoding: str | None = None,
) -> Model:
    model = read_model(path)
    added, replaced = (
        read_typed_vocabularies(vocab, "vocab", encoding),
        read_typed_vocabularies(replace_vocab, "replace_vocab", encoding),
    )
    return extend_model(model, added, replaced)


class Annotator:
    """Made by `load`. It can be pickled, and shared between threads."""

    _parts: list[Part]
    _arguments: tuple
    _model: Model
    _columns: pa.Schema
    _under: list[str] | None
    _taxon: int
    _filter: Filter
    _corrector: Corrector | None
    _is_refined: bool
    _refiner: Refiner

    def __init__(
        self,
        model: Model,
        types: Iterable[str] | None = None,
        min_score: float = 0.0,
        species: int | None = None,
        columns: Iterable[str] | None = None,
        under: Iterable[str] | None = None,
        corrections: Corrections | None = None,
    ) -> None:
        catalogue = Catalogue(model)  # which refuses a malformed manifest before it is read
        facts, self._kinds = model.info(), catalogue.kinds
        known, trained = facts["types"], len(facts["trained_types"])
        self._types = None if types is None else checked_types(types, known)
        if not (isinstance(min_score, Real) and 0 <= float(min_score) <= 1):
            raise UsageError(f"the minimum score is {min_score!r}; give a probability from 0 to 1")
        _check_species(species, facts, self._kinds)
        more_columns, self._under = schema.checked_columns(columns), checked_ancestors(under)
        self._arguments = model, self._types, min_score, species, more_columns, self._under, corrections
        self._model, self._taxon = model, int(species or ANY_TAXON)
        self._columns = schema.mentions_with(more_columns)
        self._catalogue = Catalogue(
            model
        )  # a new one, so that the vocabularies that loading reads are not kept
        self._filter = choose_filter(model, catalogue, self._types, min_score, self._under)
        self._corrector = None if corrections is None else Corrector(corrections, catalogue)
        # A refiner needs every row, and filters afterwards. Without one, unwanted rows are never built.
        self._is_refined = bool(more_columns or self._under or self._corrector)
        groups = [*(known[each.start : each.stop] for each in trained_groups(facts)), known[trained:]]
        self._parts = [
            part_of(engine, own, self._filter.types)
            for engine, own in zip(start_engines(model), groups, strict=False)
        ]
        wishes = Wishes(self._filter, more_columns, self._corrector, catalogue.xref_columns(more_columns))
        self._refiner = Refiner(model, self._parts[0], self._kinds, wishes)

    def __reduce__(self) -> tuple[type, tuple]:
        return Annotator, self._arguments

    def info(self) -> dict[str, Any]:
        """The model's identity, types, vocabularies, training data, templates and credits.

        >>> jlink_fast.load().info()["types"][:3]
        ['Disease', 'Chemical', 'Gene']
        """
        return self._model.info()

    def annotate(
        self,
        texts: Any,
        ids: Any = None,
        threads: int = 1,
        *,
        text_column: Any = None,
        id_column: str | None = None,
    ) -> pa.Table:
        """The mentions of a string, a list or column of strings, or a table as `pipe` takes it.

        Without ids, `doc_id` is a text's position. Null and empty texts give no rows.

        >>> mentions = jlink_fast.load().annotate(["Aspirin eased her migraine."], ids=["d1"])
        >>> mentions.select(["text", "concept_id"]).to_pydict()
        {'text': ['Aspirin', 'migraine'], 'concept_id': ['MESH:D001241', 'MESH:D008881']}
        """
        batches = batches_of_texts(texts, ids, read_options(None, text_column, id_column))
        tables = [mentions for _, mentions, _ in self._results(batches, threads)]
        return pa.concat_tables(tables) if len(tables) > 1 else tables[0]

    def pipe(
        self, documents: Any, threads: int = 1, *, text_column: Any = None, id_column: str | None = None
    ) -> Iterator[pa.RecordBatch]:
        """Streams a batch of mentions for each batch of documents, in order and in bounded memory.

        `documents` is a pandas or Polars DataFrame, a LazyFrame, or an Arrow table or dataset; or it yields
        tables (as `read` does), strings or (id, text) pairs. A table's headings are recognised as a file's
        are. `text_column` (one, or several to join) and `id_column` choose others.

        >>> for batch in jlink_fast.load().pipe([("d1", "He has asthma."), ("d2", "She took aspirin.")]):
        ...     print(batch.select(["doc_id", "text"]).to_pydict())
        {'doc_id': ['d1', 'd2'], 'text': ['asthma', 'aspirin']}
        """
        batches = batches_of(documents, read_options(None, text_column, id_column))
        for _, mentions, _ in self._results(batches, threads):
            yield pa.record_batch([column.combine_chunks() for column in mentions.columns], self._columns)

    def per_document(
        self, documents: Any, threads: int = 1, *, text_column: Any = None, id_column: str | None = None
    ) -> pa.Table:
        """A row for each document that `pipe` would read, with the names and ids of each type's concepts.

        A table keeps its own columns. The citations of `read` have doc_id, title, year, journal and doi.

        >>> import pyarrow as pa
        >>> papers = pa.table({"pmid": [7, 8], "title": ["Aspirin for migraine", "A survey"]})
        >>> rows = jlink_fast.load().per_document(papers)
        >>> rows.select(["pmid", "chemical_names", "disease_ids"]).to_pydict()
        {'pmid': [7, 8], 'chemical_names': [['Aspirin'], []], 'disease_ids': [['MESH:D008881'], []]}
        """
        from jlink_fast.formats.per_document import table_of_documents

        options, types = read_options(None, text_column, id_column), self._filter.types
        return table_of_documents(documents, options, lambda batches: self._results(batches, threads), types)

    def relations(
        self,
        texts: Any,
        ids: Any = None,
        threads: int = 1,
        *,
        text_column: Any = None,
        id_column: str | None = None,
    ) -> pa.Table:
        """What the texts say of their diseases, chemicals, genes and variants: a row for each related pair.

        It takes whatever `annotate` or `pipe` does. Of `load`'s filters, `min_score` applies to the
        relation's score, `types` to both concepts, and `under` to either.

        >>> rows = jlink_fast.load().relations(["Metformin prevented olanzapine-induced obesity."])
        >>> rows.select(["subject_name", "relation", "object_name"]).to_pylist()[-1]
        {'subject_name': 'Olanzapine', 'relation': 'cause', 'object_name': 'Obesity'}
        """
        options = read_options(None, text_column, id_column)
        are_texts = ids is not None or (isinstance(texts, list) and texts and isinstance(texts[0], str))
        batches = batches_of_texts(texts, ids, options) if are_texts else batches_of(texts, options)
        tables = (
            relations_of(documents)[0] for documents, _, _ in self._results(batches, threads, relations=True)
        )
        return pa.concat_tables([schema.RELATIONS.empty_table(), *tables])

    def link(self, names: Any, type: str | None = None, *, top: int = 1) -> pa.Table:
        """The `top` best concepts of each name, in order. A name without any has one row of nulls.

        >>> jlink_fast.load().link(["high blood pressure", "qwxzzy"])["concept_name"].to_pylist()
        ['Hypertension', None]
        """
        from jlink_fast.questions import link
        from jlink_fast.refining.links import ranked, with_corrections, with_variants

        if not isinstance(top, Integral) or top < 1:
            raise UsageError(f"top is {top!r}; give a whole number from 1 up")
        wanted = self._filter.types if type is None else checked_types(type, list(self._kinds))
        batch, depth = documents_of(names), _EVERY_RANK if self._under else top
        variant_types = [name for name in wanted if self._kinds[name] == VARIANT]
        links = link(self._parts, batch, wanted, self._taxon, depth, lambda: self._catalogue.xrefs)
        if variant_types:
            links = with_variants(links, self._parts[0], batch, variant_types[0], depth)
        if self._under:
            links = ranked([links.filter(self._filter.has_concept(links))], links.schema, batch, top)
        if self._corrector:
            links = with_corrections(links, self._corrector, batch, wanted, top)
            links = ranked([links.filter(self._filter.has_concept(links))], links.schema, batch, top)
        return links

    def explain(self, text: str, *, blocked: bool = False, relations: bool = False) -> pa.Table:
        """The text's mentions, each with its score by template, its rivals and the name that it matched.

        With `blocked`, the mentions that a correction dropped are there too, with a score of 0. With
        `relations`, the rows are the text's relations, each with its log-odds by template.

        >>> reasons = jlink_fast.load().explain("She took acetylsalicylic acid.")
        >>> reasons.select(["concept_name", "matched_name"]).to_pylist()
        [{'concept_name': 'Aspirin', 'matched_name': 'Acetylsalicylic Acid'}]
        """
        from jlink_fast.questions import REASONS, explainer

        if not isinstance(text, str):
            raise UsageError("explain takes one text; pass a string")
        document, names = documents_of(text), self._columns.names + REASONS.names
        slices_of(document)  # for its limit on size
        if relations:
            relate = partial(self._relate, explains=True)
            return self._annotate_slice(document, 0, 1, relate).relations.drop_columns(DOCUMENT_ROW)  # type: ignore[union-attr]
        find, more = (
            explainer(self._model, self._taxon),
            [CORRECTION] * bool(self._corrector),
        )
        rows = annotate_in_pieces(
            document, lambda piece: self._run_stages(piece, find, names + more, blocked)
        )[0]
        return (with_corrections_as_reasons(rows, self._corrector) if self._corrector else rows).select(names)

    def concepts(self, type: str | None = None, under: Iterable[str] | None = None) -> pa.Table:
        """The `id`, `name`, `type`, `synonyms`, `parents` and `xrefs` of each concept of the model.

        `type` keeps one type's, and `under` those with one of these ids or below one. Each defaults to what
        `load` was given.

        >>> migraines = jlink_fast.load().concepts(under=["MESH:D008881"])
        >>> "Migraine with Aura" in migraines["name"].to_pylist()
        True
        """
        types = self._types if type is None else type
        return list_concepts(self._model, types, self._under if under is None else under)

    @cached_property
    def _relate(self) -> _Relate:
        from jlink_fast.refining.relations import RelationFinder

        # Variants are not among the default types of mentions, but relations have them.
        wanted = copy(self._filter)
        wanted.types = self._types or list(self._kinds)
        return RelationFinder(self._model, self._parts[0], wanted)

    def _results(
        self, batches: Iterable[pa.RecordBatch], threads: int, relations: bool = False
    ) -> Iterator[tuple[pa.RecordBatch, pa.Table, np.ndarray]]:
        if not isinstance(threads, Integral) or threads < 1:
            raise UsageError(f"threads is {threads!r}; give a whole number from 1 up")
        annotate = partial(self._annotate_slice, relate=self._relate if relations else None)
        if threads == 1:
            for batch in batches:
                yield self._finished(batch, [annotate(batch, *own) for own in slices_of(batch)], relations)
            return
        pending: deque[tuple[pa.RecordBatch, list[Future[Annotated]]]] = deque()
        pool = ThreadPoolExecutor(threads)
        try:
            for batch in batches:
                # The first batch may be the only one, so all threads share it.
                bounds = slices_of(batch, 1 if pending else threads)
                pending.append((batch, [pool.submit(annotate, batch, *own) for own in bounds]))
                if len(pending) > threads:
                    oldest, slices = pending.popleft()
                    yield self._finished(oldest, [each.result() for each in slices], relations)
            while pending:
                oldest, slices = pending.popleft()
                yield self._finished(oldest, [each.result() for each in slices], relations)
        finally:
            pool.shutdown(cancel_futures=True)

    def _finished(
        self, batch: pa.RecordBatch, slices: list[Annotated], relations: bool
    ) -> tuple[pa.RecordBatch, pa.Table, np.ndarray]:
        if not slices:
            no_rows = np.empty(0, np.int64)
            no_relations = schema.RELATIONS.empty_table().append_column(DOCUMENT_ROW, pa.array(no_rows))
            slices = [
                Annotated(self._columns.empty_table(), no_rows, None, no_relations if relations else None)
            ]
        mentions, rows, _, related = joined(slices)
        if related is not None:
            batch = with_relations(batch, related, related[DOCUMENT_ROW].to_numpy())
        return batch, mentions, rows

    def _annotate_slice(
        self, batch: pa.RecordBatch, first: int, end: int, relate: _Relate | None
    ) -> Annotated:
        run = partial(self._run_stages, find=self._find, columns=self._columns.names, relate=relate)
        return moved_down(annotate_in_pieces(batch.slice(first, end - first), run), first)

    def _find(self, part: Part, batch: Batch, min_score: float) -> pa.Table:
        return tabulate(part, part.engine.find_mentions(batch, self._taxon), batch, min_score)[0]

    def _run_stages(
        self,
        documents: pa.RecordBatch,
        find: Callable[[Part, Batch, float], pa.Table],
        columns: list[str],
        keeps_blocked: bool = False,
        relate: _Relate | None = None,
    ) -> Annotated:
        """Tokenises once. Each engine then adds its mentions, and the refiner corrects and completes them."""
        parts, min_score, is_refined = self._parts, self._filter.min_score, self._is_refined or relate
        if is_refined:
            parts, min_score = [part._replace(is_wanted=np.ones_like(part.is_wanted)) for part in parts], 0.0
        with parts[0].engine.reader.read(documents) as batch:
            wanted = [part for part in parts if any(part.is_wanted.tolist())] or parts[:1]
            tables = [find(part, batch, min_score) for part in wanted]
            batch.mentions = sorted_rows(pa.concat_tables(tables)) if len(parts) > 1 else tables[0]
            sentence_starts = self._refiner.refine(batch, keeps_blocked, relate) if is_refined else None
        rows = numbers_of(batch.mentions[DOCUMENT_ROW].combine_chunks())
        return Annotated(batch.mentions.select(columns), rows, sentence_starts, batch.relations)


def annotate_batches(
    annotator: Annotator, batches: Iterable[pa.RecordBatch], threads: int, relations: bool = False
) -> Iterator[tuple[pa.RecordBatch, pa.Table, np.ndarray]]:
    """Each batch with its mentions, and the row of each mention's document, as a writer takes them.

    With `relations`, the batch has those as one more column.
    """
    return annotator._results(batches, threads, relations)


def visit_batches(
    annotator: Annotator, batches: Iterable[pa.RecordBatch], visit: Callable[[Batch], None]
) -> None:
    """Shows `visit` each analysed batch with all its mentions, where the stage of relations would see it."""
    for batch in batches:
        for first, end in slices_of(batch):
            annotator._run_stages(batch[first:end], annotator._find, [], relate=visit)


def model_of(annotator: Annotator) -> Model:
    return annotator._model


def corrections_of(annotator: Annotator) -> Corrections | None:
    return annotator._corrector.corrections if annotator._corrector else None


def types_of(annotator: Annotator) -> list[str]:
    return annotator._filter.types


def columns_of(annotator: Annotator) -> pa.Schema:
    return annotator._columns


def checked_types(types: str | Iterable[str], known: list[str]) -> list[str]:
    """A model's own type called "all" goes before that word's meaning of every type."""
    wanted = [types] if isinstance(types, str) else list(types)
    for name in wanted:
        if name not in known and name != ALL_TYPES:
            raise UsageError(f"the model has no type {name!r}; choose from {', '.join(known)}")
    return known if ALL_TYPES in wanted and ALL_TYPES not in known else wanted


def choose_filter(
    model: Model, catalogue: Catalogue, types: Iterable[str] | None, min_score: float, under: list[str] | None
) -> Filter:
    """Without `types`, the model's default ones, and those of the concepts that `under` names."""
    facts = model.info()
    concept_ids, their_types = catalogue.under(under) if under else (None, [])
    wanted = default_types(facts) + their_types if types is None else checked_types(types, facts["types"])
    if their_types and set(their_types).isdisjoint(wanted):
        logger.warning("No row can be kept: --under names a %s, which --types leaves out", their_types[0])
    return Filter([name for name in facts["types"] if name in wanted], min_score, concept_ids)


def list_concepts(model: Model, types: str | Iterable[str] | None, under: Iterable[str] | None) -> pa.Table:
    catalogue, ancestors, known = Catalogue(model), checked_ancestors(under), model.info()["types"]
    wanted = known if types is None else checked_types(types, known)
    ids, their_types = catalogue.under(ancestors) if ancestors else (None, known)
    return catalogue.listing([name for name in their_types if name in wanted], ids)


def _check_species(species: int | None, facts: dict[str, Any], kinds: dict[str, str]) -> None:
    of_genes = (each for each in facts["vocabularies"] + facts["additions"] if kinds[each["type"]] == GENE)
    taxa = sorted({taxon for each in of_genes for taxon in each["taxa"]})
    if species is not None and species not in taxa:
        remedy = f"choose from {', '.join(map(str, taxa))}, or add" if taxa else "add"
        raise UsageError(
            f"the model has no genes of species {species!r}; {remedy} its gene_info file as a vocabulary"
        )
