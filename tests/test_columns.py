"""The columns that users may add, in every place that holds rows."""

import csv
import io
import json
import pickle

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dumps import citation, exported, save_file
from six_types import SENTENCE, columns

import jlink_fast
from jlink_fast import UsageError, schema
from jlink_fast.formats.writers.terminal import TerminalWriter

ALL = ["variant_gene_id", "sentence", "section", "human_gene_id", "sentence_index"]
BRAF, KRAS, EGFR = "NCBIGene:673", "NCBIGene:3845", "NCBIGene:1956"


@pytest.fixture(scope="module")
def annotator(six_model):
    return jlink_fast.load(six_model, types="all", columns=ALL)


def test_they_follow_the_same_ten_in_the_order_given(six_model, annotator):
    rows = pickle.loads(pickle.dumps(annotator)).annotate([SENTENCE, None, "", "😀 " + SENTENCE], threads=2)
    assert rows.column_names == [*schema.MENTIONS.names, *ALL]
    plain = jlink_fast.load(six_model, types="all").annotate([SENTENCE, None, "", "😀 " + SENTENCE])
    assert rows.select(plain.column_names) == plain
    assert annotator.annotate([]).schema == annotator.annotate("Nothing.").schema == rows.schema
    assert annotator.explain(SENTENCE).select(rows.column_names) == rows[:6]


@pytest.mark.parametrize(
    ("name", "message"), [("year", "is no column"), ("score", "is always there"), (3, "is no")]
)
def test_an_unknown_column_is_refused(six_model, name, message):
    with pytest.raises(UsageError, match=message):
        jlink_fast.load(six_model, columns=[name])


def test_human_gene_id(annotator):
    rows = annotator.annotate(["In mice, Braf binds Zfy2.", "KRAS and EGFR were sequenced."])
    assert columns(rows, "concept_id", "human_gene_id") == [
        ("NCBITaxon:10090", None),
        ("NCBIGene:109880", BRAF),
        ("NCBIGene:22612", None),
        (KRAS, KRAS),
        (EGFR, EGFR),
    ]


VARIANT_GENES = {
    "Aspirin inhibited BRAF V600E and KRAS G12D in patients.": [BRAF, KRAS],
    "KRAS and the V600E mutation of BRAF were sequenced.": [BRAF],
    "KRAS and EGFR were sequenced in patients with V600E. BRAF causes cancer.": [EGFR],
    "We found rs334 in patients. EGFR causes cancer, and EGFR causes migraine.": [EGFR],
    "KRAS and EGFR were sequenced. We found rs334 in patients.": [None],
    "We found rs334 in patients.": [None],
}


def test_variant_gene_id_whatever_the_filters_and_the_batch(six_model):
    annotator = jlink_fast.load(six_model, types=["Variant"], columns=["variant_gene_id"])
    assert {
        text: annotator.annotate(text)["variant_gene_id"].to_pylist() for text in VARIANT_GENES
    } == VARIANT_GENES
    together = annotator.annotate(list(VARIANT_GENES))["variant_gene_id"].to_pylist()
    assert together == [gene for genes in VARIANT_GENES.values() for gene in genes]


@pytest.mark.parametrize("ending", ["parquet", "jsonl", "tsv", "csv"])
def test_every_table_holds_them(six_model, annotator, command, saved, tmp_path, ending):
    text = f'"{SENTENCE[:-1]}",\tand\nso on.'
    note, out = saved("note.txt", text), tmp_path / f"out.{ending}"
    assert (
        command(
            "annotate", note, "--model", six_model, "--types=all", f"--columns={','.join(ALL)}", "-o", out
        )[0]
        == 0
    )
    with out.open(newline="") as lines:
        if ending in ("tsv", "csv"):
            rows = list(csv.DictReader(lines, delimiter="\t" if ending == "tsv" else ","))
        else:
            rows = pq.read_table(out).to_pylist() if ending == "parquet" else list(map(json.loads, lines))
    assert list(rows[2])[10:] == ALL
    assert (rows[2]["variant_gene_id"], rows[2]["sentence"]) == (BRAF, text)
    table = annotator.annotate(text, ids="note.txt")
    for mentions in (table, table.to_pandas(), annotator.pipe(jlink_fast.read(note))):
        jlink_fast.write(mentions, tmp_path / f"written.{ending}")
        assert ending == "parquet" or (tmp_path / f"written.{ending}").read_bytes() == out.read_bytes()
        assert ending != "parquet" or pq.read_table(tmp_path / "written.parquet") == table


