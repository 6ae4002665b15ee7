import gzip
import io
import os
import sys
import threading

import pytest

import jlink_fast
from jlink_fast import schema
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.document import BATCH_CHARACTERS
from jlink_fast.formats.documents.inputs import find_inputs, read_inputs
from jlink_fast.formats.documents.read_ahead import BATCHES_AHEAD, reading_ahead

PUBTATOR = "1|t|Title\n1|a|Abstract\n"


def documents(source, **options):
    return [
        (row["doc_id"], row["text"])
        for batch in jlink_fast.read(source, **options)
        for row in batch.to_pylist()
    ]


@pytest.mark.parametrize("content", [" β one\n\ntwo\n", "\ufeff β one\r\n\r\ntwo\r\n", " β one\r\rtwo\r"])
def test_plain_text_is_one_document_as_python_reads_it(saved, content):
    path = saved("note.txt", content)
    [batch] = jlink_fast.read(path)
    assert batch.schema == schema.DOCUMENTS
    text = path.read_text(encoding="utf-8-sig")
    assert batch.to_pylist() == [
        {"doc_id": "note.txt", "version": None, "text": text, "title_end": None, "labels": []}
    ]


def test_a_folder_gives_its_documents_in_name_order(saved, tmp_path):
    for name in ("README.txt", ".hidden.txt", ".git/config", "a.xml.gz.md5", "pubmed26n1335_stats.html"):
        saved(name, "passed over")
    saved("c.txt.gz", gzip.compress(b"third"))
    saved("b/a.txt", "second")
    saved("a.txt", PUBTATOR)
    assert documents(tmp_path) == [("1", "Title Abstract"), ("b/a.txt", "second"), ("c.txt.gz", "third")]
    assert len(list(jlink_fast.read(tmp_path))) == 1


def test_litter_and_empty_files_do_not_stop_a_run(saved, tmp_path, caplog):
    litter = [saved(name, b"\x05\0Doe") for name in ("~$b.xlsx", "Thumbs.db", "desktop.ini")]
    saved("__MACOSX/b.txt", b"\0")
    saved("a.txt", "")
    saved("a.csv", "\ufeff\r\n")
    note = saved("b.txt", "Pain.")
    assert documents(tmp_path) == [("b.txt", "Pain.")]
    assert [message.count("the file is empty") for message in caplog.messages] == [1, 1]
    assert [file.path for file in find_inputs([*litter, note])] == [note]
    saved("pubmed26n0001.xml.gz", "")
    with pytest.raises(JLinkError, match=r"n0001\.xml\.gz: the input is empty"):
        documents(tmp_path)


def test_a_folder_with_no_documents_or_an_unreadable_one_is_refused(saved, tmp_path):
    with pytest.raises(JLinkError, match="no document files"):
        jlink_fast.read(tmp_path)
    saved("a.txt", "text")
    saved("b.pdf", "%PDF-1.4")
    with pytest.raises(JLinkError, match=r"b\.pdf"):
        jlink_fast.read(tmp_path)


def test_long_documents_make_short_batches(saved, tmp_path):
    for name in "abc":
        saved(name, "x" * (BATCH_CHARACTERS // 2))
    assert [len(batch) for batch in jlink_fast.read(tmp_path)] == [2, 1]


@pytest.mark.parametrize(
    ("data", "expected"),
    [(b"Pain.", ("stdin", "Pain.")), (gzip.compress(PUBTATOR.encode()), ("1", "Title Abstract"))],
)
def test_standard_input(monkeypatch, data, expected):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert documents("-") == [expected]


def test_a_named_pipe_is_read_only_once(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=(PUBTATOR,), daemon=True).start()
    assert documents(pipe) == [("1", "Title Abstract")]


def test_a_named_format_overrides_detection(saved):
    assert documents(saved("a.csv", PUBTATOR), format="text") == [("a.csv", PUBTATOR)]
    with pytest.raises(UsageError, match="choose pubmed, medline, abstracts"):
        jlink_fast.read(saved("a.txt", "text"), format="docx")


def test_progress_counts_the_stored_bytes(saved):
    paths = [saved("a.txt", "text"), saved("b.gz", gzip.compress(PUBTATOR.encode() * 9000))]
    counts = []
    inputs = find_inputs(paths)
    list(read_inputs(inputs, counts.append))
    assert sum(counts) == sum(file.size for file in inputs) == sum(path.stat().st_size for path in paths)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "empty"),
        ("a.txt", "\ufeff \n", "no text"),
        ("a.txt", b"one\ncaf\xe9", "line 2: not UTF-8"),
        ("a.txt", "text".encode("utf-16"), "UTF-8"),
        ("a.txt", b"\x01\x00\x02", "binary"),
        ("a.txt.gz", gzip.compress(b"text")[:-3], "cut short"),
        ("a.txt.gz", gzip.compress(b"text")[:10] + b"\xff" * 30, "damaged"),
        ("a.txt", "A preface\n" + PUBTATOR, "line 1: not PubTator"),
        ("a.txt", "<!DOCTYPE html><html></html>", "<html> is not read"),
        ("a.xlsx", b"PK\x03\x04", "not a whole workbook"),
        ("a.txt", "TY  - JOUR", "cut short, with no 'ER'"),
        ("a.pdf", "%PDF-1.4", "PDF is not read"),
        ("a.bib", "@article{a}", "--from"),
    ],
)
def test_faults_name_the_file_and_the_cause(saved, name, content, message):
    with pytest.raises(JLinkError, match=message) as caught:
        documents(saved(name, content))
    assert name in str(caught.value)


def test_a_missing_file_is_refused_at_once(tmp_path):
    with pytest.raises(JLinkError, match=r"absent\.xml: no such file"):
        jlink_fast.read(tmp_path / "absent.xml")


def test_reading_ahead_is_bounded_and_keeps_the_order_and_the_error():
    made = []

    def batches():
        for number in range(50):
            made.append(number)
            yield number
        raise JLinkError("cut short")

    with reading_ahead(batches()) as ahead:
        for expected in range(50):
            assert next(ahead) == expected
            assert len(made) <= expected + 1 + BATCHES_AHEAD
        with pytest.raises(JLinkError, match="cut short"):
            next(ahead)
