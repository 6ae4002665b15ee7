"""The document's own definition wins: a defined short form has its long form's row, or none.

The search has already weighed each short form with its long form. This makes the result hold everywhere.
"""

import numpy as np

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.lattice.spans import Lattice
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.matches import MATCH, Findings
from jlink_fast.model.mentions import MENTION
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import FULL, Record, collect, helper, int64, kernel
from jlink_fast.text.abbreviations import may_be_a_word
from jlink_fast.text.language import CONJUNCTION, FILLER, GENE_WORD
from jlink_fast.text.tokenise import Text, is_inside_a_word

_UNDECIDED, _NO_ENTITY = -1, -2
_SPARE_WORDS = 1


def obey_definitions(
    text: Text, findings: Findings, lattice: Lattice, genes: Genes, mentions: np.ndarray
) -> np.ndarray:
    """The mentions, in order, with short forms added, changed or taken out."""
    uses = collect(_list_uses, MATCH, 8 * len(findings.definitions), findings.matches)
    owners, added = np.empty(len(text.tokens), np.int32), np.empty(len(uses), MENTION)
    is_dropped, obeyed = np.zeros(len(mentions), np.bool_), np.empty(len(mentions) + len(uses), MENTION)
    arguments = text, findings.definitions, uses, lattice, genes, mentions
    return obeyed[: _obey(*arguments, owners, is_dropped, added, obeyed)]


@kernel
def _list_uses(matches: np.ndarray, uses: np.ndarray) -> int:
    """Lists the matches of short forms, with the longest first of those that start together."""
    count = 0
    for match in matches:
        if match.definition != MISSING:
            if count == len(uses):
                return FULL
            place, count = count, count + 1
            while place and uses[place - 1].first == match.first:
                uses[place], place = uses[place - 1], place - 1
            uses[place] = match
    return count


@kernel
def _obey(
    text: Text,
    definitions: np.ndarray,
    uses: np.ndarray,
    lattice: Lattice,
    genes: Genes,
    mentions: np.ndarray,
    owners: np.ndarray,
    is_dropped: np.ndarray,
    added: np.ndarray,
    obeyed: np.ndarray,
) -> int:
    """Marks the mentions that a definition overrules, and lists those to add. Both go to make `obeyed`.

    Returns its length. `owners` has room for the mention that covers each token.
    """
    for token in range(len(owners)):
        owners[token] = MISSING
    for number, mention in enumerate(mentions):
        for token in range(mention.first, mention.last + 1):
            owners[token] = number
    count = reach = 0
    for use in uses:
        definition = definitions[use.definition]
        if (
            use.first <= reach
            # "G12V" spells out its own meaning, however loosely the words before it put that.
            or (use.form and owners[use.first] != MISSING)
            or definition.long_first == MISSING
            or _is_inside_more(text, mentions, owners, use)
        ):
            continue
        meaning, own, reach = _meaning(text, definition, mentions, owners), int64(owners[use.first]), use.last
        if meaning >= 0 and _is_cut_short(text, definition, mentions[meaning]):
            # A gene's name with a further word is another gene's. A questionnaire on asthma still names it.
            meant = lattice.options[mentions[meaning].option]
            is_same = own != MISSING and lattice.options[mentions[own].option].concept == meant.concept
            is_dropped[meaning] |= not is_same and (own != MISSING or meant.taxon > ANY_TAXON)
            continue
        if meaning == _UNDECIDED:
            continue
        # "The DMD gene" is one, though "DMD" is defined as the disease.
        if own != MISSING and text.words[text.tokens[use.last + 1].word].stem_lists & GENE_WORD:
            is_gene = lattice.options[mentions[own].option].taxon > ANY_TAXON
            if is_gene and meaning != _NO_ENTITY and mentions[meaning].type != mentions[own].type:
                continue
        if meaning != _NO_ENTITY:
            if own != MISSING and _is_of_another_species(
                lattice, genes, mentions[own].option, mentions[meaning].option
            ):
                continue
            # "Total cholesterol (TC)" is no mention as a whole, so the weights decide whether "TC" is one.
            is_partial = mentions[meaning].first > definition.long_first
            # The American Joint Committee on Cancer is no kind of cancer.
            before = text.words[text.tokens[mentions[meaning].first - 1].word]
            is_head = not before.is_stop or before.cue == CONJUNCTION
            if is_partial and is_head and own != MISSING and mentions[own].type == mentions[meaning].type:
                option = lattice.options[mentions[own].option]
                if option.concept == lattice.options[mentions[meaning].option].concept or option.is_inherited:
                    continue
            elif is_partial or (own == MISSING and may_be_a_word(text, definition, use)):
                meaning = _NO_ENTITY
        # "KRASG12C" may stand for no entity, and still hold a gene and a variant.
        if meaning == _NO_ENTITY and (own == MISSING or mentions[own].last != use.last):
            continue
        for token in range(use.first, use.last + 1):
            if owners[token] != MISSING:
                is_dropped[owners[token]] = True
        if meaning != _NO_ENTITY:
            added[count] = mentions[meaning]
            added[count].first, added[count].last = use.first, use.last
            count += 1
    return _merge(mentions, is_dropped, added[:count], obeyed)


