"""Building the genes' arrays from the vocabularies and the background knowledge."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast.kinds.genes.index import GENE_RECORD, PAPERS, RING_MEMBER, Genes
from jlink_fast.kinds.genes.knowledge import CLUE_KINDS, GO
from jlink_fast.kinds.genes.knowledge_index import build_knowledge
from jlink_fast.kinds.genes.orthologues import find_orthologues
from jlink_fast.kinds.species import describe_species
from jlink_fast.lexicon.concepts import Vocabularies, list_names
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.entries import are_usual
from jlink_fast.lexicon.index import Index
from jlink_fast.lexicon.names import clean_names
from jlink_fast.lexicon.readers.gene_ids import FAMILY_PREFIX
from jlink_fast.rules import Rules
from jlink_fast.runtime.arrays import distinct_pairs, expand, records
from jlink_fast.runtime.hashing import build_table, constant_key, pair_keys
from jlink_fast.runtime.jit import all_frozen, frozen
from jlink_fast.runtime.static_table import values_of

_VIRUSES = "Viruses"  # their branch of the species' tree


def build_genes(index: Index, vocabularies: Vocabularies, knowledge: pa.Table, rules: Rules) -> Genes:
    table, words = index.concepts, rules.words
    locations = pa.concat_tables(each.select(["location"]) for each in vocabularies.values())["location"]
    types, taxa = index.dictionary.concepts["type"], index.dictionary.concepts["taxon"]
    telling = _telling_words(index, vocabularies, rules.thresholds.max_genes_of_a_telling_word)
    background = build_knowledge(
        table.append_column("location", locations),
        knowledge,
        index.language,
        *telling,
        np.flatnonzero(taxa != ANY_TAXON),
    )
    namesakes, humans = find_orthologues(table, taxa, knowledge)
    facts = np.zeros(len(taxa), np.int32)
    known = np.diff(background.clue_starts)[GO::CLUE_KINDS] + np.diff(background.partner_starts)
    np.maximum.at(facts, humans[background.first_gene :][: len(known) - 1], known[:-1].clip(max=255))
    rings, places = _list_rings(namesakes, humans, taxa)
    concepts = records(GENE_RECORD, taxon=taxa, ring_place=places, human=humans, facts=facts[humans])
    concepts["is_family"] = pc.starts_with(table["concept_id"], FAMILY_PREFIX)
    papers = knowledge.filter(pc.equal(knowledge["kind"], PAPERS))
    counts = (
        papers["value"]
        .cast(pa.int64())
        .take(pc.index_in(table["concept_id"], papers["concept_id"].combine_chunks()))
    )
    concepts["fame"] = np.ceil(np.log2(counts.fill_null(0).to_numpy() + 1))[humans]
    describe_species(index, words, concepts)
    is_virus = np.asarray(pc.equal(index.branches, _VIRUSES))[index.dictionary.concepts["branch"]]
    gene_types, gene_taxa = distinct_pairs(types[taxa != ANY_TAXON], taxa[taxa != ANY_TAXON])
    return Genes(
        concepts=frozen(concepts),
        rings=frozen(rings),
        known=frozen(build_table(pair_keys(gene_types, gene_taxa))),
        usual_taxa=frozen(np.unique(gene_taxa[are_usual(gene_taxa, rules)]).astype(np.int32)),
        guest_taxa=frozen(np.intersect1d(gene_taxa, concepts["taxon"][is_virus]).astype(np.int32)),
        member_codes=frozen(np.array(list(map(constant_key, words.member_codes)), np.uint64)),
        knowledge=all_frozen(background),
    )


def _list_rings(namesakes: np.ndarray, humans: np.ndarray, taxa: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members of all rings, after one that stands for no ring; and each concept's place among them."""
    members = np.flatnonzero(namesakes != np.arange(len(namesakes)))
    members, places = members[np.argsort(humans[members], kind="stable")], np.zeros(len(taxa), np.int32)
    places[members] = 1 + np.arange(len(members))
    columns = {"concept": members, "taxon": taxa[members], "following": places[namesakes[members]]}
    return records(RING_MEMBER, **{name: np.append(0, column) for name, column in columns.items()}), places


def _telling_words(
    index: Index, vocabularies: Vocabularies, most_genes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each gene with the stems of its names that few other genes have."""
    listed = list_names(vocabularies)
    listed = listed.filter(index.dictionary.concepts["taxon"][listed["concept"].to_numpy()] != ANY_TAXON)
    names = clean_names(listed["text"], index.language)
    owners, positions = expand(names.word_starts, np.flatnonzero(names.keys["bag"] != 0))
    concepts = listed["concept"].to_numpy()[names.keys["bag"] != 0][owners]
    concepts, terms = distinct_pairs(
        concepts, values_of(index.terms.table, names.stem_keys)[names.words[positions]]
    )
    is_telling = ~index.retrieval.is_code[terms] & (np.bincount(terms)[terms] <= most_genes)
    return concepts[is_telling], index.retrieval.stem_keys[terms[is_telling]]
