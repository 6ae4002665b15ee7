import csv
import io
import json
import os
import random
import threading

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import jlink_fast
from jlink_fast import schema
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.document import Document, to_batches
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.formats.outputs import open_writer
from jlink_fast.formats.predictions import read_predictions
from jlink_fast.formats.writers import parquet
from jlink_fast.formats.writers.terminal import TerminalWriter

FORMATS = ["parquet", "jsonl", "tsv", "pubtator"]
AWKWARD = ["\t", "\n", "\r\n", '"', "|", "\\", "\u2028", "\x1b[1m", "𝛽", "NA", "null", " ", "|t|", "word"]


def result(documents, spans):
    """The arguments of `write`, for spans of (document row, start, end, concept)."""
    mentions = [
        {
            "doc_id": documents[row].doc_id,
            "version": documents[row].version,
            "start_char": start,
            "end_char": end,
            "text": documents[row].text[start:end],
            "type": "Disease",
            "concept_id": concept_id,
            "concept_name": concept_id and f'the "{concept_id}"',
            "score": 0.9,
        }
        for row, start, end, concept_id in spans
    ]
    rows = np.array([span[0] for span in spans], np.int32)
    return next(to_batches(documents)), pa.Table.from_pylist(mentions, schema.MENTIONS), rows


def awkward_result(seed):
    generator = random.Random(seed)
    documents, spans = [], []
    for row in range(100):
        title, abstract = ("".join(generator.choices(AWKWARD, k=generator.randrange(5))) for _ in range(2))
        text = " ".join(part for part in (title, abstract, "end") if part)
        documents.append(
            Document(f"00{row}", generator.choice([None, 2]), text, generator.choice([None, len(title)]))
        )
        start = generator.randrange(len(text))
        spans.append((row, start, generator.randint(start + 1, len(text)), generator.choice([None, "X:1"])))
    return result(documents, spans)


def write_all(path, *results):
    with open_writer(path) as writer:
        for each in results:
            writer.write(*each)
    return path


@pytest.mark.parametrize("format", ["parquet", "jsonl", "tsv"])
def test_tables_keep_awkward_text(tmp_path, format):
    first, second = awkward_result(1), awkward_result(2)
    path = write_all(tmp_path / f"out.{format}", first, result([Document("a", None, "")], []), second)
    assert read_predictions(path) == pa.concat_tables([first[1], second[1]])


def test_the_standard_library_reads_tsv_and_json_lines(tmp_path):
    written = awkward_result(3)
    with write_all(tmp_path / "out.tsv", written).open(newline="", encoding="utf-8") as file:
        assert [row["text"] for row in csv.DictReader(file, delimiter="\t")] == written[1]["text"].to_pylist()
    lines = write_all(tmp_path / "out.jsonl", written).read_text(encoding="utf-8").splitlines()
    assert [json.loads(line) for line in lines] == [row | {"score": 0.9} for row in written[1].to_pylist()]


def test_pubtator_keeps_offsets_in_awkward_text(tmp_path, caplog):
    documents, mentions, rows = awkward_result(4)
    path = write_all(tmp_path / "out.pubtator", (documents, mentions, rows))
    for read_back, mention in zip(read_corpus(path), mentions.to_pylist(), strict=True):
        [(start, end, _, _)] = read_back.annotations
        assert (start, end) == (mention["start_char"], mention["end_char"])
        assert read_back.text[start:end].split() == mention["text"].split()
    assert not caplog.messages
    assert len(path.read_text(encoding="utf-8").splitlines()) == 4 * len(documents)


def test_pubtator_has_every_document_and_joins_ids(tmp_path):
    documents = [
        Document("1", 1, "No hits.", 8),
        Document("1", 2, "Ab. Cd", 3),
        Document("a|b", None, "x\ny"),
    ]
    spans = [(1, 0, 2, "MESH:D000001"), (1, 0, 2, "MESH:D000002"), (1, 4, 6, None), (2, 0, 3, "NCBIGene:7")]
    assert write_all(tmp_path / "out.PubTator", result(documents, spans)).read_text() == (
        "1|t|No hits.\n1|a|\n\n"
        "1|t|Ab.\n1|a|Cd\n1\t0\t2\tAb\tDisease\tMESH:D000001|MESH:D000002\n1\t4\t6\tCd\tDisease\t-1\n\n"
        "a_b|t|x y\na_b|a|\na_b\t0\t3\tx y\tDisease\t7\n\n"
    )


