"""What `check` finds in whole programs."""

import json
import re
from pathlib import Path

import pytest

from support import warpwatch

CASES = Path(__file__).parent / "cases.cu"
LINES = CASES.read_text().splitlines()

# The rule, and words of the message.
ERRORS = {
    "small_host_array": ("out-of-bounds", "reads 1024 bytes of a host array"),
    "small_new_array": ("out-of-bounds", "allocated with only 512"),
    "guarded_maximum": ("global-race", "use the value that the atomic function returns"),
    "wrong_free": ("device-pointer", "free it with cudaFree()"),
    "early_elapsed_time": ("failed-call", "cudaErrorNotReady"),
    "short_copy": ("uninitialised-global", "sets only 256 of its 1024 bytes"),
    "unwritten_through_a_copy": ("uninitialised-global", "reads d_twin[7], which nothing"),
    "repeated_overrun": ("out-of-bounds", "b[256], but b has 256 elements (10 times, and in a)"),
    "stored_pointer_overrun": ("out-of-bounds", "writes d_zeros[256]"),
    "host_array": ("host-pointer", "passes the host pointer numbers as fill's out"),
    "stored_host_pointer": ("host-pointer", "inside a struct or an array"),
    "device_array": ("device-pointer", "the host uses d_cells"),
    "freed_before_launch": ("use-after-free", "which has been freed"),
    "freed_twice": ("use-after-free", "cudaFree() is given d_zeros"),
    "large_block": ("failed-call", "2048 threads"),
    "wrong_direction": ("failed-call", "cudaMemcpyDeviceToHost"),
    "racing_streams": ("global-race", "in another stream"),
    "racing_copy": ("global-race", "in another stream"),
    "racing_threads": ("global-race", "in count, thread"),
    "early_result": ("missing-wait", "reads byte 1020 of h_pinned"),
    "early_managed": ("missing-wait", "fill, launched on line"),
    "reused_source": ("missing-wait", "writes byte 20 of h_pinned"),
    "unset_local": ("uninitialised-local", "depends on that value"),
    "asserted_early": ("missing-wait", "reads byte 12 of cells"),
    "address_of_pointer": ("out-of-bounds", "reads 1024 bytes at &h_cells"),
    "device_array_to_a_file": ("device-pointer", "the host uses d_many"),
    "bare_macro": ("failed-call", "the program never asks"),
    "wrapped_allocation": ("uninitialised-global", "reads from.data()[0]"),
}
WARNINGS = {
    "freed_after_reset": ("use-after-free", "cudaDeviceReset() has already freed"),
    "early_clock": ("timer-without-wait", "the clock is read before the launch"),
}
RIGHT = [
    "new_in_kernel",
    "grown_host_array",
    "leading_pointer",
    "padding",
    "host_compare_and_swap",
    "replaced_flag",
    "library_results",
    "stored_pointer",
    "handled_failures",
    "ordered_streams",
    "host_work_beside",
    "waited_clock",
    "unused_local",
    "whole_grid",
    "many_launches",
]


def check(case, *words, status=0):
    done = warpwatch("check", CASES, "--json", "-", *words, "--", case, status=status)
    result = json.loads(done.stdout)
    return result, [f for f in result["findings"] if f["severity"] != "advice"]


def marked(case, mark):
    lines = [i for i, line in enumerate(LINES, 1) if re.search(rf"\b{case}: {mark}\b", line)]
    return lines[0] if lines else None


@pytest.mark.parametrize("case", [*ERRORS, *WARNINGS])
def test_a_bug_is_one_finding_on_its_lines(case):
    rule, words = (ERRORS | WARNINGS)[case]
    _, findings = check(case, status=int(case in ERRORS))
    assert [(f["rule"], f["line"], f.get("other_line") or None) for f in findings] == [
        (rule, marked(case, "here"), marked(case, "other"))
    ]
    assert words in findings[0]["message"]
    assert findings[0]["severity"] == ("error" if case in ERRORS else "warning")


@pytest.mark.parametrize("case", RIGHT)
def test_a_right_program_has_no_finding(case):
    result, findings = check(case)
    assert findings == []
    assert result["coverage"]["blocks_checked"] == result["coverage"]["blocks"] > 0


def test_later_launches_run_unwatched_and_what_they_write_counts():
    result, findings = check("many_launches", "--max-time", "0.001")
    assert findings == []
    assert 1 < result["coverage"]["launches_checked"] < result["program"]["launches"] == 201


def test_main_may_be_in_a_header():
    Path("headers").mkdir()
    Path("headers/harness.h").write_text("int main() { return 7; }")
    Path("own.h").write_text('#pragma once\n#include "own.h"\n#include "harness.h"\n')
    Path("kernel.cu").write_text('#include "own.h"\n__global__ void idle() {}')
    result = json.loads(
        warpwatch("check", "kernel.cu", "-I", "headers", "--json", "-", "--", "x", status=1).stdout
    )
    assert result["program"]["exit_status"] == 7


def test_a_result_whose_end_is_unwritten_has_a_note():
    result, findings = check("small_grid")
    assert findings == []
    assert "nothing has written the last 24 of the 1024 bytes" in " ".join(result["notes"])


def test_a_helper_is_told_with_its_caller():
    _, findings = check("wrapped_allocation", status=1)
    assert f"(reached from line {marked('wrapped_allocation', 'caller')})" in findings[0]["message"]


def test_a_crash_outside_the_programs_code_has_its_line():
    result, _ = check("crash_in_a_copy", status=1)
    line = marked("crash_in_a_copy", "here")
    assert f"crashed in cudaMemcpy() at cases.cu:{line}," in " ".join(result["notes"])


def test_a_file_is_compiled_once_for_all_working_folders(monkeypatch):
    cache = Path("cache").absolute()
    monkeypatch.setenv("WARPWATCH_CACHE_DIR", str(cache))
    source = Path("idle.cu").absolute()
    source.write_text("__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }")
    warpwatch("check", source)
    entries = set(cache.rglob("*"))
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    warpwatch("check", source)
    assert set(cache.rglob("*")) == entries


def test_a_missing_wait_is_found_in_a_file_that_only_uses_the_memory():
    Path("fill.cu").write_text("""__global__ void fill(int *x) { *x = 1; }
int *start() { int *x; cudaMallocManaged(&x, 4); fill<<<1, 1>>>(x); return x; }""")
    Path("main.cpp").write_text("int *start();\nint main() { return *start(); }")
    done = warpwatch("check", "fill.cu", "main.cpp", "--json", "-", status=1)
    findings = json.loads(done.stdout)["findings"]
    assert [(f["rule"], f["file"], f["line"]) for f in findings] == [
        ("missing-wait", "main.cpp", 2)
    ]
