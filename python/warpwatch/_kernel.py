"""Compiled kernels."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import NoReturn, Self, TypeAlias

from . import _core
from ._errors import ArgumentError, CompileWarning
from ._job import Workflows
from ._origin import Origin
from ._types import BYTES, NAMES, UINT8, Element, name_of, numbers_in, size_of

Defines: TypeAlias = Mapping[str, object] | Iterable[str]
PathLike: TypeAlias = str | os.PathLike[str]

_FAST_MATH = frozenset({"--use_fast_math", "-use_fast_math"})


def _texts(given: PathLike | Iterable[PathLike]) -> tuple[str, ...]:
    items = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(os.fspath(item) for item in items)


def _definitions(defines: Defines) -> tuple[str, ...]:
    if not isinstance(defines, Mapping):
        return _texts(defines)
    return tuple(_definition(name, value) for name, value in defines.items())


def _definition(name: str, value: object) -> str:
    if value is None:
        return name
    return f"{name}={int(value) if isinstance(value, bool) else value}"


def _values_of(flag: str, options: Iterable[str]) -> tuple[str, ...]:
    return tuple(each[len(flag) :] for each in options if each.startswith(flag) and each != flag)


def _is_for_nvrtc(option: str) -> bool:
    return not (option in _FAST_MATH or _values_of("-D", [option]) or _values_of("-I", [option]))


class Kernel(_core.Kernel, Workflows):
    """A CUDA kernel, compiled for one device: call it as `kernel(*arguments, grid=, block=)`.

    `name` chooses among several kernels, as in "image::flip" or "sum<int, 64>". The other options
    are nvcc's -D, -I and --use_fast_math, and further options for NVRTC.
    """

    __module__ = "warpwatch"

    def __init__(
        self,
        source: str,
        name: str | None = None,
        *,
        defines: Defines = (),
        include: PathLike | Iterable[PathLike] = (),
        fast_math: bool = False,
        compile_options: Iterable[str] = (),
        device: _core.Device | str | None = None,
    ) -> None:
        if not isinstance(source, str):
            raise ArgumentError(
                f"`source` must be a string, not {type(source).__name__}\n"
                "  for a file, use Kernel.from_file()"
            )
        self._configure(name, defines, include, fast_math, compile_options)
        text = source.encode(errors="surrogateescape")
        origin = Origin(text, None, self._include)
        self._build(device, "source", text)
        self._origin = origin

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        name: str | None = None,
        *,
        defines: Defines = (),
        include: PathLike | Iterable[PathLike] = (),
        fast_math: bool = False,
        compile_options: Iterable[str] = (),
        device: _core.Device | str | None = None,
    ) -> Self:
        """Compiles a source file, or on a GPU loads a .ptx or .cubin file."""
        kernel = cls.__new__(cls)
        whole_path = os.path.abspath(path)
        kernel._configure(name, defines, include, fast_math, compile_options)
        is_image = whole_path.endswith((".ptx", ".cubin"))
        if is_image and (kernel._defines or kernel._include or fast_math or compile_options):
            raise ArgumentError(f"{path} is compiled already, so it takes no compiler options")
        kernel._origin = Origin(None, whole_path, kernel._include)
        kernel._build(device, "image" if is_image else "file", os.fsencode(whole_path))
        return kernel

    def _configure(
        self,
        name: str | None,
        defines: Defines,
        include: PathLike | Iterable[PathLike],
        fast_math: bool,
        compile_options: Iterable[str],
    ) -> None:
        self._name = name
        # A job applies these three options on every device, so a call has to as well.
        options = _texts(compile_options)
        self._defines = _definitions(defines) + _values_of("-D", options)
        self._include = tuple(map(os.path.abspath, _texts(include) + _values_of("-I", options)))
        self._fast_math = bool(fast_math) or not _FAST_MATH.isdisjoint(options)
        self._compile_options = tuple(filter(_is_for_nvrtc, options))
        self._fitting_records: set[tuple[int, Element]] = set()

    def _build(self, device: _core.Device | str | None, form: str, text: bytes) -> None:
        defines, include, options = (
            tuple(map(os.fsencode, texts))
            for texts in (self._defines, self._include, self._compile_options)
        )
        doubts = self._compile(
            device, form, text, self._name, defines, include, options, self._fast_math
        )
        for doubt in doubts.splitlines():
            warnings.warn(doubt, CompileWarning, stacklevel=3)

    def __repr__(self) -> str:
        return f"<warpwatch.Kernel {self.name}({', '.join(self.parameters)}) on {self.device}>"

    def _refuse_count(self, count: int) -> NoReturn:
        names = self.parameters
        missing = ", ".join(f"`{name}`" for name in names[count:])
        raise ArgumentError(
            f"{self.name}({', '.join(names)}) takes {len(names)} "
            f"argument{'' if len(names) == 1 else 's'}, but was given {count}"
            + (f": {missing} missing" if missing else "")
        )

    def _check_record(self, index: int, element: Element) -> None:
        """Refuses a dtype whose numbers would be read as others, where either side is a struct."""
        if (index, element) in self._fitting_records:
            return
        name = self.parameters[index]
        misfit = _describe_misfit(element, self._byte_types(index), name)
        if misfit:
            raise ArgumentError(f"`{name}` is {name_of(element)}, but {self.name}() takes {misfit}")
        self._fitting_records.add((index, element))


def _describe_misfit(element: Element, wanted: bytes, name: str) -> str | None:
    """`wanted` has a ww_type for each byte. It is empty for void *, which takes anything."""
    size = size_of(element)
    if isinstance(element, int):
        if element == UINT8:
            return None
        fits = len(wanted) % size == 0
        numbers = [(offset, element) for offset in range(0, len(wanted), size)]
    else:
        fits = len(wanted) == size
        numbers = list(numbers_in(element, name))
    if wanted and not fits:
        return (
            f"elements of {len(wanted)} bytes, not {size}\n"
            "  match the fields' types, and for C's padding make the dtype with align=True"
        )
    if not isinstance(element, int) and element.kind == "c" and set(wanted) == {BYTES}:
        pair = ",".join([f"f{size // 2}"] * 2)
        return f'a type whose fields are not known\n  if they match, pass .view("{pair}")'
    for offset, code in numbers if wanted else ():
        for found in wanted[offset : offset + size_of(code)]:
            if found not in (code, BYTES):
                return f"{NAMES[found]} at byte {offset}, where this has {NAMES[code]}"
    return None
