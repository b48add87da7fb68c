"""A kernel's time(), check(), tune() and explain()."""

import json
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import warpwatch as ww

SAXPY = """
__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}"""
SPIN = "__global__ void spin(volatile int *x) { while (*x == WAIT) {} }"
QUICKLY = {"samples": 2, "cache": "warm"}


@pytest.fixture
def call(device):
    return ww.Kernel(SAXPY), 1000, 2, np.arange(1000, dtype="f4"), np.ones(1000, "f4")


def test_time_works_on_copies_of_the_calls_arguments(call, device, capfd):
    saxpy, n, a, x, y = call
    result = saxpy.time(n, a, x, y, block=64, expect={"y": 2.0 * np.arange(n) + 1}, **QUICKLY)
    assert (result.passed, result.verdict) == (True, "match")
    assert result.median_ns == pytest.approx(np.median(result.samples_ns))
    assert result.data["launch"]["grid"] == [16, 1, 1]
    assert result.data["device"]["kind"] == device.kind
    assert (y == 1).all()
    assert str(result) == repr(result)
    assert "x = from memory, float32[1000]" in str(result)
    assert capfd.readouterr() == ("", "")

    wrong = saxpy.time(n, a, x, y, expect={"y": x}, **QUICKLY)
    assert (bool(wrong), wrong.verdict) == (False, "mismatch")
    assert saxpy.time(n, a, x, y, check=False, **QUICKLY).verdict == "unchecked"


def test_an_array_given_twice_stays_one_and_overlaps_are_refused(call):
    saxpy, n, a, x, _ = call
    assert saxpy.time(n, a, x, x, expect={"x": 3 * x}, **QUICKLY).verdict == "match"
    with pytest.raises(ww.UnsupportedError, match="`x` and `y` overlap"):
        saxpy.time(n - 1, a, x[1:], x[:-1])


@pytest.mark.parametrize("dtype", ["f4", "i4"])
@pytest.mark.parametrize(
    ("statement", "verdict"),
    [("x[i] = 3;", "match"), ("x[i] += 3;", "mismatch"), ("if (i) x[i] = 0;", "mismatch")],
)
def test_an_output_that_is_read_or_left_unwritten_shows(device, dtype, statement, verdict):
    kernel = ww.Kernel(
        f"__global__ void k(T *x) {{ int i = threadIdx.x; {statement} }}",
        defines={"T": {"f4": "float", "i4": "int"}[dtype]},
    )
    x = np.zeros(256, dtype)
    expected = x + 3 if "3" in statement else x
    result = kernel.time(ww.Out(x), expect={"x": expected}, **QUICKLY)
    assert result.verdict == verdict
    assert "x = poison" in str(result)
    assert not x.any()


def test_an_output_that_is_also_an_input_keeps_its_values(device):
    kernel = ww.Kernel("__global__ void k(float *y, const float *x) { y[0] = x[0] + 1; }")
    x = np.ones(1, "f4")
    assert kernel.time(ww.Out(x), x, block=1, expect={"y": [2]}, **QUICKLY).verdict == "match"
    with pytest.raises(ww.ArgumentError, match="`x` is marked as an output"):
        kernel.check(x, ww.Out(x.copy()))


def test_a_size_below_one_needs_a_grid(call):
    saxpy, _, a, x, y = call
    with pytest.raises(ww.ArgumentError, match="no threads"):
        saxpy.time(0, a, x, y)
    assert saxpy.time(-1, a, x, y, grid=1, expect={"y": y}, **QUICKLY).verdict == "match"


def test_scalars_and_structs_arrive_with_their_very_bits(device):
    kernel = ww.Kernel("""
        struct Step { char tag; double dt; };
        struct Body { short id; float2 at; };
        __global__ void look(Step step, unsigned long long big, float zero, const Body *bodies,
                             unsigned long long *seen) {
            seen[0] = __double_as_longlong(step.dt);
            seen[1] = big;
            seen[2] = __float_as_uint(zero);
            seen[3] = bodies[1].id * bodies[1].at.y + step.tag;
        }""")
    payload = 0x7FF8000000000123
    step = np.array((7, payload), np.dtype("i1,u8", align=True))[()]
    layout = {"names": ["id", "at"], "formats": ["i2", "2f4"], "offsets": [0, 8]}
    bodies = np.array([(1, (2, 3)), (4, (5, 6))], np.dtype(layout))
    expected = np.array([payload, 2**64 - 1, 2**31, 31], "u8")
    arguments = step.tobytes(), 2**64 - 1, -0.0, bodies.view("u1"), np.zeros(4, "u8")
    result = kernel.time(*arguments, grid=1, block=1, expect={"seen": expected}, **QUICKLY)
    assert result.verdict == "match", result


