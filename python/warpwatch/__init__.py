"""Run, check and time CUDA kernels, on a GPU or on the CPU."""

from . import _core
from ._array import Array
from ._benchmark import Benchmark, benchmark
from ._core import (
    Device,
    get_device,
    map,
    reduce,
    reduce_by_key,
    scan,
    scan_by_key,
    select,
    set_device,
    sort_by_key,
    synchronize,
    unique,
)
from ._creation import (
    arange,
    asarray,
    empty,
    from_dlpack,
    full,
    linspace,
    normal,
    pinned,
    uniform,
    zeros,
)
from ._errors import (
    ArgumentError,
    CompileError,
    CompileWarning,
    DeviceError,
    Error,
    FallbackWarning,
    FaultError,
    FileError,
    OutOfMemoryError,
    RepeatedUploadWarning,
    TimeLimitError,
    UnsupportedError,
)
from ._kernel import Kernel
from ._notebook import load_ipython_extension
from ._transfer import In, InOut, Out

__version__: str = _core.version
from ._results import ExplainResult, Finding, Improvement, Result, TimeResult, TuneResult

__all__ = [
    "ArgumentError",
    "Array",
    "Benchmark",
    "CompileError",
    "CompileWarning",
    "Device",
    "DeviceError",
    "Error",
    "ExplainResult",
    "FallbackWarning",
    "FaultError",
    "FileError",
    "Finding",
    "Improvement",
    "In",
    "InOut",
    "Kernel",
    "Out",
    "OutOfMemoryError",
    "RepeatedUploadWarning",
    "Result",
    "TimeLimitError",
    "TimeResult",
    "TuneResult",
    "UnsupportedError",
    "arange",
    "asarray",
    "benchmark",
    "empty",
    "from_dlpack",
    "full",
    "get_device",
    "linspace",
    "load_ipython_extension",
    "map",
    "normal",
    "pinned",
    "reduce",
    "reduce_by_key",
    "scan",
    "scan_by_key",
    "select",
    "set_device",
    "sort_by_key",
    "synchronize",
    "uniform",
    "unique",
    "zeros",
]
