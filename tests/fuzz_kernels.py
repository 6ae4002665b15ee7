"""Seeded awkward text through every kernel of reading, annotation and training.

For a longer run: `NUMBA_BOUNDSCHECK=1 python tests/fuzz_kernels.py ROUNDS`.
"""

import random
import re
import sys
import tempfile
from pathlib import Path

import fuzz_skim
import pyarrow as pa
import wide_world
from fuzz_relations import check_relations
from model_fixture import FOLDER
from world import CHEMICALS, DISEASES, GENES, NAMESAKES, marked_corpus, pubtator, sample_texts, save_world

import jlink_fast
from jlink_fast.annotator import Annotator
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.unlabelled import UnlabelledDocument

PIECES = [
    [name for names in (DISEASES | CHEMICALS).values() for name in names.split("|")],
    [gene.symbol for gene in GENES] + [each.alias for each in NAMESAKES],
    [word for each in NAMESAKES for word in (each.process, each.tissue, each.gene.location)],
    ["mast cell", "MC", "MCs", "hTERT", "TNF-α", "IGF-II", "mIl6", "SMAD1-7", "CASP1-9", "SMAD0-999",
     "CASP1,2,3,4,5,6,7,8,9", "SMAD2/3"],
    ["heart failure (HF)", "HF (heart failure)", "HF: heart failure;", ", or HF,", "(hereafter",
     "(also known as", "HF"],
    ["11p", "Xq", "Xq27-q28", "11p15.", "11p15.1-", "1p1-q", "chromosome", "chromosome X", "Y",
     "999q999", "binds", "family"],
    ["in mouse and human", "human, rat and", "mouse", "mice", "rat", "anti-", "yeast two", "serum",
     "from", "and", "or", "of", "the"],
    ["<sub>", "</sub>", "<i>", "</I>", "<sup>2</sup>", "<x>", "</x>", "</", "<", ">", "&", "&#", "&#x",
     "&amp;", "&beta;", "&#x1D6FC;", "&#0;", "&#9999999;", "&lt;", "-\n", "a-\r\n  b", "cis-\nplatin",
     "Ca2+", "+", "ɑ"],
    ["BRAFV600E", "rtM204I", "c.406C > T", "p.(Arg72Pro)", "Ser 138 Gly", "rs334", "c.1521_1523del", "T47D",
     "c.", "V600", "glycine 12 to valine (G12V)", "IVS2+1G>A", "delta F508"],
    [name for names in wide_world.ANIMALS.values() for name in names]
    + ["E. coli", "S. aureus", "Entamoeba", "HPV", "HeLa", "eiger", "cachectin", "eGFR", "luminal", "PE"],
    [*"()[]{},;:./-='’?!", "'s", ", ", ". ", "((", "))"],
    [*"aAsS019αΣßµİǅﬃ½²Ⅷ㎎ﷺ日𝛼🙂\u0301\xad\u200b\u202e\ufeff\0\n\xa0\U0010ffff", "ies", "sses", "aeoe"],
]  # fmt: skip
JOINTS = [" ", " ", " ", "", "", "-", ", ", " (", ") ", ". ", " and ", "/"]


def awkward_text(rng, sentences):
    def piece():
        kind = rng.random()
        if kind < 0.03:
            return chr(rng.choice([rng.randrange(0xD800), rng.randrange(0xE000, 0x20000)]))
        if kind < 0.13:
            sentence = rng.choice(sentences)
            return sentence[slice(*sorted(rng.choices(range(len(sentence) + 1), k=2)))]
        own = rng.choice(rng.choice(PIECES))
        return own if kind < 0.97 else (own + rng.choice(JOINTS)) * rng.choice([5, 21, 70])

    text = "".join(piece() + rng.choice(JOINTS) for _ in range(rng.choice([0, 1, 2, 3, 8, 30]))) + piece()
    return text[rng.randrange(2) : len(text) - rng.randrange(2)]


