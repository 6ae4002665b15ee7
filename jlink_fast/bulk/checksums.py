"""An input file's MD5, which tells whether it has changed and whether it arrived whole."""

import hashlib
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.files import reporting_faults

# NLM's "MD5(name)= digest", and md5sum's "digest  name".
_DIGEST = re.compile(rb"(?<![0-9a-z])[0-9a-f]{32}(?![0-9a-z])")
_MEMO_LINE = re.compile(rb"^([0-9a-f]{32}) ([0-9a-f]{32})$", re.MULTILINE)
_MOST_CHECKSUM_BYTES = 4096
_md5 = partial(hashlib.md5, usedforsecurity=False)


def stamp_of(path: Path) -> str:
    """A value that changes whenever the file is written to."""
    try:
        status = path.stat()
    except OSError:  # reported when the file is read
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class Checksums:
    """Remembers MD5s in the file `memo`, so that a daily update need not read the baseline again."""

    def __init__(self, memo: Path) -> None:
        self._memo, self._known = memo, dict[bytes, bytes]()
        with suppress(OSError):
            self._known = dict(_MEMO_LINE.findall(memo.read_bytes()))

    def md5_of(self, path: Path, stamp: str) -> str:
        state = _md5(os.fsencode(f"{path} {stamp}")).hexdigest()
        if known := self._known.get(state.encode()):
            return known.decode()
        with reporting_faults(path), path.open("rb") as stream:
            md5 = hashlib.file_digest(stream, _md5).hexdigest()
        with self._memo.open("ab", buffering=0) as memo:  # one write, as other runs append too
            memo.write(f"{state} {md5}\n".encode())
        return md5


def check_published(path: Path, md5: str) -> None:
    """Checks the file's MD5 against the `.md5` file beside it, if there is one."""
    published = path.with_name(f"{path.name}.md5")
    if not published.exists():
        return
    with reporting_faults(published), published.open("rb") as stream:
        digests = _DIGEST.findall(stream.read(_MOST_CHECKSUM_BYTES).lower())
    if not digests:
        raise JLinkError(f"{published}: holds no MD5 checksum; download it again")
    if md5.encode() not in digests:
        raise JLinkError(f"{path}: its checksum differs from {published.name}; download both again")
