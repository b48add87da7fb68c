"""A call's host arrays: overruns raise and harm nothing, and an output starts from poison."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import warpwatch as ww

from mock_libraries import build_driver, run_python
from support import INDEX

# Each thread works on the element that is `shift` from its own.
SHIFTED = f"""
template <class T> __global__ void shifted(const T *x, T *y, int threads, long shift, int how)
{{
    {INDEX}
    if (i >= threads) return;
    if (how == 0) y[i + shift] = T(7);
    if (how == 1) y[i + shift] += T(1);
    if (how == 2) y[i + shift] *= T(2);
    if (how == 3) y[i + shift] = x[i + shift];
    if (how == 4) y[i] = x[i + shift];
}}
"""
SET, ADD, SCALE, COPY, READ = range(5)
TYPES = {"f4": "float", "f8": "double", "u1": "unsigned char"}


@pytest.fixture(scope="module")
def shifted(device):
    return ww.Kernel(SHIFTED, "shifted<float>")


@pytest.fixture(scope="module")
def on_cpu():
    return ww.Kernel(SHIFTED, "shifted<float>", device="cpu")


def call(kernel, x, y, threads, shift=0, how=SET):
    kernel(x, y, threads, shift, how, grid=-(-threads // 256), block=256)


@pytest.mark.parametrize("dtype", TYPES)
def test_an_overrun_raises_and_spares_the_neighbours(device, dtype):
    kernel = ww.Kernel(SHIFTED, f"shifted<{TYPES[dtype]}>")
    for length in (0, 1, 1000, 1001, 1024, 70_001):
        x = np.ones(length + 64, dtype)[1 : length + 1]
        whole = np.zeros(length + 64, dtype)
        y = whole[32:][:length]
        for how in (SET, ADD, SCALE):
            for threads, shift, index in [(length + 1, 0, length), (1, -1, -1)]:
                words = re.escape(f"y[{index}], but the array has {length} element")
                with pytest.raises(ww.FaultError, match=words):
                    call(kernel, x, y, threads, shift, how)
                assert not whole.any()
        if length:
            call(kernel, x, y, length)
            assert (y == 7).all() and whole.sum() == 7 * length


def test_an_overrun_raises_in_a_kernel_that_has_proved_brief(shifted):
    x, y = np.ones((2, 9), "f4")
    for _ in range(20):
        call(shifted, x, y, 9)
    with pytest.raises(ww.FaultError, match=r"wrote y\[9\]"):
        call(shifted, x, y, 10)


def test_copying_one_overhang_to_another_shows(on_cpu):
    with pytest.raises(ww.FaultError, match=r"wrote y\[9\]"):
        call(on_cpu, np.ones(9, "f4"), np.ones(9, "f4"), 10, how=COPY)


@pytest.mark.parametrize("shift", [5000, -5000, 10**7, -(10**7)])
def test_a_far_access_raises_on_the_cpu(on_cpu, shift):
    x, y = np.zeros((2, 1000), "f4")
    for how, name in [(SET, "y"), (READ, "x")]:
        with pytest.raises(ww.FaultError, match=re.escape(f"accessed {name}[{shift}]")):
            call(on_cpu, x, y, 1, shift, how)


def test_a_null_pointer_raises_on_the_cpu(on_cpu):
    with pytest.raises(ww.FaultError, match="outside its arrays"):
        call(on_cpu, None, np.zeros(4, "f4"), 1, how=READ)


def test_threads_that_wait_for_a_faulted_one_are_stopped():
    source = """
    __global__ void k(int *lock, float *y, int at)
    {
        __syncthreads();
        if (threadIdx.x > 0) return;
        while (atomicCAS(lock, 0, 1)) {}
        for (volatile int turn = 0; turn < 3000000; turn++) {}
        y[at] += 1;
        atomicExch(lock, 0);
    }"""
    kernel = ww.Kernel(source, device="cpu")
    lock, y = np.zeros(1, "i4"), np.zeros(8, "f4")
    with pytest.raises(ww.FaultError, match=r"y\[8\]"):
        kernel(lock, y, 8, grid=4, block=64)
    kernel(lock, y, 7, grid=4, block=64)
    assert y.tolist() == [0] * 7 + [4]


def test_one_threads_fault_does_not_fail_anothers_call(on_cpu):
    def fails(shift):
        x, y = np.zeros((2, 4096), "f4")
        try:
            call(on_cpu, x, y, 4096, shift)
        except ww.FaultError:
            return True
        assert (y == 7).all()
        return False

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(fails, [0, 3000] * 50)) == [False, True] * 50


@pytest.mark.parametrize("reports", ["", "1"])
def test_the_programs_own_crash_is_still_one(reports):
    script = f"""
