"""Background knowledge of genes, held against the text: locations, partners, GO terms and tissues."""

from typing import NamedTuple

import numpy as np

from jlink_fast.lattice.spans import Lattice, is_likely, species_bits
from jlink_fast.lattice.survey import concept_key
from jlink_fast.lexicon.dictionary import Dictionary
from jlink_fast.runtime.hashing import MISSING, add_to_sieve, clear_part, find, find_or_add, may_hold, mix
from jlink_fast.runtime.instructions import LOOKAHEAD, leading_zeros, prefetch
from jlink_fast.runtime.jit import FULL, Record, helper, int64, kernel, record, unsigned
from jlink_fast.runtime.references import by_reference
from jlink_fast.text.language import CHROMOSOME, INTERACTION
from jlink_fast.text.tokenise import EDGE, Text, is_empty_gap, number_of, traits_at
from jlink_fast.text.words import IS_NOTABLE

# A clue is a phrase that is found if all its stems occur in the document. A gene's own names give clues of
# one word each.
GO, TISSUE, NAME_WORD, PARTNER = range(4)
CLUE_KINDS = PARTNER
X_CHROMOSOME, Y_CHROMOSOME = 101, 102
NOWHERE, SAME_CHROMOSOME, SAME_ARM, SAME_BAND = range(4)
MAX_DISTANCE = 3
MAX_LOCATIONS = 32  # of one document
MAX_RANK = 3
HINTS = 1 << 13

# The arm is "p", "q" or 0, and a band is known as a range of major bands, or as 0 to 0.
LOCATION = record(
    chromosome=np.int16, arm=np.int16, first_band=np.int16, last_band=np.int16, sentence=np.int32
)
GENE_LOCATION = record(chromosome=np.int8, arm=np.int8, first_band=np.int8, last_band=np.int8)
# Kept at a concept's counter.
FINDS = record(found=(np.int32, 4), is_counted=np.bool_, is_unambiguous=np.bool_)
PAIR = record(counter=np.int32, partner=np.int32)


@by_reference
class Knowledge(NamedTuple):
    """The concepts from the first gene to the last have a row each. One more, empty row is any other's."""

    first_gene: int
    locations: np.ndarray  # by row
    clue_starts: np.ndarray  # [row * CLUE_KINDS + kind]
    clues: np.ndarray
    hints: np.ndarray  # for each of those, the low bits of its rarest stem: a quick test that most fail
    stem_starts: np.ndarray  # by clue
    stem_keys: np.ndarray
    partner_starts: np.ndarray
    partners: np.ndarray


@by_reference
class Workspace(NamedTuple):
    counters: np.ndarray  # room for a table from one document's concepts to their counters
    ends: np.ndarray  # by token: whether it ends a sentence
    stems: np.ndarray  # room for a sieve of any one document's stems
    hinted: np.ndarray  # by hint: the last document with such a stem, counted from 1
    finds: np.ndarray
    locations: np.ndarray


@helper
def _row_of(knowledge: Knowledge, concept: int) -> int:
    return int64(min(unsigned(concept - knowledge.first_gene), unsigned(len(knowledge.locations) - 1)))


