"""Kernel files as people have them: from chats, notebooks and other editors, under any name."""

from pathlib import Path

import pytest

from support import INDEX, result_of, warpwatch

RECIPE = "// warpwatch: x=1,2,3 --expect y=2,4,7"
KERNEL = f"""__global__ void k(const float *x, float *y, int n)
{{
    {INDEX}
    if (i < n) y[i] = 2 * x[i];
}}
"""
PLAIN = f"{RECIPE}\n{KERNEL}"
CHAT = f"""# Doubling (it's simple

Build src/*.cu with "nvcc, as in:

```bash
# build it
nvcc -o k k.cu
```
1. The guard is

   ```cpp
   if (i < n)
   ```
using a thread for each element
~~~CUDA
{PLAIN}~~~
## Output
```
y[0] = 2 {{
```
```python
source = '''
{KERNEL.replace("2 *", "3 *")}'''
```
"""
FORMS = {
    "no-break spaces": PLAIN.replace(" ", "\u00a0"),
    "a block comment": f"/**\n * WarpWatch: x=1,2,3\n *   --expect y=2,4,7\n */\n{KERNEL}",
    "CR": f"#define TWO \\\n 2\n{PLAIN.replace('2 *', 'TWO *')}".replace("\n", "\r"),
    "an allow comment": PLAIN.replace("x[i];", "x[i]; // warpwatch: allow global-race, it's meant"),
    "a cell": f"%%writefile k.cu\n{PLAIN}",
    "cells": (
        "# In[1]:\n%load_ext nvcc4jupyter\n!rm -f old/*.o \\\n  (it\n# %% k\n"
        f"In [2]: %%cuda -c 'a\n{PLAIN}!nvcc k.cu /* && ./a.out\n"
    ),
    "a sentence with no fence": f"Here is the kernel:\n\n{PLAIN}It doubles.",
    "comments among cells": f"# set up\n!pip install x\n%%cu\n# define N 1\n{PLAIN}# it's done\n",
    "a quoted block": "".join(f"> {line}\n" for line in f"Try:\n```\n{PLAIN}```".splitlines()),
    "a fence on the last line of code": f"```\n{PLAIN.rstrip()}```\n# Notes\n",
    "a chat": CHAT,
    "a chat with CRLF": "\ufeff" + CHAT.replace("\n", "\r\n"),
    "a cell in a chat": f"Run this cell:\n```\n%%cu\n{PLAIN}```\n",
    "only the closing fence": f"{PLAIN}```\n\n# Notes\nIt's fast.\n",
    "only the opening fence": f"Sure! Here it is\n```c++\n{PLAIN}",
    "a block in Python": f'Use:\n```python\nm = SourceModule("""\n{PLAIN}""")\n```\n',
    "code outside the fences": (
        "I added:\n#define ONE 1\n__device__ float two()\n{\n\n    return 2 * ONE; // it's {\n}\n"
        f"to this.\n```cpp\n{KERNEL.replace('2 *', 'two() *')}```\n{RECIPE}\nThanks!"
    ),
}


def saved(contents, name="k.cu"):
    Path(name).write_bytes(contents.encode())
    return Path(name)


@pytest.mark.parametrize("form", FORMS)
def test_the_recipe_and_the_kernel_are_found(cpu, form):
    assert cpu.values(saved(FORMS[form]), "y", "--no-check") == [2, 4, 6]


def test_a_recipe_over_several_lines_keeps_its_check(cpu):
    result = cpu.run(saved(FORMS["a block comment"].replace(" ", "\u00a0")), status=1)
    assert "y[2] is 6, expected 7" in result["check"]["outputs"][0]["message"]


@pytest.mark.parametrize("form", ["CR", "a chat with CRLF"])
def test_lines_keep_their_numbers(cpu, form):
    lines = FORMS[form].splitlines()
    number = next(i + 1 for i, line in enumerate(lines) if "y[i] =" in line)
    words = cpu.words(saved(FORMS[form]), ["y=zeros@2", "-n", 3], "check")
    assert [each["line"] for each in result_of(*words, status=1)["findings"]] == [number]
    message = cpu.error(saved(FORMS[form].replace("y[i] =", "z[i] =")), status=3)
    assert f"{number} |     if (i < n) z[i] =" in message


