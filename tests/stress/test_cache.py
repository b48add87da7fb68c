"""The disk cache, shared by many processes and damaged in every way."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import ADD, PROGRAM, QUICK, result_of, warpwatch

JOB = ["a=iota@4", "b=ones", "--expect", "c=1,2,3,4"]
OWN_CACHE = {"WARPWATCH_CACHE_DIR": "cache"}


def entries(folder="cache"):
    return sorted(Path(folder).glob("*/*"))


def test_sixteen_processes_share_a_cold_cache(bench):
    words = bench.words(ADD, [*JOB, "--bytes", 0])
    with ThreadPoolExecutor(16) as pool:
        results = list(pool.map(lambda _: result_of(*words, env=OWN_CACHE), range(16)))
    assert [result["check"]["verdict"] for result in results] == ["match"] * 16
    assert not [entry for entry in entries() if entry.name.startswith(".")]
    written = {entry: entry.stat().st_ino for entry in entries()}
    assert "cached" in warpwatch(*words, env=OWN_CACHE).stdout
    assert written.items() <= {entry: entry.stat().st_ino for entry in entries()}.items()
    assert "cached" not in warpwatch(*words, env={"WARPWATCH_CACHE_DIR": "kernel.cu"}).stdout


def flip(place):
    def damage(entry, contents):
        index = place(len(contents))
        entry.write_bytes(contents[:index] + bytes([contents[index] ^ 64]) + contents[index + 1 :])

    return damage


# Each is given the place of an entry that has been removed, and what it held.
DAMAGES = {
    "truncated": lambda entry, contents: entry.write_bytes(contents[:-1]),
    "flipped length": flip(lambda size: 23),
    "flipped contents": flip(lambda size: size - 1),
    "empty": lambda entry, contents: entry.touch(),
    "folder": lambda entry, contents: (entry / "inner").mkdir(parents=True),
    "pipe": lambda entry, contents: os.mkfifo(entry),
    "link": lambda entry, contents: entry.symlink_to(Path("kernel.cu").resolve()),
}


@pytest.fixture
def warm_cache(bench, tmp_path_factory):
    """A copy of a cache that is filled once for each back end."""
    original = tmp_path_factory.getbasetemp() / f"warm-{bench.device}"
    if not original.exists():
        warpwatch(*bench.words(ADD, JOB), env={"WARPWATCH_CACHE_DIR": str(original)})
    shutil.copytree(original, "cache")


@pytest.mark.parametrize("kind", DAMAGES)
def test_damaged_kernels_and_ceilings_are_made_again(bench, warm_cache, kind):
    words = bench.words(ADD, JOB)
    sizes = {entry: entry.stat().st_size for entry in entries()}
    # An entry of one number is a ceiling.
    assert min(sizes.values()) < 100 < max(sizes.values())
    for entry in sizes:
        contents = entry.read_bytes()
        entry.unlink()
        DAMAGES[kind](entry, contents)
    damaged = {entry: entry.lstat().st_ctime_ns for entry in sizes}

    done = warpwatch(*words, env=OWN_CACHE)
    assert "match" in done.stdout
    assert ("cached" in done.stdout, done.stderr) == (False, "")
    assert Path("kernel.cu").read_text() == ADD
    assert all(entry.lstat().st_ctime_ns != time_ns for entry, time_ns in damaged.items())
    assert "cached" in warpwatch(*words, env=OWN_CACHE).stdout


@pytest.fixture
def run_as_visitor(visitor):
    command = shutil.copy(PROGRAM, visitor.work)
    (visitor.work / "add.cu").write_text(ADD)

    def run(device):
        words = ["run", "add.cu", *JOB, *QUICK, "--bytes", 0, "--device", device]
        return visitor.output_of(command, *words)

    return run


def test_an_unreadable_entry_is_made_again(bench, visitor, run_as_visitor):
    visitor.home.chmod(0o755)
    run_as_visitor(bench.device)
    for entry in entries(visitor.home / ".cache" / "warpwatch"):
        entry.chmod(0)
    assert "cached" not in run_as_visitor(bench.device)
    assert "cached" in run_as_visitor(bench.device)


def test_a_temporary_cache_that_others_can_write_to_is_not_used(visitor, run_as_visitor):
    run_as_visitor("cpu")
    (cache,) = visitor.temporary.iterdir()
    assert "cached" in run_as_visitor("cpu")
    cache.chmod(0o777)
    assert "cached" not in run_as_visitor("cpu")
