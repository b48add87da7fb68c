"""The wheel, in a clean environment outside the checkout. WARPWATCH_TEST_WHEEL turns this on:
`isolated` fetches what a user's pip would, and `offline` takes this interpreter's packages."""

import json
import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from support import EXAMPLES, ROOT

MODE = os.environ.get("WARPWATCH_TEST_WHEEL")
pytestmark = [
    pytest.mark.skipif(MODE not in ("isolated", "offline"), reason="needs WARPWATCH_TEST_WHEEL"),
    pytest.mark.xdist_group("wheel"),
]
OF_THE_CHECKOUT = ("PYTHONPATH", "VIRTUAL_ENV", "WARPWATCH_BUILD")

USE = """
import numpy as np, warpwatch as ww
double = ww.Kernel("__global__ void twice(float *x) { x[threadIdx.x] *= 2; }")
x = np.arange(4, dtype="f4")
double(x, block=4)
print(x.tolist(), double.time(x, block=4, expect={"x": 2 * x}, samples=2).verdict, ww.__file__)
"""
HALVES = """
#include <cooperative_groups.h>
#include <cuda_fp16.h>
__global__ void halve(__half *x) {
    x[cooperative_groups::this_thread_block().thread_rank()] *= __float2half(0.5f);
}"""


def output_of(*command, **variables):
    env = {name: value for name, value in os.environ.items() if name not in OF_THE_CHECKOUT}
    done = subprocess.run(command, capture_output=True, text=True, env={**env, **variables})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    options = ["--no-deps", "--wheel-dir", folder]
    if MODE == "offline":
        # What `make` has unpacked cannot be fetched again.
        options += ["--no-build-isolation", f"--config-settings=build-dir={folder}/build"]
        if (ROOT / "build" / "unpacked").exists():
            shutil.copytree(
                ROOT / "build" / "unpacked", folder / "build" / "unpacked", symlinks=True
            )
    output_of(sys.executable, "-m", "pip", "wheel", *options, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory, wheel):
    folder = tmp_path_factory.mktemp("environment").resolve() / "odd [name]"
    output_of(sys.executable, "-m", "venv", "--without-pip", folder)
    install = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python", "install"]
    if MODE == "offline":
        output_of(*install, "--no-index", "--no-deps", wheel)
        packages = next((folder / "lib").glob("python3*/site-packages"))
        (packages / "outer.pth").write_text("\n".join(site.getsitepackages()))
    else:
        output_of(*install, "--no-compile", f"{wheel}[cuda]")
    return folder


@pytest.fixture(scope="module")
def package(environment):
    return next((environment / "lib").glob("python3*/site-packages/warpwatch"))


def test_one_wheel_serves_later_pythons_and_holds_its_parts(wheel, package):
    assert "-cp311-abi3-" in wheel.name
    for part in ("py.typed", "_core.pyi", "lib/warpwatch/agent.so", "licenses/jansson.txt"):
        assert (package / part).stat()
    for binary in ("bin/warpwatch", "_core.abi3.so"):
        for line in output_of("ldd", package / binary).splitlines():
            if any(name in line.split()[0] for name in ("warpwatch", "jansson", "sqlite")):
                assert str(package) in line


def test_the_package_launches_and_times(environment, package):
    shown = output_of(environment / "bin" / "python", "-c", USE)
    assert shown.strip() == f"[0.0, 2.0, 4.0, 6.0] match {package}/__init__.py"


def test_the_command_is_a_program_and_has_the_wheels_version(environment, wheel):
    command = environment / "bin" / "warpwatch"
    assert command.read_bytes().startswith(b"\x7fELF")
    assert "match" in output_of(command, "run", EXAMPLES / "indices.cu")
    output_of(command, "profile", "-o", "saved.db", "true")
    version = f"warpwatch {wheel.name.split('-')[1]}\n"
    assert output_of(command, "--version") == version
    assert output_of(environment / "bin" / "python", "-m", "warpwatch", "--version") == version


@pytest.mark.skipif(MODE == "offline", reason="needs NVIDIA's wheels")
def test_the_extra_needs_no_toolkit_and_no_host_compiler(environment, package):
    command = environment / "bin" / "warpwatch"
    bare = {"PATH": "/nowhere", "CUDA_HOME": "", "WARPWATCH_CACHE_DIR": "cache"}
    found = json.loads(output_of(command, "devices", "--json", "-", **bare))
    paths = {each["name"]: each["path"] for each in found["libraries"]}
    for name in ("nvrtc", "cupti"):
        assert Path(paths[name]).resolve().is_relative_to(package.parent / "nvidia")
    Path("halve.cu").write_text(HALVES)
    shown = output_of(command, "run", "--compile-only", "--arch", "sm_90", "halve.cu", **bare)
    assert "registers" in shown
