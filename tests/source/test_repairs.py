"""Code that was pasted or saved badly: what is repaired, and what gets advice."""

from pathlib import Path

import pytest

from support import warpwatch

LINES = [
    "#include <stdio.h>",
    "#define STEP \\",
    "    3",
    "/* Two lines",
    "   of comment. */",
    "",
    "__global__ void k(int *x)",
    "{",
    "    const int table[] = {",
    "11,",
    "12 };",
    "    x[threadIdx.x] = STEP * table[threadIdx.x];",
    "}",
]
PLAIN = "\n".join(LINES) + "\n"


def saved(contents):
    Path("pasted.cu").write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return Path("pasted.cu")


def numbered(pattern, start=1, end="\n"):
    return "".join(pattern.format(start + i) + line + end for i, line in enumerate(LINES))


def notes_of(bench, contents):
    result = bench.run(saved(contents), "x=0,0", "--block", 2, "--print", "x")
    assert result["printed"][0]["values"] == [33, 36]
    return [note for note in result["notes"] if note.startswith("pasted.cu")]


REPAIRED = {
    "aligned numbers": (numbered("{:3} "), "1: the numbers"),
    "numbers with dots": (numbered("{:02}. ", end="\r\n"), "1: the numbers"),
    "an excerpt": (numbered("{}:\t", start=95), "1: the numbers"),
    "numbers and no-break spaces": (numbered("\u00a0{}\u00a0"), "1: the numbers"),
    "a listing after plain code": ("int a;\n" + numbered("{} "), "2: the numbers"),
    "two listings": ("1 int a;\n2 int b;\n" + numbered("{} "), "1: the numbers"),
    "no-break spaces": (PLAIN.replace(" ", "\u00a0"), "1: no-break"),
    "Latin-1 spaces": (PLAIN.replace("    ", "\u00a0 ").encode("latin-1"), "2: no-break"),
    "wide spaces in GBK": (PLAIN.replace("    x", "\u3000x").encode("gbk"), "12: no-break"),
    "a second byte order mark": ("int a;\n\ufeff" + PLAIN, "2: no-break"),
    "fences": (f"```cuda\n{PLAIN}```\n", "1: Markdown"),
    "Shift JIS": (PLAIN.replace("12 };", "12 }; // 表").encode("shift_jis"), "11: a comment ends"),
}


@pytest.mark.parametrize("kind", REPAIRED)
def test_a_repair_gives_the_clean_result_and_a_note(bench, kind):
    contents, note = REPAIRED[kind]
    assert any(each.startswith(f"pasted.cu:{note}") for each in notes_of(bench, contents))


def test_a_definition_in_a_listing_can_be_set(bench):
    source = saved("1 #define STEP 3\n2 __global__ void k(int *x) { *x = STEP; }\n")
    assert bench.values(source, "x", "x=0", "--block", 1, "--set", "STEP=5") == [5]


def test_clean_code_is_left_alone(bench):
    assert notes_of(bench, PLAIN + "// à\u00a0la\nint more[] = {\n1\n,\n2\n};") == []


def test_a_no_break_space_in_a_string_stays(bench):
    source = '#define TEXT "\u00a0"\n__global__\u00a0void k(int *x) { *x = sizeof(TEXT "\u00a0"); }'
    assert bench.values(saved(source), "x", "x=0", "--block", 1) == [5]


def test_an_error_in_a_listing_quotes_the_original_line(bench):
    message = bench.error(saved(numbered("{} ").replace("STEP *", "absent *")), status=3)
    assert "pasted.cu:12:" in message
    assert "12 | 12     x[threadIdx.x] = absent" in message


ADVISED = {
    "add -D WIDTH=VALUE": ("", "*x = WIDTH;"),
    "write __shfl_down_sync(0xffffffff": ("", "*x = __shfl_down(*x, 1);"),
    "write __ballot_sync(0xffffffff": ("", "*x = __ballot(*x);"),
    "`twice` is a host function": ("int twice(int v) { return 2 * v; }", "*x = twice(1);"),
    "`total` is a host variable": ("int total;", "*x = total;"),
    "HTML's escapes": ("", "if (*x &lt; 3) *x = 1;"),
    "curly quotes or dashes": ("", "*x = 3 \u2013 1;"),
    "full-width punctuation": ("", "*x = 1\uff1b"),
}


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("advice", ADVISED)
def test_what_cannot_be_repaired_gets_advice(request, device, advice):
    if device == "cuda":
        request.getfixturevalue("nvrtc")
    before, body = ADVISED[advice]
    path = saved(f"{before}\n__global__ void k(int *x)\n{{\n    {body}\n}}\n")
    done = warpwatch("run", "--compile-only", path, "-k", "k", "--device", device, status=3)
    assert advice in done.stderr
