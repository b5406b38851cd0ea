"""Parts that do not belong together are refused, and lost utterances follow their table."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import read, write
from spkrec.corpora.synthetic import RATE, Voice, speak
from spkrec.io.models import load_model
from spkrec.io.tables import Table
from spkrec.system.recogniser import Branch


@pytest.fixture
def trained(spkrec):
    """An i-vector system on every second frame of four voices, with one silent file."""
    random, keys = np.random.default_rng(0), [f"{speaker}{take}" for speaker in "abcd" for take in range(4)]
    voices = {speaker: Voice.draw(random) for speaker in "abcd"}
    for key in keys:
        soundfile.write(f"{key}.wav", speak(voices[key[0]], 1, random) * (key != "a0"), RATE)
    Path("wav.scp").write_text("".join(f"{key} {key}.wav\n" for key in keys))
    Path("utt2spk").write_text("".join(f"{key} {key[0]}\n" for key in keys))
    spkrec(
        "compute-features",
        "--num-ceps=8",
        "--low-freq=100",
        "--subsample=2",
        "scp:wav.scp",
        "ark,scp:f.ark,f.scp",
    )
    spkrec("train-ubm", "--num-components=4", "scp:f.scp", "ubm.mdl")
    spkrec("compute-stats", "ubm.mdl", "scp:f.scp", "ark:stats.ark")
    spkrec("train-ivector-extractor", "--rank=3", "ubm.mdl", "ark:stats.ark", "ivectors.mdl")
    spkrec("extract-ivectors", "ivectors.mdl", "ark:stats.ark", "ark,scp:i.ark,i.scp")
    spkrec("train-backend", "scp:i.scp", "utt2spk", "plda.mdl")


def test_lost_utterances_follow_their_table_and_leave_with_their_cause(spkrec, trained):
    assert Table("scp:i.scp").lost == Table("ark:i.ark").lost == Table("scp:f.scp").lost
    assert Table("scp:i.scp").lost["a0"].startswith("silent")
    soundfile.write("a0.wav", soundfile.read("a1.wav")[0], RATE)
    spkrec("compute-features", "scp:wav.scp", "ark,scp:f.ark,f.scp")
    assert not Table("scp:f.scp").lost


def test_packing_needs_no_options_and_undoes_the_subsampling(spkrec, trained):
    spkrec("pack-branch", "plda.mdl", "branch.mdl")
    branch = load_model("branch.mdl", Branch)
    assert (branch.front_end.low_freq, branch.embedder.frame_weight) == (100, 0.5)
    spkrec("pack-branch", "--num-ceps=8", "--ubm=ubm.mdl", "ivectors.mdl", "plda.mdl", "same.mdl")
    assert Path("same.mdl").read_bytes() == Path("branch.mdl").read_bytes()


def test_packing_refuses_another_front_end_ubm_or_extractor(spkrec, trained):
    assert "--low-freq=100" in spkrec.fails("pack-branch", "--low-freq=20", "plda.mdl", "b.mdl")
    spkrec("train-ubm", "--num-components=4", "--seed=1", "scp:f.scp", "other.mdl")
    assert "not trained with other.mdl" in spkrec.fails("pack-branch", "--ubm=other.mdl", "plda.mdl", "b.mdl")
    spkrec(
        "train-ivector-extractor", "--rank=3", "--iterations=1", "ubm.mdl", "ark:stats.ark", "ivectors.mdl"
    )
    assert "not trained with ivectors.mdl" in spkrec.fails("pack-branch", "plda.mdl", "b.mdl")


def test_tools_refuse_tables_of_another_origin(spkrec, trained):
    spkrec("compute-features", "--num-ceps=8", "scp:wav.scp", "ark,scp:g.ark,g.scp")
    Path("part.scp").write_text(Path("g.scp").read_text().splitlines()[0])
    assert "--low-freq=20.0 for it" in spkrec.fails("compute-stats", "ubm.mdl", "scp:part.scp", "ark:s.ark")
    spkrec("train-ivector-extractor", "--rank=3", "--iterations=1", "ubm.mdl", "ark:stats.ark", "other.mdl")
    spkrec("extract-ivectors", "other.mdl", "ark:stats.ark", "ark:o.ark")
    message = spkrec.fails("score-speakers", "plda.mdl", "scp:i.scp", "utt2spk", "ark:o.ark", "ark:s.ark")
    assert "o.ark does not belong with plda.mdl" in message and "other.mdl" in message


def test_an_archive_that_another_program_has_replaced_has_no_origin(trained):
    write("ark:new.ark", {key: frames + 1 for key, frames in read("ark:f.ark").items()})
    Path("new.ark").replace("f.ark")
    assert Path("f.ark.origin").exists() and Table("ark:f.ark").origin == ()


def test_a_network_takes_only_the_features_and_the_frame_rate_that_it_trained_on(spkrec, trained):
    pytest.importorskip("torch")
    spkrec("train-xvector", "--epochs=0.01", "scp:f.scp", "utt2spk", "x.mdl")
    spkrec("extract-xvectors", "x.mdl", "scp:f.scp", "ark:x.ark")
    for changed in ("--subsample=1", "--feature=plp"):
        spkrec(
            "compute-features",
            "--num-ceps=8",
            "--low-freq=100",
            "--subsample=2",
            changed,
            "scp:wav.scp",
            "ark:g.ark",
        )
        assert changed in spkrec.fails("extract-xvectors", "x.mdl", "ark:g.ark", "ark:x.ark")
