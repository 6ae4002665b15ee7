"""Documents in, annotations out. Each format has a file."""

from jlink_fast.formats.pubtator import read_corpus

__all__ = ["read_corpus"]
