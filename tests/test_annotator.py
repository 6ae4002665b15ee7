"""`annotate` and `pipe`: what they take, what they give, and what the rows do not depend on."""

import itertools
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import wide_world
from dumps import save_file
from world import found, sample_texts

import jlink_fast
from jlink_fast import JLinkError, UsageError
from jlink_fast.formats.documents import in_memory as texts
from jlink_fast.model import notes

ASPIRIN, WARFARIN = "The patient took aspirin for migraine.", "Gout was treated with warfarin."
TEXTS = [ASPIRIN, None, "", WARFARIN]
SCHEMA = pa.schema(
    {
        "doc_id": pa.string(),
        "version": pa.int16(),
        "start_char": pa.int32(),
        "end_char": pa.int32(),
        "text": pa.string(),
        "type": pa.string(),
        "concept_id": pa.string(),
        "concept_name": pa.string(),
        "taxon_id": pa.int32(),
        "score": pa.float32(),
    }
)
SAMPLE = sample_texts(120)
IDS = [f"d{number}" for number in range(len(SAMPLE))]


@pytest.fixture(scope="module")
def reference(world_annotator):
    return world_annotator.annotate(SAMPLE, IDS)


def test_the_rows_of_a_sentence(world_annotator):
    mentions = world_annotator.annotate([ASPIRIN, "Levels of Il6 rose in mice."], ids=["a", "b"])
    assert mentions.schema == SCHEMA
    assert [tuple(row.values()) for row in mentions.drop_columns("score").to_pylist()] == [
        ("a", None, 17, 24, "aspirin", "Chemical", "MESH:D001241", "Aspirin", None),
        ("a", None, 29, 37, "migraine", "Disease", "MESH:D008881", "Migraine", None),
        ("b", None, 10, 13, "Il6", "Gene", "NCBIGene:16193", "Il6", 10090),
    ]
    assert all(0.5 < score <= 1 for score in mentions["score"].to_pylist())


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        pa.array,
        lambda values: pa.array(values, pa.large_string()),
        lambda values: pa.array(values, pa.string_view()),
        lambda values: pa.array(values).dictionary_encode(),
        lambda values: pa.array(["Asthma", *values, "Pain"])[1:-1],
        lambda values: pa.chunked_array([values[:1], [], values[1:]]),
        lambda values: pd.Series(values, index=[9, 8, 7, 6]),
        lambda values: pd.Series(values, dtype="string"),
        lambda values: pd.Series(values, dtype="category"),
        lambda values: [float("nan") if each is None else each for each in values],
        pl.Series,
        lambda values: pl.Series(values, dtype=pl.Categorical),
    ],
)
def test_every_kind_of_column_gives_the_same_rows(world_annotator, column):
    mentions = world_annotator.annotate(column(TEXTS))
    assert mentions["doc_id"].to_pylist() == ["0", "0", "3", "3"]
    assert mentions == world_annotator.annotate(TEXTS)


@pytest.mark.parametrize("nothing", ["", [], [None], ["", " \n"], ["?!"], pa.chunked_array([], pa.string())])
def test_an_empty_result_has_the_schema(world_annotator, nothing):
    assert world_annotator.annotate(nothing) == SCHEMA.empty_table()


@pytest.mark.parametrize("ids", ["17", 17, [17], ["17"], pd.Series([17.0]), pl.Series([17]), pa.array([17])])
def test_ids_become_strings(world_annotator, ids):
    assert world_annotator.annotate(ASPIRIN, ids)["doc_id"].to_pylist() == ["17", "17"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": None}, "not valid strings"),
        ({"texts": ASPIRIN.encode()}, "not valid strings"),
        ({"texts": [1, 2]}, "not valid strings"),
        ({"texts": [ASPIRIN, 2]}, "not valid strings"),
        ({"texts": pd.DataFrame({"text": TEXTS}), "ids": TEXTS}, "id_column="),
        ({"texts": pa.array([b"\xff"]).view(pa.string())}, "not valid strings"),
        ({"texts": ["\ud800"]}, "surrogate"),
        ({"texts": TEXTS, "ids": ["a"]}, "1 ids for 4 texts"),
        ({"texts": [ASPIRIN], "ids": [None]}, "an id is missing"),
        ({"texts": [ASPIRIN], "ids": [1.5]}, "whole numbers"),
        ({"texts": TEXTS, "threads": 0}, "threads is 0"),
    ],
)
def test_wrong_arguments_are_named(world_annotator, arguments, message):
    with pytest.raises(UsageError, match=message):
        world_annotator.annotate(**arguments)


