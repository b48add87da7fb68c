"""Textures, cuBLAS, cuRAND and Thrust in whole programs."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import warpwatch

PROGRAMS = Path(__file__).parents[1] / "programs"


def build(source, *flags):
    warpwatch("nvcc", PROGRAMS / source, "-o", "program", *flags)


def run(*words, status=0):
    done = subprocess.run(["./program", *words], capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def printed(done):
    return dict(line.split(": ") for line in done.stdout.splitlines() if ": " in line)


def spelled(values):
    return " ".join(f"{value:g}" for value in np.ravel(values, order="F"))


# Texel i holds 256 i.
FETCHED = {
    "wrap": "512 256 0 768",
    "mirror": "256 256 768 0",
    "clamp": "0 256 768 768",
    "border": "0 256 0 0",
    "wrap in texels": "768",
    "weights": "0 77 640 768",  # 0.3 is 77/256 in 8 bits
    "seam": "384",
    "volume": "896 1280",
    "layers": "384 1408",
    "surface": "1537 1793",
    "overrun": "cudaErrorInvalidValue",
    "pitched": "1280 768",
    "bytes": "0 -1 -1 1 0",
    "blended integers": "cudaErrorInvalidFilterSetting",
}


def test_textures_are_read_as_the_programming_guide_says():
    build("textures.cu")
    assert printed(run()) == FETCHED


def check_blas_and_random(done):
    def matrix(rows, columns, leading):
        return np.arange(1, 13).reshape(leading, -1, order="F")[:rows, :columns]

    product = 2 * matrix(2, 3, 4) @ matrix(3, 2, 3)
    lines = printed(done)
    # These four are what NVIDIA's library draws.
    assert np.allclose(np.double(lines.pop("uniform").split()), [0.145468, 0.434899], rtol=1e-5)
    assert np.allclose(np.double(lines.pop("normal").split()), [0.780974, 0.146282], rtol=1e-5)
    assert lines == {
        "gemm": spelled(product),
        "transposed": spelled(2 * matrix(3, 2, 4).T @ matrix(2, 3, 3).T + 3 * product),
        "gemv": spelled(2 * matrix(3, 2, 4).T @ [5, 3, 1]),
        "short columns": "CUBLAS_STATUS_INVALID_VALUE cudaSuccess",
        "dot": "14",
        "axpy": "11 2 23 4 35 6",
        "odd": "105",
    }
    assert "SGEMM  parameter number 8 had an illegal value" in done.stdout + done.stderr


def test_cublas_and_curand_give_their_values_and_errors():
    build("blas_and_random.cu", "--check", "-lcublas", "-lcurand")
    check_blas_and_random(run())
    assert "cublasSgemm" in run("unwritten", status=1).stderr


def test_a_gpu_agrees_on_textures_cublas_and_curand(gpu):
    if not shutil.which("nvcc"):
        pytest.skip("needs nvcc")
    subprocess.run(["nvcc", PROGRAMS / "textures.cu", "-o", "program"], check=True)
    assert printed(run()) == FETCHED
    libraries = ["-lcublas", "-lcurand"]
    subprocess.run(
        ["nvcc", PROGRAMS / "blas_and_random.cu", "-o", "program", *libraries], check=True
    )
    check_blas_and_random(run())


def test_thrust_runs_on_the_device_and_under_the_checker():
    build("thrust.cu", "--check", "--extended-lambda")
    assert run().stdout.splitlines()[:4] == [
        "sorted 7 6 5 4 3 2 1 0",
        "scanned 0 100 150 155 159 162 164 165",
        "odd 107 105 103 101",
        "sum 16778216",
    ]
    done = run("unwritten", status=1)
    assert "reads raw[0], which nothing has written" in done.stderr
    assert "thrust.cu:35" in done.stderr


@pytest.mark.parametrize(
    ("header", "call"),
    [
        ("cublas_v2.h", "cublasStrsm"),
        ("cuda_runtime.h", "cudaMallocMipmappedArray"),
    ],
)
def test_the_rest_of_a_library_is_refused_by_name_and_line(header, call):
    Path("other.cu").write_text(f"#include <{header}>\nint main() {{ {call}(); }}\n")
    assert f"other.cu:2: `{call}`" in warpwatch("nvcc", "other.cu", status=3).stderr


def test_a_lone_kernel_gets_its_texture_from_main():
    Path("halves.cu").write_text("""
    __global__ void halves(cudaTextureObject_t line, float *out) {
        out[threadIdx.x] = tex1D<float>(line, threadIdx.x + 1); }
    int main() {
        float values[] = {2, 4, 8, 16}, *out;
        cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
        cudaResourceDesc resource = {};
        cudaMallocArray(&resource.res.array.array, &format, 4);
        cudaMemcpy2DToArray(resource.res.array.array, 0, 0, values, 16, 16, 1, cudaMemcpyDefault);
        cudaTextureDesc reading = {};
        reading.filterMode = cudaFilterModeLinear;
        cudaTextureObject_t line;
        cudaCreateTextureObject(&line, &resource, &reading, nullptr);
        cudaMalloc(&out, 16);
        halves<<<1, 4>>>(line, out);
        cudaDeviceSynchronize(); }""")
    warpwatch("run", "halves.cu", "--device", "cpu", "--samples", 2, "--save", "out=out.npy")
    assert np.load("out.npy").tolist() == [3, 6, 12, 16]
