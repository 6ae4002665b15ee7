"""What each part of the model brings on BC5CDR's development set, and what share of the time it takes."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from importlib import import_module

import numpy as np

import jlink_fast
from benchmarks import bc5cdr_model as setup
from benchmarks.bc5cdr import HEADER, f1_scores
from benchmarks.default_model import calibration_error
from benchmarks.report import option_parser, print_table
from benchmarks.speed import PUBMED
from benchmarks.variations import Variations
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.formats.documents.in_memory import slices_of
from jlink_fast.lattice.options import UNLINKED
from jlink_fast.lattice.spans import MAX_ODDS
from jlink_fast.model.engine import Engine
from jlink_fast.model.grounding import scene_of
from jlink_fast.runtime.jit import helper, kernel
from jlink_fast.templates import gene_match, nil_evidence, species
from jlink_fast.templates.features import close, score
from jlink_fast.templates.scene import prefetch_option, prefetch_span
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.recipe import NO_KNOWLEDGE
from jlink_fast.training.settings import RULES, Settings

SCOPES = {
    "No approximate retrieval": RULES.scope._replace(min_retrieval_odds=MAX_ODDS + 1),
    "No splitting, lists or parents": RULES.scope._replace(finds_more=False),
    "Spans down to 1%": RULES.scope._replace(min_probability=0.01),
}
TEMPLATES = (
    "annotation_prior",
    "concept_match",
    "token_context",
    "span_edges",
    "abbreviation",
    "semantic_transformation",
)
_TIMED_BATCHES = 6
_WHOLE = "All"


def main() -> None:
    data = option_parser(__doc__).parse_args().data
    training, development = (read_corpus(data / file) for file in (setup.TRAINING, setup.DEVELOPMENT))
    models = Variations([Corpus("BC5CDR", training)], setup.read_vocabularies(data), NO_KNOWLEDGE, Settings())

    def scores(engine: Engine) -> list[object]:
        found = models.annotate(engine, development)
        return [
            *f1_scores(jlink_fast.evaluate(development, found)),
            f"{calibration_error(development, found):.3f}",
        ]

    whole = models.engine()
    rows = {
        _WHOLE: scores(whole),
        "One run of the learner": scores(models.engine(runs=1, feature_share=1.0, epochs=8)),
    }
    for name in (*TEMPLATES, "balance"):
        rows[f"No {name}"] = scores(models.engine(each for each in Settings().templates if each != name))
    for name, scope in SCOPES.items():
        models.rebuild_lattices(scope)
        rows[name] = scores(models.engine())
    rows |= {f"No {name}": [None] * len(HEADER) for name in _GENE_TEMPLATES}

    batches = [batch for batch, _ in zip(jlink_fast.read(data / PUBMED), range(_TIMED_BATCHES), strict=False)]
    slices = [batch["text"][first:end] for batch in batches for first, end in slices_of(batch)]
    changes = [_time_changes(engine, slices) for engine in (whole, jlink_fast.load()._parts[0].engine)]
    print_table(
        "Development F1, trained on the training set; and the change in the time to annotate",
        [*HEADER, "Calibration error", "Time", "The default model's"],
        [
            [name, *row, *(f"{own[name]:+.0%}" if name in own else None for own in changes)]
            for name, row in rows.items()
        ],
    )


@helper
def _nothing(*_):
    pass


@helper
def _describe_unlinked(sink, owner, scene, span, option):
    if option.way == UNLINKED:
        nil_evidence.describe_unlinked(sink, owner, scene, span)


_GENE_TEMPLATES = {
    "species": species.describe_option,
    "gene_match": gene_match.describe_option,
    "nil_evidence": _describe_unlinked,
}


def _grounding(of_span: Callable, of_option: Callable, only_genes: bool) -> Callable:
    """A kernel for one template alone. Spans and options both count as owners."""

    def describe(scene, sink):
        for owner, span in enumerate(scene.spans):
            prefetch_span(scene, owner)
            of_span(sink, owner, scene, span)
            close(sink, owner)
        for owner, option in enumerate(scene.options):
            prefetch_option(scene, owner)
            span = scene.spans[option.span]
            if scene.dictionary.types[span.type].is_gene or not only_genes:
                of_option(sink, owner, scene, span, option)
            close(sink, owner)

    compiled = kernel(describe)
    compiled._cache.disable()
    return compiled


def _time_changes(engine: Engine, slices: Sequence[tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    """A scope is timed whole. A template's features are made and weighed alone, less an empty template's."""
    kernels = {"": _grounding(_nothing, _nothing, False)}
    for name in TEMPLATES:
        module = import_module(f"jlink_fast.templates.{name}")
        parts = (getattr(module, part, _nothing) for part in ("describe_span", "describe_option"))
        kernels[name] = _grounding(*parts, False)
    if len(engine.index.dictionary.taxa) > 1:
        kernels |= {name: _grounding(_nothing, own, True) for name, own in _GENE_TEMPLATES.items()}
    engines = {
        name: Engine(
            engine.grounds._replace(rules=engine.grounds.rules._replace(scope=scope)), engine.parameters
        )
        for name, scope in ({_WHOLE: engine.grounds.rules.scope} | SCOPES).items()
    }
    seconds, order = Counter(), np.random.default_rng(0)
    for number, texts in enumerate(slices):
        if number == 1:  # the first has compiled the kernels
            seconds.clear()
        with engine.reader.read(texts) as batch:
            text, lattice = engine.text_of(batch), engine.solve(batch).lattice
            scene, types = (
                scene_of(text, engine.grounds, lattice),
                lattice.spans["type"][lattice.options["span"]],
            )
            for name in order.permutation([*kernels, *engines]).tolist():
                started = time.perf_counter()
                if name in engines:
                    with engines[name].reader.read(texts) as own:
                        engines[name].find_mentions(own)
                else:
                    score(kernels[name], engine.parameters.joint, types, scene)
                seconds[name] += time.perf_counter() - started
    changes = {name: seconds[name] - seconds[_WHOLE] for name in SCOPES}
    changes |= {f"No {name}": seconds[""] - seconds[name] for name in kernels if name}
    return {name: change / seconds[_WHOLE] for name, change in changes.items()}


if __name__ == "__main__":
    main()
