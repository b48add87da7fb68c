"""Sharing memory with other libraries, and the order of their streams."""

import gc
import weakref

import numpy as np
import pytest
import warpwatch as ww

from support import ADD, INDEX

# About 50 ms, so that work on a stream that does not wait for it overtakes it.
SLOW_SET = f"""
extern "C" __global__ void slow_set(float *x, float value)
{{
    {INDEX}
    for (long long start = clock64(); clock64() - start < 100000000;) {{}}
    x[i] = value;
}}
"""
COUNT = 256


class Offers:
    """Only DLPack, of an array."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OffersLegacy(Offers):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


class OffersInterface:
    def __init__(self, array):
        self.array = array

    @property
    def __cuda_array_interface__(self):
        return self.array.__cuda_array_interface__


@pytest.fixture(scope="module")
def add(device):
    return ww.Kernel(ADD)


@pytest.mark.parametrize("offers", [Offers, OffersLegacy])
@pytest.mark.parametrize("place", [np.array, ww.asarray])
def test_a_kernel_writes_through_dlpack(add, offers, place):
    x = place(np.arange(9, dtype="f4"))
    add(offers(x[1:5]), offers(x[1:5]), offers(x[5:]), 4)
    assert np.asarray(x).tolist() == [0, 1, 2, 3, 4, 2, 4, 6, 8]


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("offers", [Offers, OffersLegacy])
def test_a_round_trip_copies_nothing(dtype, offers):
    host = np.ones((3, 2), dtype)
    back = np.from_dlpack(offers(ww.from_dlpack(offers(host))[1:]))
    assert (back.ctypes.data, back.shape, back.dtype) == (host[1:].ctypes.data, (2, 2), host.dtype)


def test_shared_memory_lives_as_long_as_its_last_user():
    host = np.arange(4.0)
    alive = weakref.ref(host)
    view = ww.from_dlpack(host)[2:]
    unused_capsule, back = view.__dlpack__(), np.from_dlpack(view)
    del host, view
    assert alive() is not None and back.tolist() == [2, 3]
    del unused_capsule, back
    assert alive() is None


def test_read_only_memory_stays_so():
    array = ww.from_dlpack(np.frombuffer(bytes(16), "f4"))
    add = ww.Kernel(ADD, device="cpu")
    add(array, array, np.ones(4, "f4"), 4)
    assert not np.from_dlpack(array).flags.writeable
    for write in [lambda: add(array, array, array[:], 4), lambda: array.fill(1)]:
        with pytest.raises(ww.ArgumentError, match="read-only"):
            write()
    with pytest.raises(BufferError):
        array.__dlpack__()


def test_a_copy_goes_to_the_host_on_request(device):
    array = ww.asarray([1.0, 2.0])
    np.from_dlpack(array, device="cpu", copy=True)[0] = 5
    assert np.from_dlpack(array, device="cpu").tolist() == [1, 2]


def test_an_exported_array_does_not_move(device):
    array = ww.asarray([1.0])
    array.__dlpack__()
    with pytest.raises(ww.ArgumentError, match="another library"):
        array.resize(10**6)


def test_a_transposed_tensor_is_named(add):
    x = np.zeros((2, 2), "f4")
    with pytest.raises(ww.ArgumentError, match="`b` is not contiguous"):
        add(x, Offers(x.T), x, 4)


VIEWS = [lambda x: x.T, lambda x: x[1::2, 1:4], lambda x: x[:, 2], lambda x: x[::-1, ::-2]]


@pytest.mark.parametrize("view_of", VIEWS)
def test_a_strided_tensor_is_shared_as_a_view(view_of):
    x = np.arange(20.0).reshape(4, 5)
    expected = x.copy()
    view = ww.from_dlpack(Offers(view_of(x)))
    doubled = view * 2
    view += 100
    view_of(expected)[...] += 100
    np.testing.assert_array_equal(x, expected)
    np.testing.assert_array_equal(np.asarray(doubled), 2 * (view_of(expected) - 100))
    assert np.shares_memory(np.from_dlpack(view), x)


def test_two_imports_of_one_tensor_overlap_as_in_numpy():
    x = np.arange(9.0).reshape(3, 3)
    expected = x.T.copy()
    ww.from_dlpack(x)[...] = ww.from_dlpack(x.T)
    np.testing.assert_array_equal(x, expected)


def test_a_tensor_whose_elements_share_a_place_is_read_only():
    repeated = np.lib.stride_tricks.as_strided(np.arange(3.0), (2, 3), (0, 8))
    view = ww.from_dlpack(repeated)
    assert view.tolist() == repeated.tolist()
    with pytest.raises(ww.ArgumentError, match="read-only"):
        view += 1


def test_a_cpu_tensor_is_a_host_array(add):
    torch = pytest.importorskip("torch")
    x = torch.ones(4)
    add(x, x, x, 4)
    assert x.tolist() == [2] * 4
    with pytest.raises(ww.ArgumentError, match=r"`a`.*detach"):
        add(torch.ones(4, requires_grad=True), x, x, 4)


class CuPy:
    def __init__(self):
        self.module = pytest.importorskip("cupy")
        self.stream = self.module.cuda.Stream(non_blocking=True)
        self.on_side_stream = lambda: self.stream
        self.zeros = lambda: self.module.zeros(COUNT, "f4")
        self.from_interface = self.module.asarray
        self.slow_set = self.module.RawKernel(SLOW_SET, "slow_set")

    def stall(self):
        self.slow_set((1,), (1,), (self.zeros(), np.float32(0)))


class Torch:
    def __init__(self):
        self.module = pytest.importorskip("torch")
        self.stream = self.module.cuda.Stream()
        self.on_side_stream = lambda: self.module.cuda.stream(self.stream)
        self.zeros = lambda: self.module.zeros(COUNT, device="cuda")
        self.from_interface = lambda array: self.module.as_tensor(array, device="cuda")

    def stall(self):
        self.module.cuda._sleep(100_000_000)


@pytest.fixture(params=[CuPy, Torch])
def library(gpu, request):
    return request.param()


@pytest.fixture(scope="module")
def slow_set(gpu):
    return ww.Kernel(SLOW_SET, device="cuda")


# A first run compiles, loads and allocates, which waits and so would hide a wrong order.
ROUNDS = [1.0, 2.0, 3.0]


@pytest.mark.parametrize("offers", [lambda array: array, ww.asarray])
def test_our_work_follows_a_side_stream(library, offers):
    with library.on_side_stream():
        x = library.zeros()
        offered = offers(x)
        for value in ROUNDS:
            library.stall()
            x += 1
            assert ww.reduce("x", x=offered) == value * COUNT


@pytest.mark.parametrize("offers", [lambda array: array, ww.asarray])
def test_a_side_stream_follows_our_work(library, slow_set, offers):
    with library.on_side_stream():
        x = library.zeros()
        offered = offers(x)
        for value in ROUNDS:
            slow_set(offered, value)
            assert float(x.sum()) == value * COUNT


def test_the_stream_of_an_array_interface_is_followed_both_ways(slow_set):
    library = CuPy()
    with library.on_side_stream():
        x = library.zeros()
        for value in ROUNDS:
            slow_set(OffersInterface(x), value)
            library.stall()
            x += 1
            assert ww.reduce("x", x=OffersInterface(x), device="cuda") == (value + 1) * COUNT


@pytest.mark.parametrize("protocol", ["dlpack", "interface"])
def test_a_consumers_stream_follows_ours(library, slow_set, protocol):
    take = library.module.from_dlpack if protocol == "dlpack" else library.from_interface
    arrays = [ww.zeros(COUNT, "f4", device="cuda") for _ in ROUNDS]
    with library.on_side_stream():
        for array, value in zip(arrays, ROUNDS, strict=True):
            slow_set(array, value)
            taken = take(array if protocol == "dlpack" else OffersInterface(array))
            assert float(taken.sum()) == value * COUNT
            library.stall()
            taken += 1
            assert array[0] == value + 1


def test_exported_memory_is_not_reused_under_its_consumer(library):
    for value in ROUNDS:
        with library.on_side_stream():
            taken = library.module.from_dlpack(ww.full(COUNT, value, "f4", device="cuda"))
            library.stall()
            total = taken.sum()
            del taken
        ww.full(COUNT, -1, "f4", device="cuda")
        ww.synchronize("cuda")
        assert float(total) == value * COUNT


def test_a_foreign_array_lives_until_the_kernel_ends(slow_set):
    x = CuPy().zeros()
    alive = weakref.ref(x)
    slow_set(x, 1)
    del x
    gc.collect()
    assert alive() is not None
    ww.synchronize("cuda")
    assert alive() is None


@pytest.mark.parametrize("offers", [Offers, OffersInterface])
@pytest.mark.parametrize("view_of", VIEWS[:3])
def test_a_strided_foreign_array_is_shared_as_a_view(library, offers, view_of):
    expected = np.arange(20.0).reshape(4, 5)
    x = library.module.from_dlpack(ww.asarray(expected, device="cuda"))
    view = ww.asarray(offers(view_of(x)), device="cuda")
    view += 100
    view_of(expected)[...] += 100
    assert (x.tolist(), view.tolist()) == (expected.tolist(), view_of(expected).tolist())


def test_wrong_foreign_arrays_are_named(library, slow_set):
    with pytest.raises(ww.ArgumentError, match="`x` is not contiguous"):
        slow_set(library.zeros()[::2], 1)
    with pytest.raises(ww.ArgumentError, match="`x` is on cuda:0"):
        ww.map("x", x=library.zeros(), device="cpu")


def test_jax_arrays_are_inputs(slow_set, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("needs JAX with CUDA")
    x = jax.numpy.ones(COUNT, "float32")
    assert float(jax.numpy.from_dlpack(ww.map("x + x", x=x)).sum()) == 2 * COUNT
    with pytest.raises(ww.ArgumentError, match="`x` is read-only"):
        slow_set(x, 1)
