"""Building stand-ins for NVIDIA's libraries, and running Python beside them."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from support import BUILD, ROOT

NVIDIA = ROOT / "src" / "nvidia"
SOURCES = ROOT / "tests" / "nvidia" / "mock"


def header_folder(variable):
    found = re.search(f"^{variable}:PATH=(/.*)", (BUILD / "CMakeCache.txt").read_text(), re.M)
    if not found:
        pytest.skip("needs a build with the headers of CUDA and CUPTI")
    return Path(found[1])


def build_library(path, source, symbols, answer, *options):
    """Those of the symbols that the source lacks only return `answer`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    rest = "".join(
        f"__attribute__((weak)) int {name}(void) {{ return {answer}; }}\n" for name in symbols
    )
    options = [f"-I{header_folder('CUDA_INCLUDE_DIR')}", f"-Wl,-soname,{path.name}", *options]
    command = ["cc", "-shared", "-fPIC", "-o", path, *options, SOURCES / source, "-xc", "-"]
    subprocess.run(command, input=rest, text=True, check=True)
    return path


def build_driver(folder):
    symbols = re.findall(r'"(cu[A-Z]\w+)"', (NVIDIA / "driver.h").read_text())
    return build_library(folder / "libcuda.so.1", "two_gpus.c", symbols, 0)


def build_nvrtc(folder, version, architecture):
    major, minor = version.split(".")
    symbols = re.findall(r"X\((nvrtc\w+)\)", (NVIDIA / "nvrtc_library.h").read_text())
    defines = [f"-DMAJOR={major}", f"-DMINOR={minor}", f"-DARCHITECTURE={architecture}"]
    return build_library(folder / f"libnvrtc.so.{major}", "nvrtc.c", symbols, 1, *defines)


def run_python(script, library_folders=(), **variables):
    """The output of a script that has `ctypes`, `np` and `ww`. A variable of None is unset."""
    folders = [*map(str, library_folders), *filter(None, [os.getenv("LD_LIBRARY_PATH")])]
    variables = {**os.environ, "LD_LIBRARY_PATH": ":".join(folders), **variables}
    opening = "import ctypes\nimport numpy as np\nimport warpwatch as ww\n"
    done = subprocess.run(
        [sys.executable, "-c", opening + textwrap.dedent(script)],
        env={name: str(value) for name, value in variables.items() if value is not None},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()
