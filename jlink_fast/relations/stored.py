"""What a model stores for relations and negation: two tables, and the entry `relations` of its manifest."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.errors import JLinkError
from jlink_fast.formats.corpora.relations import KINDS
from jlink_fast.model.store import Model, damaged, pack_model, read_table
from jlink_fast.relations.cues import CUES, Cues, default_cues, index_cues
from jlink_fast.relations.items import CLASSES, OTHER
from jlink_fast.relations.scoring import CLASS_PAIRS, Calibration
from jlink_fast.relations.templates import VERSION
from jlink_fast.relations.weights import COLUMNS, WIDTH

WEIGHTS = pa.schema([("key", pa.uint64()), *((name, pa.float32()) for name in COLUMNS)])
_CLASS_PAIR_NAMES = [f"{one} {other}" for one in CLASSES for other in CLASSES]
_PRECISION = 256  # weights are rounded to so many steps in 1, which lets them be compressed
_SMALLEST = 0.01  # a feature with no larger weight is dropped


class Learned(NamedTuple):
    classes: dict[str, int]  # of the types that are related
    is_possible: np.ndarray  # [pair of classes, kind]: whether any corpus had it
    calibration: Calibration
    keys: np.ndarray
    rows: np.ndarray  # [1 + key, column]


def has_relations(model: Model) -> bool:
    return "relations" in model.info()


def cue_table(model: Model) -> pa.Table:
    """A model that was stored without cues takes the default ones, as it does with its other rules."""
    return read_table(model, "cues", CUES) if "cues" in model.info() else default_cues()


def read_cues(model: Model) -> Cues:
    try:
        return index_cues(cue_table(model))
    except (ValueError, AttributeError) as error:
        raise damaged(model, "its table cues is malformed") from error


def read_learned(model: Model) -> Learned:
    if not has_relations(model):
        raise JLinkError(
            "this model has not learned relations; leave out --model to use the default one, or teach it "
            "with 'jlink-fast train CORPUS --start MODEL -o NEW' from a corpus with relations, such as BioRED"
        )
    facts, table = model.info()["relations"], read_table(model, "relations", WEIGHTS)
    try:
        if facts["version"] > VERSION:
            raise JLinkError("a later release wrote this model's relations; upgrade jlink-fast")
        classes = {name: CLASSES.index(own) for name, own in facts["classes"].items()}
        is_possible = np.zeros((CLASS_PAIRS, len(KINDS)), np.bool_)
        for name, kinds in facts["kinds"].items():
            is_possible[_CLASS_PAIR_NAMES.index(name), list(map(KINDS.index, kinds))] = True
        calibration = Calibration(**{name: float(value) for name, value in facts["calibration"].items()})
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise damaged(model, "its manifest's relations are malformed") from error
    rows = np.zeros((len(table) + 1, WIDTH), np.float32)
    rows[1:] = np.column_stack([table[name].to_numpy() for name in COLUMNS])
    return Learned(classes, is_possible, calibration, table["key"].to_numpy(), rows)


def with_relations(model: Model, learned: Learned, cues: pa.Table, corpora: list[Mapping[str, Any]]) -> Model:
    rows = np.round(learned.rows[1:] * _PRECISION) / _PRECISION
    weights = pa.table([learned.keys, *rows.T], WEIGHTS).filter(np.abs(rows).max(axis=1) >= _SMALLEST)
    facts = {
        "version": VERSION,
        "classes": {name: CLASSES[own] for name, own in learned.classes.items() if own != OTHER},
        "kinds": {
            name: [KINDS[kind] for kind in np.flatnonzero(own)]
            for name, own in zip(_CLASS_PAIR_NAMES, learned.is_possible, strict=True)
            if own.any()
        },
        "calibration": {
            name: round(float(value), 4) for name, value in learned.calibration._asdict().items()
        },
        "corpora": corpora,
    }
    tables = {"relations": weights, "cues": cues}
    return pack_model(model.info() | {"relations": facts, "cues": len(cues)}, tables, base=model)
