"""Writing a file or a folder whole or not at all, and clearing up after a writer that was killed.

The result is made in a hidden `.partial` folder beside its place. The writer holds a lock on a file in there,
which the operating system releases however the process ends. So a free lock shows that the writer is dead.
"""

import os
import platform
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PARTIAL = re.compile(r"\.[0-9a-f]{16}\.partial")
_LOCK, _REPLACED = "lock", "replaced-"
# Some shared file systems keep each machine's locks to itself. So another machine's writer counts as dead
# only when it has also written nothing for this long.
_IDLE_SECONDS = 7 * 24 * 3600


@contextmanager
def writing_whole(target: Path) -> Iterator[Path]:
    """Yields a path to make a file or a folder at. It replaces `target` if the block raises nothing."""
    with scratch_folder(target.parent) as scratch:
        written = scratch / "new"
        yield written
        if written.is_dir() and target.is_dir():  # a rename cannot replace a folder that holds files
            target.rename(scratch / f"{_REPLACED}{target.name}")
        put_in_place(written, target)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent` that goes with the block or, after a kill, with the next writer there."""
    remove_abandoned(parent)
    scratch = parent / f".{secrets.token_hex(8)}.partial"
    try:
        scratch.mkdir()
        with (scratch / _LOCK).open("wb", buffering=0) as lock:
            with suppress(OSError):  # some file systems have no locks
                lock_file(lock, is_exclusive=True)
                lock.write(_machine())  # only now, so that a writer who is just starting never looks dead
            yield scratch
    finally:
        _discard(scratch)


def put_in_place(written: Path, target: Path) -> None:
    """Flushes, renames and flushes the folder, so that a power failure keeps the order of such steps."""
    for path in (*written.rglob("*"), written):
        sync(path)
    if target.is_file():
        shutil.copymode(target, written)
    written.replace(target)
    sync(target.parent)


def sync(path: Path) -> None:
    is_folder = path.is_dir()
    try:
        descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        if not is_folder:  # Windows and some network file systems cannot flush a folder
            raise


def remove_abandoned(parent: Path) -> None:
    """Removes what dead writers left in a folder. What cannot be looked at or removed is left alone."""
    with suppress(OSError):
        for path in [parent / name for name in os.listdir(parent) if _PARTIAL.fullmatch(name)]:  # noqa: PTH208
            with suppress(OSError):
                if not path.is_symlink() and _is_abandoned(path):
                    _discard(path)


def lock_file(file: BinaryIO, is_exclusive: bool) -> None:
    """Locks a file until it is closed. Raises `BlockingIOError` if another holds it."""
    if sys.platform != "win32":  # Windows itself refuses to delete a file that is open
        import fcntl

        fcntl.flock(file, (fcntl.LOCK_EX if is_exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)


def _is_abandoned(scratch: Path) -> bool:
    """Raises `OSError` if the lock is held."""
    if (scratch / _LOCK).is_file():
        with (scratch / _LOCK).open("r+b") as lock:
            if machine := lock.read():
                lock_file(lock, is_exclusive=True)
        if machine == _machine():
            return True
    last_write = max(path.lstat().st_mtime for path in (scratch, *scratch.rglob("*")))
    return time.time() - last_write > _IDLE_SECONDS


def _discard(scratch: Path) -> None:
    with suppress(OSError):
        if scratch.is_file():  # as the first releases wrote them
            scratch.unlink()
            return
        if sys.platform == "win32":  # where this fails as long as the writer lives
            (scratch / _LOCK).unlink(missing_ok=True)
        for replaced in scratch.glob(f"{_REPLACED}*"):
            target = scratch.with_name(replaced.name.removeprefix(_REPLACED))
            if not target.exists():  # the writer stopped between its two renames
                replaced.rename(target)
        # The lock goes last, so that a kill in the middle leaves a folder that is still known to be dead.
        for path in sorted(scratch.iterdir(), key=lambda path: path.name == _LOCK):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        scratch.rmdir()


def _machine() -> bytes:
    return f"{platform.node()}\n".encode(errors="replace")
