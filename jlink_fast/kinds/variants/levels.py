"""The level of a change that has no prefix: a protein, or which kind of DNA. It is "" if unsure."""

import bisect
import re
from collections.abc import Sequence

from jlink_fast.formats.common.hgvs import Change
from jlink_fast.kinds.variants.context import Document, Mention
from jlink_fast.kinds.variants.reading import DNA_OR_PROTEIN, SOME_DNA

# A, C, G and T are amino acids too, so "G93A" has two readings. Each sign gives points to the protein's.
# A point is about a doubling of the odds, and the change gets a level only beyond these sums.
_PROTEIN_FROM, _DNA_UP_TO = 3, -4
# Alanine and threonine often swap. No change of one base swaps A and C, C and T, or G and T, but experiments
# do put in an alanine or a cysteine.
_PAIR_POINTS = {"AT": 2, "TA": 1, "GC": 0, "CG": 0, "CA": 0, "GA": -1, "AG": -2, "AC": -2}
_OTHER_PAIR_POINTS = -8
_POSITION_LIMITS = 100, 500, 1000, 2000, 5000
_POSITION_POINTS = 3, 1, 0, -2, -3, -8  # proteins are shorter than genes
_RESTATED_POINTS, _NEAR_POINTS, _DOCUMENT_POINTS = 16, 3, 2
_OF_DNA = re.compile(
    rb"polymorph|snps?\b|genotyp|haplotyp|nucleotide|transition|transversion|promoter|intron|utr\b"
    rb"|[rt]rna|mtdna"
)
_OF_PROTEIN = re.compile(rb"amino.acid|residue|mutants?\b|mutagenesis|transgenic|mice|mouse|phosphoryl")
_NEAR = 40  # bytes

_MITOCHONDRIAL_BASES = 16_569  # few coding sequences are longer
_MITOCHONDRIAL_BEFORE = re.compile(
    rb"(?i)(?:\bchrMT?|\bmt|\bmt-\w+|(?:mtDNA|mitochondrial)(?: ?\(?(?:mt|DNA|genome|genes?|point|mutations?|"
    rb"variants?|[rt]RNA(?:[-(]?\w{3}\b)?|1[26]S|ND\d)\)?)*|h(?:eter|om)oplasmic)\W{0,3}$"
)
_MITOCHONDRIAL_AFTER = re.compile(
    rb"(?i)\W{1,2}(?:(?:point|mutation|variant|transition|substitution|in|of|the|human) )*"
    rb"(?:mtDNA|mitochondrial|mt-)"
)
_CHROMOSOME_BEFORE = re.compile(
    rb"(?i)(?:\bchr(?:omosome)? ?(?:\d+|[XY])[:,_ -]|\b(?:\d\d?|[XY]|N[CG]_[\d.]+):) ?$"
)
# Mitochondrial DNA, ribosomal RNAs and viruses' genomes are numbered from their own first base.
_OF_OTHER_NUMBERING = re.compile(
    rb"mtdna|mt-(?:nd|co|t|rnr|atp|cyb)|mitochondrial (?:dna|genom|trna|1[26]s|mutation)|heteroplasm"
    rb"|homoplasm|melas\b|merrf|lhon|rrna|ribosomal rna|precore|core promoter|viral genome|sars-cov|hbv\b"
)
# An X is a stop, but also any amino acid. No change of one base makes a stop codon of the first kind.
_FAR_FROM_A_STOP, _TO_X = (re.compile(rb"[%s]\d+X" % own) for own in (b"ADFHIMNPTV", b"A-Z"))
_OF_STOPS = re.compile(rb"nonsense|stop|truncat|terminat|frame.?shift")
_OF_ONCOGENES = re.compile(rb"activating|oncogen|kinase inhibitor|\btkis?\b|nsclc|lung (?:cancer|adenoc)")
# "p.(" that the span lacks, or the prefix of a list such as "m.[73A>G;263A>G]".
_PREFIX_BEFORE = re.compile(rb"\b([cgmnrp])\. ?(?:\(|\[[^ ]*(?:; ?)?)?$")


def levels_of(document: Document, mentions: Sequence[Mention]) -> list[str]:
    """Of mentions that have a change. All uses of a change in a document get one level."""
    changes = [_with_prefix_before(each) for each in mentions]
    uses: dict[Change, list[Mention]] = {}
    for mention, change in zip(mentions, changes, strict=True):
        if change.level in (SOME_DNA, DNA_OR_PROTEIN):
            uses.setdefault(change, []).append(mention)
    known = _Known(changes) if uses else None  # most documents need none
    levels = {change: _level(document, change, own, known) for change, own in uses.items() if known}
    return [
        "" if _is_to_any_residue(document, mention) else levels.get(change, change.level)
        for mention, change in zip(mentions, changes, strict=True)
    ]


