import json
import os
import pty
import shutil
import subprocess
import unicodedata
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
import soundfile
import soxr

from helpers import read, read_results, run_recipe
from spkrec.corpora.synthetic import RATE
from spkrec.io.models import load_model
from spkrec.scoring.calibration import Calibration
from spkrec.scoring.open_set import Team, find_discount
from spkrec.system.folder import open_system

FRONT_ENDS = ("rcc", "rcc_linear", "rcc_low", "rcc_high", "mfcc_normal")
ANY = "--threshold=-1000"


def rows(output):
    return [line.split("\t") for line in output.splitlines()]


@pytest.fixture
def pair(spkrec, system, clips):
    for name, number in (("Ann", 0), ("Bob", 1)):
        spkrec("enroll", system, name, *clips(number)[:6])
    return system


def test_small_data_is_split_and_sized_and_the_run_says_how(trained):
    output, page = (trained / "output").read_text(), (trained / "exp/report.html").read_text()
    for text in (
        "had no split",
        "last third",
        "128 Gaussians",
        "10 of the 10 training",
        "Real strangers",
        "could not cross",
    ):
        assert text in output and text in page
    assert all(title in page for title in ("Calibration: fusion", "strangers_named"))
    results = read_results(trained)
    assert results["all", "all", "fusion", "id_error"][0] < 30
    assert (
        results["trials", "all", "fusion", "min_cllr"][0]
        <= results["trials", "all", "fusion", "cllr"][0]
        < 0.8
    )


def test_the_system_gives_the_recipes_scores(spkrec, trained, system):
    spkrec("enroll-speakers", system, trained / "data/enroll")
    lines = [line.split() for line in (trained / "exp/scores.txt").read_text().splitlines()]
    expected = {
        (unquote(model), str(trained / "voices" / unquote(test))): float(llr) for model, test, llr in lines
    }
    answers = json.loads(spkrec("identify", "--json", "--top=10", system, *{path for _, path in expected}))
    found = {(match["name"], item["path"]): match["llr"] for item in answers for match in item["ranking"]}
    table = np.array([[expected[f"voice {n}", item["path"]] for n in range(10)] for item in answers])
    strangers = load_model(str(trained / "exp/calibration.mdl"), Calibration).strangers
    reported = [[found[f"voice {n}", item["path"]] for n in range(10)] for item in answers]
    opened = open_system(system)
    everyone = opened.store.everyone()
    order = [everyone.names.index(f"voice {n}") for n in range(10)]
    team = Team.from_llrs(opened.recogniser.llrs_within(everyone.models[order]))
    np.testing.assert_allclose(reported, find_discount(table, strangers, team=team).apply(table), atol=2e-2)
    for item in answers:
        assert item["threshold"] == pytest.approx(np.log(23))
        assert item["name"] == (item["ranking"][0]["name"] if item["llr"] >= np.log(23) else None)
    assert 0 < sum(item["name"] is None for item in answers) < len(answers)


def test_enrolling_in_steps_equals_enrolling_at_once(spkrec, pair, clips):
    spkrec("enroll", pair, "Steps", clips(2)[0])
    spkrec("enroll", pair, "Steps", "--replace", "--force", *clips(0)[:2])
    spkrec("enroll", pair, "Steps", "--force", *clips(0)[2:6])
    (_, _, at_once), (_, _, in_steps) = (
        rows(spkrec("verify", pair, name, clips(0)[7]))[0] for name in ("Ann", "Steps")
    )
    assert float(in_steps) == pytest.approx(float(at_once), abs=1e-3)
    assert [row[:2] for row in rows(spkrec("list-speakers", pair))] == [
        ["Ann", "6"],
        ["Bob", "6"],
        ["Steps", "6"],
    ]
    assert [row[1] for row in rows(spkrec("verify", pair, "Ann", clips(0)[0], clips(1)[0]))] == [
        "Ann",
        "unknown",
    ]
    assert "'Cy' is not enrolled" in spkrec.fails("verify", pair, "Cy", clips(0)[0])


