"""Adding to the links of names what the dictionary cannot give: variants, and a user's corrections."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.formats.documents.in_memory import slices_of
from jlink_fast.kinds.variants.finding import find_variants
from jlink_fast.kinds.variants.naming import name_variants
from jlink_fast.lexicon.matches import look_up
from jlink_fast.linking.identifiers import read_ids
from jlink_fast.refining.corrections import Corrector
from jlink_fast.results import Part, variant_names, with_columns
from jlink_fast.runtime.arrays import is_new
from jlink_fast.runtime.hashing import MISSING

_PRECEDENCE = "precedence"


def with_variants(links: pa.Table, part: Part, names: pa.RecordBatch, entity_type: str, top: int) -> pa.Table:
    """A variant comes first if it is the whole name, and no concept has that name ("T47D")."""
    found = (_read_variants(part, names["text"][first:end], first) for first, end in slices_of(names))
    if not (slices := [each for each in found if each]):
        return links
    variants = pa.concat_tables(slices)
    best_scores = np.zeros(len(names), np.float32)
    np.maximum.at(best_scores, links["position"].to_numpy(), links["score"].fill_null(0).to_numpy())
    is_sure, ids = np.array(variants["is_sure"]), variants["concept_id"]
    columns = {
        "position": variants["position"],
        "rank": np.ones(len(ids), np.int32),
        "type": pa.repeat(entity_type, len(ids)),
        "concept_id": ids,
        "concept_name": variant_names(ids),
        "score": np.where(is_sure, np.float32(1), 1 - best_scores[variants["position"].to_numpy()]),
    }
    variants = pa.table(columns)
    return ranked([variants.filter(is_sure), links, variants.filter(~is_sure)], links.schema, names, top)


def _read_variants(part: Part, names: pa.Array, first_position: int) -> pa.Table | None:
    """The longest variant in each name that has one, as in "BRAF V600E"."""
    dictionary = part.engine.index.dictionary
    with part.engine.reader.read(names) as batch:
        text = part.engine.text_of(batch)
        found = find_variants(text.data, text)
        if not len(found):
            return None
        found = found[np.argsort(found["first"] - found["last"], kind="stable")]
        owners, longest = np.unique(
            np.searchsorted(text.starts, found["first"], "right") - 1, return_index=True
        )
        found = found[longest]
        ids = name_variants(text, found)
        words_before = np.append(0, np.cumsum(~text.words["is_gap"][text.tokens["word"]]))
        word_counts = words_before[found["last"] + 1] - words_before[found["first"]]
        is_whole = word_counts == np.diff(words_before[text.starts])[owners]
        known = look_up(text, dictionary).matches
    known = known[(known["name"] != MISSING) & (np.diff(dictionary.name_starts)[known["name"]] > 0)]
    is_named = np.isin(*(each["first"].astype(np.int64) << 32 | each["last"] for each in (found, known)))
    positions = (first_position + owners).astype(np.int32)
    variants = pa.table({"position": positions, "concept_id": ids, "is_sure": is_whole & ~is_named})
    # The UNII R16CO5Y76E holds no variant.
    is_in_id = read_ids(names).may_be_one[owners] & ~is_whole
    is_in_id &= ~np.array(pc.match_substring(names.take(owners), ":"), np.bool_)  # as in dbSNP:rs334
    return variants.filter(np.array(ids.is_valid(), np.bool_) & ~is_in_id)


def with_corrections(
    links: pa.Table, corrector: Corrector, names: pa.RecordBatch, types: Sequence[str], top: int
) -> pa.Table:
    """A corrected name has that one link. As in a text, nothing takes the place of a blocked one."""
    numbers, blocks = corrector.look_up(links)
    is_corrected = numbers != MISSING
    chosen = is_corrected & is_new(links["position"].to_numpy())
    corrected = corrector.linked(links.select(["position"]).filter(chosen), numbers[chosen])
    corrected = corrected.filter(pc.is_in(corrected["type"], pa.array(types, pa.string())))
    corrected = with_columns(corrected, {"rank": np.ones(len(corrected), np.int32)})
    is_replaced = np.isin(links["position"].to_numpy(), corrected["position"].to_numpy())
    return ranked([corrected, links.filter(~is_replaced & (blocks == MISSING))], links.schema, names, top)


def ranked(tables: Sequence[pa.Table], columns: pa.Schema, names: pa.RecordBatch, top: int) -> pa.Table:
    """Ranks each name's links anew, an earlier table's first. A name without any gets a row of nulls."""
    numbered = [with_columns(table, {_PRECEDENCE: np.full(len(table), n)}) for n, table in enumerate(tables)]
    links = pa.concat_tables([columns.empty_table(), *numbered], promote_options="default")
    order = ("position", _PRECEDENCE, "rank")
    links = links.filter(links["concept_id"].is_valid()).sort_by([(name, "ascending") for name in order])
    positions = links["position"].to_numpy()
    options = np.cumsum(is_new(*(links[name].to_numpy() for name in order)))
    ranks = 1 + options - np.maximum.accumulate(np.where(is_new(positions), options, 0))
    links = with_columns(links, {"rank": ranks.astype(np.int32)}).filter(ranks <= top)
    unlinked = pa.table({"position": np.setdiff1d(np.arange(len(names)), positions).astype(np.int32)})
    links = pa.concat_tables([links, unlinked], promote_options="default").sort_by("position")
    texts = names["text"].take(links["position"].combine_chunks())
    return with_columns(links, {"text": texts}).select(columns.names).cast(columns)
