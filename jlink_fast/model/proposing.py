"""The proposer's rows for a batch. Each is summed once, however many tokens or matches share it."""

import numpy as np

from jlink_fast.lattice.propose import Rows, prefetch_row
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.matches import Findings
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.instructions import LOOKAHEAD
from jlink_fast.runtime.jit import int64, kernel
from jlink_fast.runtime.vectors import LANES, load_vector, store_vector
from jlink_fast.templates.features import gather
from jlink_fast.templates.known_name import describe_matches, describe_tokens, place_matches
from jlink_fast.templates.weighing import Weights, add_weights
from jlink_fast.text.tokenise import Text


def build_rows(text: Text, index: Index, findings: Findings, weights: Weights, word_rows: np.ndarray) -> Rows:
    """`word_rows` starts with the row of each word. Its further rows are overwritten, if there are enough."""
    dictionary, (placed, of_matches) = index.dictionary, place_matches(text, findings)
    guess, ends = (
        2 * len(of_matches) + 16 * len(findings.definitions),
        np.empty(len(dictionary.types), np.int64),
    )
    described, copies = _without_lone_repeats(findings, placed, of_matches, len(text.tokens))
    of_tokens = gather(describe_tokens, guess, dictionary, described, ends).features
    words, shared = len(text.words), len(text.words) + len(placed)
    scores, needed = word_rows, shared + min(len(of_tokens), len(text.tokens)) + 1
    if len(scores) < needed:
        scores = np.empty((needed, word_rows.shape[1]), np.int16)
        scores[:words] = word_rows[:words]
    rows = Rows(scores, np.ascontiguousarray(text.tokens["word"]), of_matches + np.int32(words))
    scores[words:shared] = 0
    sink = gather(describe_matches, 24 * len(placed), text, dictionary, index.terms, findings, placed)
    add_weights(sink.features, weights, scores[words:])
    _give_own_rows(rows, shared, of_tokens)
    add_weights(of_tokens, weights, scores)
    rows.of_tokens[copies[0]] = rows.of_tokens[copies[1]]
    return rows


def _without_lone_repeats(
    findings: Findings, placed: np.ndarray, of_matches: np.ndarray, tokens: int
) -> tuple[Findings, np.ndarray]:
    """Most matches are one word that no other match or long form covers, and its row is then always the same.

    Returns the matches without the repeats of such words, and two rows of tokens: each repeat's, and that of
    its word's first occurrence.
    """
    kept, copies = np.empty_like(findings.matches), np.empty((2, len(of_matches)), np.int64)
    marks = np.zeros(tokens, np.bool_), np.zeros(len(placed), np.int32)
    count = _sift_lone_repeats(findings, placed, of_matches, *marks, kept, copies)
    return Findings(kept[:count], findings.definitions), copies[:, : len(kept) - count]


@kernel
def _sift_lone_repeats(
    findings: Findings,
    placed: np.ndarray,
    of_matches: np.ndarray,
    in_long_form: np.ndarray,
    firsts: np.ndarray,
    kept: np.ndarray,
    copies: np.ndarray,
) -> int:
    """`firsts` gets the first lone token of each placed match. Returns the number of matches
    that are kept.
    """
    for definition in findings.definitions:
        for token in range(
            definition.long_first, definition.long_last + 1 if definition.long_first != MISSING else MISSING
        ):
            in_long_form[token] = True
    count = 0
    for number, match in enumerate(findings.matches):  # branch-free, as repeats come at random
        own = of_matches[number]
        is_lone = (placed[own].nesting == 0) & (match.first == match.last) & (not in_long_form[match.first])
        is_repeat = is_lone & (firsts[own] != 0)
        firsts[own] += match.first * (is_lone & (not is_repeat))
        kept[count], copies[0, number - count], copies[1, number - count] = match, match.first, firsts[own]
        count += not is_repeat
    return count


@kernel
def _give_own_rows(rows: Rows, first_free: int, features: np.ndarray) -> None:
    """A token with features of its own gets a copy of its word's row, which becomes their owner."""
    free, width = first_free, rows.scores.shape[1]
    for position, feature in enumerate(features):
        ahead = features[min(position + LOOKAHEAD, len(features) - 1)]
        prefetch_row(rows.scores, int64(rows.of_tokens[ahead.owner]))
        row = int64(rows.of_tokens[feature.owner])
        # Branch-free: the row is always copied, and the copy is kept only if the row was shared.
        for column in range(0, width, LANES):
            store_vector(rows.scores, free * width + column, load_vector(rows.scores, row * width + column))
        own = free if row < first_free else row
        rows.of_tokens[feature.owner] = own
        feature.owner, free = own, free + (row < first_free)
