"""The objective: what choosing each option adds to a state's worth, given the gold mentions."""

from typing import NamedTuple

import numpy as np

from jlink_fast.lattice.options import EXACT, FOREIGN, NO_CONCEPT, SPLIT
from jlink_fast.lattice.spans import Lattice
from jlink_fast.lexicon.dictionary import CORPUS_ONLY, MAX_SPAN_WORDS
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.training.gold import GoldDocument, GoldMention
from jlink_fast.training.settings import Settings


class Verdicts(NamedTuple):
    """By option."""

    overlap: np.ndarray  # of its span with the gold one, as a share of their union
    agreement: np.ndarray  # the F1 of its concepts against the gold ones
    is_sound: np.ndarray  # the span is exact, and none of its rows would be wrong
    is_free: np.ndarray  # its corpus says nothing of it
    is_scored: np.ndarray  # its corpus says whether its span and its concept are right


def judge(lattice: Lattice, document: GoldDocument, taxa: np.ndarray) -> Verdicts:
    """The lattice is of this one document. `taxa` is by concept."""
    spans, options = lattice.spans, lattice.options
    firsts, lasts, types = spans["first"], spans["last"], spans["type"]
    is_free = (document.free[firsts, types] & document.free[lasts, types])[options["span"]]
    verdicts = Verdicts(
        np.zeros(len(options)),
        np.zeros(len(options)),
        np.zeros(len(options), np.bool_),
        is_free,
        ~is_free & document.links[types][options["span"]],
    )
    for mention in document.mentions:
        low, high = np.searchsorted(firsts, [mention.first - 2 * MAX_SPAN_WORDS, mention.last + 1])
        for number in low + np.flatnonzero(
            (lasts[low:high] >= mention.first) & (types[low:high] == mention.type)
        ):
            _judge_span(lattice, number, mention, document.links[mention.type], taxa, verdicts)
    return verdicts


def _judge_span(
    lattice: Lattice, number: int, mention: GoldMention, has_id: bool, taxa: np.ndarray, verdicts: Verdicts
) -> None:
    span, named = lattice.spans[number], int(lattice.gene_spans["document"][number])
    first, last = int(span["first"]), int(span["last"])
    overlap = (min(last, mention.last) - max(first, mention.first) + 1) / (
        max(last, mention.last) - min(first, mention.first) + 1
    )
    # A gene that the vocabulary lacks, in a text that names another species than ours, is of that species.
    is_foreign = has_id and any(
        named >> bit & 1 and taxon != HUMAN for bit, taxon in enumerate(lattice.taxa[0].tolist())
    )
    is_unknown = mention.lacks_concept and not is_foreign
    gold = set(mention.concepts)
    own = slice(span["first_option"], span["end_option"])
    listed = lattice.candidates[lattice.options["candidate"][own]]
    rows = lattice.options[["concept", "bundle", "way"]][own].tolist()
    # A coordination whose items are all names means those items, whatever concept some corpus chose for it.
    splits = [bundle for _, bundle, way in rows if way == SPLIT]
    if (
        listed["has_clean_split"][0]
        and len(splits) == 1
        and not taxa[lattice.bundles[splits[0], 0]]
        and overlap == 1
    ):
        gold = set(lattice.bundles[splits[0]].tolist()) - {NO_CONCEPT}
    # Where the annotators' concept is no candidate, the vocabulary's is better than none.
    if gold and not taxa[min(gold)] and gold.isdisjoint(concept for concept, _, _ in rows):
        gold = (
            set(listed["concept"][(listed["way"] == EXACT) & (listed["grade"] != CORPUS_ONLY)][:1].tolist())
            or gold
        )
    has_foreign = rows[-1][2] == FOREIGN
    for position, (concept, bundle, way) in enumerate(rows, own.start):
        if overlap <= verdicts.overlap[position]:
            continue
        offered = {concept} if bundle == MISSING else set(lattice.bundles[bundle].tolist()) - {NO_CONCEPT}
        # Of a gene in several species, any one will do.
        of_its_species = {each for each in gold if taxa[each] == taxa[concept]}
        wanted = of_its_species or gold or (offered if is_unknown else {NO_CONCEPT})
        verdicts.overlap[position] = overlap
        verdicts.agreement[position] = 2 * len(offered & wanted) / (len(offered) + len(wanted))
        verdicts.is_sound[position] = overlap == 1 and offered <= {*(mention.concepts or [NO_CONCEPT])}
        # Either reason for no concept gives the same row, but only one is the cause.
        if concept == NO_CONCEPT and has_foreign and not (mention.concepts or is_unknown):
            verdicts.agreement[position] = (way == FOREIGN) == mention.lacks_concept


def option_values(lattice: Lattice, verdicts: Verdicts, settings: Settings) -> np.ndarray:
    """A right mention adds 1. An inexact span is never a gain, so the best state has exact spans only."""
    options = lattice.options
    floor = np.where(options["concept"] == NO_CONCEPT, settings.unlinked_value, settings.mislinked_value)
    exact = floor + (1 - floor) * verdicts.agreement
    inexact = settings.spurious_value * (1 - (verdicts.overlap + verdicts.agreement) / 2)
    repeats = lattice.spans["repeats"][options["span"]] + 1.0
    return (
        ~verdicts.is_free
        * np.where(verdicts.overlap == 1, exact, inexact)
        * repeats**-settings.repeat_discount
    )