@pytest.mark.parametrize("ending", ["parquet", "jsonl", "tsv", "csv"])
def test_they_do_not_hinder_evaluation(six_model, annotator, tmp_path, ending):
    gold = six_model.with_name("corpus.pubtator")
    jlink_fast.write(annotator.pipe(jlink_fast.read(gold)), tmp_path / f"found.{ending}")
    assert jlink_fast.evaluate(gold, tmp_path / f"found.{ending}")["Variant"]["linking"]["f1"] == 1


def test_a_terminal_shows_them(six_model):
    screen = io.BytesIO()
    rows = jlink_fast.load(six_model, types="Variant", columns=["sentence_index"]).annotate(
        f"It is so. {SENTENCE}"
    )
    TerminalWriter(screen).write(None, rows, None)
    lines = screen.getvalue().decode().rstrip().splitlines()
    assert ("Sentence" in lines[0], lines[-1].split()[-1]) == (True, "1")


def test_a_format_without_columns_says_so(command, saved):
    status, _, said = command("annotate", saved("note.txt", SENTENCE), "--columns=sentence", "-o", "out.html")
    assert (status, "only a table of mentions has --columns" in said) == (2, True)


def test_a_dataset_fixes_them_when_it_is_made(six_model, annotator, tmp_path):
    dump, dataset = tmp_path / "dump", tmp_path / "dataset"
    save_file(dump, 1, citation(1, "Aspirin inhibited KRAS."), citation(1, SENTENCE))
    jlink_fast.annotate_dump(dump, dataset, model=six_model, types="all", columns=ALL, keep_text=True)
    save_file(dump, 2, citation(2, SENTENCE))
    jlink_fast.annotate_dump(dump, dataset)
    assert exported(dataset) == pa.Table.from_batches(annotator.pipe(jlink_fast.read(dump)))[2:]
    assert pq.read_table(dataset / "mentions").column_names[10:] == [*ALL, "source_file"]
    assert jlink_fast.export(dataset, tmp_path / "out.pubtator").rows == 12
    assert jlink_fast.annotate_dump(dump, dataset, columns=ALL).up_to_date == 2
    for other in (sorted(ALL), []):
        with pytest.raises(UsageError, match="was made with --columns variant_gene_id,sentence,"):
            jlink_fast.annotate_dump(dump, dataset, columns=other)


def test_spacy_takes_types_columns_and_corrections(six_model, saved, tmp_path):
    spacy = pytest.importorskip("spacy")
    file = saved("fixes.tsv", "action\ttext\ttype\tconcept_id\nblock\tHeLa\t\t\n")
    pipeline = spacy.blank("en")
    settings = {"model": str(six_model), "types": "all", "columns": ALL, "corrections": str(file)}
    pipeline.add_pipe("jlink_fast", config=settings)
    for _ in range(2):
        pipeline.to_disk(tmp_path / "pipeline")
    file.unlink()
    doc = spacy.load(tmp_path / "pipeline")(SENTENCE)
    group = doc.spans["jlink_fast"]
    assert [span.label_ for span in group] == ["Chemical", "Gene", "Variant", "Species", "Disease"]
    assert group.attrs["variant_gene_ids"] == [None, None, BRAF, None, None]
    assert (group.attrs["sentences"], group.attrs["sentence_indexes"]) == ([SENTENCE] * 5, [0] * 5)
