"""Annotated corpora, in PubTator or BioC."""

import io

from jlink_fast.corpus import AnnotatedDocument
from jlink_fast.formats.common.detection import is_json, is_xml
from jlink_fast.formats.common.files import StrPath, display_name, open_input


def read_corpus(path: StrPath) -> list[AnnotatedDocument]:
    """A PubTator or BioC file's documents with their annotations and relations, ids as CURIEs."""
    with open_input(path) as stream:
        return parse_corpus(stream, display_name(path))


def is_bioc(head: bytes) -> bool:
    """Whether a file that is known to be a corpus is BioC, and not PubTator."""
    return is_xml(head) or is_json(head)


def parse_corpus(stream: io.BufferedReader, name: str) -> list[AnnotatedDocument]:
    if is_bioc(stream.peek()):
        from jlink_fast.formats.corpora import bioc

        return bioc.parse_corpus(stream, name)
    from jlink_fast.formats.corpora import pubtator

    return pubtator.parse_corpus(stream, name)
