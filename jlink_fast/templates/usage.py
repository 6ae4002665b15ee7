"""Usage: what unlabelled PubMed says of a word, a name and a document.

The corpora are small and narrow. These counts tell an ordinary word from a symbol where no corpus has either.
"""

from jlink_fast.lattice.options import NAMESAKE, NO_CONCEPT
from jlink_fast.lattice.topic import MAX_TOPIC
from jlink_fast.lexicon.dictionary import (
    AMONG_HEADINGS,
    CLUSTER,
    DEFINED,
    DEFINED_AS,
    ENGLISH,
    HELD,
    IN_LOWER_CASE,
    INDEXED,
    WITH_GENES,
    Dictionary,
    Terms,
    name_of,
    name_row,
)
from jlink_fast.lexicon.levels import magnitude, share_level
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, int64, subroutine
from jlink_fast.templates.features import Sink, emit
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.template import NUMBER, TEXT, Template
from jlink_fast.text.tokenise import Text

CLUSTERS_IN_A_GROUP = 16  # clusters are numbered from 1, a group at a time

TEMPLATE = Template("usage", 1)
# For the proposer.
WORD_CASE = TEMPLATE.feature("word: documents, share in lower case, its case", NUMBER, NUMBER, NUMBER)
WORD_ENGLISH = TEMPLATE.feature("word: English, its case, documents", NUMBER, NUMBER, NUMBER)
WORD_GENES = TEMPLATE.feature("word: documents, share with genes, has a capital", NUMBER, NUMBER, NUMBER)
WORD_DEFINED = TEMPLATE.feature("word: type, definitions, share as the type", TEXT, NUMBER, NUMBER)
NAME_GENES = TEMPLATE.feature("name: type, documents, share with genes", TEXT, NUMBER, NUMBER)
NAME_HEADINGS = TEMPLATE.feature(
    "name: type, indexed documents, share with its heading", TEXT, NUMBER, NUMBER
)
NAME_DEFINED = TEMPLATE.feature("name: type, share defined as the type, defined here", TEXT, NUMBER, NUMBER)
NAME_ORDINARY = TEMPLATE.feature("name: type, source, ordinary words", TEXT, NUMBER, NUMBER)
WORD_CLUSTER = TEMPLATE.feature("word: cluster, acronym", NUMBER, NUMBER)
WORD_GROUP = TEMPLATE.feature("word: group of clusters, acronym", NUMBER, NUMBER)
# For the joint model.
CLINICAL = TEMPLATE.feature(
    "clinical topic is under, one ordinary word or an undefined acronym", NUMBER, NUMBER
)
TOPIC = TEMPLATE.feature("topic is under, name's source", NUMBER, NUMBER)
TOPIC_OF_SHORT = TEMPLATE.feature("topic is under, acronym, share annotated", NUMBER, NUMBER, NUMBER)
SPAN_USE = TEMPLATE.feature("span: documents, share with genes, source", NUMBER, NUMBER, NUMBER)
SPAN_DEFINED = TEMPLATE.feature("span: share defined as the type, defined here", NUMBER, NUMBER)
SPAN_HEADINGS = TEMPLATE.feature("span: indexed documents, share with its heading", NUMBER, NUMBER)
SPAN_ORDINARY = TEMPLATE.feature("span: source, ordinary words, seen in a corpus", NUMBER, NUMBER, NUMBER)
USUAL_MEANING = TEMPLATE.feature(
    "share defined as the concept, inherited, defined here", NUMBER, NUMBER, NUMBER
)
COMMON_NAME = TEMPLATE.feature("way, documents with the name, ordinary words", NUMBER, NUMBER, NUMBER)


