"""`link` and `explain`."""

import pytest
from engine_parts import engine_of, read
from twins.states import Document
from world import NAMESAKES, sample_texts

import jlink_fast
from jlink_fast import UsageError
from jlink_fast.formats.documents import in_memory as texts


def columns(table, *names):
    return [tuple(row.values()) for row in table.select(names).to_pylist()]


@pytest.mark.parametrize("slice_bytes", [40, 1 << 19])
def test_link_keeps_the_order_and_leaves_nonsense_unlinked(world_annotator, slice_bytes, monkeypatch):
    monkeypatch.setattr(texts, "_SLICE_BYTES", slice_bytes)
    names = [
        "high blood pressure",
        "qwzx vbnm",
        None,
        "",
        "Aspirin",
        "?",
        "pain " * 30,
        "high blood pressure",
    ]
    ids = ["MESH:D006973", None, None, None, "MESH:D001241", None, None, "MESH:D006973"]
    links = world_annotator.link(names)
    assert columns(links, "position", "text", "concept_id") == list(zip(range(8), names, ids, strict=True))
    assert links["rank"].to_pylist() == [each and 1 for each in ids]


@pytest.mark.parametrize("names", [[], [""], [None], ["..."]])
def test_link_without_any_words(world_annotator, names):
    links = world_annotator.link(names)
    assert links["concept_id"].to_pylist() == [None] * len(names)
    assert links.schema == world_annotator.link("gout").schema


def test_link_keeps_to_the_type(world_annotator):
    links = world_annotator.link(["aspirin", "gout"], type="Disease")
    assert columns(links, "type", "concept_name") == [(None, None), ("Disease", "Gout")]


def test_link_ranks_the_top_concepts(world_annotator):
    alias = NAMESAKES[0].alias
    links = world_annotator.link([alias, "gout"], top=5)
    assert columns(links, "position", "rank") == [(0, 1), (0, 2), (1, 1)]
    assert set(links["concept_name"][:2].to_pylist()) == {each.gene.symbol for each in NAMESAKES[:2]}
    first, second, _ = links["score"].to_pylist()
    assert 1 - second + 1e-6 >= first >= second > 0
    assert world_annotator.link(alias) == links[:1]


def test_link_gives_a_coordination_one_rank(world_annotator):
    links = world_annotator.link("breast and ovarian cancer")
    assert columns(links, "rank", "concept_name") == [(1, "Breast cancer"), (1, "Ovarian cancer")]


def test_link_finds_an_added_types_whole_names(world_model, saved):
    annotator = jlink_fast.load(world_model, vocab={"Cell": saved("cells.tsv", "CL:1\tmast cell\n")})
    names = ["Mast cells", "mast cell line", "old mast cell", "gout", ""]
    assert annotator.link(names, type="Cell")["concept_id"].to_pylist() == ["CL:1", None, None, None, None]
    assert annotator.link(names)["type"].to_pylist() == ["Cell", None, None, "Disease", None]


@pytest.mark.parametrize(
    ("options", "message"), [({"top": 0}, "top is 0"), ({"type": "Drug"}, "no type 'Drug'")]
)
def test_link_names_a_wrong_option(world_annotator, options, message):
    with pytest.raises(UsageError, match=message):
        world_annotator.link("gout", **options)


@pytest.mark.parametrize("text", sample_texts(8, sentences=8), ids=range(8))
def test_explain_sums_to_what_each_mention_adds_to_the_state(world_annotator, text):
    mentions, explained = world_annotator.annotate(text), world_annotator.explain(text)
    assert explained.select(mentions.column_names) == mentions
    engine = engine_of(world_annotator)
    solution = engine.solve(batch := read(engine, [text]))
    document, state = Document(solution.lattice, 0, 3), set(solution.chosen.tolist())
    whole = document.score(state, solution.scores)
    # A defined short form reports its long form's option.
    options = engine.report(batch, solution)[1].tolist()
    gains = [whole - document.score(state - {option}, solution.scores) for option in options]
    rows = explained.to_pylist()
    assert [row["total"] for row in rows] == pytest.approx(gains)
    assert [sum(each["score"] for each in row["templates"]) for row in rows] == pytest.approx(gains, abs=1e-4)


def test_explain_names_the_match_and_the_rivals(world_annotator):
    namesake, other = NAMESAKES[:2]
    text = f"We studied cardiac failure (CF) in adults. The gene {other.alias} maps to {other.gene.location}."
    explained = world_annotator.explain(text)
    assert columns(explained, "text", "found_by", "matched_name") == [
        ("cardiac failure", "exact", "cardiac failure"),
        ("CF", "exact, of its long form", "cardiac failure"),
        (other.alias, "exact", other.alias),
    ]
    gene = explained.to_pylist()[-1]
    totals = [gene["total"], *(rival["total"] for rival in gene["rivals"])]
    assert totals == sorted(totals, reverse=True)
    assert namesake.gene.symbol in [rival["concept_name"] for rival in gene["rivals"]]


def test_explain_covers_added_types_and_obeys_the_filters(world_model, saved):
    vocab = {"Cell": saved("cells.tsv", "CL:1\tmast cell\tmastocyte\n")}
    annotator = jlink_fast.load(world_model, types=["Cell", "Chemical"], vocab=vocab)
    explained = annotator.explain("The patient took aspirin for migraine, and mastocytes fell.")
    assert columns(explained, "text", "matched_name") == [("aspirin", "Aspirin"), ("mastocytes", "mastocyte")]


def test_explain_takes_one_text(world_annotator):
    assert world_annotator.explain("") == world_annotator.explain("We saw gout.").schema.empty_table()
    with pytest.raises(UsageError, match="one text"):
        world_annotator.explain(["gout"])