@pytest.mark.parametrize(
    "name", ["Zoë O'Neil", '$(touch oops) "x" | <script>', "../../a", "'); DROP TABLE x; --"]
)
def test_names_and_paths_stay_text(spkrec, system, clips, name):
    path = shutil.copy(clips(0)[0], "touch oops; é\t|")
    spkrec("enroll", system, unicodedata.normalize("NFD", name), path)
    assert rows(spkrec("identify", ANY, system, path))[0][:2] == ["touch oops; é\\t|", name]
    assert json.loads(spkrec("verify", "--json", ANY, system, name, path))[0].items() >= {
        ("path", path),
        ("name", name),
    }
    spkrec("remove-speaker", system, name)
    assert sorted(os.listdir()) == sorted([system, path])


@pytest.mark.parametrize("name", ["", " ", "a\tb", "a\nb", "Unknown", "-", "\udce9"])
def test_names_that_would_spoil_an_answer_are_refused(spkrec, system, clips, name):
    assert "name" in spkrec.fails("enroll", system, name, clips(0)[0])


def test_any_format_rate_and_channel(spkrec, pair, clips):
    ann, bob = (soxr.resample(soundfile.read(clips(number)[0])[0], RATE, 44100) for number in (0, 1))
    soundfile.write("call.flac", np.column_stack([ann, bob]), 44100)
    soundfile.write("ann.mp3", ann, 44100)
    assert [rows(spkrec("identify", f"--channel={side}", pair, "call.flac"))[0][1] for side in (0, 1)] == [
        "Ann",
        "Bob",
    ]
    assert rows(spkrec("identify", pair, "ann.mp3"))[0][1] == "Ann"
    assert "--channel=2, but it has 2" in spkrec.fails("identify", "--channel=2", pair, "call.flac")


def test_mains_hum_does_not_make_pauses_count_as_speech(spkrec, trained, clips):
    padded = np.pad(soundfile.read(clips(0)[0])[0], RATE)
    soundfile.write("clean.wav", padded, RATE)
    soundfile.write(
        "hum.wav", padded + 0.3 * padded.std() * np.sin(np.arange(len(padded)) * 2 * np.pi * 50 / RATE), RATE
    )
    Path("wav.scp").write_text("clean clean.wav\nhum hum.wav\n")
    spkrec(
        "compute-features", f"--config={trained}/exp/plan/rcc/front_end.conf", "scp:wav.scp", "ark:feats.ark"
    )
    clean, hum = map(len, read("ark:feats.ark").values())
    assert hum == pytest.approx(clean, abs=5) and clean < 290


def test_every_speaker_of_a_small_corpus_is_named(spkrec, trained, system, clips):
    spkrec("enroll-speakers", system, trained / "data/enroll")
    for number in range(10):
        assert f"voice {number}" in [row[1] for row in rows(spkrec("identify", system, *clips(number)[6:]))]


def test_pauses_change_little(spkrec, pair, clips):
    samples = soundfile.read(clips(0)[0])[0]
    noise = np.random.default_rng(0).normal(0, 0.05 * samples.std(), len(samples) + 20 * RATE)
    soundfile.write("gated.wav", np.pad(samples, RATE), RATE)
    soundfile.write("noisy.wav", np.pad(samples, 10 * RATE) + noise, RATE)
    plain, gated, noisy = rows(spkrec("identify", ANY, pair, clips(0)[0], "gated.wav", "noisy.wav"))
    assert float(gated[2]) > float(plain[2]) / 2 and noisy[1] == "Ann"


