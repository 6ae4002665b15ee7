"""Recognition and linking scores, counted as BioCreative V's official scorer counts them."""

import logging
import os
from collections.abc import Iterable

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.errors import JLinkError
from jlink_fast.evaluation.counts import score_sets
from jlink_fast.evaluation.mentions import Mention, mentions_of_documents, mentions_of_table
from jlink_fast.formats.files import StrPath, display_name
from jlink_fast.formats.predictions import read_predictions
from jlink_fast.formats.pubtator import read_corpus

logger = logging.getLogger(__name__)

Scores = dict[str, dict[str, dict[str, int | float]]]


def evaluate(
    gold: StrPath | Iterable[AnnotatedDocument], predicted: StrPath | pa.Table | Iterable[AnnotatedDocument]
) -> Scores:
    """Scores predictions for each type that `gold` annotates.

    `gold` is a PubTator file. `predicted` is a table of mentions, or a PubTator, Parquet, JSON Lines or TSV
    file. The result is `{type: {"recognition": scores, "linking": scores}}`, with the scores `tp`, `fp`,
    `fn`, `precision`, `recall` and `f1`. Recognition compares exact spans, and linking compares each
    document's set of concepts. Documents and types that `gold` lacks are left out, with a warning.
    """
    gold_name, predicted_name = "the gold corpus", "the predictions"
    if isinstance(gold, str | os.PathLike):
        gold_name, gold = display_name(gold), read_corpus(gold)
    if isinstance(predicted, str | os.PathLike):
        predicted_name, predicted = display_name(predicted), read_predictions(predicted)

    gold = list(gold)
    expected = mentions_of_documents(gold)
    if not expected:
        raise JLinkError(f"{gold_name}: no annotations to score against; give the annotated corpus first")
    if isinstance(predicted, pa.Table):
        found = mentions_of_table(predicted, predicted_name)
        predicted_ids = {mention.doc_id for mention in found}
    else:
        documents = list(predicted)
        found = mentions_of_documents(documents)
        predicted_ids = {document.doc_id for document in documents}

    texts = {document.doc_id: document.text for document in gold}
    _check_documents(predicted_ids, set(texts), predicted_name, gold_name)
    found = [mention for mention in found if mention.doc_id in texts]
    _check_texts(found, texts, predicted_name)
    types = sorted({mention.type for mention in expected})
    _check_types({mention.type for mention in found}, types, predicted_name, gold_name)
    return {
        kind: {
            "recognition": score_sets(_spans(expected, kind), _spans(found, kind)),
            "linking": score_sets(_concepts(expected, kind), _concepts(found, kind)),
        }
        for kind in types
    }


def _spans(mentions: list[Mention], kind: str) -> set[tuple[str, int, int]]:
    return {(each.doc_id, each.start_char, each.end_char) for each in mentions if each.type == kind}


def _concepts(mentions: list[Mention], kind: str) -> set[tuple[str, str]]:
    return {(each.doc_id, concept) for each in mentions if each.type == kind for concept in each.concept_ids}


def _check_documents(predicted_ids: set[str], gold_ids: set[str], name: str, gold_name: str) -> None:
    unknown = predicted_ids - gold_ids
    if unknown and unknown == predicted_ids:
        raise JLinkError(
            f"{name}: none of its documents (such as {min(unknown)}) is in {gold_name}; "
            "annotate the gold file itself, and keep its ids"
        )
    if unknown:
        logger.warning("%s: %d document(s) that %s lacks are not scored", name, len(unknown), gold_name)


def _check_types(predicted_types: set[str], gold_types: list[str], name: str, gold_name: str) -> None:
    unknown = sorted(predicted_types.difference(gold_types))
    if unknown and len(unknown) == len(predicted_types):
        raise JLinkError(
            f"{name}: none of its types ({', '.join(unknown)}) is in {gold_name} ({', '.join(gold_types)}); "
            "give the types the same names"
        )
    if unknown:
        logger.warning("%s: no %s annotations, so these are not scored", gold_name, " or ".join(unknown))


def _check_texts(found: list[Mention], texts: dict[str, str], name: str) -> None:
    """Offsets into another rendering of an abstract would lower recognition with no visible cause."""
    shifted = [
        mention
        for mention in found
        if texts[mention.doc_id][mention.start_char : mention.end_char].split() != mention.text.split()
    ]
    if shifted:
        logger.warning(
            "%s: %d mention(s), the first in document %s, differ from the gold text at their offsets; "
            "annotate the gold file itself",
            name,
            len(shifted),
            shifted[0].doc_id,
        )
