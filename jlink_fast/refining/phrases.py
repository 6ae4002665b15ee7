"""Where the texts of a user's corrections stand in a batch, and the short forms that are defined for them."""

import functools

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.lexicon.counts import COUNTS
from jlink_fast.lexicon.matches import Findings, look_up
from jlink_fast.model.grounding import build_grounds
from jlink_fast.model.notes import WordNotes
from jlink_fast.rules import PLAIN, Rules
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import helper, int64, kernel, record
from jlink_fast.text.abbreviations import may_be_a_word
from jlink_fast.text.batch import Batch
from jlink_fast.text.keys import name_key, read_run
from jlink_fast.text.tokenise import Text, is_inside_a_word

# A place that is not whole, such as "IL6" in "IL6R", counts only if a mention is there already.
PLACE = record(first=np.int32, last=np.int32, phrase=np.int32, is_whole=np.bool_)


class Phrases:
    """A small index, in which each text is the name of a concept with that text's number."""

    def __init__(self, texts: pa.Array, rules: Rules) -> None:
        lists = {
            field.name: pa.repeat(pa.scalar([], field.type), len(texts))
            for field in schema.VOCABULARY
            if pa.types.is_list(field.type)
        }
        given = pa.table({"concept_id": texts, "name": texts, **lists})
        vocabulary = pa.concat_tables([schema.VOCABULARY.empty_table(), given], promote_options="default")
        grounds = build_grounds({"phrase": vocabulary}, {"phrase": PLAIN}, COUNTS.empty_table(), rules)
        self.index, self._start_notes = grounds.lexicon, functools.partial(WordNotes, grounds, None)
        dictionary = self.index.dictionary
        self._of_names = dictionary.entries["concept"][dictionary.name_starts[:-1]]

    def find(self, batch: Batch) -> np.ndarray:
        """The PLACE records, in order of first token and then of last."""
        text = batch.memory.of(self._start_notes).noted(batch.text)
        findings = look_up(text, self.index.dictionary, batch.definitions)
        places = np.empty(len(findings.matches), PLACE)
        return places[: _list_places(text, findings, self._of_names, places)]


@kernel
def _list_places(text: Text, findings: Findings, phrases: np.ndarray, places: np.ndarray) -> int:
    """`phrases` is by name. A short form that is no phrase itself stands for the phrase that defines it."""
    count = 0
    for match in findings.matches:
        name, is_whole = int64(match.name), not is_inside_a_word(text, int64(match.first), int64(match.last))
        if name == MISSING:
            name = _long_form(findings, int64(match.definition))
            is_whole &= not may_be_a_word(text, findings.definitions[match.definition], match)
        if name != MISSING:
            place, count = places[count], count + 1
            place.first, place.last, place.phrase, place.is_whole = (
                match.first,
                match.last,
                phrases[name],
                is_whole,
            )
    return count


@helper
def _long_form(findings: Findings, number: int) -> int:
    definition = findings.definitions[number]
    if definition.long_match == MISSING:
        return MISSING
    long_form = findings.matches[definition.long_match]
    return int64(long_form.name) if long_form.first <= definition.long_first else MISSING


@kernel
def key_spans(text: Text, firsts: np.ndarray, lasts: np.ndarray, keys: np.ndarray) -> None:
    """Writes the key that each run of tokens has as a name."""
    for number in range(len(keys)):
        keys[number] = name_key(read_run(text, firsts[number], lasts[number]))
