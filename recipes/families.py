"""FamPlex's families and complexes as concepts. A family's name is never one member's, in a vocabulary or in
a corpus.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice, repeat
from zipfile import ZipFile

import pyarrow as pa

from jlink_fast.corpus import AnnotatedDocument, Annotation
from jlink_fast.lexicon.listings import PREFERRED
from jlink_fast.lexicon.readers.gene_ids import FAMILY_PREFIX, HUMAN
from jlink_fast.lexicon.readers.merging import Concept, concepts_of
from jlink_fast.training.corpora import Corpus
from recipes.model_organisms import VERTEBRATES
from recipes.more_names import (
    name_key,
    namings,
    natural_order,
    sole_owners,
    spelling_key,
    with_names,
    words_of,
)

_MIN_LETTERS = 4
_COLLECTIVE = re.compile(r"\b(family|complex)$")
_LIST_OF_MEMBERS = re.compile(r"\d[a-z]* ?(/|,|and|\b )[ -]*[A-Za-z]* ?\d")  # "ERK1/2" names two genes
_NAMES_MEMBERS = re.compile(r"[\d/,]|\b(and|or)\b")
_IDLE_WORDS = frozenset(("protein", "proteins", "gene", "genes"))
_MEMBER_CODE = re.compile(
    r"(?i),? (type |subunit |member )?(\d+[a-z]?|[a-z]\d*|alpha|beta|gamma|delta|epsilon)$"
)
_SHORT_FORM = re.compile(r" \(([^() ]+)\)")
_GREEK = re.compile("alpha|beta|gamma|delta|kappa")


def with_families(
    genes: Sequence[Concept],
    famplex: ZipFile,
    mesh_terms: Mapping[str, Sequence[str]],
    human_of: Mapping[str, Concept],
    english: Collection[str],
) -> list[Concept]:
    """The genes with their families as parents, and then the families.

    `mesh_terms` are by descriptor, and `human_of` gives a gene's human orthologue. In other
    species than vertebrates, a family is often one gene.
    """
    parents, complexes = defaultdict(list), set()
    for namespace, member, relation, _, family in sorted(
        _rows(famplex, "relations.csv"), key=lambda row: row[2]
    ):
        parents[FAMILY_PREFIX + member if namespace == "FPLX" else member].append(FAMILY_PREFIX + family)
        complexes.update([FAMILY_PREFIX + family] if relation == "partof" else ())
    humans = [gene for gene in genes if gene.taxon_id == HUMAN]
    claims = _Claims(humans, parents)
    names = defaultdict(list)
    for text, *groundings in _rows(famplex, "grounding_map.csv"):
        if label := dict(zip(groundings[::2], groundings[1::2], strict=False)).get("FPLX"):
            names[FAMILY_PREFIX + label].append(text)
    derived = claims.shared_stems()
    for namespace, descriptor, label in _rows(famplex, "equivalences.csv"):
        terms = map(natural_order, mesh_terms.get(descriptor, ()) if namespace == "MESH" else ())
        # A term with a number of its own names a member.
        derived[FAMILY_PREFIX + label] += [
            term for term in terms if set(re.findall(r"[\d,]", term)) <= set(label)
        ]
    owners = sole_owners((pair for family, own in derived.items() for pair in zip(repeat(family), own)), _key)
    curated = {_key(name) for own in names.values() for name in own}
    families = {}
    for [label] in _rows(famplex, "entities.csv"):
        family, label = FAMILY_PREFIX + label, label.replace("_", " ")
        own = [
            name
            for name in (label, *derived[family])
            if name == label
            or (_key(name) in owners and _key(name) not in curated and not claims.is_one_genes(name))
            # A bare label such as "MED" or "BEST" has other uses.
            if _is_telling(name, english) and not claims.is_a_strangers(name, family)
        ]
        own += [
            name
            for name in names[family]
            if _key(name) == _key(label) or _is_telling(name, ()) or not claims.is_a_strangers(name, family)
        ]
        own = [
            name
            for name in own
            if claims.is_free(name, family) and (family in complexes or not _LIST_OF_MEMBERS.search(name))
        ]
        name = (
            label
            if _COLLECTIVE.search(label)
            else f"{label} {'complex' if family in complexes else 'family'}"
        )
        name = next((each for each in own if _key(each) == _key(label)), name)
        families[family] = Concept(family, name, own, (), parents[family], ["family"], source="FamPlex")
    keys = {family: set(map(_key, own.synonyms)) for family, own in families.items()}

    def as_member(gene: Concept) -> Concept:
        human = human_of.get(gene.concept_id)
        if not (human and parents.get(human.name) and gene.taxon_id in (HUMAN, *VERTEBRATES)):
            return gene
        taken = set().union(*(keys[family] for family in _above(human.name, parents)))
        synonyms = [
            name
            for name in gene.synonyms
            if _key(name) not in taken or (gene is human and gene.synonym_statuses.get(name) == PREFERRED)
        ]
        return gene._replace(synonyms=synonyms, parent_ids=parents[human.name])

    return [*map(as_member, genes), *families.values()]


class _Claims:
    """The human genes' claims to names."""

    def __init__(self, genes: Sequence[Concept], parents: Mapping[str, Sequence[str]]) -> None:
        self._symbols = {spelling_key(gene.name) for gene in genes}
        self._full_names = {name_key(name) for gene in genes for name in _official_names(gene)[1:]}
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._members: dict[str, set[str]] = defaultdict(set)
        self._stems: dict[str, set[str]] = defaultdict(set)
        for gene in genes:
            for name in (gene.name, *gene.synonyms):
                self._holders[_key(name)].add(gene.name)
                if code := _MEMBER_CODE.search(name):
                    self._stems[name[: code.start()].lower()].add(gene.name)
            for family in _above(gene.name, parents):
                self._members[family].add(gene.name)

    def shared_stems(self) -> dict[str, list[str]]:
        """By family: what most of its members, and no other gene, are called before their own codes."""
        stems = defaultdict(list)
        by_size = sorted(self._members.items(), key=lambda item: (len(item[1]), item[0]))
        for stem, holders in self._stems.items():
            if len(holders) > 1 and " " in stem:
                families = (
                    own for own, members in by_size if holders <= members and 2 * len(holders) > len(members)
                )
                for family in islice(families, 1):
                    stems[family].append(stem)
        return stems

    def is_one_genes(self, name: str) -> bool:
        return len(self._holders.get(_key(name), ())) == 1

    def is_a_strangers(self, name: str, family: str) -> bool:
        holders = self._holders.get(_key(name), set())
        return bool(holders) and holders.isdisjoint(self._members[family])

    def is_free(self, name: str, family: str) -> bool:
        """An official name stays its gene's, and so does a name of a family's only member."""
        members = self._members[family]
        is_plural = name.endswith("s") and " " not in name  # "ACCs" is not the gene ACCS
        return not (
            (
                _with_initials(spelling_key(re.sub(r"(?i) genes?$", "", name))) in self._symbols
                and not is_plural
            )
            or name_key(name) in self._full_names
            or (len(members) == 1 and members <= self._holders.get(_key(name), set()))
        )


