"""`link` on messy names: corrupted names of the vocabularies, unseen mentions of the corpora, and nonsense.

The names are dealt into two halves by their concept. `--fit` prints the linking weights of
`jlink_fast/default-rules.toml` from one half; the tables are of the other.
"""

import random
import re
import string
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.optimize import minimize

from benchmarks.report import option_parser, print_table
from jlink_fast.annotator import Annotator
from jlink_fast.lexicon import counts as counted
from jlink_fast.lexicon.dictionary import ANY_TAXON
from jlink_fast.lexicon.readers.gene_ids import HUMAN
from jlink_fast.linking.linker import gather_evidence
from jlink_fast.linking.scoring import describe
from jlink_fast.model.compiled import read_vocabulary_of, start_engines
from jlink_fast.model.store import Model, pack_model, read_model, read_table
from jlink_fast.refining.concepts import Catalogue
from recipes import corpora
from recipes.default_model import DOWNLOADS
from recipes.ordinary_words import english_words

TYPES = "Disease", "Chemical", "Gene"
_CONCEPTS = 1200  # of each type
_NONSENSE = 2000  # of each kind of word, and three times as many random strings
_RIDGE = 0.05
_BY_EAR = [
    ("ph", "f"), ("y", "i"), ("i", "y"), ("c", "k"), ("c", "s"), ("s", "z"), ("rrh", "r"), ("th", "t"),
    ("ch", "c"), ("ll", "l"), ("l", "ll"), ("m", "mm"), ("t", "tt"), ("ei", "ie"), ("eu", "u"), ("o", "a"),
    ("o", "e"), ("a", "e"), ("e", "a"), ("i", "e"), ("e", "i"), ("a", "o"), ("i", "a"),
]  # fmt: skip
# Many of these words are in none of the lists of `trimming.py`.
_SETTINGS = {
    "Disease": [
        "{}, unspecified", "{} NOS", "severe {}", "history of {}", "{} (disorder)", "{}, stage III",
        "newly diagnosed {}", "recurrent {}", "{} in remission", "{} episode", "uncontrolled {}", "known {}",
        "{} - resolved", "advanced {}", "{} in adults", "early {}", "{} symptoms", "{}, controlled",
        "worsening {}", "left {}", "chronic {}", "acute {}",
    ],
    "Chemical": [
        "{} 500 mg", "{} 10mg tablets", "{} HCl", "{} sodium 40 MG Oral Capsule", "{} 0.5% cream", "oral {}",
        "{} hydrochloride 2.5 mg/ml injection", "low-dose {}", "{} therapy", "{} 20", "IV {}", "{} ER",
        "{} hyclate", "{} 100 mg every morning", "generic {}", "{} (as mesylate)", "{} sulfate",
    ],
    "Gene": [
        "{} gene", "human {}", "{} protein", "{} mRNA", "{} mutation", "{} expression", "recombinant {}",
        "{} (human)", "wild-type {}", "{} precursor", "phospho-{}",
    ],
}  # fmt: skip


class Case(NamedTuple):
    kind: str
    name: str
    type: str | None
    concepts: frozenset[str]  # any of these is right; if there are none, the name must stay unlinked


def in_fitted_half(key: str) -> bool:
    return zlib.crc32(key.encode()) % 2 == 0


def misspelled(rng: random.Random, name: str, slips: int) -> str:
    words = name.split()
    place = rng.choices(range(len(words)), [len(word) ** 3 for word in words])[0]
    word = words[place]
    for _ in range(slips if len(word) > 5 and word.isalpha() else 0):
        at, letter = rng.randrange(1, len(word) - 1), rng.choice(string.ascii_lowercase)
        head, tail = word[:at], word[at:]
        typed = [
            head + tail[1:],
            head + letter + tail,
            head + letter + tail[1:],
            head + tail[1::-1] + tail[2:],
        ]
        heard = [head + tail.replace(*pair, 1) for pair in _BY_EAR if pair[0] in tail]
        word = rng.choice(rng.choice([typed, heard or typed]))
    return " ".join([*words[:place], word, *words[place + 1 :]])


