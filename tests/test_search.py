"""Ties and search, against whole scores, exhaustive search and the integer program."""

import random
from itertools import product

import numpy as np
import pytest
import wide_world
from engine_parts import engine_of, solved
from twins.states import TIES, Document
from world import NAMESAKES, sample_texts

from benchmarks import integer_program
from jlink_fast.model.engine import decide
from jlink_fast.runtime.jit import kernel
from jlink_fast.search.graph import build_graph
from jlink_fast.search.state import Scores, add, empty_state, gain, remove


@kernel
def toggle(graph, scores, state, option):
    """Adds the option or takes it away, and returns the change in score."""
    if state.chosen[graph.options[option].span] == option:
        remove(graph, state, option)
        return -gain(graph, scores, state, option)
    change = gain(graph, scores, state, option)
    add(graph, state, option)
    return change


def tangled_texts(count, sentences):
    """Texts that repeat a few ambiguous genes, their partners and a defined short form."""
    rng = random.Random(0)
    choices = [
        *(f"We found that {each.alias} binds {each.partner.symbol}." for each in NAMESAKES[:3]),
        *(f"We found that {each.alias} is abundant." for each in NAMESAKES[:3]),
        f"We cloned {NAMESAKES[0].gene.symbol} last year.",
        "We studied heart failure (HF) in adults.",
        "HF was common.",
        "We saw renal and hepatic failure again.",
        "Levels of IL6 rose.",
    ]
    return [" ".join(rng.choices(choices, k=sentences)) for _ in range(count)]


def ground(annotator, texts, confidence):
    solution = solved(engine_of(annotator), texts, confidence)[1]
    solution = solution._replace(graph=build_graph(solution.lattice, len(texts)))  # with every option in play
    return solution, [Document(solution.lattice, number, 3) for number in range(len(texts))]


def random_scores(solution, seed, tie_spread=1.0):
    rng = np.random.default_rng(seed)
    return Scores(rng.normal(0.5, 2, len(solution.scores.options)), rng.normal(0, tie_spread, (len(TIES), 3)))


def test_leaving_out_the_options_that_are_far_behind_changes_no_choice(wide_annotator):
    solution = solved(engine_of(wide_annotator), wide_world.sample_texts(100), 0.5)[1]
    nodes, whole = solution.graph.spans, build_graph(solution.lattice, 100)
    assert (nodes["end_contender"] - nodes["first_contender"]).sum() < 0.9 * len(whole.options)
    assert decide(solution.lattice, whole, solution.scores).chosen.tolist() == solution.chosen.tolist()


def state_of(solution, document):
    return set(solution.chosen.tolist()) & document.options.keys()


@pytest.fixture(scope="module")
def tangled(world_annotator):
    return ground(world_annotator, tangled_texts(12, 6), 0.6)


@pytest.mark.parametrize("tie", range(len(TIES)), ids=TIES)
def test_gains_add_up_to_the_whole_score(tangled, tie):
    (solution, documents), rng, has_fired = tangled, random.Random(tie), False
    scores = random_scores(solution, tie)
    scores.ties[np.arange(len(TIES)) != tie] = 0
    state = empty_state(solution.graph)  # shared, since no document may touch another's counters
    for document in documents:
        chosen, total = set(), 0.0
        for option in rng.choices(list(document.options), k=80):
            if option in chosen or document.is_free(option, chosen):
                total += toggle(solution.graph, scores, state, option)
                chosen ^= {option}
                assert total == pytest.approx(document.score(chosen, scores), abs=1e-9)
                has_fired |= document.tie_counts(chosen)[tie].any()
    assert has_fired


@pytest.mark.parametrize("seed", range(3))
def test_search_ends_where_no_single_move_pays(tangled, seed):
    solution, documents = tangled
    scores = random_scores(solution, seed)
    result = decide(solution.lattice, solution.graph, scores)
    for document in documents:
        state = state_of(result, document)
        assert all(document.is_free(option, state - {option}) for option in state)
        best = max(document.score(other, scores) for other in document.neighbours(state))
        assert best <= document.score(state, scores) + 1e-9


