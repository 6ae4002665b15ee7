"""What the species that a document names say of each gene in it."""

import numpy as np

from jlink_fast.kinds.genes.index import Genes
from jlink_fast.kinds.genes.leaning import weigh_case, weigh_words
from jlink_fast.kinds.genes.namings import Namings
from jlink_fast.lattice.spans import is_likely, species_bits
from jlink_fast.lexicon.dictionary import ANY_TAXON, NO_TAXON, Dictionary
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.runtime.hashing import MISSING, find, pair_key
from jlink_fast.runtime.jit import Record, helper, int64, kernel, subroutine
from jlink_fast.text.language import CONJUNCTION, GRAFT, REAGENT, WHERE
from jlink_fast.text.tokenise import EDGE, Text

_MAX_LIST_TOKENS = 108


@helper
def _species_at(text: Text, namings: Namings, token: int) -> int:
    """The species that the token names, as a set. One that is only a reagent's source does not count."""
    bit = int64(namings.bits[token])
    if bit == 0 or text.words[text.tokens[token + 1].word].cue == REAGENT:
        return 0
    return 1 << bit - 1


@subroutine
def _read_list(text: Text, namings: Namings, token: int, step: int) -> int:
    """The species of a list that starts or ends at the token: "human, rat and mouse"."""
    species = _species_at(text, namings, token)
    is_joined = False
    for _ in range(_MAX_LIST_TOKENS if species else 0):
        token += step
        word, named = text.words[text.tokens[token].word], _species_at(text, namings, token)
        if named and is_joined:
            species, is_joined = species | named, False
        elif named and namings.are_mentions and namings.bits[token] == namings.bits[token - step]:
            continue
        elif word.cue == CONJUNCTION or word.mark == ord(",") or word.mark == ord("/"):
            is_joined = True
        else:
            break
    return species


@kernel
def survey_species(
    text: Text,
    dictionary: Dictionary,
    genes: Genes,
    namings: Namings,
    ends: np.ndarray,
    forced_taxon: int,
    spans: np.ndarray,
    tally: np.ndarray,
    gene_spans: np.ndarray,
) -> None:
    """Fills in the species of the spans that are genes.

    `ends` marks the tokens that end a sentence, and `tally` has room for a count of each species.
    """
    end = 0
    while end < len(spans):
        start, has_gene, has_cell_line = end, False, False
        while end < len(spans) and spans[end].document == spans[start].document:
            has_gene |= dictionary.types[spans[end].type].is_gene
            has_cell_line |= dictionary.types[spans[end].type].is_cell_line and is_likely(spans[end])
            end += 1
        if not has_gene:
            continue
        document = int64(spans[start].document)
        named, main, studied, opening = _read_sentences(
            text, namings, ends, spans[start:end], tally, gene_spans[start:end]
        )
        rodent_case, leaning = weigh_case(text, dictionary, spans[start:end]), weigh_words(text, document)
        known, known_type, guests = 0, MISSING, 0
        for taxon in genes.guest_taxa:
            guests |= species_bits(namings.taxa, spans[start], taxon)
        has_animal = named & namings.subjects[document] & ~species_bits(namings.taxa, spans[start], HUMAN)
        has_graft = has_animal != 0 and _has_graft(text, document)
        for number in range(start, end):
            span, own = spans[number], gene_spans[number]
            if not dictionary.types[span.type].is_gene:
                own.in_sentence = own.listed = 0
                continue
            if span.type != known_type:
                known, known_type = _known_species(genes, namings.taxa[document], span.type), span.type
            own.rodent_case, own.leaning = rodent_case, leaning
            own.known, own.subjects = known, namings.subjects[document]
            own.guests, own.opening, own.has_graft, own.has_cell_line = (
                guests,
                opening,
                has_graft,
                has_cell_line,
            )
            if forced_taxon != ANY_TAXON:
                span.taxon, own.listed = forced_taxon, 0
                own.near = own.in_sentence = own.document = own.main = species_bits(
                    namings.taxa, span, forced_taxon
                )
            else:
                own.document, own.main = named, main
                # A plant's extract may be tested on a cell line, whose species goes without saying.
                _decide_species(text, namings, span, own, 0 if has_cell_line else studied)


@helper
def _has_graft(text: Text, document: int) -> bool:
    for token in range(text.starts[document], text.starts[document + 1]):
        if text.words[text.tokens[token].word].cue == GRAFT:
            return True
    return False


@helper
def _known_species(genes: Genes, taxa: np.ndarray, entity_type: int) -> int:
    known = 0
    for bit, taxon in enumerate(taxa):
        if taxon and find(genes.known, pair_key(np.uint64(entity_type), taxon)) != MISSING:
            known |= 1 << bit
    return known


@helper
def _read_sentences(
    text: Text,
    namings: Namings,
    ends: np.ndarray,
    spans: np.ndarray,
    tally: np.ndarray,
    gene_spans: np.ndarray,
) -> tuple[int, int, int, int]:
    """Gives one document's spans their sentences, and returns four sets of species.

    They are all that it names; the main one, which is named most often, with any subject before a bystander;
    those that it studies, which are named twice or in its first sentence; and those of that sentence.
    """
    for bit in range(len(tally)):
        tally[bit] = 0
    document, sentence, done = spans[0].document, 0, 0
    in_document = in_sentence = listed = main = most = studied = opening = latest = passed = 0
    last, subjects = text.starts[document + 1] - EDGE, namings.subjects[document]
    for token in range(text.starts[document], last + 1):
        if not (namings.bits[token] | ends[token] | (token == last)):
            continue
        while passed < len(spans) and spans[passed].first < token:
            gene_spans[passed].latest, passed = latest, passed + 1
        if token == last or ends[token]:
            while done < len(spans) and spans[done].first < token:
                own = gene_spans[done]
                own.sentence, own.in_sentence, own.listed = sentence, in_sentence, listed
                done += 1
            in_document, in_sentence, listed, sentence = in_document | in_sentence, 0, 0, sentence + 1
        species = _species_at(text, namings, token)
        if species:
            in_sentence, opening, latest = in_sentence | species, opening | species * (sentence == 0), species
            bit, before = namings.bits[token] - 1, text.words[text.tokens[token - 1].word]
            is_new = namings.bits[token - 1] != namings.bits[token]  # "Arabidopsis thaliana" is one naming
            tally[bit] += is_new
            if tally[bit] > 1 or (sentence == 0 and is_new and not before.opened):
                studied |= species & subjects
            weight = tally[bit] + last * (species & subjects != 0)
            if weight > most:
                main, most = species, weight
            if before.cue == WHERE:
                several = _read_list(text, namings, token, int64(1))
                listed |= several if several & (several - 1) else 0
    return in_document, main, studied, opening


@helper
def _decide_species(text: Text, namings: Namings, span: Record, species: Record, studied: int) -> None:
    """Notes the species just before the gene. If the model lacks the gene's species, it can
    take no concept.
    """
    before, own = int64(span.first - 1), _species_at(text, namings, int64(span.first))
    if text.words[text.tokens[before].word].is_gap:  # "anti-mouse X" is adjacent, "in rats, X" is not
        before -= text.words[text.tokens[before].word].mark == ord("-")
    near = _read_list(text, namings, before, int64(-1)) | own
    if text.words[text.tokens[before].word].is_plural:  # "in rats X rose" says no more than its sentence
        near = own
    species.near = near
    if near:
        species.listed = near if near & (near - 1) else 0
    if (near or studied) and not (near or species.document) & species.known:
        span.taxon = NO_TAXON
