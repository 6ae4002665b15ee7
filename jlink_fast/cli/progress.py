"""Progress on standard error: a bar on a terminal, and a plain line now and then in a log."""

import sys
import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from jlink_fast.cli.messages import say

_SECONDS_BETWEEN_LINES = 30


class ProgressDisplay:
    def __init__(self, *, hidden: bool = False) -> None:
        console = Console(stderr=True, soft_wrap=True)
        self._hidden = hidden
        self._has_bar = not hidden and sys.stderr.isatty() and console.is_interactive
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[detail]}", markup=False),
            TimeRemainingColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._stage: str | None = None
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        if self._has_bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_bar:
            self._bar.stop()

    def show(self, stage: str, done: int, total: int | None, detail: str = "") -> None:
        if self._has_bar:
            if stage != self._stage:
                for finished in self._bar.task_ids:
                    self._bar.remove_task(finished)
                self._bar.add_task(stage, total=total or None, detail=detail)
                self._stage = stage
            self._bar.update(self._bar.task_ids[0], completed=done, detail=detail)
        elif not self._hidden and time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            share = f"{done / total:.0%}" if total else ""
            say(", ".join(part for part in (stage, share, detail) if part))
