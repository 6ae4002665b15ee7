"""Filling the cache ahead of the first run."""

import os
from pathlib import Path

from jlink_fast.annotator import load
from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.runtime.cache import WRITE_ERRORS, cache_folders
from jlink_fast.runtime.workers import compile_listed


def prepare(model: StrPath | None = None) -> Path:
    """Compiles every kernel of annotation and indexes the model, and returns the cache's folder.

    `model` is a model's folder, or None for the default one. Later runs may find the cache read-only.

    >>> jlink_fast.prepare().is_dir()
    True
    """
    folder, readable = cache_folders()
    chosen = os.environ.get("JLINK_CACHE")
    if folder is None or len(readable) > 1 or (chosen and folder.parent != Path(chosen).absolute()):
        raise JLinkError("the cache cannot be written; set JLINK_CACHE to a writable folder")
    earlier_errors = len(WRITE_ERRORS)
    load(model)
    compile_listed()
    if errors := WRITE_ERRORS[earlier_errors:]:
        raise JLinkError(
            f"{folder.parent}: the cache is incomplete ({errors[0]}); make room, and run it again"
        )
    return folder.parent