def test_check_finds_a_bug_and_a_notebook_shows_it_as_text(device):
    kernel = ww.Kernel(
        "template <int N> __global__ void shift(float *x) {\n x[threadIdx.x + N] = 1; }",
        name="shift<1>",
    )
    assert kernel.check(np.zeros(33, "f4"), grid=1, block=32).passed
    result = kernel.check(np.zeros(32, "f4"), grid=1, block=32)
    assert not result.passed
    assert [(each.rule, each.line) for each in result.findings] == [("out-of-bounds", 2)]
    assert "shift&lt;1&gt;" in result._repr_html_()
    assert result._repr_html_().count("<") == 2


def test_tune_searches_a_dict_and_rejects_what_is_wrong(device):
    source = SAXPY.replace("a * x[i]", "(MODE == 2 ? 0 : a) * x[i]")
    saxpy = ww.Kernel(source, defines={"MODE": 0})
    x = np.ones(500, "f4")
    space = {"MODE": range(1, 3), "block": [32, 64, 128]}
    result = saxpy.tune(500, 2, x, x.copy(), space=space, where="block < 128", **QUICKLY)
    statuses = {tuple(each["config"].values()): each["status"] for each in result.trials}
    assert statuses == {(1, 32): "ok", (1, 64): "ok", (2, 32): "mismatch", (2, 64): "mismatch"}
    assert result.best["MODE"] == 1
    assert result.median_ns > 0
    assert "warpwatch run" not in str(result)


def test_tune_takes_a_template_and_a_shape_by_expression(device):
    kernel = ww.Kernel(
        "template <int B> __global__ void mark(int *x, int n) {"
        " x[blockIdx.x * B + threadIdx.x] = n; }",
        name="mark<32>",
    )
    options = {"name": "mark<B>", "block": "B", "grid": "n/B", "expect": {"x": [128] * 128}}
    result = kernel.tune(np.zeros(128, "i4"), 128, space={"B": "32..64"}, **options, **QUICKLY)
    assert [each["status"] for each in result.trials] == ["ok", "ok"]


def test_explain_finds_blocks_of_one_thread(device):
    n = 1 << 18
    arrays = np.ones(n, "f4"), np.ones(n, "f4")
    result = ww.Kernel(SAXPY).explain(n, 2, *arrays, grid=n, block=1, patch="fixes.diff")
    assert "tiny-block" in [each.rule for each in result.findings]
    if device.kind == "cuda":
        assert result.identical.fixes
        assert result.identical.speedup > 1
        assert "--block" in Path("fixes.diff").read_text()
        assert "patch --binary" not in str(result)
    else:
        assert (result.median_ns, result.fastest.speedup) == (None, None)


def test_a_file_keeps_its_name_and_the_call_replaces_its_recipe(call):
    Path("saxpy.cu").write_text("// warpwatch: --grid 1 --block 2 --expect y=zeros" + SAXPY)
    result = ww.Kernel.from_file("saxpy.cu").time(*call[1:], **QUICKLY)
    assert result.passed
    assert result.data["file"].endswith("saxpy.cu")
    assert result.data["launch"]["grid"] == [4, 1, 1]


SET = '#include "value.h"\n__global__ void set(int *x) { *x = VALUE; }'


