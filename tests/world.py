"""A small invented world to train on: vocabularies, knowledge of genes, and a corpus about them.

The MeSH and gene ids below 900000 are real; all else is made up. A mention is written `<text|Type|ids>`.
"""

import random
import re
from typing import NamedTuple

import jlink_fast

HUMAN, MOUSE = 9606, 10090
DISEASES = {
    "D008881": "Migraine|migraine disorder",
    "D010146": "Pain",
    "D001249": "Asthma",
    "D006973": "Hypertension|high blood pressure",
    "D006333": "Heart failure|cardiac failure",
    "D006323": "Heart arrest|cardiac arrest",
    "D006331": "Heart disease",
    "D051437": "Renal failure|kidney failure",
    "D007674": "Renal disease|kidney disease",
    "D017093": "Hepatic failure|liver failure",
    "D008107": "Hepatic disease|liver disease",
    "D001943": "Breast cancer",
    "D010051": "Ovarian cancer",
    "D008175": "Lung cancer",
    "D007680": "Kidney cancer",
    "D001281": "Atrial fibrillation",
    "D020246": "Deep vein thrombosis",
    "D011655": "Pulmonary embolism",
    "D009103": "Multiple sclerosis",
    "D008946": "Mitral stenosis",
    "D000740": "Anemia",
    "D006073": "Gout",
}
CHEMICALS = {
    "D001241": "Aspirin|acetylsalicylic acid",
    "D002945": "Cisplatin",
    "D008687": "Metformin",
    "D014859": "Warfarin",
    "D006493": "Heparin",
    "D009020": "Morphine",
    "D009569": "Nitric oxide",
    "D014635": "Valproic acid",
    "D005472": "5-fluorouracil",
    "D002110": "Caffeine",
}
# The corpus never mentions these, so only the vocabulary can find them.
UNSEEN = {"D006073", "D002110", "D011655"}


class Gene(NamedTuple):
    number: int
    symbol: str
    synonyms: str = ""
    location: str = ""
    taxon: int = HUMAN


ORTHOLOGUES = [
    (Gene(3569, "IL6", "interleukin 6"), Gene(16193, "Il6", "interleukin 6", taxon=MOUSE)),
    (Gene(7124, "TNF", "TNF-alpha"), Gene(21926, "Tnf", taxon=MOUSE)),
    (Gene(3481, "IGF2", "insulin like growth factor 2"), Gene(16002, "Igf2", taxon=MOUSE)),
    (Gene(7015, "TERT"), Gene(21752, "Tert", taxon=MOUSE)),
    (Gene(672, "BRCA1"), Gene(12189, "Brca1", taxon=MOUSE)),
    (Gene(6774, "STAT3"), Gene(20848, "Stat3", taxon=MOUSE)),
    (Gene(5728, "PTEN"), Gene(19211, "Pten", taxon=MOUSE)),
]
SMADS = [Gene(4085 + n, f"SMAD{n}") for n in range(1, 8)]
CASPASES = [Gene(833 + n, f"CASP{n}") for n in range(1, 10)]


class Namesake(NamedTuple):
    """One of two genes with one alias, and all that could tell it from the other."""

    alias: str
    gene: Gene
    process: str
    tissue: str
    partner: Gene


