"""Trials, scores and other lists as other toolkits and spreadsheets write them."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spkrec.errors import SpkrecError
from spkrec.io import columns
from spkrec.io.text import read_map
from spkrec.io.trials import read_labelled_trials, read_scores, read_trials

ROWS = [("a", "x", True, 2.5), ("a", "y", False, 1), ("b", "x", False, -1), ("b", "y", True, 0)]
# Names that could pass for labels, or for scores.
NUMBERED = [("1", "0", True, 1), ("0", "1", False, 0), ("1", "7", False, 3), ("5", "7", True, 1)]


def save(name, form, rows=ROWS):
    lines = (
        form.format(m=m, t=t, s=s, bit=int(own), word="non" * (not own) + "target", short=("imp", "TGT")[own])
        for m, t, own, s in rows
    )
    Path(name).write_text("\n".join(lines))
    return name


def listed(trials):
    return [(*trials.name(row).split(), own) for row, own in enumerate(trials.target)]


@pytest.fixture(params=[1, 1000], ids=["a line at a time", "whole"])
def blocks(request, monkeypatch):
    monkeypatch.setattr(columns, "_BLOCK_CHARACTERS", request.param)


@pytest.mark.parametrize("rows", [ROWS, NUMBERED])
@pytest.mark.parametrize(
    "form",
    [
        "{m} {t} {word}",
        "{m} {t} {short}",
        "{bit} {m} {t}",
        "{m} {t} {bit}",
        "{word} {m} {t}",
        "{m},{t},{s},{word}",
    ],
)
def test_the_label_s_column_is_found_from_the_whole_file(blocks, rows, form):
    assert listed(read_trials(save("trials", form, rows))) == [row[:3] for row in rows]


@pytest.mark.parametrize("rows", [ROWS, NUMBERED])
@pytest.mark.parametrize(
    "form",
    [
        "{m} {t} {s}",
        "{s} {m} {t}",
        "{m} {t} {s} {word}",
        "{m} {t} {bit} {s}",
        "{m} {t} {s} {bit}",
        "{bit} {m} {t} {s}",
    ],
)
def test_the_score_s_column_is_found_from_the_whole_file(blocks, rows, form):
    trials = read_trials(save("trials", "{m} {t} {word}", rows))
    assert read_scores(save("scores", form, rows[::-1]), trials).tolist() == [row[3] for row in rows]


def test_columns_that_cannot_be_told_apart_are_refused():
    with pytest.raises(SpkrecError, match="two columns hold only 0 and 1"):
        read_trials(save("trials", "{bit} {m} {bit}"))
    rows = [("a", "x", True, 0), ("b", "x", False, 1)]
    with pytest.raises(SpkrecError, match="more than one column could be the scores"):
        read_scores(save("scores", "{m} {t} {bit} {s}", rows), read_trials(save("trials", "{m} {t}", rows)))


def test_a_blind_list_is_scored_line_for_line_but_not_measured(spkrec):
    Path("vectors").write_text("a1 [ 1 0 ]\na2 [ 1 1 ]\nb1 [ -1 0 ]\nb2 [ -1 -2 ]\n")
    Path("utt2spk").write_text("a1 a\na2 a\nb1 b\nb2 b\n")
    spkrec("train-backend", "--method=cosine", "--transform=centre", "ark:vectors", "utt2spk", "model")
    Path("trials").write_text("a a1\nb a1\na a1\n")
    spkrec("score-trials", "model", "ark:vectors", "utt2spk", "ark:vectors", "trials", "scores")
    first, second, third = (line.rsplit(maxsplit=1) for line in Path("scores").read_text().splitlines())
    assert first == third and second[0] == "b a1" and float(first[1]) > 0 > float(second[1])
    assert "have no labels" in spkrec.fails("evaluate", "trials", "scores")
    assert "have no labels" in spkrec.fails("train-calibration", "trials", "scores", "out")


def test_a_repeated_trial_counts_once_and_is_named(capsys):
    trials = read_labelled_trials(save("trials", "{m} {t} {word}", [*ROWS[:2], *ROWS]))
    assert listed(trials) == [row[:3] for row in ROWS] and "2 lines repeat" in capsys.readouterr().err


NAMES = st.text('aZé1,;"./-', min_size=1, max_size=5).map("k{}x".format)


@given(
    st.dictionaries(NAMES, NAMES, min_size=2, max_size=5),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([[], [("utt_id", "Speaker")], [("Utterance ID", "label")]]),
)
def test_what_a_csv_writer_saves_is_read_back(values, delimiter, quoting, header):
    values = {"first": "ann"} | values
    quoting = csv.QUOTE_ALL if delimiter == "\t" else quoting
    sheet = io.StringIO()
    csv.writer(sheet, delimiter=delimiter, quoting=quoting).writerows([*header, *values.items()])
    Path("list").write_text(sheet.getvalue(), "utf-8-sig", newline="")
    assert read_map("list", 1) == values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lee,Ann/1.wav /a/Lee,Ann/1.wav\n", {"Lee,Ann/1.wav": "/a/Lee,Ann/1.wav"}),
        ('k cd a; sox "b,c.wav" - |\n', {"k": 'cd a; sox "b,c.wav" - |'}),
        ("utt1 spk1\nutt2 spk1\n", {"utt1": "spk1", "utt2": "spk1"}),
        ("k,/my music/a.wav\n", {"k": "/my music/a.wav"}),
        ('id,path\nk,"sox ""a, b.wav"" - |"\n,\n', {"k": 'sox "a, b.wav" - |'}),
        ("utterance;recording;start;end\nu;r;0,5;1,25\n", {"u": "r 0.5 1.25"}),
    ],
)
def test_commas_and_quotes_separate_only_where_that_is_clear(text, expected):
    Path("list").write_text(text)
    assert read_map("list") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\nmy key,c\n", "list:2: 'my key' holds a space"),
        ('a,b\nc,"d\ne,f\n', "list:2: a quotation mark is not closed"),
        ("My list,\n,\nkey,path\na,b\n", "delete the title lines above its header"),
        ("test,model,Remarks\na,b,\n", "has test before model"),
        ("Speakers\na,b\n", "list:1: .* title"),
    ],
)
def test_a_sheet_that_is_no_list(text, cause):
    Path("list").write_text(text)
    with pytest.raises(SpkrecError, match=cause):
        read_map("list")