@kernel
def consult_knowledge(
    text: Text,
    dictionary: Dictionary,
    knowledge: Knowledge,
    concepts: np.ndarray,
    lattice: Lattice,
    work: Workspace,
    pairs: np.ndarray,
) -> int:
    """Fills in the genes' options, and lists the pairs of interacting candidates, by counter.

    `concepts` are the GENE_RECORDs.
    """
    count, end, spans, options, gene_options = (
        int64(0),
        0,
        lattice.spans,
        lattice.options,
        lattice.gene_options,
    )
    while end < len(spans):
        start, has_gene, is_ambiguous = end, False, False
        while end < len(spans) and spans[end].document == spans[start].document:
            end += 1
        document, first = int64(spans[start].document), int64(spans[start].first_option)
        own = options[first : spans[end - 1].end_option]
        for number, option in enumerate(own, first):
            if option.taxon > 0:
                gene_options[number].species = species_bits(lattice.taxa, spans[option.span], option.taxon)
            if option.taxon and option.counter != MISSING:
                prefetch(concepts, int64(option.concept * (option.rivals > 0)))
                prefetch(
                    knowledge.clue_starts,
                    _row_of(knowledge, option.concept) * CLUE_KINDS * (option.rivals > 0),
                )
                has_gene, is_ambiguous = True, is_ambiguous or option.rivals > 0
                work.finds[option.counter].is_unambiguous |= (
                    is_likely(spans[option.span]) and option.rivals == 0
                )
        if not has_gene:
            continue
        for option in own:
            if option.taxon and option.rivals:
                human, row = concepts[option.concept].human, _row_of(knowledge, option.concept)
                first_clue = int64(knowledge.clue_starts[row * CLUE_KINDS + NAME_WORD])
                prefetch(knowledge.clue_starts, _row_of(knowledge, human) * CLUE_KINDS)
                prefetch(knowledge.hints, first_clue)
                prefetch(knowledge.clues, first_clue)
        # With a word for each token, the sieve errs about once in a thousand.
        tokens = text.starts[document + 1] - text.starts[document]
        stems = work.stems[: is_ambiguous << 64 - leading_zeros(tokens)]
        for place in range(len(stems)):
            stems[place] = 0
        location_count, has_keyword = _read_document(text, document, stems, work)
        has_keyword &= len(knowledge.partners) > 0
        counters = work.counters[: clear_part(work.counters, len(own) * has_keyword)]
        for option in own[: len(own) * has_keyword]:
            if option.counter != MISSING:
                find_or_add(counters, concept_key(option.concept), option.counter)
        for number, option in enumerate(own):
            if not option.taxon or option.counter == MISSING:
                continue
            if location_count:
                named = work.locations[:location_count]
                _locate(
                    knowledge.locations[_row_of(knowledge, option.concept)],
                    named,
                    lattice.gene_spans[option.span].sentence,
                    gene_options[first + number],
                )
            if option.rivals and not work.finds[option.counter].is_counted:
                _count_clues(knowledge, option, concepts[option.concept].human, document, stems, work)
            if has_keyword and option.counter == first + number:
                count = _pair_partners(knowledge, counters, option, work, pairs, count)
                if count == FULL:
                    return FULL
        for span in spans[start:end]:
            if dictionary.types[span.type].is_gene:
                _rank(options, int64(span.first_option), int64(span.end_option), work.finds, gene_options)
    return count


@helper
def _read_document(text: Text, document: int, stems: np.ndarray, work: Workspace) -> tuple[int, bool]:
    """Notes its locations and, if given room, its stems. Also says if it speaks of interactions."""
    locations, count, sentence, has_keyword = work.locations, 0, 0, False
    first, end = text.starts[document], text.starts[document + 1] - EDGE
    for token in range(first, end if len(stems) else 0):
        prefetch(text.briefs, int64(text.tokens[min(token + LOOKAHEAD, end)].word))
        stem = mix(text.briefs[text.tokens[token].word].stem_polynomial)
        add_to_sieve(stems, stem)
        work.hinted[stem % np.uint64(HINTS)] = document + 1
    for token in range(first, end):
        sentence += work.ends[token]
        if not traits_at(text, token) & IS_NOTABLE:
            continue
        word = text.words[text.tokens[token].word]
        has_keyword |= word.cue == INTERACTION
        if word.is_code and count < len(locations) and _read_location(text, token, locations[count]):
            locations[count].sentence = sentence
            count += 1
    return count, has_keyword


