"""What each character is to the tokeniser, and how it is cleaned."""

import functools
import unicodedata
from typing import NamedTuple

import numpy as np

from jlink_fast.runtime.jit import Key, frozen, helper, int64, record

# A MARK (an accent, a soft hyphen) vanishes, and does not end the word that it is in.
SPACE, PUNCTUATION, DIGIT, GREEK, LOWER, UPPER, MARK = range(7)

# `cleaned` holds up to 8 bytes of UTF-8, the first in its lowest bits.
CHARACTER = record(cleaned=np.uint64, kind=np.uint8)

_TABLE_SIZE = 0x1D800  # up to the mathematical alphabets; the last entry stands for all beyond
# The one Unicode version that every Python carries, so that a model means the same on all of them.
_UNICODE = unicodedata.ucd_3_2_0
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma sigma tau upsilon phi chi psi omega"
)
_GREEK = dict(zip(map(chr, range(ord("α"), ord("ω") + 1)), _GREEK_NAMES.split(), strict=True))
_GREEK["ß"] = "beta"  # as it is nearly always meant in English abstracts
# Phonetic and mathematical signs that are pasted for Greek letters, and Cyrillic letters for Latin ones.
_LOOK_ALIKES = str.maketrans(
    "ɑ∝ꞵẞɣƔᵧ∆ẟɛĸкϰΑΒΕΗΙΚΜΝΟΡΤΧаеорсхАВЕКМНОРСТХ", "ααββγγγδδεκκκABEHIKMNOPTXaeopcxABEKMHOPCTX"
)
_APOSTROPHES = "‘’′ʼ´`"


class Character(NamedTuple):
    cleaned: Key
    kind: int


@functools.cache
def character_table() -> np.ndarray:
    described = (_describe(chr(code_point).translate(_LOOK_ALIKES)) for code_point in range(_TABLE_SIZE))
    rows = [(int.from_bytes(cleaned.encode(), "little"), kind) for kind, cleaned in described]
    rows[-1] = (ord("?"), PUNCTUATION)
    return frozen(np.array(rows, CHARACTER))


def _describe(character: str) -> tuple[int, str]:
    category = _UNICODE.category(character)
    if category in ("Cn", "Cs", "Co"):
        return PUNCTUATION, "?"
    if character in _APOSTROPHES:
        return PUNCTUATION, "'"
    if category[0] == "M" or category == "Cf" or character == "\xad":
        return MARK, ""
    if category[0] in "ZC":
        return SPACE, "_"
    parts = _UNICODE.normalize("NFKD", character)
    plain = "".join(part for part in parts if _UNICODE.category(part)[0] not in "MZ")
    if not plain or len(plain.lower().encode()) > 8:
        plain = character
    if category == "Pd" or plain == "−":
        return PUNCTUATION, "-"
    if category[0] == "N" and plain.isascii() and plain.isdigit():
        return DIGIT, plain
    if category[0] == "L" or category == "Nl":
        if plain.lower() in _GREEK:
            return GREEK, _GREEK[plain.lower()]
        return (UPPER if _UNICODE.category(plain[0]) == "Lu" else LOWER), plain.lower()
    return PUNCTUATION, plain if len(plain) == 1 else character


@helper
def read_character(data: np.ndarray, position: int, characters: np.ndarray) -> tuple[Character, int]:
    """The character at a position of valid UTF-8, and the position after it."""
    code_point = int64(data[position])
    if code_point < 0x80:
        return Character(characters[code_point].cleaned, characters[code_point].kind), position + 1
    width = 2 if code_point < 0xE0 else 3 if code_point < 0xF0 else 4
    code_point &= 0x7F >> width
    for following in range(position + 1, position + width):
        code_point = code_point << 6 | data[following] & 0x3F
    entry = characters[min(code_point, _TABLE_SIZE - 1)]
    return Character(entry.cleaned, entry.kind), position + width
