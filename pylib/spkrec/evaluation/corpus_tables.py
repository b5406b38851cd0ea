"""A corpus's statistics beside those that Huang and others (2021) print in their Tables 1, 2, 6 and 8."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from spkrec.evaluation.tables import Rows
from spkrec.io.datadir import DataDir

# Table 1: men and women in each dialect region.
_TIMIT_SPEAKERS = {
    "1": (31, 18),
    "2": (71, 31),
    "3": (79, 23),
    "4": (69, 31),
    "5": (62, 36),
    "6": (30, 16),
    "7": (74, 26),
    "8": (22, 11),
    "all": (438, 192),
}
# By protocol, and then by the set's name here.
_PRINTED_SETS = {
    "timit120": {
        "train": "Table 6: 120 speakers, 720 utterances",
        "test": "Table 6: 120 speakers, 480 utterances",
    },
    "timit630": {
        "train": "Table 8: 630 speakers, 5,670 utterances",
        "test": "Table 8: 630 speakers, 630 utterances",
    },
    "apollo": {
        "labelled": "Table 2, Dev: 183 speakers, 8,394 utterances of 5.35 s",
        "unlabelled": "Table 2, Eval: 183 speakers, 3,600 utterances of 4.69 s",
    },
}


def _with_share(count: int, whole: int) -> str:
    return f"{count} ({100 * count / whole:.1f}%)" if whole else "0"


def region_rows(region_of: Mapping[str, str], gender_of: Mapping[str, str]) -> Rows:
    counts = Counter((region, gender_of[name]) for name in gender_of for region in (region_of[name], "all"))
    rows = [
        ["dialect region", "men", "women", "speakers", "men and women in the paper's Table 1, all of TIMIT"]
    ]
    for region, printed in _TIMIT_SPEAKERS.items():
        men, women = counts[region, "m"], counts[region, "f"]
        ours = [_with_share(men, men + women), _with_share(women, men + women)]
        rows.append([region, *ours, _with_share(men + women, len(gender_of)), "{} and {}".format(*printed)])
    return rows


def set_rows(protocol: str, sets: Mapping[str, DataDir]) -> Rows:
    rows = [["set", "speakers", "utterances", "mean length (s)", "the paper's"]]
    for name, data in sets.items():
        is_labelled = any(key != speaker for key, speaker in data.speaker_of.items())
        speakers = str(len(set(data.speaker_of.values()))) if is_labelled else "not known"
        lengths = list(map(float, data.files.get("utt2dur", {}).values()))
        length = f"{np.mean(lengths):.2f}" if lengths else "-"
        rows.append(
            [
                name,
                speakers,
                str(len(data.speaker_of)),
                length,
                _PRINTED_SETS.get(protocol, {}).get(name, "-"),
            ]
        )
    return rows
