"""What a rewrite must leave alone, since some size, data or caller would show it wrong."""

from dataclasses import replace

import pytest

from rewriting import Kernel, made, outcomes_of

ROW = "int r = blockIdx.x * blockDim.x + threadIdx.x;\nif (r >= rows) return;\n"
PLANE = (
    "int y = blockIdx.x * blockDim.x + threadIdx.x, x = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "if (y >= rows || x >= cols) return;\n"
)
EACH = "for (int c = 0; c < cols; c++)"
SLOTS = "__shared__ T s[64];\nint t = threadIdx.x;\ns[t] = a[t];\n__syncthreads();\n"
HALVING = "for (int gap = 32; gap > 0; gap /= 2) { if (t < gap) %s; __syncthreads(); }\n"
TREE = HALVING % "s[t] += s[t + gap]"
TILE = "__shared__ T s[32][32];\ns[threadIdx.y][threadIdx.x] = a[0];\n__syncthreads();\n"


def rows(loop_body, before="T s = 0;", after="out[r] = s;", **facts):
    return Kernel(
        f"{ROW}{before}\n{EACH} {{ T v = a[r * cols + c]; {loop_body} }}\n{after}", **facts
    )


def plane(body):
    return Kernel(PLANE + body, block=(16, 4))


def product(loop_body, bound="depth", before=""):
    return plane(
        f"T s = 0; {before}\nfor (int k = 0; k < {bound}; k++) {{ {loop_body} }}\n"
        "out[y * cols + x] = s;"
    )


FOLD = "__device__ void fold(T &s, T v) { s = 2 * s + v; }"
PAIRS = "struct Pair { float w; }; __device__ Pair pairs[4];"
FIRST = """__device__ T first(const T *p, int n)
{ for (int c = 0; c < n; c++) if (p[c]) return p[c]; return 0; }"""
ONE = "int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
WITH_INDEX = HALVING % "{ if (s[t + gap] > s[t]) { s[t] = s[t + gap]; w[t] = w[t + gap]; } }"
WAIT = "__device__ void wait() { __syncthreads(); }"
FLAT = "int i = blockIdx.x * blockDim.x + threadIdx.x, y = i / cols, x = i % cols;\n"
MULTIPLY = "s += a[y * depth + k] * b[k * cols + x];"

