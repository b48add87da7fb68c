from collections.abc import Callable
from typing import final

version: str

@final
class Device:
    @property
    def kind(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def index(self) -> int: ...

def get_device(name: Device | str | None = None, /) -> Device: ...
def set_device(device: Device | str, /) -> None: ...

# Workflows

def run_job(
    source: bytes,
    is_path: bool,
    launch: tuple[object, ...],
    expectations: tuple[object, ...],
    command: str,
    words: tuple[bytes, ...],
    takes_signals: bool,
    /,
) -> tuple[bool, bytes, bytes, bytes]: ...

# Benchmarks

def run_benchmark(
    function: Callable[[], object], samples: int, max_time: float, /
) -> tuple[float | None, float, float | None, float | None, int, str, str]: ...

# Kernels and arrays
