"""How a template declares its features."""

import hashlib
from typing import NamedTuple

import numpy as np

NUMBER, TEXT = "number", "text"  # the kinds of operand


class Family(NamedTuple):
    """The features that differ only in their operands."""

    key: np.uint64
    template: str
    version: int
    name: str
    operands: tuple[str, ...]


class Template:
    """Stored weights name their template and its version, so a released version never changes meaning."""

    def __init__(self, name: str, version: int) -> None:
        self.name, self.version = name, version
        self.families: list[Family] = []

    def feature(self, name: str, *operands: str) -> np.uint64:
        digest = hashlib.sha256(f"{self.name} {self.version} {name}".encode()).digest()
        key = np.uint64(int.from_bytes(digest[:8], "little"))
        self.families.append(Family(key, self.name, self.version, name, operands))
        return key
