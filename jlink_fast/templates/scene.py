"""What the templates of the joint model can look at."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.dictionary import Dictionary, Terms
from jlink_fast.kernels.references import by_reference
from jlink_fast.kernels.tokenise import Text


@by_reference
class Scene(NamedTuple):
    text: Text
    dictionary: Dictionary
    terms: Terms
    spans: np.ndarray
    options: np.ndarray
    longest_context: int  # longer n-grams are not looked at, as the model has no weights for them
