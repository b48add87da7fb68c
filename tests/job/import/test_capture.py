"""Captures as the file of a job. Given their source, they run on both back ends."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from profiling import mock_program, profile
from support import INDEX, QUICK, ROOT, result_of, warpwatch

RECORDED = ROOT / "tests" / "fixtures" / "capture-1"
RECORDED_SOURCE = f"""
struct field {{ const float *centre; int length; const float *bias; }};
__global__ void smooth(field in, float *out)
{{
    {INDEX}
    if (i < in.length) out[i] = in.centre[i - 1] + in.centre[i + 1] + (in.bias ? *in.bias : 1);
}}
"""
COUNT = 100
PAIR = np.dtype([("whole", "i4"), ("half", "f8")], align=True)
SOURCE = f"""
// warpwatch: n=5 --block 7
struct pair {{ int whole; double half; }};
__global__ void difference(int n, const float *in, const float *again, float *out, pair *pairs)
{{
    {INDEX}
    if (i >= n) return;
    out[i] = in[i] - again[i - 1];
    pairs[i].whole = i;
    pairs[i].half += 0.5;
}}
"""


def pointer(parameter, allocation, offset_bytes):
    return dict(
        parameter=parameter, position_bytes=0, allocation=allocation, offset_bytes=offset_bytes
    )


def write_capture(edit=lambda manifest: None):
    """`in` and `again` start one element into the allocation that also holds `out`."""
    values = np.concatenate([np.arange(COUNT + 1) ** 2, np.full(COUNT, np.nan)]).astype("f4")
    results = np.concatenate([values[: COUNT + 1], np.diff(values[: COUNT + 1])])
    pairs, later_pairs = np.zeros((2, COUNT), PAIR)
    later_pairs["whole"], later_pairs["half"] = np.arange(COUNT), 0.5
    folder = Path("launch")
    folder.mkdir()
    for index, states in enumerate([(values, results), (pairs, later_pairs)]):
        for ending, array in zip(("before", "after"), states, strict=True):
            array.tofile(folder / f"allocation-{index}.{ending}")
    manifest = {
        "format": 1,
        "kind": "capture",
        "symbol": "_Z10differenceiPKfS0_PfP4pair",
        "launch": {"grid": [4, 1, 1], "block": [32, 1, 1], "shared_bytes": 0},
        "parameters": [np.int32(COUNT).tobytes().hex()] + 4 * ["11" * 8],
        "pointers": [pointer(1, 0, 4), pointer(2, 0, 4), pointer(3, 0, 404), pointer(4, 1, 0)],
        "allocations": [{"size_bytes": array.nbytes, "changed": True} for array in (values, pairs)],
    }
    edit(manifest)
    (folder / "capture.json").write_text(json.dumps(manifest))
    (folder / "kernel.cubin").write_bytes(b"")
    Path("kernel.cu").write_text(SOURCE)


def on(bench, command, *words, **options):
    return result_of(command, "launch", *words, "--device", bench.device, *QUICK, **options)


def test_a_source_is_checked_against_what_the_program_got(bench):
    write_capture()
    result = on(bench, "run", "--source", "kernel.cu", "--save", "out=out.npy")
    assert (result["check"]["verdict"], result["check"]["against"]) == ("match", "expect")
    assert (result["launch"]["grid"], result["launch"]["block"]) == ([4, 1, 1], [32, 1, 1])
    assert np.load("out.npy").tolist() == list(range(1, 2 * COUNT, 2))


@pytest.mark.parametrize(
    ("right", "wrong"), [("[i - 1]", "[i]"), ("i >= n", "i >= n - 1"), ("+= 0.5", "+= 1")]
)
def test_an_edit_that_changes_the_result_fails(bench, right, wrong):
    write_capture()
    Path("edited.cu").write_text(SOURCE.replace(right, wrong))
    assert on(bench, "run", "--source", "edited.cu", status=1)["check"]["verdict"] == "mismatch"


def test_writing_past_a_shared_allocation_is_found(bench):
    write_capture()
    Path("edited.cu").write_text(
        SOURCE.replace("if (i >= n) return;", "out[i] = 0;" + "if (i >= n) return;")
    )
    result = on(bench, "run", "--source", "edited.cu", status=1)
    assert result["findings"][0]["rule"] == "out-of-bounds"


def test_another_block_size_keeps_the_threads(bench):
    write_capture()
    result = on(bench, "tune", "--source", "kernel.cu", "--try", "block=1,16,256")
    assert [trial["status"] for trial in result["trials"]] == 3 * ["ok"]


def write_simple_capture(body, blocks, threads, first, second, before, after):
    """Of `simple(first, second, out)`, each of whose arrays is an allocation."""

    def describe(manifest):
        manifest.update(symbol="simple", parameters=3 * ["11" * 8])
        manifest.update(pointers=[pointer(index, index, 0) for index in range(3)])
        manifest["launch"].update(grid=[blocks, 1, 1], block=[threads, 1, 1])
        manifest["allocations"] = [
            {"size_bytes": array.nbytes, "changed": array is before}
            for array in (first, second, before)
        ]

    write_capture(describe)
    for index, array in enumerate((first, second, before)):
        array.tofile(f"launch/allocation-{index}.before")
        Path(f"launch/allocation-{index}.after").unlink(missing_ok=True)
    after.tofile("launch/allocation-2.after")
    kind = "float" if first.dtype == "f4" else "int"
    parameters = f"const {kind} *first, const {kind} *second, {kind} *out"
    Path("kernel.cu").write_text(f"__global__ void simple({parameters}) {{ {INDEX} {body} }}")


def test_a_pools_other_arrays_do_not_widen_the_tolerance(bench):
    values = np.arange(64, dtype="f4")
    pool = np.full(10_000, 1e12, "f4")
    after = np.concatenate([2 * values, pool[64:]])
    write_simple_capture("out[i] = first[i] + second[i];", 2, 32, values, values, pool, after)
    assert on(bench, "run", "--source", "kernel.cu")["check"]["verdict"] == "match"
    Path("wrong.cu").write_text(Path("kernel.cu").read_text().replace("] + ", "] - "))
    assert on(bench, "run", "--source", "wrong.cu", status=1)["check"]["verdict"] == "mismatch"


@pytest.mark.parametrize("dtype", ["f4", "i4"])
@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("if (i < 100) out[i] = first[i] + second[i];", "ok"),
        ("if (i < 100) out[i] = first[i] + second[blockIdx.x];", "mismatch"),
        ("out[i] = first[i] + second[i];", "mismatch"),
    ],
)
def test_a_shape_that_only_zeros_make_right_is_refused(bench, dtype, body, status):
    """The second array is all zeros, as is the padding that the extra threads would write."""
    values = np.concatenate([np.arange(1, 101), np.zeros(28)]).astype(dtype)
    zeros = np.zeros(128, dtype)
    write_simple_capture(body, 25, 4, values, zeros, 0 - values, values)
    result = on(bench, "tune", "--source", "kernel.cu", "--try", "block=4,64")
    trials = {trial["config"]["block"]: trial for trial in result["trials"]}
    assert (trials[4]["status"], trials[64]["status"]) == ("ok", status)
    assert status == "ok" or "on varied data" in trials[64]["message"]


def test_a_macro_is_tuned_against_what_the_program_got(cpu):
    write_capture()
    Path("open.cu").write_text(SOURCE.replace("0.5", "0.25 * QUARTERS"))
    result = on(cpu, "tune", "--source", "open.cu", "--try", "QUARTERS=1,2")
    statuses = {trial["config"]["QUARTERS"]: trial["status"] for trial in result["trials"]}
    assert statuses == {1: "mismatch", 2: "ok"}
    assert not any("only with each other" in note for note in result["notes"])
    result = on(cpu, "tune", "--source", "open.cu", "--try", "QUARTERS=1,2", "n=3", status=1)
    assert any("only with each other" in note for note in result["notes"])
    assert result["best"] is None


def test_other_arguments_end_the_program_s_say(cpu):
    write_capture()
    result = on(cpu, "run", "--source", "kernel.cu", "n=3", "out=zeros@4", "--save", "out=out.npy")
    assert result["check"]["verdict"] == "unchecked"
    assert np.load("out.npy").tolist() == [1, 3, 5, 0]


def test_files_after_a_capture_are_compared_on_its_data(bench):
    write_capture()
    Path("renamed.cu").write_text(SOURCE.replace("out", "target"))
    Path("wrong.cu").write_text(SOURCE.replace("[i - 1]", "[i]"))
    entries = ["launch --source kernel.cu", "renamed.cu", "wrong.cu"]
    result = result_of("compare", *entries, "--device", bench.device, *QUICK, status=1)
    verdicts = [entry["check"]["verdict"] for entry in result["entries"]]
    assert verdicts == ["match", "match", "mismatch"]


def test_a_source_takes_the_values_that_the_first_entry_replaces(cpu):
    write_capture()
    entries = ["launch --source kernel.cu n=3", "kernel.cu", "kernel.cu n=4"]
    result = result_of("compare", *entries, "--device", "cpu", *QUICK, status=1)
    assert [entry["check"]["verdict"] for entry in result["entries"][1:]] == ["match", "mismatch"]


def test_the_checker_takes_no_read_of_a_neighbour_for_a_bug():
    write_capture()
    assert "no bug found" in warpwatch("check", "launch", "--source", "kernel.cu").stdout
    assert "--source" in warpwatch("check", RECORDED, status=2).stderr


def test_a_count_that_would_change_nothing_is_refused(cpu):
    write_capture()
    Path("sized.cu").write_text(SOURCE.replace("int n,", "int size,").replace(">= n", ">= size"))
    for words in (["-n", "50"], ["--sweep", "n=10,100"]):
        done = warpwatch("run", "launch", "--source", "sized.cu", *words, status=2)
        assert "would change nothing" in done.stderr
    result = on(cpu, "run", "--source", "sized.cu", "-n", "160", "--grid", "n/32")
    assert result["launch"]["grid"] == [5, 1, 1]
    assert on(cpu, "run", "--source", "kernel.cu", "--set", "n=3")["arguments"][0]["value"] == 3


@pytest.mark.parametrize("element", ["unsigned", "pair"])
def test_one_address_may_be_passed_as_two_types(bench, element):
    def keep_pairs_twice(manifest):
        manifest.update(symbol="twice", parameters=2 * ["11" * 8])
        manifest.update(pointers=[pointer(0, 1, 0), pointer(1, 1, 0)])

    write_capture(keep_pairs_twice)
    source = f"""
        struct pair {{ int whole; double half; }};
        __global__ void twice(const {element} *in, double *out) {{
            {INDEX}
            if (i >= {COUNT}) return;
            ((int *)out)[4 * i] = i;
            out[2 * i + 1] = ((const double *)in)[2 * i + 1] + 0.5;
        }}"""
    Path("right.cu").write_text(source)
    Path("wrong.cu").write_text(source.replace("0.5", "0.75"))
    result = on(bench, "run", "--source", "right.cu")
    assert result["check"]["verdict"] == "match"
    assert result["arguments"][-1]["count"] == 2 * COUNT
    assert on(bench, "run", "--source", "wrong.cu", status=1)["check"]["verdict"] == "mismatch"


def test_a_part_of_a_struct_can_be_set(nvrtc):
    value = ",".join(["7"] + 15 * ["0"])
    result = result_of("explain", RECORDED, "--device", "cpu", "--set", f"arg0_8={value}")
    assert result["arguments"][1]["value"] == value


@pytest.mark.parametrize(
    ("wanted", "taken"),
    [
        ("step", "step"),
        ("outer::step", "outer::step"),
        ("scan", "outer::inner::scan<float>"),
        ("inner::scan", "outer::inner::scan<float>"),
        ("scan<int>", "outer::inner::scan<int>"),
        ("can", "can"),
    ],
)
def test_a_whole_name_goes_before_a_costlier_kernel_that_it_fits(mocks, wanted, taken):
    body = """
        launch(1, "step")
        launch(5, "_ZN5outer4stepEv")
        launch(2, "_ZN5outer5inner4scanIiEEvv")
        launch(3, "_ZN5outer5inner4scanIfEEvv")
    """
    result = profile("--capture", wanted, "--to", "new", *mock_program(body), status=2)
    assert f"`{taken}` was not captured" in result["stderr"]
    assert ("no kernel of that name" in result["stderr"]) == (wanted == "can")


def test_a_recorded_capture_of_format_1_runs(bench):
    Path("smooth.cu").write_text(RECORDED_SOURCE)
    words = ["--source", "smooth.cu", "--device", bench.device, *QUICK]
    result = result_of("run", RECORDED, *words, "--save", "out=out.npy")
    assert result["check"]["verdict"] == "match"
    values = 0.5 + np.arange(15, 517) % 13
    assert np.load("out.npy").tolist() == (values[:-2] + values[2:] + 1).tolist()


def test_machine_code_alone_gets_its_pointers_from_the_capture(nvrtc):
    result = result_of("explain", RECORDED, "--device", "cpu")
    arguments = {argument["name"]: argument for argument in result["arguments"]}
    assert (arguments["arg0_0"]["type"], arguments["arg0_0"]["count"]) == ("float32", 584)
    assert (arguments["arg1"]["type"], arguments["arg1"]["count"]) == ("float32", 500)
    assert [found["rule"] for found in result["findings"]] == ["tiny-block"]
    assert "--source" in warpwatch("run", RECORDED, "--device", "cpu", status=3).stderr


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda manifest: manifest.update(format=2), "needs a newer warpwatch"),
        (lambda manifest: manifest.update(kind="run"), "does not describe a capture"),
        (lambda manifest: manifest["launch"].update(block=[0, 1, 1]), "`launch.block`"),
        (lambda manifest: manifest["parameters"].append("1g"), "`parameters`"),
        (lambda manifest: manifest["parameters"].append("00"), "captured launch has 6"),
        (lambda manifest: manifest["pointers"][0].update(offset_bytes=805), "`pointers`"),
        (lambda manifest: manifest["pointers"][0].update(allocation=-1), "`pointers`"),
        (lambda manifest: manifest["pointers"][0].update(parameter=0), "`pointers`"),
        (lambda manifest: manifest["allocations"][1].update(size_bytes=7), "should have 7"),
    ],
)
def test_a_damaged_capture_is_refused(edit, message):
    write_capture(edit)
    assert message in warpwatch("run", "launch", "--source", "kernel.cu", status=2).stderr


def test_a_missing_part_is_named():
    shutil.copytree(RECORDED, "launch")
    Path("launch/allocation-0.after").unlink()
    assert "allocation-0.after" in warpwatch("run", "launch", status=2).stderr
    assert "not a capture" in warpwatch("run", ".", status=2).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--explain", "-i", "saved.db"], "a saved profile holds no data"),
        (["--capture", "f", "true"], "--to DIR"),
        (["--to", "new", "true"], "--capture KERNEL"),
        (["--capture", "f", "--to", "launch", "true"], "is not empty"),
        (["--explain", "--source", "absent.cu", "true"], "absent.cu"),
        (["--explain", "--fast-math", "true"], "--source"),
        (["--explain", "--capture-limit", "much", "true"], "--capture-limit much"),
    ],
)
def test_profile_s_mistakes_are_found_before_the_program_runs(words, message):
    write_capture()
    assert message in warpwatch("profile", *words, status=2).stderr