def test_a_document_over_the_limit_is_named(world_annotator, monkeypatch):
    monkeypatch.setattr(texts, "DOCUMENT_BYTES", len(WARFARIN))
    with pytest.raises(JLinkError, match="document long: its text is over the limit"):
        world_annotator.annotate([WARFARIN, ASPIRIN], ["short", "long"])


def test_offsets_count_code_points(world_annotator):
    documents = [f"{lead} {ASPIRIN}" for lead in ("Naïve 𝛼 cells.", "🙂 e\u0301\r\n", "日本語。", "\ufeff\0")]
    rows = world_annotator.annotate(documents).to_pylist()
    assert [row["text"] for row in rows] == ["aspirin", "migraine"] * 4
    assert all(
        documents[int(row["doc_id"])][row["start_char"] : row["end_char"]] == row["text"] for row in rows
    )


@pytest.mark.parametrize("capacity", [0, 150])
def test_rows_do_not_depend_on_what_the_table_of_names_holds(wide_model, monkeypatch, capacity):
    texts = wide_world.sample_texts(200)
    expected = jlink_fast.load(wide_model).annotate(texts)
    monkeypatch.setattr(notes, "CACHED_NAMES", capacity)
    annotator = jlink_fast.load(wide_model)
    backwards = [annotator.annotate(texts[n : n + 5], range(n, n + 5)) for n in range(195, -1, -5)]
    assert pa.concat_tables(backwards[::-1]) == expected


def test_rows_are_in_order(reference):
    keys = [
        (IDS.index(row["doc_id"]), row["start_char"], row["end_char"], row["type"], row["concept_id"] or "")
        for row in reference.to_pylist()
    ]
    assert keys == sorted(set(keys))
    assert len(keys) > 300


def test_rows_do_not_depend_on_batch_or_order(world_annotator, reference):
    order = random.Random(0).sample(range(len(SAMPLE)), len(SAMPLE))
    alone = {number: world_annotator.annotate(SAMPLE[number], IDS[number]) for number in order}
    assert pa.concat_tables(alone[number] for number in sorted(alone)) == reference
    shuffled = world_annotator.annotate([SAMPLE[n] for n in order], [IDS[n] for n in order])
    assert shuffled == pa.concat_tables(alone.values())


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_rows_do_not_depend_on_threads_or_slices(world_annotator, reference, threads, monkeypatch):
    monkeypatch.setattr(texts, "_SLICE_BYTES", 700)
    monkeypatch.setattr(texts, "_TEXTS_AT_ONCE", 17)
    assert world_annotator.annotate(SAMPLE, IDS, threads) == reference


def test_a_long_list_keeps_its_positions_and_its_check_of_ids(world_annotator, monkeypatch):
    whole = world_annotator.annotate(SAMPLE)
    monkeypatch.setattr(texts, "_TEXTS_AT_ONCE", 7)
    assert world_annotator.annotate(SAMPLE) == whole
    with pytest.raises(UsageError, match=f"3 ids for {len(SAMPLE)} texts"):
        world_annotator.annotate(SAMPLE, IDS[:3])


def test_callers_threads_can_share_an_annotator(world_annotator, reference):
    with ThreadPoolExecutor(4) as pool:
        assert pa.concat_tables(pool.map(world_annotator.annotate, SAMPLE, IDS)) == reference


@pytest.mark.parametrize("words", [4, 64])
def test_rows_do_not_depend_on_the_word_table_filling_up(world_model, reference, words, monkeypatch):
    monkeypatch.setattr("jlink_fast.text.batch._CACHED_WORDS", words)
    annotator = jlink_fast.load(world_model)
    assert pa.concat_tables(map(annotator.annotate, SAMPLE, IDS)) == reference


