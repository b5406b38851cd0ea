"""Naming a speaker, or nobody."""

import math

_ODDS = 10


def default_threshold(enrolled: int) -> float:
    """If half of all tests are strangers, a match at log(10·N) is ten times likelier than a stranger."""
    return math.log(_ODDS * enrolled)
