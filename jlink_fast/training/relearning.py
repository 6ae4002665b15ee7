"""Teaching a trained model the names that a few documents correct, and changing nothing else."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from jlink_fast import schema
from jlink_fast.annotator import Annotator
from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.concepts import Vocabularies
from jlink_fast.lexicon.dictionary import ANY_TAXON, CORPUS_ONLY
from jlink_fast.lexicon.matches import Findings
from jlink_fast.lexicon.readers.merging import LIST_FIELDS, merge_rows
from jlink_fast.model import weights as stored
from jlink_fast.model.compiled import read_taught, start_engines, start_uncached_engine
from jlink_fast.model.engine import Engine
from jlink_fast.model.extension import Vocabulary, extend_model, learned_table
from jlink_fast.model.grounding import find_matches
from jlink_fast.model.notes import note_words
from jlink_fast.model.settings import default_types, trained_groups
from jlink_fast.model.store import Model, pack_model, read_table
from jlink_fast.model.unpruned import even_proposals
from jlink_fast.model.users_names import TAUGHT
from jlink_fast.runtime.hashing import MISSING
from jlink_fast.templates import TIE_FAMILIES, annotation_prior, nil_evidence
from jlink_fast.templates.features import gather
from jlink_fast.templates.weighing import sum_weights
from jlink_fast.templates.weight_table import weights_of
from jlink_fast.templates.word import describe_words
from jlink_fast.text.tokenise import word_tokens
from jlink_fast.training import joint
from jlink_fast.training.corpora import Corpus, linked_types
from jlink_fast.training.gold import GoldDocument, GoldMention, Guidelines, align_corpus, number_concepts
from jlink_fast.training.ledger import Ledger
from jlink_fast.training.lessons import Lesson, find_lessons
from jlink_fast.training.numbering import FeatureNumbering
from jlink_fast.training.observing import gold_batches, observe_annotations
from jlink_fast.training.settings import CORRECTING
from jlink_fast.training.trainer import Progress

logger = logging.getLogger(__name__)

# These features hold a span's whole text, so their weights bear on no other name.
_OF_ONE_NAME = np.array([annotation_prior.SPAN, annotation_prior.SPAN_AS_CONCEPT, nil_evidence.NAME])


def learn_corrections(
    model: Model,
    numbers: range,
    vocabularies: Vocabularies,
    corpora: Sequence[Corpus],
    seed: int,
    progress: Progress,
) -> Model:
    """`numbers` and `vocabularies` are of one group of types, and the corpora annotate only those."""
    progress("Finding the corrections", 0, 0)
    engine, types = start_engines(model)[trained_groups(model.info()).index(numbers)], list(vocabularies)
    assert isinstance(engine, Engine)
    documents, predictions = _align(Annotator(model, types), engine, vocabularies, corpora)
    lessons = find_lessons(documents, predictions, engine.grounds)
    if not lessons:
        logger.warning("The labels of %s correct no name, so nothing is learned of them", ", ".join(types))
        return model
    # Each name is also learned on its own, so that its lesson does not rest on the words around it.
    names = [_alone(lesson, types, engine) for lesson in lessons]

    progress("Indexing the vocabularies", 0, 0)
    name = learned_table("counts", numbers)
    counts = pa.concat_tables([read_table(model, name, counted.COUNTS), _count(names, types, engine)])
    rows = [{"text": each.text, "type": types[each.type]} for each in lessons if each.label]
    taught = pa.concat_tables([read_taught(model, numbers), pa.Table.from_pylist(rows, TAUGHT)])
    extended = extend_model(model, _synonyms(lessons, types, engine), {})
    facts = extended.info() | {"default_types": default_types(model.info())}  # which adding names would widen
    model = pack_model(facts, {name: counts, learned_table("taught", numbers): taught}, base=extended)
    engine = start_uncached_engine(model, numbers)

    progress("Learning the corrections", 0, 0)
    changed = _fit(engine, documents, names, lessons, types, seed)
    name = learned_table("joint", numbers)
    table = read_table(model, name, stored.JOINT)
    kept = table.filter(pc.invert(pc.is_in(_row_keys(table), _row_keys(changed).combine_chunks())))
    return pack_model(model.info(), {name: pa.concat_tables([kept, changed])}, base=model)


def _align(
    annotator: Annotator, engine: Engine, vocabularies: Vocabularies, corpora: Sequence[Corpus]
) -> tuple[list[GoldDocument], list[list[GoldMention]]]:
    """The documents, and the model's own mentions in each."""
    types, concepts, language = list(vocabularies), number_concepts(vocabularies), engine.index.language
    documents, predictions = [], []
    for number, corpus in enumerate(corpora):
        annotated, linked = np.isin(types, corpus.types or []), np.isin(types, list(linked_types(corpus)))
        guidelines = Guidelines(number, corpus.weight, annotated, linked)
        documents += align_corpus(corpus.documents, types, guidelines, concepts, language)
        predicted = align_corpus(
            _annotate(annotator, corpus.documents), types, guidelines, concepts, language
        )
        predictions += [each.mentions for each in predicted]
    for number, name in enumerate(types):
        own = (each for document in documents if document.links[number] for each in document.mentions)
        unknown = sum(each.lacks_concept for each in own if each.type == number)
        if unknown and len(vocabularies[name]):
            logger.warning(
                "%d %s mention(s) have an id that the model lacks, so only their spans are learned; "
                "add the concepts with --vocab",
                unknown,
                name,
            )
    return documents, predictions


