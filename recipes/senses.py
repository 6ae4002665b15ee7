"""What a name of a disease or a chemical means in PubMed at large, whatever a vocabulary or a corpus says.

MeSH lists "cirrhosis" under Fibrosis, but abstracts with that word are indexed under Liver Cirrhosis. A
corpus links "abortion" to Septic Abortion in an abstract about that. A link should say no more than its text.
"""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.settings import RULES
from recipes.headings import Hierarchy, IndexedText
from recipes.more_names import (
    Naming,
    Phrase,
    headings,
    is_acronym,
    namings,
    phrase_of,
    with_names,
    without_names,
)

logger = logging.getLogger(__name__)

# Words by which a name says that something is wrong, and not what.
_VAGUE = "abnormality complication condition damage disturbance dysfunction impairment injury lesion problem"
_ENDING = re.compile(r"(?<=.{4})(al|ar|ous|t?ic|ia|i?sis|ism|ent|ency|y)$")
_MIN_LETTERS = 3
# Indexers name only an abstract's main topics, so even a right heading is often missing.
_MIN_ABSTRACTS, _MIN_ABSTRACTS_TO_REFUSE, _MIN_ABSTRACTS_TO_ADD = 4, 8, 6
_USUAL_SHARE, _TIMES_AS_OFTEN, _MIN_SHARE_OF_HEADING = 0.35, 4, 0.2
_NEARLY_ALWAYS = 0.6
_MIN_DOCUMENTS_TO_TRUST = 3  # of the corpora, that have a link which no indexer made


