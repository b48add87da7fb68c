"""Arrays, maps and reductions against NumPy."""

import os

import numpy as np
import pytest
import warpwatch as ww
from hypothesis import example, given, settings
from hypothesis import strategies as st

INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
FLOATS = ["f2", "f4", "f8"]
EDGES = [0, 1, 255, 256, 257, 1023, 1024, 1025]

quick = settings(max_examples=20, derandomize=True, deadline=None, database=None)
lengths = st.sampled_from(EDGES) | st.integers(0, 40_000)
offsets = st.integers(0, 17)
seeds = st.integers(0, 2**32)


def at_the_edges(test):
    for length in EDGES:
        test = example(length=length, offset=length % 3, seed=length)(test)
    return quick(given(length=lengths, offset=offsets, seed=seeds)(test))


def draw(dtype, length, seed):
    generator = np.random.default_rng(seed)
    if dtype in FLOATS:
        return generator.uniform(-100, 100, length).astype(dtype)
    if dtype == "?":
        return generator.random(length) < 0.5
    return generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, length, dtype, True)


def shifted(values, offset):
    """The values on the device, `offset` elements past an aligned address."""
    return ww.asarray(np.concatenate([np.zeros(offset, values.dtype), values]))[offset:]


def assert_same(got, wanted):
    np.testing.assert_array_equal(np.asarray(got), wanted, strict=True)


@pytest.mark.parametrize("dtype", ["?", *INTEGERS, *FLOATS])
@at_the_edges
def test_a_map_agrees_with_numpy(device, dtype, length, offset, seed):
    a, b = draw(dtype, length, seed), draw(dtype, length, seed + 1)
    whole = ww.asarray(np.ones(length + offset + 1, dtype))
    ww.map("c = a < b ? b : a", a=shifted(a, offset), b=b, c=whole[offset:-1])
    assert_same(whole, np.r_[np.ones(offset, dtype), np.maximum(a, b), np.ones(1, dtype)])


@pytest.mark.parametrize("dtype", ["?", *INTEGERS, *FLOATS])
@at_the_edges
def test_a_sum_agrees_with_numpy(device, dtype, length, offset, seed):
    x = draw(dtype, length, seed)
    total = ww.reduce("x", x=shifted(x, offset))
    if dtype in FLOATS:
        assert total.dtype == np.promote_types(dtype, "f4")
        bound = 16 * np.finfo(total.dtype).eps * np.abs(x).sum(dtype="f8")
        assert abs(float(total) - x.sum(dtype="f8")) <= bound
    else:
        assert_same(total, x.sum())


@pytest.mark.parametrize(
    ("op", "dtype"), [("min", "u8"), ("max", "f4"), ("argmin", "f4"), ("argmax", "i1")]
)
@at_the_edges
def test_extremes_agree_with_numpy(device, op, dtype, length, offset, seed):
    x = draw(dtype, length, seed)
    if dtype == "f4" and seed % 2:
        x[length // 2 :: 7] = np.nan
    if length == 0:
        with pytest.raises(ValueError, match=r"no elements|empty"):
            ww.reduce("x", op, x=x)
    else:
        assert_same(ww.reduce("x", op, x=shifted(x, offset)), getattr(x, op)())


@at_the_edges
def test_the_users_operator_agrees_with_numpy(device, length, offset, seed):
    x = draw("i8", length, seed) | 0x5050
    got = ww.reduce("x", op="left & right", identity=-1, x=shifted(x, offset))
    assert_same(got, np.bitwise_and.reduce(x))


@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS])
@at_the_edges
def test_a_fill_changes_only_its_slice(device, dtype, length, offset, seed):
    wanted = draw(dtype, length + offset + 1, seed)
    array = ww.asarray(wanted)
    array[offset:-1] = wanted[offset:-1] = wanted[-1]
    assert_same(array.copy(), wanted)


@quick
@given(start=st.integers(-999, 999), stop=st.integers(-999, 999), step=st.integers(-9, 9))
def test_ranges_agree_with_numpy(device, start, stop, step):
    step = step or 1
    assert_same(ww.arange(start, stop, step), np.arange(start, stop, step))
    assert_same(ww.arange(start, stop, step / 4, "f4"), np.arange(start, stop, step / 4, "f4"))
    spaced = ww.linspace(start, stop, abs(start))
    np.testing.assert_allclose(spaced, np.linspace(start, stop, abs(start)), rtol=0, atol=1e-12)


