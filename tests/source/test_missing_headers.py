"""A missing header counts as empty, which must not choose the kernel's code in silence."""

from pathlib import Path

import pytest
import warpwatch as ww

from support import result_of, warpwatch

MISSING = '#include "config.h"\n'


def kernel(body="*a = 1;"):
    return f"__global__ void k(float *a)\n{{\n{body}\n}}\n"


def branches(condition, first="*a = 2;", second="*a = 1;"):
    return f"{condition}\n{first}\n#else\n{second}\n#endif\n"


def building(source, *words):
    Path("k.cu").write_text(source)
    Path("own.h").write_text(branches("#if USE_BIAS", "#define BIAS 2", "#define BIAS 1"))
    Path("plain.h").write_text("#ifndef PLAIN_H\n#define PLAIN_H 1\nconst int one = 1;\n#endif\n")
    return ["run", "--compile-only", "--device", "cpu", "k.cu", "-k", "k", *words]


SCALE = branches("#if USE_BIAS", "#define SCALE 2", "#define SCALE 1")
REFUSED = {
    "in the kernel": (MISSING + kernel(branches("#if USE_BIAS")), "k.cu:4:"),
    "with no code left": (MISSING + kernel("#if USE_BIAS == 3\n*a = 2;\n#endif"), "k.cu:4:"),
    "in an #elif": (MISSING + kernel(branches("#if 0\n#elif 1 && \\\n USE_BIAS")), "k.cu:5:"),
    "inside a macro": (MISSING + "#define ON USE_BIAS\n" + kernel(branches("#if ON")), "k.cu:5:"),
    "around a macro": (MISSING + SCALE + "#define S SCALE\n" + kernel("*a = S;"), "k.cu:2:"),
    "around a condition's macro": (MISSING + SCALE + kernel(branches("#if SCALE > 1")), "k.cu:2:"),
    "around a type": (
        MISSING
        + branches("#if USE_BIAS", "typedef double real;", "typedef float real;")
        + kernel("*a = sizeof(real);"),
        "k.cu:2:",
    ),
    "in another header": (MISSING + '#include "own.h"\n' + kernel("*a = BIAS;"), "own.h:1:"),
    "around a header": (
        MISSING + branches("#if USE_BIAS", "", '#include "plain.h"') + kernel("*a = one;"),
        "k.cu:2:",
    ),
    "named like the toolkit's": (
        "#include <cuda_config.h>\n" + kernel(branches("#if USE_BIAS")),
        "k.cu:4:",
    ),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_the_value_of_an_undefined_name_is_refused(kind):
    source, place = REFUSED[kind]
    message = warpwatch(*building(source), status=3).stderr
    assert f"{place} this condition" in message
    assert "config.h\n" in message
    assert "-D USE_BIAS=VALUE" in message


def test_a_value_can_be_given(cpu):
    source = REFUSED["in the kernel"][0]
    for given in (["-D", "USE_BIAS=1"], ["--set", "USE_BIAS=1"]):
        assert cpu.values(source, "a", "a=0", "--block", 1, *given) == [2]


def test_what_cannot_depend_on_the_header_passes_quietly():
    source = (
        branches("#if EARLY", "#define FIRST 2", "#define FIRST 1")
        + MISSING
        + '#include "plain.h"\n#define OWN 0\n'
        + branches("#if VERBOSE", "#define LOG(x) puts(x)", "#define LOG(x)")
        + kernel(
            branches("#if OWN || __CUDA_ARCH__ > 9000 || _MSC_VER || defined(__HIPCC__)")
            + "#if 0\n#if NEVER_READ\n#endif\n#endif\n*a += FIRST + one; // LOG"
        )
        + branches("#ifdef TIMING", "void report();", "")
        + "int main()\n{\n#if DEBUG\nLOG(0);\n#endif\n}\n"
    )
    assert result_of(*building(source))["notes"] == ["config.h was not found, and counts as empty"]


def test_with_no_header_missing_an_undefined_name_is_zero(cpu):
    source = "#include <stdio.h>\n#include <cuda_runtime.h>\n" + kernel(branches("#if USE_BIAS"))
    assert cpu.values(source, "a", "a=0", "--block", 1) == [1]


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (kernel(branches("#ifdef USE_BIAS")), 4),
        (kernel(branches("#if defined(USE_BIAS) && USE_BIAS > 1")), 4),
        ("#ifndef USE_BIAS\n#define USE_BIAS 0\n#endif\n" + kernel(branches("#if USE_BIAS")), 2),
    ],
)
def test_asking_whether_a_name_is_defined_gets_a_warning(cpu, source, line):
    result = cpu.run(MISSING + source, "a=0", "--block", 1, "--print", "a")
    (found,) = result["findings"]
    assert (found["rule"], found["severity"], found["line"]) == ("missing-header", "warning", line)
    assert "USE_BIAS" in found["message"]
    assert "config.h" in found["message"]
    assert result["printed"][0]["values"] == [1]


def test_python_gets_the_error_and_the_warning():
    with pytest.raises(ww.CompileError, match=r"USE_BIAS.*config\.h"):
        ww.Kernel(REFUSED["in the kernel"][0], device="cpu")
    with pytest.warns(ww.CompileWarning, match=r"source\.cu:4: USE_BIAS.*config\.h") as caught:
        ww.Kernel(MISSING + kernel(branches("#ifdef USE_BIAS")), device="cpu")
    assert [each.filename for each in caught] == [__file__]
