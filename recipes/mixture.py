"""The default model's corpora: which are used, for which types, and how much each counts."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.training.corpora import Corpus
from recipes import corpora, more_corpora


def read_mixture(data: Path, without_pmids: Collection[str] = ()) -> list[Corpus]:
    """A corpus leaves out an abstract if earlier corpora have already taught all its types from it."""
    held_out, taught = corpora.held_out_pmids(data).union(without_pmids), set()
    mixture = []
    for corpus in _list_corpora(data):
        types = corpus.types or ()
        documents = [
            each
            for each in corpus.documents
            if each.doc_id not in held_out and not all((each.doc_id, name) in taught for name in types)
        ]
        taught.update((each.doc_id, name) for each in documents for name in types)
        mixture.append(corpus._replace(documents=documents))
    return [corpus for corpus in mixture if corpus.documents]


def _list_corpora(data: Path) -> Iterator[Corpus]:
    def joined(*parts: Callable[[Path], corpora.Corpus]) -> list[AnnotatedDocument]:
        return [document for part in parts for document in part(data).documents]

    def read(file: str) -> list[AnnotatedDocument]:
        return more_corpora.pubtator(data / f"{file}.PubTator")

    every_type = "Disease", "Chemical", "Gene", "Species", "CellLine", "Variant"
    yield Corpus(
        "BioRED and BC8", joined(corpora.biored_train, corpora.biored_dev, corpora.bc8_even), every_type, 1.7
    )
    yield Corpus("BC5CDR", joined(corpora.bc5cdr_train, corpora.bc5cdr_dev), ("Disease", "Chemical"))
    yield Corpus(
        "NCBI Disease", joined(corpora.ncbi_disease_train, corpora.ncbi_disease_dev), ("Disease",), 0.7
    )
    yield Corpus("NLM-Chem, even half", read("nlm_chem/NLMchem_even"), ("Chemical",))
    yield Corpus("NLM-Gene", joined(corpora.nlm_gene), ("Gene",))
    yield Corpus("GNormPlus", joined(corpora.gnormplus_train), ("Gene",))
    yield Corpus("tmVar3", read("tmvar3/tmVar3_Train"), ("Gene", "Variant"))
    yield Corpus("Species-800", read("species/SPECIES_Train"), ("Species",), 0.7)
    yield Corpus("LINNAEUS", read("species/Linnaeus_Train"), ("Species",), 0.5)
    yield Corpus("BioID", more_corpora.bioid(data), ("CellLine",), 0.4)
    yield Corpus("DrugProt", more_corpora.drugprot(data), ("Chemical", "Gene"), 0.4)
    yield Corpus("PubTator Central, on mice and rats", more_corpora.rodent_studies(data), ("Gene",), 0.3)
    yield Corpus("BC2GM", more_corpora.bc2gm(data)[::2], ("Gene",), 0.5)
