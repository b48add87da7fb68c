"""Calling kernels: scalars, host arrays, structs, launch shapes and their errors."""

import ctypes
import functools
import warnings
from pathlib import Path

import numpy as np
import pytest
import warpwatch as ww

from support import ADD, INDEX

SOURCE = f"""
{ADD}
struct body {{ float mass; double place; int tag; }};
__global__ void bump(float *x) {{ {INDEX} x[i] += 1; }}
__global__ void scalars(double *out, bool a, signed char b, unsigned c, long long d,
                        unsigned long long e, float f, double g)
{{ out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g; }}
__global__ void records(body *bodies, body step, float2 *pairs, float4 shift, int n)
{{
    {INDEX}
    if (i >= n) return;
    bodies[i].place += step.place * bodies[i].mass;
    bodies[i].tag = step.tag;
    pairs[i].y += shift.w;
}}
__global__ void shape(unsigned *out)
{{
    extern __shared__ unsigned room[];
    if (threadIdx.x + threadIdx.y + blockIdx.x + blockIdx.y + blockIdx.z > 0) return;
    room[99] = gridDim.z;
    out[0] = gridDim.x; out[1] = gridDim.y; out[2] = room[99];
    out[3] = blockDim.x; out[4] = blockDim.y;
}}
"""
FIELDS = [("mass", "f4"), ("place", "f8"), ("tag", "i4")]
BODY = np.dtype(FIELDS, align=True)
SCALARS = [True, -128, 2**32 - 1, -(2**53), 2**64 - 1, 0.1, 0.1]


@pytest.fixture(scope="module")
def kernel(device):
    return functools.cache(lambda name: ww.Kernel(SOURCE, name, device=device))


def floats(count=8):
    return np.arange(count, dtype="f4")


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize("count", [0, 1, 255, 256, 257, 100_000])
@pytest.mark.parametrize("place", [np.array, ww.asarray])
def test_the_grid_covers_the_size_parameter(kernel, count, place):
    out = place(np.zeros(count + 1, "f4"))
    kernel("add")(read_only(floats(count)), place(floats(count)), out, count)
    assert np.array_equal(out, [*(2 * floats(count)), 0])


@pytest.mark.parametrize(("other", "bound"), [(100, "m * n"), (1000, "m")])
def test_a_size_that_is_only_a_part_of_the_work_gives_no_grid(device, other, bound):
    source = f"__global__ void k(float *x, int m, int n) {{ {INDEX} if (i < {bound}) x[i] = 1; }}"
    kernel, x = ww.Kernel(source), np.zeros(1000, "f4")
    with pytest.raises(ww.ArgumentError, match=r"`x` has 1000 items.*needs a grid"):
        kernel(x, other, 10)
    kernel(x, other, 10, grid=4)
    assert x.all()


def test_several_sizes_give_a_grid_only_where_it_is_clear(device):
    source = f"__global__ void k(float *x, int size, int n) {{ {INDEX} if (i < n) x[i] = size; }}"
    kernel, x = ww.Kernel(source), np.zeros(1000, "f4")
    assert kernel.time(x, 3, 1000, expect={"x": x + 3}, samples=2).verdict == "match"
    for size in (3, 1000):
        kernel(x, size, 1000)
        assert (x == size).all()
    for method in (kernel, kernel.check):
        with pytest.raises(ww.ArgumentError, match=r"`size` is 2000 and `n` is 1000.*needs a grid"):
            method(x, 2000, 1000)
    assert kernel.check(x, 2000, 1000, grid=4)
    kernel(x, 2000, 1000, grid=4)
    assert (x == 2000).all()


@pytest.mark.parametrize("block", [(16, 16), (16, 1, 2)])
def test_a_block_of_several_dimensions_needs_a_grid(kernel, block):
    for method in (kernel("add"), kernel("add").check):
        with pytest.raises(ww.ArgumentError, match="no grid can be guessed"):
            method(floats(1000), floats(1000), floats(1000), 1000, block=block)


def test_the_grid_covers_the_longest_array(kernel):
    x = floats(1024).reshape(4, 256)
    kernel("bump")(x, block=128)
    assert np.array_equal(x.ravel(), floats(1024) + 1)


def test_a_launch_takes_a_shape_and_shared_memory(kernel):
    out = np.zeros(5, "u4")
    kernel("shape")(out, grid=(2, 3, np.int64(4)), block=[5, 6], shared=400)
    assert out.tolist() == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("convert", [lambda value: value, lambda value: np.array(value)[()]])
