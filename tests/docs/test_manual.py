"""The README and docs/: links resolve, commands parse, and fenced blocks run.

A page's blocks run in order, in a folder that holds the examples. `sh` is a script, `console` has
commands after `$` with their output, `python` is a program, and `pycon` is a session for doctest.
A comment above a block can say, with semicolons between:

    needs: gpu, cupy    skip it without these: gpu, nvrtc, agent, a program or a module
    file: NAME          it is that file, for later blocks
    from: NAME          it quotes that example
    inside: NAME        it is C, which that program of around/ includes
    recorded: NAME      it quotes the report on that profile of tests/fixtures/
    status: N           it exits with N
    same output         it prints what is shown, but for `...`
"""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import BUILD, EXAMPLES, PROGRAM, ROOT, warpwatch

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
AROUND = Path(__file__).parent / "around"
PROFILES = ROOT / "tests" / "fixtures" / "profile-1"
DIRECTIONS = {"needs", "file", "from", "inside", "recorded", "status", "same output"}
TYPED = re.compile(r"(?m)^\$ (.*)\n")


@dataclass
class Block:
    page: Path
    line: int
    language: str
    text: str
    says: dict


def name_of(page):
    """A guide and a page of the reference may have the same file name."""
    return "-".join(page.relative_to(ROOT).with_suffix("").parts).removeprefix("docs-")


def blocks_of(page):
    source = page.read_text()
    for found in FENCE.finditer(source):
        says = dict(each.partition(": ")[::2] for each in (found[1] or "").split("; ") if each)
        assert set(says) <= DIRECTIONS, found[1]
        if says or found[2] in ("sh", "console", "python", "pycon", "c"):
            yield Block(page, source.count("\n", 0, found.start()) + 1, found[2], found[3], says)


BLOCKS = [block for page in PAGES for block in blocks_of(page)]


def assert_quotes(quotation, whole):
    """The parts between `...` at line starts stand in `whole`, in order, however wrapped."""
    rest = " ".join(whole.split())
    for part in re.split(r"(?m)^ *\.\.\.", quotation):
        words = " ".join(part.split())
        assert words in rest
        rest = rest[rest.index(words) + len(words) :]


