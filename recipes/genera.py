"""A genus that stands alone is a mention too, though the corpora mark only species."""

import re
from collections.abc import Collection, Sequence

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.training.corpora import Corpus

_CAPITALISED = re.compile(r"\b[A-Z][a-z]{4,}\b(?!-)")


def with_genera(corpora: Sequence[Corpus], species: pa.Table, english: Collection[str]) -> list[Corpus]:
    ids = dict(zip(species["name"].to_pylist(), species["concept_id"].to_pylist(), strict=True))
    binomials = (name.split() for name in ids if " " in name)
    genera = {genus: ids[genus] for genus, *_ in binomials if genus in ids and genus.lower() not in english}
    epithets = {name.split()[1] for name in ids if " " in name}.difference(english)

    def completed(document: AnnotatedDocument) -> AnnotatedDocument:
        added = [
            Annotation(*word.span(), "Species", (genera[word[0]],))
            for word in _CAPITALISED.finditer(document.text)
            if word[0] in genera
            and not any(
                each.start_char < word.end() and each.end_char > word.start() for each in document.annotations
            )
            and epithets.isdisjoint(re.findall(r"^ ([a-z]+)", document.text[word.end() : word.end() + 30]))
        ]
        return document._replace(annotations=(*document.annotations, *added))

    return [
        corpus._replace(documents=list(map(completed, corpus.documents)))
        if "Species" in (corpus.types or ())
        else corpus
        for corpus in corpora
    ]
