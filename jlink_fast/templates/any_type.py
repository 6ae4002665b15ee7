"""What makes a vocabulary's name a mention, whatever its type. The weights are shared by all types."""

import numpy as np

from jlink_fast.lexicon.dictionary import SEEN, Terms
from jlink_fast.lexicon.levels import magnitude
from jlink_fast.runtime.jit import kernel
from jlink_fast.templates.features import Sink, close, emit
from jlink_fast.templates.template import NUMBER, Template
from jlink_fast.text.keys import is_acronym, read_run
from jlink_fast.text.tokenise import Text, is_empty_gap

TEMPLATE = Template("any_type", 1)
SOURCE = TEMPLATE.feature("source, acronym", NUMBER, NUMBER)
SIZE = TEMPLATE.feature("letters, acronym, phrase", NUMBER, NUMBER, NUMBER)
NESTING = TEMPLATE.feature("inside a longer name")
SHORT_FORM = TEMPLATE.feature("short form", NUMBER)
COMMON = TEMPLATE.feature("documents with its rarest word, phrase", NUMBER, NUMBER)
STOP_WORD = TEMPLATE.feature("stop word at an end")
GLUED = TEMPLATE.feature("joined on the left, on the right", NUMBER, NUMBER)


@kernel
def describe_named(text: Text, terms: Terms, named: np.ndarray, sink: Sink) -> None:
    """Emits the features of each name that `list_named` found."""
    reach = 0
    for owner, found in enumerate(named):
        if owner and named[owner - 1].type != found.type:
            reach = 0
        is_extended = owner + 1 < len(named) and named[owner + 1].first == found.first
        if found.last <= reach or (is_extended and named[owner + 1].type == found.type):
            emit(sink, owner, NESTING)
        reach = max(reach, found.last)
        run, is_phrase = read_run(text, found.first, found.last), found.last > found.first
        emit(sink, owner, SOURCE, found.grade, is_acronym(run))
        emit(sink, owner, SIZE, min(run.letters, 6), is_acronym(run), is_phrase)
        emit(sink, owner, SHORT_FORM, found.short_form)
        rarest = 1 << 30
        for token in range(found.first, found.last + 1):
            word = text.words[text.tokens[token].word]
            if not word.is_gap:
                rarest = min(rarest, terms.counts[word.counted, found.type, SEEN])
            if word.is_stop and (token == found.first or token == found.last):
                emit(sink, owner, STOP_WORD)
        emit(sink, owner, COMMON, min(magnitude(rarest) // 2, 4), is_phrase)
        emit(sink, owner, GLUED, is_empty_gap(text, found.first - 1), is_empty_gap(text, found.last + 1))
        close(sink, owner)
