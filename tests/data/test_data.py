"""Data files as NumPy, spreadsheets and people save them."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from support import ADD

C_TYPES = {
    "bool": "bool",
    "int8": "signed char",
    "uint8": "unsigned char",
    "int16": "short",
    "uint16": "unsigned short",
    "int32": "int",
    "uint32": "unsigned",
    "int64": "long long",
    "uint64": "unsigned long long",
    "float16": "half",
    "float32": "float",
    "float64": "double",
    "complex64": "float2",
    "complex128": "double2",
}
TABLE = np.arange(6, dtype="float32").reshape(2, 3)


def examples(count):
    return settings(
        max_examples=count,
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def kernel_for(dtype):
    header = "#include <cuda_fp16.h>\n" if dtype == "float16" else ""
    return f"{header}__global__ void keep({C_TYPES[dtype]} *x) {{}}"


def as_read(bench, dtype, name):
    bench.run(kernel_for(dtype), f"x={name}", "--save", "x=out.npy")
    return np.load("out.npy")


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def archived(array):
    file = io.BytesIO()
    np.savez(file, x=array)
    return file.getvalue()


@pytest.mark.parametrize("dtype", C_TYPES)
@examples(6)
@given(
    data=st.data(),
    byte_order=st.sampled_from("><"),
    layout=st.sampled_from("FC"),
    version=st.sampled_from([(1, 0), (2, 0), (3, 0)]),
)
def test_every_type_keeps_its_bits_in_any_layout(cpu, dtype, data, byte_order, layout, version):
    shape = data.draw(arrays.array_shapes(min_dims=2, max_dims=4, min_side=2, max_side=3))
    array = data.draw(arrays.arrays(dtype, shape, fill=st.nothing()))
    stored = array.astype(array.dtype.newbyteorder(byte_order), order=layout)
    Path("in.npy").write_bytes(saved(stored, version))
    found = as_read(cpu, dtype, "in.npy")
    assert found.tobytes() == array.tobytes()
    assert found.shape == shape + ((2,) if array.dtype.kind == "c" else ())


@pytest.mark.parametrize(
    "array",
    [
        np.array(2.5, ">f4"),
        np.empty((3, 0, 2), "float32", order="F"),
        TABLE.reshape((1,) * 20 + TABLE.shape).T,
        TABLE[::-1, ::2],
        np.array([0, 1, 255], "uint8").view(bool),
    ],
    ids=["no axes", "empty", "many axes", "strided", "odd truths"],
)
def test_unusual_arrays_arrive_in_c_order(bench, array):
    np.save("in.npy", array)
    found = as_read(bench, array.dtype.name, "in.npy")
    assert found.tobytes() == np.array(array.tolist(), array.dtype.name).tobytes()
    assert found.shape == (array.shape or (1,))


BAD_FILES = {
    "zip archive": archived(TABLE),
    "Python pickle": pickle.dumps(TABLE),
    "pickled Python objects": saved(np.array([[1], [2, 3]], object)),
    "structured array": saved(np.zeros(2, [("shape", "f4"), ("\u03b1", "i4")]), (3, 0)),
    "records with fields": saved(np.zeros(1, [(f"field{i}", "f4") for i in range(5000)]), (2, 0)),
    "strings": saved(np.array(["1.5"])),
    "dates": saved(np.zeros(2, "datetime64[s]")),
    "long doubles": saved(np.zeros(2, np.longdouble)),
    "raw bytes": saved(np.zeros(2, "V2")),
    "it holds 5 of its 6 elements": saved(TABLE)[:-1],
    "header is cut short": saved(TABLE)[:40],
    "several arrays": saved(TABLE) * 2,
    "longer than its shape": saved(TABLE).replace(b"(2, 3)", b"(2, 2)"),
    "version is unknown": saved(TABLE).replace(b"NUMPY\x01", b"NUMPY\x04"),
    "it is empty": b"",
    "does not start as numpy.save()": TABLE.tobytes(),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_file_that_is_no_array_of_numbers_is_refused_with_the_cause(cpu, cause):
    Path("in.npy").write_bytes(BAD_FILES[cause])
    message = cpu.error(kernel_for("float32"), "x=in.npy")
    assert "in.npy" in message
    assert cause in message


@pytest.mark.parametrize("dtype", ["int64", "uint64", "float16", "float32", "float64"])
@examples(10)
@given(
    data=st.data(),
    delimiter=st.sampled_from([",", ", ", ";", "\t", " "]),
    newline=st.sampled_from(["\n", "\r\n", "\n\n", "\r"]),
    header_mark=st.sampled_from(["", "# ", None]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_what_savetxt_writes_reads_back(
    cpu, dtype, data, delimiter, newline, header_mark, encoding
):
    array = data.draw(arrays.arrays(dtype, arrays.array_shapes(min_dims=2, max_dims=2)))
    names = delimiter.join(f"x{column}" for column in range(array.shape[1]))
    np.savetxt(
        "in.csv",
        array,
        fmt="%.18e" if array.dtype.kind == "f" else "%d",
        delimiter=delimiter,
        newline=newline,
        header="" if header_mark is None else names,
        comments=header_mark or "",
        encoding=encoding,
    )
    wanted = array.ravel() if 1 in array.shape else array
    np.testing.assert_array_equal(as_read(cpu, dtype, "in.csv"), wanted, strict=True)


def test_a_file_past_the_limit_is_refused_unread(cpu):
    with open("in.npy", "wb") as file:
        file.truncate(2**43)
    assert "limit" in cpu.error(kernel_for("float32"), "x=in.npy")


def test_the_rows_and_columns_that_were_read_are_shown(cpu):
    Path("a.csv").write_text("1,5\n2,5\n")
    Path("b.txt").write_text("height\n0\n0\n0\n0\n")
    Path("c.csv").write_text("1 5 2 5")
    words = ["a=a.csv", "b=b.txt", "--expect", "c=c.csv"]
    screen = cpu.screen(ADD, *words)
    assert "a = a.csv, float32[4], 2 rows of 2 columns" in screen
    assert "b = b.txt, float32[4], 4 rows of 1 column" in screen
    assert "the expected values of c were read as 1 row of 4 columns" in screen
    arguments = cpu.run(ADD, *words)["arguments"]
    shapes = [(each.get("rows"), each.get("columns")) for each in arguments[:3]]
    assert shapes == [(2, 2), (4, 1), (None, None)]
