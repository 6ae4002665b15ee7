"""Where sentences start, by one rule for every stage."""

import numpy as np

from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import boolean, helper, int64, kernel, record, subroutine
from jlink_fast.text.pasted import cleaned_positions, given_position
from jlink_fast.text.tokenise import EDGE, Text, traits_at
from jlink_fast.text.words import BEARS_ON_SENTENCES, HAS_CAPITAL, IS_GAP, IS_GLUE, MAY_END_SENTENCE

# Text without any stop is cut at about this length, because every row holds a copy of its sentence.
_MAX_SENTENCE_BYTES = 3000
_MAX_CITATION_TOKENS = 16

_NO_CUTS, _NEVER = np.empty(0, np.int64), np.array([2**62])

# The byte is of the given text. The sentence before ends ahead of the token, or within it.
_START = record(byte=np.int64, token=np.int64)


def list_sentences(text: Text, cuts: np.ndarray = _NO_CUTS) -> np.ndarray:
    """Where each sentence but a document's first starts. The sorted bytes `cuts` each start one too."""
    starts = np.empty(len(text.tokens), _START)
    cuts = np.append(cleaned_positions(text.edits, cuts), _NEVER) if len(cuts) else _NEVER
    return starts[: _find_starts(text, cuts, starts)]


@kernel
def _find_starts(text: Text, cuts: np.ndarray, starts: np.ndarray) -> int:
    """Writes where sentences start, and returns their number. The last of `cuts` lies beyond the text."""
    count = cut = 0
    for document in range(len(text.starts) - 1):
        first, end = int64(text.starts[document]), text.starts[document + 1] - EDGE
        first += traits_at(text, first) & IS_GAP  # the first word of the current sentence
        open_brackets = 0
        for token in range(first + 1, end):
            traits, before, start = traits_at(text, token), traits_at(text, token - 1), int64(MISSING)
            is_long = text.tokens[token].start - text.tokens[first].start > _MAX_SENTENCE_BYTES
            is_cut = cuts[cut] < text.tokens[token].end + (traits & IS_GAP)
            if (
                not (traits & BEARS_ON_SENTENCES | traits & before & HAS_CAPITAL | is_long | is_cut)
                or token <= first
            ):
                continue
            if traits & IS_GAP and token < end - 1:
                gap = text.words[text.tokens[token].word]
                open_brackets = max(open_brackets - gap.closed, 0)
                if gap.has_space | is_long:
                    start = _start_in_gap(text, first, token, open_brackets > 0)
                if gap.mark == ord("]") and _follows_citation(text, token + 1, token - 1):
                    start = int64(text.tokens[token].end)
                open_brackets = gap.opened + open_brackets * (start == MISSING and not is_cut)
            elif not (traits | before) & IS_GAP and (is_long or _follows_citation(text, token, token - 1)):
                start = int64(text.tokens[token].start)
            while cuts[cut] < text.tokens[token].end + (traits & IS_GAP):
                # A cut before the sentence's first word, or after the document's last, parts nothing.
                if text.tokens[first].start < cuts[cut] and token + (traits & IS_GAP) < end:
                    start = cuts[cut]
                cut += 1
            if start != MISSING:
                starts[count].token = token
                starts[count].byte = given_position(text.edits, start, boolean(True))
                count, first = count + 1, token + (traits & IS_GAP)
    return count


@helper
def _is_plain_stop(text: Text, token: int) -> bool:
    if not traits_at(text, token) & MAY_END_SENTENCE:
        return False
    following = text.words[text.tokens[token + 1].word]
    # A sentence may start with "p53", but the full stop in "C. elegans" ends none.
    return following.has_capital or text.words[text.tokens[token + 2].word].is_gap


