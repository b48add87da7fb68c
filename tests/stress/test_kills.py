"""A search or a write that is ended from outside, at its most awkward moments."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import INDEX, PROGRAM, processes_in, result_of, wait_until

SOURCE = f"""#include <stdint.h>
#define STEP 1
__global__ void k(int *out, int n) {{ {INDEX}
    if (i < n) out[i] = i * STEP / STEP;
}}"""
SEARCH = ["n=64", "--try", "STEP=1..3:1", "--try", "block=8..64:8", "--results", "kept"]
ENDINGS = pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["INT", "KILL"])


def end_when(condition, ending, words, tmp_path):
    """Ends the command, and waits until all that it started has gone."""
    Path("scratch").mkdir(exist_ok=True)
    env = {**os.environ, "TMPDIR": "scratch", "WARPWATCH_CACHE_DIR": "cache"}
    with subprocess.Popen([PROGRAM, *map(str, words)], env=env) as command:
        while not condition():
            assert command.poll() is None
        command.send_signal(ending)
        assert command.wait(timeout=60) == -ending
    wait_until(lambda: processes_in(tmp_path) == [])
    wait_until(lambda: not os.listdir("scratch") and not list(Path().rglob(".warpwatch*")))


def stored_trials():
    return list(Path().glob("kept/*/[0-9a-f]*.json"))


def is_preprocessing():
    return any(name.startswith("warpwatch") for name in os.listdir("scratch"))


@ENDINGS
def test_a_search_that_is_ended_again_and_again_leaves_nothing_and_resumes_whole(
    bench, tmp_path, ending
):
    words = bench.words(SOURCE, SEARCH, "tune")
    moments = [
        is_preprocessing,
        lambda: Path("kept").exists() and is_preprocessing(),
        lambda: len(stored_trials()) >= 3,
        lambda: len(stored_trials()) >= 10,
    ]
    for moment in moments:
        end_when(moment, ending, words, tmp_path)
    starts = {json.loads(path.read_text())["started_s"] for path in stored_trials()}
    result = result_of(*words, env={"WARPWATCH_CACHE_DIR": "cache"})
    assert result["resumed"] == len(starts) >= 10
    assert starts <= {trial["started_s"] for trial in result["trials"]}
    assert [trial["status"] for trial in result["trials"]] == ["ok"] * 24


def test_a_kill_in_the_middle_of_a_save_keeps_the_old_file(cpu, tmp_path):
    Path("out.npy").write_text("old")
    words = ["n=1", "out=zeros@64Mi", "--grid", 1, "--bytes", 0, "--save", "out=out.npy"]
    words = cpu.words(SOURCE, words)
    end_when(lambda: list(Path().glob(".warpwatch*")), signal.SIGKILL, words, tmp_path)
    assert Path("out.npy").stat().st_size in (len("old"), 128 + 2**28)
