"""What a mention says by itself.

Its lexemes are rewritten in a short notation, with the place first: "Lys to Asn at codon 198" becomes
"198K>N". A pattern must then match all of it, so that no word that could alter the meaning is passed over.
"""

import functools
import re
from typing import NamedTuple

from jlink_fast.formats.common.hgvs import SUBSTITUTION, Change
from jlink_fast.kinds.variants import lexemes as lx
from jlink_fast.kinds.variants.finding import lexemes_of

# The levels of a change without a prefix, where the mention alone does not settle it.
SOME_DNA, DNA_OR_PROTEIN = "DNA", "DNA or protein"

_SYMBOLS = {
    lx.DASH: "-", lx.PLUS: "+", lx.STAR: "*", lx.SLASH: "/", lx.UNDERSCORE: "_", lx.AND: "and",
    lx.ARROW: ">", lx.TO: ">", lx.BY: ">", lx.FOR: "<",
    lx.AT: "@", lx.OF: "@", lx.POSITION: "@", lx.CODON: "codon", lx.ACID: "acid", lx.NUCLEOTIDE: "nt",
    lx.DOT: "", lx.COMMA: "", lx.THE: "", lx.FROM: "", lx.SWAP: "", lx.ADJECTIVE: "",
}  # fmt: skip
_SYMBOLS_BY_VALUE = {
    **dict.fromkeys((lx.EDIT, lx.EDIT_NOUN, lx.DELTA), ("", "del", "ins", "dup", "inv", "delins", "indel")),
    lx.FS: ("fs", "ext"),
    lx.UNIT: ("kb", "bp"),
    lx.EXON: ("intron", "exon"),
}
_IDLE_WORDS = {b"is", b"was", b"were", b"replaced", b"substituted", b"identified", b"starting", b"between"}
# The genetic code, with the bases in the order A, C, G, T.
_CODE = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"

_POINT = r"[-+*]?\d+(?:[-+]\d+)?"
_PLACE = rf"(?P<first>{_POINT})(?:_(?P<last>{_POINT}))?"
_SITES = r"(?P<old>[A-Z*])-?(?P<first>\d+)(?:[-_](?P<end>[A-Z*])(?P<last>\d+))?"
_EDIT = "(?P<edit>delins|del|dup|inv|ins)"
_STRETCH = r"(?:\{?(?P<length>\d+)\}?)?(?P<old>[A-Z*]*)"
# Substitutions, frameshifts and extensions, edits of bases, and edits of amino acids. A size is in braces.
_PATTERNS = tuple(
    map(
        re.compile,
        (
            rf"(?:{_PLACE})?(?P<old>[A-Z*]+)>(?P<new>[A-Z*]+)",
            rf"(?:{_PLACE})?(?P<new>[A-Z*]+)<(?P<old>[A-Z*]+)",
            rf"(?P<first>{_POINT})?(?P<old>[A-Z]{{3}}|[A-Z])/(?P<new>[A-Z]{{3}}|[A-Z*])",
            r"(?P<old>[A-Z*])(?P<first>[-+]?\d+)[->/]?(?P<new>[A-Z*=?])(?P=first)?",
            r"(?P<old>[A-Z])(?P<first>\d+)(?P<new>[A-Z*]?)(?P<edit>fs)[\d*?]*",
            r"(?P<old>[M*])(?P<first>\d+)(?P<new>[A-Z]?)(?P<edit>ext)(?:M?(?P<new_end>-\d+|\*\d+)|\*?\??)",
            rf"{_PLACE}del{_STRETCH}(?P<edit>ins)(?P<new>[A-Z]+|\d+)",
            rf"{_PLACE}{_EDIT}{_STRETCH}",
            rf"{_PLACE}(?:\{{(?P<length>\d+)\}})?(?P<old>[A-Z]*)-?{_EDIT}",
            rf"{_EDIT}{_PLACE}(?P<old>[A-Z]+)",
            rf"{_SITES}(?:del[A-Z]*(?=ins))?(?P<edit>delins|ins|>)(?P<new>[A-Z*]+)",
            rf"{_SITES}(?P<edit>del|dup)(?:[A-Z]*|(?P<length>\d+))",
            rf"(?P<edit>del)-?{_SITES}",
        ),
    )
)
# They drop an exon before an exact place, and mark sizes ("6-bp"), ranges ("12 to 14") and arrows ("-to-").
_REWRITINGS = (
    (re.compile(r"@?exon\d+,?(?=@|nt|codon)"), ""),
    (re.compile(r"(?<![\d+-])(\d+)-?(?:nt|bp)(?:-?(?:nt|bp))*-?"), r"{\1}"),
    (re.compile(r"(?<=\d)(?:>|and(?=\d+$))(?=[-+]?\d)"), "_"),
    (re.compile("-?([<>])-?"), r"\1"),
)
_PLACE_IN_WORDS = re.compile(rf"((?:@|codon|acid|nt)(?:-?(?:@|codon|acid|nt))*)({_POINT}(?:_{_POINT})?),?")
_PLACE_WORDS = re.compile("@|codon|acid|nt")
_SITE = re.compile(r"[A-Z*]+-?(\d+)|[-+]?(\d+)-?[A-Z*]+")
# Breakpoints that are known only roughly, and repeats. HGVS's own spelling is the only usual one.
_AS_WRITTEN = re.compile(
    rf"[cgmn]\.(?:\({_POINT}_{_POINT}\)_\({_POINT}_{_POINT}\)(?:del|dup)|{_POINT}[ACGT]+\[\d+\])".encode()
)
_RS_NUMBER = re.compile(rb"(?i)rs\W{0,3}(\d{1,10})\)?")
_ROUGH_PLACE = re.compile(rb"\. ?\([^()]*_[^()]*\) ?[a-z]")
_HYPHENED_NAME = re.compile(rb"[A-Za-z]{3}")  # "Arg-97-Gly", whereas "R-4Q" is before the mature protein


