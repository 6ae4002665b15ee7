"""The signs and brackets that belong to a variant, though they lie outside its words."""

import numpy as np

from jlink_fast.kinds.variants.lexemes import byte_before, is_digit, is_letter
from jlink_fast.runtime.jit import helper, is_either
from jlink_fast.text.words import is_closing, is_opening


@helper
def widen_variant(data: np.ndarray, start: int, end: int, low: int, high: int) -> tuple[int, int]:
    """Takes in the sign of "-308G>A" or the end of "p.(Arg97*)", within the document from `low` to `high`."""
    if start >= end:
        return start, end
    if is_digit(data[start]):
        start -= 0 if _names_amino_acid(data, start, end) else _sign_bytes(data, start, low)
    else:
        end += _ending_bytes(data, start, end, high)
    opened = closed = 0
    for position in range(start, end):
        if is_opening(data[position]):
            opened += 1
        elif is_closing(data[position]):
            closed += opened == 0
            opened = max(opened - 1, 0)
    while opened and is_closing(byte_before(data, end, high)):
        opened, end = opened - 1, end + 1
    while closed and start > low and is_opening(data[start - 1]):
        closed, start = closed - 1, start - 1
    return start, end


@helper
def _names_amino_acid(data: np.ndarray, position: int, end: int) -> bool:
    """As "399Gln" and "695X" do. A protein's positions have no sign, so a dash before them is a hyphen."""
    while is_digit(byte_before(data, position, end)):
        position += 1
    first, second = byte_before(data, position, end), byte_before(data, position + 1, end)
    is_code = ord("A") <= first <= ord("Z") and ord("e") <= second <= ord("z")  # "Tdel" is none
    return is_code or first == ord("X")


@helper
def _sign_bytes(data: np.ndarray, start: int, low: int) -> int:
    """The length of the sign before a position. A hyphen after a gene's name counts, as in "TNF-308G>A"."""
    if start - 3 >= low and data[start - 3] == 0xE2:
        ending = data[start - 2] * 256 + data[start - 1]
        return 3 * (ending == 0x8892 or 0x8090 <= ending <= 0x8093)  # a minus sign, a hyphen or an en dash
    if start == low:
        return 0
    if data[start - 1] == ord("*"):  # after a name it numbers an allele, as in "CYP2C9*3"
        return 1 * (start - 1 == low or not (is_letter(data[start - 2]) or is_digit(data[start - 2])))
    return 1 * is_either(data[start - 1], ord("-"), ord("+"))


@helper
def _ending_bytes(data: np.ndarray, start: int, end: int, high: int) -> int:
    """The length of the "*" of a stop codon, the "=" of a silent change, or the "?" of an unknown effect."""
    sign, following, last = byte_before(data, end, high), byte_before(data, end + 1, high), data[end - 1]
    if is_digit(following) or not (is_digit(last) or is_either(last, ord("s"), ord("t"))):
        return 0
    if is_either(data[start], ord("r"), ord("R")) and byte_before(data, start + 1, end) == ord("s"):
        return 0  # after an rs number it marks a footnote
    if sign == ord("*"):
        return 1 + (following == ord("?") and not is_digit(last))
    is_first_residue = last == ord("1") and is_letter(data[end - 2])
    return 1 * (data[start] == ord("p") and (sign == ord("=") or (sign == ord("?") and is_first_residue)))
