"""Lines of a `segments` file: `utterance recording start end`."""

import math
from typing import NamedTuple

from spkrec.errors import SpkrecError, require

MAX_OVERSHOOT_SECONDS = 0.5


class Segment(NamedTuple):
    recording: str
    start: float
    end: float  # -1 is the recording's end

    @classmethod
    def parse(cls, value: str) -> "Segment":
        recording, *times = value.split()
        try:
            start, end = map(float, times)
        except ValueError:
            raise SpkrecError(f"the times '{' '.join(times)}' are not two numbers such as 1.25") from None
        in_order = 0 <= start < math.inf and (start < end < math.inf or end == -1)
        require(in_order, f"a segment cannot run from {start:g} s to {end:g} s")
        return cls(recording, start, end)

    def samples(self, count: int, rate: int) -> slice:
        """Where the segment lies in a recording of `count` samples."""
        duration = count / rate
        require(
            self.start < duration and self.end - duration < MAX_OVERSHOOT_SECONDS,
            f"the segment {self.start:g} to {self.end:g} s is outside {self.recording} ({duration:.2f} s)",
        )
        return slice(round(self.start * rate), count if self.end == -1 else round(self.end * rate))
