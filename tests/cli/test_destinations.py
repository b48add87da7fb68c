"""No result takes the place of the user's work."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from profiling import RECORDED
from support import ADD, PROGRAM, QUICK, ROOT, warpwatch

CAPTURE = ROOT / "tests" / "fixtures" / "capture-1"
SMALL = ["-n", "4", "--device", "cpu", *QUICK]


def all_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def work(own_folder):
    for name in ("a.cu", "b.cu", "c.cu", "kernel.txt", "Common.H"):
        Path(name).write_text(ADD)
    Path("recipe.cu").write_text(f"// warpwatch: a=data.csv\n{ADD}")
    Path("data.csv").write_text("1,2,3,4")
    Path("train.py").write_text("print(1)")
    Path("job").write_text("#!/bin/sh\ntrue")
    Path("bare").write_text("echo a, b")
    Path("bare").chmod(0o755)
    Path("link.html").symlink_to("c.cu")
    Path("empty").mkdir()
    shutil.copy(shutil.which("true"), "app")
    shutil.copy(ROOT / "tests" / "fixtures" / "run-1.json", "old.json")
    shutil.copy(RECORDED / "vector_add.db", "saved.db")
    shutil.copytree(CAPTURE, "launch")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["compare", "--html", "a.cu", "b.cu", "c.cu"], "a.cu is a source file"),
        (["run", "a.cu", "--csv", "Common.H"], "Common.H is a source file"),
        (["run", "a.cu", "--save", "c=b.cu"], "b.cu is a source file"),
        (["run", "a.cu", "--html", "link.html"], "link.html is a source file"),
        (["explain", "a.cu", "--patch", "b.cu"], "b.cu is a source file"),
        (["tune", "a.cu", "--t4", "b.cu"], "b.cu is a source file"),
        (["devices", "--json", "b.cu"], "b.cu is a source file"),
        (["profile", "--html", "./app", "true"], "./app is a program"),
        (["profile", "-o", "train.py", "true"], "train.py is a script"),
        (["profile", "--trace", "job", "true"], "job is a script"),
        (["profile", "--json", "bare", "true"], "bare is a script"),
        (["compare", "a.cu:add", "b.cu:add", "--html", "a.cu"], "a.cu is an input"),
        (["compare", "a.cu", "kernel.txt --block 32", "--csv", "kernel.txt"], "is an input"),
        (["compare", "a.cu a=data.csv", "b.cu", "--csv", "data.csv"], "data.csv is an input"),
        (["compare", "launch --source kernel.txt", "b.cu", "--csv", "kernel.txt"], "is an input"),
        (["run", "recipe.cu", "--csv", "data.csv"], "data.csv is an input"),
        (["run", "launch", "--json", "launch/capture.json"], "a part of a capture"),
        (["run", "a.cu", "--save", "c=launch/allocation-0.before"], "a part of a capture"),
        (["compare", "--html", "old.json", "x.json", "y.json"], "old.json is a JSON file"),
        (["profile", "--json", "saved.db", "-i", "other.db"], "saved.db is a saved profile"),
        (
            ["profile", "--capture", "k", "--to", "empty/", "--json", "empty/capture.json", "true"],
            "two results cannot both go to empty/capture.json",
        ),
    ],
)
def test_the_users_work_is_not_overwritten(words, message):
    before = all_files()
    done = warpwatch(*words, status=2)
    assert message in done.stderr
    assert (done.stdout, all_files()) == ("", before)


@pytest.mark.parametrize("options", [["--log-file"], ["-f", "-o"]])
def test_nvprof_overwrites_no_program(options):
    before = all_files()
    done = subprocess.run([PROGRAM, "nvprof", *options, "./app", "true"], capture_output=True)
    assert done.returncode != 0
    assert b"./app is a program" in done.stderr
    assert all_files() == before


@pytest.mark.parametrize("has_extension", [True, False])
def test_earlier_results_are_replaced_where_every_file_is_executable(has_extension):
    def out(kind):
        return Path(f"out{'.' if has_extension else '_'}{kind}")

    views = [word for kind in ("json", "csv", "html") for word in (f"--{kind}", out(kind))]
    for words in (
        ["run", "a.cu", *SMALL, *views, "--save", "c=out.npy"],
        ["profile", "-i", "saved.db", *views, "-o", out("db"), "--trace", out("trace")],
    ):
        warpwatch(*words)
        for path in Path().glob("out*"):
            path.chmod(0o777)
        warpwatch(*words)
        assert json.loads(out("json").read_text())["kind"] == words[0]


def test_a_result_may_stand_beside_a_capture_or_have_its_name():
    for path in 2 * ["launch/run.json", "capture.json"]:
        warpwatch("run", "a.cu", *SMALL, "--json", path)


@pytest.mark.parametrize(
    ("words", "key"),
    [
        (["run", "a.cu", *SMALL, "--csv"], "median_ns"),
        (["profile", "-i", RECORDED / "tiny_block.db", "--trace"], "traceEvents"),
        (["nvprof", "-i", RECORDED / "vector_add.prof", "--log-file"], "Profiling result"),
    ],
)
def test_a_log_behind_standard_output_is_added_to(words, key):
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        subprocess.run([PROGRAM, *words, "/dev/stdout"], stdout=log, check=True)
    written = Path("log").read_text()
    assert written.startswith("earlier\n")
    assert key in written


def test_streams_are_written_and_never_read():
    assert "median_ns" in warpwatch("run", "a.cu", *SMALL, "--json", "/dev/stdout").stdout
    os.mkfifo("pipe.cu")
    with subprocess.Popen(["cat", "pipe.cu"], stdout=subprocess.PIPE) as reader:
        try:
            warpwatch("run", "a.cu", *SMALL, "--json", "pipe.cu", "--csv", "/dev/null")
            assert json.loads(reader.communicate(timeout=20)[0])["kind"] == "run"
        finally:
            reader.kill()