def _namesakes():
    aliases = ["KLP", "MRD", "NUV", "PEZ", "QOR", "RAZ", "SYB", "TUL", "VOX", "WEK"]
    processes = ["vesicle fusion", "spindle assembly", "lipid storage", "axon guidance", "iron uptake"]
    tissues = ["retina", "placenta", "thymus", "cochlea", "spleen"]
    for n in range(2 * len(aliases)):
        alias, letter = aliases[n // 2], "BD"[n % 2]
        gene = Gene(900000 + n, f"{letter}{alias}{n + 1}", alias, f"{n + 1}{'pq'[n % 2]}{11 + n}")
        partner = Gene(910000 + n, f"G{letter}{alias[:2]}{n + 1}")
        yield Namesake(alias, gene, processes[n % 5], tissues[n % 5], partner)


NAMESAKES = list(_namesakes())
UNSEEN_NAMESAKES = NAMESAKES[-2:]
GENES = [
    *(gene for pair in ORTHOLOGUES for gene in pair),
    *SMADS,
    *CASPASES,
    *(gene for each in NAMESAKES for gene in (each.gene, each.partner)),
]
# Each speaks for one namesake by one formula of the Markov-logic paper.
CLUES = {
    "chromosome": "The gene {alias} maps to {location}.",
    "go_terms": "We found that {alias} controls {process}.",
    "tissues": "We found that {alias} is abundant in the {tissue}.",
    "partners": "We found that {alias} binds {partner}.",
    "variant": "We cloned {alias} ({symbol}) last year.",
    "saliency": "We cloned {symbol} last year. We found that {alias} is abundant.",
}
_MENTION = re.compile(r"<([^|<>]+)\|(\w+)\|([^<>]*)>")


def marked_gene(gene, text=None):
    return f"<{text or gene.symbol}|Gene|{gene.number}>"


def marked_clue(formula, namesake):
    alias, gene, process, tissue, partner = namesake
    return CLUES[formula].format(
        alias=marked_gene(gene, alias),
        symbol=marked_gene(gene),
        partner=marked_gene(partner),
        location=gene.location,
        process=process,
        tissue=tissue,
    )


def plain(marked):
    return _MENTION.sub(r"\1", marked)


def _clinical(rng):
    def pick(vocabulary, kind, words=1):
        names = [(n, name) for n, own in vocabulary.items() if n not in UNSEEN for name in own.split("|")]
        number, name = rng.choice([each for each in names if len(each[1].split()) >= words])
        return f"<{name.lower()}|{kind}|{number}>", f"<{_initials(name)}|{kind}|{number}>"

    disease, other, drug = (
        pick(*each)[0] for each in [(DISEASES, "Disease")] * 2 + [(CHEMICALS, "Chemical")]
    )
    long, short = pick(DISEASES, "Disease", 2)
    code = "".join(rng.sample("bcdfgklmnprstvz", 3))
    both = rng.choice(
        [
            "<renal and hepatic failure|Disease|D051437,D017093>",
            "<breast and lung cancer|Disease|D001943,D008175>",
            "<heart and liver disease|Disease|D006331,D008107>",
            "<kidney or lung cancer|Disease|D007680,D008175>",
        ]
    )
    return rng.choice(
        [
            f"The patient took {drug} for {disease}.",
            f"We saw {disease} and then {other} after {drug} was given.",
            f"{drug} caused {disease} in two adults",
            f"{disease} was treated with {drug}.",
            f"We studied {long} ({short}) in adults. {short} was common.",
            f"{long} ({short}) was treated with {drug}. We saw {short} again.",
            f"The patient took <{code}amycin|Chemical|-1> for {disease}.",
            f"We saw {both} after {drug} was given.",
            "We studied body weight (BW) in adults. BW was low.",
            "The patient went home, and we saw no change in 12 days.",
        ]
    )


def _initials(name):
    return "".join(word[0] for word in name.upper().split())


def _genetic(rng):
    human, mouse = rng.choice(ORTHOLOGUES)
    first, last = sorted(rng.sample(range(5), 2))
    one, other = CASPASES[first], CASPASES[last]
    between = ",".join(str(gene.number) for gene in CASPASES[first : last + 1])
    return rng.choice(
        [
            f"Levels of {marked_gene(human)} rose in patients.",
            f"Levels of {marked_gene(mouse)} rose in mice.",
            f"We cloned human {marked_gene(human, rng.choice([human, mouse]).symbol)} last year.",
            f"We cloned mouse {marked_gene(mouse, rng.choice([human, mouse]).symbol)} last year.",
            f"Levels of {marked_gene(rng.choice(CASPASES))} rose.",
            f"Levels of <CASP{first + 1} and {last + 1}|Gene|{one.number},{other.number}> rose.",
            f"Levels of <CASP{first + 1}-{last + 1}|Gene|{between}> rose.",
            f"We found that the <{rng.choice([human, one]).symbol}|FamilyName|-1> family is large.",
        ]
    )


def marked_corpus():
    rng = random.Random(0)
    clues = [marked_clue(formula, each) for formula in CLUES for each in NAMESAKES[:-2]]
    return [*(_clinical(rng) for _ in range(160)), *(_genetic(rng) for _ in range(100)), *clues]


def pubtator(marked_texts, first_id=1):
    records = []
    for number, marked in enumerate(marked_texts, first_id):
        records.append(f"{number}|t|{plain(marked)}\n{number}|a|\n")
        for found in _MENTION.finditer(marked):
            start, (text, kind, ids) = len(plain(marked[: found.start()])), found.groups()
            records.append(f"{number}\t{start}\t{start + len(text)}\t{text}\t{kind}\t{ids}\n")
        records.append("\n")
    return "".join(records)


def vocabulary_table(concepts):
    rows = (f"{number}\t" + "\t".join(names.partition("|")[::2]) + "\n" for number, names in concepts.items())
    return "id\tname\tsynonyms\n" + "".join(rows)


def gene_table(genes):
    rows = ("\t".join(map(str, gene)) + "\n" for gene in genes)
    return "id\tname\tsynonyms\tlocation\ttaxon_id\n" + "".join(rows)


def save_world(folder):
    """Writes the files, and returns them as the arguments of `train`."""

    def save(name, content):
        (folder / name).write_text(content, encoding="utf-8")
        return folder / name

    def facts(name, value):
        return save(name, "".join(f"{each.gene.number}\t{value(each)}\n" for each in NAMESAKES))

    return {
        "corpora": [save("corpus.pubtator", pubtator(marked_corpus()))],
        "vocab": {
            "Disease": save("diseases.tsv", vocabulary_table(DISEASES)),
            "Chemical": save("chemicals.tsv", vocabulary_table(CHEMICALS)),
            "Gene": save("genes.tsv", gene_table(GENES)),
        },
        "knowledge": {
            "go": facts("go.tsv", lambda each: each.process),
            "tissues": facts("tissues.tsv", lambda each: each.tissue),
            "interactions": facts("partners.tsv", lambda each: each.partner.number),
        },
    }


def train_world(folder):
    jlink_fast.train(**save_world(folder)).save(folder / "model")
    return folder / "model"


def sample_texts(count, seed=0, sentences=4):
    rng, texts = random.Random(seed), [plain(each) for each in marked_corpus()]
    return [" ".join(rng.sample(texts, rng.randint(1, sentences))) for _ in range(count)]


def found(annotator, text):
    return [(row["text"], row["concept_id"]) for row in annotator.annotate(text).to_pylist()]
