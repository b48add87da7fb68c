"""What a page holds of large arrays and profiles, against NumPy and SQL."""

import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

from pages import PAGE, PAGE_KEY, draw, look
from profiling import RECORDED, mock_program
from support import INDEX

DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
COPY = f"__global__ void k(const T *x, T *y, int n) {{ {INDEX} if (i < n) y[i] = x[i]; }}"


def plot_of(cpu, values, c_type="double"):
    np.save("x.npy", values)
    np.save("y.npy", np.full_like(values, 77))
    words = cpu.words(COPY, [f"-DT={c_type}", "x=x.npy", "y=y.npy", "--no-check"])
    (plot,) = draw(*words)[PAGE_KEY]["arrays"]
    return plot


def column_of(values):
    finite = np.sort(values[np.isfinite(values)])
    spread = finite[[0, (len(finite) - 1) // 2, -1]].tolist() if len(finite) else [None] * 3
    return [*spread, np.isneginf(values).sum(), np.isposinf(values).sum(), np.isnan(values).sum()]


@pytest.mark.parametrize("count", [1, 960, 961, 50001])
def test_columns_account_for_every_element(cpu, count):
    random = np.random.default_rng(count)
    values = random.normal(size=count).round(1)
    values[random.integers(count, size=count // 20)] = random.choice(
        [-np.inf, np.inf, np.nan], count // 20
    )
    values[100:300] = -np.inf
    plot = plot_of(cpu, values)
    width = plot["column_width"]
    assert len(plot["columns"]) <= 960
    assert plot["columns"] == [column_of(values[i : i + width]) for i in range(0, count, width)]
    assert [plot["minus_infinities"], plot["infinities"], plot["nans"]] == column_of(values)[3:]


def test_one_stray_value_shows_in_the_shade(cpu):
    values = np.zeros(96000, np.int32)
    values[[250, 95999]] = 1000, 500
    levels = np.array([DIGITS.index(digit) for digit in plot_of(cpu, values, "int")["density"]])
    assert np.argwhere(levels.reshape(960, -1)[:, 1:]).tolist() == [[2, 158], [959, 79]]


def test_an_image_has_the_means_of_its_cells(cpu, browser):
    values = np.random.default_rng(1).random((401, 30))
    values[5, 7] = np.nan
    image = plot_of(cpu, values)["image"]
    means = np.array([values[top : top + 2].mean(axis=0) for top in range(0, 401, 2)]).ravel()
    levels = np.array([DIGITS.find(digit) for digit in image["cells"]])
    assert np.flatnonzero(levels < 0).tolist() == [2 * 30 + 7]
    step = (image["greatest"] - image["least"]) / 64
    assert np.nanmax(abs(image["least"] + (levels + 0.5) * step - means)) <= 0.5001 * step
    look(browser)
    assert "a pixel is the mean of 2 x 1 elements" in browser.text()


def test_a_flat_array_takes_its_shape_from_a_2d_launch(cpu):
    source = """__global__ void k(float *y, int height, int width) {
        int column = blockIdx.x * blockDim.x + threadIdx.x;
        int row = blockIdx.y * blockDim.y + threadIdx.y;
        if (column < width && row < height) y[row * width + column] = row;
    }"""
    words = ["width=30", "height=7", "y=zeros@210", "--block", "8,8", "--grid", "4,1"]
    (plot,) = draw(*cpu.words(source, words))[PAGE_KEY]["arrays"]
    assert (plot["image"]["rows"], plot["image"]["row_length"], plot["shape_guessed"]) == (
        7,
        30,
        True,
    )


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([np.nan] * 2000, "no finite value; 2,000 NaN"),
        ([3.0] * 2000, "values from 3 to 3"),
        ([-np.inf, 1, 2], "finite values from 1 to 2; 1 -inf"),
        ([-1.7e308, 1.7e308] * 1000, "values from -1.7e+308 to 1.7e+308"),
        ([1, 1 + 2e-16, 1], "values from 1 to 1"),
        ([0, 5e-324], "values from 0 to 5e-324"),
    ],
)
def test_awkward_values_are_drawn(cpu, browser, values, words):
    plot_of(cpu, np.array(values))
    look(browser)
    assert words in browser.text()
    assert len(browser.texts("path.minus_infinities")) == ("inf" in words)


def slices_of(result, kind):
    """Rows of a start, a length, a busy time, a count and a name."""
    lanes = result[PAGE_KEY]["timeline"]["lanes"]
    return [np.reshape(lane["slices"], (-1, 5)) for lane in lanes if lane["kind"] == kind]


def test_a_small_profile_keeps_each_record():
    shutil.copy(RECORDED / "thrust_in_loop.db", "saved.db")
    (slices,) = slices_of(draw("profile", "-i", "saved.db"), "kernels")
    query = """SELECT kernels.start_ns - runs.start_ns, kernels.end_ns - kernels.start_ns
               FROM kernels, runs ORDER BY 1"""
    assert list(map(tuple, slices[:, :2])) == sqlite3.connect("saved.db").execute(query).fetchall()


def test_a_large_profile_keeps_its_totals_and_its_long_records(mocks, browser):
    body = """
        driver.mock_push(b"outer"), driver.mock_push(b"inner")
        launch(20000)
        launch(1, "rare", 5000000)
        driver.mock_pop(), driver.mock_pop()
        launch(20000)
    """
    result = draw("profile", *mock_program(body))
    (slices,) = slices_of(result, "kernels")
    names = result[PAGE_KEY]["timeline"]["names"]
    assert 1000 < len(slices) <= 8000
    assert slices[:, 2:4].sum(axis=0).tolist() == [40000 * 1000 + 5000000, 40001]
    assert slices[slices[:, 4] == names.index("rare"), 1:4].tolist() == [[5000000, 5000000, 1]]
    assert [names[int(lane[0, 4])] for lane in slices_of(result, "ranges")] == ["outer", "inner"]
    assert PAGE.stat().st_size < 1 << 20
    look(browser)
    assert "Reduced: 200," in browser.text()


def test_a_range_around_every_launch_is_no_burden(mocks):
    body = """
        for i in range(100000):
            driver.mock_push(b"step"), launch(1), driver.mock_pop()
    """
    result = draw("profile", *mock_program(body))
    (slices,) = slices_of(result, "ranges")
    assert (slices[:, 3].sum(), result["ranges"][0]["gpu_ns"]) == (100000, 100000 * 1000)


def test_lanes_and_rows_beyond_the_limits_are_counted(browser):
    shutil.copy(RECORDED / "vector_add.db", "saved.db")
    Path("saved.db").chmod(0o600)
    with sqlite3.connect("saved.db") as saved:
        for i in range(1, 5000):
            name = saved.execute("INSERT INTO names VALUES (NULL, ?)", [f"kernel_{i}"]).lastrowid
            saved.execute(
                """INSERT INTO kernels SELECT process, start_ns, end_ns, correlation, device,
                   context, stream + ?, graph, ?, 1, 1, 1, 32, 1, 1, 8, 0, 0
                   FROM kernels WHERE rowid = 1""",
                [i, name],
            )
        tables = ("kernels", "copies", "calls", "spans")
        records = sum(
            saved.execute(f"SELECT count(*) FROM {each}").fetchone()[0] for each in tables
        )
    timeline = draw("profile", "-i", "saved.db")[PAGE_KEY]["timeline"]
    drawn = sum(sum(lane["slices"][3::5]) for lane in timeline["lanes"])
    assert (len(timeline["lanes"]), drawn + timeline["records_left_out"]) == (48, records)
    look(browser)
    assert "Only 48 lanes are shown" in browser.text()
    assert "the first 1,000 of 5,000" in browser.text()
