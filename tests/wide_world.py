"""A second invented world, with all six types, three species' genes and some unlabelled text.

Its model has the default model's thresholds. A mention is marked as in `world`.
"""

import random
import re

from world import CHEMICALS, DISEASES, HUMAN, MOUSE, UNSEEN, plain

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.formats.common.identifiers import to_curie
from jlink_fast.kinds.genes.knowledge_files import knowledge_table
from jlink_fast.lexicon.readers.merging import Concept, vocabulary_of
from jlink_fast.model.extension import VARIANT_GRAMMAR, Vocabulary
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.recipe import build_model
from jlink_fast.training.unlabelled import Unlabelled, UnlabelledDocument
from recipes.default_model import SETTINGS

RAT, ZEBRAFISH, FLY, GOAT, DOG, PIG = 10116, 7955, 7227, 9925, 9615, 9823
# The model has genes of the first four. The corpus never mentions the last two.
ANIMALS = {
    HUMAN: ["Homo sapiens", "human", "patients"],
    MOUSE: ["Mus musculus", "mouse", "mice"],
    ZEBRAFISH: ["Danio rerio", "zebrafish"],
    FLY: ["Drosophila melanogaster", "fruit flies"],
    DOG: ["Canis familiaris", "dogs"],
    PIG: ["Sus scrofa", "pigs"],
    RAT: ["Rattus norvegicus", "rats"],
    GOAT: ["Capra hircus", "goats"],
}
GERMS = {
    562: ("Escherichia coli", "Bacteria"),
    110766: ("Entamoeba coli", "Protists"),
    1280: ("Staphylococcus aureus", "Bacteria"),
    10566: ("HPV", "Viruses"),
}
CELL_LINES = {"0030": "HeLa", "0031": "MCF-7", "0553": "T47D", "0023": "A549", "0027": "HepG2"}
SYMBOLS = ["TNF", "TERT", "BRAF", "STAT3", "PTEN", "EGFR", "KRAS", "SOX2", "NOTCH1", "WNT5"]
MORE_CHEMICALS = {
    "D900001": "Pyridine",
    "D900002": "Pyridines",
    "D900003": "Silicon",
    "D900004": "Silicones",
    "D900005": "Calcium|Ca2+",
    "D900006": "Vitamin B12",
    "D900007": "Phenobarbital|luminal",
    "D900008": "beta-carotene",
}
QUICK = SETTINGS._replace(folds=2, runs=1, proposer_epochs=2, min_steps=1)  # where the weights matter little
_MENTION = re.compile(r"<([^|<>]+)\|(\w+)\|([^<>]*)>")


def gene_number(symbol, taxon):
    return 100 * taxon + SYMBOLS.index(symbol)


def gene_id(symbol, taxon):
    return f"NCBIGene:{gene_number(symbol, taxon)}"


def _spelled(symbol, taxon):
    return symbol if taxon == HUMAN else symbol.title() if taxon == MOUSE else symbol.lower()


def _genes():
    for taxon in (HUMAN, MOUSE, ZEBRAFISH, FLY):
        for symbol in SYMBOLS:
            # Only the human record has this alias, and only the knowledge ties the fly's gene to the rest.
            aliases = ["cachectin"] if (symbol, taxon) == ("TNF", HUMAN) else []
            name = "eiger" if (symbol, taxon) == ("TNF", FLY) else _spelled(symbol, taxon)
            others = ["HGNC:11892", "UniProt:P01375", "Ensembl:ENSG00000232810"] if aliases else []
            aliases += ["Zyq4"] * (symbol in ("TERT", "PTEN") and taxon == MOUSE)
            parents = ["FPLX:RAS"] * (symbol == "KRAS")
            yield Concept(gene_id(symbol, taxon), name, aliases, others, parents, taxon_id=taxon)
    yield Concept("FPLX:RAS", "RAS", ["Ras GTPase"])
    yield Concept("FPLX:WNT", "WNT")
    yield Concept("FPLX:TGFB", "TGF-beta")


def vocabularies():
    def mesh(concepts):
        rows = ((number, names.split("|")) for number, names in concepts.items())
        return [Concept(f"MESH:{number}", names[0], names[1:]) for number, names in rows]

    species = [Concept(f"NCBITaxon:{taxon}", names[0], names[1:]) for taxon, names in ANIMALS.items()]
    species += (
        Concept(f"NCBITaxon:{taxon}", name, tree_numbers=[branch]) for taxon, (name, branch) in GERMS.items()
    )
    concepts = {
        "Disease": mesh(DISEASES),
        "Chemical": mesh(CHEMICALS | MORE_CHEMICALS),
        "Gene": _genes(),
        "Species": species,
        "CellLine": [Concept(f"Cellosaurus:CVCL_{code}", name) for code, name in CELL_LINES.items()],
    }
    listed = {name: Vocabulary(name, vocabulary_of(own)) for name, own in concepts.items()}
    return listed | {"Variant": VARIANT_GRAMMAR}


def knowledge():
    taxa = HUMAN, MOUSE, ZEBRAFISH, FLY
    groups = [(gene_id(symbol, taxon), "orthologue", symbol) for symbol in SYMBOLS for taxon in taxa]
    return knowledge_table([*groups, (gene_id("TERT", HUMAN), "go", "telomere repair")])


