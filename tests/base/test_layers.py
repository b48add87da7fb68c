"""The folders and units of src/ keep to the rules that the architecture page gives."""

import graphlib
import re

from support import ROOT

SOURCES = ROOT / "src"
PAGE = (ROOT / "docs" / "architecture.md").read_text()
LAYERS = re.findall(r"^\| `(\w+)` \|", PAGE.split("| Folder |")[1].split("\n\n")[0], re.M)
# Programs include these as they would NVIDIA's, so they are public headers too.
CUDA_HEADERS = SOURCES / "program" / "include"
CODE = {
    str(path.relative_to(SOURCES)): path.read_text()
    for path in SOURCES.rglob("*.[ch]")
    if CUDA_HEADERS not in path.parents
}

# The system and NVIDIA's libraries call these, and so no header of ours declares them.
ENTRY_POINTS = {"main", "InitializeInjection", "InitializeInjectionNvtx2"}
# Each is built in place of another unit, and has its header.
ALTERNATIVES = {
    "nvidia/absent.c": "nvidia/nvidia.h",
    "nvidia/cupti_absent.c": "nvidia/cupti_timing.h",
}
# Tests of something other than a folder of src/.
OTHER_TESTS = {"bench", "docs", "fuzz", "package", "python", "stress"}


def includes(opening):
    for path, code in CODE.items():
        for header in re.findall(f'^#include {opening}([^">]+)', code, re.M):
            yield path, header


def exported(code):
    """The functions that are not static, nor made by a macro. Their braces start a line."""
    heads = re.findall(r"^(?![A-Z_]+\()\w[^;{}#/]*\)(?=\n\{)", code, re.M)
    return [
        re.search(r"(\w+)\(", head)[1] for head in heads if "static " not in head.split("\n")[0]
    ]


def layer(path):
    return LAYERS.index(path.split("/")[0])


def test_the_page_lists_every_folder():
    assert sorted(LAYERS) == sorted(path.name for path in SOURCES.iterdir() if path.is_dir())


def test_a_folder_uses_only_those_before_it():
    uses = list(includes('"'))
    assert len(uses) > len(LAYERS)
    assert [(user, header) for user, header in uses if layer(header) > layer(user)] == []


def test_no_units_include_each_other_in_a_circle():
    units = graphlib.TopologicalSorter()
    for user, header in includes('"'):
        if user[:-2] != header[:-2]:
            units.add(user[:-2], header[:-2])
    assert len(list(units.static_order())) > len(LAYERS)


def test_a_unit_declares_its_functions_in_its_own_header_or_a_public_one():
    headers = [*(ROOT / "include").rglob("*.h"), *CUDA_HEADERS.rglob("*.h")]
    public = "".join(path.read_text() for path in [*headers, SOURCES / "program" / "module_abi.h"])
    everywhere = ENTRY_POINTS | set(re.findall(r"(\w+)\(", public))
    functions = [
        (path, name) for path in CODE if path.endswith(".c") for name in exported(CODE[path])
    ]
    assert ("base/text.c", "text_append") in functions
    misplaced = [
        (path, name)
        for path, name in functions
        if name not in everywhere
        and not re.search(rf"\b{name}\(", CODE.get(ALTERNATIVES.get(path, path[:-1] + "h"), ""))
    ]
    assert misplaced == []


def test_a_file_starts_with_a_comment_that_names_its_job():
    openings = {".c": "/* ", ".h": "/* ", ".cuh": "// "}
    files = [path for path in SOURCES.rglob("*") if path.suffix in openings]
    assert [path for path in files if not path.read_text().startswith(openings[path.suffix])] == []


def test_the_folders_of_tests_mirror_those_of_the_source():
    tests = ROOT / "tests"
    files = [*tests.rglob("test_*.py"), *tests.rglob("test_*.c")]
    folders = {str(path.parent.relative_to(tests)) for path in files}
    assert "base" in folders
    assert {folder for folder in folders if not (SOURCES / folder).is_dir()} <= OTHER_TESTS


def test_only_the_checker_and_programs_reach_behind_the_back_ends_table():
    users = {
        user.split("/")[0]
        for user, header in includes('"')
        if re.match(r"backend/(cpu|cuda)/", header)
    }
    assert users == {"backend", "check", "program"}


def test_nvidias_headers_stay_where_a_build_without_them_can_leave_them_out():
    users = {
        user.rsplit("/", 1)[0]
        for user, header in includes("<")
        if header.startswith(("cuda", "cupti", "nvrtc", "nvtx"))
    }
    assert "nvidia" in users
    assert users <= {"nvidia", "backend/cuda", "profile/agent"}


def test_every_path_on_the_page_exists():
    paths = re.findall(r"`(\w+/[\w./]*)`", PAGE)
    assert len(paths) > len(LAYERS)
    assert [
        path for path in paths if not (SOURCES / path).exists() and not (ROOT / path).exists()
    ] == []
