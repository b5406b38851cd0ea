"""Results do not depend on the number of jobs, on the threads, or on where EM's sums are made."""

import shlex

import numpy as np
import pytest
import soundfile
from threadpoolctl import threadpool_limits

from helpers import ROOT, assert_tables_close, random_gmm, read, write
from spkrec.features.frontend import FEATURES, FrontEnd
from spkrec.gmm.mixture import Gmm
from spkrec.io.models import load_model
from spkrec.numerics import threads


@pytest.fixture
def grant(monkeypatch):
    """Sets our threads and BLAS's, as a launcher does."""

    def set_threads(count):
        monkeypatch.setattr(threads, "thread_count", lambda: count)
        return threadpool_limits(count)

    return set_threads


def clips(speech, count):
    random = np.random.default_rng(1)
    return [speech[start:][: random.integers(9000, 50000)] for start in random.integers(50000, size=count)]


@pytest.mark.parametrize("feature", ["mfcc", "fbank", "plp"])
@pytest.mark.parametrize("options", [{}, {"round_to_power_of_two": False, "num_mel_bins": 30}])
def test_an_utterance_gets_the_same_bits_whatever_its_neighbours(speech, feature, options):
    front_end, utterances = FrontEnd(feature=feature, **options), clips(speech, 24)
    for samples, together in zip(utterances, front_end.analyse(utterances), strict=True):
        (alone,) = front_end.analyse([samples])
        np.testing.assert_array_equal(together.values, alone.values)
        np.testing.assert_array_equal(together.log_energy, alone.log_energy)


@pytest.mark.parametrize("feature", FEATURES)
def test_features_are_the_same_from_any_jobs_and_threads(spkrec, speech, grant, feature):
    with open("wav.scp", "w") as listing:
        for number, samples in enumerate(clips(speech, 7)):
            soundfile.write(f"{number}.wav", samples, 16000)
            print(number, f"{number}.wav", file=listing)
    with grant(1):
        spkrec("compute-features", f"--feature={feature}", "scp:wav.scp", "ark:whole")
    shared_out = {}
    with grant(2):
        for job in (1, 2, 3):
            spkrec("compute-features", f"--feature={feature}", f"--shard={job}/3", "scp:wav.scp", "ark:part")
            shared_out |= read("ark:part")
    assert_tables_close(shared_out, read("ark:whole"))


@pytest.fixture
def features():
    random = np.random.default_rng(0)
    voices = random_gmm(40, 30, random, spread=1.0)
    frames = {f"u{key:02}": voices.sample(200, random) + random.normal(0, 0.3, 30) for key in range(60)}
    write("ark,scp:feats.ark,feats.scp", {key: value.astype(np.float32) for key, value in frames.items()})
    return "scp:feats.scp"


def test_a_ubm_grows_to_the_same_bits_on_any_threads(spkrec, features, grant):
    for count in (1, 2):
        with grant(count):
            spkrec("train-ubm", "--num-components=64", "--iterations=0", features, f"{count}.mdl")
    np.testing.assert_array_equal(load_model("1.mdl", Gmm).means, load_model("2.mdl", Gmm).means)


def test_ivectors_agree_to_rounding_when_em_runs_as_jobs(spkrec, features, grant):
    launcher = shlex.quote(str(ROOT / "utils/run_local"))
    for name, count, options in ("one", 2, []), ("jobs", 1, [f"--cmd={launcher}", "--nj=3"]):
        with grant(count):
            spkrec("train-ubm", "--num-components=16", "--iterations=1", *options, features, "ubm")
            spkrec("compute-stats", "ubm", features, "ark,scp:stats.ark,stats.scp")
            options += ["--rank=8", "--iterations=1"]
            spkrec("train-ivector-extractor", *options, "ubm", "scp:stats.scp", "extractor")
            spkrec("extract-ivectors", "extractor", "scp:stats.scp", f"ark:{name}")
    assert_tables_close(read("ark:jobs"), read("ark:one"), atol=1e-3)