@quick
@given(row=st.integers(-5, 4), ends=st.tuples(*[st.none() | st.integers(-9, 9)] * 2))
def test_indexing_agrees_with_numpy(device, row, ends):
    host = np.arange(70).reshape(5, 7, 2)
    array, part = ww.asarray(host), slice(*ends)
    for key in [row, part, (row, part), (row, row, 1), ...]:
        assert_same(array[key], host[key])
    array[row, part] = host[row, part] = -host[row, part]
    assert_same(array.reshape(-1, 10), host.reshape(-1, 10))


def test_random_values_follow_their_seed(device):
    values = ww.uniform(50_000, "f4", low=2, high=4, seed=1).numpy()
    assert 2 <= values.min() < 2.01 and 3.99 < values.max() < 4
    assert_same(ww.uniform(50_000, "f4", low=2, high=4, seed=1, device="cpu"), values)
    assert not np.array_equal(ww.uniform(9, "f4"), ww.uniform(9, "f4"))
    values = ww.normal((500, 100), mean=3, deviation=2, seed=1).numpy()
    assert abs(values.mean() - 3) < 0.05 and abs(values.std() - 2) < 0.05


def test_an_array_describes_itself(device):
    array = ww.full((2, 3), 7, "i4")
    assert (array.shape, array.ndim, array.size, array.nbytes, len(array)) == ((2, 3), 2, 6, 24, 2)
    assert repr(array[0]) == f"Array([7, 7, 7], shape=(3,), dtype=int32, device='{device}')"
    assert "[0, 1, 2, ..., 4997, 4998, 4999]" in repr(ww.arange(5000))
    assert ww.asarray(array) is array
    assert_same(ww.asarray(array, "f8"), np.full((2, 3), 7.0))
    assert_same(ww.asarray(np.eye(2, 3, 1, ">f4").T), np.eye(3, 2, -1, "f4"))
    assert_same(ww.full(2, 1j), np.full(2, 1j))


def test_resizing_keeps_the_first_rows(device):
    array = ww.asarray([[1, 2], [3, 4]])
    array[1] = [5, 6]
    assert array[1, 1] == 6
    array.resize(1)
    array.resize(5000)
    assert_same(array, np.r_[[[1, 2]], np.zeros((4999, 2), int)])
    view = array[:1]
    with pytest.raises(ww.ArgumentError, match="slices"):
        array.resize(10**6)
    del array
    assert_same(view, np.array([[1, 2]]))


@pytest.mark.parametrize(
    ("array", "scalar", "result"),
    [("f4", 0.1, "f4"), ("f4", np.float64(0.1), "f8"), ("i4", 0.1, "f8"), ("i4", 2**40, "i8")],
)
def test_scalars_take_their_types_as_in_numpy(device, array, scalar, result):
    x = np.arange(6, dtype=array).reshape(2, 3)
    assert_same(ww.map("x * s", x=x, s=scalar), x.astype(result) * scalar)


@pytest.mark.parametrize("scalar", [1e-8, 0.1, 1e5])
def test_a_python_float_is_not_rounded_to_16_bits(device, scalar):
    x = np.arange(6, dtype="f2")
    assert_same(ww.map("x * s", x=x, s=scalar), x.astype("f4") * scalar)


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("max(x, 0)", np.float32([0, 0, 2])),
        ("min(n, int64_t(1))", np.int64([-3, 0, 1])),
        ("isnan(x)", [False, True, False]),
        ("signbit(n) & isfinite(n) & !isinf(x)", np.int32([1, 0, 0])),
        ("[&] { int twice = 2 * n; return twice; }()", np.int32([-6, 0, 10])),
        ("return [&] { return n; }() + 1;", np.int32([-2, 1, 6])),
    ],
)
def test_code_means_the_same_on_every_device(device, code, wanted):
    assert_same(ww.map(code, x=np.float32([-1, np.nan, 2]), n=np.int32([-3, 0, 5])), wanted)


def test_a_lambdas_return_is_not_the_codes(device):
    x = np.arange(3.0)
    assert ww.map("auto twice = [](double v) { return 2 * v; }; x = twice(x);", x=x) is None
    assert_same(x, [0.0, 2.0, 4.0])


