"""The pairs that a model finds in a corpus's raw text, with their features and what the corpus says."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.formats.corpora.relations import KINDS, kind_of
from jlink_fast.relations.pairs import Analysis
from jlink_fast.relations.scoring import Links, class_pairs_of, links_of
from jlink_fast.relations.templates import Features, observe
from jlink_fast.results import DOCUMENT_ROW

UNRELATED = len(KINDS)


class Examples(NamedTuple):
    """A row for each pair, in the order of their documents."""

    of_pairs: Features
    of_statements: Features
    links: Links
    documents: np.ndarray
    classes: np.ndarray  # the pair's two, as one number
    kinds: np.ndarray  # or UNRELATED
    directions: np.ndarray  # 1 if the first concept acts, -1 if the other does, and 0 if that is not said


def list_examples(analysis: Analysis, mentions: pa.Table, documents: Sequence[AnnotatedDocument]) -> Examples:
    """`mentions` has the row of each of the analysis's mentions."""
    meanings = _meanings(analysis, mentions, documents)
    owners = analysis.mentions["document"][analysis.pairs["left"]]
    listed = [dict(_both_ways(each)) for each in documents]
    said = []
    for owner, one, other in zip(owners, analysis.pairs["one"], analysis.pairs["other"], strict=True):
        found = [
            listed[owner][a, b] for a in meanings[one] for b in meanings[other] if (a, b) in listed[owner]
        ]
        said.append(found[0] if found else (UNRELATED, 0))
    kinds, directions = np.array(said, np.int64).reshape(-1, 2).T
    of_pairs, of_statements = (joined(observe(analysis, are_pairs)) for are_pairs in (True, False))
    return Examples(
        of_pairs, of_statements, links_of(analysis), owners, class_pairs_of(analysis), kinds, directions
    )


def _both_ways(document: AnnotatedDocument) -> Iterator[tuple[tuple[str, str], tuple[int, int]]]:
    for subject, label, other, is_directed in document.relations:
        yield (subject, other), (kind_of(label), int(is_directed))
        yield (other, subject), (kind_of(label), -int(is_directed))


def _meanings(
    analysis: Analysis, mentions: pa.Table, documents: Sequence[AnnotatedDocument]
) -> dict[int, list[str]]:
    """The corpus's ids for each concept: its own, or else those of the annotations under its mentions.

    So a corpus with other ids, or with none of ours, still teaches what its sentences say.
    """
    meanings: dict[int, list[str]] = defaultdict(list)
    known = [
        {concept for each in document.annotations for concept in each.concept_ids} for document in documents
    ]
    columns = (mentions[name].to_pylist() for name in (DOCUMENT_ROW, "concept_id", "start_char", "end_char"))
    for concept, owner, own_id, start, end in zip(analysis.mentions["concept"], *columns, strict=True):
        under = (
            each for each in documents[owner].annotations if each.start_char < end and start < each.end_char
        )
        ids = [own_id] if own_id in known[owner] else [one for each in under for one in each.concept_ids]
        meanings[concept] += [each for each in ids if each not in meanings[concept]]
    return meanings


def joined(parts: Iterable[Features]) -> Features:
    parts = list(parts)
    sizes = np.concatenate([[0], *(np.diff(each.starts) for each in parts)])
    return Features(
        np.concatenate([np.empty(0, np.uint64), *(each.keys for each in parts)]), np.cumsum(sizes)
    )


def join_examples(parts: Sequence[Examples], first_documents: Sequence[int]) -> Examples:
    first_pairs = np.cumsum([0, *(len(each.kinds) for each in parts)])
    pairs = np.concatenate(
        [each.links.pairs + first for each, first in zip(parts, first_pairs, strict=False)]
    )
    return Examples(
        joined(each.of_pairs for each in parts),
        joined(each.of_statements for each in parts),
        Links(pairs, np.concatenate([each.links.turns for each in parts])),
        np.concatenate([each.documents + first for each, first in zip(parts, first_documents, strict=False)]),
        *(
            np.concatenate([getattr(each, name) for each in parts])
            for name in ("classes", "kinds", "directions")
        ),
    )