@pytest.mark.parametrize("edited", ["set.cu", "value.h", "more/inner.h", "inner.h"])
def test_a_file_that_changed_after_compiling_is_refused(device, edited):
    Path("more").mkdir()
    Path("set.cu").write_text(SET)
    Path("value.h").write_text('#include "inner.h"\n')
    Path("more/inner.h").write_text("#define VALUE 1\n")
    kernel, x = ww.Kernel.from_file("set.cu", include="more"), np.zeros(1, "i4")
    Path("set.cu").write_text(SET)
    assert kernel.check(x, block=1)
    with open(edited, "a") as file:
        file.write("\n#define VALUE 2\n")
    for method in (kernel.time, kernel.check, kernel.tune, kernel.explain):
        with pytest.raises(ww.FileError, match=f"{edited} has changed since set"):
            method(x, block=1)


def test_a_string_keeps_the_folder_of_its_headers(device, monkeypatch):
    Path("other").mkdir()
    Path("value.h").write_text("#define VALUE 1\n")
    Path("other/value.h").write_text("#define VALUE 2\n")
    kernel, x = ww.Kernel(SET), np.zeros(1, "i4")
    monkeypatch.chdir("other")
    assert kernel.check(x, block=1)
    assert kernel.time(x, block=1, expect={"x": [1]}, **QUICKLY).verdict == "match"


def test_compile_options_mean_the_same_to_a_call_and_a_job(device, monkeypatch):
    Path("more").mkdir()
    Path("more/value.h").write_text("#ifndef VALUE\n#define VALUE 1\n#endif\n")
    kernel, x = ww.Kernel(SET, compile_options=["-Imore", "-DVALUE=2"]), np.zeros(1, "i4")
    monkeypatch.chdir("more")
    assert kernel.time(x, block=1, expect={"x": [2]}, **QUICKLY).verdict == "match"
    kernel(x, block=1)
    assert x[0] == 2


def test_mistakes_are_named(call):
    saxpy, n, a, x, y = call
    with pytest.raises(ww.ArgumentError, match="float64") as of_call:
        saxpy(n, a, x.astype("f8"), y)
    with pytest.raises(ww.ArgumentError) as of_job:
        saxpy.time(n, a, x.astype("f8"), y)
    assert str(of_job.value) == str(of_call.value)
    with pytest.raises(TypeError, match="'budget'"):
        saxpy.time(n, a, x, y, budget=1)
    with pytest.raises(ww.ArgumentError, match="cold or warm"):
        saxpy.time(n, a, x, y, cache="hot")
    with pytest.raises(ww.ArgumentError, match="its length is 3"):
        saxpy.time(n, a, x, y, expect={"y": [1, 2, 3]})
    with pytest.raises(ww.ArgumentError, match=r"block\.x"):
        saxpy.tune(n, a, x, y, space={"block": [(8, 8)]})


def test_a_fault_or_an_endless_kernel_does_the_caller_no_harm(call):
    with pytest.raises(ww.TimeLimitError, match="timed out"):
        ww.Kernel(SPIN, defines={"WAIT": 0}).time(np.zeros(1, "i4"), block=1, timeout=0.2)
    with pytest.raises(ww.FaultError):
        ww.Kernel("__global__ void stop(int *x) { __trap(); }").time(np.zeros(1, "i4"))
    saxpy, n, a, x, y = call
    saxpy(n, a, x, y)
    assert (y == 2 * x + 1).all()


def test_threads_run_jobs_at_once(call):
    saxpy, n, _, x, y = call

    def verdict(a):
        return saxpy.time(n, a, x, y, expect={"y": a * x + 1}, **QUICKLY).verdict

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(verdict, range(3))) == ["match"] * 3


def test_an_interrupt_ends_a_search_and_is_not_stored_as_a_trial(device):
    spin = ww.Kernel(SPIN, defines={"WAIT": 1})
    has_ended = threading.Event()

    # Only another thread can send it, and only if the search has let go of the GIL.
    def interrupt_once_searching():
        while not any(Path("kept").glob("**/*.json")) and not has_ended.wait(0.05):
            pass
        if not has_ended.wait(1.5):
            os.kill(os.getpid(), signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_once_searching).start()
    started = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            spin.tune(np.zeros(1, "i4"), block=1, space={"WAIT": [0]}, timeout=90, results="kept")
    finally:
        has_ended.set()
        signal.signal(signal.SIGINT, earlier)
    assert time.monotonic() - started < 60
    stored = [json.loads(path.read_text()) for path in Path("kept").glob("**/*.json")]
    assert stored
    assert not any("status" in each for each in stored)
