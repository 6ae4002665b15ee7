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
from jlink_fast.bulk.checksums import Checksums
from jlink_fast.bulk.dataset import Dataset
from jlink_fast.bulk.job import Job, Run, grouped
from jlink_fast.bulk.matching import Holdings
from jlink_fast.bulk.planning import begin_run, list_sources
from jlink_fast.bulk.report import Report
from jlink_fast.bulk.settings import open_dataset
from jlink_fast.bulk.tidying import tidy
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.formats.common.options import read_options

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.25


def annotate_dump(
    sources: StrPath | Iterable[StrPath],
    dataset: StrPath,
    *,
    model: StrPath | None = None,
    keep_text: bool | None = None,
    relations: bool | None = None,
    shard: tuple[int, int] = (0, 1),
    threads: int = 1,
    format: str | None = None,
    encoding: str | None = None,
    text_column: str | list[str] | None = None,
    id_column: str | None = None,
    forget_missing: bool = False,
    progress: Callable[[Report], None] | None = None,
    **options: Any,
) -> Report:
    """Annotates the files that are new, changed or unfinished into the folder `dataset`.

    `options` are those of `load`. They, `model`, `keep_text` and `relations` are fixed when the dataset is
    made: later calls may leave them out, and are refused if they differ.
    `shard=(i, n)` does share `i` of `n`, from 0.
    `format`, `encoding`, `text_column` and `id_column` are those of `read`. Each input keeps its own.
    `forget_missing` drops the documents of inputs that no longer exist, other than NLM's files.
    A bad file or record raises nothing: look at `failed_files` and `bad_records` of the result.

    >>> report = jlink_fast.annotate_dump("data/example.xml", "dataset")
    >>> report.citations, report.bad_records
    (3, [])
    """
    _check_numbers(shard, threads)
    sources = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    target = Dataset(dataset)
    inputs = list_sources(sources, format, read_options(encoding, text_column, id_column), target)
    folders = [Path(source) for source in sources if Path(source).is_dir()]
    try:
        keeps = {"keep_text": keep_text, "relations": relations}
        annotator, manifest = open_dataset(target, model, keeps, options, encoding)
        # Note the files of other shards too, so that `export` notices a shard that never ran.
        holdings = Holdings(target, begin_run(target, inputs, folders))
        run = Run(
            target, annotator, manifest, holdings, Checksums(target.work_folder / "inputs.md5"), Event()
        )
        own = [each for each in inputs if names.shard_of(each.name, shard[1]) == shard[0]]
        jobs = [Job(run, group) for group in grouped(own)]
        report = _finish(run, jobs, threads, progress or (lambda report: None))
        tidy(target, inputs, folders, forget_missing)
        return report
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


def _finish(run: Run, jobs: list[Job], threads: int, progress: Callable[[Report], None]) -> Report:
    """Each thread takes a whole job, so reading is parallel too. Only spare threads share a job."""
    warm_up = run.annotator.relations if run.manifest.relations else run.annotator.annotate
    warm_up("Aspirin (ASA) eased the migraine.")  # compile here, where Ctrl-C works
    threads_per_job = max(1, threads // max(1, sum(job.is_new for job in jobs)))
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
                        count = sum(len(job.inputs) for job in elsewhere)
                        logger.info("Waiting for another run, which has %d of the files.", count)
                    time.sleep(_SECONDS_BETWEEN_LOOKS)
                    waiting, elsewhere, has_waited = deque(elsewhere), [], True
                while waiting and len(running) < threads:
                    job = waiting.popleft()
                    bytes_waiting -= planned_bytes.pop(job, 0)
                    running[pool.submit(job.try_to_finish, threads_per_job)] = job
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
