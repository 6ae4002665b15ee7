"""Definitions of the form "long form (SF)", aligned as Schwartz and Hearst do."""

import numpy as np

from jlink_fast.kernels.dictionary import MAX_SPAN_WORDS, name_key, read_run
from jlink_fast.kernels.hashing import MISSING
from jlink_fast.kernels.jit import FULL, Record, helper, kernel, record
from jlink_fast.kernels.tokenise import EDGE, Text
from jlink_fast.kernels.words import is_closing, is_opening

MAX_SHORT_FORM_WORDS = 4
_MAX_SHORT_FORM_BYTES = 12
_MAX_WORD_BYTES = 100

DEFINITION = record(
    key=np.uint64,  # of the short form
    document=np.int32,
    long_first=np.int32,  # MISSING when the letters do not align, as in "doxorubicin (ADR)"
    long_last=np.int32,
    long_match=np.int32,  # the longest known name that ends there; `look_up` fills it in
)


@kernel
def find_definitions(text: Text, definitions: np.ndarray) -> int:
    count = 0
    for document in range(len(text.starts) - 1):
        for bracket in range(text.starts[document] + 1, text.starts[document + 1] - EDGE):
            gap = text.words[text.tokens[bracket].word]
            if not (gap.opened and gap.has_space and is_opening(text.spellings[gap.stem_start - 1])):
                continue
            short_last = _short_form_end(text, bracket + 1)
            if short_last == MISSING:
                continue
            if count == len(definitions):
                return FULL
            definition = definitions[count]
            definition.key = name_key(read_run(text, bracket + 1, short_last))
            definition.document = document
            definition.long_first = _align(text, bracket, short_last)
            definition.long_last = bracket - 1
            count += 1
    return count


@helper
def _short_form_end(text: Text, first: int) -> int:
    """The last token of a short form that fills its brackets, or their first item; else MISSING."""
    has_capital, length, words = False, 0, 0
    for token in range(first, first + 2 * MAX_SHORT_FORM_WORDS):
        word = text.words[text.tokens[token].word]
        if not word.is_gap:
            has_capital |= word.has_capital
            length += word.stem_start - word.cleaned_start
            words += 1
            if length > _MAX_SHORT_FORM_BYTES or words > MAX_SHORT_FORM_WORDS:
                break
        elif _ends_item(text, word):
            return token - 1 if has_capital else MISSING
        elif word.has_space or word.opened or text.tokens[token].word == 0:
            break
    return MISSING


@helper
def _ends_item(text: Text, gap: Record) -> bool:
    byte = text.spellings[gap.cleaned_start]
    return is_closing(byte) or (gap.has_space and (byte == ord(";") or byte == ord(",")))


@helper
def _align(text: Text, bracket: int, short_last: int) -> int:
    """Find the short form's characters from right to left, its first at the start of a word."""
    token, words = bracket, 0
    start = position = 0
    for short_token in range(short_last, bracket, -1):
        short = text.words[text.tokens[short_token].word]
        if short.is_gap:
            continue
        for wanted in range(short.stem_start - 1, short.cleaned_start - 1, -1):
            is_initial = short_token == bracket + 1 and wanted == short.cleaned_start
            while True:
                if position == start:
                    token -= 1
                    word = text.words[text.tokens[token].word]
                    words += not word.is_gap
                    if text.tokens[token].word == 0 or words > MAX_SPAN_WORDS:
                        return MISSING
                    if not word.is_gap:
                        start = word.cleaned_start
                        position = min(word.stem_start, start + _MAX_WORD_BYTES)
                    continue
                position -= 1
                if text.spellings[position] == text.spellings[wanted] and (
                    position == start or not is_initial
                ):
                    break
    return token
