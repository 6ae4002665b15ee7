"""The pieces that variants are written with, read from bytes.

Tokens are too coarse for this: "delCTT" and "GlyfsTer" are one token each, but two and three lexemes.
White space and brackets are no lexemes. They are noted on the lexeme that follows them.
"""

import itertools

import numpy as np

from jlink_fast.formats.common.variant_ids import AMINO_ACIDS
from jlink_fast.runtime.jit import Record, helper, int64, is_either, record, subroutine, unsigned
from jlink_fast.text.words import is_closing, is_opening

# The kinds of lexeme, under the names by which the grammar's rules refer to them.
KINDS = (
    "other", "digit", "number", "base", "letter", "amino", "amino_name", "base_name", "bases", "capitals",
    "small_a", "small_t", "small_cg", "small_p", "small_level", "small_bases", "rs", "ivs", "roman", "exon",
    "edit", "edit_noun", "delta", "fs", "codon", "acid", "position", "nucleotide", "unit",
    "dash", "plus", "star", "arrow", "slash", "dot", "comma", "underscore", "equals",
    "to", "by", "for", "of", "at", "from", "and", "the", "swap", "count", "repeat", "allele", "adjective",
)  # fmt: skip
(
    OTHER, DIGIT, NUMBER, BASE, LETTER, AMINO, AMINO_NAME, BASE_NAME, BASES, CAPITALS,
    SMALL_A, SMALL_T, SMALL_CG, SMALL_P, SMALL_LEVEL, SMALL_BASES, RS, IVS, ROMAN, EXON,
    EDIT, EDIT_NOUN, DELTA, FS, CODON, ACID, POSITION, NUCLEOTIDE, UNIT,
    DASH, PLUS, STAR, ARROW, SLASH, DOT, COMMA, UNDERSCORE, EQUALS,
    TO, BY, FOR, OF, AT, FROM, AND, THE, SWAP, COUNT, REPEAT, ALLELE, ADJECTIVE,
) = range(len(KINDS))  # fmt: skip
# The values of an edit. An indel is a site that some people have and others lack, so it has no direction.
DELETION, INSERTION, DUPLICATION, INVERSION, REPLACEMENT, INDEL = range(1, 7)
STOP = ord("*")

LEXEME = record(
    value=np.int64,  # a number's value, a base's or amino acid's capital letter, or the kind of edit
    start=np.int64,
    end=np.int64,
    kind=np.int64,
    is_spaced=np.bool_,
    is_bracketed=np.bool_,  # it is the first thing after an opening bracket
)

_COUNTS = "one two three four five six seven eight nine ten eleven twelve"
_WORDS = {
    **{(AMINO, ord(letter)): code for letter, (code, _) in AMINO_ACIDS.items()},
    **{(AMINO_NAME, ord(letter)): names for letter, (_, names) in AMINO_ACIDS.items()},
    (AMINO, STOP): "ter term stop",
    (BASE_NAME, ord("A")): "adenine adenosine",
    (BASE_NAME, ord("C")): "cytosine cytidine",
    (BASE_NAME, ord("G")): "guanine guanosine",
    (BASE_NAME, ord("T")): "thymine thymidine",
    (RS, 0): "rs",
    (IVS, 0): "ivs",
    (ROMAN, 2): "ii",
    (ROMAN, 3): "iii",
    (EXON, 0): "intron",
    (EXON, 1): "exon ex",
    (EDIT, DELETION): "del",
    (EDIT, INSERTION): "ins",
    (EDIT, DUPLICATION): "dup",
    (EDIT, INVERSION): "inv",
    (EDIT, REPLACEMENT): "delins",
    (EDIT_NOUN, DELETION): "deletion deletions deleted",
    (EDIT_NOUN, INSERTION): "insertion insertions insert inserted",
    (EDIT_NOUN, DUPLICATION): "duplication duplications",
    (EDIT_NOUN, INDEL): "indel",
    (DELTA, DELETION): "delta",
    (FS, 0): "fs frameshift",
    (FS, 1): "ext",  # an extension is written as a frameshift is
    (CODON, 0): "codon codons",
    (ACID, 0): "amino acid acids residue residues",
    (POSITION, 0): "position positions",
    (NUCLEOTIDE, 1): "nucleotide nucleotides nt base bases cdna",
    (UNIT, 1): "bp bps pair pairs basepair basepairs",
    (UNIT, 0): "kb kbp mb mbp kilobase",  # such sizes are rounded, so they give no exact range
    (TO, 0): "to into",
    (BY, 0): "by with",
    (FOR, 0): "for",
    (OF, 0): "of",
    (AT, 0): "at in",
    (FROM, 0): "from",
    (AND, 0): "and",
    (THE, 0): "the an",
    (SWAP, 0): "substitution mutation change exchange polymorphism replacement",
    (SWAP, 1): "transition transversion",  # only bases have these
    **{(COUNT, number): word for number, word in enumerate(_COUNTS.split(), 1)},
    (COUNT, 1): "one single",
    (REPEAT, 0): "repeat repeats",
    (ALLELE, 0): "allele",
    (ADJECTIVE, 0): "homozygous heterozygous frame inframe tandem genomic gene point missense premature"
    " interstitial germline",
}
_SLOTS = 2048
_KEY_BASE, _KEY_MASK = 131, (1 << 55) - 1
_MAX_WORD_LETTERS = 13
_MAX_DIGITS = 10


