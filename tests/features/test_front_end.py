"""Features against Kaldi's programs, HTK's files and plain float64 formulas."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import assert_tables_close, read, write
from spkrec.features.cmvn import CmvnSettings, normalise
from spkrec.features.deltas import DeltaSettings, add_deltas
from spkrec.features.frontend import FrontEnd
from spkrec.features.mfcc import CepstrumSettings, mfcc
from spkrec.features.plp import PlpSettings, plp


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--num-mel-bins=30 --num-ceps=20 --high-freq=-400",
        "--snip-edges=false --use-energy=false --window-type=hamming --cepstral-lifter=0",
        "--htk-compat=true --use-energy=false --remove-dc-offset=false --window-type=blackman",
        "--raw-energy=false --energy-floor=1e6 --round-to-power-of-two=false --preemphasis-coefficient=0.5",
        "--frame-length=20 --frame-shift=30 --window-type=rectangular --low-freq=100 --high-freq=3000",
    ],
)
def test_mfcc_agrees_with_kaldi(spkrec, kaldi, wav_scp, speech, options):
    soundfile.write("short.wav", np.append(speech[:9000] // 8 + 5000, np.zeros(2000, np.int16)), 16000)
    kaldi(f"compute-mfcc-feats --dither=0 {options} {wav_scp} ark:kaldi.ark")
    spkrec("compute-mfcc", *options.split(), wav_scp, "ark:own.ark")
    assert_tables_close(read("ark:own.ark"), read("ark:kaldi.ark"), atol=5e-3)


@pytest.mark.parametrize(
    ("program", "tool", "options", "tolerance"),
    [
        ("add-deltas", "add-deltas", "", 1e-4),
        ("add-deltas", "add-deltas", "--delta-window=3 --delta-order=3", 1e-4),
        ("apply-cmvn-sliding", "apply-cmvn", "", 1e-4),
        ("apply-cmvn-sliding", "apply-cmvn", "--center=true --cmn-window=300", 1e-4),
        ("apply-cmvn-sliding", "apply-cmvn", "--center=true --cmn-window=51 --norm-vars=true", 1e-4),
        ("apply-cmvn-sliding", "apply-cmvn", "--cmn-window=40 --min-cmn-window=20 --norm-vars=true", 1e-4),
        ("compute-vad", "compute-vad", "--vad-energy-threshold=11", 0),
        ("compute-vad", "compute-vad", "--vad-energy-threshold=11 --vad-frames-context=2", 0),
    ],
)
def test_later_steps_agree_with_kaldi(spkrec, kaldi, wav_scp, program, tool, options, tolerance):
    spkrec("compute-mfcc", wav_scp, "ark:raw.ark")
    frames = read("ark:raw.ark")["long"]
    write("ark:in.ark", {"long": np.tile(frames, (7, 1)), "one": frames[:1], "short": frames[:90]})
    kaldi(f"{program} {options} ark:in.ark ark:kaldi.ark")
    spkrec(tool, *options.split(), "ark:in.ark", "ark:own.ark")
    assert_tables_close(read("ark:own.ark"), read("ark:kaldi.ark"), atol=tolerance)
    assert read("ark:own.ark")["long"].std() > 0


@pytest.mark.parametrize(
    ("number", "energy", "emphasis", "low"),
    [(1, False, 0, 0), (2, True, 0, 0), (3, True, 0, 20), (4, True, 0.97, 0)],
)
def test_htk_style_agrees_with_htk(shared, number, energy, emphasis, low):
    samples, _ = soundfile.read(shared / "formats/htk/test.wav", dtype="int16")
    expected = np.fromfile(shared / f"formats/htk/test.wav.fea_htk.{number}", ">f4", offset=12).reshape(
        -1, 39
    )
    settings = CepstrumSettings(
        style="htk", use_power=True, use_energy=energy, preemphasis_coefficient=emphasis, low_freq=low
    )
    np.testing.assert_allclose(mfcc(samples, settings).values, expected[:, :13], atol=1e-3)


@pytest.mark.parametrize(
    ("scale", "warp"),
    [("mel", lambda hertz: 1127 * np.log(1 + hertz / 700)), ("linear", lambda hertz: hertz)],
)
def test_mfcc_agrees_with_a_plain_formula(spkrec, wav_scp, speech, scale, warp):
    edges, mel = np.linspace(warp(20), warp(8000), 25), warp(np.arange(257) * 16000 / 512)
    spkrec("compute-mfcc", f"--frequency-scale={scale}", wav_scp, "ark:x.ark")
    actual = read("ark:x.ark")["long"]
    for index in (0, 511, 512, len(actual) - 1):
        frame = speech[160 * index :][:400].astype(float)
        frame -= frame.mean()
        emphasised = frame - 0.97 * np.append(frame[0], frame[:-1])
        power = np.abs(np.fft.rfft(emphasised * np.hanning(400) ** 0.85, 512)) ** 2
        bands = np.log([power @ np.interp(mel, edges[band : band + 3], [0, 1, 0]) for band in range(23)])
        expected = [np.log(frame @ frame)] + [
            (1 + 11 * np.sin(np.pi * k / 22))
            * (2 / 23) ** 0.5
            * bands
            @ np.cos(np.pi * k * (np.arange(23) + 0.5) / 23)
            for k in range(1, 13)
        ]
        np.testing.assert_allclose(actual[index], expected, atol=5e-3)


def test_linear_filters_are_evenly_spaced_in_hertz(spkrec):
    """Subband centroids show where the filters are: on a flat spectrum, each is its filter's centre."""
    soundfile.write("click.wav", 0.5 * (np.arange(400) == 200), 16000)
    Path("wav.scp").write_text("click click.wav\n")
    options = "--frequency-scale=linear --num-mel-bins=7 --low-freq=1000 --high-freq=5000"
    spkrec("compute-ssc", *options.split(), "--preemphasis-coefficient=0", "scp:wav.scp", "ark:x.ark")
    np.testing.assert_allclose(read("ark:x.ark")["click"][0], np.arange(1500, 5000, 500), atol=2)


