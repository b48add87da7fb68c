"""NumPy's names over warpwatch.Array, whose expressions run fused: `import warpwatch.numpy as cp`."""

from typing import Any

import numpy as _np
from numpy import (
    broadcast_shapes,
    dtype,
    e,
    errstate,
    float16,
    float32,
    float64,
    floating,
    inf,
    int8,
    int16,
    int32,
    int64,
    integer,
    intp,
    isdtype,
    issubdtype,
    nan,
    newaxis,
    pi,
    promote_types,
    uint8,
    uint16,
    uint32,
    uint64,
)
from numpy import bool_ as bool

from . import _dispatch, _operations
from . import _random as random
from ._array import Array as ndarray  # noqa: N813
from ._errors import outside_scope as _outside_scope
from ._elementwise import (
    allclose,
    array_equal,
    clip,
    divmod,
    imag,
    isclose,
    nan_to_num,
    real,
    round,
    where,
)
from ._indexing import flatnonzero, nonzero, take, take_along_axis
from ._joining import concatenate, diff, hstack, meshgrid, repeat, roll, stack, tile, vstack
from ._numpy_creation import (
    arange,
    array,
    asarray,
    ascontiguousarray,
    copy,
    empty,
    empty_like,
    eye,
    from_dlpack,
    full,
    full_like,
    identity,
    linspace,
    ones,
    ones_like,
    tril,
    triu,
    zeros,
    zeros_like,
)
from ._reductions import (
    all,
    any,
    argmax,
    argmin,
    count_nonzero,
    cumprod,
    cumsum,
    max,
    mean,
    min,
    prod,
    ptp,
    std,
    sum,
    var,
)
from ._sorting import (
    argsort,
    searchsorted,
    sort,
    unique,
    unique_all,
    unique_counts,
    unique_inverse,
    unique_values,
)
from ._standard import astype, can_cast, cumulative_prod, cumulative_sum, finfo, iinfo, result_type
from ._standard import NamespaceInfo as __array_namespace_info__  # noqa: N813
from ._views import (
    broadcast_arrays,
    broadcast_to,
    diagonal,
    expand_dims,
    flip,
    matrix_transpose,
    moveaxis,
    ravel,
    reshape,
    split,
    squeeze,
    swapaxes,
    transpose,
    unstack,
)

__array_api_version__ = "2024.12"

_OTHER_NAMES = {
    "abs": "absolute",
    "acos": "arccos",
    "acosh": "arccosh",
    "amax": "max",
    "amin": "min",
    "around": "round",
    "asin": "arcsin",
    "asinh": "arcsinh",
    "atan": "arctan",
    "atan2": "arctan2",
    "atanh": "arctanh",
    "bitwise_invert": "invert",
    "bitwise_left_shift": "left_shift",
    "bitwise_not": "invert",
    "bitwise_right_shift": "right_shift",
    "bool_": "bool",
    "concat": "concatenate",
    "conj": "conjugate",
    "mod": "remainder",
    "permute_dims": "transpose",
    "pow": "power",
    "true_divide": "divide",
}
globals().update(_operations.BY_NAME)
globals().update({other: globals()[name] for other, name in _OTHER_NAMES.items()})


def asnumpy(a: Any) -> Any:
    """A copy on the host."""
    return _np.asarray(a)


def shape(a: Any) -> tuple[int, ...]:
    return a.shape if isinstance(a, ndarray) else _np.shape(a)


def ndim(a: Any) -> int:
    return len(shape(a))


def size(a: Any, axis: int | None = None) -> int:
    return int(_np.prod(shape(a), dtype=int)) if axis is None else shape(a)[axis]


def __getattr__(name: str) -> Any:
    if name in _dispatch.LINEAR_ALGEBRA or name in ("linalg", "fft", "complex64", "complex128"):
        raise _outside_scope(f"warpwatch.numpy.{name}", is_attribute=True)
    raise AttributeError(f"warpwatch.numpy has no `{name}`")
