"""Settings, and where they are read from."""

import os
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .call import Call
from .errors import TuckawayError
from .limits import MIN_BUDGET

Encoding = Literal["o200k_base", "cl100k_base"]


class Rule(BaseModel):
    """How to treat the calls whose tool, whole text, program or command matches the glob `tool`."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    tool: str
    mode: Literal["auto", "summary", "lossless", "verbatim"] = "auto"
    budget: int | None = Field(default=None, ge=MIN_BUDGET)
    keep: str | None = None
    """A regular expression. A summary shows the lines that match it before any others."""


class Settings(BaseModel):
    """Everything that `tuckaway.toml` can hold.

    The store's address is absent on purpose: a file in a cloned repository must not be able to send
    originals elsewhere.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    budget: int = Field(default=4_000, ge=MIN_BUDGET)
    verbatim_ceiling: int = Field(default=25_000, ge=MIN_BUDGET)
    lossless: bool = False
    ageing: bool = False
    tokenizer: Encoding = "o200k_base"
    timeout: float = Field(default=60, gt=0)
    store_megabytes: int = Field(default=1_024, ge=1)
    namespace: str = "default"
    rules: tuple[Rule, ...] = ()

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """Read `path`, else the file that `TUCKAWAY_CONFIG` names, else `./tuckaway.toml` if it exists."""
        named = path or os.environ.get("TUCKAWAY_CONFIG")
        file = Path(named or "tuckaway.toml").expanduser()
        if not named and not file.is_file():
            return cls.model_construct()
        try:
            values = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise TuckawayError(f"Cannot read {file} as UTF-8 TOML: {error}") from None
        return cls._checked(values, f"in {file}")

    def _with(self, **overrides: object) -> Self:
        given = {name: value for name, value in overrides.items() if value is not None}
        return self._checked(self.model_dump() | given, "in the arguments") if given else self

    def _rule_for(self, call: Call) -> Rule:
        """The first rule that matches, or one that changes nothing."""
        for rule in self.rules:
            if any(fnmatchcase(name, rule.tool) for name in call.names):
                return rule
        return _NO_RULE

    @classmethod
    def _checked(cls, values: dict[str, Any], where: str) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = []
            for problem in error.errors():
                known = ", ".join((Rule if len(problem["loc"]) > 1 else cls).model_fields)
                unknown = problem["type"] == "extra_forbidden"
                reason = f"unknown key; use one of {known}" if unknown else problem["msg"]
                problems.append(f"{'.'.join(map(str, problem['loc']))}: {reason}")
            raise TuckawayError(f"Bad setting {where}. " + ". ".join(problems)) from None


_NO_RULE = Rule.model_construct(tool="*")
