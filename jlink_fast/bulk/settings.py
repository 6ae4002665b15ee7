"""A dataset keeps the model and the options that it was started with."""

import inspect
import json
import logging
from collections.abc import Iterable, Mapping
from itertools import starmap
from typing import Any

from jlink_fast.annotator import Annotator, checked_types, load, model_of, read_extended_model
from jlink_fast.bulk.dataset import Dataset, Manifest
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.model.extension import extend_model, read_typed_vocabularies
from jlink_fast.model.settings import default_types
from jlink_fast.model.store import read_model
from jlink_fast.refining.concepts import checked_ancestors
from jlink_fast.refining.corrections_file import Correction, Corrections, read_corrections
from jlink_fast.schema import checked_columns

logger = logging.getLogger(__name__)

_NAMES = ("vocab", "replace_vocab")
_KEPT = ("keep_text", "relations")
_DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(load).parameters.items()
    if parameter.kind == parameter.KEYWORD_ONLY
}


def open_dataset(
    dataset: Dataset,
    model: StrPath | None,
    keeps: Mapping[str, bool | None],
    options: Mapping[str, Any],
    encoding: str | None,
) -> tuple[Annotator, Manifest]:
    """Makes the dataset if need be, and gives its annotator and its manifest.

    `keeps` says whether it stores each of _KEPT. An argument of None takes the dataset's stored setting.
    A value that differs from it is refused.
    """
    for name in options.keys() - _DEFAULTS.keys():
        raise UsageError(f"{name!r} is no option; choose from {', '.join(_DEFAULTS)}")
    given = {
        name: _as_stored(name, value, encoding)
        for name, value in options.items()
        if value is not None and name not in _NAMES
    }
    # These become part of the dataset's model, and not of its options.
    names: dict[str, Any] = {name: options.get(name) for name in _NAMES}
    manifest = dataset.read_manifest()
    if manifest is None:
        annotator = Annotator(read_extended_model(model, **names, encoding=encoding), **_as_arguments(given))
        identity = annotator.info()["identity"]
        chosen = {name: value for name, value in given.items() if value != _stored_default(name)}
        wanted = Manifest(identity, bool(keeps["keep_text"]), chosen, relations=bool(keeps["relations"]))
        if wanted.relations:
            annotator.relations([])  # a model without them must not leave a dataset behind
        dataset.create(model_of(annotator), wanted)
        if dataset.read_manifest() == wanted:
            return annotator, wanted
        # A concurrent run created the dataset first, with other settings.
        return open_dataset(dataset, model, keeps, options, encoding)
    if not manifest.options.keys() <= _DEFAULTS.keys():
        raise JLinkError(f"{dataset.folder}: a later release wrote this dataset; upgrade jlink-fast")
    try:
        arguments = _as_arguments(manifest.options)
    except (KeyError, TypeError) as error:
        raise JLinkError(
            f"{dataset.folder}: its manifest is damaged; restore it, or start a new dataset"
        ) from error
    vocabularies = [read_typed_vocabularies(files, name, encoding) for name, files in names.items()]

    def differs(folder: StrPath) -> bool:
        return bool(extend_model(read_model(folder), *vocabularies).info()["identity"] != manifest.model)

    if model is None and any(vocabularies) and differs(dataset.model_folder):
        raise UsageError(
            f"{dataset.folder}: was made with other vocabularies; "
            "leave them out to go on, or name a new dataset"
        )
    if model is not None and differs(model):
        raise UsageError(
            f"{dataset.folder}: was made with another model than {model}; "
            "leave out --model to go on with the dataset's own, or name a new dataset"
        )
    own_model = dataset.read_model(manifest)
    given |= {name: value for name, value in keeps.items() if value is not None}
    _check_options(dataset, manifest, given, own_model.info())
    return Annotator(own_model, **arguments), manifest


def _check_options(
    dataset: Dataset, manifest: Manifest, given: Mapping[str, Any], facts: dict[str, Any]
) -> None:
    stored = manifest.options | {name: True for name in _KEPT if getattr(manifest, name)}
    for name, value in given.items():
        if _meaning(name, value, facts) != _meaning(name, stored.get(name, _stored_default(name)), facts):
            made = f"with {_spell(name, stored[name])}" if name in stored else f"without {_spell(name, True)}"
            remedy = "leave the option out to go on, or name a new dataset"
            if name == "corrections":
                made += " as it was then" * (name in stored)
                remedy = "give the new ones to 'export' instead, or name a new dataset"
            raise UsageError(f"{dataset.folder}: was made {made}; {remedy}")
    if omitted := [_spell(name, value) for name, value in stored.items() if name not in given]:
        logger.info("%s goes on with its own options: %s", dataset.folder, " ".join(omitted))


def _stored_default(name: str) -> Any:
    return {**_DEFAULTS, **dict.fromkeys(_KEPT, False), "columns": []}[name]


def _meaning(name: str, value: Any, facts: dict[str, Any]) -> Any:
    """Equal for two spellings of one option, such as "all" and the list of all types."""
    if name == "types":
        return set(default_types(facts) if value is None else checked_types(value, facts["types"]))
    if name == "corrections":  # whose file may have been moved, sorted or given comments
        return {tuple(row[1:]) for row in value["rows"]} if value else set()
    return value


def _as_arguments(options: Mapping[str, Any]) -> dict[str, Any]:
    """Stored options as `Annotator` takes them."""
    if not (stored := options.get("corrections")):
        return dict(options)
    return {
        **options,
        "corrections": Corrections(stored["source"], tuple(starmap(Correction, stored["rows"]))),
    }


def _as_stored(name: str, value: Any, encoding: str | None) -> Any:
    """An option as the manifest stores it. A set of names is sorted, and a single name becomes a list."""
    if name == "columns":
        return checked_columns(value)
    if name == "corrections":  # the rows themselves, so that later runs need no file
        source, rows = read_corrections(value, encoding)
        return {"source": source, "rows": list(map(list, rows))}
    if name == "under":
        value = checked_ancestors(value)
    if isinstance(value, str):
        return [value]
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        value = sorted(set(value))
    return json.loads(json.dumps(value, default=lambda number: number.item()))


def _spell(name: str, value: Any) -> str:
    flag = f"--{name.replace('_', '-')}"
    if value is True:
        return flag
    if name == "corrections":
        return f"{flag} {value['source']}"
    return f"{flag} {','.join(map(str, value)) if isinstance(value, list) else value}"
