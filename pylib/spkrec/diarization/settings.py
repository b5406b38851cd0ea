"""What a user may know or choose about the speakers to be found."""

import sys
from dataclasses import dataclass

from spkrec.errors import require
from spkrec.limits import named
from spkrec.settings import Settings, setting


@dataclass(frozen=True)
class SpeakerCount(Settings):
    num_speakers: int | None = setting(None, "how many speakers there are, if you know", low=1)
    min_speakers: int | None = setting(None, "there are at least this many", low=1)
    max_speakers: int | None = setting(None, "there are at most this many", low=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        exact, least, most = map(named, ("num_speakers", "min_speakers", "max_speakers"))
        has_bounds = self.min_speakers is not None or self.max_speakers is not None
        require(self.num_speakers is None or not has_bounds, f"{exact} leaves no room for {least} or {most}")
        require(self.least <= self.most, f"{least} is above {most}")

    @property
    def least(self) -> int:
        return self.num_speakers or self.min_speakers or 1

    @property
    def most(self) -> int:
        return self.num_speakers or self.max_speakers or sys.maxsize


@dataclass(frozen=True)
class DiarizationSettings(SpeakerCount):
    merge_threshold: float = setting(
        0.75, "voices with a higher cosine are one speaker; raise it to find more speakers", low=0.1, high=1
    )
    overlap: bool = setting(True, "give overlapped speech its second speaker")


@dataclass(frozen=True)
class GroupingSettings(SpeakerCount):
    min_cosine: float | None = setting(
        None, "join groups down to this mean cosine; by default the clips decide", low=-1, high=1
    )
