"""A system's calibration, fitted anew to strangers from where it is used."""

import os
from collections.abc import Callable
from itertools import groupby

import numpy as np

from spkrec.errors import SpkrecError, describe, require
from spkrec.numerics.arrays import spread
from spkrec.scoring.open_set import Strangers
from spkrec.system.audio_sources import labelled
from spkrec.system.listener import Listener
from spkrec.system.recogniser import Embedded

LEAST_PEOPLE, _MOST_PEOPLE, _MOST_CLIPS = 5, 100, 8


def _clips_by_person(folder: str) -> list[list[str]]:
    """Each folder inside is one person, and so is each file that lies in no such folder."""
    require(os.path.isdir(folder), f"{folder}: no such folder")
    paths = sorted(label for label, _ in labelled([folder]))
    people = groupby(paths, lambda path: os.path.relpath(path, folder).split(os.sep)[0])
    return [spread(list(clips), _MOST_CLIPS) for _, clips in people]


def measure_strangers(
    listener: Listener, folder: str, channel: int | None, warn: Callable[[str], object]
) -> Strangers:
    """How the folder's people score for each other."""
    recogniser = listener.recogniser
    people: list[list[Embedded]] = []
    for clips in spread(_clips_by_person(folder), _MOST_PEOPLE):
        outcomes = list(listener.embed_each(labelled(clips), None, channel))
        for error in (outcome for outcome in outcomes if isinstance(outcome, SpkrecError)):
            warn(describe(error))
        if usable := [outcome for outcome in outcomes if isinstance(outcome, Embedded)]:
            people.append(usable)
    require(
        len(people) >= LEAST_PEOPLE,
        f"{folder}: it has speech of {len(people)} people, and {LEAST_PEOPLE} is the least; "
        "give each person a folder or a file in it",
    )
    totals = (np.sum(list(map(recogniser.contribution, clips)), axis=0) for clips in people)
    models = np.array(list(map(recogniser.model, totals, map(len, people))), np.float32)
    llrs = [np.delete(recogniser.llrs(clips, models), own, axis=1) for own, clips in enumerate(people)]
    return Strangers.from_llrs(np.vstack(llrs))