def corrupted_names(model: Model, rng: random.Random) -> Iterator[Case]:
    """Of the concepts that the corpora mention most, since those are what people ask for."""
    counts = read_table(model, "counts", counted.COUNTS)
    common = counts.filter(counted.is_kind(counts, counted.CONCEPT)).sort_by([("documents", "descending")])
    for entity_type in TYPES:
        vocabulary = read_vocabulary_of(model, model.info()["types"].index(entity_type))
        rows = vocabulary.filter(pc.is_in(vocabulary["concept_id"], common["concept_id"].combine_chunks()))
        concepts = {row["concept_id"]: row for row in rows.to_pylist() if row["taxon_id"] in (None, HUMAN)}
        for concept in [each for each in common["concept_id"].to_pylist() if each in concepts][:_CONCEPTS]:
            row = concepts[concept]
            synonym = rng.choice([row["name"], *row["synonyms"]])
            name = row["name"] if entity_type == "Gene" or rng.random() < 0.7 else synonym
            name = name if entity_type == "Gene" else " ".join(reversed(name.split(", ")))
            long_name = max(name, synonym, key=len) if entity_type == "Gene" else name
            setting = rng.choice(_SETTINGS[entity_type])
            names = {
                "A synonym, in any case": rng.choice([str, str.lower, str.upper])(synonym),
                "A plural": f"{name}s" if entity_type != "Gene" and name[-1] in "elmnrt" else name,
                "One slip": misspelled(rng, long_name, 1),
                "Two slips": misspelled(rng, long_name, 2),
                "Words around it": setting.format(name),
                "Words around it, and a slip": setting.format(misspelled(rng, name, 1)),
                "An id": rng.choice([concept, *row["alternative_ids"]]),
            }
            for kind, own in names.items():
                if own not in (name, long_name, setting.format(name)) or kind.endswith(("case", "around it")):
                    yield Case(kind, own, entity_type, frozenset([concept]))


def corpus_mentions(model: Model, data: Path) -> tuple[list[Case], Model]:
    """Mentions that only one document has, and the model without what it has counted of them."""
    parts = corpora.bc5cdr_train, corpora.bc5cdr_dev, corpora.ncbi_disease_train, corpora.biored_train
    documents = [document for part in parts for document in part(data).documents]
    mentions = [
        mention
        for each in documents
        for mention in {(each.text[start:end], kind, ids) for start, end, kind, ids in each.annotations}
    ]
    uses, concepts = Counter(name.lower() for name, _, _ in mentions), start_engines(model)[0].index.concepts
    taxa = dict(zip(concepts["concept_id"].to_pylist(), concepts["taxon_id"].to_pylist(), strict=True))
    cases = [
        Case("A corpus's mention", name, kind, frozenset(ids))
        for name, kind, ids in sorted(mentions)
        # A short form needs its document, and an id that we lack says nothing of the right answer.
        if kind in TYPES and uses[name.lower()] == 1 and len(name) > 6
        if all(taxa.get(each, 0) in (None, HUMAN) for each in ids)
    ]
    counts = read_table(model, "counts", counted.COUNTS)
    is_hidden = pc.is_in(pc.utf8_lower(counts["text"]), pa.array([case.name.lower() for case in cases]))
    is_hidden = is_hidden.to_numpy() & counted.is_kind(counts, *counted.NAME_KINDS)
    return cases, pack_model(model.info(), {"counts": counts.filter(~is_hidden)}, base=model)


def nonsense(data: Path, downloads: Path, rng: random.Random) -> Iterator[Case]:
    """Common words are those of the spelling dictionary that the corpora hold most, outside mentions."""
    english, outside, inside = english_words(downloads), Counter[str](), Counter[str]()
    for document in corpora.bc5cdr_train(data).documents + corpora.biored_train(data).documents:
        outside.update(set(re.findall("[a-z]+", document.text.lower())) & english)
        inside.update({document.text[start:end].lower() for start, end, *_ in document.annotations})
    common = [
        word
        for word, count in sorted(outside.items(), key=lambda each: (-each[1], each[0]))
        if 2 * inside[word] < count
    ]
    kinds = {
        "A common English word": common[:_NONSENSE],
        "Any English word": rng.sample(sorted(english), _NONSENSE),
        "A random string": [
            "".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 12))) for _ in range(3 * _NONSENSE)
        ],
    }
    return (Case(kind, name, None, frozenset()) for kind, names in kinds.items() for name in names)