@helper
def _frequency(documents: int) -> int:
    """0 for none, then 1 to 5 for under 4, 16, 64, 256 and the rest."""
    return min((magnitude(int64(documents)) + 1) // 2, 5)


@helper
def _fifths(part: int, whole: int) -> int:
    return min(5 * int64(part) // max(int64(whole), 1), 4)


@helper
def _definition_level(dictionary: Dictionary, row: int, entity_type: int) -> int:
    """The tens say how many documents define the short form, the units what share as an entity
    of the type.
    """
    defined = int64(dictionary.name_usage[row, DEFINED])
    share = share_level(int64(dictionary.name_counts[row, entity_type, DEFINED_AS]), defined)
    return 10 * min(_frequency(defined), 3) + share


@helper
def _heading_share(dictionary: Dictionary, row: int, entity_type: int) -> int:
    agreeing = int64(dictionary.name_counts[row, entity_type, AMONG_HEADINGS])
    return share_level(agreeing, int64(dictionary.name_usage[row, INDEXED]))


@helper
def _ordinariness(text: Text, first: int, last: int) -> int:
    """0 if the span has a technical word. Else 1 for one ordinary word, 2 if it is in capitals, 3 for one
    with a number after a space ("March 11"), and 4 for any other phrase."""
    for token in range(first, last + 1):
        word = text.words[text.tokens[token].word]
        if not (word.is_gap or word.letters == 0 or word.is_ordinary):
            return 0
    if first == last:
        return 1 + text.words[text.tokens[first].word].all_capitals
    if text.words[text.tokens[last].word].letters == 0:
        return 3 if last == first + 1 else 0
    return 4


@subroutine
def describe_word(
    sink: Sink, owner: int, text: Text, dictionary: Dictionary, terms: Terms, word: Record
) -> None:
    if word.letters == 0:
        return
    usage = terms.usage[word.counted]
    case = (
        0
        if not word.has_capital
        else 1
        if word.all_capitals
        else 2
        if word.shape_end - word.shape_start == 2 and text.spellings[word.shape_start] == ord("A")
        else 3
    )
    frequency = _frequency(usage[HELD])
    emit(sink, owner, WORD_CASE, frequency, _fifths(usage[IN_LOWER_CASE], usage[HELD]), case)
    emit(sink, owner, WORD_ENGLISH, usage[ENGLISH], case, min(frequency, 2))
    emit(
        sink, owner, WORD_GENES, min(frequency, 3), _fifths(usage[WITH_GENES], usage[HELD]), word.has_capital
    )
    if usage[CLUSTER]:
        emit(sink, owner, WORD_CLUSTER, usage[CLUSTER], word.all_capitals)
        emit(sink, owner, WORD_GROUP, (usage[CLUSTER] - 1) // CLUSTERS_IN_A_GROUP, word.all_capitals)
    row = name_row(dictionary, name_of(int64(word.node)))
    for entity_type in range(
        len(dictionary.types) if word.has_capital and dictionary.name_usage[row, DEFINED] else 0
    ):
        level = _definition_level(dictionary, row, entity_type)
        emit(sink, owner, WORD_DEFINED, dictionary.types[entity_type].key, level // 10, level % 10)


@helper
def describe_match(
    sink: Sink,
    owner: int,
    text: Text,
    dictionary: Dictionary,
    match: Record,
    entity_type: int,
    grade: int,
) -> None:
    row, type_key = name_row(dictionary, int64(match.name)), dictionary.types[entity_type].key
    usage = dictionary.name_usage[row]
    emit(
        sink,
        owner,
        NAME_GENES,
        type_key,
        min(_frequency(usage[HELD]), 4),
        _fifths(usage[WITH_GENES], usage[HELD]),
    )
    if usage[INDEXED]:
        emit(
            sink,
            owner,
            NAME_HEADINGS,
            type_key,
            min(_frequency(usage[INDEXED]), 3),
            _heading_share(dictionary, row, entity_type),
        )
    if usage[DEFINED]:
        emit(
            sink,
            owner,
            NAME_DEFINED,
            type_key,
            _definition_level(dictionary, row, entity_type),
            match.definition != MISSING,
        )
    emit(
        sink,
        owner,
        NAME_ORDINARY,
        type_key,
        grade,
        _ordinariness(text, int64(match.first), int64(match.last)),
    )


@helper
def describe_span(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    for bound in range(span.topic + 1, MAX_TOPIC - 1):
        emit(sink, owner, TOPIC, bound, span.level // 100)
        emit(sink, owner, TOPIC_OF_SHORT, bound, span.is_acronym, min(span.level % 10, 4) // 2)
    if span.clinical <= MAX_TOPIC // 2 and scene.dictionary.types[span.type].is_plain:
        is_word = span.words == 1 and scene.text.words[scene.text.tokens[span.first].word].is_ordinary
        doubt = 2 if span.is_acronym and not span.defined else is_word
        for bound in range(span.clinical + 1, MAX_TOPIC // 2 + 2):
            emit(sink, owner, CLINICAL, bound, doubt)


@helper
def describe_name(sink: Sink, owner: int, scene: Scene, span: Record) -> None:
    dictionary, kind, level = scene.dictionary, int64(span.type), span.level
    row = name_row(dictionary, int64(span.name))
    usage = dictionary.name_usage[row]
    emit(
        sink,
        owner,
        SPAN_USE,
        min(_frequency(usage[HELD]), 4),
        _fifths(usage[WITH_GENES], usage[HELD]),
        level // 100,
    )
    if usage[DEFINED]:
        emit(sink, owner, SPAN_DEFINED, _definition_level(dictionary, row, kind), span.defined)
    if usage[INDEXED]:
        emit(
            sink,
            owner,
            SPAN_HEADINGS,
            min(_frequency(usage[INDEXED]), 3),
            _heading_share(dictionary, row, kind),
        )
    ordinary = _ordinariness(scene.text, int64(span.first), int64(span.last))
    emit(sink, owner, SPAN_ORDINARY, level // 100, ordinary, level % 100 > 0)


@helper
def describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, candidate: Record) -> None:
    usage = scene.dictionary.name_usage[name_row(scene.dictionary, int64(span.name))]
    if usage[DEFINED] and candidate.concept != NO_CONCEPT:
        share = 10 * min(_frequency(usage[DEFINED]), 2) + share_level(
            int64(candidate.meant), int64(usage[DEFINED])
        )
        emit(sink, owner, USUAL_MEANING, share, candidate.is_inherited, span.defined)
    if candidate.way > NAMESAKE:
        ordinary = _ordinariness(scene.text, int64(span.first), int64(span.last))
        emit(sink, owner, COMMON_NAME, candidate.way, min(_frequency(usage[HELD]), 3), ordinary)
