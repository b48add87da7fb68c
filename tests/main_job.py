"""What every kind of install must do for a visitor."""

import json
import shutil
from pathlib import Path

from support import EXAMPLES, QUICK

SMALL = ["n=4096", "steps=50"]


def run_the_main_job(visitor, command, device):
    shutil.copy(EXAMPLES / "lyapunov.cu", visitor.work / "the orbit.cu")
    job = ["the orbit.cu", *SMALL, *QUICK, "--device", device]
    first = visitor.output_of(command, "run", *job, "--json", "a result.json")
    result = json.loads((visitor.work / "a result.json").read_text())
    assert result["device"]["kind"] == device
    assert result["time"]["median_ns"] > 0
    assert device == "cpu" or result["check"]["verdict"] in ("match", "rounding")

    second = visitor.output_of(command, "run", *job)
    assert ("cached" in first, "cached" in second) == (False, True)
    explained = visitor.output_of(command, "explain", *job, "--block", 1, "--json", "why.json")
    findings = json.loads((visitor.work / "why.json").read_text())["findings"]
    assert "tiny-block" in {finding["rule"] for finding in findings}
    for complaint in ("denied", "read-only", "cannot write", "cannot create"):
        assert complaint not in (first + second + explained).lower()
    assert [path.name.rsplit("-", 1)[0] for path in visitor.temporary.iterdir()] == [
        "warpwatch-cache"
    ]


def find_the_agent(visitor, command):
    """The file that a profiled program is told to load."""
    done = visitor.run(
        command, "profile", "-o", "a profile.db", "printenv", "CUDA_INJECTION64_PATH"
    )
    assert done.returncode == 0, done.stderr
    assert visitor.run(command, "profile", "-i", "a profile.db").returncode == 0
    agent = Path(done.stdout.strip())
    assert "not found" not in visitor.output_of("ldd", agent)
    return agent
