"""Each name's source and status, from the readers to the table of names."""

import pytest
from test_gene_readers import HEADER, ROWS

from jlink_fast.lexicon import dictionary
from jlink_fast.lexicon.concepts import list_names
from jlink_fast.lexicon.listings import list_synonyms, with_fields
from jlink_fast.lexicon.readers import merge_vocabularies, read_vocabulary
from jlink_fast.model.extension import Vocabulary

MESH = """<DescriptorRecordSet><DescriptorRecord><DescriptorUI>D000001</DescriptorUI>
<DescriptorName><String>Zorbol</String></DescriptorName>
<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo><DescriptorUI>D000002</DescriptorUI>
</DescriptorReferredTo></PharmacologicalAction></PharmacologicalActionList>
<TreeNumberList><TreeNumber>D01</TreeNumber></TreeNumberList><ConceptList>
<Concept PreferredConceptYN="Y"><TermList><Term><String>Zorbol</String></Term>
<Term><String>Zorbole</String></Term><Term LexicalTag="TRD"><String>Zorax</String></Term></TermList></Concept>
<Concept PreferredConceptYN="N"><TermList><Term><String>Zorbol Sodium</String></Term></TermList></Concept>
</ConceptList></DescriptorRecord></DescriptorRecordSet>"""
OBO = '[Term]\nid: ZZ:1\nname: widget\nsynonym: "gadget" RELATED []\nsynonym: "gizmo" EXACT []\n'
FILES = {
    "gene_info": HEADER + ROWS.partition("\n")[0].replace("MIM:9", "Ensembl:ENSG00000000009"),
    "MeSH": MESH,
    "OBO": OBO,
    "Cellosaurus": OBO.replace("ZZ:1", "CVCL_0001"),
    "table": "id,name,synonyms\nZZ:1,doodad,gadget|thingummy\n",
}
LISTED = {
    "gene_info": (
        "NCBI Gene",
        {"zipper": "preferred", "zipper 1": "preferred"},
        {"Z1", "SHARED", "zip protein"},
    ),
    "MeSH": ("MeSH descriptors", {"Zorax": "related", "Zorbol Sodium": "related"}, {"Zorbole"}),
    "OBO": ("ZZ", {"gadget": "related"}, {"gizmo"}),
    "Cellosaurus": ("Cellosaurus", {}, {"gadget", "gizmo"}),
    "table": (None, {}, {"gadget", "thingummy"}),
}
RELEASED_DIGESTS = {
    "gene_info": "34004c761ef4434d6b5ab99f0ebae429",
    "MeSH": "4ad1bb43c21f21f2dfbce864e02274fc",
    "OBO": "0ae399144fbbd0518958808f778239ee",
    "Cellosaurus": "403666417a4e205350825502d7a972e0",
    "table": "0302f8b956153cb27eaf527a2dc9a971",
}


def listed(vocabulary):
    return {row["text"]: (row["source"], row["status"]) for row in list_synonyms(vocabulary).to_pylist()}


@pytest.mark.parametrize("name", FILES)
def test_a_reader_gives_sources_and_statuses_and_the_released_digest(saved, name):
    vocabulary, (source, statuses, plain) = read_vocabulary(saved("names", FILES[name])), LISTED[name]
    assert vocabulary["source"].to_pylist() == [source]
    expected = statuses | dict.fromkeys(plain, "synonym")
    assert listed(vocabulary) == {text: (source, status) for text, status in expected.items()}
    assert Vocabulary("", vocabulary).digest() == RELEASED_DIGESTS[name]


def test_a_merged_name_keeps_its_first_listing_up_to_the_table_of_names(saved):
    merged = merge_vocabularies([read_vocabulary(saved(name, FILES[name])) for name in ("OBO", "table")])
    assert listed(merged) == {
        "doodad": (None, "synonym"),
        "gizmo": ("ZZ", "synonym"),
        "gadget": ("ZZ", "related"),
        "thingummy": (None, "synonym"),
    }
    names = list_names({"Thing": merged}).to_pydict()
    statuses = dict(zip(names["text"], names["status"], strict=True))
    assert [statuses[text] for text in ("widget", "gizmo", "gadget")] == [
        dictionary.PREFERRED,
        dictionary.SYNONYM,
        dictionary.RELATED,
    ]


def test_synonyms_that_were_changed_without_their_statuses_are_refused(saved):
    with pytest.raises(ValueError, match="differ in number"):
        list_synonyms(with_fields(read_vocabulary(saved("zz.obo", OBO)), synonyms=[["gizmo"]]))
