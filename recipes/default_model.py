"""Builds the model that the package ships: python -m recipes.default_model --data FOLDER"""

import argparse
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from jlink_fast import schema
from jlink_fast.cli.progress import ProgressDisplay
from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.model.extension import VARIANT_GRAMMAR, Vocabulary
from jlink_fast.model.store import DEFAULT_FOLDER, Model
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.recipe import build_model
from jlink_fast.training.settings import RULES, Pruning, Settings
from jlink_fast.training.unlabelled import Unlabelled
from recipes import vocabularies as sources
from recipes.broad_text import BroadText, read_broad_text
from recipes.corpora import held_out_pmids
from recipes.families import with_family_ids, with_long_forms
from recipes.gene_symbols import with_symbols_as_genes
from recipes.genera import with_clipped_genera, with_genera
from recipes.guessed_lines import guess_cell_lines
from recipes.guidelines import with_our_guidelines
from recipes.headings import IndexedText
from recipes.idle_names import without_idle_names
from recipes.implied_names import with_implied_names
from recipes.mixture import read_mixture
from recipes.other_senses import list_other_senses
from recipes.relations import add_relations
from recipes.retired import add_retired_ids, with_current_links
from recipes.senses import with_usual_senses
from recipes.sure_mentions import guess_chemicals, guess_genera
from recipes.unlabelled import read_unlabelled
from recipes.word_clusters import cluster_words

DOWNLOADS = Path("build/sources")
DEFAULT_TYPES = "Disease", "Chemical", "Gene"  # those of the first release, which programs expect
CREDITS = [
    *sources.CREDITS,
    "BC5CDR: Li et al. 2016 and Wei et al. 2015; public domain.",
    "NCBI Disease: Dogan, Leaman and Lu 2014; public domain.",
    "BioRED and its BioCreative VIII abstracts: Luo et al. 2022 and Islamaj et al. 2024; NCBI.",
    "GNormPlus and BioCreative II GN: Wei, Kao and Lu 2015; Morgan et al. 2008.",
    "NLM-Gene (CC0) and NLM-Chem: Islamaj et al. 2021; NCBI.",
    "DrugProt: Miranda-Escalada et al. 2023 and Krallinger et al. 2017.",
    "tmVar3: Wei et al. 2022; NCBI.",
    "BC2GM: Smith et al. 2008.",
    "PubTator Central's annotations, from ChemDisGene: Zhang et al. 2022; CC0.",
    "Species-800: Pafilis et al. 2013.",
    "LINNAEUS: Gerner et al. 2010.",
    "The taxa of SpeAss: Luo et al. 2022.",
    "BioID: Arighi et al. 2017.",
    "MedMentions: Mohan and Li 2019; CC0.",
    "Counts of words in PubMed, courtesy of the U.S. National Library of Medicine.",
]
# A model of one corpus does best to follow that corpus. This one meets all of PubMed, so it is more wary.
_THRESHOLDS = RULES.thresholds._replace(
    min_documents_of_a_synonym=3,
    min_documents_to_overrule=8,
    min_swap_agreement=0.6,
    min_definitions_to_veto=5,
    min_definitions_of_a_rare_sense=5,
    min_share_of_definitions=0.35,
    min_indexed_to_veto=20,
    min_linked_score=0.2,
    min_inexact_score=0.4,
    min_unlinked_score=0.35,
)
SETTINGS = Settings(
    rules=RULES._replace(thresholds=_THRESHOLDS, methods=RULES.methods._replace(links_say_no_more=True)),
    pruning=Pruning(
        min_probability=0.4,
        name_discount=0.5,
        min_span_score=-1.5,
        min_list_probability=0.2,
        min_similarity=0.55,
        min_rewording_similarity=0.75,
        min_retrieval_odds=-0.5,
        contender_margin=1.0,
    ),
    learner="mira",
    folds=3,
    proposer_epochs=8,
    runs=5,
    spurious_value=-0.4,
    calibration_focus=5.0,
    # F1 is nearly flat around the fitted biases, which miss plain names in a text as short as one sentence.
    bonuses=(("Disease", 1.375, 0.0), ("Gene", 1.0, -0.625)),
)


_SOURCES = {
    "Disease": "MeSH 2024, with synonyms from Mondo and DOID",
    "Chemical": "MeSH 2024, with synonyms from UNII and ChEBI",
    "Gene": "NCBI Gene 2022 (human) and 2016 (mouse), HomoloGene 68 and FamPlex",
    "Species": "NCBI Taxonomy 2024",
    "CellLine": "Cellosaurus ids from EFO and the corpora",
}


def read_vocabularies(data: Path, downloads: Path, kept: Path) -> tuple[dict[str, Vocabulary], pa.Table]:
    """The vocabularies and the knowledge of genes. They are built once, and then read from the
    folder `kept`.
    """
    if not (kept / "knowledge.parquet").exists():
        kept.mkdir(parents=True, exist_ok=True)
        pq.write_table(sources.read_diseases(downloads), kept / "Disease.parquet")
        pq.write_table(sources.read_chemicals(downloads), kept / "Chemical.parquet")
        pq.write_table(sources.read_species(downloads, data), kept / "Species.parquet")
        pq.write_table(sources.read_cell_lines(downloads, data), kept / "CellLine.parquet")
        for name, table in zip(("Gene", "knowledge"), sources.read_model_genes(downloads), strict=True):
            pq.write_table(table, kept / f"{name}.parquet")
    vocabularies = {
        name: Vocabulary(source, pq.read_table(kept / f"{name}.parquet").cast(schema.VOCABULARY))
        for name, source in _SOURCES.items()
    }
    knowledge = pq.read_table(kept / "knowledge.parquet")
    genes, knowledge = sources.complete_genes(vocabularies["Gene"].concepts, knowledge, downloads)
    return vocabularies | {"Gene": Vocabulary(_SOURCES["Gene"], genes), "Variant": VARIANT_GRAMMAR}, knowledge


