"""`warpwatch nvprof`, against nvprof's own output where that is at hand."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from profiling import RECORDED, calls, findings, mock_program, profile
from support import PROGRAM, ROOT, warpwatch

EXPECTED = ROOT.parent / "shared" / "nvprof"
LEGEND = re.compile(r"^(Regs|SSMem|DSMem|SrcMemType|DstMemType): .*$", re.MULTILINE)


def nvprof(*words, **options):
    return warpwatch("nvprof", *words, **options).stderr


def without_legend(output):
    return LEGEND.sub(r"\1", output)


@pytest.fixture
def public_profile():
    if not EXPECTED.exists():
        pytest.skip("needs nvprof's expected output")
    return EXPECTED / "vector_add.prof"


@pytest.fixture
def real_nvprof():
    if not os.environ.get("WARPWATCH_REAL_NVPROF"):
        pytest.skip("needs WARPWATCH_REAL_NVPROF, the path of NVIDIA's nvprof")
    return os.environ["WARPWATCH_REAL_NVPROF"]


@pytest.mark.parametrize(
    ("expected", "words"),
    [
        ("summary.txt", []),
        ("summary.csv", ["--csv"]),
        ("summary-us.txt", ["-u", "us"]),
        ("gpu-trace.txt", ["--print-gpu-trace"]),
        ("gpu-trace.csv", ["--print-gpu-trace", "--csv"]),
        ("api-trace.txt", ["--print-api-trace"]),
        ("api-trace.csv", ["--print-api-trace", "--csv"]),
    ],
)
def test_an_import_is_printed_as_nvprof_prints_it(public_profile, expected, words):
    printed = nvprof("-i", public_profile, *words)
    assert without_legend(printed) == without_legend((EXPECTED / expected).read_text())


def test_profile_reads_nvprofs_files(public_profile):
    result = profile("-i", public_profile)
    assert calls(result) == {"vec_add_kernel": 1}
    assert calls(result, "copies") == {"HtoD": 2, "DtoH": 1}
    assert set(findings(result)) == {"copy-dominates", "pageable-copy"}
    assert result["phases_ns"]["startup"] > 150e6


WORK = """
    driver.mock_push(b"phase one")
    launch(3, "_Z3addIfLi32EEvPKT_PS0_", 2500)
    cuda.mock_upload(bytes(5000), 5000)
    driver.mock_pop()
    launch(1, "_Z4nonev", 1234567)
