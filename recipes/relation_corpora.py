"""The public corpora of relations, without any test abstract."""

import json
from collections import defaultdict
from pathlib import Path

from jlink_fast.corpus import AnnotatedDocument, Annotation, Relation
from jlink_fast.formats.common.identifiers import parse_concept_ids
from jlink_fast.formats.corpora.reading import read_corpus

# "Part of" is no relation in our sense.
_DRUGPROT_LABELS = {
    "positive_correlate": ("ACTIVATOR", "AGONIST", "AGONIST-ACTIVATOR", "INDIRECT-UPREGULATOR"),
    "negative_correlate": ("INHIBITOR", "ANTAGONIST", "AGONIST-INHIBITOR", "INDIRECT-DOWNREGULATOR"),
    "interact": ("DIRECT-REGULATOR",),
    "associate": ("SUBSTRATE", "PRODUCT-OF", "SUBSTRATE_PRODUCT-OF"),
}
_CTD_LABELS = {
    "chem_disease:therapeutic": "treat",
    "chem_disease:marker/mechanism": "cause",
    "chem_gene:affects^binding": "interact",
    "chem_gene:increases^expression": "positive_correlate",
    "chem_gene:increases^activity": "positive_correlate",
    "chem_gene:decreases^expression": "negative_correlate",
    "chem_gene:decreases^activity": "negative_correlate",
}


def biored(data: Path) -> list[AnnotatedDocument]:
    return read_corpus(data / "relations/bioredirect_train_dev.pubtator")


def bc8(data: Path) -> list[AnnotatedDocument]:
    return read_corpus(data / "biored/BC8_even.PubTator")


def bc5cdr(data: Path) -> list[AnnotatedDocument]:
    names = ("Training", "Development")
    return [each for name in names for each in read_corpus(data / f"bc5cdr/CDR_{name}Set.PubTator.txt")]


def chemdisgene(data: Path) -> list[AnnotatedDocument]:
    documents = []
    for each in json.loads((data / "relations/ChemDisGene_even.json").read_bytes()):
        annotations = tuple(
            Annotation(own["start"], own["end"], own["type"], parse_concept_ids(own["id"], own["type"]))
            for own in each["entity"]
        )
        labels = defaultdict(set)
        for own in each["relation"]:
            pair = tuple(parse_concept_ids(own[side], "Gene")[0] for side in ("subj", "obj"))
            labels[pair].add(_CTD_LABELS.get(own["type"], "associate"))
        relations = tuple(Relation(one, _agreed(own), other) for (one, other), own in labels.items())
        text = f"{each['title']} {each['abstract']}"
        documents.append(AnnotatedDocument(each["docid"], text, annotations, relations))
    return documents


def drugprot(data: Path) -> list[AnnotatedDocument]:
    """It relates mentions, which have no ids. So a mention's text stands for its concept."""
    label_of = {name: label for label, names in _DRUGPROT_LABELS.items() for name in names}
    documents = []
    for part in ("training", "development"):
        mentions: dict[str, dict[str, Annotation]] = defaultdict(dict)
        labels: dict[str, dict[tuple[str, ...], set[str]]] = defaultdict(lambda: defaultdict(set))
        for pmid, name, kind, start, end, text in _rows(data / f"drugprot/drugprot_{part}_entities.tsv"):
            mentions[pmid][name] = Annotation(int(start), int(end), kind, (f"{kind[0]}:{text.lower()}",))
        for pmid, name, *arguments in _rows(data / f"drugprot/drugprot_{part}_relations.tsv"):
            if name in label_of:
                pair = tuple(mentions[pmid][each.partition(":")[2]].concept_ids[0] for each in arguments)
                labels[pmid][pair].add(label_of[name])
        for pmid, title, abstract in _rows(data / f"drugprot/drugprot_{part}_abstracs.tsv"):
            said = ((one, _agreed(own), other) for (one, other), own in labels[pmid].items())
            relations = tuple(Relation(one, label, other, "correlate" in label) for one, label, other in said)
            annotations = tuple(mentions[pmid].values())
            documents.append(AnnotatedDocument(pmid, f"{title} {abstract}", annotations, relations))
    return documents


def _agreed(labels: set[str]) -> str:
    """One label for a pair that has several. A sign says more than binding, and two signs say nothing."""
    telling = labels - {"associate", "interact"} or labels - {"associate"}
    return telling.pop() if len(telling) == 1 else "associate"


def _rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n")]
