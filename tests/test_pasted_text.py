"""Text as people paste it: markup, entities, broken words and look-alikes; and what a name's key keeps."""

import html
import random
import re

import numpy as np
import pyarrow as pa
import pytest
from engine_parts import LANGUAGE, buffers, engine_of, read, tokenised, tokens_of
from wide_world import sample_texts
from world import found

from jlink_fast.lexicon.names import clean_names
from jlink_fast.model.extents import extents_of
from jlink_fast.model.mentions import MENTION
from jlink_fast.text.pasted import clean_text, given_position, given_positions


def cleaned(annotator, texts):
    return clean_text(*buffers(texts), LANGUAGE, engine_of(annotator).index.terms.table)


def pasted(rng, text):
    """With tags, entities and line-end hyphens put into its words."""

    def disguise(word):
        cut = rng.randrange(len(word[0]))
        head, letter, tail, tag = word[0][:cut], word[0][cut], word[0][cut + 1 :], rng.choice(["i", "sub"])
        ways = [word[0], f"<{tag}>{word[0]}</{tag}>", f"{head}&#{ord(letter)};{tail}"]
        if word[0].isalpha():
            ways.append(f"{head}<{tag}>{letter}{tail}</{tag}>")
        if cut and word[0].isalpha() and word[0].islower():
            ways.append(f"{head}-\n{letter}{tail}")
        return rng.choice(ways)

    return re.sub(r"\w+", disguise, text)


def unpasted(text):
    return html.unescape(re.sub(r"</?\w+>|-\n", "", text))


@pytest.mark.parametrize("seed", range(3))
def test_pasting_changes_no_concept_and_offsets_quote_the_given_text(wide_annotator, seed):
    rng, texts = random.Random(seed), [f"Naïve 𝛼. {text}" for text in sample_texts(100, seed)]
    given = [pasted(rng, text) for text in texts]
    expected, rows = (wide_annotator.annotate(own).to_pylist() for own in (texts, given))
    assert len(rows) > 120
    assert [(row["doc_id"], unpasted(row["text"]), row["concept_id"], row["score"]) for row in rows] == [
        (row["doc_id"], row["text"], row["concept_id"], row["score"]) for row in expected
    ]
    for row in rows:
        assert given[int(row["doc_id"])][row["start_char"] : row["end_char"]] == row["text"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("H<SUB>2</SUB>O", "H2O"),
        ("CO<jats:sub>2</jats:sub> and <scp>l</scp>-dopa", "CO2 and l-dopa"),
        ("O_SCPLOWLC_SCPLOW-dopa", "L-dopa"),
        ("FindingsO_LIGoutC_LIO_LIDNAC_LI", "Findings\tGout\t\tDNA\t"),
        ("PRO_LINE and O_FIG", "PRO_LINE and O_FIG"),
        ("IL-6<sup>12</sup>", "IL-6 12"),
        ("Crohn&rsquo;s &beta; &#x3B1; &#946; &amp;lt;", "Crohn’s β α β &lt;"),
        ("cis-\r\n  platin", "cisplatin"),
        ("heart-\nfailure", None),
        ("IL-\n6", None),
        ("p<b, a<>b, <span>x</span>, <i", None),
        ("R&D; &#0; &#xD800; &#x; &nosuch; &amp", None),
    ],
)
def test_what_is_cleaned(wide_annotator, given, expected):
    assert cleaned(wide_annotator, [given]).data.tobytes().decode() == (expected or given)


def test_nothing_is_cleaned_across_documents(wide_annotator):
    texts = ["a<", "i>b &am", "p; cis-", "\nplatin", "", "<i>", "c"]
    data, offsets, _ = cleaned(wide_annotator, texts)
    assert [each.tobytes().decode() for each in np.split(data, offsets[1:-1])] == [*texts[:5], "", "c"]


@pytest.mark.parametrize("is_end", [False, True])
def test_training_and_annotation_find_the_same_given_positions(wide_annotator, is_end):
    rng = random.Random(0)
    data, _, edits = cleaned(wide_annotator, [pasted(rng, text) for text in sample_texts(10)])
    positions = np.arange(len(data) + 1)
    expected = [given_position.py_func(edits.view(np.recarray), each, is_end) for each in positions]
    assert given_positions(edits, positions, is_end).tolist() == expected != positions.tolist()


@pytest.mark.parametrize(
    "name", ["vitamin B<sub>12</sub>", "vitamin B<sub><i>12</i></sub>", "<b><i>v</i></b>itamin B12"]
)
def test_a_mention_takes_in_the_other_half_of_its_tags(wide_annotator, name):
    assert found(wide_annotator, f"The nurse gave <u>{name}</u> for pain.")[0] == (name, "MESH:D900006")


def test_markup_in_one_document_changes_no_row_of_another(wide_annotator):
    engine, texts = engine_of(wide_annotator), ["heart <x>failure</x>", "<i>So</i>."]
    batch = read(engine, texts)
    text, mention = batch.text, np.zeros(1, MENTION)
    mention["first"], mention["last"] = text.starts[0], text.starts[0] + 4
    [extent] = extents_of(batch, engine.index, mention)
    assert texts[0][extent["start_char"] : extent["end_char"]] == "heart <x>failure"


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("The nurse gave Ca2+ for pain.", "Ca2+"),
        ("The nurse gave Ca<sup>2+</sup> for pain.", "Ca<sup>2+</sup>"),
        ("We grew HPV+ in broth.", "HPV"),
    ],
)
def test_only_an_ion_takes_in_a_plus_sign(wide_annotator, text, mention):
    assert found(wide_annotator, text)[0][0] == mention


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("TNF-ɑ", "TNF-α", True),
        ("NF-кB", "NF-κB", True),
        ("Covid-19", "COVID-19", True),
        ("miR-21-5", "miR-215", False),
        ("CCDC88A", "CCDC 88 A", True),
    ],
)
def test_which_spellings_share_a_key(one, other, is_same):
    keys = clean_names(pa.array([one, other]), LANGUAGE).keys["name"]
    assert (keys[0] == keys[1]) == is_same


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("BRAFV600E", ["BRAF", "V", "600", "E"]),
        ("rtM204I", ["rt", "M", "204", "I"]),
        ("BRAFV600", ["BRAFV", "600"]),
        ("CYP3A4", ["CYP", "3", "A", "4"]),
    ],
)
def test_a_protein_change_is_parted_from_its_gene(given, words):
    text = tokenised([given])
    pieces = [given[start:end] for _, start, end in text.tokens[tokens_of(text, 0)].tolist()]
    assert list(filter(None, pieces)) == words
