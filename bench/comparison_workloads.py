"""The workloads of comparison.py: their inputs, and what it means to get each one right."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy

STEPS = 1000
SAMPLED_ORBITS = 2**15
BANDS = 32
# Below this r the map has one short stable cycle, which draws nearby orbits together.
SETTLED_BELOW = 3.54


class DisagreementError(Exception):
    """A contestant's result is not the workload's."""


@dataclass
class Workload:
    name: str
    title: str
    inputs: numpy.ndarray  # a row for each array
    check: Callable[[numpy.ndarray], None]


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise DisagreementError(complaint)


def exponents(r: numpy.ndarray, x: numpy.ndarray, steps: int = STEPS) -> numpy.ndarray:
    """The orbits have the inputs' precision, and the sums float64's."""
    wide_r = r.astype("float64")
    total = numpy.zeros_like(wide_r)
    with numpy.errstate(divide="ignore"):
        for _ in range(steps):
            x = r * x * (1 - x)
            total += numpy.log(abs(wide_r - 2 * wide_r * x))
    return total / steps


def band_medians(values: numpy.ndarray) -> numpy.ndarray:
    return numpy.array([numpy.median(band) for band in numpy.array_split(values, BANDS)])


def lyapunov(count: int) -> Workload:
    """A chaotic orbit doubles any difference in rounding every few steps, so two right programs
    can give it different exponents, though from the same distribution. A settled orbit forgets such
    differences, but for the few that pass so near x = 1/2 that the slope is all rounding error."""
    r = numpy.linspace(2.5, 4, count, dtype="float32")
    start = numpy.random.default_rng(1).uniform(0.1, 0.9, count).astype("float32")
    sample = numpy.linspace(0, count - 1, min(count, SAMPLED_ORBITS)).astype(int)
    expected = exponents(r[sample], start[sample])
    is_settled = r[sample] < SETTLED_BELOW

    def check(found: numpy.ndarray) -> None:
        require(found.size == count, f"{found.size} results, not {count}")
        # No slope exceeds r. A slope of 0 rightly gives minus infinity.
        require((found <= numpy.log(r)).all(), "an exponent is NaN, or above log r")
        found = found[sample]
        is_close = numpy.isclose(found, expected, rtol=1e-4, atol=1e-4)
        share = is_close[is_settled].mean()
        require(share >= 0.99, f"only {share:.1%} of the settled orbits agree")
        gap = abs(band_medians(found[~is_settled]) - band_medians(expected[~is_settled])).max()
        require(gap <= 0.015, f"the median of a band of chaotic orbits is off by {gap:.3g}")

    title = f"Lyapunov sweep, {count:,} orbits of {STEPS:,} steps"
    return Workload("lyapunov", title, numpy.stack([r, start]), check)


def add(count: int) -> Workload:
    inputs = numpy.random.default_rng(2).random((2, count), dtype="float32")
    expected = inputs[0] + inputs[1]

    def check(found: numpy.ndarray) -> None:
        require(numpy.array_equal(found, expected), "the sums are not NumPy's, bit for bit")

    return Workload("add", f"Vector add, {count:,} floats", inputs, check)


def small_sum(count: int) -> Workload:
    # With no value near 0, leaving any one out fails the check.
    inputs = numpy.random.default_rng(3).uniform(1, 2, (1, count)).astype("float32")
    expected = inputs.sum(dtype="float64")

    def check(found: numpy.ndarray) -> None:
        is_close = found.size == 1 and abs(found[0] / expected - 1) <= 1e-5
        require(is_close, f"the sum is {found}, not {expected}")

    return Workload("sum", f"Repeated sum, {count:,} floats from host to host", inputs, check)


def workloads(device: str) -> list[Workload]:
    return [lyapunov(2**20 if device == "cuda" else 2**15), add(2**24), small_sum(1000)]
