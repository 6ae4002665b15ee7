"""Documents that share an id: those with the same text count once, and `version` numbers the others."""

import logging
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.bulk import current
from jlink_fast.bulk.catalog import DETAILS, text_digests
from jlink_fast.bulk.stored import StoredPart

logger = logging.getLogger(__name__)

_NO_VERSION, _LAST_VERSION = -1, np.iinfo(np.int16).max
_UNKNOWN = 0  # as a digest
_DOCUMENT = np.dtype(
    [
        ("id", np.int64),
        ("part", np.int32),
        ("row", np.int64),
        ("input", np.int32),  # its place in the export's order
        ("is_nlm", bool),
        ("version", np.int32),
        ("digest", np.uint64),
    ]
)


def tell_apart(parts: list[StoredPart], input_keys: list[str], has_text: bool) -> None:
    """Sets the parts' `is_current` and `versions`. `input_keys` are in the export's order."""
    places = {key: place for place, key in enumerate(input_keys)}
    histories = (
        part.history().drop_columns("deleted").append_column("deleted", [~part.is_current]) for part in parts
    )
    shared = enumerate(current.rows_that_share_an_id(histories))
    found = [_documents(parts[number], number, *own, places) for number, own in shared if len(own[0])]
    if not found:
        return
    # The texts of NLM's files and of format 1 have no digest, so compare what is stored of them.
    unknown = np.unique(np.concatenate([own["id"][own["digest"] == _UNKNOWN] for own in found]))
    for own in found:
        if (is_unknown := np.isin(own["id"], unknown)).any():
            contents = _stored_contents(parts[own["part"][0]], own["row"][is_unknown], has_text)
            own["digest"][is_unknown] = text_digests(contents)
        parts[own["part"][0]].is_current[own["row"]] = False
    kept = _distinct(np.concatenate(found))
    kept, is_shared = _numbered(kept)
    by_part = np.argsort(kept["part"], kind="stable")
    for own in np.split(kept[by_part], np.flatnonzero(np.diff(kept["part"][by_part])) + 1):
        part = parts[own["part"][0]]
        part.is_current[own["row"]] = True
        versions = _versions(part)
        versions[own["row"]] = own["version"]
        is_null = (versions == _NO_VERSION) | (versions > _LAST_VERSION)
        part.versions = pa.array(versions.astype(np.int16), mask=is_null)
    if is_shared.any():
        example = kept[is_shared][0]
        logger.info(
            "Ids that different texts share: %d, such as %r. All are kept: `version` numbers them%s, "
            "and --columns source_file names their files.",
            len(np.unique(kept["id"][is_shared])),
            parts[example["part"]].history()["doc_id"][example["row"]].as_py(),
            f" up to {_LAST_VERSION:,}" * bool(kept["version"].max() > _LAST_VERSION),
        )


def _documents(
    part: StoredPart, number: int, rows: np.ndarray, ids: np.ndarray, places: dict[str, int]
) -> np.ndarray:
    every = np.zeros(len(part.is_current), _DOCUMENT)
    every["part"], every["is_nlm"], every["version"] = number, part.is_nlm, _versions(part)
    for entry in part.entries:
        every["input"][entry.rows] = places[entry.key]
        if entry.details:
            every["digest"][entry.rows] = np.frombuffer(entry.details, DETAILS)["text_digest"]
    documents = every[rows]
    documents["id"], documents["row"] = ids, rows
    return documents


def _versions(part: StoredPart) -> np.ndarray:
    return np.array(part.history()["version"].fill_null(_NO_VERSION), np.int32)


def _stored_contents(part: StoredPart, rows: np.ndarray, has_text: bool) -> Iterator[str]:
    """Each document's text or, if the dataset keeps none, its title's length and its mentions."""
    is_wanted = np.zeros(len(part.is_current), bool)
    is_wanted[rows] = True
    for documents, mentions, owners in part.batches(is_wanted, schema.MENTIONS, ["text"] * has_text):
        if has_text:
            yield from documents["text"].to_pylist()
            continue
        spans = list(zip(mentions["start_char"].to_pylist(), mentions["text"].to_pylist(), strict=True))
        bounds = np.searchsorted(owners, np.arange(len(documents) + 1))
        for row, title_end in enumerate(documents["title_end"].to_pylist()):
            yield repr((title_end, spans[bounds[row] : bounds[row + 1]]))


def _distinct(documents: np.ndarray) -> np.ndarray:
    """One document for each id and text: NLM's, or else the last."""
    documents = documents[
        np.lexsort([documents[name] for name in ("row", "input", "is_nlm", "digest", "id")])
    ]
    keys = documents[["id", "digest"]]
    return np.asarray(documents[np.append(keys[1:] != keys[:-1], True)])


def _numbered(documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gives an id's documents rising versions, and says which documents still share their id.

    NLM's comes first and keeps its version. Any other keeps a stated version if that is still free.
    """
    stated = np.where(documents["version"] == _NO_VERSION, _LAST_VERSION + 1, documents["version"])
    order = np.lexsort([documents["row"], documents["input"], stated, ~documents["is_nlm"], documents["id"]])
    documents = documents[order]
    follows = np.append(False, documents["id"][1:] == documents["id"][:-1])
    is_shared = follows | np.roll(follows, -1)
    versions = documents["version"].tolist()
    for row in np.flatnonzero(is_shared).tolist():
        versions[row] = max(versions[row], versions[row - 1] + 1 if follows[row] else 1)
    documents["version"] = versions
    return documents, is_shared
