"""Adds relations and the cues of negation to a model, in place of any that it has. It takes about a minute.

python -m recipes.relations [MODEL] [-o OUT] [--without-development]
"""

import argparse
import os
from pathlib import Path

from jlink_fast.model.store import DEFAULT_FOLDER, Model, pack_model, read_model
from jlink_fast.training.corpora import Corpus
from jlink_fast.training.relations.teaching import learn_relations
from recipes import relation_corpora
from recipes.corpora import held_out_pmids
from recipes.plain_statements import plain_statements

_CREDITS = [
    "Relations: BioRED with its directions (Luo et al. 2022, Islamaj et al. 2024 and Lai et al. 2025; NCBI), "
    "BC5CDR, DrugProt (CC BY 4.0) and ChemDisGene (Zhang et al. 2022; CC0)."
]


def add_relations(model: Model, data: Path, with_development: bool = True) -> Model:
    bc8, chemdisgene = relation_corpora.bc8(data), relation_corpora.chemdisgene(data)
    left_out = held_out_pmids(data) | {each.doc_id for each in bc8 + chemdisgene if not with_development}
    biored = [each for each in relation_corpora.biored(data) if each.doc_id not in left_out]
    corpora = [
        Corpus(
            "BioRED and BioCreative VIII" if with_development else "BioRED",
            biored + bc8,
        ),
        Corpus("Plain statements, model-labelled", plain_statements(biored), weight=0.4),
        Corpus("BC5CDR", relation_corpora.bc5cdr(data), weight=0.4),
        Corpus("DrugProt", relation_corpora.drugprot(data), weight=0.2),
        Corpus("ChemDisGene", chemdisgene),
    ]
    corpora = [
        each._replace(documents=[own for own in each.documents if own.doc_id not in left_out])
        for each in corpora
    ]
    model = learn_relations(model, [each for each in corpora if each.documents], alike=2, afresh=True)
    credits = list(dict.fromkeys(model.info()["credits"] + _CREDITS))
    return pack_model(model.info() | {"credits": credits}, {}, base=model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, nargs="?", default=DEFAULT_FOLDER)
    parser.add_argument("-o", dest="out", type=Path, help="default: the model's own folder")
    parser.add_argument(
        "--data", type=Path, default=os.environ.get("JLINK_DATA", "build/data"), help="the corpora's folder"
    )
    parser.add_argument(
        "--without-development", action="store_true", help="leave out BC8 and ChemDisGene, to measure on them"
    )
    options = parser.parse_args()
    model = add_relations(read_model(options.model), options.data, not options.without_development)
    model.save(options.out or options.model)


if __name__ == "__main__":
    main()
