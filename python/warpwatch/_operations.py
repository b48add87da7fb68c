"""The elementwise operations. C adds them to the graph, and asks here about types and options."""

from __future__ import annotations

import functools
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _array, _core, _creation, _reductions, _views
from ._errors import ArgumentError, UnsupportedError, outside_scope
from ._types import BFLOAT16, FLOAT16, NAMES, dtype_of, element_of

# A function of operations.cuh, whether it loops, and the ww_types of three inputs and the result.
Resolution = tuple[str, bool, tuple[int, ...], int]

_PYTHON_TYPES = {len(NAMES): int, len(NAMES) + 1: float}
_COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
_LOOPING = ("power", "gcd", "lcm")
_REDUCTIONS = {
    "add": "sum",
    "multiply": "prod",
    "minimum": "min",
    "maximum": "max",
    "logical_and": "all",
    "logical_or": "any",
}


def real_type_of(dtype: DTypeLike) -> int:
    element = element_of(dtype, "dtype")
    if not isinstance(element, int):
        raise outside_scope(f"arithmetic on {element}")
    return element


def _operand_of(value: object, device: _core.Device | None) -> object:
    """An Array, one of Python's numbers, or a number and its ww_type."""
    if isinstance(value, np.generic):
        return value.item(), real_type_of(value.dtype)
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    array = value if isinstance(value, _array.Array) else _creation.asarray(value, device=device)
    if not isinstance(array._element, int):
        real_type_of(array.dtype)
    return array


def _is_operand(value: object) -> bool:
    protocols = ("__array__", "__dlpack__", "__cuda_array_interface__")
    return isinstance(value, int | float | complex | list | tuple | range) or (
        getattr(value, "__array_ufunc__", True) is not None
        and any(hasattr(value, name) for name in protocols)
    )


class Operation(_core.Operation):
    """One of NumPy's ufuncs, over Arrays."""

    def __init__(self, name: str, input_count: int) -> None:
        super().__init__(input_count, zlib.crc32(name.encode()))
        self.__name__ = name
        self.nin = input_count

    def __repr__(self) -> str:
        return f"<warpwatch.numpy.{self.__name__}>"

    def _resolve(self, before: int, last: int) -> Resolution:
        codes = (before, last)[-self.nin :]
        given = tuple(_PYTHON_TYPES.get(code) or dtype_of(code) for code in codes)
        try:
            dtypes = getattr(np, self.__name__).resolve_dtypes((*given, None))
        except TypeError as error:
            raise ArgumentError(str(error)) from None
        *inputs, result = map(real_type_of, dtypes)
        name = self.__name__
        if name == "nextafter" and result in (FLOAT16, BFLOAT16):
            raise UnsupportedError("nextafter() needs float32 or float64")
        if name == "power" and result >= FLOAT16:
            name = "float_power"
        return name, name in _LOOPING, (*inputs, 0, 0)[:3], result

    def _convert_and_apply(self, operands: tuple[Any, ...], target: _array.Array | None) -> Any:
        if not all(map(_is_operand, operands)):
            return NotImplemented
        device = _creation.device_of(*operands, target)
        converted = [_operand_of(each, device) for each in operands]
        if not any(isinstance(each, _array.Array) for each in converted):
            converted[0] = _creation.asarray(operands[0], device=device)
        return self._apply(tuple(converted), target)

    def _apply_beyond_range(self, operands: tuple[Any, ...], target: _array.Array | None) -> Any:
        """For a number that the type of the operation cannot hold."""

        def replace(operand: Any) -> object:
            number = operand[0] if isinstance(operand, tuple) else operand
            if isinstance(number, _array.Array):
                return number
            if self.__name__.startswith("logical"):
                return bool(number)
            if self.__name__ in _COMPARISONS:
                return math.inf if number > 0 else -math.inf
            raise OverflowError(f"the integer {number} does not fit the type of the other operand")

        return self._apply(tuple(map(replace, operands)), target)

    def _call_with_options(self, given: tuple[Any, ...], options: dict[str, Any] | None) -> Any:
        if not self.nin <= len(given) <= self.nin + 1:
            raise ArgumentError(f"{self.__name__}() takes {self.nin} operands, not {len(given)}")
        return self._call(given[: self.nin], *given[self.nin :], **(options or {}))

    def _call(
        self,
        operands: tuple[Any, ...],
        out: Any = None,
        *,
        where: Any = True,
        dtype: DTypeLike | None = None,
        casting: Any = "same_kind",
    ) -> _array.Array:
        if dtype is not None:
            arrays = _creation.as_arrays(*operands)
            wanted = getattr(np, self.__name__).resolve_dtypes(
                (*(each.dtype for each in arrays), None),
                signature=(*[None] * self.nin, np.dtype(dtype)),
                casting="unsafe",
            )
            operands = tuple(map(convert, arrays, wanted))
        result = self(*operands)
        (out,) = out if isinstance(out, tuple) else (out,)
        if out is not None and where is not True:
            _check_cast(result, out, casting)
            result = choose(where, convert(result, out.dtype), out)
        return deliver(result, out, casting)

    def _reduction(self, prefix: str) -> Any:
        found = getattr(_reductions, prefix + _REDUCTIONS.get(self.__name__, "?"), None)
        if found is None:
            raise UnsupportedError(f"{self.__name__} has no such method; use warpwatch.reduce()")
        return found

    def reduce(self, array: Any, axis: Any = 0, **options: Any) -> Any:
        return self._reduction("")(array, axis, **options)

    def accumulate(self, array: Any, axis: int = 0, **options: Any) -> Any:
        return self._reduction("cum")(array, axis, **options)

    def outer(self, first: Any, second: Any, /, **options: Any) -> _array.Array:
        rows, columns = _creation.as_arrays(first, second)
        return self(_views.basic_view(rows, (..., *[None] * columns.ndim)), columns, **options)