def test_scalars_convert_by_the_signature(kernel, convert):
    out = np.zeros(7)
    kernel("scalars")(out, *map(convert, SCALARS), grid=1, block=1)
    assert out.tolist() == [1, -128, 2**32 - 1, -(2**53), 2.0**64, float(np.float32(0.1)), 0.1]


@pytest.mark.parametrize(
    ("name", "value"),
    [("b", 128), ("c", -1), ("c", 1.5), ("d", 2**63), ("e", 2**64), ("e", -(2**70)), ("f", "1"),
     ("f", None), ("f", 1j), ("g", np.timedelta64(1, "s")), ("g", np.zeros(1)), ("g", ww.In(1))],
)  # fmt: skip
def test_a_wrong_scalar_is_named(kernel, name, value):
    values = dict(zip("abcdefg", SCALARS, strict=True)) | {name: value}
    with pytest.raises(ww.ArgumentError, match=rf"`{name}`| {name},"):
        kernel("scalars")(np.zeros(7), *values.values(), grid=1, block=1)


@pytest.mark.parametrize(
    ("array", "reason"),
    [
        (np.zeros(8), r"float \*c.*float64"),
        (np.zeros(8, "i4"), r"float \*c.*int32"),
        (np.zeros(8, ">f4"), "`c` is in the other byte order"),
        (floats(16)[::2], "`c` is not contiguous"),
        (floats()[::-1], "`c` is not contiguous"),
        (np.zeros((2, 4), "f4", order="F"), "`c` is in Fortran order"),
        (np.zeros(33, "u1")[1:].view("f4"), "`c` is not aligned"),
        (read_only(floats()), r"`c` is read-only.*\n.*warpwatch\.In"),
        (ww.Out(read_only(floats())), "`c` is read-only"),
        (np.zeros(8, "c8"), "`c` is complex64"),
        (np.zeros(8, object), "`c` has the dtype object"),
        (np.zeros(8, "M8[s]"), "`c` has the dtype datetime"),
        (np.ma.masked_array(floats()), "`c` has a mask"),
        ([0.0] * 8, "`c` is of type list"),
        (3, r"float \*c.*the number 3"),
    ],
)
def test_a_wrong_array_is_named(kernel, array, reason):
    with pytest.raises(ww.ArgumentError, match=reason):
        kernel("add")(floats(), floats(), array, 8)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"grid": 0}, "`grid`"),
        ({"grid": 2**32 + 1}, "`grid`"),
        ({"grid": (1, 1, 1, 1)}, "`grid`"),
        ({"block": 1.0}, "`block`"),
        ({"block": 2048}, "2048"),
        ({"shared": -1}, "`shared`"),
        ({"threads": 8}, "threads="),
    ],
)
def test_a_wrong_launch_is_named(kernel, options, reason):
    with pytest.raises(ww.ArgumentError, match=reason):
        kernel("add")(floats(), floats(), floats(), 8, **options)


def test_a_wrong_count_lists_the_parameters(kernel):
    with pytest.raises(TypeError, match="`c`, `n` missing"):
        kernel("add")(floats(), floats())
    with pytest.raises(ww.Error, match=r"bump\(x\) takes 1 argument, but was given 2"):
        kernel("bump")(floats(), 1)


def test_an_array_on_another_device_is_named(gpu):
    for here, there in [("cpu", "cuda"), ("cuda", "cpu")]:
        with pytest.raises(ww.ArgumentError, match=f"`x` is on {there}"):
            ww.Kernel(SOURCE, "bump", device=here)(ww.zeros(256, "f4", device=there))


@pytest.mark.parametrize("count", [256, 1 << 17])
def test_marks_narrow_the_copies(kernel, count):
    x, out = floats(count), np.zeros(count, "f4")
    kernel("bump")(ww.In(x))
    kernel("bump")(ww.In(read_only(x.view())))
    assert np.array_equal(x, floats(count))
    kernel("bump")(ww.InOut(x))
    kernel("add")(x, x, ww.Out(out), count)
    assert np.array_equal(out, 2 * floats(count) + 2)


def test_pinned_memory_is_used_in_place(kernel):
    x = ww.pinned((2, 256), "f4")
    row = x[1]
    kernel("bump")(row)
    assert x.sum(axis=1).tolist() == [0, 256]
    del x
    kernel("bump")(row)
    assert (row == 2).all()


