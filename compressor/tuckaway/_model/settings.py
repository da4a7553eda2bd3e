"""Settings, where they are read from, and the off switch."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from fnmatch import fnmatchcase
from typing import Any, Literal, Self

from .._calls.call import Call
from .._runtime.switch import OFF, is_off, means_yes
from .checked import Checked
from .errors import TuckawayError
from .limits import MIN_BUDGET

Encoding = Literal["o200k_base", "cl100k_base"]

FILE_NAME = "tuckaway.toml"

_OFF_IN_A_COMMAND = re.compile(rf"""\b{OFF} ?= ?["']?(\w+)""")


@dataclass(frozen=True, init=False)
class Rule(Checked):
    """How to treat the calls whose tool, whole text, program or command matches the glob `tool`."""

    tool: str
    mode: Literal["auto", "summary", "lossless", "verbatim"] = "auto"
    budget: int | None = field(default=None, metadata={"ge": MIN_BUDGET})
    keep: str | None = None
    """An RE2 regular expression. A summary shows the lines that match it before any others."""

    def __post_init__(self) -> None:
        if self.keep:
            _check_pattern(self.keep)


@dataclass(frozen=True, init=False)
class Settings(Checked):
    """Everything that `tuckaway.toml` can hold.

    The store's address is absent on purpose: a file in a cloned repository must not be able to send
    originals elsewhere.
    """

    budget: int = field(default=4_000, metadata={"ge": MIN_BUDGET})
    verbatim_ceiling: int = field(default=25_000, metadata={"ge": MIN_BUDGET})
    lossless: bool = False
    ageing: bool = False
    tokenizer: Encoding = "o200k_base"
    timeout: float = field(default=60, metadata={"gt": 0})
    store_megabytes: int = field(default=1_024, metadata={"ge": 1})
    namespace: str = "default"
    rules: tuple[Rule, ...] = ()

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """Read `path`, else the file that `TUCKAWAY_CONFIG` names, else the nearest `tuckaway.toml`.

        A mistake in `path` raises. A mistake in the others is logged as a warning, and the rest applies.
        """
        settings, problem = cls._read(path or find_file())
        if problem and path:
            raise TuckawayError(problem)
        if problem:
            logging.getLogger("tuckaway").warning("tuckaway: %s. Going on without it.", problem)
        return settings

    @classmethod
    def _read(cls, file: str | os.PathLike[str] | None) -> tuple[Self, str | None]:
        """The settings that are sound in a file, and what is wrong with the others."""
        if file is None:
            return cls(), None
        import tomllib

        try:
            with open(os.path.expanduser(file), encoding="utf-8-sig") as opened:
                values = tomllib.loads(opened.read())
        except (OSError, ValueError) as error:
            return cls(), f"Cannot read {file} as UTF-8 TOML: {error}"
        settings, problems = cls._sound_part(values)
        return settings, f"Bad setting in {file}. {problems}" if problems else None

    def _with(self, **overrides: object) -> Self:
        given = {name: value for name, value in overrides.items() if value is not None}
        settings, problems = self._sound_part(vars(self) | given) if given else (self, "")
        if problems:
            raise TuckawayError(f"Bad setting in the arguments. {problems}")
        return settings

    @property
    def _off(self) -> bool:
        return is_off()

    def _rule_for(self, call: Call) -> Rule:
        """The first rule that matches, or one that changes nothing. The off switch comes before them all."""
        if self._off or any(map(means_yes, _OFF_IN_A_COMMAND.findall(call.command))):
            return _LEAVE_WHOLE
        for rule in self.rules:
            if any(fnmatchcase(name, rule.tool) for name in call.names):
                return rule
        return _NO_RULE

    @classmethod
    def _sound_part(cls, values: dict[str, Any]) -> tuple[Self, str]:
        """Take mistakes out of `values`, one at a time, until the rest is accepted."""
        problems: list[str] = []
        while True:
            try:
                return cls(**values), ". ".join(reversed(problems))
            except ValueError as error:
                # Taking out the last one first keeps the numbers of the rules before it true.
                mistake = error.errors()[-1]  # type: ignore[attr-defined]  # pydantic's ValidationError
                problems.append(_described(mistake))
                place = mistake["loc"][:-1] if mistake["type"] == "missing" else mistake["loc"]
                _remove(values, *place)


def find_file() -> str | None:
    """The settings file that applies here, if there is one."""
    files = (os.path.join(folder, FILE_NAME) for folder in _folders_to_search())
    return os.environ.get("TUCKAWAY_CONFIG") or next(filter(os.path.isfile, files), None)


def _folders_to_search() -> Iterator[str]:
    try:
        folder, below = os.getcwd(), ""
    except OSError:  # the working folder was deleted
        folder = below = ""
    while folder != below:
        yield folder
        folder, below = os.path.dirname(folder), folder
    yield _user_folder()


def _user_folder() -> str:
    if sys.platform == "linux":  # one rule, which is not worth a twentieth of every hook's time in imports
        given = os.environ.get("XDG_CONFIG_HOME", "").strip()
        return os.path.join(given if os.path.isabs(given) else os.path.expanduser("~/.config"), "tuckaway")
    from platformdirs import user_config_dir

    return user_config_dir("tuckaway", appauthor=False)


def _described(mistake: Any) -> str:
    place, reason = mistake["loc"], mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] == "unexpected_keyword_argument":
        known = fields(Rule if len(place) > 1 else Settings)
        reason = f"unknown key; use one of {', '.join(key.name for key in known)}"
    return f"{'.'.join(map(str, place))}: {reason}"


def _remove(values: Any, key: str | int, *deeper: str | int) -> None:
    if deeper:
        _remove(values[key], *deeper)
    else:
        del values[key]


def _check_pattern(pattern: str) -> None:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern.encode(), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise TuckawayError(f"keep is not an RE2 regular expression ({reason})") from None


_NO_RULE = Rule(tool="*")
_LEAVE_WHOLE = Rule(tool="*", mode="verbatim")
