"""A launch from main() brings all the memory that its kernel can reach."""

from pathlib import Path

import pytest

from support import QUICK, result_of, warpwatch

PROGRAM = Path(__file__).with_name("memory.cu")


def run(kernel, *words, device="cpu", **options):
    return result_of("run", PROGRAM, "-k", kernel, "--device", device, *QUICK, *words, **options)


@pytest.mark.parametrize(
    ("kernel", "array", "values"),
    [
        ("variables", "out", [157, 227, 317]),
        ("linked", "out", [10, 14, 12]),
        ("halves", "end", [7, 8]),
        ("gather", "out", [8, 1, 4]),
        ("times", "out", [3, 6]),
    ],
)
def test_the_kernel_computes_what_it_does_in_the_program(bench, kernel, array, values):
    result = run(kernel, "--print", array, device=bench.device)
    assert result["printed"][0]["values"] == values
    assert [found for found in result["findings"] if found["severity"] != "advice"] == []
    assert not [note for note in result["notes"] if "not checked" in note]
    assert result["check"]["verdict"] == ("unchecked" if bench.device == "cpu" else "match")
    assert kernel + "<" in PROGRAM.read_text().splitlines()[result["main"]["line"] - 1]


def test_an_overrun_through_a_stored_pointer_is_found():
    result = result_of("check", PROGRAM, "-k", "overrun", status=1)
    assert [found["rule"] for found in result["findings"]] == ["out-of-bounds"]


def test_unwritten_memory_fails_a_kernel_that_adds_to_it_and_no_other():
    assert run("assign", "--reference", "copy_on_host")["check"]["verdict"] == "match"
    result = run("accumulate", "--reference", "copy_on_host", status=1)
    assert result["check"]["verdict"] == "mismatch"
    assert [each["name"] for each in result["arguments"] if each.get("unwritten")] == ["sums"]


def test_a_launch_that_cannot_stand_alone_says_why():
    done = warpwatch("run", PROGRAM, "-k", "apply", "--device", "cpu", status=2)
    assert "is a template" in done.stderr
    assert "takes a lambda" in done.stderr


def test_a_kernel_that_main_never_launches_runs_alone():
    result = run("never_launched", "--no-check")
    assert "main" not in result
    assert any("launched no never_launched" in note for note in result["notes"])
