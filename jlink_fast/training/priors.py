"""Counting what the training documents say, and taking one document out of those counts."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.building import build_empty_index
from jlink_fast.lexicon.concepts import Vocabularies, describe_types, list_concepts
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.index import Index
from jlink_fast.rules import Rules
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.text.language import build_language
from jlink_fast.text.tokenise import word_tokens
from jlink_fast.training.gold import GoldDocument
from jlink_fast.training.ledger import Ledger
from jlink_fast.training.observing import gold_batches, observe_annotations, observe_names, observe_words
from jlink_fast.training.silence import free_silent_spans

_NO_COUNTS = counted.COUNTS.empty_table()


class Priors:
    """A document counts once, by its id, in however many corpora it is.

    `given` are counts from elsewhere, which no document is taken out of. `guessed` is as for
    `free_silent_spans`.
    """

    def __init__(
        self,
        vocabularies: Vocabularies,
        kinds: Mapping[str, str],
        documents: Sequence[GoldDocument],
        rules: Rules,
        given: pa.Table = _NO_COUNTS,
        guessed: int = MISSING,
    ) -> None:
        types, concepts = list(vocabularies), list_concepts(vocabularies)
        is_gene = describe_types({name: kinds[name] for name in types})["is_gene"][
            concepts["type"].to_numpy()
        ]
        taxa = concepts["taxon_id"].fill_null(ANY_TAXON).to_numpy() * is_gene
        self._numbers = {
            doc_id: n for n, doc_id in enumerate(dict.fromkeys(each.doc_id for each in documents))
        }
        language = build_language(rules.words)
        batches = functools.partial(gold_batches, documents, self._numbers, taxa, language)

        ledger, words = Ledger(keeps_documents=True), Ledger()
        for batch in batches():
            observe_annotations(ledger, batch)
            words.add_words(counted.WORD_SEEN, batch.text, batch.ids, word_tokens(batch.text))
        # Which names a document holds depends on the dictionary, and so on the annotations.
        known = pa.concat_tables(
            [given, *(each.tabulate(types, concepts["concept_id"]) for each in (ledger, words))]
        )
        self.index, self._tallies = build_empty_index(vocabularies, kinds, known, rules, counts_all=True)
        counted.add_counts(self.index, self._tallies, types, known)
        if len({document.corpus for document in documents}) > 1:
            free_silent_spans(documents, batches(), self.index, guessed)
        for batch in batches():
            observe_words(ledger, batch, taxa)
            observe_names(ledger, batch, self.index)

        self.counts = pa.concat_tables([ledger.tabulate(types, concepts["concept_id"]), given])
        self._tallies[:] = 0
        counted.add_counts(self.index, self._tallies, types, self.counts)
        owners, facts = ledger.pairs()
        ends = np.searchsorted(owners, np.arange(1, len(self._numbers)))
        self._positions = np.split(counted.locate(self.index, ledger.facts())[facts], ends)

    @contextmanager
    def without(self, document: GoldDocument) -> Iterator[Index]:
        """The index as it would be had the document not been seen, which is how new text meets it."""
        positions = self._positions[self._numbers[document.doc_id]]
        positions = positions[positions != MISSING]
        self._tallies[positions] -= 1
        try:
            yield self.index
        finally:
            self._tallies[positions] += 1