CASES = {
    "share-rows": [
        (
            rows("s += v;", before="int s = 0;", after="out[r] = s;", is_template=True),
            "cuts each step short",
        ),
        (
            replace(rows("s += pairs[c].w;", before="int s = 0;"), before=PAIRS),
            "cuts each step short",
        ),
        (
            rows(
                "double w = v / 3.0; if (w > s) { s = w; at = c; }", before="T s = 0; int at = 0;"
            ),
            "cuts each step short",
        ),
        (
            rows("long long w = c; if (w * r > s) s = w * r;", before="int s = 0;"),
            "cuts each step short",
        ),
        (
            rows("if (v >= s) { s = v; w = c; }", before="T s = 0; unsigned w = -1;"),
            "of equal values",
        ),
        (
            rows("if (v >= s) { s = v; w = c - 9; }", before="T s = 0; int w = 0;"),
            "of equal values",
        ),
        (rows("if (v > 0) s = 1; else s = 0;"), "`s` is carried"),
        (rows("if (v > 0) s = 1; out[r * cols + c] = s;", after=""), "`s` is carried"),
        (rows("if (b[c] >= b[s]) s = c;", before="int s = 0;"), "`s` is carried"),
        (rows("if (b[c] > b[s + 1]) s = c;", before="int s = 0;"), "`s` is carried"),
        (rows("if (b[c] * v > b[s] * v) s = c;", before="int s = 0;"), "`s` is carried"),
        (
            rows("s += v;", before="T s = 0; if (*places) return;", after="*places = s;"),
            "tell each other",
        ),
        (
            Kernel(
                f"{ROW}int s = 1;\nfor (int c = s; c < cols; c++) s += a[r * cols + c] > 0;\n"
                "places[r] = s;"
            ),
            "changes what it starts from",
        ),
        (
            Kernel(
                f"{ROW}int c = 0;\nwhile (c < cols) {{ out[r * cols + c] = 1; c++; }}\n"
                "places[r] = c;"
            ),
            "does not simply count",
        ),
        (Kernel(f"{ROW}out[r] = first(a + r * cols, cols);", before=FIRST), "no thread walks"),
        (rows("s = s * 0.5f + v;"), "`s` is carried"),
        (rows("s += v; out[r * cols + c] = s;", after=""), "`s` is carried"),
        (rows("if (s < 100) s += v;"), "`s` is carried"),
        (rows("s = v - s;"), "`s` is carried"),
        (rows("s += v; s = fmaxf(s, v);"), "`s` is carried"),
        (rows("if (v > 0) s = v;"), "`s` is carried"),
        (rows("s += v - last; last = v;", before="T s = 0, last = 0;"), "`last` is carried"),
        (rows("if (v > 0) w = v; s += w;", before="T s = 0, w;"), "is carried"),
        (replace(rows("fold(s, v);"), before=FOLD), "`s` is carried"),
        (rows("if (v > 1e30f) break; s += v;"), "`break` ends the loop early"),
        (rows("if (v > 1e30f) return; s += v;"), "returns from inside a loop"),
        (rows("s += v; if (v > 1e30f) c++;"), "does not simply count"),
        (rows("s += v;", before="int s = 0;"), "cuts each step short"),
        (rows("out[r * cols + c + 1] = out[r * cols + c] + v;", after=""), "may meet in `out`"),
        (rows("out[r * cols + c / 2] = v;", after=""), "may meet in `out`"),
        (rows("if (v > 0) places[r] = c;", after=""), "may meet in `places`"),
        (rows("places[atomicAdd(places, 1)] = c;", after=""), "may meet in `places`"),
        (rows("s += v;", after="int at = atomicAdd(places, 1); out[at] = s;"), "atomic is used"),
        (rows("if (v > s) { s = v; w = b[c]; }", before="T s = 0, w = 0;"), "of equal values"),
        (rows("if (v >= s) { s = v; w = c; }", before="T s = 0; int w = cols;"), "of equal values"),
        (rows("h[c % 4] += v;", before="T h[4] = {};", after="out[r] = h[0];"), "`h` is carried"),
        (rows("s += v;", after="out[blockIdx.x] = s;"), "`blockIdx` for more than numbering"),
        (rows("s += v;", after='printf("%f", s);'), "it uses printf"),
        (rows("s += v;", after="out[r] = __shfl_xor_sync(~0u, s, 1);"), "it uses __shfl_xor_sync"),
        (
            Kernel(
                f"{ROW}int c;\nfor (c = 0; c < cols; c++) out[r * cols + c] = 1;\nplaces[r] = c;"
            ),
            "`c` is used after its loop",
        ),
        (
            Kernel(
                f"int r = blockIdx.x * blockDim.x + threadIdx.x;\n{EACH} out[r * cols + c] = 1;"
            ),
            "only the launch says how far `r` goes",
        ),
    ],
    "several-elements": [
        (
            Kernel(
                "int i = depth + blockIdx.x * blockDim.x + threadIdx.x;\nif (i < rows) out[i] = 1;"
            ),
            "no variable numbers",
        ),
        (
            Kernel(f"{ONE}if (i < rows) out[i] = 1; else out[i] = 0;"),
            "only the launch says",
        ),
        (
            Kernel(f"{ONE}out[i] = 0;\nif (i < rows) out[i] = 1;"),
            "only the launch says",
        ),
        (
            Kernel(f"{ONE}if (i < rows * cols * depth * 99) out[i] = 1;"),
            "too few threads",
        ),
        (Kernel(f"{ROW}out[r] = threadIdx.x;"), "`threadIdx` for more than numbering"),
        (
            Kernel(
                f"{ROW}out[r] = lane();",
                before="__device__ int lane() { int t = threadIdx.x; return t % 32; }",
            ),
            "calls uses threadIdx",
        ),
        (Kernel(f"{ROW}T *to = r % 2 ? out : out + 1;\nto[r] = 1;"), "through another pointer"),
        (Kernel(f"{ROW}#ifdef OTHER\nout[r] = 1;\n#endif\nout[r] = 2;"), "preprocessor directive"),
        (
            Kernel(
                "T s = 0;\nfor (int i = blockIdx.x * blockDim.x + threadIdx.x; i < rows;"
                " i += blockDim.x * gridDim.x)\n"
                "    out[i] = s += a[i];"
            ),
            "`s` is carried",
        ),
    ],
    "transpose-tile": [
        (Kernel(f"{FLAT}if (i < rows) out[x * rows + y] = a[y * cols + x];"), "one dimension"),
        (
            Kernel(f"{FLAT}if (i <= rows * cols) out[x * rows + y] = a[y * cols + x];"),
            "one dimension",
        ),
        (
            plane("if (a[y * cols + x] > 0) out[x * rows + y] = b[y * cols + x];"),
            "only some threads read `b`",
        ),
        (plane("out[x * rows + y] = out[y * cols + x];"), "cannot be read ahead"),
    ],
    "reuse-tile": [
        (product(MULTIPLY, bound="y"), "different turns"),
        (product(f"{MULTIPLY} if (s > 1e30f) break;"), "`break` ends the loop early"),
        (product(f"if (k < places[0]) {MULTIPLY}"), "only some turns"),
        (product(MULTIPLY, before="places[y * cols + x] = 1;"), "stores to `places` before"),
        (product(MULTIPLY, before="if (x > y) return;"), "leave before the loop"),
    ],
    "gather-atomics": [
        (
            Kernel(f"{ROW}atomicAdd(out, a[r]);\nwait();", before=WAIT),
            "return early would now wait",
        ),
        (Kernel(f"{ROW}atomicMax((unsigned *)places + r % 4, r);"), "not a plain array"),
        (Kernel(f"{ROW}atomicAdd((int *)&out[r % 4], r);"), "not its plain elements"),
        (
            Kernel("extern __shared__ T s[];\ns[0] = 1;\natomicAdd(out + threadIdx.x % 4, s[0]);"),
            "the launch sizes `s`",
        ),
        (
            Kernel(f"{ROW}out[atomicAdd(places, 1)] = a[r];"),
            "result of its atomic on `places` is used",
        ),
        (Kernel(f"{ROW}if (atomicMax(places, r) < r) out[r] = 1;"), "is used"),
        (Kernel(f"{ROW}atomicAdd(out, a[r]);\nplaces[r] = out[0];"), "also used without an atomic"),
        (
            Kernel(f"{ROW}const T *sum = out;\natomicAdd(out, a[r]);\nplaces[r] = *sum;"),
            "also used without",
        ),
        (Kernel(f"{ROW}atomicAdd(places, 1);\natomicMax(&places[0], r);"), "different atomics"),
        (Kernel(f"{ROW}atomicExch(places, r);"), "atomicExch cannot be gathered"),
        (
            Kernel(f"{ROW}atomicAdd(out, a[r]);\n__threadfence();\nplaces[r] = 1;"),
            "other blocks may expect",
        ),
    ],
    "pad-shared": [
        (
            Kernel(f"{TILE}out[0] = (&s[0][0])[threadIdx.x * 32];", block=(16, 4)),
            "through a pointer",
        ),
        (
            Kernel(f"{TILE}const T *row = s[1];\nout[0] = row[33];", block=(16, 4)),
            "through a pointer",
        ),
        (Kernel(f"{TILE}out[0] = ((T *)s)[threadIdx.x];", block=(16, 4)), "through a pointer"),
        (
            Kernel("extern __shared__ T s[];\ns[threadIdx.x * 32] = 1;"),
            "the launch gives `s` its size",
        ),
    ],
    "shuffle-tree": [
        (Kernel(f"{SLOTS}{TREE.replace('= 32', '= rows / 2')}out[0] = s[0];"), "depends on more"),
        (Kernel(f"{SLOTS}{TREE}if (t < 4) s[t] = 0;\nout[t] = s[t];"), "filled again"),
        (
            Kernel(
                f"{SLOTS}{TREE}{EACH}"
                "{ out[c] = s[0]; __syncthreads(); s[t] = c; __syncthreads(); }"
            ),
            "filled again",
        ),
        (
            Kernel(
                "bool past; past = threadIdx.x >= rows;\nif (past) return;\n"
                f"{SLOTS}{TREE}out[0] = s[0];"
            ),
            "leave before the tree",
        ),
        (
            Kernel(f"__shared__ int w[64];\n{SLOTS}{WITH_INDEX}out[0] = w[0];"),
            "which of equal values",
        ),
        (Kernel(f"{SLOTS}{TREE}out[t] = s[t];"), "more than one total"),
        (Kernel(f"{SLOTS}{TREE}out[0] = s[1];"), "more than one total"),
        (
            Kernel(f"{SLOTS}out[t] = s[63 - t];\n__syncthreads();\n{TREE}places[0] = s[0];"),
            "more than one total",
        ),
        (Kernel(f"{SLOTS}const T *first = s;\n{TREE}out[0] = first[1];"), "through a pointer"),
        (
            Kernel(f"{SLOTS}{TREE.replace('gap > 0', 'gap > 1')}out[0] = s[0];"),
            "does not fold each",
        ),
        (Kernel(f"{SLOTS}{HALVING % 's[t] -= s[t + gap]'}out[0] = s[0];"), "does more than fold"),
        (
            Kernel(f"{SLOTS}{TREE.replace('t < gap', 't < gap && t + gap < rows')}out[0] = s[0];"),
            "depends on more",
        ),
        (
            Kernel(f"if (threadIdx.x >= rows) return;\n{SLOTS}{TREE}out[0] = s[0];"),
            "leave before the tree",
        ),
    ],
}


