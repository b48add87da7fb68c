"""The argument language, from the command line."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from support import ADD, INDEX

KEEP = "template <class T> __global__ void keep(T *x) {}"
C_TYPES = {
    "bool": "bool",
    "int8": "char",
    "uint16": "unsigned short",
    "int32": "int",
    "int64": "long",
    "uint64": "unsigned long long",
    "float32": "float",
    "float64": "double",
}


def contents(bench, c_type, *words):
    bench.run(KEEP, "-k", f"keep<{c_type}>", "--save", "x=out.npy", *words)
    return np.load("out.npy")


def arguments(result):
    return {argument["name"]: argument for argument in result["arguments"]}


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("zeros@3", [0, 0, 0]),
        ("full:-2.5@2", [-2.5, -2.5]),
        ("iota:10:-0.5@3", [10, 9.5, 9]),
        ("linspace:2.5:4@1001", np.linspace(2.5, 4, 1001)),
        ("linspace:1:2@1", [1]),
        ("1,1/4,2^3,-inf", [1, 0.25, 8, -np.inf]),
        ("ones@7/2", [1] * 4),
    ],
)
def test_fills_agree_with_numpy(cpu, words, wanted):
    np.testing.assert_array_equal(contents(cpu, "double", f"x={words}"), wanted)


def test_random_fills_have_their_distribution_and_follow_the_seed(cpu):
    normal = contents(cpu, "float", "x=normal:3:2@40k")
    assert normal.mean() == pytest.approx(3, abs=0.05)
    assert normal.std() == pytest.approx(2, abs=0.05)
    assert np.array_equal(normal, contents(cpu, "float", "x=normal:3:2@40k"))
    assert not np.array_equal(normal, contents(cpu, "float", "x=normal:3:2@40k", "--seed", 1))
    assert set(contents(cpu, "int", "x=uniform:-2:2@999")) == {-2, -1, 0, 1}
    assert contents(cpu, "char", "-n", 9999).max() == 127
    assert contents(cpu, "int", "-n", 50).max() < 50


def test_fills_are_the_same_on_every_device(cpu, gpu):
    assert np.array_equal(contents(cpu, "float", "-n", 999), contents(gpu, "float", "-n", 999))


@pytest.mark.parametrize(
    ("words", "count", "blocks"),
    [
        (["-n", "4k"], 4000, 16),
        (["n=300"], 300, 2),
        (["a=1,2,3", "b=ones@3"], 3, 1),
        (["a=ones@n", "--grid", "3", "--block", "10"], 30, 3),
        (["a=ones@700", "--grid", "n/block/2"], 700, 2),
        (["-DROWS=6", "n=ROWS*block.x", "--block", "5"], 30, 6),
        (["-n", "0"], 0, 1),
        ([], 2**20, 4096),
    ],
)
def test_the_count_comes_from_the_first_thing_that_gives_it(cpu, words, count, blocks):
    result = cpu.run(ADD, *words)
    assert arguments(result)["n"]["value"] == count
    assert arguments(result)["c"]["count"] == count
    assert result["launch"]["grid"] == [blocks, 1, 1]


TWO_SIZES = f"__global__ void k(float *x, int size, int n) {{ {INDEX} if (i < n) x[i] = size; }}"


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("size=3 n=1000", [3] * 1000),
        ("size=n/2 n=1000", [500] * 1000),
        ("size=1000 n=1000", [1000] * 1000),
        ("size=1000 n=300 -n 300", [1000] * 300),
        ("size=1000 n=300 --grid 2", [1000] * 300 + [0] * 700),
        ("n=1000 -n 1000 --set size=3", [3] * 1000),
    ],
)
def test_n_is_covered_beside_another_size(bench, words, wanted):
    bench.run(TWO_SIZES, "x=zeros", *words.split(), "--save", "x=x.npy")
    assert np.load("x.npy").tolist() == wanted


def test_a_size_may_be_written_in_terms_of_the_count(cpu):
    result = cpu.run("__global__ void k(int n, int count) {}", "n=1000", "count=grid")
    assert (arguments(result)["count"]["value"], result["launch"]["grid"]) == (4, [4, 1, 1])


def test_sizes_that_leave_the_count_open_are_named(cpu):
    message = cpu.error(TWO_SIZES, "size=1000", "n=3")
    assert "`size` is 1000 and `n` is 3" in message
    assert "with -n" in message


def test_every_guess_is_shown(cpu):
    lines = cpu.screen(ADD, "a=iota", "-n", 8).splitlines()
    guessed = [
        line.split("=")[0].split()[-1] for line in lines if "=" in line and "guessed" in line
    ]
    assert guessed == ["b", "c", "n"]


def test_two_parameters_share_a_buffer(bench):
    source = f"""__global__ void twice(float *in, float *out, int n)
    {{ {INDEX} if (i < n) {{ out[i] = in[i] + 1; out[i] = in[i] * 2; }} }}"""
    words = ["in=iota", "-n", "128Ki", "--save", "out=out.npy"]
    bench.run(source, *words)
    assert np.array_equal(np.load("out.npy"), np.arange(2**17) * 2)
    bench.run(source, *words, "out=same:in", "--save", "in=in.npy")
    assert np.array_equal(np.load("out.npy"), (np.arange(2**17) + 1) * 2)
    assert np.array_equal(np.load("in.npy"), np.load("out.npy"))


def test_vectors_and_wide_scalars_arrive_whole(bench):
    source = """__global__ void k(const float4 *in, int2 pair, uint64_t big, bool flag, float *sum,
        uint64_t *copy) { *sum = in[1].w + pair.y + flag; *copy = big; }"""
    words = ["in=iota@2", "pair=1,20", "big=2^64-1", "flag=true", "sum=0", "copy=0", "--block", 1]
    printed = bench.run(source, *words, "--grid", 1, "--print", "sum", "--print", "copy")["printed"]
    assert [array["values"] for array in printed] == [[28], [str(2**64 - 1)]]


def test_a_recipe_finds_its_data_beside_the_source(cpu):
    Path("elsewhere").mkdir()
    Path("elsewhere/a.txt").write_text("1 2 3")
    Path("elsewhere/add.cu").write_text("// warpwatch: a=a.txt b=ones\n" + ADD)
    assert cpu.values(Path("elsewhere/add.cu"), "c") == [2, 3, 4]
    assert cpu.values(Path("elsewhere/add.cu"), "c", "b=zeros") == [1, 2, 3]


def test_a_typed_size_replaces_a_recipes_count_unless_that_follows_it(cpu):
    assert arguments(cpu.run("// warpwatch: -n 99\n" + ADD, "n=5"))["c"]["count"] == 5
    assert arguments(cpu.run("// warpwatch: n=9 -n n*n\n" + ADD, "n=5"))["c"]["count"] == 25


@settings(
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    array=arrays.arrays(st.sampled_from(list(C_TYPES)), arrays.array_shapes(min_side=0)),
    byte_order=st.sampled_from("<>"),
    layout=st.sampled_from("CF"),
    version=st.sampled_from([(1, 0), (2, 0), (3, 0)]),
)
def test_any_npy_file_comes_back_unchanged(cpu, array, byte_order, layout, version):
    stored = array.astype(array.dtype.newbyteorder(byte_order), order=layout)
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, stored, version)
    found = contents(cpu, C_TYPES[array.dtype.name], "x=in.npy")
    np.testing.assert_array_equal(found, array, strict=True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nn=5"], "did you mean `n`?"),
        (["n=2^31"], "2147483648 does not fit int32"),
        (["n=1.5"], "1.5 does not fit int32"),
        (["n=n+1"], "depends on itself"),
        (["a=unifrom"], "did you mean `uniform`?"),
        (["a=full:1e39"], "does not fit float32"),
        (["a=same:b", "b=same:a"], "depends on itself"),
        (["a=same:n"], "no array `n`"),
        (
            ["a=doubles.npy"],
            'float64, but the kernel takes const float *a\n  save it with .astype("f',
        ),
        (["a=short.npy"], "cut short"),
        (["a=absent.npy"], "cannot read absent.npy"),
        (["--blok", "64"], "did you mean --block?"),
        (["--block", "2048"], "1024"),
        (["--block", "64,64", "--grid", "1"], "4096 threads is too large"),
        (["--block", "16,16"], "no grid can be guessed"),
        (["--grid", "0"], "at least 1"),
        (["--shared", "1Mi"], "shared memory"),
        (["--print", "d"], "no array or variable `d`"),
        (["--save", "c=absent/c.npy"], "cannot write"),
        (["--json", "kernel.cu"], "would be overwritten"),
        (["--expect", "c=1,2", "-n", "3"], "length is 2, and that of `c` is 3"),
        (["a=doubles.npy", "--csv", "./doubles.npy"], "would be overwritten"),
        (["--save", "c=c.npy", "--json", "./c.npy"], "cannot both go"),
        (["--cache", "tepid"], "cold or warm"),
        (["--timeout", "0"], "above zero"),
        (["--device", "tpu"], "not a device"),
        (["--block"], "needs X"),
    ],
)
def test_bad_words_exit_2_and_say_why(cpu, words, message):
    np.save("doubles.npy", np.ones(4))
    np.save("short.npy", np.ones(4, "float32"))
    Path("short.npy").write_bytes(Path("short.npy").read_bytes()[:-1])
    assert message in cpu.error(ADD, *words)


def test_a_missing_scalar_gets_a_command_to_copy(cpu):
    message = cpu.error("__global__ void k(float *x, float dt, int steps) {}", "-n", "2^4")
    assert "k(float *x, float dt, int steps)" in message
    assert "-n '2^4' dt=1 steps=1" in message


@pytest.mark.parametrize(
    ("body", "option"),
    [
        ("x[threadIdx.y] = 1;", "--block 16,16"),
        ("extern __shared__ int cells[]; *x = *cells;", "--shared"),
    ],
)
def test_what_cannot_be_guessed_is_asked_for(cpu, body, option):
    assert option in cpu.error(f"__global__ void k(int *x) {{ {body} }}")