def test_what_only_looks_like_markdown_or_a_cell_is_left_alone():
    source = f"""/** Use:
```
k<<<1, 3>>>(x, y, 3);
```
*/
const char *help = R"(
```
!run
)";
const int odd = 7
%2;
MACRO_WITH_NO_SEMICOLON(1)

{KERNEL.replace("if (i < n)", "bool inside =" + chr(10) + "!(i >= n);")}"""
    assert result_of("run", "--list", saved(source))["notes"] == []


def test_what_cannot_be_repaired_is_named(cpu):
    coloured = saved(PLAIN.replace("__global__", "\033[1;34m__global__\033[0m"))
    assert "k.cu:2: the line holds a terminal's colour codes" in cpu.error(coloured)
    assert "is a whole notebook" in cpu.error(saved('{"cells": []}', "k.ipynb"))


@pytest.mark.parametrize("name", ['5" disk %22.cu', 'a"b/k.cu'])
def test_a_quote_in_a_name_reaches_nvrtc_and_comes_back(nvrtc, monkeypatch, name):
    Path(name).parent.mkdir(exist_ok=True)
    monkeypatch.chdir(Path(name).parent)
    name = Path(name).name
    saved("__device__ float two(float x) { return 2 * std::max(x, 0.f); }", "two.h")
    source = '#include "two.h"\n' + KERNEL.replace("2 * x[i]", "two(x[i])")
    assert result_of("run", "--compile-only", saved(source, name))["builds"][0]["status"] == "ok"
    broken = saved(source.replace("two(x", "three(x"), name)
    message = warpwatch("run", "--compile-only", broken, "-k", "k", status=3).stderr
    assert f"\n{name}:5: " in message
    assert "5 |     if (i < n) y[i] = three(x[i]);" in message


@pytest.mark.parametrize("name", ['a"b.cu', "é.cu"])
def test_advice_names_a_file_with_an_odd_name(gpu, name):
    source = saved(KERNEL.replace("2 * x[i]", "2.1 * x[i]"), name)
    found = next(f for f in gpu.run(source)["findings"] if f["rule"] == "double-in-float")
    assert (found["file"], found["line"]) == (name, 4)


SPECIALISED = """
template <class T, int Step = 1> __global__ void stamp(T *, int);
template <> __global__ void stamp<int, 2>(int *whole, int n) { whole[0] = 7 + n; }
template <> __global__ void stamp(unsigned char *bytes, int n) { bytes[0] = 9; }
namespace only {
template <int N> __global__ void one(int *x);
template <> __global__ void __launch_bounds__(64) one<4>(int *x) { *x = 4; }
}
template <class T> __global__ void mixed(T *, int) {}
template <> __global__ void mixed(float *x, int n) { *x = 0.5f; }
"""


def test_explicit_specialisations_are_listed_and_built():
    result = result_of("run", "--compile-only", "--device", "cpu", saved(SPECIALISED))
    assert [(each["line"], each["choices"]) for each in result["kernels"]] == [
        (3, ["stamp<int, 2>"]),
        (4, ["stamp<unsigned char>"]),
        (7, ["only::one<4>"]),
        (9, ["mixed<float>"]),
    ]
    assert [each["status"] for each in result["builds"]] == ["ok"] * 4


@pytest.mark.parametrize(
    ("kernel", "array", "value"),
    [
        ("stamp<int,2>", "whole", 8),
        ("stamp<unsigned char>", "bytes", 9),
        ("one", "x", 4),
        ("mixed<float>", "x", 0.5),
    ],
)
def test_an_explicit_specialisation_runs(bench, kernel, array, value):
    assert bench.values(SPECIALISED, array, "-k", kernel, "-n", 1, "--block", 1, "--no-check") == [
        value
    ]


@pytest.mark.parametrize("kernel", ["stamp", "stamp<float>"])
def test_a_template_with_no_body_offers_its_specialisations(cpu, kernel):
    assert "'stamp<int, 2>', 'stamp<unsigned char>'" in cpu.error(SPECIALISED, "-k", kernel)


def test_a_variable_template_keeps_its_specialisations(cpu):
    source = """template <class T> constexpr int kind = 1;
        template <> constexpr int kind<char> = 2;
        template <class T> constexpr int kind<T *> = 3;
        __global__ void k(int *out) { *out = 100 * kind<int> + 10 * kind<char> + kind<int *>; }"""
    assert cpu.values(source, "out", "-n", 1, "--block", 1, "--no-check") == [123]
