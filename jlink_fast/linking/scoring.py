"""The probability of each concept that a name's readings have found.

It is a softmax over the name's candidates and "none of them", whose score is 0. The features say nothing of
one model's own weights, so the same regression serves every model. `benchmarks/messy_names.py` fits them.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from jlink_fast.lattice import options as ways
from jlink_fast.lexicon.dictionary import CORPUS_ONLY, PREFERRED
from jlink_fast.lexicon.retrieve import HEAD, NOTHING
from jlink_fast.runtime.arrays import is_new, records

# A coordination's concepts share one `option`.
LINK = np.dtype(
    [
        ("name", np.int64),
        ("option", np.int64),
        ("type", np.int32),
        ("concept", np.int32),
        ("id_rank", np.int32),
        ("score", np.float64),
    ]
)
MAX_NEAR_SCORE = 0.9  # only a name or an id that the model lists scores more
_MIN_SCORE = 0.45  # of a name's best concept; with less, it stays unlinked
_MIN_RIVAL_SCORE = 0.01  # of a concept that is only near
_MIN_LOG = -6.0


class Evidence(NamedTuple):
    """By candidate."""

    candidates: np.ndarray
    readings: np.ndarray
    is_gene: np.ndarray


def is_listed(candidates: np.ndarray) -> np.ndarray:
    """Whether the reading names the concept or its orthologue, up to order and spelling; or is a
    coordination of such names.
    """
    way = _own_ways(candidates)
    return (way <= ways.PREFIXED) | ((way == ways.SPLIT) & (candidates["split_shortfall"] == 0))


def _own_ways(candidates: np.ndarray) -> np.ndarray:
    return np.where(candidates["way"] == ways.NAMESAKE, candidates["origin_way"], candidates["way"])


def describe(evidence: Evidence) -> dict[str, np.ndarray]:
    """Each feature's value for each candidate."""
    candidates, readings, is_gene = evidence
    way, listed = _own_ways(candidates), is_listed(candidates)
    is_retrieved, is_ordinary = way == ways.RETRIEVED, readings["is_ordinary"]
    is_respelled, is_part = readings["respelled"] > 0, readings["is_part"]
    is_preferred = listed & (candidates["grade"] == PREFERRED) & (candidates["way"] != ways.NAMESAKE)
    is_exact = (way == ways.EXACT) & (candidates["grade"] != CORPUS_ONLY)
    return {
        "bias": np.ones(len(way)),
        "share among candidates": np.maximum(candidates["log_share"], _MIN_LOG),
        "chance of a link, if not listed": np.maximum(candidates["log_linked"], _MIN_LOG) * ~listed,
        "exact": way == ways.EXACT,
        "reordered or a variant": listed & (way != ways.EXACT) & (way != ways.SPLIT),
        "a rival is exact": ~is_exact & (np.bincount(readings["name"], is_exact)[readings["name"]] > 0),
        "a later variant": (way == ways.RESPELLED) & (candidates["rank"] > 0),
        "preferred name": is_preferred,
        "approved symbol": is_preferred & is_gene,
        "only in a corpus": (way <= ways.PREFIXED)
        & (candidates["grade"] == CORPUS_ONLY)
        & (candidates["way"] != ways.NAMESAKE),
        "through an orthologue": candidates["way"] == ways.NAMESAKE,
        "of another species": readings["is_of_any_species"],
        "several concepts": (way == ways.BUNDLE) | (way == ways.SPLIT),
        "each item is a name": listed & (way == ways.SPLIT),
        "anecdote": way == ways.ANECDOTE,
        "swapped": way == ways.SWAPPED,
        "retrieved": is_retrieved,
        "retrieved: similarity": is_retrieved * candidates["similarity"],
        "retrieved: character ratio": is_retrieved * candidates["ratio"],
        "retrieved: loses its head or a code": is_retrieved & (candidates["dropped_kind"] >= HEAD),
        "retrieved: gains a word": is_retrieved & (candidates["added_kind"] != NOTHING),
        "retrieved: all words paired": is_retrieved
        & (candidates["added_kind"] == NOTHING)
        & (candidates["dropped_kind"] == NOTHING),
        "retrieved: an unknown word": is_retrieved & readings["is_unknown"],
        "gene, not listed": is_gene & ~listed,
        "ordinary word": is_ordinary,
        "ordinary word: preferred name": is_ordinary & is_preferred,
        "ordinary word: gene": is_ordinary & is_gene,
        "ordinary word: not exact": is_ordinary & (way != ways.EXACT),
        "ordinary word: prior": is_ordinary * candidates["prior"].clip(-3, 3),
        "trimmed": readings["is_trimmed"],
        "respelled": is_respelled,
        "respelled: edits": readings["edits"],
        "respelled: edits by sound": readings["edits_by_sound"],
        "respelled: popularity": readings["popularity"] / np.maximum(readings["respelled"], 1),
        "respelled: in no document": is_respelled & (readings["popularity"] == 0),
        "respelled: a short word": readings["respells_short_word"],
        "respelled: a short word, not exact": readings["respells_short_word"] & (way != ways.EXACT),
        "respelled: a lone word, not exact": is_respelled & readings["is_alone"] & (way != ways.EXACT),
        "respelled: not listed": is_respelled & ~listed,
        "part": is_part,
        "part: lost weight": readings["lost_weight"],
        "part: lost meaning": np.minimum(readings["lost_meaning"], 2),
        "part: loses the last word": readings["loses_last_word"],
        "part: loses a code": readings["loses_code"],
        "part: prior": is_part * candidates["prior"].clip(-3, 3),
    }


