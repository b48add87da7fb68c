"""The kernels of tests/kernels/conformance give NumPy's results, and the same on both back ends."""

import math
import re

import numpy as np
import pytest
from conformance_model import NUMBERS, Near, thread_names

from support import ROOT

FOLDER = ROOT / "tests" / "kernels" / "conformance"
KERNELS = sorted(FOLDER.glob("*.cu"))
TYPES = {"half": "float16", "float": "float32", "double": "float64"}
EDGES = [0.0, -0.0, 1, -1, 0.5, -1.5, 2.5, np.inf, -np.inf, np.nan, 65504, 65520, -65519.996]
EDGES += [2**31, -(2**31), 2**32, 2**63, 2**-24, 2**-25, 3.4e38, 2**-133, 2**-134]

each_kernel = pytest.mark.parametrize("path", KERNELS, ids=lambda path: path.stem)


def mix(random, count, *kinds):
    """Draws from each kind in turn, and shuffles, so that edges meet edges in two arrays."""
    share = -(-count // len(kinds))
    return random.permutation(np.concatenate([np.resize(kind, share) for kind in kinds])[:count])


def make_integers(random, count, dtype):
    limits = np.iinfo(dtype)
    anything = random.integers(limits.min, limits.max, count)
    powers = 1 << random.integers(0, limits.bits - 1, count)
    near_ties = powers + (powers >> random.choice([8, 11, 24], count)) + anything % 3 - 1
    edges = [0, 1, -1, limits.min, limits.max, 0x7F807F80, -0x7FFF8000]
    small = anything >> random.integers(0, limits.bits, count)
    return mix(random, count, edges, near_ties, small, anything, anything[::-1]).astype(dtype)


def make_reals(random, count, dtype):
    anything = np.frombuffer(random.bytes(8 * count), dtype)
    ordinary = random.normal(size=count) * 2.0 ** random.integers(-4, 8, count)
    # Halfway between two values of a shorter format, and just to either side.
    steps = 2.0 ** -random.choice([8, 11, 24], count)
    ties = (1 + steps * (2 * random.integers(0, 64, count) + 1)) * random.choice([-4, 1], count)
    ties += random.integers(-1, 2, count) * 4 * float(np.finfo(dtype).eps)
    return mix(random, count, EDGES, anything, ordinary, ties).astype(dtype)


def make_input(random, count, c_type):
    """What the kernel is given, and the same values in 64 bits."""
    if c_type in ("int", "long long"):
        stored = make_integers(random, count, "int32" if c_type == "int" else "int64")
        return stored, stored.astype(int)
    if c_type == "nv_bfloat16":
        bits = make_reals(random, count, "float32").view("uint32") >> 16
        values = (bits << 16).view("float32")
        return values, values.astype(float)
    stored = make_reals(random, count, TYPES[c_type])
    return stored, stored.astype(float)


class Case:
    """A kernel, its inputs, and the rows that it should record."""

    @np.errstate(all="ignore")
    def __init__(self, path):
        self.path = path
        source = path.read_text()
        block, count = re.search(r"--block (\S+) .* -n (\d+)", source).groups()
        self.count = int(count)
        random = np.random.default_rng(5)
        self.inputs = {}
        for c_type, name in re.findall(r"const ([\w ]+) \*(\w)s[,)]", source):
            stored, self.inputs[name] = make_input(random, self.count, c_type)
            np.save(f"{name}s.npy", stored)
        threads = thread_names(self.count, math.prod(map(int, block.split(","))))
        self.names = {**vars(np), **NUMBERS, **threads, **self.inputs}
        self.rows = re.findall(r"out << (.*);\s+// (.*)", source)
        assert len(self.rows) == source.count("out <<") > 0
        self.expected = [eval(model, self.names) for _, model in self.rows]

    def run(self, bench, source=None):
        files = [f"{name}s={name}s.npy" for name in self.inputs]
        options = ["-I", FOLDER, "--ignore", "results", "--save", "results=results.npy"]
        bench.run(source or self.path, *files, *options)
        return np.load("results.npy").reshape(len(self.rows), self.count)

    @np.errstate(all="ignore")
    def differences(self, results, others=None):
        """Describes where `results` differ from another device's, or else from the model."""
        for row, expected in enumerate(self.expected):
            wanted, tolerance = expected if isinstance(expected, Near) else (expected, 0)
            wanted = np.broadcast_to(wanted, self.count)
            if wanted.dtype.kind == "f":
                got = results[row].view(float)
                wanted = wanted.astype(float) if others is None else others[row].view(float)
                agrees = (got.view(int) == wanted.view(int)) | np.isnan(got) & np.isnan(wanted)
                if tolerance:
                    agrees |= abs(got - wanted) <= tolerance * abs(wanted)
            else:
                got = results[row]
                wrapped = np.array([int(value) % 2**64 for value in wanted], "uint64").view(int)
                wanted = wrapped if others is None else others[row]
                agrees = got == wanted
            wrong = np.flatnonzero(~agrees)
            if wrong.size:
                yield f"{self.path.name}, row {row}, {self.rows[row][0]}: {wrong.size} differ"
            for index in wrong[:4]:
                given = {name: values[index].item() for name, values in self.inputs.items()}
                yield f"    thread {index}, {given}: {got[index]} for {wanted[index]}"


@each_kernel
def test_the_cpu_gives_the_models_results(cpu, path):
    case = Case(path)
    if report := "\n".join(case.differences(case.run(cpu))):
        pytest.fail(f"the CPU's value for the model's:\n{report}", pytrace=False)


@pytest.mark.parametrize("name", ["masks", "wide_tiles", "rounded_arithmetic"])
def test_lanes_in_lock_step_give_the_same(cpu, name):
    case = Case(FOLDER / f"{name}.cu")
    source = case.path.read_text().replace("recorder out", "volatile int unused; recorder out")
    assert list(case.differences(case.run(cpu, source))) == []


@each_kernel
def test_the_gpu_gives_the_cpus_results(gpu, cpu, path):
    case = Case(path)
    if report := "\n".join(case.differences(case.run(gpu), case.run(cpu))):
        pytest.fail(f"the GPU's value for the CPU's:\n{report}", pytrace=False)


@each_kernel
def test_it_compiles_for_a_gpu(export, path):
    export(path)
