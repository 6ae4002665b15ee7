"""The trainer's settings. Each was chosen on development data."""

from typing import NamedTuple

from jlink_fast.model.grounding import Scope
from jlink_fast.templates import TEMPLATES


class Settings(NamedTuple):
    scope: Scope = Scope()
    templates: tuple[str, ...] = tuple(template.name for template in TEMPLATES)
    learner: str = "samplerank"
    folds: int = 5
    proposer_epochs: int = 10
    proposer_rate: float = 0.05
    dropout: float = 0.3
    epochs: int = 10
    rate: float = 0.06
    lexical_rate: float = 0.5  # times `rate`, for features that name a text or a concept
    adaptive: float = 0.0
    margin: float = 4.0
    # What a mention adds to the objective, where a right one adds 1.
    unlinked_value: float = 0.5
    mislinked_value: float = 0.2
    repeat_discount: float = 0.0  # a text that a document has n times counts n to the minus this, each
    spurious_value: float = -0.7
    # Small corpora are passed over more often, to make at least this many steps.
    min_steps: int = 2000
