"""Random kernels of each kind that a rewrite is for, in the styles that people write."""

from textwrap import indent

from rewriting import Kernel

POSITION = "blockIdx.{0} * blockDim.{0} + threadIdx.{0}"
INDEXERS = {
    "plain": ("", "{row} * {width} + {col}"),
    "macro": ("#define AT(r, c, w) ((r) * (w) + (c))\n", "AT({row}, {col}, {width})"),
    "helper": (
        "__device__ inline size_t at(size_t r, size_t c, size_t w) { return r * w + c; }\n",
        "at({row}, {col}, {width})",
    ),
}


class Style:
    def __init__(self, random):
        self.random = random
        self.index_type = random.choice(["int", "const int", "unsigned", "size_t", "const auto"])
        self.before, self.pattern = INDEXERS[random.choice(list(INDEXERS))]
        self.options = {"element": random.choice(["float", "int"]), "is_template": False}
        if self.options["element"] == "float" and random.random() < 0.3:
            self.options["is_template"] = True

    def at(self, row, col, width):
        return self.pattern.format(row=row, col=col, width=width)

    def loop(self, name, end, body, start=0):
        step = self.random.choice([f"{name}++", f"++{name}", f"{name} += 1"])
        test = self.random.choice([f"{name} < {end}", f"{name} <= {end} - 1", f"{end} > {name}"])
        return f"for (int {name} = {start}; {test}; {step}) {{\n{indent(body, '    ')}\n}}"

    def threads(self, body, **bounds):
        """Each keyword is the variable of an axis, with its bound."""
        axes = list(zip("xyz", bounds.items(), strict=False))
        form = self.random.choice(["guard", "return", "stride", "late"])
        if form == "stride":
            for axis, (name, end) in axes:
                step = f"{name} += blockDim.{axis} * gridDim.{axis}"
                head = f"for (int {name} = {POSITION.format(axis)}; {name} < {end}; {step})"
                body = f"{head} {{\n{indent(body, '    ')}\n}}"
            return indent(body, "    ")
        lines = [f"{self.index_type} {name} = {POSITION.format(axis)};" for axis, (name, _) in axes]
        if form == "late":
            lines = [f"int {', '.join(bounds)};"]
            lines += [f"{name} = {POSITION.format(axis)};" for axis, (name, _) in axes]
        if form == "return":
            test = " || ".join(f"{name} >= {end}" for name, end in bounds.items())
            lines += [f"if ({test}) return; // beyond the edge", body]
        else:
            test = " && ".join(f"{name} < {end}" for name, end in bounds.items())
            lines += [f"if ({test}) {{", indent(body, "    "), "}"]
        return indent("\n".join(lines), "    ")

    def kernel(self, body, **facts):
        before = self.before + facts.pop("before", "")
        return Kernel(body, before=before, **(self.options | facts))


def elementwise(random):
    style = Style(random)
    style.options["element"] = random.choice(["float", "short", "unsigned char", "double"])
    style.options["is_template"] = False
    body = random.choice(
        [
            "out[i] = a[i] - b[i];",
            "out[i] += a[i] * (i % 3);",
            "if (a[i] > 0)\n    out[i] = a[i];\nelse\n    out[i] = b[i];",
            "if (a[i] > 1)\n    out[i] = b[i];",
            "T value = a[i];\nout[i] = value;\nplaces[i] = value > b[0];",
            "const T *from = a + i;\nout[i] = *from + (i > 0 ? a[i - 1] : 0);",
        ]
    )
    if random.random() < 0.3:
        body = f"const int i = {style.at('y', 'x', 'cols')};\n{body}"
        shape = {"extents": ("cols", "rows"), "block": (16, 4), "other_block": (5, 3)}
        return style.kernel(
            style.threads(body, x="cols", y="rows"), lengths=("rows * cols",) * 4, **shape
        )
    body = "    const int total = rows * cols;\n" + style.threads(body, i="total")
    return style.kernel(
        body, extents=("rows * cols",), lengths=("rows * cols",) * 4, other_block=(24,)
    )


def crossed_axes(random):
    style = Style(random)
    here, above = style.at("y", "x", "cols"), style.at("(y - 1)", "x", "cols")
    body = random.choice(
        [
            f"out[{here}] += a[{here}] * b[x];",
            f"if (y > 0 && x > 0)\n    out[{here}] = a[{above}] - a[{here} - 1];",
        ]
    )
    shape = {"extents": ("rows", "cols"), "block": (16, 4), "other_block": (5, 3)}
    if random.random() < 0.3:
        body = "out[(y * depth + w) * cols + x] = a[(y * depth + w) * cols + x] + b[w];"
        shape = {"extents": ("rows", "depth", "cols"), "block": (8, 2, 4)}
        lengths = ("rows * cols * depth", "depth", "rows * cols * depth", "1")
        return style.kernel(
            style.threads(body, y="rows", w="depth", x="cols"), lengths=lengths, **shape
        )
    return style.kernel(style.threads(body, y="rows", x="cols"), **shape)


def transposing(random):
    style = Style(random)
    along, across = style.at("y", "x", "cols"), style.at("x", "y", "rows")
    body = random.choice(
        [
            f"out[{across}] = a[{along}];",
            f"out[{along}] += 2 * a[{across}] - b[{along}];",
            f"const int from = {along};\nT value = a[from] + b[from];\nout[{across}] = value + x;",
        ]
    )
    shape = {"extents": ("cols", "rows"), "block": random.choice([(16, 4), (32, 4)])}
    return style.kernel(style.threads(body, x="cols", y="rows"), other_block=(5, 3), **shape)


