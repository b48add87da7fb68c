"""The count, the lengths and the grid that are not given come from the kernel's reach."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from support import PROGRAM, QUICK, ROOT, result_of, warpwatch

KERNELS = ROOT / "tests" / "kernels" / "sizes.cu"
TILES = "--block 16,16 --grid"


def check(words, **options):
    return result_of("check", KERNELS, "--max-time", "0.05", "-k", *words.split(), **options)


def arguments(result):
    return {each["name"]: each for each in result["arguments"]}


def overruns(result):
    return [each for each in result["findings"] if each["rule"] == "out-of-bounds"]


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ("histogram bins=zeros@256", 2**20),
        ("histogram bins=zeros@256 values=1,2,3", 3),
        ("histogram bins=zeros@256 --grid 3", 768),
        ("filter weights=ones@9 taps=9 in=ones@13 out=zeros@5", 5),
        ("row_sums a=ones@10000", 100),
        ("lengths points=ones@300", 100),
        ("pairs both.first=ones@14", 7),
        ("block_sums in=ones@3 partial=zeros@40", 3),
    ],
)
def test_only_an_array_that_grows_with_the_count_sets_it(words, count):
    assert arguments(check(words))["n"]["value"] == count


def test_an_accumulator_sets_no_threads_where_the_size_has_another_name():
    assert check("count_positive found=0 items=5000")["launch"]["grid"] == [4096, 1, 1]


@pytest.mark.parametrize(
    "words",
    [
        "wrong_sum sum=zeros@1 --grid 4 --reference sum_on_host",
        "wrong_histogram bins=zeros@256 --grid 4 --reference histogram_on_host",
    ],
)
def test_a_small_output_does_not_shrink_the_test(bench, words):
    result = bench.run(KERNELS, "-k", *words.split(), status=1)
    assert result["check"]["verdict"] == "mismatch"


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("square n=64 --grid 16", {"a": (4096, "n*n")}),
        ("striding n=100", {"a": (10000, "n*n")}),
        ("row_sums -n 300", {"a": (90000, "n*n")}),
        ("row_sums -n 2 a=ones", {"a": (4, "n*n")}),
        ("one_block n=10", {"a": (100, "n*n")}),
        ("one_tile n=4 --block n,n --grid 1", {"a": (16, "n*n")}),
        ("wrong_unguarded n=8 --block n --grid n", {"a": (64, "n*n")}),
        ("cube n=20 --block 8,8 --grid 3,3,20", {"in": (8000, "n*n*n"), "out": (8000, "n*n*n")}),
        ("lengths -n 1000", {"points": (3000, "3*n")}),
        ("pairs -n 9", {"both.first": (18, "2*n"), "both.second": (18, "2*n")}),
        ("block_a_row rows=10 cols=300 --grid rows", {"a": (3000, "rows*cols")}),
        (f"tiled n=48 {TILES} 3,3", {"in": (2304, "n*n"), "out": (2304, "n*n")}),
        (
            f"product m=30 n=20 k=7 {TILES} 2,2",
            {"a": (210, "m*k"), "b": (140, "n*k"), "c": (600, "m*n")},
        ),
        (
            f"stencil width=40 height=20 -n 9 {TILES} 9,9",
            {"in": (800, "width*height"), "out": (800, "width*height")},
        ),
        ("look_up width=8 -n 100 table=ones@80", {"out": (800, "width*n")}),
    ],
)
def test_a_reach_that_is_a_product_is_the_length(words, wanted):
    learned = [each for each in check(words)["arguments"] if "count_from" in each]
    assert {each["name"]: (each["count"], each["count_from"]) for each in learned} == wanted


def test_a_learned_length_is_shown_and_verified(bench):
    screen = bench.screen(KERNELS, "-k", "row_sums", "-n", 70, "--reference", "row_sums_on_host")
    assert "float32[4900]  (guessed)  (the kernel reaches n*n)" in screen
    assert "match against" in screen


def test_guessed_integers_stay_inside_the_array_that_they_index():
    assert arguments(check("histogram bins=zeros@16 -n 999"))["values"]["value"] == "uniform:0:16"


@pytest.mark.parametrize(
    ("words", "length"),
    [
        ("wrong_unguarded -n 128", 128),
        ("wrong_unguarded -n 16", 16),
        ("wrong_unguarded -n 16 --grid 1", 16),
        ("wrong_whole_blocks -n 130", 130),
        ("wrong_whole_blocks -n 128", 128),
        ("wrong_guard n=30 --grid 4", 900),
        ("wrong_row_length rows=30 cols=20 -n 600", 600),
        ("filter weights=1,1 taps=2 -n 1", 1),
        ("filter weights=ones@257 taps=257 -n 256", 256),
        (f"wrong_tiles width=32 height=30 -n 9 {TILES} 2,2", 960),
        ("bin_fractions -n 3000", 3000),
        (f"tiled n=40 {TILES} 3,3", 1600),
    ],
)
def test_any_other_overrun_is_an_error_whose_advice_suffices(words, length):
    result = check(words, status=1)
    found = overruns(result)[0]
    assert arguments(result)[found["array"]]["count"] == length
    assert "was a guess" in found["message"]
    command = [PROGRAM, "check", KERNELS, "--json", "-", "-k", *mended(words, found)]
    assert overruns(json.loads(subprocess.run(command, capture_output=True).stdout)) == []


def mended(words, found):
    return [*words.split(), *re.search(r"add (.*)$", found["message"])[1].split()]


def test_advice_keeps_the_fill_and_the_count(bench):
    words = "filter weights=1,2,1 taps=3 in=ones --grid 4"
    (found,) = overruns(bench.run(KERNELS, "-k", *words.split(), status=1))
    assert found["message"].endswith("add in=ones@1026 -n 1024")
    assert overruns(bench.run(KERNELS, "-k", *mended(words, found))) == []


def test_a_given_length_is_not_called_a_guess():
    (found,) = overruns(check("lengths points=ones@10 -n 10", status=1))
    assert "guess" not in found["message"]


@pytest.mark.parametrize(
    ("words", "option"),
    [
        ("square n=64", "--grid"),
        ("square -n 256", "--grid"),
        ("square", "-n"),
        ("by_columns n=1024 a=zeros@n*n", "--grid"),
        ("one_block n=17 a=zeros@289", "--grid"),
        ("total n=64 a=ones@4096 sum=0", "--grid"),
        ("block_a_row rows=100 cols=30", "--grid"),
        ("block_a_row rows=100 cols=30 -n rows*cols", "--grid"),
        ("block_a_row rows=100 cols=300 -n rows*cols", "--grid"),
        ("block_sums partial=zeros@4", "-n"),
        ("lengths points=ones@100", "-n"),
        ("copied_rows width=30 height=30", "--block 16,16"),
        ("copied_flat -n 9 --block 4,4", "no grid can be guessed"),
        ("copied_flat -n 64 --then square", "--grid"),
    ],
)
def test_a_guess_that_could_decide_the_result_is_asked_for(words, option):
    assert option in warpwatch("check", KERNELS, "-k", *words.split(), status=2).stderr


def test_a_copy_of_the_indices_is_no_second_dimension(bench):
    assert bench.values(KERNELS, "a", "-k", "copied_flat", "-n", 300) == [1] * 300


def test_swapped_arrays_keep_one_length():
    result = check("row_sums -n 20 --iterations 2 --swap a,sums")
    assert [each["count"] for each in result["arguments"]] == [400, 400, None]


def test_every_configuration_has_the_lengths_of_its_own_arguments(bench):
    words = ["-k", "row_sums", "-n", 40, "--try", "block=32,64", "--device", bench.device, *QUICK]
    result = result_of("tune", KERNELS, *words)
    assert [trial["status"] for trial in result["trials"]] == ["ok", "ok"]
    assert arguments(result)["a"]["count"] == 1600


def test_compare_gives_every_entry_the_learned_length(bench):
    entries = [f"{KERNELS}:striding", f"{KERNELS}:square --grid n*n/block"]
    result = result_of("compare", *entries, "n=50", "--device", bench.device, *QUICK)
    assert (result["check"]["verdict"], arguments(result)["a"]["count"]) == ("match", 2500)


def test_explain_takes_the_learned_length(bench):
    result = result_of(*bench.words(KERNELS, ["-k", "lengths", "-n", 1000], "explain"))
    assert (arguments(result)["points"]["count"], overruns(result)) == (3000, [])


def test_a_fault_names_the_guessed_length(bench):
    source = "__global__ void k(float *a, int n) { a[threadIdx.x + (1L << 34)] = n; }"
    assert "was a guess" in bench.error(source, "-n", 256, "--no-check", status=4)


def test_what_the_cpu_cannot_watch_is_asked_for(bench, nvrtc):
    Path("k.cu").write_text("""__global__ void k(const float *a, float *sum, int n) {
        asm volatile("pmevent 1;");
        for (int i = threadIdx.x; i < n * n; i += blockDim.x) atomicAdd(sum, a[i]); }""")
    words = ["explain", "k.cu", "--device", bench.device, "sum=zeros@1"]
    assert "give it with -n" in warpwatch(*words, status=2).stderr
    refusal = warpwatch(*words, "a=ones@400", "n=20", status=2).stderr
    assert re.search("cannot be watched on the CPU.*needs a grid", refusal)


def test_with_no_host_compiler_what_is_in_doubt_is_asked_for(gpu):
    source = """__global__ void k(const float *a, float *sum, int n)
    { for (int i = threadIdx.x; i < n * n; i += blockDim.x) atomicAdd(sum, a[i]); }"""
    bare = {"env": {"PATH": "/absent"}}
    assert "give it with -n" in gpu.error(source, "sum=zeros@1", **bare)
    words = ["sum=zeros@1", "a=ones@400", "n=20"]
    assert "needs a grid" in gpu.error(source, *words, **bare)
    result = gpu.run(source, *words, "--grid", 1, "--expect", "sum=400", **bare)
    assert result["check"]["verdict"] == "match"
