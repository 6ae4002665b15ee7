"""The trainer's settings. Each was chosen on development data."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from jlink_fast.errors import UsageError
from jlink_fast.rules import Rules, default_rules, parse_rules
from jlink_fast.templates import JLINK_TEMPLATES, TEMPLATES, any_type

_ALL_TEMPLATES = tuple(template.name for template in TEMPLATES)
RULES = parse_rules(default_rules())


class Pruning(NamedTuple):
    """Rules that a stored model has in place of those it was trained with, which keep the bad examples."""

    min_probability: float = 0.3
    name_discount: float = 0.3
    min_span_score: float = -3.0
    min_list_probability: float = RULES.thresholds.min_list_probability
    min_similarity: float = RULES.scope.min_similarity
    min_rewording_similarity: float = RULES.thresholds.min_rewording_similarity
    min_retrieval_odds: float = RULES.scope.min_retrieval_odds
    contender_margin: float = 2.0


class Settings(NamedTuple):
    rules: Rules = RULES
    pruning: Pruning = Pruning()
    templates: tuple[str, ...] = _ALL_TEMPLATES
    learner: str = "samplerank"
    folds: int = 5
    proposer_epochs: int = 10
    proposer_rate: float = 0.05
    dropout: float = 0.25
    # The joint weights are the mean of several runs, each with a random share of the features.
    runs: int = 5
    feature_share: float = 0.7
    epochs: int = 4
    rate: float = 0.06
    lexical_rate: float = 0.5  # times `rate`, for features that name a text or a concept
    margin: float = 4.0
    # What a mention adds to the objective, where a right one adds 1.
    unlinked_value: float = 0.5
    mislinked_value: float = 0.2
    repeat_discount: float = 0.25  # a text that a document has n times counts n to the minus this, each
    spurious_value: float = -0.5
    # In calibration a document counts as its weight to this power, so that scores suit the corpus that leads.
    calibration_focus: float = 1.0
    # By type, added before calibration to the score of every mention, and then to that of an unlinked one.
    bonuses: tuple[tuple[str, float, float], ...] = ()
    # Small corpora are passed over more often, to make at least this many steps.
    min_steps: int = 2000


def stored_rules(settings: Settings) -> Rules:
    """Search seldom takes an unlikely span or candidate, so a model with a proposer skips them."""
    rules = settings.rules
    return with_limits(rules, settings.pruning._asdict()) if rules.scope.has_proposer else rules


def with_limits(rules: Rules, limits: Mapping[str, Any]) -> Rules:
    """Each limit is named as in the rules' scope or thresholds."""
    scope = {name: value for name, value in limits.items() if name in rules.scope._fields}
    others = {name: value for name, value in limits.items() if name not in scope}
    return rules._replace(scope=rules.scope._replace(**scope), thresholds=rules.thresholds._replace(**others))


# The paper's values, and those of its authors' program where it gives none.
PAPER = Settings(
    rules=RULES._replace(
        methods=RULES.methods._replace(definitions_win=False, number_agrees=False, usual_taxa=()),
        scope=RULES.scope._replace(
            has_proposer=False, top_k=20, min_similarity=0.7, longest_context=4, finds_more=False
        ),
    ),
    templates=tuple(template.name for template in (*JLINK_TEMPLATES, any_type.TEMPLATE)),
    learner="samplerank",
    folds=2,
    runs=1,
    feature_share=1.0,
    epochs=130,
    rate=0.06,
    lexical_rate=1.0,
    margin=0.1,
    repeat_discount=0.0,
)

# For correcting a trained model. The margin is wide, so that a correction holds in other sentences too.
CORRECTING = Settings(learner="mira", epochs=60, rate=0.5, margin=8.0, repeat_discount=0.0, min_steps=1)


def choose_settings(preset: str | None, learner: str | None) -> Settings:
    if preset not in (None, "paper"):
        raise UsageError(f"{preset!r} is no preset; the only one is paper")
    if learner not in (None, "samplerank", "mira"):
        raise UsageError(f"{learner!r} is no learner; choose samplerank or mira")
    settings = PAPER if preset else Settings()
    return settings._replace(learner=learner or settings.learner)
