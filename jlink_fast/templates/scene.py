"""What the templates of the joint model can look at."""

from typing import NamedTuple

import numpy as np

from jlink_fast.kernels.dictionary import Dictionary
from jlink_fast.kernels.tokenise import Text


class Scene(NamedTuple):
    text: Text
    dictionary: Dictionary
    spans: np.ndarray
    options: np.ndarray
