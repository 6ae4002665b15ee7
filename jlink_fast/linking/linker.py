"""Trying ever looser readings of a name, until one is a name that the model lists."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lattice.options import BUNDLE, NO_CONCEPT, REORDERED, SPLIT
from jlink_fast.lexicon.dictionary import ANY_TAXON, NO_TAXON
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.linking.identifiers import find_identified, read_ids
from jlink_fast.linking.parts import list_parts
from jlink_fast.linking.readings import READING, Readings, join_readings
from jlink_fast.linking.scoring import Evidence, is_listed
from jlink_fast.linking.spelling import Speller, build_speller, find_suspects, respell
from jlink_fast.linking.trimming import without_capitals, without_doses, without_remarks, without_salt
from jlink_fast.linking.words import Words, list_words
from jlink_fast.model.added import AddedEngine
from jlink_fast.model.engine import Engine
from jlink_fast.model.linking import CANDIDATE, find_candidates
from jlink_fast.runtime.arrays import records
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.strings import string_buffers
from jlink_fast.text.language import FIRST_SPECIES

_MAX_NAME_BYTES = 1000
# By engine and type. They are built when the first misspelled word is met.
_SPELLERS: WeakKeyDictionary[Engine | AddedEngine, dict[int, Speller]] = WeakKeyDictionary()


def gather_evidence(
    engine: Engine | AddedEngine,
    names: pa.Array,
    types: np.ndarray,
    taxon: int,
    read_xrefs: Callable[[], pa.Table],
) -> Evidence:
    """The candidates of the names' readings. `taxon` is the species of every gene, or ANY_TAXON."""
    if names.null_count or names.type != pa.large_string():
        names = names.cast(pa.large_string()).fill_null("")
    given = Readings(names, records(READING, name=np.arange(len(names))))
    search, ids = _Search(engine, types, taxon, len(names)), read_ids(names)
    if ids.curies:
        search.keep(find_identified(engine.index, ids.curies, types, read_xrefs), given.rows)
    offsets = string_buffers(names)[1]
    search.is_open &= ~ids.is_no_name & (offsets[1:] - offsets[:-1] <= _MAX_NAME_BYTES)
    given = search.still_open(given)
    search.look_up(given)
    search.is_open &= ~ids.may_be_one
    if not search.found:
        search.keep(np.empty(0, CANDIDATE), given.rows)
    if search.is_open.any():
        _try_looser_readings(search, given, isinstance(engine, Engine))
    found = (
        Evidence(*map(np.concatenate, zip(*search.found, strict=True)))
        if search.found[1:]
        else search.found[0]
    )
    if not ids.curies:
        return found
    is_guess = ids.may_be_one[found.readings["name"]] & ~is_listed(found.candidates)
    return Evidence(*(column[~is_guess] for column in found))


def _try_looser_readings(search: "_Search", given: Readings, has_counts: bool) -> None:
    tried, latest, with_salts = [given], given, given
    for trim in (without_capitals, without_remarks, without_doses, without_salt, without_salt):
        latest = search.still_open(latest)
        texts, rows = trim(latest.texts), latest.rows.copy()
        changed = np.flatnonzero(pc.not_equal(texts, latest.texts).to_numpy(zero_copy_only=False))
        rows["is_trimmed"][changed] = True
        latest = Readings(texts, rows)
        with_salts = with_salts if trim is without_salt else latest
        tried.append(latest.take(changed))
        search.look_up(tried[-1])
    respelled = search.respell(search.still_open(join_readings(tried)))
    search.look_up(respelled)
    if has_counts:  # an added type has none to tell which words matter
        search.look_up(search.find_parts(search.still_open(join_readings([with_salts, respelled]))))


def _are_items_of_a_split(candidates: np.ndarray) -> np.ndarray:
    """If each item of "SMAD2 or 4" is a name, then SMAD4 is a part of the answer, and no rival to it."""
    pairs = candidates["name"][:, None] << 32 | candidates["concepts"].astype(np.uint32)
    listed = is_listed(candidates)
    return (
        ~listed
        & (candidates["concepts"][:, 1] == NO_CONCEPT)
        & np.isin(pairs[:, 0], pairs[listed & (candidates["way"] == SPLIT)])
    )


