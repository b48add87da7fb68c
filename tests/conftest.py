"""Devices, and a private folder and cache for the tests."""

import ctypes
import os
import shutil
import sys
from pathlib import Path

import pytest

from browser import Browser
from profiling import MOCKS
from support import BUILD, Bench, result_of
from visitor import Visitor, public_folder

os.environ["WARPWATCH_CACHE_DIR"] = str(BUILD / "tests" / "cache")
os.environ.pop("WARPWATCH_DEVICE", None)
sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")]))
# Otherwise each process that imports NumPy starts a thread for each core, which spins at first.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Otherwise Taichi asks its makers' server for its latest version.
os.environ["TI_SKIP_VERSION_CHECK"] = "ON"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def visitor():
    with public_folder() as folder:
        yield Visitor(folder)


@pytest.fixture(scope="session")
def machine():
    return result_of("devices")


@pytest.fixture(scope="session")
def has_gpu(machine):
    return machine["devices"][0]["kind"] == "cuda"


@pytest.fixture(scope="session")
def gpu(has_gpu):
    if not has_gpu and os.environ.get("WARPWATCH_REQUIRE_GPU"):
        pytest.fail("no GPU was found")
    if not has_gpu:
        pytest.skip("needs a GPU")
    return Bench("cuda")


@pytest.fixture(scope="session")
def cpu():
    return Bench("cpu")


@pytest.fixture(params=["cpu", "gpu"])
def bench(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module", params=["cpu", "gpu"])
def device(request):
    """Each back end in turn, as the Python package's default device."""
    import warpwatch

    request.getfixturevalue(request.param)
    before = warpwatch.get_device()
    warpwatch.set_device("cpu" if request.param == "cpu" else "cuda")
    yield warpwatch.get_device()
    warpwatch.set_device(before)


@pytest.fixture(scope="session")
def mocks():
    if not MOCKS.joinpath("libcupti.so.13").exists():
        pytest.skip("needs a build with CUPTI's headers")


@pytest.fixture(scope="session")
def nvrtc(machine):
    found = next(library for library in machine["libraries"] if library["name"] == "nvrtc")
    if not found["path"]:
        pytest.skip("needs NVRTC")


@pytest.fixture(scope="session")
def export(nvrtc):
    """Compiles a file or a source for sm_90 unless told, which needs no GPU."""
    library = ctypes.CDLL(BUILD / "lib" / "libwarpwatch.so")
    library.ww_last_error.restype = ctypes.c_char_p

    def compile_to(source, output="out.cubin", name=None, architecture=90):
        is_file = isinstance(source, Path)
        function = library.ww_kernel_export_file if is_file else library.ww_kernel_export
        kernel = name and name.encode()
        status = function(os.fsencode(source), kernel, None, architecture, output.encode())
        assert status == 0, library.ww_last_error().decode()

    return compile_to


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    program = shutil.which("chromium")
    if not program:
        pytest.skip("needs Chromium")
    opened = Browser(program, tmp_path_factory.mktemp("chromium"))
    yield opened
    opened.close()
