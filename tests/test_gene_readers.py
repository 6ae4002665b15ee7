import gzip

import pytest

from jlink_fast import schema
from jlink_fast.errors import JLinkError, UsageError
from jlink_fast.kinds.genes.knowledge_files import read_knowledge
from jlink_fast.lexicon.readers import merge_vocabularies, read_vocabulary
from jlink_fast.lexicon.readers.retired import with_retired_ids

HEADINGS = (
    "tax_id GeneID Symbol LocusTag Synonyms dbXrefs chromosome map_location description type_of_gene "
    "Symbol_from_nomenclature_authority Full_name_from_nomenclature_authority Nomenclature_status "
    "Other_designations Modification_date"
)
HEADER = "#" + HEADINGS.replace(" ", "\t") + "\n"
ROWS = (
    "9606;1;ZIP;-;Z1|SHARED;MIM:9|HGNC:HGNC:11;1;1p2;zipper;protein-coding;ZIP;zipper 1;O;zip protein;"
    "20200101\n"
    "9606;2;ID1;-;SHARED;HGNC:HGNC:12;2;-;uncharacterized LOC2;ncRNA;-;-;-;-;20200101\n"
    "9606;3;LOC3;-;-;-;2;-;an enhancer;biological-region;-;-;-;-;20200101\n"
    "9606;4;NEWENTRY;-;-;-;-;-;Record to support submissions;other;-;-;-;-;20200101\n"
    "63221;5;ND6;-;-;-;MT;-;a subunit;protein-coding;-;-;-;-;20200101\n"
    "10090;6;ZIP;-;-;MGI:MGI:77;3;3 A1|3 2.5 cM;zipper;protein-coding;-;-;-;-;20200101\n"
).replace(";", "\t")


@pytest.fixture
def genes(saved):
    return read_vocabulary(saved("genes.gene_info", HEADER + ROWS))


def pairs(knowledge):
    assert knowledge.schema == schema.KNOWLEDGE
    return [(row["concept_id"].removeprefix("NCBIGene:"), row["value"]) for row in knowledge.to_pylist()]


def test_gene_info(genes):
    assert genes.schema == schema.VOCABULARY
    assert [tuple(row.values())[:8] for row in genes.to_pylist()] == [
        (
            "NCBIGene:1",
            "ZIP",
            ["Z1", "SHARED", "zipper", "zipper 1", "zip protein"],
            ["HGNC:11"],
            [],
            ["protein-coding"],
            9606,
            "1p2",
        ),
        ("NCBIGene:2", "ID1", ["SHARED"], ["HGNC:12"], [], ["ncRNA"], 9606, None),
        ("NCBIGene:6", "ZIP", ["zipper"], ["MGI:77"], [], ["protein-coding"], 10090, "3 A1|3 2.5 cM"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        f"#Format: {HEADINGS} (tab is used as a separator, pound sign - start of a comment)\n{ROWS}",
        ROWS,
        gzip.compress((HEADER + ROWS + HEADER + ROWS).encode()),
        "\ufeffMy genes\n\n" + (HEADER[1:].upper() + ROWS).replace("\t", " ; ").replace("\n", "\r\n;;\r\n"),
    ],
)
def test_gene_info_however_it_is_saved(saved, genes, content):
    assert read_vocabulary(saved("other.txt", content)) == genes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER, "no genes"),
        (HEADER + ROWS.replace("zipper 1", "zipper\t1"), "line 2: more columns"),
        (HEADER + ROWS + "9606\t7\tCUT\t-", "line 8: a gene needs"),
        (HEADER + ROWS.replace("9606", "human"), "line 2: 'human' is not an NCBI Taxonomy id"),
        (HEADER + ROWS.replace("\t1\tZIP", "\tone\tZIP"), "line 2: 'one' is not an NCBI Gene id"),
        ("id,name,taxon_id\n1,ZIP,human\n", "line 2: 'human' is not an NCBI Taxonomy id"),
    ],
)
def test_faults_in_genes(saved, content, message):
    with pytest.raises(JLinkError, match=message):
        read_vocabulary(saved("genes.txt", content))


def test_the_first_tables_species_and_location_win(saved, genes):
    own = read_vocabulary(
        saved("own.csv", "id,name,taxon_id,location\n1.0,Mine,,9q9\n8,New,10116,\n"), "Gene"
    )
    merged = merge_vocabularies([own, genes]).select(["name", "taxon_id", "location"]).to_pylist()
    assert [tuple(row.values()) for row in merged[:2]] == [("Mine", 9606, "9q9"), ("New", 10116, None)]


