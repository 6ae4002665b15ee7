"""Whether a span that the weights chose is a variant.

Stages ("T2/T3"), panels ("S2C"), cell lines ("T47D") and phosphorylated sites ("Tyr705") have the shapes of
variants. Such a shape counts only on the evidence of its document.
"""

import re
from collections import defaultdict

from jlink_fast.kinds.variants.context import Document, Mention
from jlink_fast.kinds.variants.reading import SOME_DNA

_SHORT_TEXT = 400  # bytes. A text this short may well name a variant without a word about variation.
_WORD, _PHRASE = 20, 50  # bytes

_ALLELES = rb"allel|polymorph|genotyp(?!ic)|haplotyp|zygo[stu]|snps?\b|carrier"
_VARIATION = (
    _ALLELES + rb"|muta[nt]|mutagen|variant|substitut|missense|nonsense|wild.?type|knock.?in\b|phosphomim"
)
_OF_ALLELES = re.compile(_ALLELES)
_OF_VARIATION = re.compile(_VARIATION)
_OF_EDITS = re.compile(rb"delet|insert|duplicat|repeat|indel|transversion|editing")
_CALLED_SO_AFTER = re.compile(
    rb"(?i)\W{1,3}(?:%s|positive|negative|express|harbo|bearing|transgen|transfect)" % _VARIATION
)
_CALLED_SO_BEFORE = re.compile(rb"(?i)(?:mutation|substitution|polymorphism)s?[^\w.;]{1,3}$")
_NEAR_AFTER = re.compile(rb"(?i)(?:[^\w.;]{1,3}\w+){0,2}?[^\w.;]{1,3}(?:%s)" % _VARIATION)
_NEAR_BEFORE = re.compile(rb"(?i)(?:%s)\w*(?:[^\w.;]{1,3}\w+)?[^\w.;]{1,3}$" % _VARIATION)

# A list can be cut into these in one way only, so a failing match does not try many.
_NAME, _JOINT = rb"(?=\w*[A-Z0-9])[\w+]+", rb"(?:,? (?:and|or|to|&) |[,/&-] ?)"
# It ends with the mention's first two bytes, since only a panel's name goes on with a list of panels.
_LABELLED = re.compile(
    rb"\b(?i:(?:fig(?:ure)?|table|panel|movie|video|appendix|lane|stage|grade|group)s?\.?|cat\.|no\.|lot)"
    rb" ?[#:]? ?(?:(?:S?\d\d?[A-Za-z]?(?:/[A-Z])?%s)+S?\d.?|..)$" % _JOINT
)
_PANEL = re.compile(rb"S?\d")
_CELLS_AFTER = re.compile(
    rb"(?:%s%s)*\)?(?:[ -](?!(?:in|of|on|to|for|from|and|or|with|by|the|is|was|\w+ed)\b)[\w+]+){0,4}?"
    rb"[ -](?i:cells?|lines?|xenografts?)\b" % (_JOINT, _NAME)
)
_CELLS_BEFORE = re.compile(rb"\b(?:lines?,? \(?|cells? \()(?:%s%s)*$" % (_NAME, _JOINT))
_PHOSPHORYLATION = re.compile(rb"(?i)phospho|\bp-?(?-i:[A-Z])")
_ONE_LETTER = re.compile(rb"(?:\xce\x94|R)?[A-Z]\W?(\d+)(?!.*(?:del|ins|dup|fs|ext|_))")
_ONE_WORD = re.compile(rb"[A-Z]+\d+[A-Z]?")
_NEXT_NUMBER = re.compile(rb" ?\(?(\d+)")
_PARTED = re.compile(rb"\d\)?(?:[^\w()]+| to )[A-Za-z]+$")


