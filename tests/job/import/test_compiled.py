"""PTX and cubin files on the command line. `explain` binds their arguments with no GPU."""

from pathlib import Path

import pytest

from support import INDEX, QUICK, result_of, warpwatch

SOURCE = f"""
__global__ void axpy(const float *x, double *y, double a, short shift, int3 extra, int n)
{{
    {INDEX}
    if (i < n) y[i] += a * x[i] + shift + extra.z;
}}
"""
WORDS = [
    *["arg0:f32=1,2,3", "arg1:f64=ones", "arg2:f64=0.5"],
    *["arg3:i16=-10", "arg4:i32=0,0,100", "arg5:i32=n"],
]


@pytest.fixture(params=["k.ptx", "k.cubin"])
def image(request, export):
    export(SOURCE, request.param)
    return Path(request.param)


def explain(*words, **options):
    return warpwatch("explain", *words, "--device", "cpu", **options)


def test_the_cpu_refuses_compiled_code(cpu, image):
    assert "needs a GPU" in cpu.error(image, *WORDS, status=3)


def test_typed_words_become_arrays_and_scalars(image):
    result = result_of("explain", image, *WORDS, "--device", "cpu")
    assert result["kernel"] == "axpy"
    assert [(each["type"], each["count"], each["value"]) for each in result["arguments"]] == [
        ("float32", 3, "1,2,3"),
        ("float64", 3, "ones"),
        ("float64", None, 0.5),
        ("int16", None, -10),
        ("int32", None, "0,0,100"),
        ("int32", None, 3),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            [],
            "axpy(arg0 (8 bytes), arg1 (8 bytes), arg2 (8 bytes), arg3 (2 bytes), arg4 (12 bytes)",
        ),
        (["arg0=uniform"], "as in arg0:f32=uniform"),
        (["arg0:real=ones"], "the types are"),
        ([*WORDS, "arg5:i64=3"], "`arg5` takes 4 bytes, and int64 has 8"),
        ([*WORDS, "arg6:i32=3"], "no parameter `arg6`"),
        ([*WORDS, "-k", "other"], "it has axpy"),
        ([*WORDS, "-DN=1"], "-D needs source"),
    ],
)
def test_bad_words_are_refused_by_name(image, words, message):
    assert message in explain(image, *words, status=2).stderr


def test_a_damaged_file_is_refused(image):
    whole = image.read_bytes()
    for size in (0, 40, whole.find(b"_param_1")):
        image.write_bytes(whole[: size if size >= 0 else len(whole) // 2])
        done = explain(image, *WORDS, status=2)
        assert image.name in done.stderr


def test_compiled_code_runs_and_is_checked_against_expectations(gpu, image):
    result = gpu.run(image, *WORDS, "--print", "arg1")
    assert result["printed"][0]["values"] == [91.5, 92, 92.5]
    assert result["check"]["verdict"] == "unchecked"
    assert result["time"]["median_ns"] > 0
    twice = gpu.run(image, *WORDS, "--iterations", "2", "--expect", "arg1=182,183,184")
    assert twice["check"]["verdict"] == "match"
    wrong = gpu.run(image, *WORDS, "--expect", "arg1=zeros", status=1)
    assert wrong["check"]["verdict"] == "mismatch"


def test_compiled_code_is_tuned_and_compared(gpu, image):
    words = [*WORDS, "--device", "cuda", *QUICK]
    tuned = result_of("tune", image, *words, "--try", "block=32,64")
    assert [trial["status"] for trial in tuned["trials"]] == ["ok", "ok"]
    assert len(result_of("compare", image, f"{image} --block 32", *words)["entries"]) == 2


@pytest.mark.parametrize("architecture", [75, 86, 90, 100, 120])
def test_float64_arithmetic_is_read_from_a_cubin(export, architecture):
    bodies = {
        "a[0] + 0.1": True,
        "a[0] * 0.1 + a[1]": True,
        "sinf(a[0]) + powf(a[1], a[2]) / ((long long)a[3] / (long long)a[4])": False,
    }
    for body, is_double in bodies.items():
        source = f"__global__ void k(float *a) {{ a[threadIdx.x] = {body}; }}"
        try:
            export(source, "k.cubin", architecture=architecture)
        except AssertionError as refusal:
            if architecture <= 90 or "arch" not in str(refusal):
                raise
            pytest.skip("needs CUDA 12.8")
        result = result_of("explain", "k.cubin", "arg0:f32=ones@256", "--device", "cpu")
        rules = [found["rule"] for found in result["findings"]]
        assert ("double-in-float" in rules) == is_double, body
