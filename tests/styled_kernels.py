"""One kernel for each style that needs a step of its own before a rewrite, or code of its own."""

from rewriting import Kernel

NUMBER = "blockIdx.x * blockDim.x + threadIdx.x"
ROW = f"int r = {NUMBER};\nif (r >= rows) return;\nconst T *row = a + r * cols;\n"
PLANE = f"int x = {NUMBER}, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
DOT = """__device__ T dot(const T *a, const T *row, int cols)
{
    T r = 0;
    for (int c = 0; c != cols; ++c)
        r += a[c] * row[c]; // a comment
    return r;
}"""
BATCH = {"lengths": ("rows * cols * depth",) * 3 + ("1",), "extents": ("cols", "rows", "depth")}
FLAT = {"extents": ("rows * cols",), "other_block": (24,)}

# Each is a rewrite, and a kernel that it must take.
STYLES = [
    (
        "share-rows",
        Kernel(
            f"int r = {NUMBER}, z = blockIdx.y;\nif (r >= rows || z >= depth) return;\n"
            "T &sum = out[z * (rows - 1) + r];\n"
            "for (int c = r + 1; c < rows; c++) sum += a[(z * rows + r) * rows + c];",
            block=(64, 1),
            extents=("rows", "depth"),
            lengths=("rows * rows * depth", "1", "(rows - 1) * depth", "1"),
        ),
    ),
    ("share-rows", Kernel(f"{ROW}out[r] = dot(row, b, cols);", before=DOT)),
    (
        "share-rows",
        Kernel(
            f"{ROW}int at = 0, c = 1; bool has_four = false; "
            "while (c < cols) { if (row[c] > row[at]) at = c; "
            "if (row[c] == 4) has_four = true; c++; } "
            "places[r] = at; out[r] = has_four;"
        ),
    ),
    (
        "transpose-tile",
        Kernel(
            f"size_t i = {NUMBER};\nint y = i / cols, x = i - y * cols;\n"
            "if (i >= (size_t)rows * cols) return;\nout[x * rows + y] = a[i];",
            **FLAT,
        ),
    ),
    (
        "swap-axes",
        Kernel(
            f"for (int i = {NUMBER}; i < rows * cols; i += gridDim.x * blockDim.x) {{\n"
            "    int y = i % rows, x = i / rows;\n    out[y * cols + x] += i;\n}",
            **FLAT,
        ),
    ),
    (
        "transpose-tile",
        Kernel(
            f"{PLANE}const int base = blockIdx.z * rows * cols;\n"
            "if (x < cols && y < rows) out[base + x * rows + y] = a[base + y * cols + x];",
            block=(16, 4, 1),
            **BATCH,
        ),
    ),
    (
        "reuse-tile",
        Kernel(
            f"{PLANE}int z = blockIdx.z * blockDim.z + threadIdx.z;\n"
            "if (x >= cols || y >= rows || z >= depth) return;\nT sum = 0;\n"
            "for (int k = 0; k < rows; k++)\n"
            "    sum += b[(z * rows + y) * rows + k] * a[(z * rows + k) * cols + x];\n"
            "out[(z * rows + y) * cols + x] = sum;",
            block=(8, 4, 2),
            extents=BATCH["extents"],
            lengths=("rows * cols * depth", "rows * rows * depth", "rows * cols * depth", "1"),
        ),
    ),
    (
        "gather-atomics",
        Kernel(
            f"{ROW}atomicMax((unsigned *)places, (int)*row);\n"
            "atomicAdd(&((Sum *)out)->value, *row);",
            before="struct Sum { T value; };",
        ),
    ),
    (
        "shuffle-tree",
        Kernel(
            f"__shared__ T s[SLOTS];\nint t = threadIdx.x, i = {NUMBER};\n"
            "s[t] = i < rows ? a[i] : -9;\n"
            "for (int gap = SLOTS / 2; gap; gap >>= 1) {\n    __syncthreads();\n"
            "    if (t < gap && s[t + gap] > s[t]) s[t] = s[t + gap];\n}\n"
            "if (!t) out[blockIdx.x] = s[t];",
            before="enum { SLOTS = 64 };",
        ),
    ),
]
