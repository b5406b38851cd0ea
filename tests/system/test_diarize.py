"""diarize and cluster, as tools and from Python, and their Kaldi-style steps, on the tiny networks."""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from scipy import signal

from helpers import read_results, run_recipe
from spkrec import NoSpeechError, SpkrecError, System
from spkrec.diarization.turns import Turn, alone, clock
from spkrec.evaluation.diarization_error import diarization_errors
from spkrec.features import pieces
from spkrec.io.datadir import read_data
from spkrec.io.rttm import read_rttm, rttm_lines
from spkrec.io.text import write_lines

RATE = 16000
BANDS = {"ann": (200, 700), "bob": (1400, 2600), "eve": (4500, 7000)}
TURNS = [Turn(0.5, 4, "ann"), Turn(5, 9, "bob"), Turn(9, 12, "eve"), Turn(13, 16, "ann")]


def voice(name, seconds, seed=0):
    """Noise that pulses in a band of its own, which even the tiny network tells from another band's."""
    random, time = np.random.default_rng(seed), np.arange(round(seconds * RATE)) / RATE
    band = signal.butter(4, BANDS[name], "bandpass", fs=RATE, output="sos")
    pulses = signal.sosfilt(band, random.normal(size=len(time))) * (np.sin(2 * np.pi * 5 * time) > 0)
    return 0.5 * pulses + 0.006 * random.normal(size=len(time))


def record(path, turns=TURNS, seconds=17):
    samples = np.zeros(seconds * RATE)
    for index, (start, end, name) in enumerate(turns):
        samples[round(start * RATE) : round(end * RATE)] += voice(name, end - start, index)
    Path(path).parent.mkdir(exist_ok=True)
    soundfile.write(path, samples, RATE)
    return path


def names(found):
    return [talker.speaker for talker in found.speakers]


@pytest.fixture
def meeting(team):
    return record("audio/the meeting.wav")


def test_rttm_json_table_and_python_give_the_same_true_turns(spkrec, meeting, monkeypatch):
    Path("out.rttm").write_text(spkrec("diarize", meeting))
    turns = read_rttm("out.rttm")["the_meeting"]
    errors, mapping = diarization_errors(TURNS, turns)
    assert errors.rates()["der"] < 2
    assert mapping == {"speaker1": "ann", "speaker2": "bob", "speaker3": "eve"}
    found = System().diarize(soundfile.read(meeting)[0], rate=RATE)
    assert found.rttm("the meeting") == Path("out.rttm").read_text()
    (answer,) = json.loads(spkrec("diarize", "--json", "audio"))
    assert (answer["path"], answer["duration"]) == (meeting, 17)
    assert [Turn(**turn) for turn in answer["turns"]] == list(found.turns)
    assert answer["speakers"][0]["seconds"] == pytest.approx(6.5, abs=0.3)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    table = spkrec("diarize", meeting)
    assert "3 speakers in 0:17.0" in table and f"speaker1  {clock(found.speakers[0].seconds)}" in table


def test_a_long_recording_gives_the_same_from_its_temporary_file(meeting, monkeypatch):
    system = System("team")
    system.enroll("Bob", voice("bob", 3), rate=RATE)
    in_memory = system.diarize(meeting)
    monkeypatch.setattr(pieces, "LONG_SAMPLES", 10 * RATE)
    monkeypatch.setattr("spkrec.diarization.embedding._PIECE_STEPS", 50)
    assert system.diarize(meeting) == in_memory


def test_someone_enrolled_from_one_meeting_is_named_in_the_next(spkrec, meeting):
    assert " Bob_Lee " in spkrec("diarize", "--system=team", "--enroll=speaker2=Bob Lee", meeting)
    assert "enrolled Bob Lee" in spkrec.log
    system = System("team")
    assert system.speakers()[0].seconds == pytest.approx(4, abs=0.5)
    later = record("later.wav", [Turn(0, 3, "eve"), Turn(4, 7, "ann"), Turn(8, 12, "bob")])
    found = system.diarize(later)
    assert names(found) == ["speaker1", "speaker2", "Bob Lee"]
    alone_llr = system.identify(voice("bob", 4, 2), rate=RATE).llr
    assert found.speakers[2].llr == pytest.approx(alone_llr, abs=1)
    assert names(system.diarize(later, threshold=1000)) == ["speaker1", "speaker2", "speaker3"]
    assert names(system.diarize(later, enroll={"speaker2": "Ann"})) == ["speaker1", "Ann", "Bob Lee"]


