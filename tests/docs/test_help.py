"""--help, the man page and the bash completion agree with each other and with the parser."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, PROGRAM, ROOT, warpwatch

MAN_PAGE = BUILD / "share" / "man" / "man1" / "warpwatch.1"
COMPLETION = BUILD / "share" / "bash-completion" / "completions" / "warpwatch"
COMMANDS = ["run", "check", "explain", "tune", "compare", "profile", "devices", "nvcc", "nvprof"]


def help_of(*command):
    return warpwatch(*command, "--help").stdout


def options_of(command):
    listing = help_of(command).partition("\nOptions:\n")[2].partition("\nExamples:\n")[0]
    pattern = r" (--?[a-z][a-z-]*)" if command == "nvprof" else r"(?m)^  (-\S+)"
    return set(re.findall(pattern, listing))


def examples_of(*command):
    return help_of(*command).partition("\nExamples:\n")[2].partition("\n\n")[0].splitlines()


def test_the_top_level_names_every_command():
    assert re.findall(r"(?m)^  (\w+)  ", help_of()) == COMMANDS
    assert len(examples_of()) >= 2


@pytest.mark.parametrize("command", COMMANDS)
def test_examples_are_accepted_by_the_parser(command):
    assert warpwatch("help", command).stdout == help_of(command)
    assert max(map(len, help_of(command).splitlines())) <= 100
    examples = examples_of(command)
    assert len(examples) >= 2
    for example in examples:
        words = shlex.split(example)
        name, *arguments = words[words.index("warpwatch") + 1 :]
        # Help is shown only once all the words have been parsed.
        assert warpwatch(name, "--help", *arguments).stdout == help_of(name)


def test_nvprof_knows_the_options_that_its_help_names():
    for option in options_of("nvprof"):
        done = subprocess.run([PROGRAM, "nvprof", option], capture_output=True, text=True)
        assert re.search("no application|Missing argument", done.stderr), option


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text() for page in ROOT.glob("docs/**/*.md"))
    options = set().union(*(options_of(command) for command in COMMANDS if command != "nvprof"))
    assert [each for each in options if not re.search(rf"[` \[]{each}(?![\w-])", manual)] == []


def test_the_man_page_renders_with_no_warnings():
    if not shutil.which("groff"):
        pytest.skip("needs groff")
    command = ["groff", "-man", "-Tutf8", "-ww", "-P-cbou", MAN_PAGE]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert done.stderr == ""
    assert "@COMMANDS@" not in done.stdout
    for command in COMMANDS:
        assert options_of(command) <= set(re.findall(r"-[\w-]+", done.stdout))
        assert all(example.strip() in done.stdout for example in examples_of(command))


def completed(*typed):
    """What each line becomes when Tab is pressed at its end, in a real interactive bash."""
    start = f"""source {shlex.quote(str(COMPLETION))}
        show() {{ printf '%s\\n' "$READLINE_LINE" >> lines; READLINE_LINE=; }}
        bind -x '"\\C-t": show'"""
    Path("start.bash").write_text(start)
    terminal, other_end = os.openpty()
    path = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "HOME": ".", "TERM": "dumb", "INPUTRC": os.devnull}
    keys = "".join(f"warpwatch {line}\t\x14" for line in typed) + "exit 0\n"
    subprocess.run(
        ["bash", "--noprofile", "--rcfile", "start.bash", "-i"],
        input=keys.encode(),
        stdout=subprocess.DEVNULL,
        stderr=other_end,
        env=environment,
        start_new_session=True,
        timeout=60,
        check=True,
    )
    os.close(terminal)
    os.close(other_end)
    return [line.removeprefix("warpwatch ") for line in Path("lines").read_text().splitlines()]


def test_tab_completes():
    for name in ("my sum.cu", "kernel.cu", "kernel.o", "data.npy", "old.json", "solver"):
        Path(name).touch(mode=0o755 if name == "solver" else 0o644)
    Path("headers").mkdir()
    Path("header.txt").touch()
    Path("rank1.db").touch()
    expected = {
        "expl": "explain ",
        "help tu": "help tune ",
        "run ker": "run kernel.cu ",
        "run my": "run my\\ sum.cu ",
        "run ol": "run ol",
        "compare ol": "compare old.json ",
        "run kernel.cu x=da": "run kernel.cu x=data.npy ",
        "run kernel.cu -I hea": "run kernel.cu -I headers/",
        "explain kernel.cu --pat": "explain kernel.cu --patch ",
        "run kernel.cu --pat": "run kernel.cu --pat",
        "run --cache w": "run --cache warm ",
        "run --device=cp": "run --device=cpu ",
        "run --json ol": "run --json old.json ",
        "run --block ker": "run --block ker",
        "profile --from-start of": "profile --from-start off ",
        "profile -o x.db --tra": "profile -o x.db --trace ",
        "profile --full ./sol": "profile --full ./solver ",
        "profile ./solver --tra": "profile ./solver --tra",
        "profile ./solver da": "profile ./solver data.npy ",
        "profile -i a.db ran": "profile -i a.db rank1.db ",
        "profile -i a.db b.db --full ran": "profile -i a.db b.db --full rank1.db ",
        "profile -i a.db b.db --tra": "profile -i a.db b.db --trace ",
        "profile -i a.db warpwatc": "profile -i a.db warpwatc",
        "profile --full warpwatc": "profile --full warpwatch ",
        "profile ./solver -i --tra": "profile ./solver -i --tra",
        "nvprof -i a.prof warpwatc": "nvprof -i a.prof warpwatc",
        "nvprof --print-gpu-t": "nvprof --print-gpu-trace ",
        "nvprof --csv --demangling of": "nvprof --csv --demangling off ",
    }
    assert dict(zip(expected, completed(*expected), strict=True)) == expected


@pytest.mark.parametrize("command", COMMANDS)
def test_completion_offers_the_options_of_the_help(command):
    script = """source "$1"; COMP_WORDS=("$2" "$3" -); COMP_CWORD=2
        _warpwatch "$2" - "$3"; echo "${COMPREPLY[@]}" """
    words = ["bash", "-c", script, "bash", COMPLETION, PROGRAM, command]
    assert set(subprocess.check_output(words, text=True).split()) == options_of(command)


def test_both_are_installed():
    cmake = re.search(r"CMAKE_COMMAND:INTERNAL=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    subprocess.run([cmake, "--install", BUILD, "--prefix", Path.cwd()], check=True)
    for page in (MAN_PAGE, COMPLETION):
        assert page.relative_to(BUILD).read_text() == page.read_text()
