"""Features as 64-bit keys, and how templates emit them."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np

from jlink_fast.runtime.hashing import word_key
from jlink_fast.runtime.instructions import prefetch, zero_unless
from jlink_fast.runtime.jit import Key, boolean, float32, helper, int64, kernel, record, subroutine
from jlink_fast.runtime.references import by_reference, with_helpers
from jlink_fast.templates.weight_table import WeightTable, slot_of, typed_key
from jlink_fast.text.keys import phrase_key
from jlink_fast.text.tokenise import Text

MAX_OPERANDS = 3
_Operand = Annotated[Any, np.uint64]
_QUEUE_SIZE = 1024  # one owner's features must fit into half of it, and the longest span has about 220
_FIRST, _SECOND, _THIRD = map(np.uint64, (0xE7037ED1A0B428DB, 0x8EBC6AF09C88C6E3, 0x589965CC75374CC3))

# The owner is the word, token, match, span or option that the feature describes.
FEATURE = np.dtype([("key", np.uint64), ("owner", np.int32)])
# Where a hashed text came from: a range of tokens, or of bytes in the spellings.
QUOTE = record(key=np.uint64, start=np.int32, end=np.int32, of_tokens=np.bool_)


@helper
def _feature_key(family: Key, first: Key, second: Key, third: Key) -> Key:
    """The family's key and those of texts are mixed already, so the sum need not be."""
    return family + first * _FIRST + second * _SECOND + third * _THIRD


@helper
def _list_feature(sink: "Listing", owner: int, family: Key, first: Key, second: Key, third: Key) -> None:
    position = np.uint64(sink.counts[0])
    sink.counts[0] += 1
    if position < np.uint64(len(sink.features)):
        sink.features[position].key = _feature_key(family, first, second, third)
        sink.features[position].owner = owner
    if position < np.uint64(len(sink.operands)):
        row = sink.operands[position]
        row[0], row[1], row[2], row[3] = family, first, second, third


@helper
def _list_quote(sink: "Listing", key: Key, start: int, end: int, of_tokens: bool) -> Key:
    position = np.uint64(sink.counts[1])
    sink.counts[1] += 1
    if position < np.uint64(len(sink.quotes)):
        quote = sink.quotes[position]
        quote.key, quote.start, quote.end, quote.of_tokens = key, start, end, of_tokens
    return key


@helper
def _keep_listing(sink: "Listing", owner: int) -> None:
    pass


@by_reference
@with_helpers(take_feature=_list_feature, take_quote=_list_quote, close_owner=_keep_listing)
class Listing(NamedTuple):
    """A sink that keeps the features. Only training gives room to `operands` and `quotes`, to
    spell each out.
    """

    features: np.ndarray
    operands: np.ndarray  # [feature, family and operands]
    quotes: np.ndarray
    counts: np.ndarray  # of features and of quotes; they run on past the room


@helper
def _queue_feature(sink: "Scoring", owner: int, family: Key, first: Key, second: Key, third: Key) -> None:
    position = sink.queued[0]
    feature = sink.queue[position & _QUEUE_SIZE - 1]
    feature.key, feature.owner = (
        typed_key(_feature_key(family, first, second, third), np.uint64(sink.types[owner])),
        owner,
    )
    sink.queued[0] = position + 1


@helper
def _weigh_if_due(sink: "Scoring", owner: int) -> None:
    if sink.queued[0] > _QUEUE_SIZE // 2 or owner + 1 == len(sink.scores):
        _weigh_queue(sink)


@subroutine
def _weigh_queue(sink: "Scoring") -> None:
    """The first loop prefetches the slots that the second reads. Both are branch-free."""
    count, previous, total = min(sink.queued[0], _QUEUE_SIZE), -1, float32(0)
    for position in range(count):
        place = slot_of(sink.seeds, np.uint64(len(sink.slots)), sink.queue[position].key)
        sink.places[position] = place
        prefetch(sink.slots, place)
    for position in range(count):
        slot, owner = sink.slots[sink.places[position]], sink.queue[position].owner
        weight = zero_unless(slot.key == sink.queue[position].key, slot.weight)
        # An owner's features lie together, so its sum stays in a register.
        total, previous = zero_unless(owner == previous, total) + weight, owner
        sink.scores[owner] = total
    sink.queued[0] = 0


@helper
def _skip_quote(sink: "Scoring", key: Key, start: int, end: int, of_tokens: bool) -> Key:
    return key


@by_reference
@with_helpers(take_feature=_queue_feature, take_quote=_skip_quote, close_owner=_weigh_if_due)
class Scoring(NamedTuple):
    """A sink that sums each owner's weights, for a few hundred features at a time, which stay
    in the CPU's cache.
    """

    seeds: np.ndarray
    slots: np.ndarray
    types: np.ndarray  # by owner
    scores: np.ndarray
    queue: np.ndarray
    places: np.ndarray  # the slot of each feature in the queue
    queued: np.ndarray  # one element


Sink = Any  # a Listing or a Scoring. A template is compiled for each kind that it is given.


def score(
    describe: Callable[..., None], table: WeightTable, types: np.ndarray, *arguments: Any
) -> np.ndarray:
    """Runs a kernel that emits into its last argument, and gives each owner's score by the
    weights of its type.
    """
    scores = np.zeros(len(types), np.float32)
    queue = np.empty(_QUEUE_SIZE, FEATURE), np.empty(_QUEUE_SIZE, np.uint32), np.zeros(1, np.int64)
    describe(*arguments, Scoring(*table, types.astype(np.int32, copy=False), scores, *queue))
    return scores


def gather(describe: Callable[..., None], guess: int, *arguments: Any, readable: bool = False) -> Listing:
    """Run a kernel that emits into its last argument, a second time if the guess was too small."""
    room = guess, guess * readable
    while True:
        operands = np.empty((room[0] if readable else 0, 1 + MAX_OPERANDS), np.uint64)
        sink = Listing(np.empty(room[0], FEATURE), operands, np.empty(room[1], QUOTE), np.zeros(2, np.int64))
        describe(*arguments, sink)
        features, quotes = sink.counts.tolist()
        if features <= room[0] and quotes * readable <= room[1]:
            return Listing(sink.features[:features], operands[:features], sink.quotes[:quotes], sink.counts)
        room = features, quotes * readable


@helper
def emit(
    sink: Sink, owner: int, family: Key, first: _Operand = 0, second: _Operand = 0, third: _Operand = 0
) -> None:
    """Say that a feature holds of its owner. An operand is a small number or the key of a text."""
    sink.take_feature(sink, int64(owner), family, np.uint64(first), np.uint64(second), np.uint64(third))


@helper
def close(sink: Sink, owner: int) -> None:
    """Says that the owner has no more features. A kernel that `score` runs must say so of each, in order."""
    sink.close_owner(sink, int64(owner))


@helper
def quote_spelling(sink: Sink, text: Text, start: int, end: int) -> Key:
    """A text operand: some whole characters of a word's spellings."""
    return sink.take_quote(
        sink, word_key(text.spellings, start, end), int64(start), int64(end), boolean(False)
    )


@helper
def quote_tokens(sink: Sink, text: Text, first: int, last: int) -> Key:
    """A text operand: the stems of these tokens."""
    return sink.take_quote(sink, phrase_key(text, first, last), int64(first), last + 1, boolean(True))


@kernel
def key_features(operands: np.ndarray, keys: np.ndarray) -> None:
    """Writes the key of each feature, given as a row of its family and operands."""
    for row in range(len(keys)):
        keys[row] = _feature_key(operands[row, 0], operands[row, 1], operands[row, 2], operands[row, 3])
