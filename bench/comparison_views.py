"""The results of comparison.py as a Markdown table, and as a chart of speed against lines."""

import math
from dataclasses import dataclass
from html import escape

WIDTH = 820
PANEL_HEIGHT = 270
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP, PLOT_BOTTOM = 80, 490, 44, 220
LABEL_LEFT = 530
LABEL_SPACING = 20
OUR_COLOUR, PEER_COLOUR = "#c2410c", "#1d4ed8"


@dataclass
class Entry:
    """One contestant on one workload. One that failed has no time."""

    contestant: str
    lines: int
    seconds: float | None = None
    spread: float = 0  # the interquartile range of the rounds, over their median
    failure: str = ""


# By the workload's title.
Results = dict[str, list[Entry]]


def duration(seconds: float) -> str:
    if seconds >= 9.995e-4:
        return f"{seconds * 1e3:,.{max(0, 2 - math.floor(math.log10(seconds * 1.0005e3)))}f} ms"
    return f"{seconds * 1e6:.3g} µs"


def table(results: Results) -> str:
    rows = [["Tool"] + [text for title in results for text in (title, "Lines")]]
    rows.append(["---"] * len(rows[0]))
    for entries in zip(*results.values(), strict=True):
        row = [entries[0].contestant]
        for entry in entries:
            row += ["failed" if entry.failure else duration(entry.seconds), str(entry.lines)]
        rows.append(row)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(words)}</text>'


def line(start: tuple[float, float], end: tuple[float, float], colour: str) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in (start, end))
    return f'<polyline points="{points}" stroke="{colour}" fill="none"/>'


class Axes:
    """Lines run to the right from 0. Time runs down, logarithmically, so that faster is higher."""

    def __init__(self, entries: list[Entry]) -> None:
        self.most_lines = 5 * (max(entry.lines for entry in entries) // 5 + 1)
        self.shortest = min(entry.seconds for entry in entries) / 1.25
        self.longest = max(max(entry.seconds for entry in entries) * 1.25, self.shortest * 3)

    def x(self, lines: int) -> float:
        return PLOT_LEFT + (PLOT_RIGHT - PLOT_LEFT) * lines / self.most_lines

    def y(self, seconds: float) -> float:
        share = math.log(seconds / self.shortest) / math.log(self.longest / self.shortest)
        return PLOT_TOP + (PLOT_BOTTOM - PLOT_TOP) * share

    def grid(self) -> list[str]:
        parts = []
        for lines in range(0, self.most_lines + 1, 5):
            x = self.x(lines)
            parts.append(line((x, PLOT_TOP), (x, PLOT_BOTTOM), "#eee"))
            parts.append(text(x, PLOT_BOTTOM + 16, str(lines), 'text-anchor="middle"'))
        span = self.longest / self.shortest
        digits = range(1, 10) if span < 4 else (1, 2, 5) if span < 100 else (1,)
        for seconds in (digit * 10.0**power for power in range(-7, 3) for digit in digits):
            if self.shortest <= seconds <= self.longest:
                y = self.y(seconds)
                parts.append(line((PLOT_LEFT, y), (PLOT_RIGHT, y), "#eee"))
                parts.append(text(PLOT_LEFT - 8, y + 4, duration(seconds), 'text-anchor="end"'))
        middle = (PLOT_LEFT + PLOT_RIGHT) / 2
        return [*parts, text(middle, PLOT_BOTTOM + 34, "lines of code", 'text-anchor="middle"')]


def panel(title: str, entries: list[Entry]) -> list[str]:
    parts = [text(16, 26, title, 'font-weight="bold" font-size="14"')]
    timed = sorted((entry for entry in entries if not entry.failure), key=lambda each: each.seconds)
    if not timed:
        return parts
    axes = Axes(timed)
    parts += axes.grid()
    for rank, entry in enumerate(timed):
        x, y = axes.x(entry.lines), axes.y(entry.seconds)
        label_y = PLOT_TOP + 8 + rank * LABEL_SPACING
        colour = OUR_COLOUR if entry.contestant.startswith("warpwatch") else PEER_COLOUR
        label = f"{entry.contestant}: {duration(entry.seconds)}, {entry.lines} lines"
        parts.append(line((x, y), (LABEL_LEFT - 6, label_y), f"{colour}40"))
        parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" fill="{colour}"/>')
        parts.append(text(LABEL_LEFT, label_y + 4, label, f'fill="{colour}"'))
    return parts


def chart(results: Results, device_name: str) -> str:
    height = PANEL_HEIGHT * len(results) + 30
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for index, (title, entries) in enumerate(results.items()):
        parts += [f'<g transform="translate(0 {index * PANEL_HEIGHT})">', *panel(title, entries)]
        parts.append("</g>")
    caption = f"The time of one call on {device_name}. Higher is faster, and left is shorter."
    return "\n".join([*parts, text(16, height - 14, caption), "</svg>\n"])
