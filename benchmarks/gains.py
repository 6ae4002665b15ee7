"""What each part of the model brings on BC5CDR's development set, and what share of the time it takes."""

import time
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

import jlink_fast
from benchmarks import bc5cdr_model as setup
from benchmarks.bc5cdr import HEADER, f1_scores
from benchmarks.default_model import calibration_error
from benchmarks.report import option_parser, print_table
from benchmarks.speed import PUBMED
from benchmarks.variations import Variations
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.formats.documents.in_memory import slices_of
from jlink_fast.lattice.spans import MAX_ODDS
from jlink_fast.model.engine import Engine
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


def _time_changes(engine: Engine, slices: Sequence[pa.Array]) -> dict[str, float]:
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
        for name in order.permutation(list(engines)).tolist():
            started = time.perf_counter()
            with engines[name].reader.read(texts) as batch:
                engines[name].find_mentions(batch)
            seconds[name] += time.perf_counter() - started
    return {name: seconds[name] / seconds[_WHOLE] - 1 for name in SCOPES}


if __name__ == "__main__":
    main()