@helper
def _merge(mentions: np.ndarray, is_dropped: np.ndarray, added: np.ndarray, merged: np.ndarray) -> int:
    count = place = 0
    for number in range(len(mentions) + 1):
        while place < len(added) and (number == len(mentions) or added[place].first < mentions[number].first):
            merged[count], count, place = added[place], count + 1, place + 1
        if number < len(mentions) and not is_dropped[number]:
            merged[count], count = mentions[number], count + 1
    return count


@helper
def _meaning(text: Text, definition: Record, mentions: np.ndarray, owners: np.ndarray) -> int:
    """The mention that ends the long form, or why there is none."""
    for token in range(definition.long_last, definition.aligned_last - 1, -1):
        if owners[token] != MISSING:
            mention = mentions[owners[token]]
            # In "angiotensin converting enzyme (ACE) inhibitors", the long form has no mention of its own.
            if (
                mention.last > definition.long_last
                or mention.first < definition.short_first < definition.long_first
            ):
                return _UNDECIDED
            # The letters of "cyclosporine (CsA)" are found only in the words before the mention.
            return int64(owners[token]) if mention.first <= definition.aligned_last else _UNDECIDED
    return _NO_ENTITY if _is_close(text, definition) else _UNDECIDED


@helper
def _is_cut_short(text: Text, definition: Record, mention: Record) -> bool:
    """Whether the long form goes on with a word of the short form's, as "ligand" follows PD-1 in PD-L1's."""
    for token in range(mention.last + 1, definition.long_last + 1):
        word = text.words[text.tokens[token].word]
        for short_token in range(definition.short_first, definition.short_last + 1):
            short = text.words[text.tokens[short_token].word]
            for byte in text.spellings[short.cleaned_start : short.stem_start]:
                if byte == text.spellings[word.cleaned_start] and not (word.is_gap or word.cue == FILLER):
                    return True
    return False


@helper
def _is_close(text: Text, definition: Record) -> bool:
    """Whether the long form has hardly more words than the short one has characters. Else it
    may be chance.
    """
    spare = _SPARE_WORDS + text.tokens[definition.short_last].end - text.tokens[definition.short_first].start
    for token in range(definition.long_first, definition.long_last + 1):
        word = text.words[text.tokens[token].word]
        spare -= not (word.is_gap or word.is_stop)
    return spare >= 0


@helper
def _is_inside_more(text: Text, mentions: np.ndarray, owners: np.ndarray, use: Record) -> bool:
    """Whether the short form is only part of a mention or of a word, as in "HIV infection" and "MS2"."""
    if owners[use.first] != MISSING and mentions[owners[use.first]].first < use.first:
        return True
    if owners[use.last] != MISSING and mentions[owners[use.last]].last > use.last:
        return True
    return is_inside_a_word(text, int64(use.first), int64(use.last))


@helper
def _is_of_another_species(lattice: Lattice, genes: Genes, short_option: int, long_option: int) -> bool:
    """Whether the short form is the same gene in a species that its own sentence names."""
    own, meant = lattice.options[short_option], lattice.options[long_option]
    here, there = lattice.gene_spans[own.span], lattice.gene_spans[meant.span]
    if min(own.taxon, meant.taxon) <= ANY_TAXON or here.sentence == there.sentence:
        return False
    is_orthologue = genes.concepts[own.concept].human == genes.concepts[meant.concept].human
    return is_orthologue and lattice.gene_options[short_option].species & here.in_sentence != 0
