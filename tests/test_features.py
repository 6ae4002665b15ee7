"""Feature keys, stored weights and the word cache, against their twins."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from engine_parts import engine_of, solved, tokenised
from twins import features as twin
from twins.tokens import words_of
from world import sample_texts

from jlink_fast.lattice.propose import ROLE_NAMES, SCORE_UNITS
from jlink_fast.model.grounding import find_matches, scene_of
from jlink_fast.model.proposing import build_rows
from jlink_fast.runtime.arrays import records
from jlink_fast.templates import FAMILIES, describe_options, describe_spans, word
from jlink_fast.templates.features import gather
from jlink_fast.templates.known_name import PLACED, describe_matches, describe_tokens, place_matches
from jlink_fast.templates.template import NUMBER
from jlink_fast.templates.weighing import sum_weights
from jlink_fast.templates.weight_table import build_weight_table, weights_of

FAMILY_OF_NAME = {(family.template, family.name): family for family in FAMILIES}


def stored_weights(annotator, path, columns):
    """From feature key to [type, column], straight from the readable table."""
    types = annotator.info()["types"]
    weights = defaultdict(lambda: np.zeros((len(types), len(columns))))
    for row in pq.read_table(path).to_pylist():
        kinds = FAMILY_OF_NAME[row["template"], row["feature"]].operands
        operands = [
            int(each) if kind == NUMBER else each for kind, each in zip(kinds, row["operands"], strict=True)
        ]
        key = twin.feature_key(row["template"], row["version"], row["feature"], operands)
        weights[key][types.index(row["type"])] = [row[column] for column in columns]
    return weights


def summed(sink, weights, owners):
    rows = np.zeros((owners, *weights[0].shape))
    for key, owner in sink.features.tolist():
        rows[owner] += weights[key]
    return rows


def test_no_two_families_share_a_name_or_a_key():
    assert len(FAMILIES) == len(FAMILY_OF_NAME) == len({family.key for family in FAMILIES})


@pytest.mark.parametrize("text", ["a", "of", "WAS", "NSAIDs", "Tumours", "naïve", "β", "1234", "сердце"])
def test_a_words_spelling_gives_the_twins_keys(world_annotator, text):
    index = engine_of(world_annotator).index
    sink = gather(
        word.describe_words, 0, tokenised([text], index), index.dictionary, index.terms, 1, readable=True
    )
    families = [FAMILY_OF_NAME["word", name].key for name in twin.SPELLING_FEATURES]
    keys = sink.features["key"][np.isin(sink.operands[:, 0], families)]
    expected = [
        twin.feature_key("word", word.TEMPLATE.version, name, [operand])
        for name, operand in twin.spelling_features(*words_of(text))
    ]
    assert sorted(keys.tolist()) == sorted(expected)


def test_cached_rows_are_the_stored_weights_summed_afresh(world_annotator, world_model):
    engine = engine_of(world_annotator)
    index, weights = (
        engine.index,
        stored_weights(world_annotator, world_model / "proposer.parquet", ROLE_NAMES),
    )
    for seed in range(3):
        with engine.reader.read(pa.array(sample_texts(10, seed))) as batch:
            text, rows = engine.text_of(batch), engine.notes(batch).rows
            sink = gather(word.describe_words, 0, text, index.dictionary, index.terms, 0)
            expected = summed(sink, weights, len(text.words)).swapaxes(1, 2).reshape(len(text.words), -1)
            assert expected.any()
            np.testing.assert_allclose(rows[: len(text.words)] / SCORE_UNITS, expected, atol=1e-5)


def test_an_options_score_is_the_stored_weights_summed(world_annotator, world_model):
    engine = engine_of(world_annotator)
    weights = stored_weights(world_annotator, world_model / "joint.parquet", ["weight"])
    text, (lattice, _, scores, *_) = solved(engine, sample_texts(30), confidence=0.5)
    scene, owners = scene_of(text, engine.grounds, lattice), lattice.options["span"]
    rows = summed(gather(describe_spans, 0, scene), weights, len(lattice.spans))[owners]
    rows += summed(gather(describe_options, 0, scene), weights, len(owners))
    expected = rows[np.arange(len(owners)), lattice.spans["type"][owners], 0]
    assert expected.any()
    np.testing.assert_allclose(scores.options, expected + lattice.spans["odds"][owners], atol=1e-4)


def test_shared_rows_are_those_that_each_token_and_match_would_have_alone(wide_annotator):
    engine = engine_of(wide_annotator)
    index, weights = engine.index, engine.parameters.proposer
    texts = [
        *sample_texts(40),
        "Lung cancer (LC) and LC, lung  cancer or cancer; V600E. IL-6, IL6, IL - 6",
    ] * 2
    with engine.reader.read(pa.array(texts)) as batch:
        text, word_rows = engine.text_of(batch), engine.notes(batch).rows
        findings = find_matches(text, index.dictionary)
        count, ends = len(findings.matches), np.empty(len(index.dictionary.types), np.int64)
        of_tokens = gather(describe_tokens, 0, index.dictionary, findings, ends).features
        tokens = word_rows[text.tokens["word"]] + sum_weights(of_tokens, weights, len(text.tokens))
        placed, shared = place_matches(text, findings)
        assert len(placed) < count / 2
        alone = records(PLACED, match=np.arange(count), nesting=placed["nesting"][shared])
        sink = gather(describe_matches, 0, text, index.dictionary, index.terms, findings, alone)
        for own in (word_rows[: len(text.words)], word_rows):  # without spare rows, and with
            rows = build_rows(text, index, findings, weights, own)
            np.testing.assert_allclose(rows.scores[rows.of_tokens], tokens, atol=1e-5)
            expected = sum_weights(sink.features.copy(), weights, count)
            np.testing.assert_allclose(rows.scores[rows.of_matches], expected, atol=1e-5)


@pytest.mark.parametrize("count", [0, 1, 7, 50_000])
def test_the_weight_table_has_each_weight_and_no_other(count):
    rng = np.random.default_rng(count)
    keys, types = rng.integers(2**64, size=count + 1000, dtype=np.uint64), rng.integers(6, size=count + 1000)
    weights = rng.normal(size=count).astype(np.float32)
    table = build_weight_table(keys[:count], types[:count], weights)
    assert weights_of(table, keys, types).tolist() == [*weights.tolist(), *[0] * 1000]
    assert not weights_of(table, keys, types + 1).any()
