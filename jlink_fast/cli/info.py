"""`jlink-fast info`"""

from typing import Any

from jlink_fast.cli.messages import counted, printable
from jlink_fast.cli.options import ModelFolder
from jlink_fast.cli.scores import format_scores
from jlink_fast.rules import GENE

_KNOWLEDGE = {"go": "GO terms", "interactions": "Interactions", "tissues": "Tissues"}


def info(model: ModelFolder = None) -> None:
    """Check a model, and show its types, vocabularies, training data and credits."""
    from jlink_fast.model.migration import migrated
    from jlink_fast.model.store import read_model

    facts = read_model(model).info()
    kinds, usual = (migrated(facts)[name] for name in ("kinds", "default_types"))
    sections = {
        "Model": [
            f"Identity: {facts['identity']}",
            f"Types: {', '.join(facts['types'])}",
            f"Default types: {', '.join(usual)}",
            f"Kinds: {', '.join(f'{name} is {kinds[name]}' for name in facts['types'])}",
            f"Format {facts['format_version']}, seed {facts['seed']}",
            f"Learner: {facts['learner']}",
        ],
        "Vocabularies": [
            _describe_vocabulary(each, facts) for each in facts["vocabularies"] + facts["additions"]
        ],
        "Gene knowledge": [
            f"{_KNOWLEDGE[kind]}: {counted(rows, 'row') if rows else 'none; add them with train --' + kind}"
            for kind, rows in facts["knowledge"].items()
            if GENE in kinds.values()
        ],
        "Training data": [
            f"{each['source']} "
            f"({counted(each['documents'], 'document')}, {counted(each['mentions'], 'mention')}: "
            f"{', '.join(each['types'])})"
            + (f", weight {each['weight']:g}" if each.get("weight", 1) != 1 else "")
            for each in facts["corpora"]
        ],
        "Relations": [
            f"{each['source']} "
            f"({counted(each['documents'], 'document')}, {counted(each['relations'], 'relation')})"
            for each in facts.get("relations", {}).get("corpora", [])
        ],
        "Templates": [", ".join(f"{name} {version}" for name, version in facts["templates"].items())],
        "Development scores": format_scores(facts["development"]).split("\n") if facts["development"] else [],
        "Credits": facts["credits"],
    }
    for heading, lines in sections.items():
        if lines:
            print(heading, *map(printable, lines), sep="\n  ")


def _describe_vocabulary(vocabulary: dict[str, Any], facts: dict[str, Any]) -> str:
    details = [counted(vocabulary["concepts"], "concept"), counted(vocabulary["names"], "name")]
    if not vocabulary["concepts"]:
        details = ["a grammar, without a list of names"]
    if vocabulary["taxa"]:
        *others, last = map(str, vocabulary["taxa"])
        details.append(f"species {', '.join(others)} and {last}" if others else f"species {last}")
    if "refreshed" in vocabulary:
        details.append(f"refreshed from {', '.join(vocabulary['refreshed']['files'])}")
    if vocabulary["type"] not in facts["trained_types"]:
        details.append("not trained")
    return f"{vocabulary['type']}: {vocabulary['source']} ({', '.join(details)})"
