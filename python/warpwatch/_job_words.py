"""The keyword options of a kernel's workflows, and the command's words for them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, SupportsIndex, TypedDict

from ._errors import ArgumentError

# Text is an expression over parameters and tuned names, such as "n/TILE".
Extents = SupportsIndex | str | Sequence[SupportsIndex | str]
Space = Mapping[str, Iterable[SupportsIndex | float | str] | str]


class CheckOptions(TypedDict, total=False):
    grid: Extents | None
    block: Extents | None
    shared: SupportsIndex | str | None
    timeout: float
    max_time: float
    html: str | os.PathLike[str]
    words: Sequence[str]


class TimeOptions(CheckOptions, total=False):
    cache: Literal["cold", "warm"]
    samples: SupportsIndex
    bytes: SupportsIndex | str
    flops: SupportsIndex | str
    check: bool
    expect: Mapping[str, Any]
    reference: str
    rtol: float
    atol: float
    ignore: str | Sequence[str]
    fold: Mapping[str, Literal["sum", "min", "max"]]


class TuneOptions(TimeOptions, total=False):
    space: Space
    where: str | Sequence[str]
    budget: float
    results: str | os.PathLike[str]
    name: str


class ExplainOptions(TimeOptions, total=False):
    patch: str | os.PathLike[str]
    allow_rounding: bool


def is_expression(extents: object) -> bool:
    parts = extents if isinstance(extents, tuple | list) else [extents]
    return any(isinstance(part, str) for part in parts)


def one_or_many(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)


def tried_values(name: str, values: Any) -> str:
    if isinstance(values, str):
        return values
    written = [str(int(each) if isinstance(each, bool) else each) for each in one_or_many(values)]
    if not written:
        raise ArgumentError(f"space[{name!r}] has no values")
    if any("," in each for each in written):
        raise ArgumentError(
            f"a value of space[{name!r}] has several parts; tune each by a name of its own, "
            "such as block.x and block.y"
        )
    return ",".join(written)


def pairs(keyword: str, value: Any) -> Iterable[tuple[str, Any]]:
    if not isinstance(value, Mapping):
        raise ArgumentError(f"{keyword}= takes a dict by name, not {type(value).__name__}")
    return value.items()


def words_for(keyword: str, value: Any) -> Iterator[str]:
    match keyword:
        case "words":
            yield from map(str, one_or_many(value))
        case "name":
            yield from ("-k", value)
        case "check":
            yield from () if value else ("--no-check",)
        case "allow_rounding":
            yield from ("--allow-rounding",) if value else ()
        case "grid" | "block":
            yield f"--{keyword}={','.join(map(str, one_or_many(value)))}"
        case "ignore" | "where":
            yield from (f"--{keyword}={each}" for each in one_or_many(value))
        case "fold":
            yield from (f"--fold={name}={how}" for name, how in pairs(keyword, value))
        case "space":
            for name, values in pairs(keyword, value):
                yield f"--try={name}={tried_values(name, values)}"
        case "results" | "patch" | "html":
            yield f"--{keyword}={os.fspath(value)}"
        case _:
            yield f"--{keyword.replace('_', '-')}={value}"
