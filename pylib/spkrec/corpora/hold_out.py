"""Splitting each speaker's utterances in two."""

from collections.abc import Collection
from random import Random

from spkrec.errors import require
from spkrec.io.datadir import DataDir, group_by_value


def hold_out(data: DataDir, share: float, seed: int, kept: Collection[str] = ()) -> tuple[DataDir, DataDir]:
    """What stays and what is held out. Every speaker keeps an utterance, and gives one if it has two.

    Utterances in `kept` stay, without counting as the one that a speaker keeps.
    """
    require(0 < share < 1, f"the share to hold out is between 0 and 1, not {share:g}")
    random, held = Random(seed), set()
    for keys in group_by_value(
        {key: name for key, name in data.speaker_of.items() if key not in kept}
    ).values():
        count = min(max(1, round(share * len(keys))), len(keys) - 1)
        held.update(sorted(keys, key=lambda _: random.random())[:count])
    require(held, "no speaker has two utterances, so none can be held out")
    return data.subset(data.speaker_of.keys() - held), data.subset(held)