def test_no_two_speakers_take_one_name_and_no_stranger_an_enrolled_label(meeting):
    system = System("team")
    system.enroll("speaker1", voice("eve", 3), rate=RATE)
    found = system.diarize(meeting, threshold=-1000)
    assert names(found) == ["speaker2", "speaker3", "speaker1"]
    assert [talker.enrolled for talker in found.speakers] == [False, False, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--enroll=speaker1=Ann"], "names need --system"),
        (["--system=team", "--enroll=Ann"], "write it as"),
        (
            ["--system=team", "--enroll=speaker1=A", "--enroll=speaker9=B"],
            "no speaker9 to enrol: its speakers",
        ),
        (["--system=team", "--enroll=speaker1=A b", "--enroll=speaker2=A_b"], "two speakers would be"),
        (["--system=team", "--enroll=speaker1=Ann", "other.wav"], "takes one recording"),
        (["--timeline=audio/the meeting.wav"], "end it in .png"),
        (["--num-speakers=2", "--max-speakers=3"], "--num-speakers leaves no room"),
        (["elsewhere/the_meeting.flac"], "both be called the_meeting"),
    ],
)
def test_bad_requests_are_refused_and_store_nothing(spkrec, meeting, options, cause):
    assert cause in spkrec.fails("diarize", *options, meeting)
    assert not System("team").speakers()


def test_silence_a_second_and_one_speaker_get_plain_answers(spkrec, meeting):
    for seconds in (0.001, 5):
        soundfile.write("silence.wav", np.zeros(round(seconds * RATE)), RATE)
        assert spkrec("diarize", "silence.wav") == "" and "silence.wav: no speech" in spkrec.log
    assert System().diarize(voice("ann", 1), rate=RATE).turns == (Turn(0, 1, "speaker1"),)
    assert System().diarize(voice("bob", 8), rate=RATE).turns == (Turn(0, 8, "speaker1"),)
    assert System().diarize(voice("bob", 8) / 100, rate=RATE).turns == (Turn(0, 8, "speaker1"),)
    spkrec("diarize", "--num-speakers=2", record("second.wav", [Turn(0, 1, "ann")], 1))
    assert "too little speech for 2 speakers" in spkrec.log


def test_a_bad_file_does_not_stop_the_others_and_names_stay_text_in_the_picture(spkrec, meeting):
    Path("bad.wav").write_text("not audio")
    name = "<b>$x^$ & 会"
    System("team").enroll(name, voice("ann", 3), rate=RATE)
    message = spkrec.fails("diarize", "--system=team", "--timeline=turns.SVG", "bad.wav", meeting)
    assert "1 of 2 files" in message and "warning: bad.wav" in spkrec.log
    assert {name, "speaker1", meeting} <= {*ElementTree.parse("turns.SVG").getroot().itertext()}


def test_a_trained_system_names_what_the_default_network_finds(tiny, system, clips):
    talk = np.concatenate([soundfile.read(path)[0] for path in clips(3)[6:]])
    trained = System(system)
    for number in (1, 2, 3):
        trained.enroll(f"voice {number}", *clips(number)[:6])
    assert names(trained.diarize(talk, rate=RATE, num_speakers=1)) == ["voice 3"]


def test_cluster_groups_clips_for_enrolling(spkrec, team):
    speakers = ["bob", "ann", "bob", "eve", "ann", "eve"]
    paths = [record(f"clips/{i} é.wav", [Turn(0, 2 + i / 5, name)], 3) for i, name in enumerate(speakers)]
    groups = ["speaker1", "speaker2", "speaker1", "speaker3", "speaker2", "speaker3"]
    assert System().cluster("clips") == groups
    assert System().cluster(paths, num_speakers=1) == ["speaker1"] * 6
    silent = record("clips/silent.wav", [], 1)
    with pytest.raises(NoSpeechError, match=r"silent\.wav"):
        System().cluster("clips")
    lines = spkrec("cluster", "--data-dir=found", "clips").splitlines()
    assert lines == [f"{path}\t{group}" for path, group in zip([*paths, silent], [*groups, "-"], strict=True)]
    assert sorted(read_data("found").speaker_of.values()) == sorted(groups)
    assert "is a data directory already" in spkrec.fails("cluster", "--data-dir=found", "clips")
    spkrec("enroll-speakers", "team", "found")
    assert System("team").identify(voice("eve", 2, 9), rate=RATE).name == "speaker3"
    spkrec("extract-embeddings", "campplus", "scp:found/wav.scp", "ark:vectors.ark")
    spkrec("cluster-vectors", "ark:vectors.ark", "utt2spk")
    assert Path("utt2spk").read_text() == Path("found/utt2spk").read_text()
    assert "1 of 7 files" in spkrec.fails("cluster", "--json", "missing.wav", *paths)
    with pytest.raises(SpkrecError, match="6 recordings cannot be of 7 speakers"):
        System().cluster(paths, num_speakers=7)


