from collections.abc import Callable
from typing import Any, SupportsIndex, final

import numpy as np
from numpy.typing import NDArray

from . import _array
from ._exchange import Streams
from ._types import Element, Layout

version: str

@final
class Device:
    @property
    def kind(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def index(self) -> int: ...
    def release_idle_memory(self) -> None: ...

def get_device(name: Device | str | None = None, /) -> Device: ...
def set_device(device: Device | str, /) -> None: ...

# Workflows

def run_job(
    source: bytes | None,
    path: bytes,
    launch: tuple[object, ...],
    expectations: tuple[object, ...],
    command: str,
    words: tuple[bytes, ...],
    takes_signals: bool,
    /,
) -> tuple[bool, bytes, bytes, bytes, bytes]: ...

# Benchmarks

def run_benchmark(
    function: Callable[[], object], samples: int, max_time: float, /
) -> tuple[float | None, float, float | None, float | None, int, str, str]: ...

# Kernels and arrays

class Kernel:
    @property
    def name(self) -> str: ...
    @property
    def device(self) -> Device: ...
    @property
    def parameters(self) -> tuple[str, ...]: ...
    def __call__(
        self,
        *arguments: object,
        grid: SupportsIndex | tuple[SupportsIndex, ...] | list[Any] | None = None,
        block: SupportsIndex | tuple[SupportsIndex, ...] | list[Any] | None = None,
        shared: SupportsIndex | None = None,
    ) -> None: ...
    def _compile(
        self,
        device: Device | str | None,
        form: str,
        text: bytes,
        name: str | None,
        defines: tuple[bytes, ...],
        include: tuple[bytes, ...],
        options: tuple[bytes, ...],
        fast_math: bool,
        /,
    ) -> str: ...
    def _byte_types(self, index: int, /) -> bytes: ...

class Array:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def device(self) -> Device: ...
    @property
    def _element(self) -> Element: ...
    @property
    def _address(self) -> int: ...
    @property
    def _is_read_only(self) -> bool: ...
    def _view(self, first: int, shape: tuple[int, ...], /) -> _array.Array: ...
    def _resize(self, shape: tuple[int, ...], /) -> None: ...
    def _read(self, host: NDArray[Any], /) -> None: ...
    def _write(self, host: NDArray[Any], /) -> None: ...
    def _share(self, stream: int, streams: Streams, /) -> None: ...

@final
class PinnedMemory:
    def __new__(cls, device: Device | str | None, size_bytes: int, /) -> PinnedMemory: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

def allocate(device: Device | str | None, layout: Layout, /) -> _array.Array: ...
def borrow(
    device: Device | str,
    address: int,
    layout: Layout,
    owner: object,
    streams: Streams | None,
    is_read_only: bool,
    /,
) -> _array.Array: ...
def import_capsule(
    capsule: object, name: str, streams: Streams | None, is_read_only: bool, /
) -> _array.Array: ...
def export_capsule(array: Array, is_versioned: bool, is_copy: bool, /) -> object: ...
def fill(array: Array, value: float, /) -> None: ...
def sequence(array: Array, start: float, step: float, /) -> None: ...
def linspace(array: Array, first: float, last: float, /) -> None: ...
def uniform(array: Array, low: float, high: float, seed: int, /) -> None: ...
def normal(array: Array, mean: float, deviation: float, seed: int, /) -> None: ...
def copy(target: Array, source: Array, /) -> None: ...
def synchronize(device: Device | str | None = None) -> None: ...

# It gives an Array or None, as the code decides.
def map(
    code: str,
    /,
    *,
    device: Device | str | None = None,
    preamble: str | None = None,
    fast_math: bool = False,
    **operands: object,
) -> _array.Array | Any: ...

# It gives a NumPy scalar, of a type that the code decides.
def reduce(
    code: str,
    /,
    op: str = "sum",
    *,
    identity: str | float | np.generic | None = None,
    device: Device | str | None = None,
    preamble: str | None = None,
    fast_math: bool = False,
    **operands: object,
) -> Any: ...
def scan(
    code: str,
    /,
    op: str = "sum",
    *,
    exclusive: bool = False,
    identity: str | float | np.generic | None = None,
    device: Device | str | None = None,
    preamble: str | None = None,
    fast_math: bool = False,
    **operands: object,
) -> _array.Array: ...
def select(
    code: str,
    predicate: str,
    /,
    *,
    device: Device | str | None = None,
    preamble: str | None = None,
    fast_math: bool = False,
    **operands: object,
) -> _array.Array: ...
def unique(
    code: str,
    /,
    *,
    device: Device | str | None = None,
    preamble: str | None = None,
    fast_math: bool = False,
    **operands: object,
) -> _array.Array: ...
def scan_by_key(
    key: str,
    code: str,
    /,
    op: str = "sum",
    *,
    exclusive: bool = False,
    identity: str | float | np.generic | None = None,
    device: Device | str | None = None,
    preamble: str | None = None,
    fast_math: bool = False,
    **operands: object,
) -> _array.Array: ...
def reduce_by_key(
    key: str,
    code: str,
    /,
    op: str = "sum",
    *,
    identity: str | float | np.generic | None = None,
    device: Device | str | None = None,
    preamble: str | None = None,
    fast_math: bool = False,
    **operands: object,
) -> tuple[_array.Array, _array.Array]: ...
