"""Draws speed-ups as SVG, in colours that read on light and dark pages."""

import math
from collections.abc import Mapping, Sequence
from html import escape

INK, WIN, LOSS = "#767f8a", "#2f81f7", "#e0701a"
WIDTH, LEFT, RIGHT, TOP, STEP = 760, 250, 640, 46, 22
TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)


def ratio(value: float) -> str:
    return f"{value:.2f}" if value < 9.995 else f"{value:,.0f}"


def span(texts: Sequence[str]) -> str:
    """Join the first and the last, unless they read the same."""
    return " to ".join(dict.fromkeys((texts[0], texts[-1])))


def speedups(title: str, rows: Mapping[str, Sequence[float]]) -> str:
    """Draw a row for each name, with a dot for each of its speed-ups on a logarithmic axis."""
    values = [value for row in rows.values() for value in row]
    low, high = min(0.5, *values) / 1.1, max(2, *values) * 1.1
    bottom = TOP + STEP * len(rows)

    def x(value: float) -> str:
        return f"{LEFT + (RIGHT - LEFT) * math.log(value / low) / math.log(high / low):.1f}"

    def text(at: object, y: int, words: str, anchor: str, style: str = "") -> str:
        return f'<text x="{at}" y="{y}" text-anchor="{anchor}"{style}>{escape(words)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 24}" role="img"'
        f' viewBox="0 0 {WIDTH} {bottom + 24}" font-family="sans-serif" font-size="13" fill="{INK}">',
        f"<title>{escape(title)}</title>",
        text(WIDTH // 2, 16, title, "middle", ' font-weight="bold"'),
        text(float(x(1)) - 8, TOP - 6, "slower", "end", f' fill="{LOSS}"'),
        text(float(x(1)) + 8, TOP - 6, "faster", "start", f' fill="{WIN}"'),
    ]
    ticks = [tick for tick in TICKS if low <= tick <= high]
    for tick in ticks if len(ticks) < 10 else [tick for tick in ticks if str(tick).startswith("1")]:
        top, opacity = (TOP - 18, 1) if tick == 1 else (TOP, 0.25)
        parts.append(f'<path d="M{x(tick)} {top}V{bottom}" stroke="{INK}" stroke-opacity="{opacity}"/>')
        parts.append(text(x(tick), bottom + 17, f"{tick:,}×", "middle"))
    for n, (name, unsorted) in enumerate(rows.items()):
        row, y = sorted(unsorted), TOP + STEP * n + STEP // 2
        parts.append(text(LEFT - 10, y + 4, name, "end"))
        parts.append(f'<path d="M{x(row[0])} {y}H{x(row[-1])}" stroke="{INK}" stroke-opacity=".4" stroke-width="2"/>')
        parts += [f'<circle cx="{x(v)}" cy="{y}" r="4" fill="{LOSS if round(v, 2) < 1 else WIN}"/>' for v in row]
        parts.append(text(RIGHT + 12, y + 4, span([ratio(v) for v in row]), "start"))
    return "\n".join([*parts, "</svg>\n"])
