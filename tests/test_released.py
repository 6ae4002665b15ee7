"""The models that the releases stored must go on working.

The small fixtures are in `tests/data`. Each release's default model is read from `released/` beside the data
folder. `released-v*.json` were written by `released.py` with each release's own code, and `rules-v1.json` has
the rules that were built into the first. Never write any of them again.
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
from jlink_fast.model.migration import migrated

MIN_SHARE_KEPT = 0.97
MAX_F1_LOSS = 0.3
RECORD = json.loads((FIXTURES / "released-v1.json").read_text())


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
        released = json.loads((FIXTURES / "rules-v1.json").read_text())
        assert changes(released, migrated(jlink_fast.load(FOLDER).info())) == []

    def test_a_change_is_noticed_and_a_new_key_is_not(self):
        old = {"limit": 1, "stop": ["of"], "groups": [{"taxon": 1}]}
        assert changes(old, old | {"new": 1, "groups": [{"taxon": 1, "new": 1}]}) == []
        changed = {"stop": ["of", "a"], "groups": [{"taxon": 2}]}
        assert changes(old, changed) == ["/limit", "/stop", "/groups/0/taxon"]

    @pytest.mark.parametrize("version", [1, 2, 3])
    def test_the_model_gives_the_same_rows(self, version):
        annotator = jlink_fast.load(FIXTURES / f"model-v{version}")
        assert annotator.info()["format_version"] == version
        assert version > 1 or all(annotator.info()["knowledge"].values())
        for case in map(json.loads, (FIXTURES / f"model-v{version}.jsonl").read_text().splitlines()):
            # Converting format 1 moves its scores a little, and format 2 has more candidates than it had.
            kept = slice({1: 4, 2: 5}.get(version))
            rows = [row[kept] for row in rows_of(annotator, case["text"])]
            # The release took a bare "G126C" for DNA. That was the code's guess, and not the model's.
            stored = [[None if cell == "HGVS:c.126G>C" else cell for cell in row] for row in case["rows"]]
            assert rows == [pytest.approx(row[kept], abs=1e-3) for row in stored]

    @pytest.mark.parametrize("name", EXTENSIONS)
    def test_an_extended_model_keeps_format_1_and_its_identity(self, name, tmp_path):
        """A dataset knows its model by this identity, and refuses a run with another."""
        facts = extended(name, tmp_path).info()
        expected = jlink_fast.load(FOLDER).info() | RECORD["extensions"][name]
        assert facts["format_version"] == 1
        if pa.__version__ != RECORD["pyarrow"]:  # a Parquet file names its writer, so its checksum differs
            del facts["identity"], expected["identity"]
        assert facts == expected


@pytest.fixture(scope="module", params=["28f28f5", "b52ffb7"])
def release(request, data_dir):
    folder = data_dir.parent / "released" / request.param
    if not folder.is_dir():
        pytest.skip(f"no released/{request.param} beside the data folder")
    return folder


@pytest.fixture(scope="module")
def annotator(release):
    return jlink_fast.load(release / "dataset/model", types="all")


@pytest.fixture(scope="module")
def rows_now_and_then(release, annotator, data_dir):
    batches = jlink_fast.read(data_dir / "pubmed/pubmed21n1298.xml.gz")
    citations = pa.Table.from_batches(islice(batches, 3))[:2000]
    assert len(citations) == 2000
    found = pa.Table.from_batches(annotator.pipe(citations.to_batches()))
    return found, pq.read_table(release / "first_2000_citations.parquet")


class TestReleasedModel:
    def test_the_promise_to_keep_its_rows(self, rows_now_and_then):
        columns = ["doc_id", "version", "start_char", "end_char", "type", "concept_id"]
        now, then = (
            Counter(tuple(row.values()) for row in rows.select(columns).to_pylist())
            for rows in rows_now_and_then
        )
        assert (now & then).total() / then.total() >= MIN_SHARE_KEPT

    def test_the_promise_to_keep_its_f1(self, annotator, data_dir):
        scores = f1_scores(annotator, data_dir)
        record = json.loads((FIXTURES / f"released-v{annotator.info()['format_version']}.json").read_text())
        losses = {name: round(then - scores[name], 2) for name, then in record["f1"].items()}
        assert max(losses.values()) <= MAX_F1_LOSS, losses