@helper
def _read_location(text: Text, token: int, location: Record) -> bool:
    """ "11p15", "Xq27-q28", "4q" or "chromosome 11", from its first token."""
    word = text.words[text.tokens[token].word]
    initial, length = text.spellings[word.cleaned_start], word.stem_start - word.cleaned_start
    if word.letters == 0:
        location.chromosome, location.arm = number_of(text, token), 0
        if is_empty_gap(text, token + 1) and text.words[text.tokens[token + 2].word].letters == 1:
            token += 2
            location.arm = text.spellings[text.words[text.tokens[token].word].cleaned_start]
    elif length <= 2 and word.has_capital and (initial == ord("x") or initial == ord("y")):
        location.chromosome = X_CHROMOSOME if initial == ord("x") else Y_CHROMOSOME
        location.arm = text.spellings[word.cleaned_start + 1] if length == 2 else 0
    else:
        return False
    location.first_band = location.last_band = 0
    if location.arm != ord("p") and location.arm != ord("q"):
        return location.arm == 0 and text.words[text.tokens[token - 1].word].cue == CHROMOSOME
    if is_empty_gap(text, token + 1):
        band = other = max(number_of(text, token + 2), 0)
        token += (
            5
            if text.words[text.tokens[token + 3].word].mark == ord(".")
            and number_of(text, token + 4) != MISSING
            else 3
        )
        if text.words[text.tokens[token].word].mark == ord("-"):
            other = max(number_of(text, token + (3 if is_empty_gap(text, token + 2) else 1)), 0)
        other = other if other > 9 else band  # "q21.1-3" ends in a sub-band
        location.first_band, location.last_band = min(band, other), max(band, other)
    return True


@helper
def _locate(own: Record, named: np.ndarray, sentence: int, option: Record) -> None:
    """The most exact place that the text names, and of those the nearest."""
    for location in named:
        if location.chromosome != own.chromosome or (location.arm and own.arm and location.arm != own.arm):
            continue
        exactness = SAME_ARM if location.arm and own.arm else SAME_CHROMOSOME
        if own.first_band and location.first_band <= own.last_band and own.first_band <= location.last_band:
            exactness = SAME_BAND
        distance = min(abs(location.sentence - sentence), MAX_DISTANCE)
        if exactness > option.location or (
            exactness == option.location and distance < option.location_distance
        ):
            option.location, option.location_distance = exactness, distance


@helper
def _count_clues(
    knowledge: Knowledge, option: Record, human: int, document: int, stems: np.ndarray, work: Workspace
) -> None:
    finds = work.finds[option.counter]
    finds.is_counted = True
    for kind in range(CLUE_KINDS):
        # Only human genes have GO terms and tissues, which hold of their orthologues too.
        listed = _row_of(knowledge, human if kind != NAME_WORD else option.concept) * CLUE_KINDS + kind
        for place in range(knowledge.clue_starts[listed], knowledge.clue_starts[listed + 1]):
            if work.hinted[knowledge.hints[place]] != document + 1:
                continue
            clue = knowledge.clues[place]
            position, end = int64(knowledge.stem_starts[clue]), knowledge.stem_starts[clue + 1]
            while position < end and may_hold(stems, knowledge.stem_keys[position]):
                position += 1
            finds.found[kind] += position == end


@helper
def _pair_partners(
    knowledge: Knowledge, counters: np.ndarray, option: Record, work: Workspace, pairs: np.ndarray, count: int
) -> int:
    work.finds[option.counter].found[PARTNER] = 0
    row = _row_of(knowledge, option.concept)
    for position in range(knowledge.partner_starts[row], knowledge.partner_starts[row + 1]):
        partner = find(counters, concept_key(knowledge.partners[position]))
        if partner != MISSING:
            if count == len(pairs):
                return FULL
            work.finds[option.counter].found[PARTNER] += work.finds[partner].is_unambiguous
            pairs[count].counter, pairs[count].partner = option.counter, partner
            count += 1
    return count


@helper
def _rank(options: np.ndarray, first: int, end: int, finds: np.ndarray, gene_options: np.ndarray) -> None:
    """Rank 1 has more than every rival. Equals share the next rank, and none found is no rank."""
    for number, option in enumerate(options[first:end], first):
        for kind in range(PARTNER + 1 if option.rivals else 0):
            found, rank = finds[option.counter].found[kind], 0
            for rival in options[first : end if found else first]:
                if rival.counter != MISSING and rival.taxon == option.taxon:
                    rank += finds[rival.counter].found[kind] >= found
            gene_options[number].ranks[kind] = min(rank, MAX_RANK)
