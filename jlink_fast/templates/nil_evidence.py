"""NIL evidence: that a gene mention is a family, a complex or a domain, and so suitable for no id.

The features belong to the option of no concept, so filtering is decided together with the link. A word's
suffix and shape stand in for its part of speech, and the blacklist is what the corpus leaves unlinked.
"""

from jlink_fast.lattice.options import SWAPPED
from jlink_fast.lexicon.dictionary import FAMILY, name_row
from jlink_fast.lexicon.levels import unsuitable_level
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Key, Record, helper, int64, subroutine
from jlink_fast.templates.features import Sink, emit, quote_spelling, quote_tokens
from jlink_fast.templates.scene import Scene, first_concept
from jlink_fast.templates.template import NUMBER, TEXT, Template
from jlink_fast.text.language import COLLECTIVE, FIRST_SPECIES

TEMPLATE = Template("nil_evidence", 1)
NAME = TEMPLATE.feature("name", TEXT)
FIRST_WORD = TEMPLATE.feature("first word", TEXT)
LAST_WORD = TEMPLATE.feature("last word", TEXT)
WORD_BEFORE = TEMPLATE.feature("word before, distance", TEXT, NUMBER)
WORD_AFTER = TEMPLATE.feature("word after, distance", TEXT, NUMBER)
PLURAL_AFTER = TEMPLATE.feature("a plural follows")
COLLECTIVE_AFTER = TEMPLATE.feature("a word for a group or a part follows, distance", NUMBER)
SPECIES_TERM = TEMPLATE.feature("species term")
FORM = TEMPLATE.feature("all capitals, plural, ends in a code", NUMBER, NUMBER, NUMBER)
SHAPES = TEMPLATE.feature("first shape, last shape", TEXT, TEXT)
SUFFIX = TEMPLATE.feature("suffix", TEXT)
BLACKLISTED = TEMPLATE.feature("name's share without a concept", NUMBER)
LISTED_FAMILY = TEMPLATE.feature("a listed family: source as a gene's name", NUMBER)
BLACKLISTED_WORD = TEMPLATE.feature("word's share without a concept, last, alone", NUMBER, NUMBER, NUMBER)
MORE_SPECIFIC = TEMPLATE.feature("a more specific mention nearby")
MEMBERS = TEMPLATE.feature("members, ends in a code", NUMBER, NUMBER)
BEST = TEMPLATE.feature("first candidate's way and source, ends in a code", NUMBER, NUMBER, NUMBER)
CANDIDATES = TEMPLATE.feature("first candidate's way and rivals, long", NUMBER, NUMBER, NUMBER)
LONG_FORM = TEMPLATE.feature("long form: last word", TEXT)
LONG_FORM_KIND = TEMPLATE.feature("long form: plural, last word's share without a concept", NUMBER, NUMBER)


@helper
def _shape(sink: Sink, scene: Scene, word: Record) -> Key:
    return quote_spelling(sink, scene.text, int64(word.shape_start), int64(word.shape_end))


@helper
def _word_level(scene: Scene, word: Record, entity_type: int) -> int:
    return unsuitable_level(scene.terms.counts[word.counted, entity_type])


@subroutine
def describe_candidate(sink: Sink, owner: int, scene: Scene, span: Record, unlinked: Record) -> None:
    text, first, last, kind = scene.text, int64(span.first), int64(span.last), int64(span.type)
    first_word, last_word = text.words[text.tokens[first].word], text.words[text.tokens[last].word]
    emit(sink, owner, NAME, quote_tokens(sink, text, first, last))
    emit(sink, owner, FIRST_WORD, quote_tokens(sink, text, first, first))
    emit(sink, owner, LAST_WORD, quote_tokens(sink, text, last, last))
    emit(sink, owner, FORM, span.is_acronym, last_word.is_plural, last_word.is_code)
    emit(sink, owner, SHAPES, _shape(sink, scene, first_word), _shape(sink, scene, last_word))
    suffix = last_word.stem_start - 3
    if suffix > last_word.cleaned_start and text.spellings[suffix] < 0x80:
        emit(sink, owner, SUFFIX, quote_spelling(sink, text, int64(suffix), int64(last_word.stem_start)))
    counts = scene.dictionary.name_counts[name_row(scene.dictionary, int64(span.name)), kind]
    emit(sink, owner, BLACKLISTED, unsuitable_level(counts))
    if counts[FAMILY]:
        emit(sink, owner, LISTED_FAMILY, scene.dictionary.name_grades[span.name, kind])
    for token in range(first, last + 1):
        word = text.words[text.tokens[token].word]
        if not word.is_gap:
            emit(sink, owner, BLACKLISTED_WORD, _word_level(scene, word, kind), token == last, first == last)
    emit(sink, owner, MEMBERS, unlinked.members, last_word.is_code)
    best = first_concept(scene, unlinked)
    emit(sink, owner, BEST, min(best.way, SWAPPED), best.grade, last_word.is_code)
    emit(sink, owner, CANDIDATES, min(best.way, SWAPPED), min(best.rivals, 3), span.letters > 8)
    if span.long_form != MISSING:
        head = int64(scene.spans[span.long_form].last)
        word = text.words[text.tokens[head].word]
        emit(sink, owner, LONG_FORM, quote_tokens(sink, text, head, head))
        emit(sink, owner, LONG_FORM_KIND, word.is_plural, _word_level(scene, word, kind))


@helper
def describe_option(sink: Sink, owner: int, scene: Scene, span: Record, unlinked: Record) -> None:
    text, first, last = scene.text, int64(span.first), int64(span.last)
    for distance in range(1, 3):
        emit(sink, owner, WORD_BEFORE, quote_tokens(sink, text, first - distance, first - distance), distance)
        emit(sink, owner, WORD_AFTER, quote_tokens(sink, text, last + distance, last + distance), distance)
    if text.words[text.tokens[last + 1].word].is_plural:
        emit(sink, owner, PLURAL_AFTER)
    for token in range(last + 1, last + 3):
        if text.words[text.tokens[token].word].stem_lists & COLLECTIVE:
            emit(sink, owner, COLLECTIVE_AFTER, token - last)
    if text.words[text.tokens[first].word].cue >= FIRST_SPECIES or scene.gene_spans[unlinked.span].near:
        emit(sink, owner, SPECIES_TERM)
    if span.is_generic:
        emit(sink, owner, MORE_SPECIFIC)
