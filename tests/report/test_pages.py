"""Each command's page, in a browser."""

import json
import re
from pathlib import Path

import pytest

from pages import PAGE, PAGE_KEY, draw, look, redraw
from profiling import RECORDED
from support import ADD, BARRIER, EXAMPLES, INDEX, ROOT, result_of, warpwatch

LYAPUNOV = EXAMPLES / "lyapunov.cu"
STRAY = ADD.replace("if (i < n) c[i]", "if (i <= n) c[i]")


def recorded(name):
    return json.loads((ROOT / "tests" / "fixtures" / "results-1" / f"{name}.json").read_text())


def marked_lines(browser):
    return browser.texts(".line.marked > :nth-child(2)")


def test_run_has_the_screens_figures_its_phases_samples_and_arrays(bench, browser):
    words = ["n=32Ki", "steps=100", "--samples", "9", "--no-check", "--clocks", "--html", PAGE]
    screen = bench.screen(LYAPUNOV, *words)
    median = re.search(r"time +(.*) median", screen)[1]
    assert look(browser) == f"orbit takes {median}"
    titles = browser.texts("h2")
    assert re.search("A whole call takes [^:]*", screen)[0] in titles
    assert {"Samples", "By each clock", "sum float32[32768], after one run"} <= set(titles)
    assert 1 <= len(browser.texts("rect.bin")) <= 9
    assert len(browser.texts("canvas.density")) == len(browser.texts("path.medians")) == 2
    assert browser.texts("#screen") == [screen]
    browser.mouse("canvas.density", ("Moved", 0.5, 0.5))
    assert "r ≈ 3.2" in browser.texts("#tip")[0]


def test_a_bug_comes_first_and_is_marked_in_the_source(cpu, browser):
    for command in ("run", "check"):
        draw(*cpu.words(STRAY, ["-n", "100"], command), status=1)
        assert re.fullmatch(r"\d bugs? found", look(browser))
        assert browser.texts("h2")[0] == "Findings"
        assert [line.strip() for line in marked_lines(browser)] == [
            "if (i <= n) c[i] = a[i] + b[i];"
        ]
    draw(*cpu.words(ADD, ["-n", "100"], "check"))
    assert look(browser) == "No bug found"


def test_a_wrong_output_is_the_verdict(cpu, browser):
    draw(*cpu.words(ADD, ["a=1,2", "b=1,2", "--expect", "c=2,5"]), status=1)
    assert look(browser) == "The output is wrong"
    assert "Differs from the expected values" in browser.texts("header")[0]


def test_arguments_keep_every_digit(cpu, browser):
    source = "__global__ void k(long long big, float small, long long *out) { *out = big; }"
    draw(
        *cpu.words(source, ["big=2^53+1", "small=0.1", "-n", "1", "--block", "1", "--print", "out"])
    )
    look(browser)
    assert {str(2**53 + 1), "0.1"} <= set(browser.texts("dd code"))
    assert f"out = [{2**53 + 1}]" in browser.text()


def test_a_sweep_has_a_point_for_each_value(bench, browser):
    draw(*bench.words(ADD, ["--sweep", "n=256..1024"]))
    assert look(browser).startswith("From ")
    assert len(browser.texts(".pair > :first-child circle")) == len(browser.texts("tbody tr")) == 3


def test_many_samples_become_quantiles_that_keep_the_extremes(cpu, browser):
    page = draw(*cpu.words(ADD, ["-n", "8", "--samples", "2500", "--json", "all.json"]))
    samples = json.loads(Path("all.json").read_text())["time"]["samples_ns"]
    drawn = page["time"]["samples_ns"]
    assert (len(drawn), drawn[0], drawn[-1]) == (2000, min(samples), max(samples))
    look(browser)
    assert "quantiles of 2,500 samples" in browser.text()


def test_cycles_a_block_from_an_h100(cpu, browser):
    draw(*cpu.words(ADD, ["-n", "8"]))
    redraw(recorded("block_clocks"))
    assert look(browser) == "block_minimum takes 1.920 µs"
    assert "1,645 on average, give or take 152" in browser.text()


def test_each_blocks_cycles_are_drawn(gpu):
    result = draw(*gpu.words(ADD, ["-n", "64Ki", "--block-clocks"]))
    blocks, clocks = result[PAGE_KEY]["blocks"], result["block_clocks"]
    assert len(blocks["columns"]) == 256
    assert (blocks["least"], blocks["greatest"]) == (clocks["min_cycles"], clocks["max_cycles"])


