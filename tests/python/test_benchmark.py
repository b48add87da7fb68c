"""ww.benchmark: on the host, on a mock driver and CUPTI, and on a GPU with each framework."""

import functools
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
import threading
import time

import pytest
import warpwatch as ww

from profiling import MOCKS, PROGRAMS
from support import ROOT

MILLISECOND = 1_000_000


def last_json_of(*words, env=None):
    done = subprocess.run(
        [sys.executable, *words],
        capture_output=True,
        text=True,
        timeout=120,
        env={**os.environ, **(env or {})},
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def notes(result):
    return "\n".join(result["notes"])


def test_the_first_call_is_kept_apart_and_no_gpu_time_is_invented():
    pauses = iter([0.2])
    result = ww.benchmark(lambda: time.sleep(next(pauses, 0.002)), samples=9)
    assert result.first_call_ns >= 200 * MILLISECOND
    assert 2 * MILLISECOND <= result.wall_ns < 100 * MILLISECOND
    assert (result.samples, result.kernel_ns, result.copy_ns) == (9, None, None)
    assert any(note.startswith("kernel and copy times are unknown") for note in result.notes)


def test_it_prints_in_a_terminal_and_a_notebook():
    result = ww.benchmark(lambda: None, samples=6)
    lines = [line.split() for line in str(result).splitlines()]
    assert [line[0] for line in lines[:5]] == ["first", "wall", "kernel", "copy", "note:"]
    assert lines[2] == ["kernel", "time", "unknown"]
    assert "median of 6 calls" in repr(result)
    assert "median of 6 calls" in result._repr_html_()


def test_max_time_ends_the_sampling():
    assert ww.benchmark(lambda: time.sleep(0.01), samples=1000, max_time=0.05).samples <= 6


@pytest.mark.parametrize("good_calls", [0, 1, 5])
def test_an_exception_propagates_and_ends_the_calls(good_calls):
    calls = []

    def work():
        calls.append(None)
        if len(calls) > good_calls:
            raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        ww.benchmark(work, samples=20)
    assert len(calls) == good_calls + 1


def test_ctrl_c_stops_a_function_that_runs_no_python(request):
    # A shell's background job starts with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        ww.benchmark(functools.partial(sum, range(100_000)), samples=100_000, max_time=20)
    assert time.monotonic() - start < 10


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (3, {}, "takes a function, not int"),
        *[(int, {"samples": bad}, "`samples`") for bad in (0, -1, 1.5, True, "3")],
        *[(int, {"samples": bad}, "at most 1000000") for bad in (1_000_001, 2**70)],
        *[(int, {"max_time": bad}, "`max_time`") for bad in (0, float("nan"), float("inf"), "1")],
    ],
)
def test_bad_arguments_are_refused_by_name(function, options, message):
    with pytest.raises(ww.ArgumentError, match=message):
        ww.benchmark(function, **options)


MOCK_PRELUDE = f"""
import ctypes, dataclasses, itertools, json, threading, time
import warpwatch as ww
cupti = ctypes.CDLL({str(MOCKS / "libcupti.so.13")!r})
def load_driver():
    global driver
    driver = ctypes.CDLL({str(MOCKS / "libcuda.so.1")!r})
    driver.mock_create_context.restype = ctypes.c_void_p
def create(index):
    "The first two are the primary contexts of two GPUs."
    load_driver()
    return ctypes.c_void_p(driver.mock_create_context(index))
def queue(context, what="kernel", start=1000, end=4000, device=0):
    driver.mock_occupy(context, 2_000_000)
    cupti.mock_queue(what.encode(), context, device, start, end)
extra = None
"""
MOCK_ENDING = """
result = dataclasses.asdict(ww.benchmark(work, samples=5))
assert not cupti.mock_is_subscribed()
print(json.dumps({**result, "held": driver.mock_held_count(), "extra": extra}))
"""


def on_mock(body, **env):
    return last_json_of("-c", MOCK_PRELUDE + textwrap.dedent(body) + MOCK_ENDING, env=env)


