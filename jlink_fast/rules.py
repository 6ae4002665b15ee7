"""The word lists and thresholds that a model was trained with.

Weights mean something only under these rules, so a model stores them. A change to the trainer's defaults
then leaves every stored model as it was.
"""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

# The kinds of type. A plain type has only names; the others bring code of their own, in `kinds/`.
PLAIN, GENE, SPECIES, CELL_LINE, VARIANT = KINDS = "plain", "gene", "species", "cell line", "variant"
MAX_SPECIES_GROUPS = 31  # a set of them is the bits of an int32


class Range(NamedTuple):
    low: float
    high: float


_Probability = Annotated[float, Range(0, 1)]
_Count = Annotated[int, Range(0, 10**6)]
_WordList = tuple[str, ...]


class SpeciesWords(NamedTuple):
    taxon: Annotated[int, Range(0, 2**31 - 1)]  # 0 for a group of species that no model is likely to hold
    words: _WordList
    # A bystander, such as E. coli, is often the host or the pathogen in a study of another species' genes.
    is_bystander: bool


class Words(NamedTuple):
    """In lower case, unless a comment says otherwise."""

    stop: _WordList
    conjunctions: _WordList
    defining: _WordList  # may stand before a short form, as in "(hereafter AS)"
    elements: _WordList  # chemical symbols, in their own case
    interactions: _WordList
    chromosomes: _WordList
    fillers: _WordList  # a gene's name is the same without them
    collectives: _WordList  # stems that make a group or a part of the gene before them, as "family" does
    said_of_genes: _WordList  # stems of plurals that follow a list of genes, and count nothing
    gene_words: _WordList  # stems that make a gene of the symbol beside them, as "mutation" does
    grafts: _WordList  # say that an animal bears human cells
    member_codes: _WordList  # added to a family's name, they give a member's
    reagents: _WordList  # a species before one of these is the source of a tool: "bovine serum"
    places: _WordList  # a list of species after one of these applies to a sentence's genes
    species: tuple[SpeciesWords, ...]
    species_in_capitals: _WordList  # other species words are acronyms when written so: "CATS"
    bystander_branches: _WordList  # of the species' tree, as the vocabulary spells them
    generic: _WordList  # stems that add nothing to the name of a plain type, as "disease" does
    # Abbreviations whose full stop ends no sentence, and those whose stop does so only before a capital.
    never_last: _WordList
    seldom_last: _WordList
    cell_words: _WordList  # stems that stand beside the name of a cell line
    inline_tags: _WordList  # markup that may stand inside a name, as "sub" does


class Scope(NamedTuple):
    """How much of a document a model looks at."""

    has_proposer: bool  # without one, every span that has a candidate enters the lattice
    min_probability: _Probability
    top_k: Annotated[int, Range(1, 100)]
    min_similarity: _Probability
    min_retrieval_odds: Annotated[float, Range(-100, 100)]
    finds_more: bool  # whether coordinations are split, and parents offered
    longest_context: Annotated[int, Range(0, 4)]  # in tokens; a document is padded with only four


class Thresholds(NamedTuple):
    # A span's probability is at most e^score, so -4.5 drops none that was likelier than 1.1%.
    min_span_score: Annotated[float, Range(-12, 0)]
    # Known names and short forms need only this share of `min_probability`, as their concept may save them.
    name_discount: _Probability
    short_form_discount: _Probability
    min_long_form_probability: _Probability  # a long form this likely brings its short form into the lattice
    min_list_probability: _Probability  # of a span that is stretched over the rest of its list
    min_likeness: _Probability  # of two stems that retrieval pairs
    # A retrieved name that is less similar gives a candidate only if the span merely adds modifiers to it.
    min_rewording_similarity: _Probability
    max_postings: Annotated[int, Range(1, 10**4)]  # the names that retrieval reads for one stem
    max_parents: Annotated[int, Range(0, 32)]  # retrieved names whose parent is offered too
    min_documents_to_mine: _Count  # a rarer corpus mention teaches no swap
    min_swap_concepts: Annotated[int, Range(1, 10**6)]  # that must attest a swap
    min_swap_uses: _Count  # longer names that must hold a word before a one-word name is swapped for it
    # Of the pairs of names that differ by a swap, the share that must be of one concept.
    min_swap_agreement: _Probability
    max_swaps: Annotated[int, Range(0, 1000)]  # for one stem and type
    max_genes_of_a_telling_word: _Count
    species_smoothing: Annotated[float, Range(0.001, 10**6)]  # in documents, for the naive Bayes vote
    min_added_score: _Probability  # of a mention of a type that was added without training
    # The names of a list that is no longer than this are the user's word, which outweighs so many documents.
    max_vouched_names: _Count
    vouching_documents: Annotated[int, Range(1, 10**6)]
    # A corpus's link from fewer documents is an anecdote: a candidate, but no synonym.
    min_documents_of_a_synonym: _Count
    min_documents_to_overrule: _Count  # with fewer, a corpus's link is no rival to the vocabulary's name
    # A short form that unlabelled text defines this often, and never as an entity, is none; 0 for no limit.
    min_definitions_to_veto: _Count
    # Likewise a word that this many indexed abstracts hold, and none with its concept among its headings.
    min_indexed_to_veto: _Count
    # An undefined short form of up to so many letters is not linked to a concept that a smaller share of its
    # definitions mean, unless the document names that concept in other words.
    max_ambiguous_letters: _Count
    min_definitions_of_a_rare_sense: _Count  # 0 for no such rule
    min_share_of_definitions: _Probability
    min_indexed_against_an_anecdote: _Count  # abstracts with the name, none of them indexed under its concept
    list_discount: _Probability  # the share of its probability that a span keeps beside its whole list
    contender_margin: Annotated[
        float, Range(0, 10**6)
    ]  # search skips options so far behind their span's best
    # Rows with a lower score are not emitted.
    min_linked_score: _Probability
    # Of a plain type: a link to a concept that does not list the name, or of an undefined short form.
    min_inexact_score: _Probability
    min_unlinked_score: _Probability


