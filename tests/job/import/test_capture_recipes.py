"""Beside a capture, a source's recipe says how to compile it, and its other words are reported."""

import json
from pathlib import Path

import numpy as np
import pytest

from support import INDEX, QUICK, result_of, warpwatch

COUNT = 256
SCALE = f"""
#ifndef FACTOR
#define FACTOR 2
#endif
__global__ void scale(int n, float *x) {{ {INDEX} if (i < n) x[i] *= FACTOR; }}
"""


def write_capture(symbol="scale"):
    """The program tripled its array, in blocks of one thread."""
    folder = Path("launch")
    folder.mkdir()
    values = np.arange(COUNT, dtype="f4")
    values.tofile(folder / "allocation-0.before")
    (3 * values).tofile(folder / "allocation-0.after")
    manifest = {
        "format": 1,
        "kind": "capture",
        "symbol": symbol,
        "launch": {"grid": [COUNT, 1, 1], "block": [1, 1, 1], "shared_bytes": 0},
        "parameters": [np.int32(COUNT).tobytes().hex(), "11" * 8],
        "pointers": [{"parameter": 1, "position_bytes": 0, "allocation": 0, "offset_bytes": 0}],
        "allocations": [{"size_bytes": values.nbytes, "changed": True}],
    }
    (folder / "capture.json").write_text(json.dumps(manifest))
    (folder / "kernel.cubin").write_bytes(b"")


def write_source(*recipe, path="scale.cu", source=SCALE):
    Path(path).write_text(source + "".join(f"// warpwatch: {line}\n" for line in recipe))


def on(bench, command, *words, source="scale.cu", **options):
    words = ["--source", source, *words, "--device", bench.device, *QUICK]
    return result_of(command, "launch", *words, **options)


def recipe_notes(result):
    return [note for note in result["notes"] if "recipe" in note]


def test_compile_options_count_and_the_command_line_wins(bench):
    write_capture()
    write_source("--fast-math -D FACTOR=3")
    result = on(bench, "run")
    assert result["check"]["verdict"] == "match"
    assert (result["job"]["defines"], result["job"]["fast_math"]) == (["FACTOR=3"], True)
    for words in (["-DFACTOR=4"], ["--set", "FACTOR=4"]):
        assert on(bench, "run", *words, status=1)["job"]["defines"] == ["FACTOR=4"]


def test_headers_are_sought_from_the_sources_folder(cpu):
    write_capture()
    Path("code/headers").mkdir(parents=True)
    Path("code/headers/factor.h").write_text("#define FACTOR 3\n")
    write_source("-I headers", path="code/scale.cu", source=f'#include "factor.h"\n{SCALE}')
    assert on(cpu, "run", source="code/scale.cu")["check"]["verdict"] == "match"


@pytest.mark.parametrize("name", ["scale", "inner::scale", "outer::inner::scale"])
def test_only_the_captured_kernels_lines_apply(cpu, name):
    write_capture("_ZN5outer5inner5scaleEiPf")
    source = f"namespace outer {{ namespace inner {{ {SCALE} }} }}\n__global__ void other() {{}}\n"
    write_source(f"-k {name} -DFACTOR=3", "-k other -DFACTOR=5 --block 64", source=source)
    assert on(cpu, "run")["job"]["defines"] == ["FACTOR=3"]


def test_no_other_word_changes_the_launch_or_weakens_the_check(cpu):
    write_capture()
    write_source("n=5 x=zeros --block 64 --grid 1 --iterations 2 --no-check --ignore x --rtol 9")
    result = on(cpu, "run", status=1)
    assert (result["launch"]["grid"], result["launch"]["block"]) == ([COUNT, 1, 1], [1, 1, 1])
    assert (result["check"]["verdict"], result["check"]["against"]) == ("mismatch", "expect")


@pytest.mark.parametrize("command", ["run", "check", "explain", "tune"])
def test_notes_account_for_every_word(cpu, command):
    write_capture()
    write_source("-k scale n=5 x=zeros --block 64 --flops 2*n", "--block 128 -DFACTOR=3")
    words = ["--try", "FACTOR=3"] if command == "tune" else []
    taken, shape, others = recipe_notes(on(cpu, command, *words))
    assert taken == "scale.cu is compiled with its recipe's -D FACTOR=3"
    assert "add --block 128 to the command" in shape
    assert others.endswith("are not used: n=5 x=zeros --flops '2*n'")


def test_explain_starts_from_the_launch_that_the_program_made(cpu):
    write_capture()
    write_source("n=1Mi --block 128 -DFACTOR=3")
    assert "tiny-block" in [found["rule"] for found in on(cpu, "explain")["findings"]]


def test_a_captured_kernel_is_rewritten_and_its_launch_goes_into_the_command(cpu):
    write_capture()
    manifest = json.loads(Path("launch/capture.json").read_text())
    manifest["launch"].update(grid=[2, 1, 1], block=[COUNT // 2, 1, 1])
    Path("launch/capture.json").write_text(json.dumps(manifest))
    write_source(source=SCALE.replace("float", "unsigned char"))
    result = on(cpu, "explain", "--patch", "scale.diff")
    assert [fix["name"] for fix in result["identical"]["fixes"]] == ["several-elements"]
    assert "--grid" in result["patch"]["command"]
    assert "warpwatch:" not in Path("scale.diff").read_text()


def test_a_patched_file_is_compared_with_its_shape_once_the_entry_has_it(cpu):
    write_capture()
    write_source()
    write_source("--block 128 -DFACTOR=3", path="fast.cu")

    def compare(entry):
        first = "launch --source scale.cu -DFACTOR=3"
        result = result_of("compare", first, entry, "--device", "cpu", *QUICK)
        assert result["entries"][1]["check"]["verdict"] == "match"
        return result["entries"][1]["launch"]["block"][0], " ".join(recipe_notes(result))

    block, notes = compare("fast.cu")
    assert (block, "fast.cu has --block 128" in notes) == (1, True)
    block, notes = compare("fast.cu --block 128")
    assert (block, "--block" in notes) == (128, False)


def test_a_mistake_in_the_recipe_is_an_error():
    write_capture()
    write_source("--fast-maths")
    assert "in the recipe" in warpwatch("run", "launch", "--source", "scale.cu", status=2).stderr
