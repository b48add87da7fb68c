"""Threads, forks, the interpreter's exit and what a process does only once."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import warpwatch as ww

from support import ADD

PROLOGUE = f"""
import os, threading, numpy as np, warpwatch as ww
add = ww.Kernel({ADD!r})
x = np.ones(1 << 19, "f4")
"""


def run_script(device, script):
    environment = os.environ | {"WARPWATCH_DEVICE": str(device)}
    command = [sys.executable, "-W", "always::UserWarning", "-c", PROLOGUE + script]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done


def test_threads_share_kernels_and_arrays(device):
    add, ones = ww.Kernel(ADD), ww.full(3000, 1, "f4")

    def work(start):
        host = np.full(3000, start, "f4")
        for _ in range(50):
            add(host, ones, host, host.size)
            array = ww.asarray(host)
            add(array, ones[:], array, host.size)
        return ww.reduce("x", x=array)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(6))) == [3000 * (start + 51) for start in range(6)]


def test_python_runs_while_a_kernel_is_awaited(device):
    source = """__global__ void answer(volatile int *flags) {
        flags[0] = 1;
        for (long long turn = 0; !flags[1] && turn < LIMIT; turn++) {}
        flags[2] = flags[1];
    }"""
    answer = ww.Kernel(source, defines={"LIMIT": 10**10 if device.kind == "cpu" else 10**7})
    flags = ww.pinned(3, "i4")
    thread = threading.Thread(target=answer, args=[flags], kwargs={"grid": 1, "block": 1})
    thread.start()
    while thread.is_alive() and not flags[0]:
        time.sleep(0.001)
    flags[1] = 1
    thread.join()
    assert flags.tolist() == [1, 1, 1]


def test_calls_leak_no_references(device):
    add, host, array = ww.Kernel(ADD), np.ones(4, "f4"), ww.full(4, 1, "f4")
    before = sys.getrefcount(host), sys.getrefcount(array)
    add(ww.In(host), array[:], array, 4)
    ww.reduce("x", x=host)
    with pytest.raises(ww.ArgumentError):
        add(host, array, "wrong", 4)
    assert (sys.getrefcount(host), sys.getrefcount(array)) == before
    array.resize(1000)


def test_a_repeated_upload_warns_once(device):
    done = run_script(device, "for _ in range(20): add(x, x, ww.Out(np.empty_like(x)), 8)")
    assert done.stderr.count("RepeatedUploadWarning: `a` (2 MiB)") == 1


def test_a_forked_child_works_or_says_why_not(device):
    script = """
array = ww.asarray(x)
add(array, array, array, x.size)
if os.fork() == 0:
    try:
        add(array, array, array, x.size)
        print(array[-1])
    except ww.DeviceError as error:
        print(error)
else:
    print(os.wait()[1], array[-1])
"""
    child, parent = run_script(device, script).stdout.strip().rsplit("\n", 1)
    assert parent == "0 2.0"
    assert child == "4.0" if device.kind == "cpu" else "spawn" in child


def test_a_child_forked_during_another_threads_launch_can_use_the_cpu():
    script = """
import signal, time
wait = ww.Kernel('''__global__ void wait(volatile int *flags) {
    __syncthreads();
    for (flags[0] = 1; !flags[1];) {}
}''')
flags = ww.pinned(2, "i4")
ww.reduce("x", x=x)
threading.Thread(target=wait, args=[flags], kwargs={"grid": 1, "block": 2}).start()
while not flags[0]:
    time.sleep(0.001)
child = os.fork()
flags[1] = 1
if child == 0:
    signal.alarm(20)
    wait(flags, grid=4, block=2)
    os._exit(int(ww.reduce("x", x=ww.asarray(x)) != x.size))
print(os.waitpid(child, 0)[1])
"""
    assert run_script("cpu", script).stdout == "0\n"


def test_the_interpreter_exits_with_work_and_exports_left(device):
    script = """
array, pinned = ww.asarray(x), ww.pinned(8)
kept = array.__dlpack__(), ww.from_dlpack(array), np.from_dlpack(ww.asarray(x, device="cpu"))
def work():
    while True:
        add(array, array, array, x.size)
        started.set()
started = threading.Event()
threading.Thread(target=work, daemon=True).start()
started.wait()
"""
    assert run_script(device, script).stderr == ""
