"""A model's folder: a JSON manifest, and Parquet tables that it holds the checksums of."""

import copy
import hashlib
import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from jlink_fast.atomic import writing_whole
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath

FORMAT_VERSION = 3
DEFAULT_FOLDER = Path(__file__).parent / "default"
_MANIFEST = "manifest.json"
_REMEDY = "copy or train the model again"


class Model:
    """Weights, corpus counts and vocabularies, exactly as they are stored."""

    def __init__(self, manifest: dict[str, Any], files: dict[str, bytes], name: str) -> None:
        self._manifest, self._files, self._name = manifest, files, name

    def info(self) -> dict[str, Any]:
        """The model's identity, types, vocabularies, training data, templates and credits."""
        return copy.deepcopy({key: value for key, value in self._manifest.items() if key != "checksums"})

    def _checksum(self, table: str) -> str | None:
        checksum: str | None = self._manifest["checksums"].get(f"{table}.parquet")
        return checksum

    def save(self, folder: StrPath) -> None:
        """Writes the model whole or not at all. An earlier model in the folder is replaced."""
        check_destination(folder)
        target = Path(folder).resolve()
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with writing_whole(target) as written:
                written.mkdir()
                for name, content in self._files.items():
                    (written / name).write_bytes(content)
                (written / _MANIFEST).write_text(
                    json.dumps(self._manifest, indent=2) + "\n", encoding="utf-8"
                )
        except OSError as error:
            raise JLinkError(
                f"{folder}: cannot be written ({error.strerror}); choose a writable place with room"
            ) from error


def pack_model(
    facts: Mapping[str, Any], tables: Mapping[str, pa.Table | None], base: Model | None = None
) -> Model:
    """With a `base`, its tables stay unless they are given, or are dropped by None."""
    files = dict(base._files) if base else {}
    for name, table in tables.items():
        if table is None:
            files.pop(f"{name}.parquet", None)
            continue
        sink = pa.BufferOutputStream()
        pq.write_table(
            table, sink, compression="zstd", compression_level=3 if base else 12, write_statistics=False
        )
        files[f"{name}.parquet"] = sink.getvalue().to_pybytes()
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = {"format_version": FORMAT_VERSION, **facts, "checksums": checksums}
    return Model({**manifest, "identity": _identity(manifest)}, files, "the model")


def read_model(folder: StrPath | None) -> Model:
    """The model in a folder, or the default one, checked against its checksums."""
    path = DEFAULT_FOLDER if folder is None else Path(folder)
    manifest = _read_manifest(path)
    files = {}
    for name, checksum in manifest["checksums"].items():
        files[name] = _read_file(path / name)
        if hashlib.sha256(files[name]).hexdigest() != checksum:
            raise JLinkError(f"{path / name}: damaged, as its checksum differs; {_REMEDY}")
    return Model(manifest, files, str(path))


def read_table(model: Model, name: str, schema: pa.Schema, columns: Collection[str] = ()) -> pa.Table:
    """With `columns`, the others are not read, and are null."""
    try:
        file = pq.ParquetFile(pa.BufferReader(model._files[f"{name}.parquet"]))
        stored = file.schema_arrow.names
        if stored != schema.names[: len(stored)]:
            raise ValueError
        table = file.read([column for column in stored if column in columns or not columns])
        table.validate(full=True)
        return _with_all_columns(table, schema).cast(schema)
    except (KeyError, ValueError, OSError, pa.ArrowException) as error:
        raise damaged(model, f"its table {name} is missing or malformed") from error


def _with_all_columns(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Later formats only append columns. A weight that a model never learned is 0, and the rest is null."""
    for field in schema:
        if field.name not in table.column_names:
            missing = pa.scalar(0 if pa.types.is_floating(field.type) else None, field.type)
            table = table.append_column(field, [pa.repeat(missing, len(table))])
    return table.select(schema.names)


def damaged(model: Model, reason: str) -> JLinkError:
    return JLinkError(f"{model._name}: {reason}; {_REMEDY}")


def check_destination(folder: StrPath) -> None:
    """Refuses a place where saving would destroy anything but an earlier model."""
    path = Path(folder)
    if not path.exists():
        return
    try:
        own_files = {_MANIFEST, *json.loads((path / _MANIFEST).read_bytes())["checksums"]}
    except (OSError, ValueError, KeyError, TypeError):
        own_files = set()
    if not path.is_dir() or any(entry.name not in own_files for entry in path.iterdir()):
        raise UsageError(f"{folder}: holds something other than a model; name a new or empty folder")
    if path.samefile(Path.cwd()):
        raise UsageError(f"{folder}: the current folder cannot be replaced; name a new folder")


def _identity(manifest: Mapping[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "identity"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise JLinkError(f"{path}: cannot be read ({error.strerror}); {_REMEDY}") from error


def _read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / _MANIFEST
    if not path.exists():
        raise JLinkError(f"{folder}: no model here; name a folder that 'jlink-fast train' wrote")
    try:
        manifest: dict[str, Any] = json.loads(_read_file(path))
        if manifest["format_version"] > FORMAT_VERSION:
            raise JLinkError(f"{folder}: a later release wrote this model; upgrade jlink-fast")
        has_plain_names = all(Path(name).name == name for name in manifest["checksums"])
        if manifest["identity"] != _identity(manifest) or not has_plain_names:
            raise ValueError
    except (ValueError, KeyError, TypeError) as error:
        raise JLinkError(f"{path}: damaged or edited; {_REMEDY}") from error
    return manifest
