"""Draws the ratios of a run as an SVG file: a row for each operation, a dot for each case."""

import math
from collections import defaultdict
from html import escape
from pathlib import Path

LEFT, OCTAVE, ROW, TOP = 200, 90, 20, 44
TICKS = [0.5, 1, 2, 4, 8, 16]


def x_of(ratio: float) -> float:
    return LEFT + OCTAVE * math.log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0])


def text(x: float, y: float, words: object, anchor: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(str(words))}</text>'


def draw(points: list[tuple[str, float]], path: Path) -> None:
    rows = defaultdict(list)
    for label, ratio in points:
        rows[label].append(ratio)
    width, height = x_of(TICKS[-1]) + 24, TOP + ROW * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(x_of(math.sqrt(TICKS[0] * TICKS[-1])), 14, "fastest peer's time / hec's", "middle"),
    ]
    for tick in TICKS:
        colour = "black" if tick == 1 else "lightgray"
        parts.append(f'<path d="M{x_of(tick):.0f} {TOP - 10}V{height}" stroke="{colour}"/>')
        parts.append(text(x_of(tick), TOP - 14, tick, "middle"))
    for index, (label, ratios) in enumerate(rows.items()):
        y = TOP + ROW * index
        parts.append(text(LEFT - 12, y + 4, label, "end"))
        parts += [
            f'<circle cx="{x_of(each):.0f}" cy="{y}" r="4" fill="steelblue" opacity="0.6"/>'
            for each in ratios
        ]
    path.write_text("\n".join([*parts, "</svg>", ""]))
