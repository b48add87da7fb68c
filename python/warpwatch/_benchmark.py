"""Timing a function that uses GPUs through any library."""

import html
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral, Real

from . import _core
from ._errors import ArgumentError


@dataclass(frozen=True, repr=False)
class Benchmark:
    """The times of one call. One that could not be measured is None, and a note says why."""

    first_call_ns: float | None
    """The first call, and the wait for what it queued."""
    wall_ns: float
    """The median of later calls, each with that wait."""
    kernel_ns: float | None
    """The median time in a call during which some kernel ran."""
    copy_ns: float | None
    """The same for copies and memsets."""
    samples: int
    """The number of calls behind `wall_ns`."""
    notes: tuple[str, ...]
    _text: str = field(compare=False)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(self._text)}</pre>'


def _is_positive(value: float, kind: type) -> bool:
    is_number = isinstance(value, kind) and not isinstance(value, bool)
    return is_number and 0 < value < math.inf


def benchmark(
    function: Callable[[], object], /, *, samples: int | None = None, max_time: float | None = None
) -> Benchmark:
    """Calls `function` many times, and after each waits for the GPU work that it queued.

    The work may be CuPy's, PyCUDA's, Taichi's, PyTorch's or anyone's. `samples` fixes the number
    of timed calls, and `max_time` the seconds, both for the wall time and for the GPU's times.
    """
    if not callable(function):
        raise ArgumentError(
            f"benchmark() takes a function, not {type(function).__name__}\n"
            "  pass `lambda: work(x)`, not the result of `work(x)`"
        )
    if samples is not None and not _is_positive(samples, Integral):
        raise ArgumentError(f"`samples` must be a whole number above 0, not {samples!r}")
    if max_time is not None and not _is_positive(max_time, Real):
        raise ArgumentError(f"`max_time` must be finite seconds above 0, not {max_time!r}")
    first_call, wall, kernel, copy, count, notes, text = _core.run_benchmark(
        function, min(samples or 0, sys.maxsize), max_time or 0
    )
    return Benchmark(
        first_call, wall, kernel, copy, count, tuple(notes.splitlines()), text.rstrip()
    )
