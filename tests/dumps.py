"""Small invented PubMed dumps, and ways to look at the datasets made of them."""

import gzip
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

import jlink_fast

COMMAND = [sys.executable, "-m", "jlink_fast"]
ASPIRIN = "The patient took aspirin for migraine."
CISPLATIN = "The patient took cisplatin for pain."
NOTHING = "The patient went home."


def citation(pmid, title=ASPIRIN, version=1, year=2020):
    date = f"<Journal><JournalIssue><PubDate><Year>{year}</Year></PubDate></JournalIssue></Journal>"
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID>'
        f"<Article>{date}<ArticleTitle>{title}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
    )


def deletion(pmid, version=1):
    return f'<DeleteCitation><PMID Version="{version}">{pmid}</PMID></DeleteCitation>'


def save_file(folder, number, *records, year=26):
    """Record n is on line n + 1."""
    path = folder / f"pubmed{year}n{number:04}.xml.gz"
    folder.mkdir(parents=True, exist_ok=True)
    xml = "\n".join(["<PubmedArticleSet>", *records, "</PubmedArticleSet>"])
    path.write_bytes(gzip.compress(xml.encode(), 1, mtime=0))
    return path


def save_dump(folder, files, citations_each):
    """Each file revises half of the one before."""
    for number in range(1, files + 1):
        first = number * citations_each // 2
        titles = [ASPIRIN, CISPLATIN, NOTHING]
        records = (citation(first + n, titles[(n + number) % 3]) for n in range(citations_each))
        save_file(folder, number, *records, deletion(first))
    return folder


def train_tiny_model(folder):
    rows = {
        ASPIRIN: ["17\t24\taspirin\tChemical\tD001241", "29\t37\tmigraine\tDisease\tD008881"],
        CISPLATIN: ["17\t26\tcisplatin\tChemical\tD002945", "31\t35\tpain\tDisease\tD010146"],
        NOTHING: [],
    }
    files = {
        "corpus.pubtator": "".join(
            f"{n}|t|{text}\n{n}|a|\n" + "".join(f"{n}\t{row}\n" for row in rows[text])
            for n, text in enumerate([*rows] * 8)
        ),
        "diseases.tsv": "D008881\tMigraine\nD010146\tPain\n",
        "chemicals.tsv": "D001241\tAspirin\nD002945\tCisplatin\n",
    }
    with tempfile.TemporaryDirectory() as scratch:
        corpus, diseases, chemicals = paths = [Path(scratch, name) for name in files]
        for path in paths:
            path.write_text(files[path.name])
        jlink_fast.train([corpus], vocab={"Disease": diseases, "Chemical": chemicals}).save(folder)
    return folder


def tables(dataset):
    return [pq.read_table(dataset / name) for name in ("mentions", "citations")]


def exported(dataset, **options):
    out = dataset.with_name(f"{dataset.name}-export.parquet")
    jlink_fast.export(dataset, out, **options)
    return pq.read_table(out)


def diseases(mentions):
    rows = mentions.to_pylist()
    return [(row["doc_id"], row["version"], row["text"]) for row in rows if row["type"] == "Disease"]