def with_long_forms(genes: pa.Table, corpora: Sequence[Corpus]) -> pa.Table:
    """Gives a family the unlisted names that a corpus abbreviates by its name, and links to a member.

    FamPlex lacks "nuclear factor kappa B".
    """
    parents = dict(zip(genes["concept_id"].to_pylist(), genes["parent_ids"].to_pylist(), strict=True))
    families = {_key(name): own for own, name in namings(genes) if own.startswith(FAMILY_PREFIX)}
    pairs = []
    for document in (each for corpus in corpora for each in corpus.documents):
        for start, end, _, ids in (own for own in document.annotations if own.type == "Gene"):
            name, short = document.text[start:end], _SHORT_FORM.match(document.text, end)
            family = short and families.get(_key(short[1]))
            is_spelled_out = " " in name and not re.search(r"[\d(/]", name)
            if family and is_spelled_out and any(family in _above(own, parents) for own in ids):
                pairs.append((family, name))
    return with_names(genes, pairs)


def with_family_ids(corpora: Sequence[Corpus], genes: pa.Table) -> list[Corpus]:
    """Links a family's name to the family, where a corpus gives it no id or its members'."""
    concepts = {each.concept_id: each for each in concepts_of(genes)}
    parents = {concept_id: each.parent_ids for concept_id, each in concepts.items()}
    official = {
        _key(name) for each in concepts.values() if each.taxon_id == HUMAN for name in _official_names(each)
    }
    families = [each for each in concepts.values() if each.concept_id.startswith(FAMILY_PREFIX)]
    named = [(name, each.concept_id) for each in families for name in (each.name, *each.synonyms)]
    exact = {spelling_key(name): family for name, family in named}
    loose = {_key(name): family for name, family in named if _key(name) not in official}

    def relinked(text: str, mention: Annotation) -> Annotation:
        name = text[mention.start_char : mention.end_char]
        keys = _key(name), _key(_COLLECTIVE.sub("", name))
        family = mention.type == "Gene" and (
            exact.get(spelling_key(name)) or loose.get(keys[0]) or loose.get(keys[1])
        )
        if family and (
            not mention.concept_ids or any(family in _above(own, parents) for own in mention.concept_ids)
        ):
            return mention._replace(concept_ids=(family,))
        # BioRED links "cytokines" to those that its abstract happens to name.
        if mention.type == "Gene" and len(mention.concept_ids) > 1 and not _NAMES_MEMBERS.search(name):
            members = (concepts[own] for own in mention.concept_ids if own in concepts)
            if keys[0] not in {_key(own) for each in members for own in (each.name, *each.synonyms)}:
                return mention._replace(concept_ids=())
        return mention

    def relabelled(corpus: Corpus) -> Sequence[AnnotatedDocument]:
        mentions = (own for each in corpus.documents for own in each.annotations if own.type == "Gene")
        if not any(own.concept_ids for own in mentions):  # it is evidence about spans alone
            return corpus.documents
        return [
            each._replace(annotations=tuple(relinked(each.text, own) for own in each.annotations))
            for each in corpus.documents
        ]

    return [corpus._replace(documents=relabelled(corpus)) for corpus in corpora]


