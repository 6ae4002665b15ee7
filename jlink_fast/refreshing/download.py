"""Fetching the makers' current files. This is the only code of the package that uses the network."""

import time
from collections.abc import Callable, Collection
from datetime import date
from http import HTTPStatus
from pathlib import Path

import requests

from jlink_fast.errors import JLinkError
from jlink_fast.lexicon.readers.gene_ids import HUMAN, MOUSE
from jlink_fast.refreshing.releases import CELL_LINE_IDS, GENE_IDS, MESH_IDS

Progress = Callable[[str, int, int], None]  # the stage, how much of it is done, and of how much

FOLDERS = {
    MESH_IDS: "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh/",
    GENE_IDS: "https://ftp.ncbi.nlm.nih.gov/gene/DATA/",
    CELL_LINE_IDS: "https://ftp.expasy.org/databases/cellosaurus/",
}
_GENE_INFO = {
    HUMAN: "GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz",
    MOUSE: "GENE_INFO/Mammalia/Mus_musculus.gene_info.gz",
}
_PAUSES = (0, 1, 2, 4, 8, 16)  # seconds before each attempt; one that gets further starts them anew
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 16
_REMEDY = "try again, or download the files yourself and name them"


class _NotThereError(JLinkError):
    pass


def download_releases(
    folder: Path, makers: Collection[str], taxa: Collection[int], show: Progress
) -> list[Path]:
    """Only the files that the model has a use for."""
    paths = _download_mesh(folder, show) if MESH_IDS in makers else []
    names = {
        GENE_IDS: [*(name for taxon, name in _GENE_INFO.items() if taxon in taxa), "gene_history.gz"],
        CELL_LINE_IDS: ["cellosaurus.obo"],
    }
    for maker, own in names.items():
        paths += (fetch(FOLDERS[maker] + name, folder, show) for name in own if maker in makers)
    return paths


def _download_mesh(folder: Path, show: Progress) -> list[Path]:
    """The files are named by their year, and a year's MeSH comes out late in the year before."""
    this_year = date.today().year
    for year in (this_year + 1, this_year, this_year - 1):
        try:
            return [fetch(f"{FOLDERS[MESH_IDS]}{kind}{year}.gz", folder, show) for kind in ("desc", "supp")]
        except _NotThereError:
            continue
    raise JLinkError(f"{FOLDERS[MESH_IDS]}: has no desc{this_year}.gz with supp{this_year}.gz; {_REMEDY}")


def fetch(url: str, folder: Path, show: Progress) -> Path:
    """After a cut connection it asks for the rest."""
    transfer = _Transfer(url, folder / url.rpartition("/")[2], show)
    pauses, furthest = list(_PAUSES), 0
    while True:
        time.sleep(pauses.pop(0))
        try:
            transfer.attempt()
            return transfer.path
        except requests.RequestException as error:
            if transfer.done > furthest:
                pauses, furthest = list(_PAUSES), transfer.done
            elif not pauses:
                raise JLinkError(f"{url}: cannot be downloaded ({_reason(error)}); {_REMEDY}") from error


def _reason(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error)


class _Transfer:
    def __init__(self, url: str, path: Path, show: Progress) -> None:
        self._url, self.path, self._show = url, path, show
        self.done, self._version = 0, ""

    def attempt(self) -> None:
        headers = {"Accept-Encoding": "identity"}  # so that a range counts the file's own bytes
        if self.done and self._version:
            # NCBI rewrites its files daily. If this one has changed, the server sends it whole.
            headers |= {"Range": f"bytes={self.done}-", "If-Range": self._version}
        with requests.get(self._url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            # Some servers answer for a missing file with a page.
            is_page = response.ok and "html" in response.headers.get("Content-Type", "")
            if response.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN) or is_page:
                raise _NotThereError(f"{self._url}: the server has no such file; {_REMEDY}")
            response.raise_for_status()
            if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                self.done, self._version = 0, response.headers.get("Last-Modified", "")
            size = response.headers.get("Content-Length")
            total = self.done + int(size) if size else 0
            with self.path.open("ab" if self.done else "wb") as file:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    self.done += file.write(chunk)
                    self._show(f"Downloading {self.path.name}", self.done, total)