class _Power(Operation):
    def __call__(self, *operands: Any, **options: Any) -> _array.Array:
        if options or len(operands) != self.nin:
            return super().__call__(*operands, **options)
        result = super().__call__(*operands)
        exponent = operands[1]
        if NAMES[int(result._element)].startswith("int"):  # type: ignore[arg-type]
            is_number = isinstance(exponent, int | np.integer)
            if exponent < 0 if is_number else _reductions.any(less(exponent, 0)):
                raise ArgumentError("integers cannot be raised to negative integer powers")
        return result


class _Choice(Operation):
    def _resolve(self, before: int, last: int) -> Resolution:
        samples = (
            _PYTHON_TYPES[code]() if code in _PYTHON_TYPES else dtype_of(code)
            for code in (before, last)
        )
        result = real_type_of(np.result_type(*samples))
        return "where", False, (NAMES.index("bool"), result, result), result


class _Conversion(Operation):
    def _resolve(self, _before: int, _last: int) -> Resolution:
        result = NAMES.index(self.__name__)
        return "", False, (result, 0, 0), result


@functools.cache
def conversion_to(element: int) -> Operation:
    return _Conversion(NAMES[element], 1)


def convert(array: _array.Array, dtype: DTypeLike) -> _array.Array:
    """The array itself if it has that dtype."""
    element = real_type_of(dtype)
    return array if array._element == element else conversion_to(element)(array)


def _check_cast(result: _array.Array, out: object, casting: Any) -> None:
    if not isinstance(out, _array.Array):
        raise ArgumentError(
            f"the result would be copied to the host, into {type(out).__name__}\n"
            "  ask for that copy with numpy.asarray() or .numpy()"
        )
    if not np.can_cast(result.dtype, out.dtype, casting):
        raise ArgumentError(f"the result is {result.dtype}, which cannot be stored in {out.dtype}")


def deliver(result: _array.Array, out: Any, casting: Any = "unsafe") -> _array.Array:
    """For a function's `out`, which may be None."""
    (target,) = out if isinstance(out, tuple) else (out,)
    if target is None:
        return result
    _check_cast(result, target, casting)
    _core.assign(target, result)
    delivered: _array.Array = target
    return delivered


_UNARY = """absolute arccos arccosh arcsin arcsinh arctan arctanh bitwise_count cbrt ceil conjugate
    cos cosh deg2rad degrees exp exp2 expm1 fabs floor invert isfinite isinf isnan log log10 log1p
    log2 logical_not negative positive rad2deg radians reciprocal rint sign signbit sin sinh sqrt
    square tan tanh trunc"""
_BINARY = """add arctan2 bitwise_and bitwise_or bitwise_xor copysign divide equal float_power
    floor_divide fmax fmin fmod gcd greater greater_equal heaviside hypot lcm left_shift less
    less_equal logaddexp logaddexp2 logical_and logical_or logical_xor maximum minimum multiply
    nextafter not_equal remainder right_shift subtract"""

BY_NAME = {name: Operation(name, 1) for name in _UNARY.split()}
BY_NAME |= {name: Operation(name, 2) for name in _BINARY.split()}
BY_NAME["power"] = _Power("power", 2)
choose = _Choice("where", 3)
less = BY_NAME["less"]


def __getattr__(name: str) -> Operation:
    if name not in BY_NAME:
        raise AttributeError(name)
    return BY_NAME[name]
