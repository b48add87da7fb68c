"""The kernels on which the checker is judged, and what their comments say of them."""

import re
from typing import NamedTuple

from support import ROOT

FOLDER = ROOT / "tests" / "kernels" / "checked"


class Case(NamedTuple):
    name: str
    words: list
    rule: str | None
    array: str | None
    line: int | None


def read_cases(file):
    cases, extra = [], []
    for number, line in enumerate((FOLDER / file).read_text().splitlines(), 1):
        if line.startswith("// With: "):
            extra = line.split()[2:]
        elif kernel := re.match(r"__global__ void (\w+)", line):
            cases.append(
                Case(kernel[1], [FOLDER / file, "-k", kernel[1], *extra], None, None, None)
            )
            extra = []
        elif planted := re.search(r"[;)] // (\S+) ?(\w+)?$", line):
            cases[-1] = cases[-1]._replace(rule=planted[1], array=planted[2], line=number)
    return cases


BUGS = read_cases("bugs.cu")
CORRECT = read_cases("correct.cu")
