"""The package's exceptions and warnings."""


class Error(Exception):
    """The base of warpwatch's exceptions."""


class ArgumentError(Error, TypeError, ValueError):
    """A wrong count, type, layout, value or launch shape."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class CompileError(Error, RuntimeError):
    """The code does not compile. The message holds the compiler's."""


class UnsupportedError(Error, NotImplementedError):
    """The code needs what this device lacks."""


class OutOfMemoryError(Error, MemoryError):
    """There is too little host or device memory."""


class FaultError(Error, RuntimeError):
    """A kernel overran a host array, or faulted. A direct call's fault leaves a GPU unusable."""


class TimeLimitError(Error, TimeoutError):
    """A kernel ran past a time limit."""


class DeviceError(Error, RuntimeError):
    """The device, a CUDA library or the host compiler is missing."""


class CompileWarning(UserWarning):
    """The kernel compiles, but a missing header may have been meant to change it."""


class FallbackWarning(RuntimeWarning):
    """The CPU became the default device, because the installed NVIDIA driver cannot serve."""


class RepeatedUploadWarning(UserWarning):
    """A large NumPy array goes to the GPU again and again, unchanged."""


class MissingNameError(UnsupportedError, AttributeError):
    """One of NumPy's names that is left to other libraries."""


def outside_scope(what: str, is_attribute: bool = False) -> UnsupportedError:
    return (MissingNameError if is_attribute else UnsupportedError)(
        f"{what}: warpwatch leaves linear algebra, FFTs and complex numbers to other libraries\n"
        "  pass the array on with no copy, by cupy.from_dlpack(array) or torch.from_dlpack(array)"
    )
