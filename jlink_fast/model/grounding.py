"""From token scores to a lattice: the steps that training and annotation share."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process

from jlink_fast import schema
from jlink_fast.kinds.candidates import list_options
from jlink_fast.kinds.cell_lines import survey_cell_lines
from jlink_fast.kinds.genes.building import build_genes
from jlink_fast.kinds.genes.index import Genes
from jlink_fast.kinds.genes.knowledge import (
    PAIR,
)
from jlink_fast.kinds.genes.namings import count_species_bits
from jlink_fast.kinds.genes.surveying import assign_species, find_sentence_ends, weigh_genes
from jlink_fast.kinds.variants.matching import with_variants
from jlink_fast.lattice.lists import with_lists
from jlink_fast.lattice.spans import Lattice, select_spans
from jlink_fast.lattice.survey import survey_concepts
from jlink_fast.lattice.topic import topics_of
from jlink_fast.lexicon.building import build_index
from jlink_fast.lexicon.concepts import Vocabularies
from jlink_fast.lexicon.dictionary import ANY_TAXON, Dictionary
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.matches import Findings, look_up
from jlink_fast.lexicon.retrieve import HIT, Hits, Reach, empty_scratch, plan_queries, retrieve, spell_queries
from jlink_fast.rules import Rules
from jlink_fast.runtime.hashing import empty_table
from jlink_fast.runtime.jit import collect
from jlink_fast.runtime.records import taken
from jlink_fast.runtime.strings import string_array
from jlink_fast.templates.scene import Scene
from jlink_fast.text.batch import Batch
from jlink_fast.text.sentences import list_sentences
from jlink_fast.text.tokenise import Text

_NO_KNOWLEDGE = schema.KNOWLEDGE.empty_table()


class Grounds(NamedTuple):
    """All of a model but its weights: what a lattice is built from."""

    lexicon: Index
    genes: Genes
    rules: Rules


def build_grounds(
    vocabularies: Vocabularies,
    kinds: Mapping[str, str],
    counts: pa.Table,
    rules: Rules,
    knowledge: pa.Table = _NO_KNOWLEDGE,
    additions: Vocabularies | None = None,
) -> Grounds:
    index = build_index(vocabularies, kinds, counts, rules, additions)
    return Grounds(index, build_genes(index, vocabularies, knowledge, rules), rules)


def find_matches(text: Text, dictionary: Dictionary, definitions: np.ndarray | None = None) -> Findings:
    """The known names, the defined short forms and, if the model has that kind, what could be variants."""
    findings = look_up(text, dictionary, definitions)
    return with_variants(text, findings) if dictionary.types["is_variant"].any() else findings


def build_lattice(
    text: Text,
    grounds: Grounds,
    findings: Findings,
    proposals: np.ndarray,
    taxon: int = ANY_TAXON,
    batch: Batch | None = None,
) -> Lattice:
    """`taxon` is the species that every gene is forced to be of. `batch` is the text's, if it has one."""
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
    ends = find_sentence_ends(text, index, spans, lambda: batch.sentences if batch else list_sentences(text))
    if ends is not None:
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
