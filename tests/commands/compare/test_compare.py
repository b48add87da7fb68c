"""Kernels side by side, saved runs, and sweeps."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from support import ADD, BARRIER, EXAMPLES, INDEX, LOCK_STEP, ROOT, result_of, warpwatch, waste_time

SAVED = ROOT / "tests" / "fixtures" / "run-1.json"
OTHERS = f"""
__global__ void renamed(const float *x, const float *y, float *z, int len)
{{ {INDEX} if (i < len) z[i] = x[i] + y[i]; }}
__global__ void reordered(int n, float *c, int rounds, const float *b, const float *a)
{{ {INDEX} {waste_time("rounds")}
   if (i < n && never_zero) c[i] = a[i] + b[i]; }}
__global__ void wrong(const float *a, const float *b, float *c, int n)
{{ {INDEX} if (i < n) c[i] = a[i] + a[i]; }}
__global__ void bump(float *x, int n)
{{ {INDEX} if (i < n) {{ if (x[i] != i) __trap(); x[i] += 1; }} }}
"""


def compare(bench, *words, **options):
    Path("k.cu").write_text(ADD + OTHERS)
    return result_of("compare", "--device", bench.device, "--samples", 12, *words, **options)


def test_an_entry_with_a_race_fails_though_its_outputs_match(bench):
    Path("barrier.cu").write_text(BARRIER)
    words = ["barrier.cu", "barrier.cu --set SYNC=0", "n=4096"]
    result = compare(bench, *words, status=1)
    assert result["check"]["verdict"] == "unchecked"
    (found,) = result["findings"]
    assert found["rule"] == "shared-race"
    assert found["message"].startswith("in the entry `barrier.cu --set SYNC=0`, ")
    assert not compare(bench, *words, "--no-check")["findings"]


@pytest.mark.parametrize(
    "body", ["c[i] = a[i] + b[i];", "volatile float sum = a[i] + b[i]; if (i < n) c[i] = sum;"]
)
def test_an_entry_that_leaves_its_arrays_is_shown_where_and_nothing_is_timed(bench, body):
    Path("stray.cu").write_text(ADD.replace("if (i < n) c[i] = a[i] + b[i];", body))
    result = compare(bench, "k.cu:add", "stray.cu", "n=1000", status=1)
    found = result["findings"][0]
    assert (found["rule"], found["file"]) == ("out-of-bounds", "stray.cu")
    assert body in Path("stray.cu").read_text().splitlines()[found["line"] - 1]
    for entry in result["entries"]:
        assert (entry["median_ns"], entry["ratio"], entry["verdict"]) == (None, None, "unclear")


def test_an_entrys_warning_is_shown_and_fails_nothing(cpu):
    shape = ["n=32", "--block", 32]
    cpu.screen(LOCK_STEP, *shape, "--set", "SYNC=0", "--json", "unsynced.json")
    live = compare(cpu, "kernel.cu", "kernel.cu --set SYNC=0", *shape)
    for result in (live, result_of("compare", SAVED, "unsynced.json")):
        (found,) = result["findings"]
        assert (found["rule"], found["severity"], found["line"]) == ("shared-race", "warning", 9)


def test_a_race_does_not_hide_a_wrong_output(cpu):
    Path("barrier.cu").write_text(BARRIER)
    Path("wrong.cu").write_text(BARRIER.replace("c[i] = a[i]", "c[i] = 1 + a[i]"))
    words = ["barrier.cu", "barrier.cu --set SYNC=0", "wrong.cu", "n=512"]
    assert compare(cpu, *words, status=1)["check"]["verdict"] == "mismatch"


def test_a_sweep_names_a_bug_once(cpu):
    Path("barrier.cu").write_text(BARRIER)
    words = ["barrier.cu", "barrier.cu --set SYNC=0", "--sweep", "n=1Ki,2Ki"]
    assert len(compare(cpu, *words, status=1)["findings"]) == 1


def test_a_sweep_says_where_each_entrys_bug_first_shows(cpu):
    Path("wide.cu").write_text(BARRIER.replace("#if SYNC", "#if WIDTH < SYNC"))
    entries = ["wide.cu --set SYNC=2", "wide.cu --set SYNC=3"]
    findings = compare(cpu, *entries, "n=512", "--sweep", "WIDTH=1,2,3", status=1)["findings"]
    assert [(found["entry"], found["message"].split(",")[0]) for found in findings] == [
        (entries[0], "at WIDTH=2 and 1 more"),
        (entries[1], "at WIDTH=3"),
    ]


def test_a_sweep_names_a_bug_once_though_its_threads_differ(cpu):
    source = f"""__global__ void k(float *x, int n) {{ {INDEX}
        if (i >= n) return;
        __syncthreads();
        x[i] = 1; }}"""
    (found,) = cpu.run(source, "--sweep", "n=100,200,256,400")["findings"]
    assert found["message"].startswith("at n=100 and 2 more, ")


def test_a_sweep_keeps_two_bugs_of_one_line(cpu):
    source = f"__global__ void k(float *a, float *c, int n) {{ {INDEX} if (i < n) c[i] = a[i]; }}"
    words = ["a=ones@200", "c=zeros@300", "--sweep", "n=100,256,400"]
    assert [found["array"] for found in cpu.run(source, *words, status=1)["findings"]] == ["a", "c"]


def test_a_sweep_keeps_a_warning(cpu):
    words = ["--block", 32, "--grid", 1, "--set", "SYNC=0", "--sweep", "n=32,64"]
    (found,) = cpu.run(LOCK_STEP, *words)["findings"]
    assert (found["rule"], found["severity"]) == ("shared-race", "warning")


def test_a_sweeps_method_is_that_of_the_points_that_were_timed(cpu):
    unguarded = ADD.replace("if (i < n) ", "")
    screen = cpu.screen(unguarded, "--sweep", "n=1000,1024", status=1)
    assert "\n  host clock, warm cache\n" in screen
    assert " cache\n" not in cpu.screen(unguarded, "--sweep", "n=999,1000", status=1)


def test_entries_share_arrays_by_name_else_by_position(bench):
    entries = ["k.cu:add", "k.cu:renamed --block 64", "k.cu:reordered rounds=20000"]
    result = compare(bench, *entries, "a=normal", "n=1000")
    assert [entry["name"] for entry in result["entries"]] == entries
    first, second, third = result["entries"]
    assert (first["ratio"], first["verdict"]) == (1, "same")
    assert second["check"]["verdict"] == third["check"]["verdict"] == "match"
    assert second["launch"]["block"] == [64, 1, 1]
    assert 1 < third["ratio_low"] <= third["ratio"] <= third["ratio_high"]
    assert third["verdict"] == "slower"


def test_a_wrong_entry_exits_1(bench):
    result = compare(bench, "k.cu:add", "k.cu:wrong", "n=100", status=1)
    assert result["entries"][1]["check"]["verdict"] == "mismatch"


def test_entries_that_update_in_place_each_start_afresh(bench):
    result = compare(bench, "k.cu:bump", "k.cu:bump --block 32", "k.cu:bump", "x=iota", "n=999")
    assert result["check"]["verdict"] == "match"


def saved(name, factor, **changes):
    run = json.loads(SAVED.read_text()) | changes
    run["time"] |= {"median_ns": 1000 * factor, "low_ns": 990 * factor, "high_ns": 1010 * factor}
    Path(name).write_text(json.dumps(run))
    return name


def test_saved_runs_fail_only_when_slower_than_the_limit():
    for factor, status, verdict in ((1.5, 1, "slower"), (1.2, 0, "slower"), (0.5, 0, "faster")):
        words = [saved("old.json", 1), saved("new.json", factor), "--fail-slower", "30%"]
        entry = result_of("compare", *words, status=status)["entries"][1]
        assert (entry["ratio"], entry["verdict"]) == (pytest.approx(factor), verdict)


def test_a_saved_run_that_was_wrong_exits_1():
    warpwatch("compare", SAVED, saved("new.json", 1, check={"verdict": "mismatch"}), status=1)


def test_a_later_saved_run_with_a_bug_exits_1(cpu):
    cpu.screen(BARRIER, "n=512", "--set", "SYNC=0", "--json", "racy.json", status=1)
    (found,) = result_of("compare", SAVED, "racy.json", status=1)["findings"]
    assert found["rule"] == "shared-race"
    assert found["message"].startswith("in the entry `racy.json`, ")
    assert not result_of("compare", "racy.json", SAVED)["findings"]


@pytest.mark.parametrize(("factor", "shown"), [(1 / 415, "0.00241"), (0.5, "0.500"), (2, "2.000")])
def test_a_ratio_keeps_three_digits(factor, shown):
    assert f" {shown} " in warpwatch("compare", saved("a.json", 1), saved("b.json", factor)).stdout


def test_an_output_with_no_counterpart_is_noted(cpu):
    Path("idle.cu").write_text("__global__ void idle(const float *a, int n) {}")
    notes = compare(cpu, "k.cu:add", "idle.cu", "n=9")["notes"]
    assert any("`c` was not compared with idle" in note for note in notes)


def test_a_swept_size_takes_a_typed_count_with_it(cpu):
    points = cpu.run(ADD, "-n", 256, "--sweep", "n=512,1024")["sweep"]["points"]
    assert [point["launch"]["grid"][0] for point in points] == [2, 4]


def test_a_run_in_format_1_opens():
    entry = result_of("compare", SAVED, SAVED)["entries"][1]
    assert (entry["ratio"], entry["time"]) == (1, json.loads(SAVED.read_text())["time"])


def test_saved_runs_of_different_devices_are_noted():
    other = saved("other.json", 1, device={"name": "another"})
    assert "differ in their device" in warpwatch("compare", SAVED, other).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["k.cu:add"], "from 2 to"),
        (["k.cu:add", "k.cu:absent"], "no kernel `absent`"),
        (["k.cu:add", "k.cu:wrong", "q=1"], "no entry has a parameter `q`"),
        (["k.cu:add", "k.cu:wrong --seed 2"], "for all entries"),
        (["k.cu:add", SAVED], "only be compared with each other"),
        ([SAVED, "cut.json"], "not JSON"),
        ([SAVED, "later.json"], "later warpwatch"),
        ([SAVED, SAVED, "--fail-slower", "some"], "percentage"),
    ],
)
def test_bad_entries_exit_2(words, message):
    Path("k.cu").write_text(ADD + OTHERS)
    Path("cut.json").write_text(SAVED.read_text()[:100])
    saved("later.json", 1, format=2)
    assert message in warpwatch("compare", "--device", "cpu", *words, status=2).stderr


def test_a_sweep_runs_each_value(bench):
    result = bench.run(EXAMPLES / "add.cu", "--sweep", "n=256..1Ki", "--csv", "sweep.csv")
    points = result["sweep"]["points"]
    assert [(point["value"], point["launch"]["grid"][0]) for point in points] == [
        (256, 1),
        (512, 2),
        (1024, 4),
    ]
    with open("sweep.csv", newline="") as file:
        assert [(row["n"], row["verdict"]) for row in csv.DictReader(file)][2] == ("1024", "match")
    screen = bench.screen(EXAMPLES / "add.cu", "--sweep", "n=256,512")
    assert ("With its copies" in screen) == (bench.device == "cuda")


def test_a_sweep_compares_at_each_value_and_keeps_a_mismatch(cpu):
    result = compare(cpu, "k.cu:add", "k.cu:renamed", "--sweep", "n=100,300")
    grids = [point["entries"][1]["launch"]["grid"][0] for point in result["sweep"]["points"]]
    assert grids == [1, 2]
    compare(cpu, "k.cu:add", "k.cu:wrong", "n=9", "--sweep", "block=1,2", status=1)


@pytest.mark.parametrize("path", ["my k.cu", "v1.cu x/k.cu", "run:1/my k.cuh", "k.cu copy"])
def test_an_entrys_path_is_its_longest_start_that_exists(cpu, path):
    Path("my").mkdir()
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(ADD)
    result = compare(cpu, path, f"{path} --block 32", f"{path}:add --block 64", "-n", 64)
    assert [entry["launch"]["block"][0] for entry in result["entries"]] == [256, 32, 64]


def test_a_capture_with_a_space_in_its_path_takes_its_own_words(cpu):
    shutil.copytree(ROOT / "tests" / "fixtures" / "capture-1", "my launch")
    Path("my source.cu").write_text(f"""
        struct field {{ const float *centre; int length; const float *bias; }};
        __global__ void smooth(field in, float *out)
        {{ {INDEX} if (i < in.length) out[i] = in.centre[i - 1] + in.centre[i + 1] + 1; }}""")
    result = compare(cpu, "my launch --source 'my source.cu'", "my source.cu --block 32")
    assert [entry["check"]["verdict"] for entry in result["entries"]] == ["match", "match"]


@pytest.mark.parametrize(
    ("entry", "path"), [("no such.cu:add --block 32", "no such.cu"), ("gone x=a.cu.npy", "gone")]
)
def test_a_missing_entry_is_named(entry, path):
    assert f"cannot read {path}: " in warpwatch("compare", entry, entry, status=2).stderr
