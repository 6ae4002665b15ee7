"""Ontologies in OBO format."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import fastobo  # type: ignore[import-untyped]
import pyarrow as pa

from jlink_fast.errors import JLinkError
from jlink_fast.formats.common.cells import Line, heading_key
from jlink_fast.formats.common.identifiers import to_curie
from jlink_fast.lexicon.listings import CELLOSAURUS, RELATED
from jlink_fast.lexicon.readers.merging import Concept, vocabulary_of

logger = logging.getLogger(__name__)

_OPENING = re.compile(r"\s*(format-version:|\[Term\]\s*$)")
_CLAUSE = re.compile(r"([\w-]+):\s*(.*)")
_TERM_TAGS = frozenset({"id", "name", "is_a", "alt_id", "is_obsolete", "replaced_by"})
# A synonym's quoted text, its scope and its type.
_SYNONYM = re.compile(r'("(?:[^"\\]|\\.)*")\s*(\w*)\s*(?:\w+:)?(\w*)')
_SCOPE_OF_TAG = {"synonym": "", "exact_synonym": "EXACT", "related_synonym": "RELATED"}
# ChEBI gives formulae and other properties as related synonyms.
_NO_NAME_TYPES = {"FORMULA", "INCHI", "INCHIKEY", "SMILES", "MASS", "MONOISOTOPIC_MASS", "CHARGE", "EXCLUDE"}
_INCHI = re.compile("InChI(Key)?=|[A-Z]{14}-[A-Z]{10}-[A-Z]$")
_UNESCAPED = re.compile(r"(?<!\\)([{}]|!(?! ))")
_EVERY_PREFIX = "all"


class _Term(NamedTuple):
    concept: Concept
    related_names: list[str]
    is_obsolete: bool
    replaced_by: list[str]


def is_obo(head: list[Line]) -> bool:
    return any(_OPENING.match(line) for _, line in head)


def read_obo(lines: Iterable[Line], name: str, prefixes: Sequence[str] = ()) -> pa.Table:
    """`prefixes` chooses terms by their ids."""
    ontology, terms = "", []
    for stanza in _stanzas(lines):
        if stanza[0][1] == "[Term]":
            terms += _parse_unless_obsolete(stanza, name)
        elif not stanza[0][1].startswith("["):
            ontology = next((line[9:].strip() for _, line in stanza if line.startswith("ontology:")), "")
    current = [term for term in terms if term.concept.name and not term.is_obsolete]
    if not current:
        raise JLinkError(f"{name}: the ontology has no current term with a name; check the file")
    own = _chosen_terms(current, ontology, prefixes, name)
    retired, own_ids = _retired_ids(terms), {term.concept.concept_id for term in own}
    return vocabulary_of(
        Concept(
            to_curie(concept.concept_id),
            concept.name,
            concept.synonyms,
            [to_curie(old) for old in (*concept.alternative_ids, *retired.get(concept.concept_id, ()))],
            [to_curie(parent) for parent in concept.parent_ids if parent in own_ids],
            source=to_curie(concept.concept_id).partition(":")[0],
            synonym_statuses=concept.synonym_statuses,
        )
        for concept in _with_related_names(own)
    )


def _with_related_names(terms: list[_Term]) -> Iterator[Concept]:
    """A related name ranks below an exact one: it is left out if it is also another term's exact name."""
    owners = defaultdict(set)
    for concept, *_ in terms:
        for name in (concept.name, *concept.synonyms):
            owners[heading_key(name)].add(concept.concept_id)
    for concept, related_names, *_ in terms:
        free = [name for name in related_names if owners[heading_key(name)] <= {concept.concept_id}]
        # Cellosaurus has no scope but RELATED, and gives it to plain synonyms.
        is_cell_line = to_curie(concept.concept_id).startswith(CELLOSAURUS)
        statuses = {name: RELATED for name in free if not is_cell_line and name not in concept.synonyms}
        yield concept._replace(synonyms=[*concept.synonyms, *free], synonym_statuses=statuses)


def _stanzas(lines: Iterable[Line]) -> Iterator[list[Line]]:
    stanza: list[Line] = []
    for number, line in lines:
        line = line.strip()
        if line.startswith("[") and stanza:
            yield stanza
            stanza = []
        if line and not line.startswith("!"):
            stanza.append((number, "[Term]" if line.lower().startswith("[term]") else line))
    yield stanza


def _parse_unless_obsolete(stanza: list[Line], name: str) -> list[_Term]:
    """A fault in an obsolete term costs only that term, since nothing links to it."""
    try:
        return [_parse_term(stanza, name)]
    except JLinkError as error:
        if not any(re.match(r"is_obsolete:\s*true", line) for _, line in stanza):
            raise
        logger.warning("An obsolete term is passed over: %s", error)
        return []


