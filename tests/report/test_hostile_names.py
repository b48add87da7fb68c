"""Names that look like markup, formulas or terminal escapes stay text in every view."""

import csv
import json
import re
from pathlib import Path

import pytest

from pages import PAGE, draw, look
from profiling import mock_program
from support import ADD, warpwatch

MARKUP = ["</script><img src=x onerror=alert(1)>", "<!--<script>", "</pre><img src=x>&lt;@data@"]
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1+1", "\t=1+1", "\r=1+1", 'a";=1+1', "a;=1+1"]
ESCAPES = ["\x1b[2J\x1b]0;title\x07", "\x9b31m", "a\u202eb", "a\nforged row"]
NAMES = [*MARKUP, *FORMULAS, *ESCAPES, "__proto__"]
STEERING = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffd]")


@pytest.fixture
def saved(mocks):
    """A profile with a kernel and a range of each name."""
    body = f"""
        for name in {NAMES!r}:
            driver.mock_push(name.encode())
            launch(1, name)
            driver.mock_pop()
    """
    warpwatch("profile", "-o", "saved.db", *mock_program(body), MARKUP[0], ESCAPES[0])
    return "saved.db"


def assert_no_markup(browser):
    assert browser.texts("img") == []
    assert len(browser.texts("script")) == 2
    assert not STEERING.search(browser.texts("main")[0])


def assert_no_formula(lines):
    cells = [cell for row in csv.reader(lines) for cell in row]
    assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_kernels_and_ranges_in_the_page(saved, browser):
    draw("profile", "-i", saved)
    look(browser)
    browser.evaluate("document.querySelectorAll('button').forEach((each) => each.click())")
    assert_no_markup(browser)
    assert {*MARKUP, "\\x9b31m", "a\\u202eb", "__proto__"} <= set(browser.texts("td.words"))
    assert browser.complaints() == []


@pytest.mark.parametrize("view", [["--full"], ["--csv", "-"], ["--json", "-"], ["--trace", "-"]])
def test_kernels_and_ranges_on_a_terminal(saved, view):
    shown = warpwatch("profile", "-i", saved, *view).stdout
    assert "title" in shown
    assert not STEERING.search(shown)
    if view == ["--full"]:
        assert "a\\x0aforged row" in shown
    if view[0] == "--json":
        assert {row["name"] for row in json.loads(shown)["ranges"]} == set(NAMES)


def test_kernels_and_ranges_in_a_spreadsheet(saved):
    shown = warpwatch("profile", "-i", saved, "--csv", "-").stdout
    assert_no_formula(shown.splitlines(keepends=True))
    assert {"'=1+1", "' =1+1", *MARKUP} <= {row[1] for row in csv.reader(shown.splitlines())}
    assert ',"a;=1+1",' in shown


@pytest.mark.parametrize("words", [[], ["--print-gpu-trace"], ["--csv"]])
def test_kernels_and_ranges_in_nvprofs_formats(saved, words):
    shown = warpwatch("nvprof", *words, "-i", saved).stderr
    assert "title" in shown
    assert not STEERING.search(shown)
    if words == ["--csv"]:
        assert_no_formula(line for line in shown.splitlines(keepends=True) if line[:2] != "==")


@pytest.mark.parametrize("command", ["run", "check", "explain", "tune", "compare"])
def test_files_sources_and_printed_text(cpu, browser, command):
    file = Path("+<img><!--<script>\x1b[2J.cu")
    said = f'if (i == 0) printf("{MARKUP[0]}\\033[2J"); /* {MARKUP[0]} */ if (i < n)'
    file.write_text(ADD.replace("if (i < n)", said).replace("+ b[i]", "+ 2.0 * b[i]"))
    more = {"tune": ["--try", "block=32,64"], "compare": [file]}.get(command, [])
    words = cpu.words(file, ["-n", "64", *more, "--csv", "rows.csv", "--html", PAGE], command)
    done = warpwatch(*words)
    rows = Path("rows.csv").read_text()
    assert not STEERING.search(done.stdout + done.stderr + rows)
    assert_no_formula(rows.splitlines())
    look(browser)
    assert_no_markup(browser)
    assert "+<img><!--<script>\\x1b[2J.cu" in browser.text()


def test_errors_show_escapes_and_stray_bytes_as_codes():
    name = "\x1b[2J\udc9b31m"
    assert "\\x1b[2J\\x9b31m" in warpwatch("run", f"{name}.cu", status=2).stderr
    for words in ([name], ["run", f"--{name}"], ["profile", "-i", name]):
        assert not STEERING.search(warpwatch(*words, status=2).stderr)
    assert not STEERING.search(warpwatch("nvprof", f"--{name}", status=5).stderr)
