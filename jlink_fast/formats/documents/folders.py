"""Which of a folder's files hold its documents."""

import codecs
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from jlink_fast.formats.common.files import StrPath, format_suffix

logger = logging.getLogger(__name__)

PMC_NUMBER = re.compile(r"(PMC\d+)(?:\.(\d+))?")  # perhaps with a version
_FORMS = (".nxml", ".xml", ".txt", ".json", ".pdf")  # in which PMC serves an article, the best first
# What Office, Windows and macOS leave beside a user's files.
_LITTER = re.compile(r"~\$.*|~.*\.tmp|(eh)?thumbs\.db|desktop\.ini|__macosx|icon\r", re.IGNORECASE)
_MOST_BLANK_BYTES = 16


def is_companion(path: StrPath) -> bool:
    """NLM puts a README in each folder, a checksum beside each file, and statistics beside each update."""
    name = Path(path).name.lower()
    return name.startswith("readme") or name.endswith((".md5", "_stats.html"))


def is_litter(path: StrPath) -> bool:
    return bool(_LITTER.fullmatch(Path(path).name))


def older_versions(paths: Iterable[StrPath]) -> set[StrPath]:
    """The files of PMC's articles that are also there in a later version, as PMC5.1.xml beside PMC5.2.xml."""
    versions = {}
    for path in paths:
        article = _article_of(Path(path))
        if article and (
            named := PMC_NUMBER.fullmatch(article.name) or PMC_NUMBER.fullmatch(article.parent.name)
        ):
            versions[path] = named[1], int(named[2] or 0)
    newest = dict(sorted(versions.values()))
    return {path for path, (number, version) in versions.items() if version < newest[number]}


def document_files(folder: Path, without: Path | None) -> list[Path]:
    """In name order, with subfolders other than `without`, and with one form of each of PMC's articles."""
    files = list(_files(folder, without))
    articles = [_article_of(file) for file in files]
    best: dict[Path, int] = {}
    for file, article in zip(files, articles, strict=True):
        if article:
            best[article] = min(_rank(file), best.get(article, len(_FORMS)))
    # An article's own folder also holds its figures and supplements.
    own_folders = {each.parent for each in best if PMC_NUMBER.fullmatch(each.absolute().parent.name)}
    kept = [
        file
        for file, article in zip(files, articles, strict=True)
        if (_rank(file) == best[article] if article else not _is_extra(file, best, own_folders))
    ]
    if passed_over := len(files) - len(kept):
        logger.info("%s: other forms and supplements of PMC's articles passed over: %d", folder, passed_over)
    return kept


def _files(folder: Path, without: Path | None) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or is_companion(path) or is_litter(path):
            continue
        if path.is_dir():
            yield from _files(path, without) if path.resolve() != without else ()
        elif _is_empty(path):
            logger.warning("%s: the file is empty, and is passed over", path)
        else:
            yield path


def _is_empty(file: Path) -> bool:
    """Even no text takes some bytes in gzip, so an empty `.gz` is a failed download, and must fail."""
    if file.suffix.lower() == ".gz" or not file.is_file() or file.stat().st_size > _MOST_BLANK_BYTES:
        return False
    with suppress(OSError):  # its reader names the fault
        return not file.read_bytes().removeprefix(codecs.BOM_UTF8).strip()
    return False


def _without_ending(file: Path) -> Path:
    return file.with_name(Path(file.name.removesuffix(".gz")).stem)


def _article_of(file: Path) -> Path | None:
    """What the forms of one article share, if the file's name shows it to be one of PMC's."""
    suffix, article = format_suffix(file), _without_ending(file)
    return article if suffix == ".nxml" or (suffix in _FORMS and PMC_NUMBER.fullmatch(article.name)) else None


def _rank(file: Path) -> int:
    return _FORMS.index(format_suffix(file))


def _is_extra(file: Path, articles: dict[Path, int], own_folders: set[Path]) -> bool:
    return file.parent in own_folders or (format_suffix(file) in _FORMS and _without_ending(file) in articles)