def test_the_users_macros_may_have_common_names(device):
    preamble = "#define T double\n#define count 3\n#define result 1"
    x = np.arange(3)
    assert_same(ww.map("T(x) * count + result", x=x, preamble=preamble), x * 3.0 + 1)
    assert ww.reduce("T(x) + count", "left * right", identity=1, x=x, preamble=preamble) == 60


def test_16_bit_values_are_reduced_as_float32(device):
    assert_same(ww.reduce("half(x)", x=np.ones(5001, "f2")), np.float32(5001))


def test_dividing_by_zero_on_the_cpu_raises_and_spoils_nothing():
    divisors = np.ones(200_000, "i4")
    divisors[-1] = 0
    for work in (ww.map, ww.reduce):
        with pytest.raises(ww.FaultError, match="divided an integer by zero"):
            work("6 / d", d=divisors, device="cpu")
    assert ww.reduce("7 % (d + 2)", d=divisors, device="cpu") == divisors.size


@pytest.mark.parametrize("dtype", ["i4", "i8"])
@pytest.mark.parametrize("code", ["a / d", "a % d"])
def test_dividing_the_least_integer_by_minus_one_on_the_cpu_raises(dtype, code):
    if "clang" in os.environ.get("WARPWATCH_CXX", ""):
        pytest.skip("clang's builds have no such guard")
    least = np.full(3, np.iinfo(dtype).min, dtype)
    with pytest.raises(ww.FaultError, match="least one by -1"):
        ww.map(code, a=least, d=np.full(3, -1, dtype), device="cpu")
    assert_same(ww.map("-a - 1", a=least, device="cpu"), ~least)


@pytest.mark.parametrize(
    "write",
    [
        "(a) = 2",
        "++(a)",
        "put((int *)&a)",
        "*(unsigned *)&a = 2",
        "(*(unsigned *)&a)++",
        "++*(unsigned *)&a",
        "((unsigned &)a) += 1",
        "++(unsigned &)a",
    ],
)
def test_a_write_through_brackets_or_a_cast_is_kept(device, write):
    a = np.ones(9, "i4")
    ww.map(f"{write}; return 0;", a=a, preamble="__device__ void put(int *x) { *x = 2; }")
    assert_same(a, np.full(9, 2, "i4"))


@pytest.mark.parametrize("read", ["*(int *)&a", "((int &)a) + 0", "((const int *)&a)[0]"])
def test_a_read_through_a_cast_leaves_an_input_an_input(device, read):
    a = np.ones(9, "f4")
    a.flags.writeable = False
    assert_same(ww.map(read, a=a), a.view("i4"))


@pytest.mark.parametrize(
    "code",
    [
        "float t = 0; if (a > 0) { t = a; } else { return 2.f; }",
        "if (a > 0) if (a > 3) return 1; else return 2;",
        "if (a > 3) return 1; else if (a > 0) {} else return 2;",
        "if (a > 3) return 1; else if (a > 0) return 2;",
        "if (a > 0) { if (a > 3) return 1; } else return 2;",
        "while (a > 0) if (a > 3) return 1; else return 2;",
        "do if (a > 3) return 1; else break; while (true);",
        "switch (int(a)) { case 3: return 1; }",
        "if (a > 0) goto end; return 1; end:;",
    ],
)
def test_a_path_with_no_return_is_refused(device, code):
    for work in (ww.map, ww.reduce):
        with pytest.raises(ww.ArgumentError, match="`return` on every path"):
            work(code, a=np.float32([-1.5, 2.5, 3, 4]))


@pytest.mark.parametrize(
    "code",
    [
        "if (a > 0) if (a > 3) return 2; else return 1; else return 0",
        "if (a > 3) { return 2; } else if (a > 0) return int{1}; else { { return 0; }; };",
        "int t = 0; do t++; while (t < 0); if (a > 0) goto end; t = 0; end: return t + (a > 3);",
        "#define TWICE for (int k = 0; k < 2; k++)\nint t = 0; TWICE { t += a > 3 * k; } return t;",
    ],
)
def test_branches_that_all_return_give_their_values(device, code):
    assert_same(ww.map(code, a=np.float32([-1.5, 2.5, 3, 4])), np.int32([0, 1, 1, 2]))


def test_returns_of_two_types_are_reported_once_with_a_hint(device):
    with pytest.raises(ww.CompileError, match="every `return` must give the same type") as caught:
        ww.map("if (a > 0) return a; return 0;", a=np.ones(4, "f4"))
    assert str(caught.value).count("<code>:1") == 1


