"""The findings that call sites make possible, with the mock of CUPTI."""

import pytest

from profiling import calls, findings, install_package, line_of, mock_program, profile

pytestmark = pytest.mark.usefixtures("mocks")

ARRAYS = """
class Array:
    def __init__(self, cuda):
        self.cuda = cuda
    def __add__(self, other):
        self.cuda.mock_launch(b"cupy_add__float32_float32_float32", 1, 100000)
        return self
    def sum(self):
        self.cuda.mock_launch(b"cupy_sum", 1, 100000)
        return self
    def __float__(self):
        self.cuda.mock_read_result()
        return 1.0
"""


def profile_arrays(body):
    start = "cuda.mock_init()\n" + install_package("cupy", ARRAYS) + "x = cupy.Array(cuda)\n"
    return profile(*mock_program(body, start=start))


def test_a_line_of_elementwise_kernels_is_fusable():
    result = profile_arrays("""
        for _ in range(10):
            y = x + x + x + x  # chain
            y = (x + x).sum()
        for _ in range(10):
            x = x + x
    """)
    (found,) = [each for each in result["findings"] if each["rule"] == "fusable-kernels"]
    assert (found["line"], found["stake_ns"]) == (line_of("chain"), 10 * 2 * 100000)
    assert (found["evidence"]["kernels"], found["evidence"]["chains"]) == (3, 10)
    assert "cupy.fuse" in found["remedy"]


@pytest.mark.parametrize(("period", "is_found"), [(1, True), (25, False)])
def test_a_wait_in_each_turn_is_found_at_its_line(period, is_found):
    result = profile_arrays(f"""
        for turn in range(100):
            x = x + x
            if turn % {period} == 0: float(x)  # wait
            time.sleep(0.2 if turn == 0 else 0.0001)
    """)
    found = findings(result).get("sync-in-loop")
    assert bool(found) == is_found
    if is_found:
        assert (found["line"], found["evidence"]["waits"]) == (line_of("wait"), 99)
        assert 98 * 100000 <= found["stake_ns"] <= result["phases_ns"]["kernels"] + 100 * 1000
        assert found["evidence"]["stall_ns"] < result["phases_ns"]["idle"] - 0.2e9
        assert "float()" in found["remedy"]


@pytest.mark.parametrize(
    ("package", "kernel", "shape", "duration_ns", "rule", "remedy"),
    [
        ("numba", "own", (16, 256), 1000000, "tiny-grid", "more blocks"),
        ("triton", "own", (16, 128), 1000000, "tiny-grid", "num_warps"),
        ("triton", "own", (500000, 128), 400000, "short-blocks", "block size"),
        ("triton", "own", (2048, 32), 1000000, "few-warps", "raise num_warps"),
        ("torch", "ampere_sgemm_64x32_nn", (16, 128), 1000000, "tensor-cores-unused", "high"),
        ("triton", "own", (100000, 32), 1000000, None, None),
        ("torch", "_ZN2at6native6reduceEPf", (16, 256), 1000000, None, None),
        ("cupy", "cupy_sum", (500000, 128), 400000, None, None),
        ("jax", "input_reduce_fusion", (16, 256), 1000000, None, None),
        ("torch", "own", (16, 256), 1000000, None, None),
        ("numba", "own", (80, 256), 1000000, None, None),
        ("numba", "own", (2048, 32), 1000000, None, None),
        ("triton", "own", (500000, 128), 2000000, None, None),
        ("torch", "sm90_xmma_gemm_f32f32_tf32f32_f32_nn", (16, 384), 1000000, None, None),
    ],
)
def test_a_kernel_is_judged_in_its_library_s_terms(
    package, kernel, shape, duration_ns, rule, remedy
):
    code = f"def run(cuda):\n    cuda.mock_launch({kernel.encode()}, 10, {duration_ns})"
    body = f"{install_package(package, code)}cuda.mock_set_shape{shape}\n{package}.run(cuda)  # run"
    found = findings(profile(*mock_program(body)))
    assert set(found) == ({rule} if rule else set())
    if rule:
        assert found[rule]["line"] == line_of("run") and remedy in found[rule]["remedy"]
        assert 0.8 <= found[rule]["stake_ns"] / (10 * duration_ns) <= 1


def test_numba_s_compilation_is_jit_and_its_kernels_have_plain_names():
    code = """
import time
def run(cuda):
    time.sleep(0.3)
    cuda.mock_call(b"cuLibraryLoadData")
    cuda.mock_launch(b"_ZN8__main__6smoothB2v1B12cw51cXTLSUwvEf", 1, 1000)
"""
    result = profile(*mock_program(install_package("numba", code) + "numba.run(cuda)  # run"))
    assert calls(result) == {"__main__::smooth": 1}
    assert result["phases_ns"]["compile"] >= 0.3e9 > result["phases_ns"]["idle"]
    found = findings(result)["first-call-cost"]
    assert found["line"] == line_of("run") and "cache=True" in found["remedy"]
