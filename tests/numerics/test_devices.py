"""Every kernel's PyTorch path against its NumPy path: on a pretend GPU, and on a real one if it is there."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock
from uuid import uuid4

import numpy as np
import pytest

from helpers import ROOT, assert_tables_close, random_gmm, read, run_recipe, write
from spkrec.embedders.ivector import Extractor
from spkrec.embedders.ivector_em import ExtractorTrainer
from spkrec.gmm.mixture import Gmm
from spkrec.gmm.statistics import StatisticsMaker
from spkrec.io.models import read_model, save_model
from spkrec.numerics import devices
from spkrec.numerics.devices import open_device, to_host
from spkrec.numerics.trainer import Checkpoint


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="PyTorch, the `neural` extra, is not installed")


@pytest.fixture
def pretend(torch, monkeypatch):
    from pretend_gpu import PretendGpu

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with PretendGpu() as device:
        yield device


@pytest.fixture(params=["pretend", "real"])
def gpu(request, torch):
    """A function that tells how much the device has done so far."""
    if request.param == "pretend":
        pretend = request.getfixturevalue("pretend")
        return lambda: pretend.calls
    if not torch.cuda.is_available():
        pytest.skip("there is no CUDA device")
    return lambda: torch.cuda.memory_stats().get("allocation.all.allocated", 0)


@pytest.fixture
def on_both(spkrec, gpu):
    """Run a tool on each device, into the files `cpu` and `cuda`."""

    def run(line):
        spkrec(*line.format("cpu").split())
        before = gpu()
        spkrec(*line.format("cuda").split(), "--device=cuda")
        assert gpu() > before

    return run


@pytest.fixture
def ubm(spkrec):
    """With features and statistics of 120 utterances, whose voices vary in three directions."""
    random = np.random.default_rng(0)
    ubm, directions = random_gmm(8, 6, random), random.normal(size=(8, 6, 3)) * [0.6, 0.4, 0.25]
    voices = (
        Gmm(ubm.weights, ubm.means + directions @ w, ubm.variances) for w in random.normal(size=(120, 3))
    )
    write(
        "ark,scp:feats,feats.scp",
        {f"u{n}": voice.sample(1 + 3 * n, random) for n, voice in enumerate(voices)},
    )
    save_model("ubm", ubm)
    spkrec("compute-stats", "--order=2", "ubm", "ark:feats", "ark,scp:stats,stats.scp")
    return ubm


def assert_models_close(*names, atol):
    found, expected = read_model("cuda")[0], read_model("cpu")[0]
    for name in names:
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), atol=atol, err_msg=name)


def assert_outputs_close(atol):
    assert_tables_close(read("ark:cuda"), read("ark:cpu"), atol=atol, rtol=1e-4)


def test_the_ubm_and_statistics(on_both, ubm):
    on_both("train-ubm --num-components=8 scp:feats.scp {}")
    assert_models_close("weights", "means", "variances", atol=1e-3)
    for order in (1, 2):
        on_both(f"compute-stats --order={order} --posterior-scale=0.5 ubm ark:feats ark:{{}}")
        assert_outputs_close(atol=5e-3)


def test_ivectors(on_both, ubm):
    on_both("train-ivector-extractor --rank=30 --iterations=2 ubm scp:stats.scp {}")
    assert_models_close("loadings", atol=1e-3)
    Path("cpu").rename("extractor")
    write("ark:more", {"none": StatisticsMaker(ubm)(np.empty((0, 6)))} | read("ark:stats"))
    on_both("extract-ivectors extractor ark:more ark:{}")
    assert_outputs_close(atol=1e-3)


def test_a_precision_too_large_for_float32(gpu):
    random = np.random.default_rng(0)
    extractor = Extractor((random.normal(size=(8, 6, 30)) * np.geomspace(1, 0.01, 30)).astype(np.float32), 0)
    rows = np.hstack([np.full((2, 8), 5e4), random.normal(0, 5e3, (2, 48))], dtype=np.float32)
    device = open_device("cuda")
    found = device.holding(extractor).posteriors(device.put(rows), second_moments=True)
    expected = extractor.posteriors(rows, second_moments=True)
    np.testing.assert_allclose(to_host(found.second_moments), expected.second_moments, rtol=1e-3, atol=1e-3)
    assert found.log_evidence == pytest.approx(expected.log_evidence, rel=1e-4)


@pytest.mark.parametrize("options", ["--blocks=extended", "--blocks=standard --adapt=means"])
def test_supervectors(on_both, ubm, options):
    on_both(f"train-supervector-pca {options} --rank=3 ubm scp:stats.scp {{}}")
    assert_models_close("mean", "directions", atol=1e-3)
    Path("cpu").rename("pca")
    on_both("extract-supervectors pca ark:stats ark:{}")
    assert_outputs_close(atol=1e-3)


def test_a_job_stores_its_sums(on_both, ubm):
    loadings = np.random.default_rng(0).normal(0, 0.1, (8, 6, 4)).astype(np.float32)
    save_model("point", Checkpoint(Extractor(loadings, ubm.fingerprint), 0, None, False))
    on_both("accumulate embedders.ivector_em.ExtractorTrainer point scp:stats.scp {}")
    assert_models_close("weighted_moments", "cross", "moments", "log_evidence", "frames", atol=0.05)


def test_the_host_waits_for_a_block_and_not_for_each_utterance(pretend, ubm):
    device, frames = open_device("cuda"), list(read("ark:feats").items())
    extractor, trainer = (
        Extractor(np.full((8, 6, 4), 0.1, np.float32), ubm.fingerprint),
        ExtractorTrainer(device),
    )
    statistics = list(StatisticsMaker(ubm, device=device).extract(frames))
    assert len(list(device.holding(extractor).extract(statistics))) == 120
    trainer.update(extractor, trainer.accumulate(extractor, trainer.blocks(extractor, statistics)))
    assert 0 < pretend.waits < 15


def test_the_pretend_gpu_catches_mix_ups(pretend, torch):
    tensor = open_device("cuda").put(np.ones(3))
    for mix_up in (
        np.exp,
        np.ones(3).dot,
        torch.ones(3).add,
        lambda there: there * np.ones(3),
    ):
        with pytest.raises(AssertionError, match="GPU"):
            mix_up(tensor)


@pytest.mark.parametrize(("build", "cause"), [(None, "for the CPU only"), ("13.0", "driver is too old (")])
def test_what_is_missing_is_named(spkrec, torch, monkeypatch, build, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", build)
    monkeypatch.setattr(torch.cuda, "init", Mock(side_effect=RuntimeError("The driver is too old\nAdvice")))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "7")
    assert cause in spkrec.fails("train-ubm", "--device=cuda", "ark:feats", "ubm")
    assert "choose from cpu, cuda" in spkrec.fails("check-device", "--device=gpu")


@pytest.fixture
def two_gpus(pretend, torch, monkeypatch):
    gpus = [SimpleNamespace(name="Pretend", total_memory=2**33, uuid=uuid4()) for _ in range(2)]
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "get_device_properties", gpus.__getitem__)


def test_check_device_computes_on_each_gpu(spkrec, two_gpus, torch, monkeypatch):
    assert spkrec("check-device", "--device=cuda") == "GPU 0: Pretend, 8 GiB\nGPU 1: Pretend, 8 GiB\n"
    # Half precision has TF32's ten bits.
    with monkeypatch.context() as patch:
        patch.setattr(torch.Tensor, "__matmul__", lambda a, b: torch.mm(a.half().float(), b.half().float()))
        assert "TF32" in spkrec.fails("check-device", "--device=cuda")
    fault = RuntimeError("CUDA error: no kernel image is available for execution on the device")
    monkeypatch.setattr(torch.Tensor, "__matmul__", Mock(side_effect=fault))
    assert "GPU 0: this build of PyTorch has no code" in spkrec.fails("check-device", "--device=cuda")


@pytest.mark.skipif(sys.platform != "linux", reason="claims use Linux's abstract sockets")
def test_processes_spread_over_the_gpus(two_gpus, monkeypatch):
    claims, claim = [], devices._claim.__wrapped__  # uncached, each call is another process's
    monkeypatch.setattr(devices, "_claim", lambda gpus: claims.append(claim(gpus)) or claims[-1])
    assert [open_device("cuda").place.index for _ in range(4)] == [0, 1, 0, 1]
    claims[1][1].close()
    assert open_device("cuda").place.index == 1


def test_tf32_is_switched_off(pretend, torch):
    torch.set_float32_matmul_precision("high")
    open_device("cuda")
    assert torch.get_float32_matmul_precision() == "highest"


def test_running_out_of_memory_is_one_line_and_a_bug_is_not(spkrec, torch, monkeypatch):
    full = torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.\nSee the documentation")
    monkeypatch.setattr(torch.cuda, "is_available", Mock(side_effect=full))
    assert "the GPU is out of memory" in spkrec.fails("train-ubm", "--device=cuda", "ark:feats", "ubm")
    with pytest.raises(RuntimeError) as too_large:
        torch.empty(2**60, dtype=torch.int8)
    assert devices.describe_device_failure(too_large.value).startswith("out of memory")
    assert devices.describe_device_failure(RuntimeError("shapes cannot be multiplied")) is None


@pytest.mark.parametrize("option", ["--device=cuda", "--torch"])
def test_without_pytorch_the_message_says_how_to_install_it(spkrec, monkeypatch, option):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "setup_venv.sh neural" in spkrec.fails("check-device", option)


def test_a_recipe_stops_before_any_work_without_its_device(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "PyTorch" in run_recipe("demo", "--work", "work", "--device", "cuda", ok=False)
    assert not Path("work").exists()


def test_the_cpu_path_imports_neither_pytorch_nor_its_adapter(ubm):
    code = "import sys, spkrec.cli as c; failed = c.run('compute-stats ubm ark:feats ark:x'.split())"
    code += "; sys.exit(failed or 'torch' in sys.modules or 'array_api_compat' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.parametrize("step", ["compute_stats.sh ubm feats.scp out.scp", "train_ubm.sh feats.scp out"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_jobs_ask_their_launcher_for_a_gpu(ubm, monkeypatch, step, device):
    Path("launcher").write_text('echo "$@" >asked; exit 1\n')
    monkeypatch.setenv("SPKREC_CMD", "sh launcher")
    monkeypatch.setenv("SPKREC_DEVICE", device)
    script, *words = step.split()
    options = ["--num-components=2"] if script == "train_ubm.sh" else []
    subprocess.run([ROOT / "steps" / script, *words, *options], capture_output=True)
    asked = Path("asked").read_text()
    assert f"--device={device}" in asked and asked.startswith("--gpu 1 JOB=") == (device == "cuda")