class Senses:
    """Of one type. `links` counts the corpora's documents by concept and phrase. `texts` are to be judged."""

    def __init__(
        self,
        vocabulary: pa.Table,
        indexed: IndexedText,
        links: Counter[tuple[str, Phrase]],
        texts: Iterable[str],
    ) -> None:
        self._hierarchy, self._indexed, self._links = Hierarchy(vocabulary), indexed, links
        self._headings = {concept: _roots(phrase_of(name)) for concept, name in headings(vocabulary)}
        self._names: dict[str, set[Phrase]] = defaultdict(set)
        self._listed: dict[Phrase, set[str]] = defaultdict(set)
        for concept, name in namings(vocabulary):
            if _is_spelled_out(name):
                self._names[concept].add(phrase := phrase_of(name))
                self._listed[phrase].add(concept)
        self._holders = indexed.holders({*self._listed, *map(phrase_of, filter(_is_spelled_out, texts))})
        self._descriptors = {
            concept: roots for concept, roots in self._headings.items() if _is_descriptor(concept)
        }

    def of_synonym(self, concept: str, phrase: Phrase) -> str | None:
        """The concept that the headings give a name: its own, another, or none."""
        abstracts = self._holders.get(phrase, ())
        if len(abstracts) < _MIN_ABSTRACTS or self._headings[concept] <= _roots(phrase):
            return concept
        own, below = self._indexed.count_headings(abstracts, self._hierarchy)
        for heading in () if self._is_alike(concept, phrase) else self._usual_headings(phrase):
            # The heading must have all the words of the name, and at most one more.
            more = self._headings[heading] - _roots(phrase)
            is_named = _roots(phrase) <= self._headings[heading] and len(more) < 2
            if (
                is_named
                and own[heading] > _TIMES_AS_OFTEN * own[concept]
                and (not more or 2 * own[heading] > len(abstracts))
            ):
                return heading
        if not _is_descriptor(concept) and self._lacks_a_word(concept, phrase) and not own[concept]:
            return self._named_above(concept, phrase)  # "acute leukemia" is no rare form of it
        # A heading may be newer than the abstracts, which then have its parent or a sibling.
        is_indexed = any(below[each] for each in (concept, *self._hierarchy.parents[concept]))
        is_trusted = is_indexed or self._links[concept, phrase] >= _MIN_DOCUMENTS_TO_TRUST
        return concept if is_trusted or len(abstracts) < _MIN_ABSTRACTS_TO_REFUSE else None

    def of_mention(self, concept: str, phrase: Phrase, is_disease: bool) -> str | None:
        """The concept that a corpus's link should teach: its own, a more general one, or none."""
        roots, listed = _roots(phrase), self._listed.get(phrase, set())
        if concept in listed:
            return self.of_synonym(concept, phrase)
        names = [_roots(name) for name in self._names[concept]]
        if any(name <= roots for name in names) or any(
            self.of_synonym(each, phrase) == concept for each in listed
        ):
            return concept
        above = self._hierarchy.at_or_above(concept) - {concept}
        # "Liver damage" is a name of Liver Diseases, with a vague word in the place of "disease".
        specific = roots - _roots(phrase_of(_VAGUE))
        if not is_disease or (specific == roots and self._is_nearly_always_meant(concept, phrase)):
            return self.of_synonym(concept, phrase)
        named = [each for each in sorted(above) if specific in map(_roots, self._names[each])]
        named = [each for each in named if self._is_alike(each, (*phrase, *self._headings[concept]))]
        if named and not listed - above:
            return max(named, key=lambda each: len(self._hierarchy.at_or_above(each)))
        if not _is_descriptor(concept) and any(roots < name for name in names):
            return None  # a rare form of what the text names
        if specific < self._headings[concept] and specific and self._has_rival(concept, specific):
            return None
        is_doubtful = self._links[concept, phrase] < _MIN_DOCUMENTS_TO_TRUST or len(roots) < len(
            self._headings[concept]
        )
        if is_doubtful and self._is_seldom_meant(concept, phrase):
            return self._usual_above(concept, phrase)
        return self.of_synonym(concept, phrase)

    def of_new_name(self, phrase: Phrase) -> str | None:
        """The heading that goes with an unlisted name, both ways: "antibiotics" are Anti-Bacterial Agents."""
        abstracts = self._holders.get(phrase, ())
        if phrase in self._listed or len(abstracts) < _MIN_ABSTRACTS_TO_ADD:
            return None
        own = self._indexed.count_headings(abstracts, self._hierarchy)[0]
        best = max(
            self._usual_headings(phrase),
            key=lambda each: own[each] ** 2 / self._indexed.uses[each],
            default=None,
        )
        if best is None or own[best] < _MIN_SHARE_OF_HEADING * self._indexed.uses[best]:
            return None
        return best if self._is_alike(best, phrase) else None

    def _is_alike(self, concept: str, phrase: Phrase) -> bool:
        """Whether a word of the phrase starts or ends as one of the heading's does."""
        pairs = ((own, other) for own in _roots(phrase) for other in self._headings[concept])
        return any(own[:4] == other[:4] or own[-5:] == other[-5:] for own, other in pairs)

    def _lacks_a_word(self, concept: str, phrase: Phrase) -> bool:
        roots, heading = _roots(phrase), self._headings[concept]
        return roots < heading and any(len(word) > _MIN_LETTERS + 1 for word in heading - roots)

    def _named_above(self, concept: str, phrase: Phrase) -> str | None:
        """The nearest concept above whose heading has no word that the phrase lacks."""
        above = sorted(self._hierarchy.at_or_above(concept))
        named = [each for each in above if self._headings[each] and self._headings[each] <= _roots(phrase)]
        return max(named, key=lambda each: len(self._headings[each]), default=None)

    def _usual_above(self, concept: str, phrase: Phrase) -> str | None:
        """The nearest concept above that most abstracts with the phrase are indexed under."""
        abstracts = self._holders[phrase]
        own, below = self._indexed.count_headings(abstracts, self._hierarchy)
        above = sorted(self._hierarchy.at_or_above(concept))
        usual = [
            each for each in above if own[each] and 2 * below[each] > max(len(abstracts), _MIN_ABSTRACTS)
        ]
        return max(usual, key=lambda each: len(self._hierarchy.at_or_above(each)), default=None)

    def _is_seldom_meant(self, concept: str, phrase: Phrase) -> bool:
        abstracts = self._holders.get(phrase, ())
        below = self._indexed.count_headings(abstracts, self._hierarchy)[1]
        return len(abstracts) > 1 and below[concept] < _MIN_SHARE_OF_HEADING * len(abstracts)

    def _is_nearly_always_meant(self, concept: str, phrase: Phrase) -> bool:
        abstracts = self._holders.get(phrase, ())
        below = self._indexed.count_headings(abstracts, self._hierarchy)[1]
        return len(abstracts) >= _MIN_ABSTRACTS and below[concept] >= _NEARLY_ALWAYS * len(abstracts)

    def _usual_headings(self, phrase: Phrase) -> list[str]:
        """The commonest first."""
        abstracts = self._holders[phrase]
        own = self._indexed.count_headings(abstracts, self._hierarchy)[0]
        least = max(_USUAL_SHARE * len(abstracts), _MIN_ABSTRACTS - 1)
        return sorted((each for each in own if own[each] >= least), key=lambda each: (-own[each], each))

    def _has_rival(self, concept: str, roots: frozenset[str]) -> bool:
        """Whether the words are in another heading too, which is not of a kind of this concept."""
        holders = (each for each, own in self._descriptors.items() if roots <= own)
        return any(concept not in self._hierarchy.at_or_above(each) for each in holders)


