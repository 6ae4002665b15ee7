import errno
import os
import signal
import subprocess
import sys

import pytest
from model_fixture import FOLDER

from jlink_fast import atomic
from jlink_fast.formats.outputs import open_writer
from jlink_fast.model.store import read_model
from jlink_fast.runtime import cache

# Writes a folder, and is killed just before the step on the disk with the given number.
KILLED_WRITER = """
import itertools, os, runpy, signal, sys
from pathlib import Path
writing_whole, steps = runpy.run_path(sys.argv[1])["writing_whole"], itertools.count()

def count_step(event, arguments):
    if event in ("os.rename", "os.remove") and next(steps) == int(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count_step)
with writing_whole(Path(sys.argv[2])) as written:
    written.mkdir()
    (written / "notes").write_text("new")
"""


def kill_a_writer(target, step=0):
    command = [sys.executable, "-S", "-c", KILLED_WRITER, atomic.__file__, target, str(step)]
    assert subprocess.run(command, check=False).returncode == -signal.SIGKILL
    [left] = target.parent.glob(".*.partial")
    return left


def make_old(path):
    for each in (path, *path.rglob("*")):
        os.utime(each, (0, 0))


def test_a_file_is_replaced_whole_and_keeps_its_mode(saved, tmp_path):
    target = saved("out", "old")
    target.chmod(0o400)
    with pytest.raises(KeyError), atomic.writing_whole(target) as written:
        written.write_text("half")
        raise KeyError
    assert target.read_text() == "old"
    with atomic.writing_whole(target) as written:
        written.write_text("new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o400)
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize(("step", "content"), [(0, "old"), (1, "old"), (2, "new"), (3, "new")])
def test_a_folder_outlives_a_kill_at_any_step(saved, tmp_path, step, content):
    notes = saved("folder/notes", "old")
    kill_a_writer(notes.parent, step)
    atomic.remove_abandoned(tmp_path)
    assert (notes.read_text(), list(tmp_path.iterdir())) == (content, [notes.parent])


def test_the_next_export_model_or_use_of_the_cache_clears_up(tmp_path, monkeypatch):
    left = kill_a_writer(tmp_path / "other")
    with open_writer(tmp_path / "out.tsv"):
        assert not left.exists()
    left = kill_a_writer(tmp_path / "other")
    read_model(FOLDER).save(tmp_path / "model")
    assert not left.exists()
    monkeypatch.setenv("JLINK_CACHE", str(tmp_path))
    left = kill_a_writer(cache.cache_folders.__wrapped__().writable / "index")
    cache.cache_folders.__wrapped__()
    assert not left.exists()


def test_a_live_writer_is_left_alone_however_long_it_is_idle(tmp_path):
    with atomic.writing_whole(tmp_path / "out") as written:
        written.write_text("mine")
        make_old(written.parent)
        atomic.remove_abandoned(tmp_path)
    assert (tmp_path / "out").read_text() == "mine"


def test_writing_needs_no_locks(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(atomic, "lock_file", refuse)
    with atomic.writing_whole(tmp_path / "out") as written:
        written.write_text("mine")
        atomic.remove_abandoned(tmp_path)
    assert (tmp_path / "out").read_text() == "mine"


def test_a_writer_whose_lock_may_not_show_must_be_idle_first(tmp_path, saved, monkeypatch):
    left = [kill_a_writer(tmp_path / "out"), saved(".0123456789abcdef.partial", "of an earlier release")]
    users_own = saved(".notes.partial", "mine")
    monkeypatch.setattr("platform.node", lambda: "another machine")
    atomic.remove_abandoned(tmp_path)
    assert all(path.exists() for path in left)
    make_old(tmp_path)
    atomic.remove_abandoned(tmp_path)
    assert list(tmp_path.iterdir()) == [users_own]
