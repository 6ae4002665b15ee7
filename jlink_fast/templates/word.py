"""The proposer's view of a word out of context: its spelling, and what vocabularies and corpus say of it."""

import numpy as np

from jlink_fast.lexicon.dictionary import SEEN, UNSUITABLE, Dictionary, Terms
from jlink_fast.lexicon.levels import prior_level, unsuitable_level
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Key, Record, helper, int64, kernel
from jlink_fast.templates import usage
from jlink_fast.templates.features import Sink, emit, quote_spelling
from jlink_fast.templates.template import NUMBER, TEXT, Template
from jlink_fast.text.spelling import MAX_ACRONYM_LETTERS
from jlink_fast.text.tokenise import Text

TEMPLATE = Template("word", 1)
BIAS = TEMPLATE.feature("bias")
GAP = TEMPLATE.feature("gap", TEXT)
GAP_KIND = TEMPLATE.feature("gap has space, opens, closes", NUMBER, NUMBER, NUMBER)
CLEANED = TEMPLATE.feature("cleaned", TEXT)
ACRONYM = TEMPLATE.feature("acronym", TEXT)
FORMULA = TEMPLATE.feature("element symbols, capitals", NUMBER, NUMBER)
STEM = TEMPLATE.feature("stem", TEXT)
SHAPE = TEMPLATE.feature("shape", TEXT)
LENGTH = TEMPLATE.feature("length, capitals", NUMBER, NUMBER)
PREFIX = TEMPLATE.feature("prefix", TEXT)
SUFFIX = TEMPLATE.feature("suffix", TEXT)
FOUR_GRAM = TEMPLATE.feature("4-gram", TEXT)
IN_NAMES = TEMPLATE.feature("type, names with it, share that it ends", TEXT, NUMBER, NUMBER)
PRIOR = TEMPLATE.feature("type, prior, in names and acronym", TEXT, NUMBER, NUMBER)
NO_CONCEPT = TEMPLATE.feature("type, share without a concept", TEXT, NUMBER)
UNSEEN = TEMPLATE.feature("unseen: shape, in names", TEXT, NUMBER)

_MAX_AFFIX = 5
_MAX_FOUR_GRAM_BYTES = 64


@kernel
def describe_words(text: Text, dictionary: Dictionary, terms: Terms, first: int, sink: Sink) -> None:
    """Emits the features of the distinct words from number `first` on. That word is owner 0."""
    for owner, word in enumerate(text.words[first:]):
        cleaned = quote_spelling(sink, text, int64(word.cleaned_start), int64(word.stem_start))
        if word.is_gap:
            emit(sink, owner, GAP, cleaned)
            emit(sink, owner, GAP_KIND, word.has_space, word.opened > 0, word.closed > 0)
            continue
        shape = quote_spelling(sink, text, int64(word.shape_start), int64(word.shape_end))
        emit(sink, owner, BIAS)
        emit(sink, owner, SHAPE, shape)
        emit(sink, owner, LENGTH, min(word.letters, 6) + min(word.letters, 15) // 3, word.all_capitals)
        if word.elements:
            emit(sink, owner, FORMULA, min(word.elements, 3), word.all_capitals)
        # "WAS" and "was" have nothing in common but their letters.
        is_acronym = word.all_capitals and 1 < word.letters <= MAX_ACRONYM_LETTERS
        _describe_use(sink, owner, dictionary, terms, word, shape, is_acronym)
        if dictionary.has_usage:
            usage.describe_word(sink, owner, text, dictionary, terms, word)
        if is_acronym:
            emit(sink, owner, ACRONYM, cleaned)
            continue
        emit(sink, owner, CLEANED, cleaned)
        emit(
            sink,
            owner,
            STEM,
            quote_spelling(sink, text, int64(word.stem_start), int64(word.shape_start)),
        )
        _describe_spelling(sink, owner, text, word)


@helper
def _step(spellings: np.ndarray, position: int, direction: int, limit: int) -> int:
    """The next character boundary in UTF-8."""
    position += direction
    while position != limit and spellings[position] & 0xC0 == 0x80:
        position += direction
    return position


@helper
def _describe_spelling(sink: Sink, owner: int, text: Text, word: Record) -> None:
    start, end = int64(word.cleaned_start), int64(word.stem_start)
    forwards, backwards = int64(1), int64(-1)
    head, tail = start, end
    for length in range(1, _MAX_AFFIX + 1):
        head, tail = _step(text.spellings, head, forwards, end), _step(text.spellings, tail, backwards, start)
        if head == end:
            break
        if length > 1:
            emit(sink, owner, PREFIX, quote_spelling(sink, text, start, head))
            emit(sink, owner, SUFFIX, quote_spelling(sink, text, tail, end))
    head, tail, length = start, start, 0
    while head < min(end, start + _MAX_FOUR_GRAM_BYTES):
        head, length = _step(text.spellings, head, forwards, end), length + 1
        if length >= 4:
            emit(sink, owner, FOUR_GRAM, quote_spelling(sink, text, tail, head))
            tail = _step(text.spellings, tail, forwards, end)


@helper
def _describe_use(
    sink: Sink, owner: int, dictionary: Dictionary, terms: Terms, word: Record, shape: Key, is_acronym: bool
) -> None:
    term, is_seen, in_any_name = word.term, False, False
    for entity_type in range(0 if term == MISSING else len(dictionary.types)):
        type_key, use = dictionary.types[entity_type].key, int64(terms.uses[term, entity_type])
        if use:
            emit(sink, owner, IN_NAMES, type_key, use // 10, use % 10)
            in_any_name = True
        if terms.counts[word.counted, entity_type, SEEN]:
            emit(
                sink,
                owner,
                PRIOR,
                type_key,
                prior_level(terms.counts[word.counted, entity_type]),
                (use > 0) + 2 * is_acronym,
            )
            is_seen = True
        if dictionary.types[entity_type].is_gene and terms.counts[word.counted, entity_type, UNSUITABLE]:
            emit(sink, owner, NO_CONCEPT, type_key, unsuitable_level(terms.counts[word.counted, entity_type]))
    if not is_seen:
        emit(sink, owner, UNSEEN, shape, in_any_name)
