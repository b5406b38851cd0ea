"""egs/custom on other kinds of branch than its presets'."""

from pathlib import Path

import numpy as np
import pytest

from helpers import SMALL, read_results, run_recipe, write
from recipe_checks import assert_gives_the_recipes_scores
from speaker_clouds import clouds


@pytest.mark.slow
def test_every_kind_of_vector_joins_the_fusion_and_the_system(spkrec, corpus):
    pytest.importorskip("torch")
    options = ("--systems=ivector_plda,extended,ldrl,xvector_plda,elm", "--xvector-options=--epochs=1")
    output = run_recipe(
        "custom", "--corpus", corpus, "--work=w", *SMALL, "--fuse=true", "--stop-stage=8", *options
    )
    assert output.count("weight of") == 4
    assert_gives_the_recipes_scores(spkrec, "w", corpus)


def test_ready_made_embeddings_meet_every_back_end():
    data = clouds([12] * 60, 24, noise=1)
    for name, speakers, rows in (
        ("train", range(50), None),
        ("enroll", range(50, 60), 0),
        ("test", range(50, 60), 1),
    ):
        chosen = [
            row for row, label in enumerate(data.labels) if label in speakers and rows in (None, row % 2)
        ]
        write(
            f"ark,scp:c/{name}/x.ark,c/{name}/xvector.scp",
            {data.keys[row]: data.vectors[row] for row in chosen},
        )
        script = Path(f"c/{name}/xvector.scp")
        script.write_text(script.read_text().replace(f"{Path.cwd()}/c/", ""))
        Path(f"c/{name}/utt2spk").write_text(
            "".join(f"{data.keys[row]} s{data.labels[row]}\n" for row in chosen)
        )
    assert "--embeddings" in run_recipe("custom", "--corpus=c", "--work=w", ok=False)
    options = ("--corpus=c", "--work=w", "--embeddings=xvector.scp")
    assert "needs audio" in run_recipe("custom", *options, "--systems=ivector_plda", ok=False)
    run_recipe("custom", *options)
    results = read_results("w")
    for system in ("xvector_plda", "xvector_cosine", "ldrl_xvector", "elm"):
        assert results["all", "embeddings", system, "id_error"][0] < 20
    assert results["trials", "all", "fusion", "cllr"][0] < 0.4
    assert np.loadtxt("w/exp/scores.txt", usecols=2).size == 10 * len(chosen)


def test_the_pretrained_preset_calibrates_another_network(spkrec, corpus, tiny):
    options = ("--preset=pretrained", f"--network={tiny}/wespeaker.onnx", "--augment=", "--stop-stage=8")
    run_recipe("custom", "--corpus", corpus, "--work=w", *options)
    assert_gives_the_recipes_scores(spkrec, "w", corpus)
