"""The two sides of a comparison, from files or from memory."""

import io
import os
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.evaluation.gene_list import read_gene_list
from jlink_fast.evaluation.mentions import Mention, mentions_of_documents, mentions_of_table
from jlink_fast.evaluation.relations import COLUMNS, Related, relations_of_documents, relations_of_table
from jlink_fast.formats.common.encoding import BUFFER_BYTES
from jlink_fast.formats.common.files import StrPath, display_name, is_stream, open_input
from jlink_fast.formats.common.identifiers import to_curie
from jlink_fast.formats.corpora.reading import is_bioc, parse_corpus
from jlink_fast.formats.predictions import read_predictions
from jlink_fast.lexicon.readers.gene_ids import HUMAN

Gold: TypeAlias = StrPath | Iterable[AnnotatedDocument]
Predicted: TypeAlias = StrPath | pa.Table | Iterable[AnnotatedDocument]

_TAXON_NOTE = re.compile(rb"(\d+) ?\(tax:(\d+)\)", re.IGNORECASE)


class Side(NamedTuple):
    name: str
    mentions: list[Mention]
    texts: dict[str, str]  # by document; a table and a gene list have none
    taxa: dict[str, int]  # the species that this side itself gives to gene ids
    usual_taxon: int | None = None  # the species of its remaining gene ids
    is_gene_list: bool = False
    relations: frozenset[Related] = frozenset()
    is_relation_table: bool = False

    @property
    def doc_ids(self) -> set[str]:
        return (
            self.texts.keys()
            | {mention.doc_id for mention in self.mentions}
            | {each[0] for each in self.relations}
        )


def load_gold(gold: Gold) -> Side:
    if not isinstance(gold, str | os.PathLike):
        return _of_documents(list(gold), "the gold corpus")
    name, content = display_name(gold), _content(gold)
    stream: io.BufferedReader = io.BufferedReader(io.BytesIO(content), BUFFER_BYTES)
    listed = (
        None
        if is_bioc(stream.peek())
        else read_gene_list(io.BufferedReader(io.BytesIO(content), BUFFER_BYTES), name)
    )
    if listed is not None:
        return Side(name, listed, {}, {}, is_gene_list=True)
    return _of_documents(parse_corpus(stream, name), name, content)


def load_predicted(predicted: Predicted) -> Side:
    name, content = "the predictions", b""
    if isinstance(predicted, str | os.PathLike):
        path = predicted
        name, predicted = display_name(path), read_predictions(path)
        if isinstance(predicted, list) and not is_stream(path):
            content = _content(path)
    if not isinstance(predicted, pa.Table):
        return _of_documents(list(predicted), name, content)
    if set(COLUMNS) <= set(predicted.column_names):
        return Side(name, [], {}, {}, relations=relations_of_table(predicted), is_relation_table=True)
    mentions = mentions_of_table(predicted, name)
    taxa = predicted["taxon_id"].to_pylist() if "taxon_id" in predicted.column_names else []
    stated = zip(mentions, taxa, strict=False)
    return Side(
        name, mentions, {}, {gene: int(taxon) for each, taxon in stated if taxon for gene in each.concept_ids}
    )


def _content(path: StrPath) -> bytes:
    with open_input(path) as stream:
        return stream.read()


def _of_documents(documents: list[AnnotatedDocument], name: str, content: bytes = b"") -> Side:
    taxa = {to_curie(gene.decode(), "Gene"): int(taxon) for gene, taxon in _TAXON_NOTE.findall(content)}
    texts = {document.doc_id: document.text for document in documents}
    # GNormPlus notes the species of every gene but the human ones.
    mentions, relations = mentions_of_documents(documents), relations_of_documents(documents)
    return Side(name, mentions, texts, taxa, HUMAN if taxa else None, relations=relations)
