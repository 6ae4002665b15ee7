"""Brand names, drug codes and synonyms of chemicals, without those that text mostly uses for other things."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa

from jlink_fast.lexicon.listings import RELATED, SYNONYM
from jlink_fast.text.spelling import MAX_ACRONYM_LETTERS
from recipes.more_names import (
    Names,
    Naming,
    headings,
    is_acronym,
    name_key,
    natural_order,
    spelling_key,
    with_names,
    words_of,
)
from recipes.substances import Kind, Substance, free_base

_MAX_WORDS, _MAX_CHARACTERS = 9, 60  # papers seldom spell out a longer systematic name
# A company's letters and a serial number: "MK-3475", "R 115777". Shorter ones, as "E 171", mean many things.
_CODE = re.compile(
    r"([A-Z]{2,5}[- ]?\d{3,}|[A-Z][- ]?\d{5,}|[A-Z]{3,5}-\d\d)([- ]?\d+)?[A-Z]{0,2}|RO[- ]?\d+-\d{4}"
)
# The numbers of screening programmes and of registries of additives, dyes and hazards, and KEGG's ids.
_REGISTRY_NUMBER = re.compile(
    r"(?i)(NSC|FEMA|INS|UN|NCI|ENT|EINECS|HSDB|BRN|CCRIS|AI3|CAS|EC"
    r"|C\.?I\.?(?=.?\d{5}))[- .]*(NO\b|\d|C\d)|[CDG]\d{5}$"
)
# Inverted index names, UNII's notes on mixtures and specifications, and ChEBI's "an alcohol".
_NO_NAME = re.compile(
    r"(?i), |[;:%?*@=<>{}/]|^an? |[-,]$|\b(component|impurity|related|unspecified|specified|standard|grade"
    r"|source|metabolite|free|as|for|of|in|from|with|and|de|extract|powder|solution|injection"
    r"|moiety|residue|group|atom)\b| \(.*\)$"
)
_FRAGMENT = re.compile(r"(?i)(yl|oxy|ic|ous|ing)$")  # a radical or an adjective: "dimethyl", "zoledronic"
_GREEK_IN_DOTS = re.compile(r"\.([A-Z]{2,7})\.")  # UNII's ".ALPHA."
_PRONOUNCEABLE = re.compile(r"(?i)(?!.*[^aeiouy]{3})(?=.*[aeiouy].*[aeiouy])[a-z]{5}")
_PROTEIN_TREES = ("D08.811", "D12.776")


class OtherSenses(NamedTuple):
    """What else a name could be taken for."""

    english: Collection[str]
    technical: Collection[str]
    people_and_places: Collection[str]
    gene_symbols: Collection[str]


def with_mesh_variants(chemicals: pa.Table, reserved: Collection[str]) -> pa.Table:
    """Adds what follows from MeSH's own headings: their natural order, and their free bases and anions."""
    descriptors = [pair for pair in headings(chemicals) if pair[0].startswith("MESH:D")]
    chemicals = with_names(
        chemicals,
        ((concept, natural_order(name)) for concept, name in descriptors),
        _free_bases(descriptors),
        _free_bases(headings(chemicals)),
        reserved=reserved,
    )
    # Papers write "glutamate" for glutamic acid, although MeSH also has the class "Glutamates".
    anions = (pair for pair in _anions(headings(chemicals)) if name_key(pair[1]) not in reserved)
    return with_names(chemicals, anions, key=spelling_key)


def substance_names(
    chemicals: pa.Table, unii: list[Substance], chebi: list[Substance], senses: OtherSenses
) -> list[Names]:
    """The usable names of substances that have a MeSH record, in groups of falling authority."""
    proteins = _proteins(chemicals)
    heading_words = {concept: set(words_of(name)) for concept, name in headings(chemicals)}
    own, official, others, listed_as = [], [], [], {}
    for substances, source in ((unii, "UNII"), (chebi, "CHEBI")):
        for substance in substances:
            if (concept := substance.concept_id) not in heading_words:
                continue
            for kind, listed in substance.names:
                # A protein's other names are those of its gene.
                if kind is Kind.FORMULA or (kind is Kind.OTHER and concept in proteins):
                    continue
                name = _in_usual_case(listed, kind) if source == "UNII" else listed
                if _is_usable(name, kind, heading_words[concept], senses):
                    group = own if listed == substance.name else official if kind is Kind.OFFICIAL else others
                    group.append((concept, name))
                    # MeSH files a drug's salts under the drug, so their names are narrower than its own.
                    is_related = kind is Kind.BRAND or _is_salt_of(substance, heading_words[concept])
                    listed_as.setdefault((concept, name), (source, RELATED if is_related else SYNONYM))
    groups = [Names(pairs, exceptions=listed_as) for pairs in (own, official, others)]
    return [*groups, Names(_agreed_acronyms(unii, chebi, senses), "CHEBI")]


