"""Rewrites of random kernels do what the originals do, under the new launch and the old ones."""

import os
import random
import shutil
import subprocess

import pytest

import generated_kernels
from rewriting import made, outcomes_of, write_program
from styled_kernels import STYLES
from support import PROGRAM

SEED = int(os.environ.get("WARPWATCH_TEST_SEED", "1"))
KERNELS_OF_A_KIND = 7
KINDS = {
    "elementwise": ("several-elements", [(1, 1, 1), (67, 37, 1)]),
    "crossed_axes": ("swap-axes", [(1, 1, 1), (35, 41, 3)]),
    "transposing": ("transpose-tile", [(1, 1, 1), (35, 67, 1)]),
    "row_walking": ("share-rows", [(1, 1, 1), (5, 131, 1)]),
    "reusing": ("reuse-tile", [(1, 1, 1), (67, 9, 35)]),
    "atomic": ("gather-atomics", [(1, 1, 1), (67, 23, 1)]),
    "tree": ("shuffle-tree", [(1, 1, 1), (131, 1, 1)]),
}


def choose_kernels(kind, chance):
    """Returns pairs of a rewrite and a kernel, and the sizes to compare them at."""
    if kind == "styles":
        return STYLES, [(1, 1, 1), (33, 35, 2)]
    rewrite, sizes = KINDS[kind]
    generate = getattr(generated_kernels, kind)
    return [(rewrite, generate(chance)) for _ in range(KERNELS_OF_A_KIND)], sizes


def write_comparisons(kind):
    """Of each kernel's chains with its rewrite, one is taken. Returns what is printed."""
    chance = random.Random(f"{kind} {SEED}")
    cases, sizes = choose_kernels(kind, chance)
    all_outcomes = outcomes_of([kernel for _, kernel in cases])
    pairs = []
    for (rewrite, kernel), outcomes in zip(cases, all_outcomes, strict=True):
        chains = [each for each in made(outcomes) if rewrite in each["chain"]]
        reasons = {each["words"] for each in outcomes if each["chain"] == rewrite}
        assert chains, f"{reasons}\n{kernel.text()}"
        pairs.append((kernel, chance.choice(chains)))
    return f"{write_program(pairs, sizes)} compared\n"


@pytest.mark.parametrize("kind", [*KINDS, "styles"])
def test_on_the_cpu_they_agree_and_have_no_bug(kind):
    printed = write_comparisons(kind)
    checked = subprocess.run([PROGRAM, "check", "program.cu"], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert printed in checked.stdout
    assert "every access" in checked.stdout and "warning" not in checked.stdout


@pytest.mark.parametrize("kind", [*KINDS, "styles"])
def test_on_a_gpu_they_agree(kind, gpu):
    if not shutil.which("nvcc"):
        pytest.skip("needs nvcc")
    printed = write_comparisons(kind)
    subprocess.run(["nvcc", "-arch=native", "-w", "program.cu", "-o", "program"], check=True)
    assert subprocess.run(["./program"], capture_output=True, text=True).stdout == printed
