"""Relations from raw text, on the development sets, which the model must have been built without.

python -m benchmarks.relations MODEL
"""

import time
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pyarrow as pa

import jlink_fast
from benchmarks.report import option_parser, percentages, print_table
from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.formats.corpora.relations import ASSOCIATE, NEGATIVE, POSITIVE, kind_of
from jlink_fast.lexicon.readers.gene_ids import FAMILY_PREFIX
from recipes import relation_corpora

_BANDS = (0, 0.3, 0.5, 0.7, 0.85, 1)
_TYPES = ["Disease", "Chemical", "Gene"]


def found_in(annotator: Any, documents: Sequence[AnnotatedDocument]) -> pa.Table:
    return annotator.relations([(each.doc_id, each.text) for each in documents])


def without_variants(document: AnnotatedDocument) -> AnnotatedDocument:
    """The corpus spells variants' ids in its own way."""
    variants = {own for each in document.annotations if "Variant" in each.type for own in each.concept_ids}
    known = {own for each in document.annotations for own in each.concept_ids} - variants
    kept = (each for each in document.relations if {each.subject_id, each.object_id} <= known)
    return document._replace(relations=tuple(kept))


def report_bc8(annotator: Any, documents: Sequence[AnnotatedDocument]) -> None:
    found = found_in(annotator, documents)
    scores = jlink_fast.evaluate(documents, found)["Relation"]
    rows = ([level, *percentages(own)] for level, own in scores.items())
    print_table("BC8", ["Level", "Precision", "Recall", "F1"], rows)
    listed = {
        (each.doc_id, frozenset((own.subject_id, own.object_id))): own
        for each in documents
        for own in each.relations
    }
    rights, opposites, directions = [], [], []
    for row in found.to_pylist():
        if FAMILY_PREFIX in row["subject_id"] + row["object_id"]:  # the corpus has its members' ids
            continue
        gold, kind = (
            listed.get((row["doc_id"], frozenset((row["subject_id"], row["object_id"])))),
            kind_of(row["relation"]),
        )
        rights.append((row["score"], gold is not None and kind in (ASSOCIATE, kind_of(gold.label))))
        if gold and kind in (POSITIVE, NEGATIVE):
            opposites.append(kind_of(gold.label) == POSITIVE + NEGATIVE - kind)
        if gold and gold.is_directed and row["object_type"] != "Disease":
            directions.append(gold.subject_id == row["subject_id"])
    shares = {"Opposite sign": opposites, "Right direction, without a disease": directions}
    print_table(
        "Of the right pairs",
        ["", "Rows", "%"],
        ([name, len(own), _percent(own)] for name, own in shares.items()),
    )
    bands = {
        (low, high): [each for each in rights if low < each[0] <= high] for low, high in pairwise(_BANDS)
    }
    rows = (
        [f"{low} to {high}", len(own), *map(_percent, zip(*own, strict=True))]
        for (low, high), own in bands.items()
    )
    print_table("Calibration", ["Score", "Rows", "Mean score, %", "Right, %"], rows)


def report_effects(annotator: Any, documents: Sequence[AnnotatedDocument]) -> None:
    found, rows = found_in(annotator, documents), []
    for label in ("treat", "cause"):
        gold = [
            each._replace(relations=tuple(own for own in each.relations if own.label == label))
            for each in documents
        ]
        own_rows = found.filter(pa.array([each == label for each in found["relation"].to_pylist()]))
        rows.append([label, *percentages(jlink_fast.evaluate(gold, own_rows)["Relation"]["pairs"])])
    print_table("ChemDisGene", ["Relation", "Precision", "Recall", "F1"], rows)


def report_rates(annotator: Any, documents: pa.Table) -> None:
    seconds = {"annotate": [], "relations": []}
    for _ in range(5):
        for name, own in seconds.items():
            started = time.process_time()
            getattr(annotator, name)(documents)
            own.append(time.process_time() - started)
    rows = ([name, round(len(documents) / min(own))] for name, own in seconds.items())
    print_table("One thread", ["Method", "Citations a second of CPU"], rows)


def _percent(values: Sequence[float]) -> float:
    return 100 * sum(values) / len(values)


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("model")
    options = parser.parse_args()
    annotator = jlink_fast.load(options.model, types=_TYPES)
    report_bc8(annotator, list(map(without_variants, relation_corpora.bc8(options.data))))
    report_effects(annotator, relation_corpora.chemdisgene(options.data))
    citations = pa.Table.from_batches(jlink_fast.read(options.data / "pubmed/pubmed21n1298.xml.gz"))
    report_rates(jlink_fast.load(options.model), citations)


if __name__ == "__main__":
    main()
