"""Putting what the grammar of variants accepts among the dictionary's matches."""

import numpy as np

from jlink_fast.kinds.variants.finding import find_variants
from jlink_fast.lexicon.matches import MATCH, Findings
from jlink_fast.runtime.arrays import records
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.records import inserted
from jlink_fast.text.tokenise import Text


def with_variants(text: Text, findings: Findings) -> Findings:
    """A run of tokens that is a name too, as "T47D" is, stays one match, and gains a form."""
    matches, definitions = findings
    variants = find_variants(text.data, text)
    if not len(variants):
        return findings
    known, wanted = (each["first"].astype(np.int64) << 32 | each["last"] for each in (matches, variants))
    places = np.searchsorted(known, wanted)
    is_new = known.take(places, mode="clip") != wanted if len(known) else np.ones(len(wanted), np.bool_)
    matches["form"][places[~is_new]] = variants["form"][~is_new]
    added = records(MATCH, **{field: variants[field][is_new] for field in ("first", "last", "form")})
    added["name"] = added["definition"] = MISSING
    long_matches = definitions["long_match"]
    long_matches += np.searchsorted(places[is_new], long_matches, "right").astype(np.int32)
    return Findings(inserted(matches, places[is_new], added), definitions)