def _parse_term(stanza: list[Line], name: str) -> _Term:
    """fastobo sees only the clauses that we use: it refuses published ontologies over a definition's xref."""
    used = []
    for number, line in stanza[1:]:
        if not (clause := _CLAUSE.fullmatch(line)):
            raise JLinkError(f"{name}, line {number}: not OBO; write one 'tag: value' on each line")
        tag, value = clause.groups()
        if tag in _SCOPE_OF_TAG:
            if not (synonym := _SYNONYM.match(value)):
                raise JLinkError(f"{name}, line {number}: malformed synonym; write it in quotation marks")
            scope = _SCOPE_OF_TAG[tag] or synonym[2] or "RELATED"
            if scope == "EXACT" or (scope == "RELATED" and synonym[3].upper() not in _NO_NAME_TYPES):
                used.append((number, f"synonym: {synonym[1]} {scope} []"))
        elif tag in _TERM_TAGS:
            used.append((number, f"{tag}: {value}"))
    used.sort(key=lambda line: not line[1].startswith("id:"))
    used.insert(0, stanza[0])
    try:
        frame = _load_frame([line for _, line in used])
    except SyntaxError as error:
        number = used[min(error.lineno or 1, len(used)) - 1][0]
        term = next((line[3:].strip()[:40] for _, line in used if line.startswith("id:")), "")
        raise JLinkError(
            f"{name}, line {number}: malformed OBO ({error.msg}); mend or remove the term {term}".rstrip()
        ) from error
    clauses = defaultdict(list)
    for each in frame:
        clauses[each.raw_tag()].append(each)
    synonyms = [(each.synonym.scope, each.synonym.desc.strip()) for each in clauses["synonym"]]
    concept = Concept(
        str(frame.id),
        clauses["name"][0].name.strip() if clauses["name"] else "",
        [text for scope, text in synonyms if scope == "EXACT"],
        [str(each.alt_id) for each in clauses["alt_id"]],
        [str(each.term) for each in clauses["is_a"]],
    )
    is_obsolete = any(each.obsolete for each in clauses["is_obsolete"])
    related = [text for scope, text in synonyms if scope != "EXACT" and _is_name(text)]
    return _Term(concept, related, is_obsolete, [str(each.term) for each in clauses["replaced_by"]])


def _load_frame(lines: list[str]) -> Any:
    try:
        return fastobo.loads("\n".join([*lines, ""]), threads=1)[0]
    except SyntaxError:
        # Published names hold "{" and "!" without the escapes that OBO asks for, as in "2-{[amino]}phenol".
        escaped = [_UNESCAPED.sub(r"\\\1", line) if line.startswith("name:") else line for line in lines]
        return fastobo.loads("\n".join([*escaped, ""]), threads=1)[0]


def _is_name(text: str) -> bool:
    """A bare number, such as Cellosaurus's "293", would match every such number in a text."""
    return any(map(str.isalpha, text)) and not _INCHI.match(text)


def _chosen_terms(terms: list[_Term], ontology: str, chosen: Sequence[str], name: str) -> list[_Term]:
    """Unless prefixes are chosen, the one that the header names, as CL in `cl/cl-basic`, or the commonest."""
    prefixes = [term.concept.concept_id.rpartition(":")[0].lower() for term in terms]
    counts, wanted = Counter(prefixes), {prefix.lower() for prefix in chosen}
    if _EVERY_PREFIX in wanted:
        return terms
    for absent in sorted(wanted - counts.keys()):
        present = ", ".join(prefix.upper() for prefix, _ in counts.most_common(10))
        raise JLinkError(f"{name}: no term has the prefix {absent.upper()}; choose from {present}")
    if not wanted:
        words = re.findall(r"[a-z0-9]+", ontology.lower().rpartition("/obo/")[2])
        wanted = {next((word for word in words if word in counts), counts.most_common(1)[0][0])}
        if imported := Counter({prefix: count for prefix, count in counts.items() if prefix not in wanted}):
            example = ",".join([*wanted, imported.most_common(1)[0][0]]).upper()
            logger.warning(
                "%s: %d term(s) imported from other ontologies are left out; "
                "to keep them, add their prefixes to the file's name, as in '%s#%s', or add '#%s'",
                *(name, imported.total(), name, example, _EVERY_PREFIX),
            )
    return [term for term, prefix in zip(terms, prefixes, strict=True) if prefix in wanted]


def _retired_ids(terms: Iterable[_Term]) -> dict[str, list[str]]:
    """The obsolete ids of each current term. A term that was split in two stands for neither."""
    replaced = {
        term.concept.concept_id: term for term in terms if term.is_obsolete and len(term.replaced_by) == 1
    }
    retired: dict[str, list[str]] = defaultdict(list)
    for old, term in replaced.items():
        current, seen = old, set()
        while current in replaced and current not in seen:
            seen.add(current)
            current = replaced[current].replaced_by[0]
        retired[current] += [old, *term.concept.alternative_ids]
    return retired
