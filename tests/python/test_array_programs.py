"""Seeded random programs, with views and writes, run by NumPy and by warpwatch.numpy."""

import os
import random

import numpy as np
import pytest
import warpwatch.numpy as cp

PROGRAMS = int(os.environ.get("WARPWATCH_ARRAY_PROGRAMS", "3"))
DTYPES = ["?", "i1", "u1", "i2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
SHAPE = (4, 6)
OPERATORS = ["+", "-", "*", "/", "//", "%", "&", "|", "^", "<<", ">>"]
NUMBERS = ["2", "-3", "0.1", "300", "True", "np.float32(1.5)", "np.int16(7)"]
VIEWS = [
    "[::-1]", "[:, ::-1]", "[...]", ".T.T", "[1:2]", "[:, 2, None]", "[2]", ".reshape(6, 4).T",
]  # fmt: skip
TARGETS = [("[1:]", "[:-1]"), ("[:, ::2]", "[:, 1::2]"), ("[...]", "[::-1]"), ("[0]", "[3]")]


def draw_statement(choices):
    target, first, second = (choices.choice("abcde") for _ in range(3))
    operator = choices.choice(OPERATORS)
    other = choices.choice([second, second + choices.choice(VIEWS), choices.choice(NUMBERS)])
    written, read = choices.choice(TARGETS)
    return choices.choice(
        [
            f"{target} = {first} {operator} {other}",
            f"{target} = {other} {operator} -{first}",
            f"{target} = xp.where({first} < {other}, {second}, abs({target}))",
            f"{target} = {first}{choices.choice(VIEWS[:4])}",
            f"{target} {operator}= {other}",
            f"{target}{written} {operator}= {first}{read}",
            f"{target}{written} = ({first} > 1){read} * 3",
            f"{target}[{first} > {choices.choice(NUMBERS)}] = 1",
            f"{target} = ({first} >= {second}).astype('{choices.choice(DTYPES)}') + {target}",
        ]
    )


def outcome(statement, names):
    try:
        with np.errstate(all="ignore"):
            exec(statement, names)
    except (TypeError, OverflowError) as error:
        return OverflowError if isinstance(error, OverflowError) else TypeError
    return None


def assert_same_bits(ours, theirs, history):
    ours = np.asarray(ours)
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), history
    same = (ours == theirs) & (np.signbit(ours) == np.signbit(theirs))
    assert (same | ((ours != ours) & (theirs != theirs))).all(), f"{history}\n{ours}\n{theirs}"


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_a_random_program_gives_numpy_s_bits(device, seed):
    choices, values = random.Random(seed), np.random.default_rng(seed)
    theirs = {"np": np, "xp": np}
    ours = {"np": np, "xp": cp}
    for name in "abcde":
        dtype = np.dtype(choices.choice(DTYPES))
        start = values.uniform(0 if dtype.kind == "u" else -9, 9, SHAPE)
        theirs[name] = start.astype(dtype)
        ours[name] = cp.asarray(theirs[name])
    history = str({name: theirs[name].dtype.name for name in "abcde"})
    for _ in range(16):
        statement = draw_statement(choices)
        history += "\n" + statement
        assert outcome(statement, ours) == outcome(statement, theirs), history
    for name in "abcde":
        assert_same_bits(ours[name], theirs[name], history)


INTEGER_FORMS = [
    "(-{0})", "abs({0})", "(~{0})", "xp.sign({0})", "({0} - {1})", "({0} + {1})", "({0} * {1})",
    "({0} >> {1})", "({0} // {1})", "xp.maximum({0}, {1})", "xp.minimum({0}, {1})",
]  # fmt: skip
ENDINGS = ["{}", "{}.astype('f4')", "({} > 3).cumsum()", "{}.max()", "xp.sort({})", "{}[b > 0]"]


def draw_expression(choices, depth):
    if depth == 0:
        return choices.choice("ab")
    operands = [draw_expression(choices, choices.randrange(depth)) for _ in range(2)]
    return choices.choice(INTEGER_FORMS).format(*operands)


# GPU compilers have faults that only some combinations of operations on narrow integers meet.
@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_a_random_expression_of_integers_gives_numpy_s_bits(device, seed):
    choices, values = random.Random(seed), np.random.default_rng(seed)
    theirs = {}
    for name in "ab":
        limits = np.iinfo(choices.choice(["i1", "u1", "i2", "u2", "i4"]))
        drawn = [limits.min, limits.max, *values.integers(-128, 128, 20)]
        theirs[name] = values.choice(drawn, 9000).astype(limits.dtype)
    ours = {name: cp.asarray(host) for name, host in theirs.items()}
    code = choices.choice(ENDINGS).format(draw_expression(choices, 5))
    with np.errstate(all="ignore"):
        expected = np.asarray(eval(code, theirs | {"xp": np}))
    assert_same_bits(eval(code, ours | {"xp": cp}), expected, code)


def test_every_operation_agrees_on_special_values(device):
    named = {each.__name__: each for each in vars(cp).values() if isinstance(each, type(cp.add))}

    floats = np.float32([0.0, -0.0, 1, -1, 0.5, 2, -2.5, 7, 1e30, 1e-40, np.inf, -np.inf, np.nan])
    integers = np.int32([0, 1, -1, 2, -7, 31, 32, 2**31 - 1, -(2**31)])
    for values, letter in ((floats, "f"), (integers, "i")):
        grid = [each.ravel() for each in np.meshgrid(values, values)]
        on_device = [cp.asarray(each) for each in grid]
        names = [
            name
            for name in named
            if any(loop.startswith(letter) for loop in getattr(np, name).types)
            and (letter, name) not in (("i", "power"), ("i", "reciprocal"))
        ]
        results = [named[name](*on_device[: named[name].nin]) for name in names]
        cp.asnumpy(sum(result.astype("f8") for result in results))
        for name, result in zip(names, results, strict=True):
            with np.errstate(all="ignore"):
                expected = getattr(np, name)(*grid[: named[name].nin])
            assert result.dtype == expected.dtype, name
            tolerance = 1e-6 if expected.dtype.kind == "f" else 0
            np.testing.assert_allclose(result.numpy(), expected, tolerance, 1e-38, err_msg=name)


@pytest.mark.parametrize("dtype", ["i1", "u1"])
def test_a_byte_s_result_owes_nothing_to_its_neighbour(device, dtype):
    values = np.arange(-128, 128).astype(dtype)
    for step in (np.negative, np.absolute):
        widened = step(cp.asarray(values)).astype("f2")
        assert_same_bits(widened, step(values).astype("f2"), step)


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4"])
def test_a_negation_holds_and_wraps_inside_other_operations(device, dtype):
    def run(xp):
        a = xp.asarray(np.resize(np.array([np.iinfo(dtype).min, -5, 0, 3, 100], dtype), 64))
        b, one = a[::-1].copy(), xp.ones(64, "u4")
        return xp.maximum(xp.maximum(-a, a), b) + xp.minimum((a - b) - a, one)

    assert_same_bits(run(cp), run(np), dtype)
