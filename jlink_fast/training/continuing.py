"""Training on from a model, without the corpora that it was trained on.

Its own types learn only the names that the new documents correct. New types get an index and weights of their
own. So the model cannot forget: no weight that its other decisions rest on is changed.
"""

import logging
from collections.abc import Mapping, Sequence

from jlink_fast import schema
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.lexicon.counts import COUNTS
from jlink_fast.model import weights
from jlink_fast.model.compiled import read_vocabulary_of
from jlink_fast.model.extension import Vocabulary, extend_model, learned_table, vocabulary_table
from jlink_fast.model.migration import migrated
from jlink_fast.model.settings import read_settings, trained_groups
from jlink_fast.model.store import Model, pack_model, read_model, read_table
from jlink_fast.rules import GENE, VARIANT, Rules
from jlink_fast.training.corpora import Corpus, check_held_out, count_types
from jlink_fast.training.recipe import build_model, describe_corpus, with_scores
from jlink_fast.training.relearning import learn_corrections
from jlink_fast.training.settings import Pruning, Settings, with_limits
from jlink_fast.training.trainer import Progress

logger = logging.getLogger(__name__)

_DEFAULT = "default"
_SCHEMAS = {
    "counts": COUNTS,
    "knowledge": schema.KNOWLEDGE,
    "proposer": weights.PROPOSER,
    "joint": weights.JOINT,
    "calibration": weights.CALIBRATION,
}


def read_start(start: StrPath, vocabularies: Mapping[str, Vocabulary]) -> Model:
    """The model to train on from, with any names that `vocabularies` add to its own types."""
    model = read_model(None if start == _DEFAULT else start)
    kinds, facts = read_settings(model)[1], model.info()
    if untrained := facts["types"][len(facts["trained_types"]) :]:
        raise JLinkError(
            f"{start}: its type {untrained[0]} was added without training; start from the model without it"
        )
    # A name that differs only in case goes to `extend_model` too, which says how the model spells it.
    own = {name: each for name, each in vocabularies.items() if name.lower() in map(str.lower, kinds)}
    for name, vocabulary in vocabularies.items():
        if vocabulary.kind() == VARIANT or (name not in own and vocabulary.kind() == GENE):
            raise UsageError(
                f"{name}: a type of genes or variants cannot be added to a model; train without --start"
            )
    return extend_model(_in_latest_format(model), own, {})


def _in_latest_format(model: Model) -> Model:
    names = [learned_table("calibration", numbers) for numbers in trained_groups(model.info())]
    tables = {name: read_table(model, name, weights.CALIBRATION) for name in names}
    return pack_model(migrated(model.info()), tables, base=model)


def vocabularies_of(model: Model) -> dict[str, Vocabulary]:
    described = enumerate(model.info()["vocabularies"])
    return {each["type"]: Vocabulary(each["source"], read_vocabulary_of(model, n)) for n, each in described}


def train_on(
    model: Model,
    corpora: Sequence[Corpus],
    vocabularies: Mapping[str, Vocabulary],
    dev: Corpus | None,
    seed: int,
    settings: Settings,
    progress: Progress,
) -> Model:
    """`vocabularies` are the model's own, and those of any new types."""
    start = model.info()
    new = {name: each for name, each in vocabularies.items() if name not in start["types"]}
    types = [*start["types"], *new]
    _check_types(corpora, types, list(new))
    if dev:
        check_held_out(dev, corpora, types)
    for numbers in trained_groups(start):
        own = {types[number]: vocabularies[types[number]].concepts for number in numbers}
        if about_them := _about(corpora, list(own)):
            model = learn_corrections(model, numbers, own, about_them, seed, progress)
    if new:
        settings = settings._replace(rules=_widened(read_settings(model)[0], settings.rules))
        later = build_model(_about(corpora, list(new)), new, seed=seed, settings=settings, progress=progress)
        model = _with_later_types(model, later)
    history = {
        "corpora": start["corpora"] + [describe_corpus(corpus, types) for corpus in corpora],
        "development": None,  # the start's scores are no longer this model's
    }
    model = pack_model(model.info() | history, {}, base=model)
    return with_scores(model, dev) if dev else model


def _widened(own: Rules, usual: Rules) -> Rules:
    """A model has one set of rules. They may skip unlikely spans, which training needs as bad examples."""
    limits = usual.scope._asdict() | usual.thresholds._asdict()
    return with_limits(own, {name: limits[name] for name in Pruning._fields})


def _annotated_types(corpus: Corpus) -> list[str]:
    return list(count_types(corpus) if corpus.types is None else corpus.types)


def _check_types(corpora: Sequence[Corpus], types: list[str], new: list[str]) -> None:
    for corpus in corpora:
        if set(_annotated_types(corpus)).isdisjoint(types):
            raise JLinkError(
                f"{corpus.source}: no mention of {' or '.join(types)} "
                f"(it has {', '.join(count_types(corpus)) or 'none at all'}); map its names with --rename, "
                "give a new type its --vocab, or say what it annotates with --annotates"
            )
    found = {name for corpus in corpora for name in count_types(corpus)}
    for name in new:
        if name not in found or not _about(corpora, [name]):
            raise JLinkError(f"no corpus annotates the new type {name}; name it as they do, or use --rename")
    if unused := sorted(found.difference(types)):
        logger.warning("No vocabulary is given for %s, so these mentions are not learned", ", ".join(unused))


def _about(corpora: Sequence[Corpus], types: list[str]) -> list[Corpus]:
    """The corpora that annotate any of these types, without their mentions of others."""
    kept = []
    for corpus in corpora:
        if own := [name for name in _annotated_types(corpus) if name in types]:
            documents = [
                document._replace(
                    annotations=tuple(each for each in document.annotations if each.type in own)
                )
                for document in corpus.documents
            ]
            kept.append(corpus._replace(documents=documents, types=own))
    return kept


def _with_later_types(model: Model, later: Model) -> Model:
    facts, more = model.info(), later.info()
    numbers = range(len(facts["types"]), len(facts["types"]) + len(more["types"]))
    tables = {learned_table(name, numbers): read_table(later, name, own) for name, own in _SCHEMAS.items()}
    tables |= {vocabulary_table(number): read_vocabulary_of(later, n) for n, number in enumerate(numbers)}
    for name in ("types", "trained_types", "default_types", "vocabularies"):
        facts[name] = facts[name] + more[name]
    for name in ("kinds", "templates"):
        facts[name] |= more[name]
    facts["later_types"] = [*facts.get("later_types", []), more["types"]]
    return pack_model(facts, tables, base=model)
