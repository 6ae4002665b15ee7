"""Documents in, annotations out. Each format has a file."""

from jlink_fast.formats.corpora import read_corpus
from jlink_fast.formats.inputs import read
from jlink_fast.formats.outputs import open_writer
from jlink_fast.formats.saving import write

__all__ = ["open_writer", "read", "read_corpus", "write"]
