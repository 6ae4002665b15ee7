"""A name's candidates, which are the same in every document, and a span's options, which are not."""

import numpy as np

from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.jit import Record, helper, record

WAY_NAMES = (
    "exact",
    "reordered",
    "variant",  # what `explain` calls RESPELLED
    "prefixed",
    "namesake",
    "bundle",
    "split",
    "swapped",
    "retrieved",
    "parent",
    "unlinked",
    "foreign",
    "anecdote",
    "short form",
)
EXACT, REORDERED, RESPELLED, PREFIXED, NAMESAKE, BUNDLE, SPLIT, SWAPPED, RETRIEVED, PARENT = range(10)
UNLINKED, FOREIGN = 10, 11  # no concept; the second, for being a gene of a species that the model lacks
ANECDOTE = 12  # a link that only one or two documents have
OWN_SHORT_FORM = 13  # the span is a long form, and its short form names the concept
NO_CONCEPT = -1
MAX_OPTIONS = 32  # for one span
MAX_PARTS = 8  # concepts of one option

# How a concept was found for a name. A name's first candidate is that of no concept. These records last only
# until their features are weighed.
CANDIDATE = record(
    dropped=np.uint64,  # the stem that was swapped away or left unpaired, or 0
    added=np.uint64,  # the listed name's stem in its place
    span=np.int32,  # the batch's first with this name
    first_rival=np.int32,  # the name's candidates
    end_rival=np.int32,
    concept=np.int32,
    taxon=np.int32,
    bundle=np.int32,  # its row of further concepts, or MISSING
    bag=np.int32,  # where the listed name was found; MISSING for the span's own words
    documents=np.int32,  # training documents that link the name to the concept
    swap_concepts=np.int32,  # of a swap: the concepts that attest it
    meant=np.int32,  # unlabelled documents that define the name as the concept
    similarity=np.float32,
    ratio=np.float32,
    rivals=np.int8,  # the name's other concepts of its taxon
    way=np.int8,
    status=np.int8,
    grade=np.int8,
    rank=np.int8,  # among the concepts of its taxon found the same way
    votes=np.int8,  # names that led to the concept
    split_shortfall=np.int8,  # of a split: 0 if every item is a name, and more for each that is not
    shared_words=np.int8,  # of a split: 1 if its items share their first words, 2 their last, 3 both
    origin_way=np.int8,  # of a namesake: how the gene in the other species was found
    dropped_kind=np.int8,
    added_kind=np.int8,
    misfit=np.int8,  # of the name's ending, by `ending_misfit`
    members=np.int8,  # of a gene's name: how many of "1", "2", "a" and "alpha" would make it another
    has_clean_split=np.bool_,  # each item of the name is a name
    has_bundle=np.bool_,  # one of the name's candidates has several concepts
    has_other_case=np.bool_,  # no vocabulary writes the name in the span's letter case
    fits_short_form=np.bool_,  # the document's short form for these words names the concept too
    is_dropped=np.bool_,  # `remove_dropped` takes it out
    is_own=np.bool_,  # the span's own words lead to it
    is_inherited=np.bool_,  # from the span's long form
)

OPTION = record(
    # From the candidate. The table of names keeps these.
    concept=np.int32,
    parent=np.int32,
    taxon=np.int32,
    bundle=np.int32,
    score=np.float32,  # of the features that depend on the name alone
    candidate=np.int32,  # its place among the candidates of the batch that first had the name
    way=np.int8,
    rivals=np.int8,
    is_own=np.bool_,
    is_inherited=np.bool_,
    is_rare_sense=np.bool_,
    # What the document says of the concept; `survey_concepts` fills these in.
    is_bracketed_alias=np.bool_,  # the one candidate of the span in the brackets that follow
    other_texts=np.int8,  # other likely texts that name it exactly
    relative=np.int8,
    span=np.int32,
    counter=np.int32,  # the document's first option with the concept
    mentions=np.int32,  # likely spans that have it as a candidate
    later=np.int32,  # those after this span
)


@helper
def has_one_concept(candidate: Record) -> bool:
    return candidate.concept != NO_CONCEPT and candidate.bundle == MISSING
