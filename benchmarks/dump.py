"""What a whole dump costs: `python -m benchmarks.dump`. Needs JLINK_DATA, two idle cores and 3 GB of disk."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

BASELINE_CITATIONS = 40_000_000
_PART_CITATIONS = 30_000
_FEW_COPIES = 2

Row = tuple[str, str]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory


def measure(*arguments: object) -> Cost:
    """A child's peak starts at its parent's, so this process imports and holds nothing large."""
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "jlink_fast", *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"jlink-fast {arguments[0]} failed")
    return Cost(time.monotonic() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def annotate_copies(source: Path, copies: int, threads: int, scratch: Path) -> Cost:
    """Leaves the result in `scratch`/dataset."""
    for name in ("dump", "dataset"):
        shutil.rmtree(scratch / name, ignore_errors=True)
        (scratch / name).mkdir()
    for number in range(1, copies + 1):
        (scratch / "dump" / f"pubmed21n{number:04}.xml.gz").symlink_to(source.resolve())
    return measure(
        "annotate", scratch / "dump", "-o", scratch / "dataset", "--types", "all", "--threads", threads
    )


def count_rows(table: Path) -> int:
    import pyarrow.dataset

    return pyarrow.dataset.dataset(table).count_rows()


def generate_parts(folder: Path, citations: int, mentions_each: int) -> int:
    """Adds a baseline and updates that revise, add versions and delete. Returns the current citations."""
    import numpy as np
    import pyarrow as pa

    from jlink_fast import schema
    from jlink_fast.bulk.catalog import Entry
    from jlink_fast.bulk.dataset import Dataset
    from jlink_fast.bulk.parts import CITATIONS, writing_part

    dataset, random = Dataset(folder), np.random.default_rng(0)
    with dataset.catalog() as catalog:
        for entry in catalog.entries():
            catalog.drop(entry.key)
    concepts = pa.array([f"MESH:D{number:06}" for number in range(30_000)])

    def write(number: int, pmids: np.ndarray, version: int, deleted: bool) -> None:
        ids, count = pa.array(pmids).cast(pa.string()), len(pmids)
        constants: dict[str, object] = {"version": version, "deleted": deleted, "year": 2000, "title_end": 80}
        constants["text"] = ""
        records = pa.record_batch({"doc_id": ids} | {k: pa.repeat(v, count) for k, v in constants.items()})
        rows = np.repeat(np.arange(count), 0 if deleted else mentions_each)
        linked = concepts.take(random.zipf(1.3, len(rows)) % len(concepts))
        constants = {"version": version, "start_char": 0, "end_char": 12, "type": "Disease", "score": 0.9}
        columns = {"doc_id": ids.take(rows), "text": linked, "concept_id": linked, "concept_name": linked}
        columns |= {name: pa.repeat(value, len(rows)) for name, value in constants.items()}
        mentions = pa.table({name: columns.get(name, pa.nulls(len(rows))) for name in schema.MENTIONS.names})
        name = f"pubmed21n{number:04}"
        with writing_part(dataset.part(name), name, CITATIONS) as writer:
            writer.write(records, pa.repeat(f"{name}.xml.gz", count), mentions, rows)
        with dataset.catalog() as catalog:
            catalog.put([Entry(f"{name}.xml.gz", None, "", "pubmed", {}, [], name, name, count, count)])

    baseline = np.array_split(random.permutation(citations) + 1, max(1, citations // _PART_CITATIONS))
    updated = baseline[: max(3, len(baseline) // 10)]
    for number, pmids in enumerate(baseline, 1):
        write(number, pmids, 1, False)
    removed = 0
    for turn, pmids in enumerate(updated):
        is_deletion = turn % 3 == 2
        write(len(baseline) + 1 + turn, pmids, 2 if turn % 3 == 1 else 1, is_deletion)
        removed += len(pmids) * is_deletion
    return citations - removed


def annotation_rows(source: Path, copies: int, scratch: Path, helper: ProcessPoolExecutor) -> Iterator[Row]:
    few = annotate_copies(source, _FEW_COPIES, 2, scratch)
    single = annotate_copies(source, copies, 1, scratch)
    double = annotate_copies(source, copies, 2, scratch)
    dataset = scratch / "dataset"
    citations, mentions = helper.map(count_rows, [dataset / "citations", dataset / "mentions"])
    size = sum(path.stat().st_size for path in dataset.glob("*/pubmed*.parquet"))
    rerun = measure("annotate", scratch / "dump", "-o", dataset)
    scale = BASELINE_CITATIONS / citations
    for label, cost in (("one thread", single), ("two threads", double)):
        yield (
            f"{copies} copies, {label}",
            f"{cost.seconds:.1f} s, {citations / cost.seconds:,.0f} citations/s",
        )
    yield "Rate of two threads against one", f"{single.seconds / double.seconds:.2f} times"
    yield (
        f"Peak memory of two threads, {_FEW_COPIES} and {copies} copies",
        f"{few.megabytes:.0f} MB and {double.megabytes:.0f} MB ({double.megabytes / few.megabytes - 1:+.0%})",
    )
    yield "A rerun with nothing to do", f"{rerun.seconds:.1f} s"
    yield (
        f"Projected to {BASELINE_CITATIONS:,} citations, two threads",
        f"{double.seconds * scale / 3600:.1f} h, {mentions * scale / 1e6:,.0f} million mentions, "
        f"{size * scale / 1e9:.1f} GB",
    )


def export_rows(
    citations: int, mentions_each: int, scratch: Path, helper: ProcessPoolExecutor
) -> Iterator[Row]:
    dataset, out = scratch / "dataset", scratch / "exported.parquet"
    current = helper.submit(generate_parts, dataset, citations, mentions_each).result()
    for label, options in (("export", []), ("export --counts", ["--counts"])):
        cost = measure("export", dataset, "-o", out, *options)
        if not options and helper.submit(count_rows, out).result() != current * mentions_each:
            sys.exit("the export has the wrong number of rows")
        yield (
            f"`{label}` of {citations:,} generated citations with {mentions_each} mentions each, and updates",
            f"{cost.seconds:.0f} s, peak memory {cost.megabytes:,.0f} MB",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, help="default: pubmed21n1298.xml.gz under JLINK_DATA")
    parser.add_argument("--copies", type=int, default=20, help="to annotate; 0 for none")
    parser.add_argument("--citations", type=int, default=BASELINE_CITATIONS, help="to export; 0 for none")
    parser.add_argument("--mentions", type=int, default=5, help="in each generated citation")
    options = parser.parse_args()
    source = options.file or Path(
        os.environ.get("JLINK_DATA", "build/data"), "pubmed", "pubmed21n1298.xml.gz"
    )
    if not source.is_file():
        parser.error(f"{source}: no such file; set JLINK_DATA, or give --file")
    rows: list[Row] = [("Measure", "Result"), ("---", "---")]
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as helper:
        annotate_copies(source, 1, 1, Path(folder))  # fills the caches
        if options.copies:
            rows += annotation_rows(source, options.copies, Path(folder), helper)
        if options.citations:
            rows += export_rows(options.citations, options.mentions, Path(folder), helper)
    for label, result in rows:
        print(f"| {label} | {result} |")


if __name__ == "__main__":
    main()
