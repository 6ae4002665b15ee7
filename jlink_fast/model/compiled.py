"""A stored model as engines. Its indexes and feature ids are derived once, and cached."""

import hashlib
import json
import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.kinds.added import tabulate_stems
from jlink_fast.kinds.genes.index import Genes
from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.readers import merge_vocabularies
from jlink_fast.model import weights
from jlink_fast.model.added import AddedEngine
from jlink_fast.model.engine import Engine
from jlink_fast.model.extension import additions_table, learned_table, vocabulary_table
from jlink_fast.model.grounding import Grounds, build_grounds
from jlink_fast.model.settings import read_settings, trained_groups
from jlink_fast.model.store import Model, damaged, read_table
from jlink_fast.model.users_names import TAUGHT, mark_users_names
from jlink_fast.rules import as_stored
from jlink_fast.runtime.arrays import is_new
from jlink_fast.runtime.cache import cache_folders, code_digest, evict_indexes
from jlink_fast.runtime.columns import table_without_rows
from jlink_fast.runtime.hashing import phrase_keys
from jlink_fast.runtime.mapped import read_mapped, write_mapped
from jlink_fast.templates.weight_table import WeightTable

logger = logging.getLogger(__name__)

_MIN_NAMES_TO_CACHE = 5000  # a smaller index is built in less time than it takes to say so
_INDEXED = (*schema.FIRST_VOCABULARY_COLUMNS, "synonym_statuses")
_LEARNED_TABLES = ("counts", "knowledge", "proposer", "joint", "calibration")  # of each group of types


class _Trained(NamedTuple):
    names: Index
    genes: Genes
    parameters: weights.Parameters


class _Added(NamedTuple):
    names: Index
    genes: Genes
    shared: WeightTable
    stems: np.ndarray


def start_engines(model: Model) -> list[Engine | AddedEngine]:
    """One for each group of types that were trained together, and one for any that were added."""
    facts, (rules, _) = model.info(), read_settings(model)
    engines: list[Engine | AddedEngine] = []
    try:
        for numbers in trained_groups(facts):
            engines.append(_engine(model, numbers, _cached(model, numbers, _Trained, _compile_trained)))
        if added := range(len(facts["trained_types"]), len(facts["types"])):
            index, genes, shared, stems = _cached(model, added, _Added, _compile_added)
            engines.append(AddedEngine(Grounds(index, genes, rules), shared, stems))
    except weights.UnsoundTableError as error:
        raise damaged(model, str(error)) from error
    return engines


def start_uncached_engine(model: Model, numbers: range) -> Engine:
    """For one group of types of a model that is still being trained, and so is not worth caching."""
    return _engine(model, numbers, _compile_trained(model, numbers))


def _engine(model: Model, numbers: range, trained: _Trained) -> Engine:
    rules, types = read_settings(model)[0], model.info()["types"][numbers.start : numbers.stop]
    users_names = mark_users_names(read_taught(model, numbers), trained.names, types)
    return Engine(Grounds(trained.names, trained.genes, rules), trained.parameters, users_names)


def read_taught(model: Model, numbers: range) -> pa.Table:
    name = learned_table("taught", numbers)
    return read_table(model, name, TAUGHT) if model._checksum(name) else table_without_rows(TAUGHT)


def read_vocabulary_of(model: Model, number: int, columns: Collection[str] = ()) -> pa.Table:
    """With `columns`, the others may be left unread."""
    vocabulary = read_table(model, vocabulary_table(number), schema.VOCABULARY, columns)
    return merge_vocabularies([vocabulary, *_additions(model, number)])


def _additions(model: Model, number: int) -> list[pa.Table]:
    name = additions_table(number)
    return [read_table(model, name, schema.VOCABULARY)] if model._checksum(name) else []


def _cached(model: Model, numbers: range, shape: type, compile: Callable[[Model, range], Any]) -> Any:
    facts, (folder, readable) = model.info(), cache_folders()
    if (
        not readable
        or sum(facts["vocabularies"][number]["names"] for number in numbers) < _MIN_NAMES_TO_CACHE
    ):
        return compile(model, numbers)
    # Added types have no tables of their own, and use the first group's.
    group = numbers if shape is _Trained else trained_groups(facts)[0]
    tables = [*(learned_table(name, group) for name in _LEARNED_TABLES), "shared"]
    tables += (table(number) for number in numbers for table in (vocabulary_table, additions_table))
    rules, kinds = read_settings(model)
    inputs = [
        code_digest("lexicon", "kinds", "model"),
        as_stored(rules),
        list(kinds.items())[numbers.start : numbers.stop],
        *map(model._checksum, tables),
    ]
    name = f"{hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:32]}.index"
    for place in readable:
        if (compiled := read_mapped(place / name, shape)) is not None:
            return compiled
    if folder is None:
        return compile(model, numbers)
    logger.info("Building the model's index; later runs use the cache.")
    compiled = compile(model, numbers)
    with suppress(OSError):  # a full cache costs time, and no more
        evict_indexes(folder)
        write_mapped(folder / name, compiled)
    return read_mapped(folder / name, shape) or compiled


def _compile_trained(model: Model, numbers: range) -> _Trained:
    types, (rules, kinds) = model.info()["types"], read_settings(model)
    parameters = weights.compile_parameters(
        read_table(model, learned_table("proposer", numbers), weights.PROPOSER),
        read_table(model, learned_table("joint", numbers), weights.JOINT),
        read_table(model, learned_table("calibration", numbers), weights.CALIBRATION),
        types[numbers.start : numbers.stop],
    )
    vocabularies = {types[number]: read_vocabulary_of(model, number, _INDEXED) for number in numbers}
    knowledge = read_table(model, learned_table("knowledge", numbers), schema.KNOWLEDGE)
    additions = {types[number]: own for number in numbers for own in _additions(model, number)}
    index, genes, _ = build_grounds(
        vocabularies, kinds, _read_counts(model, numbers), rules, knowledge, additions
    )
    return _Trained(index, genes, parameters)


def _compile_added(model: Model, numbers: range) -> _Added:
    facts, (rules, kinds) = model.info(), read_settings(model)
    vocabularies = {facts["types"][number]: read_vocabulary_of(model, number) for number in numbers}
    counts = _read_counts(model, trained_groups(facts)[0])
    seen = counts.filter(counted.is_kind(counts, counted.WORD_SEEN)).sort_by(
        [("text", "ascending"), ("documents", "descending")]
    )
    seen = seen.filter(is_new(phrase_keys(seen["text"])))  # each word, with its highest count of any type
    common = [
        seen.set_column(counted.COUNTS.get_field_index("type"), "type", [pa.repeat(name, len(seen))])
        for name in vocabularies
    ]
    index, genes, _ = build_grounds(vocabularies, kinds, pa.concat_tables(common), rules)
    shared = weights.compile_joint(read_table(model, "shared", weights.JOINT), [weights.EVERY_TYPE])
    return _Added(index, genes, shared, tabulate_stems(vocabularies, index.language))


def _read_counts(model: Model, numbers: range) -> pa.Table:
    counts = read_table(model, learned_table("counts", numbers), counted.COUNTS)
    types = model.info()["types"][numbers.start : numbers.stop]
    is_sound = pc.or_(
        pc.is_in(counts["type"], pa.array(types)), counted.is_kind(counts, *counted.UNTYPED_KINDS)
    )
    is_sound = pc.and_(is_sound, pc.greater(counts["documents"], 0))
    if not pc.all(is_sound.fill_null(False), min_count=0).as_py():
        raise weights.UnsoundTableError("a count is not positive, or is of a type that the model lacks")
    return counts
