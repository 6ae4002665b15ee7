"""One document of the report, with its mentions marked."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise

from jlink_fast.formats.common.document import Document
from jlink_fast.formats.report.concepts import Concept, ConceptTable
from jlink_fast.formats.report.markup import external_link, text_to_html
from jlink_fast.formats.report.relations import anchor_of, relations_html
from jlink_fast.formats.writers.spans import Related, Span

_PARAGRAPH_END = re.compile(r"\n\s*\n")


def article_html(
    document: Document,
    text: str,
    spans: list[Span],
    relations: list[Related],
    sections: dict[int, str | None],
    concepts: ConceptTable,
    article: int,
) -> str:
    """`sections` has the start of each passage, if the format tells them. `article` is its number."""
    for span in spans:
        concepts.note_mention(span, text[span.start : span.end])
    numbers = sorted({concepts.number(span.type, link) for span in spans for link in span.links})
    concepts.count_document(numbers)
    title_end = min(document.title_end or 0, len(text))
    # A paragraph's tag, by the offset at which it starts.
    openings = {found.end(): "<p>" for found in _PARAGRAPH_END.finditer(text)} | _passage_tags(sections)
    openings = {start: tag for start, tag in openings.items() if title_end <= start < len(text)}
    if not text[title_end : min(openings, default=len(text))].isspace() or not openings:
        openings.setdefault(title_end, "<p>")
    title, paragraphs = list[str](), list[list[str]]()
    starts, ends = {each.start_char for each in relations}, {each.end_char for each in relations}
    for start, end, covering in _stretches(spans, {0, title_end, len(text), *openings, *starts, *ends}):
        if start in openings:
            paragraphs.append([openings[start]])
        html = text_to_html(text[start:end])
        html = _mark(html, start, end, covering, concepts) if covering else html
        html = f'<span id="{anchor_of(article, start)}" tabindex="-1"></span>' * (start in starts) + html
        html += f'<span id="{anchor_of(article, end)}e"></span>' * (end in ends)
        (paragraphs[-1] if paragraphs else title).append(html)
    return (
        f'<article data-concepts="{" ".join(map(str, numbers))}"><header>{_source(document)}</header>'
        + (f"<h2>{''.join(title)}</h2>" if title else "")
        + "".join(f"{''.join(paragraph)}</p>" for paragraph in paragraphs)
        + relations_html(article, relations)
        + "</article>\n"
    )


def _passage_tags(sections: dict[int, str | None]) -> dict[int, str]:
    """The first passage of each section is headed by the section's name."""
    return {
        start: f'<p data-section="{text_to_html(section)}">' if section and section != before else "<p>"
        for (start, section), before in zip(sections.items(), [None, *sections.values()], strict=False)
    }


def _source(document: Document) -> str:
    # Only PubMed's citations have a version, so only there is a number sure to be a PMID.
    if document.version is None or not document.doc_id.isdecimal():
        return text_to_html(document.doc_id)
    link = external_link(f"https://pubmed.ncbi.nlm.nih.gov/{document.doc_id}/", f"PMID {document.doc_id}")
    return link if document.version == 1 else f"{link}, version {document.version}"


def _stretches(spans: list[Span], cuts: set[int]) -> Iterator[tuple[int, int, list[Span]]]:
    """The text cut wherever a mention starts or ends: mentions may overlap, and elements may not."""
    waiting = sorted(spans, key=lambda span: span[:3], reverse=True)
    covering: list[Span] = []
    for start, end in pairwise(sorted(cuts.union(*((span.start, span.end) for span in spans)))):
        covering = [span for span in covering if span.end > start]
        while waiting and waiting[-1].start <= start:
            covering.append(waiting.pop())
        yield start, end, covering


def _mark(html: str, start: int, end: int, covering: list[Span], concepts: ConceptTable) -> str:
    links = [(span, link) for span in covering for link in span.links]
    # A third number marks a mention that an earlier mark began, so that the page counts it once.
    scores = [
        [concepts.number(span.type, link), round(link.score, 2), *[1] * (span.start < start)]
        for span, link in links
    ]
    # A fallback for browsers that run no scripts.
    hint = "\n".join(
        " ".join(filter(None, (*Concept.of(span.type, link).title, link.concept_id, f"({link.score:.2f})")))
        for span, link in links
    )
    ending = ", ".join(span.type for span in covering if span.end == end)
    negated = " negated" if any(link.negated for _, link in links) else ""
    return (
        f'<mark class="{concepts.style(covering[-1].type)}{negated}" data-type="{text_to_html(ending)}" '
        f'data-links="{json.dumps(scores, separators=(",", ":"))}" title="{text_to_html(hint)}">{html}</mark>'
    )
