import itertools
import multiprocessing
import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest
from dumps import (
    CISPLATIN,
    COMMAND,
    citation,
    diseases,
    exported,
    save_dump,
    save_file,
    tables,
    train_tiny_model,
)

from jlink_fast import JLinkError, annotate_dump
from jlink_fast.bulk import job
from jlink_fast.bulk.dataset import Dataset
from jlink_fast.cli import main
from jlink_fast.formats.common import limits


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train_tiny_model(tmp_path_factory.mktemp("tiny") / "model")


@pytest.fixture(scope="module")
def long_dump(tmp_path_factory, model):
    """A dump that takes long enough to be interrupted, and the tables of a clean run."""
    folder = tmp_path_factory.mktemp("long")
    annotate_dump(save_dump(folder / "dump", 6, 6000), folder / "clean", model=model)
    return folder / "dump", tables(folder / "clean")


@pytest.fixture
def dataset(tmp_path):
    return tmp_path / "dataset"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exited:
            main([str(argument) for argument in arguments])
        return exited.value.code, capsys.readouterr().err.splitlines()

    return run


def start(dump, dataset, model, **options):
    arguments = [*COMMAND, "annotate", dump, "-o", f"{dataset}/", "--model", model, "--threads", "2"]
    return subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, **options)


def test_bad_files_are_named_and_the_others_finish(tmp_path, dataset, model, run, saved):
    dump = save_dump(tmp_path / "dump", 3, 4)
    cut = dump / "pubmed26n0002.xml.gz"
    whole = cut.read_bytes()
    cut.write_bytes(whole[:-20])
    strays = [
        saved("dump/empty.xml.gz", ""),
        saved("dump/paper.pdf", "%PDF-1.4"),
        dump / "link.xml",
        dump / "pipe.xml",
    ]
    strays[2].symlink_to("absent")
    os.mkfifo(strays[3])
    status, lines = run("annotate", dump, "-o", f"{dataset}/", "--model", model)
    assert status == 1
    assert sorted(line.split(": ")[1] for line in lines[:-1]) == sorted(map(str, [cut, *strays]))
    assert lines[-1].startswith("2 files annotated, 0 up to date, 5 failed; 8 citations, 2 deletions, ")
    status, [line] = run("export", dataset, "-o", tmp_path / "out.tsv")
    assert (status, "unfinished input files: 5" in line) == (1, True)
    assert not (tmp_path / "out.tsv").exists()
    assert run("export", dataset, "-o", tmp_path / "out.tsv", "--partial")[0] == 0

    cut.write_bytes(whole)
    for stray in strays:
        stray.unlink()
    status, [line] = run("annotate", dump, "-o", dataset)
    assert (status, line.split(";")[0]) == (0, "1 file annotated, 2 up to date, 0 failed")
    annotate_dump(dump, tmp_path / "clean", model=model)
    assert exported(dataset) == exported(tmp_path / "clean")


def test_bad_records_are_reported_by_every_run_and_the_rest_is_kept(
    tmp_path, dataset, model, run, monkeypatch
):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1000)
    records = [
        citation(1),
        citation(""),
        citation(3, version="x"),
        "<Odd/>",
        citation(5, "é" * 501),
        citation(6),
    ]
    path = save_file(tmp_path / "dump", 1, *records)
    for _ in range(2):
        status, lines = run("annotate", path, "-o", f"{dataset}/", "--model", model)
        assert status == 1
        assert [line.split(": ")[1] for line in lines[:3]] == [f"{path}, line {n}" for n in (3, 4, 5)]
        assert "document 5 is over the limit" in lines[3]
        assert "4 bad records" in lines[4]
    assert "bad records left out: 4" in run("export", dataset, "-o", tmp_path / "out.tsv")[1][0]
    assert [doc_id for doc_id, *_ in diseases(exported(dataset))] == ["1", "6"]


def test_a_file_of_bad_records_fails_whole(tmp_path, dataset, model):
    path = save_file(tmp_path / "dump", 1, *["<Odd/>"] * (job.MOST_BAD_RECORDS + 1))
    [failure] = annotate_dump(path, dataset, model=model).failed_files
    assert "line 2" in failure


def test_a_file_gone_bad_keeps_its_earlier_part(tmp_path, dataset, model):
    path = save_file(tmp_path / "dump", 1, citation(1))
    annotate_dump(path, dataset, model=model)
    earlier = tables(dataset)
    path.write_bytes(path.read_bytes()[:50])
    assert annotate_dump(path, dataset).failed_files
    assert tables(dataset) == earlier


