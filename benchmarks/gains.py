"""What each part of the model brings on BC5CDR's development set."""

import jlink_fast
from benchmarks import bc5cdr_model as setup
from benchmarks.bc5cdr import HEADER, f1_scores
from benchmarks.default_model import calibration_error
from benchmarks.report import option_parser, print_table
from benchmarks.variations import Variations
from jlink_fast.formats.corpora.reading import read_corpus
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

    rows = {
        "All": scores(models.engine()),
        "One run of the learner": scores(models.engine(runs=1, feature_share=1.0, epochs=8)),
    }
    for name in (*TEMPLATES, "balance"):
        rows[f"No {name}"] = scores(models.engine(each for each in Settings().templates if each != name))
    for name, scope in SCOPES.items():
        models.rebuild_lattices(scope)
        rows[name] = scores(models.engine())

    print_table(
        "Development F1, trained on the training set",
        [*HEADER, "Calibration error"],
        [[name, *row] for name, row in rows.items()],
    )


if __name__ == "__main__":
    main()
