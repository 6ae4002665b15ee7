"""The corpora that need more than reading: those of other layouts, and those with faults."""

import io
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.formats.common.files import open_input
from jlink_fast.formats.corpora.pubtator import parse_corpus
from recipes.corpora import with_our_types

_DRUGPROT_TEXTS = (
    "chemprot_training_abstracts",
    "chemprot_development_abstracts",
    "chemprot_test_abstracts_gs",
    "drugprot_development_abstracs",
)
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z ]{7,}")
_RODENTS = "NCBITaxon:10090", "NCBITaxon:10116"
_ARTICLE_DIGITS = 7  # a caption's id starts with its article's
_CAPTIONS_WITHOUT_MENTIONS = 8  # one in so many is kept


def pubtator(path: Path) -> list[AnnotatedDocument]:
    """Without the documents that lack an abstract, or have a row whose offsets do not mark its text."""
    with open_input(path) as stream:
        blocks = re.split(r"\n\n+", stream.read().decode().replace("\r\n", "\n").strip())
    sound = "\n\n".join(block for block in blocks if "|a|" in block and _is_sound(block))
    return list(map(with_our_types, parse_corpus(io.BytesIO(sound.encode()), path.name)))


def _is_sound(block: str) -> bool:
    title, abstract, *rows = block.split("\n")
    text = f"{title.split('|', 2)[2]} {abstract.split('|', 2)[2]}"
    cells = (row.split("\t") for row in rows)
    return bool(text.strip()) and all(
        text[int(own[1]) : int(own[2])] == own[3] for own in cells if own[1].isdigit()
    )


def rodent_studies(data: Path) -> list[AnnotatedDocument]:
    """As PubTator Central annotated them. It misses many genes, so only those that teach species are used."""
    return [
        each
        for year in (2018, 2019)
        for each in pubtator(data / f"silver/chemdisgene_{year}.pubtator.gz")
        if any(own.type == "Gene" for own in each.annotations)
        and any(concept in _RODENTS for own in each.annotations for concept in own.concept_ids)
    ]


def drugprot(data: Path) -> list[AnnotatedDocument]:
    """Chemicals and genes without ids, in the abstracts whose text is at hand."""
    texts = {
        pmid: f"{title} {abstract}"
        for name in _DRUGPROT_TEXTS
        for pmid, title, abstract in _rows(data / f"drugprot/{name}.tsv")
    }
    annotations = defaultdict(list)
    for part in ("training", "development"):
        for pmid, _, label, start, end, name in _rows(data / f"drugprot/drugprot_{part}_entities.tsv"):
            if texts.get(pmid, "")[int(start) : int(end)] == name:
                annotations[pmid].append(
                    Annotation(int(start), int(end), "Chemical" if label == "CHEMICAL" else "Gene", ())
                )
    return [
        AnnotatedDocument(pmid, texts[pmid], tuple(sorted(own))) for pmid, own in sorted(annotations.items())
    ]


def bc2gm(data: Path) -> list[AnnotatedDocument]:
    """Sentences from all of MEDLINE, each under its abstract's PMID. The file's offsets skip spaces."""
    spans = defaultdict(list)
    for sentence, extent, _ in _rows(data / "bc2gm/GENE.eval", "|", 2):
        spans[sentence].append(tuple(map(int, extent.split())))
    documents = []
    for sentence, text in _rows(data / "bc2gm/train.in", " ", 1):
        places = [place for place, character in enumerate(text) if character != " "]
        genes = tuple(
            Annotation(places[first], places[last] + 1, "Gene", ()) for first, last in spans[sentence]
        )
        documents.append(AnnotatedDocument(sentence[1:9].lstrip("0"), text, genes))
    return documents


def bioid(data: Path) -> list[AnnotatedDocument]:
    """Figure captions with cell lines. Those that take a kind of cell ("fibroblasts") for a
    line are left out.
    """
    return [
        _disguised(caption, number)._replace(doc_id=f"PMC{caption.doc_id[:_ARTICLE_DIGITS]}")
        for number, caption in enumerate(pubtator(data / "cell_lines/BioID_Train_revision.PubTator"))
        if (caption.annotations or number % _CAPTIONS_WITHOUT_MENTIONS == 0)
        and not any(_PLAIN_WORDS.fullmatch(caption.text[start:end]) for start, end, *_ in caption.annotations)
    ]


def _disguised(caption: AnnotatedDocument, number: int) -> AnnotatedDocument:
    """Gives the lines of every third caption made-up names of the same shape.

    Our list of cell lines comes from these captions. Without this, the model would never meet
    an unlisted one.
    """
    if number % 3:
        return caption
    shuffler = random.Random(number)
    ciphers = [
        dict(zip(own, shuffler.sample(own, len(own)), strict=True))
        for own in (ascii_uppercase, ascii_lowercase, digits)
    ]
    characters, cipher = list(caption.text), str.maketrans(ciphers[0] | ciphers[1] | ciphers[2])
    for start, end, *_ in caption.annotations:
        characters[start:end] = caption.text[start:end].translate(cipher)
    annotations = tuple(each._replace(concept_ids=()) for each in caption.annotations)
    return caption._replace(text="".join(characters), annotations=annotations)


def _rows(path: Path, separator: str = "\t", splits: int = -1) -> Iterator[list[str]]:
    return (line.split(separator, splits) for line in path.read_text(encoding="utf-8").split("\n") if line)
