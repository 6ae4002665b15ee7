"""The report's table of concepts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from jlink_fast.formats.report.markup import external_link, text_to_html
from jlink_fast.formats.writers.spans import Link, Span

_PAGES = {
    re.compile("MESH:([CD][0-9]+)"): "https://meshb.nlm.nih.gov/record/ui?ui=",
    re.compile("NCBIGene:([0-9]+)"): "https://www.ncbi.nlm.nih.gov/gene/",
    re.compile("NCBITaxon:([0-9]+)"): "https://www.ncbi.nlm.nih.gov/Taxonomy/Browser/wwwtax.cgi?id=",
    re.compile("Cellosaurus:(CVCL_[0-9A-Z]+)"): "https://www.cellosaurus.org/",
    re.compile("dbSNP:(rs[0-9]+)"): "https://www.ncbi.nlm.nih.gov/snp/",
}
_USUAL_TYPES = (
    "Disease",
    "Chemical",
    "Gene",
    "Species",
    "CellLine",
    "Variant",
)  # styled alike in every report
_STYLES_FOR_OTHER_TYPES = 3
# A report is made from rows alone, without a model, and rows give a species only as a number.
_SPECIES = {
    3702: "Arabidopsis",
    4896: "fission yeast",
    6239: "C. elegans",
    7227: "fruit fly",
    7955: "zebrafish",
    8364: "X. tropicalis",
    9031: "chicken",
    9544: "rhesus macaque",
    9606: "human",
    9615: "dog",
    9823: "pig",
    9913: "cattle",
    10090: "mouse",
    10116: "rat",
    559292: "budding yeast",
}


class Concept(NamedTuple):
    type: str
    id: str | None
    name: str | None
    taxon: int | None

    @classmethod
    def of(cls, entity_type: str, link: Link) -> Self:
        return cls(
            entity_type, link.concept_id, link.concept_name, link.taxon_id if link.concept_id else None
        )

    @property
    def title(self) -> tuple[str, str]:
        """The name, and what tells it from others of that name, if anything."""
        if self.id is None:
            return self.name or "Not linked", f"({self.type})"
        species = f"({_SPECIES.get(self.taxon, f'taxon {self.taxon}')})" if self.taxon else ""
        return self.name or self.id, species


class ConceptTable:
    """Numbers the concepts as they come. A type's unlinked mentions count as one concept."""

    def __init__(self) -> None:
        self._numbers: dict[Concept, int] = {}
        self._other_types: list[str] = []
        self._documents = Counter[int]()
        self._texts = defaultdict[int, dict[str, str]](dict)  # each concept's mentions, by their lower case

    @property
    def linked_count(self) -> int:
        return sum(concept.id is not None for concept in self._numbers)

    def number(self, entity_type: str, link: Link) -> int:
        return self._numbers.setdefault(Concept.of(entity_type, link), len(self._numbers))

    def note_mention(self, span: Span, text: str) -> None:
        """Keeps the words that are highlighted, which the page's search looks through."""
        words = " ".join(text.split())
        for link in span.links:
            self._texts[self.number(span.type, link)].setdefault(words.lower(), words)

    def count_document(self, numbers: Iterable[int]) -> None:
        self._documents.update(numbers)

    def style(self, entity_type: str) -> str:
        if entity_type in _USUAL_TYPES:
            return f"t{_USUAL_TYPES.index(entity_type)}"
        if entity_type not in self._other_types:
            self._other_types.append(entity_type)
        return f"t{len(_USUAL_TYPES) + self._other_types.index(entity_type) % _STYLES_FOR_OTHER_TYPES}"

    def rows(self) -> Iterator[str]:
        """The commonest first, and the unlinked last."""
        for concept, number in sorted(
            self._numbers.items(),
            key=lambda item: (item[0].id is None, -self._documents[item[1]], (item[0].name or "").casefold()),
        ):
            texts = text_to_html("\n".join(self._texts[number].values()))
            name, qualifier = map(text_to_html, concept.title)
            yield (
                f'<tr id="c{number}" data-texts="{texts}"><td><button aria-pressed="false">'
                f"{name}{qualifier and f'<span> {qualifier}</span>'}</button>"
                f'<span class="id">{_id_to_html(concept.id or "")}</span>'
                f'<td><span class="type {self.style(concept.type)}">{text_to_html(concept.type)}</span>'
                f"<td>{self._documents[number]:,}\n"
            )


def _id_to_html(concept_id: str) -> str:
    for pattern, address in _PAGES.items():
        if found := pattern.fullmatch(concept_id):
            return external_link(address + found[1], concept_id)
    return text_to_html(concept_id)
