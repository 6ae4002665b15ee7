"""The candidate concepts of whole names, without recognition, and what speaks for each."""

import numpy as np

from jlink_fast.kinds.name_table import NameTable
from jlink_fast.lattice.options import EXACT, MAX_PARTS, NO_CONCEPT
from jlink_fast.lattice.spans import Lattice
from jlink_fast.lexicon.dictionary import ANY_TAXON, MAX_SPAN_WORDS, PREFERRED
from jlink_fast.model.added import AddedEngine
from jlink_fast.model.engine import Engine
from jlink_fast.model.grounding import Recall, build_lattice, find_matches
from jlink_fast.model.mentions import EVIDENCE_NAMES
from jlink_fast.model.unpruned import even_proposals
from jlink_fast.runtime.arrays import records
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.text.batch import Batch
from jlink_fast.text.tokenise import Text, word_tokens

# These mean what they do in the lattice's candidates.
_OF_CANDIDATE = {
    "way": np.int8,
    "origin_way": np.int8,
    "grade": np.int8,
    "dropped_kind": np.int8,
    "added_kind": np.int8,
    "rank": np.int8,
    "split_shortfall": np.int8,
    "similarity": np.float32,
    "ratio": np.float32,
}
CANDIDATE = np.dtype(
    [
        ("name", np.int64),
        ("type", np.int32),
        ("concepts", np.int32, MAX_PARTS),  # several for a coordination; padded with NO_CONCEPT
        ("log_share", np.float32),  # of the model's probability, among the name's candidates of the type
        ("log_linked", np.float32),  # of its probability that the name has any concept of the type
        ("prior", np.float32),  # the log-odds that a corpus annotates the name as the type
        *_OF_CANDIDATE.items(),
    ]
)
_MIN_SHARPNESS = 0.2


def find_candidates(engine: Engine | AddedEngine, batch: Batch, types: np.ndarray, taxon: int) -> np.ndarray:
    """Each document is one name."""
    text = engine.text_of(batch)
    if isinstance(engine, Engine):
        return _weigh(engine, text, list_candidates(engine, text, types, taxon))
    names, firsts, lasts = _whole_names(text)
    named, _, _ = engine.solve(batch)
    places = np.searchsorted(firsts, named["first"], side="right") - 1
    is_whole = np.isin(named["first"], firsts) & (named["last"] == np.append(lasts, MISSING)[places])
    kept = np.flatnonzero(is_whole & np.isin(named["type"], types))
    return listed_candidates(names[places[kept]], named["type"][kept], named["concept"][kept])


def listed_candidates(names: np.ndarray, types: np.ndarray, concepts: np.ndarray) -> np.ndarray:
    """Candidates that need no weighing, as if each name were its concept's preferred one."""
    candidates = records(CANDIDATE, name=names, type=types)
    candidates["concepts"], candidates["way"], candidates["grade"] = NO_CONCEPT, EXACT, PREFERRED
    candidates["concepts"][:, 0] = concepts
    return candidates


def _whole_names(text: Text) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The names that a span could be, with their first and last tokens."""
    tokens = word_tokens(text)
    bounds = np.searchsorted(tokens, text.starts)
    words = bounds[1:] - bounds[:-1]
    (names,) = ((words > 0) & (words <= MAX_SPAN_WORDS)).nonzero()
    return names, tokens[bounds[names]], tokens[bounds[names + 1] - 1]


def list_candidates(engine: Engine, text: Text, types: np.ndarray, taxon: int = ANY_TAXON) -> Lattice:
    """Each document is one name, and a span of each of the types."""
    findings = find_matches(text, engine.index.dictionary)
    proposals = even_proposals(findings, *_whole_names(text)[1:], types)
    # The caller has said that each is a name, so none is refused for what PubMed usually means by it.
    rules = engine.grounds.rules
    thresholds = rules.thresholds._replace(min_definitions_to_veto=0, min_indexed_to_veto=0)
    grounds = engine.grounds._replace(rules=rules._replace(thresholds=thresholds))
    return build_lattice(
        text, grounds, findings, proposals, taxon, Recall(NameTable(), engine.parameters.joint)
    )


def _weigh(engine: Engine, text: Text, lattice: Lattice) -> np.ndarray:
    spans, options = lattice.spans, lattice.options
    kept = np.flatnonzero(options["concept"] != NO_CONCEPT)
    if not len(kept):
        return np.empty(0, CANDIDATE)
    owners, starts = options["span"], spans["first_option"]
    # A softmax over a span's options, as sharp as calibration found a margin between concepts to be.
    margins = engine.parameters.calibration[:, EVIDENCE_NAMES.index("concept_margin")]
    scores = engine.score(text, lattice) * np.maximum(margins, _MIN_SHARPNESS)[spans["type"][owners]]
    total = np.logaddexp.reduceat(scores, starts)[owners[kept]]
    linked = np.logaddexp.reduceat(np.where(options["concept"] == NO_CONCEPT, -np.inf, scores), starts)
    own, linked = options.take(kept), linked[owners[kept]]
    candidates = records(
        CANDIDATE,
        log_share=scores[kept] - linked,
        log_linked=linked - total,
        name=spans["document"][own["span"]],
        **{field: spans[field][own["span"]] for field in ("type", "prior")},
        **{field: lattice.candidates[field][own["candidate"]] for field in _OF_CANDIDATE},
    )
    concepts, is_bundle = candidates["concepts"], own["bundle"] != MISSING
    concepts[:], concepts[:, 0] = NO_CONCEPT, own["concept"]
    concepts[is_bundle] = np.sort(lattice.bundles[own["bundle"][is_bundle]])[:, ::-1]
    return candidates