"""
VIEWS = [[], ["--csv"], ["-u", "ms"], ["--print-summary-per-gpu"], ["--print-gpu-trace"]]
VIEWS += [["--print-api-trace"], ["--print-gpu-trace", "--print-api-trace", "--csv"]]


@pytest.mark.usefixtures("mocks")
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("source", ["mock", "gpu"])
def test_the_real_nvprof_renders_our_file_as_we_do(real_nvprof, source, view):
    file = RECORDED / "vector_add.prof"
    if source == "mock":
        file = "saved.prof"
        nvprof("-o", file, *mock_program(WORK))
    theirs = subprocess.run([real_nvprof, "-i", file, *view], capture_output=True, text=True).stderr
    assert "[CUDA memcpy HtoD]" in theirs or "cu" in theirs.split("Name")[1]
    rows = [
        sorted(without_legend(text).splitlines()) for text in (theirs, nvprof("-i", file, *view))
    ]
    assert rows[0] == rows[1]


@pytest.mark.usefixtures("mocks")
class TestLive:
    def test_three_banners_come_before_the_table_through_a_link(self):
        Path("nvprof").symlink_to(PROGRAM)
        words = mock_program("launch(2); print(os.getpid())")
        done = subprocess.run(["./nvprof", "--csv", *words], capture_output=True, text=True)
        pid, command = done.stdout.strip(), " ".join(words)
        assert done.stderr.splitlines()[:6] == [
            f"=={pid}== NVPROF is profiling process {pid}, command: {command}",
            f"=={pid}== Profiling application: {command}",
            f"=={pid}== Profiling result:",
            '"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"',
            ",%,us,,us,us,us,",
            '"GPU activities",100.000000,2.000000,2,1.000000,1.000000,1.000000,"step"',
        ]

    @pytest.mark.parametrize(
        ("unit", "duration_ns", "shown"),
        [
            ("ms", 1435, "1.43e-03"),
            ("ms", 1045, "1.05e-03"),
            ("ns", 1025, "1.02e+03"),
            ("ns", 9995, "1.00e+04"),
        ],
    )
    def test_a_half_is_rounded_as_nvprof_rounds_it(self, unit, duration_ns, shown):
        program = mock_program(f"launch(1, 'step', {duration_ns})")
        assert f"{shown}  step\n" in nvprof("-u", unit, *program)

    def test_a_saved_file_reads_back_as_it_was_shown(self):
        shown = nvprof("-s", "-o", "saved.prof", "--print-api-summary", *mock_program(WORK))
        assert "void add<float, int=32>(float const *, float*)" in shown
        assert re.search(r"Generated result file: /.*/saved.prof", shown)
        work = [line for line in shown.splitlines() if re.search(r"add<|none\(void|CUDA mem", line)]
        assert len(work) == 5
        assert set(work) <= set(nvprof("-i", "saved.prof").splitlines())

    def test_a_file_is_overwritten_only_by_force(self):
        Path("saved.prof").write_text("precious")
        assert "exists" in nvprof("-o", "saved.prof", *mock_program("launch(1)"), status=4)
        assert Path("saved.prof").read_text() == "precious"
        assert "Profiling result" not in nvprof(
            "-f", "-o", "saved.prof", *mock_program("launch(1)")
        )
        assert calls(profile("-i", "saved.prof")) == {"step": 1}

    def test_children_are_profiled_on_request_each_in_its_log(self):
        child = mock_program("launch(1, 'in_child')", "child.py")
        words = mock_program(f"launch(1); subprocess.run({child})")
        assert "in_child" not in nvprof(*words)
        flags = ["--profile-child-processes", "--log-file", "%q{STEM}.%p.log"]
        assert nvprof(*flags, *words, env={"STEM": "run"}) == ""
        logs = [path.read_text() for path in Path().glob("run.*.log")]
        assert sorted("in_child" in log for log in logs) == [False, True]
        assert all(log.count("==") == 6 for log in logs)

    @pytest.mark.parametrize(
        ("words", "shown"),
        [
            (["--profile-api-trace", "none"], "No API activities were profiled.\n"),
            (["--trace", "api"], "No kernels were profiled.\n"),
            (["--profile-from-start", "off"], "No kernels were profiled.\nNo API activities"),
            (["--demangling", "off"], "  _Z4nonev\n"),
            (["--print-gpu-trace", "--stream-name", "lane %i"], "  lane 7  "),
        ],
    )
    def test_options_choose_what_is_recorded_and_shown(self, words, shown):
        assert shown in nvprof(*words, *mock_program(WORK))

    def test_a_timeout_stops_the_program_and_keeps_the_profile(self):
        shown = nvprof("-t", "1", *mock_program("launch(3); time.sleep(100)"))
        assert "Execution timeout" in shown
        assert re.search(r" 3 .* step\n", shown)

    @pytest.mark.parametrize(
        ("words", "status", "message"),
        [
            (["true"], 0, "Warning: No profile data collected."),
            (["--quiet", "sh", "-c", "exit 77"], 9, "Error: Application returned non-zero code 77"),
            (["no-such-program"], 13, "Error: application not found."),
            (["sh", "-c", "kill -SEGV $$"], 15, "Error: Application received signal 11"),
        ],
    )
    def test_endings_have_nvprofs_codes(self, words, status, message):
        assert nvprof(*words, status=status) == f"======== {message}\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 3, "no application specified."),
        (["--log-file", "%q{NOT_SET}", "true"], 4, 'cannot find environment variable "NOT_SET"'),
        (["--csv=1", "true"], 5, "Encountered invalid option : --csv=1"),
        (["-u", "days", "true"], 5, "Encountered invalid option : days"),
        (["-o", "%z", "true"], 5, "Encountered invalid option : %z"),
        (["-s", "--print-gpu-trace", "true"], 5, "Use either the print summary options"),
        (["--profile-child-processes", "-o", "x", "true"], 5, 'Add "%p" to the output file name'),
        (["--metrics", "all", "true"], 5, "Nsight Compute"),
        (["--query-events"], 5, "Nsight Compute"),
        (["--cpu-profiling", "on", "true"], 5, "no equivalent of --cpu-profiling"),
        (["-i", "saved.prof", "--log-file", "./saved.prof"], 5, "would overwrite"),
        (["-u"], 6, "Missing argument for option : -u"),
        (["-i", __file__], 20, "not a profile"),
    ],
)
def test_refusals_have_nvprofs_codes(words, status, message):
    assert message in nvprof(*words, status=status)
