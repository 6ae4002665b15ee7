"""Which headings NLM gave the abstracts that hold a phrase."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache

import pyarrow as pa

from jlink_fast.training.unlabelled import UnlabelledDocument
from recipes.more_names import Phrase, phrase_of


class Hierarchy:
    def __init__(self, vocabulary: pa.Table) -> None:
        rows = vocabulary.select(["concept_id", "parent_ids"]).to_pydict()
        self.parents = dict(zip(*rows.values(), strict=True))
        self.at_or_above = cache(self._at_or_above)

    def _at_or_above(self, concept: str) -> frozenset[str]:
        # MeSH has a few cycles, so this cannot simply recurse.
        found, waiting = set(), [concept]
        while waiting:
            if (each := waiting.pop()) in self.parents and each not in found:
                found.add(each)
                waiting += self.parents[each]
        return frozenset(found)


class IndexedText:
    """The indexed abstracts, as the stems of their words."""

    def __init__(self, documents: Iterable[UnlabelledDocument]) -> None:
        indexed = [each for each in documents if each.headings]
        self.texts, self.headings = (
            [phrase_of(each.text) for each in indexed],
            [set(each.headings) for each in indexed],
        )
        self.uses = Counter(heading for own in self.headings for heading in own)

    def holders(self, phrases: Collection[Phrase]) -> dict[Phrase, set[int]]:
        """The abstracts that hold each phrase, other than inside a longer one of them."""
        found, finder = defaultdict(set), PhraseFinder(phrases)
        for number, words in enumerate(self.texts):
            for start, end in finder.find(words):
                found[words[start:end]].add(number)
        return found

    def count_headings(
        self, abstracts: Iterable[int], hierarchy: Hierarchy
    ) -> tuple[Counter[str], Counter[str]]:
        """How many of the abstracts have each heading of the hierarchy; and that heading or one below it."""
        own, below = Counter[str](), Counter[str]()
        for number in abstracts:
            headings = self.headings[number] & hierarchy.parents.keys()
            own.update(headings)
            below.update(set().union(*map(hierarchy.at_or_above, headings)))
        return own, below


class PhraseFinder:
    def __init__(self, phrases: Collection[Phrase]) -> None:
        self._phrases = set(phrases)
        self._starts = {phrase[:length] for phrase in phrases for length in range(1, len(phrase) + 1)}

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The start and end of each phrase that lies in no longer one."""
        reach = 0
        for start in range(len(words)):
            end, longest = start + 1, 0
            while end <= len(words) and (own := tuple(words[start:end])) in self._starts:
                longest, end = end if own in self._phrases else longest, end + 1
            if longest > reach:
                yield start, (reach := longest)
