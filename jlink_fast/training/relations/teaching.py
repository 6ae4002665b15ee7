"""Adding relations to a model, from the corpora that have them."""

from collections.abc import Mapping, Sequence

import numpy as np

from jlink_fast import rules
from jlink_fast.annotator import Annotator, visit_batches
from jlink_fast.evaluation import evaluate
from jlink_fast.formats.documents.in_memory import batches_of_texts
from jlink_fast.model.compiled import start_engines
from jlink_fast.model.settings import read_settings
from jlink_fast.model.store import Model, pack_model
from jlink_fast.relations import items
from jlink_fast.relations.cues import default_cues, index_cues
from jlink_fast.relations.hierarchy import Hierarchy
from jlink_fast.relations.scoring import Calibration, kind_probabilities, logistic
from jlink_fast.relations.stage import Reader
from jlink_fast.relations.stored import Learned, cue_table, has_relations, read_learned, with_relations
from jlink_fast.relations.weights import RELATED, WIDTH
from jlink_fast.text.batch import Batch
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.relations.examples import UNRELATED, Examples, join_examples, list_examples
from jlink_fast.training.relations.learner import Learner, Schedule

_FOLDS = 3
_MIN_RELATIONS_TO_CALIBRATE = 200
# A plain type's name tells its class.
_CLASS_WORDS = {"disease": items.DISEASE, "chemical": items.CHEMICAL, "drug": items.CHEMICAL}
_CLASS_OF_KIND = {rules.GENE: items.GENE, rules.VARIANT: items.VARIANT}


def learn_relations(
    model: Model,
    corpora: Sequence[Corpus],
    seed: int = 0,
    *,
    dev: Corpus | None = None,
    alike: int = 1,
    afresh: bool = False,
) -> Model:
    """The first corpus that relates two classes sets their guidelines. The very first calibrates scores.

    So many of the first corpora are `alike` in their guidelines. A model that has relations goes on from
    its weights, unless it starts `afresh`.
    """
    start = read_learned(model) if has_relations(model) and not afresh else None
    classes, cues = _classes_of(read_settings(model)[1]), cue_table(model) if start else default_cues()
    reader = Reader(classes, index_cues(cues), Hierarchy(start_engines(model)[0].index.dictionary))
    examples = _examples(Annotator(model, model.info()["types"]), reader, corpora)
    if (examples.kinds == UNRELATED).all():
        return model
    sizes = [len(corpus.documents) for corpus in corpora]
    owners = np.repeat(np.arange(len(corpora)), sizes)[examples.documents]
    learner = Learner(
        examples,
        np.maximum(owners - alike + 1, 0),
        np.array([each.weight for each in corpora])[owners],
        Schedule(),
        start,
    )
    calibration = start.calibration if start else _calibrate(learner, examples, owners == 0, seed)
    rows = learner.fit(np.ones(len(owners), np.bool_), seed)
    described = (model.info()["relations"]["corpora"] if start else []) + [
        {
            "source": each.source,
            "documents": len(each.documents),
            "relations": sum(len(own.relations) for own in each.documents),
        }
        for each in corpora
    ]
    model = with_relations(
        model, Learned(classes, learner.is_possible, calibration, learner.keys, rows), cues, described
    )
    return _with_scores(model, dev) if dev and any(each.relations for each in dev.documents) else model


def _with_scores(model: Model, dev: Corpus) -> Model:
    found = Annotator(model).relations([(each.doc_id, each.text) for each in dev.documents])
    scores = model.info()["development"] | evaluate(dev.documents, found)
    return pack_model(model.info() | {"development": scores}, {}, base=model)


def _classes_of(kinds: Mapping[str, str]) -> dict[str, int]:
    named = {name: own for name in kinds for word, own in _CLASS_WORDS.items() if word in name.lower()}
    return named | {name: _CLASS_OF_KIND[kind] for name, kind in kinds.items() if kind in _CLASS_OF_KIND}


def _examples(annotator: Annotator, reader: Reader, corpora: Sequence[Corpus]) -> Examples:
    documents = [document for corpus in corpora for document in corpus.documents]
    parts, firsts = [], [0]

    def visit(batch: Batch) -> None:
        analysis, rows = reader.read(batch)
        firsts.append(firsts[-1] + len(batch.documents))
        parts.append(list_examples(analysis, batch.mentions.take(rows), documents[firsts[-2] : firsts[-1]]))

    visit_batches(annotator, batches_of_texts([each.text for each in documents], None), visit)
    return join_examples(parts, firsts)


def _calibrate(learner: Learner, examples: Examples, is_judged: np.ndarray, seed: int) -> Calibration:
    """The likeliest slopes and shift on a grid, for pairs whose documents were left out of training."""
    is_judged = is_judged & learner.is_judged
    kinds, pooled = examples.kinds[is_judged], np.zeros((len(is_judged), WIDTH))
    is_related = kinds != UNRELATED
    if is_related.sum() < _MIN_RELATIONS_TO_CALIBRATE:
        return Calibration()
    for fold in range(_FOLDS):
        is_out = is_judged & (examples.documents % _FOLDS == fold)
        pooled[is_out] = learner.pooled(learner.fit(~is_out, seed), np.flatnonzero(is_out))
    pooled, is_possible = pooled[is_judged], learner.is_possible[examples.classes[is_judged]]

    def fit_of_pairs(line: tuple[float, float]) -> float:
        return np.log(logistic(np.where(is_related, 1, -1) * (line[0] * pooled[:, RELATED] + line[1]))).sum()

    def fit_of_kinds(slope: float) -> float:
        shares = kind_probabilities(slope * pooled[is_related], is_possible[is_related])
        return np.log(shares[np.arange(len(shares)), kinds[is_related]]).sum()

    slopes = np.linspace(0.4, 2, 33).tolist()
    line = max(((slope, shift) for slope in slopes for shift in np.linspace(-1, 1, 41)), key=fit_of_pairs)
    return Calibration(*line, kind_slope=max(slopes, key=fit_of_kinds))
