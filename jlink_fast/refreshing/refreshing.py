"""`refresh`: a model with the makers' current names and ids, and the weights that it had."""

import logging
import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.errors import UsageError
from jlink_fast.formats.common.files import StrPath, check_readable
from jlink_fast.kinds.genes.knowledge_files import knowledge_table
from jlink_fast.lexicon.counts import COUNTS
from jlink_fast.lexicon.readers.merging import Concept, concepts_of, vocabulary_of
from jlink_fast.lexicon.readers.mesh_types import TREES, mesh_source, mesh_vocabulary
from jlink_fast.model.extension import Paths, Vocabulary, additions_table, learned_table, vocabulary_table
from jlink_fast.model.migration import migrated
from jlink_fast.model.settings import read_settings, trained_groups
from jlink_fast.model.store import Model, pack_model, read_model, read_table
from jlink_fast.refreshing.download import Progress, download_releases
from jlink_fast.refreshing.releases import CELL_LINE_IDS, GENE_IDS, MESH_IDS, Releases
from jlink_fast.refreshing.replacing import Release, find_retired, renewed, under_current_ids
from jlink_fast.refreshing.scope import as_named_in_text, is_material
from jlink_fast.refreshing.senses import Senses
from jlink_fast.text.language import build_language

logger = logging.getLogger(__name__)

_CREDITS = {
    MESH_IDS: "MeSH, refreshed from {}; courtesy of the U.S. National Library of Medicine.",
    GENE_IDS: "NCBI Gene, refreshed from {}; public domain.",
    CELL_LINE_IDS: "Cellosaurus, refreshed from {}; Bairoch 2018, SIB, CC BY 4.0.",
}


def refresh(
    files: Paths = (),
    download: bool = False,
    model: StrPath | None = None,
    *,
    progress: Progress | None = None,
) -> Model:
    """The default model, or that in the folder `model`, with newer vocabularies.

    `files` are MeSH's XML, NCBI's gene_info and gene_history, and Cellosaurus's OBO, in any order. `download`
    fetches the current ones. Only these sources' names are replaced, and nothing is retrained.

    >>> import pathlib
    >>> _ = pathlib.Path("cellosaurus.obo").write_text("[Term]\\nid: CVCL_0134\\nname: A2780\\n")
    >>> jlink_fast.refresh(["cellosaurus.obo"]).info()["vocabularies"][4]["refreshed"]["files"]
    ['cellosaurus.obo']
    """
    paths = [files] if isinstance(files, str | os.PathLike) else list(files)
    if not (paths or download):
        raise UsageError("there is nothing to refresh from; name the makers' files, or add --download")
    for path in paths:
        check_readable(path)
    start, show = read_model(model), progress or (lambda *_: None)
    rules, facts = read_settings(start)[0], migrated(start.info())
    old = {
        name: read_table(start, vocabulary_table(n), schema.VOCABULARY)
        for n, name in enumerate(facts["types"])
    }
    makers = {name: maker for name, own in old.items() if (maker := _maker_of(own))}
    taxa = {taxon for each in facts["vocabularies"] for taxon in each["taxa"]}
    releases = Releases()
    with tempfile.TemporaryDirectory() as folder:
        paths += download_releases(Path(folder), set(makers.values()), taxa, show) if download else []
        for path in paths:
            show(f"Reading {Path(path).name}", 0, 0)
            releases.read(path, makers.values(), taxa)
    if all(own["source"].null_count == len(own) for own in old.values()):
        logger.warning("This model does not record its names' sources, so all its old names stay")
    counts = pa.concat_tables(
        read_table(start, learned_table("counts", own), COUNTS) for own in trained_groups(facts)
    )
    senses = Senses(old, counts, build_language(rules.words))
    tables, successors = {}, dict[str, str]()
    for number, name in enumerate(facts["types"]):
        if makers.get(name) not in releases.files:
            continue
        show(f"Refreshing {name}", 0, 0)
        new, retired, changes = _refresh_type(old[name], name, makers[name], releases, senses)
        tables[vocabulary_table(number)] = new
        successors |= {gone: successor for gone, successor in retired.items() if successor}
        described = Vocabulary(facts["vocabularies"][number]["source"], new).describe(name)
        facts["vocabularies"][number] = described | {
            "refreshed": {"files": releases.files[makers[name]], **changes}
        }
        logger.info("%s: %s", name, _in_words(changes))
    for maker, names in releases.files.items():
        credit = _CREDITS[maker].format(", ".join(names))
        facts["credits"] = [*(each for each in facts["credits"] if each != credit), credit]
    show("Packing the model", 0, 0)
    return pack_model(facts, tables | dict(_with_current_ids(start, facts, successors)), base=start)


def _maker_of(vocabulary: pa.Table) -> str | None:
    """That of most of its ids."""
    counts = {
        maker: pc.sum(pc.starts_with(vocabulary["concept_id"], f"{maker}:")).as_py() or 0
        for maker in _CREDITS
    }
    return next((maker for maker, count in counts.items() if 2 * count > len(vocabulary)), None)


