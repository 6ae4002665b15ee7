"""Downloads the public data that the benchmarks and recipes read, and checks it against data/sources.toml."""

import hashlib
import json
import re
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from zipfile import BadZipFile, ZipFile

import pooch

from benchmarks.report import option_parser

SOURCES = Path(__file__).parents[1] / "data" / "sources.toml"
HOST = "https://raw.githubusercontent.com"


class File(NamedTuple):
    name: str  # within the data's folder
    sha256: str
    url: str | None  # None for a file that was derived, and is published nowhere
    member: str | None = None  # if the URL is a zip archive's
    note: str = ""
    is_even_half: bool = False  # of the published corpus, whose other half is kept for testing


def listed_files(sources: Path = SOURCES, host: str = HOST) -> Iterator[File]:
    manifest = tomllib.loads(sources.read_text(encoding="utf-8"))
    for name, entry in manifest["published"].items():
        url = f"{host}/{entry['repository']}/{entry['commit']}/{quote(entry['path'])}"
        yield File(
            name, entry["sha256"], url, entry.get("member"), is_even_half=entry.get("even_half", False)
        )
    for name, entry in manifest["derived"].items():
        yield File(name, entry["sha256"], None, note=f"{entry['what']}; needed by {entry['needed_by']}")


def download(files: list[File], folder: Path) -> bool:
    """Gets what is missing or differs, and says what it cannot get. False if a download failed."""
    failures = 0
    for file in files:
        path = folder / file.name
        if path.is_file() and pooch.file_hash(str(path)) == file.sha256:
            print(f"{file.name}: up to date")
        elif file.url is None:
            state = "differs from the one that was measured" if path.exists() else "missing"
            print(f"{file.name}: {state}, and cannot be downloaded, as it is derived: {file.note}")
        else:
            try:
                _fetch(file, path)
                print(f"{file.name}: downloaded", flush=True)
            except (OSError, ValueError, KeyError, BadZipFile) as error:
                failures += 1
                reason = " ".join(str(error).split())
                print(f"{file.name}: not downloaded ({reason}); run this again", file=sys.stderr)
    return not failures


def _fetch(file: File, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if file.is_even_half:
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            content = _even_half(Path(pooch.retrieve(file.url, None, path=scratch)).read_bytes())
        if hashlib.sha256(content).hexdigest() != file.sha256:
            raise ValueError("the SHA256 hash of its even half does not match")
        path.write_bytes(content)
        return
    if file.member is None:
        pooch.retrieve(file.url, file.sha256, fname=path.name, path=path.parent)
        return
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        # The checksum is the member's, not the archive's.
        with ZipFile(pooch.retrieve(file.url, None, path=scratch)) as archive:
            unpacked = archive.extract(file.member, scratch)
        if pooch.file_hash(unpacked) != file.sha256:
            raise ValueError(f"the SHA256 hash of {file.member} does not match")
        Path(unpacked).replace(path)


def _even_half(corpus: bytes) -> bytes:
    """The documents, of PubTator or of ChemDisGene's JSON, whose PMID's SHA-256 starts with an even byte."""

    def is_even(pmid: bytes) -> bool:
        return hashlib.sha256(pmid).digest()[0] % 2 == 0

    if corpus.startswith(b"["):
        return json.dumps([each for each in json.loads(corpus) if is_even(each["docid"].encode())]).encode()
    blocks = re.split(rb"\n\n+", corpus.replace(b"\r\n", b"\n").strip(b"\n"))
    return b"".join(each + b"\n\n" for each in blocks if is_even(each.partition(b"|")[0]))


def main(arguments: list[str] | None = None, sources: Path = SOURCES, host: str = HOST) -> int:
    parser = option_parser(__doc__)
    parser.add_argument("names", nargs="*", help="only the files whose names start so, as in bc5cdr vocab")
    options = parser.parse_args(arguments)
    files = list(listed_files(sources, host))
    for start in options.names:
        if not any(file.name.startswith(start) for file in files):
            folders = sorted({file.name.partition("/")[0] for file in files})
            parser.error(f"no file's name starts with {start!r}; choose from {', '.join(folders)}")
    pooch.get_logger().setLevel("WARNING")
    wanted = [file for file in files if file.name.startswith(tuple(options.names) or "")]
    return 0 if download(wanted, options.data) else 1


if __name__ == "__main__":
    sys.exit(main())
