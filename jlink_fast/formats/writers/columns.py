"""Building lines of text from Arrow columns, without Python for each row."""

from collections.abc import Callable, Iterable

import pyarrow as pa
import pyarrow.compute as pc


def escape_where(strings: pa.Array, pattern: str, escape: Callable[[str], str]) -> pa.Array:
    """Applies `escape` to the few strings that hold `pattern`."""
    awkward = pc.match_substring_regex(strings, pattern).fill_null(False)
    escaped = pa.array(map(escape, strings.filter(awkward).to_pylist()), pa.string())
    return pc.replace_with_mask(strings, awkward, escaped)


def join_rows(pieces: Iterable[pa.Array | pa.ChunkedArray | str]) -> bytes:
    """The pieces of the first row, then those of the second, and so on. A `str` is in every row."""
    return b"".join(pc.binary_join_element_wise(*pieces, "").cast(pa.binary()).to_pylist())