class Reader:
    """Follows the manual, with a folder for each page."""

    def __init__(self, folder, has_gpu, has_nvrtc):
        self.folder = folder
        self.begun = defaultdict(set)
        has_agent = (BUILD / "lib" / "warpwatch" / "agent.so").exists()
        self.has = {"gpu": has_gpu, "nvrtc": has_nvrtc, "agent": has_agent}
        prefix = folder / "prefix"
        cache = (BUILD / "CMakeCache.txt").read_text()
        cmake = re.search(r"CMAKE_COMMAND:INTERNAL=(.*)", cache)[1]
        subprocess.run([cmake, "--install", BUILD, "--prefix", prefix], check=True)
        library = next(prefix.rglob("libwarpwatch.so")).parent
        self.environment = dict(os.environ)
        for name, places in {
            "PATH": [PROGRAM.parent, Path(sys.executable).parent],
            "PKG_CONFIG_PATH": [library / "pkgconfig"],
            "LD_LIBRARY_PATH": [library],
        }.items():
            paths = filter(None, [*places, os.getenv(name)])
            self.environment[name] = os.pathsep.join(map(str, paths))
        for name in ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM"):
            self.environment[f"OMPI_{name}"] = "1"
        self.environment["OMPI_MCA_rmaps_base_oversubscribe"] = "1"

    def lacks(self, block):
        def is_here(need):
            if need in self.has:
                return self.has[need]
            is_package = need not in sys.stdlib_module_names and importlib.util.find_spec(need)
            return shutil.which(need) or is_package

        needs = block.says.get("needs", "").replace(",", " ").split()
        return [need for need in needs if not is_here(need)]

    def follow_up_to(self, last):
        """Earlier blocks may make files for this one, so any that no test has run go first."""
        folder = self.folder / name_of(last.page)
        if not folder.exists():
            shutil.copytree(EXAMPLES, folder)
            (folder / "examples").symlink_to(EXAMPLES)
        for block in BLOCKS:
            is_due = block.page == last.page and block.line <= last.line
            if is_due and block.line not in self.begun[block.page] and not self.lacks(block):
                self.begun[block.page].add(block.line)
                self.follow(block, folder)

    def run(self, folder, *command, status=0):
        done = subprocess.run(
            command, cwd=folder, env=self.environment, capture_output=True, text=True, timeout=240
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def follow(self, block, folder):
        if "file" in block.says:
            (folder / block.says["file"]).write_text(block.text)
        elif "from" in block.says:
            assert_quotes(block.text, (EXAMPLES / block.says["from"]).read_text())
        elif "recorded" in block.says:
            report = self.run(folder, PROGRAM, "profile", "-i", PROFILES / block.says["recorded"])
            assert_quotes(TYPED.sub("", block.text), report.stdout)
        elif block.language == "python":
            self.run(folder, sys.executable, "-c", block.text)
        elif block.language == "pycon":
            (folder / "session.txt").write_text(block.text)
            self.run(folder, sys.executable, "-m", "doctest", "session.txt")
        elif block.language == "c":
            (folder / "block.inc").write_text(block.text)
            source = AROUND / block.says["inside"]
            options = ["-Wall", "-Werror", "-I.", "-I", ROOT / "include", "-L", BUILD / "lib"]
            self.run(folder, "cc", source, *options, "-lwarpwatch", "-o", "block")
            assert self.run(folder, "./block").stderr == ""
        else:
            script = block.text if block.language == "sh" else "\n".join(TYPED.findall(block.text))
            done = self.run(folder, "bash", "-ec", script, status=int(block.says.get("status", 0)))
            if "same output" in block.says:
                assert_quotes(TYPED.sub("", block.text), done.stdout)


@pytest.fixture(scope="module")
def reader(tmp_path_factory, machine, has_gpu):
    has_nvrtc = any(each["name"] == "nvrtc" and each["path"] for each in machine["libraries"])
    return Reader(tmp_path_factory.mktemp("manual"), has_gpu, has_nvrtc)


def as_case(block):
    group = pytest.mark.xdist_group(f"manual-{name_of(block.page)}")
    return pytest.param(block, id=f"{name_of(block.page)}:{block.line}", marks=group)


@pytest.mark.parametrize("block", [as_case(block) for block in BLOCKS])
def test_block(block, reader, request):
    if "gpu" in reader.lacks(block):
        request.getfixturevalue("gpu")
    if reader.lacks(block):
        pytest.skip(f"needs {' and '.join(reader.lacks(block))}")
    reader.follow_up_to(block)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_commands_outside_blocks_parse(page):
    """These name the reader's own files, so they cannot run. A synopsis has brackets."""
    prose = FENCE.sub("", page.read_text()).replace("\\\n", "")
    for typed in re.findall(r"(?m)(?:`|^    (?:\$ |mpirun .*?)?)warpwatch ([a-z][^`\n]*)", prose):
        if "[" not in typed:
            name, *words = shlex.split(typed, comments=True)
            # In a sentence, an option may stand without its value.
            warpwatch(name, "--help", *words, "NAME=VALUE")


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links_of(PAGES[0])} == set()


def test_the_names_in_the_manual_exist():
    package = importlib.import_module("warpwatch")
    manual = "".join(page.read_text() for page in PAGES)
    headers = "".join(header.read_text() for header in ROOT.glob("include/warpwatch/*.h"))
    assert set(re.findall(r"\bww\.(\w+)", manual)) <= set(dir(package))
    c_names = re.compile(r"\b(?:ww|WW)_\w*[^\W_]\b")
    assert set(c_names.findall(manual)) <= set(c_names.findall(headers))


def test_the_python_example_finds_ln_2():
    printed = subprocess.check_output([sys.executable, EXAMPLES / "lyapunov.py"], text=True)
    chaotic = float(re.match(r"([\d.]+)% of the orbits are chaotic", printed)[1])
    assert 24 < chaotic < 27
    assert float(re.search(r"r = 4 is (\S+),", printed)[1]) == pytest.approx(0.693, abs=0.01)
