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
from jlink_fast.lexicon.phrases import Phrases, find_phrases
from jlink_fast.model.definitions import MENTION
from jlink_fast.model.extents import extents_of
from jlink_fast.refining.concepts import LINK_COLUMNS, Catalogue
from jlink_fast.refining.corrections_file import LINK, Corrections
from jlink_fast.refining.spans import Spans
from jlink_fast.results import Part, in_label, sorted_rows, span_columns
from jlink_fast.runtime.arrays import records
from jlink_fast.runtime.hashing import MISSING, ZERO, build_table, find_all, pair_keys, phrase_keys
from jlink_fast.text.language import build_language
from jlink_fast.text.tokenise import Text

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
        keys = self._keys(self._targets.append_column("text", texts))
        for number in np.flatnonzero((keys[:, 0] == 0) & (pc.binary_length(texts).to_numpy() > 0)).tolist():
            raise JLinkError(
                f"{corrections.place(number)}: no mention has such a text; give 1 to {MAX_SPAN_WORDS} words"
            )
        links = np.flatnonzero(self.is_link)
        prefixes = clean_names(texts.take(links), self._language).prefixes
        self._phrases = Phrases(build_table(keys[links, 0], links), build_table(prefixes))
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
        earlier = find_all(self._phrases.names, keys[links, 0])
        rivals = np.where((keys[earlier] != keys[links]).any(axis=1), earlier, self._blocks_of(keys[links]))
        for link, rival in zip(links[rivals != MISSING], rivals[rivals != MISSING], strict=True):
            rows = self.corrections.rows
            raise JLinkError(
                f"{self.corrections.place(max(link, rival))}: conflicts with line "
                f"{rows[min(link, rival)].line} over {rows[link].text[:40]!r}; remove one of the two"
            )

    def _keys(self, rows: pa.Table) -> np.ndarray:
        """The keys of each row's text, type and concept."""
        texts = clean_names(rows["text"], self._language).keys["name"]
        return np.column_stack([texts, phrase_keys(rows["type"]), phrase_keys(rows["concept_id"])])

    def _blocks_of(self, keys: np.ndarray) -> np.ndarray:
        numbers = np.full(len(keys), MISSING, np.int32)
        for fields, table in self._blocks:
            numbers = np.where(numbers == MISSING, find_all(table, _joined(keys, fields)), numbers)
        return numbers

    def look_up(self, rows: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the number of the link that has its text, and of a block that fits it; or MISSING."""
        keys = self._keys(rows)
        return find_all(self._phrases.names, keys[:, 0]), self._blocks_of(keys)

    def linked(self, rows: pa.Table, links: np.ndarray) -> pa.Table:
        """The rows with their links' concepts, and a score of 1."""
        targets = self._targets.take(links)
        decided = {"score": np.ones(len(rows), np.float32), CORRECTION: links.astype(np.int32)}
        return with_columns(rows, {name: targets[name] for name in LINK_COLUMNS} | decided)

    def find_texts(
        self, part: Part, text: Text, documents: pa.RecordBatch, data: np.ndarray, offsets: np.ndarray
    ) -> pa.Table:
        """A row for every place at which a link's text stands."""
        matches = find_phrases(text, self._phrases)
        # The type tells where a mention ends: an ion takes in its charge, and a gene does not.
        types = pc.index_in(self._targets["type"].take(matches["phrase"]), part.types).fill_null(0).to_numpy()
        spans = records(
            MENTION, type=types, **{name: matches[name] for name in ("document", "first", "last")}
        )
        extents = extents_of(data, offsets, text, part.engine.index, spans)
        rows, links = pa.table(span_columns(matches["document"], extents, documents, data)), matches["phrase"]
        is_kept = ~in_label(matches["document"], extents, documents["labels"])
        is_kept &= _count(rows["text"], _SPACE) <= self._most_spaces[links]
        is_kept &= _count(rows["text"], _PAUSE) <= self._most_pauses[links]
        return self.linked(rows.filter(is_kept), links[is_kept])

    def correct(self, rows: pa.Table, found_texts: pa.Table | None = None) -> Corrected:
        """Without `found_texts`, a link changes only the rows that have its text."""
        links, blocks = self.look_up(rows)
        is_linked, is_blocked = links != MISSING, (blocks != MISSING) & (links == MISSING)
        relinked = self.linked(rows.filter(is_linked), links[is_linked])
        offered = _stacked([relinked] if found_texts is None else [relinked, found_texts])
        others = rows.filter(~is_linked & ~is_blocked)
        is_chosen, stays = _settle(Spans.of(offered), len(relinked), Spans.of(others))
        return Corrected(
            sorted_rows(_stacked([others.filter(stays), offered.filter(is_chosen)])),
            with_columns(rows.filter(is_blocked), {CORRECTION: blocks[is_blocked]}),
        )


def with_columns(rows: pa.Table, columns: dict[str, pa.Array | np.ndarray]) -> pa.Table:
    """Replaces the columns that the table has, and appends the others."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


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
