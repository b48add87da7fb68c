"""Python's `//` starts a comment in C, so it must not pass for a division."""

import numpy as np
import pytest
import warpwatch as ww

from support import ADD

A = np.arange(4, dtype="int32")


@pytest.mark.parametrize(
    "code",
    [
        "a // 2",
        "a//divisor",
        "a // forgotten_name",
        "(a + 1) // (divisor - 1) + 1",
        "a // -2",
        "a // abs(divisor)",
        "a // 2 if a > 0 else 0",
        "a // 2  # half of it",
        "int half = a // 2\n; return half;",
        "divisor //= 2",
    ],
)
def test_floor_division_is_refused(code):
    with pytest.raises(ww.ArgumentError, match="not Python's floor division"):
        ww.map(code, a=A, divisor=A.copy(), device="cpu")


def test_comments_stay_comments():
    code = """// a / 2
        int twice = a * 2 // doubled
            + 0 // a plus itself
            ;
        if (a > 0) // a
            twice += 1; // 1
        return twice; /* a // 2 */"""
    assert ww.map(code, a=A, device="cpu").numpy().tolist() == [0, 3, 5, 7]


def test_a_macro_and_an_argument_are_refused_too(cpu):
    with pytest.raises(ww.ArgumentError, match="floor division"):
        ww.Kernel(ADD, defines={"TILE": "64 // 2"}, device="cpu")
    assert "`//` is Python's" in cpu.error(ADD, "--block", "64//2")
