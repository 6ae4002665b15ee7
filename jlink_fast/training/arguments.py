"""`train`: checking its arguments, and reading the files that they name."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import pyarrow as pa

from jlink_fast.errors import UsageError
from jlink_fast.formats.common.files import StrPath
from jlink_fast.kinds.genes.knowledge_files import read_knowledge
from jlink_fast.lexicon.readers.retired import with_retired_ids
from jlink_fast.model.extension import Paths, Vocabulary, listed, read_typed_vocabularies
from jlink_fast.model.store import Model
from jlink_fast.rules import GENE
from jlink_fast.training.continuing import read_start, train_on, vocabularies_of
from jlink_fast.training.corpora import read_corpora
from jlink_fast.training.recipe import KNOWLEDGE_KINDS, NO_KNOWLEDGE, build_model
from jlink_fast.training.settings import choose_settings
from jlink_fast.training.trainer import Progress

_RETIRED = "retired_ids"


def train(
    corpora: Paths,
    *,
    vocab: Mapping[str, Paths] | None = None,
    start: StrPath | None = None,
    dev: StrPath | None = None,
    seed: int = 0,
    knowledge: Mapping[str, Paths] | None = None,
    rename: Mapping[str, str] | None = None,
    annotates: Mapping[Any, Iterable[str]] | None = None,
    weights: Mapping[Any, float] | None = None,
    learner: str | None = None,
    preset: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Model:
    """Learns a model from annotated corpora; `save(folder)` stores it. It learns their relations too.

    `vocab` gives each type to learn its vocabulary file, or several; "HGVS" makes it a type of variants.
    `start` is a model's folder, or "default", to train on from. Its types learn the corpora's corrections,
    and `vocab` is then needed only for a new type or for more names.
    `dev` is a corpus that is only scored.
    `knowledge` gives files about genes, under "go", "interactions", "tissues" and "retired_ids". `rename`
    maps the corpora's type names to the model's. `annotates` says which types a corpus is evidence about,
    where those are not just the ones that occur in it. `weights` says how much a corpus counts, where that is
    not 1. `learner` is "samplerank" or "mira", and the `preset` "paper" keeps to the J-Link paper.
    `encoding` is that of the tables in `vocab`, UTF-8 by default.
    `progress(stage, done, total)` is called as the work goes on.

    >>> with open("corpus.pubtator", "w") as corpus, open("animals.csv", "w") as names:
    ...     print("1|t|The quokka slept.", "1|a|", sep="\\n", file=corpus)
    ...     print(1, 4, 10, "quokka", "Animal", "ZOO:1", sep="\\t", file=corpus)
    ...     print("id,name\\nZOO:1,quokka", file=names)
    >>> jlink_fast.train("corpus.pubtator", vocab={"Animal": "animals.csv"}).save("model")
    >>> jlink_fast.load("model").annotate("The quokka woke.")["concept_id"].to_pylist()
    ['ZOO:1']
    """
    if not isinstance(seed, Integral) or seed < 0:
        raise UsageError(f"the seed is {seed!r}; give a whole number from 0 up")
    settings = choose_settings(preset, learner)
    vocabularies = given = read_typed_vocabularies(vocab, "vocab", encoding, allows_grammar=True)
    if start is not None:
        if knowledge or preset:
            raise UsageError("a model to start from keeps its gene knowledge and its preset; leave them out")
        model = read_start(start, given)
        vocabularies = given | vocabularies_of(model)
    if not vocabularies:
        raise UsageError("no type to learn is given; pass one, as in vocab={'Disease': 'diseases.tsv'}")
    known = _read_knowledge(knowledge or {}, vocabularies)
    read = read_corpora(listed(corpora, "corpus"), vocabularies, rename or {}, annotates or {}, weights or {})
    held_out = None if dev is None else read_corpora([dev], vocabularies, rename or {}, {}, {})[0]
    if start is not None:
        model = train_on(
            model, read, vocabularies, held_out, int(seed), settings, progress or (lambda *_: None)
        )
    else:
        model = build_model(
            read,
            vocabularies,
            knowledge=known,
            dev=held_out,
            seed=int(seed),
            settings=settings,
            progress=progress,
        )
    if related := [each for each in read if any(document.relations for document in each.documents)]:
        from jlink_fast.training.relations.teaching import learn_relations

        model = learn_relations(model, related, int(seed), dev=held_out)
    return model


def _read_knowledge(files: Mapping[str, Paths], vocabularies: dict[str, Vocabulary]) -> pa.Table:
    """Also gives the genes' vocabulary its retired ids."""
    if not files:
        return NO_KNOWLEDGE
    for kind in files:
        if kind not in (*KNOWLEDGE_KINDS, _RETIRED):
            raise UsageError(
                f"{kind!r} is no kind of knowledge; choose from {', '.join(KNOWLEDGE_KINDS)}, {_RETIRED}"
            )
    gene_types = [name for name, each in vocabularies.items() if each.kind() == GENE]
    if len(gene_types) != 1:
        raise UsageError("knowledge is about genes; give one type a gene_info file, as in --vocab Gene=FILE")
    source, genes = vocabularies[gene_types[0]]
    for path in listed(files[_RETIRED], "file of retired ids") if _RETIRED in files else []:
        genes = with_retired_ids(genes, path)
    vocabularies[gene_types[0]] = Vocabulary(source, genes)
    tables = [
        read_knowledge(stored, path, genes)
        for kind, stored in KNOWLEDGE_KINDS.items()
        if kind in files
        for path in listed(files[kind], f"{kind} file")
    ]
    return pa.concat_tables([NO_KNOWLEDGE, *tables])