def fit(model: Model, cases: list[Case]) -> dict[str, float]:
    """By maximum likelihood, where any candidate with a right concept is a right answer."""
    engine, rows, owners, is_right, first = start_engines(model)[0], [], [], [], 0
    ids = engine.index.concepts["concept_id"].to_pylist()
    for entity_type in (*TYPES, None):
        own = [case for case in cases if case.type == entity_type]
        types = np.flatnonzero(np.isin(model.info()["types"], entity_type or TYPES))
        evidence = gather_evidence(
            engine, pa.array([case.name for case in own]), types, ANY_TAXON, lambda: Catalogue(model).xrefs
        )
        names, features = evidence.readings["name"], describe(evidence)
        rows.append(np.column_stack(list(features.values())).astype(np.float64))
        owners.append(first + names)
        pairs = zip(names.tolist(), evidence.candidates["concepts"][:, 0].tolist(), strict=True)
        is_named = np.array([ids[concept] in own[name].concepts for name, concept in pairs])
        # An English word such as "asthma" is no nonsense if it is a heading.
        is_heading = features["ordinary word: preferred name"] & features["exact"] & ~evidence.is_gene
        is_right += (is_named | (is_heading & (entity_type is None))).tolist()
        first += len(own)
    values, owner = np.concatenate(rows), np.concatenate(owners)
    has_none = np.bincount(owner, is_right, first) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(values @ weights)
        every, right = (
            1 + np.bincount(owner, odds, first),
            has_none + np.bincount(owner, odds * is_right, first),
        )
        slope = (odds / every[owner] - odds * is_right / right[owner]) @ values
        return np.log(every / right).sum() + _RIDGE * weights @ weights, slope + 2 * _RIDGE * weights

    weights = minimize(loss, np.zeros(values.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(features, weights.round(2).tolist(), strict=True))


def best_links(annotator: Annotator, cases: list[Case]) -> list[tuple[str | None, float | None]]:
    found = {}
    for entity_type in (*TYPES, None):
        own = [case for case in cases if case.type == entity_type]
        for row in annotator.link([case.name for case in own], entity_type).to_pylist():
            found[own[row["position"]]] = row["concept_id"], row["score"]
    return [found[case] for case in cases]


def report(annotator: Annotator, cases: list[Case]) -> None:
    links = best_links(annotator, cases)
    kinds, is_linked = np.array([case.kind for case in cases]), np.array([bool(own) for own, _ in links])
    is_right = np.array([own in case.concepts for case, (own, _) in zip(cases, links, strict=True)])
    rows = [
        [
            kind,
            (kinds == kind).sum(),
            *(100 * own[kinds == kind].mean() for own in (is_right, is_linked & ~is_right)),
        ]
        for kind in dict.fromkeys(kinds)
    ]
    print_table("Names, and the share that is linked", ["Kind", "Names", "Right", "Wrong"], rows)
    scores = np.array([score or 0.0 for _, score in links])[is_linked]
    bins = np.searchsorted([0.5, 0.7, 0.85, 0.901], scores)
    rows = [
        [(bins == own).sum(), *(100 * each[bins == own].mean() for each in (scores, is_right[is_linked]))]
        for own in np.unique(bins)
    ]
    print_table("Calibration", ["Links", "Mean score", "Right"], rows)
    names = [case.name for case in cases * (100_000 // len(cases) + 1)][:100_000]
    start = time.process_time()
    annotator.link(names)
    print(f"\n{len(names):,} of these names, as any type: {time.process_time() - start:.1f} CPU seconds")


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("--model", type=Path, help="default: the default model")
    parser.add_argument("--downloads", type=Path, default=DOWNLOADS, help="where packages are kept")
    parser.add_argument("--fit", action="store_true", help="print the weights instead of the tables")
    options, rng = parser.parse_args(), random.Random(0)
    mentions, model = corpus_mentions(read_model(options.model), options.data)
    cases = [*corrupted_names(model, rng), *mentions, *nonsense(options.data, options.downloads, rng)]
    cases = [case for case in cases if in_fitted_half(min(case.concepts, default=case.name)) == options.fit]
    if options.fit:
        print(
            *(
                f'    {{ feature = "{name}", weight = {weight} }},'
                for name, weight in fit(model, cases).items()
            ),
            sep="\n",
        )
    else:
        report(Annotator(model, TYPES), cases)


if __name__ == "__main__":
    main()