@pytest.mark.parametrize(
    ("work", "name", "value", "advice"),
    [
        (ww.reduce, "axis", 0, "covers all elements"),
        (ww.reduce, "initial", 5, "combine it with the result"),
        (ww.reduce, "where", np.ones(4, "?"), r"where \? a : 0"),
        (ww.reduce, "out", np.ones(4), "gives its result back"),
        (ww.reduce, "keepdims", True, "leave it out"),
        (ww.map, "out", np.ones(4), "out = a"),
        (ww.map, "where", np.ones(4, "?"), r"if \(where\)"),
        (ww.map, "x", 2.0, "leave it out"),
    ],
)
def test_an_ignored_operand_is_refused(device, work, name, value, advice):
    code = f"make_double2(a, a).x /* {name} */"
    with pytest.raises(ww.ArgumentError, match=f"`{name}` .* never uses it\n.*{advice}"):
        work(code, a=np.ones(4), preamble=f"__device__ void f(int {name}) {{}}", **{name: value})


def test_an_operand_may_give_only_the_length_or_be_named_by_a_macro(device):
    a = np.arange(4)
    assert_same(ww.map("i", length=a), a)
    assert_same(ww.map("SCALED(a)", a=a, k=3, preamble="#define SCALED(x) (k * x)"), 3 * a)
    assert_same(ww.map("#define K(n) k##n\na * K(1)", a=a, k1=3), 3 * a)
    assert ww.reduce("where ? a : 0", a=a, where=a > 1) == 5


@pytest.mark.parametrize(
    "code",
    [
        "c += 1",
        "c++",
        "--(c)",
        "c <<= 1; c = 0",
        "c = c + 1",
        "c = i ? 1 : max(c, 2)",
        "int t = c; c = t",
        "if (c) c = 1",
        "int t = max(c, 2); c = t",
        "if (max(abs(1), c) > 2) c = 1; else c = 0",
    ],
)
def test_reading_an_array_that_is_only_an_output_is_refused(device, code):
    c = np.ones(4, "i4")
    with pytest.raises(ww.ArgumentError, match="`c` is marked as an output only"):
        ww.map(code, c=ww.Out(c))
    assert_same(c, np.ones(4, "i4"))


@pytest.mark.parametrize(
    "code",
    [
        "c = 1, c += 3",
        "c = sizeof(c)",
        "put(c); c += 2",
        "auto set = [](int &x) { x = 2; }; set(c); c += 2",
        "int &r = c; r = 3; c++",
        "*(unsigned *)&c = 4",
    ],
)
def test_an_output_may_be_read_once_it_is_written(device, code):
    c = np.ones(4, "i4")
    ww.map(code, c=ww.Out(c), preamble="__device__ void put(int &x) { x = 2; }")
    assert_same(c, np.full(4, 4, "i4"))


@pytest.mark.parametrize(
    ("dtype", "op", "identity", "reason"),
    [
        ("i4", "min(left, right)", 2**63 - 1, "9223372036854775807 does not fit int32"),
        ("i4", "min(left, right)", "INT64_MAX", "INT64_MAX does not fit int32"),
        ("i4", "min(left, right)", np.inf, "does not fit int32"),
        ("i4", "left + right", 0.5, "does not fit int32"),
        ("i1", "min(left, right)", 1000, "does not fit int8"),
        ("i8", "min(left, right)", 2**64 - 1, "does not fit int64"),
        ("i8", "min(left, right)", 2.0**63, "does not fit int64"),
        ("u4", "max(left, right)", -1, "does not fit uint32"),
        ("u8", "max(left, right)", -(2**63), "does not fit uint64"),
        ("f4", "min(left, right)", 1e300, "does not fit float32"),
        ("i4", "left + right", 100, "100 is not an identity"),
        ("f4", "left * right", 2, "2 is not an identity"),
        ("f4", "left * right", 0, "0 is not an identity"),
        ("i4", "min(left, right)", 0, "0 is not an identity"),
    ],
)
def test_a_wrong_identity_is_refused(device, dtype, op, identity, reason):
    for _ in range(2):
        with pytest.raises(ww.ArgumentError, match=reason):
            ww.reduce("a", op, identity=identity, a=np.array([5, 7, 3, 9], dtype))


