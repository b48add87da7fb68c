"""The `%%cuda` cell magic, which `%load_ext warpwatch` gives IPython and Jupyter."""

import codecs
import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from ._errors import ArgumentError, DeviceError, Error

COMMANDS = ("check", "explain", "run", "tune")
SOURCE = "cell.cu"

last_folder = ""


class Shell(Protocol):
    def register_magic_function(
        self, func: Callable[[str, str], None], magic_kind: str, magic_name: str
    ) -> None: ...


class CellError(Error):
    """A cell failed. Its output says why, so IPython shows no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def load_ipython_extension(shell: Shell) -> None:
    """IPython calls this for `%load_ext warpwatch`."""
    shell.register_magic_function(cuda, "cell", "cuda")


def cuda(line: str, cell: str) -> None:
    """Builds and runs the cell as a CUDA program, on the GPU if there is one with nvcc.

    %%cuda [NVCC'S OPTIONS] [-- ARG...]
    %%cuda check|explain|run|tune [OPTION...] [-- ARG...]
    """
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise ArgumentError(f"cannot read the words after %%cuda: {error}") from None
    with cell_folder() as folder:
        source = Path(folder, SOURCE)
        # The first line stands for the magic's, so that line numbers are the cell's.
        source.write_text("\n" + cell, encoding="utf-8")
        if words and words[0] in COMMANDS:
            command = [find_command(), words[0], str(source), "-I.", *words[1:]]
            show(command, f"warpwatch {words[0]}", folder)
        else:
            build_and_run(source, words)


@contextlib.contextmanager
def cell_folder() -> Iterator[str]:
    """Each cell's has the same name, since the cache knows a program by its path."""
    global last_folder
    try:
        os.mkdir(last_folder, 0o700)
    except OSError:
        last_folder = tempfile.mkdtemp(prefix="warpwatch-")
    folder = last_folder
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def build_and_run(source: Path, words: list[str]) -> None:
    end = words.index("--") if "--" in words else len(words)
    options, arguments = words[:end], words[end + 1 :]
    if options and not options[0].startswith("-") and not Path(options[0]).exists():
        raise ArgumentError(
            f"%%cuda takes {', '.join(COMMANDS)} or nvcc's options, not `{options[0]}`"
        )
    folder, program = str(source.parent), str(source.with_suffix(""))
    compiler = find_gpu_compiler() or [find_command(), "nvcc"]
    show([*compiler, str(source), "-I.", "-o", program, *options], "the build", folder)
    show([program, *arguments], "the program", folder)


def find_command() -> str:
    """The command of this same installation: in a wheel, or else in a build folder."""
    package = Path(__file__).absolute().parent
    for root in package, package.parent.parent:
        if (root / "bin" / "warpwatch").is_file():
            return str(root / "bin" / "warpwatch")
    raise DeviceError(f"the warpwatch command is not in {package / 'bin'}; install it again")


def find_gpu_compiler() -> list[str] | None:
    """nvcc and its option for the GPU that warpwatch would use, if there are both."""
    nvcc = shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin")
    if not nvcc or os.environ.get("WARPWATCH_DEVICE") == "cpu":
        return None
    # Asked in another process, so that this one holds no context on the GPU.
    asked = subprocess.run([find_command(), "devices", "--json", "-"], capture_output=True)
    first = json.loads(asked.stdout)["devices"][0] if asked.returncode == 0 else {}
    return [nvcc, f"-arch={first['architecture']}"] if first.get("kind") == "cuda" else None


def show(command: list[str], subject: str, folder: str) -> None:
    """Runs it, with its output in the cell as it comes. An interrupt ends all that it started."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdout is not None
        try:
            while chunk := os.read(process.stdout.fileno(), 1 << 16):
                sys.stdout.write(decoder.decode(chunk).replace(f"{folder}/", ""))
                sys.stdout.flush()
            status = process.wait()
        except BaseException:
            end(process)
            raise
    if status < 0:
        raise CellError(f"{subject} was ended by signal {-status} ({signal.strsignal(-status)})")
    if status > 0:
        raise CellError(f"{subject} exited with status {status}")


def end(process: "subprocess.Popen[bytes]") -> None:
    """The command ends its own children on SIGTERM, which a program may ignore."""
    with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(2)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
