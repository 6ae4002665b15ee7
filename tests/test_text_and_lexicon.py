"""Tokens, names, short forms, synonyms and retrieval, against their twins."""

import random

import numpy as np
import pyarrow as pa
import pytest
from engine_parts import LANGUAGE, index_of, quote, tokenised, tokens_of
from rapidfuzz import fuzz
from twins import names, retrieval, tokens

from jlink_fast.lattice.spans import SPAN
from jlink_fast.lexicon.matches import look_up
from jlink_fast.lexicon.names import clean_names
from jlink_fast.lexicon.retrieve import HIT, Hits, Reach, empty_scratch, retrieve, spell_bag
from jlink_fast.runtime.arrays import distinct_rows, records
from jlink_fast.runtime.columns import number_column, numbers_of, string_column, strings_of, text_column
from jlink_fast.runtime.hashing import KeyNumbers, build_table, find_all
from jlink_fast.runtime.static_table import build_static_table, values_of
from jlink_fast.runtime.strings import slice_strings
from jlink_fast.training.settings import RULES

PIECES = [
    *["tumour", "Tumours", "anaemia", "oedema", "sulphate", "arteries", "rashes", "abscesses", "virus",
     "dies", "AIDS", "NSAIDs"],
    *["DISEASES", "ILs", "the", "OF", "In", "s", "S", "e", "ies", "ae", "x", "5", "042", "²", "α", "Β",
     "Γ", "ɑ", "𝛼", "µ", "ß", "é", "Ï", "ﬁ", "e\u0301", "\xad"],
    *" ,.-()[]/'’‑±🙂\n\t\xa0",
    *[" "] * 12,
    "'s",
]  # fmt: skip
WORDS = [
    "renal", "Renal", "failure", "failures", "IL", "il", "6", "of", "the", "beta", "β", "blocker",
    "betablocker", "WAS", "was", "acute", "66",
]  # fmt: skip


def phrase(rng, words, most, joints=(" ", " ", "-", ", ", " (")):
    return "".join(rng.choice(joints) + word for word in rng.choices(words, k=rng.randint(1, most))).strip()


@pytest.mark.parametrize("capacity", [1, 4096])
def test_tokens_offsets_and_stems_equal_the_twins(capacity):
    rng = random.Random(capacity)
    texts = ["".join(rng.choices(PIECES, k=rng.randrange(12))) for _ in range(600)]
    text, offset = tokenised(texts, capacity=capacity), 0
    stems = slice_strings(text.spellings, text.words["stem_start"], text.words["shape_start"]).to_pylist()
    for document, string in enumerate(texts):
        own, expected = text.tokens[tokens_of(text, document)], tokens.tokens_of(string)
        assert [(start - offset, end - offset) for _, start, end in own.tolist()] == [
            (len(string[: each.start].encode()), len(string[: each.end].encode())) for each in expected
        ], string
        for number, twin in zip(own["word"], expected, strict=True):
            word = text.words[number]
            assert word["is_gap"] == twin.is_gap, string
            if not twin.is_gap:
                traits = word[["letters", "all_capitals", "is_stop"]].tolist()
                assert (stems[number], *traits) == (twin.stem, twin.letters, twin.all_capitals, twin.is_stop)
        offset += len(string.encode())


def test_a_token_is_read_the_same_whatever_came_before():
    def has_space(texts):
        text = tokenised(texts)
        return text.words["has_space"][text.tokens["word"][tokens_of(text, len(texts) - 1)]].tolist()

    assert has_space(["a\0(b", "a(b"]) == has_space(["a(b"])


def test_names_and_bags_share_a_key_just_when_their_twins_are_equal():
    rng = random.Random(0)
    texts = [phrase(rng, WORDS, 3) for _ in range(1500)]
    keys = clean_names(pa.array(texts), LANGUAGE).keys
    twins = {
        "name": [names.name_of(tokens.words_of(each)) for each in texts],
        "bag": map(names.bag_of, texts),
    }
    for field, values in twins.items():
        pairs = set(zip(keys[field].tolist(), values, strict=True))
        assert len(pairs) == len({key for key, _ in pairs}) == len({value for _, value in pairs})


