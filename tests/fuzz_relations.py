"""Random cues, punctuation and overlapping mentions, for the kernels of relations and negation."""

from types import SimpleNamespace

import numpy as np
import pyarrow as pa

from jlink_fast.formats.documents.in_memory import documents_of
from jlink_fast.relations import cues, negation, pairs, templates
from jlink_fast.text.tokenise import EDGE

MARKS = ["(", ")", ",", ";", ".", "-", "-/-", "(-/-)", "/", "+", "),(", "\n\n", ". The", "😀", "Xx", "12"]


def check_relations(reader, rng):
    """Returns the number of features."""
    table, numbers = cues.default_cues(), np.random.default_rng(rng.randrange(1000))
    groups = table.group_by(["role", "form"], use_threads=False).aggregate([("phrase", "list")])[
        "phrase_list"
    ]
    choices, index = groups.to_pylist() + [MARKS] * 60, cues.index_cues(table)
    sizes = rng.choices([1, 2, 3, 5, 10, 60, 300], k=500)
    texts = [
        "".join(rng.choice(own) + rng.choice("   -") for own in rng.choices(choices, k=n)) for n in sizes
    ]
    with reader.read(documents_of(texts)) as batch:
        words = np.flatnonzero(~batch.text.words["is_gap"][batch.text.tokens["word"]])
        firsts = np.sort(numbers.choice(words, len(words) // 3))
        documents, count = np.searchsorted(batch.text.starts, firsts, "right") - 1, len(firsts)
        lasts = np.minimum(
            firsts + numbers.choice([0, 0, 2, 5], count), batch.text.starts[documents + 1] - EDGE - 1
        )
        ids, scores = numbers.integers(0, 9, count).astype(str), numbers.random(count)
        batch.mentions = pa.table(
            [documents, firsts, lasts, ids, scores], ["document_row", "first", "last", "concept_id", "score"]
        )
        assert any(negation.negation_columns(batch, index)["negated"].to_pylist())
        flat = SimpleNamespace(describe=lambda *_: None)
        analysis, _ = pairs.analyse(batch, numbers.integers(0, 5, count), scores > 0.1, index, flat)
    return sum(
        len(each.keys) for are_pairs in (True, False) for each in templates.observe(analysis, are_pairs)
    )
