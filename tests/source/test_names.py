"""Overloads, names that clash, and the names that headers would have declared."""

from pathlib import Path

import numpy as np
import pytest

OVERLOADS = """
__global__ void scale(float *, int);
__global__ void scale(double *);
__global__ void scale(float *x, int by) { *x *= by; }
__global__ void scale(float *__restrict__ x, const float by = 2) { *x += by; }
template <int By> __global__ void scale(float *x) { *x -= By; }
template <> __global__ void scale<7>(float *x) { *x = 70; }
__device__ float twice(float value) { return 2 * value; }
__global__ void twice(float *x) { *x = twice(*x); }
__global__ void sqrt(float *x) { *x = sqrt(*x); }
__global__ void min(float *x) { *x = min(*x, 1.0f); }
__global__ void memcpy(float *x) { *x = 8; }
__global__ void norm(float *x) { *x = -*x; }
"""
CHOICES = {
    "scale(float*, int)": (["by=3"], 27),
    "scale(float *x, float)": (["by=3"], 12),
    "scale<4>": ([], 5),
    "scale<7>(float *)": ([], 70),
    "twice": ([], 18),
    "sqrt": ([], 3),
    "min": ([], 1),
    "memcpy": ([], 8),
    "norm": ([], -9),
}


@pytest.mark.parametrize("name", CHOICES)
def test_a_kernel_that_shares_its_name_runs(bench, name):
    words, expected = CHOICES[name]
    assert bench.values(OVERLOADS, "x", "-k", name, "x=full:9@1", "--block", 1, *words) == [
        expected
    ]


@pytest.mark.parametrize("name", CHOICES)
def test_a_kernel_that_shares_its_name_compiles_for_a_gpu(export, name):
    export(OVERLOADS, name=name)


def test_an_unclear_choice_lists_the_overloads(cpu):
    assert "as in 'scale(float *, int)'" in cpu.error(OVERLOADS, "-k", "scale")
    assert "scale(float *, const float)" in cpu.error(OVERLOADS, "-k", "scale(char)")
    assert "not a function's name" in cpu.error(OVERLOADS, "-k", "scale(float")


STANDARD = Path(__file__).with_name("standard_library.cu")


def test_the_standard_library_gives_its_values(bench):
    words = ["--block", 1, "reals=zeros@10", "integers=zeros@12"]
    bench.run(STANDARD, *words, "--save", "reals=reals.npy", "--save", "integers=integers.npy")
    single, double = np.finfo("float32"), np.finfo("float64")
    singles = [single.max, single.tiny, single.eps, -np.inf, np.nan]
    doubles = [double.min, double.tiny, double.eps, np.nan, 1]
    np.testing.assert_array_equal(np.load("reals.npy"), singles + doubles)
    limits = [-128, 65535, 0, -(2**31), 2**63 - 1]
    assert np.load("integers.npy").tolist() == [*limits, 2, 1, 5, 12, 4, 9, 3]


def test_the_standard_library_compiles_for_a_gpu(export):
    export(STANDARD)


PORTABLE = {
    "a namesake of a computed constant": (
        "const int count = atoi(getenv(NAME));",
        "int count = 4; *x = count;",
    ),
    "constants from constants": (
        "const float half_of = 1.0f / 2; static const double whole = 8 * half_of;",
        "*x = whole;",
    ),
    "its own swap and array": (
        """using namespace std; __device__ int array[1] = {4};
        template <class T> __device__ void swap(T &a, T &b) { T c = a; a = b; b = c; }""",
        "swap(*x, array[0]); *x = std::max(*x, numeric_limits<int>::min());",
    ),
    "host members of a nested struct": (
        "struct A { struct B { int v; std::string name() { return {}; } } b; };",
        "*x = A{{4}}.b.v;",
    ),
    "rarer names of the C library": (
        "#include <cmath>\n#include <cstdint>",
        """uint_fast32_t wide = *x?0:std::lround(std::exp2f(UINT8_C(1)));
        *x = ::std::floorf(wide * 2);""",
    ),
    "a function pointer": (
        "__device__ int four() { return 4; } __device__ int (*chosen)() = four;",
        "*x = chosen();",
    ),
    "types of host libraries": (
        "#include <cuda.h>\n#include <cufft.h>",
        "cufftComplex z = {1, 3}; CUtexObject none = 0; *x = z.x + z.y + none;",
    ),
}


def program(before, body):
    return f"{before}\n__global__ void k(int *x) {{ {body} }}"


@pytest.mark.parametrize("kind", PORTABLE)
def test_code_that_nvcc_takes_runs(bench, kind):
    assert bench.values(program(*PORTABLE[kind]), "x", "x=0", "--block", 1) == [4]


FOR_GPUS = {
    "CUB beside the traits": (
        "#include <cub/cub.cuh>\n#include <type_traits>",
        """using Sum = cub::WarpReduce<std::conditional_t<true, int, float>>;
        __shared__ Sum::TempStorage room;
        *x = Sum(room).Sum(std::min(*x, std::numeric_limits<int>::max()));""",
    ),
    "libcu++": (
        "#include <cuda/std/limits>",
        "*x = cuda::std::numeric_limits<int>::max();",
    ),
    "a graph's condition": ("", "cudaGraphSetConditional(cudaGraphConditionalHandle(*x), 1);"),
}


@pytest.mark.parametrize("kind", PORTABLE | FOR_GPUS)
def test_code_that_nvcc_takes_compiles_for_a_gpu(export, kind):
    export(program(*(PORTABLE | FOR_GPUS)[kind]))
