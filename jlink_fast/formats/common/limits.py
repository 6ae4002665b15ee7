"""How much one piece of input may hold. Readers stop at these, so a bomb never fills the memory."""

from typing import AnyStr

from jlink_fast.errors import JLinkError

DOCUMENT_BYTES = 50_000_000
RECORD_BYTES = 64_000_000  # a document with its markup or annotations, or one line of a file
GAP_BYTES = 1_000_000  # between a BioC document's passages; they are filled with spaces
WORKBOOK_BYTES = 1_000_000_000  # unpacked; a sheet is read whole
SHEET_CELLS, CELLS_PER_FILLED_CELL = 2_000_000, 20  # a sheet's empty cells take memory too
COLUMNS = 20_000
NESTING = 256
LEAST_COST = 32  # what a line, a cell, a tag or a value adds to a size, as even a short one takes memory


def excess(what: str, limit: int) -> str:
    return f"{what} is over the limit of {limit / 10**6:g} MB; split or remove it"


def over_limit(place: str, what: str, limit: int) -> JLinkError:
    return JLinkError(f"{place}: {excess(what, limit)}")


def nested_too_deep(place: str, what: str) -> JLinkError:
    return JLinkError(
        f"{place}: {what} are nested over the limit of {NESTING} deep; mend or remove the record"
    )


def cost_of_line(line: str) -> int:
    return max(len(line), LEAST_COST)


def cost_of_markup(markup: AnyStr, *marks: AnyStr) -> int:
    """Each of the marks starts a tag or a value."""
    return max(len(markup), LEAST_COST * sum(map(markup.count, marks)))
