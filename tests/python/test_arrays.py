"""Array code: what laziness must not change, and NumPy's functions."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import warpwatch as ww
import warpwatch.numpy as cp

from mock_libraries import build_driver, run_python

pytestmark = pytest.mark.usefixtures("device")

CUBE = np.random.default_rng(1).integers(-9, 9, (3, 4, 5)).astype("f4")


def orbits(xp, steps, after_step=lambda: None):
    r = xp.asarray(np.linspace(2.5, 4, 1001, dtype="f4"))
    x, total = xp.full_like(r, 0.3), xp.zeros_like(r)
    for _ in range(steps):
        total += xp.log(xp.abs(r - 2 * r * x) + 0.001)
        x = r * x * (1.0 - x)
        after_step()
    return np.asarray(x), np.asarray(total.sum()), np.asarray(total)


def test_no_result_depends_on_where_the_graph_was_cut():
    fused, stepwise = orbits(cp, 100), orbits(cp, 100, ww.synchronize)
    assert [each.tobytes() for each in fused] == [each.tobytes() for each in stepwise]
    x, _, total = orbits(np, 100)
    assert fused[0].tobytes() == x.tobytes()
    np.testing.assert_allclose(fused[2], total, rtol=1e-5, atol=1e-4)


def test_a_pickle_holds_the_elements_and_only_public_names():
    pairs = np.array([(1, 2.5)], "i4,f8")
    cube = cp.asarray(CUBE)
    for array, expected in (
        (cube.T + 1, CUBE.T + 1),
        (cube.sum(), CUBE.sum()),
        (ww.asarray(pairs), pairs),
    ):
        stored = pickle.dumps(array)
        loaded = pickle.loads(stored)
        assert (type(loaded), loaded.device) == (ww.Array, array.device)
        np.testing.assert_array_equal(np.asarray(loaded), expected, strict=True)
        assert b"warpwatch._" not in stored


def test_a_later_change_leaves_an_earlier_expression_alone():
    kernel = ww.Kernel("__global__ void clear(float *x) { x[threadIdx.x] = 0; }")
    changes = [
        lambda a: a[1:].fill(0),
        lambda a: kernel(a, grid=1, block=4),
        lambda a: ww.map("a = 0", a=a),
        lambda a: a.__imul__(0),
        lambda a: a.resize(1),
    ]
    for change in changes:
        a = cp.ones(4, "f4")
        earlier = a + 1
        change(a)
        assert earlier.tolist() == [2] * 4 != (a + 1).tolist()


def test_memory_that_another_library_can_reach_is_read_at_once():
    host = np.ones(4, "f4")
    of_borrowed = ww.from_dlpack(host) + 1
    own = cp.ones(4, "f4", device="cpu")
    before_export = own + 1
    exported = np.from_dlpack(own)
    after_export = own + 1
    host[:] = exported[:] = 0
    assert of_borrowed.tolist() == before_export.tolist() == after_export.tolist() == [2] * 4
    own += 5
    assert exported.tolist() == [5] * 4 == np.from_dlpack(own[::-1]).tolist()


def test_an_array_is_assigned_a_host_array_in_the_same_memory():
    host = np.arange(1 << 22, dtype="f4")
    expected = host[:-1].copy()
    ww.from_dlpack(host)[1:] = host[:-1]
    assert np.array_equal(host[1:], expected)


ENDLESS = """
import pathlib, resource, sys, warpwatch as ww, warpwatch.numpy as cp
def measure():
    ww.synchronize()
    files = sum(1 for _ in pathlib.Path(sys.argv[1]).rglob("*"))
    return files, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
def loop(steps, scale):
    x = cp.ones(8, "f4")
    for step in range(steps):
        x = x * scale + step
    del x
loop(2000, 0.5)
files, kilobytes = measure()
loop(400000, 0.25)
assert files > 0 and measure()[0] == files and measure()[1] < kilobytes + 10000
total = cp.zeros(1 << 24, "f4")
for _ in range(40):
    total = total + cp.ones(1 << 24, "f4")
assert total[-1] == 40 and measure()[1] < kilobytes + 1000000
x = cp.ones(1 << 24, "f4")
for _ in range(40):
    change = x * 0.5
    total, x = total + change, x + change
    del change
    x.evaluate()
assert measure()[1] < kilobytes + 1000000
"""


def run_with_empty_cache(script, device):
    cache = Path("cache").resolve()
    environment = {"WARPWATCH_CACHE_DIR": str(cache), "WARPWATCH_DEVICE": str(device)}
    environment["PYTHONPATH"] = str(Path(ww.__file__).parents[1])
    subprocess.run([sys.executable, "-c", script, cache], env=os.environ | environment, check=True)


def test_an_endless_loop_has_bounded_memory_and_compiles_nothing_new(device):
    run_with_empty_cache(ENDLESS, device)


BRANCHING = """
import pathlib, random, sys, numpy as np, warpwatch.numpy as cp
def walk(xp):
    choices, x, files = random.Random(1), xp.asarray([1.0, 2.0]), []
    for _ in range(2):
        for _ in range(2500):
            x = x + 7 if choices.random() < 0.5 else x * 0.999
        files.append(len(list(pathlib.Path(sys.argv[1]).rglob("*"))))
    assert files[0] == files[1] > 0
    return x.tolist()
