"""Where compiled kernels and built indexes are kept between runs."""

import functools
import getpass
import hashlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import platformdirs

# All that compiled code depends on. Numba alone would miss an edit to a callee in another file.
_KERNEL_FOLDERS = ("kernels", "templates")
_MAX_INDEXES = 8


@functools.cache
def cache_folder() -> Path | None:
    """The first writable place, in a sub-folder for this very code; None when nothing is writable."""
    for root, is_shared in _roots():
        folder = root / (code_digest(*_KERNEL_FOLDERS) + os.environ.get("NUMBA_BOUNDSCHECK", "")[:1])
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The cache holds code, so one that another user made in a shared place is not ours to run.
            if is_shared and hasattr(os, "getuid") and root.lstat().st_uid != os.getuid():
                continue
            folder.mkdir(exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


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
def code_digest(*folders: str) -> str:
    digest = hashlib.sha256()
    for folder in folders:
        for source in sorted((Path(__file__).parent / folder).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def evict_indexes(folder: Path) -> None:
    """Makes room for one more. Each change of vocabulary makes an index, and each is large."""
    for index in sorted(folder.glob("*.index"), key=lambda path: -path.stat().st_atime)[_MAX_INDEXES - 1 :]:
        index.unlink()
