"""Draws a cactus plot as SVG: how many files each checker decides within a given time."""

import math
from html import escape

WIDTH, HEIGHT = 820, 440
LEFT, RIGHT, TOP, BOTTOM = 70, 600, 20, 390
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def text(x: float, y: float, content: object, anchor: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(str(content))}</text>'


def draw(times: dict[str, list[float]], files: int) -> str:
    """`times` has, for each checker, the seconds of the files that it decided."""
    everything = [seconds for series in times.values() for seconds in series] or [1.0]
    low = math.floor(math.log10(min(everything)))
    high = math.floor(math.log10(max(everything))) + 1

    def x(count: int) -> float:
        return LEFT + (RIGHT - LEFT) * count / files

    def y(seconds: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (math.log10(seconds) - low) / (high - low)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for seconds in (10.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{LEFT} {y(seconds):.0f}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y(seconds) + 4, f"{seconds:g} s", "end"))
    parts += [text(x(count), BOTTOM + 18, count, "middle") for count in sorted({files * i // 5 for i in range(6)})]
    parts.append(text((LEFT + RIGHT) / 2, BOTTOM + 40, "files decided, each within the time shown", "middle"))
    for index, (name, series) in enumerate(times.items()):
        stroke = f'fill="none" stroke="{COLOURS[index % len(COLOURS)]}" stroke-width="2"'
        points = " ".join(f"{x(count):.1f},{y(seconds):.1f}" for count, seconds in enumerate(sorted(series), 1))
        parts.append(f'<polyline points="{points}" {stroke}/>')
        parts.append(f'<path d="M{RIGHT + 15} {TOP + 10 + 22 * index}h20" {stroke}/>')
        parts.append(text(RIGHT + 42, TOP + 14 + 22 * index, f"{name} ({len(series)})", "start"))
    header = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif"'
    return "\n".join([f'{header} font-size="13">', *parts, "</svg>\n"])