def test_the_fixes_stand_beside_their_lines(cpu, browser):
    unmeasured = draw(*cpu.words(LYAPUNOV, ["n=256", "steps=4"], "explain"))
    assert look(browser).endswith(", not measured")
    redraw({**recorded("explain"), PAGE_KEY: unmeasured[PAGE_KEY]})
    assert look(browser) == "orbit can be 90x faster, with the same output byte for byte"
    assert browser.texts(".fix .toned") == ["32x ", "1.9x ", "1.07x ", "3.9x ", "3.8x "]
    assert browser.texts(".line .badge") == ["1", "3", "2", "4"]
    assert "(1.0 - x[i])" in marked_lines(browser)[3]


def test_explained_kernels_follow_a_profiles_verdict(browser):
    result = draw("profile", "-i", RECORDED / "tiny_block.db")
    refusal = {"short_name": "gather<int>", "refused": "it follows pointers", "findings": []}
    redraw({**result, "explained": [*recorded("explained"), refusal]})
    assert look(browser) == "orbit can be 50x faster, with the same output"
    first, second = browser.texts("header + section .explained")
    assert "from its machine code" in first
    assert "launch 32768 x 32" in first
    assert second == "gather<int>: not explainedit follows pointers"


def test_the_heat_map_has_each_pair_and_its_failures(bench, browser):
    source = f"__global__ void k(float *y) {{ {INDEX} y[i] = MODE; }}"
    words = ["-n", "256", "-DMODE=0", "--try", "MODE=0,1", "--try", "block=32,64"]
    result = draw(*bench.words(source, [*words, "--results", "kept"], "tune"))
    assert look(browser).endswith(f"with MODE=0 block={result['best']['config']['block']}")
    assert len(browser.texts(".heat td")) == 4
    assert browser.texts(".heat .bad") == ["mismatch", "mismatch"]
    assert len(browser.texts(".heat .best")) == 1
    assert PAGE_KEY not in next(Path("kept").glob("*/search.json")).read_text()
    draw("tune", "--results", "kept")
    look(browser)
    assert len(browser.texts(".heat td")) == 4


def test_a_share_of_a_search_has_times_but_no_best(cpu, browser):
    draw(*cpu.words(ADD, ["n=64", "--try", "block=32..256", "--shard", "0/2"], "tune"))
    assert look(browser) == "No configuration is named the best"


def test_compare_shows_each_entry_with_and_without_a_sweep(bench, browser):
    words = bench.words(ADD, ["kernel.cu --block 32", "--samples", "6"], "compare")
    draw(*words, "-n", "1024")
    assert "kernel.cu --block 32" in look(browser)
    assert browser.texts("h3") == ["kernel.cu", "kernel.cu --block 32"]
    draw(*words, "--sweep", "n=256,512")
    assert look(browser).endswith("of 2 values of n")
    assert len(browser.texts("circle")) == 8
    saved = ROOT / "tests" / "fixtures" / "run-1.json"
    draw("compare", saved, saved)
    look(browser)
    assert browser.texts("tbody td:nth-child(3)") == ["1.000", "1.000"]


def test_a_bug_is_the_verdict_of_tune_and_compare(cpu, browser):
    racy = BARRIER.replace("SYNC 1", "SYNC 0")
    draw(*cpu.words(racy, ["n=512", "--try", "block=64,128"], "tune"), status=1)
    assert look(browser) == "1 bug found"
    draw(*cpu.words(BARRIER, ["kernel.cu --set SYNC=0", "n=512"], "compare"), status=1)
    assert look(browser) == "1 bug found"
    Path("stray.cu").write_text(STRAY)
    for sizes in (["n=100"], ["--sweep", "n=100,256"], ["--sweep", "n=99,100"]):
        draw(*cpu.words(ADD, ["stray.cu", *sizes], "compare"), status=1)
        assert re.fullmatch(r"\d bugs? found", look(browser))


def test_a_small_ratio_keeps_three_digits(browser):
    saved = ROOT / "tests" / "fixtures" / "run-1.json"
    result = draw("compare", saved, saved)
    result["entries"][1].update(ratio=1 / 415)
    redraw(result)
    look(browser)
    assert browser.texts("tbody td:nth-child(3)") == ["1.000", "0.00241"]


def test_a_sweeps_headline_counts_what_its_table_shows(cpu, browser):
    result = draw(*cpu.words(ADD, ["kernel.cu --block 32", "--sweep", "n=1..8"], "compare"))
    # The second entry's median is always the greater, and its paired ratio mostly the less.
    for point, ratio in zip(result["sweep"]["points"], [0.9, 0.9, 1, 1.1], strict=True):
        point["entries"][0].update(median_ns=1000)
        point["entries"][1].update(median_ns=1100, ratio=ratio)
    redraw(result)
    assert look(browser) == "kernel.cu --block 32 has the least time ratio at 3 of 4 values of n"
    assert browser.texts("tbody td:nth-child(4)")[1::2] == ["0.900", "0.900", "1.000", "1.100"]


