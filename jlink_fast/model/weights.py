"""Weights, stored under readable keys and compiled to rows by feature id."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lattice.propose import ROLE_NAMES, in_fixed_point
from jlink_fast.model.mentions import EVIDENCE_NAMES
from jlink_fast.runtime.arrays import distinct_rows, rank_in_group
from jlink_fast.runtime.hashing import build_sieve, phrase_keys
from jlink_fast.runtime.jit import frozen
from jlink_fast.runtime.static_table import build_static_table
from jlink_fast.templates import FAMILIES, TIE_FAMILIES
from jlink_fast.templates.features import MAX_OPERANDS, key_features
from jlink_fast.templates.template import NUMBER
from jlink_fast.templates.weighing import Weights
from jlink_fast.templates.weight_table import WeightTable, build_weight_table, weights_of

FEATURE_FIELDS = [
    ("template", pa.string()),
    ("version", pa.int16()),
    ("feature", pa.string()),
    ("operands", pa.list_(pa.string())),
]
_TYPE = ("type", pa.string())
PROPOSER = pa.schema([*FEATURE_FIELDS, _TYPE, *((role, pa.float32()) for role in ROLE_NAMES)])
JOINT = pa.schema([*FEATURE_FIELDS, _TYPE, ("weight", pa.float32())])
CALIBRATION = pa.schema([_TYPE, *((name, pa.float32()) for name in EVIDENCE_NAMES)])
EVERY_TYPE = "*"  # the type of a shared weight
_MAX_WEIGHT = 1e4


class UnsoundTableError(ValueError):
    """A table that no training could have written."""


class Parameters(NamedTuple):
    proposer: Weights
    joint: WeightTable
    ties: np.ndarray  # [tie, type]
    calibration: np.ndarray  # [type, evidence]


def compile_parameters(
    proposer: pa.Table, joint: pa.Table, calibration: pa.Table, types: Sequence[str]
) -> Parameters:
    joint_weights = compile_joint(joint, types)
    tie_operands = np.zeros((len(TIE_FAMILIES), 1 + MAX_OPERANDS), np.uint64)
    tie_operands[:, 0] = TIE_FAMILIES
    tie_keys, tie_types = (
        keys_of_operands(tie_operands).repeat(len(types)),
        np.tile(np.arange(len(types)), len(TIE_FAMILIES)),
    )
    ties = weights_of(joint_weights, tie_keys, tie_types).reshape(-1, len(types))
    coefficients = np.zeros((len(types), len(EVIDENCE_NAMES)), np.float32)
    coefficients[_type_numbers(calibration, types)] = _values(calibration)
    return Parameters(_compile_proposer(proposer, types), joint_weights, frozen(ties), frozen(coefficients))


def keys_of_operands(operands: np.ndarray) -> np.ndarray:
    keys = np.empty(len(operands), np.uint64)
    key_features(operands, keys)
    return keys


def compile_joint(table: pa.Table, types: Sequence[str]) -> WeightTable:
    keys = keys_of_operands(_operands(table))
    return build_weight_table(keys, _type_numbers(table, types), _values(table)[:, 0])


def _compile_proposer(table: pa.Table, types: Sequence[str]) -> Weights:
    keys, ids = np.unique(keys_of_operands(_operands(table)), return_inverse=True)
    values = _values(table)
    rows = np.zeros((len(keys), values.shape[1], len(types)), np.int16)
    rows[ids, :, _type_numbers(table, types)] = in_fixed_point(values)
    flat = rows.reshape(len(keys), len(types) * values.shape[1])
    firsts, numbers = distinct_rows(flat)
    return Weights(frozen(build_sieve(keys)), build_static_table(keys, numbers), frozen(flat[firsts]))


def _values(table: pa.Table) -> np.ndarray:
    values = np.column_stack([column.to_numpy() for column in table.columns if column.type == pa.float32()])
    if not (np.abs(values) < _MAX_WEIGHT).all():
        raise UnsoundTableError("a weight is missing or out of range")
    return values


def _type_numbers(table: pa.Table, types: Sequence[str]) -> np.ndarray:
    numbers = pc.index_in(table["type"], pa.array(types))
    if numbers.null_count:
        raise UnsoundTableError("a weight is of a type that the model lacks")
    return numbers.to_numpy()


def _operands(table: pa.Table) -> np.ndarray:
    """Each row's family and operands, as the templates emit them."""
    names = pc.binary_join_element_wise(
        table["template"], table["version"].cast(pa.string()), table["feature"], " "
    )
    known = pa.array([f"{family.template} {family.version} {family.name}" for family in FAMILIES])
    families = pc.index_in(names, known)
    if families.null_count:
        raise UnsoundTableError("a weight is of a template that this release lacks")
    families = families.to_numpy()
    arities = np.array([len(family.operands) for family in FAMILIES])
    if not np.array_equal(pc.list_value_length(table["operands"]).to_numpy(), arities[families]):
        raise UnsoundTableError("a weight has the wrong number of operands")

    rows = np.repeat(np.arange(len(table)), arities[families])
    places, texts = rank_in_group(rows), pc.list_flatten(table["operands"])
    values, is_number = phrase_keys(texts), takes_number()[families[rows], places]
    try:
        values[is_number] = texts.filter(is_number).cast(pa.uint64()).to_numpy()
    except pa.ArrowInvalid as error:
        raise UnsoundTableError("a weight has text in place of a number") from error
    operands = np.zeros((len(table), 1 + MAX_OPERANDS), np.uint64)
    operands[:, 0] = np.array([family.key for family in FAMILIES])[families]
    operands[rows, 1 + places] = values
    return operands


def takes_number() -> np.ndarray:
    """[family, operand]"""
    places = range(MAX_OPERANDS)
    return np.array([[family.operands[n : n + 1] == (NUMBER,) for n in places] for family in FAMILIES])
