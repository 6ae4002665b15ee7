"""Applying a user's corrections to rows of mentions."""

import logging
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.errors import JLinkError
from jlink_fast.lexicon.dictionary import MAX_SPAN_WORDS
from jlink_fast.lexicon.names import clean_names
from jlink_fast.model.extents import extents_of
from jlink_fast.model.mentions import MENTION
from jlink_fast.refining.concepts import LINK_COLUMNS, Catalogue
from jlink_fast.refining.corrections_file import LINK, Corrections
from jlink_fast.refining.phrases import Phrases, key_spans
from jlink_fast.refining.spans import Spans
from jlink_fast.results import (
    DOCUMENT_ROW,
    FIRST_TOKEN,
    LAST_TOKEN,
    Part,
    in_label,
    sorted_rows,
    span_columns,
    with_columns,
)
from jlink_fast.runtime.arrays import expand, records
from jlink_fast.runtime.hashing import MISSING, ZERO, build_table, find_all, pair_keys, phrase_keys
from jlink_fast.text.batch import Batch
from jlink_fast.text.language import build_language

logger = logging.getLogger(__name__)

CORRECTION = "correction"  # a column: the number of the correction that decided a row, or null
_LINKED = pa.schema(map(schema.MENTIONS.field, LINK_COLUMNS))
# A name's key ignores what stands between its words, and the model's weights tell "statin" from "STAT in".
# A correction has no weights, so a match may have no more spaces and pauses than its own text allows.
_WORD, _SPACE, _PAUSE = r"\p{Greek}|[^\P{L}\p{Greek}]+|\pN+", r"[\s\pZ]+", r"[.,;:?!)][\s\pZ]|\t|\n\s*\n"


class Corrected(NamedTuple):
    rows: pa.Table
    blocked: pa.Table