class Methods(NamedTuple):
    """Steps that the J-Link paper lacks."""

    definitions_win: bool  # a defined short form takes its long form's row, or has none
    links_say_no_more: bool  # a similar name with a word that the span lacks gives no candidate
    number_agrees: bool  # a plural is not linked to a singular name if the vocabulary has the plural too
    # Genes of these taxa are candidates everywhere, and others only where their species is named. If the
    # model has no such gene, all its taxa count as usual.
    usual_taxa: tuple[Annotated[int, Range(1, 2**31 - 1)], ...]


class LinkWeight(NamedTuple):
    feature: str  # of `linking.scoring`
    weight: Annotated[float, Range(-100, 100)]


class Linking(NamedTuple):
    weights: tuple[LinkWeight, ...]


class Rules(NamedTuple):
    scope: Scope
    methods: Methods
    thresholds: Thresholds
    words: Words
    linking: Linking


class UnsoundRuleError(ValueError):
    """A setting that no training could have written."""


class LaterRuleError(ValueError):
    """Something that only a later release knows."""


def default_rules() -> dict[str, Any]:
    """As a manifest stores them."""
    return tomllib.loads(Path(__file__).with_name("default-rules.toml").read_text(encoding="utf-8"))


def parse_rules(stored: Mapping[str, Any]) -> Rules:
    """From a manifest. Kernels have no bounds checks, so every value is checked here."""
    rules: Rules = _parse(Rules, {name: stored.get(name) for name in Rules._fields}, "")
    if len(rules.words.species) > MAX_SPECIES_GROUPS:
        raise UnsoundRuleError(f"its setting words.species has over {MAX_SPECIES_GROUPS} groups")
    return rules


def as_stored(value: Any) -> Any:
    """Rules, or a part of them, as JSON's dictionaries and lists."""
    if hasattr(value, "_asdict"):
        return {name: as_stored(member) for name, member in value._asdict().items()}
    return list(map(as_stored, value)) if isinstance(value, tuple) else value


def _parse(shape: Any, value: Any, name: str) -> Any:
    if hasattr(shape, "_fields") and isinstance(value, dict):
        prefix, members = f"{name}." * bool(name), get_type_hints(shape, include_extras=True)
        for unknown in sorted(value.keys() - members.keys()):
            raise LaterRuleError(f"the setting {prefix}{unknown}")
        return shape(*(_parse(member, value.get(own), prefix + own) for own, member in members.items()))
    if get_origin(shape) is tuple and isinstance(value, list):
        return tuple(_parse(get_args(shape)[0], item, name) for item in value)
    if get_origin(shape) is Annotated:
        number, (low, high) = get_args(shape)
        if type(value) in (number, int) and low <= value <= high:
            return number(value)
        wanted = "a whole number" if number is int else "a number"
        raise UnsoundRuleError(f"its setting {name} is {value!r}, and not {wanted} from {low} to {high}")
    if type(value) is shape and (shape is bool or (value and value.isprintable())):
        return value
    raise UnsoundRuleError(f"its setting {name} is missing or malformed")