def test_the_recipe_gives_what_diarize_does(spkrec, meeting):
    record("audio/quiet.wav", [], 2)
    write_lines("audio/truth.RTTM", [*rttm_lines("the_meeting", TURNS), *rttm_lines("elsewhere", TURNS)])
    output = run_recipe("diarization", "--corpus", "audio", "--work", "work", "--nj", "2")
    assert "no audio for the reference's elsewhere" in output
    assert Path("work/exp/turns/all.rttm").read_text() == spkrec("diarize", "audio")
    printed = dict(
        map(
            str.split,
            spkrec("evaluate-turns", "work/data/audio/rttm", "work/exp/turns/all.rttm").splitlines(),
        )
    )
    assert {key[3]: value[0] for key, value in read_results("work").items()} == {
        metric: float(value) for metric, value in printed.items()
    }
    assert list(printed) == ["der", "missed", "false_alarm", "confusion", "jer", "count_error"]
    assert Path("work/exp/report.html").read_text().count('alt="Timeline of ') == 2
    assert "AMI Meeting Corpus" in run_recipe("diarization", "--work", "none", ok=False)


def test_the_steps_take_known_speech_and_known_counts(spkrec, meeting):
    Path("wav.scp").write_text(f"talk {meeting}\n")
    Path("segments").write_text("b talk 5 12\na talk 0.5 3\nc talk 6 7\n")
    Path("reco2num_spk").write_text("talk 2\n")
    spkrec("make-windows", "--segments=segments", "scp:wav.scp", "windows")
    spkrec("extract-embeddings", "--vad=false", "--segments=windows", "campplus", "scp:wav.scp", "ark:a.ark")
    spkrec("make-turns", "--reco2num-spk=reco2num_spk", "--overlap=false", "windows", "ark:a.ark", "a.rttm")
    turns = read_rttm("a.rttm")["talk"]
    assert len({turn.speaker for turn in turns}) == 2
    assert sum(turn.end - turn.start for turn in turns) == pytest.approx(9.5)
    assert "a.ark has no entry for a, b, c" in spkrec.fails("make-turns", "segments", "ark:a.ark", "b.rttm")
    write_lines("truth.rttm", rttm_lines("Talk", TURNS))
    assert "differ only in letter case" in spkrec.fails("evaluate-turns", "truth.rttm", "a.rttm")


def test_speech_alone_and_clock_times():
    turns = [Turn(0, 10, "ann"), Turn(2, 4, "bob"), Turn(3, 5, "eve"), Turn(10, 12, "bob")]
    assert list(alone("ann", turns)) == [(0, 2), (5, 10)]
    assert list(alone("eve", turns)) == []
    assert [clock(59.96), clock(3723.44), clock(65, 0)] == ["1:00.0", "1:02:03.4", "1:05"]


def test_the_real_networks_part_two_readers_and_hear_no_speech_in_a_melody(networks, shared):
    paths = sorted((shared / "speech/train-clean-100").glob("*.opus"), key=lambda path: path.stat().st_size)
    first, second = (soundfile.read(path, 9 * RATE)[0][RATE:] for path in paths[-2:])
    system = System()
    found = system.diarize(np.concatenate([first[: 4 * RATE], second, first[4 * RATE :]]) / 50, rate=RATE)
    reference = [Turn(0, 4, "first"), Turn(4, 12, "second"), Turn(12, 16, "first")]
    rates = diarization_errors(reference, found.turns)[0].rates()
    assert len(found.speakers) == 2 and rates["confusion"] < 1 and rates["missed"] < 20
    pitches = 220 * 2 ** (np.random.default_rng(0).integers(0, 13, 40).repeat(4000) / 12)
    phases = 2 * np.pi * np.cumsum(pitches) / RATE
    assert not system.diarize(sum(np.sin(k * phases) / (9 * k) for k in range(1, 6)), rate=RATE).turns