def _annotate(annotator: Annotator, documents: Sequence[AnnotatedDocument]) -> list[AnnotatedDocument]:
    predicted = [document._replace(annotations=()) for document in documents]
    rows = annotator.annotate([document.text for document in documents]).to_pylist()
    for position, own in groupby(rows, lambda row: int(row["doc_id"])):
        annotations = tuple(
            Annotation(
                row["start_char"], row["end_char"], row["type"], tuple(filter(None, [row["concept_id"]]))
            )
            for row in own
        )
        predicted[position] = predicted[position]._replace(annotations=annotations)
    return predicted


def _alone(lesson: Lesson, types: list[str], engine: Engine) -> GoldDocument:
    """A document that holds only the name, and is evidence only about the lesson's type."""
    is_own = np.arange(len(types)) == lesson.type
    bare = AnnotatedDocument(f"{lesson.type} {lesson.key}", lesson.text, ())
    (document,) = align_corpus([bare], types, Guidelines(0, 1.0, is_own, is_own), [], engine.index.language)
    if lesson.label is None:
        return document
    first, last = word_tokens(document.text)[[0, -1]].tolist()
    return document._replace(mentions=[lesson.label._replace(first=first, last=last)])


def _count(names: Sequence[GoldDocument], types: list[str], engine: Engine) -> pa.Table:
    """Counts each labelled name in enough documents that no rule takes it for an anecdote."""
    index, thresholds = engine.index, engine.grounds.rules.thresholds
    labelled = [each for each in names if each.mentions]
    if not labelled:
        return counted.COUNTS.empty_table()
    ledger, ids = Ledger(keeps_documents=True), {each.doc_id: number for number, each in enumerate(labelled)}
    for batch in gold_batches(labelled, ids, index.dictionary.concepts["taxon"], index.language):
        observe_annotations(ledger, batch)
    counts = ledger.tabulate(types, index.concepts["concept_id"])
    counts = counts.filter(counted.is_kind(counts, *counted.NAME_KINDS))
    enough = max(
        thresholds.vouching_documents,
        thresholds.min_documents_of_a_synonym,
        thresholds.min_documents_to_overrule,
    )
    return counts.drop_columns("documents").append_column(
        "documents", [np.full(len(counts), enough, np.int32)]
    )