def check(annotator, texts):
    """Returns the number of rows."""
    mentions = annotator.annotate(texts)
    for row in mentions.to_pylist():
        assert texts[int(row["doc_id"])][row["start_char"] : row["end_char"]] == row["text"] != "", row
        assert 0 <= row["score"] <= 1, row
    # Alone, a text is at both ends of every array.
    alone = [annotator.annotate(text, number) for number, text in enumerate(texts)]
    assert pa.concat_tables(alone) == mentions, texts
    assert annotator.link(texts, top=3)["position"].unique().to_pylist() == list(range(len(texts)))
    assert annotator.explain(texts[0]).select(mentions.column_names) == alone[0], texts[0]
    return len(mentions)


def awkward_mentions(rng, sentences, labels):
    """Marked texts whose mentions are awkward text too."""

    def piece():
        text = "".join(each for each in awkward_text(rng, sentences) if each.isprintable())
        return re.sub("[<>|]", "", text)[: rng.choice([3, 12, 200])].strip() or "x"

    return [f"{piece()} <{piece()}|{rng.choice(labels)}> {piece()}" for _ in range(30)]


def awkward_corpus(rng, sentences):
    labels = ["Disease|D010146", "Disease|D010146,D001249", "Chemical|-1", "Gene|3569", "Gene|16193"]
    awkward = awkward_mentions(rng, sentences, labels)
    return pubtator([*marked_corpus()[::3], *awkward, "<pain|Disease|D010146>", "."])


def train_six_types(folder, sentences):
    """Annotators of a model that has learned from awkward unlabelled text, and a corpus without ids."""
    print("training six types", file=sys.stderr)
    rng, given = random.Random(0), wide_world.unlabelled()
    labels = [f"{name}|-1" for name in wide_world.vocabularies()]
    marked = [f"<i>{text}</i>&amp;" for text in awkward_mentions(rng, sentences, labels)]
    texts = [UnlabelledDocument(awkward_text(rng, sentences), ["MESH:D010146"] * (n % 2)) for n in range(90)]
    model = wide_world.train_wide_world(
        [Corpus("awkward", wide_world.annotated(marked, "awkward "), weight=0.5)],
        given._replace(counted=[*given.counted, *texts[:60]], uncounted=[*given.uncounted, *texts[60:]]),
        wide_world.QUICK,
    )
    model.save(folder / "wide")
    goat = folder / "goat.tsv"
    goat.write_text(f"id\tname\ttaxon_id\n1\tTNF\t{wide_world.GOAT}\n2\tCSN9\t{wide_world.GOAT}\n")
    yield Annotator(model)
    for species in (None, wide_world.GOAT):
        yield jlink_fast.load(folder / "wide", vocab={"Gene": goat}, species=species)


def train_in_each_way(folder, sentences):
    """The annotators of SampleRank, MIRA and the paper's preset. The first two also fit a proposer."""
    files = save_world(folder)
    files["corpora"][0].write_text(awkward_corpus(random.Random(0), sentences), encoding="utf-8")
    for options in ({"learner": "samplerank"}, {"learner": "mira"}, {"preset": "paper"}):
        print(f"training with {options}", file=sys.stderr)
        jlink_fast.train(**files, **options).save(folder / "model")
        yield jlink_fast.load(folder / "model")


def main(rounds):
    sentences, rows = sample_texts(100) + wide_world.sample_texts(100), 0
    with tempfile.TemporaryDirectory() as scratch:
        cells = Path(scratch, "cells.tsv")
        cells.write_text("CL:1\tmast cell\nCL:2\theart\nCL:3\tHF\n")
        annotators = [jlink_fast.load(FOLDER, vocab={"Cell": cells}), jlink_fast.load(FOLDER, species=10090)]
        annotators += train_in_each_way(Path(scratch), sentences)
        annotators += train_six_types(Path(scratch), sentences)
    assert check_relations(annotators[0]._parts[0].engine.reader, random.Random(0)) > 10_000
    for seed in range(rounds):
        rng = random.Random(seed)
        print(f"seed {seed}", file=sys.stderr)
        rows += check(annotators[seed % len(annotators)], [awkward_text(rng, sentences) for _ in range(20)])
        fuzz_skim.count_accepted(rng, 20)
    print(rows)


if __name__ == "__main__":
    main(int(sys.argv[1]))
