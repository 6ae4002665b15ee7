"""The corpora's ids of variants, spelled as those of mentions are.

tmVar writes a change as fields: `p|SUB|V|600|E`, `c|DEL|1521_1523|CTT`, `p|FS|R|58||`. It may add notes
after semicolons: `;Gene:673;RS#:113488022;VariantGroup:0`.
"""

import re

from jlink_fast.formats.common.hgvs import Change, hgvs_id

# Each letter's three-letter code, and its names.
AMINO_ACIDS = {
    "A": ("ala", "alanine"), "C": ("cys", "cysteine"), "D": ("asp", "aspartate aspartic"),
    "E": ("glu", "glutamate glutamic"), "F": ("phe", "phenylalanine"), "G": ("gly", "glycine"),
    "H": ("his", "histidine"), "I": ("ile", "isoleucine"), "K": ("lys", "lysine"), "L": ("leu", "leucine"),
    "M": ("met", "methionine"), "N": ("asn", "asparagine"), "P": ("pro", "proline"),
    "Q": ("gln", "glutamine"), "R": ("arg", "arginine"), "S": ("ser", "serine"), "T": ("thr", "threonine"),
    "V": ("val", "valine"), "W": ("trp", "tryptophan"), "Y": ("tyr", "tyrosine"), "*": ("ter", "termination"),
}  # fmt: skip
_LETTERS = {code.title(): letter for letter, (code, _) in AMINO_ACIDS.items()} | {"X": "*"}
_CODE = re.compile("|".join(_LETTERS))
_TMVAR = re.compile(r"(?:tmVar:)?([a-z]?)\|([A-Z][^;]*)")
_RS_NUMBER = re.compile(r"(?i:(?:tmVar:|dbSNP:)?rs|RS#:)([0-9]+)")
_NOTE = re.compile(r"[;,]\s*(?=[A-Za-z0-9]+#?:|rs[0-9]|Gene[0-9])")
_NOTE_KEYS = re.compile(r"Gene|Disease|Va.iantGroup|Corresponding|CA#|RS#")
_EDITS = {"DEL": "del", "INS": "ins", "DUP": "dup", "INDEL": "delins"}


def rs_curie(identifier: str) -> str | None:
    return f"dbSNP:rs{found[1]}" if (found := _RS_NUMBER.fullmatch(identifier)) else None


def parse_variant_ids(column: str) -> tuple[str, ...] | None:
    """The ids of a column that starts with a variant's id, in any spelling. None for any other column."""
    if change := _TMVAR.match(column):
        spelled = _spell(change[1], *change[2].split("|")[:5])
        return (spelled,) if spelled else ()
    if not (column.startswith("HGVS:") or _RS_NUMBER.match(column)):
        return None
    # An HGVS id may hold "+", "," and ";", so these part ids only where another id or a note follows.
    first, *others = (part.strip() for each in _NOTE.split(column) for part in each.split("|"))
    parts = [first, *(part for part in others if part and not _NOTE_KEYS.match(part))]
    return tuple(dict.fromkeys(rs_curie(part) or part for part in parts))


def _spell(
    level: str, edit: str, first: str = "", second: str = "", third: str = "", _: str = ""
) -> str | None:
    if edit in ("SUB", "FS"):
        old, new = _one_letter(first), _one_letter(third)
        if edit == "FS" or (old + new).strip("ACGT"):  # the corpora give some of these the level "c"
            level = "p"
        change = Change(level, *_ends(second), "fs" if edit == "FS" else ">", old, new)
    elif edit not in _EDITS or (edit == "INDEL" and not second.isalpha()):  # some have the site, others not
        return None
    elif edit in ("INS", "INDEL"):
        new = f"N[{second}]" if second.isdecimal() else _one_letter(second)
        change = Change(level, *_ends(first), _EDITS[edit], new=new)
    elif second.isdecimal():
        change = Change(level, *_ends(first), _EDITS[edit], length=int(second[:10]))
    else:
        change = Change(level, *_ends(first), _EDITS[edit], _one_letter(second))
    return hgvs_id(change) if level else None


def _one_letter(residues: str) -> str:
    return _CODE.sub(lambda code: _LETTERS[code[0]], residues).upper()


def _ends(place: str) -> tuple[str, str]:
    first, _, last = place.partition("_")
    return first.removeprefix("+"), last.removeprefix("+")
