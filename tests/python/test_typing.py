"""The package's type hints, as a user's checker sees them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SOURCES = Path(__file__).parents[2] / "python"
PROGRAM = """
import numpy as np
import warpwatch as ww

kernel, array, three = ww.Kernel(""), ww.zeros(3), np.int64(3)
for value in array:
    print(value, array.address + 1)
kernel(array, None, grid=three, block=(three, 2), shared=three)
kernel(array, grid=[three, three], block=[1, 2])
kernel.time(array, grid=three, block=(three, "n"), shared=three, samples=three)
"""


def test_mypy_accepts_what_runs():
    pytest.importorskip("mypy")
    Path("program.py").write_text(PROGRAM)
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "program.py"],
        capture_output=True,
        text=True,
        env=os.environ | {"MYPYPATH": str(SOURCES), "PYTHONPATH": ""},
        check=False,
    )
    assert done.returncode == 0, done.stdout
