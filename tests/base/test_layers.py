"""The folders of src/ keep to the order that the architecture page gives."""

import re

from support import ROOT

SOURCES = ROOT / "src"
PAGE = (ROOT / "docs" / "architecture.md").read_text()
LAYERS = re.findall(r"^\| `(\w+)` \|", PAGE.split("| Folder |")[1].split("\n\n")[0], re.M)


def includes(opening):
    for path in SOURCES.rglob("*.[ch]"):
        for header in re.findall(f'^#include {opening}([^">]+)', path.read_text(), re.M):
            yield str(path.relative_to(SOURCES)), header


def layer(path):
    return LAYERS.index(path.split("/")[0])


def test_the_page_lists_every_folder():
    assert sorted(LAYERS) == sorted(path.name for path in SOURCES.iterdir() if path.is_dir())


def test_a_folder_uses_only_those_before_it():
    uses = list(includes('"'))
    assert len(uses) > len(LAYERS)
    assert [(user, header) for user, header in uses if layer(header) > layer(user)] == []


def test_only_the_checker_reaches_behind_the_back_ends_table():
    users = {
        user.split("/")[0] for user, header in includes('"') if re.match(r"backend/(cpu|cuda)/", header)
    }
    assert users == {"backend", "check"}


def test_nvidias_headers_stay_where_a_build_without_them_can_leave_them_out():
    users = {
        user.rsplit("/", 1)[0]
        for user, header in includes("<")
        if header.startswith(("cuda", "cupti", "nvrtc", "nvtx"))
    }
    assert "nvidia" in users
    assert users <= {"nvidia", "backend/cuda", "profile/agent"}
