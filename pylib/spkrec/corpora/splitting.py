"""Splitting one set of recordings: into enrolment and tests, and long recordings into pieces."""

from spkrec.errors import require, some
from spkrec.io.datadir import DataDir, group_by_value
from spkrec.io.segments import Segment

_FEW_UTTERANCES, _WANTED_UTTERANCES = 4, 12
_PIECE_SECONDS = 4.0
_TEST_SHARE = 1 / 3
ONE_TO_CUT = "one of 8 s to cut up (for a command in wav.scp, utt2dur must give its length)"


def sessions_by_speaker(data: DataDir) -> dict[str, list[list[str]]]:
    """Each speaker's utterances, in one sorted list per session."""
    session_of = data.files.get("utt2session", data.speaker_of)
    return {
        speaker: list(group_by_value({key: session_of[key] for key in keys}).values())
        for speaker, keys in group_by_value(data.speaker_of).items()
    }


def cut_if_few(data: DataDir) -> tuple[DataDir, list[str]]:
    """Where speakers have few recordings, cut the long ones up. Also gives what to say of that."""
    groups = group_by_value(data.speaker_of)
    if not {"wav.scp", "utt2dur"} <= data.files.keys():
        return data, []
    few = (key for keys in groups.values() if len(keys) < _FEW_UTTERANCES for key in keys)
    if all(float(data.files["utt2dur"][key]) < 2 * _PIECE_SECONDS for key in few):
        return data, []
    pieces: dict[str, tuple[str, Segment]] = {}
    durations = {}
    for keys in groups.values():
        wanted = -(-_WANTED_UTTERANCES // len(keys)) if len(keys) < _FEW_UTTERANCES else 1
        for key in keys:
            seconds = float(data.files["utt2dur"][key])
            count = max(1, min(int(seconds / _PIECE_SECONDS), wanted))
            whole = Segment.parse(data.files.get("segments", {}).get(key, f"{key} 0 -1"))
            for index in range(count):
                start, end = (whole.start + seconds * (index + side) / count for side in (0, 1))
                # An uncut one keeps its own end: an empty or corrupt file has no length to go by.
                name, part = (
                    (f"{key}#{index:02}", Segment(whole.recording, start, end)) if count > 1 else (key, whole)
                )
                pieces[name], durations[name] = (key, part), f"{end - start:.3f}"
    files = {
        name: {piece: data.files[name][key] for piece, (key, _) in pieces.items()}
        for name in {"utt2spk", "utt2session"} & data.files.keys()
    }
    files["wav.scp"] = data.files["wav.scp"]
    files["segments"] = {
        key: f"{part.recording} {part.start:.3f} {part.end:.3f}" for key, (_, part) in pieces.items()
    }
    files["utt2dur"] = durations
    note = f"Some speakers have few recordings, so {len(data.speaker_of)} were cut into {len(pieces)} pieces."
    return DataDir(files), [note]


def split_for_testing(data: DataDir) -> tuple[DataDir, DataDir, list[str]]:
    """What trains and enrols, the tests, and what to say of the split."""
    data, notes = cut_if_few(data)
    speakers, tests = sessions_by_speaker(data), set()
    for *earlier, last in speakers.values():
        tests.update(last if earlier else last[len(last) - round(_TEST_SHARE * len(last)) :])
    require(len(speakers) > 1, "there is only one speaker, and so no one to tell apart")
    require(tests, f"nothing can be kept for testing: no speaker has two recordings, or {ONE_TO_CUT}")
    crossing = sum(len(sessions) > 1 for sessions in speakers.values())
    within = len({data.speaker_of[key] for key in tests}) - crossing
    rules = {
        "the last session": crossing,
        "the last third of the only session, which flatters the results,": within,
    }
    described = " and ".join(f"{rule} of {count} speakers" for rule, count in rules.items() if count)
    notes.append(
        f"The corpus had no split, and its speakers are {some(list(speakers))}. "
        f"The tests are {described}; the rest both trains and enrols."
    )
    return data.subset(data.speaker_of.keys() - tests), data.subset(tests), notes
