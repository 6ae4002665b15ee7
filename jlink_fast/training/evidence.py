"""All that is counted before any weight is learned: from the corpora, and from unlabelled text."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.building import build_index
from jlink_fast.lexicon.concepts import Vocabularies
from jlink_fast.rules import CELL_LINE, GENE, VARIANT, Rules
from jlink_fast.training.corpora import Corpus, align_corpora
from jlink_fast.training.gold import GoldDocument, Guidelines, align_corpus
from jlink_fast.training.priors import Priors
from jlink_fast.training.unlabelled import Unlabelled, count_usage, find_diseaseless, find_geneless

_GUESSED_WEIGHT = 1.4


def gather_evidence(
    concepts: Vocabularies,
    kinds: Mapping[str, str],
    corpora: Sequence[Corpus],
    unlabelled: Unlabelled,
    rules: Rules,
) -> tuple[list[GoldDocument], Priors]:
    """The documents to learn from, which may include unlabelled ones that are taken to name no gene."""
    types, documents = list(concepts), align_corpora(corpora, concepts, rules)
    given = counted.COUNTS.empty_table()
    if unlabelled.counted:
        first = Priors(concepts, kinds, documents, rules, given)
        usage = count_usage(unlabelled, first.index, types)
        index = build_index(concepts, kinds, pa.concat_tables([first.counts, usage]), rules)
        given = usage
        guessed = find_geneless(unlabelled.uncounted, index)
        absent = np.isin([kinds[name] for name in types], (GENE, CELL_LINE, VARIANT))
        guidelines = Guidelines(len(corpora), _GUESSED_WEIGHT, absent, np.zeros(len(types), np.bool_))
        documents += align_corpus(guessed, types, guidelines, [], index.language)
        guidelines = guidelines._replace(
            corpus=len(corpora) + 1, weight=1.0, types=np.array(types) == unlabelled.disease_type
        )
        documents += align_corpus(
            find_diseaseless(unlabelled, index, types), types, guidelines, [], index.language
        )
    return documents, Priors(concepts, kinds, documents, rules, given, guessed=len(corpora))
