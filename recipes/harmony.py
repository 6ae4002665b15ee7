"""One meaning of "chemical" across the corpora.

BioRED annotates classes such as "lipids" and "reactive oxygen species", and BC5CDR's guidelines leave them
out. Taught both, a model finds them half of the time.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.training.corpora import Corpus

_MIN_LETTERS = 5
_MOSTLY, _SELDOM = 0.6, 0.3


def with_broad_chemicals(corpora: Sequence[Corpus], broad: str, narrow: str) -> list[Corpus]:
    """Adds to the narrow corpora the names that the broad ones mostly annotate and they seldom do."""
    broad_documents, narrow_documents = (
        [document for corpus in corpora if corpus.source.startswith(source) for document in corpus.documents]
        for source in (broad, narrow)
    )
    links: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for document in broad_documents:
        for start, end, kind, ids in document.annotations:
            if kind == "Chemical" and len(ids) == 1 and end - start >= _MIN_LETTERS:
                links[document.text[start:end].lower()][ids] += 1
    names = "|".join(map(re.escape, sorted(links, key=lambda name: (-len(name), name))))
    pattern = re.compile(rf"(?<![\w-])(?:{names})(?!\w)")
    in_broad, in_narrow = _shares(broad_documents, pattern), _shares(narrow_documents, pattern)
    missing = {
        name: links[name].most_common(1)[0][0]
        for name, share in in_narrow.items()
        if share <= _SELDOM and in_broad.get(name, 0) >= _MOSTLY
    }

    def completed(document: AnnotatedDocument) -> AnnotatedDocument:
        # Of two mentions that overlap, training keeps the longer.
        found = [each for each in _find(document, pattern) if each[0] in missing]
        added = (Annotation(*each.span(), "Chemical", missing[each[0]]) for each in found)
        return document._replace(annotations=(*document.annotations, *added))

    return [
        corpus._replace(documents=list(map(completed, corpus.documents)))
        if corpus.source.startswith(narrow)
        else corpus
        for corpus in corpora
    ]


def _find(document: AnnotatedDocument, pattern: re.Pattern[str]) -> Iterable[re.Match[str]]:
    lowered = document.text.lower()
    return pattern.finditer(lowered) if len(lowered) == len(document.text) else ()


def _shares(documents: Iterable[AnnotatedDocument], pattern: re.Pattern[str]) -> dict[str, float]:
    """Of the documents that hold each name, those in which a mention covers it."""
    seen, annotated = Counter[str](), Counter[str]()
    for document in documents:
        found = list(_find(document, pattern))
        seen.update({each[0] for each in found})
        annotated.update(
            {
                each[0]
                for each in found
                for start, end, *_ in document.annotations
                if start <= each.start() < each.end() <= end
            }
        )
    return {name: annotated[name] / count for name, count in seen.items()}
