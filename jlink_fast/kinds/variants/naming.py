"""The ids of a batch's variants. Variants are few, so this is plain Python, run only if they are wanted."""

import itertools
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.formats.common.hgvs import hgvs_id
from jlink_fast.kinds.variants.context import REACH, Document, Mention
from jlink_fast.kinds.variants.finding import widened_ranges
from jlink_fast.kinds.variants.judging import are_variants, is_cut_short
from jlink_fast.kinds.variants.levels import levels_of
from jlink_fast.kinds.variants.reading import read_mention
from jlink_fast.lexicon.dictionary import CORPUS_ONLY, Dictionary
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.text.tokenise import Text

_KINDS = "is_variant", "is_gene", "is_cell_line"
_TIE = re.compile(rb"\)?(?: gene)?[ :^_-]?[(\[]?")
_LISTING = re.compile(rb",? (?:and|or) |[,/] ?")
# The span is only a part of what is written, and would name another change.
_BEGUN_BEFORE = re.compile(rb"(?:\d[+,]|[\d?)]_\(?|(?<![\w-])\d+)$")
_INTRON_BEFORE = re.compile(rb"(?i)(?:ivs|intron)\W?\w{1,3}\W{0,2}$")
_GOES_ON = re.compile(rb" ?fs|ext|ins|del|dup|'|\xe2\x80[\x99\xb2]")
_COUNT_FOLLOWS = re.compile(rb"\)?[(\[]?\d")


def read_variants(
    text: Text, dictionary: Dictionary, spans: np.ndarray, types: np.ndarray, names: np.ndarray
) -> tuple[pa.Array, np.ndarray]:
    """Of all a batch's rows, in order: the ids of the variants, and which of those are none after all."""
    is_variant, is_gene, is_line = (dictionary.types[kind].take(types) for kind in _KINDS)
    rows = np.flatnonzero(is_variant)
    follows_gene = _are_beside(text, spans, rows - 1, is_gene, 0, _TIE)
    grades = dictionary.name_grades[names[rows]][:, dictionary.types["is_cell_line"]]
    is_listed = (names[rows] != MISSING) & (grades != CORPUS_ONLY).any(axis=1)
    is_listed |= _are_beside(text, spans, rows - 1, is_line, 0, _LISTING)
    is_listed |= _are_beside(text, spans, rows, is_line, 1, _LISTING)
    ids, verdicts = [], []
    for document in _documents(text, spans[rows], follows_gene, is_listed):
        own = are_variants(document)
        ids += _ids_of(document, own)
        verdicts += own
    is_refused = np.zeros(len(spans), np.bool_)
    is_refused[rows] = np.logical_not(verdicts)
    return pc.replace_with_mask(
        pa.nulls(len(spans), pa.string()), is_variant, pa.array(ids, pa.string())
    ), is_refused


def name_variants(text: Text, spans: np.ndarray) -> pa.Array:
    """The ids of spans that the user says are variants, in order."""
    no_ties = np.zeros(len(spans), np.bool_)
    documents = _documents(text, spans, no_ties, no_ties)
    return pa.array(
        [
            own
            for each in documents
            for own in _ids_of(each, [not is_cut_short(mention) for mention in each.mentions])
        ],
        pa.string(),
    )


def _are_beside(
    text: Text, spans: np.ndarray, lefts: np.ndarray, is_kind: np.ndarray, side: int, gap: re.Pattern[bytes]
) -> np.ndarray:
    """Whether `gap` is all that parts each of these rows from the next, and that `side` is of the kind."""
    are_beside = (lefts >= 0) & (lefts + 1 < len(spans)) & is_kind.take(lefts + side, mode="clip")
    pairs = lefts[are_beside]
    lasts, firsts = spans["last"][pairs], spans["first"][pairs + 1]
    is_one_document = np.equal(*(np.searchsorted(text.starts, each, "right") for each in (lasts, firsts)))
    gaps = zip(text.tokens["end"][lasts].tolist(), text.tokens["start"][firsts].tolist(), strict=True)
    data = text.data.data
    are_beside[are_beside] = is_one_document & np.array(
        [bool(gap.fullmatch(data[a:b])) for a, b in gaps], np.bool_
    )
    return are_beside


def _documents(text: Text, spans: np.ndarray, *ties: np.ndarray) -> Iterator[Document]:
    rows = zip(widened_ranges(text, spans).tolist(), *(each.tolist() for each in ties), strict=True)
    for (low, high), own in itertools.groupby(rows, lambda row: row[0][2:]):
        data, mentions = text.data[low:high].tobytes(), []
        for (start, end, _, _), follows_gene, is_listed in own:
            written, before = data[start - low : end - low], data[max(start - low - REACH, 0) : start - low]
            after = data[end - low : end - low + REACH]
            mentions.append(Mention(written, read_mention(written), before, after, follows_gene, is_listed))
        yield Document(data, mentions)


def _ids_of(document: Document, verdicts: list[bool]) -> list[str | None]:
    mentions = document.mentions
    ids = [each.reading.concept_id for each in mentions]
    rows = [
        row for row, each in enumerate(mentions) if verdicts[row] and each.reading.change and _is_whole(each)
    ]
    for row, level in zip(rows, levels_of(document, [mentions[row] for row in rows]), strict=True):
        if level and (change := mentions[row].reading.change):
            ids[row] = hgvs_id(change._replace(level=level))
    return ids


def _is_whole(mention: Mention) -> bool:
    if b"ins" in mention.text and _COUNT_FOLLOWS.match(mention.after):
        return False
    if not mention.text[:1].isalnum() and _INTRON_BEFORE.search(mention.before[-16:]):
        return False
    is_open = not mention.text[:1].isalpha() or (mention.before.endswith(b"_") and b"del" in mention.text)
    return not (_GOES_ON.match(mention.after) or (is_open and _BEGUN_BEFORE.search(mention.before[-16:])))
