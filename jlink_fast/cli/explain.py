"""`jlink-fast explain`"""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

import jlink_fast
from jlink_fast.cli.messages import printable, say
from jlink_fast.cli.model_options import AddedVocabularies, ReplacedVocabularies, Species, load_options
from jlink_fast.cli.options import CorrectionsFile, Encoding, ModelFolder, Types, parse_types


def explain(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text itself, or - for stdin.")],
    types: Types = None,
    corrections: CorrectionsFile = None,
    model: ModelFolder = None,
    species: Species = None,
    vocab: AddedVocabularies = None,
    replace_vocab: ReplacedVocabularies = None,
    encoding: Encoding = None,
) -> None:
    """Show each mention's and relation's score, template by template."""
    options = load_options(species, vocab, replace_vocab, encoding)
    options |= {"types": parse_types(types), "corrections": corrections}
    if text == "-":
        [text] = next(jlink_fast.read("-", format="text", encoding=encoding))["text"].to_pylist()
    annotator = jlink_fast.load(model, **options)
    mentions = annotator.explain(text, blocked=True).to_pylist()
    for mention in mentions:
        print(*map(printable, _describe(mention)), "", sep="\n")
    if not mentions:
        say("No mentions.")
    if len(mentions) > 1 and "relations" in annotator.info():
        for relation in annotator.explain(text, relations=True).to_pylist():
            print(*map(printable, _describe_relation(relation)), "", sep="\n")


def _describe_relation(row: dict[str, Any]) -> Iterator[str]:
    names = f"{row['subject_name']} {row['relation']} {row['object_name']}"
    yield f"Relation: {names}, at {row['start_char']}-{row['end_char']}, score {row['score']:.3f}"
    if row["trigger"]:
        yield f'  Named by "{row["trigger"]}"'
    has_kind = row["relation"] != "associate"
    yield "  Related" + f"  {row['relation']}, and not associate" * has_kind
    for part in row["templates"]:
        yield (
            f"  {part['score']:+7.2f}" + f"  {part['kind_score']:+7.2f}" * has_kind + f"  {part['template']}"
        )
    yield f"  {row['total']:+7.2f}  in all"


def _describe(mention: dict[str, Any]) -> Iterator[str]:
    heading = f"{_label(mention)}, at {mention['start_char']}-{mention['end_char']}"
    if mention["found_by"].startswith("blocked"):
        yield from (heading, f"  Dropped: {mention['found_by']}")
        return
    yield f"{heading}, score {mention['score']:.3f}"
    matched = f', as "{mention["matched_name"]}"' if mention["matched_name"] else ""
    yield f"  Found: {mention['found_by']}{matched}"
    yield from (f"  {part['score']:+7.2f}  {part['template']}" for part in mention["templates"])
    if mention["total"] is not None:  # a correction has no weights
        yield f"  {mention['total']:+7.2f}  in all"
    if mention["rivals"]:
        yield "  Rivals, where no mention at all would score 0:"
        yield from (f"  {rival['total']:+7.2f}  {_label(rival)}" for rival in mention["rivals"])


def _label(row: dict[str, Any]) -> str:
    concept = f"{row['concept_id']} {row['concept_name']}" if row["concept_id"] else "unlinked"
    return f'"{row["text"]}": {row["type"]}, {concept}'
