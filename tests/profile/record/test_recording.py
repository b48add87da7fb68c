"""Running a program under the profiler, with a mock in place of CUPTI."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from profiling import calls, findings, mock_program, notes, profile
from support import BUILD, PROGRAM, warpwatch

pytestmark = pytest.mark.usefixtures("mocks")


@pytest.fixture(autouse=True)
def spools(tmp_path, monkeypatch):
    folder = tmp_path / "spools"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    deadline = time.monotonic() + 5
    while any(folder.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not any(folder.iterdir())


def start(words, **options):
    """Starts the profiler, and waits for its program to print a line."""
    command = [PROGRAM, "profile", "-o", "saved.db", *words]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
    return process, process.stdout.readline().strip()


def test_every_record_arrives():
    result = profile(*mock_program("launch(30000, 'first', 100); launch(7, 'second', 5000)"))
    assert calls(result) == {"first": 30000, "second": 7}
    assert [row["total_ns"] for row in result["kernels"]] == [3_000_000, 35_000]
    assert calls(result, "api")["cuLaunchKernel"] == 30007
    assert result["dropped_records"] == 0
    assert sum(result["phases_ns"].values()) == pytest.approx(result["wall_ns"])
    assert result["phases_ns"]["kernels"] == 3_035_000


def test_more_names_than_the_agent_keeps_stay_apart():
    body = "for turn in range(2):\n for i in range(20000): launch(1, f'kernel{i}', 10)"
    assert calls(profile(*mock_program(body))) == {f"kernel{i}": 2 for i in range(20000)}


def test_kernels_keep_their_names_after_an_unload():
    body = "launch(2, 'gone'); cuda.mock_unload(); launch(3000, 'new', 10); launch(5, 'newer')"
    result = profile(*mock_program(body), env={"MOCK_VERSION": "130001"})
    assert calls(result) == {"gone": 2, "new": 3000, "newer": 5}
    assert not result["notes"]


UNLOAD = "cuda.mock_unload()"
GRAPH = "cuda.mock_call(b'cuGraphLaunch')"
CONDITION = "cuda.mock_call(b'cuGraphConditionalHandleCreate')"
UPDATE = "cuda.mock_call(b'cuGraphExecKernelNodeSetParams_v2')"


@pytest.mark.parametrize(
    ("version", "steps", "phrase"),
    [
        ("28", [UNLOAD, GRAPH, GRAPH], "the name of an unloaded one"),
        ("130400", [UNLOAD, GRAPH], "the name of an unloaded one"),
        ("130400", [GRAPH, UNLOAD], None),
        ("130401", [UNLOAD, GRAPH], None),
        ("24", [CONDITION, CONDITION], "conditional node"),
        ("26", [CONDITION], None),
        ("28", [UPDATE, UPDATE], "changed a kernel"),
        ("130000", [UPDATE], None),
    ],
)
def test_a_graph_that_this_cupti_may_trace_wrongly_is_noted_once(version, steps, phrase):
    result = profile(*mock_program("; ".join(["launch(1)", *steps])), env={"MOCK_VERSION": version})
    assert [phrase in note for note in result["notes"]] == ([True] if phrase else [])


def test_input_output_arguments_and_status_pass_through():
    body = "launch(1); print(input(), sys.argv[1:]); print('aside', file=sys.stderr); sys.exit(42)"
    words = ["--json", "", "a=b c", "$HOME"]
    result = profile(*mock_program(body), *words, input="typed\n", status=42)
    assert result["stdout"] == f"typed {words}\n"
    assert result["stderr"].startswith("aside\n")
    assert "wall time" in result["stderr"]


def test_json_on_standard_output_is_alone_there():
    done = warpwatch("profile", "--json", "-", *mock_program("launch(2); print('chatter')"))
    assert calls(json.loads(done.stdout)) == {"step": 2}
    assert "chatter" in done.stderr


@pytest.mark.parametrize(
    ("ending", "status"),
    [("os.abort()", -6), ("os._exit(3)", 3), ("os.kill(os.getpid(), 9)", -9)],
)
def test_an_abrupt_end_keeps_the_records_and_says_so(ending, status):
    result = profile(*mock_program(f"launch(50); time.sleep(0.5); {ending}"), status=status)
    assert calls(result) == {"step": 50}
    assert result["dropped_records"] is None
    assert "ended abruptly" in notes(result)


COUNT_SIGNALS = """
    received = []
    signal.signal({0}, lambda *_: received.append(1))
    launch(5)
    print("ready", flush=True)
    while not received:
        time.sleep(0.01)
    time.sleep(0.3)
    sys.exit(len(received))
