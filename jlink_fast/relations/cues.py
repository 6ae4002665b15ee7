"""The words that hold a statement together, each with its role. A model stores its own table of them."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast.runtime.arrays import records
from jlink_fast.runtime.hashing import build_table, phrase_keys
from jlink_fast.runtime.jit import frozen, record

# A role's number is part of the features' keys, so new roles go last.
ROLES = (
    "word", "mention", "comma", "open", "close", "edge",  # these six are no cues
    "ignored",  # dropped from the sentence
    "and", "or", "stop", "that", "pronoun",  # a `stop` parts two clauses
    "of", "in", "with", "for", "by", "after", "through", "preposition",
    "be", "have", "suggest", "develop", "person",
    "quantity",  # what is measured of a thing: "the expression of"
    "up", "down", "cause", "caused",  # what follows `caused` is the cause
    "heal", "gone",  # "the fever resolved"
    "restore",  # lessens a disease, and raises anything else
    "link", "bind", "combine", "treat", "give", "harm", "compare", "mutation",
    "ask", "may",  # the sentence does not assert what it names
    "not", "none",
    "absent_next", "absent_prefix", "absent_suffix",  # "without fever", "non-diabetic", "pain-free"
    "absent", "present",  # "fever was absent", "fever was not present"
)  # fmt: skip
(
    WORD, MENTION, COMMA, OPEN, CLOSE, EDGE, IGNORED, AND, OR, STOP, THAT, PRONOUN,
    OF, IN, WITH, FOR, BY, AFTER, THROUGH, PREPOSITION, BE, HAVE, SUGGEST, DEVELOP, PERSON, QUANTITY,
    UP, DOWN, CAUSE, CAUSED, HEAL, GONE, RESTORE, LINK, BIND, COMBINE, TREAT, GIVE, HARM, COMPARE, MUTATION,
    ASK, MAY, NOT, NONE, ABSENT_NEXT, ABSENT_PREFIX, ABSENT_SUFFIX, ABSENT, PRESENT,
) = range(len(ROLES))  # fmt: skip
FORMS = ("word", "verb", "past", "gerund", "noun", "agent", "adjective")
PLAIN, VERB, PAST, GERUND, NOUN, AGENT, ADJECTIVE = range(len(FORMS))

CUES = pa.schema([("phrase", pa.string()), ("role", pa.string()), ("form", pa.string())])
CUE = record(role=np.int8, form=np.int8, goes_on=np.bool_)  # whether a longer phrase starts with it


class Cues(NamedTuple):
    slots: np.ndarray  # from the key of a phrase, or of its first words, to its row
    rows: np.ndarray


def default_cues() -> pa.Table:
    listed = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))
    rows: dict[str, dict[str, str]] = {}
    for role, groups in listed.items():
        for group, phrases in groups.items():
            for entry in phrases.split(","):
                for phrase, form in _inflected(" ".join(entry.split()), group):
                    rows.setdefault(phrase, {"phrase": phrase, "role": role, "form": form})
    return pa.Table.from_pylist(list(rows.values()), CUES)


def _inflected(phrase: str, group: str) -> Iterator[tuple[str, str]]:
    form = group.removesuffix("s")
    yield phrase, form
    stem = phrase[:-1] + "i" if phrase.endswith("y") and phrase[-2] not in "aeo" else phrase
    if form in ("verb", "noun", "agent"):
        yield stem + ("es" if stem.endswith(("i", "s", "sh", "ch", "x")) else "s"), form
    if form == "verb":
        yield stem.removesuffix("e") + "ed", "past"
        yield phrase.removesuffix("e") + "ing", "gerund"


def index_cues(table: pa.Table) -> Cues:
    """Raises ValueError for a role or a form that this release lacks."""
    cues = {row["phrase"]: (ROLES.index(row["role"]), FORMS.index(row["form"])) for row in table.to_pylist()}
    openings = {phrase.rsplit(" ", cut)[0] for phrase in cues for cut in range(1, phrase.count(" ") + 1)}
    cues = dict.fromkeys(sorted(openings), (WORD, PLAIN)) | cues
    roles, forms = np.array(list(cues.values()), np.int8).reshape(-1, 2).T
    rows = records(CUE, role=roles, form=forms, goes_on=np.array([phrase in openings for phrase in cues]))
    slots = build_table(phrase_keys(pa.array(list(cues), pa.string())), capacity=4 * len(cues))
    return Cues(frozen(slots), frozen(rows))