def _synonyms(lessons: Sequence[Lesson], types: list[str], engine: Engine) -> dict[str, Vocabulary]:
    """Names that the vocabulary lists for another concept, to be listed for the labelled one too.

    Otherwise the rule that a name agrees with its concept in number could refuse the link.
    """
    index, rows = engine.index, defaultdict[str, list[dict[str, object]]](list)
    keys = np.array([each.key for each in lessons], np.uint64)
    for (_, text, entity_type, label), name in zip(lessons, counted.find_names(index, keys), strict=True):
        if not label or len(label.concepts) != 1 or index.dictionary.types["is_gene"][entity_type]:
            continue
        if name == MISSING:
            continue
        entries = index.dictionary.entries[slice(*index.dictionary.name_starts[name : name + 2])]
        listed = entries["concept"][(entries["type"] == entity_type) & (entries["grade"] != CORPUS_ONLY)]
        if (listed != label.concepts[0]).any():
            row = {"concept_id": index.concepts["concept_id"][label.concepts[0]].as_py(), "name": text}
            rows[types[entity_type]].append(row | {field: [] for field in LIST_FIELDS})
    return {
        name: Vocabulary("corrected labels", merge_rows(pa.Table.from_pylist(own, schema.VOCABULARY)))
        for name, own in rows.items()
    }


def _fit(
    engine: Engine,
    documents: Sequence[GoldDocument],
    names: Sequence[GoldDocument],
    lessons: Sequence[Lesson],
    types: list[str],
    seed: int,
) -> pa.Table:
    """The joint weights that change, starting from the model's own."""
    numbering = FeatureNumbering(TIE_FAMILIES)
    examples = [
        joint.describe_lattice(document, *_propose(engine, document), engine.grounds, numbering)
        for document in documents
    ]
    examples += (_describe_alone(engine, name, numbering) for name in names)
    problem, operands = joint.join_examples(examples, CORRECTING), numbering.operands()
    is_corrected = np.isin(problem.lattice.spans["key"], np.array([each.key for each in lessons], np.uint64))
    rates = np.zeros(len(numbering))
    for lists, owners in (
        (problem.examples.span_features, is_corrected),
        (problem.examples.option_features, is_corrected[problem.lattice.options["span"]]),
    ):
        rates[lists.ids[np.repeat(owners, np.diff(lists.starts))]] = CORRECTING.rate
    rates *= np.isin(operands[:, 0], _OF_ONE_NAME)

    keys = stored.keys_of_operands(operands)
    initial = np.column_stack(
        [weights_of(engine.parameters.joint, keys, np.full(len(keys), n)) for n in range(len(types))]
    ).astype(np.float64)
    visits, random = np.array([each.weight for each in problem.documents]), np.random.default_rng(seed)
    learned = joint.fit_joint(
        problem.examples,
        np.arange(len(visits)),
        visits,
        rates,
        len(types),
        CORRECTING,
        random,
        lambda _: None,
        initial,
    )
    changed = np.where(learned == initial, 0, learned).astype(np.float32)
    return numbering.tabulate(changed, stored.JOINT, engine.index, types)


def _describe_alone(engine: Engine, name: GoldDocument, numbering: FeatureNumbering) -> joint.JointExample:
    findings, proposals = _propose(engine, name)
    if not name.mentions:  # it must be refused even in a sentence that makes the proposer sure of it
        tokens = word_tokens(name.text)
        proposals = even_proposals(findings, tokens[:1], tokens[-1:], np.flatnonzero(name.types))
        proposals["probability"] = 1
    # A gene is given its species, so that the name does not learn to stand for one.
    concepts = [concept for mention in name.mentions for concept in mention.concepts]
    taxon = int(engine.index.dictionary.concepts["taxon"][concepts[0]]) if concepts else ANY_TAXON
    return joint.describe_lattice(name, findings, proposals, engine.grounds, numbering, taxon)


def _propose(engine: Engine, document: GoldDocument) -> tuple[Findings, np.ndarray]:
    text, index = document.text, engine.index
    note_words(text, 0, engine.grounds)
    sink = gather(describe_words, 32 * len(text.words), text, index.dictionary, index.terms, 0)
    findings = find_matches(text, index.dictionary)
    word_rows = sum_weights(sink.features, engine.parameters.proposer, len(text.words))
    return findings, engine.propose(text, findings, word_rows)


def _row_keys(weights: pa.Table) -> pa.ChunkedArray:
    operands, version = pc.binary_join(weights["operands"], "\t"), weights["version"].cast(pa.string())
    return pc.binary_join_element_wise(
        weights["template"], version, weights["feature"], weights["type"], operands, "\t"
    )
