"""Tables in memory give what the same table gives as a file."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pytest
from dumps import ASPIRIN, CISPLATIN, NOTHING

import jlink_fast
from jlink_fast import UsageError
from jlink_fast.formats.documents import frames, in_memory

PAPERS = pa.table(
    {
        "PubMed ID": [11, None, 13],
        "Article Title": [ASPIRIN, CISPLATIN, NOTHING],
        "Abstract": [CISPLATIN, None, "NA"],
        "DOI": ["10.1000/a", "10.1000/b", None],
        "labels": [0, 1, 0],
    }
)
KINDS = {
    "table": lambda table: table,
    "batches": lambda table: table.to_batches(2),
    "reader": lambda table: table.to_reader(2),
    "dataset": ds.dataset,
    "scanner": lambda table: ds.dataset(table).scanner(),
    "pandas": pa.Table.to_pandas,
    "objects": lambda table: table.to_pandas().convert_dtypes().astype(object),
    "indexed": lambda table: table.to_pandas().set_index("PubMed ID"),
    "polars": pl.from_arrow,
    "lazy": lambda table: pl.from_arrow(table).lazy(),
    "duckdb": duckdb.from_arrow,
}


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_kind_of_table_is_read_as_its_file_is(world_annotator, kind, tmp_path, monkeypatch, caplog):
    for module in (frames, in_memory):
        monkeypatch.setattr(module, "BATCH_DOCUMENTS", 2)
    PAPERS.to_pandas().to_csv(tmp_path / "a.csv", index=False)
    expected = world_annotator.annotate(jlink_fast.read(tmp_path / "a.csv"))
    assert expected["doc_id"].to_pylist() == ["11"] * 4 + ["10.1000/b"] * 2
    assert world_annotator.annotate(kind(PAPERS)) == expected
    assert "the table: records without 'PubMed ID': 1 of 3" in caplog.text
    assert pa.Table.from_batches(world_annotator.pipe(kind(PAPERS), threads=2)) == expected
    rows = world_annotator.per_document(kind(PAPERS), threads=2)
    assert rows.select(range(5)).to_pydict() == PAPERS.to_pydict()
    assert rows["disease_names"].to_pylist() == [["Migraine", "Pain"], ["Pain"], []]
    if kind is not KINDS["batches"]:
        assert world_annotator.annotate(kind(PAPERS[:0])) == expected[:0]
        assert world_annotator.per_document(kind(PAPERS[:0])).column_names == rows.column_names


@pytest.mark.parametrize(
    ("columns", "options", "doc_id", "starts"),
    [
        ({"pmid": 7, "text": ASPIRIN}, {}, "7", [17, 29]),
        ({"title": "A.", "text": ASPIRIN}, {}, "0", [20, 32]),
        ({"title": "A.", "text": ASPIRIN}, {"text_column": "text"}, "0", [17, 29]),
        ({"title": "A.", "abstract": "B.", "text": ASPIRIN}, {}, "0", [17, 29]),
        ({"title": "A.", "text": ASPIRIN, "title_end": 3}, {}, "0", [17, 29]),
        ({"text": ASPIRIN, "labels": "yes", "version": "v2"}, {}, "0", [17, 29]),
        ({"a": "A.", "b": ASPIRIN, "c": "x"}, {"text_column": ["a", "b"], "id_column": "c"}, "x", [20, 32]),
    ],
)
def test_which_columns_are_read(world_annotator, columns, options, doc_id, starts):
    mentions = world_annotator.annotate(pd.DataFrame([columns]), **options).to_pydict()
    assert (mentions["doc_id"], mentions["start_char"]) == ([doc_id] * 2, starts)


@pytest.mark.parametrize("method", ["annotate", "pipe", "per_document"])
@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (pl.LazyFrame({"notes": ["a"]}), {}, "among 'notes'; name it with text_column="),
        (pd.DataFrame({"abstract": ["a"], "body": ["b"]}), {}, "choose with text_column="),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), {}, "rename one"),
        (pa.table({"abstract": [5]}), {}, "row 1: 'abstract' holds no string"),
        (PAPERS, {"id_column": "key"}, "no column 'key'"),
        ([ASPIRIN], {"text_column": "a"}, "only a table has"),
        ([{"title": ASPIRIN}], {}, "a DataFrame"),
        ({"title": [ASPIRIN]}, {}, "a DataFrame"),
        (jlink_fast, {}, r"jlink_fast.read\(path\)"),
        (type("Frame", (), {"columns": ["text"]})(), {}, "pass a pandas or Polars DataFrame"),
    ],
)
def test_what_cannot_be_taken_is_told_what_to_pass(world_annotator, method, documents, options, message):
    with pytest.raises(UsageError, match=message):
        list(getattr(world_annotator, method)(documents, **options))


def test_a_dataframe_comes_back_with_its_types(world_annotator):
    frame = pd.DataFrame(
        {
            "title": [ASPIRIN, None],
            "cited": pd.array([3, None], "Int64"),
            "arm": pd.Categorical(["b", "a"], ["b", "a"], ordered=True),
            "seen": pd.to_datetime(["2020-01-02", None], utc=True),
            "weight": pd.array([0.5, None], "float32"),
        }
    )[::-1]
    back = world_annotator.per_document(frame.assign(mixed=[1, "b"])).to_pandas()
    pd.testing.assert_frame_equal(back[frame.columns], frame.reset_index(drop=True))
    assert back["mixed"].tolist() == ["1", "b"]
    polars = pl.DataFrame(
        {"text": [ASPIRIN], "arm": pl.Series(["a"], dtype=pl.Enum("ba")), "n": [[{"a": 1}]]}
    )
    assert pl.from_arrow(world_annotator.per_document(polars))[polars.columns].schema == polars.schema
