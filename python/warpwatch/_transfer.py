"""Marks that narrow how a host array is copied. They do nothing to a device array."""

from typing import ClassVar


class Transfer:
    __slots__ = ("array",)
    _transfer: ClassVar[int]  # a ww_transfer

    def __init__(self, array: object, /) -> None:
        self.array = array


class In(Transfer):
    """The array is copied to the device, and never changed."""

    __slots__ = ()
    _transfer = 1


class Out(Transfer):
    """The array is only copied back: the code must write every element, and read none first."""

    __slots__ = ()
    _transfer = 2


class InOut(Transfer):
    """The array is copied both ways."""

    __slots__ = ()
    _transfer = 3
