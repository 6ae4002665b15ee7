"""The proposer's view of dictionary matches: the tokens that they cover, and the matches as spans."""

import numpy as np

from jlink_fast.lattice.propose import FIRST, INSIDE, LAST, ONLY
from jlink_fast.lexicon.dictionary import Dictionary, Terms, is_known_as, is_listed_in_case, prefetch_name
from jlink_fast.lexicon.levels import name_level, prior_level
from jlink_fast.lexicon.matches import Findings
from jlink_fast.runtime.hashing import MISSING, ZERO, empty_table, find_or_add, pair_key
from jlink_fast.runtime.instructions import LOOKAHEAD, prefetch
from jlink_fast.runtime.jit import Key, Record, helper, int64, kernel, record, subroutine
from jlink_fast.templates import usage, variant_form
from jlink_fast.templates.features import Sink, emit, quote_tokens
from jlink_fast.templates.template import NUMBER, TEXT, Template
from jlink_fast.text.keys import is_acronym, read_run, written_form
from jlink_fast.text.tokenise import Text, prefetch_token, prefetch_word

TEMPLATE = Template("known_name", 1)
COVERED = TEMPLATE.feature("place in the longest name, share annotated, type", NUMBER, NUMBER, TEXT)
LONG_FORM = TEMPLATE.feature("place in a long form", NUMBER)
MATCH = TEMPLATE.feature("type, name, acronym", TEXT, NUMBER, NUMBER)
MATCH_SIZE = TEMPLATE.feature("type, source, tokens", TEXT, NUMBER, NUMBER)
MATCH_FORM = TEMPLATE.feature("type, source, letters and capitals and final number", TEXT, NUMBER, NUMBER)
MATCH_NESTING = TEMPLATE.feature("type, source, inside another", TEXT, NUMBER, NUMBER)
CASE = TEMPLATE.feature("type, listed in its case, letters and capitals", TEXT, NUMBER, NUMBER)
BRANCH = TEMPLATE.feature("branch of its first concept", TEXT)
DEFINED = TEMPLATE.feature("short form: aligned, known", NUMBER, NUMBER)
LONG_FORM_NAME = TEMPLATE.feature("long form: type, name, extent", TEXT, NUMBER, NUMBER)
LONG_FORM_HEAD = TEMPLATE.feature("long form: last stem", TEXT)
LONG_FORM_PRIOR = TEMPLATE.feature("long form: type, last stem's prior, aligned", TEXT, NUMBER, NUMBER)

_SHORT_BYTES = 7

# A match among its neighbours. `nesting` is 1 if a longer one starts with it, plus 2 if an earlier one holds
# it.
PLACED = record(match=np.int32, nesting=np.int32)


def place_matches(text: Text, findings: Findings) -> tuple[np.ndarray, np.ndarray]:
    """One PLACED for each set of matches that have the same features, and which of those each match is."""
    count = len(findings.matches)
    placed, of_matches = np.empty(count, PLACED), np.empty(count, np.int32)
    return placed[
        : _place_matches(text, findings.matches, empty_table(count), placed, of_matches)
    ], of_matches


@kernel
def _place_matches(
    text: Text, matches: np.ndarray, known: np.ndarray, placed: np.ndarray, of_matches: np.ndarray
) -> int:
    """The key holds all that `describe_matches` reads of a match. Returns the number of distinct ones."""
    count = reach = 0
    for number, match in enumerate(matches):
        is_extended = (number + 1 < len(matches)) & (
            matches[min(number + 1, len(matches) - 1)].first == match.first
        )
        nesting, reach = 2 * (match.last <= reach) + is_extended, max(reach, match.last)
        is_short = text.tokens[match.last].end - text.tokens[match.first].start <= _SHORT_BYTES
        key = pair_key(
            np.uint64(match.definition + 1 << 32 | match.form << 3 | nesting << 1 | is_short),
            int64(text.tokens[match.first].word),
        )
        for token in range(match.first + 1, match.last + 1):
            key = pair_key(key, int64(text.tokens[token].word))
        of_matches[number] = find_or_add(known, pair_key(key, int64(match.name)), count)
        placed[count].match, placed[count].nesting = number, nesting
        count += of_matches[number] == count
    return count


@kernel
def describe_tokens(dictionary: Dictionary, findings: Findings, ends: np.ndarray, sink: Sink) -> None:
    """Each token's place in the leftmost longest name of each type, and in a definition's long form.

    `ends` has room for the last token that each type's names have covered.
    """
    matches, end_of_form = findings.matches, 0
    for definition in findings.definitions:
        if definition.long_first != MISSING:
            _describe_extent(
                sink, LONG_FORM, ZERO, int64(definition.long_first), int64(definition.long_last), int64(0)
            )
    for entity_type in range(len(ends)):
        ends[entity_type] = 0
    for number, match in enumerate(matches):
        first, last = int64(match.first), int64(match.last)
        prefetch_name(dictionary, int64(matches[min(number + LOOKAHEAD, len(matches) - 1)].name))
        if match.form and first > end_of_form and not _has_longer_form(matches, number):
            end_of_form = last
            _describe_extent(sink, variant_form.COVERED, ZERO, first, last, int64(match.form))
        for entity_type in range(len(ends)):
            is_free = is_known_as(dictionary, int64(match.name), entity_type) & (first > ends[entity_type])
            if is_free and not _is_extended(dictionary, matches, number, entity_type):
                level, ends[entity_type] = name_level(dictionary, int64(match.name), entity_type), last
                share = 5 if level % 100 == 0 else level % 10
                _describe_extent(sink, COVERED, dictionary.types[entity_type].key, first, last, share)


