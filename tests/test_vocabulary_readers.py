import gzip

import pytest

from jlink_fast import schema
from jlink_fast.errors import JLinkError
from jlink_fast.lexicon.readers import read_vocabulary

ROWS = "D001241\tAspirin\tASA|2-acetoxybenzoic acid\nX:2\tPain, Chronic\t\n"
TSV = "id\tname\tsynonyms\n" + ROWS
CSV = 'id,name,synonyms\nD001241,Aspirin,ASA|2-acetoxybenzoic acid\nX:2,"Pain, Chronic",\n'


def names(path):
    return [(row["concept_id"], row["name"], row["synonyms"]) for row in read_vocabulary(path).to_pylist()]


@pytest.mark.parametrize(
    "content",
    [
        TSV,
        CSV,
        ROWS,
        CSV.partition("\n")[2],
        gzip.compress(TSV.encode()),
        "\ufeff" + CSV.replace("\n", "\r\n"),
        TSV.replace("\t", ";"),
        TSV.replace("\t", " \t ").replace("|", " || ").replace("\n", "\n\t\t\n\n"),
        TSV.replace("Pain, Chronic", '"Pain, Chronic"').replace("\t\n", ""),
        "My terms, 2024\n\n" + CSV.replace("id,name,synonyms", '"Concept ID",NAME,Synonyms,,'),
        "# a comment\n" + TSV + TSV,
        "synonyms\tname\tid\nASA|2-acetoxybenzoic acid\tAspirin\tD001241\n\tPain, Chronic\tX:2\n",
    ],
)
def test_a_plain_table_however_it_is_saved(saved, content):
    assert names(saved("terms.txt", content)) == [
        ("MESH:D001241", "Aspirin", ["ASA", "2-acetoxybenzoic acid"]),
        ("X:2", "Pain, Chronic", []),
    ]


def test_repeated_ids_merge(saved):
    content = "D000001\tFirst\ta|b\nX:1\tOther\nMESH:D000001\tSecond\tb|First|c\n"
    assert names(saved("a.tsv", content)) == [
        ("MESH:D000001", "First", ["Second", "a", "b", "c"]),
        ("X:1", "Other", []),
    ]


def test_bare_numbers_are_gene_ids_only_for_genes(saved):
    path = saved("a.tsv", "3569\tIL6\n")
    assert read_vocabulary(path, "Gene")["concept_id"].to_pylist() == ["NCBIGene:3569"]
    assert read_vocabulary(path)["concept_id"].to_pylist() == ["3569"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "DiseaseName\tDiseaseID\tAltDiseaseIDs\tDefinition\tParentIDs\tTreeNumbers\tParentTreeNumbers\tSynonyms",
            '#1 "N"\tMESH:D000001\tMESH:D000009\t"Open quote\tMESH:D000002\tC01.1|C02\tC01\ta|b',
        ),
        (
            "ChemicalName\tChemicalID\tLaterID\tMappedToIDs\tTreeNumbers\tMESHSynonyms\tCTDCuratedSynonyms",
            '#1 "N"\tD000001\tD000009\tD000002\tC01.1|C02\ta\tb|a',
        ),
    ],
)
def test_ctd_columns_are_read_by_name(saved, caplog, header, row):
    table = read_vocabulary(
        saved("CTD.tsv", f"# A notice, with a comma\n#\n# Fields:\n# {header}\n#\n{row}\n")
    )
    assert table.schema == schema.VOCABULARY
    assert table.select(schema.FIRST_VOCABULARY_COLUMNS).to_pylist() == [
        {
            "concept_id": "MESH:D000001",
            "name": '#1 "N"',
            "synonyms": ["a", "b"],
            "alternative_ids": ["MESH:D000009"],
            "parent_ids": ["MESH:D000002"],
            "tree_numbers": ["C01.1", "C02"],
            "taxon_id": None,
            "location": None,
        }
    ]
    assert not caplog.messages


def test_an_unknown_column_is_not_dropped_silently(saved, caplog):
    assert names(saved("a.csv", "id,name,aliases\nX:1,Pain,ache\n")) == [("X:1", "Pain", [])]
    assert "aliases" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no concepts"),
        ("id\tname\n", "no concepts"),
        ("aspirin\nmigraine\n", "line 1: not a TSV or CSV"),
        ("code,label\nX:1,Pain\n", "line 1: 'code' is not plainly an id"),
        ("Pain\tX:1\n", "line 1: 'Pain' is not plainly an id"),
        (TSV + "X:3\n", "line 4: a concept needs an id and a name"),
        (TSV + "\tNameless\n", "line 4: a concept needs an id and a name"),
        (CSV + "X:3,Pain, Acute,ache\n", "line 4: more than 3 columns"),
        (CSV + 'X:3,"Pain\nX:4,Ache\n', "line 4: malformed CSV"),
        (ROWS + TSV, "line 1: a concept above the header"),
        ("id,name,name\n", "several columns"),
        (TSV.encode() + b"X:3\tM\xe9ni\xe8re\n", "line 4: not UTF-8"),
        (gzip.compress(TSV.encode())[:-6], "cut short"),
    ],
)
def test_faults_name_their_line(saved, content, message):
    with pytest.raises(JLinkError, match=message) as caught:
        read_vocabulary(saved("terms.txt", content))
    assert "terms.txt" in str(caught.value)


@pytest.mark.parametrize(
    ("name", "count", "concept_id", "preferred"),
    [
        ("CTD_diseases_2017-06-06.tsv.gz", 11_865, "MESH:D008881", "Migraine Disorders"),
        ("mesh_chemicals_2015ids.tsv.gz", 252_934, "MESH:D001241", "Aspirin"),
    ],
)
def test_real_vocabularies(data_dir, name, count, concept_id, preferred):
    table = read_vocabulary(data_dir / "vocab" / name)
    assert len(table) == count
    assert not any(
        column.null_count for column in table.drop_columns(["taxon_id", "location", "source"]).columns
    )
    [row] = table.slice(table["concept_id"].index(concept_id).as_py(), 1).to_pylist()
    assert row["name"] == preferred
    assert row["synonyms"]
    assert row["tree_numbers"]