@pytest.mark.parametrize(
    ("dtype", "op", "identity", "wanted"),
    [
        ("i4", "min(left, right)", 2**31 - 1, 3),
        ("i8", "max(left, right)", -(2**63), 9),
        ("u8", "min(left, right)", 2**64 - 1, 3),
        ("i4", "left * right", 1.0, 945),
        ("u1", "left & right", -1, 1),
        ("u8", "left & right", "~0", 1),
        ("?", "left && right", True, True),
        ("f4", "max(left, right)", -np.inf, 9),
        ("f4", "max(left, right)", 0, 9),
        ("f4", "min(left, right)", 2**63 - 1, 3),
        ("f4", "min(left, right)", "__int_as_float(0x7f800000)", 3),
        ("f8", "fmax(left, right)", np.nan, 9),
        ("f8", "fmod(left + right, 1.0)", 0, 0),
        ("f4", "left && right", 1, 1),
    ],
)
def test_a_sound_identity_is_taken(device, dtype, op, identity, wanted):
    got = ww.reduce("a", op, identity=identity, a=np.array([5, 7, 3, 9], dtype))
    assert_same(got, np.array(wanted, dtype))


def test_releasing_idle_memory_leaves_arrays_in_use_alone(device):
    kept = ww.map("a + 1", a=ww.arange(100_000))
    device.release_idle_memory()
    assert_same(ww.map("a - 1", a=kept), np.arange(100_000))


def test_a_body_has_loops_an_index_and_several_outputs(device):
    low, high = np.zeros(300, "i8"), np.zeros(300, "i8")
    body = "low = twice(i); for (int k = 0; k < op; k++) high += i;"
    preamble = "__device__ long long twice(long long x) { return 2 * x; }"
    assert ww.map(body, low=ww.Out(low), high=high, op=3, preamble=preamble) is None
    assert_same([low, high], np.outer([2, 3], np.arange(300)))


@pytest.mark.parametrize(
    ("call", "error", "reason"),
    [
        (lambda: ww.map("a + b", a=np.zeros((2, 3)), b=np.zeros((3, 2))), ValueError, "`b`.*shape"),
        (lambda: ww.map("a", a=np.zeros(2, "c8")), TypeError, "`a` holds complex64"),
        (lambda: ww.map("a = 1", a=np.frombuffer(bytes(8))), ValueError, "`a` is read-only"),
        (lambda: ww.map("a + typo", a=np.zeros(2)), ww.CompileError, "typo"),
        (lambda: ww.map("a\0 + 1", a=np.zeros(2)), ValueError, "zero byte"),
        (lambda: ww.map("a[i] + 1", a=np.zeros(2)), ValueError, "`a` is the current element"),
        (lambda: ww.map("atomicAdd(&a, 1);", a=np.zeros(2)), ValueError, "use a reduction"),
        (lambda: ww.uniform(4, "f2", low=0.10001, high=0.10002), ValueError, "has no value"),
        (lambda: ww.map("s", s=1), ValueError, "vector|array"),
        (lambda: ww.reduce("a", "mean", a=np.zeros(2)), ValueError, "argmax"),
        (lambda: ww.reduce("a", identity=1, a=np.zeros(2)), ValueError, "identity"),
        (lambda: ww.zeros(4)[4], IndexError, "outside"),
        (lambda: ww.zeros(4).reshape(3), ww.ArgumentError, "reshape"),
        (lambda: ww.zeros(2).__setitem__(..., np.ma.masked_all(2)), ValueError, "`value`.*mask"),
        (lambda: ww.from_dlpack(np.ma.masked_all(2)), ValueError, "`data` has a mask"),
        (lambda: ww.full(2, 10**30, "f8"), ValueError, r"float\(\)"),
        (lambda: ww.zeros(()).resize(2), ValueError, "no dimensions"),
        (lambda: ww.full(4, 256, "u1"), ValueError, "256"),
        (lambda: ww.empty(-1), ValueError, "negative"),
        (lambda: ww.empty(4, "U3"), TypeError, "dtype"),
        (lambda: ww.empty((2**40, 2**40)), MemoryError, "memory"),
        (lambda: ww.arange(0, 4, 0), ValueError, "never"),
        (lambda: ww.uniform(4, seed=-1), ValueError, "`seed`"),
    ],
)
def test_mistakes_are_named(device, call, error, reason):
    with pytest.raises(error, match=reason):
        call()
