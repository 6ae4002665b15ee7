"""Putting a source's current records in the place of its old ones. Other sources' names stay."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from jlink_fast.lexicon.listings import FORMER, OURS, PREFERRED, SYNONYM
from jlink_fast.lexicon.readers.merging import Concept

logger = logging.getLogger(__name__)

_MAX_SHARE_WITHDRAWN = 0.25  # a file that lacks more of its source's concepts is an extract
_DATABASES = ("HGNC", "MGI", "Ensembl", "UniProt", "UNII")  # in which a concept should have one id


class Release(NamedTuple):
    """What a maker's files have for one type."""

    concepts: dict[str, Concept]  # by id; only those that the model has, or should have
    listed: Mapping[str, tuple[str | None, int | None]]  # the source and the species of every id in the files
    successors: Mapping[str, str]


def find_retired(old: Sequence[Concept], release: Release, entity_type: str) -> dict[str, str | None]:
    """The successor of each concept that its source no longer has, or None if it has none."""
    parts = set(release.listed.values())
    covered = [each for each in old if (each.source, each.taxon_id) in parts]
    absent = [each for each in covered if each.concept_id not in release.listed]
    sizes, gaps = (Counter((each.source, each.taxon_id) for each in own) for own in (covered, absent))
    extracts = [part for part, count in gaps.items() if count > max(_MAX_SHARE_WITHDRAWN * sizes[part], 1)]
    for source, taxon in extracts:
        logger.warning(
            "%s: the file of %s%s lacks %s of the model's concepts; it is taken for an extract, so they stay",
            *(entity_type, source, f" for species {taxon}" if taxon else "", f"{gaps[source, taxon]:,}"),
        )
    # MeSH publishes no table of successors, but a retired record's heading lives on as a term of another.
    heirs = defaultdict(set)
    for each in release.concepts.values():
        for name in (each.name,) if each.taxon_id else (each.name, *each.synonyms):
            heirs[name.lower(), each.taxon_id].add(each.concept_id)
    retired: dict[str, str | None] = {}
    for each in absent:
        if (each.source, each.taxon_id) not in extracts:
            own = heirs[each.name.lower(), each.taxon_id]
            retired[each.concept_id] = min(own) if len(own) == 1 else None
    successors = dict(release.successors)
    for each in release.concepts.values():  # an ontology lists a term's retired ids itself
        successors |= {gone: each.concept_id for gone in each.alternative_ids if gone not in release.listed}
    return retired | {
        each.concept_id: successors[each.concept_id] for each in old if each.concept_id in successors
    }


def under_current_ids(concepts: Sequence[Concept], retired: Mapping[str, str | None]) -> list[Concept]:
    """A retired concept becomes a later row of its successor, which `vocabulary_of` merges."""
    current = [each for each in concepts if each.concept_id not in retired]
    held = {each.concept_id for each in current}
    for each in concepts:
        if successor := retired.get(each.concept_id):
            ids = [each.concept_id, *each.alternative_ids]
            if successor in held:  # which has a place and other databases' ids of its own
                ids = [own for own in ids if not own.startswith(_DATABASES)]
                each = each._replace(parent_ids=(), tree_numbers=(), xrefs=(), action_ids=())
            current.append(each._replace(concept_id=successor, alternative_ids=ids))
    return current


def renewed(old: Concept, new: Concept) -> Concept:
    """The names of the new record's source make way for its own."""
    if new.synonym_statuses.get(old.name) == PREFERRED:  # HGNC's MT-CO2 is NCBI's COX2, which misleads
        new = new._replace(name=old.name, synonyms=[new.name, *new.synonyms])
    sources = {name: old.synonym_sources.get(name) for name in old.synonyms}
    sources = {name: source for name, source in sources.items() if source != new.source}
    statuses = {name: old.synonym_statuses.get(name, SYNONYM) for name in sources}
    if old.source != new.source:
        sources[old.name] = old.source
    elif old.name not in (new.name, *new.synonyms):  # papers go on using it
        sources[old.name], statuses[old.name] = OURS, FORMER
    return new._replace(
        synonyms=[old.name, *new.synonyms, *sources],
        synonym_sources={**new.synonym_sources, **sources},
        synonym_statuses={**new.synonym_statuses, **statuses},
        alternative_ids=_renewed_ids(old.alternative_ids, new.alternative_ids),
        xrefs=_renewed_ids(old.xrefs, new.xrefs),
        parent_ids=new.parent_ids or old.parent_ids,
        location=new.location or old.location,
    )


def _renewed_ids(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """A database's new ids replace the old ones, unless they include one. NCBI lists several of Ensembl's."""

    def databases(ids: Iterable[str]) -> set[str]:
        return {each.partition(":")[0] for each in ids}.intersection(_DATABASES)

    confirmed = databases(each for each in new if each in old)
    outdated = databases(new) - confirmed
    return [
        *(each for each in old if each.partition(":")[0] not in outdated),
        *(each for each in new if each.partition(":")[0] not in confirmed),
    ]
