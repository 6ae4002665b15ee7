"""Phrases that hold an entity's name and are no mention of it, such as "gold standard"."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import pyarrow as pa

from jlink_fast.lexicon.counts import COUNTS, OTHER_SENSE
from jlink_fast.training.corpora import Corpus
from recipes.headings import Hierarchy, IndexedText, PhraseFinder
from recipes.more_names import Phrase, namings, phrase_of

logger = logging.getLogger(__name__)

_MAX_WORDS, _MIN_LETTERS = 6, 4
_MAX_CHANCE = (
    0.01  # that so many abstracts would all lack the heading, if the name had its usual sense in them
)
_MAX_SHARE_ANNOTATED = 1 / 3


def list_other_senses(
    vocabularies: Mapping[str, pa.Table],
    corpora: Sequence[Corpus],
    indexed: IndexedText,
    other_things: Mapping[str, Collection[str]],
    phrases: Collection[str],
) -> pa.Table:
    """Rows of counts. `other_things` are, by type, MeSH's names of things that are not of that type.

    Such a name hides the name at its end: inbreeding depression is no depression. A name at the start of one
    of `phrases` may well be meant, as in "pain score", so it is hidden only if the headings speak against it.
    """
    rows = []
    for entity_type, others in other_things.items():
        names: dict[Phrase, set[str]] = defaultdict(set)
        for concept, name in namings(vocabularies[entity_type]):
            if sum(map(str.isalpha, name)) >= _MIN_LETTERS and (entity_type == "Gene" or not name.isupper()):
                names[phrase_of(name)].add(concept)
        annotated = _annotated(corpora, entity_type)
        finder = PhraseFinder({*names, *annotated})
        spelled = {
            own: text
            for text in sorted({*others, *phrases})
            if 1 < len(own := phrase_of(text)) <= _MAX_WORDS and own not in names
        }
        inside = {phrase: found for phrase in spelled if (found := list(finder.find(phrase)))}
        hiding = {
            phrase
            for phrase in map(phrase_of, others)
            if phrase in inside and inside[phrase][0][1] == len(phrase)
        }
        if entity_type == "Disease":
            spelled |= (proteins := _proteins_named_after(finder, vocabularies["Gene"]))
            hiding.update(proteins.keys() - names.keys())
        if entity_type != "Species":  # whose ids are no headings
            hiding.update(_against_headings(inside, names, indexed, Hierarchy(vocabularies[entity_type])))
        hiding -= _often_annotated(hiding, corpora, entity_type)
        logger.debug("%s: %s", entity_type, sorted(spelled[phrase] for phrase in hiding))
        rows += [
            {"kind": OTHER_SENSE, "text": spelled[phrase], "type": entity_type, "documents": 1}
            for phrase in sorted(hiding)
        ]
    return pa.Table.from_pylist(rows, COUNTS)


def _proteins_named_after(diseases: PhraseFinder, genes: pa.Table) -> dict[Phrase, str]:
    """Such as "breast cancer resistance protein". A shorter name could be any protein of the disease."""
    names = {
        phrase_of(name): name
        for _, name in namings(genes)
        if name.endswith((" protein", " factor", " antigen"))
    }
    return {
        phrase: name
        for phrase, name in names.items()
        if len(phrase) <= _MAX_WORDS and any(end <= len(phrase) - 2 for _, end in diseases.find(phrase))
    }


def _annotated(corpora: Sequence[Corpus], entity_type: str) -> set[Phrase]:
    texts = (
        document.text[start:end]
        for corpus in corpora
        for document in corpus.documents
        for start, end, kind, ids in document.annotations
        if kind == entity_type and ids
    )
    return {phrase_of(text) for text in texts if text.islower() and len(text) >= _MIN_LETTERS}


def _against_headings(
    inside: Mapping[Phrase, list[tuple[int, int]]],
    names: Mapping[Phrase, set[str]],
    indexed: IndexedText,
    hierarchy: Hierarchy,
) -> Iterator[Phrase]:
    inner = {phrase: phrase[slice(*found[0])] for phrase, found in inside.items() if len(found) == 1}
    inner = {phrase: name for phrase, name in inner.items() if name in names}
    holders = indexed.holders({*inner, *inner.values()})

    def share(abstracts: Collection[int], name: Phrase) -> float:
        below = indexed.count_headings(abstracts, hierarchy)[1]
        return max(below[concept] for concept in names[name]) / max(len(abstracts), 1)

    usual = {
        name: share(holders.get(name, ()), name)
        for name in {inner[each] for each in inner if each in holders}
    }
    for phrase, name in inner.items():
        if (
            phrase in holders
            and share(holders[phrase], name) < usual[name] / 10
            and (1 - usual[name]) ** len(holders[phrase]) < _MAX_CHANCE
        ):
            yield phrase


def _often_annotated(phrases: Iterable[Phrase], corpora: Sequence[Corpus], entity_type: str) -> set[Phrase]:
    """Those in which the corpora's annotators often do see a mention."""
    seen, annotated, finder = Counter[Phrase](), Counter[Phrase](), PhraseFinder(set(phrases))
    for corpus in corpora:
        for _, text, mentions, _ in corpus.documents if entity_type in (corpus.types or ()) else ():
            words = phrase_of(text)
            marked = {
                word
                for start, end, kind, _ in mentions
                if kind == entity_type
                for word in phrase_of(text[start:end])
            }
            for phrase in {words[start:end] for start, end in finder.find(words)}:
                seen[phrase] += 1
                annotated[phrase] += not marked.isdisjoint(phrase)
    return {phrase for phrase in seen if annotated[phrase] > max(_MAX_SHARE_ANNOTATED * seen[phrase], 1)}
