"""A stored model as an engine. Its index and feature ids are derived once, and cached."""

import logging
from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.cache import cache_folder, code_digest
from jlink_fast.kernels.tokenise import TOKENISER_VERSION
from jlink_fast.model import weights
from jlink_fast.model.engine import Engine
from jlink_fast.model.grounding import Scope
from jlink_fast.model.mapped import read_mapped, write_mapped
from jlink_fast.model.store import Model, damaged, read_table
from jlink_fast.vocab.counts import COUNTS
from jlink_fast.vocab.index import Index, build_index

logger = logging.getLogger(__name__)

_MIN_NAMES_TO_CACHE = 5000  # a smaller index is built in less time than it takes to say so


class _Compiled(NamedTuple):
    index: Index  # type: ignore[assignment]
    parameters: weights.Parameters


def vocabulary_table(type_number: int) -> str:
    return f"vocabulary-{type_number}"


def start_engine(model: Model) -> Engine:
    facts, folder = model.info(), cache_folder()
    scope = Scope(**facts["scope"])
    if folder is None or sum(each["names"] for each in facts["vocabularies"]) < _MIN_NAMES_TO_CACHE:
        return Engine(*_compile(model), scope)
    path = folder / f"{facts['identity']}-{code_digest('vocab', 'model')}.index"
    compiled = read_mapped(path, _Compiled)
    if compiled is None:
        logger.info("Building the model's index; later runs use the cache.")
        compiled = _compile(model)
        with suppress(OSError):  # a full cache costs time, and no more
            write_mapped(path, compiled)
        compiled = read_mapped(path, _Compiled) or compiled
    return Engine(*compiled, scope)


def _compile(model: Model) -> _Compiled:
    facts = model.info()
    types = facts["types"]
    if facts["tokeniser"] != TOKENISER_VERSION:
        raise damaged(model, f"it needs tokeniser {facts['tokeniser']}, which this release lacks")
    vocabularies = {
        name: read_table(model, vocabulary_table(n), schema.VOCABULARY) for n, name in enumerate(types)
    }
    counts = read_table(model, "counts", COUNTS)
    try:
        _check_counts(counts, types)
        parameters = weights.compile_parameters(
            read_table(model, "proposer", weights.PROPOSER),
            read_table(model, "joint", weights.JOINT),
            read_table(model, "calibration", weights.CALIBRATION),
            types,
        )
    except ValueError as error:
        raise damaged(model, str(error)) from error
    return _Compiled(
        build_index(vocabularies, counts, read_table(model, "knowledge", schema.KNOWLEDGE)), parameters
    )


def _check_counts(counts: pa.Table, types: list[str]) -> None:
    is_sound = pc.and_(pc.is_in(counts["type"], pa.array(types)), pc.greater(counts["documents"], 0))
    if not pc.all(is_sound.fill_null(False), min_count=0).as_py():
        raise ValueError("a count is not positive, or is of a type that the model lacks")