def _is_to_any_residue(document: Document, mention: Mention) -> bool:
    """As "V600X" and "G719X" are."""
    if not _TO_X.fullmatch(mention.text) or document.says(_OF_STOPS):
        return False
    return bool(_FAR_FROM_A_STOP.match(mention.text)) or document.says(_OF_ONCOGENES)


class _Known:
    """What the document's other changes tell."""

    def __init__(self, changes: Sequence[Change]) -> None:
        sure = [each for each in changes if each.level != DNA_OR_PROTEIN]
        self.levels = {
            (each.first, each.old, each.new): each.level for each in sure if each.level == SOME_DNA
        }
        self.levels |= {
            (each.first, each.old, each.new): each.level for each in sure if each.level != SOME_DNA
        }
        plain = [each for each in sure if each.first.isdecimal()]
        self.residues = {int(each.first) for each in plain if each.level == "p"}
        self.codons = {_codon_of(int(each.first)) for each in plain if each.level in ("c", SOME_DNA)}
        is_dna = (each.level == DNA_OR_PROTEIN and _own_points(each) <= _DNA_UP_TO for each in changes)
        self.has_bare_dna = any(is_dna) or any(each.level == SOME_DNA for each in sure)


def _with_prefix_before(mention: Mention) -> Change:
    change = mention.reading.change
    assert change
    if change.level in (SOME_DNA, DNA_OR_PROTEIN) and (prefix := _PREFIX_BEFORE.search(mention.before)):
        return change._replace(level=prefix[1].decode())
    return change


def _level(document: Document, change: Change, uses: list[Mention], known: _Known) -> str:
    restated = known.levels.get((change.first, change.old, change.new), "")
    if restated not in ("", SOME_DNA):
        return restated
    if change.level == DNA_OR_PROTEIN and not restated:
        points = _own_points(change) + _context_points(document, change, uses, known)
        if points > _DNA_UP_TO:
            return "p" if points >= _PROTEIN_FROM else ""
    return _kind_of_dna(document, change, uses, known)


def _own_points(change: Change) -> int:
    position = _POSITION_POINTS[bisect.bisect(_POSITION_LIMITS, int(change.first))]
    return position + _PAIR_POINTS.get(change.old + change.new, _OTHER_PAIR_POINTS)


def _context_points(document: Document, change: Change, uses: list[Mention], known: _Known) -> int:
    position = int(change.first)
    is_residue = position in known.codons or position in known.residues  # "c.35G>C (G12A)", "G12A and G12V"
    if is_residue != (_codon_of(position) in known.residues):  # "T1799A (V600E)"
        return _RESTATED_POINTS if is_residue else -_RESTATED_POINTS
    near = b" ".join(each.before[-_NEAR:] + b" " + each.after[:_NEAR] for each in uses).lower()
    if change.old == change.new and re.search(rb"(?<!non.)(?<!non)synonymous|silent", near):
        return _RESTATED_POINTS
    by_words = bool(_OF_PROTEIN.search(near)) - bool(_OF_DNA.search(near))
    by_topic = document.says(_OF_PROTEIN) - document.says(_OF_DNA)
    return _NEAR_POINTS * by_words + _DOCUMENT_POINTS * (by_topic + bool(known.residues) - known.has_bare_dna)


def _codon_of(base: int) -> int:
    return (base + 2) // 3


def _kind_of_dna(document: Document, change: Change, uses: list[Mention], known: _Known) -> str:
    """A position in a gene is taken for one of its coding sequence, as the corpora do."""
    if not change.first.isdecimal():
        return "c"  # no other kind has signs and offsets
    position = int(change.first)
    is_far = position > _MITOCHONDRIAL_BASES
    if any((is_far or b":" in each.before[-2:]) and _CHROMOSOME_BEFORE.search(each.before) for each in uses):
        return "g"
    if is_far:
        return ""
    for each in uses:
        if _MITOCHONDRIAL_BEFORE.search(each.before) or _MITOCHONDRIAL_AFTER.match(each.after):
            return "m"
    return "c" if _codon_of(position) in known.residues or not document.says(_OF_OTHER_NUMBERING) else ""