def _word_table() -> np.ndarray:
    """A hash table with open addressing. Each row is a word's key, its kind and its value."""
    table = np.zeros((_SLOTS, 3), np.int64)
    for (kind, value), words in _WORDS.items():
        for word in words.split():
            key = 0
            for byte in word.encode():
                key = (key * _KEY_BASE + byte) & _KEY_MASK
            slot = key % _SLOTS
            while table[slot, 0]:
                slot = (slot + 1) % _SLOTS
            table[slot] = key, kind, value
    return table


def _byte_table() -> np.ndarray:
    """The kind of each byte that is a lexeme by itself."""
    table = np.full(256, OTHER, np.uint8)
    for characters, kind in {
        "ACGT": BASE, "DEFHIKLMNPQRSVWXY": LETTER, "a": SMALL_A, "tu": SMALL_T, "cg": SMALL_CG, "p": SMALL_P,
        "mnr": SMALL_LEVEL, "-": DASH, "+": PLUS, "*": STAR, ">": ARROW, "/": SLASH, ".": DOT, ",:": COMMA,
        "_": UNDERSCORE, "=?": EQUALS,
    }.items():  # fmt: skip
        table[list(characters.encode())] = kind
    return table


def _beginnings() -> np.ndarray:
    """Whether a known word or a run of bases begins with three letters, by the low five bits of each."""
    table = np.zeros((32, 32, 32), np.bool_)
    for word in (*" ".join(_WORDS.values()).split(), *map("".join, itertools.product("acgt", repeat=3))):
        table[tuple(byte & 31 for byte in word.encode()[:3])] = True
    return table


_WORD_TABLE, _BYTE_KINDS, _BEGINNINGS = _word_table(), _byte_table(), _beginnings()


@helper
def is_ordinary_word(data: np.ndarray, start: int, end: int) -> bool:
    """A quick test that rules out most words of prose by their first three letters."""
    if end - start < 3:
        return False
    first, second, third = data[start], data[start + 1], data[start + 2]
    # After one capital, an "f" may begin the "fs" of "K12Nfs".
    is_small = (unsigned(second - ord("a")) < unsigned(26)) & (second != ord("f"))
    return is_small & ~_BEGINNINGS[first & 31, second & 31, third & 31]


@helper
def is_digit(byte: int) -> bool:
    return unsigned(byte - ord("0")) < unsigned(10)


@helper
def is_letter(byte: int) -> bool:
    return unsigned((byte | 0x20) - ord("a")) < unsigned(26)


@helper
def _is_capital(byte: int) -> bool:
    return unsigned(byte - ord("A")) < unsigned(26)


@helper
def byte_before(data: np.ndarray, position: int, end: int) -> int:
    """The byte at `position` if that is before `end`, or else 0."""
    return int64(data[position]) if position < end else 0


@helper
def _read_code_point(data: np.ndarray, position: int, end: int) -> tuple[int, int]:
    """A character of up to three bytes, and the position after it. Of any other, its first byte."""
    first = byte_before(data, position, end)
    if 0xC0 <= first < 0xE0 and position + 1 < end:
        return (first & 0x1F) << 6 | data[position + 1] & 0x3F, position + 2
    if 0xE0 <= first < 0xF0 and position + 2 < end:
        return (first & 0x0F) << 12 | (data[position + 1] & 0x3F) << 6 | data[
            position + 2
        ] & 0x3F, position + 3
    return first, position + 1


@helper
def _is_dash(character: int) -> bool:
    return character == ord("-") or ord("‐") <= character <= ord("—") or character == ord("−")


@helper
def _is_space(character: int) -> bool:
    """A tab parts a table's cells, so no variant runs across one."""
    is_typographic = 0x2002 <= character <= 0x200A or is_either(character, 0xA0, 0x202F)
    return is_either(character, ord(" "), ord("\n")) or is_typographic


@subroutine
def read_lexeme(data: np.ndarray, position: int, end: int, lexeme: Record) -> None:
    """Fills in the next lexeme. If there is none before `end`, it is an OTHER that starts at `end`."""
    lexeme.is_spaced = lexeme.is_bracketed = False
    character, following = _read_code_point(data, position, end)
    while _is_space(character) or is_opening(character) or is_closing(character):
        lexeme.is_spaced |= _is_space(character)
        lexeme.is_bracketed |= is_opening(character)
        position = following
        character, following = _read_code_point(data, position, end)
    lexeme.start, lexeme.end, lexeme.kind, lexeme.value = position, following, OTHER, 0
    if is_letter(character):
        _read_letters(data, end, lexeme)
    elif is_digit(character):
        _read_number(data, end, lexeme)
    elif _is_dash(character):
        _read_dashes(data, end, lexeme)
    elif character < 0x80:
        lexeme.kind = _BYTE_KINDS[character]
    elif character == ord("→") or is_either(character, ord("⟶"), ord("＞")):
        lexeme.kind = ARROW
    elif is_either(character, ord("Δ"), ord("∆")):
        lexeme.kind, lexeme.value = DELTA, DELETION


