"""Plots as SVG that stands alone: no script, no font to fetch, and every label escaped."""

import math
from collections.abc import Callable, Mapping, Sequence
from html import escape

COLOURS = ("#57606a", "#0b5fd0", "#009e73", "#e69f00", "#d55e00", "#cc79a7", "#56b4e9")

Format = Callable[[float], str]

_WIDTH, _HEIGHT = 820, 360
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 560, 48, 310
_ROW = 24
_TICKS = 6


def bars(title: str, rows: Sequence[tuple[str, float, str]], label: Format) -> str:
    """A bar for each name, value and colour."""
    start, longest = 240, 440
    largest = max(value for _, value, _ in rows)
    shapes = []
    for number, (name, value, colour) in enumerate(rows):
        y, length = _TOP + number * _ROW, longest * value / largest
        shapes += [
            _text(start - 10, y + 13, name, "end"),
            f'<rect x="{start}" y="{y}" width="{length:.1f}" height="17" fill="{colour}"/>',
            _text(start + length + 8, y + 13, label(value)),
        ]
    return _svg(title, _TOP + len(rows) * _ROW + 10, shapes)


def curves(
    title: str, series: Mapping[str, Sequence[float]], label: Format, steps: Sequence[str], axis: str
) -> str:
    """A line for each name, with a value at each of the steps. The key gives each line's last value."""
    highest = max(max(values) for values in series.values()) or 1
    gap = _round_up(highest / _TICKS)
    lines = math.ceil(highest / gap)

    def place(step: int, value: float) -> tuple[float, float]:
        x = _LEFT + (_RIGHT - _LEFT) * step / max(1, len(steps) - 1)
        return round(x, 1), round(_BOTTOM - (_BOTTOM - _TOP) * value / (lines * gap), 1)

    shapes = [_text((_LEFT + _RIGHT) / 2, _BOTTOM + 40, axis, "middle")]
    for line in range(lines + 1):
        _, y = place(0, line * gap)
        shapes.append(f'<path d="M{_LEFT} {y}H{_RIGHT}" stroke="#e3e6ea"/>')
        shapes.append(_text(_LEFT - 8, y + 4, label(line * gap), "end"))
    for step in range(0, len(steps), math.ceil(_round_up(len(steps) / _TICKS))):
        shapes.append(_text(place(step, 0)[0], _BOTTOM + 20, steps[step], "middle"))
    for number, (name, values) in enumerate(series.items()):
        stroke, y = f'stroke="{COLOURS[number % len(COLOURS)]}" stroke-width="2"', _TOP + 8 + number * _ROW
        if number and number % 2 == 0:  # so that a line shows through the next, where the two are equal
            stroke += ' stroke-dasharray="7 4"'
        points = " ".join("{},{}".format(*place(*point)) for point in enumerate(values))
        shapes += [
            f'<polyline points="{points}" fill="none" {stroke}/>',
            f'<path d="M{_RIGHT + 16} {y - 4}h18" {stroke}/>',
            _text(_RIGHT + 40, y, name),
            _text(_WIDTH - 8, y, label(values[-1]), "end"),
        ]
    return _svg(title, _HEIGHT, shapes)


def dots(title: str, points: Mapping[str, tuple[float, float]], axes: tuple[str, str]) -> str:
    """A numbered dot for each name, at two shares. Labels by the dots would clash where two score alike."""

    def place(across: float, up: float) -> tuple[float, float]:
        return _LEFT + max(across, 0) * (_RIGHT - _LEFT), _BOTTOM - up * (_BOTTOM - _TOP)

    shapes = [_text((_LEFT + _RIGHT) / 2, _BOTTOM + 40, axes[0], "middle")]
    for step in range(_TICKS):
        share = step / (_TICKS - 1)
        x, y = place(share, share)
        shapes += [
            f'<path d="M{x:.1f} {_TOP}V{_BOTTOM}M{_LEFT} {y:.1f}H{_RIGHT}" stroke="#e3e6ea"/>',
            _text(x, _BOTTOM + 20, f"{share:.0%}", "middle"),
            _text(_LEFT - 8, y + 4, f"{share:.0%}", "end"),
        ]
    shapes.append(_text(_WIDTH - 8, _TOP, ", ".join(axes), "end"))
    # In reverse, so that no other dot hides the first.
    for number, (name, point) in reversed(list(enumerate(points.items(), 1))):
        key_y, colour = _TOP + number * _ROW, COLOURS[number % len(COLOURS)]
        for x, y in (place(*point), (_RIGHT + 24, key_y)):
            shapes.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="9" fill="{colour}" fill-opacity="0.5"/>')
            shapes.append(_text(x, y + 4, str(number), "middle"))
        shapes.append(_text(_RIGHT + 40, key_y + 4, name))
        shapes.append(_text(_WIDTH - 8, key_y + 4, "{:.1%}, {:.1%}".format(*point), "end"))
    return _svg(title, _HEIGHT, shapes)


def _round_up(value: float) -> float:
    """The next of 1, 2, 5, 10, 20 and so on."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)


def _svg(title: str, height: int, shapes: Sequence[str]) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" '
            'role="img" font-family="system-ui, sans-serif" font-size="13" fill="#24292f">',
            f"<title>{escape(title)}</title>",
            f'<rect width="{_WIDTH}" height="{height}" fill="#fff"/>',
            f'<text x="4" y="24" font-size="15" font-weight="600">{escape(title)}</text>',
            *shapes,
            "</svg>\n",
        ]
    )


def _text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(content)}</text>'
