"""From token scores to a lattice: the steps that training and annotation share."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from rapidfuzz import fuzz, process

from jlink_fast.kinds.candidates import list_options
from jlink_fast.kinds.cell_lines import survey_cell_lines
from jlink_fast.kinds.genes.index import Genes
from jlink_fast.kinds.genes.knowledge import (
    PAIR,
)
from jlink_fast.kinds.genes.leaning import weigh_leanings
from jlink_fast.kinds.genes.namings import count_species_bits
from jlink_fast.kinds.genes.surveying import assign_species, find_sentence_ends, weigh_genes
from jlink_fast.kinds.variants.matching import with_variants
from jlink_fast.lattice.lists import with_lists
from jlink_fast.lattice.spans import Lattice, select_spans
from jlink_fast.lattice.survey import survey_concepts
from jlink_fast.lattice.topic import topics_of, weigh_topic_words
from jlink_fast.lexicon.dictionary import ANY_TAXON, Dictionary, look_up_words
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.matches import Findings, look_up
from jlink_fast.lexicon.retrieve import HIT, Hits, Reach, empty_scratch, plan_queries, retrieve, spell_queries
from jlink_fast.rules import Rules
from jlink_fast.runtime.hashing import empty_table
from jlink_fast.runtime.jit import collect
from jlink_fast.runtime.records import taken
from jlink_fast.runtime.strings import string_array
from jlink_fast.templates.scene import Scene
from jlink_fast.text.tokenise import Text


class Grounds(NamedTuple):
    """All of a model but its weights: what a lattice is built from."""

    lexicon: Index
    genes: Genes
    rules: Rules


def note_words(text: Text, first: int, grounds: Grounds) -> None:
    """Looks up the distinct words from number `first` on."""
    index = grounds.lexicon
    look_up_words(text, first, index.dictionary, index.terms)
    weigh_leanings(text, first, index.terms, grounds.rules.thresholds.species_smoothing)
    if index.dictionary.has_usage:
        weigh_topic_words(text, first, index.terms)


def find_matches(text: Text, dictionary: Dictionary) -> Findings:
    """The known names, the defined short forms and, if the model has that kind, what could be variants."""
    findings = look_up(text, dictionary)
    return with_variants(text, findings) if dictionary.types["is_variant"].any() else findings


def build_lattice(
    text: Text, grounds: Grounds, findings: Findings, proposals: np.ndarray, taxon: int = ANY_TAXON
) -> Lattice:
    """`taxon` is the species that every gene is forced to be of."""
    index, genes, rules = grounds
    scope, thresholds = rules.scope, rules.thresholds
    if scope.finds_more:
        proposals = with_lists(text, index, thresholds, proposals)
    spans = select_spans(text, index, findings, proposals, rules)
    if index.dictionary.has_usage:
        spans["topic"] = topics_of(text)[spans["document"]]
    if index.dictionary.types["is_cell_line"][spans["type"]].any():
        survey_cell_lines(text, index.dictionary, spans)
    taxa = np.zeros((len(text.starts) - 1, count_species_bits(index, rules.words)), np.int32)
    if (ends := find_sentence_ends(text, index, spans)) is not None:
        taxa = assign_species(text, index, genes, rules.words, taxon, spans, ends)
    reach = Reach(scope.top_k, scope.min_similarity, scope.min_retrieval_odds, thresholds.min_likeness)
    options, bundles = list_options(
        text, index, genes, rules, _retrieve(text, index, reach, spans), spans, taxa
    )
    counters = survey_concepts(index.dictionary, spans, options)
    pairs = (
        weigh_genes(text, index, genes, spans, options, counters, taxa, ends)
        if ends is not None
        else np.empty(0, PAIR)
    )
    return Lattice(spans, options, bundles, pairs, taxa)


def scene_of(text: Text, grounds: Grounds, lattice: Lattice) -> Scene:
    index, genes, rules = grounds
    return Scene(
        text,
        index.dictionary,
        index.terms,
        genes,
        lattice.spans,
        lattice.options,
        rules.scope.longest_context,
    )


def _retrieve(text: Text, index: Index, reach: Reach, spans: np.ndarray) -> Hits:
    askers = np.empty(len(spans), np.int32)
    count = plan_queries(text, index.dictionary, index.bags, reach, spans, empty_table(len(spans)), askers)
    queries = taken(spans, askers[:count])
    found = Hits(np.empty(reach.top_k * count, HIT), np.zeros(count + 1, np.int64))
    if count:
        scratch = empty_scratch(int(queries["words"].sum()))
        retrieve(text, index.dictionary, index.bags, index.retrieval, reach, queries, scratch, found)
    hits = found.hits[: found.starts[-1]]
    if len(hits):
        offsets = np.zeros(count + 1, np.int64)
        spelled = string_array(
            collect(spell_queries, np.dtype(np.uint8), 64 * count, text, queries, offsets), offsets
        )
        asked = pc.ascii_rtrim_whitespace(spelled).to_numpy(zero_copy_only=False)[hits["query"]]
        names = index.bag_spellings.take(hits["bag"]).to_numpy(zero_copy_only=False)
        hits["ratio"] = process.cpdist(asked, names, scorer=fuzz.ratio) / 100
    return found
