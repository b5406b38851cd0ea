"""A report's tables and plots as files, and runs side by side."""

import csv
import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from helpers import write
from spkrec.evaluation.exports import as_csv, as_latex

AWKWARD = [["a_b & c", "50% #1"], ["=1+1", "-1.50 [-2.00, 0.10]"], ["[x] \\input{y}", "*~^$<é>"]]


def finished_run(spkrec, work, wrong, *, rank=10, tests=40):
    """A run whose system errs on the first `wrong` tests."""
    keys = [f"t{number:02}" for number in range(tests)]
    Path(work, "data/test").mkdir(parents=True)
    Path(work, "exp/log").mkdir(parents=True)
    Path(work, "exp/log/settings").write_text(f"nj={rank}\nrank={rank}\nseed=0\n")
    Path(work, "data/test/utt2spk").write_text("".join(f"{key} s{n % 8}\n" for n, key in enumerate(keys)))
    write(f"ark:{work}/s.ark", {key: np.eye(8)[(n + (n < wrong)) % 8] for n, key in enumerate(keys)})
    lists = [f"{work}/data/test/utt2spk"] * 2
    spkrec("measure-identification", *lists, f"{work}/all.json", f"mfcc/ivector_plda=ark:{work}/s.ark")
    spkrec("report", f"{work}/all.json", f"{work}/exp")


def test_every_table_and_plot_of_a_report_is_a_file(spkrec):
    finished_run(spkrec, "w", 4)
    page = Path("w/exp/report.html").read_text()
    assert page.count("<table>") == len(list(Path("w/exp/tables").glob("*.csv"))) == page.count(".tex")
    assert "10.00 [" in Path("w/exp/tables/protocol_all.csv").read_text()
    assert Path("w/exp/plots/protocol_all_cmc_curves.pdf").read_bytes().startswith(b"%PDF")
    assert Path("w/exp/plots/protocol_all_cmc_curves.png").read_bytes().startswith(b"\x89PNG")


def test_runs_are_paired_only_on_the_same_tests(spkrec):
    finished_run(spkrec, "a", 8)
    finished_run(spkrec, "b", 16, rank=20)
    finished_run(spkrec, "c", 8, tests=32)
    settings, results = spkrec("compare-runs", "a", "b", "c").split("\n\n")
    assert settings.splitlines() == ["setting\ta\tb\tc", "rank\t10\t20\t10"]
    row = results.splitlines()[1].split("\t")
    # Every speaker has one more error in five, so resampling speakers hardly moves the gap.
    assert row[:4] == ["all", "mfcc", "ivector_plda", "id_error"]
    gap, low, high = (float(word.strip("[,]")) for word in row[-2].split())
    assert gap == 20 and high - low < 4 and row[-1] == "other tests"
    assert "run its recipe" in spkrec.fails("compare-runs", "a", "nowhere")


def test_a_spreadsheet_runs_no_cell():
    assert list(csv.reader(io.StringIO(as_csv(AWKWARD).decode())))[1] == ["'=1+1", "-1.50 [-2.00, 0.10]"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_takes_every_cell_as_text():
    lines = [
        r"\documentclass{article}\usepackage{booktabs}\begin{document}",
        *as_latex(AWKWARD),
        r"\end{document}",
    ]
    Path("t.tex").write_text("\n".join(lines))
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], check=True, capture_output=True)
