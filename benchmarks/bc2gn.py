"""Gene linking on BioCreative II: Table 3 of Dai et al. beside ours, and search against the exact optimum."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

import jlink_fast
from benchmarks import bc2gn_model
from benchmarks.integer_program import is_optimal
from benchmarks.report import option_parser, percentages, print_table
from benchmarks.separate_stages import SeparateStages
from benchmarks.variations import Variations, as_batch
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.kinds.name_table import NameTable
from jlink_fast.model.grounding import scene_of
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.joint import join_examples
from jlink_fast.training.settings import Settings
from recipes import corpora
from recipes.default_model import DOWNLOADS

HUMAN = 9606
FIGURE_1 = "1381503"
# The paper took its candidates and their species from another system. These templates stand in for it.
CANDIDATES = ("dictionary_lookup", "semantic_transformation", "species")
LINK = (*CANDIDATES, "one_candidate")
SAL = (*LINK, "saliency")
DIS = (*SAL, "chromosome", "partners", "go_terms", "tissues", "variant")
# Each configuration's templates, and the paper's instance and article-wide F1.
CONFIGURATIONS = {
    "LINK": (LINK, 66.3, 74.3),
    "SAL": (SAL, 67.7, 74.1),
    "DIS": (DIS, 68.7, 84.5),
    "DIS + NIL": ((*DIS, "nil_evidence"), 70.0, 85.7),
}
SETTINGS = Settings(learner=bc2gn_model.LEARNER)


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument(
        "--files", type=Path, default="build/bc2gn", help="where to write what `train` is given"
    )
    parser.add_argument("--predictions", type=Path, help="where to write the joint model's, as PubTator")
    parser.add_argument("--downloads", type=Path, default=DOWNLOADS, help="where packages are kept")
    options = parser.parse_args()
    data = options.data
    genes = bc2gn_model.read_genes(data, options.downloads)
    figure = [document for document in corpora.gnormplus_train(data).documents if document.doc_id == FIGURE_1]
    arguments = bc2gn_model.training_arguments(data, genes, options.files, {FIGURE_1})
    jlink_fast.train(**arguments).save(options.files / "model")
    # The other rows share one set of lattices, from the same files.
    training = [
        Corpus(path.stem, read_corpus(path), weight=own) for path, own in arguments["weights"].items()
    ]
    models = Variations(training, {"Gene": genes}, corpora.bc2gn_knowledge(data, genes), SETTINGS)
    test = read_corpus(data / "bc2gn/GNormPlus_Test.PubTator")

    def score(mentions: pa.Table) -> list[float]:
        mentions = mentions.filter(
            pc.is_valid(mentions["taxon_id"])
        )  # a family does not excuse a missed gene
        human = {"species": HUMAN, "genes": genes, "retired_ids": data / "genes/updater.tsv"}
        instances = jlink_fast.evaluate(test, mentions, **human)["Gene"]["instance"]
        articles = jlink_fast.evaluate(data / "bc2gn/bc2GNtest.genelist", mentions, **human)["Gene"][
            "linking"
        ]
        return [*percentages(instances), *percentages(articles)]

    rows = [
        [name, *score(models.annotate(models.engine(templates), test)), *published]
        for name, (templates, *published) in CONFIGURATIONS.items()
    ]
    joint = models.engine()
    separate = SeparateStages(
        join_examples(models.lattices.examples[: len(training[0].documents)], SETTINGS),
        models.lattices.numbering,
        DIS,
    )
    with joint.reader.read(as_batch(test)) as batch:
        text, solution = joint.text_of(batch), joint.solve(batch, names=NameTable())
        chosen = separate.choose(scene_of(text, joint.grounds, solution.lattice), solution.lattice)
        staged = solution._replace(chosen=chosen, evidence=solution.evidence[:1].repeat(len(chosen), axis=0))
        staged_mentions = models.tabulate(joint, joint.report(batch, staged)[0], batch)
    trained = jlink_fast.load(options.files / "model", min_score=bc2gn_model.MIN_SCORE)
    mentions = trained.annotate([each.text for each in test], [each.doc_id for each in test])
    rows.insert(3, ["Separate stages", *score(staged_mentions), 67.6, 84.3])
    rows.append(["JOINT, from `train`", *score(mentions), 70.0, 85.7])
    header = [
        "",
        "Instance P",
        "R",
        "F1",
        "Article P",
        "R",
        "F1",
        "Paper's instance F1",
        "Paper's article F1",
    ]
    print_table("BC2GN test, human genes. GO terms and tissues postdate the corpus.", header, rows)
    if options.predictions:
        batches = jlink_fast.read(data / "bc2gn/GNormPlus_Test.PubTator")
        jlink_fast.write(mentions, options.predictions, format="pubtator", documents=batches)

    optimal = sum(is_optimal(solution, document) for document in range(len(test)))
    print(f"\nSearch found the exact optimum in {optimal} of {len(test)} documents.")
    columns = ["start_char", "text", "concept_id"]
    found = models.annotate(joint, figure).select(columns).to_pylist()
    print_table(f"Figure 1 (PMID {FIGURE_1}, not trained on)", columns, (list(row.values()) for row in found))


if __name__ == "__main__":
    main()
