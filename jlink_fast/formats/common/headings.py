"""Which columns of a table hold its texts and ids."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.cells import heading_key
from jlink_fast.formats.common.options import ReadOptions

# In the form that `heading_key` gives. If a table has several id columns, the first listed here is used.
PMIDS = ("pmid", "pubmedid", "medlinepmid")
_IDS = ("docid", "documentid", *PMIDS, "id", "pmcid")
_TITLES = ("title", "articletitle", "documenttitle", "titleprimary", "primarytitle")
_BODIES = ("text", "abstract", "abstracttext", "abstractnote", "fulltext", "body", "content", "sentence")
_OPENALEX_TITLE = "displayname"
INVERTED_ABSTRACT = "abstractinvertedindex"  # OpenAlex's map from each word to its positions
# These serve only for a row that has none of `_IDS`.
_SPARE_IDS = ("eid", "ut", "utuniquewosid", "doi")
# The headings of Web of Science and of Ovid are tags. Their "ID" holds keywords.
_KEY_OF_TAG = {"ti": "title", "ab": "abstract", "pm": "pmid", "ui": "id", "id": "keywords"}
_OF_MENTIONS = {"startchar", "endchar", "conceptid"}
_MOST_SHOWN = 20


class Columns(NamedTuple):
    texts: list[str]
    ids: list[str]  # a row's id is in the first of these that is filled
    has_title: bool  # as the first of `texts`

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.texts, *self.ids]))


def is_web_of_science(headings: Sequence[str]) -> bool:
    keys = set(map(heading_key, headings))
    return "ti" in keys and "ui" not in keys and not keys.isdisjoint(("pt", "ut"))


def _keys(headings: Sequence[str]) -> list[str]:
    keys = [heading_key(heading) for heading in headings]
    are_tags = "ti" in keys and not {"pt", "ui", "ut"}.isdisjoint(keys)
    return [_KEY_OF_TAG.get(key, key) for key in keys] if are_tags else keys


def unread_texts(headings: Sequence[str], columns: Columns) -> list[str]:
    """The headings that look like an abstract's if no abstract is read, and likewise for a title."""
    keys, unread = dict(zip(headings, _keys(headings), strict=True)), []
    for part in ("abstract|summary", "title"):
        likely = [heading for heading, key in keys.items() if re.search(part, key)]
        unread += [] if set(likely).intersection(columns.texts) else likely[:1]
    return unread


def count_known(headings: Sequence[str], options: ReadOptions) -> int:
    """How much a row looks like the header."""
    named = map(heading_key, [*(options.text_columns or ()), options.id_column or ""])
    known = {*_IDS, *_TITLES, *_BODIES, INVERTED_ABSTRACT, *named} - {""}
    return len(known.intersection(_keys(headings)))


def choose_columns(headings: Sequence[str], options: ReadOptions, place: str) -> Columns:
    keys = _keys(headings)
    listing = ", ".join(repr(heading[:40]) for heading in headings[:_MOST_SHOWN] if heading) or "no columns"

    def only(wanted: Sequence[str], flag: str) -> list[str]:
        found = [heading for heading, key in zip(headings, keys, strict=True) if key in wanted]
        if len(found) > 1:
            remedy = f"choose with {flag}" if len(set(found)) > 1 else "rename one"
            raise JLinkError(f"{place}: {found[0]!r} and {found[1]!r} could both be meant; {remedy}")
        return found

    def named(column: str, flag: str) -> str:
        alike = [heading for heading in headings if heading_key(heading) == heading_key(column)]
        for found in [column] if headings.count(column) == 1 else only([heading_key(column)], flag) or alike:
            return found
        raise JLinkError(f"{place}: no column {column!r} among {listing}; check {flag}")

    def usual_texts() -> list[str]:
        titles, bodies = (only(wanted, "--text-column") for wanted in (_TITLES, _BODIES))
        bodies = bodies or only([INVERTED_ABSTRACT], "--text-column")
        if not titles and bodies and heading_key(bodies[0]).startswith("abstract"):
            titles = only([_OPENALEX_TITLE], "--text-column")
        return titles + bodies

    if options.text_columns:
        texts = [named(column, "--text-column") for column in options.text_columns]
    elif _OF_MENTIONS.issubset(keys):
        raise JLinkError(f"{place}: this is a table of mentions, not of documents; leave it out")
    elif not (texts := usual_texts()):
        raise JLinkError(
            f"{place}: no column is plainly the text among {listing}; name it with --text-column"
        )
    if options.id_column:
        ids = [named(options.id_column, "--id-column")]
    else:
        ids = next(filter(None, (only([key], "--id-column") for key in _IDS)), [])
        if ids or is_web_of_science(headings):
            later = [headings[keys.index(key)] for key in (*_IDS, *_SPARE_IDS) if key in keys]
            ids = list(dict.fromkeys(ids + later))
    return Columns(texts, ids, keys[headings.index(texts[0])] in (*_TITLES, _OPENALEX_TITLE))