def test_a_file_still_being_written_or_an_unforeseen_error_fails_only_that_file(
    tmp_path, dataset, model, monkeypatch
):
    dump, read_records = save_dump(tmp_path / "dump", 3, 2), job.read_records

    def disturbed(file, on_read):
        yield from read_records(file, on_read)
        if "0001" in file.name:
            save_file(dump, 1, citation(77))
        if "0002" in file.name:
            raise MemoryError

    monkeypatch.setattr(job, "read_records", disturbed)
    report = annotate_dump(dump, dataset, model=model)
    assert "changed while it was read" in report.failed_files[0]
    assert "out of memory" in report.failed_files[1]
    assert Dataset(dataset).part_names() == ["pubmed26n0003"]


def die_at_step(step, dump, dataset, model):
    steps = itertools.count()

    def count_step(event, arguments):
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        is_step = is_write or event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir")
        if is_step and str(arguments[0]).startswith(str(dataset)) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count_step)
    annotate_dump(dump, dataset, model=model)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("is_update", [False, True])
def test_a_kill_before_any_step_on_the_disk(tmp_path, dataset, model, is_update):
    dump, whole_states = save_dump(tmp_path / "dump", 2, 4), []
    if is_update:
        annotate_dump(dump, tmp_path / "earlier", model=model)
        whole_states.append(exported(tmp_path / "earlier"))
        save_file(dump, 2, citation(3), citation(9), citation(3, CISPLATIN))
    annotate_dump(dump, tmp_path / "clean", model=model)
    whole_states.append(exported(tmp_path / "clean"))
    for step in itertools.count():
        shutil.rmtree(dataset, ignore_errors=True)
        if is_update:
            shutil.copytree(tmp_path / "earlier", dataset)
        process = multiprocessing.get_context("fork").Process(
            target=die_at_step, args=(step, dump, dataset, model)
        )
        process.start()
        process.join()
        if process.exitcode == 0:
            break
        assert process.exitcode == -signal.SIGKILL
        try:
            assert exported(dataset) in whole_states
        except JLinkError as error:
            assert "unfinished" in str(error) or "no dataset here" in str(error)
        annotate_dump(dump, dataset, model=model)
        assert tables(dataset) == tables(tmp_path / "clean")
        assert exported(dataset) == whole_states[-1]
        assert {path.name.rpartition(".")[2] for path in dataset.glob(".work/**/*") if path.is_file()} <= {
            "lock",
            "md5",
        }
    assert step > 10


@pytest.mark.parametrize(
    ("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGTERM, -15), (signal.SIGINT, 130)]
)
def test_a_signal_in_the_middle_of_a_file(long_dump, dataset, model, stop, status):
    dump, clean = long_dump
    with start(dump, dataset, model) as process:
        while not (len(list(dataset.glob("citations/*"))) > 1 and any(dataset.glob(".work/.*/mentions"))):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    with pytest.raises(JLinkError, match="unfinished"):
        exported(dataset)
    report = annotate_dump(dump, dataset)
    assert min(report.files, report.up_to_date) > 0
    assert tables(dataset) == clean


@pytest.mark.parametrize("is_new", [True, False])
def test_a_disk_with_no_room(long_dump, dataset, model, is_new):
    dump, clean = long_dump
    if not is_new:
        annotate_dump(dump / "pubmed26n0001.xml.gz", dataset, model=model)
    # Past this size the system fails a write, as it does on a full disk.
    with start(
        dump, dataset, model, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))
    ) as process:
        [line] = process.stderr.read().splitlines()
    assert process.returncode == 1
    assert "cannot be written" in line
    assert (
        len(list(dataset.glob("citations/*")))
        == len(list(dataset.glob("mentions/*")))
        == (0 if is_new else 1)
    )
    annotate_dump(dump, dataset, model=model)
    assert tables(dataset) == clean


def test_two_runs_share_the_files(long_dump, dataset, model):
    dump, clean = long_dump
    with start(dump, dataset, model) as first, start(dump, dataset, model) as second:
        summaries = [process.stderr.read().splitlines()[-1] for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0)
    assert sum(int(summary.split()[0]) for summary in summaries) == 6
    assert tables(dataset) == clean


def test_a_run_waits_for_a_file_that_another_holds_and_takes_it_over(tmp_path, dataset, model):
    dump = save_dump(tmp_path / "dump", 2, 2)
    lock = Dataset(dataset).lock("pubmed26n0001")
    lock.acquire()
    with start(dump, dataset, model) as process:
        try:
            assert "Waiting for another run" in process.stderr.readline()
            assert Dataset(dataset).part_names() == ["pubmed26n0002"]
        finally:
            lock.release()
        assert process.stderr.read().startswith("2 files annotated")
