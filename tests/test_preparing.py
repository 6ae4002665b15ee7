"""`prepare`, the list of kernels, and compiling in several processes."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from dumps import CISPLATIN, citation, save_file
from test_layout import decorated

from jlink_fast.runtime import cache, cores, kernel_list

ROOT = Path(__file__).parents[1]
# Runs the command, and fails if anything is compiled or indexed.
_WITHOUT_COMPILING = """
import sys
from numba.core import event
from jlink_fast.cli import main
from jlink_fast.formats.documents import pubmed
from jlink_fast.model import compiled
pubmed._MIN_BYTES_TO_SKIM = 0
del compiled.build_grounds
with event.install_recorder("numba:compile") as recorder:
    try:
        main(sys.argv[1:])
    finally:
        assert [each.data["dispatcher"] for _, each in recorder.buffer] == []
"""


def run_python(*arguments, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    result = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, cwd=ROOT
    )
    assert result.returncode == 0, result.stderr[-3000:]
    return result


def test_the_list_of_kernels_is_current(tmp_path):
    """If not, run python -m recipes.kernel_list. The order depends on Python's version, and
    only affects speed.
    """
    run_python("-m", "recipes.kernel_list", tmp_path / "kernels.json")
    found, stored = (json.loads(path.read_text()) for path in (tmp_path / "kernels.json", kernel_list.PATH))
    assert sorted(found["kernels"]) == sorted(stored["kernels"])
    assert found["tuples"] == stored["tuples"]


def test_only_the_kernels_of_training_and_explaining_are_unlisted():
    kernels = {
        f"{module}.{node.name}" for module, node in decorated("kernel") if not module.startswith("training")
    }
    unlisted = kernels - {name for name, _ in kernel_list.listed_kernels()}
    assert unlisted == {
        "lattice.topic._weigh_topics",
        "model.mentions.weigh_rivals",
        "templates.describe_options",
        "templates.describe_spans",
    }


@pytest.fixture
def copy_of_cache(tmp_path):
    """The listed kernels that the tests have compiled, so that few are compiled again."""
    own, names = cache.cache_folder(), {name for name, _ in kernel_list.listed_kernels()}
    folder = tmp_path / "cache" / own.name
    folder.mkdir(parents=True)
    for path in own.glob("*.kernel"):
        if path.name.rpartition("-")[0] in names:
            shutil.copyfile(path, folder / path.name)
    yield folder
    folder.chmod(0o755)


def test_a_prepared_cache_serves_read_only_without_compiling(copy_of_cache, tmp_path):
    for path in [*copy_of_cache.glob("text.sentences.*"), *copy_of_cache.glob("formats.*")]:
        path.unlink()
    said = run_python("-m", "jlink_fast", "prepare", JLINK_CACHE=copy_of_cache.parent).stderr
    assert said.endswith(f"The cache in {copy_of_cache.parent} is ready.\n")
    copy_of_cache.chmod(0o555)
    before = sorted(copy_of_cache.iterdir())
    save_file(
        tmp_path / "dump", 1, citation(1, CISPLATIN), citation(2, "BRAF V600E in <i>mice</i> and HeLa cells.")
    )
    (tmp_path / "nowhere").touch()  # no folder can be made below a file
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), tmp_path / "nowhere/below")
    command = "annotate", tmp_path / "dump", "--types", "all", "--columns", "sentence,human_gene_id"
    found = run_python(
        "-c", _WITHOUT_COMPILING, *command, JLINK_CACHE=copy_of_cache.parent, TMPDIR=tmp_path, **nowhere
    )
    assert "HGVS:p.V600E" in found.stdout
    assert sorted(copy_of_cache.iterdir()) == before
    assert not [*tmp_path.glob("jlink-fast-*/*/*")]


def test_a_missing_kernel_starts_a_worker_that_compiles_the_others(copy_of_cache):
    script = """
import sys, time, pathlib
from jlink_fast.runtime import kernel_list, workers
workers.usable_cores = lambda: 2
name, arguments = next(each for each in kernel_list.listed_kernels() if each[0].endswith("_add_all"))
kernel_list.find(name).compile(kernel_list.read_signature(arguments))
for _ in range(3000):
    if list(pathlib.Path(sys.argv[1]).glob("*._find_all-*")):
        break
    time.sleep(0.1)
else:
    sys.exit("no worker compiled the other kernel")
"""
    for path in [*copy_of_cache.glob("*._add_all-*"), *copy_of_cache.glob("*._find_all-*")]:
        path.unlink()
    run_python("-c", script, copy_of_cache, JLINK_CACHE=copy_of_cache.parent)
    assert list(copy_of_cache.glob("*._add_all-*"))


@pytest.mark.parametrize("has_fallback", [False, True])
def test_prepare_refuses_a_read_only_cache(command, monkeypatch, tmp_path, has_fallback):
    fallback = [tmp_path / "other"] * has_fallback
    folders = cache.Folders(next(iter(fallback), None), (tmp_path, *fallback))
    monkeypatch.setattr("jlink_fast.preparing.cache_folders", lambda: folders)
    status, _, said = command("prepare")
    assert (status, said) == (
        1,
        "jlink-fast: the cache cannot be written; set JLINK_CACHE to a writable folder\n",
    )


def test_prepare_reports_a_full_disk(command, monkeypatch, tmp_path, world_model):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(
        "jlink_fast.model.compiled.cache_folders", lambda: cache.Folders(tmp_path, (tmp_path,))
    )
    monkeypatch.setattr("jlink_fast.model.compiled._MIN_NAMES_TO_CACHE", 0)
    monkeypatch.setattr("pyarrow.OSFile", fill)
    status, _, said = command("prepare", "--model", world_model)
    assert status == 1
    assert "the cache is incomplete (No space left on device)" in said


def test_a_worker_ends_with_its_parent():
    script = "import time, jlink_fast.runtime.workers as own; own.listed_kernels = lambda: time.sleep(600)"
    assert (
        subprocess.run([sys.executable, "-c", script + "; own.work()"], input=b"", timeout=300).returncode
        == 0
    )


@pytest.mark.parametrize(("limit", "expected"), [("max", 64), (str(2 * 10**9), 5), ("1000", 1)])
def test_default_threads_fit_into_a_containers_memory(monkeypatch, saved, limit, expected):
    monkeypatch.setattr(cores, "usable_cores", lambda: 64)
    monkeypatch.setattr(cores, "_MEMORY_LIMIT", saved("memory.max", limit))
    assert cores.default_threads() == expected


@pytest.mark.parametrize(("limit", "expected"), [("max 100000", 64), ("250000 100000", 3), (None, 64)])
def test_a_containers_limit_bounds_the_cores(monkeypatch, saved, tmp_path, limit, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(cores, "_CONTAINER_LIMIT", saved("cpu.max", limit) if limit else tmp_path / "none")
    assert cores.usable_cores() == expected
