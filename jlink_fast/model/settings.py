"""What a manifest says of how its model runs, checked before any kernel sees it."""

from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import Any
from weakref import WeakKeyDictionary

from jlink_fast.errors import JLinkError
from jlink_fast.model.migration import migrated
from jlink_fast.model.store import Model, damaged
from jlink_fast.rules import KINDS, LaterRuleError, Rules, UnsoundRuleError, parse_rules
from jlink_fast.templates import TEMPLATES

_SETTINGS: WeakKeyDictionary[Model, tuple[Rules, dict[str, str]]] = WeakKeyDictionary()


def read_settings(model: Model) -> tuple[Rules, dict[str, str]]:
    """The model's rules, and each type's kind."""
    if model not in _SETTINGS:
        _SETTINGS[model] = _parse_settings(model)
    return _SETTINGS[model]


def _parse_settings(model: Model) -> tuple[Rules, dict[str, str]]:
    try:
        facts = migrated(model.info())
        _check_templates(facts["templates"])
        _check_types(facts)
        return parse_rules(facts), {name: facts["kinds"][name] for name in facts["types"]}
    except LaterRuleError as error:
        raise JLinkError(
            f"{model._name}: it needs {error}, which this release lacks; upgrade jlink-fast"
        ) from error
    except UnsoundRuleError as error:
        raise damaged(model, str(error)) from error
    except (KeyError, TypeError, AttributeError) as error:
        raise damaged(model, "its manifest is malformed") from error


def default_types(facts: Mapping[str, Any]) -> list[str]:
    """The types that a model gives when none is asked for."""
    return list(migrated(facts)["default_types"])


def trained_groups(facts: Mapping[str, Any]) -> list[range]:
    """The numbers of the types that were trained together: the first ones, and each group of later ones."""
    sizes = [len(group) for group in facts.get("later_types", [])]
    ends = accumulate([len(facts["trained_types"]) - sum(sizes), *sizes], initial=0)
    return [range(*bounds) for bounds in pairwise(ends)]


def _check_templates(stored: dict[str, int]) -> None:
    versions = {template.name: template.version for template in TEMPLATES}
    for name, version in stored.items():
        if version > versions.get(name, 0):
            raise LaterRuleError(f"the template {name} {version}")


def _check_types(facts: Any) -> None:
    types, trained = facts["types"], facts["trained_types"]
    described = [each["type"] for each in facts["vocabularies"] if each["names"] >= 0]
    are_names = all(isinstance(name, str) for name in types) and len(set(types)) == len(types)
    if not (are_names and trained and types[: len(trained)] == trained and described == types):
        raise UnsoundRuleError("its types do not fit its vocabularies")
    groups = facts.get("later_types", [])
    later = [name for group in groups for name in group]
    are_lists = isinstance(groups, list) and all(isinstance(group, list) and group for group in groups)
    if not (are_lists and len(later) < len(trained) and later == trained[len(trained) - len(later) :]):
        raise UnsoundRuleError("its later types are not the last of its trained types")
    usual = facts["default_types"]
    if not (isinstance(usual, list) and usual and all(name in types for name in usual)):
        raise UnsoundRuleError("its default types are not among its types")
    for name in types:
        if facts["kinds"][name] not in KINDS:
            raise LaterRuleError(f"the kind {facts['kinds'][name]}")
