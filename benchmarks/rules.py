"""What each rule that overrules the weights brings, by switching it off in a model built without BC8."""

from collections import Counter
from pathlib import Path

import jlink_fast
from benchmarks.default_model import LEARNED_SHARES, with_our_labels
from benchmarks.report import option_parser, print_table
from jlink_fast.annotator import Annotator
from jlink_fast.formats.corpora.reading import read_corpus
from jlink_fast.model.migration import migrated
from jlink_fast.model.store import Model, pack_model, read_model
from recipes.default_model import add_source_options
from recipes.unlabelled import read_recent, share_of

TYPES = "Disease", "Chemical", "Gene"
# The settings that switch each rule off.
RULES: dict[str, dict[str, dict[str, object]]] = {
    "Nothing": {},
    "Definition": {"methods": {"definitions_win": False}},
    "Anecdote": {"thresholds": {"min_documents_of_a_synonym": 0, "min_documents_to_overrule": 0}},
    "Number": {"methods": {"number_agrees": False}},
    "No more than the text": {
        "methods": {"links_say_no_more": False},
        "thresholds": {"min_swap_agreement": 0, "min_inexact_score": 0},
    },
    "Veto": {"thresholds": {"min_definitions_to_veto": 0, "min_indexed_to_veto": 0}},
    "Rare sense": {"thresholds": {"min_definitions_of_a_rare_sense": 0}},
}
_EXAMPLES = 20


def main() -> None:
    parser = option_parser(__doc__)
    add_source_options(parser)
    parser.add_argument(
        "--model", type=Path, default="build/held-out-model", help="of benchmarks.default_model"
    )
    parser.add_argument(
        "--examples", action="store_true", help="print some of the links that each rule changes"
    )
    options = parser.parse_args()
    gold = [with_our_labels(each) for each in read_corpus(options.data / "biored/BC8_even.PubTator")]
    fresh = [
        own.text for pmid, own in read_recent(options.downloads).items() if share_of(pmid) >= LEARNED_SHARES
    ]
    model, rows, with_all = read_model(options.model), list[list[object]](), Counter[tuple]()
    for name, changes in RULES.items():
        annotator = Annotator(_changed(model, changes), TYPES)
        scores = jlink_fast.evaluate(
            gold, annotator.annotate([each.text for each in gold], [each.doc_id for each in gold])
        )
        found = annotator.annotate(fresh).select(["doc_id", "text", "concept_name"]).drop_null()
        links = Counter(set(zip(*found.to_pydict().values(), strict=True)))
        with_all = with_all or links
        differences = links - with_all, with_all - links
        rows.append([name, *(100 * scores[own]["linking"]["f1"] for own in TYPES), *map(len, differences)])
        for sign, own in zip("+-", differences if options.examples else (), strict=False):
            print(name, sign, [link[1:] for link in sorted(own)[:: len(own) // _EXAMPLES + 1]])
    title = f"BC8's linking F1, and the links of {len(fresh):,} fresh abstracts"
    print_table(title, ["Without", *TYPES, "New links", "Lost links"], rows)


def _changed(model: Model, changes: dict[str, dict[str, object]]) -> Model:
    facts = migrated(model.info())
    return pack_model(facts | {group: facts[group] | own for group, own in changes.items()}, {}, base=model)


if __name__ == "__main__":
    main()