import ctypes, numpy as np, warpwatch as ww
kernel = ww.Kernel({SHIFTED!r}, "shifted<float>", device="cpu")
try:
    kernel(*np.zeros((2, 8), "f4"), 1, 9999, 0)
except ww.FaultError:
    print("raised", flush=True)
ctypes.string_at(8)
"""
    variables = os.environ | {"PYTHONFAULTHANDLER": reports}
    done = subprocess.run(
        [sys.executable, "-c", script], env=variables, capture_output=True, text=True
    )
    assert (done.stdout, done.returncode) == ("raised\n", -signal.SIGSEGV)
    assert done.stderr.count("Segmentation fault") == bool(reports)


@pytest.mark.parametrize("length", [10, 100_000])
def test_an_output_does_not_start_from_its_old_values(shifted, length):
    x = np.ones(length, "f4")
    for _ in range(4):
        y = np.zeros(length, "f4")
        call(shifted, x, y, length)
        call(shifted, x, ww.Out(y), length // 2)
        assert (y[: length // 2] == 7).all() and np.isnan(y[length // 2 :]).all()
        y[:] = 0
        call(shifted, x, ww.Out(y), length, how=ADD)
        assert np.isnan(y).all()


def test_an_integer_output_starts_from_no_likely_answer(device):
    y = np.full(4, -1, "i4")
    ww.Kernel("__global__ void k(int *y) { y[0] = 3; }")(ww.Out(y), grid=1, block=1)
    assert y[0] == 3 and (y[1:] < -(10**9)).all()


def test_an_input_that_overlaps_an_output_keeps_its_values(shifted):
    y = np.arange(9, dtype="f4")
    call(shifted, y[4:], ww.Out(y), 4, how=READ)
    assert y.tolist() == [4, 5, 6, 7, 4, 5, 6, 7, 8]


def test_a_map_that_leaves_out_elements_of_an_output_shows_it(device):
    x, y = np.array([1, -1], "f4"), np.zeros(2, "f4")
    ww.map("if (x > 0) y = x;", x=x, y=ww.Out(y))
    assert y[0] == 1 and np.isnan(y[1])


def test_memory_that_is_also_given_as_a_cpu_array_stays_one():
    source = "__global__ void k(int *a, int *b) { a[0] = 1; b[1] = b[0] + 1; }"
    x = np.zeros(2, "i4")
    ww.Kernel(source, device="cpu")(x, ww.from_dlpack(x), grid=1, block=1)
    assert x.tolist() == [1, 2]


def test_a_gpus_copies_are_guarded_too(nvrtc, tmp_path):
    script = """
    aim = ctypes.CDLL("libcuda.so.1").mock_aim
    kernel = ww.Kernel("__global__ void k(unsigned char *y) {}", device="cuda")
    for length in (100, 100_000):
        rows = np.zeros((3, length), "u1")
        for turn in range(20):
            aim(ctypes.c_long(0), ctypes.c_long(length - 1))
            kernel(ww.Out(rows[1]))
            assert rows[1].tolist() == [7] * (length - 1) + [0xA5]
            for index in (-1, length):
                aim(ctypes.c_long(index), ctypes.c_long(1))
                try:
                    kernel(rows[1])
                except ww.FaultError as error:
                    print(str(error).partition(",")[0])
        assert not rows[::2].any()
    """
    shown = run_python(script, [build_driver(tmp_path).parent]).splitlines()
    wrote = "k() wrote y[{}]".format
    assert shown == [wrote(-1), wrote(100)] * 20 + [wrote(-1), wrote(100_000)] * 20
