"""Misses, false alarms and wrong links, in context."""

from collections.abc import Iterator

import pyarrow as pa

from jlink_fast.evaluation.mentions import Mention
from jlink_fast.evaluation.sides import Side

MISTAKES = pa.schema(
    [
        ("doc_id", pa.string()),
        ("start_char", pa.int32()),  # null for a gene list's misses, as is the end
        ("end_char", pa.int32()),
        ("text", pa.string()),
        ("type", pa.string()),
        ("error", pa.string()),
        ("gold_ids", pa.list_(pa.string())),
        ("predicted_ids", pa.list_(pa.string())),
        ("before", pa.string()),
        ("after", pa.string()),
    ]
)
_CONTEXT_CHARACTERS = 40

# A mention, what is wrong with it, its gold ids and its predicted ones.
_Mistake = tuple[Mention, str, list[str], list[str]]


def list_mistakes(gold: Side, predicted: Side) -> pa.Table:
    """In the gold side's order of documents, then by position."""
    texts = predicted.texts | gold.texts
    doc_ids = dict.fromkeys([*gold.texts, *(each.doc_id for each in gold.mentions + predicted.mentions)])
    position = {doc_id: number for number, doc_id in enumerate(doc_ids)}
    compare = _against_list if gold.is_gene_list else _against_spans
    mistakes = sorted(
        compare(gold.mentions, predicted.mentions), key=lambda each: (position[each[0].doc_id], each[0][1:])
    )
    rows = []
    for (doc_id, start, end, text, entity_type, _), *finding in mistakes:
        document = texts.get(doc_id, "") if end else ""
        context = (
            document[max(start - _CONTEXT_CHARACTERS, 0) : start],
            document[end : end + _CONTEXT_CHARACTERS],
        )
        row = (doc_id, *((start, end) if end else (None, None)), text, entity_type, *finding, *context)
        rows.append(dict(zip(MISTAKES.names, row, strict=True)))
    return pa.Table.from_pylist(rows, MISTAKES)


def _against_spans(expected: list[Mention], found: list[Mention]) -> Iterator[_Mistake]:
    gold, predicted = _by_span(expected), _by_span(found)
    for span, mention in gold.items():
        if span not in predicted:
            yield mention, "miss", list(mention.concept_ids), []
        elif mention.concept_ids != predicted[span].concept_ids:
            yield mention, "wrong link", list(mention.concept_ids), list(predicted[span].concept_ids)
    for span, mention in predicted.items():
        if span not in gold:
            yield mention, "false alarm", [], list(mention.concept_ids)


def _against_list(expected: list[Mention], found: list[Mention]) -> Iterator[_Mistake]:
    gold, predicted = _first_mentions(expected), _first_mentions(found)
    yield from ((mention, "miss", [key[1]], []) for key, mention in gold.items() if key not in predicted)
    yield from (
        (mention, "false alarm", [], [key[1]]) for key, mention in predicted.items() if key not in gold
    )


def _by_span(mentions: list[Mention]) -> dict[tuple[str, int, int, str], Mention]:
    """One mention for each span and type, with all its ids, sorted."""
    spans: dict[tuple[str, int, int, str], Mention] = {}
    for mention in mentions:
        span = (mention.doc_id, mention.start_char, mention.end_char, mention.type)
        ids = {*mention.concept_ids, *spans.get(span, mention).concept_ids}
        spans[span] = mention._replace(concept_ids=tuple(sorted(ids)))
    return spans


def _first_mentions(mentions: list[Mention]) -> dict[tuple[str, str], Mention]:
    return {(each.doc_id, gene): each for each in sorted(mentions, reverse=True) for gene in each.concept_ids}