assert walk(cp) == walk(np)
"""


def test_a_loop_that_never_repeats_stops_compiling(device):
    run_with_empty_cache(BRANCHING, device)


ITERATIONS = """
import warpwatch.numpy as cp
a = b = x = cp.empty(64, "f4")
for _ in range(12):
    is_near = a * a + b * b < 4
    a, b = cp.where(is_near, a * a - b * b + x, a), cp.where(is_near, 2 * a * b + x, b)
orbit = cp.empty(64, "i8")
for _ in range(40):
    orbit = cp.where(orbit % 2 == 0, orbit // 2, 3 * orbit + 1)
print(a.evaluate().device, orbit.evaluate().device)
"""


def test_graphs_with_very_many_paths_or_long_functions_compile_for_a_gpu(nvrtc):
    driver = build_driver(Path("driver").resolve())
    assert run_python(ITERATIONS, [driver.parent]) == "cuda:0 cuda:0"


def test_more_arrays_than_a_kernel_takes_are_added_up():
    assert sum(cp.full(3, number, "i4") for number in range(130)).tolist() == [130 * 129 // 2] * 3


@pytest.mark.parametrize(
    "code",
    [
        "a.sum(), a.sum(1), (a * a).sum((0, 2), keepdims=True), a[:0].sum(0)",
        "a.max(0), a.argmin(-1), a.mean(1), (a > 0).any(2), np.sum(a, axis=0)",
        "a.cumsum(), a.cumsum(1), xp.sort(a, None), a.argsort(1, kind='stable')",
        "xp.unique(a, True, True, True)",
        "a[a > 0], a[a[:, :, 0] > 0], a[[2, 0], :, [-1, 1]], a[:, [[1], [3]], [0, 2]]",
        "a[1, :, [0]], a[a[:, 0, 0].argmax()], xp.take(a, [True, False], 1)",
        "a.T.reshape(5, 12), a[:, ::2].reshape(3, 2, 5, 1), xp.concatenate([a, a[:1]])",
        "a.__setitem__(([0, 0], [1, 1]), a[2, :2]) or a, a.__setitem__(a < 0, -a[a < 0]) or a",
    ],
)
def test_a_function_gives_what_numpy_does(code):
    ours = eval(code, {"a": cp.asarray(CUBE), "xp": cp, "np": np})
    theirs = eval(code, {"a": CUBE.copy(), "xp": np, "np": np})
    for found, expected in zip(ours, theirs, strict=True):
        assert isinstance(found, ww.Array)
        np.testing.assert_array_equal(found.numpy(), expected, strict=True)


def test_a_result_that_is_a_scalar_in_numpy_is_never_changed_by_an_operator():
    def run(xp):
        whole = xp.asarray([1, 2])
        time, times = whole.max(), []
        for _ in range(3):
            times.append(time)
            time += 0.5
        time **= 2
        counter = alias = xp.zeros(())
        counter += 1
        return [float(each) for each in (*times, time, alias)]

    assert run(cp) == run(np) == [2, 2.5, 3, 12.25, 1]
    assert [0] * cp.asarray([1, 2]).max() == [0, 0]


@pytest.mark.parametrize("code", ["a.sum()", "a[:0].sum()", "cp.random.rand()", "cp.sinc(a.sum())"])
def test_nothing_that_is_made_from_a_scalar_changes_it(code):
    scalar = eval(code, {"a": cp.ones(2), "cp": cp})
    before = float(scalar)
    for alias in (scalar, cp.asarray(scalar), cp.atleast_1d(scalar), scalar.reshape(1)):
        alias += 1
        assert alias.item() == before + 1
    assert float(scalar) == before


def test_a_struct_takes_its_fields_from_arrays():
    point, dtype = ww.arange(3.0), np.dtype([("place", "f8", 3), ("sum", "f8")])
    structs = ww.asarray([(point, 0), (point, 0)], dtype)
    structs[1] = (-point, point.sum())
    assert structs.numpy().view("f8").tolist() == [0, 1, 2, 0, 0, -1, -2, 3]


def test_lists_of_arrays_stay_on_the_device(monkeypatch):
    def refuse(*_arguments, **_options):
        pytest.fail("an array was copied to the host")

    monkeypatch.setattr(ww.Array, "__array__", refuse)
    a, rows, places = cp.asarray([1.0, 2.0]), cp.zeros((2, 2)), cp.asarray([0, 1])
    rows[...] = [a, -a]
    results = [rows, cp.negative([-a, a]), cp.array([[1, 2], [-a.min(), -a.max()]])]
    assert [each.tolist() for each in results] == [[[1, 2], [-1, -2]]] * 3
    assert a[[places, 1 - places]].tolist() == [[1, 2], [2, 1]]


def test_an_array_prints_as_numpy_s_does():
    for host in (CUBE, np.arange(5000), np.arange(3.0 * 7 * 900).reshape(3, 7, 900), np.array(2.5)):
        assert str(cp.asarray(host)) == str(host)


def test_a_view_beyond_a_resized_array_is_refused_at_its_line():
    whole = cp.zeros(10)
    end = whole[8:]
    whole.resize(3)
    with pytest.raises(ww.ArgumentError, match="resized"):
        end + 1


def test_a_result_with_no_dimensions_serves_as_a_number():
    two, rows = cp.asarray(2), cp.zeros((3, 2), "f4")
    assert cp.zeros(two).shape == cp.arange(two).shape == (2,) and round(two) == 2
    assert rows.reshape(two, -1).shape == (2, 3) and len(cp.split(rows, two, 1)) == 2
    rows[two][:] = 1
    cp.take(rows, two, 0)[:] = 5
    assert rows.tolist() == [[0, 0], [0, 0], [1, 1]]


def test_the_power_of_a_half_is_the_square_root():
    roots = (cp.asarray(np.float32([-0.0, -np.inf])) ** 0.5).numpy()
    assert np.signbit(roots[0]) and np.isnan(roots[1])


def test_complex_numbers_and_structs_take_values_that_fit_them():
    numbers, structs = ww.zeros(2, complex), ww.zeros(2, "i4,f4")
    numbers[:] = ww.arange(2)
    structs[0] = (1, 2.0)
    structs[:] = structs[0, ...]
    assert numbers.astype(complex).tolist() == [0, 1] and structs.tolist() == [(1, 2)] * 2
    with pytest.raises(TypeError, match="cannot hold"):
        structs[:] = np.zeros(2)


def test_keys_are_sorted_with_their_values():
    keys, values = ww.sort_by_key("k", "v", k=np.int32([2, 1, 2, 1]), v=np.float32([5, 6, 7, 8]))
    assert (keys.tolist(), values.tolist()) == ([1, 1, 2, 2], [6, 8, 5, 7])
    keys, values = ww.sort_by_key("k", "v", descending=True, k=keys, v=values)
    assert (keys.tolist(), values.tolist()) == ([2, 2, 1, 1], [5, 7, 6, 8])
    with pytest.raises(ww.ArgumentError, match="`reverse` is an operand, not an option"):
        ww.sort_by_key("k", "v", reverse=True, k=keys, v=values)


@pytest.mark.parametrize(
    ("code", "error", "reason"),
    [
        ("a + a.T", ValueError, r"\(3, 4, 5\) and \(5, 4, 3\)"),
        ("a[0].__iadd__(a)", ValueError, "broadcast"),
        ("a.sum(0, out=a)", ValueError, r"the shape \(4, 5\), not \(3, 4, 5\)"),
        ("np.add(a, 1, dtype='i4')", TypeError, "same_kind"),
        ("np.add(a, 300, dtype='i1', casting='unsafe')", OverflowError, "300"),
        ("a & a", TypeError, "bitwise_and"),
        ("a.astype('i4').__iadd__(0.5)", TypeError, "float64, which cannot be stored in int32"),
        ("a.astype('i1') + 300", OverflowError, "300"),
        ("a.astype('i4') ** -1", ValueError, "negative"),
        ("a[[3]]", IndexError, "outside an axis of length 3"),
        ("a[:0].max()", ValueError, "no elements"),
        ("xp.broadcast_to(a, (2, 3, 4, 5)).fill(1)", ValueError, "read-only"),
        ("ww.map('x', x=a.T)", ValueError, "`x` is not contiguous.*strided view"),
        ("a @ a", NotImplementedError, "from_dlpack"),
        ("np.linalg.norm(a)", NotImplementedError, "from_dlpack"),
        ("xp.fft", NotImplementedError, "from_dlpack"),
        ("a * 1j", NotImplementedError, "from_dlpack"),
        ("np.cov(a)", NotImplementedError, "numpy.asarray"),
        ("np.zeros(a.shape).__iadd__(a)", TypeError, "copied to the host"),
    ],
)
def test_a_mistake_is_raised_at_its_line(code, error, reason):
    with pytest.raises(error, match=reason):
        eval(code, {"a": cp.asarray(CUBE), "xp": cp, "np": np, "ww": ww})


def test_numpy_s_comparisons_take_arrays():
    a = cp.asarray(CUBE)
    assert np.allclose(a, CUBE) and np.array_equal(CUBE, a) and not np.array_equal(a, -CUBE)


def test_a_benchmark_computes_an_expression_that_its_function_drops():
    def drop():
        a + 1

    a = cp.ones(1 << 24, "f4", device="cpu")
    # Its 128 MiB cannot pass through any host's memory in less.
    assert ww.benchmark(drop, samples=3).wall_ns > 100_000