def test_deltas_of_a_parabola_are_its_derivatives():
    time = np.arange(50, dtype=np.float32)
    result = add_deltas(time[:, None] ** 2, DeltaSettings())[4:-4]
    np.testing.assert_allclose(result, np.column_stack([time**2, 2 * time, 2 + 0 * time])[4:-4], atol=1e-3)


def test_utterance_normalisation_survives_a_constant_column():
    frames = np.column_stack([np.arange(10), np.full(10, 3)]).astype(np.float32)
    result = normalise(frames, CmvnSettings(cmn="utterance", norm_vars=True))
    np.testing.assert_allclose([result.mean(axis=0), result.std(axis=0)], [[0, 0], [1, 0]], atol=1e-6)


@pytest.mark.parametrize("where", ["utterance", "sliding"])
def test_a_share_of_the_mean(where):
    frames = np.random.default_rng(0).normal(5, 1, (900, 2)).astype(np.float32)
    whole, half = (normalise(frames, CmvnSettings(cmn=where, cmn_share=share)) for share in (1, 0.5))
    np.testing.assert_allclose(half, (frames + whole) / 2, atol=1e-5)


def test_one_pass_equals_the_single_tools(spkrec, wav_scp):
    spkrec("compute-features", "--vad-energy-threshold=11", "--center", wav_scp, "ark:all.ark")
    spkrec("compute-mfcc", wav_scp, "ark:raw.ark")
    spkrec("compute-vad", "--vad-energy-threshold=11", "ark:raw.ark", "ark:vad.ark")
    spkrec("add-deltas", "ark:raw.ark", "ark:deltas.ark")
    spkrec("apply-cmvn", "--center", "ark:deltas.ark", "ark:cmn.ark")
    spkrec("select-voiced-frames", "ark:cmn.ark", "ark,s,cs:vad.ark", "ark:steps.ark")
    assert_tables_close(read("ark:all.ark"), read("ark:steps.ark"))
    assert len(read("ark:all.ark")["long"]) < len(read("ark:raw.ark")["long"])


def test_utterances_processed_together_get_their_own_frames(spkrec, wav_scp, speech):
    parts = {"a": speech[:4321], "b": speech[5000:5400], "c": speech[777:]}
    for key, samples in parts.items():
        soundfile.write(f"{key}.wav", samples, 16000)
    Path("wav.scp").write_text("".join(f"{key} {key}.wav\n" for key in parts))
    spkrec("compute-plp", wav_scp, "ark:x.ark")
    alone = {key: plp(samples, PlpSettings()).values for key, samples in parts.items()}
    assert_tables_close(read("ark:x.ark"), alone, atol=1e-3)


def test_silent_and_short_utterances_are_named_and_corrupt_ones_stop_the_tool(spkrec, wav_scp, speech):
    soundfile.write("silent.wav", np.zeros(16000), 16000)
    soundfile.write("blip.wav", speech[:100], 16000)
    soundfile.write("nothing.wav", speech[:0], 16000)
    Path("wav.scp").write_text("silent silent.wav\nlong long.wav\nblip blip.wav\nnothing nothing.wav\n")
    spkrec("compute-features", "--lost=lost", wav_scp, "ark:x.ark")
    assert [line.split(":")[0] for line in Path("lost").read_text().splitlines()] == [
        "silent silent",
        "blip too short",
        "nothing too short",
    ]
    Path("blip.wav").write_text("corrupt")
    assert "key blip: blip.wav: corrupt" in spkrec.fails("compute-features", wav_scp, "ark:x.ark")
    spkrec("compute-features", "scp,p:wav.scp", "ark:x.ark")
    assert "done 1, failed 3" in spkrec.log


def test_bad_settings_stop_even_a_permissive_run(spkrec, wav_scp):
    for option in ("--num-ceps=40", "--num-mel-bins=400", "--high-freq=9000", "--dither=1"):
        assert "key" not in spkrec.fails("compute-mfcc", "--lost=lost", option, "scp,p:wav.scp", "ark:x.ark")


def test_a_silent_utterance_does_not_make_its_batch_be_analysed_again(spkrec, wav_scp, monkeypatch):
    batches, analyse = [], FrontEnd.analyse
    monkeypatch.setattr(
        FrontEnd, "analyse", lambda self, batch: batches.append(batch) or analyse(self, batch)
    )
    soundfile.write("silent.wav", np.zeros(16000), 16000)
    Path("wav.scp").write_text("a short.wav\nsilent silent.wav\nb short.wav\ngone gone.wav\n")
    spkrec("compute-features", "scp,p:wav.scp", "ark:x.ark")
    assert list(map(len, batches)) == [3]
    assert list(read("ark:x.ark")) == ["a", "b"]
