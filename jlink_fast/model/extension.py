"""A model with more names, more types or newer vocabularies, and the weights that it had."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.lexicon.readers import merge_vocabularies, read_vocabularies
from jlink_fast.model.settings import default_types, read_settings
from jlink_fast.model.store import Model, pack_model, read_table
from jlink_fast.rules import CELL_LINE, GENE, PLAIN, SPECIES, VARIANT
from jlink_fast.runtime.columns import table_without_rows
from jlink_fast.runtime.strings import string_buffers

Paths: TypeAlias = StrPath | Iterable[StrPath]


class Vocabulary(NamedTuple):
    source: str
    concepts: pa.Table

    def digest(self) -> str:
        """Datasets know an extended model by it, so it is of the columns that every format has."""
        digest = hashlib.sha256()
        for column in self.concepts.select(schema.FIRST_VOCABULARY_COLUMNS).columns:
            cells = pc.binary_join(column, "|") if pa.types.is_list(column.type) else column
            data, offsets = string_buffers(cells)
            digest.update(data.tobytes() + offsets.tobytes())
        return digest.hexdigest()[:32]

    def kind(self) -> str:
        """The kind of type that training makes of it."""
        if self.concepts["taxon_id"].null_count < len(self.concepts):
            return GENE
        if not len(self.concepts):
            return VARIANT
        for prefix, kind in (("NCBITaxon:", SPECIES), ("Cellosaurus:", CELL_LINE)):
            if pc.all(pc.starts_with(self.concepts["concept_id"], prefix)).as_py():
                return kind
        return PLAIN

    def describe(self, entity_type: str) -> dict[str, Any]:
        names = len(self.concepts) + len(pc.list_flatten(self.concepts["synonyms"]))
        taxa = sorted(self.concepts["taxon_id"].drop_null().unique().to_pylist())
        return {
            "type": entity_type,
            "source": self.source,
            "concepts": len(self.concepts),
            "names": names,
            "taxa": taxa,
        }


# Variants have no list of names. A grammar finds them, and spells their ids.
VARIANT_GRAMMAR = Vocabulary("HGVS", table_without_rows(schema.VOCABULARY))


def listed(paths: Paths, what: str) -> list[StrPath]:
    found = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not found:
        raise UsageError(f"no {what} is given; name at least one file")
    return found


def is_grammar(path: StrPath) -> bool:
    """Whether the "file" is the word that stands for the grammar of variants. A real file comes first."""
    return isinstance(path, str) and path.upper() == VARIANT_GRAMMAR.source and not Path(path).is_file()


def read_typed_vocabularies(
    files: Mapping[str, Paths] | None,
    argument: str,
    encoding: str | None = None,
    allows_grammar: bool = False,
) -> dict[str, Vocabulary]:
    if files is None:
        return {}
    if not isinstance(files, Mapping) or not all(isinstance(name, str) and name.strip() for name in files):
        raise UsageError(f"{argument} must give each type its file, as in {{'Disease': 'diseases.tsv'}}")
    vocabularies = {}
    for name, paths in files.items():
        own = listed(paths, f"vocabulary for {name}")
        if any(map(is_grammar, own)):
            if not allows_grammar or len(own) > 1:
                raise UsageError(
                    f"{name}=HGVS: the grammar of variants is for training, as a type's only vocabulary; "
                    "name a file instead"
                )
            vocabularies[name] = VARIANT_GRAMMAR
            continue
        vocabularies[name] = Vocabulary(
            ", ".join(Path(path).name for path in own), read_vocabularies(own, name, encoding)
        )
    return vocabularies


def vocabulary_table(type_number: int) -> str:
    return f"vocabulary-{type_number}"


def additions_table(type_number: int) -> str:
    """Apart from the vocabulary, so that adding a few names does not rewrite it."""
    return f"additions-{type_number}"


def learned_table(name: str, numbers: range) -> str:
    """Types that were trained later have counts and weights of their own, named after the first of them."""
    return f"{name}-{numbers.start}" if numbers.start else name


def extend_model(model: Model, added: Mapping[str, Vocabulary], replaced: Mapping[str, Vocabulary]) -> Model:
    """What the model already has is passed over, so extending it twice is extending it once."""
    read_settings(model)  # so that a malformed manifest is refused before it is read
    facts, tables = model.info(), {}
    types, usual = facts["types"], default_types(facts)
    held = {(each["type"], each.get("digest")) for each in facts["vocabularies"]}
    replaced = {name: own for name, own in replaced.items() if (name, own.digest()) not in held}
    held = {(each["type"], each.get("digest")) for each in facts["vocabularies"] + facts["additions"]}
    added = {name: own for name, own in added.items() if name in replaced or (name, own.digest()) not in held}
    if not (added or replaced):
        return model
    for name, vocabulary in replaced.items():
        if name not in types:
            raise UsageError(f"the model has no type {name!r} to replace; choose from {', '.join(types)}")
        number, described = types.index(name), _describe(vocabulary, name)
        if facts["vocabularies"][number]["taxa"] and not described["taxa"]:
            raise JLinkError(
                f"{vocabulary.source}: its genes have no species; give gene_info, or a taxon_id column"
            )
        tables[vocabulary_table(number)], tables[additions_table(number)] = vocabulary.concepts, None
        facts["vocabularies"][number] = described
        facts["additions"] = [each for each in facts["additions"] if each["type"] != name]
    for name, vocabulary in added.items():
        for other in types:
            if other != name and other.lower() == name.lower():
                raise UsageError(
                    f"the model calls the type {name!r} {other!r}; spell it so, or choose another name"
                )
        if name not in types:
            tables[vocabulary_table(len(types))] = vocabulary.concepts
            types.append(name)
            facts["vocabularies"].append(_describe(vocabulary, name))
            if "kinds" in facts:  # a model of format 1 stays one
                facts["kinds"][name] = PLAIN
            continue
        table, parts = additions_table(types.index(name)), [vocabulary.concepts]
        if any(each["type"] == name for each in facts["additions"]):
            parts.insert(0, read_table(model, table, schema.VOCABULARY))
        tables[table] = merge_vocabularies(parts)
        facts["additions"].append(_describe(vocabulary, name))
    if "kinds" in facts:  # format 1 gives all its types anyway
        named = {*usual, *added, *replaced}
        facts["default_types"] = [name for name in types if name in named]
    if facts["format_version"] <= 2:
        tables = {
            name: None if own is None else own.select(schema.FIRST_VOCABULARY_COLUMNS)
            for name, own in tables.items()
        }
    return pack_model(facts, tables, base=model)


def _describe(vocabulary: Vocabulary, entity_type: str) -> dict[str, Any]:
    return vocabulary.describe(entity_type) | {"digest": vocabulary.digest()}
