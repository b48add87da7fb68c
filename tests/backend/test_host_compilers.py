"""Old host compilers, the choice among several, and what follows the host."""

import os
import shutil
from pathlib import Path

import pytest

from support import ADD, result_of, warpwatch

# The lanes that leave the loop's body early must wait for the others, at a branch.
WARP_SUM = """#include <cuda_fp16.h>
__global__ void k(const float *x, float *total)
{
    __shared__ volatile float sums[64];
    int t = threadIdx.x;
    sums[t] = __half2float(__fadd_rd(x[t], 1e-9f));
    __syncthreads();
    for (int step = 32; t < 32 && step > 0; step /= 2) {
        float other = sums[t + step];
        if (t < step)
            sums[t] += other;
    }
    if (t == 0)
        *total = sums[0] + (unsigned)-x[0];
}
void ref(const float *x, float *total) { *total = 64 * rsqrtf(x[0]); }
"""
RACE = """__global__ void k(int *y)
{
    __shared__ int kept[64];
    kept[threadIdx.x] = 1;
    y[threadIdx.x] = kept[63 - threadIdx.x];
}
"""
ONE_BLOCK = ["--block", 64, "--grid", 1]


@pytest.fixture(params=["old", "clang++"])
def compiler(request):
    """The environment that chooses it. WARPWATCH_OLD_CXX names a g++ from 8 to 11."""
    name = os.environ.get("WARPWATCH_OLD_CXX", "g++-11") if request.param == "old" else "clang++"
    if not shutil.which(name):
        pytest.skip(f"needs {name}")
    return {"WARPWATCH_CXX": name}


def test_it_runs_a_warp_in_lock_step(cpu, compiler):
    words = ["x=ones@64", "total=zeros@1", *ONE_BLOCK, "--reference", "ref"]
    assert cpu.run(WARP_SUM, *words, env=compiler)["check"]["verdict"] == "match"


@pytest.mark.parametrize("command", ["run", "check"])
def test_it_finds_a_race(compiler, command):
    words = [command, "-", *ONE_BLOCK]
    result = result_of(*words, input=RACE, status=1, env=compiler)
    assert "shared-race" in {finding["rule"] for finding in result["findings"]}


def write_program(path, script):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{script}\n")
    Path(path).chmod(0o755)
    return str(Path(path).resolve())


def wrapper(path, options):
    """The real g++ with further options."""
    return write_program(path, f'PATH="{os.environ["PATH"]}" exec g++ {options} "$@"')


PASSES_FOR_7 = "-U__GNUC__ -D__GNUC__=7"


def test_one_that_is_too_old_is_refused_with_what_to_install(cpu):
    error = cpu.error(ADD, status=5, env={"WARPWATCH_CXX": wrapper("bin/old", PASSES_FOR_7)})
    assert "is g++ 7, which is too old" in error
    assert "install g++ 8 or later" in error


def test_a_newer_one_on_the_path_takes_its_place():
    wrapper("bin/g++", PASSES_FOR_7)
    newer = wrapper("bin/g++-12", "")
    environment = {"PATH": str(Path("bin").resolve()), "WARPWATCH_CXX": ""}
    assert newer in warpwatch("devices", env=environment).stdout


def test_a_repeated_run_does_not_start_the_compiler(cpu):
    logging = write_program("bin/logging", 'echo "$@" >> calls; exec g++ "$@"')
    cpu.run(ADD, "-n", 4, env={"WARPWATCH_CXX": logging})
    assert "-P" in Path("calls").read_text().split()
    Path("calls").unlink()
    cpu.run(ADD, "-n", 4, env={"WARPWATCH_CXX": logging})
    assert not Path("calls").exists()


def test_char_is_unsigned_where_the_hosts_is(cpu):
    source = "__global__ void k(const char *x, int *y) { y[0] = (char)(x[0] + 100); }"
    environment = {"WARPWATCH_CXX": wrapper("bin/unsigned", "-funsigned-char")}
    words = ["x=full:100@1", "y=zeros@1", "--block", 1, "--grid", 1, "--print", "y"]
    result = cpu.run(source, *words, env=environment)
    assert result["printed"][-1]["values"] == [200]
    assert result["arguments"][0]["type"] == "uint8"
