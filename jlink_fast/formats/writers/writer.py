"""What every writer does."""

from abc import ABC, abstractmethod
from typing import BinaryIO, ClassVar, Self

import numpy as np
import pyarrow as pa

from jlink_fast import schema


class Writer(ABC):
    """Turns results into bytes. Opening, renaming and clearing up are left to `outputs.open_writer`."""

    # Whether the output holds the documents' texts.
    needs_text: ClassVar[bool] = False
    shown_columns: ClassVar[tuple[str, ...]] = ()  # those beyond the ten that it shows in the texts
    is_binary: ClassVar[bool] = False

    def __init__(self, stream: BinaryIO) -> None:
        self.stream = stream

    @abstractmethod
    def write(self, documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray) -> None:
        """Writes one batch. `document_rows` gives each mention's row in `documents`, as ids may repeat."""

    def finish(self) -> None:  # noqa: B027 (most formats have no ending)
        """Writes the format's footer. It is called only if the run succeeded."""

    def close(self) -> None:  # noqa: B027
        """Releases the writer's resources, but leaves the stream open."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                self.finish()
        finally:
            self.close()


class TableWriter(Writer):
    """A format of plain rows, which can hold other tables than mentions."""

    def __init__(self, stream: BinaryIO, columns: pa.Schema = schema.MENTIONS) -> None:
        super().__init__(stream)
        self.columns = columns

    def write(self, documents: pa.RecordBatch, mentions: pa.Table, document_rows: np.ndarray) -> None:
        self.write_rows(mentions)

    @abstractmethod
    def write_rows(self, rows: pa.Table) -> None:
        """Writes one batch, which has `columns`."""
