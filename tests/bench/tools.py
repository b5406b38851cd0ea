"""Time every tool and recipe as a whole process, on a tiny input and a large one, beside Kaldi's programs.

Usage: SPKREC_KALDI=DIR python tests/bench/tools.py [--tiny] CORPUS SCRATCH [NAME]...
CORPUS is as for ivector.py. SCRATCH keeps 6 GB of inputs for later runs. A NAME is a tool, a recipe such as
egs/demo, or a section of cases.py. --tiny leaves out the large input and the recipes. It needs Linux.
"""

import os
import shutil
import sys
import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from cases import SECTIONS
from inputs import SIZES, enter, provide
from threadpoolctl import threadpool_info, threadpool_limits
from timing import CORES, ROOT, best_of, timed

from spkrec.io.tables import Table
from spkrec.tools import TOOLS, purposes

# A command is repeated, up to five times, until it has had this long. Its least time counts.
ENOUGH_SECONDS = {"tiny": 0.3, "large": 1.5}
# Below this, a first run may be mostly the wait for files that have left the cache, so it never stands alone.
ONCE_SECONDS = 4
COLUMNS = ("", "large input", "tiny", "large", "Kaldi", "ratio", f"{CORES} cores", "GFLOP/s")


def check_coverage():
    """The tools that only recipes use are timed within them."""
    wanted = {*TOOLS, *(f"egs/{path.parent.name}" for path in ROOT.glob("egs/*/run.sh"))}
    covered = {case.name for cases in SECTIONS.values() for case in cases}
    if missing := sorted(wanted.difference(covered, purposes("recipes"))):
        sys.exit(f"tests/bench/cases.py has no case for {', '.join(missing)}")


def serve(folder):
    """A mirror on this machine for download-librispeech."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def translate_path(self, path):
            return os.path.join(folder, os.path.basename(path))

    server = ThreadingHTTPServer(("127.0.0.1", 0), Quiet)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ.update(MIRROR=f"http://127.0.0.1:{server.server_port}", no_proxy="127.0.0.1")


@contextmanager
def on_cores(count):
    granted = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(granted)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, granted)


def product_rate():
    """Operations a second in NumPy's float32 matrix product, on one core."""
    square = np.ones((2000, 2000), np.float32)
    with threadpool_limits(1):
        return 2 * len(square) ** 3 / best_of(5, partial(np.matmul, square, square))


def seconds(line, size, cores):
    line, times = provide(line, SIZES[size]), []
    while len(times) < 5 and sum(times) < (ENOUGH_SECONDS[size] if len(times) > 1 else ONCE_SECONDS):
        shutil.rmtree("out", ignore_errors=True)
        os.mkdir("out")
        with on_cores(cores):
            times.append(timed(line, OMP_NUM_THREADS=cores, OPENBLAS_NUM_THREADS=cores).seconds)
    shutil.rmtree("out")
    return min(times)


@cache
def frame_count():
    return sum(len(frames) for _, frames in Table("scp:feats/scp"))


def measure(case, corpus, scratch, tiny_only):
    """A row of COLUMNS. Tools and Kaldi's programs get one core, and then tools get all; recipes get all."""
    is_recipe = case.name.startswith("egs/")
    enter(scratch / "tiny", corpus if tiny_only else scratch / "small corpus")
    tiny = seconds(f"{case.own} {case.tiny_options}".strip(), "tiny", CORES if is_recipe else 1)
    row = [f"`{case.name}`", case.title, f"{tiny:.2f}", *[""] * 5]
    if tiny_only:
        if case.peer:
            row[4] = f"{seconds(case.peer, 'tiny', 1):.2f}"
    elif case.title:
        enter(scratch / "large", corpus)
        row[6] = f"{seconds(case.own, 'large', CORES):.2f}"
        if not is_recipe:
            own = seconds(case.own, "large", 1) if CORES > 1 else float(row[6])
            row[3] = f"{own:.2f}"
            if case.peer:
                peer = seconds(case.peer, "large", 1)
                row[4:6] = f"{peer:.2f}", f"{peer / own:.1f}×"
            if case.operations:
                row[7] = (
                    f"{case.operations(frames=frame_count(), **SIZES['large']._asdict()) / own / 1e9:.0f}"
                )
    return row


def print_row(cells):
    print("|" + "".join(f" {cell} |" if cell else " |" for cell in cells), flush=True)


def main(corpus, scratch, names, tiny_only):
    check_coverage()
    serve("mirror")
    if not tiny_only and not (scratch / "small corpus").exists():
        small = scratch / "small corpus"
        timed(["spkrec", "make-demo-corpus", "--train-speakers=12", "--test-speakers=5", scratch / "voices"])
        timed(["spkrec", "prepare-custom", scratch / "voices", small])
    kernel = threadpool_info()[0].get("architecture", "its")
    print(f"Seconds. One core multiplies float32 matrices at {product_rate() / 1e9:.0f} GFLOP/s,", end=" ")
    print(f"with {kernel} kernels.")
    for section, cases in SECTIONS.items():
        by_default = not names and not (tiny_only and section == "recipes")
        if chosen := [case for case in cases if by_default or {section, case.name} & names]:
            print(f"\n{section}\n")
            print_row(COLUMNS)
            print("|---" * len(COLUMNS) + "|")
            for case in chosen:
                print_row(measure(case, corpus, scratch, tiny_only))


if __name__ == "__main__":
    words = [word for word in sys.argv[1:] if word != "--tiny"]
    known = {*SECTIONS, *(case.name for cases in SECTIONS.values() for case in cases)}
    if len(words) < 2 or not set(words[2:]) <= known:
        sys.exit(__doc__)
    main(Path(words[0]).resolve(), Path(words[1]).resolve(), set(words[2:]), "--tiny" in sys.argv)
