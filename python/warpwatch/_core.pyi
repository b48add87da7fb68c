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

# Benchmarks

# Kernels and arrays
