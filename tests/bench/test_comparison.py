"""The comparison of tools: its checks can fail, and a contestant's failure is its own."""

import importlib
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy
import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))
comparison = importlib.import_module("comparison")
workloads = importlib.import_module("comparison_workloads")
views = importlib.import_module("comparison_views")


@pytest.fixture(scope="module")
def sweep():
    return workloads.lyapunov(2**14)


def test_orbits_in_other_arithmetic_agree(sweep):
    sweep.check(workloads.exponents(*sweep.inputs.astype("float64")))


def test_wrong_sweeps_disagree(sweep):
    r, start = sweep.inputs
    right = workloads.exponents(r, start)
    for wrong, complaint in [
        (workloads.exponents(r, start, steps=900), "settled"),
        (workloads.exponents(r, start[::-1]), "settled"),
        (numpy.where(r > 3.9, 0.9 * right, right), "chaotic"),
        (numpy.where(r == r[5], numpy.nan, right), "NaN"),
        (right[:-1], "results"),
    ]:
        with pytest.raises(workloads.DisagreementError, match=complaint):
            sweep.check(wrong)


def test_one_wrong_element_disagrees():
    add, small_sum = workloads.add(100), workloads.small_sum(1000)
    sums = add.inputs.sum(axis=0)
    add.check(sums)
    sums[-1] = numpy.nextafter(sums[-1], 0)
    with pytest.raises(workloads.DisagreementError):
        add.check(sums)
    with pytest.raises(workloads.DisagreementError):
        small_sum.check(small_sum.inputs[:, 1:].sum(axis=1))


def test_lines_are_counted_by_the_stated_rule():
    lines = ["no", "// count: all", "#include <a>", "// count: add sum", "{", "// no", "a;", ""]
    source = "\n".join([*lines, "# count: sum", "b", "# count: none", "no"])
    assert [comparison.count_lines(source, name) for name in ("other", "add", "sum")] == [1, 2, 3]


def test_failing_contestants_leave_the_others_timed(tmp_path):
    head = "wait_for_device = int\ndef run_sum(calls, values):\n"
    faulty = {
        "wrong.py": head + "    return [0 for _ in calls][0]\n",
        "raises.py": head + "    raise KeyError('planted')\n",
        "broken.c": "not C",
    }
    field = [each for each in comparison.CONTESTANTS if each.name.startswith("warpwatch")]
    for name, source in faulty.items():
        (tmp_path / name).write_text(source)
        field.append(comparison.Contestant(name, tmp_path / name))
    entries = comparison.race(field, workloads.small_sum(1000), "cpu", tmp_path)
    assert [entry.failure for entry in entries[:3]] == ["", "", ""]
    for entry, complaint in zip(entries[3:], ("the sum is", "planted", "error"), strict=True):
        assert complaint in entry.failure and entry.seconds is None
    results = {"<sum>": entries}
    assert views.table(results).count("| failed |") == 3
    assert len(ElementTree.fromstring(views.chart(results, "a & b")).findall(".//{*}circle")) == 3
