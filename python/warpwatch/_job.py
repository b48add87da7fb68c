"""A kernel's time(), check(), tune() and explain(): its call, run as a job in a worker."""

import os
import threading
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from . import _core
from ._errors import ArgumentError
from ._exchange import refuse_mask
from ._job_words import (
    CheckOptions,
    ExplainOptions,
    TimeOptions,
    TuneOptions,
    is_expression,
    pairs,
    words_for,
)
from ._results import ExplainResult, Result, TimeResult, TuneResult
from ._types import NAMES

if TYPE_CHECKING:
    from ._kernel import Kernel

COMMANDS = {
    "time": ("run", TimeOptions.__optional_keys__),
    "check": ("check", CheckOptions.__optional_keys__),
    "tune": ("tune", TuneOptions.__optional_keys__),
    "explain": ("explain", ExplainOptions.__optional_keys__),
}


def compile_words(kernel: "Kernel") -> Iterator[str]:
    if kernel._name is not None:
        yield from ("-k", kernel._name)
    for option, values in (
        ("-D", kernel._defines),
        ("-I", kernel._include),
        ("--compile-option", kernel._compile_options),
    ):
        for value in values:
            yield from (option, value)
    if kernel._fast_math:
        yield "--fast-math"


def expectation(kernel: "Kernel", name: str, values: Any) -> tuple[Any, ...]:
    refuse_mask(values, f"expect[{name!r}]")
    array = np.asarray(values)
    array = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    if array.dtype.kind == "c":
        array = array.view(array.real.dtype)
    if array.dtype.name not in NAMES:
        raise ArgumentError(f"expect[{name!r}] must hold numbers, not {array.dtype}")
    return kernel.device, name, NAMES.index(array.dtype.name), array.size, array.view(np.uint8)


def run(
    owner: "Workflows", method: str, arguments: tuple[Any, ...], options: Mapping[str, Any]
) -> tuple[bool, bytes, bytes, bytes, bytes]:
    kernel = cast("Kernel", owner)
    command, keywords = COMMANDS[method]
    for keyword in options.keys() - keywords:
        raise TypeError(
            f"{method}() got an unexpected keyword argument {keyword!r}; "
            f"it takes {', '.join(sorted(keywords))}"
        )
    left = {keyword: value for keyword, value in options.items() if value is not None}
    shape = [
        None if is_expression(left.get(part)) else left.pop(part, None)
        for part in ("grid", "block", "shared")
    ]
    expected = [expectation(kernel, *each) for each in pairs("expect", left.pop("expect", {}))]
    words = list(compile_words(kernel))
    for keyword, value in left.items():
        words += words_for(keyword, value)
    return _core.run_job(
        *kernel._origin.for_job(kernel.name),
        (kernel, arguments, *shape),
        tuple(expected),
        command,
        tuple(map(os.fsencode, words)),
        threading.current_thread() is threading.main_thread(),
    )


class Workflows:
    """Each method takes a call's arguments, and works on copies of them in another process."""

    __slots__ = ()

    def time(self, *arguments: Any, **options: Unpack[TimeOptions]) -> TimeResult:
        """Launches once, checks the outputs and times the kernel, as `warpwatch run` does."""
        return TimeResult(*run(self, "time", arguments, options))

    def check(self, *arguments: Any, **options: Unpack[CheckOptions]) -> Result:
        """Looks for accesses out of bounds, races and divergent barriers, on the CPU."""
        return Result(*run(self, "check", arguments, options))

    def tune(self, *arguments: Any, **options: Unpack[TuneOptions]) -> TuneResult:
        """Finds the fastest right configuration in `space`, by default among block sizes."""
        return TuneResult(*run(self, "tune", arguments, options))

    def explain(self, *arguments: Any, **options: Unpack[ExplainOptions]) -> ExplainResult:
        """Finds what may be slow, and on a GPU measures what each fix gains."""
        return ExplainResult(*run(self, "explain", arguments, options))
