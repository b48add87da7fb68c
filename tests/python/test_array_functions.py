"""NumPy's compound functions against NumPy itself, and random arrays."""

import copy

import numpy as np
import pytest
import warpwatch as ww
import warpwatch.numpy as cp

pytestmark = pytest.mark.usefixtures("device")

# Eighths, so that sums are exact in any order. Few dtypes keep the kernels few.
TABLE = np.random.default_rng(2).integers(-40, 40, (4, 7)) / 8
HOLED = np.where(TABLE > 2, np.nan, TABLE)
HOLED[3] = np.nan
WHOLE = np.random.default_rng(3).integers(0, 9, 28)
INPUTS = {"a": TABLE, "holed": HOLED, "whole": WHOLE, "line": np.sort(TABLE[0])}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "code",
    [
        "xp.median(a), xp.median(a, 1), xp.median(holed, 1), xp.percentile(a, [10, 75], axis=1)",
        "xp.nansum(holed, 1), xp.nanmax(holed, 1), xp.nanmean(holed, 1), xp.nanstd(holed, 1)",
        "xp.bincount(whole), xp.bincount(whole, a.ravel(), 12), xp.average(a, 1, line + 9)",
        "*xp.histogram(a, 5), *xp.histogram(holed, [-1.0, 0, 0.5, 2], density=True)",
        "xp.searchsorted(line, holed), xp.digitize(a, line[::-1]), xp.isin(a, line)",
        "*xp.gradient(a, 0.5), xp.trapezoid(a, line), xp.interp(holed, line, a[1], left=9)",
        "xp.pad(a, ((1, 0), (2, 3)), constant_values=(1, 2)), xp.pad(line, 16, 'reflect')",
        "xp.pad(line, 9, 'symmetric'), xp.pad(line, 9, 'wrap'), xp.pad(line, (0, 2), 'edge')",
        "xp.repeat(a, 2, 1), line.repeat(whole[:7]), xp.append(a, line), xp.diag(line, -1)",
        "xp.argwhere(a > 3), *xp.unravel_index(whole, (3, 3))",
        "xp.arange(0.3, 10, 0.07, dtype='f4'), xp.linspace(np.float32(0.1), 7, 11)",
        "*xp.modf(a), xp.outer(line, line), xp.isclose(xp.asarray([0.1], 'f4'), 0.1, 0, 0)",
        "xp.copyto(a, line, where=a > 0) or xp.fill_diagonal(a, 9) or a, xp.fliplr(a)",
        "a.__setitem__((whole % 4, 0), 7) or a, xp.add.at(a, (1, whole % 7), 2) or a",
        "xp.isin(xp.asarray([2**53 + 1, 7], 'u8'), [2**53, -1, 7])",
        "xp.asarray([1e8, 1, -1e8], 'f4').sum(out=xp.zeros(())), xp.mgrid[:2, 0:1:3j]",
    ],
)
def test_a_function_gives_what_numpy_does(code):
    arrays = {name: cp.asarray(host) for name, host in INPUTS.items()}
    ours = eval(f"[{code}]", {"xp": cp, "np": np} | arrays)
    theirs = eval(f"[{code}]", {"xp": np, "np": np} | copy.deepcopy(INPUTS))
    for found, expected in zip(ours, theirs, strict=True):
        assert isinstance(found, ww.Array)
        np.testing.assert_allclose(found.numpy(), expected, rtol=1e-14, strict=True)


def test_a_selection_by_indices_is_not_changed_by_a_later_write():
    table, places = cp.arange(4.0), cp.asarray([3, 1])
    chosen, found = table[places], cp.searchsorted(table, cp.asarray([2.5]))
    table[...], places[...] = 9, 99
    assert (chosen.tolist(), found.tolist()) == ([3, 1], [3])


def test_a_seed_repeats_a_generator_s_values():
    first, second = cp.random.default_rng(np.int64(5)), cp.random.default_rng(5)
    drawn = first.random(4).tolist()
    assert drawn == second.random(4).tolist() != second.random(4).tolist()
    cp.random.seed(5)
    assert cp.random.rand(4).tolist() == drawn


def test_distributions_have_their_means():
    generator = cp.random.default_rng(1)
    count = 40_000
    drawn = [
        generator.normal(cp.full(count, 3.0), 2),
        generator.uniform(1, cp.full(count, 5.0)),
        generator.exponential(3, count),
        generator.integers(2, 4, count, endpoint=True),
        generator.choice([0.0, 9.0, 4.0], count, p=[0.25, 0, 0.75]),
    ]
    np.testing.assert_allclose([each.numpy().mean() for each in drawn], 3, atol=0.06)


def test_shuffling_and_drawing_without_replacement_lose_nothing():
    generator = cp.random.default_rng(1)
    rows = cp.arange(40).reshape(20, 2)
    before = rows.tolist()
    generator.shuffle(rows)
    assert sorted(rows.tolist()) == before != rows.tolist()
    assert sorted(generator.choice(3, 2, replace=False, p=[0.1, 0, 0.9]).tolist()) == [0, 2]
    with pytest.raises(ValueError, match="3 elements cannot be drawn from 2"):
        generator.choice(2, 3, replace=False)


def test_a_ufunc_is_copied_as_itself():
    assert copy.deepcopy({"activation": cp.tanh})["activation"] is cp.tanh
