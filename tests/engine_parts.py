"""The engine's inner stages, run on strings."""

import re

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.kinds.name_table import NameTable
from jlink_fast.lattice.options import NO_CONCEPT, WAY_NAMES
from jlink_fast.lexicon.building import build_index
from jlink_fast.lexicon.counts import COUNTS
from jlink_fast.lexicon.dictionary import look_up_words
from jlink_fast.lexicon.matches import look_up
from jlink_fast.model.engine import Engine
from jlink_fast.model.grounding import build_lattice
from jlink_fast.model.unpruned import even_proposals
from jlink_fast.rules import PLAIN
from jlink_fast.runtime.strings import string_buffers
from jlink_fast.text.language import build_language
from jlink_fast.text.tokenise import EDGE, tokenise
from jlink_fast.text.words import empty_word_table
from jlink_fast.training.settings import RULES

LANGUAGE = build_language(RULES.words)


def buffers(texts):
    return string_buffers(pa.array(texts, pa.string()))


def tokenised(texts, index=None, capacity=4096):
    text, _ = tokenise(*buffers(texts), LANGUAGE, empty_word_table(capacity))
    if index:
        look_up_words(text, 0, index.dictionary, index.terms)
    return text


def tokens_of(text, document):
    return range(text.starts[document], text.starts[document + 1] - EDGE)


def quote(texts, text, first, last):
    return "".join(texts).encode()[text.tokens["start"][first] : text.tokens["end"][last]].decode()


def index_of(**types):
    """Each type is a list of concepts, and each concept a list of names."""

    def vocabulary(name, concepts):
        empty = {field: [] for field in ("alternative_ids", "parent_ids", "tree_numbers")}
        rows = [
            {"concept_id": f"{name}:{number}", "name": names[0], "synonyms": names[1:], **empty}
            for number, names in enumerate(concepts)
        ]
        return pa.Table.from_pylist(rows, schema.VOCABULARY)

    vocabularies = {name: vocabulary(name, concepts) for name, concepts in types.items()}
    return build_index(vocabularies, dict.fromkeys(types, PLAIN), COUNTS.empty_table(), RULES)


def engine_of(annotator):
    return annotator._parts[0].engine


def read(engine, texts):
    with engine.reader.read(pa.array(texts, pa.string())) as batch:
        return batch


def solved(engine, texts, confidence=1.0):
    """With less confidence in its words, the proposer lets rival spans into the lattice."""
    if confidence != 1:
        rules = engine.grounds.rules._replace(
            scope=RULES.scope,
            thresholds=engine.grounds.rules.thresholds._replace(min_span_score=-4.5, name_discount=0.15),
        )
        engine = Engine(engine.grounds._replace(rules=rules), engine.parameters)
    batch = read(engine, texts)
    text = engine.text_of(batch)
    rows = engine.notes(batch).rows[: len(text.words)]
    rows[:] = rows * confidence
    return text, engine.solve(batch, names=NameTable())


def lattice_of(annotator, texts, name, entity_type):
    """The tokens, and the lattice that grows from proposing each occurrence of the name as the type."""
    engine = engine_of(annotator)
    text = tokenised(texts, engine.index)
    words = [token for number in range(len(texts)) for token in tokens_of(text, number)]
    starting, ending = ({text.tokens[edge][token]: token for token in words} for edge in ("start", "end"))
    places = list(re.finditer(re.escape(name.encode()), "".join(texts).encode()))
    firsts, lasts = np.array([(starting[each.start()], ending[each.end()]) for each in places]).T
    findings = look_up(text, engine.index.dictionary)
    types = np.array([annotator.info()["types"].index(entity_type)])
    return text, build_lattice(text, engine.grounds, findings, even_proposals(findings, firsts, lasts, types))


def candidates_of(annotator, name, entity_type):
    """Each option of a span that is the whole text: its way, and the preferred names of its concepts."""
    lattice = lattice_of(annotator, [name], name, entity_type)[1]
    names = engine_of(annotator).index.concepts["name"]

    def concepts(option):
        own = [option["concept"]] if option["bundle"] < 0 else lattice.bundles[option["bundle"]]
        return {names[concept].as_py() for concept in own if concept != NO_CONCEPT}

    return [(WAY_NAMES[option["way"]], concepts(option)) for option in lattice.options]


def spans_after_lists(annotator, document, name, entity_type):
    text, lattice = lattice_of(annotator, [document], name, entity_type)
    return [quote([document], text, span["first"], span["last"]) for span in lattice.spans]