@helper
def _describe_extent(sink: Sink, family: Key, subject: Key, first: int, last: int, level: int) -> None:
    for token in range(first, last + 1):
        place = ONLY if first == last else FIRST if token == first else LAST if token == last else INSIDE
        emit(sink, token, family, place, level, subject)


@helper
def _has_longer_form(matches: np.ndarray, number: int) -> bool:
    for other in matches[number + 1 :]:
        if other.first != matches[number].first:
            break
        if other.form:
            return True
    return False


@helper
def _is_extended(dictionary: Dictionary, matches: np.ndarray, number: int, entity_type: int) -> bool:
    for other in matches[number + 1 :]:
        if other.first != matches[number].first:
            break
        if is_known_as(dictionary, int64(other.name), entity_type):
            return True
    return False


@kernel
def describe_matches(
    text: Text, dictionary: Dictionary, terms: Terms, findings: Findings, placed: np.ndarray, sink: Sink
) -> None:
    """Emits the features of each placed match as a whole span."""
    matches = findings.matches
    for number in range(len(placed)):
        match, nesting = matches[placed[number].match], placed[number].nesting
        _prefetch_match(text, dictionary, matches, placed, number)
        run = read_run(text, match.first, match.last)
        first, last = text.words[text.tokens[match.first].word], text.words[text.tokens[match.last].word]
        # Only short acronyms are ambiguous. "COVID-19" is as reliable as a word.
        acronym = (
            is_acronym(run) and text.tokens[match.last].end - text.tokens[match.first].start <= _SHORT_BYTES
        )
        form = 100 * min(run.letters, 6) + 10 * (first.has_capital + first.all_capitals) + (last.letters == 0)
        for entity_type in range(len(dictionary.types)):
            type_key = dictionary.types[entity_type].key
            level = name_level(dictionary, int64(match.name), entity_type)
            if level:
                emit(sink, number, MATCH, type_key, level, acronym)
                emit(sink, number, MATCH_SIZE, type_key, level // 100, min(match.last - match.first, 4))
                emit(sink, number, MATCH_FORM, type_key, level // 100, form)
                emit(sink, number, MATCH_NESTING, type_key, level // 100, nesting)
                if dictionary.has_usage:
                    usage.describe_match(sink, number, text, dictionary, match, entity_type, level // 100)
                if level // 100 > 1:
                    if run.letters <= 6:
                        is_listed = is_listed_in_case(
                            dictionary,
                            int64(match.name),
                            entity_type,
                            written_form(text, int64(match.first), int64(match.last)),
                        )
                        emit(sink, number, CASE, type_key, is_listed, form // 10)
                    emit(sink, number, BRANCH, _branch_of(dictionary, int64(match.name), entity_type))
        if match.form:
            emit(sink, number, variant_form.MATCH, match.form, nesting, match.name != MISSING)
        if match.definition != MISSING:
            definition = findings.definitions[match.definition]
            emit(sink, number, DEFINED, definition.long_first != MISSING, match.name != MISSING)
            _describe_long_form(sink, number, text, dictionary, terms, matches, definition)


@helper
def _prefetch_match(
    text: Text, dictionary: Dictionary, matches: np.ndarray, placed: np.ndarray, number: int
) -> None:
    """A name leads to its entries, and they to their concepts. Each step is fetched two matches
    before the next.
    """
    final = len(placed) - 1
    far, middle = matches[placed[min(number + 6, final)].match], matches[placed[min(number + 4, final)].match]
    prefetch_name(dictionary, int64(far.name))
    prefetch(dictionary.name_starts, int64(far.name))
    prefetch(matches, int64(placed[min(number + 12, final)].match))
    prefetch_token(text, int64(matches[placed[min(number + 8, final)].match].first))
    prefetch_word(text, int64(middle.first))
    prefetch_word(text, int64(middle.last))
    prefetch(dictionary.entries, int64(dictionary.name_starts[max(middle.name, 0)]))
    entry = dictionary.name_starts[max(matches[placed[min(number + 2, final)].match].name, 0)]
    if entry < len(dictionary.entries):
        prefetch(dictionary.concepts, int64(dictionary.entries[entry].concept))


@helper
def _branch_of(dictionary: Dictionary, name: int, entity_type: int) -> Key:
    entry = dictionary.name_starts[name]
    while dictionary.entries[entry].type != entity_type:
        entry += 1
    return dictionary.branch_keys[dictionary.concepts[dictionary.entries[entry].concept].branch]


@subroutine
def _describe_long_form(
    sink: Sink,
    owner: int,
    text: Text,
    dictionary: Dictionary,
    terms: Terms,
    matches: np.ndarray,
    definition: Record,
) -> None:
    last, is_aligned = int64(definition.long_last), definition.long_first != MISSING
    if is_aligned:
        emit(sink, owner, LONG_FORM_HEAD, quote_tokens(sink, text, last, last))
    row = text.words[text.tokens[last].word].counted
    for entity_type in range(len(dictionary.types)):
        type_key = dictionary.types[entity_type].key
        prior = prior_level(terms.counts[row, entity_type])
        emit(sink, owner, LONG_FORM_PRIOR, type_key, prior, is_aligned)
        if definition.long_match != MISSING:
            match = matches[definition.long_match]
            level = name_level(dictionary, int64(match.name), entity_type)
            if level:
                # 0 unaligned; else the name is just the aligned words (1), or is not (2).
                extent = is_aligned * (1 + (match.first != definition.long_first))
                emit(sink, owner, LONG_FORM_NAME, type_key, level, extent)
