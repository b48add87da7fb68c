"""Searching, storing and sharing a search."""

import itertools
import json
import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support import ADD, BARRIER, INDEX, LOCK_STEP, PROGRAM, ROOT, result_of, warpwatch, waste_time

# WORK only costs time. MODE 1 to 4 are wrong, do not compile, fault and never end.
MODES = f"""#define MODE 0
constexpr int WORK = 1;
__global__ void k(int *out, int n) {{ {INDEX}
    static_assert(MODE != 2, "no");
    if (i >= n) return;
    {waste_time("WORK")}
    out[i] = i + (MODE == 1) + !never_zero;
    if (MODE == 3) out[1L << 40] = 0;
#if MODE == 4
    while (atomicAdd(&out[i], 0) == i) {{}}
#endif
}}"""


def tune(bench, source, *words, **options):
    return result_of(*bench.words(source, words, "tune"), **options)


def statuses(result, name):
    return {trial["config"][name]: trial["status"] for trial in result["trials"]}


def test_a_faster_configuration_with_a_race_does_not_win(bench):
    words = ["n=4096", "--try", "SYNC=0,1", "--results", "kept"]
    for result in (tune(bench, BARRIER, *words), result_of("tune", "--results", "kept")):
        assert statuses(result, "SYNC") == {0: "fault", 1: "ok"}
        assert result["best"]["config"] == {"SYNC": 1}
        assert result["trials"][1]["message"].startswith("kernel.cu:")
        assert result["trials"][1]["median_ns"] is None


def test_a_bug_of_the_baseline_is_reported_once(bench):
    source = BARRIER.replace("SYNC 1", "SYNC 0")
    searched = tune(bench, source, "n=4096", "--try", "block=64,128", "--results", "kept", status=1)
    for result in (searched, result_of("tune", "--results", "kept", status=1)):
        assert statuses(result, "block") == {64: "ok", 128: "ok"}
        assert [found["rule"] for found in result["findings"]] == ["shared-race"]
        assert any("the baseline has a bug" in note for note in result["notes"])


HISTOGRAM = """#ifndef ATOMIC
#define ATOMIC %d
#endif
__global__ void k(int *bins, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (ATOMIC) atomicAdd(&bins[i %% 16], 1); else bins[i %% 16]++; }"""


@pytest.mark.parametrize(("default", "status"), [(1, 0), (0, 1)])
def test_a_race_in_global_memory_does_not_win_whichever_is_the_baseline(cpu, default, status):
    words = ["n=256", "bins=zeros@16", "--block", "256", "--try", "ATOMIC=0,1", "--results", "kept"]
    searched = tune(cpu, HISTOGRAM % default, *words, status=status)
    for result in (searched, result_of("tune", "--results", "kept", status=status)):
        assert statuses(result, "ATOMIC") == {0: "fault", 1: "ok"}
        assert result["best"]["config"] == {"ATOMIC": 1}


def test_a_merge_repeats_a_bug_only_beside_a_configuration_that_has_it(cpu):
    source = BARRIER.replace("SYNC 1", "SYNC 0")
    for values, status in (("0,1", 1), ("1", 0), ("0,1", 1)):
        tune(cpu, source, "n=512", "--try", f"SYNC={values}", "--results", "kept", status=status)
        assert len(result_of("tune", "--results", "kept", status=status)["findings"]) == status


@pytest.mark.parametrize("block", [64, 128])
def test_a_merge_knows_every_finalist_that_has_the_baselines_bug(cpu, block):
    source = BARRIER.replace("SYNC 1", "SYNC 0")
    tune(cpu, source, "n=512", "--try", "block=64,128", "--results", "kept", status=1)
    # As a narrower search leaves it, if it is killed before its finals.
    (heading,) = Path("kept").glob("*/search.json")
    heading.write_text(json.dumps(json.loads(heading.read_text()) | {"space": {"block": [block]}}))
    merged = result_of("tune", "--results", "kept", status=1)
    assert [trial["bug"].split(":")[0] for trial in merged["trials"]] == ["kernel.cu"]


def test_a_merge_does_not_clear_a_best_trial_that_was_never_checked():
    shutil.copytree(ROOT / "tests" / "fixtures" / "tuning-1-where", "kept")
    for path in Path("kept").glob("*/*.json"):
        stored = json.loads(path.read_text())
        stored.pop("finalist", None)
        path.write_text(json.dumps(stored))
    assert result_of("tune", "--results", "kept", status=1)["findings"][0]["rule"] == "shared-race"
    next(Path("kept").glob("*/bugs.json")).write_text("{")
    assert "bugs.json is damaged" in warpwatch("tune", "--results", "kept", status=2).stderr


