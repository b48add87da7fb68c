"""Scans, selections and work by key against NumPy."""

import numpy as np
import pytest
import warpwatch as ww

pytestmark = pytest.mark.usefixtures("device")

LENGTHS = [0, 1, 33, 4097, 8192, 70_001]


def assert_same(got, wanted):
    np.testing.assert_array_equal(np.asarray(got), wanted, strict=True)


def runs(length):
    """Float keys, of which some are NaN, and where each run of them starts."""
    labels = np.cumsum(np.random.default_rng(length).random(length) < 0.05)
    keys = np.where(labels % 3 == 0, np.nan, labels).astype("f4")
    return keys, np.flatnonzero(np.diff(labels, prepend=-1))


@pytest.mark.parametrize("length", LENGTHS)
def test_small_integers_are_summed_in_64_bits(length):
    a = np.random.default_rng(length).integers(-128, 128, (length, 2), "i1")
    totals = np.cumsum(a).reshape(a.shape)
    assert_same(ww.scan("a", a=a), totals)
    assert_same(ww.scan("a", exclusive=True, a=a), totals - a)


def test_a_float_sum_has_the_same_bits_whatever_the_operands():
    a = np.random.default_rng(0).integers(1, 30_000, 300_001, "i2")
    floats = ww.asarray(np.concatenate([[0], a]).astype("f4"))
    totals = np.asarray(ww.scan("a", a=a.astype("f4")))
    np.testing.assert_allclose(totals, np.cumsum(a), rtol=1e-4)
    assert_same(ww.scan("a", a=floats[1:]), totals)
    code = "float t = 0; for (int k = 0; k < 2; k++) t += k ? a : b; return t;"
    assert_same(ww.scan(code, a=a, b=np.zeros(a.size)), totals)


def test_a_sum_keeps_the_sign_of_zero():
    zeros = np.full(2, -0.0, "f4")
    assert np.signbit(np.asarray(ww.scan("a", a=zeros))).tolist() == [True, True]
    assert np.signbit(np.asarray(ww.scan("a", exclusive=True, a=zeros))).tolist() == [False, True]


def test_a_nan_stays_the_maximum():
    a = np.random.default_rng(1).normal(size=50_000)
    a[40_000] = np.nan
    assert_same(ww.scan("a", "max", a=a), np.maximum.accumulate(a))


@pytest.mark.parametrize("length", LENGTHS)
def test_the_code_runs_only_where_the_predicate_holds(length):
    a = np.random.default_rng(length).integers(0, 4, length, "i4")
    assert_same(ww.select("12 / a", "a > low", a=a, low=0), 12 // a[a > 0])


@pytest.mark.parametrize("length", LENGTHS)
def test_runs_of_keys(length):
    keys, starts = runs(length)
    a = np.random.default_rng(length).integers(0, 9, length).astype("f8")
    pieces = np.split(a, starts[1:])
    assert_same(ww.unique("k", k=keys), keys[starts])
    totals = np.concatenate([np.cumsum(piece) for piece in pieces])
    assert_same(ww.scan_by_key("k", "a", k=keys, a=a), totals)
    assert_same(ww.scan_by_key("k", "a", exclusive=True, k=keys, a=a), totals - a)
    distinct, places = ww.reduce_by_key("k", "a", "argmax", k=keys, a=a)
    assert_same(distinct, keys[starts])
    assert_same(places, starts + np.array([piece.argmax() for piece in pieces if length], "i8"))


def test_mistakes_are_named():
    a = np.arange(4)
    with pytest.raises(ww.ArgumentError, match="give sum, min or max alone"):
        ww.scan("a", "prod", a=a)
    with pytest.raises(ww.ArgumentError, match="5 is not an identity"):
        ww.scan("a", "left + right", identity=5, a=a)
    with pytest.raises(ww.ArgumentError, match="`predicate` must be a string"):
        ww.select("a", a > 1, a=a)
    with pytest.raises(ww.CompileError, match="<predicate> is: b > 1"):
        ww.select("a", "b > 1", a=a)
