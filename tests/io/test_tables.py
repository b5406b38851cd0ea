import pickle
import struct
from contextlib import suppress
from pathlib import Path

import kaldiio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from helpers import assert_tables_close, read, write
from spkrec.errors import SpkrecError
from spkrec.io.shards import Shard
from spkrec.io.tables import KeyedTable, Table

MATRICES = {
    key: np.random.default_rng(seed).normal(size=(20, 4)).astype(np.float32) for seed, key in enumerate("abc")
}
KEYS = st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=8)
OBJECTS = st.one_of(
    arrays(np.float32, array_shapes(max_dims=2), elements={"allow_nan": False, "allow_infinity": False}),
    arrays(np.int32, st.integers(0, 5)),
)


@given(st.dictionaries(KEYS, OBJECTS, max_size=4), st.sampled_from(["b", "t"]))
def test_what_is_written_is_read_back_exactly(table, form):
    write(f"ark,scp,{form}:x.ark,x.scp", table)
    assert_tables_close(read("ark:x.ark"), table)
    assert_tables_close(read("scp:x.scp"), table)


@given(st.data(), st.sampled_from(["ark:x.ark", "ark,t:x.ark"]))
def test_a_mangled_archive_is_read_or_refused_in_words(data, wspecifier):
    write(wspecifier, {"a": np.ones((2, 2), np.float32), "b": np.arange(3), "c": np.ones(2)})
    content = bytearray(Path("x.ark").read_bytes())
    for _ in range(3):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    Path("x.ark").write_bytes(content)
    with suppress(SpkrecError):
        assert all(np.isfinite(array).all() for array in read("ark:x.ark").values())


@pytest.mark.parametrize("options", [[], ["--compress"], ["--compress", "--compression-method=3"]])
def test_every_truncation_inside_an_entry_is_refused(spkrec, options):
    write("ark:x.ark", {"a": MATRICES["a"]})
    spkrec("copy-table", *options, "ark:x.ark", "ark:y.ark")
    content = Path("y.ark").read_bytes()
    for length in range(1, len(content)):
        Path("cut.ark").write_bytes(content[:length])
        with pytest.raises(SpkrecError, match=r"cut\.ark.*truncated"):
            read("ark:cut.ark")


@pytest.mark.parametrize("shape", [(1, 5), (3, 2), (4, 700), (9, 3), (300, 60)])
def test_compressed_speech_features_are_kaldiios(spkrec, shape):
    matrix = np.random.default_rng(0).normal(0, 5, shape).astype(np.float32)
    matrix[:, 0], matrix[:, 1] = 3, matrix.max()
    write("ark:x.ark", {"a": matrix})
    spkrec("copy-table", "--compress", "--compression-method=2", "ark:x.ark", "ark:own.ark")
    kaldiio.save_ark("peer.ark", {"a": matrix}, compression_method=2)
    for name in ("own.ark", "peer.ark"):
        assert_tables_close(read(f"ark:{name}"), dict(kaldiio.load_ark(name)), atol=1e-5)
    assert_tables_close(read("ark:own.ark"), read("ark:peer.ark"), atol=1e-3)


class Bomb:
    def __reduce__(self):
        return open, ("unpickled", "w")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a PKL" + pickle.dumps(Bomb()), "key a: the entry is a Python pickle"),
        (b"a \0BFM \4" + struct.pack("<i", 2**31 - 1) + b"\4" + struct.pack("<i", 2**31 - 1), "limit"),
        (b"a \0BFM \4" + struct.pack("<i", -1) + b"\4" + struct.pack("<i", -1) + bytes(4), "corrupt header"),
        (b"a \0B\4" + struct.pack("<i", -5), "corrupt header"),
        (b"a \0BXY ", "not a Kaldi matrix"),
        (b"a [ 1 nan ]\n", "key a: it holds NaN"),
        (b"a [ 1 ]\na [ 2 ]\n", "key a: duplicate key"),
        (b"a [\n 1 2\n 3 ]\n", "differ in length"),
        (b"a [\n 1 2\n", "no closing"),
        (b"a /some/feats.ark:12\n", "not a Kaldi matrix"),
    ],
)
def test_bad_archives_are_named_and_nothing_is_written(spkrec, content, cause):
    Path("bad.ark").write_bytes(content)
    Path("out.ark").write_text("precious")
    message = spkrec.fails("copy-table", "ark:bad.ark", "ark,scp:out.ark,out.scp")
    assert "bad.ark" in message and cause in message
    assert Path("out.ark").read_text() == "precious"
    assert sorted(path.name for path in Path().iterdir()) == ["bad.ark", "out.ark"]


@pytest.mark.parametrize(
    "pipe",
    [
        "false",
        "cat x.ark; exit 3",
        "head -c 100 x.ark; exit 3",
        "cat missing.ark | cat",
        "cat x.ark; kill -9 $$",
    ],
)
def test_a_failed_input_pipe_fails_the_tool(spkrec, pipe):
    write("ark:x.ark", MATRICES)
    assert "failed with status" in spkrec.fails("copy-table", f"ark:{pipe} |", "ark:out.ark")
    assert not Path("out.ark").exists()


@pytest.mark.parametrize("pipe", ["exit 3", "cat >/dev/null; exit 3", "head -c 10 >/dev/null"])
def test_a_failed_output_pipe_fails_the_tool(spkrec, pipe):
    write("ark:x.ark", {"a": np.ones((1000, 1000))})
    assert "the command" in spkrec.fails("copy-table", "ark:x.ark", f"ark:| {pipe}")