def test_slips_get_one_message(spkrec, pair, clips):
    assert "name comes first" in spkrec.fails("enroll", pair, *clips(0)[:2])
    assert "not enrolled" in spkrec.fails("verify", pair, "Cy", *clips(0)) and "warning" not in spkrec.log
    soundfile.write("silent.wav", np.zeros(3 * RATE), RATE)
    assert "no speech in any window" in spkrec.fails("identify", "--window=1", pair, "silent.wav")
    for name in ("Ann", "Zoe"):
        Path("more", name).mkdir(parents=True)
    shutil.copy(clips(0)[0], "more/Ann")
    Path("more/Zoe/memo.txt").touch()
    spkrec("enroll-speakers", pair, "more")
    assert all(text in spkrec.log for text in ("no audio for Zoe", "passed over 1", "added to 1 speakers"))


def test_windows(spkrec, pair, clips):
    ann, bob = (soundfile.read(clips(number)[0], 40000)[0] for number in (0, 1))
    soundfile.write("long.wav", np.concatenate([ann, 0 * ann, bob, bob[:8000]]), RATE)
    found = [[row[1], *row[3:]] for row in rows(spkrec("identify", "--window=2.5", pair, "long.wav"))]
    assert found == [["Ann", "0.00", "2.50"], ["-", "2.50", "5.00"], ["Bob", "5.00", "8.00"]]
    answers = json.loads(spkrec("verify", "--window=2.5", "--json", pair, "Bob", "long.wav"))
    assert [(item["name"], item["llr"] is None) for item in answers] == [
        (None, False),
        (None, True),
        ("Bob", False),
    ]


TIMES, NOISE = np.arange(2 * RATE) / RATE, np.random.default_rng(0).normal(0, 0.05, 2 * RATE)
NO_SPEECH = {
    "silence": 0 * TIMES,
    "hiss": NOISE,
    "faint hiss": NOISE / 1000,
    "bursts": NOISE * (TIMES % 1 < 0.4),
    "hum": sum(np.sin(2 * np.pi * 50 * order * TIMES) / (9 * order) for order in range(1, 9)),
    "beeps": 0.3 * np.sin(2 * np.pi * 800 * TIMES) * (TIMES % 0.5 < 0.25),
    "a click": NOISE[:400],
    "nothing": NOISE[:0],
}


def test_audio_without_speech_gets_a_message_and_never_a_name(spkrec, pair, clips):
    for kind, samples in NO_SPEECH.items():
        soundfile.write("x.wav", samples, RATE)
        assert "x.wav: no speech" in spkrec.fails("identify", ANY, pair, "x.wav"), kind
    assert "x.wav: no speech" in spkrec.fails("enroll", pair, "Cy", "x.wav")
    assert "Cy" not in spkrec("list-speakers", pair)
    done = subprocess.run(
        ["spkrec", "identify", pair, "x.wav", "gone.wav", clips(0)[0]], capture_output=True, text=True
    )
    assert done.returncode == 1 and [row[1] for row in rows(done.stdout)] == ["Ann"]
    assert "gone.wav: No such file" in done.stderr and "2 of 3 files" in done.stderr


@pytest.mark.parametrize("saved_at", [8000, 16000])
def test_telephone_audio_is_refused_with_the_way_to_train_for_it(spkrec, pair, clips, saved_at):
    narrow = soxr.resample(soundfile.read(clips(0)[0])[0], RATE, 8000)
    soundfile.write("phone.wav", soxr.resample(narrow, 8000, saved_at), saved_at)
    for words in (("identify", pair), ("identify", "--window=1", pair), ("enroll", pair, "Cy")):
        message = spkrec.fails(*words, "phone.wav")
        assert "telephone" in message and "--sample-rate 8000" in message


def test_a_telephone_corpus_trains_a_system_that_takes_both_rates(spkrec, clips):
    for number in range(3):
        Path(f"calls/{number}").mkdir(parents=True)
        samples = np.concatenate([soundfile.read(path)[0] for path in clips(number)])
        soundfile.write(f"calls/{number}/only.wav", soxr.resample(samples, RATE, 8000), 8000, "ULAW")
    output = run_recipe("custom", "--corpus=calls", "--work=w", "--feature=rcc", "--stop-stage=8")
    assert all(
        text in output for text in ("works at 8000 Hz", "cut into 18 pieces", "too few to hold any out")
    )
    spkrec("enroll-speakers", "w/exp/system", "calls")
    found = rows(spkrec("identify", ANY, "w/exp/system", "calls/1", clips(2)[0]))
    assert [row[1] for row in found] == ["1", "2"]


