"""Integer ids for the features that training meets, and the readable keys that they are stored under."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.lexicon.index import Index
from jlink_fast.model.weights import keys_of_operands, takes_number
from jlink_fast.runtime.arrays import group_starts
from jlink_fast.runtime.hashing import KeyNumbers, build_table, find_all, phrase_keys
from jlink_fast.runtime.strings import slice_strings
from jlink_fast.templates import FAMILIES
from jlink_fast.templates.features import MAX_OPERANDS, gather
from jlink_fast.text.tokenise import Text
from jlink_fast.training.adagrad import FeatureLists


class FeatureNumbering:
    """`first_families` have no operands, and take the first ids."""

    def __init__(self, first_families: Sequence[np.uint64] = ()) -> None:
        self._features, self._texts = KeyNumbers(), KeyNumbers()
        self._operands = [np.zeros((len(first_families), 1 + MAX_OPERANDS), np.uint64)]
        self._operands[0][:, 0] = first_families
        self._features.add(keys_of_operands(self._operands[0]))
        self._spellings: list[bytes] = []

    def __len__(self) -> int:
        return len(self._features)

    def describe(
        self, template: Callable[..., None], owners: int, text: Text, *arguments: Any
    ) -> FeatureLists:
        """Each owner's feature ids."""
        sink = gather(template, 64 * owners, *arguments, readable=True)
        ids, first_seen = self._features.add(sink.features["key"])
        self._operands.append(sink.operands[first_seen])
        if len(first_seen):  # only a new feature can have a new text
            self._spellings += _spell_quotes(text, sink.quotes[self._texts.add(sink.quotes["key"])[1]])
        order = np.argsort(sink.features["owner"], kind="stable")
        return FeatureLists(group_starts(sink.features["owner"][order], owners), ids[order])

    def operands(self) -> np.ndarray:
        """[id, family and operands]"""
        return np.concatenate(self._operands)

    def tabulate(
        self, weights: np.ndarray, schema: pa.Schema, index: Index, types: Sequence[str]
    ) -> pa.Table:
        """A row for each feature and type with any weight."""
        weights = (
            weights.reshape(len(self), -1, len(types)).swapaxes(1, 2)
            if len(self)
            else weights.reshape(0, 0, 1)
        )
        ids, type_numbers = np.nonzero(weights.any(axis=2))
        operands = self.operands()[ids]
        families = find_all(build_table(np.array([family.key for family in FAMILIES])), operands[:, 0])
        arities = np.array([len(family.operands) for family in FAMILIES])[families]
        rows, places = np.nonzero(np.arange(MAX_OPERANDS) < arities[:, None])
        values, is_number = operands[rows, 1 + places], takes_number()[families[rows], places]
        glossary = pa.chunked_array(
            [pa.array(self._spellings, pa.large_string()), *_index_texts(index, types)], pa.large_string()
        )
        positions = find_all(build_table(phrase_keys(glossary)), values)
        texts = glossary.take(pa.array(positions, mask=is_number)).combine_chunks().cast(pa.string())
        spelled = pc.if_else(is_number, pa.array(values).cast(pa.string()), texts)
        columns = [
            pa.array([family.template for family in FAMILIES]).take(families),
            pa.array([family.version for family in FAMILIES], pa.int16()).take(families),
            pa.array([family.name for family in FAMILIES]).take(families),
            pa.ListArray.from_arrays(group_starts(rows, len(ids)), spelled),
            pa.array(types).take(type_numbers),
            *(weights[ids, type_numbers, column] for column in range(weights.shape[2])),
        ]
        # Sorted, to be read and to compress well.
        order = pa.table(
            {"family": families, "type": type_numbers, "operands": pc.binary_join(columns[3], " ")}
        )
        return pa.table(columns, schema).take(
            pc.sort_indices(order, [(n, "ascending") for n in order.column_names])
        )


def _spell_quotes(text: Text, quotes: np.ndarray) -> list[bytes]:
    spellings = text.spellings.tobytes()
    extents = text.words[["stem_start", "shape_start"]].tolist() if quotes["of_tokens"].any() else []
    words = text.tokens["word"].tolist()
    return [
        b" ".join(spellings[slice(*extents[word])] for word in words[start:end])
        if of_tokens
        else spellings[start:end]
        for _, start, end, of_tokens in quotes.tolist()
    ]


def _index_texts(index: Index, types: Sequence[str]) -> list[pa.Array]:
    """The texts that templates take from the index, and not from a document."""
    retrieval = index.retrieval
    stems = slice_strings(retrieval.stems, retrieval.stem_starts[:-1], retrieval.stem_starts[1:])
    columns = index.concepts["concept_id"].combine_chunks(), index.branches
    return [stems, *(each.cast(pa.large_string()) for each in (pa.array(types), *columns))]