@pytest.mark.parametrize("seed", range(5))
def test_matches_equal_the_twins(seed):
    rng = random.Random(seed)
    listed = [phrase(rng, WORDS, 3) for _ in range(40)]
    texts = [phrase(rng, WORDS, 12) for _ in range(30)]
    index = index_of(A=[[name] for name in listed[:20]], B=[[name] for name in listed[20:]])
    text = tokenised(texts, index)
    matches = look_up(text, index.dictionary).matches
    found = [quote(texts, text, first, last) for first, last, name, *_ in matches.tolist() if name >= 0]
    assert found == [each for string in texts for each in names.matches(string, listed)] != []


def definitions(texts):
    index = index_of(A=[["asthma"]])
    text = tokenised(texts, index)
    return [
        (
            quote(texts, text, each["short_first"], each["short_last"]),
            quote(texts, text, each["long_first"], each["long_last"]) if each["long_first"] >= 0 else None,
        )
        for each in look_up(text, index.dictionary).definitions
    ]


def test_long_forms_equal_the_twins():
    rng, words = random.Random(0), ["acute", "renal", "failure", "rate", "of", "cell", "factor", "2"]
    befores = [phrase(rng, words, 15, (" ", " ", "-")) for _ in range(500)]
    shorts = [
        "".join(rng.choices("ARFCT", k=rng.randint(1, 4))) + rng.choice(["", "2", "-2"]) for _ in befores
    ]
    expected = [
        (short, names.long_form(before, short)) for before, short in zip(befores, shorts, strict=True)
    ]
    assert (
        definitions([f"{before} ({short})" for before, short in zip(befores, shorts, strict=True)])
        == expected
    )
    assert 100 < sum(long is None for _, long in expected) < 400


@pytest.mark.parametrize(
    "text",
    [
        "We saw deep vein thrombosis (DVT) twice.",
        "We saw deep vein thrombosis [DVT] twice.",
        "We saw deep vein thrombosis(DVT) twice.",
        "We saw deep vein thrombosis (DVT; n = 4) twice.",
        "We saw deep vein thrombosis (DVT, VT) twice.",
        "We saw deep vein thrombosis (hereafter DVT) twice.",
        "We saw deep vein thrombosis (also known as DVT) twice.",
        "We saw clots (deep vein thrombosis; DVT) twice.",
        "We saw deep vein thrombosis, or DVT, twice.",
        "We saw DVT (deep vein thrombosis) twice.",
        "DVT: deep vein thrombosis; then others",
        "DVT = deep vein thrombosis",
    ],
)
def test_each_way_of_defining_a_short_form(text):
    assert definitions([text]) == [("DVT", "deep vein thrombosis")]


@pytest.mark.parametrize(
    "text",
    [
        "It was common (see the second Table).",
        "It was common (in 2019).",
        "It was common (12).",
        "DVT: the doctors gave treatment.",
        "We gave the drug to adults, DVT, and others.",
        "(DVT)",
        "We measured three inflammatory markers (TNF, CRP).",
        "We measured two proteins (ALB, CRP).",
        "It binds syntaxin 1 and 4 (STX1, STX4).",
    ],
)
def test_what_defines_nothing(text):
    assert definitions([text]) == []


def test_equal_rows_get_one_number_and_zeros_the_first():
    rng = np.random.default_rng(0)
    cubes, pairs = rng.integers(0, 2, (500, 2, 2), np.int32), rng.integers(-1, 2, (500, 2), np.int32)
    cubes[7], pairs[7] = 0, 0
    firsts, numbers = distinct_rows(cubes, pairs)
    assert (cubes[firsts][numbers] == cubes).all()
    assert (pairs[firsts][numbers] == pairs).all()
    assert len(firsts) == len({(*cube.ravel(), *pair) for cube, pair in zip(cubes, pairs, strict=True)})
    assert numbers[7] == 0


def test_a_definition_does_not_reach_into_the_document_before():
    assert definitions(["deep vein", "thrombosis (DVT)"]) == [("DVT", None)]


@pytest.mark.parametrize("seed", range(3))
def test_mined_synonyms_equal_the_twins(seed):
    rng, words = random.Random(seed), ["renal", "kidney", "cancer", "tumour", "tumors", "acute", "of", "cyst"]
    types = {name: [[phrase(rng, words, 3) for _ in range(4)] for _ in range(60)] for name in "AB"}
    index = index_of(**types)
    own, starts = index.retrieval, index.bags.swap_starts
    stems = slice_strings(own.stems, own.stem_starts[:-1], own.stem_starts[1:]).to_pylist()
    stem_of_key = dict(zip(own.stem_keys.tolist(), stems, strict=True))
    for number, concepts in enumerate(types.values()):
        mined = {
            (stem, stem_of_key[key]): support
            for term, stem in enumerate(stems)
            for key, support, of_type in index.bags.swaps[starts[term] : starts[term + 1]].tolist()
            if of_type == number
        }
        assert mined == names.swaps(concepts) != {}


