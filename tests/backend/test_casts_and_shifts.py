"""Casts and shifts that C++ leaves undefined give a GPU's value, or no verdict."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import warpwatch as ww

from support import INDEX, warpwatch

REALS = [0, -0.9, 1.5, -1, -3.5, 255.9, 300, -200, 7e4, -7e4, 2**31, -(2**31) - 256, 2**32, 5e9]
REALS += [2**63, 2**64, -(2**63), 1e20, -1e20, np.inf, -np.inf, np.nan]
# Each way of writing a cast, with the type that it gives.
CASTS = {
    "(int)v": "int32",
    "(unsigned)(v)": "uint32",
    "(unsigned char) + v": "uint8",
    "(const short)*&v": "int16",
    "(long long)v": "int64",
    "(std::size_t)v": "uint64",
    "int(v)": "int32",
    "uint16_t(v * 1)": "uint16",
    "static_cast<signed char>(v)": "int8",
    "static_cast<unsigned long long>(v)": "uint64",
    "(word)v": "uint32",
    "alias(v)": "int64",
    "to<unsigned>(v)": "uint32",
    "(decltype(i))v": "int32",
    "declared": "uint32",
    "(bytes[1] = x[i])": "uint8",
}
LOCALS = "auto v = x[i]; const word declared = x[i] * 1; uint8_t bytes[2];"
HELPERS = """typedef unsigned word;
using alias = long;
template <class T, class V> __device__ T to(V v) { return T(v); }
"""


def gpu_cast(value, target):
    """Saturates at 32 bits or 64, and then drops the spare bits."""
    limits = np.iinfo(target)
    wide = np.iinfo(f"{limits.kind}{max(limits.bits, 32) // 8}")
    if np.isnan(value):
        whole = 1 << (wide.bits - 1) if 64 in (wide.bits, 8 * value.itemsize) else 0
    else:
        whole = int(min(max(float(value), wide.min), wide.max))
    return (whole - limits.min) % 2**limits.bits + limits.min


def recording(expressions, parameters, statements):
    stores = "".join(f"*out++ = {expression};\n" for expression in expressions)
    return f"""__global__ void k({parameters}, long long *out, int n)
    {{ {INDEX} if (i >= n) return; out += {len(expressions)} * i; {statements}\n{stores} }}"""


@pytest.mark.parametrize(("real", "dtype"), [("float", "float32"), ("double", "float64")])
def test_casts_saturate(device, real, dtype):
    values = np.array(REALS, dtype)
    out = np.zeros((values.size, len(CASTS)), "int64")
    kernel = ww.Kernel(HELPERS + recording(CASTS, f"const {real} *x", LOCALS))
    kernel(values, out, values.size, grid=1)
    wanted = [[gpu_cast(value, target) % 2**64 for target in CASTS.values()] for value in values]
    assert out.view("uint64").tolist() == wanted


@pytest.mark.parametrize("mark", ["<<", ">>"])
def test_shifts_by_the_width_or_more_shift_every_bit_out(device, mark):
    pairs = list(itertools.product([1, -1, 0x5A5A5A5A, -77], [0, 1, 31, 32, 33, 63, 64, 99, -1]))
    forms = {
        f"a {mark} s": "int32",
        f"(unsigned)a {mark} s": "uint32",
        f"(long long)a {mark} s - 1 + 1": "int64",
        f"(u {mark}= s)": "uint64",
    }
    source = recording(forms, "const int2 *x", "int a = x[i].x, s = x[i].y; uint64_t u = a;")
    out = np.zeros((len(pairs), len(forms)), "int64")
    ww.Kernel(source)(np.array(pairs, "int32"), out, len(pairs), grid=1)

    def shift(value, count, target):
        limits = np.iinfo(target)
        value = (value - limits.min) % 2**limits.bits + limits.min
        count = min(count % 2**32, limits.bits)
        moved = value << count if mark == "<<" else value >> count
        return ((moved - limits.min) % 2**limits.bits + limits.min) % 2**64

    wanted = [[shift(*pair, target) for target in forms.values()] for pair in pairs]
    assert out.view("uint64").tolist() == wanted


def test_a_rotation_works_up_to_the_width_and_is_named_beyond():
    kernel = ww.Kernel(
        "__global__ void k(unsigned *x, int r)\n{ *x = *x << r | *x >> (32 - r); }", device="cpu"
    )
    x = np.array([0x80000003], "uint32")
    for count, wanted in [(0, 0x80000003), (32, 0x80000003), (1, 7)]:
        kernel(x, count, block=1, grid=1)
        assert x[0] == wanted
    with pytest.raises(ww.UnsupportedError, match=":2 shifts by a count"):
        kernel(x, 40, block=1, grid=1)


def test_what_only_looks_like_a_cast_or_a_shift_keeps_its_meaning(cpu):
    source = """
    template <class T> struct box {
        T item;
        __device__ explicit operator int() const { return 7; }
    };
    template <unsigned int N = 4> __device__ int twice(float = 0.5f);
    template <unsigned N> __device__ int twice(float) { return N << 1; }
    enum side { left = 3 };
    typedef box<box<int>> boxes;
    __device__ int first(int (*rows)[2], int (int)) { return int(**rows); }
    __device__ int same(int x) { return x; }
    __global__ void k(int *y, const float *x)
    {
        constexpr int two = 2, size = (int)2.5f << two >> two;
        box<box<int>> nested = boxes{{5}};
        int rows[1][size] = {{4}};
        y[0] = static_cast<box<box<int>>>(nested).item.item + (int)nested;
        y[1] = twice<(8 >> two)>() + (1 << left) + sizeof(int) * first(rows, same);
        y[2] = 1 < two >> y[5] ? 1 << two + 1 : 0;
        y[3] = (size_t)(y + 1) - (uintptr_t)y + boxes(nested).item.item;
        y[4] = (unsigned)x[0];
    }"""
    words = ["y=zeros@6", "x=full:-1@1", "--block", 1, "--grid", 1]
    assert cpu.values(source, "y", *words) == [12, 28, 8, 9, 0, 0]


def test_code_that_cannot_be_marked_still_runs(cpu):
    source = """struct flags { unsigned bits : 5; };
    __global__ void k(int *y, int s) { flags f = {1}; f.bits <<= s; *y = f.bits; }"""
    launch = ["--block", 1, "--grid", 1, "--expect", "y=full:8", "y=zeros@1"]
    assert cpu.run(source, "s=3", *launch)["check"]["verdict"] == "match"
    assert "kernel.cu:2 shifts by" in cpu.run(source, "s=35", *launch)["check"]["reason"]


def with_reference(kernel, reference):
    return f"""__global__ void k(const float *x, unsigned *y, int n) {{ {INDEX}
        if (i < n) y[i] = {kernel}; }}
    void ref(const float *x, unsigned *y, int n) {{ for (int i = 0; i < n; i++)
        y[i] = {reference}; }}"""


CLAMPED = "x[i] < 0.5f ? 0 : (unsigned)(x[i] * 512 - 256)"
WRAPPED = "(int)(x[i] * 512 - 256)"
SATURATED = "(unsigned)(x[i] * 512 - 256)"


@pytest.mark.parametrize(
    ("reference", "verdict"), [(CLAMPED, "match"), (WRAPPED, "mismatch")], ids=["clamp", "wrap"]
)
def test_the_verdict_is_a_gpus(bench, reference, verdict):
    words = ["-n", 1000, "--reference", "ref"]
    result = bench.run(with_reference(SATURATED, reference), *words, status=verdict == "mismatch")
    assert result["check"]["verdict"] == verdict


def test_an_unmarked_conversion_in_one_late_block_is_named(cpu):
    source = with_reference("umax(i == 70000 ? -2.5f : 1.0f, 0)", "i == 70000 ? -2 : 1")
    check = cpu.run(source, "-n", 100000, "--reference", "ref")["check"]
    assert check["verdict"] == "unchecked"
    assert check["reason"].startswith("kernel.cu:2 converts -2.5 to 'unsigned int'")


def test_a_reference_with_no_defined_value_is_not_held_against_the_kernel(bench):
    source = with_reference("5", "1u << (32 + (x[i] > 100))")
    check = bench.run(source, "-n", 10, "--reference", "ref")["check"]
    assert check["verdict"] == "unchecked"
    assert check["reason"].startswith("kernel.cu:4 shifts by")


def test_a_call_names_an_unmarked_conversion_and_the_next_one_works():
    y = np.zeros(2, "int32")
    with pytest.raises(ww.UnsupportedError, match=r"converts 1e\+20 to 'int'"):
        ww.map("y += x", x=np.array([1, 1e20]), y=y, device="cpu")
    y[:] = 1
    ww.map("y += x", x=np.array([1, 2.5]), y=y, device="cpu")
    assert y.tolist() == [2, 3]


BINS = f"""__global__ void k(const float *x, int *bins, int n) {{ {INDEX}
    int bin = 0; bin += x[i] * 1e20f;
    atomicAdd(&bins[min(bin, 7)], 1); }}"""


def test_a_fault_that_follows_a_conversion_is_not_blamed_on_the_kernel(cpu):
    error = cpu.error(BINS, "x=ones", "-n", 256, "bins=zeros@8", status=3)
    assert "kernel.cu:2 converts 1e+20 to 'int'" in error


def test_the_checker_sees_a_gpus_indices():
    Path("k.cu").write_text(BINS.replace("0; bin += ", ""))
    warpwatch("check", "k.cu", "x=ones", "-n", 256, "bins=zeros@8")


def test_a_failed_assertion_is_quoted_as_it_was_written(cpu):
    source = "__global__ void k(float x, int s) { assert((int)x << s == 1); }"
    done = warpwatch(*cpu.words(source, ["x=2", "s=1", "--block", 1, "--grid", 1]), status=4)
    assert "`(int)x << s == 1` failed" in done.stdout + done.stderr
