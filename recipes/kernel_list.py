"""Writes `jlink_fast/runtime/kernels.json`, by annotating in every way and noting the kernels that ran.

python -m recipes.kernel_list
"""

import dis
import gc
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pyarrow as pa
from numba import types

import jlink_fast
from jlink_fast import schema
from jlink_fast.formats.documents.citations import read_citations
from jlink_fast.model.compiled import start_uncached_engine
from jlink_fast.model.store import read_model
from jlink_fast.runtime import kernel_list
from jlink_fast.runtime.references import Reference

_PLAIN_TEXT = "Aspirin for migraine."
_RICH_TEXT = (
    "In <i>rats</i> and HeLa cells, BRAF V600E (rs113488022) caused lung and colorectal cancer. "
    "Tumour necrosis factor (TNF) gave a severe hepatic inflam-\nmatory injury, and widgets."
)
_SMALL_MODEL = Path(__file__).parents[1] / "tests/data/model-v2"


def list_kernels() -> dict[str, Any]:
    """It must run in a new process. What any first run needs comes first, and each group's largest first."""
    found: list[tuple[Any, Any]] = []

    def note_new_ones() -> None:
        new = [
            (kernel, own) for kernel in _kernels() for own in kernel.signatures if (kernel, own) not in found
        ]
        found.extend(
            sorted(new, key=lambda pair: (-_size(pair[0], set()), kernel_list.name_of(pair[0]), str(pair[1])))
        )

    model = read_model(_SMALL_MODEL)
    start_uncached_engine(model, range(len(model.info()["trained_types"])))
    note_new_ones()
    jlink_fast.load().annotate(_PLAIN_TEXT)
    note_new_ones()
    jlink_fast.load(types="all").annotate(_RICH_TEXT)
    jlink_fast.load().annotate(pa.table({"title": [_PLAIN_TEXT], "abstract": [_RICH_TEXT]}))
    read_citations(memoryview(b""))
    note_new_ones()
    _annotate_with_options()
    note_new_ones()
    jlink_fast.load().relations(_RICH_TEXT)
    note_new_ones()
    tuples: dict[str, list[str]] = {}
    kernels = [
        [kernel_list.name_of(kernel), *(_spell(each, tuples) for each in own)] for kernel, own in found
    ]
    return {"kernels": kernels, "tuples": tuples}


def _annotate_with_options() -> None:
    with tempfile.TemporaryDirectory() as folder:
        names, corrections = Path(folder, "names.tsv"), Path(folder, "corrections.tsv")
        names.write_text("OWN:1\twidget\n")
        corrections.write_text(
            "action\ttext\ttype\tconcept_id\nlink\trats\tChemical\tMESH:D001241\nblock\tTNF\t\t\n"
        )
        options = {
            "columns": schema.MORE_COLUMNS.names,
            "corrections": corrections,
            "under": ["MESH:D009369"],
        }
        for model in (None, _SMALL_MODEL):
            jlink_fast.load(
                model, types="all", vocab={"Thing": names}, **(options if model is None else {})
            ).annotate(_RICH_TEXT)
        annotator = jlink_fast.load(_SMALL_MODEL, types="all", vocab={"Disease": names})
        annotator.annotate(_RICH_TEXT)
        annotator.link(["widget", "asprin", "BRAF V600E"])


def _kernels() -> list[Any]:
    dispatchers = (each for each in gc.get_objects() if isinstance(each, numba.core.dispatcher.Dispatcher))
    own = (each for each in dispatchers if each.py_func.__module__.startswith("jlink_fast."))
    return [each for each in own if not each.targetoptions.get("no_cpython_wrapper")]


def _size(function: Any, seen: set[Any]) -> int:
    """The instructions of a kernel and of its helpers, which tell roughly how long it takes to compile."""
    if not hasattr(function, "py_func") or function in seen:
        return 0
    seen.add(function)
    code, scope = function.py_func.__code__, function.py_func.__globals__
    named = [scope.get(name) for name in code.co_names]
    modules = [each for each in named if getattr(each, "__package__", "").startswith("jlink_fast")]
    named += (vars(module).get(name) for module in modules for name in code.co_names)
    return len(list(dis.get_instructions(code))) + sum(_size(each, seen) for each in named)


def _spell(kind: Any, tuples: dict[str, list[str]]) -> str:
    if isinstance(kind, types.Array):
        return f"{_spell(kind.dtype, tuples)}[{kind.ndim}{kind.layout}{' frozen' * (not kind.mutable)}]"
    if isinstance(kind, types.Record):
        return _name_of_dtype(kind)
    named_tuple = kind.members if isinstance(kind, Reference) else kind
    if not isinstance(named_tuple, types.BaseNamedTuple):
        return str(kind)
    members, own = [_spell(each, tuples) for each in named_tuple], named_tuple.instance_class
    name = "&" * isinstance(kind, Reference) + f"{own.__module__.removeprefix('jlink_fast.')}.{own.__name__}"
    names = (name + f" {number}" * (number > 1) for number in range(1, len(tuples) + 2))
    return next(each for each in names if tuples.setdefault(each, members) == members)


def _name_of_dtype(record: Any) -> str:
    """The constant that holds it, in the module that defines it."""
    for name, module in sorted(sys.modules.items()):
        for own, value in vars(module).items() if name.startswith("jlink_fast.") else ():
            is_same = isinstance(value, np.dtype) and value.names and numba.from_dtype(value) == record
            if is_same and f"\n{own} = " in Path(module.__file__).read_text(encoding="utf-8"):
                return f"{name.removeprefix('jlink_fast.')}.{own}"
    raise LookupError(f"no constant holds {record}")


def as_text(listed: dict[str, Any]) -> str:
    kernels = ",\n".join(f"  {json.dumps(each)}" for each in listed["kernels"])
    tuples = ",\n".join(
        f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in sorted(listed["tuples"].items())
    )
    return f'{{"kernels": [\n{kernels}\n], "tuples": {{\n{tuples}\n}}}}\n'


if __name__ == "__main__":
    Path(sys.argv[1] if sys.argv[1:] else kernel_list.PATH).write_text(
        as_text(list_kernels()), encoding="utf-8"
    )
