"""Naming a speaker, or nobody."""

import math

_ODDS = 5


def default_threshold(enrolled: int) -> float:
    """If half of all tests are strangers, a match at log(5·N) is five times likelier than a stranger."""
    return math.log(_ODDS * enrolled)
