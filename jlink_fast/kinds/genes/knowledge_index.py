"""Background knowledge of genes as the arrays that kernels read."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.kinds.genes import knowledge as layout
from jlink_fast.kinds.genes.knowledge import CLUE_KINDS, Knowledge
from jlink_fast.lexicon.names import clean_names
from jlink_fast.runtime.arrays import distinct_pairs, group_starts, records
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.text.language import Language

_LOCATION = r"^(?P<chromosome>\d\d?|X|Y)(?P<arm>[pq]?)(?P<band>\d{0,2})(?:\.\d+)?(?:-[pq]?(?P<end>\d\d))?"
_UNPLACED = -2  # what no number in a text reads as


def build_knowledge(
    concepts: pa.Table,
    knowledge: pa.Table,
    language: Language,
    word_concepts: np.ndarray,
    word_keys: np.ndarray,
    genes: np.ndarray,
) -> Knowledge:
    """`word_concepts` and `word_keys` pair each gene with the telling stems of its own names."""
    first, end = (int(genes[0]), int(genes[-1]) + 1) if len(genes) else (0, 0)
    concepts, word_concepts = concepts[first:end], word_concepts - first
    owners = _concept_numbers(concepts, knowledge["concept_id"])
    kinds = pc.index_in(knowledge["kind"], pa.array(["go", "tissue"])).fill_null(MISSING).to_numpy()
    is_clue = (kinds != MISSING) & (owners != MISSING)
    phrases = knowledge["value"].filter(is_clue).combine_chunks().dictionary_encode()
    names = clean_names(phrases.dictionary, language)
    phrase_of_row = phrases.indices.to_numpy()
    has_words = np.diff(names.word_starts)[phrase_of_row] > 0
    single_keys, word_clues = np.unique(word_keys, return_inverse=True)
    lists = owners[is_clue] * CLUE_KINDS + np.array([layout.GO, layout.TISSUE])[kinds[is_clue]]
    lists, clues = distinct_pairs(
        np.concatenate([lists[has_words], word_concepts * CLUE_KINDS + layout.NAME_WORD]),
        np.concatenate([phrase_of_row[has_words], word_clues + len(phrases.dictionary)]),
    )

    partners = _concept_numbers(concepts, knowledge["value"])
    is_pair = pc.equal(knowledge["kind"], "partner").to_numpy() & (owners != MISSING) & (partners != MISSING)
    one, other = owners[is_pair & (owners != partners)], partners[is_pair & (owners != partners)]
    paired, partners = distinct_pairs(np.concatenate([one, other]), np.concatenate([other, one]))
    single_ends = len(names.words) + 1 + np.arange(len(single_keys))
    stem_starts = np.concatenate([names.word_starts, single_ends]).astype(np.int32)
    stem_keys = np.concatenate([names.stem_keys[names.words], single_keys])
    return Knowledge(
        first_gene=first,
        locations=_locations(concepts["location"]),
        clue_starts=group_starts(lists, (len(concepts) + 1) * CLUE_KINDS),
        clues=clues,
        hints=_hints(stem_starts, stem_keys, clues),
        stem_starts=stem_starts,
        stem_keys=stem_keys,
        partner_starts=group_starts(paired, len(concepts) + 1),
        partners=partners + np.int32(first),
    )


def _hints(stem_starts: np.ndarray, stem_keys: np.ndarray, clues: np.ndarray) -> np.ndarray:
    _, stems, uses = np.unique(stem_keys, return_inverse=True, return_counts=True)
    owners = np.repeat(np.arange(len(stem_starts) - 1), np.diff(stem_starts))
    rarest = np.lexsort((uses[stems], owners))[stem_starts[clues]]
    return (stem_keys[rarest] % layout.HINTS).astype(np.uint16)


def _concept_numbers(concepts: pa.Table, ids: pa.ChunkedArray) -> np.ndarray:
    return pc.index_in(ids, concepts["concept_id"]).fill_null(MISSING).to_numpy().astype(np.int64)


def _locations(spelled: pa.ChunkedArray) -> np.ndarray:
    encoded = (
        pa.chunked_array([*spelled.fill_null("").chunks, [""]], spelled.type)
        .combine_chunks()
        .dictionary_encode()
    )
    rows = [_location(parts) for parts in pc.extract_regex(encoded.dictionary, _LOCATION).to_pylist()]
    columns = np.array(rows, np.int16).reshape(-1, 4)[encoded.indices.to_numpy()].T
    fields = dict(zip(("chromosome", "arm", "first_band", "last_band"), columns, strict=True))
    return records(layout.GENE_LOCATION, **fields)


def _location(parts: dict[str, str] | None) -> tuple[int, int, int, int]:
    if parts is None:
        return _UNPLACED, 0, 0, 0
    sex_chromosomes = {"X": layout.X_CHROMOSOME, "Y": layout.Y_CHROMOSOME}
    chromosome = sex_chromosomes.get(parts["chromosome"]) or int(parts["chromosome"])
    first, last = sorted(int(band or 0) for band in (parts["band"], parts["end"] or parts["band"]))
    return chromosome, ord(parts["arm"] or "\0"), first, last
