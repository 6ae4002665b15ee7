"""The default model's recipe, scored on development sets whose abstracts it leaves out of training."""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import jlink_fast
from benchmarks import ordinary_text
from benchmarks.report import option_parser, percentages, print_table
from jlink_fast.annotator import Annotator
from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.model.compiled import read_vocabulary_of
from jlink_fast.model.store import Model, read_model
from recipes import corpora, more_corpora
from recipes.broad_text import read_broad_text
from recipes.default_model import add_source_options, read_vocabularies, train_default_model
from recipes.mixture import read_mixture
from recipes.unlabelled import read_recent, read_unlabelled, share_of

_BINS = 10
LEARNED_SHARES = 4
# MeSH's enzymes, proteins, nucleic acids, biological factors and uses, which are genes or no mentions to us.
_NO_SUBSTANCES = "D08", "D12.776", "D12.644", "D13.444", "D23", "D27"
_SUBSTITUTION = re.compile(r"HGVS:(p\.\D\d+\D|c\..+>.+)")
_TYPE_OF_LABEL = {
    "DiseaseOrPhenotypicFeature": "Disease",
    "ChemicalEntity": "Chemical",
    "GeneOrGeneProduct": "Gene",
    "OrganismTaxon": "Species",
    "SequenceVariant": "Variant",
}


def main() -> None:
    parser = option_parser(__doc__)
    add_source_options(parser)
    parser.add_argument("--model", type=Path, default="build/held-out-model", help="reused if it is there")
    parser.add_argument("--half", type=int, choices=(0, 1), default=0, help="of NLM-Chem's articles to score")
    options = parser.parse_args()
    bc8 = [with_our_labels(each) for each in read_corpus(options.data / "biored/BC8_even.PubTator")]
    passages = more_corpora.pubtator(options.data / "nlm_chem/NLMchem_even.PubTator")
    articles = set(sorted({each.doc_id for each in passages})[options.half :: 2])
    if not options.model.exists():
        build_without(articles | {each.doc_id for each in bc8}, options).save(options.model)
    model = read_model(options.model)
    rows = [
        *score("BC8", bc8, model, model.info()["types"]),
        *score(
            "NLM-Chem",
            join_passages([each for each in passages if each.doc_id in articles]),
            model,
            ["Chemical"],
        ),
    ]
    print_table(
        "Development sets", ["", "", "Recognition F1", "Linking P", "R", "F1", "Calibration error"], rows
    )
    report_substitutions(bc8, model)
    report_ordinary_text(model, options.downloads)


def build_without(pmids: set[str], options: argparse.Namespace) -> Model:
    vocabularies, knowledge = read_vocabularies(options.data, options.downloads, options.vocabularies)
    inputs = options.data, options.downloads, pmids | corpora.held_out_pmids(options.data)
    texts = read_unlabelled(*inputs, LEARNED_SHARES), read_broad_text(*inputs)
    return train_default_model(read_mixture(options.data, pmids), vocabularies, knowledge, *texts)


def with_our_labels(document: AnnotatedDocument) -> AnnotatedDocument:
    """The gold ids stay as they are: a family keeps its members', and a retired id is not mapped."""
    mentions = [each._replace(type=_TYPE_OF_LABEL.get(each.type, each.type)) for each in document.annotations]
    return document._replace(annotations=tuple(mentions))


def join_passages(passages: Sequence[AnnotatedDocument]) -> list[AnnotatedDocument]:
    """One document for each article, so that its definitions hold throughout."""
    articles: dict[str, AnnotatedDocument] = {}
    for passage in passages:
        article = articles.get(passage.doc_id, AnnotatedDocument(passage.doc_id, "", ()))
        shift = len(article.text)
        moved = (
            each._replace(start_char=each.start_char + shift, end_char=each.end_char + shift)
            for each in passage.annotations
        )
        articles[passage.doc_id] = article._replace(
            text=f"{article.text}{passage.text}\n", annotations=(*article.annotations, *moved)
        )
    return list(articles.values())


