"""Faults, time-outs, interrupts and terminals."""

import contextlib
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import ADD, PROGRAM, processes_in, wait_until, warpwatch

ENDLESS = "__global__ void k(volatile int *flag) { while (*flag == 0) {} }"


def test_a_fault_exits_4_and_keeps_earlier_results(bench, tmp_path):
    Path("old.json").write_text("old")
    source = "__global__ void k(int *x) { x[1L << 40] = 1; }"
    words = ["x=0", "--json", "old.json", "--save", "x=x.npy"]
    assert "the kernel faulted" in bench.error(source, *words, status=4)
    assert Path("old.json").read_text() == "old"
    assert sorted(os.listdir()) == ["kernel.cu", "old.json"]
    assert processes_in(tmp_path) == []


def test_a_failed_assertion_is_quoted(bench):
    source = "#include <assert.h>\n__global__ void k(int *x) { assert(*x == 42); }"
    message = bench.error(source, "x=0", "--block", 1, status=4)
    assert "kernel.cu:2" in message
    assert "*x == 42" in message


def test_an_endless_kernel_times_out(bench, tmp_path):
    assert "timed out" in bench.error(ENDLESS, "flag=0", "--timeout", 0.3, status=4)
    assert processes_in(tmp_path) == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_nothing_behind(bench, tmp_path, ending):
    words = bench.words(ENDLESS, ["flag=0", "--timeout", "200", "--json", "out.json"])
    with subprocess.Popen([PROGRAM, *words]) as command:
        wait_until(lambda: any(b"--worker" in line for line in processes_in(tmp_path)))
        time.sleep(1.5)
        command.send_signal(ending)
        assert command.wait(timeout=20) == -ending
    if ending == signal.SIGINT:
        assert processes_in(tmp_path) == []
    wait_until(lambda: processes_in(tmp_path) == [])
    assert os.listdir() == ["kernel.cu"]


def test_too_little_memory_is_refused(bench):
    source = "__global__ void k(double *x) {}"
    assert "too little memory" in bench.error(source, "x=zeros@1Ti", "--grid", 1, status=3)


def test_cuda_never_falls_back_and_auto_does():
    Path("add.cu").write_text(ADD)
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    warpwatch("run", "add.cu", "--device", "cuda", status=5, env=hidden)
    assert (
        "the CPU stands in" in warpwatch("run", "add.cu", "n=4", "--samples", 1, env=hidden).stdout
    )


def test_the_cpu_needs_a_compiler(cpu):
    assert "no host C++ compiler" in cpu.error(ADD, status=5, env={"PATH": "/absent"})


def test_a_full_disk_is_an_error_that_loses_no_figure(cpu):
    done = warpwatch(*cpu.words(ADD, ["n=4", "--json", "/dev/full"]), status=2)
    assert "No space left" in done.stderr
    assert "median" in done.stdout


def on_terminal(words, **env):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    with subprocess.Popen([PROGRAM, *words], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown


def test_colour_and_progress_are_for_terminals_only(cpu):
    words = cpu.words(ADD, ["n=4"])
    shown = on_terminal(words)
    assert b"\x1b[1m" in shown
    assert b"compiling..." in shown
    assert b"\x1b" not in on_terminal(words, NO_COLOR="1")
    piped = warpwatch(*words)
    assert "\x1b" not in piped.stdout
    assert piped.stderr == ""


def test_help_and_unknown_commands():
    assert "--reference FUNCTION" in warpwatch("run", "--help").stdout
    assert "devices" in warpwatch(status=2).stderr
    assert "did you mean `run`" in warpwatch("rnu", status=2).stderr
    assert warpwatch("--version").stdout.startswith("warpwatch 0.")
