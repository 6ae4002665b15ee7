"""NLM's MeSH XML: descriptors and supplementary concept records."""

import functools
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from lxml import etree

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.xml_records import malformed_xml, unexpanded_entity
from jlink_fast.lexicon.readers.mesh_types import MeshRecord

# The paths to each kind of record's id and name.
_RECORD_PATHS = {
    "DescriptorRecord": ("DescriptorUI", "DescriptorName/String"),
    "SupplementalRecord": ("SupplementalRecordUI", "SupplementalRecordName/String"),
}
_TERMS = "ConceptList/Concept/TermList/Term/String"
_RELATED_TERMS = (
    "ConceptList/Concept[@PreferredConceptYN='N']/TermList/Term/String",
    "ConceptList/Concept/TermList/Term[@LexicalTag='TRD']/String",  # trade names
)
_ACTIONS = "PharmacologicalActionList/PharmacologicalAction/DescriptorReferredTo/DescriptorUI"
# A UNII, a CAS number, an EC number or 0. Since 2025 they are in a list.
_REGISTRY_NUMBERS = "ConceptList/Concept[@PreferredConceptYN='Y']//RegistryNumber"
_UNII = re.compile("[0-9A-Z]{10}")
_MAPPED_TO = "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI"


def read_mesh_records(stream: BinaryIO, name: str) -> list[MeshRecord]:
    try:
        records = list(_records(stream, name))
    except etree.XMLSyntaxError as error:
        raise malformed_xml(f"{name}, line {error.lineno or 1}", str(error.msg)) from error
    if not records:
        raise JLinkError(
            f"{name}: XML without MeSH records; give NLM's desc or supp file, or an ontology in OBO format"
        )
    return records


def _records(stream: BinaryIO, name: str) -> Iterator[MeshRecord]:
    events = etree.iterparse(
        stream,
        tag=tuple(_RECORD_PATHS),
        load_dtd=False,
        no_network=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
    )
    for _, element in events:
        yield _record(element, f"{name}, line {element.sourceline}")
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]


def _record(element: Any, place: str) -> MeshRecord:
    for entity in element.iter(etree.Entity):
        raise unexpanded_entity(place, entity.text)
    ids, names = (_texts(element, path) for path in _RECORD_PATHS[element.tag])
    if not (ids and names):
        raise JLinkError(f"{place}: a record lacks its id or its name; mend or remove the record")
    return MeshRecord(
        f"MESH:{ids[0]}",
        names[0],
        _texts(element, _TERMS),
        _texts(element, "TreeNumberList/TreeNumber"),
        # A star marks the main descriptor.
        [f"MESH:{descriptor.lstrip('*')}" for descriptor in _texts(element, _MAPPED_TO)],
        element.get("SCRClass", "1") if element.tag == "SupplementalRecord" else None,
        [name for path in _RELATED_TERMS for name in _texts(element, path)],
        [f"MESH:{descriptor}" for descriptor in _texts(element, _ACTIONS)],
        [f"UNII:{number}" for number in _texts(element, _REGISTRY_NUMBERS) if _UNII.fullmatch(number)],
    )


def _texts(element: Any, path: str) -> list[str]:
    return [text for found in _compiled(path)(element) if (text := " ".join(found.split()))]


@functools.cache
def _compiled(path: str) -> Any:
    return etree.XPath(f"{path}/text()", smart_strings=False)
