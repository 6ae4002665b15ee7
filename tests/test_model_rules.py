"""A model carries its own word lists, thresholds and kinds, and each is checked on loading."""

import functools
import shutil
from typing import Annotated, get_args, get_origin, get_type_hints

import pytest
from model_fixture import FOLDER
from world import found, sample_texts

import jlink_fast
from jlink_fast import JLinkError
from jlink_fast.annotator import Annotator, model_of
from jlink_fast.model import migration
from jlink_fast.model.settings import read_settings
from jlink_fast.model.store import FORMAT_VERSION, pack_model, read_model
from jlink_fast.rules import GENE, PLAIN, Rules, as_stored
from jlink_fast.training import settings

ABSENT = object()
TEXTS = sample_texts(60)


@pytest.fixture(scope="module")
def model(world_model):
    return read_model(world_model)


def with_setting(model, path, value):
    """The model with one value of its manifest replaced or removed, and checksums that fit."""
    facts = model.info()
    holder = functools.reduce(lambda part, key: part[key], path[:-1], facts)
    if value is ABSENT:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return pack_model(facts, {}, base=model)


def test_a_new_model_stores_every_rule(model):
    facts = model.info()
    assert facts["format_version"] == FORMAT_VERSION
    assert {name: facts[name] for name in Rules._fields} == as_stored(
        settings.stored_rules(settings.Settings())
    )


def test_other_defaults_leave_a_stored_model_as_it_was(world_model, world_annotator, monkeypatch):
    old_rows = jlink_fast.load(FOLDER).annotate(TEXTS)
    other = migration.default_rules()
    other["words"] |= {"conjunctions": ["nor"], "species": other["words"]["species"][2:]}
    words = settings.RULES.words._replace(conjunctions=("nor",), species=settings.RULES.words.species[2:])
    monkeypatch.setattr(migration, "default_rules", lambda: other)
    monkeypatch.setattr(settings, "RULES", settings.RULES._replace(words=words))
    assert jlink_fast.load(world_model).annotate(TEXTS) == world_annotator.annotate(TEXTS)
    # The change is one that matters: a model that takes its rules from the code gives other rows.
    assert jlink_fast.load(FOLDER).annotate(TEXTS) != old_rows


def test_a_stored_stop_word_is_used(model, world_annotator):
    stop = [*model.info()["words"]["stop"], "zorb", "blip", "quux"]
    changed = Annotator(with_setting(model, ("words", "stop"), stop))
    name = "zorb blip quux gout"
    assert changed.link(name)["concept_name"].to_pylist() == ["Gout"]
    assert world_annotator.link(name)["concept_name"].to_pylist() == [None]


def test_a_stored_species_word_is_used(model, world_annotator):
    groups = model.info()["words"]["species"]
    next(group for group in groups if group["taxon"] == 10090)["words"].append("souris")
    changed = Annotator(with_setting(model, ("words", "species"), groups))
    text = "We cloned souris IL6 last year."
    assert found(changed, text) == [("IL6", "NCBIGene:16193")] != found(world_annotator, text)


def test_a_stored_threshold_is_used(model, saved, tmp_path):
    cells, text = saved("cells.tsv", "CL:1\tmast cell\n"), "We saw a mast cell again."
    for threshold, count in ((0.0, 1), (1.0, 0)):
        with_setting(model, ("thresholds", "min_added_score"), threshold).save(tmp_path / "model")
        annotator = jlink_fast.load(tmp_path / "model", vocab={"Cell": cells}, types=["Cell"])
        assert len(annotator.annotate(text)) == count


def test_training_states_each_types_kind(model):
    assert model.info()["kinds"] == {"Disease": PLAIN, "Chemical": PLAIN, "Gene": GENE}


def test_format_1_takes_a_type_with_taxa_for_genes():
    assert read_settings(read_model(FOLDER))[1] == {"Disease": PLAIN, "Chemical": PLAIN, "Gene": GENE}


@pytest.mark.parametrize("entity_type", ["Disease", "Joint"], ids=["trained", "added"])
def test_a_plain_type_stays_plain_when_it_is_given_taxa(world_model, saved, entity_type):
    names = saved("names.tsv", "id\tname\ttaxon_id\nOWN:1\twobbly knee\t9606\n")
    annotator = jlink_fast.load(world_model, vocab={entity_type: names}, types=[entity_type])
    assert read_settings(model_of(annotator))[1][entity_type] == PLAIN
    # A human gene would be left unlinked in a study of rats.
    assert found(annotator, "We saw wobbly knee in rats.") == [("wobbly knee", "OWN:1")]


def bad_values(shape, path=()):
    """For each setting under `shape`: its place in the manifest, and values that must be refused."""
    wrong = [None] if path and isinstance(path[-1], int) else [None, ABSENT]
    if hasattr(shape, "_fields"):
        if path:
            yield path, [*wrong, 1, []]
        for name, member in get_type_hints(shape, include_extras=True).items():
            yield from bad_values(member, (*path, name))
    elif get_origin(shape) is tuple:
        item = get_args(shape)[0]
        yield path, [*wrong, "word", {}, [None], *([[""], [1], ["a\0"]] if item is str else [])]
        if item is not str:
            yield from bad_values(item, (*path, 0))
    elif get_origin(shape) is Annotated:
        number, (low, high) = get_args(shape)
        fractions = [low + 0.5] if number is int else []
        yield path, [*wrong, low - 1, high + 1, float("nan"), float("inf"), str(low), True, *fractions]
    else:
        assert shape in (bool, str), f"{path} needs a Range"
        yield path, [*wrong, 1, "yes" if shape is bool else ""]


@pytest.mark.parametrize(
    ("path", "values"), [pytest.param(*each, id=".".join(map(str, each[0]))) for each in bad_values(Rules)]
)
def test_every_setting_is_checked(model, path, values):
    name = ".".join(key for key in path if isinstance(key, str))
    for value in values:
        with pytest.raises(JLinkError, match=f"its setting {name}"):
            Annotator(with_setting(model, path, value))


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("kinds", "Gene"), "galaxy", "the kind galaxy.*upgrade"),
        (("kinds", "Gene"), ABSENT, "malformed"),
        (("kinds",), ABSENT, "malformed"),
        (("words", "adverbs"), ["very"], "the setting words.adverbs.*upgrade"),
        (("templates", "word"), 99, "the template word 99.*upgrade"),
        (("trained_types",), ["Gene"], "types do not fit"),
    ],
)
def test_what_this_release_cannot_run_is_refused(model, path, value, message):
    with pytest.raises(JLinkError, match=message):
        Annotator(with_setting(model, path, value))


def test_too_many_species_are_refused(model):
    groups = model.info()["words"]["species"] * 100
    with pytest.raises(JLinkError, match=r"words\.species"):
        Annotator(with_setting(model, ("words", "species"), groups))


@pytest.mark.parametrize("is_format_1", [True, False])
def test_a_context_longer_than_the_padding_is_refused_in_one_line(world_model, tmp_path, is_format_1):
    folder = shutil.copytree(FOLDER if is_format_1 else world_model, tmp_path / "model")
    with_setting(read_model(folder), ("scope", "longest_context"), 50).save(folder)
    with pytest.raises(JLinkError, match=r"scope\.longest_context is 50.* from 0 to 4; .*again$") as caught:
        jlink_fast.load(folder)
    assert str(caught.value).startswith(str(folder))