def _refresh_type(
    vocabulary: pa.Table, entity_type: str, maker: str, releases: Releases, senses: Senses
) -> tuple[pa.Table, dict[str, str | None], dict[str, int]]:
    old = list(concepts_of(vocabulary))
    release = _release_for(old, entity_type, maker, releases)
    retired = find_retired(old, release, entity_type)
    current = vocabulary
    if retired:
        current = vocabulary_of(under_current_ids(old, retired))
        old = list(concepts_of(current))
    fresh = dict(release.concepts)
    rows = [renewed(each, own) if (own := fresh.pop(each.concept_id, None)) else each for each in old]
    rows += (each for each in fresh.values() if each.concept_id not in release.successors)
    new, doubtful = senses.without_doubtful_names(vocabulary_of(rows), current, entity_type)
    before, after = (_names(own) for own in (current, new))
    withdrawn = sum(successor is None for successor in retired.values())
    return (
        new,
        retired,
        {
            "new_concepts": len(new) - len(current),
            "withdrawn_concepts": withdrawn,
            "followed_ids": len(retired) - withdrawn,
            "new_names": len(after - before),
            "removed_names": len(before - after),
            "doubtful_names": doubtful,
        },
    )


def _names(vocabulary: pa.Table) -> set[tuple[str, str]]:
    columns = (vocabulary[column].to_pylist() for column in ("concept_id", "name", "synonyms"))
    return {
        (concept, each.lower()) for concept, name, own in zip(*columns, strict=True) for each in (name, *own)
    }


def _in_words(changes: Mapping[str, int]) -> str:
    return (
        "{new_concepts:,} concepts added, {withdrawn_concepts:,} withdrawn, {followed_ids:,} with a new id; "
        "{new_names:,} names added, {removed_names:,} removed, {doubtful_names:,} left out as ambiguous"
    ).format_map(changes)


def _release_for(old: list[Concept], entity_type: str, maker: str, releases: Releases) -> Release:
    held = {each.concept_id for each in old}
    if maker == MESH_IDS:
        listed = {each.concept_id: (mesh_source(each.concept_id), None) for each in releases.mesh}
        return Release(_mesh_concepts(releases, held, entity_type), listed, {})
    given = releases.genes if maker == GENE_IDS else releases.cell_lines
    concepts = {}
    for each in reversed(given):  # so that the first file wins
        named = as_named_in_text(each) if maker == GENE_IDS else each
        if named or each.concept_id in held:
            concepts[each.concept_id] = named or each
    sources = {each.concept_id: (each.source, each.taxon_id) for each in given}
    return Release(dict(reversed(concepts.items())), sources, releases.successors)


def _mesh_concepts(releases: Releases, held: set[str], entity_type: str) -> dict[str, Concept]:
    """A new record must be a descriptor of the type's trees, or lie below a concept that the model has."""
    records, kept = list(concepts_of(mesh_vocabulary(releases.mesh, entity_type))), set(held)
    for each in sorted(records, key=lambda each: min(map(len, each.tree_numbers), default=1000)):
        is_in_tree = each.tree_numbers and entity_type.capitalize() in TREES
        if (is_in_tree or not kept.isdisjoint(each.parent_ids)) and not is_material(each.tree_numbers):
            kept.add(each.concept_id)
    return {
        each.concept_id: each._replace(parent_ids=[own for own in each.parent_ids if own in kept])
        for each in records
        if each.concept_id in kept
    }


def _with_current_ids(
    model: Model, facts: dict[str, Any], successors: dict[str, str]
) -> Iterator[tuple[str, pa.Table]]:
    """The other tables that name concepts: the user's names, the corpora's counts and genes' knowledge."""
    if not successors:
        return
    gone, heirs = pa.array(successors), pa.array(successors.values())
    for number, name in enumerate(facts["types"]):
        if any(each["type"] == name for each in facts["additions"]):
            added = list(concepts_of(read_table(model, additions_table(number), schema.VOCABULARY)))
            yield additions_table(number), vocabulary_of(under_current_ids(added, successors))
    for group in trained_groups(facts):
        counts = read_table(model, name := learned_table("counts", group), COUNTS)
        ids = pc.coalesce(heirs.take(pc.index_in(counts["concept_id"], gone)), counts["concept_id"])
        yield name, counts.set_column(COUNTS.get_field_index("concept_id"), "concept_id", ids)
        knowledge = read_table(model, name := learned_table("knowledge", group), schema.KNOWLEDGE)
        rows = list(zip(*knowledge.to_pydict().values(), strict=True))
        # A gene is in one group of orthologues, so a successor keeps its own.
        grouped = {gene for gene, kind, _ in rows if kind == "orthologue"}
        yield (
            name,
            knowledge_table(
                (
                    successors.get(gene, gene),
                    kind,
                    successors.get(value, value) if kind == "partner" else value,
                )
                for gene, kind, value in rows
                if kind != "orthologue" or successors.get(gene) not in grouped
            ),
        )
