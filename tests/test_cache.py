"""The cache of built indexes, and the choice of its folder."""

import errno
import gc
import logging
import os
import random
from pathlib import Path

import numpy as np
import pytest
from samples import rotted
from world import found, sample_texts

import jlink_fast
from jlink_fast.model import compiled
from jlink_fast.runtime import cache, jit, kernel_cache

TEXTS = sample_texts(40)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty cache that takes even a tiny model's index."""
    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(
        compiled, "cache_folders", lambda: cache.Folders(tmp_path / "cache", (tmp_path / "cache",))
    )
    monkeypatch.setattr(compiled, "_MIN_NAMES_TO_CACHE", 0)
    return tmp_path / "cache"


def test_a_cached_index_is_used_and_gives_the_same_rows(world_model, world_annotator, folder, monkeypatch):
    jlink_fast.load(world_model)
    monkeypatch.delattr(compiled, "build_grounds")
    assert jlink_fast.load(world_model).annotate(TEXTS) == world_annotator.annotate(TEXTS)


def test_building_an_index_is_announced_once(world_model, folder, caplog, monkeypatch):
    monkeypatch.setattr(compiled.logger, "filters", [])
    with caplog.at_level(logging.INFO):
        for _ in range(2):
            jlink_fast.load(world_model)
    assert caplog.messages == ["Building the model's index; later runs use the cache."]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:3],
        lambda data: data[:-9],
        lambda data: data[:9999] + b"?" + data[10000:],
    ],
    ids=["empty", "three bytes", "truncated", "one byte"],
)
def test_a_damaged_index_is_built_again(world_model, world_annotator, folder, damage):
    jlink_fast.load(world_model)
    [index] = folder.iterdir()
    damaged = damage(index.read_bytes())
    index.unlink()
    index.write_bytes(damaged)
    assert jlink_fast.load(world_model).annotate(TEXTS) == world_annotator.annotate(TEXTS)
    assert list(folder.iterdir()) == [index]
    assert index.read_bytes() != damaged


def test_each_vocabulary_has_its_own_index_and_few_are_kept(world_model, folder, saved, monkeypatch):
    monkeypatch.setattr(cache, "_MAX_INDEXES", 3)
    for number in range(3):
        names = saved("names.tsv", f"OWN:{number}\twobbly knee\n")
        annotator = jlink_fast.load(world_model, vocab={"Disease": names, "Joint": names})
        assert found(annotator, "We saw wobbly knee again.") == [("wobbly knee", f"OWN:{number}")] * 2
        del annotator
        gc.collect()
    assert len(list(folder.iterdir())) == 3


def test_eviction_spares_an_index_in_use_and_then_the_last_used(world_model, folder, monkeypatch):
    monkeypatch.setattr(cache, "_MAX_INDEXES", 2)

    def evict_after_another_was_used(seconds):
        (folder / "other.index").touch()
        os.utime(folder / "other.index", (seconds, seconds))
        cache.evict_indexes(folder)

    annotator = jlink_fast.load(world_model)
    [index] = folder.iterdir()
    os.utime(index, (1, 1))
    evict_after_another_was_used(2)
    assert index.exists()
    del annotator
    jlink_fast.load(world_model)
    gc.collect()
    evict_after_another_was_used(2)
    assert list(folder.iterdir()) == [index]
    os.utime(index, (1, 1))
    evict_after_another_was_used(2)
    assert not index.exists()


def total_of(values):
    total = 0
    for value in values:
        total += value
    return total


@pytest.fixture
def run_kernel(tmp_path, monkeypatch):
    """Runs a kernel as a new process would, and tells whether it came from the cache."""
    monkeypatch.setattr(jit, "cache_folders", lambda: cache.Folders(tmp_path, (tmp_path,)))

    def run():
        kernel = jit.kernel(total_of)
        assert kernel(np.arange(5)) == 10
        return bool(kernel.stats.cache_hits)

    return run


@pytest.mark.parametrize("is_trimmed", [True, False])
def test_a_damaged_kernel_is_compiled_again(run_kernel, tmp_path, monkeypatch, is_trimmed):
    if not is_trimmed:
        monkeypatch.setattr(jit, "has_trimmed_compiler", lambda: False)
        monkeypatch.setattr(jit, "_OPTIONS", {})
    assert [run_kernel(), run_kernel()] == [False, True]
    [path] = tmp_path.rglob("*.kernel")
    pick = random.Random(0)
    for _ in range(20):
        path.write_bytes(rotted(path.read_bytes(), pick))
        assert [run_kernel(), run_kernel()] == [False, True]


def test_machines_that_share_a_cache_keep_their_own_kernels(run_kernel, tmp_path, monkeypatch):
    run_kernel()
    with monkeypatch.context() as other:
        other.setattr(kernel_cache.numba, "__version__", "0.1")
        assert not run_kernel()
    with monkeypatch.context() as other:
        codegen = type(jit.kernel(total_of).targetctx.codegen())
        other.setattr(codegen, "magic_tuple", lambda _: ("another", "cpu", ""))
        assert not run_kernel()
    assert run_kernel()
    assert len(list(tmp_path.rglob("*.kernel"))) == 3


def test_a_full_disk_only_leaves_a_kernel_uncached(run_kernel, tmp_path, monkeypatch):
    def fill(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    assert [run_kernel(), run_kernel()] == [False, False]
    assert [path for path in tmp_path.iterdir() if path.is_file()] == []


def test_a_cache_that_cannot_be_written_costs_only_time(world_model, world_annotator, folder):
    folder.rmdir()
    folder.touch()  # permissions would not stop root
    assert jlink_fast.load(world_model).annotate(TEXTS) == world_annotator.annotate(TEXTS)


def test_all_works_without_any_cache(world_model, world_annotator, folder, monkeypatch):
    for module in (compiled, jit):
        monkeypatch.setattr(module, "cache_folders", lambda: cache.Folders(None, ()))
    assert jlink_fast.load(world_model).annotate(TEXTS) == world_annotator.annotate(TEXTS)
    assert jit.kernel(lambda number: number + 1)(1) == 2


def test_the_first_writable_place_is_chosen(tmp_path, monkeypatch):
    chosen, home, shared = (tmp_path / name for name in ("chosen", "home", "shared"))
    monkeypatch.setenv("JLINK_CACHE", str(chosen / "cache"))
    monkeypatch.setattr(cache.platformdirs, "user_cache_path", lambda *_, **__: home / "cache")
    monkeypatch.setattr(cache.tempfile, "gettempdir", lambda: str(shared))
    for place in (chosen, home, shared):
        assert cache.cache_folders.__wrapped__().writable.is_relative_to(place)
        place.rename(place.with_suffix(".old"))
        place.touch()
    assert cache.cache_folders.__wrapped__().writable is None


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs user ids")
def test_another_users_folder_in_a_shared_place_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_roots", lambda: [(tmp_path, True)])
    assert cache.cache_folders.__wrapped__().writable.parent == tmp_path
    monkeypatch.setattr(cache.os, "getuid", lambda: tmp_path.stat().st_uid + 1)
    assert cache.cache_folders.__wrapped__().writable is None
