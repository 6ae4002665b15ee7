"""Annotating a folder of files into a dataset."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from numbers import Integral
from pathlib import Path
from threading import Event
from typing import Any

from jlink_fast.bulk import names
from jlink_fast.bulk.dataset import Dataset
from jlink_fast.bulk.job import Job, Run
from jlink_fast.bulk.report import Report
from jlink_fast.bulk.settings import open_dataset
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath, display_name, is_stream
from jlink_fast.formats.common.options import ReadOptions, read_options
from jlink_fast.formats.documents.folders import is_companion
from jlink_fast.formats.documents.inputs import InputFile, list_inputs

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.25


def annotate_dump(
    sources: StrPath | Iterable[StrPath],
    dataset: StrPath,
    *,
    model: StrPath | None = None,
    keep_text: bool | None = None,
    shard: tuple[int, int] = (0, 1),
    threads: int = 1,
    format: str | None = None,
    encoding: str | None = None,
    text_column: str | list[str] | None = None,
    id_column: str | None = None,
    progress: Callable[[Report], None] | None = None,
    **options: Any,
) -> Report:
    """Annotates the files that are new, changed or unfinished into the folder `dataset`.

    `options` are those of `load`. They, `model` and `keep_text` are fixed when the dataset is made: later
    calls may leave them out, and are refused if they differ. `shard=(i, n)` does share `i` of `n`, from 0.
    `format`, `encoding`, `text_column` and `id_column` are those of `read`.
    A bad file or record raises nothing: look at `failed_files` and `bad_records` of the result.

    >>> report = jlink_fast.annotate_dump("data/example.xml", "dataset")
    >>> report.citations, report.bad_records
    (3, [])
    """
    _check_numbers(shard, threads)
    sources = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    target = Dataset(dataset)
    inputs = _inputs_by_part(sources, format, read_options(encoding, text_column, id_column), target)
    try:
        run = Run(target, *open_dataset(target, model, keep_text, options, encoding), Event())
        # Note the files of other shards too, so that `export` notices a shard that never ran.
        target.expect({name: file.path for name, file in inputs.items()}, map(Path, sources))
        jobs = [Job(run, file) for file in inputs.values() if names.shard_of(file.name, shard[1]) == shard[0]]
        return _finish(run, jobs, threads, progress or (lambda report: None))
    except OSError as error:
        raise JLinkError(
            f"{dataset}: cannot be written ({error.strerror or error}); "
            "make room or mend the permissions, and run the same command again"
        ) from error


def _check_numbers(shard: tuple[int, int], threads: int) -> None:
    if not isinstance(threads, Integral) or threads < 1:
        raise UsageError(f"threads is {threads!r}; give a whole number from 1 up")
    if len(shard) != 2 or not all(isinstance(n, Integral) for n in shard) or not 0 <= shard[0] < shard[1]:
        raise UsageError(
            f"there is no shard {'/'.join(map(str, shard))}; give I of N, where I counts from 0 to N - 1"
        )


def _inputs_by_part(
    sources: list[StrPath], format: str | None, options: ReadOptions, dataset: Dataset
) -> dict[str, InputFile]:
    for source in sources:
        if is_stream(source):
            raise UsageError(
                f"{display_name(source)}: a dataset cannot resume a pipe; save it as a file first"
            )
        if os.fspath(source) and Path(source).resolve() == dataset.folder.resolve():
            raise UsageError(f"{source}: the dataset is also an input; give the dataset a folder of its own")
    listed = list_inputs(sources, format, options, without=dataset.folder)
    # A shell's `*` also matches READMEs and checksum files.
    files = [
        file._replace(name=names.source_name(file.name)) for file in listed if not is_companion(file.path)
    ]
    if not files:
        raise UsageError("no input holds documents; name the dump's folder or its files")
    inputs: dict[str, InputFile] = {}
    for file in sorted(files, key=lambda file: names.file_order(file.name)):
        first = inputs.setdefault(names.part_name(file.name), file)
        if os.path.realpath(first.path) != os.path.realpath(file.path):
            raise UsageError(f"{first.path} and {file.path} would be the same part; remove or rename one")
    names.check_one_baseline(inputs, str(dataset.folder))
    return inputs


def _finish(run: Run, jobs: list[Job], threads: int, progress: Callable[[Report], None]) -> Report:
    """Each thread takes a whole file, so reading is parallel too. Only spare threads share a file."""
    run.annotator.annotate("Aspirin (ASA) eased the migraine.")  # compile here, where Ctrl-C works
    threads_per_file = max(1, threads // max(1, sum(job.is_new for job in jobs)))
    waiting, elsewhere = deque(jobs), list[Job]()
    running: dict[Future[bool], Job] = {}
    finished, has_waited = Report(), False
    bytes_waiting = sum(job.report.bytes_total for job in jobs)
    planned_bytes = {job: job.report.bytes_total for job in jobs}
    with ThreadPoolExecutor(threads) as pool:
        try:
            while waiting or running or elsewhere:
                if not (waiting or running):
                    if not has_waited:
                        logger.info("Waiting for another run, which has %d of the files.", len(elsewhere))
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
                    waiting, elsewhere, has_waited = deque(elsewhere), [], True
                while waiting and len(running) < threads:
                    job = waiting.popleft()
                    bytes_waiting -= planned_bytes.pop(job, 0)
                    running[pool.submit(job.try_to_finish, threads_per_file)] = job
                for future in wait(running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                    job = running.pop(future)
                    if future.result():
                        finished.add(job.report)
                    else:
                        elsewhere.append(job)
                current = Report(bytes_total=bytes_waiting)
                for report in (finished, *(job.report for job in running.values())):
                    current.add(report)
                progress(current)
        finally:
            run.stopping.set()
    finished.failed_files.sort()
    finished.bad_records.sort()
    return finished