class Corrector:
    """Corrections that have been checked against a model. They are numbered as the file's rows."""

    def __init__(self, corrections: Corrections, catalogue: Catalogue) -> None:
        self.corrections = corrections
        self._language = build_language(catalogue.rules.words)
        self._targets = pa.Table.from_pylist(_find_targets(corrections, catalogue), _LINKED)
        texts = pa.array([row.text for row in corrections.rows], pa.string())
        self.is_link = np.array([row.action == LINK for row in corrections.rows], np.bool_)
        keys = _with_link_keys(self._text_keys(texts), self._targets)
        for number in np.flatnonzero((keys[:, 0] == 0) & (pc.binary_length(texts).to_numpy() > 0)).tolist():
            raise JLinkError(
                f"{corrections.place(number)}: no mention has such a text; give 1 to {MAX_SPAN_WORDS} words"
            )
        links = np.flatnonzero(self.is_link)
        self._links, self._keys = build_table(keys[links, 0], links), keys[:, 0]
        self._phrases = Phrases(texts, catalogue.rules) if self._keys.any() else None
        self._most_spaces, self._most_pauses = _count(texts, _WORD) - 1, _count(texts, _PAUSE)
        # A block names some of a text, a type and a concept. There is a table for each such choice.
        is_named = np.column_stack(
            [keys[:, 0] != 0, *(_is_valid(self._targets[n]) for n in LINK_COLUMNS[:2])]
        )
        self._blocks = []
        for fields in np.unique(is_named[~self.is_link], axis=0):
            own = np.flatnonzero(~self.is_link & (is_named == fields).all(axis=1))
            self._blocks.append((fields, build_table(_joined(keys[own], fields), own)))
        self._check_conflicts(keys, links)

    def _check_conflicts(self, keys: np.ndarray, links: np.ndarray) -> None:
        earlier = find_all(self._links, keys[links, 0])
        rivals = np.where((keys[earlier] != keys[links]).any(axis=1), earlier, self._blocks_of(keys[links]))
        for link, rival in zip(links[rivals != MISSING], rivals[rivals != MISSING], strict=True):
            rows = self.corrections.rows
            raise JLinkError(
                f"{self.corrections.place(max(link, rival))}: conflicts with line "
                f"{rows[min(link, rival)].line} over {rows[link].text[:40]!r}; remove one of the two"
            )

    def _text_keys(self, texts: pa.Array | pa.ChunkedArray) -> np.ndarray:
        return np.ascontiguousarray(clean_names(texts, self._language).keys["name"])

    def _blocks_of(self, keys: np.ndarray) -> np.ndarray:
        """For the keys of each row's text, type and concept: the number of a block that fits, or MISSING."""
        numbers = np.full(len(keys), MISSING, np.int32)
        for fields, table in self._blocks:
            numbers = np.where(numbers == MISSING, find_all(table, _joined(keys, fields)), numbers)
        return numbers

    def look_up(self, rows: pa.Table, keys: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the number of the link that has its text, and of a block that fits it; or MISSING.

        `keys` are those of the texts that the rows stand for, if not of their own.
        """
        keys = self._text_keys(rows["text"]) if keys is None else keys
        return find_all(self._links, keys), self._blocks_of(_with_link_keys(keys, rows))

    def linked(self, rows: pa.Table, links: np.ndarray) -> pa.Table:
        """The rows with their links' concepts, and a score of 1."""
        targets = self._targets.take(links)
        decided = {"score": np.ones(len(rows), np.float32), CORRECTION: links.astype(np.int32)}
        return with_columns(rows, {name: targets[name] for name in LINK_COLUMNS} | decided)

    def correct_stored(self, rows: pa.Table) -> Corrected:
        """Without the documents, a correction reaches only the rows that have its text or abbreviate it."""
        keys = self._text_keys(rows["text"])
        meant = _with_long_forms(keys, rows)
        return self._corrected(rows, np.where(np.isin(keys, self._keys), keys, meant), [])

    def correct_batch(self, batch: Batch, part: Part) -> Corrected:
        """`part` is that of the first types, whose kinds tell where a mention ends."""
        rows, keys = batch.mentions, np.zeros(len(batch.mentions), np.uint64)
        if self._phrases is None:
            return self._corrected(rows, keys, [])
        places = self._phrases.find(batch)
        firsts, lasts = (rows[name].to_numpy().astype(np.int64) for name in (FIRST_TOKEN, LAST_TOKEN))
        key_spans(batch.text, firsts, lasts, keys)
        own = find_all(build_table(pair_keys(places["first"], places["last"])), pair_keys(firsts, lasts))
        keys[own != MISSING] = self._keys[places["phrase"][own[own != MISSING]]]
        found, found_keys = self._read_places(batch, part, places[places["is_whole"]])
        links = find_all(self._links, found_keys)
        is_link = links != MISSING
        rows, blocked = self._corrected(rows, keys, [self.linked(found.filter(is_link), links[is_link])])
        covers = self._covering_blocks(rows, found, found_keys)
        if (covers == MISSING).all():
            return Corrected(rows, blocked)
        covered = with_columns(rows, {CORRECTION: covers}).filter(covers != MISSING)
        return Corrected(rows.filter(covers == MISSING), _stacked([blocked, covered]))

    def _read_places(self, batch: Batch, part: Part, places: np.ndarray) -> tuple[pa.Table, np.ndarray]:
        """A row for every place at which a correction's text stands, and the key of that text."""
        links = find_all(self._links, self._keys[places["phrase"]])
        numbers = np.where(links == MISSING, places["phrase"], links)
        # An ion takes in its charge, and a gene does not.
        types = pc.index_in(self._targets["type"].take(numbers), part.types).fill_null(0).to_numpy()
        documents = np.searchsorted(batch.text.starts, places["first"], "right") - 1
        spans = records(MENTION, type=types, document=documents, first=places["first"], last=places["last"])
        extents = extents_of(batch, part.engine.index, spans)
        rows = pa.table(span_columns(documents, extents, batch))
        is_kept = ~in_label(documents, extents, batch)
        is_kept &= _count(rows["text"], _SPACE) <= self._most_spaces[numbers]
        is_kept &= _count(rows["text"], _PAUSE) <= self._most_pauses[numbers]
        return rows.filter(is_kept), self._keys[numbers[is_kept]]

    def _covering_blocks(self, rows: pa.Table, found: pa.Table, keys: np.ndarray) -> np.ndarray:
        """For each of the sorted rows, a block whose text stands around it; or MISSING."""
        firsts, covers = rows[FIRST_TOKEN].to_numpy(), np.full(len(rows), MISSING, np.int32)
        starts, ends = found[FIRST_TOKEN].to_numpy(), found[LAST_TOKEN].to_numpy()
        bounds = np.column_stack([firsts.searchsorted(starts), firsts.searchsorted(ends, "right")])
        around, inner = expand(bounds.ravel(), 2 * np.flatnonzero(ends > starts))
        around = np.flatnonzero(ends > starts)[around]
        blocks = self._blocks_of(_with_link_keys(keys[around], rows.select(LINK_COLUMNS).take(inner)))
        is_covered = (blocks != MISSING) & (rows[LAST_TOKEN].to_numpy()[inner] <= ends[around])
        covers[inner[is_covered]] = blocks[is_covered]
        return covers

    def _corrected(self, rows: pa.Table, keys: np.ndarray, found: list[pa.Table]) -> Corrected:
        """`keys` are those of the texts that the rows stand for. `found` are links that are no rows yet."""
        links, blocks = self.look_up(rows, keys)
        is_linked, is_blocked = links != MISSING, (blocks != MISSING) & (links == MISSING)
        relinked = self.linked(rows.filter(is_linked), links[is_linked])
        offered, is_other = _stacked([relinked, *found]), ~is_linked & ~is_blocked
        is_chosen, is_other[is_other] = _settle(
            Spans.of(offered), len(relinked), Spans.of(rows).take(is_other)
        )
        return Corrected(
            sorted_rows(_stacked([rows.filter(is_other), offered.filter(is_chosen)])),
            with_columns(rows.filter(is_blocked), {CORRECTION: blocks[is_blocked]}),
        )


def _with_link_keys(text_keys: np.ndarray, rows: pa.Table) -> np.ndarray:
    return np.column_stack([text_keys, phrase_keys(rows["type"]), phrase_keys(rows["concept_id"])])


def _with_long_forms(keys: np.ndarray, rows: pa.Table) -> np.ndarray:
    """The keys, with a long form's in place of its short form's.

    Stored rows have no definitions. But a defined short form follows its long form at the distance of " (",
    and has the same concept and first letter.
    """
    spans, concepts = Spans.of(rows), phrase_keys(rows["concept_id"])
    initials = phrase_keys(pc.utf8_lower(pc.utf8_slice_codeunits(rows["text"], 0, 1)))
    is_short = _count(rows["text"], r"^\S*\p{Lu}\S*$") > 0
    follows = (spans.starts[1:] == spans.ends[:-1] + 2) & (concepts[1:] == concepts[:-1])
    long_forms = np.flatnonzero(follows & (initials[1:] == initials[:-1]) & is_short[1:])
    uses = pair_keys(pair_keys(keys, concepts), rows[DOCUMENT_ROW].to_numpy())
    meant = find_all(build_table(uses[long_forms + 1], long_forms), uses)
    return np.where(meant == MISSING, keys, keys[meant])


def _settle(offered: Spans, mention_count: int, others: Spans) -> tuple[np.ndarray, np.ndarray]:
    """Which offered spans become rows, and which other rows stay.

    The first `mention_count` spans are mentions already. The rest yield to a longer mention around them.
    """
    is_mention, stays = np.arange(len(offered.starts)) < mention_count, np.ones(len(others.starts), np.bool_)
    while True:  # until no row is pushed out, which may free the texts inside it
        is_chosen = is_mention | ~offered.inside_longer(others.take(stays))
        is_chosen[is_chosen] = offered.take(is_chosen).longest_apart()
        leaves = stays & others.clash_with(offered.take(is_chosen))
        if not leaves.any():
            return is_chosen, stays
        stays &= ~leaves


def _find_targets(corrections: Corrections, catalogue: Catalogue) -> list[dict]:
    """Each correction's type and concept, as the model spells them."""
    names = {name.lower(): name for name in catalogue.kinds} | {name: name for name in catalogue.kinds}
    targets: list[dict] = []
    by_type: dict[str | None, list[int]] = {}
    for number, row in enumerate(corrections.rows):
        name = names.get(row.type) or names.get(row.type.lower())
        if row.type and name is None:
            raise JLinkError(
                f"{corrections.place(number)}: the model has no type {row.type[:40]!r}; "
                f"choose from {', '.join(catalogue.kinds)}"
            )
        targets.append({"type": name})
        if row.concept_id:
            by_type.setdefault(name, []).append(number)
    found: dict[int, list[dict]] = {}
    for name, numbers in by_type.items():
        ids = [corrections.rows[number].concept_id for number in numbers]
        found.update(zip(numbers, catalogue.find(ids, [name] if name else catalogue.kinds), strict=True))
    for number, concepts in sorted(found.items()):
        row, place, name = corrections.rows[number], corrections.place(number), targets[number]["type"]
        if not concepts:
            finding = f"{place}: the model has no {name or 'concept'} {row.concept_id[:40]!r}"
            if row.action == LINK or not catalogue.could_have(
                row.concept_id, [name] if name else catalogue.kinds
            ):
                raise JLinkError(
                    f"{finding}; look the id up with 'jlink-fast link', or add the concept with --vocab"
                )
            # A later model may drop a concept that users blocked, and their files must go on working.
            logger.warning("%s, so this row blocks nothing; check the id", finding)
            concepts = [{"type": name, "concept_id": row.concept_id}]
        # A block of one id may hold for several types, and a link must have one.
        if len(concepts if row.action == LINK else {each["concept_id"] for each in concepts}) > 1:
            types = " or ".join(each["type"] for each in concepts)
            raise JLinkError(f"{place}: {row.concept_id!r} may be a {types}; fill in the type")
        targets[number] = concepts[0] if row.action == LINK else concepts[0] | {"type": name}
    return targets


def _joined(keys: np.ndarray, fields: np.ndarray) -> np.ndarray:
    joined = np.full(len(keys), ZERO)
    for column in keys.T[fields]:
        joined = pair_keys(joined, column)
    return joined


def _stacked(tables: Iterable[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables, promote_options="default")


def _count(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.array(pc.count_substring_regex(texts, pattern), np.int64)


def _is_valid(column: pa.ChunkedArray) -> np.ndarray:
    return np.array(column.is_valid(), np.bool_)
