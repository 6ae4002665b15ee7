"""Converting the manifests of earlier formats, so that every model runs on the one engine.

The stored manifest is never rewritten, because datasets know their model by the hash of it.
"""

from collections.abc import Mapping
from typing import Any

from jlink_fast.model.store import FORMAT_VERSION
from jlink_fast.rules import GENE, PLAIN, default_rules

# Format 1 stored no word lists or thresholds, and takes the default ones. Its weights were learned for short
# forms that decide for themselves, though, and it would lose rows if their long forms decided.
_FORMAT_1_METHODS = {"definitions_win": False}


def migrated(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """The manifest as today's format would have it."""
    facts = dict(manifest)
    if facts["format_version"] == FORMAT_VERSION:
        return facts
    if facts["format_version"] == 1:
        # It took any type with taxa for genes, and gave all its types by default.
        genes = {each["type"] for each in facts["vocabularies"] + facts["additions"] if each["taxa"]}
        facts["kinds"] = {name: GENE if name in genes else PLAIN for name in facts["types"]}
        facts |= {"default_types": list(facts["types"]), "methods": _FORMAT_1_METHODS}
    for group, defaults in default_rules().items():
        stored = facts.get(group, {})
        facts[group] = {name: stored.get(name, value) for name, value in defaults.items()}
    # Format 2 had one threshold for vetoes and for rare senses.
    facts["thresholds"]["min_definitions_of_a_rare_sense"] = facts["thresholds"]["min_definitions_to_veto"]
    del facts["tokeniser"]
    return facts | {"format_version": FORMAT_VERSION}
