"""Everything that warpwatch writes, on a small file system that is full."""

import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from profiling import calls, mock_program, notes, profile
from support import ADD, EXAMPLES, result_of, warpwatch

PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
JOB = ["a=iota@4", "b=ones", "--expect", "c=1,2,3,4", "--bytes", 0]


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={256 * PAGE_BYTES}", "small", folder]
    if subprocess.run(mount, capture_output=True).returncode != 0:
        pytest.skip("needs the right to mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, spare_pages=0):
    with open(disk / "filler", "ab", buffering=0) as filler:
        with contextlib.suppress(OSError):
            for _ in range(257):
                filler.write(bytes(PAGE_BYTES))
            pytest.skip("this system's tmpfs keeps to no size")
        filler.truncate(filler.tell() - spare_pages * PAGE_BYTES)


def files_on(disk):
    return sorted(path.name for path in disk.rglob("*") if path.is_file())


def assert_fails_and_keeps(disk, name, words):
    (disk / name).write_text("old")
    fill(disk)
    done = warpwatch(*words, status=2)
    assert name in done.stderr
    assert "No space left" in done.stderr or "disk is full" in done.stderr
    assert (disk / name).read_text() == "old"
    assert files_on(disk) == sorted(["filler", name])
    return done


def test_a_full_cache_costs_only_time(bench, disk):
    fill(disk, spare_pages=1)
    done = warpwatch(*bench.words(ADD, JOB), env={"WARPWATCH_CACHE_DIR": str(disk)})
    assert ("match" in done.stdout, done.stderr) == (True, "")
    assert not [name for name in files_on(disk) if name.startswith(".")]


@pytest.mark.parametrize(
    "words", [["--json", "disk/old"], ["--csv", "disk/old"], ["--save", "c=disk/old.npy"]]
)
def test_a_result_that_does_not_fit_loses_neither_the_old_file_nor_the_figures(bench, disk, words):
    done = assert_fails_and_keeps(disk, Path(words[1]).name, bench.words(ADD, [*JOB, *words]))
    assert "median" in done.stdout


def test_a_patch_that_does_not_fit_keeps_the_old_one(gpu, disk):
    words = ["n=64Ki", "steps=200", "--patch", "disk/old.patch"]
    words = gpu.words(EXAMPLES / "lyapunov.cu", words, "explain")
    assert "median" in assert_fails_and_keeps(disk, "old.patch", words).stdout


@pytest.mark.parametrize("option", ["-o", "--trace"])
def test_a_profile_that_does_not_fit_keeps_the_old_one_and_is_shown(mocks, disk, option):
    words = ["profile", option, "disk/old", *mock_program("launch(5, 'the_step')")]
    assert "the_step" in assert_fails_and_keeps(disk, "old", words).stderr


@pytest.mark.parametrize("spare_pages", [0, 64])
def test_a_full_spool_costs_only_records_and_says_so(mocks, disk, spare_pages):
    fill(disk, spare_pages)
    program = mock_program("launch(50000, 'step', 10); print('done')")
    result = profile(*program, env={"TMPDIR": str(disk)})
    assert result["stdout"] == "done\n"
    assert ("No space left" if spare_pages else "probably full") in notes(result)
    assert calls(result).get("step", 0) < 50000
    assert result["dropped_records"] != 0
    assert files_on(disk) == ["filler"]


def test_a_search_that_fills_its_disk_resumes_when_there_is_room(bench, disk):
    words = bench.words(ADD, [*JOB[:2], "--try", "block=1..12:1", "--results", disk], "tune")
    fill(disk, spare_pages=5)
    assert "No space left" in warpwatch(*words, status=2).stderr
    kept = len(list(disk.glob("*/*"))) - 1
    (disk / "filler").unlink()
    result = result_of(*words)
    assert result["resumed"] == kept > 0
    assert [trial["status"] for trial in result["trials"]] == ["ok"] * 12


@pytest.mark.parametrize("spare_pages", [0, 32])
def test_no_room_to_compile_is_not_stored_as_a_fault_of_the_kernel(cpu, disk, spare_pages):
    source = """#define SIZE 1
        __device__ int table[SIZE] = {1};
        __global__ void k(int *x) { *x = table[*x]; }"""
    words = ["x=0", "--block", 1, "--grid", 1, "--try", "SIZE=2,100000", "--results", "kept"]
    words = cpu.words(source, words, "tune")
    fill(disk, spare_pages)
    cramped = {"TMPDIR": str(disk), "WARPWATCH_CACHE_DIR": "cache"}
    assert "No space left" in warpwatch(*words, status=2, env=cramped).stderr
    assert os.listdir(disk) == ["filler"]
    assert [trial["status"] for trial in result_of(*words)["trials"]] == ["ok", "ok"]
