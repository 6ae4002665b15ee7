"""Short, model-labelled statements, made by filling frames with the corpora's names.

The corpora label whole abstracts, seldom say that a drug treats a disease, and never that a list is no
relation. Since any name can stand in any frame, only the wording can explain a label.
"""

import random
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from jlink_fast.corpus import AnnotatedDocument, Annotation, Relation

_TYPE_OF_SLOT = {"C": "ChemicalEntity", "D": "DiseaseOrPhenotypicFeature", "G": "GeneOrGeneProduct"}
_SLOT = re.compile(r"\b([CDG][12]?)\b")
_CHOICE = re.compile(r"\[([^\[\]]*)\]|\$(\w+)")
_USES_OF_A_FRAME = 24


def plain_statements(biored: Sequence[AnnotatedDocument]) -> list[AnnotatedDocument]:
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    names = {slot: _names(biored, entity_type) for slot, entity_type in _TYPE_OF_SLOT.items()}
    generator, documents = random.Random(0), []

    def choose(found: re.Match) -> str:
        return _CHOICE.sub(
            choose, generator.choice((listed["words"][found[2]] if found[2] else found[1]).split("|"))
        )

    for labels, frames in listed["frames"].items():
        for frame in frames * _USES_OF_A_FRAME:
            text, annotations, ids = "", [], {}
            for place, part in enumerate(_SLOT.split(" ".join(_CHOICE.sub(choose, frame).split()) + ".")):
                if place % 2:
                    name, ids[part] = generator.choice(names[part[0]])
                    annotations.append(Annotation(len(text), len(text) + len(name), part[0], (ids[part],)))
                text += name if place % 2 else part
            said = (each.split() for each in labels.split(",") if each != "nothing")
            relations = tuple(
                Relation(ids[one], label, ids[other], "correlate" in label) for one, label, other in said
            )
            text = text[0].upper() + text[1:] if text.split()[0].islower() else text
            documents.append(
                AnnotatedDocument(f"frame {len(documents)}", text, tuple(annotations), relations)
            )
    return documents


def _names(documents: Sequence[AnnotatedDocument], entity_type: str) -> list[tuple[str, str]]:
    """A name for each concept. Short forms are left out, as nothing here would define them."""
    names = {
        each.concept_ids[0]: text
        for document in documents
        for each in document.annotations
        if each.type == entity_type and len(each.concept_ids) == 1
        if re.fullmatch(
            "[A-Z]{3,5}[0-9]" if entity_type == _TYPE_OF_SLOT["G"] else "[a-z ]{6,}(?<!ic)(?<!ed)",
            text := document.text[each.start_char : each.end_char],
        )
    }
    return [(name, concept) for concept, name in sorted(names.items())]
