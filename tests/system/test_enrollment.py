"""What enrolment leaves out, and says."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import soundfile

from spkrec import NoSpeechError, SpkrecError, System


def counts(team):
    return {speaker.name: speaker.recordings for speaker in System(team).speakers()}


def test_another_voice_is_refused_unless_the_user_insists(spkrec, team, voices):
    ann, bob, _ = voices
    message = spkrec.fails("enroll", team, "Ann", ann[0], bob[0])
    assert "not the voice" in message and "--force" in message and not counts(team)
    spkrec("enroll", team, "Ann", bob[0], *ann[:2])
    assert f"warning: {bob[0]}: it is not the voice" in spkrec.log and counts(team) == {"Ann": 2}
    with pytest.warns(UserWarning, match="not the voice"), pytest.raises(SpkrecError, match="set force"):
        System(team).enroll("Ann", *bob)
    spkrec("enroll", "--force", team, "Ann", bob[0])
    assert counts(team) == {"Ann": 3}
    spkrec("enroll", "--replace", team, "Ann", *bob[:2])
    assert counts(team) == {"Ann": 2} and "warning" not in spkrec.log


def test_the_same_audio_counts_once_and_under_one_name(spkrec, team, voices):
    ann = voices[0]
    soundfile.write("copy.flac", *soundfile.read(ann[0], dtype="int16"))
    spkrec("enroll", team, "Ann", ann[0], "copy.flac", ann[1])
    assert "copy.flac: 'Ann' has this audio already" in spkrec.log
    spkrec("enroll", team, "Ann", ann[1])
    assert counts(team) == {"Ann": 2}
    assert "enrolled as 'Ann'" in spkrec.fails("enroll", team, "Bob", "copy.flac")
    spkrec("enroll", "--force", team, "Bob", "copy.flac")
    spkrec("remove-speaker", team, "Ann")
    spkrec("enroll", team, "Cy", ann[1])
    spkrec("enroll", "--replace", team, "Cy", ann[2])
    spkrec("enroll", team, "Di", ann[1])
    assert counts(team) == {"Bob": 1, "Cy": 1, "Di": 1}


def test_a_folder_of_speakers_is_checked_alike(spkrec, team, voices):
    for name, paths in {"Ann": voices[0], "Bob": [*voices[1][:2], voices[0][0], voices[2][0]]}.items():
        Path("all", name).mkdir(parents=True)
        for number, path in enumerate(paths):
            shutil.copy(path, f"all/{name}/{number}.wav")
    soundfile.write("all/Bob/silent.wav", [0.0] * 16000, 16000)
    spkrec("enroll-speakers", team, "all")
    causes = ("2.wav: this audio is enrolled as 'Ann'", "3.wav: it is not the voice", "silent.wav: no speech")
    assert all(cause in spkrec.log for cause in (*causes, "done 5, failed 3")), spkrec.log
    assert counts(team) == {"Ann": 3, "Bob": 2}


@pytest.mark.parametrize("name", ["ann lee", "Ann\u200b Lee", "Ann\u00a0Lee", "Ann  Lee"])
def test_a_name_that_looks_like_an_enrolled_one_is_pointed_out(team, voices, name):
    system = System(team)
    system.enroll("Ann Lee", voices[0][0])
    with pytest.warns(UserWarning, match="differs only in case.*'Ann Lee'"):
        system.enroll(name, voices[0][1])


def test_an_unusable_file_among_many_is_named_and_skipped(team, voices):
    system = System(team)
    soundfile.write("silent.wav", [0.0] * 16000, 16000)
    Path("bad.wav").write_text("not audio")
    with pytest.warns(UserWarning) as caught:
        assert system.enroll("Ann", "silent.wav", voices[0][0], "bad.wav").recordings == 1
    assert [str(warning.message).partition(":")[0] for warning in caught] == ["silent.wav", "bad.wav"]
    with pytest.raises(NoSpeechError):
        system.enroll("Bob", "silent.wav")
    with pytest.warns(UserWarning), pytest.raises(SpkrecError, match="no recording is usable"):
        system.enroll("Ann", "silent.wav", "bad.wav", replace=True)
    assert counts(team) == {"Ann": 1}


def test_speakers_stored_without_fingerprints_take_more_audio(team, voices):
    System(team).enroll("Ann", voices[0][0])
    with closing(sqlite3.connect(f"{team}/speakers.db")) as database:
        database.execute("DROP TABLE recordings")
    assert System(team).enroll("Ann", voices[0][1]).recordings == 2