def test_removing_a_speaker_erases_their_data(spkrec, system, clips):
    for name, number in (("Annabelle", 0), ("Bob", 1)):
        before = Path(system, "speakers.db").read_bytes() if number else b""
        spkrec("enroll", system, name, *clips(number)[:2])
    traces = [before[start : start + 32] for start in range(len(before) // 3, len(before) - 4096, 1000)]
    assert "'Cy' is not enrolled" in spkrec.fails("remove-speaker", system, "Annabelle", "Cy")
    assert all(trace in Path(system, "speakers.db").read_bytes() for trace in traces)
    spkrec("remove-speaker", system, "Annabelle")
    left = b"".join(path.read_bytes() for path in Path(system).iterdir())
    assert not any(trace in left for trace in [b"Annabelle", *traces] if any(trace))
    assert json.loads(spkrec("list-speakers", "--json", system))[0]["name"] == "Bob"
    assert Path(system, "speakers.db").stat().st_mode & 0o077 == 0


def test_processes_enroll_at_once(spkrec, system, clips):
    names = ["Ann", "Ann", "Ann", "Bob"]
    jobs = [
        subprocess.Popen(["spkrec", "enroll", system, name, path])
        for name, path in zip(names, clips(0), strict=False)
    ]
    assert [job.wait() for job in jobs] == [0] * 4
    assert [row[:2] for row in rows(spkrec("list-speakers", system))] == [["Ann", "3"], ["Bob", "1"]]


def test_a_terminal_gets_a_table_with_the_ranking(pair, clips):
    controller, terminal = pty.openpty()
    subprocess.run(["spkrec", "identify", pair, clips(1)[0]], stdout=terminal, check=True)
    header, line = os.read(controller, 4096).decode().splitlines()
    assert header.split() == ["file", "name", "llr", "ranking"] and line.index("Bob") < line.index("Ann")


@pytest.mark.parametrize("name", ["system.json", "system.mdl", "speakers.db"])
def test_a_damaged_folder_gets_a_clear_error(spkrec, pair, clips, name):
    path = Path(pair, name)
    whole = path.read_bytes()
    middle = whole.index(b"checksum") + 12 if name == "system.json" else len(whole) // 4
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (b"", whole[: len(whole) // 2], b"rubbish" * 999, flipped, None):
        path.unlink() if content is None else path.write_bytes(content)
        assert pair in spkrec.fails("identify", pair, clips(0)[0])


def test_a_newer_format_and_a_folder_that_is_no_system(spkrec, pair, clips):
    manifest = Path(pair, "system.json")
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
    assert "upgrade spkrec" in spkrec.fails("enroll", pair, "Cy", clips(0)[0])
    assert "not a trained system" in spkrec.fails("identify", ".", clips(0)[0])


def test_packing_again_never_strands_enrolled_speakers(spkrec, trained, pair):
    branches = [trained / f"exp/{name}/supervector_nap/branch.mdl" for name in FRONT_ENDS]
    before = {path: path.read_bytes() for path in Path(pair).iterdir()}
    spkrec("pack-system", trained / "exp/calibration.mdl", *branches, pair)
    assert "has enrolled speakers" in spkrec.fails(
        "pack-system", trained / "exp/calibration.mdl", *branches[::-1], pair
    )
    assert before == {path: path.read_bytes() for path in Path(pair).iterdir()}
    assert "is for 5 branches" in spkrec.fails(
        "pack-system", trained / "exp/calibration.mdl", branches[0], "new"
    )
