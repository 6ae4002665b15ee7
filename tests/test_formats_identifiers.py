"""The ids of species, cell lines and variants in corpora, in output and in the report."""

import io

import numpy as np
import pyarrow as pa
import pytest

from jlink_fast.formats.common.identifiers import parse_concept_ids, to_pubtator_id
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.formats.report.writer import ReportWriter
from jlink_fast.formats.writers.bioc import BiocJsonWriter, BiocXmlWriter
from jlink_fast.formats.writers.pubtator import PubTatorWriter


@pytest.mark.parametrize(
    ("entity_type", "column", "expected"),
    [
        ("OrganismTaxon", "9606,10090", "NCBITaxon:9606 NCBITaxon:10090"),
        ("Organism", "*9606", "NCBITaxon:9606"),
        ("Species", "Species:9606", "NCBITaxon:9606"),
        ("Gene", "817(Species:9606),24(tax:10116)(Species:10116)", "NCBIGene:817 NCBIGene:24"),
        ("CellLine", "CVCL:0030", "Cellosaurus:CVCL_0030"),
        ("CellLine", "9606", "9606"),  # tmVar3 gives a line's species
        ("SNP", "RS#:334", "dbSNP:rs334"),
        ("SNP", "rs334;Disease:D000755,D006453;VariantGroup:0", "dbSNP:rs334"),
        ("SequenceVariant", "rs334,rs7412", "dbSNP:rs334 dbSNP:rs7412"),
        ("Variant", "tmVar:p|SUB|V|600|E;HGVS:p.V600E;CorrespondingGene:673;RS#:113488022", "HGVS:p.V600E"),
        ("ProteinMutation", "p|SUB|R|97|X;Gene:1,2", "HGVS:p.R97*"),
        ("ProteinMutation", "p|FS|R|97|G|23", "HGVS:p.R97fs"),
        ("ProteinMutation", "p|DEL|508|F", "HGVS:p.F508del"),
        ("DNAMutation", "c|DEL|1521_1523|CTT", "HGVS:c.1521_1523del"),
        ("DNAMutation", "c|SUB|G|IVS3+1|A", ""),
        ("AcidChange", "c|SUB|C||T;RS#:12203592", ""),
        ("SequenceVariant", "|DEL|46|S", ""),
        ("DNAAllele", "c|Allele|A|202", ""),
        ("DNAAllele", "c|Aelle|A|202", ""),
        ("Variant", "ClinVar:12|ClinVar:13", "ClinVar:12 ClinVar:13"),
        ("Variant", "-1", ""),
        ("Chemical", "rs334", "rs334"),
    ],
)
def test_a_corpus_spelling_becomes_curies(entity_type, column, expected):
    assert parse_concept_ids(column, entity_type) == tuple(expected.split())


def test_a_prefix_stays_where_the_type_does_not_imply_it():
    assert to_pubtator_id("NCBITaxon:562", "Species") == "562"
    assert to_pubtator_id("NCBITaxon:562", "Pathogen") == "NCBITaxon:562"


IDS = {
    "Species": ("NCBITaxon:9606",),
    "CellLine": ("Cellosaurus:CVCL_0030",),
    "Variant": ("dbSNP:rs334", "HGVS:c.[88+1G>T;*4_*5del]", "HGVS:p.R97*", "dbSNP:rs7412"),
}


def written(writer_class):
    documents = pa.RecordBatch.from_pylist([{"doc_id": "1", "version": 1, "text": "a b c", "title_end": 5}])
    rows = [
        {"start_char": 2 * n, "end_char": 2 * n + 1, "type": name, "concept_id": each}
        | {"concept_name": None, "score": 1.0}
        for n, (name, ids) in enumerate(IDS.items())
        for each in ids
    ]
    stream = io.BytesIO()
    with writer_class(stream) as writer:
        writer.write(documents, pa.Table.from_pylist(rows), np.zeros(len(rows), int))
    return stream.getvalue().decode()


@pytest.mark.parametrize(
    ("writer_class", "name"),
    [(PubTatorWriter, "a.pubtator"), (BiocXmlWriter, "a.xml"), (BiocJsonWriter, "a.json")],
)
def test_ids_read_back(writer_class, name, tmp_path):
    content = written(writer_class)
    assert not any(prefix in content for prefix in ("NCBITaxon", "Cellosaurus", "dbSNP"))
    (tmp_path / name).write_text(content)
    assert {each.type: each.concept_ids for each in read_corpus(tmp_path / name)[0].annotations} == IDS


def test_the_report_links_ids_to_their_databases():
    page = written(ReportWriter)
    assert all(f'{end}"' in page for end in ("wwwtax.cgi?id=9606", "cellosaurus.org/CVCL_0030", "snp/rs334"))
    assert "HGVS:p.R97*</span>" in page
