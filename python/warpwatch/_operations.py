"""The elementwise operations. C adds them to the graph, and asks here about types and options."""

from __future__ import annotations

import functools
import math
import pkgutil
import zlib
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _array, _core, _creation, _indexing, _reductions, _views
from ._errors import ArgumentError, UnsupportedError, outside_scope
from ._types import BFLOAT16, FLOAT16, NAMES, dtype_of, element_of, name_of

# A function of operations.cuh, whether it loops, and the ww_types of three inputs and the result.
Resolution = tuple[str, bool, tuple[int, ...], int]

_PYTHON_TYPES = {len(NAMES): int, len(NAMES) + 1: float}
_INT64 = NAMES.index("int64")
_COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
_LOOPING = ("power", "gcd", "lcm")
_OPERATORS_BY_KEY = {"add": "sum", "subtract": "sum", "minimum": "min", "maximum": "max"}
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

    _has_table = False
    _gives_scalars = True

    def __init__(self, name: str, input_count: int) -> None:
        label = zlib.crc32(name.encode())
        super().__init__(input_count, label, self._has_table, self._gives_scalars)
        self.__name__ = name
        self.nin = input_count

    def __repr__(self) -> str:
        return f"<warpwatch.numpy.{self.__name__}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"warpwatch.numpy:{self.__name__}",)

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

    def _cast_for(
        self, operands: tuple[Any, ...], dtype: DTypeLike, casting: Any
    ) -> tuple[Any, ...]:
        """To the types that give a result of `dtype`. Python's numbers only have to fit."""
        arrays = _creation.as_arrays(*operands)
        given = [
            type(each) if type(each) in (int, float) else array.dtype
            for each, array in zip(operands, arrays, strict=True)
        ]
        *wanted, _ = getattr(np, self.__name__).resolve_dtypes(
            (*given, None), signature=(*[None] * self.nin, np.dtype(dtype)), casting=casting
        )
        return tuple(
            to.type(each) if type(each) in (int, float) else convert(array, to)
            for each, array, to in zip(operands, arrays, wanted, strict=True)
        )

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
            operands = self._cast_for(operands, dtype, casting)
        (out,) = out if isinstance(out, tuple) else (out,)
        result = self(*operands)
        return result if out is None else deliver_where(result, out, casting, where)

    def _reduction(self, prefix: str) -> Any:
        found = getattr(_reductions, prefix + _REDUCTIONS.get(self.__name__, "?"), None)
        if found is None:
            raise UnsupportedError(f"{self.__name__} has no such method; use warpwatch.reduce()")
        return found

    def reduce(self, array: Any, axis: Any = 0, **options: Any) -> Any:
        return self._reduction("")(array, axis, **options)

    def accumulate(self, array: Any, axis: int = 0, **options: Any) -> Any:
        return self._reduction("cum")(array, axis, **options)

    def at(self, a: _array.Array, indices: Any, b: Any, /) -> None:
        if self.__name__ not in _OPERATORS_BY_KEY:
            raise UnsupportedError(f"{self.__name__} has no at(); use warpwatch.reduce_by_key()")
        _indexing.combine_at(self, _OPERATORS_BY_KEY[self.__name__], a, indices, b)

    def outer(self, first: Any, second: Any, /, **options: Any) -> _array.Array:
        rows, columns = _creation.as_arrays(first, second)
        return self(_views.basic_view(rows, (..., *[None] * columns.ndim)), columns, **options)


class _Power(Operation):
    def __call__(self, *operands: Any, **options: Any) -> _array.Array:
        if options or len(operands) != self.nin:
            return super().__call__(*operands, **options)
        result = super().__call__(*operands)
        base, exponent = operands
        # As in NumPy. The two differ for -0 and for minus infinity.
        if isinstance(exponent, float | np.floating) and exponent == 0.5:
            return sqrt(_creation.asarray(base, result.dtype, device=result.device))
        if name_of(result._element).startswith("int"):
            is_number = isinstance(exponent, int | np.integer)
            if exponent < 0 if is_number else _reductions.any(less(exponent, 0)):
                raise ArgumentError("integers cannot be raised to negative integer powers")
        return result


class _Choice(Operation):
    _gives_scalars = False

    def _resolve(self, before: int, last: int) -> Resolution:
        samples = (
            _PYTHON_TYPES[code]() if code in _PYTHON_TYPES else dtype_of(code)
            for code in (before, last)
        )
        result = real_type_of(np.result_type(*samples))
        return "where", False, (NAMES.index("bool"), result, result), result


class _Lookup(Operation):
    """Of a table and indices into its root, which must be inside."""

    _has_table = True

    def _resolve(self, before: int, last: int) -> Resolution:
        return "element_at", False, (before, last, 0), before


class _Search(Operation):
    """Of a length, a sorted table that is its own root, and values of the same type."""

    _has_table = True

    def _resolve(self, before: int, last: int) -> Resolution:
        return self.__name__, True, (_INT64, before, last), _INT64


class _Conversion(Operation):
    _gives_scalars = False

    def _resolve(self, _before: int, _last: int) -> Resolution:
        result = NAMES.index(self.__name__)
        return "", False, (result, 0, 0), result


@functools.cache
def conversion_to(element: int) -> Operation:
    return _Conversion(NAMES[element], 1)