def test_a_script_value_may_be_a_file_an_offset_a_range_or_a_pipe():
    write("ark,scp:x y.ark,x.scp", MATRICES)
    place = Path("x.scp").read_text().splitlines()[1].split(None, 1)[1]
    Path("own.scp").write_text("b b.mat\n")
    write("scp:own.scp", {"b": MATRICES["b"]})
    lines = [
        "file b.mat",
        "pipe cat b.mat |",
        f"rows {place}[2:4]",
        f"both {place}[0:1,1:2]",
        "cols b.mat[:,3:3]",
    ]
    Path("y.scp").write_text("\r\n".join(lines))
    whole = MATRICES["b"]
    expected = {
        "file": whole,
        "pipe": whole,
        "rows": whole[2:5],
        "both": whole[:2, 1:3],
        "cols": whole[:, 3:],
    }
    assert_tables_close(read("scp:y.scp"), expected)
    Path("y.scp").write_text("far b.mat[0:30]\n")
    with pytest.raises(SpkrecError, match=r"key far.*outside the shape"):
        read("scp:y.scp")


def test_p_names_a_bad_entry_and_reads_on(spkrec):
    write("ark,scp:x.ark,x.scp", MATRICES)
    Path("y.scp").write_text("gone nowhere.ark:2\nfails false |\n" + Path("x.scp").read_text())
    assert "key gone" in spkrec.fails("copy-table", "scp:y.scp", "ark:out.ark")
    spkrec("copy-table", "scp,p:y.scp", "ark:out.ark")
    assert "key gone" in spkrec.log and "key fails" in spkrec.log and "done 3, failed 2" in spkrec.log
    assert "key gone" in spkrec.fails("copy-table", "scp,p,np:y.scp", "ark:out.ark")


@pytest.mark.parametrize("rspecifier", ["scp:x.scp", "ark:x.ark", "ark,s:x.ark", "ark,o,bg:cat x.ark |"])
def test_reading_by_key_in_any_order(rspecifier):
    write("ark,scp:x.ark,x.scp", MATRICES)
    with KeyedTable(rspecifier) as table:
        assert_tables_close({key: table[key] for key in "cab"}, {key: MATRICES[key] for key in "cab"})
        with pytest.raises(SpkrecError, match="no entry for z"):
            table["z"]


def test_false_promises_of_order_are_refused():
    write("ark:x.ark", {key: MATRICES[key] for key in "bac"})
    with pytest.raises(SpkrecError, match="'s' is set"):
        KeyedTable("ark,s:x.ark")["c"]
    table = KeyedTable("ark,cs:x.ark")
    table["b"]
    with pytest.raises(SpkrecError, match="'cs' is set"):
        table["a"]


@pytest.mark.parametrize(("key", "value"), [("a b", 1.0), ("", 1.0), ("a", np.inf)])
def test_the_writer_refuses_what_could_not_be_read(key, value):
    with pytest.raises(SpkrecError, match="cannot write"):
        write("ark:x.ark", {key: [value]})


@pytest.mark.parametrize(
    "specifier", ["x.ark", "ark:", "ark,zz:x", "ark,scp:x", "scp,ark:a,b", "ark,scp:-,b"]
)
def test_bad_specifiers(specifier):
    with pytest.raises(SpkrecError, match=specifier):
        write(specifier, MATRICES)


@given(st.lists(st.floats(0, 100), min_size=1, max_size=30), st.integers(1, 8))
def test_shards_cover_a_list_in_order_and_none_is_needlessly_empty(weights, jobs):
    items = list(range(len(weights)))
    shares = [Shard(job, jobs).take(items, weights) for job in range(1, jobs + 1)]
    assert [item for share in shares for item in share] == items
    assert sum(map(bool, shares)) == min(jobs, len(items))


def test_shards_of_a_table_balance_frames_not_entries():
    write("ark,scp:x.ark,x.scp", {f"u{n:02}": np.ones((1000 if n < 10 else 100, 5)) for n in range(90)})
    frames = [sum(len(array) for _, array in Table("scp:x.scp", Shard(job, 3))) for job in (1, 2, 3)]
    assert max(frames) < 1.2 * min(frames)


@pytest.mark.parametrize(
    "options", ["", "--compress=true", *(f"--compress=true --compression-method={n}" for n in (2, 3, 5))]
)
@pytest.mark.parametrize("form", ["ark", "ark,t"])
def test_kaldi_and_we_read_each_others_matrices(kaldi, options, form):
    write("ark:x.ark", MATRICES)
    for writer in ("copy-feats", "spkrec copy-table"):
        kaldi(f"{writer} {options} ark:x.ark {form},scp:y.ark,y.scp; copy-feats scp:y.scp ark:z.ark")
        assert_tables_close(read("scp:y.scp"), read("ark:z.ark"), atol=1e-5)
        assert_tables_close(read("ark:y.ark"), MATRICES, atol=0.03 if options else 1e-5)


@pytest.mark.parametrize(
    ("program", "table"),
    [
        ("copy-matrix", {"double": np.eye(2), "row": np.ones((1, 3), np.float32)}),
        (
            "copy-vector",
            {"single": np.array([0, 0.5], np.float32), "double": np.ones(3), "empty": np.zeros(0)},
        ),
        ("copy-int-vector", {"some": np.array([3, -1, 70000]), "none": np.array([], int)}),
    ],
)
@pytest.mark.parametrize("form", ["ark", "ark,t"])
def test_pipelines_through_kaldi(kaldi, program, table, form):
    write("ark:x.ark", table)
    kaldi(
        f"spkrec copy-table ark:x.ark {form}:- | {program} ark:- {form}:- | spkrec copy-table ark:- ark:y.ark"
    )
    assert_tables_close(read("ark:y.ark"), table)
