import contextlib
import json
import random
import re
from collections import Counter
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest
from dumps import (
    ASPIRIN,
    CISPLATIN,
    NOTHING,
    citation,
    deletion,
    diseases,
    exported,
    save_dump,
    save_file,
    train_tiny_model,
)

import jlink_fast
from jlink_fast import JLinkError, UsageError, annotate_dump, export, schema
from jlink_fast.bulk import exporting, stored
from jlink_fast.bulk.current import current_rows
from jlink_fast.formats.outputs import _WRITERS
from jlink_fast.formats.writers import parquet

MANUAL = Path(__file__).parents[1] / "docs" / "dumps.md"
VIEWS = (
    Path(__file__).parent / "data" / "dataset-v1-views.sql"
)  # which users copied from that release's manual
DISEASES = {ASPIRIN: "migraine", CISPLATIN: "pain"}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train_tiny_model(tmp_path_factory.mktemp("tiny") / "model")


def replay(events):
    """The positions of the current events. Each is an id, a version, and a value or None for a deletion."""
    alive = {}
    for position, (doc_id, version, value) in enumerate(events):
        alive.pop((doc_id, version), None)
        if value is not None:
            alive[doc_id, version] = position
    by_version = sorted(alive, key=lambda key: -1 if key[1] is None else key[1])
    return sorted({doc_id: alive[doc_id, version] for doc_id, version in by_version}.values())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ([[citation(1)], [citation(1, CISPLATIN)]], [("1", 1, "pain")]),
        ([[citation(1)], [citation(1, NOTHING)]], []),
        ([[citation(1, version=2)], [citation(1, CISPLATIN)]], [("1", 2, "migraine")]),
        ([[citation(1)], [deletion(1)]], []),
        ([[deletion(1)], [citation(1)]], [("1", 1, "migraine")]),
        ([[citation(1), citation(1, CISPLATIN, 2)], [deletion(1, 2)]], [("1", 1, "migraine")]),
        ([[citation(1), citation(2), citation(1, CISPLATIN)]], [("2", 1, "migraine"), ("1", 1, "pain")]),
        ([[citation(1), deletion(1)]], []),
    ],
    ids=["revised", "cleared", "version", "deleted", "restored", "version deleted", "twice", "same file"],
)
def test_the_current_state_whichever_file_finished_first(tmp_path, model, files, expected):
    for number, records in reversed(list(enumerate(files, 1))):
        annotate_dump(save_file(tmp_path / "dump", number, *records), tmp_path / "dataset", model=model)
    mentions = exported(tmp_path / "dataset")
    assert mentions.schema == schema.MENTIONS
    assert diseases(mentions) == expected


@pytest.mark.parametrize("seed", range(4))
def test_export_counts_and_queries_equal_a_replay(tmp_path, model, monkeypatch, seed):
    monkeypatch.setattr(parquet, "ROW_GROUP_MENTIONS", 10)
    monkeypatch.setattr(stored, "BATCH_DOCUMENTS", 1)
    monkeypatch.setattr(exporting, "_ROWS_BETWEEN_SUMS", 5)
    pick, events = random.Random(seed), []
    for number in range(9997, 10002):
        batch = [
            (str(pick.randint(1, 70)), pick.randint(1, 3), pick.choice([ASPIRIN, CISPLATIN, NOTHING, None]))
            for _ in range(80)
        ]
        records = (
            citation(pmid, text, version) if text else deletion(pmid, version)
            for pmid, version, text in batch
        )
        save_file(tmp_path / "dump", number, *records)
        events += batch
    dataset = tmp_path / "dataset"
    annotate_dump(tmp_path / "dump", dataset, model=model)
    current = [events[position] for position in replay(events)]
    mentions = exported(dataset)
    assert diseases(mentions) == [(pmid, v, DISEASES[text]) for pmid, v, text in current if text in DISEASES]
    counts = {row["concept_name"]: row["documents"] for row in exported(dataset, counts=True).to_pylist()}
    texts = Counter(text for _, _, text in current)
    assert counts == {
        "Aspirin": texts[ASPIRIN],
        "Migraine": texts[ASPIRIN],
        "Cisplatin": texts[CISPLATIN],
        "Pain": texts[CISPLATIN],
    }
    assert list(counts.values()) == sorted(counts.values(), reverse=True)

    [query] = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    export(dataset, tmp_path / "mentions.parquet", columns=["year", "source_file"])
    with contextlib.chdir(tmp_path), duckdb.connect() as database:
        assert database.sql(query).fetchall() == [(2020, texts[ASPIRIN])]
        database.execute(VIEWS.read_text())
        viewed = database.sql(f"SELECT {', '.join(schema.MENTIONS.names)} FROM mentions").fetchall()
        assert len(database.sql("FROM citations").fetchall()) == len(current)
    assert sorted(viewed) == sorted(tuple(row.values()) for row in mentions.to_pylist())


