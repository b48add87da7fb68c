"""Races in global memory, fences and locks, local variables, and one finding for one bug."""

import shutil
from pathlib import Path

import pytest

from checked_kernels import read_cases
from support import INDEX, result_of, warpwatch

CASES = [*read_cases("races.cu"), *read_cases("locals.cu")]


def cases(have_bugs):
    chosen = [case for case in CASES if bool(case.rule) == have_bugs]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case.name)


def bugs(result):
    return [found for found in result["findings"] if found["severity"] != "advice"]


@cases(have_bugs=True)
def test_a_planted_bug_is_one_finding_on_its_line(case):
    (found,) = bugs(result_of("check", *case.words, status=1))
    assert (found["rule"], found["array"]) == (case.rule, case.array or found["array"])
    assert case.line in (found["line"], found.get("other_line"))


@cases(have_bugs=False)
def test_a_right_kernel_is_not_blamed(case):
    result = result_of("check", *case.words)
    assert bugs(result) == []
    assert result["coverage"]["blocks_checked"] == result["coverage"]["blocks"]
