"""Where compiled kernels and built indexes are kept between runs."""

import functools
import getpass
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import platformdirs

from jlink_fast.atomic import lock_file, remove_abandoned, writing_whole
from jlink_fast.runtime.versions import has_trimmed_compiler

_PACKAGE = Path(__file__).parents[1]
_MAX_INDEXES = 8
WRITE_ERRORS: list[
    str
] = []  # annotation goes on without a file that it could not store, but `prepare` must not


class Folders(NamedTuple):
    writable: Path | None
    readable: tuple[Path, ...]  # the read-only ones that come before it, and then it


def cache_folder() -> Path | None:
    return cache_folders().writable


@functools.cache
def cache_folders() -> Folders:
    """Each place's sub-folder for this version of the code, up to the first that is writable."""
    is_checked = os.environ.get("NUMBA_BOUNDSCHECK", "0") != "0"
    name = kernel_digest() + "-stock" * (not has_trimmed_compiler()) + "-checked" * is_checked
    read_only: list[Path] = []
    for root, is_shared in _roots():
        folder = root / name
        with suppress(OSError):
            root.mkdir(mode=0o700 if is_shared else 0o755, parents=True, exist_ok=True)
            # The cache holds machine code, so never use one that another user made in a shared place.
            if is_shared and hasattr(os, "getuid") and root.lstat().st_uid != os.getuid():
                continue
            folder.mkdir(exist_ok=True)
            if _is_writable(folder):
                remove_abandoned(folder)  # also in a run that has nothing to store
                return Folders(folder, (*read_only, folder))
            read_only.append(folder)
    return Folders(None, tuple(read_only))


def _is_writable(folder: Path) -> bool:
    """Root could write into a folder that is marked read-only, but is not meant to."""
    with suppress(OSError):
        if folder.stat().st_mode & 0o222:
            tempfile.TemporaryFile(dir=folder).close()
            return True
    return False


def _roots() -> Iterator[tuple[Path, bool]]:
    if chosen := os.environ.get("JLINK_CACHE"):
        yield Path(chosen).absolute(), False
    yield platformdirs.user_cache_path("jlink-fast", appauthor=False), False
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    try:
        yield Path(tempfile.gettempdir()) / f"jlink-fast-{user}", True
    except FileNotFoundError:
        return


@functools.cache
def kernel_digest() -> str:
    """A hash of every file that compiled code may depend on, wherever in the package it is.

    Numba's own key covers only a kernel's file, and would miss an edit to a helper in another.
    """
    return _digest(source for source in _PACKAGE.rglob("*.py") if _is_compiled(source))


def _is_compiled(source: Path) -> bool:
    """Whether an edit to this file can change compiled code.

    A file with a kernel or a helper imports the decorators. The files named here define constants that
    are compiled into kernels.
    """
    is_named = source.parent.name in ("runtime", "templates")
    is_named |= source.stem in ("rules", "variant_ids", "gene_ids", "document")
    return is_named or b"runtime.jit import" in source.read_bytes()


@functools.cache
def code_digest(*parts: str) -> str:
    """A hash of the package's files under these folders."""
    return _digest(source for part in parts for source in (_PACKAGE / part).rglob("*.py"))


def _digest(sources: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for source in sorted(sources):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@contextmanager
def storing(path: Path) -> Iterator[Path]:
    """As `writing_whole`, and notes a failure for `prepare`."""
    try:
        with writing_whole(path) as written:
            yield written
    except OSError as error:
        WRITE_ERRORS.append(error.strerror or str(error))
        raise


def mark_in_use(index: BinaryIO) -> None:
    """Protects an index from eviction for as long as it is open or mapped, and notes the time of use."""
    with suppress(OSError):  # some file systems have no locks
        lock_file(index, is_exclusive=False)
    with suppress(OSError):
        os.utime(index.name)  # as the modification time, because most mounts do not keep access times


def evict_indexes(folder: Path) -> None:
    """Deletes the least recently used indexes to make room for one more, as each is large."""
    last_uses = {}
    for path in folder.glob("*.index"):
        with suppress(OSError):  # another process has just evicted it
            last_uses[path] = path.stat().st_mtime_ns
    for path in sorted(last_uses, key=last_uses.__getitem__, reverse=True)[_MAX_INDEXES - 1 :]:
        with suppress(OSError):
            if not _is_in_use(path):
                path.unlink()


def _is_in_use(path: Path) -> bool:
    with path.open("r+b") as index:
        try:
            lock_file(index, is_exclusive=True)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
