"""The trimmed compiler, stock Numba in its place, and other users of Numba in the same process."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import compiler_rows
import numba
import numpy as np
import pytest

from jlink_fast.runtime import jit, versions
from jlink_fast.runtime.cache import Folders
from jlink_fast.runtime.references import by_reference

only_trimmed = pytest.mark.skipif(not versions.has_trimmed_compiler(), reason="stock Numba is in use")


@by_reference
class Inner(NamedTuple):
    values: np.ndarray
    factor: int


@by_reference
class Outer(NamedTuple):
    inner: Inner
    total: np.ndarray


@pytest.fixture
def kernel(monkeypatch):
    monkeypatch.setattr(jit, "cache_folders", lambda: Folders(None, ()))
    return jit.kernel


def test_nested_tuples_reach_a_subroutine_by_reference(kernel):
    @jit.subroutine
    def add(outer, position):
        outer.total[0] += outer.inner.factor * outer.inner.values[position]

    @kernel
    def add_all(outer):
        for position in range(len(outer.inner.values)):
            add(outer, position)

    for values, expected in ((np.arange(4), 18), (np.array([0.5, 2.0]), 7.5)):
        outer = Outer(Inner(values, 3), np.zeros(1))
        add_all(outer)
        assert outer.total[0] == expected


@only_trimmed
def test_a_kernel_that_calls_a_kernel_is_refused(kernel):
    inner = kernel(lambda number: number + 1)
    with pytest.raises(TypeError, match="only Python may call"):
        kernel(lambda number: inner(number))(1)


@only_trimmed
def test_a_warm_start_loads_no_compiler_no_trainer_and_no_pandas():
    script = (
        "import sys, jlink_fast; jlink_fast.load().annotate('Aspirin for migraine.');"
        "print(list({'numba.np.arraymath', 'jlink_fast.training.learning', 'pandas'} & set(sys.modules)))"
    )
    outputs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert outputs[1].strip() == "[]"


def run_python(*arguments, **variables):
    environment = os.environ | variables
    result = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout.strip()


@only_trimmed
def test_stock_numba_gives_the_same_rows(tmp_path):
    assert run_python(compiler_rows.__file__, tmp_path / "rows.json", JLINK_COMPILER="stock") == "stock"
    stock = json.loads((tmp_path / "rows.json").read_text())
    for name, rows in compiler_rows.results().items():
        assert rows, name
        assert stock[name] == [pytest.approx(row, abs=1e-5) for row in rows], name


@pytest.mark.parametrize(
    ("version", "asked", "is_trimmed"),
    [
        ("0.62.1", "", True),
        ("0.62.1", "stock", False),
        ("0.61.2", "", False),
        ("0.620.0", "", False),
        ("0.99.0rc1", "", False),
        ("1.62.0", "", False),
    ],
)
def test_only_a_tested_version_gets_the_trimmed_compiler(monkeypatch, version, asked, is_trimmed):
    monkeypatch.setattr(numba, "__version__", version)
    monkeypatch.setenv("JLINK_COMPILER", asked)
    assert versions.has_trimmed_compiler.__wrapped__() == is_trimmed


def test_an_untested_version_never_imports_the_trimmed_compiler(tmp_path):
    script = """
import sys, numba
numba.__version__ = "0.99.0"
sys.modules["jlink_fast.runtime.compiler"] = None  # importing it now raises
import jlink_fast.annotator, jlink_fast.formats.documents.skim, jlink_fast.training
from jlink_fast.runtime import cache, hashing
print(cache.cache_folder().name, hashing.build_table(*[hashing.np.arange(1, 4, dtype="uint64")] * 2).size > 0)
"""
    assert run_python("-c", script, JLINK_CACHE=str(tmp_path)).endswith("-stock True")


def test_only_the_trimmed_compiler_imports_numbas_internals():
    """The other modules keep to what a Numba extension needs: its events, types and code generation."""
    allowed = {"numba", "numba.types", "numba.extending", "numba.extending.intrinsic", "numba.core.event"}
    allowed |= {"numba.core.cgutils", "numba.core.typing.templates", "llvmlite.ir"}
    users = set()
    for path in Path(jit.__file__).parents[1].rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = {prefix + alias.name for alias in node.names} - allowed
                users |= {path.name for name in names if name.startswith(("numba", "llvmlite"))}
    assert users == {"compiler.py"}


@pytest.mark.parametrize("compiler", ["", "stock"])
def test_other_users_of_numba_are_left_alone(saved, tmp_path, compiler):
    """In a new process, because our compile listener stops looking once it has spoken."""
    script = """
import logging, sys, numba
logging.basicConfig(stream=sys.stdout)
def settings():
    return {name: value for name, value in vars(numba.config).items() if name.isupper()}
before = settings()
import jlink_fast.annotator, jlink_fast.training
assert settings() == before

scope = {}
exec("def twice(number): return 2 * number", scope)
assert scope["twice"].__module__ is None and numba.njit(scope["twice"])(4) == 8

@numba.njit(cache=True)
def last(values):
    return values[-1]

assert last(sys.modules["numpy"].arange(3)) == 2
"""
    theirs = tmp_path / "theirs"
    said = run_python(saved("other.py", script), NUMBA_CACHE_DIR=str(theirs), JLINK_COMPILER=compiler)
    assert said == ""
    assert [path.name.partition("-")[0] for path in theirs.rglob("*.nbi")] == ["other.last"]