def test_a_merge_passes_as_its_search_did_when_the_bug_is_far_behind(cpu):
    slow_race = f"#else\n{waste_time(100000)} if (!never_zero) return;\n#endif"
    source = BARRIER.replace("SYNC 1", "SYNC 0").replace("#endif", slow_race)
    for values, status in (("0", 1), ("0,1,2", 0)):
        tune(cpu, source, "n=256", "--try", f"SYNC={values}", "--results", "kept", status=status)
        result_of("tune", "--results", "kept", status=status)


def test_a_merge_leaves_out_what_the_latest_where_rules_out(cpu):
    words = ["n=512", "--try", "SYNC=1,2,3", "--try", "block=64,128", "--results", "kept"]
    tune(cpu, BARRIER, *words)
    searched = tune(cpu, BARRIER, *words, "--where", "SYNC * block == 128")
    for result in (searched, result_of("tune", "--results", "kept")):
        configs = {tuple(trial["config"].values()) for trial in result["trials"]}
        assert configs == {(1, 128), (2, 64)}
        assert "allowed" not in result


@pytest.mark.parametrize(("sync", "count"), [(0, 1), (1, 0)])
def test_the_winners_warning_is_noted(cpu, sync, count):
    words = ["n=32", "--block", 32, "--try", f"SYNC={sync}", "--results", "kept"]
    for result in (tune(cpu, LOCK_STEP, *words), result_of("tune", "--results", "kept")):
        assert statuses(result, "SYNC") == {sync: "ok"}
        assert sum("has a warning: kernel.cu:9: " in note for note in result["notes"]) == count


def test_every_failure_is_recorded_and_the_search_goes_on(bench):
    result = tune(bench, MODES, "n=512", "--try", "MODE=0..4:1", "--timeout", 2)
    assert statuses(result, "MODE") == dict(
        enumerate(["ok", "mismatch", "compile", "fault", "timeout"])
    )
    assert result["best"]["config"] == {"MODE": 0}
    result = tune(bench, MODES, "n=512", "--try", "block=64,2048")
    assert statuses(result, "block") == {64: "ok", 2048: "launch"}


def test_the_winner_is_the_fastest_and_its_command_repeats_it(bench):
    # One block wakes no other thread, whose delay on a busy machine would outlast the work.
    result = tune(bench, MODES, "n=256", "--samples", 5, "--try", "WORK=500000,1,50000")
    assert [trial["config"]["WORK"] for trial in result["trials"]] == [1, 50000, 500000]
    assert result["best"]["median_ns"] == min(trial["median_ns"] for trial in result["trials"])
    assert result["best"]["command"].endswith("--set WORK=1")
    assert result_of(*shlex.split(result["best"]["command"])[1:])["kernel"] == "k"


def test_a_name_sets_whatever_it_is_in_the_file(cpu):
    Path("extra.h").write_text("#ifndef HEADER\n#define HEADER 0\n#endif\n")
    source = """#include "extra.h"
    #define OWN 0 // replaced
    const int first = 0, CONSTANT = 1 + 1;
    enum { LISTED = 0 };
    template <int ARGUMENT> __global__ void k(int *out, int parameter) {
        int all[] = {OWN, CONSTANT, LISTED, ARGUMENT, parameter, MACRO, HEADER, (int)blockDim.y};
        out[threadIdx.y] = all[threadIdx.y]; }"""
    names = ["OWN", "CONSTANT", "LISTED", "ARGUMENT", "parameter", "MACRO", "HEADER", "block.y"]
    words = [word for i, name in enumerate(names) for word in ("--set", f"{name}={i + 1}")]
    words += ["-k", "k<ARGUMENT>", "--grid", 1, "-n", 8]
    assert cpu.values(source, "out", *words) == [1, 2, 3, 4, 5, 6, 7, 8]

    Path("extra.h").write_text("#define HEADER 0\n")
    assert "#ifndef HEADER" in cpu.error(source, *words)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--try", "TILE=1,2"], "nothing uses `TILE`"),
        (["--try", "block=64..32"], "doubles from A"),
        (["--try", "block=32,"], "empty"),
        (["--try", "block=32,64", "--where", "block > 99"], "rules out all 2"),
        (["--where", "blok > 1"], "`blok`"),
        (["--shard", "3/2"], "I/N"),
        (["--try", "block=32,64", "--try", "block.x=1,2"], "varies already"),
        (["--try", "n=1..9999:1", "--try", "block=1..999:1"], "more than 1000000"),
    ],
)
def test_a_bad_space_exits_2(cpu, words, message):
    assert message in warpwatch(*cpu.words(ADD, words, "tune"), status=2).stderr


