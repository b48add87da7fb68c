"""Installs from a git URL and from a wheel. WARPWATCH_TEST_WHEEL turns this on:
`isolated` fetches what a user's pip would, and `offline` takes this interpreter's packages."""

import contextlib
import json
import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from main_job import find_the_agent, run_the_main_job
from support import BUILD, ROOT
from visitor import Visitor, public_folder

MODE = os.environ.get("WARPWATCH_TEST_WHEEL")
pytestmark = [
    pytest.mark.skipif(MODE not in ("isolated", "offline"), reason="needs WARPWATCH_TEST_WHEEL"),
    pytest.mark.xdist_group("wheel"),
]
OF_THE_CHECKOUT = ("PYTHONPATH", "VIRTUAL_ENV", "WARPWATCH_BUILD")
VERSIONED_PYTHON = f"python3.{sys.version_info.minor}"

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


def install(environment, *words, **variables):
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation"] if MODE == "offline" else []
    output_of(*pip, "install", "--no-compile", *offline, *words, **variables)


def packages_of(environment):
    return next((environment / "lib").glob("python3*/site-packages"))


@pytest.fixture(scope="module")
def place():
    with public_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def interpreter(place):
    """One that a visitor can run, which one in root's home is not."""
    visitor = Visitor(place)
    for candidate in (Path(sys.executable).resolve(), f"/usr/bin/{VERSIONED_PYTHON}"):
        with contextlib.suppress(OSError):
            visitor.output_of(candidate, "--version")
            return candidate
    pytest.fail(f"other users can run no {VERSIONED_PYTHON}")


def make_environment(interpreter, folder):
    output_of(interpreter, "-m", "venv", "--without-pip", folder)
    if MODE == "offline":
        (packages_of(folder) / "outer.pth").write_text("\n".join(site.getsitepackages()))
    return folder


@pytest.fixture(scope="module")
def from_git(place, interpreter):
    """An environment that was installed from a repository of the working tree."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    repository = place / "a checkout"
    output_of("git", "init", "--quiet", repository)
    git = ["git", "-C", ROOT, f"--git-dir={repository}/.git", f"--work-tree={ROOT}"]
    output_of(*git, "add", "--all")
    output_of(*git, "-c", "user.name=test", "-c", "user.email=test", "commit", "--message=All")

    # The wheel that pip builds on the way stays under TMPDIR, and saves a second build.
    options = ["--no-clean"]
    # Optimising would take most of the time, and the other tests run optimised code.
    options.append("--config-settings=cmake.args=-DCMAKE_C_FLAGS_RELEASE=-DNDEBUG")
    building = place / "work of pip"
    building.mkdir()
    if MODE == "offline" and (BUILD / "unpacked").exists():
        # What `make` has unpacked cannot be fetched again.
        shutil.copytree(BUILD / "unpacked", building / "build" / "unpacked", symlinks=True)
        options.append(f"--config-settings=build-dir={building}/build")
    environment = make_environment(interpreter, place / "from git")
    install(environment, *options, f"git+{repository.as_uri()}", TMPDIR=building)
    return environment


@pytest.fixture(scope="module")
def wheel(place, from_git):
    built = next(place.glob("work of pip/**/warpwatch-*.whl"))
    kept = Path(shutil.copy(built, place))
    # Nothing that is installed may lean on the source or the build.
    shutil.rmtree(place / "work of pip")
    shutil.rmtree(place / "a checkout")
    return kept


@pytest.fixture(scope="module")
def environment(place, interpreter, wheel):
    folder = make_environment(interpreter, place / "odd [name]")
    install(folder, f"{wheel}[cuda]")
    return folder


@pytest.fixture(scope="module")
def package(environment):
    return packages_of(environment) / "warpwatch"


@pytest.fixture(params=["environment", "from_git"], ids=["wheel", "git"])
def installed(request, wheel):
    return request.getfixturevalue(request.param)


def test_one_wheel_serves_later_pythons_and_holds_its_parts(wheel, package):
    assert "-cp311-abi3-" in wheel.name
    for part in ("py.typed", "_core.pyi", "lib/warpwatch/agent.so", "licenses/jansson.txt"):
        assert (package / part).stat()
    for binary in ("bin/warpwatch", "_core.abi3.so"):
        for line in output_of("ldd", package / binary).splitlines():
            if any(name in line.split()[0] for name in ("warpwatch", "jansson", "sqlite")):
                assert str(package) in line


def test_the_command_serves_a_visitor(bench, installed, visitor):
    run_the_main_job(visitor, installed / "bin" / "warpwatch", bench.device)


def test_the_command_finds_its_own_agent(installed, visitor):
    assert find_the_agent(visitor, installed / "bin" / "warpwatch").is_relative_to(installed)


def test_the_package_launches_and_times_for_a_visitor(bench, installed, visitor):
    shown = visitor.output_of(
        installed / "bin" / "python", "-c", USE, WARPWATCH_DEVICE=bench.device
    )
    location = packages_of(installed) / "warpwatch" / "__init__.py"
    assert shown.strip() == f"[0.0, 2.0, 4.0, 6.0] match {location}"


def test_the_command_is_a_program_and_has_the_wheels_version(environment, wheel):
    command = environment / "bin" / "warpwatch"
    assert command.read_bytes().startswith(b"\x7fELF")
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
