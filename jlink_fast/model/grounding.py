"""From token scores to a lattice: the steps that training and annotation share."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from jlink_fast import schema
from jlink_fast.kinds.candidates import list_candidates
from jlink_fast.kinds.cell_lines import survey_cell_lines
from jlink_fast.kinds.genes.building import build_genes
from jlink_fast.kinds.genes.index import GENE_OPTION, Genes
from jlink_fast.kinds.genes.knowledge import (
    PAIR,
)
from jlink_fast.kinds.genes.surveying import assign_species, find_sentence_ends, weigh_genes
from jlink_fast.kinds.name_table import NameTable
from jlink_fast.kinds.variants.matching import with_variants
from jlink_fast.lattice.lists import with_lists
from jlink_fast.lattice.options import OPTION
from jlink_fast.lattice.spans import Lattice, select_spans, without_hopeless
from jlink_fast.lattice.survey import survey_concepts
from jlink_fast.lattice.topic import note_topics
from jlink_fast.lexicon.building import build_index
from jlink_fast.lexicon.concepts import Vocabularies
from jlink_fast.lexicon.dictionary import ANY_TAXON, Dictionary, has_kind
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.matches import Findings, look_up
from jlink_fast.rules import Rules
from jlink_fast.runtime.columns import table_without_rows
from jlink_fast.templates import score_names
from jlink_fast.templates.scene import Scene
from jlink_fast.templates.weight_table import WeightTable
from jlink_fast.text.batch import Batch
from jlink_fast.text.sentences import list_sentences
from jlink_fast.text.tokenise import Text

_NO_KNOWLEDGE = table_without_rows(schema.KNOWLEDGE)
_NO_OPTIONS, _NO_PAIRS, _NO_GENE_OPTIONS = (np.empty(0, each) for each in (OPTION, PAIR, GENE_OPTION))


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
    return with_variants(text, findings) if has_kind(dictionary, "is_variant") else findings


class Recall(NamedTuple):
    """What annotating has at hand, and training has not."""

    names: NameTable
    weights: WeightTable | None = None  # without them, the options have no scores
    batch: Batch | None = None


def build_lattice(
    text: Text,
    grounds: Grounds,
    findings: Findings,
    proposals: np.ndarray,
    taxon: int = ANY_TAXON,
    recall: Recall | None = None,
) -> Lattice:
    """`taxon` is the species that every gene is forced to be of."""
    (index, genes, rules), (table, weights, batch) = grounds, recall or Recall(NameTable())
    dictionary = index.dictionary
    proposals = without_hopeless(text, findings, proposals, rules)
    if rules.scope.finds_more:
        proposals = with_lists(text, index, rules.thresholds, proposals)
    spans = select_spans(text, index, findings, proposals, rules)
    if dictionary.has_usage:
        note_topics(text, spans)
    if has_kind(dictionary, "is_cell_line"):
        survey_cell_lines(text, dictionary, spans)
    ends = find_sentence_ends(text, index, spans, lambda: batch.sentences if batch else list_sentences(text))
    species = assign_species(text, index, genes, rules.words, taxon, spans, ends)

    names, new = table.number_names(text, dictionary, genes, rules.scope.min_retrieval_odds, spans, species)
    candidates, bundles = list_candidates(text, index, genes, rules, spans, species, new)
    lattice = Lattice(spans, _NO_OPTIONS, bundles, _NO_PAIRS, candidates, *species, _NO_GENE_OPTIONS)
    scores = np.zeros(len(candidates), np.float32)
    if weights and len(new):
        scores = score_names(scene_of(text, grounds, lattice), weights)
    table.add(dictionary, rules.thresholds, spans, candidates, bundles, scores)

    options = table.options_of(spans, names)
    lattice = lattice._replace(
        options=options, bundles=table.bundles, gene_options=np.zeros(len(options), GENE_OPTION)
    )
    survey_concepts(spans, options, spans["first"].searchsorted(text.starts))
    if ends is None:
        return lattice
    return lattice._replace(partners=weigh_genes(text, index, genes, lattice, ends))


def scene_of(text: Text, grounds: Grounds, lattice: Lattice) -> Scene:
    index, genes, rules = grounds
    arrays = lattice.spans, lattice.options, lattice.candidates, lattice.gene_spans, lattice.gene_options
    return Scene(text, index.dictionary, index.terms, genes, *arrays, rules.scope.longest_context)
