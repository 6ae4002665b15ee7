"""Why a mention was chosen: its score template by template, its rivals, and the name that it matched."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from jlink_fast.kinds.name_table import NameTable
from jlink_fast.lattice.options import NO_CONCEPT, PARENT, WAY_NAMES
from jlink_fast.lexicon.names import clean_names
from jlink_fast.lexicon.retrieve import spell_bag
from jlink_fast.model.added import AddedEngine
from jlink_fast.model.engine import Engine, Found, Solution
from jlink_fast.model.extents import extents_of
from jlink_fast.model.grounding import scene_of
from jlink_fast.model.mentions import MENTION, weigh_rivals
from jlink_fast.model.users_names import users_bonuses
from jlink_fast.runtime.arrays import records
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.runtime.static_table import values_of
from jlink_fast.search.state import TIES
from jlink_fast.templates import FAMILIES, TIE_FAMILIES, any_type, describe_options, describe_spans
from jlink_fast.templates.features import Listing, gather
from jlink_fast.templates.weight_table import WeightTable, weights_of
from jlink_fast.text.batch import Batch

_MAX_RIVALS = 5
_TEMPLATE_OF_FAMILY = {family.key: family.template for family in FAMILIES}

REASONS = pa.schema(
    [
        ("found_by", pa.string()),
        ("matched_name", pa.string()),
        ("total", pa.float64()),
        ("templates", pa.list_(pa.struct([("template", pa.string()), ("score", pa.float64())]))),
        (
            "rivals",
            pa.list_(
                pa.struct(
                    [
                        *((name, pa.string()) for name in ("text", "type", "concept_id", "concept_name")),
                        ("total", pa.float64()),
                    ]
                )
            ),
        ),
    ]
)

NamesOf = Callable[[int], list[str]]  # a concept's names in its vocabulary


def explain_text(
    engine: Engine | AddedEngine, batch: Batch, taxon: int, types: list[str], names_of: NamesOf
) -> tuple[Found, list[dict[str, Any]]]:
    """The rows, and a record of `REASONS` for each."""
    if isinstance(engine, AddedEngine):
        return _explain_added(engine, batch, names_of)
    solution = engine.solve(batch, taxon, NameTable())
    found, chosen = engine.report(batch, solution)
    explainer = _Explainer(engine, batch, solution, types)
    rows = zip(chosen.tolist(), found.concepts.tolist(), strict=True)
    reasons = [explainer.explain(option, concept, names_of) for option, concept in rows]
    for reason, extent, option in zip(reasons, found.extents, chosen, strict=True):
        if extent["start"] != explainer.starts[solution.lattice.options["span"][option]]:
            reason["found_by"] += ", of its long form"  # whose row the short form has taken
    return found, reasons


def _explain_added(
    engine: AddedEngine, batch: Batch, names_of: NamesOf
) -> tuple[Found, list[dict[str, Any]]]:
    named, odds, kept = engine.solve(batch)
    found, rows = engine.report(batch, named, odds, kept)
    reasons = []
    for extent, concept, total in zip(
        found.extents, found.concepts.tolist(), odds[rows].tolist(), strict=True
    ):
        names = [batch.data[extent["start"] : extent["end"]].tobytes().decode(), *names_of(concept)]
        keys = clean_names(pa.array(names), engine.index.language).keys["name"]
        matched = next((name for name, key in zip(names[1:], keys[1:], strict=True) if key == keys[0]), None)
        templates = [{"template": any_type.TEMPLATE.name, "score": total}]
        found_by = "exact" if matched else "exact, of its long form"
        reasons.append(
            {
                "found_by": found_by,
                "matched_name": matched,
                "total": total,
                "templates": templates,
                "rivals": [],
            }
        )
    return found, reasons


class _Explainer:
    def __init__(self, engine: Engine, batch: Batch, solution: Solution, types: list[str]) -> None:
        self._index, self._solution, self._types = engine.index, solution, types
        spans, options = solution.lattice.spans, solution.lattice.options
        firsts = spans["first"][options["span"]].astype(np.int64)
        self._by_first, self._firsts = np.argsort(firsts, kind="stable"), np.sort(firsts)
        self._longest = int((spans["last"] - spans["first"]).max(initial=0))
        scene, weights = (
            scene_of(engine.text_of(batch), engine.grounds, solution.lattice),
            engine.parameters.joint,
        )
        self._of_spans = _by_template(gather(describe_spans, 0, scene, readable=True), weights, spans["type"])
        sink = gather(describe_options, 0, scene, readable=True)
        self._of_options = _by_template(sink, weights, spans["type"][options["span"]])
        places = records(MENTION, **{name: spans[name] for name in ("document", "first", "last", "type")})
        extents = extents_of(batch, engine.index, places)
        self.starts, self._bonuses = extents["start"], users_bonuses(solution.lattice)
        self._texts = [
            batch.data[start:end].tobytes().decode() for start, end in extents[["start", "end"]].tolist()
        ]

    def explain(self, chosen: int, concept: int, names_of: NamesOf) -> dict[str, Any]:
        lattice, graph, scores, state, *_ = self._solution
        option = lattice.options[chosen]
        span = lattice.spans[option["span"]]
        contenders = self._overlapping(span)
        ties = np.empty((len(contenders), TIES))
        weigh_rivals(graph, scores, state, chosen, contenders, ties)
        totals = dict(
            zip(contenders.tolist(), (scores.options[contenders] + ties.sum(axis=1)).tolist(), strict=True)
        )

        templates = Counter({"proposer": float(span["odds"]), "your name": float(self._bonuses[chosen])})
        templates.update(self._of_spans[option["span"]])
        templates.update(self._of_options[chosen])
        for family, score in zip(TIE_FAMILIES, ties[contenders == chosen][0].tolist(), strict=True):
            templates.update({_TEMPLATE_OF_FAMILY[family]: score})
        rivals = sorted(totals.keys() - {chosen}, key=lambda rival: (-totals[rival], rival))[:_MAX_RIVALS]
        return {
            "found_by": WAY_NAMES[option["way"]] + (", of its long form" if option["is_inherited"] else ""),
            "matched_name": self._matched_name(option, concept, names_of),
            "total": totals[chosen],
            "templates": [
                {"template": name, "score": score} for name, score in templates.most_common() if score
            ],
            "rivals": [self._describe_rival(rival) | {"total": totals[rival]} for rival in rivals],
        }

    def _overlapping(self, span: np.void) -> np.ndarray:
        """The options that share a token with a span. Only nearby ones are looked at, to keep time linear."""
        start, end = self._firsts.searchsorted([span["first"] - self._longest, span["last"] + 1])
        nearby, lattice = np.sort(self._by_first[start:end]), self._solution.lattice
        return nearby[lattice.spans["last"][lattice.options["span"][nearby]] >= span["first"]]

    def _describe_rival(self, number: int) -> dict[str, Any]:
        lattice = self._solution.lattice
        option = lattice.options[number]
        concepts = (
            np.array([option["concept"]])
            if option["bundle"] == MISSING
            else lattice.bundles[option["bundle"]]
        )
        linked = self._index.concepts.take(concepts[concepts != NO_CONCEPT])
        return {
            "text": self._texts[option["span"]],
            "type": self._types[lattice.spans["type"][option["span"]]],
            "concept_id": "|".join(linked["concept_id"].to_pylist()) or None,
            "concept_name": "|".join(linked["name"].to_pylist()) or None,
        }

    def _matched_name(self, option: np.void, concept: int, names_of: NamesOf) -> str | None:
        """The vocabulary's name; or, where a training mention or a child's name matched, its stems."""
        if concept == NO_CONCEPT or option["bundle"] != MISSING:
            return None
        spans, names = self._solution.lattice.spans, names_of(concept)
        origin = spans["long_form"][option["span"]] if option["is_inherited"] else option["span"]
        keys = clean_names(pa.array(names), self._index.language).keys
        bag = int(self._solution.lattice.candidates["bag"][option["candidate"]])
        fits = keys["name"] == spans["key"][origin]
        if bag != MISSING and option["way"] != PARENT:
            for field in ("bag", "folded", "folded_bag"):
                fits |= values_of(self._index.bags.table, keys[field]) == bag
        if fits.any():
            return names[fits.argmax()]
        return (bag != MISSING and spell_bag(self._index.retrieval, bag)) or self._texts[origin]


def _by_template(sink: Listing, weights: WeightTable, types: np.ndarray) -> list[Counter[str]]:
    """Each owner's score, template by template."""
    owners = sink.features["owner"]
    scores = weights_of(weights, sink.features["key"], types[owners])
    sums: list[Counter[str]] = [Counter() for _ in types]
    for owner, family, weight in zip(owners.tolist(), sink.operands[:, 0], scores.tolist(), strict=True):
        sums[owner].update({_TEMPLATE_OF_FAMILY[family]: weight})
    return sums
