"""Names that a vocabulary lists only with more words."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import permutations

import pyarrow as pa

from jlink_fast.lexicon.listings import RELATED
from recipes.more_names import Names, headings, name_key, with_names

_MIN_CONCEPTS, _MAX_DRUGS = 2, 3
_SALT = r"(?i)^(sodium|potassium) | (sodium|potassium|calcium|\w*hydr(ate|ochloride)|\w+ate)\b"


def with_implied_names(vocabulary: pa.Table, annotated: Iterable[str]) -> pa.Table:
    """MeSH has "surgical blood loss" and "postoperative blood loss", both under Hemorrhage. So
    that is "blood loss".

    A phrase is added if every descriptor that has it after one more word is a child of the same one. It must
    be among the `annotated` texts too, or "aortic valve" would become a disease.
    """
    rows = [row for row in vocabulary.to_pylist() if row["concept_id"].startswith("MESH:D")]
    parents = {row["concept_id"]: {*row["parent_ids"], row["concept_id"]} for row in rows}
    holders, spellings = defaultdict(set), {}
    for row in rows:
        for name in (row["name"], *row["synonyms"]):
            if modified := re.fullmatch(r"[A-Za-z]{4,} ([A-Za-z]{4,}(?: [A-Za-z]{4,})+)", name):
                holders[name_key(modified[1])].add(row["concept_id"])
                spellings.setdefault(name_key(modified[1]), modified[1].lower())
    shared = {
        key: set.intersection(*(parents[each] for each in own)) - own
        for key, own in holders.items()
        if len(own) >= _MIN_CONCEPTS
    }
    wanted = set(map(name_key, annotated))
    return with_names(
        vocabulary,
        [(min(own), spellings[key]) for key, own in shared.items() if len(own) == 1 and key in wanted],
    )


def with_combinations(
    chemicals: pa.Table, brands: Mapping[str, set[str]], reserved: Collection[str] = ()
) -> pa.Table:
    """Papers write "abacavir/lamivudine" for MeSH's "abacavir, lamivudine drug combination".

    `brands` has the drugs in each.
    """
    pairs, concepts = [], {}
    for concept, name in headings(chemicals):
        if found := re.fullmatch(r"(?i)(.+?)[ ,]+(?:drug )?combination", name):
            drugs = [re.sub(_SALT, "", each) for each in re.split(r" ?- ?|, (?:and )?| and ", found[1])]
            if 1 < len(drugs) <= _MAX_DRUGS and all(
                re.fullmatch(r"[A-Za-z]{5,}(?: acid)?", each) for each in drugs
            ):
                pairs += [(concept, "/".join(order)) for order in permutations(drugs)]
                concepts[frozenset(map(str.lower, drugs))] = concept
    named = [
        (concepts[key], brand)
        for brand, drugs in sorted(brands.items())
        if (key := frozenset(drugs)) in concepts
    ]
    return with_names(chemicals, pairs, Names(named, "UNII", RELATED), reserved=reserved)
