"""Documents that are huge, or made of one thing over and over."""

from collections import Counter

import pyarrow as pa
import pytest
from world import NAMESAKES, found

import jlink_fast
from jlink_fast import pieces
from jlink_fast.model.engine import Engine

TIMES = 100_000
SENTENCE = "The patient took aspirin for migraine. "
ROWS = [("aspirin", "MESH:D001241"), ("migraine", "MESH:D008881")]


def tally(annotator, text):
    rows = annotator.annotate(text).group_by(["text", "concept_id"]).aggregate([([], "count_all")])
    return Counter({(text, concept): count for text, concept, count in map(dict.values, rows.to_pylist())})


def test_a_document_of_10_mb(world_annotator):
    block = SENTENCE + "The patient went home, and we saw no change in 12 days — naïvely. " * 14
    text = block * (10_000_000 // len(block))
    mentions = world_annotator.annotate(text)
    assert mentions["text"].to_pylist() == ["aspirin", "migraine"] * (10_000_000 // len(block))
    assert mentions["start_char"][-1].as_py() == text.rindex("migraine")


@pytest.mark.parametrize("unit", ["q", "7", "é", "\u0301", " ", "(", ")", "([{}])", "( ) "])
def test_one_huge_token_leaves_its_neighbours_alone(world_annotator, unit):
    text = f"{SENTENCE}We saw no {unit * (2_000_000 // len(unit))} change. {SENTENCE}"
    assert [row for row in found(world_annotator, text) if row[1]] == ROWS * 2


def test_pieces_bound_what_the_engine_reads_and_keep_the_offsets(world_model, monkeypatch):
    long = f"We studied heart failure (HF) in naïve adults. {(SENTENCE + 'HF was common. ') * 100}"
    labels = [None, [{"start_char": long.rindex("aspirin"), "end_char": long.rindex(" for")}], None]
    documents = pa.table({"text": [SENTENCE, long, SENTENCE], "labels": labels})
    world_annotator = jlink_fast.load(world_model, columns=["sentence_index", "section"])
    columns = ["doc_id", "start_char", "end_char", "text", "concept_id", "sentence_index"]
    [whole] = world_annotator.pipe(documents)
    explained = world_annotator.explain(long).select(columns)
    sizes, find = [], Engine.find_mentions
    monkeypatch.setattr(
        Engine, "find_mentions", lambda *given: sizes.append(len(given[1].data)) or find(*given)
    )
    monkeypatch.setattr(pieces, "PIECE_CHARACTERS", 500)
    monkeypatch.setattr(pieces, "_OPENING_CHARACTERS", 60)
    [in_pieces] = world_annotator.pipe(documents)
    assert in_pieces.select(columns) == whole.select(columns)
    assert whole["text"].to_pylist().count("aspirin") == 101
    assert max(sizes) < 570
    assert world_annotator.explain(long).select(columns) == explained


def test_a_disease_repeated(world_annotator):
    assert tally(world_annotator, "We saw migraine again. " * TIMES) == {ROWS[1]: TIMES}


def test_an_ambiguous_gene_repeated(world_annotator):
    alias, gene, *_, partner = NAMESAKES[1]
    text = f"We found that {alias} binds {partner.symbol}. " * TIMES
    assert tally(world_annotator, text) == {
        (alias, f"NCBIGene:{gene.number}"): TIMES,
        (partner.symbol, f"NCBIGene:{partner.number}"): TIMES,
    }


@pytest.mark.parametrize("definitions", [1, TIMES])
def test_a_defined_short_form_repeated(world_annotator, definitions):
    text = "We studied heart failure (HF) in adults. " * definitions + "HF was common. " * (
        TIMES - definitions
    )
    expected = {("heart failure", "MESH:D006333"): definitions, ("HF", "MESH:D006333"): TIMES}
    assert tally(world_annotator, text) == expected
