"""100,000 calls of each kind from Python, in a process of their own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

# The smallest leak, of one allocation a call, is 3 MB.
ALLOWED = {"bytes": 1 << 20, "descriptors": 0, "objects": 1000}


@pytest.mark.parametrize("arrays", ["device", "numpy"])
def test_memory_and_descriptors_stay_flat(bench, arrays):
    command = [sys.executable, Path(__file__).parent / "launches.py", arrays]
    env = {**os.environ, "WARPWATCH_DEVICE": bench.device}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    for call, gains in json.loads(done.stdout).items():
        assert all(gains[name] <= most for name, most in ALLOWED.items()), (call, gains)
