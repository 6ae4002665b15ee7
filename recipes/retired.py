"""Current ids for the retired ones in a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument


def add_retired_ids(
    vocabulary: pa.Table, entity_type: str, documents: Iterable[AnnotatedDocument]
) -> pa.Table:
    """A retired MeSH id, or an OMIM id, stands for the one concept that its mentions most often name exactly.

    Most retired ones are supplementary records that became descriptors. The rest teach no link.
    """
    concepts = vocabulary.to_pydict()
    current = set(concepts["concept_id"])
    rows_of_name = defaultdict(set)
    for row, (name, synonyms) in enumerate(zip(concepts["name"], concepts["synonyms"], strict=True)):
        for each in (name, *synonyms):
            rows_of_name[each.lower()].add(row)
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for document in documents:
        for start, end, kind, ids in document.annotations:
            name = document.text[start:end]
            is_retired = len(ids) == 1 and ids[0] not in current
            if (
                kind == entity_type
                and is_retired
                and not name.isupper()
                and len(rows_of_name[name.lower()]) == 1
            ):
                votes[ids[0]].update(rows_of_name[name.lower()])
    for retired, rows in sorted(votes.items()):
        concepts["alternative_ids"][rows.most_common(1)[0][0]].append(retired)
    return pa.table(concepts, vocabulary.schema)