def with_usual_senses(
    vocabulary: pa.Table,
    entity_type: str,
    corpora: Sequence[Corpus],
    indexed: IndexedText,
    classes: Iterable[str],
) -> tuple[pa.Table, list[Corpus]]:
    """The vocabulary and the corpora, with each name in its usual sense. `classes` may be unlisted names."""
    names, classes = dict(headings(vocabulary)), sorted(filter(_is_spelled_out, classes))
    links = {
        (ids[0], document.text[start:end], document.doc_id)
        for corpus in corpora
        for document in corpus.documents
        for start, end, kind, ids in document.annotations
        if kind == entity_type
        and len(ids) == 1
        and ids[0] in names
        and _is_spelled_out(document.text[start:end])
    }
    counts = Counter(link[:2] for link in {(concept, phrase_of(text), own) for concept, text, own in links})
    senses = Senses(vocabulary, indexed, counts, [*classes, *(text for _, text, _ in links)])
    listed = (pair for pair in namings(vocabulary) if _is_spelled_out(pair[1]))
    moved = _changes({pair: senses.of_synonym(pair[0], phrase_of(pair[1])) for pair in listed}, names)
    linked = {link[:2] for link in links}
    changed = _changes(
        {pair: senses.of_mention(pair[0], phrase_of(pair[1]), entity_type == "Disease") for pair in linked},
        names,
    )
    added = _changes({("", text): senses.of_new_name(phrase_of(text)) or "" for text in classes}, names)

    def relinked(document: AnnotatedDocument, mention: Annotation) -> Annotation:
        pair = "|".join(mention.concept_ids), document.text[mention.start_char : mention.end_char]
        is_changed = mention.type == entity_type and pair in changed
        return mention._replace(concept_ids=tuple(filter(None, [changed[pair]]))) if is_changed else mention

    def relabelled(document: AnnotatedDocument) -> AnnotatedDocument:
        return document._replace(annotations=tuple(relinked(document, each) for each in document.annotations))

    placed = [(sense, name) for (_, name), sense in (moved | added).items() if sense]
    vocabulary = with_names(without_names(vocabulary, lambda *pair: pair in moved), placed)
    return vocabulary, [each._replace(documents=list(map(relabelled, each.documents))) for each in corpora]


def _changes(senses: dict[Naming, str | None], names: dict[str, str]) -> dict[Naming, str | None]:
    changes = {pair: sense for pair, sense in sorted(senses.items()) if sense != pair[0]}
    for (concept, text), sense in changes.items():
        logger.debug("%s: %s -> %s", text.lower(), names.get(concept), names.get(sense or ""))
    return changes


@cache
def _roots(phrase: Phrase) -> frozenset[str]:
    """Its words without their endings, and without those that say nothing."""
    idle = {*RULES.words.stop, *RULES.words.generic, *RULES.words.fillers}
    return frozenset(_ENDING.sub("", word) for word in phrase if word not in idle)


def _is_descriptor(concept: str) -> bool:
    return concept.startswith("MESH:D")


def _is_spelled_out(name: str) -> bool:
    """A short form has a sense only in its own document."""
    return not is_acronym(name.removesuffix("s")) and sum(map(str.islower, name)) >= _MIN_LETTERS
