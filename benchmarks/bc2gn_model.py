"""The model that the BC2GN figure is of: `train` on files that are written here from the public data."""

import csv
import gzip
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.lexicon.readers.merging import concepts_of
from jlink_fast.training.corpora import Corpus
from recipes import corpora, more_corpora
from recipes.families import with_family_ids
from recipes.vocabularies import with_proteins_and_families

LEARNER = "mira"  # the paper's; cross-validation does not tell it from SampleRank
MIN_SCORE = 0.3  # the best in cross-validation
_SPANS_WEIGHT = 0.3
_COLUMNS = (
    "concept_id",
    "name",
    "synonyms",
    "alternative_ids",
    "parent_ids",
    "tree_numbers",
    "taxon_id",
    "location",
)


def read_genes(data: Path, downloads: Path) -> pa.Table:
    """A mouse gene's orthologue is the human one with its symbol."""
    genes = list(concepts_of(corpora.bc2gn_vocabulary(data)))
    return with_proteins_and_families(
        genes, {gene.concept_id: gene.name.upper() for gene in genes}, downloads
    )


def training_arguments(
    data: Path, genes: pa.Table, folder: Path, without_pmids: Collection[str]
) -> dict[str, Any]:
    """Writes the files to `folder`, and returns the arguments of `jlink_fast.train`."""
    folder.mkdir(parents=True, exist_ok=True)
    [(_, linked, *_)] = with_family_ids([Corpus(*corpora.gnormplus_train(data))], genes)
    left_out = corpora.held_out_pmids(data).union(without_pmids)
    weights = {folder / "linked.pubtator": 1.0, folder / "spans.pubtator": _SPANS_WEIGHT}
    parts = linked, _span_documents(data, {each.doc_id for each in linked})
    for path, documents in zip(weights, parts, strict=True):
        kept = (each for each in documents if each.doc_id not in left_out)
        path.write_text("".join(map(_as_pubtator, kept)), encoding="utf-8")
    _write_vocabulary(genes.select(_COLUMNS), folder / "genes.tsv")
    _write_interactions(data, folder / "interactions.tsv")
    return {
        "corpora": list(weights),
        "weights": weights,
        "vocab": {"Gene": folder / "genes.tsv"},
        "knowledge": {
            "go": data / "genes/GO_annotations-9606-direct-allev.tsv",
            "tissues": data / "genes/human_tissue_knowledge_filtered.tsv.gz",
            "interactions": folder / "interactions.tsv",
        },
        "learner": LEARNER,
    }


def _span_documents(data: Path, without_pmids: Collection[str]) -> list[AnnotatedDocument]:
    """These corpora lose their ids, because they give mouse ids far more often than BC2GN does."""
    readers = corpora.nlm_gene, corpora.biored_train, corpora.biored_dev, corpora.bc8_even
    documents = [*(each for read in readers for each in read(data).documents), *more_corpora.bc2gm(data)[::2]]
    return [
        each._replace(annotations=tuple(own._replace(concept_ids=()) for own in each.annotations))
        for each in documents
        if each.doc_id not in without_pmids and " " in each.text
    ]


def _as_pubtator(document: AnnotatedDocument) -> str:
    pmid, text = document.doc_id, document.text
    rows = (
        f"{pmid}\t{start}\t{end}\t{text[start:end]}\tGene\t{'|'.join(ids) or -1}\n"
        for start, end, label, ids in document.annotations
        if label == "Gene"
    )
    title, abstract = re.split(r"\s", text, maxsplit=1)  # training does not tell them apart
    return f"{pmid}|t|{title}\n{pmid}|a|{abstract}\n{''.join(rows)}\n"


def _write_vocabulary(genes: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t")
        writer.writerow(genes.column_names)
        for gene in genes.to_pylist():
            writer.writerow("|".join(cell) if isinstance(cell, list) else cell for cell in gene.values())


def _write_interactions(data: Path, path: Path) -> None:
    """Without those that only test abstracts report."""
    held_out = corpora.test_pmids(data)
    with gzip.open(data / "genes/hetio-protein-interactions.txt.gz", "rt", encoding="utf-8") as lines:
        kept = [line for line in lines if not held_out.issuperset(_cited(line) or [""])]
    path.write_text("".join(kept), encoding="utf-8")


def _cited(line: str) -> list[str]:
    return re.findall(r"\d+", line.split("\t")[4])