@pytest.mark.parametrize("format", ["parquet", "jsonl", "tsv"])
def test_an_empty_result_has_the_schema(tmp_path, format):
    assert read_predictions(write_all(tmp_path / f"out.{format}")) == schema.MENTIONS.empty_table()


def test_parquet_gathers_batches_into_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "ROW_GROUP_MENTIONS", 200)
    metadata = pq.read_metadata(write_all(tmp_path / "out.parquet", *[awkward_result(5)] * 5))
    assert (metadata.num_rows, metadata.num_row_groups) == (500, 3)


def test_the_terminal_shows_markup_and_escape_codes_as_text(monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")
    text = "[/bold] :smile: \x1b[2J\x9b\nend"
    stream = io.BytesIO()
    TerminalWriter(stream).write(*result([Document("d\x07", None, text)], [(0, 0, len(text), None)]))
    shown = stream.getvalue().decode()
    assert "[/bold] :smile: \ufffd[2J\ufffd end" in shown
    assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("failure", [JLinkError, KeyboardInterrupt])
def test_a_failure_leaves_the_folder_as_it_was(saved, tmp_path, format, failure):
    existing = saved(f"out.{format}", "earlier result")
    for path in (existing, tmp_path / f"new.{format}"):
        with pytest.raises(failure), open_writer(path) as writer:
            writer.write(*awkward_result(6))
            raise failure
    assert list(tmp_path.iterdir()) == [existing]
    assert existing.read_text() == "earlier result"


def test_an_output_that_is_an_input_is_refused(saved, tmp_path):
    source = saved("in.pubtator", "1|t|T\n1|a|\n")
    (tmp_path / "link.pubtator").symlink_to(source)
    with (
        pytest.raises(UsageError, match="also an input"),
        open_writer(tmp_path / "link.pubtator", inputs=[source]),
    ):
        pass


def test_links_pipes_and_permissions_survive(saved, tmp_path):
    target = saved("target.tsv", "earlier result")
    target.chmod(0o600)
    (tmp_path / "link.tsv").symlink_to(target)
    assert write_all(tmp_path / "link.tsv").is_symlink()
    assert target.read_text().startswith("doc_id\t")
    assert target.stat().st_mode & 0o777 == 0o600

    pipe = tmp_path / "pipe.tsv"
    os.mkfifo(pipe)
    threading.Thread(target=write_all, args=(pipe,), daemon=True).start()
    assert pipe.read_text() == target.read_text()
    assert pipe.is_fifo()


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("out.xml", None, "not written"),
        ("out.tsv.gz", "tsv", "not written"),
        ("dataset/", None, "cannot be a folder"),
        ("out.tsv", "jsonl", "make them agree"),
        ("out.tsv", "ods", "no output format"),
        ("out.pubtator", None, "pass documents="),
    ],
)
def test_wrong_outputs(tmp_path, name, format, message):
    with pytest.raises(UsageError, match=message):
        jlink_fast.write([], f"{tmp_path}/{name}", format=format)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", FORMATS)
def test_write_from_python_gives_the_same_file(tmp_path, format):
    documents, mentions, rows = awkward_result(7)
    expected = read_predictions(write_all(tmp_path / f"expected.{format}", (documents, mentions, rows)))
    for given in (mentions, iter(mentions.to_batches(30))):
        jlink_fast.write(given, tmp_path / "out", format=format, documents=[documents])
        assert read_predictions(tmp_path / "out") == expected


def test_write_refuses_documents_that_do_not_fit_the_mentions(tmp_path):
    documents, mentions, _ = awkward_result(8)
    for given, message in (
        ([documents] * 2, "occurs twice"),
        (documents[1:], "no text"),
        ([7], "strings"),
    ):
        with pytest.raises(UsageError, match=message):
            jlink_fast.write(mentions, tmp_path / "out.pubtator", documents=given)
