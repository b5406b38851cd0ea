"""For scorers that know only the speakers they were trained on."""

from collections.abc import Sequence

import numpy as np

from spkrec.arrays import Array
from spkrec.errors import require, some


def places_among(trained: Sequence[str], enrolled: Sequence[str]) -> Array:
    place = {name: index for index, name in enumerate(trained)}
    unknown = [name for name in enrolled if name not in place]
    require(
        not unknown,
        f"this model scores only its training speakers, and takes no cohort; it lacks {some(unknown)}",
    )
    return np.array([place[name] for name in enrolled])