@helper
def _read_dashes(data: np.ndarray, end: int, lexeme: Record) -> None:
    """A dash, or an arrow drawn with dashes: "->", "-->", or "----" in old abstracts."""
    lexeme.kind = DASH
    character, following = _read_code_point(data, lexeme.end, end)
    while _is_dash(character):
        lexeme.kind, lexeme.end = ARROW, following
        character, following = _read_code_point(data, following, end)
    if character == ord(">"):
        lexeme.kind, lexeme.end = ARROW, following


@helper
def _read_number(data: np.ndarray, end: int, lexeme: Record) -> None:
    position, digits, group = lexeme.start, 0, 0
    while is_digit(byte_before(data, position, end)):
        if digits < _MAX_DIGITS:
            lexeme.value = 10 * lexeme.value + data[position] - ord("0")
        position, digits, group = position + 1, digits + 1, group + 1
        if group <= 3 and byte_before(data, position, end) == ord(","):  # "140,453,136"
            run = 0
            while run < 4 and is_digit(byte_before(data, position + 1 + run, end)):
                run += 1
            position, group = position + (run == 3), 0
    lexeme.end = position
    lexeme.kind = DIGIT if digits == 1 else NUMBER if digits <= _MAX_DIGITS else OTHER


@subroutine
def _look_up(data: np.ndarray, start: int, end: int) -> int:
    """The row of a word in the table, in any case. An unknown word gets an empty row, whose kind is OTHER."""
    key = 0
    for position in range(start, min(end, start + _MAX_WORD_LETTERS + 1)):
        key = (key * _KEY_BASE + (data[position] | 0x20)) & _KEY_MASK
    slot = key & (_SLOTS - 1)
    while _WORD_TABLE[slot, 0] != 0 and _WORD_TABLE[slot, 0] != key:
        slot = (slot + 1) & (_SLOTS - 1)
    return slot


@subroutine
def _are_bases(data: np.ndarray, start: int, end: int) -> bool:
    """Whether these letters are all bases, in any case."""
    while start < end and _BYTE_KINDS[data[start] & 0xDF] == BASE:
        start += 1
    return start == end


@subroutine
def _starts_edit(data: np.ndarray, start: int, end: int) -> bool:
    if byte_before(data, start, end) == ord("f"):
        return byte_before(data, start + 1, end) == ord("s")
    return start + 3 <= end and is_either(_WORD_TABLE[_look_up(data, start, start + 3), 1], EDIT, FS)


@helper
def _read_letters(data: np.ndarray, end: int, lexeme: Record) -> None:
    start = run_end = capitals_end = lexeme.start
    while _is_capital(byte_before(data, capitals_end, end)):
        run_end = capitals_end = capitals_end + 1
    while is_letter(byte_before(data, run_end, end)):
        run_end += 1
    lexeme.end = run_end
    is_sequence = capitals_end == run_end and _are_bases(data, start, run_end)
    if run_end - start > 1 and not is_sequence and _read_word(data, lexeme):
        return
    if capitals_end > start and _starts_edit(data, capitals_end, run_end):  # "Vfs", "Tdel"
        lexeme.end = capitals_end
    if lexeme.end - start == 1:
        lexeme.kind = _BYTE_KINDS[data[start]]
        lexeme.value = STOP if data[start] == ord("X") else data[start] & 0xDF
    elif _are_bases(data, start, lexeme.end):
        lexeme.kind = BASES if lexeme.end == capitals_end else SMALL_BASES
    elif lexeme.end == capitals_end:
        lexeme.kind = CAPITALS


@helper
def _read_word(data: np.ndarray, lexeme: Record) -> bool:
    """Takes the run of letters if it is a known word, or else its first piece, as in "delCTT" or "Glyfs"."""
    start, run_end = lexeme.start, lexeme.end
    for end in (run_end, start + 3, start + 2):
        if end > run_end:
            continue
        if end < run_end and not (
            _is_capital(data[end]) or _starts_edit(data, end, run_end) or _are_bases(data, end, run_end)
        ):
            continue
        row = _look_up(data, start, end)
        kind = _WORD_TABLE[row, 1]
        if kind == DELTA and data[start + 2] == ord("l") and data[start + 3] == ord("T"):
            continue  # "delTA" deletes two bases
        is_piece = is_either(kind, AMINO, EDIT) or is_either(kind, FS, IVS)
        if is_piece or (kind != OTHER and end == run_end):
            lexeme.end, lexeme.kind, lexeme.value = end, kind, _WORD_TABLE[row, 2]
            return True
    return False
