"""Reading what a model is made from, checking it, and recording it in the model."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.annotator import Annotator
from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.evaluation import evaluate
from jlink_fast.formats.files import StrPath
from jlink_fast.formats.pubtator import read_corpus
from jlink_fast.kernels.tokenise import TOKENISER_VERSION
from jlink_fast.model.compiled import vocabulary_table
from jlink_fast.model.store import Model, pack_model
from jlink_fast.templates import TEMPLATES
from jlink_fast.training.gold import GoldDocument, align_corpus, number_concepts
from jlink_fast.training.settings import Settings
from jlink_fast.training.trainer import Progress, Trainer
from jlink_fast.vocab.readers import read_vocabularies

logger = logging.getLogger(__name__)

NO_KNOWLEDGE = schema.KNOWLEDGE.empty_table()
Paths = StrPath | Iterable[StrPath]


class Corpus(NamedTuple):
    source: str
    documents: Sequence[AnnotatedDocument]


class Vocabulary(NamedTuple):
    source: str
    concepts: pa.Table


def train(
    corpora: Paths,
    *,
    vocab: Mapping[str, Paths],
    dev: StrPath | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Model:
    """Learns a model from annotated PubTator files; `save(folder)` stores it.

    `vocab` gives each type to learn its vocabulary file, or several. `dev` is a corpus that is only scored.
    `progress(stage, done, total)` is called as the work goes on.
    """
    if not (isinstance(vocab, Mapping) and vocab and all(isinstance(name, str) and name for name in vocab)):
        raise UsageError("vocab must give each type its file, as in vocab={'Disease': 'diseases.tsv'}")
    if not isinstance(seed, Integral) or seed < 0:
        raise UsageError(f"the seed is {seed!r}; give a whole number from 0 up")
    read = [Corpus(Path(path).name, read_corpus(path)) for path in _listed(corpora, "corpus")]
    held_out = None if dev is None else Corpus(Path(dev).name, read_corpus(dev))
    vocabularies = {}
    for name, files in vocab.items():
        paths = _listed(files, f"vocabulary for {name}")
        vocabularies[name] = Vocabulary(
            ", ".join(Path(path).name for path in paths), read_vocabularies(paths, name)
        )
    return build_model(read, vocabularies, dev=held_out, seed=int(seed), progress=progress)


def build_model(
    corpora: Sequence[Corpus],
    vocabularies: Mapping[str, Vocabulary],
    *,
    knowledge: pa.Table = NO_KNOWLEDGE,
    dev: Corpus | None = None,
    seed: int = 0,
    settings: Settings = Settings(),  # noqa: B008 (immutable)
    credits: Sequence[str] = (),
    progress: Progress | None = None,
) -> Model:
    concepts = {name: vocabulary.concepts for name, vocabulary in vocabularies.items()}
    if dev:
        _check_held_out(dev, corpora, list(concepts))
    documents = _align(corpora, concepts)
    trainer = Trainer(concepts, knowledge, documents, seed, progress or (lambda *_: None))
    tables = trainer.fit(trainer.build_lattices(settings), settings) | {"knowledge": knowledge}
    tables |= {vocabulary_table(number): table for number, table in enumerate(concepts.values())}
    facts: dict[str, Any] = {
        "types": list(vocabularies),
        "vocabularies": [_describe_vocabulary(name, vocabulary) for name, vocabulary in vocabularies.items()],
        "corpora": [_describe_corpus(corpus, list(vocabularies)) for corpus in corpora],
        "templates": {template.name: template.version for template in TEMPLATES},
        "scope": settings.scope._asdict(),
        "tokeniser": TOKENISER_VERSION,
        "seed": seed,
        "development": None,
        "credits": list(credits),
    }
    if dev:
        texts, ids = [each.text for each in dev.documents], [each.doc_id for each in dev.documents]
        scores = evaluate(dev.documents, Annotator(pack_model(facts, tables)).annotate(texts, ids))
        facts["development"] = {name: levels for name, levels in scores.items() if name in vocabularies}
    return pack_model(facts, tables)


def _listed(paths: Paths, what: str) -> list[StrPath]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not listed:
        raise UsageError(f"no {what} is given; name at least one file")
    return listed


def _count_types(corpus: Corpus) -> Counter[str]:
    return Counter(annotation.type for document in corpus.documents for annotation in document.annotations)


def _align(corpora: Sequence[Corpus], vocabularies: Mapping[str, pa.Table]) -> list[GoldDocument]:
    """A corpus is evidence only about the types that it annotates."""
    types, numbers = list(vocabularies), number_concepts(vocabularies)
    documents: list[GoldDocument] = []
    annotated: set[str] = set()
    for corpus in corpora:
        own = _count_types(corpus)
        if own.keys().isdisjoint(types):
            raise JLinkError(
                f"{corpus.source}: no mention of {' or '.join(types)} "
                f"(it has {', '.join(own) or 'none at all'}); name the types as an annotated corpus does"
            )
        annotated.update(own)
        documents += align_corpus(corpus.documents, types, own, numbers)
    for number, name in enumerate(types):
        mentions = [
            mention for document in documents for mention in document.mentions if mention.type == number
        ]
        if not mentions:
            raise JLinkError(
                f"no corpus has a mention of {name} that is 1 to 10 whole words (they annotate "
                f"{', '.join(sorted(annotated))}); name the types as the corpora do"
            )
        if unknown := sum(mention.lacks_concept for mention in mentions):
            finding = f"{unknown:,} of {len(mentions):,} {name} mentions have an id that the vocabulary lacks"
            if not any(mention.concepts for mention in mentions):
                raise JLinkError(
                    f"{finding}; give the vocabulary that the corpus links to, with the same prefixes"
                )
            logger.warning("%s; they teach recognition only", finding)
    if unused := sorted(annotated.difference(types)):
        logger.warning("No vocabulary is given for %s, so these mentions are not learned", ", ".join(unused))
    return documents


def _check_held_out(dev: Corpus, corpora: Sequence[Corpus], types: list[str]) -> None:
    if _count_types(dev).keys().isdisjoint(types):
        raise JLinkError(
            f"{dev.source}: no mention of {' or '.join(types)}; give an annotated corpus to score on"
        )
    trained_on = {document.doc_id for corpus in corpora for document in corpus.documents}
    if shared := sum(document.doc_id in trained_on for document in dev.documents):
        logger.warning(
            "%s: %d document(s) are also trained on, so its scores are too high", dev.source, shared
        )


def _describe_vocabulary(name: str, vocabulary: Vocabulary) -> dict[str, Any]:
    concepts = vocabulary.concepts
    names = len(concepts) + len(pc.list_flatten(concepts["synonyms"]))
    return {"type": name, "source": vocabulary.source, "concepts": len(concepts), "names": names}


def _describe_corpus(corpus: Corpus, types: list[str]) -> dict[str, Any]:
    mentions = sum(count for name, count in _count_types(corpus).items() if name in types)
    return {"source": corpus.source, "documents": len(corpus.documents), "mentions": mentions}
