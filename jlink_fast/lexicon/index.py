"""The index: vocabularies and corpus counts as the flat arrays that kernels read."""

from typing import NamedTuple

import pyarrow as pa

from jlink_fast.lexicon.dictionary import Bags, Dictionary, Terms
from jlink_fast.lexicon.retrieve import Retrieval
from jlink_fast.text.language import Language


class Index(NamedTuple):
    language: Language
    dictionary: Dictionary
    bags: Bags
    terms: Terms
    retrieval: Retrieval
    concepts: pa.Table  # concept_id, name, taxon_id, type, alternative_ids
    branches: pa.Array  # their names, by number
