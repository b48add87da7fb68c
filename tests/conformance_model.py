"""What the conformance kernels should give: the names that their comments use beside NumPy's."""

import math
import operator
import statistics
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

ROUNDINGS = {"rn": round, "rz": math.trunc, "ru": math.ceil, "rd": math.floor}


class Near(NamedTuple):
    values: np.ndarray
    tolerance: float


def each(function, *arrays):
    """Applies a function to Python's own numbers, which are exact."""
    return np.frompyfunc(function, len(arrays), 1)(*arrays)


def round_to(fraction_bits, highest_exponent, values, mode="rn"):
    def one(value):
        if value == 0 or (isinstance(value, float) and not math.isfinite(value)):
            return float(value)
        exact = Fraction(value)
        exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
        exponent -= abs(exact) < Fraction(2) ** exponent
        unit = Fraction(2) ** (max(exponent, 1 - highest_exponent) - fraction_bits)
        size = abs(ROUNDINGS[mode](exact / unit) * unit)
        if size >= 2 ** (highest_exponent + 1):
            largest = math.ldexp(2 - 2.0**-fraction_bits, highest_exponent)
            size = math.inf if mode in ("rn", "ru" if value > 0 else "rd") else largest
        return float(size) if value > 0 else -float(size)

    return each(one, values).astype(float)


def fused(x, y, z, mode="rn"):
    """x * y + z with no rounding. The mode decides only the sign of a zero."""

    def one(x, y, z):
        if not (math.isfinite(x) and math.isfinite(y)):
            return x * y + z
        if not math.isfinite(z):
            return z
        exact = Fraction(x) * Fraction(y) + Fraction(z)
        return exact or (-(-x * y - z) if mode == "rd" else x * y + z)

    return each(one, x, y, z)


def exactly(operation, x, y):
    def one(x, y, rounded):
        is_ordinary = x and y and math.isfinite(x) and math.isfinite(y)
        return operation(Fraction(x), Fraction(y)) if is_ordinary else rounded

    return each(one, x, y, operation(x, y))


def whole(values, mode, dtype):
    limits = np.iinfo(dtype)

    def one(value):
        if math.isnan(value):
            return 2**63 if limits.bits == 64 else 0
        rounded = ROUNDINGS[mode](value) if math.isfinite(value) else value
        return min(max(rounded, limits.min), limits.max)

    return each(one, values)


def signed(values, bits=32):
    return (values + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def parts(bits, is_signed, words):
    shifted = np.array([words >> shift for shift in range(0, 32, bits)])
    return signed(shifted, bits) if is_signed else shifted % 2**bits


def pack(lanes):
    bits = 32 // len(lanes)
    return sum(lane % 2**bits << bits * place for place, lane in enumerate(lanes))


def xorshift(state):
    """One step of xorwow's register, whose five words are one integer here."""
    oldest, newest = state % 2**32, state >> 128
    oldest ^= oldest >> 2
    return state >> 32 | (newest ^ newest << 4 ^ oldest ^ oldest << 1) % 2**32 << 128


def xorwow(seed, count, offsets, draws):
    """The first draws of cuRAND's first subsequences, which start 2^67 steps apart."""

    def apply(matrix, state):
        return reduce(operator.xor, (row for bit, row in enumerate(matrix) if state >> bit & 1), 0)

    leap = [xorshift(1 << bit) for bit in range(160)]
    for _ in range(67):
        leap = [apply(leap, row) for row in leap]
    low = (seed ^ 0xAAD26B49) * 1099087573 % 2**32
    high = (seed >> 32 ^ 0xF7DCEFDD) * 2591861531 % 2**32
    words = [123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low]
    start = sum(word % 2**32 << 32 * place for place, word in enumerate(words))
    columns = []
    for subsequence in range(count):
        state, values = start, []
        for step in range(1, offsets[subsequence] + draws + 1):
            state = xorshift(state)
            values.append(((state >> 128) + 6615241 + low + high + 362437 * step) % 2**32)
        columns.append(values[-draws:])
        start = apply(leap, start)
    return np.array(columns).T


NUMBERS = {
    "xorwow": xorwow,
    "near": Near,
    "f16": partial(round_to, 10, 15),
    "b16": partial(round_to, 7, 127),
    "single": partial(round_to, 23, 127),
    "double": partial(round_to, 52, 1023),
    "f32": np.float32,
    "f64": np.float64,
    "fused": fused,
    "product": partial(exactly, np.multiply),
    "quotient": partial(exactly, np.true_divide),
    "whole": whole,
    "unit": lambda x: np.where(x > 0, np.minimum(x, 1), 0.0),
    "least": lambda x, y: np.where(x == y, np.where(np.signbit(x), x, y), np.fmin(x, y)),
    "erfc": np.vectorize(math.erfc),
    "normal_quantile": np.vectorize(statistics.NormalDist().inv_cdf),
    "big": lambda values: values.astype(object),
    "signed": signed,
    "u32": lambda values: values % 2**32,
    "s8": partial(parts, 8, True),
    "u8": partial(parts, 8, False),
    "s16": partial(parts, 16, True),
    "u16": partial(parts, 16, False),
    "pack": pack,
    "bit_count": lambda words: sum(words >> bit & 1 for bit in range(32)),
    "sum": sum,
}


def thread_names(count, block):
    """Names for the threads of a launch. A `label` divides each warp into groups."""
    i = np.arange(count)
    rank = i % block
    lane = rank % 32

    def groups(label):
        label = np.broadcast_to(label, count)
        return [np.flatnonzero((i - lane == own - lane[own]) & (label == label[own])) for own in i]

    def fold(operation, values, label=0):
        values = np.broadcast_to(values, count)
        return np.array([operation.reduce(values[group]) for group in groups(label)])

    def scan(operation, values, label=0):
        values = np.broadcast_to(values, count)
        earlier = [group[group <= own] for own, group in enumerate(groups(label))]
        return np.array([operation.reduce(values[group]) for group in earlier])

    def member(values, places, label):
        """The value of the group's member at a place, or the thread's own if there is none."""
        sources = zip(i, groups(label), np.broadcast_to(places, count), strict=True)
        return values[[group[at] if 0 <= at < len(group) else own for own, group, at in sources]]

    def butterfly(values):
        for distance in (16, 8, 4, 2, 1):
            values = values + values[i ^ distance]
        return values

    def block_fold(operation, values):
        return operation.reduce(values.reshape(-1, block), axis=1).repeat(block)

    return {
        "i": i,
        "rank": rank,
        "lane": lane,
        "fold": fold,
        "scan": scan,
        "member": member,
        "butterfly": butterfly,
        "block_fold": block_fold,
        "ballot": lambda votes: fold(np.add, (votes != 0) * (1 << lane)),
        "matching": lambda values: fold(np.add, 1 << lane, values),
        "up": lambda values, by, width=32: values[np.where(lane % width >= by, i - by, i)],
        "down": lambda values, by, width=32: values[np.where(lane % width + by < width, i + by, i)],
    }
