"""Where a kernel's code came from, so that a job, which compiles it again, judges that code."""

import hashlib
import os
import re
from collections.abc import Iterable

from ._errors import FileError

_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([^">\0\n]+)[">]', re.MULTILINE)
_STRING_NAME = "source.cu"


def _read(path: str) -> bytes | None:
    """None for anything but a regular file that can be read."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    except OSError:
        pass
    return None


def _digest(contents: bytes | None) -> bytes | None:
    return None if contents is None else hashlib.sha256(contents).digest()


def _current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:
        return os.curdir


class Origin:
    """A source text or an absolute path, with the state of each file that it may read."""

    def __init__(self, text: bytes | None, path: str | None, include: Iterable[str]) -> None:
        self._text = text
        self._path = path or os.path.join(_current_folder(), _STRING_NAME)
        self._digests: dict[str, bytes | None] = {}
        if text is None:
            text = _read(self._path)
            self._digests[self._path] = _digest(text)
        self._note_headers(text or b"", include)

    def _note_headers(self, text: bytes, include: Iterable[str]) -> None:
        """Notes absent ones too, since a new file there would be read."""
        home = os.path.dirname(self._path)
        # A toolkit's headers are many, and do not change.
        searched = [each for each in include if not os.path.exists(f"{each}/cuda_runtime.h")]
        pending, scanned = [(home, text)], set()
        while pending:
            folder, code = pending.pop()
            for name in map(os.fsdecode, _INCLUDE.findall(code)):
                for path in {os.path.join(each, name) for each in (folder, home, *searched)}:
                    if path in self._digests:
                        continue
                    contents = _read(path)
                    self._digests[path] = _digest(contents)
                    if contents and os.path.realpath(path) not in scanned:
                        scanned.add(os.path.realpath(path))
                        pending.append((os.path.dirname(path), contents))

    def for_job(self, kernel_name: str) -> tuple[bytes | None, bytes]:
        """The text, or None to read the file, and the path. A changed file is refused."""
        for path, digest in self._digests.items():
            if _digest(_read(path)) != digest:
                raise FileError(
                    f"{path} has changed since {kernel_name}() was compiled, so a job would judge "
                    "other code than a call runs\n  make the Kernel again"
                )
        # The short name reads better in messages.
        is_here = self._text is not None and os.path.dirname(self._path) == _current_folder()
        return self._text, os.fsencode(_STRING_NAME if is_here else self._path)