def score(
    source: str, gold: Sequence[AnnotatedDocument], model: Model, types: list[str]
) -> list[list[object]]:
    annotator = Annotator(model, model.info()["types"])
    predicted = annotator.annotate([each.text for each in gold], [each.doc_id for each in gold])
    scores, rows = jlink_fast.evaluate(gold, predicted), list[list[object]]()
    for name in types:
        own = predicted.filter(pc.equal(predicted["type"].cast(pa.string()), name))
        # The gold spells variants its own way, and lists far more cell lines than the model does.
        by_span = name in ("Variant", "CellLine")
        linking = [None] * 3 if by_span else percentages(scores[name]["linking"])
        error = calibration_error(gold, own, by_span=by_span)
        rows.append([source, name, 100 * scores[name]["recognition"]["f1"], *linking, f"{error:.3f}"])
    return rows


def report_substitutions(gold: Sequence[AnnotatedDocument], model: Model) -> None:
    """Of the gold substitutions of protein or coding DNA that are found, how many get the same change."""
    changes = {
        (document.doc_id, mention.start_char, mention.end_char): concept
        for document in gold
        for mention in document.annotations
        for concept in mention.concept_ids
        if _SUBSTITUTION.fullmatch(concept)
    }
    rows = Annotator(model, ["Variant"]).annotate(
        [each.text for each in gold], [each.doc_id for each in gold]
    )
    ours = {
        (row["doc_id"], row["start_char"], row["end_char"]): row["concept_id"] for row in rows.to_pylist()
    }
    pairs = [(ours[span], change) for span, change in changes.items() if span in ours]
    same, without_id = sum(own == change for own, change in pairs), sum(own is None for own, _ in pairs)
    counts = [len(changes), len(pairs), 100 * same / len(pairs), 100 * without_id / len(pairs)]
    print_table("BC8's substitutions", ["Gold", "Found", "The same change, %", "No id, %"], [counts])


def report_ordinary_text(model: Model, downloads: Path) -> None:
    annotator = Annotator(model, model.info()["types"])
    fresh = [own for pmid, own in read_recent(downloads).items() if share_of(pmid) >= LEARNED_SHARES]
    indexed, texts = (
        Counter(heading for each in fresh for heading in each.headings),
        [each.text for each in fresh],
    )
    rows: list[list[object]] = []
    for name in ("Disease", "Chemical"):
        concepts = read_vocabulary_of(model, model.info()["types"].index(name)).to_pydict()
        records = zip(concepts["concept_id"], concepts["name"], concepts["tree_numbers"], strict=True)
        pairs = [
            (own, text)
            for own, text, trees in records
            if trees and not any(tree.startswith(_NO_SUBSTANCES) for tree in trees)
        ]
        # MeSH inverts names with a comma, as no sentence does.
        headings = [(own, text) for own, text in pairs if indexed[own] and "," not in text]
        share = ordinary_text.share_of_headings_found(annotator, headings)
        rows.append([f"{name} headings found, of {len(headings)}", 100 * share])
    fates = ordinary_text.fates_of_definitions(annotator, texts)
    rows += [[f"Definitions {fate}", 100 * fates[fate] / fates.total()] for fate in ("kept", "overridden")]
    linked, found = ordinary_text.shares_with_genes(annotator, texts)
    rows += [["Non-molecular abstracts with a linked gene", 100 * linked], ["With any gene", 100 * found]]
    print_table(f"{len(texts)} abstracts that the model has not seen", ["", "%"], rows)


def calibration_error(
    gold: Sequence[AnnotatedDocument], predicted: pa.Table, *, by_span: bool = False
) -> float:
    """The mean gap between score and precision, over ten bins. A row is right in span, type and concept."""
    names = ["doc_id", "start_char", "end_char", "type", *([] if by_span else ["concept_id"])]
    right = {
        (document.doc_id, *mention[:3], concept)[: len(names)]
        for document in gold
        for mention in document.annotations
        for concept in mention.concept_ids or [None]
    }
    # The corpora have no ids for families, so those rows cannot be judged.
    predicted = predicted.filter(pc.invert(pc.starts_with(predicted["concept_id"], "FPLX:").fill_null(False)))
    is_right = np.array(
        [row in right for row in zip(*predicted.select(names).to_pydict().values(), strict=True)]
    )
    scores = predicted["score"].to_numpy()
    return float(
        np.abs(np.bincount((scores * _BINS).astype(int).clip(0, _BINS - 1), scores - is_right)).sum()
        / len(scores)
    )


if __name__ == "__main__":
    main()