def test_with_no_names_it_tunes_the_block_at_the_same_thread_count(bench):
    result = tune(bench, ADD, "--grid", 64, "--block", 32)
    assert statuses(result, "block") == dict.fromkeys([32, 64, 128, 256, 512, 1024], "ok")


def test_partial_sums_are_compared_folded(cpu):
    source = f"""__global__ void k(const int *in, int *sums, int n) {{ {INDEX}
        if (i < n) atomicAdd(&sums[blockIdx.x], in[i]); }}"""
    words = ["n=999", "sums=zeros@grid", "--try", "block=32,256"]
    assert statuses(tune(cpu, source, *words), "block") == {32: "mismatch", 256: "ok"}
    assert set(statuses(tune(cpu, source, *words, "--fold", "sums=sum"), "block").values()) == {
        "ok"
    }


def test_a_reference_overrules_a_job_that_is_wrong_as_given(cpu):
    source = MODES + "void host(int *out, int n) { for (int i = 0; i < n; i++) out[i] = i + 1; }"
    words = ["n=64", "--reference", "host"]
    assert tune(cpu, source, *words, "--try", "MODE=0,1")["best"]["config"] == {"MODE": 1}
    assert tune(cpu, source, *words, "--try", "WORK=1,2", status=1)["best"] is None


@pytest.mark.parametrize("definition", ["#define TILE 64 // threads", "constexpr int TILE = 64;"])
def test_the_files_own_value_is_the_baseline(cpu, definition):
    source = f"{definition}\n__global__ void k(int *x) {{ {INDEX} x[i] = TILE >= 64; }}"
    result = tune(cpu, source, "-n", 512, "--try", "TILE=32..128", "--block", "TILE")
    assert statuses(result, "TILE") == {32: "mismatch", 64: "ok", 128: "ok"}


def test_a_name_takes_effect_in_one_place_or_is_refused(cpu):
    source = """constexpr int M = 2;
    __device__ int other() { const int M = 70; return M; }
    template <int T = 4> __global__ void k(int *x) { x[0] = M; x[1] = other(); x[2] = T; }"""
    assert cpu.values(source, "x", "x=0,0,0", "--set", "M=8") == [8, 70, 4]
    assert "template parameter" in cpu.error(source, "--set", "T=8")


def test_a_merge_fails_when_nothing_worked_and_keeps_to_the_latest_space(cpu):
    words = ["n=64", "--expect", "out=ones", "--results", "kept"]
    tune(cpu, MODES, *words, "--try", "block=8..128", "--shard", "0/1", status=1)
    for share in ("1/2", "2/2"):
        tune(cpu, MODES, *words, "--try", "block=32,64", "--shard", share)
    assert sorted(statuses(result_of("tune", "--results", "kept", status=1), "block")) == [32, 64]


def test_a_small_budget_tries_part_of_the_space(cpu):
    result = tune(cpu, MODES, "n=64", "--try", "WORK=1..5000:1", "--budget", 1)
    assert 0 < len(result["trials"]) < 5000
    assert result["best"]


SPACE = ["n=64", "--try", "block=1..24:1", "--results", "kept"]


def test_a_killed_search_resumes_with_nothing_lost(cpu):
    with subprocess.Popen([PROGRAM, *cpu.words(MODES, SPACE, "tune")]) as search:
        while len(list(Path().glob("kept/*/*.json"))) < 4:
            time.sleep(0.005)
        search.kill()
    finished = [path for path in Path().glob("kept/*/[0-9a-f]*.json")]
    starts = {json.loads(path.read_text())["started_s"] for path in finished}
    result = tune(cpu, MODES, *SPACE)
    assert result["resumed"] == len(finished) >= 3
    assert starts <= {trial["started_s"] for trial in result["trials"]}
    assert len(result["trials"]) == 24


def test_another_source_or_job_does_not_resume(cpu):
    words = ["--try", "block=32,64", "--results", "kept"]
    assert tune(cpu, MODES, "n=64", *words)["resumed"] == 0
    assert tune(cpu, MODES, "n=64", *words)["resumed"] == 2
    assert tune(cpu, MODES, "n=65", *words)["resumed"] == 0
    assert tune(cpu, MODES.replace("= i +", "= -i +"), "n=64", *words)["resumed"] == 0