class Reading(NamedTuple):
    change: Change | None = None  # its `first` is empty if no place is named
    concept_id: str | None = None  # if that needs no spelling
    site: str = ""  # the position of a residue that is named without a change, as in "Val158"
    has_prefix: bool = False


@functools.lru_cache(maxsize=4096)
def read_mention(mention: bytes) -> Reading:
    if number := _RS_NUMBER.fullmatch(mention):
        return Reading(concept_id=f"dbSNP:rs{int(number[1])}")
    if _AS_WRITTEN.fullmatch(mention):
        return Reading(concept_id=f"HGVS:{mention.decode()}", has_prefix=True)
    notation, prefix, levels = _notation(mention)
    for pattern, replacement in _REWRITINGS:
        notation = pattern.sub(replacement, notation)
    unit = ""
    if place := _PLACE_IN_WORDS.search(notation):
        unit, notation = place[1], place[2] + notation[: place.start()] + notation[place.end() :]
    notation = _PLACE_WORDS.sub("", notation)
    if (site := _SITE.fullmatch(notation)) and not mention.startswith(b"("):  # "(CA)12" is a repeat
        return Reading(site=site[1] or site[2], has_prefix=bool(prefix))
    found = next(filter(None, (pattern.fullmatch(notation) for pattern in _PATTERNS)), None)
    change = found and _with_level(_change_of(found), found, prefix, levels, unit)
    if change and change.level == "p" and change.first.startswith("-") and _HYPHENED_NAME.match(mention):
        change = change._replace(first=change.first[1:])
    return Reading(None if _ROUGH_PLACE.search(mention) else change, has_prefix=bool(prefix))