@pytest.mark.parametrize("rewrite", CASES)
def test_it_declines_and_says_why(rewrite):
    kernels, reasons = zip(*CASES[rewrite], strict=True)
    wrong = []
    for kernel, reason, outcomes in zip(kernels, reasons, outcomes_of(kernels), strict=True):
        first = next(each for each in outcomes if each["chain"] == rewrite)
        if made(outcomes, rewrite) or reason not in first["words"]:
            wrong.append(f"{kernel.body}\n=> {first['verdict']}: {first['words']}")
    assert not wrong, "\n\n".join(wrong)


def first_made(kernels, rewrite):
    return [made(outcomes, rewrite)[0] for outcomes in outcomes_of(kernels)]


def test_rows_with_pitches_of_their_own_may_be_in_place():
    kernels = [
        Kernel(f"{ROW}{EACH} out[r * depth + c] = a[r * cols + c + {ahead}];") for ahead in (0, 1)
    ]
    in_place, shifted = first_made(kernels, "share-rows")
    assert "__restrict__" not in in_place["source"]
    assert "__restrict__ out" in shifted["source"] and "must not overlap" in shifted["words"]


def test_an_order_that_floats_can_tell_is_called_rounding():
    extreme = HALVING % "{ if (s[t + gap] > s[t]) s[t] = s[t + gap]; }"
    assert first_made([Kernel(f"{SLOTS}{extreme}out[0] = s[0];")], "shuffle-tree")[0]["reorders"]
    assert first_made([rows("atomicAdd(out + r, v);", after="")], "share-rows")[0]["reorders"]


def test_a_pack_holds_only_what_is_surely_one_element_of_one_thread():
    shifted = "template <int by> __device__ int shifted(int i) { return i + by; }"
    members = "struct Low { enum { N = 0 }; }; struct High { enum { N = 1 }; };"
    plane = PLANE.replace("int y", "int x").replace(", x =", ", y =")
    kernels = [
        Kernel(f"{ROW}places[r] = a[shifted<0>(r)] - a[shifted<1>(r)];", before=shifted),
        Kernel(f"{ROW}places[r] = a[r + Low::N] - a[r + High::N];", before=members),
        Kernel(f"{plane}if (!out[x] && a[y * cols + x] > 0) out[x] = 1;", block=(16, 4)),
    ]
    by_template, by_member, common = (
        each["source"] for each in first_made(kernels, "several-elements")
    )
    assert by_template.count("a_pack.at") < 2
    assert "a_pack.at[k] - a_pack.at[k]" not in by_member
    assert "out_pack" not in common
