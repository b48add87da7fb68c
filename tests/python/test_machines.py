"""Machines with a driver that cannot serve, or with several GPUs and other users of them."""

from pathlib import Path

import pytest

from mock_libraries import build_driver, run_python

CHOOSE = """
import warnings
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print(ww.get_device(), ww.get_device(), ww.zeros(1).device)
for each in caught:
    print(each.category.__name__, each.message)
"""
ON_CPU = "cpu cpu cpu"


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    return [build_driver(tmp_path_factory.mktemp("driver")).parent]


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"MOCK_START_ERROR": 803}, "cannot start the NVIDIA driver"),
        ({"MOCK_START_ERROR": 100, "CUDA_VISIBLE_DEVICES": "3"}, "driver error 100"),
        ({"MOCK_DRIVER_VERSION": 11080}, "is for CUDA 11.8, and warpwatch needs 12.0"),
    ],
)
def test_falling_back_beside_a_driver_warns_once(driver, variables, words):
    shown = run_python(CHOOSE, driver, **{"CUDA_VISIBLE_DEVICES": None} | variables)
    assert shown.startswith(ON_CPU) and shown.count("FallbackWarning") == 1 and words in shown


def test_a_driver_that_does_not_load_is_not_called_missing():
    Path("libcuda.so.1").touch()
    shown = run_python(CHOOSE, [Path.cwd()], CUDA_VISIBLE_DEVICES=None)
    assert "FallbackWarning the CPU stands in for a GPU: cannot load the NVIDIA driver" in shown


@pytest.mark.parametrize(
    "choice",
    [{"CUDA_VISIBLE_DEVICES": ""}, {"CUDA_VISIBLE_DEVICES": "-1"}, {"WARPWATCH_DEVICE": "cpu"}],
)
def test_a_cpu_that_the_user_chose_needs_no_warning(driver, choice):
    assert run_python(CHOOSE, driver, MOCK_START_ERROR=100, **choice) == ON_CPU


def test_a_machine_with_no_driver_needs_no_warning(machine):
    found = next(each for each in machine["libraries"] if each["name"] == "driver")
    if not (found["problem"] or "").startswith("no NVIDIA driver"):
        pytest.skip("needs a machine with no driver")
    assert run_python(CHOOSE) == ON_CPU


def test_a_thread_keeps_its_context_or_its_lack_of_one(driver):
    script = """
    mock = ctypes.CDLL("libcuda.so.1")
    for before in (-1, 0, 1):
        if before >= 0:
            mock.mock_set_gpu(before)
        for device in ("cuda:0", "cuda:1"):
            assert ww.asarray([1, 2], device=device).numpy().tolist() == [1, 2]
            ww.synchronize(device)
            print(mock.mock_current_gpu(), end=" ")
    """
    assert run_python(script, driver) == "-1 -1 0 0 1 1"


def test_a_real_driver_is_left_with_no_context(gpu):
    script = """
    x = np.zeros(8, "f4")
    ww.Kernel("__global__ void k(float *x) { x[threadIdx.x] = 1; }")(x, grid=1, block=8)
    ww.benchmark(lambda: ww.map("x + 1", x=x))
    context = ctypes.c_void_p(1)
    ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context))
    print(x.sum(), context.value)
    """
    assert run_python(script) == "8.0 None"


# As PyTorch does, it shares a tensor only from its current GPU.
FRAMEWORK = """
import contextlib, sys, types

cuda = sys.modules[PACKAGE + ".cuda"] = types.SimpleNamespace(index=0)

@contextlib.contextmanager
def on_gpu(index):
    before, cuda.index = cuda.index, index
    yield
    cuda.index = before

cuda.device = cuda.Device = on_gpu
cuda.current_device = cuda.get_device_id = lambda: cuda.index
cuda.is_initialized = lambda: True
stream = types.SimpleNamespace(cuda_stream=0, ptr=0)
cuda.current_stream = cuda.get_current_stream = lambda index: stream

class Tensor:
    __module__ = PACKAGE

    def __init__(self, device):
        self.array = ww.asarray(np.zeros(4, "u1"), device=device)
        self.__dlpack_device__ = self.array.__dlpack_device__

    def __dlpack__(self, **options):
        if self.array.device.index != cuda.index:
            raise BufferError("Can't export tensors on a different CUDA device index")
        return self.array.__dlpack__(**options)

ctypes.CDLL("libcuda.so.1").mock_aim(0, 2)
kernel = ww.Kernel("__global__ void k(unsigned char *x) {}", device="cuda:1")
tensor = Tensor("cuda:1")
kernel(tensor)
print(ww.asarray(tensor).device, tensor.array.numpy().tolist(), cuda.index)
try:
    kernel(Tensor("cuda:0"))
except ww.ArgumentError as error:
    print(error)
"""


@pytest.mark.parametrize("package", ["torch", "cupy"])
def test_a_tensor_may_be_on_another_gpu_than_its_librarys_current_one(driver, nvrtc, package):
    shown = run_python(f"PACKAGE = {package!r}" + FRAMEWORK, driver).splitlines()
    assert shown[:2] == ["cuda:1 [7, 7, 0, 0] 0", "`x` is on cuda:0, but the work runs on cuda:1"]
