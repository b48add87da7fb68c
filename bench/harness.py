"""What the benchmarks share: running programs, and reporting a figure against its target."""

import importlib
import json
import os
import shutil
import subprocess
import time
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WARPWATCH_BUILD", ROOT / "build")).resolve()
KERNELS = ROOT / "bench" / "kernels"
EXAMPLES = ROOT / "examples"

missed_targets: list[str] = []


class UnavailableError(Exception):
    """The benchmark needs something that this machine lacks."""


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def seconds_of(*command: object) -> float:
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


def warpwatch(*words: object) -> dict[str, Any]:
    return json.loads(output_of(BUILD / "bin" / "warpwatch", *words, "--json", "-"))


@cache
def first_device() -> dict[str, Any]:
    return warpwatch("devices")["devices"][0]


def need_gpu() -> None:
    if first_device()["kind"] != "cuda":
        raise UnavailableError("a GPU")


def need_program(name: str | Path) -> str:
    found = shutil.which(name)
    if not found:
        raise UnavailableError(str(name))
    return found


def need_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise UnavailableError(name) from error


def report(
    what: str, figure: float, at_most: float | None = None, at_least: float | None = None
) -> None:
    """Prints a figure, and whether it meets its target if it has one."""
    target = ""
    if at_most is not None or at_least is not None:
        is_met = (at_most is None or figure <= at_most) and (at_least is None or figure >= at_least)
        limits = {"at least": at_least, "at most": at_most}
        bound = ", ".join(f"{side} {end:.4g}" for side, end in limits.items() if end is not None)
        target = f"  ({bound}: {'met' if is_met else 'MISSED'})"
        if not is_met:
            missed_targets.append(what)
    print(f"  {what:<66}{figure:>10.4g}{target}", flush=True)