def row_walking(random):
    style = Style(random)
    lines = ["T total = b[r];"]
    element = f"a[{style.at('r', 'c', 'cols')}]"
    if random.random() < 0.4:
        lines.append("const T *row = a + (size_t)r * cols;")
        element = "row[c]"
    folds = [
        f"total += {element} * b[c];",
        f"total = total - {element} + 1;",
        f"total = max(total, {element});",
        f"if ({element} > 3) total = 1;",
        f"if ({element} < total) total = {element};",
        f"total = total > {element} ? total : {element};",
        f"if ({element} <= 0) continue;\ntotal += {element};",
    ]
    for fold in random.sample(folds, 2):
        lines.append(style.loop("c", "cols", fold, start=random.choice([0, 1])))
    if random.random() < 0.5:
        comparison = random.choice([">", ">=", "<"])
        choose = (
            f"T value = {element};\nif (value {comparison} best) {{ best = value; place = c; }}"
        )
        lines += [
            "T best = 0;",
            "int place = -1;",
            style.loop("c", "cols", choose),
            "places[r] = place;",
        ]
    stored = f"out[{style.at('r', 'c', 'cols')}]"
    lines.append(style.loop("c", "cols", f"{stored} = {element} - total;"))
    if random.random() < 0.5:
        lines.append(style.loop("c", "cols", f"total += {stored};", start=1))
        lines.append("out[r * cols] += total;")
    return style.kernel(style.threads("\n".join(lines), r="rows"), other_block=(24,))


def reusing(random):
    style = Style(random)
    if random.random() < 0.3:
        skip = random.choice(["", "if (j == i) continue;\n"])
        loop = style.loop("j", "rows * depth", f"{skip}T apart = a[j] - own;\nsum += apart * b[j];")
        body = style.threads(f"const T own = a[i];\nT sum = 0;\n{loop}\nout[i] = sum;", i="rows")
        return style.kernel(body, lengths=("rows * depth", "rows * depth", "rows", "1"))
    left = f"a[{style.at('y', 'k', 'depth')}]"
    right = f"b[{random.choice([style.at('k', 'x', 'cols'), style.at('x', 'k', 'depth')])}]"
    stored = f"out[{style.at('y', 'x', 'cols')}]"
    body = random.choice(
        [
            f"T sum = 0;\n{style.loop('k', 'depth', f'sum += {left} * {right};')}\n"
            f"{stored} = sum - {stored};",
            f"{stored} = 1;\n{style.loop('k', 'depth', f'{stored} += {left} * {right};')}",
            f"T least = {stored};\n"
            + style.loop(
                "k",
                "depth",
                f"T path = {left} + {right} + (int)x;\nif (path < least) least = path;",
                1,
            )
            + f"\n{stored} = least;",
        ]
    )
    bounds = random.choice([{"x": "cols", "y": "rows"}, {"y": "rows", "x": "cols"}])
    lengths = ("rows * depth", "depth * cols", "rows * cols", "1")
    return style.kernel(
        style.threads(body, **bounds),
        extents=tuple(bounds.values()),
        block=(16, 4),
        lengths=lengths,
    )


def atomic(random):
    style = Style(random)
    calls = [
        "atomicAdd(out, a[i] * b[i]);",
        "if (a[i] > 2) atomicAdd(&out[1], 1);",
        "atomicAdd(&out[(int)(a[i] + 4) * 11], b[i]);",
    ]
    others = [
        "atomicMax(places, (int)a[i] - 9);",
        "atomicMin(places + i % 70, i);",
        "atomicSub(&places[2], a[i]);",
    ]
    body = f"{random.choice(calls)}\n{random.choice(others)}"
    lengths = ("rows * cols", "rows * cols", "89", "70")
    return style.kernel(
        style.threads(body, i="rows * cols"),
        extents=("rows * cols",),
        lengths=lengths,
        other_block=(24,),
    )


def tree(random):
    style = Style(random)
    fold = random.choice(
        [
            "s[{0}] += s[{1}];",
            "s[{0}] = max(s[{0}], s[{1}]);",
            "if (s[{1}] < s[{0}]) s[{0}] = s[{1}];",
        ]
    )
    loop = random.choice(
        [
            "for (int gap = 1; gap < blockDim.x; gap *= 2) {\n"
            f"    if (t % (2 * gap) == 0) {{ {fold.format('t', 't + gap')} }}\n"
            "    __syncthreads();\n}",
            "for (int gap = 1; gap < blockDim.x; gap <<= 1) {\n    int slot = 2 * gap * t;\n"
            f"    if (slot < blockDim.x) {{ {fold.format('slot', 'slot + gap')} }}\n"
            "    __syncthreads();\n}",
            "int gap = THREADS / 2;\nwhile (gap != 0) {\n"
            f"    if (t < gap) {{ {fold.format('t', 't + gap')} }}\n"
            "    __syncthreads();\n    gap /= 2;\n}",
        ]
    )
    use = random.choice(
        ["if (t == 0) out[blockIdx.x] = s[0];", "if (i < rows) out[i] = a[i] - s[0];"]
    )
    body = (
        f"__shared__ T s[THREADS];\nconst int t = threadIdx.x, i = {POSITION.format('x')};\n"
        f"s[t] = i < rows ? a[i] : 0;\n__syncthreads();\n{loop}\n{use}"
    )
    return style.kernel(indent(body, "    "), before="#define THREADS 64\n")