def record_arguments():
    bodies = np.array([(2, 1, 0)] * 3, BODY)
    step = np.array((0, 0.25, 7), BODY)[()]
    return {"bodies": bodies, "step": step, "pairs": np.ones(3, "c8"), "shift": floats(4).tobytes()}


@pytest.mark.parametrize("place", [np.array, ww.asarray])
def test_structs_and_complex_numbers_pass_where_they_fit(kernel, place):
    bodies, step, pairs, shift = record_arguments().values()
    bodies, pairs = place(bodies), place(pairs)
    kernel("records")(bodies[1:], step, pairs[1:], shift, 2)
    assert np.asarray(bodies).tolist() == [(2, 1, 0), (2, 1.5, 7), (2, 1.5, 7)]
    assert np.asarray(pairs).tolist() == [1, 1 + 3j, 1 + 3j]


def test_a_ctypes_struct_passes_by_value(kernel):
    class Four(ctypes.Structure):
        _fields_ = tuple((name, ctypes.c_float) for name in "xyzw")

    values = record_arguments() | {"shift": Four(w=5)}
    kernel("records")(*values.values(), 3)
    assert (values["pairs"] == 1 + 5j).all()


def structure(*kinds, base=ctypes.Structure):
    fields = [(f"{kind.__name__}_{i}", kind) for i, kind in enumerate(kinds)]
    return type("Fields", (base,), {"_fields_": fields})


def test_a_ctypes_struct_may_hold_pointers_characters_and_a_base(device):
    kernel = ww.Kernel("""
        struct Mixed { float a[2]; float *unused; char tag; };
        __global__ void k(Mixed m, float *out) { *out = m.a[1] + m.tag; }""")
    base = structure(ctypes.c_float * 2)
    mixed = structure(ctypes.POINTER(ctypes.c_float), ctypes.c_char, base=base)
    out = np.zeros(1, "f4")
    kernel(mixed((1, 2), None, b"A"), out, block=1)
    assert out[0] == 67


def test_unknown_fields_take_only_structs_and_bytes(device):
    kernel = ww.Kernel("""
        class S { float v, w; public: __device__ float sum() const { return v + w; } };
        __global__ void k(const S *s, float *out) { *out = s->sum(); }""")
    pair = np.array([1, 2], "f4")
    for dtype in ("f8", "f4", "i8", "c8"):
        with pytest.raises(ww.ArgumentError, match="not known"):
            kernel(pair.view(dtype), np.zeros(1, "f4"), block=1)
    for dtype in ("u1", "f4,f4"):
        out = np.zeros(1, "f4")
        kernel(pair.view(dtype), out, grid=1, block=1)
        assert out[0] == 3


def test_a_struct_with_a_pointer_does_not_take_what_that_points_to(device):
    kernel = ww.Kernel("struct Row { double *at; }; __global__ void k(const Row *rows) {}")
    kernel(np.zeros(1, [("at", "u8")]))
    with pytest.raises(ww.ArgumentError, match="float64"):
        kernel(np.zeros(1))


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("bodies", np.zeros(3, FIELDS), "24 bytes, not 16"),
        ("bodies", np.zeros(3, np.dtype("f4,f8,f4", align=True)), "int32 at byte 16"),
        ("bodies", np.zeros(9), "float32 at byte 0"),
        ("step", np.zeros((), np.dtype("f4,i8,i4", align=True))[()], "float64 at byte 8"),
        ("pairs", np.zeros(3, "c16"), "8 bytes, not 16"),
        ("pairs", np.zeros(3, "i4,i4"), "float32 at byte 0"),
        ("pairs", np.zeros(3, ">c8"), "byte order"),
        ("shift", np.complex128(1), "float32 at byte 0"),
        ("shift", bytes(12), "12 bytes"),
        ("shift", structure(ctypes.c_double * 2)(), "float32 at byte 0"),
        ("shift", structure(ctypes.c_float * 2, structure(ctypes.c_double))(), "float32 at byte 8"),
        ("shift", structure(ctypes.c_float * 2, base=structure(ctypes.c_double))(), "at byte 0"),
        ("shift", structure(ctypes.c_float * 4, base=ctypes.BigEndianStructure)(), "byte order"),
    ],
)
def test_a_record_that_does_not_fit_is_named(kernel, name, value, reason):
    with pytest.raises(ww.ArgumentError, match=f"{name}.*{reason}"):
        kernel("records")(*(record_arguments() | {name: value}).values(), 3)