def _sentence(rng):
    def pick(vocabulary, kind, words=1):
        names = [(n, name) for n, own in vocabulary.items() if n not in UNSEEN for name in own.split("|")]
        number, name = rng.choice([each for each in names if len(each[1].split()) >= words])
        initials = "".join(word[0] for word in name.upper().split())
        return f"<{name.lower()}|{kind}|{number}>", f"<{initials}|{kind}|{number}>"

    def gene(taxon, spelled_as):
        symbol = rng.choice(SYMBOLS[taxon == FLY :])
        number = -1 if taxon in (DOG, PIG) else gene_number(symbol, taxon)
        return f"<{_spelled(symbol, spelled_as)}|Gene|{number}>"

    taxon = rng.choice([HUMAN, MOUSE, ZEBRAFISH, FLY, DOG, PIG])
    animal = f"<{rng.choice(ANIMALS[taxon])}|Species|{taxon}>"
    germ, (latin, _) = rng.choice(list(GERMS.items()))
    code, line = rng.choice(list(CELL_LINES.items()))
    change = f"{rng.choice('ARGVL')}{rng.randint(10, 999)}{rng.choice('EKCTW')}"
    drugs = CHEMICALS | {number: MORE_CHEMICALS[number] for number in ("D900001", "D900005", "D900006")}
    disease, drug, (long, short) = (
        pick(DISEASES, "Disease")[0],
        pick(drugs, "Chemical")[0].replace("ca2+", "Ca2+"),
        pick(DISEASES, "Disease", 2),
    )
    return rng.choice(
        [
            f"The nurse gave {drug} for {disease}.",
            f"We saw {disease} after {drug} was given.",
            f"We studied {long} ({short}) in adults. {short} was common.",
            "We studied body weight (BW) in adults. BW was low.",
            *[f"Levels of {gene(taxon, rng.choice([HUMAN, taxon]))} rose in {animal}."] * 3,
            f"We met <{ANIMALS[DOG][1]}|Species|{DOG}> and {animal}.",
            f"We cloned {animal} {gene(taxon, HUMAN)} last year.",
            f"Levels of {gene(HUMAN, HUMAN)} rose.",
            f"Levels of <{rng.choice(['RAS|Gene|FPLX:RAS', 'TGF-beta|Gene|FPLX:TGFB'])}> rose in {animal}."
            if taxon not in (DOG, PIG)
            else "Levels of <WNT|Gene|FPLX:WNT> rose.",
            f"We grew <{latin}|Species|{germ}> in broth.",
            f"We grew <{line}|CellLine|CVCL_{code}> cells in broth.",
            f"We grew <{''.join(rng.sample('BDGJQZ', 3))}-{rng.randint(1, 99)}|CellLine|-1> cells in broth.",
            f"We found the {gene(HUMAN, HUMAN)}{rng.choice(['', ' '])}<{change}|Variant|-1> mutation.",
            f"We found the <rs{rng.randint(100, 99999)}|Variant|-1> mutation.",
        ]
    )


def annotated(marked_texts, prefix=""):
    def document(number, marked):
        annotations = []
        for found in _MENTION.finditer(marked):
            start, (text, kind, ids) = len(plain(marked[: found.start()])), found.groups()
            concepts = tuple(to_curie(each, kind) for each in ids.split(",") if each != "-1")
            annotations.append(Annotation(start, start + len(text), kind, concepts))
        return AnnotatedDocument(f"{prefix}{number}", plain(marked), tuple(annotations))

    return [document(number, marked) for number, marked in enumerate(marked_texts)]


def marked_corpus(count=400, seed=0):
    rng = random.Random(seed)
    return [_sentence(rng) for _ in range(count)]


def sample_texts(count, seed=1):
    return [plain(each) for each in marked_corpus(count, seed)]


def unlabelled():
    ordinary = [f"The {thing} stood by the old road." for thing in ("cart", "mill", "barn", "oak")]
    counted = [UnlabelledDocument(text) for text in ordinary * 10]
    counted += [UnlabelledDocument("Levels of TNF and PTEN rose after the kinase bound.")] * 20
    counted += [UnlabelledDocument("The estimated glomerular filtration rate (eGFR) fell.")] * 6
    counted += [UnlabelledDocument("The luminal side was smooth.", ["MESH:D010146"])] * 25
    counted += [UnlabelledDocument("The nurse gave caffeine.", ["MESH:D002110"])] * 25
    counted += [UnlabelledDocument("We studied pulmonary embolism (PE) in adults.")] * 6
    uncounted = [UnlabelledDocument(text) for text in (*ordinary, "Levels of TNF and PTEN rose.")]
    return Unlabelled(counted, uncounted, english={"road", "mill", "pain", "stood"})


def train_wide_world(more_corpora=(), texts=None, settings=SETTINGS):
    corpus = Corpus("wide world", annotated(marked_corpus()), weight=2)
    return build_model(
        [corpus, *more_corpora],
        vocabularies(),
        knowledge=knowledge(),
        settings=settings,
        unlabelled=texts or unlabelled(),
    )
