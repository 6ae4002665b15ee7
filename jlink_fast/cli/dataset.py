"""`jlink-fast annotate -o DATASET/`"""

import re
import time
from typing import TYPE_CHECKING, Any

import typer

import jlink_fast
from jlink_fast.cli.messages import counted, say
from jlink_fast.cli.progress import ProgressDisplay
from jlink_fast.errors import UsageError

if TYPE_CHECKING:
    from jlink_fast.bulk.report import Report


def annotate_dataset(sources: list[str], out: str, shard: str | None, options: dict[str, Any]) -> None:
    """`options` are keyword arguments of `annotate_dump`."""
    share = _parse_shard(shard)
    started = time.monotonic()
    first_shown: float | None = None  # the rate leaves out the start-up

    def show(report: "Report") -> None:
        nonlocal first_shown
        first_shown = first_shown or time.monotonic()
        rate = report.citations / max(time.monotonic() - first_shown, 1)
        detail = f"{counted(report.files, 'file')}, {counted(report.citations, 'citation')}, {rate:,.0f}/s"
        display.show("Annotating", report.bytes_done, report.bytes_total, detail)

    with ProgressDisplay() as display:
        report = jlink_fast.annotate_dump(sources, out, shard=share, progress=show, **options)
    say(
        f"{counted(report.files, 'file')} annotated, {report.up_to_date:,} up to date, "
        f"{len(report.failed_files):,} failed; {counted(report.citations, 'citation')}, "
        f"{counted(report.deletions, 'deletion')}, {counted(report.mentions, 'mention')}, "
        f"{counted(len(report.bad_records), 'bad record')} ({time.monotonic() - started:.1f} s), in {out}"
    )
    if report.failed_files or report.bad_records:
        raise typer.Exit(1)


def _parse_shard(option: str | None) -> tuple[int, int]:
    if option is None:
        return 0, 1
    if numbers := re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", option):
        return int(numbers[1]), int(numbers[2])
    raise UsageError(f"--shard {option}: write I/N, as in --shard 0/16")