def _is_telling(name: str, english: Collection[str]) -> bool:
    return sum(map(str.isalpha, name)) >= _MIN_LETTERS and name.lower() not in english


def _official_names(gene: Concept) -> list[str]:
    return [gene.name, *(name for name, status in gene.synonym_statuses.items() if status == PREFERRED)]


def _above(member: str, parents: Mapping[str, Sequence[str]]) -> set[str]:
    direct = set(parents.get(member, ()))
    return direct.union(*(_above(family, parents) for family in direct))


def _key(name: str) -> str:
    """The same for "NF-κB", "NF-kB proteins" and "p-NFkappaB"."""
    words = words_of(
        re.sub(r"(?<=[A-Z])s\b|^p(?=[A-Z][A-Za-z]{2})|^(?i:p|phospho)-(?=[A-Za-z]{3})", "", name)
    )
    return _with_initials(name_key(" ".join(word for word in words if word not in _IDLE_WORDS)))


def _with_initials(key: str) -> str:
    return _GREEK.sub(lambda letter: letter[0][0], key)


def _rows(famplex: ZipFile, table: str) -> Iterator[list[str]]:
    [path] = (path for path in famplex.namelist() if path.endswith(f"resources/{table}"))
    return csv.reader(famplex.read(path).decode().splitlines())
