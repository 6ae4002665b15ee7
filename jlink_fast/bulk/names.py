"""What an input file's name decides: its part, its place in the order, its shard and its baseline."""

import hashlib
import re
from collections.abc import Iterable
from itertools import pairwise

from jlink_fast.errors import UsageError

_NLM_STEM = re.compile(r"(?P<baseline>(?:pubmed|medline)[0-9]{2})n(?P<number>[0-9]+)")
_NLM_FILE = re.compile(rf"{_NLM_STEM.pattern}\.xml(?:\.gz)?")
_OTHER_PART = re.compile("[A-Za-z0-9-]+-[0-9a-f]{16}")
_NUMBER = re.compile("[0-9]+")


def nlm_stem(source_file: str) -> str | None:
    """None unless the file is one of NLM's baseline or updates, which alone revise and delete."""
    return source_file.partition(".")[0] if _NLM_FILE.fullmatch(source_file) else None


def source_name(name_in_folder: str) -> str:
    """NLM's files are identified by name alone, whichever folder they are in."""
    file_name = name_in_folder.rpartition("/")[2]
    return file_name if nlm_stem(file_name) else name_in_folder


def part_name(source_file: str, distinction: str | None = None) -> str:
    """The name of a part, a lock or a note. Only NLM's does not depend on `distinction`."""
    # Spark and Arrow pass over a name that starts with "_" or ".", and file systems refuse other names.
    readable = "-".join(re.findall("[A-Za-z0-9]+", source_file))[:80] or "part"
    return nlm_stem(source_file) or f"{readable}-{_digest(distinction or source_file).hex()[:16]}"


def is_part_name(name: str) -> bool:
    return bool(_NLM_STEM.fullmatch(name) or _OTHER_PART.fullmatch(name))


def file_order(source_file: str) -> tuple[list[int], str]:
    """A sort key from the numbers in the name, so that file 9 comes before file 10."""
    return [int(digits) for digits in _NUMBER.findall(source_file)], source_file


def shard_of(source_file: str, shard_count: int) -> int:
    return int.from_bytes(_digest(source_file)[:8]) % shard_count


def check_one_baseline(part_names: Iterable[str], dataset: str) -> None:
    """Years cannot be mixed: file numbers restart each year, and a new baseline omits earlier deletions."""
    examples: dict[str, str] = {}
    for name in part_names:
        if nlm := _NLM_STEM.fullmatch(name):
            examples.setdefault(nlm["baseline"], name)
    if len(examples) > 1:
        first, second, *_ = examples.values()
        raise UsageError(
            f"{dataset}: {first} and {second} are of different baseline years; give each year its own dataset"
        )


def missing_numbers(part_names: Iterable[str]) -> list[range]:
    """The runs of NLM's file numbers that are absent between the first and the last."""
    numbers = sorted(int(nlm["number"]) for name in part_names if (nlm := _NLM_STEM.fullmatch(name)))
    return [range(before + 1, after) for before, after in pairwise(numbers) if after - before > 1]


def _digest(source_file: str) -> bytes:
    return hashlib.sha256(source_file.encode(errors="surrogateescape")).digest()