def add_source_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--downloads", type=Path, default=DOWNLOADS, help="where packages are kept")
    parser.add_argument(
        "--vocabularies",
        type=Path,
        default=Path("build/vocabularies"),
        help="reused if it is there; delete it to rebuild",
    )


def harmonised(
    corpora: Sequence[Corpus],
    vocabularies: Mapping[str, Vocabulary],
    unlabelled: Unlabelled,
    broad: BroadText,
    indexed: IndexedText,
) -> tuple[list[Corpus], dict[str, Vocabulary]]:
    """The corpora under our guidelines and with today's ids, and the vocabularies with retired ids."""
    source, genes = vocabularies["Gene"]
    vocabularies = {**vocabularies, "Gene": Vocabulary(source, with_long_forms(genes, corpora))}
    documents, mesh = [document for corpus in corpora for document in corpus.documents], {}
    for name in ("Disease", "Chemical"):
        mesh[name] = add_retired_ids(vocabularies[name].concepts, name, documents)
    diseases = (
        each.text[own.start_char : own.end_char]
        for each in documents
        for own in each.annotations
        if own.type == "Disease"
    )
    mesh["Disease"] = with_implied_names(mesh["Disease"], diseases)
    mesh["Chemical"] = without_idle_names(mesh["Chemical"], corpora, unlabelled)
    for name, concepts in mesh.items():
        corpora = [
            each._replace(documents=with_current_links(each.documents, name, concepts)) for each in corpora
        ]
        classes = _plurals(broad.chemicals, documents) if name == "Chemical" else ()
        mesh[name], corpora = with_usual_senses(concepts, name, corpora, indexed, classes)
    corpora = with_our_guidelines(corpora, mesh, unlabelled.english)
    species = with_clipped_genera(
        vocabularies["Species"].concepts, (each.text for each in unlabelled.counted)
    )
    corpora = with_genera(corpora, species, unlabelled)
    genes = vocabularies["Gene"].concepts
    corpora = with_symbols_as_genes(with_family_ids(corpora, genes), genes, unlabelled.english)
    changed = mesh | {"Species": species}
    guessed = (
        guess_cell_lines(unlabelled, genes),
        guess_chemicals(unlabelled, mesh["Chemical"], corpora),
        guess_genera(unlabelled, species),
    )
    return [*corpora, *guessed], {
        name: own._replace(concepts=changed.get(name, own.concepts)) for name, own in vocabularies.items()
    }


def _plurals(chemicals: Iterable[str], documents: Sequence[AnnotatedDocument]) -> set[str]:
    """Of these and of the corpora's chemicals. They name classes, for which our MeSH lacks most terms."""
    annotated = (
        each.text[start:end]
        for each in documents
        for start, end, kind, _ in each.annotations
        if kind == "Chemical"
    )
    return {text for text in (*chemicals, *annotated) if re.fullmatch(r"[\w -]+[^\Wsui]s", text)}


def train_default_model(
    corpora: Sequence[Corpus],
    vocabularies: Mapping[str, Vocabulary],
    knowledge: pa.Table,
    unlabelled: Unlabelled,
    broad: BroadText,
    settings: Settings = SETTINGS,
) -> Model:
    indexed = IndexedText(unlabelled.counted)
    corpora, vocabularies = harmonised(corpora, vocabularies, unlabelled, broad, indexed)
    concepts = {name: vocabulary.concepts for name, vocabulary in vocabularies.items()}
    texts = [each.text for each in (*unlabelled.counted, *unlabelled.uncounted)]
    counts = (
        list_other_senses(concepts, corpora, indexed, broad.other_things, broad.phrases),
        cluster_words(texts),
    )
    unlabelled = unlabelled._replace(counts=pa.concat_tables(counts))
    with ProgressDisplay() as display:
        return build_model(
            corpora,
            vocabularies,
            knowledge=knowledge,
            settings=settings,
            unlabelled=unlabelled,
            default_types=DEFAULT_TYPES,
            credits=CREDITS,
            progress=display.show,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("JLINK_DATA", "build/data"), help="the corpora's folder"
    )
    add_source_options(parser)
    parser.add_argument("-o", dest="out", type=Path, default=DEFAULT_FOLDER)
    options = parser.parse_args()
    vocabularies, knowledge = read_vocabularies(options.data, options.downloads, options.vocabularies)
    inputs = options.data, options.downloads, held_out_pmids(options.data)
    texts = read_unlabelled(*inputs), read_broad_text(*inputs)
    model = train_default_model(read_mixture(options.data), vocabularies, knowledge, *texts)
    add_relations(model, options.data).save(options.out)


if __name__ == "__main__":
    main()