def assert_merged_whole():
    merged = result_of("tune", "--results", "kept")
    assert sorted(statuses(merged, "block")) == list(range(1, 25))
    assert merged["best"]["command"].startswith("warpwatch run kernel.cu")
    return merged


@pytest.mark.parametrize(
    "shares",
    [
        [{"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": "2"} for rank in (0, 1)],
        [
            {
                "SLURM_ARRAY_TASK_ID": task,
                "SLURM_ARRAY_TASK_MIN": "1",
                "SLURM_ARRAY_TASK_COUNT": "2",
            }
            for task in "12"
        ],
    ],
)
def test_slurm_gives_the_share(cpu, shares):
    for env in shares:
        share = tune(cpu, MODES, *SPACE, env=env)
        assert (len(share["trials"]), share["best"]) == (12, None)
    assert_merged_whole()
    whole = tune(cpu, MODES, "n=64", "--try", "block=32,64", env=shares[0])
    assert (len(whole["trials"]), whole["shard"]["count"]) == (2, 1)
    assert whole["best"]


def test_a_slurm_array_with_gaps_shares_nothing(cpu):
    array = {"ID": "7", "MIN": "1", "MAX": "7", "COUNT": "3", "STEP": "1"}
    env = {f"SLURM_ARRAY_TASK_{name}": value for name, value in array.items()}
    result = tune(cpu, MODES, "n=64", "--try", "block=32,64", "--results", "kept", env=env)
    assert len(result["trials"]) == 2


def test_a_share_shows_its_times_but_no_best(cpu):
    words = ["n=64", "--try", "block=32..256", "--shard", "0/2", "--results", "kept"]
    screen = warpwatch(*cpu.words(MODES, words, "tune")).stdout
    assert screen.count("block=") == 2
    assert "  best " not in screen
    assert "only 2 of 4" in warpwatch("tune", "--results", "kept").stdout


def test_mpi_ranks_share_the_space_and_never_time_at_once(bench):
    if not shutil.which("mpirun"):
        pytest.skip("needs Open MPI")
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", "3"]
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    command = [*launcher, PROGRAM, *bench.words(MODES, SPACE, "tune")]
    done = subprocess.run(
        command, env=os.environ | as_root, capture_output=True, text=True, check=True
    )
    assert done.stdout.count("8 of 24 configurations") == 3
    spans = sorted(
        (trial["started_s"], trial["ended_s"]) for trial in assert_merged_whole()["trials"]
    )
    assert all(earlier[1] <= later[0] for earlier, later in itertools.pairwise(spans))


def test_t4_and_csv_hold_every_trial(cpu):
    result = tune(
        cpu, MODES, "n=64", "--try", "MODE=0..2:1", "--t4", "t4.json", "--csv", "trials.csv"
    )
    exported = json.loads(Path("t4.json").read_text())
    assert exported["schema_version"] == "1.0.0"
    outcomes = {each["configuration"]["MODE"]: each["invalidity"] for each in exported["results"]}
    assert outcomes == {0: "correct", 1: "correctness", 2: "compile"}
    time_ms = exported["results"][0]["measurements"][0]["value"]
    assert time_ms == pytest.approx(result["best"]["median_ns"] / 1e6)
    assert Path("trials.csv").read_text().startswith("MODE,status,median_ns")


def test_a_folder_in_format_1_keeps_its_baselines_bug():
    merged = result_of("tune", "--results", ROOT / "tests" / "fixtures" / "tuning-1-bugs", status=1)
    assert statuses(merged, "block") == {64: "ok", 128: "ok"}
    assert [(found["rule"], found["line"]) for found in merged["findings"]] == [("shared-race", 10)]


def test_a_folder_in_format_1_keeps_its_where_and_whose_bug_it_is():
    merged = result_of("tune", "--results", ROOT / "tests" / "fixtures" / "tuning-1-where")
    assert statuses(merged, "SYNC") == {1: "ok"}


def test_a_folder_in_format_1_opens():
    merged = result_of("tune", "--results", ROOT / "tests" / "fixtures" / "tuning-1")
    assert statuses(merged, "block") == {32: "ok", 64: "ok", 2048: "launch"}
    assert merged["best"]["median_ns"] == merged["trials"][0]["median_ns"] > 0
    assert "no results" in warpwatch("tune", "--results", ".", status=2).stderr