def test_a_file_compiles_with_options(device):
    Path("headers").mkdir()
    Path("headers/base.h").write_text("#define BASE 40\n")
    Path("set.cu").write_text('#include "base.h"\n__global__ void set(int *x) { *x = BASE + A; }')
    compiled = ww.Kernel.from_file(Path("set.cu"), defines={"A": 2}, include="headers")
    x = np.zeros((), "i4")
    compiled(x, block=1)
    assert (x, compiled.name, compiled.parameters, compiled.device) == (42, "set", ("x",), device)
    assert repr(compiled) == f"<warpwatch.Kernel set(x) on {device}>"


def test_failures_to_compile_have_their_own_exceptions(device):
    with pytest.raises(ww.CompileError, match="missing_name"):
        ww.Kernel("__global__ void f(int *x) { *x = missing_name; }")
    with pytest.raises(OSError, match=r"absent\.cu"):
        ww.Kernel.from_file("absent.cu")
    with pytest.raises(ww.ArgumentError, match="from_file"):
        ww.Kernel(Path("absent.cu"))
    with pytest.raises(ww.ArgumentError, match="no compiler options"):
        ww.Kernel.from_file("image.ptx", defines=["A"])
    with pytest.raises(ww.ArgumentError, match="compiled Kernel"):
        ww.Kernel.__new__(ww.Kernel)()


def test_each_device_has_one_handle(device):
    assert ww.get_device(device.kind) is ww.get_device(str(device)) is device
    with pytest.raises(ww.ArgumentError, match="abacus"):
        ww.get_device("abacus")
    with pytest.raises(ww.DeviceError):
        ww.get_device("cuda:99")


def test_changing_pinned_and_output_arrays_raise_no_warning(kernel):
    changing, pinned, out = floats(1 << 19), ww.pinned(1 << 19, "f4"), floats(1 << 19)
    with warnings.catch_warnings(action="error"):
        for _ in range(8):
            changing[5] += 1
            kernel("add")(changing, pinned, ww.Out(out), out.size)
    assert out[5] == 13


def test_a_pointer_to_pointers_takes_addresses_and_no_other_numbers(device):
    kernel = ww.Kernel("__global__ void nulls(float **rows, int *out) { *out = !rows[0]; }")
    out = np.zeros(1, "i4")
    kernel(np.zeros(1, "u8"), out, grid=1, block=1)
    assert out[0] == 1
    for dtype in ("f4", "f8"):
        with pytest.raises(ww.ArgumentError, match="rows"):
            kernel(np.zeros(2, dtype), out, grid=1, block=1)


def test_none_is_a_null_pointer_and_nothing_else(device):
    kernel = ww.Kernel("__global__ void k(const float *bias, int *out, int n) { *out = !bias; }")
    out = np.zeros(1, "i4")
    kernel(None, out, 1, block=1)
    assert out[0] == 1
    with pytest.raises(ww.ArgumentError, match="int n, but was given a null pointer"):
        kernel(None, out, None)
    with pytest.raises(ww.ArgumentError, match="`bias` is a bare or null pointer"):
        kernel.check(None, out, 1)
    with pytest.raises(ww.ArgumentError, match=r"`y`.*None"):
        ww.map("x + y", x=out, y=None)


def test_an_address_fills_a_pointer_field(device):
    kernel = ww.Kernel("struct View { float *at; }; __global__ void k(View v) { v.at[1] = 7; }")
    array = ww.zeros(4, "f4")
    kernel(structure(ctypes.c_void_p)(array[2:].address), grid=1, block=1)
    assert list(array) == [0, 0, 0, 7]
    with pytest.raises(ww.Error):
        array.resize(1 << 20)


@pytest.mark.parametrize(
    ("dtype", "values"),
    [("i1", [300, 1, 2]), ("u8", [-1, 1, 2]), ("i4", [np.nan] * 3), ("f4", [1e300] * 3),
     ("f4", [1, [2], 3]), ("f4", [1j] * 3)],
)  # fmt: skip
def test_a_list_that_the_dtype_cannot_hold_is_refused(device, dtype, values):
    with pytest.raises(ww.ArgumentError, match="`value` cannot become"):
        ww.zeros(3, dtype)[:] = values
    with pytest.raises(ww.ArgumentError, match="`data` cannot become"):
        ww.asarray(values, dtype)