@pytest.mark.parametrize("name", ["vector_add.db", "vector_add.prof", "failed_launch.db"])
def test_a_profile_has_its_findings_phases_timeline_and_tables(name, browser):
    result = draw("profile", "-i", RECORDED / name)
    assert look(browser).startswith("Kernels take")
    assert browser.texts(".finding > b") == [found["rule"] for found in result["findings"]]
    assert {"Timeline", "API calls"} <= set(browser.texts("h2"))


def test_the_timeline_zooms_and_names_what_is_pointed_at(browser):
    draw("profile", "-i", RECORDED / "vector_add.db")
    look(browser)
    browser.mouse("canvas.lanes", ("Moved", 0.2, 0.94))
    assert browser.texts("#tip")[0].startswith("HtoD\n")
    before = float(browser.texts(".position")[0].split()[0])
    drag = [("Pressed", 0.25, 0.5), ("Moved", 0.5, 0.5), ("Released", 0.75, 0.5)]
    browser.mouse("canvas.lanes", *drag)
    assert float(browser.texts(".position")[0].split()[0]) == pytest.approx(before / 2, rel=0.02)
    assert browser.complaints() == []


def test_a_list_of_kernels_is_its_screen(browser):
    draw("run", "--list", LYAPUNOV)
    browser.open(PAGE)
    assert "orbit" in browser.text()


def test_the_policy_stops_requests_and_markup(browser):
    draw("profile", "-i", RECORDED / "well_written.db")
    browser.open(PAGE)
    assert browser.evaluate("fetch('data:,1').then(() => 'sent', () => 'stopped')") == "stopped"
    attempt = "try { document.body.innerHTML = '<b>' } catch (error) { error.name }"
    assert browser.evaluate(attempt) == "TypeError"


def test_standard_output_holds_the_page_alone(cpu):
    page = cpu.screen(ADD, "-n", "8", "--html", "-")
    assert page.startswith("<!doctype html>")
    assert page.endswith("</html>\n")
    assert "both go to" in cpu.error(ADD, "--html", "-", "--json", "-")
    assert "would be overwritten" in cpu.error(ADD, "--html", "kernel.cu")
    assert "nowhere" in warpwatch("profile", "--html", "nowhere/p", "true", status=2).stderr


def test_the_json_is_the_same_with_a_page(cpu):
    plain = cpu.run(ADD, "-n", "8")
    assert cpu.run(ADD, "-n", "8", "--html", PAGE).keys() == plain.keys()
    words = ["profile", "-i", RECORDED / "vector_add.db"]
    assert result_of(*words, "--html", PAGE) == result_of(*words)


def test_python_results_have_their_page(device):
    import numpy as np
    import warpwatch as ww

    arguments = (*np.ones((3, 8), np.float32), 8)
    kernel = ww.Kernel(ADD)
    assert f'"{PAGE_KEY}":' not in kernel.time(*arguments, samples=2).html
    result = kernel.time(*arguments, samples=2, html=PAGE)
    assert result.html == PAGE.read_text()
    assert '"columns":[[2.0,2.0,2.0,0,0,0]' in result.html
    assert PAGE_KEY not in result.data


TILE = """__global__ void k(const float *x, float *y)
{
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = x[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    y[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
"""


def test_explain_shades_the_kernel_and_draws_a_warp_over_the_banks(cpu, browser):
    draw(*cpu.words(TILE, ["-n", "1024", "--block", "32,32", "--grid", "1"], "explain"))
    look(browser)
    assert len(browser.texts(".shaded .line")) == 7
    shades = browser.evaluate(
        "[...document.querySelectorAll('.shaded .line')].map("
        "(line) => Number(line.style.getPropertyValue('--cost')))"
    )
    assert shades[5] > shades[3] > shades[0] == 0
    assert "32 wavefronts each (at best 1)" in browser.texts(".shaded .line")[5]
    assert len(browser.texts(".bank:first-child .used")) == len(browser.texts(".used")) == 32
    assert "This is an estimate for an H100" in browser.text()
    assert browser.texts("h1")[0].endswith("can be rewritten to lower its counts, not timed")
    assert "wavefronts a request: 32 before, 1 after" in browser.texts(".fix")[0]


def test_explain_draws_a_warp_over_its_sectors(cpu, browser):
    source = f"__global__ void k(const float *x, float *y) {{ {INDEX} y[i] = x[4 * i]; }}"
    draw(*cpu.words(source, ["-n", "1024", "x=ones@4096"], "explain"))
    look(browser)
    assert "Not rewritten: " in browser.texts(".finding")[0]
    assert len(browser.texts(".sector")) == 16
    assert browser.texts(".sector .used") == [str(lane) for lane in range(32)]