@pytest.mark.parametrize(
    "content",
    [
        "old_entrez_gene_id\tnew_entrez_gene_id\tdate\n1\t9\t20200101\n9\t2\t20210101\n",
        "#tax_id\tGeneID\tDiscontinued_GeneID\tDiscontinued_Symbol\tDiscontinue_Date\n"
        "9606\t9\t1\tZIP\t20200101\n9606\t2\t9\tX\t20210101\n10090\t-\t6\tZIP\t20210101\n",
    ],
)
def test_retired_ids_follow_chains_and_hand_on_their_names(saved, genes, content):
    human, mouse = with_retired_ids(genes, saved("history", content)).to_pylist()
    assert (human["concept_id"], human["name"], mouse["concept_id"]) == ("NCBIGene:2", "ID1", "NCBIGene:6")
    assert {"ZIP", "zipper"} <= set(human["synonyms"])
    assert {"NCBIGene:1", "NCBIGene:9", "HGNC:11"} <= set(human["alternative_ids"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\t2\n", "line 1: not a table of retired ids"),
        ("old_id,new_id\n1\n", "line 2: a row needs"),
        ("old_id,new_id\n1,x\n", "line 2: 'x' is not"),
        ("old_id,new_id\n1,2\n2,1\n", "by itself"),
    ],
)
def test_faults_in_retired_ids(saved, genes, content, message):
    with pytest.raises(JLinkError, match=message):
        with_retired_ids(genes, saved("history", content))


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("go", "go_id\tgo_name\tgene_ids\nGO:1\tliver\t2|1\nGO:2\tbiological_process\t1\n"),
        (
            "go",
            "#tax_id\tGeneID\tQualifier\tGO_term\n9\t1\t-\tliver\n9\t2\t-\tliver\n9\t6\tNOT enables\tliver\n",
        ),
        ("tissue", "P1\tZIP\tBTO:1\tliver\tx\nP1\tZIP\tBTO:1\tliver\ty\nP2\tID1\tBTO:1\tliver\tx\n"),
        ("tissue", "ID1\tliver\nZ1\tliver\n"),
        ("tissue", "\ufeffMy tissues\r\n\r\nGene ID;Tissue\r\nNCBIGene:1 ; liver\r\n;\r\nHGNC:12;liver;\r\n"),
    ],
)
def test_terms(saved, genes, caplog, kind, content):
    assert pairs(read_knowledge(kind, saved("terms", content), genes)) == [("1", "liver"), ("2", "liver")]
    assert not caplog.messages


def test_partners_go_both_ways_and_can_be_held_out_by_citation(saved, genes):
    path = saved(
        "partners",
        "source_code\ttarget_code\tpubmed\nHGNC:12\tHGNC:11\t7|8\nHGNC:11\tHGNC:11\t8\nHGNC:11\tMGI:77\t7\n",
    )
    assert len(read_knowledge("partner", path, genes)) == 4
    kept = read_knowledge("partner", path, genes, without_pmids={"7"})
    assert pairs(kept) == [("1", "NCBIGene:2"), ("2", "NCBIGene:1")]


def test_partners_that_pair_nothing_are_refused(saved, genes):
    with pytest.raises(JLinkError, match="no row pairs two genes"):
        read_knowledge("partner", saved("partners", "1\tliver\n"), genes)


def test_unknown_and_ambiguous_genes_are_counted_once(saved, genes, caplog):
    path = saved("terms", "1\tliver\n99\tliver\n99\tlung\nSHARED\tlung\n")
    assert pairs(read_knowledge("tissue", path, genes)) == [("1", "liver")]
    [warning] = caplog.messages
    assert "2 of its 3 genes" in warning


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("1\tliver\n2\n", "line 2: a row needs a gene and a tissue"),
        ("1,liver\n2,lung, left\n", "line 2: more than 2 columns"),
        ("liver\t1\n", "none of its genes"),
        ("source_code\ttarget_code\n1\t2\n", "a table of partners"),
    ],
)
def test_faults_in_knowledge(saved, genes, content, message):
    with pytest.raises(JLinkError, match=f"known.txt.*{message}"):
        read_knowledge("tissue", saved("known.txt", content), genes)


def test_an_unknown_kind_is_refused(saved, genes):
    with pytest.raises(UsageError, match="choose from"):
        read_knowledge("pathway", saved("terms", "1\tx\n"), genes)


@pytest.mark.parametrize(("name", "taxon"), [("2015/Homo_sapiens", 9606), ("2021/Mus_musculus", 10090)])
def test_a_real_file_has_one_species(data_dir, name, taxon):
    genes = read_vocabulary(data_dir / f"genes/{name}.gene_info.gz")
    assert genes["taxon_id"].unique().to_pylist() == [taxon]
    assert len(genes) > 50_000
