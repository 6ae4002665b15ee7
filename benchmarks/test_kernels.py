"""Each stage's kernels on 300 real abstracts: python -m pytest benchmarks"""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

import jlink_fast
from jlink_fast.lexicon.matches import look_up
from jlink_fast.model.engine import decide
from jlink_fast.model.grounding import build_lattice
from jlink_fast.search.graph import build_graph
from jlink_fast.text.tokenise import tokenise
from jlink_fast.text.words import empty_word_table

STAGES = {
    "tokenise": lambda at: tokenise(at.data, at.offsets, at.index.language, at.words)[0].tokens,
    "look up": lambda at: look_up(at.text, at.index.dictionary).matches,
    "propose": lambda at: at.engine.propose(at.text, at.findings, at.word_rows),
    "find candidates": lambda at: (
        build_lattice(at.text, at.engine.grounds, at.findings, at.proposals).options
    ),
    "score": lambda at: at.engine.score(at.text, at.solution.lattice),
    "connect": lambda at: build_graph(at.solution.lattice, len(at.offsets) - 1).options,
    "search": lambda at: decide(*at.solution[:3]).chosen,
}


@pytest.fixture(scope="module")
def inputs():
    path = Path(os.environ.get("JLINK_DATA", "build/data"), "pubmed/pubmed21n1298.xml.gz")
    if not path.exists():
        pytest.skip("run python -m benchmarks.download, or set JLINK_DATA")
    documents = next(jlink_fast.read(path))
    engine = jlink_fast.load()._parts[0].engine
    with engine.reader.read(documents[:300]) as batch:
        text, word_rows, data, offsets = (
            engine.text_of(batch),
            engine.notes(batch).rows,
            batch.data,
            batch.offsets,
        )
        at = SimpleNamespace(
            engine=engine, index=engine.index, data=data, offsets=offsets, text=text, word_rows=word_rows
        )
        at.words, at.findings = empty_word_table(1 << 16), look_up(text, engine.index.dictionary)
        at.proposals, at.solution = (
            engine.propose(text, at.findings, word_rows),
            engine.solve(batch),
        )
        yield at


@pytest.mark.parametrize("stage", STAGES)
def test_stage(benchmark, inputs, stage):
    assert len(benchmark(STAGES[stage], inputs))