"""


@pytest.mark.parametrize(
    ("send", "number"),
    [
        (os.kill, signal.SIGINT),
        (os.killpg, signal.SIGINT),
        (os.kill, signal.SIGTERM),
        (os.killpg, signal.SIGUSR1),
        (os.kill, signal.SIGRTMIN),
    ],
)
def test_a_signal_reaches_the_program_once(send, number):
    process, _ = start(mock_program(COUNT_SIGNALS.format(int(number))), start_new_session=True)
    send(process.pid, number)
    assert process.wait(20) == 1
    assert calls(profile("-i", "saved.db")) == {"step": 5}


def test_control_c_at_a_terminal_ends_the_program_and_not_the_report():
    words = mock_program("launch(5); print('ready', flush=True); time.sleep(20)")
    child, terminal = pty.fork()
    if child == 0:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execv(PROGRAM, [PROGRAM, "profile", "-o", "saved.db", *words])
    os.read(terminal, 100)
    time.sleep(0.3)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGINT
    os.close(terminal)
    assert calls(profile("-i", "saved.db")) == {"step": 5}


def test_ignored_signals_stay_as_the_program_would_have_had_them():
    show = ["grep", "^Sig[IB]", "/proc/self/status"]
    ignore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)}
    direct = subprocess.run(show, capture_output=True, text=True, **ignore)
    assert warpwatch("profile", *show, **ignore).stdout == direct.stdout


def test_spools_are_private_and_go_even_when_the_profiler_is_killed(spools):
    process, _ = start(mock_program("launch(5); print('ready', flush=True); time.sleep(20)"))
    assert [path.stat().st_mode & 0o77 for path in spools.rglob("*")] == [0, 0]
    process.kill()
    assert process.stdout.read() == ""


def test_children_are_followed():
    child = mock_program("launch(3, 'child')", "child.py")
    result = profile(*mock_program(f"launch(2); subprocess.run({child})"))
    assert calls(result) == {"step": 2, "child": 3}
    assert sorted(row["kernels"] for row in result["processes"]) == [2, 3]


def test_a_fork_doubles_nothing_and_is_explained():
    body = """
        launch(4)
        if os.fork() == 0:
            driver.mock_push(b"in the child")
            sys.exit(0)
        launch(1)
        sys.exit(os.wait()[1])
    """
    result = profile(*mock_program(body))
    assert calls(result) == {"step": 5}
    assert "forked after CUDA had started" in notes(result)
    assert result["dropped_records"] == 0


def test_a_child_forked_before_cuda_started_is_recorded():
    body = """
        driver.mock_push(b"early")
        if os.fork() == 0:
            cuda.mock_init()
            launch(6)
            sys.exit(0)
        os.wait()
        driver.mock_pop()
    """
    result = profile(*mock_program(body, start=""))
    assert (calls(result), calls(result, "ranges")) == ({"step": 6}, {"early": 1})
    assert result["notes"] == []


def test_a_program_that_closes_every_descriptor_keeps_its_files():
    body = """
        os.closerange(3, 1000)
        files = [open(f"own{i}", "w") for i in range(20)]
        launch(1000)
    """
    assert calls(profile(*mock_program(body))) == {"step": 1000}
    assert {path.stat().st_size for path in Path().glob("own*")} == {0}


def test_a_full_disk_costs_only_records_and_they_are_counted():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    body = "signal.signal(signal.SIGXFSZ, signal.SIG_DFL); launch(50000, 'step', 10); print('done')"
    result = profile(*mock_program(body), preexec_fn=limit_files)
    assert result["stdout"] == "done\n"
    assert "File too large" in notes(result)
    kept = calls(result)["step"] + sum(calls(result, "api").values())
    assert 0 < kept < 250_000 <= kept + result["dropped_records"] < 250_010


def test_with_nowhere_to_spool_the_program_still_runs():
    result = profile(*mock_program("launch(1); print('ran')"), env={"TMPDIR": "/nowhere"})
    assert result["stdout"] == "ran\n"
    assert "/nowhere" in notes(result)
    assert (result["phases_ns"], result["dropped_records"]) == (None, None)


def test_records_that_cupti_drops_are_counted():
    result = profile(*mock_program("cuda.mock_drop(12); launch(1)"))
    assert result["dropped_records"] == 12
    assert "12 records were dropped" in notes(result)


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"MOCK_SUBSCRIBE_RESULT": "39"}, "another profiler is using CUPTI"),
        ({"MOCK_SUBSCRIBE_RESULT": "15"}, "does not suit the driver"),
        ({"MOCK_DRIVER_VERSION": "11080"}, "libcupti.so.11 was not found"),
        ({"CUDA_INJECTION64_PATH": "/opt/other.so"}, "another profiler is attached"),
    ],
)
def test_what_prevents_recording_is_named_and_the_program_runs(environment, cause):
    result = profile(*mock_program("launch(1); print('ran')"), env=environment)
    assert result["stdout"] == "ran\n"
    assert cause in notes(result)
    assert (result["phases_ns"], result["dropped_records"]) == (None, None)


def test_a_profiler_that_takes_cupti_over_is_named():
    result = profile(*mock_program("launch(2); cuda.mock_take_over(); launch(9)"))
    assert calls(result) == {"step": 2}
    assert "another profiler in the process" in notes(result)
    assert result["dropped_records"] is None


def test_from_start_off_records_between_start_and_stop():
    body = """
        for name in ("before", "within", "between", "again", "after"):
            cuda.mock_set_profiling(name in ("within", "again"))
            launch(2, name)
    """
    assert set(calls(profile("--from-start", "off", *mock_program(body)))) == {"within", "again"}
    assert len(calls(profile(*mock_program(body)))) == 5
    never = profile("--from-start", "off", *mock_program("launch(1)"))
    assert "cudaProfilerStart" in notes(never)


def test_ranges_nest_and_own_the_work_launched_in_them():
    body = """
        depths = [driver.mock_push(b"outer"), driver.mock_push(b"inner")]
        launch(3)
        depths.append(driver.mock_pop())
        launch(2)
        depths += [driver.mock_pop(), driver.mock_pop()]
        launch(1)
        driver.mock_other_ranges()
        driver.mock_push(b"left open")
        print(depths)
    """
    result = profile(*mock_program(body))
    assert result["stdout"] == "[0, 1, 1, 0, -1]\n"
    assert {(row["domain"], row["name"]): row["gpu_ns"] for row in result["ranges"]} == {
        (None, "outer"): 5000,
        (None, "inner"): 3000,
        (None, "wide"): 0,
        ("solver", "registered"): 0,
    }
    assert "1 NVTX range was never closed" in notes(result)


@pytest.mark.parametrize(
    ("change", "is_repeated"),
    [("pass", True), ("batch.raw = os.urandom(100000)", False), ("batch[777] = bytes([i])", False)],
)
def test_only_the_same_bytes_make_a_repeated_upload(change, is_repeated):
    body = f"""
        batch = ctypes.create_string_buffer(100000)
        for i in range(20):
            {change}
            cuda.mock_upload(batch, 100000)
    """
    found = findings(profile(*mock_program(body))).get("repeated-upload")
    assert (found is not None) == is_repeated
    if found:
        assert (found["evidence"]["uploads"], found["evidence"]["bytes_per_call"]) == (20, 100000)


@pytest.mark.parametrize(
    ("arrays", "turns", "change", "expected"),
    [
        (40, 50, "pass", (40, 50)),
        (20, 5, "pass", None),
        (1, 60, "batch[777] = bytes([turn > 38])", (1, 39)),
    ],
)
def test_repeats_are_told_from_epochs_and_end_with_a_change(arrays, turns, change, expected):
    body = f"""
        batches = [ctypes.create_string_buffer(os.urandom(100000)) for _ in range({arrays})]
        for turn in range({turns}):
            for batch in batches:
                {change}
                cuda.mock_upload(batch, 100000)
    """
    found = findings(profile(*mock_program(body))).get("repeated-upload")
    assert (found and (found["evidence"]["arrays"], found["evidence"]["uploads"])) == expected


def test_host_work_after_the_last_kernel_is_idle_time():
    assert profile(*mock_program("launch(1); time.sleep(0.3)"))["phases_ns"]["idle"] >= 3e8


def test_an_output_that_cannot_be_written_does_not_cost_the_others():
    words = ["--json", "/dev/full", "--csv", "out.csv", "--trace", "trace.json"]
    done = warpwatch("profile", *words, *mock_program("launch(1)"), status=2)
    assert "No space left" in done.stderr
    assert "step" in Path("out.csv").read_text()
    assert "step" in Path("trace.json").read_text()


def test_ranks_keep_their_own_files_and_merge_with_their_imbalance():
    for rank in range(3):
        environment = {"SLURM_PROCID": str(rank), "SLURM_NTASKS": "3"}
        words = mock_program(f"launch({1 + rank * rank}, 'solve', 1000000)")
        warpwatch("profile", "-o", "job.db", "--trace", "t%r.json", *words, env=environment)
    assert Path("t2.json").exists()
    result = profile("-i", "job.0.db", "job.1.db", "job.2.db")
    assert calls(result) == {"solve": 8}
    assert [row["rank"] for row in result["processes"]] == [0, 1, 2]
    assert result["imbalance"]["ratio"] == pytest.approx(5 / (8 / 3))
    assert findings(result)["rank-imbalance"]["evidence"]["slowest_rank"] == 2
    assert result["notes"] == []
    assert "2 of the job's 3 ranks" in notes(profile("-i", "job.0.db", "job.2.db"))
    shutil.copy("job.0.db", "older.db")
    mixed = profile("-i", "job.0.db", "job.1.db", "job.2.db", "older.db")
    assert (mixed["imbalance"], "rank 0 is in 2" in notes(mixed)) == (None, True)


def test_a_program_that_never_starts_cuda_is_told_so():
    result = profile("true")
    assert "no process started CUDA" in notes(result)
    assert result["phases_ns"] is None


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name a program"),
        (["no-such-program"], "cannot run no-such-program"),
        (["program.py"], "warpwatch profile python3 program.py"),
        (["--from-start", "maybe", "true"], "`on` or `off`"),
        (["-o", "missing/saved.db", "touch", "ran"], "cannot write missing/saved.db"),
        (["-o", "x%z", "touch", "ran"], "unknown % escape"),
        (["-o", "program.py", sys.executable, "program.py"], "would be overwritten"),
    ],
)
def test_bad_usage_is_refused_before_the_program_runs(words, message):
    mock_program("open('ran', 'w')")
    assert message in warpwatch("profile", *words, status=2).stderr
    assert not Path("ran").exists()


def test_a_moved_tree_finds_its_agent():
    for part in ("bin", "lib/warpwatch"):
        shutil.copytree(BUILD / part, Path("a b") / part)
    command = ["a b/bin/warpwatch", "profile", "--json", "-", *mock_program("launch(2)")]
    assert calls(json.loads(subprocess.check_output(command))) == {"step": 2}
