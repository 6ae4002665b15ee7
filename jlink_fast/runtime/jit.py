"""The project's Numba decorators, and the conventions for arrays that cross into kernels."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from jlink_fast.runtime.cache import cache_folder, cache_folders
from jlink_fast.runtime.kernel_cache import check_cache
from jlink_fast.runtime.versions import has_trimmed_compiler

Function = TypeVar("Function", bound=Callable[..., Any])
Key = Any  # a 64-bit hash: always uint64, since mixing it with int64 would give a float
Record = Any  # one element of a structured array
# Casts for arguments. Without them, a helper is compiled once for each integer width and each literal.
int64: Callable[[Any], int] = cast(Any, np.int64)
float32: Callable[[Any], float] = cast(Any, np.float32)
boolean: Callable[[Any], bool] = cast(Any, np.bool_)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)  # so that one comparison tests both ends of a range

_CACHE_SETTING = threading.Lock()
FULL = -1  # what a kernel returns when its output does not fit

# Without Numba's runtime there is no reference counting, so tuples of arrays pass to helpers for free.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
if has_trimmed_compiler():
    from jlink_fast.runtime import compiler

    _OPTIONS["pipeline_class"] = compiler.Compiler


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it wherever this user can write."""
    folders, compiled = cache_folders(), numba.njit(**_OPTIONS)(function)
    if not folders.readable:
        return compiled
    if has_trimmed_compiler():
        compiled._cache = compiler.KernelCache(function)
    else:
        _enable_stock_cache(compiled, folders.writable)
    if hasattr(compiled, "_cache"):
        check_cache(compiled, folders)
    return compiled


def _enable_stock_cache(compiled: Any, folder: Path | None) -> None:
    # Numba reads CACHE_DIR when it creates a cache. Restore it for other users of Numba in this process.
    with _CACHE_SETTING:
        their_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
        try:
            compiled.enable_caching()
        except RuntimeError:  # Numba could not make its folder, as on a full disk, so nothing is cached
            pass
        finally:
            numba.config.CACHE_DIR = their_folder


def _callee(function: Function, **options: Any) -> Function:
    compiled = numba.njit(no_cpython_wrapper=True, **options, **_OPTIONS)(function)
    if has_trimmed_compiler():
        compiler.widen_arguments(compiled)
    return compiled


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, to be inlined into them."""
    return _callee(function, forceinline=True)


def subroutine(function: Function) -> Function:
    """A helper that is too large, or too seldom called, to be worth inlining."""
    return _callee(function)


def view_helper(function: Function) -> Function:
    """A helper that returns a slice, which Numba allows only if it is inlined before typing."""
    return _callee(function, inline="always")


def in_numpy(function: Callable[..., Any]) -> Callable[..., Any]:
    """A helper as plain Python, for one whose arithmetic works on whole arrays too."""
    return function.py_func  # type: ignore[attr-defined]


@helper
def is_either(value: int, one: int, other: int) -> bool:
    """Like `value in (one, other)`, which Numba compiles only if both have the same type."""
    return (value == one) | (value == other)


def frozen(array: np.ndarray) -> np.ndarray:
    """A read-only view. Numba compiles again for writable arrays, so all inputs are made read-only."""
    view = array.view()
    view.flags.writeable = False
    return view


def collect(fill: Callable[..., int], dtype: np.dtype, guess: int, *arguments: Any) -> np.ndarray:
    """Run a kernel that fills its last argument and returns the count, with more room until it fits."""
    room = guess + 64
    while True:
        output = np.empty(room, dtype)
        count = fill(*arguments, output)
        if count != FULL:
            return output[:count]
        room *= 4


def record(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


class _CompileNotice(event.Listener):
    """Says once why the first run is slow."""

    said = False

    def on_start(self, compilation: Any) -> None:
        # This is called for every Numba user in the process. A function made by `exec` has no module.
        function = getattr(compilation.data.get("dispatcher"), "py_func", None)
        if self.said or not str(getattr(function, "__module__", "")).startswith("jlink_fast."):
            return
        self.said = True
        later = "later runs use the cache" if cache_folder() else "set JLINK_CACHE to a folder to keep them"
        # A warning, so that Python shows it unasked; the commands show it as plain news.
        message = "Compiling the kernels, which takes up to a minute; %s."
        logging.getLogger("jlink_fast").warning(message, later, extra={"is_news": True})

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def all_frozen(arrays: Any) -> Any:
    """A named tuple of arrays, with each made contiguous and read-only."""
    members = (
        frozen(np.ascontiguousarray(each)) if isinstance(each, np.ndarray) else each for each in arrays
    )
    return type(arrays)(*members)
