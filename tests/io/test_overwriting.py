"""No tool writes over what it reads, and a model replaces only a model."""

import os
from pathlib import Path

import pytest

from helpers import read


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "compute-mfcc scp:wav.scp scp:wav.scp",
        "compute-mfcc scp:wav.scp ark,scp:g.ark,wav.scp",
        "compute-mfcc scp:wav.scp ark:short.wav",
        "copy-table scp:one.scp ark:f.ark",
        "copy-table scp:one.scp ark:link.ark",
        "copy-table ark:f.ark ark:./f.ark",
        "copy-table ark:cat_f.ark_| ark:f.ark",
        "copy-table --config=options.conf ark:f.ark ark:options.conf",
        "compute-stats ubm.mdl ark:f.ark ark:ubm.mdl",
        "convert-model --to=kaldi ubm.mdl ubm.mdl",
    ],
)
def test_an_input_is_never_replaced(spkrec, wav_scp, command):
    spkrec("compute-mfcc", wav_scp, "ark,scp:f.ark,f.scp")
    spkrec("train-ubm", "--num-components=2", "ark:f.ark", "ubm.mdl")
    Path("one.scp").write_text(Path("f.scp").read_text().splitlines()[0])
    Path("options.conf").write_text("--compress=true\n")
    os.symlink("f.ark", "link.ark")
    before = contents()
    assert "is one of the inputs" in spkrec.fails(*(word.replace("_", " ") for word in command.split()))
    assert contents() == before


def test_a_forgotten_output_does_not_turn_scores_into_a_model(spkrec):
    Path("trials").write_text("a x target\na y nontarget\n")
    for name in ("one.txt", "two.txt"):
        Path(name).write_text("a x 1\na y 0\n")
    before = contents()
    assert "two.txt is not a model" in spkrec.fails("train-calibration", "trials", "one.txt", "two.txt")
    assert contents() == before
    for _ in range(2):
        spkrec("train-calibration", "trials", "one.txt", "two.txt", "calibration.mdl")


def test_a_kaldi_model_gets_a_pointer_to_the_converter(spkrec, wav_scp):
    spkrec("compute-mfcc", wav_scp, "ark:f.ark")
    spkrec("train-ubm", "--num-components=2", "ark:f.ark", "ubm.mdl")
    for binary in ("true", "false"):
        spkrec("convert-model", "--to=kaldi", f"--binary={binary}", "ubm.mdl", "final.dubm")
        assert "convert-model" in spkrec.fails("compute-stats", "final.dubm", "ark:f.ark", "ark:s.ark")


def test_a_pipe_may_stop_reading_early_but_may_not_fail(spkrec, wav_scp):
    Path("pipes.scp").write_text(f"a cat short.wav /dev/zero | head -c {os.path.getsize('short.wav')} |\n")
    spkrec("compute-mfcc", "scp:pipes.scp", "ark:f.ark")
    assert len(read("ark:f.ark")["a"]) == 98
    Path("pipes.scp").write_text("a (cat short.wav; exit 3) | cat |\n")
    assert "status 3" in spkrec.fails("compute-mfcc", "scp:pipes.scp", "ark:f.ark")


def test_an_unsorted_archive_is_not_said_to_lack_a_key(spkrec):
    Path("feats.ark").write_text("a [\n 1 2 ]\nb [\n 1 2 ]\n")
    Path("vad.ark").write_text("b [ 1 ]\na [ 1 ]\n")
    assert "not sorted" in spkrec.fails(
        "select-voiced-frames", "ark:feats.ark", "ark,s,cs:vad.ark", "ark:o.ark"
    )
