"""What a user may know or choose about the speakers to be found."""

import sys
from dataclasses import dataclass

from spkrec.errors import require
from spkrec.settings import Settings, setting


@dataclass(frozen=True)
class SpeakerCount(Settings):
    num_speakers: int | None = setting(None, "how many speakers there are, if you know", low=1)
    min_speakers: int | None = setting(None, "there are at least this many", low=1)
    max_speakers: int | None = setting(None, "there are at most this many", low=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.num_speakers is None or (self.min_speakers is None and self.max_speakers is None),
            "give --num-speakers, or --min-speakers and --max-speakers, but not both",
        )
        require(self.least <= self.most, "--min-speakers is above --max-speakers")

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
