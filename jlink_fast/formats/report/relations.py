"""A document's relations, as a list that leads to their sentences."""

from collections.abc import Sequence

from jlink_fast.formats.report.markup import text_to_html
from jlink_fast.formats.writers.spans import Related

_WORDING = {
    "associate": "is associated with",
    "cause": "causes",
    "treat": "treats",
    "positive_correlate": "correlates positively with",
    "negative_correlate": "correlates negatively with",
    "interact": "interacts with",
    "cotreat": "is given with",
}
_MAX_OPEN = 10


def anchor_of(article: int, start: int) -> str:
    return f"s{article}-{start}"


def relations_html(article: int, relations: Sequence[Related]) -> str:
    """The best come first. Each is a link, so that it leads to its sentence without a script too."""
    if not relations:
        return ""
    items = (
        f'<li><a href="#{anchor_of(article, each.start_char)}" '
        f'data-end="{anchor_of(article, each.end_char)}e">'
        f"<b>{text_to_html(each.subject_name or each.subject_id)}</b> "
        f"{_WORDING.get(each.relation) or text_to_html(each.relation)} "
        f"<b>{text_to_html(each.object_name or each.object_id)}</b></a> <span>{each.score:.2f}</span></li>"
        for each in sorted(relations, key=lambda each: -each.score)
    )
    summary = f"{len(relations):,} relation{'s' * (len(relations) > 1)}"
    opening = (
        '<details class="relations" open>' if len(relations) <= _MAX_OPEN else '<details class="relations">'
    )
    return f"{opening}<summary>{summary}</summary><ul>{''.join(items)}</ul></details>"