@pytest.mark.usefixtures("mocks")
class TestOnMock:
    def test_kernels_and_copies_are_apart_and_wall_time_is_sampled_unattached(self):
        result = on_mock("""
            context, extra = create(0), []
            def work():
                extra.append(cupti.mock_is_subscribed())
                queue(context, "copy", 100, 600)
                queue(context, "memset", 700, 800)
                queue(context, "kernel", 1000, 4000)
                queue(context, "kernel", 9000, 10000)
        """)
        assert (result["kernel_ns"], result["copy_ns"], result["held"]) == (4000, 600, 0)
        assert min(result["first_call_ns"], result["wall_ns"]) >= 8 * MILLISECOND
        assert result["extra"] == sorted(result["extra"])
        assert result["extra"].count(0) >= 1 + 5
        assert "2 kernels a call" in result["_text"]
        assert "overlap" not in notes(result)

    def test_overlap_counts_once_and_is_told(self):
        result = on_mock("""
            context = create(0)
            def work():
                for start, end in (3000, 6000), (1000, 5000), (2000, 3000):
                    queue(context, "kernel", start, end)
        """)
        assert (result["kernel_ns"], result["copy_ns"]) == (5000, 0)
        assert "kernels overlap" in notes(result)
        assert "add up to 8" in notes(result)

    def test_a_driver_that_the_first_call_loads_is_waited_for(self):
        result = on_mock("""
            contexts = []
            def work():
                if not contexts:
                    contexts.append(create(0))
                    driver.mock_occupy(contexts[0], 100_000_000)
                queue(contexts[0])
        """)
        assert result["first_call_ns"] >= 100 * MILLISECOND
        assert result["kernel_ns"] == 3000

    def test_earlier_work_is_not_the_first_call_s(self):
        result = on_mock("""
            context = create(0)
            driver.mock_occupy(context, 300_000_000)
            work = lambda: queue(context)
        """)
        assert 2 * MILLISECOND <= result["first_call_ns"] < 200 * MILLISECOND

    def test_an_own_context_and_a_second_gpu_are_waited_for_and_left_as_they_were(self):
        result = on_mock("""
            own, second = create(2), create(1)
            driver.cuCtxPushCurrent_v2(own)
            def work():
                queue(own)
                queue(second, device=1, end=5000)
                driver.mock_occupy(second, 5_000_000)
        """)
        assert result["wall_ns"] >= 7 * MILLISECOND
        assert (result["kernel_ns"], result["held"]) == (4000, 1)
        assert "several GPUs" in notes(result)

    @pytest.mark.parametrize("other", ["None", "create(0)"])
    def test_a_context_that_is_never_left_current_is_found(self, other):
        result = on_mock(f"hidden, other = create(2), {other}\nwork = lambda: queue(hidden)")
        assert result["wall_ns"] >= 2 * MILLISECOND
        assert (result["first_call_ns"], result["kernel_ns"]) == (None, 3000)
        assert "was not waited for" in notes(result)

    def test_a_context_that_each_call_destroys_is_not_touched(self):
        result = on_mock("""
            def work():
                context = create(2)
                queue(context)
                cupti.mock_end_context(context)
                driver.mock_destroy_context(context)
        """)
        assert result["kernel_ns"] == 3000

    def test_calls_that_differ_are_told(self):
        result = on_mock("""
            context, turns = create(0), itertools.count()
            work = lambda: [queue(context, "copy") for _ in range(next(turns) % 2)]
        """)
        assert "the calls differ in their copies" in notes(result)
        assert "0 to 1 copy" in result["_text"]

    @pytest.mark.parametrize(
        ("spoiler", "env", "reason"),
        [
            ("cupti.mock_drop(3)", {}, "dropped"),
            ("queue(context, start=0, end=0)", {}, "gave them no time"),
            ("cupti.mock_take_over()", {}, "left no record"),
            ("None", {"MOCK_SUBSCRIBE_RESULT": "39"}, "another profiler is using CUPTI"),
            ("None", {"CUDA_INJECTION64_PATH": "other.so"}, "another profiler is attached"),
        ],
    )
    def test_what_is_not_measured_is_none_with_a_reason(self, spoiler, env, reason):
        result = on_mock(f"context = create(0)\nwork = lambda: ({spoiler}, queue(context))", **env)
        assert (result["kernel_ns"], result["copy_ns"]) == (None, None)
        assert result["wall_ns"] >= 2 * MILLISECOND
        assert reason in notes(result)

    def test_a_fault_is_raised_and_an_exception_gives_cupti_back(self):
        result = on_mock("""
            context, extra = create(0), []
            work = lambda: queue(context)
            raises_when_traced = lambda: 1 / (1 - cupti.mock_is_subscribed())
            for spoiler in raises_when_traced, lambda: driver.mock_fault(context):
                try:
                    ww.benchmark(spoiler)
                except (ZeroDivisionError, ww.Error) as error:
                    extra.append(str(error))
            create(0)
        """)
        assert "division by zero" in result["extra"][0]
        assert "illegal address" in result["extra"][1]
        assert (result["kernel_ns"], result["held"]) == (3000, 0)

    def test_other_threads_run_during_the_wait(self):
        result = on_mock("""
            context, ticks, marks, extra = create(0), [], [], []
            def tick():
                while True:
                    ticks.append(time.monotonic())
                    time.sleep(0.005)
            def work():
                marks.append(time.monotonic())
                if len(marks) == 1:
                    driver.mock_occupy(context, 300_000_000)
                if len(marks) == 2:
                    extra.extend(at for at in ticks if 0.05 < at - marks[0] < 0.25)
            threading.Thread(target=tick, daemon=True).start()
        """)
        assert result["extra"]
        assert "used no GPU" in notes(result)


