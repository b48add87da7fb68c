"""`profile --explain` and `--capture` on real programs."""

import importlib.util
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from profiling import PROGRAMS, calls, findings, notes, profile
from support import EXAMPLES, QUICK, result_of

pytestmark = pytest.mark.usefixtures("gpu")

LYAPUNOV = EXAMPLES / "lyapunov.cu"
HARD = PROGRAMS / "captured.cu"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Compiles a program once."""
    folder = tmp_path_factory.mktemp("programs")

    def build(name, *options):
        if not shutil.which("nvcc"):
            pytest.skip("needs nvcc")
        path = folder / "".join([name, *options])
        if not path.exists():
            source = PROGRAMS / f"{name}.cu"
            subprocess.run(["nvcc", "-arch=native", *options, "-o", path, source], check=True)
        return path

    return build


def script(name, module, *arguments):
    if not importlib.util.find_spec(module):
        pytest.skip(f"needs {module}")
    return [sys.executable, PROGRAMS / name, *arguments]


def explained(command, *options):
    """Of the costliest kernel. The program must print what it prints alone."""
    result = profile("--explain", *options, *command)
    assert result["stdout"] == subprocess.check_output(command, text=True)
    return result["explained"][0]


def fix_names(entry, tier="identical"):
    return [fix["name"] for fix in entry[tier]["fixes"]]


@pytest.mark.parametrize("has_source", [False, True])
@pytest.mark.parametrize("framework", ["nvcc", "cupy", "pycuda"])
def test_one_thread_a_block_is_found_and_its_fix_measured(built, framework, has_source):
    is_script = framework != "nvcc"
    command = script("orbits.py", framework, framework) if is_script else [built("orbits")]
    entry = explained(command, *(["--source", LYAPUNOV] if has_source else []))
    assert (entry["kernel"], entry["refused"]) == ("orbit", None)
    assert "shape" in fix_names(entry)
    assert entry["identical"]["speedup"] > 2
    assert "double-in-float" in findings(entry)
    assert entry["file"] == (str(LYAPUNOV) if has_source else None)
    assert ("fast-math" in fix_names(entry, "fastest")) == has_source


def test_capturing_adds_nothing_to_the_tables(built):
    plain = profile(built("captured"), "halo")
    capturing = profile("--explain", built("captured"), "halo")
    for table in ("kernels", "copies", "api", "streams"):
        assert len(capturing[table]) == len(plain[table]), table
    for table in ("kernels", "copies", "api"):
        assert calls(capturing, table) == calls(plain, table)
    assert "failed-call" not in findings(capturing)
    assert "replayed from its machine code" in capturing["stderr"]


@pytest.mark.parametrize(
    ("case", "options", "reason"),
    [
        ("pointers", [], "pointers stored in device memory"),
        ("texture", [], "a texture"),
        ("constant", [], "global variables"),
        ("clock", [], "differs from run to run"),
        ("graph", [], "only inside CUDA graphs"),
        ("halo", ["--capture-limit", "1Mi"], "over the size limit"),
        pytest.param(
            "grown", ["--capture-limit", "1Mi"], "over the size limit", marks=pytest.mark.alone
        ),
    ],
)
def test_what_cannot_be_replayed_gets_a_reason_and_no_advice(built, case, options, reason):
    entry = explained([built("captured"), case], *options)
    assert reason in entry["refused"]
    assert entry["findings"] == entry["fastest"]["fixes"] == []
    assert entry["identical"]["speedup"] is None


@pytest.mark.parametrize(
    "case",
    ["halo", "after-graph", "double", "managed", pytest.param("warm-up", marks=pytest.mark.alone)],
)
def test_a_hard_launch_is_replayed(built, case):
    entry = explained([built("captured", "--default-stream=per-thread"), case])
    assert entry["refused"] is None
    assert fix_names(entry) == ["shape"]
    assert ("float64-array" in findings(entry)) == (case == "double")
    if case == "warm-up":
        assert entry["arguments"][2]["value"] == 2000


def test_a_stream_that_waits_for_the_launching_thread_ends_capturing_not_the_program(built):
    command = [built("captured"), "gated"]
    result = profile("--explain", *command)
    assert result["stdout"] == subprocess.check_output(command, text=True)
    assert "capturing stopped at a launch" in notes(result)
    assert result["explained"][0]["refused"] is None


@pytest.mark.parametrize("case", ["stale", "variable", "zero-bias"])
def test_a_shape_that_changes_the_work_is_not_offered(built, case):
    entry = explained([built("captured"), case])
    assert entry["refused"] is None
    assert entry["combinations_tried"] > 2
    assert fix_names(entry, "fastest") == []


@pytest.mark.parametrize("operation", ["add", "softmax", "sum"])
def test_pytorch_s_kernels_get_no_false_advice(operation):
    entry = explained(script("torch_turns.py", "torch", operation))
    assert entry["refused"] is None
    assert "a library chooses" in notes(entry)
    assert fix_names(entry, "fastest") == []


def test_a_kernel_with_no_parameters_has_nothing_to_verify():
    if not importlib.util.find_spec("cupy"):
        pytest.skip("needs cupy")
    code = (
        """import cupy; cupy.RawKernel('extern "C" __global__ void f() {}', "f")((1,), (1,), ())"""
    )
    assert "changed none of its arrays" in explained([sys.executable, "-c", code])["refused"]


def test_another_source_is_noticed_and_the_machine_code_explained(built):
    Path("other.cu").write_text(HARD.read_text().replace("*in.bias : 1", "*in.bias : 2"))
    entry = explained([built("captured"), "halo"], "--source", "other.cu")
    assert "other.cu was not used" in notes(entry)
    assert fix_names(entry) == ["shape"]


def test_a_saved_capture_runs_tunes_and_compares(built):
    result = profile("--capture", "smooth", "--to", "my launch/", built("captured"), "halo")
    assert result["capture"] == {"kernel": "smooth", "folder": "my launch/"}
    assert "explained" not in result
    assert result_of("run", "my launch", *QUICK)["check"]["verdict"] == "match"
    tuned = result_of("tune", "my launch", "--try", "block=1,128", *QUICK)
    assert [trial["status"] for trial in tuned["trials"]] == ["ok", "ok"]
    Path("wrong.cu").write_text(HARD.read_text().replace("[i + 1]", "[i]"))
    compared = result_of("compare", "my launch", HARD, "wrong.cu", *QUICK, status=1)
    verdicts = [entry["check"]["verdict"] for entry in compared["entries"]]
    assert verdicts == ["match", "match", "mismatch"]


def test_a_patch_from_a_capture_keeps_its_compile_options(built):
    profile("--capture", "orbit", "--to", "launch", built("orbits"))
    shutil.copy(LYAPUNOV, "kernel.cu")
    words = ["--source", "kernel.cu", "--allow-rounding", "--patch", "fixes.diff"]
    patch = result_of("explain", "launch", *words)["patch"]
    assert "--block" in patch["command"]
    subprocess.run(shlex.split(patch["apply"]), check=True)
    assert Path("kernel.cu").read_text().endswith("--fast-math\n")


def test_a_kernel_is_captured_by_its_symbol_too(built):
    symbol = profile(built("captured"), "double")["kernels"][0]["symbol"]
    result = profile("--capture", symbol, "--to", "launch", built("captured"), "double")
    assert result["capture"]["kernel"] == "widen"


def test_a_capture_that_fails_leaves_no_folder(built):
    for name, case, reason in [("smoth", "halo", "`smooth`?"), ("sample", "texture", "a texture")]:
        result = profile("--capture", name, "--to", "launch", built("captured"), case, status=2)
        assert reason in result["stderr"]
        assert not Path("launch").exists()
