"""Devices, and a private folder and cache for the tests."""

import os

import pytest

from support import BUILD, Bench, result_of

os.environ["WARPWATCH_CACHE_DIR"] = str(BUILD / "tests" / "cache")
os.environ.pop("WARPWATCH_DEVICE", None)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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


@pytest.fixture(scope="session")
def nvrtc(machine):
    found = next(library for library in machine["libraries"] if library["name"] == "nvrtc")
    if not found["path"]:
        pytest.skip("needs NVRTC")
