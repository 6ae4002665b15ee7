"""Genera as papers write them: alone, which the corpora do not mark, and clipped before an epithet."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.lexicon.listings import LISTINGS, OURS, SYNONYM, list_synonyms, with_synonyms
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.unlabelled import Unlabelled
from recipes.more_names import headings, namings, with_names

_CAPITALISED = re.compile(r"\b[A-Z][a-z]{4,}\b(?!-)")
_BINOMIAL, _CLIPPED = (
    re.compile(r"([A-Z][a-z]{2,}) ([a-z]{3,})"),
    re.compile(r"\b([A-Z][a-z]{1,5})\. ([a-z]{4,})"),
)


def list_genera(species: pa.Table, unlabelled: Unlabelled) -> dict[str, str]:
    """The id of each, by name; but for those such as "hippocampus", which PubMed writes as ordinary words."""
    ids = {name: concept for concept, name in headings(species)}
    genera = {
        genus: ids[genus] for genus, *_ in (name.split() for name in ids if " " in name) if genus in ids
    }
    spellings = {*genera, *map(str.lower, genera)}
    uses = Counter(word for each in unlabelled.counted for word in spellings.intersection(each.text.split()))
    return {genus: concept for genus, concept in genera.items() if uses[genus.lower()] <= uses[genus] / 2}


def may_be_english(word: re.Match[str], english: Collection[str]) -> bool:
    """Whether only a sentence's start may have given an English word its capital."""
    return word[0].lower() in english and not re.search(
        r"[a-z,] \(?$", word.string[max(word.start() - 3, 0) : word.start()]
    )


def with_clipped_genera(species: pa.Table, texts: Iterable[str]) -> pa.Table:
    """Adds "Ae. aegypti" if the texts have it, and "C. gigas" for what was once Crassostrea gigas."""
    genera, formerly = defaultdict(set), []
    epithets = {concept: name.partition(" ")[2] for concept, name in headings(species)}
    for concept, name in namings(species):
        if (found := _BINOMIAL.fullmatch(name)) and found[2] == epithets[concept]:
            genera[found[2]].add((concept, found[1]))
            formerly.append((concept, f"{name[0]}. {found[2]}"))
    written = {found for text in texts for found in _CLIPPED.findall(text)}
    # A clipped genus need not be its start, as "Cx." is for Culex.
    clipped = [
        (concept, f"{short}. {epithet}")
        for short, epithet in sorted(written)
        for concept, genus in sorted(genera[epithet])
        if re.match(".*".join(short), genus) and short != genus
    ]
    # An initial may fit several species, which the dictionary tells apart by the genus that a document names.
    rows = {concept: row for row, concept in enumerate(species["concept_id"].to_pylist())}
    names = species["name"].to_pylist()
    added = [
        {"concept": rows[concept], "text": name, "source": OURS, "status": SYNONYM}
        for concept, name in formerly
        if name[0] != names[rows[concept]][0]
    ]
    species = with_synonyms(
        species, pa.concat_tables([list_synonyms(species), pa.Table.from_pylist(added, LISTINGS)])
    )
    return with_names(species, clipped)


def with_genera(corpora: Sequence[Corpus], species: pa.Table, unlabelled: Unlabelled) -> list[Corpus]:
    genera, english = list_genera(species, unlabelled), unlabelled.english
    epithets = {name.split()[1] for _, name in headings(species) if " " in name}.difference(english)

    def completed(document: AnnotatedDocument) -> AnnotatedDocument:
        added = [
            Annotation(*word.span(), "Species", (genera[word[0]],))
            for word in _CAPITALISED.finditer(document.text)
            if word[0] in genera
            and not may_be_english(word, english)
            and not any(
                each.start_char < word.end() and each.end_char > word.start() for each in document.annotations
            )
            and epithets.isdisjoint(re.findall(r"^ ([a-z]+)", document.text[word.end() : word.end() + 30]))
        ]
        return document._replace(annotations=(*document.annotations, *added))

    return [
        corpus._replace(documents=list(map(completed, corpus.documents)))
        if "Species" in (corpus.types or ())
        else corpus
        for corpus in corpora
    ]
