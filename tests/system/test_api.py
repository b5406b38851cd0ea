import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soundfile

from helpers import ROOT
from recipe_checks import plain_llrs
from spkrec import NoSpeechError, SpkrecError, System
from spkrec.system import speakers


@pytest.mark.parametrize("page", ["README.md", "docs/system.md"])
def test_the_examples_in_the_docs_run(system, clips, capsys, page):
    Path("my_work/exp").mkdir(parents=True)
    shutil.copytree(system, "team")
    shutil.move(system, "my_work/exp/system")
    for name, path in zip(("monday.wav", "tuesday.wav"), clips(0), strict=False):
        shutil.copy(path, name)
    shutil.copy("monday.wav", "clip.wav")
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    exec(example)
    assert capsys.readouterr().out.startswith("Ann")


def test_arrays_give_the_scores_of_files(system, clips):
    opened, path = System(Path(system)), clips(0)[7]
    opened.enroll("Ann", *clips(0)[:3])
    for kind in ("int16", "int32", "float32", "float64"):
        samples, rate = soundfile.read(path, dtype=kind)
        assert opened.identify(samples, rate=rate).llr == pytest.approx(opened.identify(path).llr, abs=1e-3)
    both = np.column_stack([0 * samples, samples])
    assert opened.verify("Ann", both, rate=rate, channel=1).llr == pytest.approx(
        opened.identify(path).llr, abs=1e-3
    )
    with pytest.raises(NoSpeechError):
        opened.identify(both, rate=rate, channel=0)
    for wrong, own_rate, cause in [
        (samples, None, "sample rate"),
        (list(samples), rate, "not a float64"),
        (both[None], rate, "shape"),
        (samples * 32768, rate, "-1 to 1"),
        (samples * np.nan, rate, "NaN"),
        (samples.astype(np.int64), rate, "int16"),
    ]:
        with pytest.raises(SpkrecError, match=cause):
            opened.identify(wrong, rate=own_rate)


def test_a_refusal_is_false(system, clips):
    opened = System(system)
    opened.enroll("Ann", *clips(0)[:6])
    assert opened.verify("Ann", clips(0)[0]) and not opened.verify("Ann", clips(1)[0])


def test_an_open_system_sees_what_others_change_and_threads_may_share_it(system, clips, monkeypatch):
    monkeypatch.setattr(speakers, "_BLOCK_SPEAKERS", 2)
    reader, writer = System(system), System(system)

    def heard(number):
        return reader.identify(clips(number)[0], top=9).ranking

    with pytest.raises(SpkrecError, match="nobody is enrolled"):
        heard(0)
    for number in range(5):
        writer.enroll(str(number), *clips(number)[:3])
        assert len(heard(number)) == number + 1
    writer.remove("1")
    writer.enroll("2", *clips(1)[:3], replace=True)
    with ThreadPoolExecutor(4) as pool:
        assert [ranking[0].name for ranking in pool.map(heard, (0, 1, 3, 4))] == ["0", "2", "3", "4"]
    assert [speaker.name for speaker in reader.speakers()] == ["0", "2", "3", "4"]


def test_format_1_still_opens(speech):
    """The archive holds a tiny system of three kinds of branch, with one speaker, as format 1 wrote it."""
    shutil.unpack_archive(Path(__file__).with_name("format_1.zip"), "old")
    old = System("old")
    assert old.speakers() == [("Ann", 1, 3.0)]
    assert plain_llrs(old, speech[48000:], 16000) == pytest.approx({"Ann": 11.880}, abs=0.01)
    assert old.identify(speech[48000:], rate=16000).llr < 11.89
    assert old.enroll("Ann", speech[48000:], rate=16000).recordings == 2
