"""The `--min-*` and `--max-*` options, which let CI guard the figures."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

import click

from .scores import Figures

F = TypeVar("F", bound=Callable[..., Any])


class Guarded(NamedTuple):
    meaning: str
    path: str
    """Where the figures have it."""
    is_share: bool = True


class Thresholds(dict[str, Guarded]):
    """What each option of a command guards, by the name of its parameter."""

    def options(self, command: F) -> F:
        for name, guarded in reversed(self.items()):
            kind, metavar = (_share, "SHARE") if guarded.is_share else (float, "N")
            meaning = f"Fail {_wrong_side(name)} this for {guarded.meaning}."
            command = click.option(_flag(name), type=kind, metavar=metavar, help=meaning)(command)
        return command

    def missed(self, figures: Figures, limits: Mapping[str, float | None]) -> Iterator[str]:
        """A threshold on a figure that was not measured is missed too: it guards nothing."""
        for name, guarded in self.items():
            if (limit := limits[name]) is None:
                continue
            value: Any = figures
            for key in guarded.path.split("."):
                value = value and value.get(key)
            style = ".2%" if guarded.is_share else ",.2f"
            if value is None:
                yield f"{_flag(name)}: this run did not measure {guarded.meaning}"
            elif value < limit if name.startswith("min") else value > limit:
                yield f"{_flag(name)}: {value:{style}} is {_wrong_side(name)} {limit:{style}}"


def _share(text: str) -> float:
    """0.9, 90 and 90% are the same share. A saving can be negative."""
    try:
        value = float(text.strip().removesuffix("%"))
    except ValueError:
        value = float("nan")
    if not abs(value) <= 100:
        raise ValueError(f"{text!r} is not a share. Write it like 0.9 or 90%.")
    return value / 100 if abs(value) > 1 or "%" in text else value


def _wrong_side(name: str) -> str:
    return "below" if name.startswith("min") else "above"


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
