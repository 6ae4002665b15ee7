"""The corpora to train on: read, renamed, checked and aligned."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.formats.common.identifiers import to_curie
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.lexicon.dictionary import MAX_SPAN_WORDS
from jlink_fast.model.extension import Vocabulary
from jlink_fast.rules import GENE, Rules
from jlink_fast.text.language import build_language
from jlink_fast.training.gold import GoldDocument, Guidelines, align_corpus, number_concepts

logger = logging.getLogger(__name__)

# Gene corpora's names for what looks like a gene and takes no gene's id.
_FAMILIES = ("FamilyName", "DomainMotif")
_MAX_WEIGHT = 100


class Corpus(NamedTuple):
    source: str
    documents: Sequence[AnnotatedDocument]
    types: Sequence[str] | None = None  # that it is evidence about; None for those that occur in it
    weight: float = 1.0


def read_corpora(
    paths: Sequence[StrPath],
    vocabularies: Mapping[str, Vocabulary],
    rename: Mapping[str, str],
    annotates: Mapping[StrPath, Iterable[str]],
    weights: Mapping[StrPath, float],
) -> list[Corpus]:
    stated = {
        Path(path).resolve(): [own] if isinstance(own, str) else list(own) for path, own in annotates.items()
    }
    for path in stated.keys() - {Path(path).resolve() for path in paths}:
        raise UsageError(f"{path} is said to annotate types, but is not among the corpora; check the path")
    weight_of = {Path(path).resolve(): weight for path, weight in weights.items()}
    for path in weight_of.keys() - {Path(path).resolve() for path in paths}:
        raise UsageError(f"{path} is given a weight, but is not among the corpora; check the path")
    for path, weight in weight_of.items():
        if not (isinstance(weight, Real) and 0 < weight <= _MAX_WEIGHT):
            raise UsageError(
                f"the weight of {path} is {weight!r}; give a number above 0, up to {_MAX_WEIGHT}"
            )
    for name in {*rename.values(), *(name for own in stated.values() for name in own)} - vocabularies.keys():
        raise UsageError(
            f"the type {name!r} has no vocabulary; give it one, or choose from {', '.join(vocabularies)}"
        )
    genes = [name for name, each in vocabularies.items() if each.kind() == GENE]
    names = {family: genes[0] for family in _FAMILIES if genes and family not in vocabularies} | dict(rename)

    def renamed(annotation: Annotation) -> Annotation:
        name = names.get(annotation.type, annotation.type)
        is_family = annotation.type in _FAMILIES and name != annotation.type
        ids = tuple(to_curie(each, "Gene" if name in genes else name) for each in annotation.concept_ids)
        return annotation._replace(type=name, concept_ids=() if is_family else ids)

    def with_our_names(document: AnnotatedDocument) -> AnnotatedDocument:
        annotations = tuple(map(renamed, document.annotations))
        ids = {
            old: new
            for given, own in zip(document.annotations, annotations, strict=True)
            for old, new in zip(given.concept_ids, own.concept_ids, strict=False)
        }
        relations = tuple(
            each._replace(
                subject_id=ids.get(each.subject_id, each.subject_id),
                object_id=ids.get(each.object_id, each.object_id),
            )
            for each in document.relations
        )
        return document._replace(annotations=annotations, relations=relations)

    return [
        Corpus(
            Path(path).name,
            list(map(with_our_names, read_corpus(path))),
            stated.get(Path(path).resolve()),
            float(weight_of.get(Path(path).resolve(), 1)),
        )
        for path in paths
    ]


def count_types(corpus: Corpus) -> Counter[str]:
    return Counter(annotation.type for document in corpus.documents for annotation in document.annotations)


def linked_types(corpus: Corpus) -> set[str]:
    return {each.type for document in corpus.documents for each in document.annotations if each.concept_ids}


def align_corpora(
    corpora: Sequence[Corpus], vocabularies: Mapping[str, pa.Table], rules: Rules
) -> list[GoldDocument]:
    types, numbers = list(vocabularies), number_concepts(vocabularies)
    documents: list[GoldDocument] = []
    annotated: set[str] = set()
    linked = [linked_types(corpus) for corpus in corpora]
    for number, corpus in enumerate(corpora):
        found = count_types(corpus)
        own = list(found if corpus.types is None else corpus.types)
        if set(own).isdisjoint(types):
            raise JLinkError(
                f"{corpus.source}: no mention of {' or '.join(types)} "
                f"(it has {', '.join(found) or 'none at all'}); "
                "name the types as it does, or map its names with --rename"
            )
        annotated.update(found)
        # Beside a corpus with ids, one that gives a type none is evidence about spans only.
        links = [name in linked[number] or not any(name in other for other in linked) for name in types]
        guidelines = Guidelines(number, corpus.weight, np.isin(types, own), np.array(links))
        documents += align_corpus(corpus.documents, types, guidelines, numbers, build_language(rules.words))
    for number, name in enumerate(types):
        mentions = [
            mention for document in documents for mention in document.mentions if mention.type == number
        ]
        if not mentions:
            raise JLinkError(
                f"no corpus has a mention of {name} that is 1 to {MAX_SPAN_WORDS} whole words (they annotate "
                f"{', '.join(sorted(annotated))}); name the types as they do, or use --rename"
            )
        mentions = [
            own for each in documents if each.links[number] for own in each.mentions if own.type == number
        ]
        if len(vocabularies[name]) and (unknown := sum(mention.lacks_concept for mention in mentions)):
            finding = f"{unknown:,} of {len(mentions):,} {name} mentions have an id that the vocabulary lacks"
            if not any(mention.concepts for mention in mentions):
                raise JLinkError(
                    f"{finding}; give the vocabulary that the corpus links to, with the same prefixes"
                )
            logger.warning("%s; their concept counts as unknown", finding)
    if unused := sorted(annotated.difference(types)):
        logger.warning("No vocabulary is given for %s, so these mentions are not learned", ", ".join(unused))
    return documents


def check_held_out(dev: Corpus, corpora: Sequence[Corpus], types: list[str]) -> None:
    if count_types(dev).keys().isdisjoint(types):
        raise JLinkError(
            f"{dev.source}: no mention of {' or '.join(types)}; give an annotated corpus to score on"
        )
    trained_on = {document.doc_id for corpus in corpora for document in corpus.documents}
    if shared := sum(document.doc_id in trained_on for document in dev.documents):
        logger.warning(
            "%s: %d document(s) are also trained on, so its scores are too high", dev.source, shared
        )