def convert(array: _array.Array, dtype: DTypeLike) -> _array.Array:
    """The array itself if it has that dtype."""
    if not isinstance(array._element, int) and array.dtype == np.dtype(dtype):
        return array
    element = real_type_of(dtype)
    return array if array._element == element else conversion_to(element)(array)


def as_result(new: _array.Array) -> _array.Array:
    """Makes it a scalar if it has no dimensions, as a ufunc's result is."""
    return _core.set_shape(new, new.shape)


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
    if result.shape != target.shape:
        raise ArgumentError(f"the result has the shape {result.shape}, not {target.shape}")
    _core.assign(target, result)
    delivered: _array.Array = target
    return delivered


def deliver_where(result: _array.Array, out: Any, casting: Any, where: Any) -> _array.Array:
    """As a ufunc does, which also broadcasts."""
    _check_cast(result, out, casting)
    if where is not True:
        result = choose(where, convert(result, out.dtype), out)
    if result.shape != out.shape:
        result = _views.broadcast_to(result, out.shape)
    return deliver(result, out)


choose: Operation = _Choice("where", 3)
element_at: Operation = _Lookup("element_at", 2)
count_before: Operation = _Search("search<false>", 3)
count_up_to: Operation = _Search("search<true>", 3)

absolute: Operation = Operation("absolute", 1)
arccos: Operation = Operation("arccos", 1)
arccosh: Operation = Operation("arccosh", 1)
arcsin: Operation = Operation("arcsin", 1)
arcsinh: Operation = Operation("arcsinh", 1)
arctan: Operation = Operation("arctan", 1)
arctanh: Operation = Operation("arctanh", 1)
bitwise_count: Operation = Operation("bitwise_count", 1)
cbrt: Operation = Operation("cbrt", 1)
ceil: Operation = Operation("ceil", 1)
conjugate: Operation = Operation("conjugate", 1)
cos: Operation = Operation("cos", 1)
cosh: Operation = Operation("cosh", 1)
deg2rad: Operation = Operation("deg2rad", 1)
degrees: Operation = Operation("degrees", 1)
exp: Operation = Operation("exp", 1)
exp2: Operation = Operation("exp2", 1)
expm1: Operation = Operation("expm1", 1)
fabs: Operation = Operation("fabs", 1)
floor: Operation = Operation("floor", 1)
invert: Operation = Operation("invert", 1)
isfinite: Operation = Operation("isfinite", 1)
isinf: Operation = Operation("isinf", 1)
isnan: Operation = Operation("isnan", 1)
log: Operation = Operation("log", 1)
log10: Operation = Operation("log10", 1)
log1p: Operation = Operation("log1p", 1)
log2: Operation = Operation("log2", 1)
logical_not: Operation = Operation("logical_not", 1)
negative: Operation = Operation("negative", 1)
positive: Operation = Operation("positive", 1)
rad2deg: Operation = Operation("rad2deg", 1)
radians: Operation = Operation("radians", 1)
reciprocal: Operation = Operation("reciprocal", 1)
rint: Operation = Operation("rint", 1)
sign: Operation = Operation("sign", 1)
signbit: Operation = Operation("signbit", 1)
sin: Operation = Operation("sin", 1)
sinh: Operation = Operation("sinh", 1)
sqrt: Operation = Operation("sqrt", 1)
square: Operation = Operation("square", 1)
tan: Operation = Operation("tan", 1)
tanh: Operation = Operation("tanh", 1)
trunc: Operation = Operation("trunc", 1)

add: Operation = Operation("add", 2)
arctan2: Operation = Operation("arctan2", 2)
bitwise_and: Operation = Operation("bitwise_and", 2)
bitwise_or: Operation = Operation("bitwise_or", 2)
bitwise_xor: Operation = Operation("bitwise_xor", 2)
copysign: Operation = Operation("copysign", 2)
divide: Operation = Operation("divide", 2)
equal: Operation = Operation("equal", 2)
float_power: Operation = Operation("float_power", 2)
floor_divide: Operation = Operation("floor_divide", 2)
fmax: Operation = Operation("fmax", 2)
fmin: Operation = Operation("fmin", 2)
fmod: Operation = Operation("fmod", 2)
gcd: Operation = Operation("gcd", 2)
greater: Operation = Operation("greater", 2)
greater_equal: Operation = Operation("greater_equal", 2)
heaviside: Operation = Operation("heaviside", 2)
hypot: Operation = Operation("hypot", 2)
lcm: Operation = Operation("lcm", 2)
left_shift: Operation = Operation("left_shift", 2)
less: Operation = Operation("less", 2)
less_equal: Operation = Operation("less_equal", 2)
logaddexp: Operation = Operation("logaddexp", 2)
logaddexp2: Operation = Operation("logaddexp2", 2)
logical_and: Operation = Operation("logical_and", 2)
logical_or: Operation = Operation("logical_or", 2)
logical_xor: Operation = Operation("logical_xor", 2)
maximum: Operation = Operation("maximum", 2)
minimum: Operation = Operation("minimum", 2)
multiply: Operation = Operation("multiply", 2)
nextafter: Operation = Operation("nextafter", 2)
not_equal: Operation = Operation("not_equal", 2)
remainder: Operation = Operation("remainder", 2)
right_shift: Operation = Operation("right_shift", 2)
subtract: Operation = Operation("subtract", 2)
power: Operation = _Power("power", 2)
