"""Builds that start from a precompiled header give what other builds do."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support import warpwatch

BUILDS_TO_REPAY = 4
OPTIONS = ["x=0", "--block", 1, "--bytes", 0]


def kernel(value):
    return f"__global__ void k(int *x) {{ *x = {value}; }}\n"


@pytest.fixture(autouse=True)
def logged_compiler(monkeypatch):
    """An empty cache, and a g++ that lists its calls."""
    if not shutil.which("g++"):
        pytest.skip("needs g++")
    if int(subprocess.check_output(["g++", "-dumpversion"]).split(b".")[0]) < 12:
        pytest.skip("needs g++ 12")
    compiler = Path("logging").absolute()
    compiler.write_text('#!/bin/sh\necho "$@" >> calls; exec g++ "$@"')
    compiler.chmod(0o755)
    monkeypatch.setenv("WARPWATCH_CXX", str(compiler))
    monkeypatch.setenv("WARPWATCH_CACHE_DIR", "cache")


def headers_used():
    """For each compilation since the last call, whether it was given a header."""
    calls = [line.split() for line in Path("calls").read_text().splitlines()]
    Path("calls").unlink()
    return [call[0].startswith("-include") for call in calls if "-" in call and "-E" not in call]


def test_a_kernels_prelude_is_precompiled_once_it_is_common_and_not_read_if_damaged(cpu):
    for value in range(1, BUILDS_TO_REPAY + 1):
        assert cpu.values(kernel(value), "x", *OPTIONS) == [value]
        assert headers_used() == [value == BUILDS_TO_REPAY] * 2

    for header in Path("cache").rglob("*.gch"):
        with header.open("r+b") as file:
            file.seek(1 << 20)
            file.write(b"damage")
    assert cpu.values(kernel(7), "x", *OPTIONS) == [7]
    assert headers_used() == [False] * 2


def test_a_programs_messages_and_object_do_not_depend_on_the_headers():
    def build(name, source, status=0):
        Path(name).write_text(source)
        messages = warpwatch("nvcc", "-c", name, "-o", "out.o", status=status).stderr
        return messages, Path("out.o").read_bytes() if status == 0 else None

    cases = [
        ("right.cu", kernel(1)),
        ("warned.cu", kernel(2) + "int forgets() {}"),
        ("wrong.cu", kernel("typo"), 3),
    ]
    without = [build(*case) for case in cases]
    assert [bool(messages) for messages, _ in without] == [False, True, True]
    assert not any(headers_used())
    build("another.cu", kernel(3))
    assert headers_used() == [True] * 2

    for entry in Path("cache").glob("*/*"):
        if entry.suffix != ".gch":
            entry.unlink()
    assert build(*cases[0]) == without[0]
    assert headers_used() == [True] * 2
    assert [build(*case) for case in cases[1:]] == without[1:]