@pytest.mark.parametrize(("top_k", "floor"), [(1, 0.3), (4, 0.5), (20, 0.2)])
def test_retrieval_finds_the_twins_best_names(top_k, floor):
    rng = random.Random(top_k)
    roots, endings = (
        ["nephr", "neur", "hepat", "hepar", "cardiomy", "my"],
        ["itis", "oma", "opathy", "al", ""],
    )
    words = [root + ending for root in roots for ending in endings]
    listed = list({names.bag_of(name): name for name in (phrase(rng, words, 4) for _ in range(150))}.values())
    queries = [phrase(rng, [*words, "nephrotic", "hepatomic", "polyneuritis", "zzz"], 4) for _ in range(40)]
    index = index_of(A=[[name] for name in listed])
    text = tokenised(queries, index)
    bounds = np.array([[own[0], own[-1]] for own in (tokens_of(text, n) for n in range(len(queries)))])
    spans = records(SPAN, first=bounds[:, 0], last=bounds[:, 1])
    found = Hits(np.empty(top_k * len(spans), HIT), np.zeros(len(spans) + 1, np.int64))
    scratch, reach = empty_scratch(len(text.tokens)), Reach(top_k, floor, 0.0, RULES.thresholds.min_likeness)
    retrieve(text, index.dictionary, index.bags, index.retrieval, reach, spans, scratch, found)
    assert found.starts[-1] > len(queries) // 2
    bags = [names.stems_of(name) for name in listed]
    for number, query in enumerate(queries):
        hits = found.hits[found.starts[number] : found.starts[number + 1]]
        twin = retrieval.similarities(query, bags)
        best = sorted((each for each in twin.values() if each >= floor), reverse=True)[:top_k]
        assert hits["similarity"].tolist() == pytest.approx(best, abs=1e-5), query
        spelled = [spell_bag(index.retrieval, bag) for bag in hits["bag"]]
        stems = " ".join(names.stems_of(query))
        assert hits["ratio"].tolist() == pytest.approx([fuzz.ratio(stems, name) / 100 for name in spelled])
        assert [twin[name] for name in spelled] == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("count", [0, 1, 7, 20_000])
def test_a_static_table_has_each_key_and_no_other(count):
    keys = np.random.default_rng(count).integers(2**64, size=2 * count + 1, dtype=np.uint64)
    keys[: count // 50] |= np.uint64(0xFFFFFFFF << 32)  # these start at the last slot, and wrap around
    assert values_of(build_static_table(keys[:count]), keys).tolist() == [*range(count), *[-1] * (count + 1)]


def test_hash_tables_behave_as_dicts():
    rng, numbers, twin = np.random.default_rng(0), KeyNumbers(), {}
    for size in (0, 5, 3000, 3000):
        keys = rng.integers(4000, size=size).astype(np.uint64) << np.uint64(6)  # so that slots clash
        assert numbers.add(keys)[0].tolist() == [twin.setdefault(key, len(twin)) for key in keys.tolist()]
    asked = np.arange(4000, dtype=np.uint64) << np.uint64(6)
    table = build_table(np.array(list(twin), np.uint64))
    assert find_all(table, asked).tolist() == [twin.get(key, -1) for key in asked.tolist()]


@pytest.mark.parametrize("rows", [[], [2, 0, 2], [-1, 1, -1, *[0] * 20]])
def test_columns_from_buffers_equal_arrows_own(rows):
    texts, places = ["skipped", "α-SMA", "", "gout"], np.array(rows, np.int64)
    column = string_column(strings_of(text_column(texts)[1:]), places)
    column.validate(full=True)
    assert column == pa.array(texts[1:]).take(pa.array(places, mask=places < 0))
    assert number_column(places, places >= 0) == pa.array(places, mask=places < 0)
    assert numbers_of(pa.array(places)[1:]).tolist() == rows[1:]
