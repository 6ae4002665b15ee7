"""One meaning of "chemical" and "disease" across the corpora.

A chemical is any named substance: elements, ions, amino acids, formulae, antibody drugs and classes too. A
mention is the vocabulary's longest name there.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.lexicon.building import build_index
from jlink_fast.lexicon.concepts import list_names
from jlink_fast.lexicon.counts import COUNTS
from jlink_fast.lexicon.index import Index
from jlink_fast.rules import PLAIN
from jlink_fast.text.pasted import given_positions
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.ledger import batches_of_data, documents_at
from jlink_fast.training.observing import known_matches
from jlink_fast.training.settings import RULES

# MeSH's trees of substances that no guideline of ours doubts. Left to the corpora are macromolecules (D05),
# enzymes and other proteins, DNA and RNA, mixtures (D20 on), and roles such as "antioxidants" (D27).
_SUBSTANCES = ("D01", "D02", "D03", "D04", "D06", "D08.211", "D09", "D10", "D12.125", "D13")
_ANTIBODY_DRUGS = "D12.776.124.486.485.114.224."
_DOUBTFUL = ("D05", "D08.8", "D12.644", "D12.776", "D13.444")
# Classes of drugs, by their mechanism and by their use. In the singular, most of these are adjectives.
_DRUG_CLASSES = ("D27.505.519.", "D27.505.954.", "D27.505.696.")
_MIN_LETTERS, _MANY_DOCUMENTS = 5, 30


def with_our_guidelines(
    corpora: Sequence[Corpus], vocabularies: Mapping[str, pa.Table], english: Collection[str]
) -> list[Corpus]:
    """Widens mentions to the longest name, and adds the substances that a corpus leaves out.

    `vocabularies` are those of Disease and Chemical. A name that is an English word ("lead") is
    left to the corpora.
    """
    index = build_index(vocabularies, dict.fromkeys(vocabularies, PLAIN), COUNTS.empty_table(), RULES)
    substances = list_substances(vocabularies["Chemical"])
    trees = zip(
        *vocabularies["Chemical"].select(["concept_id", "tree_numbers"]).to_pydict().values(), strict=True
    )
    classes = {concept for concept, own in trees if any(tree.startswith(_DRUG_CLASSES) for tree in own)}
    spelled = {_spaced(name) for name in list_names(vocabularies)["text"].to_pylist()}
    result = []
    for corpus in corpora:
        types = [name for name in vocabularies if name in (corpus.types or ())]
        has_ids = any(own.concept_ids for each in corpus.documents for own in each.annotations)
        names = _find_names(corpus.documents, index, list(vocabularies), spelled) if types else {}
        # A name that the leading corpus leaves out again and again is mostly no mention there.
        doubted = {*english, *(_often_left_out(corpus.documents, names) if corpus is corpora[0] else ())}
        documents = [
            _completed(
                document,
                [own for own in names.get(number, ()) if own.type in types],
                substances,
                classes,
                doubted,
                has_ids,
            )
            for number, document in enumerate(corpus.documents)
        ]
        result.append(corpus._replace(documents=documents))
    return result


def list_substances(chemicals: pa.Table) -> set[str]:
    rows = chemicals.select(["concept_id", "tree_numbers", "parent_ids"]).to_pylist()
    trees = {row["concept_id"]: row["tree_numbers"] for row in rows if row["concept_id"].startswith("MESH:D")}

    def is_substance(row: dict[str, Any]) -> bool:
        own = trees.get(row["concept_id"]) or [
            f"{tree}." for parent in row["parent_ids"] for tree in trees.get(parent, ())
        ]
        if any(tree.startswith(_ANTIBODY_DRUGS) for tree in own):
            return True
        return any(tree.startswith(_SUBSTANCES) for tree in own) and not any(
            tree.startswith(_DOUBTFUL) for tree in own
        )

    return {row["concept_id"] for row in rows if is_substance(row)}


def _find_names(
    documents: Sequence[AnnotatedDocument], index: Index, types: list[str], spelled: set[str]
) -> dict[int, list[Annotation]]:
    """By document, the longest first. They must be parted into words as the vocabulary has them: "but in" is
    no butin.
    """
    found, ids = defaultdict(list), index.concepts["concept_id"].to_pylist()
    data = [np.frombuffer(document.text.encode(), np.uint8) for document in documents]
    for first, text in batches_of_data(data, index.language):
        matches, kinds = known_matches(text, index)
        numbers = documents_at(text, matches["first"])
        offsets = np.cumsum([0, *map(len, data[first : first + len(text.starts) - 1])])[numbers]
        starts = given_positions(text.edits, text.tokens["start"][matches["first"]], False) - offsets
        ends = given_positions(text.edits, text.tokens["end"][matches["last"]], True) - offsets
        for number, start, end, kind, name in zip(
            first + numbers, starts, ends, kinds, matches["name"], strict=True
        ):
            start, end = (len(data[number][:place].tobytes().decode()) for place in (start, end))
            entries = index.dictionary.entries[slice(*index.dictionary.name_starts[name : name + 2])]
            concepts = tuple(ids[each] for each in entries["concept"][entries["type"] == kind])
            if _spaced(documents[number].text[start:end]) in spelled:
                found[number].append(Annotation(start, end, types[kind], concepts))
    return {
        number: sorted(own, key=lambda each: each.start_char - each.end_char) for number, own in found.items()
    }


def _spaced(name: str) -> str:
    return name.lower().replace("-", " ").removesuffix("s")


def _often_left_out(documents: Sequence[AnnotatedDocument], names: dict[int, list[Annotation]]) -> list[str]:
    """As "nucleotide" is, in "single nucleotide polymorphism"."""
    left_out = Counter[str]()
    for number, own in names.items():
        text, mentions = documents[number].text, documents[number].annotations
        starts = {each.start_char for each in mentions}
        left_out.update({text[start:end].lower() for start, end, *_ in own if start not in starts})
    return [name for name, count in left_out.items() if count >= _MANY_DOCUMENTS]


def _completed(
    document: AnnotatedDocument,
    names: list[Annotation],
    substances: set[str],
    classes: set[str],
    doubted: Collection[str],
    has_ids: bool,
) -> AnnotatedDocument:
    mentions = list(document.annotations)
    for name in names:
        start, end, kind, concepts = name
        written = document.text[start:end]
        touched = [each for each in mentions if each.start_char < end and each.end_char > start]
        if not all(
            start <= each.start_char and each.end_char <= end and each[:2] != name[:2] for each in touched
        ):
            continue
        is_substance = kind == "Chemical" and substances.issuperset(concepts)
        if touched:
            is_wanted = " " in written and (
                kind == "Disease" or (is_substance and all(each.type == kind for each in touched))
            )
        else:
            is_word = (
                written.lower() in doubted
                or written.isupper()
                or sum(map(str.isalpha, written)) < _MIN_LETTERS
            )
            is_wanted = (is_substance and not is_word) or (
                classes.issuperset(concepts) and written.endswith("s")
            )
        if is_wanted and (len(concepts) == 1 or not has_ids):
            mentions = [each for each in mentions if each not in touched]
            mentions.append(name if has_ids else name._replace(concept_ids=()))
    return document._replace(annotations=tuple(mentions))
