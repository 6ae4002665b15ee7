"""One valid HGVS spelling for each change, whether a text or a corpus describes it."""

import functools
import re
from typing import NamedTuple

SUBSTITUTION = ">"
_POINT = re.compile(r"(\*?)(-?[1-9][0-9]{0,9})([-+][1-9][0-9]{0,9})?")
_BASES = re.compile("[ACGT]*")
_INSERTED_BASES = re.compile(r"[ACGT]+|N\[[1-9][0-9]*\]")
_AMINO_ACIDS = re.compile("[ACDEFGHIKLMNPQRSTVWY*]*")
_NEAR = 30  # numbers this close on both sides of a dash are seldom a base and its offset


class Change(NamedTuple):
    level: str  # HGVS's prefix: "c", "g", "m", "n", "r" or "p"
    first: str  # a position, such as "76", "-14", "*5" or "88+1"
    last: str = ""
    edit: str = SUBSTITUTION  # or "del", "dup", "inv", "ins", "delins", "fs" or "ext"
    old: str = ""  # of a range of amino acids, the two at its ends are enough
    new: str = ""
    length: int = 0  # of `old`, where only that is known
    new_end: str = "*?"  # of an extension


class _Point(NamedTuple):
    """Points compare in the order of the sequence."""

    after_stop: str
    base: int
    offset: int

    def __str__(self) -> str:
        return f"{self.after_stop}{self.base}{f'{self.offset:+}' if self.offset else ''}"

    def moved(self, steps: int) -> "_Point":
        """There is no position 0, and an intron's last base is followed by the exon's first."""
        if self.offset < 0 <= self.offset + steps:
            return self._replace(offset=0).moved(self.offset + steps)
        if self.offset:
            return self._replace(offset=self.offset + steps)
        return self._replace(base=self.base + steps + (self.base < 0 <= self.base + steps))


@functools.lru_cache(maxsize=4096)
def hgvs_id(change: Change) -> str | None:
    """None if HGVS cannot say just this, or if the change contradicts itself or changes no base."""
    first, last = _point(change.first), _point(change.last or change.first)
    if not (first and last) or (change.last and last <= first):
        return None
    spelled = (_spell_protein if change.level == "p" else _spell_bases)(change, first, last)
    if spelled and change.level == "r":
        spelled = spelled.lower().replace("t", "u")
    return spelled and f"HGVS:{change.level}.{spelled}"


def _point(position: str) -> _Point | None:
    found = _POINT.fullmatch(position)
    return _Point(found[1], int(found[2]), int(found[3] or 0)) if found and "*-" not in position else None


def _spell_protein(change: Change, first: _Point, last: _Point) -> str | None:
    old, new, edit = change.old, change.new, change.edit
    if not (
        old and (change.first + change.last).isdecimal() and _AMINO_ACIDS.fullmatch(old + new.strip("?"))
    ):
        return None
    if not change.last:
        last = first.moved(len(old) - 1)
    size = last.base - first.base + 1
    if len(old) not in (size, min(size, 2)) or change.length not in (0, size):
        return None
    place = f"{old[0]}{first}" + f"_{old[-1]}{last}" * (size > 1)
    if new == "?":
        return "M1?" if place == "M1" else None
    if edit == "ext" and place == "M1":
        return f"M1ext{change.new_end}" if not new and change.new_end.startswith("-") else None
    if edit == "fs" and new != "*":  # a frame that stops at once is a substitution
        return f"{place}fs" if size == 1 and old != "*" else None
    if edit in ("del", "dup"):
        return place + edit
    if edit == "ins":
        return f"{place}ins{new}" if size == 2 and change.last and new else None
    if not new or edit == "inv" or (edit == "ext" and old != "*"):
        return None
    if size > 1 or len(new) > 1:
        return f"{place}delins{new}"
    if old == new:
        return f"{place}="
    return place + new + f"ext{change.new_end}" * (old == "*")


def _spell_bases(change: Change, first: _Point, last: _Point) -> str | None:
    old, new, edit = change.old, change.new, change.edit
    inserts = edit in ("ins", "delins", SUBSTITUTION)
    if not _BASES.fullmatch(old) or (inserts and not _INSERTED_BASES.fullmatch(new)) or edit in ("fs", "ext"):
        return None
    size = 2 if edit == "ins" else len(old) or change.length
    if not change.last:
        if not (ends := _implied_range(change, first, size)):
            return None
        first, last = ends
    has_offsets = any(end.after_stop or end.offset or end.base < 0 for end in (first, last))
    if (has_offsets and change.level in "gm") or (size and not _may_span(first, last, size)):
        return None
    if edit == SUBSTITUTION:
        return _spell_substitution(first, old, new) if old else None
    if edit == "delins" and len(old) == len(new) == 1:
        return _spell_substitution(first, old, new)
    return None if edit == "inv" and first == last else _place(first, last) + edit + new * inserts


def _implied_range(change: Change, first: _Point, size: int) -> tuple[_Point, _Point] | None:
    """Old papers write a range with a dash, as in "1782-1783delAG" or "1782-83delAG"."""
    if first.offset < 0 < first.base:
        start, second = first._replace(offset=0), -first.offset
        if size > 1 and second in (end := start.base + size - 1, end % 10, end % 100, end % 1000):
            # One digit, as in "1520-2delAAG", is as likely to be an offset.
            return (start, start._replace(base=end)) if second > 9 or second == end else None
        if change.level in "gm" and second > start.base:
            return start, start._replace(base=second)
        if size != 1 and 0 < second - start.base <= min(_NEAR, start.base // 10):
            return None
    # "5382insC" does not tell on which side of that base the new one is.
    return None if change.edit == "ins" else (first, first.moved(max(size, 1) - 1))


def _may_span(first: _Point, last: _Point, size: int) -> bool:
    """The lengths of introns and of the coding sequence are unknown, so a range across them may have any."""
    is_countable = first.after_stop == last.after_stop and (
        first.base == last.base or not (first.offset or last.offset)
    )
    if first.base == last.base and first.offset <= 0 < last.offset:
        return last.offset - first.offset == size - 1
    return first.moved(size - 1) == last if is_countable else size > 1


def _spell_substitution(first: _Point, old: str, new: str) -> str | None:
    """Without the bases that stay, as in "GAG>GTG", or in "G>GA" of a VCF file."""
    while len(old) > 1 and len(new) > 1 and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    while old and new and old[0] == new[0]:
        before, first, old, new = first, first.moved(1), old[1:], new[1:]
    if not old:
        return f"{before}_{first}ins{new}" if new else None
    if len(old) == len(new) == 1:
        return f"{first}{old}>{new}"
    return _place(first, first.moved(len(old) - 1)) + (f"delins{new}" if new else "del")


def _place(first: _Point, last: _Point) -> str:
    return f"{first}" if first == last else f"{first}_{last}"