@subroutine
def _start_in_gap(text: Text, first: int, token: int, in_brackets: bool) -> int:
    """The byte of the gap at which a new sentence starts, with its opening bracket or quote; or MISSING."""
    gap = text.tokens[token]
    after_stop, after_line, lines, has_stop = int64(MISSING), int64(MISSING), 0, False
    for position in range(gap.start, gap.end):
        byte = text.data[position]
        if byte == ord(".") or byte == ord("?") or byte == ord("!"):
            has_stop = True
        elif byte == ord(",") or byte == ord(";") or byte == ord(":"):  # as in "et al., 2004"
            has_stop, after_stop = False, int64(MISSING)
        elif has_stop and _is_space(text.data, position):
            has_stop, after_stop = False, position
        if byte == ord("\n"):
            lines, after_line = lines + 1, position
    # White space alone is a token only where it ends a paragraph, a cell or a short line.
    if lines > 1 or (lines == 1 and _is_space(text.data, int64(gap.start)) and after_stop == MISSING):
        return after_line
    if text.tokens[token].start - text.tokens[first].start > _MAX_SENTENCE_BYTES:
        return int64(gap.end)
    if after_stop == MISSING:
        return MISSING
    following = text.words[text.tokens[token + 1].word]
    is_symbol = following.letters == 0 or following.is_code or traits_at(text, token + 2) & IS_GLUE != 0
    if not (_is_plain_stop(text, token) or following.has_capital or is_symbol):
        return MISSING
    if not following.has_capital and (in_brackets or not _starts_in_lower_case(text, token + 1)):
        return MISSING
    if text.data[gap.start] == ord(".") and _is_abbreviation(text, first, token - 1):
        return MISSING
    return after_stop


@helper
def _is_space(data: np.ndarray, position: int) -> bool:
    """Whether white space starts at this byte: ASCII's, a no-break space, or one of Unicode's thin ones."""
    if data[position] == 0xC2:
        return data[position + 1] == 0xA0
    if data[position] == 0xE2:
        return data[position + 1] == 0x80 and data[position + 2] <= 0x8A
    return data[position] <= ord(" ")


@helper
def _starts_in_lower_case(text: Text, token: int) -> bool:
    """Whether a word without a capital may start a sentence, as a number, "p53" and "c-Myc" may."""
    if text.words[text.tokens[token].word].letters == 0:
        return True
    is_compound = traits_at(text, token + 1) & IS_GLUE != 0 and not traits_at(text, token + 2) & IS_GAP
    rest = text.words[text.tokens[token + 2].word]
    is_coded = rest.has_capital or rest.letters == 0 or text.data[text.tokens[token].start] >= 0x80
    return is_compound and is_coded


@helper
def _is_abbreviation(text: Text, first: int, token: int) -> bool:
    """Whether the full stop after this word belongs to the word, and the sentence goes on."""
    word, following = text.words[text.tokens[token].word], text.words[text.tokens[token + 2].word]
    if word.letters == 0:
        return token == first  # the number of an item
    if word.letters == 1:
        before = text.tokens[token - 1]
        if before.end != before.start + 1 or text.data[before.start] != ord("."):
            # "Vitamin D." may end a sentence, and the "p." of "p. 12" does not.
            return not following.has_capital and not word.has_capital
        letters = text.data[before.start - 1] << 8 | text.data[before.end]
        is_latin = (letters | 0x2020) == 0x6567 or (letters | 0x2020) == 0x6965  # "e.g." and "i.e."
        # "U.S. Army" goes on, and "in the U.S. The" does not.
        return is_latin or not following.has_capital or (word.has_capital and not following.is_stop)
    if word.all_capitals:  # "CF." is cystic fibrosis
        return False
    return word.is_never_last or (word.is_seldom_last and not following.has_capital)


@helper
def _follows_citation(text: Text, token: int, last_number: int) -> bool:
    """Whether the word starts a sentence after the numbers of references, as in "mice.12,13 These"."""
    if not text.words[text.tokens[token].word].has_capital:
        return False
    for number in range(last_number, last_number - _MAX_CITATION_TOKENS, -2):
        if text.words[text.tokens[number].word].letters or not traits_at(text, number - 1) & IS_GLUE:
            return False
        gap = text.tokens[number - 1]
        if gap.start == gap.end:  # "IL6", or the document's edge
            return False
        if text.data[gap.start] == ord(".") or text.data[gap.end - 1] == ord("."):
            is_decimal_point = (
                gap.end == gap.start + 1 and text.words[text.tokens[number - 2].word].letters <= 2
            )
            return not is_decimal_point
    return False
