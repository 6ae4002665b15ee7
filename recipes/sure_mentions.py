"""Phrases of unlabelled abstracts with kinds of mention that the corpora lack, labelled by rule."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.unlabelled import Unlabelled, UnlabelledDocument, without_mentions
from recipes.gene_symbols import excerpt
from recipes.genera import list_genera
from recipes.guidelines import list_substances
from recipes.more_names import headings, namings

_MAX_PHRASES_OF_A_WORD, _MAX_PHRASES_OF_A_NAME = 40, 4
_PAIR = re.compile(r"(?<![\w/-])[A-Za-z]{6,}[/-][a-z]{6,}(?![\w/-])")
_WORD = re.compile(r"(?<![\w-])[A-Za-z][a-z]{2,}(?![\w-])(?! to\b)")
_LONE_GENUS = re.compile(r"(?<![\w-])[A-Z][a-z]{4,}(?=[,;)]| [a-z]+)")

_Finder = Callable[[UnlabelledDocument], Iterator[tuple[re.Match[str], str, int]]]


def guess_chemicals(unlabelled: Unlabelled, chemicals: pa.Table) -> Corpus:
    """Combinations of two drugs; and an everyday word such as "lead", where its heading shows it is meant."""
    substances = list_substances(chemicals)
    words = {
        name.lower(): concept
        for concept, name in headings(chemicals)
        if concept in substances and name.lower() in unlabelled.english
    }
    pairs = {name.lower(): concept for concept, name in namings(chemicals) if "/" in name}

    def find(document: UnlabelledDocument) -> Iterator[tuple[re.Match[str], str, int]]:
        for pair in _PAIR.finditer(document.text):
            if concept := pairs.get(pair[0].lower().replace("-", "/")):
                yield pair, concept, 3 * _MAX_PHRASES_OF_A_NAME
        if not substances.isdisjoint(document.headings):
            for word in _WORD.finditer(document.text):
                if (concept := words.get(word[0].lower(), "")) in document.headings:
                    yield word, concept, _MAX_PHRASES_OF_A_WORD if len(word[0]) < 5 else 0

    phrases = _excerpts(unlabelled, "Chemical", chemicals, find)
    return Corpus("PubMed's phrases with chemicals guessed by rule", phrases, ("Chemical",))


def guess_genera(unlabelled: Unlabelled, species: pa.Table) -> Corpus:
    genera: Mapping[str, str] = list_genera(species, unlabelled.english)

    def find(document: UnlabelledDocument) -> Iterator[tuple[re.Match[str], str, int]]:
        for word in _LONE_GENUS.finditer(document.text):
            following = re.match(r" ([a-z]+)", document.text[word.end() :][:30])
            if word[0] in genera and (not following or following[1] in unlabelled.english):
                yield word, genera[word[0]], _MAX_PHRASES_OF_A_NAME

    phrases = _excerpts(unlabelled, "Species", species, find)
    return Corpus("PubMed's phrases with genera guessed by rule", phrases, ("Species",), 0.7)


def _excerpts(
    unlabelled: Unlabelled, entity_type: str, vocabulary: pa.Table, find: _Finder
) -> list[AnnotatedDocument]:
    """`find` gives each mention with its concept, and the most phrases to take of that concept."""
    names = {name.lower() for _, name in namings(vocabulary) if not name.isupper()}
    plain = {word for word in unlabelled.english if names.isdisjoint((word, word.removesuffix("s")))}
    pool, taken, phrases = [*unlabelled.uncounted, *unlabelled.counted], Counter[str](), []
    for number, document in enumerate(pool):
        for found, concept, most in {each[1]: each for each in find(document)}.values():
            taken[concept] += 1
            if taken[concept] <= most:
                mention = Annotation(*found.span(), entity_type, (concept,))
                phrases.append(excerpt(without_mentions(pool, number).doc_id, document.text, mention, plain))
    return phrases
