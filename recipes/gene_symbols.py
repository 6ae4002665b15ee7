"""A symbol that is said to be a gene is one, though a disease has the same abbreviation.

NCBI Disease annotates "APC" as a disease even in "the APC gene".
"""

import re
from collections.abc import Collection, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.training.corpora import Corpus

_AS_A_GENE = re.compile(
    r"\)?[ -](genes?|locus|alleles?|mutations?|mutants?|variants?|mRNA|cDNA|transcripts?|"
    r"promoter|exons?|proteins?|expression)\b"
)
_AS_A_DISEASE = re.compile(r"\)|[ -](patient|famil|kindred|carrier|case|pedigree|phenotype|disease|syndrome)")
_EXCERPTS_WEIGHT, _MIN_WORDS_AROUND = 0.7, 2


def with_symbols_as_genes(
    corpora: Sequence[Corpus], genes: pa.Table, english: Collection[str]
) -> list[Corpus]:
    """A corpus that annotates no genes cannot teach them. So a last corpus has the words around each symbol
    that is surely a gene, or surely a disease.
    """
    humans = genes.filter(pc.equal(genes["taxon_id"], HUMAN))
    ids = dict(zip(humans["name"].to_pylist(), humans["concept_id"].to_pylist(), strict=True))
    result, excerpts = [], []
    for corpus in corpora:
        documents = []
        for document in corpus.documents:
            meanings = _tell_apart(document, ids)
            mentions = tuple(meanings.get(own, own) for own in document.annotations)
            documents.append(document._replace(annotations=mentions))
            if "Gene" not in (corpus.types or ("Gene",)):
                excerpts += [
                    excerpt(document.doc_id, document.text, own, english) for own in meanings.values()
                ]
        result.append(corpus._replace(documents=documents))
    excerpts = [each for each in excerpts if each.text.count(" ") >= _MIN_WORDS_AROUND]
    if any(own.type == "Gene" for each in excerpts for own in each.annotations):
        result.append(Corpus("Symbols of both genes and diseases", excerpts, ("Gene",), _EXCERPTS_WEIGHT))
    return result


def _tell_apart(document: AnnotatedDocument, ids: Mapping[str, str]) -> dict[Annotation, Annotation]:
    """What its symbols of diseases mean, where that is sure. A document that calls one a gene, and nowhere
    defines or uses it as a disease, means the gene throughout.
    """
    text = document.text
    symbols = {
        own: text[own.start_char : own.end_char]
        for own in document.annotations
        if own.type == "Disease" and text[own.start_char : own.end_char] in ids
    }
    genes = [own for own in symbols if _AS_A_GENE.match(text, own.end_char)]
    diseases = [
        own
        for own in symbols
        if own not in genes
        and (_AS_A_DISEASE.match(text, own.end_char) or text.endswith("with ", 0, own.start_char))
    ]
    only_genes = {symbols[own] for own in genes} - {symbols[own] for own in diseases}
    return {own: own for own in diseases} | {
        own: own._replace(type="Gene", concept_ids=(ids[name],))
        for own, name in symbols.items()
        if own in genes or name in only_genes
    }


def excerpt(doc_id: str, text: str, mention: Annotation, plain: Collection[str]) -> AnnotatedDocument:
    """The mention with the `plain` words on each side in its sentence, among which no other gene can hide."""

    def reach(words: Sequence[str]) -> int:
        length = 0
        for word in words:
            if word and word.lower().strip(",.()") not in plain:
                break
            length += len(word) + 1
            if word.endswith("."):
                break
        return max(length - 1, 0)

    start = mention.start_char - reach(text[: mention.start_char].split(". ")[-1].split(" ")[::-1])
    end = mention.end_char + reach(text[mention.end_char :].split(" "))
    moved = mention._replace(start_char=mention.start_char - start, end_char=mention.end_char - start)
    return AnnotatedDocument(doc_id, text[start:end], (moved,))
