"""Find diseases, chemicals and genes in biomedical text, and link them to a vocabulary."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from jlink_fast.errors import JLinkError, UsageError

if TYPE_CHECKING:
    from jlink_fast.annotator import load
    from jlink_fast.bulk.clusters import annotate_ray, annotate_spark
    from jlink_fast.bulk.dump import annotate_dump
    from jlink_fast.bulk.exporting import export
    from jlink_fast.evaluation import evaluate
    from jlink_fast.formats.documents.inputs import read
    from jlink_fast.formats.notebook import show
    from jlink_fast.formats.saving import write
    from jlink_fast.preparing import prepare
    from jlink_fast.refreshing.refreshing import refresh
    from jlink_fast.training import train

__all__ = [
    "JLinkError",
    "UsageError",
    "annotate_dump",
    "annotate_ray",
    "annotate_spark",
    "evaluate",
    "export",
    "load",
    "prepare",
    "read",
    "refresh",
    "show",
    "train",
    "write",
]

# Imported on first use, so that `jlink-fast --help` does not wait for Numba and Arrow.
_MODULES = {
    "annotate_dump": "bulk.dump",
    "annotate_ray": "bulk.clusters",
    "annotate_spark": "bulk.clusters",
    "evaluate": "evaluation",
    "export": "bulk.exporting",
    "load": "annotator",
    "prepare": "preparing",
    "read": "formats.documents.inputs",
    "refresh": "refreshing.refreshing",
    "show": "formats.notebook",
    "train": "training",
    "write": "formats.saving",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
