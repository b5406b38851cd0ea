"""For scorers that know only the speakers they were trained on."""

from collections.abc import Sequence

from spkrec.errors import require, some
from spkrec.numerics.arrays import Array, positions


def places_among(trained: Sequence[str], enrolled: Sequence[str]) -> Array:
    places = positions(enrolled, trained)
    unknown = [name for name, place in zip(enrolled, places, strict=True) if place < 0]
    require(
        not unknown,
        f"this model scores only its training speakers, and takes no cohort; it lacks {some(unknown)}",
    )
    return places