def are_variants(document: Document) -> list[bool]:
    mentions = document.mentions
    verdicts = [_by_itself(mention) for mention in mentions]
    doubtful = defaultdict(list)
    for mention, verdict in zip(mentions, verdicts, strict=True):
        if verdict is None:
            doubtful[mention.text].append(mention)
    if not doubtful:
        return list(map(bool, verdicts))
    changed = {
        each.reading.change.first.lstrip("-")
        for each, verdict in zip(mentions, verdicts, strict=True)
        if each.reading.change and verdict is not False
    }
    by_text = {text: _by_neighbours(document, uses, changed) for text, uses in doubtful.items()}
    has_variant = any(verdicts) or any(by_text.values())
    for text in [text for text, verdict in by_text.items() if verdict is None]:
        is_short = len(document.text) < _SHORT_TEXT and doubtful[text][0].reading.change is not None
        is_edit = not _ONE_WORD.fullmatch(text) and document.says(_OF_EDITS)
        by_text[text] = has_variant or is_short or is_edit or document.says(_OF_VARIATION)
    return [
        bool(by_text[each.text]) if own is None else own for each, own in zip(mentions, verdicts, strict=True)
    ]


def _by_itself(mention: Mention) -> bool | None:
    """None if other things are written so too."""
    reading, change = mention.reading, mention.reading.change
    if change and change.old and change.old == change.new and change.level in (SOME_DNA, *"cgmnr"):
        return False
    if reading.has_prefix or mention.text.startswith(b"rs"):
        return True
    if is_cut_short(mention):
        return False
    if change and change.first and b"/" not in mention.text and not _ONE_LETTER.match(mention.text):
        return True
    return False if _is_label(mention) else None


def _is_label(mention: Mention) -> bool:
    """Only after a list of panels can the word for them be far away."""
    before = mention.before if _PANEL.match(mention.text) else mention.before[-_WORD:]
    return bool(_LABELLED.search(before + mention.text[:2]))


def is_cut_short(mention: Mention) -> bool:
    """As "T2/T" is in "T2/T3", "C26H" in "C26H30O5", and "Gln 35-Ala" in "Gln 35-Ala 36"."""
    number = _NEXT_NUMBER.match(mention.after) if mention.text[-1:].isalpha() else None
    if not number or (number.start(1) and not _PARTED.search(mention.text)):
        return False
    change = mention.reading.change
    return not (change and change.first == number[1].decode() and change.old != change.new)  # "Ile105/Val105"


def _by_neighbours(document: Document, uses: list[Mention], changed: set[str]) -> bool | None:
    """One verdict for all uses of a text. `changed` has the positions of the document's changes."""
    text, site = uses[0].text, uses[0].reading.site
    if (site in changed) if site else any(each.follows_gene for each in uses):
        return True
    if any(
        _CALLED_SO_AFTER.match(each.after) or _CALLED_SO_BEFORE.search(each.before[-_WORD:]) for each in uses
    ):
        return True
    if site and any(_PHOSPHORYLATION.search(each.before[-_PHRASE:]) for each in uses):
        return False
    is_one_word, letter = _ONE_WORD.fullmatch(text), _ONE_LETTER.match(text)
    is_one_digit = letter and len(letter[1]) == 1
    if is_one_digit and not is_one_word:  # "G1 to S"
        return False
    others = [each for each in uses if not (is_one_word and _names_cells(each))]
    if any(_NEAR_AFTER.match(each.after) or _NEAR_BEFORE.search(each.before[-_PHRASE:]) for each in others):
        return True
    if len(others) < len(uses):
        return False
    if site:
        return document.says(_OF_ALLELES)
    if is_one_digit or (letter and all(each.before[-1:].isupper() for each in uses)):  # "HMG20A"
        return any(map(_is_listed_with_change, uses))
    return None


def _names_cells(mention: Mention) -> bool:
    is_called_so = _CELLS_AFTER.match(mention.after) or _CELLS_BEFORE.search(mention.before)
    return mention.is_listed_as_cells or bool(is_called_so)


def _is_listed_with_change(mention: Mention) -> bool:
    """As "A4V" is in "A4V and G37R"."""
    change = rb"\b[A-Z]\d\d+[A-Z]\b"
    return bool(re.match(_JOINT + change, mention.after) or re.search(change + _JOINT + b"$", mention.before))
