"""Savings against what is kept, as an SVG that stands alone."""

from html import escape

from .._methods.methods import OURS
from .._run import by_method
from .._scoring.scores import Figures
from .tables import percent

_WIDTH, _HEIGHT = 760, 420
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 470, 50, 360
_COLOURS = ("#0b5fd0", "#8a8f98", "#56b4e9", "#009e73", "#e69f00", "#d55e00", "#cc79a7")


def plot(report: Figures) -> str:
    measure, _ = _kept(report)
    source = report["corpus"] + (" (synthetic)" if report["synthetic"] else "")
    title = f"{measure} against tokens saved: {source}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" '
        'role="img" font-family="system-ui, sans-serif" font-size="13" fill="#24292f">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="#fff"/>',
        _text(_LEFT, 26, title, 'font-size="15" font-weight="600"'),
        *_axes(measure),
        _text(_WIDTH - 80, _TOP + 8, "Saved", 'text-anchor="end" fill="#57606a"'),
        _text(_WIDTH - 20, _TOP + 8, "Kept", 'text-anchor="end" fill="#57606a"'),
    ]
    # In reverse, so that no other dot hides Tuckaway's.
    for row, (name, figures) in reversed(list(enumerate(by_method(report).items()))):
        parts += _point(row, name, figures["savings"], _kept(figures)[1])
    return "\n".join([*parts, "</svg>\n"])


def _kept(figures: Figures) -> tuple[str, float | None]:
    measures = (
        ("Needles in view", figures["evidence"]["needle"]),
        ("Evidence in view", figures["evidence"]["all"]),
        ("Signal recall", figures["signal_recall"]),
    )
    return next(
        ((name, kept["share"]) for name, kept in measures if kept["of"]), ("Evidence (none to find)", None)
    )


def _axes(measure: str) -> list[str]:
    parts = []
    for step in range(0, 101, 20):
        x, y = _place(step / 100, step / 100)
        parts += [
            f'<path d="M{x} {_TOP}V{_BOTTOM}M{_LEFT} {y}H{_RIGHT}" stroke="#e3e6ea"/>',
            _text(x, _BOTTOM + 20, f"{step}%", 'text-anchor="middle"'),
            _text(_LEFT - 12, y + 4, f"{step}%", 'text-anchor="end"'),
        ]
    x, y = _place(0.5, 0.5)
    return [
        *parts,
        _text(x, _BOTTOM + 44, "Tokens saved", 'text-anchor="middle"'),
        _text(16, y, measure, f'text-anchor="middle" transform="rotate(-90 16 {y})"'),
    ]


def _point(row: int, name: str, saved: float, kept: float | None) -> list[str]:
    """A numbered dot and its line in the key. Labels by the dots would clash where methods score alike."""
    key_y, colour = _TOP + 32 + 26 * row, _COLOURS[row % len(_COLOURS)]
    weight = 'font-weight="700"' if name == OURS else ""
    parts = []
    for x, y in (_place(max(saved, 0), kept or 0), (_RIGHT + 34, key_y)):
        parts += [
            f'<circle cx="{x}" cy="{y}" r="8" fill="{colour}" stroke="#fff"/>',
            _text(
                x, y + 4, str(row + 1), 'text-anchor="middle" font-size="11" font-weight="700" fill="#fff"'
            ),
        ]
    return [
        *parts,
        _text(_RIGHT + 50, key_y + 4, name, weight),
        _text(_WIDTH - 80, key_y + 4, percent(saved), f'text-anchor="end" {weight}'),
        _text(_WIDTH - 20, key_y + 4, percent(kept), f'text-anchor="end" {weight}'),
    ]


def _place(saved: float, kept: float) -> tuple[int, int]:
    return round(_LEFT + saved * (_RIGHT - _LEFT)), round(_BOTTOM - kept * (_BOTTOM - _TOP))


def _text(x: int, y: int, content: str, attributes: str) -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(content)}</text>'