class _Search:
    def __init__(self, engine: Engine | AddedEngine, types: np.ndarray, taxon: int, names: int) -> None:
        self._engine, self._index, self._types, self._taxon = engine, engine.index, types, taxon
        self._genes = types[engine.index.dictionary.types["is_gene"][types]]
        self.is_open, self.found = np.ones(names, np.bool_), list[Evidence]()

    def still_open(self, readings: Readings) -> Readings:
        (places,) = self.is_open.take(readings.rows["name"]).nonzero()
        return readings if len(places) == len(readings.rows) else readings.take(places)

    def keep(self, candidates: np.ndarray, rows: np.ndarray) -> None:
        """The candidates' names are places in `rows`."""
        if np.count_nonzero(candidates["way"] == SPLIT):
            candidates = candidates[~_are_items_of_a_split(candidates)]
        own = rows.take(candidates["name"])
        is_gene = self._index.dictionary.types["is_gene"][candidates["type"]]
        self.found.append(Evidence(candidates, own, is_gene))
        is_found = (is_listed(candidates) | (candidates["way"] == BUNDLE)) & ~own["is_ordinary"]
        self.is_open[own["name"][is_found]] = False

    def look_up(self, readings: Readings) -> None:
        if not len(readings.rows):
            return
        with self._engine.reader.read(readings.texts) as batch:
            words, rows = list_words(self._engine.text_of(batch), self._index), readings.rows.copy()
            rows["is_alone"] = words.starts[1:] - words.starts[:-1] == 1
            is_alone = rows["is_alone"][words.names]
            rows["is_ordinary"][words.names[words.is_ordinary & is_alone]] = True
            rows["is_unknown"][words.names[(words.records["term"] == MISSING) & is_alone]] = True
            is_human = self._taxon == ANY_TAXON and HUMAN in self._index.dictionary.taxa
            candidates = find_candidates(self._engine, batch, self._types, HUMAN if is_human else self._taxon)
        if is_human and len(self._genes):
            self._keep_by_species(Readings(readings.texts, rows), words, candidates)
        else:
            self.keep(candidates, rows)

    def _keep_by_species(self, readings: Readings, words: Words, candidates: np.ndarray) -> None:
        """A gene is human, unless its name has a species word, or only another species has the name."""
        count, is_gene = len(readings.rows), self._index.dictionary.types["is_gene"][candidates["type"]]
        taxa = self._named_taxa(words)
        # "Murine" is part of many a human gene's full name.
        taxa[candidates["name"][is_gene & (candidates["way"] <= REORDERED)]] = HUMAN
        is_wrong = is_gene & ((taxa != ANY_TAXON) & (taxa != HUMAN))[candidates["name"]]
        self.keep(candidates[~is_wrong], readings.rows)
        is_human = np.bincount(candidates["name"][is_gene & is_listed(candidates)], minlength=count) > 0
        is_left = (taxa != HUMAN) & ((taxa != ANY_TAXON) | (~is_human & self.is_open[readings.rows["name"]]))
        is_left &= (taxa != ANY_TAXON) | (readings.rows["respelled"] == 0)
        for taxon in sorted(set(taxa[is_left].tolist())):
            own = readings.take(np.flatnonzero(is_left & (taxa == taxon)))
            own.rows["is_of_any_species"] = taxon == ANY_TAXON
            with self._engine.reader.read(own.texts) as batch:
                genes = find_candidates(self._engine, batch, self._genes, taxon)
            self.keep(genes[is_listed(genes)] if taxon == ANY_TAXON else genes, own.rows)

    def _named_taxa(self, words: Words) -> np.ndarray:
        """By reading: the species that it names, NO_TAXON if the model lacks that, or else ANY_TAXON."""
        assert isinstance(self._engine, Engine)
        groups, known = self._engine.grounds.rules.words.species, self._index.dictionary.taxa[1:].tolist()
        of_group = [
            each.taxon if each.taxon in known else ANY_TAXON if each.is_bystander else NO_TAXON
            for each in groups
        ]
        named = np.flatnonzero(words.records["cue"] >= FIRST_SPECIES)
        taxa = np.full(len(words.starts) - 1, ANY_TAXON)
        taxa[words.names[named]] = np.array(of_group, np.int64)[words.records["cue"][named] - FIRST_SPECIES]
        return taxa

    def respell(self, readings: Readings) -> Readings:
        with self._engine.reader.read(readings.texts) as batch:
            return self._respell(readings, list_words(self._engine.text_of(batch), self._index))

    def _respell(self, readings: Readings, words: Words) -> Readings:
        suspects = find_suspects(words, self._index, self._types)
        if not (len(suspects) and len(self._types)):
            return readings.take(suspects[:0])
        spellers = _SPELLERS.setdefault(self._engine, {})
        for entity_type in set(self._types.tolist()) - spellers.keys():
            spellers[entity_type] = build_speller(self._index, entity_type)
        return respell(readings, words, suspects, [spellers[each] for each in self._types])

    def find_parts(self, readings: Readings) -> Readings:
        with self._engine.reader.read(readings.texts) as batch:
            text = self._engine.text_of(batch)
            return list_parts(readings, text, list_words(text, self._index), self._index, self._types)
