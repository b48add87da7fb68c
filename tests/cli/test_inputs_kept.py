"""No result replaces a file that the job reads, however either is named."""

from pathlib import Path

import numpy as np
import pytest

from support import ADD, QUICK, warpwatch

SMALL = ["--device", "cpu", *QUICK]


@pytest.fixture(autouse=True)
def work(own_folder):
    Path("sub").mkdir()
    np.save("sub/golden.npy", np.float32([1, 2]))
    Path("link.npy").symlink_to("sub/golden.npy")
    Path("hard.npy").hardlink_to("sub/golden.npy")
    Path("data.csv").write_text("1,2")
    Path("add.cu").write_text(ADD)
    Path("sub/checked.cu").write_text(f"// warpwatch: -n 2 --expect c=golden.npy\n{ADD}")
    Path("sub/later.cu").write_text(f"/* warpwatch: --then 'add b=golden.npy' */\n{ADD}")
    Path("table.cu").write_text(f'const int table[] = {{\n#include "data.csv"\n}};\n{ADD}')


@pytest.mark.parametrize(
    ("words", "role"),
    [
        ("run add.cu --expect c=sub/golden.npy --save c=sub/golden.npy", "--expect c="),
        ("run add.cu --expect c=link.npy --save c=./sub/../sub/golden.npy", "--expect c="),
        ("run add.cu c=link.npy a=hard.npy --save c=link.npy", "a=hard.npy"),
        ("run add.cu --set a=hard.npy --save c=link.npy", "a=hard.npy"),
        ("run sub/checked.cu --save c=link.npy", "in the recipe"),
        ("run sub/later.cu --save c=link.npy", "b=golden.npy"),
        ("run add.cu --sweep a=ones,data.csv --csv data.csv", "--sweep"),
        ("tune add.cu --try a=ones,data.csv --t4 data.csv", "--try"),
        ("check table.cu --csv data.csv", "#include"),
    ],
)
def test_a_file_in_another_role_is_kept(words, role):
    message = warpwatch(*words.split(), *SMALL, status=2).stderr
    assert "is an input, and would be overwritten" in message
    assert role in message
    assert np.load("sub/golden.npy").tolist() == [1, 2]
    assert Path("data.csv").read_text() == "1,2"


@pytest.mark.parametrize(
    ("words", "status"), [("profile --csv", 2), ("nvprof --log-file", 4), ("nvprof -f -o", 4)]
)
def test_a_file_that_a_profiled_program_is_given_is_kept(words, status):
    done = warpwatch(*words.split(), "data.csv", "true", "--input=./data.csv", status=status)
    assert "data.csv is an input" in done.stderr
    assert Path("data.csv").read_text() == "1,2"


def test_the_recipe_of_a_piped_source_counts():
    source = f"// warpwatch: a=data.csv\n{ADD}"
    done = warpwatch("run", "-", "--csv", "data.csv", input=source, status=2)
    assert "data.csv is an input" in done.stderr


@pytest.mark.parametrize(
    ("words", "saved"),
    [
        ("add.cu a=ones b=ones c=link.npy -n 2", [2, 2]),
        ("add.cu a=link.npy b=ones c=same:a -n 2", [2, 3]),
        ("sub/checked.cu a=ones b=ones --no-check", [2, 2]),
    ],
)
def test_an_array_may_update_its_own_file_or_one_that_is_not_read(words, saved):
    warpwatch("run", *words.split(), "--save", "c=sub/golden.npy", *SMALL)
    assert np.load("link.npy").tolist() == saved


def test_a_kept_search_is_an_input():
    words = ["tune", "add.cu", "-n", 2, "--try", "block=32,64", "--results", "kept", *SMALL]
    warpwatch(*words, "--json", "best.json")
    (heading,) = Path("kept").glob("*/search.json")
    assert "is an input" in warpwatch(*words, "--json", heading, status=2).stderr