def _is_salt_of(substance: Substance, heading_words: set[str]) -> bool:
    return set(words_of(free_base(substance.name) or "")) == heading_words


def _free_bases(names: Iterable[Naming]) -> Iterator[Naming]:
    """MeSH names a drug after its usual salt, and papers after the drug."""
    return ((concept, base) for concept, name in names if (base := free_base(name)))


def _anions(names: Iterable[Naming]) -> Iterator[Naming]:
    # The stems of mineral acids change ("sulfate"), and polymers such as nucleic acids have no anion's name.
    for concept, name in names:
        if acid := re.fullmatch(
            r"(?i)(?!.*(?:nucle|sulfur|phosphor|^hydro[^x]|tartar))([^\s()]{4,24})ic acid", name
        ):
            yield concept, f"{acid[1]}ate"


def _proteins(chemicals: pa.Table) -> set[str]:
    rows = chemicals.select(["concept_id", "tree_numbers", "parent_ids"]).to_pylist()
    descriptors = {
        row["concept_id"]
        for row in rows
        if any(tree.startswith(_PROTEIN_TREES) for tree in row["tree_numbers"])
    }
    return descriptors | {
        row["concept_id"]
        for row in rows
        if not row["tree_numbers"] and descriptors.intersection(row["parent_ids"])
    }


def _in_usual_case(name: str, kind: Kind) -> str:
    """UNII is all in capitals. Case matters to a short name, so "XANAX" must change and "MK-801" must not."""
    name = _GREEK_IN_DOTS.sub(r"\1", name)
    if _CODE.fullmatch(name) or (
        is_acronym(name) and not (kind is Kind.BRAND and _PRONOUNCEABLE.fullmatch(name))
    ):
        return name
    return name.title() if kind is Kind.BRAND else name.lower()


def _is_usable(name: str, kind: Kind, heading_words: set[str], senses: OtherSenses) -> bool:
    words = words_of(name)
    if (
        len(words) > _MAX_WORDS
        or len(name) > _MAX_CHARACTERS
        or _NO_NAME.search(name)
        or _REGISTRY_NUMBER.match(name)
    ):
        return False
    if "".join(words).upper() in senses.gene_symbols:
        return False
    if _CODE.fullmatch(name):
        return True
    letters = [word for word in words if word.isalpha()]
    if kind is Kind.CODE or is_acronym(name) or max(map(len, letters), default=0) < MAX_ACRONYM_LETTERS:
        return False
    joined = "".join(words)
    if joined in senses.people_and_places or (kind is Kind.BRAND and joined in senses.technical):
        return False
    if kind is Kind.OTHER and _FRAGMENT.search(name):
        return False
    # A phrase of ordinary words is slang ("angel dust"), unless it varies the heading ("calcium ion").
    is_ordinary = all(
        word in senses.english or word in senses.people_and_places or len(word) <= 2 for word in letters
    )
    return not is_ordinary or (
        kind is not Kind.BRAND and any(len(word) > 4 for word in heading_words.intersection(letters))
    )


def _agreed_acronyms(unii: list[Substance], chebi: list[Substance], senses: OtherSenses) -> list[Naming]:
    """Most acronyms have many senses. One that both sources give, as "PFOA", is established."""
    listed = [
        {
            (each.concept_id, name)
            for each in source
            for kind, name in each.names
            if kind is not Kind.FORMULA and is_acronym(name)
        }
        for source in (unii, chebi)
    ]
    claims = Counter(name for _, name in listed[0] | listed[1])
    return sorted(
        (concept, name)
        for concept, name in listed[0] & listed[1]
        if concept
        and claims[name] == 1
        and re.fullmatch(r"[A-Z]{4}|\d[\d,]*-[A-Z]{2,}", name)
        and name not in senses.gene_symbols
        and name.lower() not in senses.english
    )
