"""NVIDIA's driver and CUPTI: their headers against our tables, and their errors in our words."""

import re
import subprocess
from pathlib import Path

import pytest

from mock_libraries import NVIDIA, header_folder
from support import result_of


def compile_c(source, *options):
    subprocess.run(["cc", "-xc", "-", *options], input=source, text=True, check=True)


def test_the_newest_records_keep_the_fields_that_we_read_in_place():
    folder = header_folder("CUPTI_INCLUDE_DIR")
    header = (folder / "cupti_activity.h").read_text()
    decoder = (NVIDIA / "cupti_records.c").read_text()
    shared_fields = re.findall(r"\(record\)->(\w+)", decoder)
    functions = re.findall(
        r"const (CUpti_Activity[A-Za-z]+)(\d*) \*record(.*?)\n}", decoder, re.DOTALL
    )
    assert len(functions) == 7
    lines = ["#include <cupti.h>", "#include <stddef.h>"]
    for family, version, body in functions:
        ours = family + version
        newest = family + max(
            re.findall(rf"}} *{family}(\d*);", header), key=lambda digits: int(digits or 0)
        )
        fields = re.findall(r"record->(\w+)", body)
        for field in fields + (shared_fields if "WORK_FIELDS" in body else []):
            for measure in ("offsetof({}, {})", "sizeof((({} *)0)->{})"):
                same = f"{measure.format(ours, field)} == {measure.format(newest, field)}"
                lines.append(f'_Static_assert({same}, "{newest}.{field}");')
    compile_c(
        "\n".join(lines), "-fsyntax-only", f"-I{folder}", f"-I{header_folder('CUDA_INCLUDE_DIR')}"
    )


def problem_with(symbols, functions):
    """What `devices` says of a driver of these functions. Any other of its symbols fails."""
    header_folder("CUDA_INCLUDE_DIR")
    bodies = dict.fromkeys(symbols, "(void) { return 999; }") | functions
    source = "\n".join(f"int {name}{body}" for name, body in bodies.items())
    compile_c(source, "-shared", "-fPIC", "-o", "libcuda.so.1")
    found = result_of("devices", env={"LD_LIBRARY_PATH": str(Path.cwd())})["libraries"]
    return next(each["problem"] for each in found if each["name"] == "driver")


@pytest.mark.parametrize(
    ("start", "version", "absent", "words"),
    [
        (34, 13000, None, "libcuda.so.1 is the toolkit's stub"),
        (803, 13000, None, "cannot start the NVIDIA driver: driver error 803"),
        (0, 11080, None, "is for CUDA 11.8, and warpwatch needs 12.0"),
        (0, 11040, "cuLaunchKernelEx", "is too old: it lacks cuLaunchKernelEx"),
    ],
)
def test_a_driver_that_cannot_serve_is_explained(start, version, absent, words):
    symbols = set(re.findall(r'"(cu[A-Z]\w+)"', (NVIDIA / "driver.h").read_text())) - {absent}
    functions = {
        "cuInit": f"(void) {{ return {start}; }}",
        "cuDriverGetVersion": f"(int *version) {{ *version = {version}; return 0; }}",
    }
    assert words in problem_with(symbols, functions)
