"""Compiled kernels on disk, with checksums.

Numba loads whatever its cache files hold, so a damaged one crashes every later run. It also numbers its files
in a shared list, which two different machines can write at once. This keeps a checked file for each kernel,
signature and machine instead.
"""

import hashlib
import pickle
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numba

from jlink_fast.runtime.cache import Folders, storing
from jlink_fast.runtime.kernel_list import name_of
from jlink_fast.runtime.workers import claiming, start_workers_for

_COMPILING = threading.RLock()  # or one thread could give up another's claim
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def check_cache(kernel: Any, folders: Folders) -> None:
    """Puts checked files in place of Numba's. If a future Numba stores its files in another
    way, it keeps that way.
    """
    cache = kernel._cache
    if serialise := getattr(getattr(cache, "_cache_file", None), "_dump", None):
        files = cache._cache_file = _CheckedFiles(folders, name_of(kernel), serialise)
        compile_or_load = kernel.compile

        def compile(signature: Any) -> Any:
            with _COMPILING, files.claims:
                return compile_or_load(signature)

        kernel.compile = compile


class _CheckedFiles:
    """Numba's `key` holds the signature, the CPU's name and features, and a hash of the function."""

    def __init__(self, folders: Folders, kernel_name: str, serialise: Any) -> None:
        self._folders, self._kernel_name, self._serialise = folders, kernel_name, serialise
        self.claims = ExitStack()  # held until the kernel is compiled and saved

    def load(self, key: Any) -> Any:
        """Returns None, which makes Numba compile the kernel, unless its file is whole."""
        if (code := self._read(key)) is not None or self._folders.writable is None:
            return code
        start_workers_for(self._kernel_name, key[0], self._folders.writable)
        self.claims.enter_context(claiming(self._folders.writable / self._file_name(key)))
        return self._read(key)  # another process may have compiled it meanwhile

    def save(self, key: Any, code: Any) -> None:
        if self._folders.writable:
            path, content = self._folders.writable / self._file_name(key), self._serialise((key, code))
            # A full disk only means that the next run compiles again.
            with suppress(OSError), storing(path) as partial:
                partial.write_bytes(_checksum(path, content) + content)

    def flush(self) -> None:
        for path in (
            self._folders.writable.glob(f"{self._kernel_name}-*.kernel") if self._folders.writable else ()
        ):
            path.unlink()

    def _read(self, key: Any) -> Any:
        for path in (folder / self._file_name(key) for folder in self._folders.readable):
            with suppress(OSError):
                stored = path.read_bytes()
                checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if checksum == _checksum(path, content):
                    stored_key, code = pickle.loads(content)
                    return code if stored_key == key else None
        return None

    def _file_name(self, key: Any) -> str:
        identity = repr((key, numba.__version__, sys.implementation.cache_tag))
        return f"{self._kernel_name}-{hashlib.sha256(identity.encode()).hexdigest()[:24]}.kernel"


def _checksum(path: Path, content: bytes) -> bytes:
    """It covers the name too, so that one kernel's file cannot pass for another's."""
    return hashlib.sha256(path.name.encode() + content).digest()
