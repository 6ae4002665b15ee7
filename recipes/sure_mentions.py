"""Phrases of unlabelled abstracts with kinds of mention that the corpora lack, labelled by rule."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.unlabelled import Unlabelled, UnlabelledDocument, without_mentions
from recipes.gene_symbols import excerpt
from recipes.genera import list_genera, may_be_english
from recipes.more_names import namings

_MAX_PHRASES_OF_A_WORD, _MAX_PHRASES_OF_A_NAME = 90, 4
_PAIR = re.compile(r"(?<![\w/-])[A-Za-z]{6,}[/-][a-z]{6,}(?![\w/-])")
_NOT = "not "  # before a concept, of a word that does not mean it
_MAX_SHARE_MARKED, _TIMES_AS_MANY = 0.2, 3
_ELEMENTS = "D01.268."
_LETTERS, _OF_A_METAL = re.compile(r"[A-Za-z]+"), re.compile(r"(?i)metal|expos|poison|intoxic")
_LONE_GENUS = re.compile(r"(?<![\w-])[A-Z][a-z]{4,}(?=[,;)]| [a-z]+)")

_Finder = Callable[[UnlabelledDocument], Iterator[tuple[re.Match[str], str, int]]]


def guess_chemicals(unlabelled: Unlabelled, chemicals: pa.Table, corpora: Sequence[Corpus]) -> Corpus:
    """Combinations of two drugs; and an element such as lead, beside its heading or its symbol."""
    elements = _list_elements(chemicals, unlabelled.english)
    everyday = _seldom_marked(elements, corpora)
    symbols = {
        own: {name for concept, name in namings(chemicals) if concept == own and len(name) == 2}
        for own in everyday.values()
    }
    pairs = {name.lower(): concept for concept, name in namings(chemicals) if "/" in name}

    def find(document: UnlabelledDocument) -> Iterator[tuple[re.Match[str], str, int]]:
        for pair in _PAIR.finditer(document.text):
            if concept := pairs.get(pair[0].lower().replace("-", "/")):
                yield pair, concept, 3 * _MAX_PHRASES_OF_A_NAME
        for name, concept in everyday.items():
            if not (words := list(re.finditer(rf"(?i)(?<![\w-]){name}s?(?![\w-])", document.text))):
                continue
            nouns = [word for word in words if not document.text.startswith(" to ", word.end())]
            others = set(_LETTERS.findall(document.text))
            if nouns and (concept in document.headings or others & symbols[concept]):
                yield nouns[-1], concept, _MAX_PHRASES_OF_A_WORD
            elif not (others & elements.keys() - {name} or _OF_A_METAL.search(document.text)):
                # Nouns have a quota of their own, since they are the harder to tell apart.
                yield (
                    (nouns or words)[0],
                    f"{_NOT}{concept} {bool(nouns)}",
                    _TIMES_AS_MANY * _MAX_PHRASES_OF_A_WORD,
                )

    phrases = _excerpts(unlabelled, "Chemical", chemicals, find)
    return Corpus("PubMed's phrases with chemicals guessed by rule", phrases, ("Chemical",))


def _list_elements(chemicals: pa.Table, english: Collection[str]) -> dict[str, str]:
    """The id of each, by name."""
    return {
        row["name"].lower(): row["concept_id"]
        for row in chemicals.select(["concept_id", "name", "tree_numbers"]).to_pylist()
        if row["name"].lower() in english and any(tree.startswith(_ELEMENTS) for tree in row["tree_numbers"])
    }


def _seldom_marked(elements: Mapping[str, str], corpora: Sequence[Corpus]) -> dict[str, str]:
    """Those that the corpora often hold as a word, and hardly ever mark."""
    seen, marked = Counter[str](), Counter[str]()
    for corpus in corpora:
        for _, text, mentions, _ in corpus.documents if "Chemical" in (corpus.types or ()) else ():
            seen.update(elements.keys() & text.split())
            marked.update({word for start, end, *_ in mentions for word in text[start:end].lower().split()})
    return {
        name: concept
        for name, concept in elements.items()
        if marked[name] + 1 < _MAX_SHARE_MARKED * seen[name]
    }


def guess_genera(unlabelled: Unlabelled, species: pa.Table) -> Corpus:
    genera: Mapping[str, str] = list_genera(species, unlabelled)

    def find(document: UnlabelledDocument) -> Iterator[tuple[re.Match[str], str, int]]:
        for word in _LONE_GENUS.finditer(document.text):
            following = re.match(r" ([a-z]+)", document.text[word.end() :][:30])
            is_alone = not following or following[1] in unlabelled.english
            if word[0] in genera and is_alone and not may_be_english(word, unlabelled.english):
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
                phrase = excerpt(without_mentions(pool, number).doc_id, document.text, mention, plain)
                phrases.append(phrase._replace(annotations=()) if concept.startswith(_NOT) else phrase)
    return phrases
