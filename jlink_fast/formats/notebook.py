"""The report as a notebook cell's output."""

import io
from html import escape
from typing import Any

from jlink_fast.formats.report.writer import ReportWriter
from jlink_fast.formats.saving import Batches, paired


def show(mentions: Batches, documents: Any, relations: Batches | None = None) -> "_View":
    """The HTML report, which a notebook displays when it is a cell's last value.

    `documents` are those that were annotated: a string, a list or column of strings, (id, text) pairs, a
    table with `doc_id` and `text`, or the batches of `read`. Their `relations` are listed, if given.

    >>> texts = ["Aspirin eased her migraine."]
    >>> jlink_fast.show(jlink_fast.load().annotate(texts), texts)
    <a jlink-fast report: display it in a notebook, or save one with jlink_fast.write>
    """
    page = io.BytesIO()
    with ReportWriter(page) as writer:
        writer.write(*paired(mentions, documents, relations))
    return _View(page.getvalue().decode())


class _View:
    def __init__(self, page: str) -> None:
        self._page = page

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles and scripts apart from the report's.
        return (
            '<iframe title="jlink-fast report" style="width: 100%; height: 30rem; border: 0" '
            'sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
            f'srcdoc="{escape(self._page)}"></iframe>'
        )

    def __repr__(self) -> str:
        return "<a jlink-fast report: display it in a notebook, or save one with jlink_fast.write>"
