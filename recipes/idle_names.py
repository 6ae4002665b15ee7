"""Brand names and formulae that abstracts mostly use for something else."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import pyarrow as pa

from jlink_fast.training.corpora import Corpus
from jlink_fast.training.unlabelled import Unlabelled
from recipes.more_names import headings, without_names

_MIN_ABSTRACTS, _MIN_WORDS_OF_A_PREFIX = 5, 200
_MIN_SHARE_BORNE_OUT = 0.15
_LEADING_LETTERS, _MIN_PART_LETTERS = 4, 4
_WORD = re.compile(r"[A-Za-z]+\d*")
_LIKE_AN_ACRONYM = re.compile(r"[A-Z]{2}\d")


def without_idle_names(chemicals: pa.Table, corpora: Sequence[Corpus], unlabelled: Unlabelled) -> pa.Table:
    """Drops a doubtful synonym that is common, but never annotated and seldom near its concept's heading.

    "Frontline" is a brand of fipronil and "VO2" is vanadium dioxide, but no abstract on frontline workers or
    on oxygen uptake says so.
    """
    heading_of = dict(headings(chemicals))
    doubtful = {
        _as_written(name)
        for own in chemicals["synonyms"].to_pylist()
        for name in own
        if _LIKE_AN_ACRONYM.fullmatch(name) or _joins_two_words(name.lower(), unlabelled.english)
    }
    holders = defaultdict(list)
    for document in (*unlabelled.counted, *unlabelled.uncounted):
        for word in doubtful.intersection(_WORD.findall(document.text)):
            holders[word].append(document)
    annotated = {
        text[start:end].lower().removesuffix("s")
        for corpus in corpora
        for _, text, mentions, _ in corpus.documents
        for start, end, kind, _ in mentions
        if kind == "Chemical"
    }

    words = {word.lower() for name in heading_of.values() for word in _WORD.findall(name)}
    starts = Counter(word[:length] for word in words for length in range(_MIN_PART_LETTERS, len(word) - 3))

    def is_idle(concept: str, name: str) -> bool:
        # "Tetra" is carbon tetrachloride in a workshop, and a prefix everywhere else.
        if starts[name.lower()] >= _MIN_WORDS_OF_A_PREFIX and name.lower() not in annotated:
            return True
        own, lead = holders.get(_as_written(name), ()), heading_of[concept].lower()[:_LEADING_LETTERS]
        if len(own) < _MIN_ABSTRACTS or name.lower().removesuffix("s") in annotated:
            return False
        borne_out = sum(concept in each.headings or lead in each.text.lower() for each in own)
        return borne_out < _MIN_SHARE_BORNE_OUT * len(own)

    return without_names(chemicals, is_idle)


def _as_written(name: str) -> str:
    """A word is looked for in lower case, where it is no brand."""
    return name.lower() if name.isalpha() else name


def _joins_two_words(word: str, english: Collection[str]) -> bool:
    cuts = range(_MIN_PART_LETTERS, len(word) - _MIN_PART_LETTERS + 1)
    return any(word[:cut] in english and word[cut:] in english for cut in cuts)
