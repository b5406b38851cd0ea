"""A system's answers to a recipe's tests, from their audio, with speakers who are enrolled only in memory."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from spkrec.errors import SpkrecError
from spkrec.evaluation.answers import NOBODY, Answers
from spkrec.io.datadir import DataDir
from spkrec.io.recordings import Recording, recordings_of
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import ordered_map
from spkrec.system.api import System
from spkrec.system.decision import decide
from spkrec.system.listener import Listener
from spkrec.system.recogniser import Embedded
from spkrec.system.speakers import Enrolled


def _embedded(listener: Listener, data: DataDir) -> Iterator[tuple[str, Embedded]]:
    """The utterances that the system takes. The recipe has named the others as lost."""

    def embed(recording: Recording) -> list[tuple[str, Embedded]]:
        found = []
        with suppress(SpkrecError, OSError), recording.opened() as stream:
            whole = listener.loader.decode(stream, None)
            for key in recording.utterances:
                with suppress(SpkrecError):
                    found.append((key, listener.embed(recording.cut(key, whole, listener.loader.rate))))
        return found

    for found in ordered_map(embed, recordings_of(data)):
        yield from found


def _enrolled(listener: Listener, data: DataDir) -> Enrolled:
    recogniser = listener.recogniser
    totals: dict[str, Array] = {}
    counts: dict[str, int] = {}
    for key, embedded in _embedded(listener, data):
        name = data.speaker_of[key]
        totals[name] = totals.get(name, 0) + recogniser.contribution(embedded)
        counts[name] = counts.get(name, 0) + 1
    models = [recogniser.model(total, counts[name]) for name, total in totals.items()]
    return Enrolled(list(totals), np.array(models, np.float32))


def rehearse(system: System, enroll: DataDir, test: DataDir, speakers: list[str]) -> Answers:
    """For the sorted tests, with names as places among `speakers`."""
    everyone, recogniser = _enrolled(system.listener, enroll), system.listener.recogniser
    row_of = {key: row for row, key in enumerate(sorted(test.speaker_of))}
    answers = Answers(np.full(len(row_of), NOBODY), np.zeros(len(row_of), bool))

    def name(embedded: Embedded, absent: str | None) -> str | None:
        rows = [row for row, other in enumerate(everyone.names) if other != absent]
        present = Enrolled([everyone.names[row] for row in rows], everyone.models[rows])
        return decide(recogniser, [embedded], present, None, 1)[0].name if rows else None

    for key, embedded in _embedded(system.test_listener(len(everyone.names) - 1), test):
        if given := name(embedded, None):
            answers.named[row_of[key]] = speakers.index(given)
        answers.named_as_stranger[row_of[key]] = bool(name(embedded, test.speaker_of[key]))
    return answers
