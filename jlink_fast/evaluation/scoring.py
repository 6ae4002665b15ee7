"""Recognition and linking scores, counted as the official scorers of BioCreative II and V count them."""

import os
from typing import Literal, TypeAlias, overload

import pyarrow as pa

from jlink_fast.errors import UsageError
from jlink_fast.evaluation import relations
from jlink_fast.evaluation.comparable import comparable_predictions
from jlink_fast.evaluation.counts import score_sets
from jlink_fast.evaluation.gene_filters import of_species, taxa_of, with_current_ids, without_family_links
from jlink_fast.evaluation.instances import score_instances
from jlink_fast.evaluation.mentions import Mention, is_gene
from jlink_fast.evaluation.mistakes import list_mistakes
from jlink_fast.evaluation.sides import Gold, Predicted, Side, load_gold, load_predicted
from jlink_fast.formats.common.files import StrPath
from jlink_fast.lexicon.readers import read_vocabulary
from jlink_fast.lexicon.readers.retired import read_retired_ids

Scores = dict[str, dict[str, dict[str, int | float]]]
Genes: TypeAlias = StrPath | pa.Table


@overload
def evaluate(
    gold: Gold,
    predicted: Predicted,
    *,
    species: int | None = ...,
    genes: Genes | None = ...,
    retired_ids: StrPath | None = ...,
    errors: Literal[False] = ...,
) -> Scores: ...
@overload
def evaluate(
    gold: Gold,
    predicted: Predicted,
    *,
    species: int | None = ...,
    genes: Genes | None = ...,
    retired_ids: StrPath | None = ...,
    errors: Literal[True],
) -> pa.Table: ...
def evaluate(
    gold: Gold,
    predicted: Predicted,
    *,
    species: int | None = None,
    genes: Genes | None = None,
    retired_ids: StrPath | None = None,
    errors: bool = False,
) -> Scores | pa.Table:
    """Scores predictions for each type that `gold` annotates.

    `gold` is a PubTator or BioC file, or a gene list. `predicted` is a table of mentions, or a file that
    `write` made. The result is `{type: {level: scores}}`, with the scores `tp`, `fp`, `fn`,
    `precision`, `recall` and `f1`. The level `recognition` compares exact spans, and `linking` each
    document's set of concepts. Genes also have `instance`: the right id on a span that contains the gold
    one or lies within it. A gene list has only `linking`.

    If both sides have relations, the type `Relation` has the levels `pairs`, `typed` and one for each kind.
    `predicted` may also be a table of relations alone.

    `species`, an NCBI Taxonomy id, counts only that species' genes. `genes`, a vocabulary, gives the species
    of ids where a side does not. `retired_ids` is a file that brings both sides' gene ids up to date.
    With `errors`, the result is a table of the misses, false alarms and wrong links.

    >>> with open("gold.pubtator", "w") as gold:
    ...     print("1|t|He has asthma.", "1|a|", sep="\\n", file=gold)
    ...     print(1, 7, 13, "asthma", "Disease", "D001249", sep="\\t", file=gold)
    >>> mentions = jlink_fast.load().annotate(["He has asthma."], ids=["1"])
    >>> scores = jlink_fast.evaluate("gold.pubtator", mentions)["Disease"]["linking"]
    >>> scores["tp"], scores["fp"], scores["fn"]
    (1, 0, 0)
    """
    if genes is not None and species is None:
        raise UsageError("--genes only tells species apart; add --species, or leave it out")
    expected = load_gold(gold)
    found = comparable_predictions(expected, load_predicted(predicted))
    related = _score_relations(expected, found)
    if found.is_relation_table:
        if not expected.relations:
            raise UsageError(f"{expected.name}: no relations to score against; give a corpus that has them")
        if errors or species is not None or retired_ids is not None:
            raise UsageError("--errors, --species and --retired-ids are for mentions; leave them out")
        return related
    types = sorted({mention.type for mention in expected.mentions})
    expected, found = without_family_links(expected, found)
    if retired_ids is not None:
        current_of = read_retired_ids(retired_ids)
        expected, found = with_current_ids(expected, current_of), with_current_ids(found, current_of)
    if species is not None:
        vocabulary = read_vocabulary(genes, "Gene") if isinstance(genes, str | os.PathLike) else genes
        taxa = {} if vocabulary is None else taxa_of(vocabulary)
        expected, found = of_species(expected, species, taxa), of_species(found, species, taxa)
        if not any(is_gene(mention.type) for mention in expected.mentions):
            raise UsageError(f"{expected.name}: no gene of species {species}; check --species and --genes")
    if errors:
        return list_mistakes(expected, found)
    return {entity_type: _score_type(expected, found, entity_type) for entity_type in types} | related


def _score_relations(gold: Side, predicted: Side) -> Scores:
    if not (gold.relations and (predicted.relations or predicted.is_relation_table)):
        return {}
    found = (each for each in predicted.relations if each[0] in gold.texts)
    if not any(map(relations.is_of_a_family, gold.relations)):
        found = (each for each in found if not relations.is_of_a_family(each))
    return {relations.TYPE: relations.score_relations(gold.relations, found)}


def _score_type(gold: Side, predicted: Side, entity_type: str) -> dict[str, dict[str, int | float]]:
    expected, found = (
        [each for each in side.mentions if each.type == entity_type] for side in (gold, predicted)
    )
    linking = score_sets(_concepts(expected), _concepts(found))
    if gold.is_gene_list:
        return {"linking": linking}
    levels = {"recognition": score_sets(_spans(expected), _spans(found)), "linking": linking}
    if is_gene(entity_type):
        levels["instance"] = score_instances(expected, found)
    return levels


def _spans(mentions: list[Mention]) -> set[tuple[str, int, int]]:
    return {(each.doc_id, each.start_char, each.end_char) for each in mentions}


def _concepts(mentions: list[Mention]) -> set[tuple[str, str]]:
    return {(each.doc_id, concept) for each in mentions for concept in each.concept_ids}
