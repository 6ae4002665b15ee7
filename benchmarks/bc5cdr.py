"""Diseases and chemicals on BC5CDR: the J-Link paper's Tables 1 and 2 beside ours."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

import jlink_fast
from benchmarks import bc5cdr_model as setup
from benchmarks.default_model import calibration_error
from benchmarks.matchers import annotate_with, longest_match, names_of, with_mentions
from benchmarks.report import option_parser, percentages, print_table
from benchmarks.variations import Variations
from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.evaluation import Scores
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.model.engine import Engine
from jlink_fast.model.linking import list_candidates
from jlink_fast.templates import JLINK_TEMPLATES
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.recipe import NO_KNOWLEDGE
from jlink_fast.training.settings import PAPER

COLUMNS = [
    (entity_type, level) for entity_type in ("Disease", "Chemical") for level in ("recognition", "linking")
]
HEADER = ["", *(f"{entity_type} {level}" for entity_type, level in COLUMNS)]
PUBLISHED = [
    ["LMB, published", None, 68.3, None, 69.2],
    ["LMB+, published", None, 80.7, None, 81.5],
    ["DNorm, published", 80.7, 80.6, 88.4, 87.3],
    ["TaggerOne, published", 82.6, 83.7, 91.4, 89.5],
    ["J-Link, published", 83.2, 85.9, 88.3, 88.4],
]
# The paper's recognition and linking F1 without each template.
PUBLISHED_ABLATION = {
    None: (80.2, 83.1),
    "dictionary_lookup": (57.9, 67.6),
    "semantic_transformation": (79.5, 82.3),
    "token_length": (76.8, 80.0),
    "token_context": (79.0, 82.6),
    "annotation_prior": (79.2, 81.2),
    "coherence": (80.0, 82.6),
    "abbreviation": (79.9, 83.0),
}
_RESAMPLES = 2000


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--model", type=Path, default=setup.FOLDER, help="reused if it is there")
    parser.add_argument("--table", type=int, choices=(1, 2), help="only this one")
    options = parser.parse_args()
    vocabularies = setup.read_vocabularies(options.data)
    training, development = (read_corpus(options.data / file) for file in (setup.TRAINING, setup.DEVELOPMENT))
    if options.table != 2:
        model = setup.trained(options.data, options.model)
        table_1(model, vocabularies, training + development, read_corpus(options.data / setup.TEST))
    if options.table != 1:
        table_2(vocabularies, training, development)


def table_1(
    model: Path,
    vocabularies: dict[str, pa.Table],
    training: list[AnnotatedDocument],
    test: list[AnnotatedDocument],
) -> None:
    names = with_mentions(names_of(vocabularies), training)
    rows = [
        [name, *f1_scores(jlink_fast.evaluate(test, annotate_with(longest_match(names, cleaned), test)))]
        for name, cleaned in (("LMB", False), ("LMB+", True))
    ]
    paper = Variations([Corpus("BC5CDR", training)], vocabularies, NO_KNOWLEDGE, PAPER)
    preset, annotator = paper.engine(), jlink_fast.load(model)
    rows.append(["The preset", *f1_scores(jlink_fast.evaluate(test, paper.annotate(preset, test)))])
    best = annotator.annotate([each.text for each in test], [each.doc_id for each in test])
    cells = zip(f1_scores(jlink_fast.evaluate(test, best)), _intervals(test, best), strict=True)
    rows.append(
        ["jlink-fast (95% interval)", *(f"{f1:.1f} ({low:.1f}–{high:.1f})" for f1, (low, high) in cells)]
    )
    print_table(f"Table 1: test F1. {setup.CAVEAT}", HEADER, [*rows, *PUBLISHED])
    print(f"\nExpected calibration error: {calibration_error(test, best):.3f}")
    engines = {"The preset": preset, "jlink-fast": annotator._parts[0].engine}
    bounds = [[name, *_retrieval_bound(engine, test)] for name, engine in engines.items()]
    title = "Gold mentions whose concept is among their candidates, from their text alone"
    print_table(title, ["", "Disease", "Chemical"], [*bounds, ["J-Link, published", 90.4, 91.5]])


def table_2(
    vocabularies: dict[str, pa.Table], training: list[AnnotatedDocument], development: list[AnnotatedDocument]
) -> None:
    paper = Variations(
        [Corpus("BC5CDR", training)], {"Disease": vocabularies["Disease"]}, NO_KNOWLEDGE, PAPER
    )

    def row(left_out: str | None) -> list[object]:
        engine = paper.engine(each.name for each in JLINK_TEMPLATES if each.name != left_out)
        scores = jlink_fast.evaluate(development, paper.annotate(engine, development))["Disease"]
        own = (*percentages(scores["recognition"]), *percentages(scores["linking"]))
        return [f"No {left_out}" if left_out else "All", *own, *PUBLISHED_ABLATION[left_out]]

    header = [
        "Templates",
        "Recognition P",
        "R",
        "F1",
        "Linking P",
        "R",
        "F1",
        "Paper's recognition",
        "Paper's linking",
    ]
    print_table(
        "Table 2: the preset on the development set's diseases", header, [*map(row, PUBLISHED_ABLATION)]
    )


def f1_scores(scores: Scores) -> list[float]:
    return [100 * scores[entity_type][level]["f1"] for entity_type, level in COLUMNS]


def _intervals(gold: Sequence[AnnotatedDocument], predicted: pa.Table) -> np.ndarray:
    """By resampling documents."""
    rows_of = {document.doc_id: [] for document in gold}
    for row in predicted.to_pylist():
        rows_of[row["doc_id"]].append((row["start_char"], row["end_char"], row["type"], (row["concept_id"],)))
    counts = np.zeros((len(gold), len(COLUMNS), 2))  # twice the right ones; the gold and the found ones
    for number, document in enumerate(gold):
        for column, (entity_type, level) in enumerate(COLUMNS):
            expected, found = (
                {
                    item
                    for *span, kind, ids in side
                    if kind == entity_type
                    for item in (ids if level == "linking" else [tuple(span)])
                    if item
                }
                for side in (document.annotations, rows_of[document.doc_id])
            )
            counts[number, column] = 2 * len(expected & found), len(expected) + len(found)
    sums = counts[np.random.default_rng(0).integers(len(gold), size=(_RESAMPLES, len(gold)))].sum(axis=1)
    return np.percentile(100 * sums[..., 0] / sums[..., 1], [2.5, 97.5], axis=0).T


def _retrieval_bound(engine: Engine, gold: Sequence[AnnotatedDocument]) -> list[float]:
    bounds, ids = [], engine.index.concepts["concept_id"].to_pylist()
    for number, entity_type in enumerate(setup.VOCABULARIES):
        mentions = [
            (each.text[a:b], own)
            for each in gold
            for a, b, kind, own in each.annotations
            if kind == entity_type and own
        ]
        with engine.reader.read(pa.array([text for text, _ in mentions])) as batch:
            spans, options, *_ = list_candidates(engine, engine.text_of(batch), np.array([number]))
        pairs = zip(spans["document"][options["span"]].tolist(), options["concept"].tolist(), strict=True)
        reached = {name for name, concept in pairs if concept >= 0 and ids[concept] in mentions[name][1]}
        bounds.append(100 * len(reached) / len(mentions))
    return bounds


if __name__ == "__main__":
    main()
