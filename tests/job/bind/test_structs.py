"""Structs as parameters, in arrays and in variables."""

from pathlib import Path

import numpy as np
import pytest

from support import QUICK, ROOT, result_of, warpwatch

FORM = ROOT / "tests" / "forms" / "struct_parameters.cu"
STEP = ["step.backwards=false", "step.dt=0.5", "step.count=8"]
ONE = ["--block", "1", "--grid", "1"]

NESTED = """
namespace shapes {
struct Tagged { char tag; };
template <class T, int Count> struct alignas(32) Cell : Tagged {
    T weights[Count];
    struct { short T0, row; } place;
    float3 normal;
    static constexpr int limit = 4;
    __device__ T sum() const { return weights[0] + weights[1]; }
    __device__ Cell &operator=(const Cell &) { return *this; }
    enum Kind : int { plain, odd } kind = plain;
};
}
typedef shapes::Cell<double, 2> Cell;
struct Twice { __device__ int operator()(int x) const { return 2 * x; } };
struct View { const float *__restrict__ data; Cell *const cells; int T, corners[2]; Twice twice; };
struct Pair { struct Point { int x, y; } ends[2]; };
__global__ void f(char first, View view, Twice twice, Pair pair)
{
    Cell &cell = view.cells[threadIdx.x];
    cell.weights[1] = cell.sum() + view.data[threadIdx.x] + first;
    cell.place.row = twice(view.T) + view.corners[1] + pair.ends[1].x;
    cell.normal.z = cell.tag + cell.kind;
}
"""
NESTED_WORDS = [
    *["first=1", "view.data=10,20", "view.T=3", "view.corners=0,100", "view.cells=ones@2"],
    *["view.cells.weights=1,2,3,4", "view.cells.place=zeros", "view.cells.tag=5,6"],
    *["pair.ends.0.x=0", "pair.ends.0.y=0", "pair.ends.1.x=1000", "pair.ends.1.y=0"],
    *["--block", "2", "--grid", "1"],
]
MIXED = """
struct Item { char flag; double value; };
__global__ void twice(const Item *in, Item *out)
{ out[threadIdx.x] = {1, 2 * in[threadIdx.x].value}; }
void on_host(const Item *in, Item *out)
{ for (int i = 0; i < 2; i++) out[i] = {1, 2 * in[i].value}; }
void wrong(const Item *in, Item *out) { for (int i = 0; i < 2; i++) out[i] = {1, in[i].value}; }
"""
TWO = ["in=0,1.5,0,4", "--block", "2", "--grid", "1"]


def printed(result):
    return {array["name"]: array["values"] for array in result["printed"]}


def test_the_form_gives_the_result_in_its_header(bench):
    words = ["bodies.pos=iota", "bodies.speed=full:2", "--block", "32", "--print", "bodies"]
    result = bench.run(FORM, *STEP, *words)
    assert printed(result) == {"bodies.pos": list(range(1, 9)), "bodies.speed": [2] * 8}
    assert [array["name"] for array in result["written"]] == ["bodies.pos"]
    assert result["check"]["verdict"] == ("match" if bench.device == "cuda" else "unchecked")


def test_nested_template_and_pointer_fields_land_where_the_compiler_puts_them(bench):
    bench.run(NESTED, *NESTED_WORDS, "--save", "view.cells=cells.npy")
    cells = np.load("cells.npy")
    assert cells.dtype.itemsize == 64
    assert cells["weights"].tolist() == [[1, 14], [3, 28]]
    assert cells["place.row"].tolist() == [1106, 1106]
    assert cells["normal"].tolist() == [[1, 1, 6], [1, 1, 7]]


def test_nvrtc_finds_the_same_fields(cpu, nvrtc):
    on_cpu = cpu.run(NESTED, *NESTED_WORDS)
    for_gpu = result_of("explain", "kernel.cu", "--device", "cpu", *NESTED_WORDS)
    assert for_gpu["arguments"] == on_cpu["arguments"]
    # The hash covers the bytes of the parameters, and so their offsets.
    assert for_gpu["job"]["inputs_hash"] == on_cpu["job"]["inputs_hash"]


def test_structs_are_compared_by_field_and_padding_is_not(bench):
    assert bench.run(MIXED, *TWO, "--reference", "on_host")["check"]["verdict"] == "match"
    assert bench.run(MIXED, *TWO, "--expect", "out.value=3,8")["check"]["verdict"] == "match"
    check = bench.run(MIXED, *TWO, "--reference", "wrong", status=1)["check"]
    assert check["reason"].startswith("out.value[0] is 3, expected 1.5")


def test_rows_of_a_file_are_structs_and_swaps_move_them_whole(bench):
    Path("items.csv").write_text("flag,value\n0,1\n0,2\n")
    words = [*TWO, "in=items.csv", "--iterations", "4", "--swap", "in,out"]
    assert bench.values(MIXED, "out.value", *words) == [16, 32]


@pytest.mark.parametrize("align", [False, True])
def test_a_structured_file_is_read_by_name_in_any_layout(cpu, align):
    layout = np.dtype([("extra", "f4", (2, 2)), ("value", ">f8"), ("flag", "i1")], align=align)
    np.save("in.npy", np.array([(0, 1.5, 0), (0, -4, 0)], layout))
    words = [*TWO, "in=in.npy"]
    assert cpu.values(MIXED, "out.value", *words, "--save", "out=out.npy") == [3, -8]
    assert cpu.values(MIXED, "out.value", *TWO, "in=out.npy") == [6, -16]
    assert cpu.run(MIXED, *words, "--expect", "out=out.npy")["check"]["verdict"] == "match"
    assert (
        cpu.run(MIXED, *words, "--expect", "out=in.npy", status=1)["check"]["verdict"] == "mismatch"
    )


