"""What the tests of the profiler share."""

import json
import sys
import textwrap
from pathlib import Path

from support import BUILD, ROOT, warpwatch

PROGRAMS = ROOT / "tests" / "profile" / "programs"
RECORDED = ROOT / "tests" / "fixtures" / "profile-1"
MOCKS = BUILD / "tests" / "profile" / "mock"

# A name, the program and its arguments, and the rules that it breaks.
CASES = [
    ("tiny_block", ["tiny_block.cu"], {"tiny-block"}),
    ("array_loop", ["array_loop.py"], {"launch-bound"}),
    ("same_upload", ["uploads.py", "same"], {"repeated-upload", "copy-dominates"}),
    ("fresh_uploads", ["uploads.py", "fresh"], {"copy-dominates"}),
    ("thrust_in_loop", ["thrust_in_loop.cu"], {"allocation-in-loop"}),
    ("vector_add", ["vector_add.cu"], {"copy-dominates", "pageable-copy"}),
    ("first_call", ["first_call.py"], {"first-call-cost"}),
    ("waiting_copy", ["waiting_copy.cu"], {"waiting-call"}),
    ("failed_launch", ["failed_launch.cu"], {"failed-call"}),
    ("noticed_failure", ["failed_launch.cu", "notice"], set()),
    ("well_written", ["well_written.cu"], set()),
]

MOCK_PRELUDE = f"""
import ctypes, os, signal, subprocess, sys, time
driver = ctypes.CDLL({str(MOCKS / "libcuda.so.1")!r})
cuda = ctypes.CDLL({str(MOCKS / "libcupti.so.13")!r})
def launch(count, name="step", duration_ns=1000):
    cuda.mock_launch(name.encode(), count, duration_ns)
"""


def mock_program(body, name="program.py", start="cuda.mock_init()\n"):
    """The words that run Python code whose CUDA is the mock."""
    Path(name).write_text(MOCK_PRELUDE + start + textwrap.dedent(body))
    return [sys.executable, name]


def install_package(package, code, target="site-packages"):
    """The line that imports it, from where packages are installed."""
    folder = Path(target, package)
    folder.mkdir(parents=True)
    (folder / "__init__.py").write_text(code)
    return f"sys.path.insert(0, {str(folder.parent.resolve())!r}); import {package}\n"


def line_of(mark, path="program.py"):
    lines = Path(path).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(mark))


def profile(*words, **options):
    """The result, with the screen and the program's output added to it."""
    done = warpwatch("profile", "--json", "result.json", *words, **options)
    result = json.loads(Path("result.json").read_text())
    return {**result, "stdout": done.stdout, "stderr": done.stderr}


def calls(result, table="kernels"):
    counts = {}
    for row in result[table]:
        counts[row["name"]] = counts.get(row["name"], 0) + row["calls"]
    return counts


def findings(result):
    """The foremost of each rule."""
    return {found["rule"]: found for found in reversed(result["findings"])}


def notes(result):
    return "\n".join(result["notes"])
