"""NumPy's own functions, given an Array. They run on its device, or raise."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _array
from ._errors import UnsupportedError, outside_scope

LINEAR_ALGEBRA = frozenset(
    [
        "cross",
        "dot",
        "einsum",
        "inner",
        "kron",
        "matmul",
        "matvec",
        "tensordot",
        "trace",
        "vdot",
        "vecdot",
        "vecmat",
    ]
)

# They compare on the host, since the other array is most often there, and give one truth value.
_ON_THE_HOST = (np.allclose, np.array_equal)


def _find(name: str, module: str = "numpy") -> Any:
    if name in LINEAR_ALGEBRA or module.startswith(("numpy.linalg", "numpy.fft")):
        raise outside_scope(f"{module}.{name}()")
    found = vars(importlib.import_module("warpwatch.numpy")).get(name)
    if found is None or module != "numpy":
        raise UnsupportedError(
            f"{module}.{name}() does not work on a warpwatch.Array\n"
            "  copy it to the host with numpy.asarray(), or use cupy.from_dlpack()"
        )
    return found


def call_ufunc(
    ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    found = _find(ufunc.__name__)
    if not hasattr(found, method):
        raise UnsupportedError(f"numpy.{ufunc.__name__}.{method}() does not work on an Array")
    return getattr(found, method)(*inputs, **options)


def call_function(
    function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[str, Any]
) -> Any:
    if function not in _ON_THE_HOST:
        return _find(function.__name__, function.__module__)(*arguments, **options)

    def on_host(value: object) -> object:
        return value.numpy() if isinstance(value, _array.Array) else value

    return function(
        *map(on_host, arguments), **{key: on_host(each) for key, each in options.items()}
    )
