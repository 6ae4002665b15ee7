"""Making a model from corpora and vocabularies, and recording in it what it is made from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from jlink_fast import schema
from jlink_fast.annotator import Annotator
from jlink_fast.evaluation import evaluate
from jlink_fast.model.extension import Vocabulary, vocabulary_table
from jlink_fast.model.store import Model, pack_model
from jlink_fast.rules import as_stored
from jlink_fast.templates import TEMPLATES
from jlink_fast.training.corpora import Corpus, check_held_out, count_types
from jlink_fast.training.settings import Settings, stored_rules
from jlink_fast.training.trainer import Progress, Trainer
from jlink_fast.training.unlabelled import Unlabelled

NO_KNOWLEDGE = schema.KNOWLEDGE.empty_table()
# The kinds of knowledge as users name them, and as they are stored.
KNOWLEDGE_KINDS = {"go": "go", "interactions": "partner", "tissues": "tissue"}


def build_model(
    corpora: Sequence[Corpus],
    vocabularies: Mapping[str, Vocabulary],
    *,
    knowledge: pa.Table = NO_KNOWLEDGE,
    dev: Corpus | None = None,
    seed: int = 0,
    settings: Settings = Settings(),  # noqa: B008 (immutable)
    unlabelled: Unlabelled = Unlabelled(),  # noqa: B008 (immutable)
    default_types: Sequence[str] | None = None,
    credits: Sequence[str] = (),
    progress: Progress | None = None,
) -> Model:
    concepts = {name: vocabulary.concepts for name, vocabulary in vocabularies.items()}
    if dev:
        check_held_out(dev, corpora, list(concepts))
    trainer = Trainer(
        vocabularies, knowledge, corpora, settings.rules, seed, progress or (lambda *_: None), unlabelled
    )
    tables = trainer.fit(trainer.build_lattices(settings), settings)
    tables["knowledge"] = knowledge
    tables |= {vocabulary_table(number): table for number, table in enumerate(concepts.values())}
    kinds = Counter(knowledge["kind"].to_pylist())
    facts: dict[str, Any] = {
        "types": list(vocabularies),
        "trained_types": list(vocabularies),
        "default_types": list(default_types or vocabularies),
        "vocabularies": [vocabulary.describe(name) for name, vocabulary in vocabularies.items()],
        "additions": [],
        "knowledge": {name: kinds[kind] for name, kind in KNOWLEDGE_KINDS.items()},
        "corpora": [describe_corpus(corpus, list(vocabularies)) for corpus in corpora],
        "templates": {each.name: each.version for each in TEMPLATES if each.name in settings.templates},
        "kinds": {name: vocabulary.kind() for name, vocabulary in vocabularies.items()},
        **as_stored(stored_rules(settings)),
        "learner": settings.learner,
        "seed": seed,
        "development": None,
        "credits": list(credits),
    }
    model = pack_model(facts, tables)
    return with_scores(model, dev) if dev else model


def with_scores(model: Model, dev: Corpus) -> Model:
    facts = model.info()
    texts, ids = [each.text for each in dev.documents], [each.doc_id for each in dev.documents]
    scored = [name for name in facts["types"] if name in count_types(dev)]
    scores = evaluate(dev.documents, Annotator(model, scored).annotate(texts, ids))
    return pack_model(facts | {"development": {name: scores[name] for name in scored}}, {}, base=model)


def describe_corpus(corpus: Corpus, types: list[str]) -> dict[str, Any]:
    counts = count_types(corpus)
    annotated = [name for name in types if name in (counts if corpus.types is None else corpus.types)]
    mentions = sum(counts[name] for name in annotated)
    return {
        "source": corpus.source,
        "documents": len(corpus.documents),
        "mentions": mentions,
        "types": annotated,
        "weight": corpus.weight,
    }