def test_a_pickled_annotator_keeps_its_options_and_names(world_model, saved):
    vocab = {"Cell": saved("cells.tsv", "CL:1\tfibroblast\n")}
    annotator = jlink_fast.load(
        world_model, types=["Gene", "Cell"], min_score=0.2, species=10090, vocab=vocab
    )
    documents = [*SAMPLE, "A fibroblast grew."]
    mentions = annotator.annotate(documents)
    vocab["Cell"].unlink()
    assert set(mentions["taxon_id"].to_pylist()) == {None, 10090}
    assert pickle.loads(pickle.dumps(annotator)).annotate(documents) == mentions


def test_types_and_min_score_only_filter(world_model, reference):
    genes = jlink_fast.load(world_model, types="Gene").annotate(SAMPLE, IDS)
    assert genes == reference.filter(pc.field("type") == "Gene")
    median = sorted(reference["score"].to_pylist())[len(reference) // 2]
    likely = jlink_fast.load(world_model, min_score=median).annotate(SAMPLE, IDS)
    assert likely == reference.filter(pc.field("score") >= median)
    assert len(likely) < len(reference)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": ["Drug"]}, "choose from Disease, Chemical, Gene"),
        ({"min_score": 50}, "from 0 to 1"),
        ({"min_score": float("nan")}, "from 0 to 1"),
        ({"species": 10116}, "choose from 9606, 10090"),
    ],
)
def test_wrong_options_are_named(world_model, options, message):
    with pytest.raises(UsageError, match=message):
        jlink_fast.load(world_model, **options)


def test_a_section_label_is_no_mention(world_annotator, tmp_path):
    abstract = '<Abstract><AbstractText Label="MIGRAINE">We saw migraine again.</AbstractText></Abstract>'
    record = (
        '<PubmedArticle><MedlineCitation><PMID Version="2">7</PMID><Article>'
        f"<ArticleTitle>A trial.</ArticleTitle>{abstract}</Article></MedlineCitation></PubmedArticle>"
    )
    [documents] = jlink_fast.read(save_file(tmp_path, 1, record))
    assert [text for text, _ in found(world_annotator, documents["text"])] == ["MIGRAINE", "migraine"]
    [mentions] = world_annotator.pipe([documents])
    assert mentions.select(["doc_id", "version", "text"]).to_pylist() == [
        {"doc_id": "7", "version": 2, "text": "migraine"}
    ]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "stream",
    [
        lambda table: zip(IDS, SAMPLE, strict=True),
        lambda table: table,
        lambda table: iter(table.to_batches(7)),
        pa.Table.to_pandas,
        pl.DataFrame,
    ],
)
def test_pipe_gives_the_rows_of_annotate(world_annotator, reference, stream, threads, monkeypatch):
    monkeypatch.setattr(texts, "BATCH_DOCUMENTS", 16)
    batches = list(world_annotator.pipe(stream(pa.table({"doc_id": IDS, "text": SAMPLE})), threads))
    assert len(batches) > 1
    assert pa.Table.from_batches(batches) == reference


def test_pipe_numbers_texts_across_batches(world_annotator, monkeypatch):
    monkeypatch.setattr(texts, "BATCH_DOCUMENTS", 3)
    batches = world_annotator.pipe(iter(TEXTS * 3))
    assert pa.Table.from_batches(batches) == world_annotator.annotate(TEXTS * 3)


@pytest.mark.parametrize("threads", [1, 2])
def test_pipe_reads_only_a_little_ahead(world_annotator, threads, monkeypatch):
    monkeypatch.setattr(texts, "BATCH_DOCUMENTS", 10)
    counter = itertools.count()
    batches = world_annotator.pipe(((number, ASPIRIN) for number in itertools.islice(counter, 1000)), threads)
    assert len(next(batches)) == 20
    assert next(counter) <= 10 * (threads + 1)


@pytest.mark.parametrize(
    ("stream", "message"),
    [
        (pa.table({"notes": TEXTS}), "among 'notes'; name it with text_column="),
        ([(1, 2, ASPIRIN)], r"\(id, text\)"),
    ],
)
def test_pipe_names_a_wrong_input(world_annotator, stream, message):
    with pytest.raises(UsageError, match=message):
        list(world_annotator.pipe(stream))


def test_pipe_takes_no_mappings_keys_for_texts(world_annotator):
    try:
        outcome = pa.Table.from_batches(world_annotator.pipe({"d1": ASPIRIN})).to_pylist()
    except UsageError:
        outcome = "refused"
    assert outcome in ("refused", world_annotator.annotate(ASPIRIN, "d1").to_pylist())