def score_links(evidence: Evidence, weights: Mapping[str, float], is_type_given: bool) -> np.ndarray:
    """A LINK for each concept of each name that is likely enough to have one."""
    candidates, readings, is_gene = evidence
    names, concepts = readings["name"], candidates["concepts"]
    features = describe(evidence)
    # The rows are added one after another, so that a name's score does not depend on the others.
    values = np.array(list(features.values()), np.float64) * np.array(
        [[weights.get(name, 0.0)] for name in features]
    )
    odds = np.exp(values.cumsum(axis=0)[-1])
    is_given = ~(readings["is_trimmed"] | readings["is_part"])
    is_given &= is_listed(candidates) & (readings["respelled"] == 0)
    # The caller has said that this is a name, so one that the model lists is linked whatever its score. An
    # everyday word must be a preferred name, and "cat" is the gene CAT only if a gene is asked for.
    is_meant = (candidates["grade"] == PREFERRED) & (is_type_given | ~is_gene)
    is_sure = is_given & (is_meant | ~readings["is_ordinary"])
    if not is_type_given:  # "in" is a synonym of indium, but the corpora show that it seldom means that
        odds[readings["is_ordinary"] & ~is_meant & (candidates["prior"] < 0)] = 0

    order = np.lexsort((*concepts.T, names))
    is_first = is_new(names[order], *concepts[order].T)
    options, firsts = np.cumsum(is_first) - 1, order[is_first]
    own, given, sure = (np.bincount(options, values[order]) for values in (odds, is_given, is_sure))
    owners = names[firsts]
    totals = np.bincount(owners, own)[owners]
    scores = np.minimum(own / (1 + totals), np.where(given > 0, 1, MAX_NEAR_SCORE))
    is_likely = np.bincount(owners, scores >= _MIN_SCORE)[owners] > 0
    is_kept = (sure > 0) | (is_likely & (scores >= _MIN_RIVAL_SCORE))
    rows, parts = np.nonzero((concepts[firsts] != ways.NO_CONCEPT) & is_kept[:, None])
    columns = {"type": candidates["type"][firsts[rows]], "concept": concepts[firsts[rows], parts]}
    return records(LINK, name=owners[rows], option=rows, score=scores[rows], **columns)
