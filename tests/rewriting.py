"""Rewriting many kernels at once, and one program that runs each rewrite beside its original."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support import BUILD, ROOT

PARAMETERS = "const T *a, const T *b, T *out, int *places, int rows, int cols, int depth"
HARNESS = ROOT / "tests" / "rewrite" / "harness.cuh"


@dataclass(frozen=True)
class Kernel:
    """Its text uses `T` for the elements. The extents and the lengths are C over the parameters."""

    body: str
    extents: tuple = ("rows",)
    block: tuple = (64,)
    lengths: tuple = ("rows * cols", "rows * cols", "rows * cols", "rows")
    before: str = ""
    element: str = "float"
    is_template: bool = False
    other_block: tuple = ()

    @property
    def name(self):
        return f"kernel<{self.element}>" if self.is_template else "kernel"

    def text(self, body=None):
        head = "template <typename T>\n" if self.is_template else ""
        text = f"{self.before}\n{head}__global__ void kernel({PARAMETERS})\n{{\n"
        text += f"{self.body if body is None else body}\n}}\n"
        return text if self.is_template else re.sub(r"\bT\b", self.element, text)

    def job(self):
        block = ",".join(map(str, self.block))
        grid = ",".join(f"{2**20 if len(self.block) == 1 else 2**14}" for _ in self.block)
        sizes = "rows=1024 cols=1024 depth=8 a=zeros@64 b=zeros@64 out=zeros@64 places=zeros@64"
        recipe = f"// warpwatch: -k {self.name} {sizes} --block {block} --grid {grid}\n"
        plain = Kernel("", element=self.element, is_template=self.is_template)
        return recipe + plain.text()


def outcomes_of(kernels):
    """For each kernel, what every rewrite said of it, and every chain that was made."""
    by_job = {}
    for number, kernel in enumerate(kernels):
        Path(f"{number}.cu").write_bytes(kernel.text().encode())
        by_job.setdefault(kernel.job(), []).append(f"{number}.cu")
    outcomes = [[] for _ in kernels]
    for job, files in by_job.items():
        Path("job.cu").write_text(job)
        done = subprocess.run(
            [BUILD / "tests" / "rewrite_files", "job.cu", *files], capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        for outcome in map(json.loads, done.stdout.splitlines()):
            outcomes[int(Path(outcome["file"]).stem)].append(outcome)
    return outcomes


def made(outcomes, chain=None):
    return [
        each for each in outcomes if each["verdict"] == "made" and chain in (None, each["chain"])
    ]


def launch_text(kernel, axes):
    """Each axis is its threads, its extent, the items of a block, a limit on the blocks, and
    whether it keeps the old launch's."""
    grid = []
    for place, (_, extent, items, most, is_kept) in enumerate(axes):
        grid.append(kernel.extents[place] if is_kept else f"blocks({extent or 1}, {items}, {most})")
    threads = [str(axis[0]) for axis in axes]
    return f"dim3({', '.join(grid)}), dim3({', '.join(threads)})"


def covering(kernel, block):
    pairs = zip(block, kernel.extents, strict=True)
    return launch_text(kernel, [(threads, extent, threads, 0, False) for threads, extent in pairs])


def in_namespace(name, source):
    undefined = "".join(f"#undef {macro}\n" for macro in re.findall(r"#define (\w+)", source))
    return f"namespace {name} {{\n{source}\n}}\n{undefined}"


def write_program(pairs, sizes):
    """Each pair is a kernel and a chain that was made of it."""
    definitions, comparisons = [], []
    for number, (kernel, outcome) in enumerate(pairs):
        definitions.append(in_namespace(f"given_{number}", kernel.text()))
        definitions.append(in_namespace(f"rewritten_{number}", outcome["source"]))
        old = covering(kernel, kernel.block)
        launches = [(old, old)]
        if outcome["launch"]:
            launches.append((old, launch_text(kernel, outcome["launch"])))
        if kernel.other_block:
            launches.append((covering(kernel, kernel.other_block),) * 2)
        for given, new in launches:
            comparisons.append(
                f'COMPARE("{outcome["file"]} {outcome["chain"]} {outcome["form"]} {new}", '
                f"{kernel.element}, "
                f"({', '.join(kernel.lengths)}), (given_{number}::{kernel.name}), ({given}), "
                f"(rewritten_{number}::{kernel.name}), ({new}));"
            )
    calls = "".join(f"    compare_all({rows}, {cols}, {depth});\n" for rows, cols, depth in sizes)
    Path("program.cu").write_text(
        f"{HARNESS.read_text()}\n{''.join(definitions)}\n"
        "static void compare_all(int rows, int cols, int depth)\n{\n"
        + "\n".join(comparisons)
        + "\n}\n"
        f"int main()\n{{\n{calls}    return finish();\n}}\n"
    )
    return len(comparisons) * len(sizes)
