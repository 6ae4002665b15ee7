"""The genes of SARS-CoV-2, and examples of them. The corpora are nearly all older than the virus."""

import re
from collections.abc import Iterator

from jlink_fast.corpus import Annotation
from jlink_fast.lexicon.listings import NCBI_GENE
from jlink_fast.lexicon.readers.merging import Concept
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.unlabelled import Unlabelled, without_mentions
from recipes.gene_symbols import excerpt

_VIRUS = "SARS-CoV-2"
_SARS_COV_2 = 2697049
# Its whole genome, as NCBI Gene lists it for NC_045512. No package has this table.
_VIRAL_GENES = {
    43740578: "ORF1ab|ORF1a|3C-like protease|3C-like proteinase|3CLpro|3CL protease|main protease|Mpro|"
    "papain-like protease|PLpro|RNA-dependent RNA polymerase|RdRp|"
    + "|".join(f"nsp{number}|NSP{number}|non-structural protein {number}" for number in range(1, 17)),
    43740568: "S|surface glycoprotein|spike|spike protein|spike glycoprotein|S protein|S glycoprotein",
    43740569: "ORF3a",
    43740570: "E|envelope protein|envelope|E protein",
    43740571: "M|membrane glycoprotein|M protein",
    43740572: "ORF6",
    43740573: "ORF7a",
    43740574: "ORF7b",
    43740577: "ORF8",
    43740575: "N|nucleocapsid phosphoprotein|nucleocapsid|nucleocapsid protein|nucleoprotein|N protein",
    43740576: "ORF10",
}


def viral_genes() -> Iterator[Concept]:
    for number, names in _VIRAL_GENES.items():
        symbol, *synonyms = names.split("|")
        yield Concept(
            *(f"NCBIGene:{number}", symbol, synonyms),
            tree_numbers=["protein-coding"],
            taxon_id=_SARS_COV_2,
            source=NCBI_GENE,
        )


def guess_viral_genes(unlabelled: Unlabelled) -> Corpus:
    """The phrases of unlabelled abstracts that name the virus and one of its genes, and no other gene."""
    ids = {
        name.lower(): gene.concept_id
        for gene in viral_genes()
        for name in (gene.name, *gene.synonyms)
        if len(name) > 1
    }
    names = re.compile(rf"(?i)(?<![\w-])({'|'.join(sorted(ids, key=len, reverse=True))})\b")
    pool, plain = (
        [*unlabelled.uncounted, *unlabelled.counted],
        {*unlabelled.english, _VIRUS.lower(), "covid-19"},
    )
    documents = []
    for number, (text, _) in enumerate(pool):
        for name in names.finditer(text) if _VIRUS in text else ():
            mention = Annotation(*name.span(), "Gene", (ids[name[0].lower()],))
            own = excerpt(without_mentions(pool, number).doc_id, text, mention, plain)
            if _VIRUS in own.text and len(names.findall(own.text)) == 1:
                documents.append(own)
    return Corpus("PubMed's phrases with viral genes guessed by rule", documents, ("Gene",), 0.7)