def _notation(mention: bytes) -> tuple[str, str, set[str]]:
    """Also gives the prefix's letter, and the levels that the words imply."""
    lexemes = lexemes_of(mention).tolist()
    kinds = [*(lexeme[3] for lexeme in lexemes), lx.OTHER]
    notation, prefix, levels, name = "", "", set(), ""
    for index, (value, start, end, kind, _, is_bracketed) in enumerate(lexemes):
        word, following = mention[start:end], kinds[index + 1]
        is_alone = following not in (lx.ARROW, lx.SLASH) and index + 1 < len(lexemes)
        if lx.SMALL_CG <= kind <= lx.SMALL_LEVEL and (following == lx.DOT or (index == 0 and is_alone)):
            prefix = word.decode()
        elif kind in (lx.DIGIT, lx.NUMBER, lx.COUNT):
            notation += "," * notation[-1:].isdecimal() + str(value)
        elif kind == lx.SMALL_A and is_alone and mention[end : end + 1].isspace():
            continue  # the article
        elif lx.BASE <= kind <= lx.SMALL_CG or kind == lx.SMALL_BASES:
            residues = "T" if kind == lx.SMALL_T else chr(value) if value else word.decode().upper()  # or "u"
            if name and is_bracketed and (residues == name or (kind == lx.BASES and len(residues) == 3)):
                continue  # "valine (Val)" and "valine (GTG)" are one residue
            notation, name = notation + residues, residues * (lx.AMINO <= kind <= lx.BASE_NAME)
            if kind not in (lx.BASE, lx.BASES):
                levels.add("p" if kind in (lx.LETTER, lx.AMINO, lx.AMINO_NAME, lx.CAPITALS) else SOME_DNA)
        elif kind in _SYMBOLS_BY_VALUE:
            notation += _SYMBOLS_BY_VALUE[kind][value]
        elif word not in _IDLE_WORDS:
            notation += _SYMBOLS.get(kind, word.decode() if kind == lx.EQUALS else "#")
            levels |= {SOME_DNA} if kind == lx.SWAP and value else set()
    return notation, prefix, levels


def _change_of(found: re.Match[str]) -> Change:
    parts = found.groupdict("")
    old, new = parts["old"] + parts.get("end", ""), parts.get("new", "")
    edit = parts.get("edit", SUBSTITUTION)
    length = int(parts.get("length") or 0)
    if edit == "ins" and "del" in found[0]:
        edit = "delins"
    elif edit in ("ins", "delins") and "new" not in parts:
        old, new, length = "", old or str(length), 0
    new = f"N[{new}]" if new.isdecimal() else old if new == "=" else new
    first, last = parts["first"].removeprefix("+"), parts.get("last", "").removeprefix("+")
    return Change("", first, last, edit, old, new, length, parts.get("new_end") or "*?")


def _with_level(
    change: Change, found: re.Match[str], prefix: str, levels: set[str], unit: str
) -> Change | None:
    """`levels` are those that the residues imply, and `unit` has the words before the position."""
    old, new, is_substitution = change.old, change.new, change.edit == SUBSTITUTION
    if "codon" in unit and "p" not in levels:
        is_codon = is_substitution and len(old) == len(new) == 3 and "*" not in old + new
        # "G to A at codon 12" does not tell which of three bases changes.
        return change._replace(level="p", old=_translated(old), new=_translated(new)) if is_codon else None
    if "/" in found[0] and len(old + new) > 2:
        return None  # two genotypes
    # A base is written after its position ("35delG"), and an amino acid before it ("G35del").
    is_site_first = found.start("old") < found.start("first")
    is_protein_edit = is_site_first and not levels and (change.last or not is_substitution)
    if "acid" in unit or "*" in old + new or is_protein_edit:
        levels = levels | {"p"}
    if prefix:
        return change._replace(level=prefix)
    if "nt" in unit or "{" in found[0]:
        levels = levels | {SOME_DNA}
    if "p" in levels:
        return None if SOME_DNA in levels else change._replace(level="p")
    if is_site_first and not levels and found[0].isalnum():
        return change._replace(level=DNA_OR_PROTEIN)
    return _as_dna(change, found[0], levels)


def _as_dna(change: Change, notation: str, levels: set[str]) -> Change | None:
    """Without a prefix, a number may count something else than the bases of a gene."""
    size = len(change.old) or change.length
    dashed = None if size == 1 or change.last else re.fullmatch(r"(\d+)-(\d+)", change.first)
    if dashed and int(dashed[2]) > int(dashed[1]):
        change = change._replace(first=dashed[1], last=dashed[2])
    if (
        re.match(r"[-+]\d\D", notation)  # from some splice site
        or not (size or change.new or change.last)  # exon "19del"
        or (size == len(change.new) == 3 and not (levels or change.last))  # codon "26 GAG>AAG"
    ):
        return None
    return change._replace(level=SOME_DNA)


def _translated(codon: str) -> str:
    return _CODE[int(codon.translate(str.maketrans("ACGT", "0123")), 4)]