def test_current_rows_of_any_ids_equal_a_replay():
    pick = random.Random(0)
    ids = ["0", "7", "07", "-7", "a", "", "7\n", "٧", "9" * 14, "9" * 15, "9" * 30]
    columns = pa.schema([("doc_id", pa.string()), ("version", pa.int16()), ("deleted", pa.bool_())])
    for _ in range(200):
        parts = [
            [
                (pick.choice(ids), pick.choice([None, 0, 1, 32767]), pick.choice([1, 1, None]))
                for _ in range(size)
            ]
            for size in pick.choices(range(12), k=pick.randrange(4))
        ]
        masks = current_rows(
            pa.Table.from_pylist([{"doc_id": d, "version": v, "deleted": not x} for d, v, x in part], columns)
            for part in parts
        )
        assert [len(mask) for mask in masks] == [len(part) for part in parts]
        flags = [flag for mask in masks for flag in mask]
        assert [n for n, flag in enumerate(flags) if flag] == replay([e for part in parts for e in part])


@pytest.mark.parametrize("format", _WRITERS)
def test_export_writes_what_annotate_would(tmp_path, model, format):
    records = (citation(n, [ASPIRIN, NOTHING, f"𝛽 {CISPLATIN}"][n % 3]) for n in range(1, 2500))
    source = save_file(tmp_path / "dump", 1, *records)
    annotate_dump(source, tmp_path / "dataset", model=model, keep_text=True)
    assert export(tmp_path / "dataset", tmp_path / "exported", format=format).citations == 2499
    documents = list(jlink_fast.read(source))
    jlink_fast.write(
        jlink_fast.load(model).pipe(documents), tmp_path / "direct", format=format, documents=documents
    )
    read = pa.parquet.read_table if format == "parquet" else Path.read_bytes
    assert read(tmp_path / "exported") == read(tmp_path / "direct")


def test_a_concept_counts_once_in_a_document(tmp_path, model, capsys):
    source = save_file(tmp_path / "dump", 1, citation(1, f"{ASPIRIN} {ASPIRIN}"), citation(2))
    annotate_dump(source, tmp_path / "dataset", model=model, types=["Disease"])
    assert len(exported(tmp_path / "dataset")) == 3
    export(tmp_path / "dataset", format="jsonl", counts=True)
    assert json.loads(capsys.readouterr().out) == {
        "type": "Disease",
        "concept_id": "MESH:D008881",
        "concept_name": "Migraine",
        "documents": 2,
    }


def test_wrong_exports_write_nothing(tmp_path, model):
    dataset = tmp_path / "dataset"
    annotate_dump(save_dump(tmp_path / "dump", 1, 2), dataset, model=model)
    before = set(tmp_path.rglob("*"))
    for out, options, message in (
        ("out.pubtator", {}, "--keep-text"),
        ("out.pubtator", {"counts": True}, "only mentions"),
        ("out.tsv", {"columns": "sentence"}, "choose from year, source_file"),
        ("out.tsv", {"columns": "year", "counts": True}, "only a table of mentions"),
        ("dataset/mentions/out.parquet", {}, "dataset's own files"),
    ):
        with pytest.raises(UsageError, match=message):
            export(dataset, tmp_path / out, **options)
    with pytest.raises(JLinkError, match="no dataset here"):
        export(model, tmp_path / "out.tsv")
    assert set(tmp_path.rglob("*")) == before


def test_a_gap_in_the_file_numbers_is_pointed_out(tmp_path, model, caplog):
    for number in (1, 4):
        save_file(tmp_path / "dump", number, citation(number))
    annotate_dump(tmp_path / "dump", tmp_path / "dataset", model=model)
    assert len(exported(tmp_path / "dataset")) == 4
    assert "absent file numbers: 2, from 2 on" in caplog.text


def test_a_part_replaced_during_the_export_is_not_mixed_in(tmp_path, model):
    dump, dataset = save_dump(tmp_path / "dump", 1, 4), tmp_path / "dataset"
    annotate_dump(dump, dataset, model=model)

    def update(stage, done, total):
        if stage == "Exporting":
            annotate_dump(save_file(dump, 1, citation(8)), dataset)

    with pytest.raises(JLinkError, match="replaced during the export"):
        export(dataset, tmp_path / "out.tsv", progress=update)
    assert not (tmp_path / "out.tsv").exists()