def test_a_structured_file_may_nest_its_fields(cpu):
    source = """struct Point { int x; int2 rest; }; struct Line { Point from; };
    __global__ void f(Line *lines) { lines->from.x += lines->from.rest.y; }"""
    np.save("l.npy", np.array([((1, (2, 3)),)], [("from", [("x", "i4"), ("rest", "i4", 2)])]))
    assert cpu.values(source, "lines.from.x", "lines=l.npy", *ONE) == [4]


@pytest.mark.parametrize(
    ("fields", "cut_bytes", "message"),
    [
        ([("flag", "i1"), ("mass", "f8")], 0, "no field `value`; it has flag, mass"),
        ([("flag", "i1"), ("value", "f4")], 0, "holds float32, but the kernel takes double value"),
        ([("name", "U4"), ("flag", "i1"), ("value", "f8")], 0, "fields other than numbers"),
        ([("flag", "i1"), ("value", "f8")], 9, "cut short"),
    ],
)
def test_a_structured_file_that_does_not_suit_is_refused(cpu, fields, cut_bytes, message):
    np.save("in.npy", np.zeros(2, fields))
    whole = Path("in.npy").read_bytes()
    Path("in.npy").write_bytes(whole[: len(whole) - cut_bytes])
    assert message in cpu.error(MIXED, "in=in.npy")


def test_a_variables_other_fields_keep_their_initialisers(bench):
    source = """struct Gain { int scale; double shift; };
    __constant__ Gain gains[2] = {{2, 0.5}, {3, 0.25}};
    __device__ Gain seen;
    __global__ void f() { seen.shift = gains[1].scale * 10 + gains[1].shift; }"""
    assert bench.values(source, "seen.shift", "gains.scale=7,8", *ONE) == [80.25]


def test_compare_and_sweep_take_fields(cpu):
    words = [*STEP, "bodies.pos=iota", "--device", "cpu", *QUICK]
    assert len(result_of("compare", FORM, f"{FORM} --block 32", *words)["entries"]) == 2
    other = warpwatch("compare", FORM, f"{FORM} step.dt=2", *words, status=1)
    assert "bodies.pos[0]" in other.stdout
    points = result_of("run", FORM, *words, "--sweep", "step.count=2,3")["sweep"]["points"]
    assert [point["arguments"][0]["count"] for point in points] == [2, 3]


def test_a_struct_of_wide_alignment_is_passed_whole(bench):
    source = """struct alignas(64) Row { float cells[16]; };
    __global__ void f(char tag, Row row, Row *out) { *out = row; out->cells[0] = tag; }"""
    words = ["tag=9", "row.cells=iota", "out=zeros@1", *ONE]
    assert bench.values(source, "out.cells", *words) == [9, *range(1, 16)]


def test_a_struct_may_be_larger_than_4_kib(bench):
    source = """struct Table { int cells[8000]; };
    __global__ void f(Table table, int *out) { *out = table.cells[7999]; }"""
    assert bench.values(source, "out", "table.cells=iota", *ONE) == [7999]


def test_a_write_past_an_array_of_structs_is_counted_in_structs(bench):
    result = bench.run(MIXED, *TWO, "out=zeros@1", status=1)
    assert "out[1]" in result["findings"][0]["message"]


def test_a_later_launch_shares_structs_and_makes_its_own(bench):
    words = ["--then", "twice in=out out=last last=zeros@2 last.flag=7,7"]
    assert bench.values(MIXED, "last.value", *TWO, *words) == [6, 16]


@pytest.mark.parametrize("words", [["in=zeros@2^41"], ["in.value=zeros@2^39"], ["-n", "2^60"]])
def test_an_array_past_the_limit_is_refused_at_once(cpu, words):
    assert "the limit for an array is 2^40" in cpu.error(MIXED, *words, status=3)


REFUSED = [
    ("struct S { int a; unsigned mode : 3; };", "`s.mode` is a bit-field"),
    ("class S { char secret; public: int a; };", "`s.secret` is a bit-field or is not public"),
    ("struct S { union { int a; float b; }; };", "`s.a` and `s.b` overlap"),
    ("struct S { int a; S *next; };", "`s.next` is a pointer"),
    ("struct S { int a; float *rows[2]; };", "`s.rows` is not made of numbers"),
    ("struct S { long a; void (*call)(int); };", "bytes 8 to 15 of `s`"),
]


@pytest.mark.parametrize(("declaration", "message"), REFUSED)
def test_what_has_no_words_is_refused_by_field(cpu, nvrtc, declaration, message):
    source = declaration + "__global__ void f(S *s, long *out) { *out = s->a + 1; }"
    assert message in cpu.error(source, status=3)
    assert message in warpwatch("explain", "kernel.cu", "--device", "cpu", status=3).stderr
    assert cpu.values(source, "out", "s=zeros@1", *ONE) == [1]


def test_a_function_pointer_compiles_and_is_refused(cpu, export):
    source = "struct Opaque; __global__ void f(void (*call)(int), Opaque *handle) { call(1); }"
    export(source)
    assert "of f, since it points to a function" in cpu.error(source, status=3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--no-main"], "needs a value for step.backwards, step.dt"),
        (["step=1"], "there are step.backwards, step.dt, step.count"),
        ([*STEP, "bodies.mass=ones"], "there are bodies.pos, bodies.speed"),
        ([*STEP, "bodies=1,2,3"], "takes a row of 2 numbers"),
        ([*STEP, "bodies.pos=1,2", "bodies.speed=1,2,3"], "has 3 elements, not 2"),
        ([*STEP, "--expect", "bodies=zeros"], "such as bodies.pos"),
    ],
)
def test_bad_fields_are_refused_by_name(cpu, words, message):
    assert message in cpu.error(FORM, *words)
