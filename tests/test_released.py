"""The models that the first release stored must go on working.

The small fixtures are in `tests/data`. The release's default model is read from
`released/28f28f5` beside the data folder. `released-v1.json` was written by `released.py` with the release's
own code, and `rules-v1.json` has the rules that were built into it. Never write any of them again.

A fix to the engine may change a stored model's rows on purpose. Only the tests of exactly the same rows may
then be relaxed. The tests of the promise stay as they are.
"""

import json
from collections import Counter
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from model_fixture import FOLDER, rows_of
from released import EXTENSIONS, FIXTURES, extended, f1_scores

import jlink_fast
from jlink_fast.model.migration import format_1_rules

MIN_SHARE_KEPT = 0.97
MAX_F1_LOSS = 0.3
RECORD = json.loads((FIXTURES / "released-v1.json").read_text())


def assert_same_rows(found, expected):
    assert found.drop_columns("score") == expected.drop_columns("score")
    # The last bits of a score depend on the processor.
    assert found["score"].to_numpy() == pytest.approx(expected["score"].to_numpy(), abs=1e-5)


def changes(released, current, name=""):
    """The names of the released values that differ. A key that was added since is no change."""
    if isinstance(released, dict):
        pairs = {key: (value, current.get(key)) for key, value in released.items()}
    elif isinstance(released, list) and len(released) == len(current or ()):
        pairs = dict(enumerate(zip(released, current, strict=True)))
    else:
        return [] if released == current else [name]
    return [each for key, pair in pairs.items() for each in changes(*pair, f"{name}/{key}")]


class TestSmallFixtures:
    def test_format_1_keeps_every_released_rule(self):
        assert changes(json.loads((FIXTURES / "rules-v1.json").read_text()), format_1_rules()) == []

    def test_a_change_is_noticed_and_a_new_key_is_not(self):
        old = {"limit": 1, "stop": ["of"], "groups": [{"taxon": 1}]}
        assert changes(old, old | {"new": 1, "groups": [{"taxon": 1, "new": 1}]}) == []
        changed = {"stop": ["of", "a"], "groups": [{"taxon": 2}]}
        assert changes(old, changed) == ["/limit", "/stop", "/groups/0/taxon"]

    @pytest.mark.parametrize("version", [1, 2])
    def test_the_model_gives_the_same_rows(self, version):
        annotator = jlink_fast.load(FIXTURES / f"model-v{version}")
        assert annotator.info()["format_version"] == version
        assert version > 1 or all(annotator.info()["knowledge"].values())
        for case in map(json.loads, (FIXTURES / f"model-v{version}.jsonl").read_text().splitlines()):
            assert rows_of(annotator, case["text"]) == [pytest.approx(row, abs=1e-3) for row in case["rows"]]

    @pytest.mark.parametrize("name", EXTENSIONS)
    def test_an_extended_model_keeps_format_1_and_its_identity(self, name, tmp_path):
        """A dataset knows its model by this identity, and refuses a run with another."""
        facts = extended(name, tmp_path).info()
        expected = jlink_fast.load(FOLDER).info() | RECORD["extensions"][name]
        assert facts["format_version"] == 1
        if pa.__version__ != RECORD["pyarrow"]:  # a Parquet file names its writer, so its checksum differs
            del facts["identity"], expected["identity"]
        assert facts == expected


@pytest.fixture(scope="module")
def release(data_dir):
    folder = data_dir.parent / "released" / "28f28f5"
    if not folder.is_dir():
        pytest.skip("no released/28f28f5 beside the data folder")
    return folder


@pytest.fixture(scope="module")
def annotator(release):
    return jlink_fast.load(release / "dataset/model")


@pytest.fixture(scope="module")
def rows_now_and_then(release, annotator, data_dir):
    batches = jlink_fast.read(data_dir / "pubmed/pubmed21n1298.xml.gz")
    citations = pa.Table.from_batches(islice(batches, 3))[:2000]
    assert len(citations) == 2000
    found = pa.Table.from_batches(annotator.pipe(citations.to_batches()))
    return found, pq.read_table(release / "first_2000_citations.parquet")


class TestReleasedModel:
    def test_it_gives_the_same_rows(self, rows_now_and_then):
        assert_same_rows(*rows_now_and_then)

    def test_the_promise_to_keep_its_rows(self, rows_now_and_then):
        columns = ["doc_id", "version", "start_char", "end_char", "type", "concept_id"]
        now, then = (
            Counter(tuple(row.values()) for row in rows.select(columns).to_pylist())
            for rows in rows_now_and_then
        )
        assert (now & then).total() / then.total() >= MIN_SHARE_KEPT

    def test_the_promise_to_keep_its_f1(self, annotator, data_dir):
        scores = f1_scores(annotator, data_dir)
        losses = {name: round(then - scores[name], 2) for name, then in RECORD["f1"].items()}
        assert max(losses.values()) <= MAX_F1_LOSS, losses
