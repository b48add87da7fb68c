"""A host reference may use CUDA's 16-bit types and maths, or have its own."""

from pathlib import Path

import pytest

from support import INDEX


def twins(item, expression, preamble=""):
    """A kernel and a reference that compute the same expression of `v`."""
    parameters = f"const {item} *x, {item} *y, int n"
    store = f"{{ {item} v = x[i]; y[i] = {expression}; }}"
    return f"""{preamble}
    __global__ void k({parameters}) {{ {INDEX} if (i < n) {store} }}
    void ref({parameters}) {{ for (int i = 0; i < n; i++) {store} }}"""


HEADERS = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cuComplex.h>\n"
STANDARD = "#include <cmath>\n#include <cfenv>\n#include <algorithm>\nusing namespace std;\n"
TEMPLATES = f"""
template <class T> __global__ void k(T *x, int n) {{ {INDEX} if (i < n) x[i] += x[i]; }}
template <class T> void ref(T *x, int n) {{ while (n--) x[n] += x[n]; }}"""
SOURCES = {
    "half": twins("half", "__hfma(v, __float2half(2), v) - half(1)", HEADERS + STANDARD),
    "pairs": twins("__nv_bfloat162", "__hmul2(__lowhigh2highlow(v), v)", HEADERS),
    "maths": twins(
        "float",
        "rsqrtf(v * v + 1) + __expf(v / 8) + sinpif(v) + __saturatef(v) + norm3df(v, 1, 2)"
        " + __popc(__float_as_uint(v)) + __float2int_rn(v) + __fmul_rd(v, CUDART_PI_F)"
        " + cuCabsf(make_cuComplex(v, 1)) + normcdff(v) + erfinvf(v / 9) + __dp4a(1, 2, 3)",
        HEADERS + STANDARD + "#include <math_constants.h>\n",
    ),
}


@pytest.mark.parametrize("name", SOURCES)
def test_it_may_use_cudas(bench, name):
    check = bench.run(SOURCES[name], "-n", 300, "--reference", "ref")["check"]
    assert check["verdict"] == "match"


def test_it_may_have_its_own_of_the_same_names(cpu):
    source = f"""const double half = 0.5;
    float rsqrtf(float x) {{ return 1 / sqrtf(x); }}
    __global__ void k(float *y, int n) {{ {INDEX} if (i < n) y[i] = 0.25f; }}
    void ref(float *y, int n) {{ while (n--) y[n] = half * rsqrtf(4); }}"""
    assert cpu.run(source, "-n", 3, "--reference", "ref")["check"]["verdict"] == "match"


def test_a_type_may_be_named_in_template_arguments_alone(bench):
    source = HEADERS + TEMPLATES
    check = bench.run(source, "-k", "k<half>", "-n", 9, "--reference", "ref<half>")["check"]
    assert check["verdict"] == "match"


def test_nvrtc_knows_such_a_type_too(export):
    export((HEADERS + TEMPLATES).encode(), "out.ptx", "k<half>")
    assert "add.f16" in Path("out.ptx").read_text()