@functools.cache
def on_gpu(name):
    module = {"two_streams": "cupy", "popped_pycuda": "pycuda"}.get(name, name)
    if not importlib.util.find_spec(module):
        pytest.skip(f"needs {module}")
    program = ROOT / "tests" / "measure" / "benchmarked.py"
    return last_json_of(program, name)


@pytest.mark.alone
@pytest.mark.usefixtures("gpu")
class TestOnGpu:
    @pytest.mark.parametrize(
        "name", ["warpwatch", "cupy", "two_streams", "pycuda", "popped_pycuda", "taichi", "torch"]
    )
    def test_a_kernel_of_known_time_and_a_copy_are_told_apart(self, name):
        results = on_gpu(name)
        spin, copy, both = results["spin"], results["copy"], results["both"]
        known_ns = results["spin_ns"]
        assert spin["kernel_ns"] == pytest.approx(known_ns, rel=0.1), results
        # Other tests take turns on the GPU, and the wall time includes waiting for them.
        assert 0.9 * known_ns < spin["wall_ns"] < 20 * known_ns, results
        # Taichi may copy a kernel's arguments. No link moves 16 MiB in under 10 µs.
        assert spin["copy_ns"] <= (10_000 if name == "taichi" else 0), results
        assert copy["copy_ns"] > 10_000, results
        assert both["copy_ns"] > 10_000, results
        assert both["kernel_ns"] == pytest.approx(known_ns + copy["kernel_ns"], rel=0.1), results
        assert ("kernels overlap" in notes(spin)) == (name == "two_streams"), results
        if name == "popped_pycuda":
            assert spin["first_call_ns"] is None
        else:
            assert spin["first_call_ns"] > 0.9 * known_ns, results

    def test_a_graph_s_loop_is_timed_whole_or_noted(self):
        if not shutil.which("nvcc"):
            pytest.skip("needs nvcc")
        flags = ["-arch=native", "-shared", "-Xcompiler", "-fPIC", "-o", "graphs.so"]
        subprocess.run(["nvcc", *flags, PROGRAMS / "graphs.cu"], check=True)
        script = """if True:
            import ctypes, json, warpwatch as ww
            graphs = ctypes.CDLL("./graphs.so")
            graphs.make_loop()
            result = ww.benchmark(graphs.launch, samples=5)
            print(json.dumps({"kernel_ns": result.kernel_ns, "notes": result.notes}))"""
        result = last_json_of("-c", script)
        ten_turns_at_4_ghz_ns = 500_000
        assert result["kernel_ns"] > ten_turns_at_4_ghz_ns or "one turn alone" in notes(result)

    def test_torch_s_profiler_keeps_its_records(self):
        results = on_gpu("torch")
        assert results["profiled"]["kernel_ns"] is None, results
        assert "another profiler" in notes(results["profiled"])
        assert results["profiled"]["wall_ns"] > 0.9 * results["spin_ns"]
        assert results["profiled_kernels"] > 7