def test_search_equals_exhaustive_search_on_tiny_problems(world_annotator):
    solution, documents = ground(world_annotator, tangled_texts(30, 2) + sample_texts(30, sentences=1), 0.8)
    tiny = [document for document in documents if len(document.options) <= 16]
    assert len(tiny) > 30
    for document in tiny:
        best = max(document.score(state, solution.scores) for state in document.states())
        assert document.score(state_of(solution, document), solution.scores) == pytest.approx(best)


def test_a_group_moves_where_no_single_mention_would(world_annotator):
    solution, _ = ground(world_annotator, [f"We found that {NAMESAKES[0].alias} is abundant. " * 3], 1.0)
    concepts = solution.lattice.options["concept"]
    one, other = np.unique(concepts[concepts >= 0])
    scores = Scores(np.where(concepts == other, 2.0, -9.0), np.zeros((len(TIES), 3)))
    scores.options[concepts == one] = 3, 1, 1
    scores.ties[TIES.index("same concept")] = 5
    assert concepts[decide(solution.lattice, solution.graph, scores).chosen].tolist() == [other] * 3


@pytest.mark.parametrize(
    ("tie", "text", "fires"),
    [
        ("S.1", "We cloned {symbol} last year. We found that {alias} is abundant.", True),
        ("S.1", "We found that {alias} is abundant. We cloned {symbol} last year.", False),
        ("D.1", "We found that {alias} binds {partner}.", True),
        ("D.1", "We found that {alias} resembles {partner}.", False),
    ],
)
def test_a_formula_alone_overturns_a_mentions_own_preference(world_annotator, tie, text, fires):
    alias, gene, *_, partner = NAMESAKES[0]
    solution, _ = ground(
        world_annotator, [text.format(alias=alias, symbol=gene.symbol, partner=partner.symbol)], 1.0
    )
    symbols = engine_of(world_annotator).index.concepts["name"].to_pylist()
    rival, concepts = symbols.index(NAMESAKES[1].gene.symbol), solution.lattice.options["concept"]
    scores = Scores(np.where(concepts < 0, -9.0, 5.0 + (concepts == rival)), np.zeros((len(TIES), 3)))
    scores.ties[TIES.index(tie)] = 2
    assert (rival in concepts[decide(solution.lattice, solution.graph, scores).chosen]) != fires


def test_the_integer_program_values_states_as_the_twin_does(tangled):
    (solution, documents), rng = tangled, random.Random(0)
    scores = random_scores(solution, 0)
    result = decide(solution.lattice, solution.graph, scores)
    for number, document in enumerate(documents):
        problem = integer_program.ground(result, number)
        states = [{rng.choice(options) for options in problem.spans} for _ in range(10)]
        offsets = [problem.value(state) - document.score(state, scores) for state in states]
        assert offsets == pytest.approx([offsets[0]] * len(states), abs=1e-9)


def test_the_integer_program_finds_the_best_of_all_links(world_annotator):
    solution, documents = ground(world_annotator, tangled_texts(15, 3), 1.0)
    scores = random_scores(solution, 1, tie_spread=3)
    result = decide(solution.lattice, solution.graph, scores)
    for number, document in enumerate(documents):
        problem = integer_program.ground(result, number)
        best = max(document.score(set(state), scores) for state in product(*problem.spans))
        assert document.score(set(integer_program.solve(problem)), scores) == pytest.approx(best)


def test_search_finds_the_integer_programs_optimum(world_annotator):
    texts = tangled_texts(50, 6) + sample_texts(50, sentences=8)
    solution, _ = ground(world_annotator, texts, 1.0)
    assert sum(integer_program.is_optimal(solution, number) for number in range(len(texts))) >= 99
