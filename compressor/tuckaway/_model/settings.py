"""The settings as data. `_config.py` reads them from a file."""

from fnmatch import fnmatchcase
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from .._calls.call import Call
from .._runtime.switch import is_off_in
from .errors import TuckawayError
from .limits import MIN_BUDGET

Encoding = Literal["o200k_base", "cl100k_base"]


class Rule(BaseModel, frozen=True, extra="forbid"):
    """How to treat the calls whose tool, whole text, program or command matches the glob `tool`."""

    tool: str
    mode: Literal["auto", "summary", "lossless", "verbatim"] = "auto"
    budget: int | None = Field(default=None, ge=MIN_BUDGET)
    keep: str | None = None
    """An RE2 regular expression. A summary shows the lines that match it before any others."""

    @model_validator(mode="after")
    def _keep_compiles(self) -> Self:
        if self.keep:
            _check_pattern(self.keep)
        return self


class Settings(BaseModel, frozen=True, extra="forbid"):
    """The store's address is absent on purpose: a cloned repository must not send originals elsewhere."""

    budget: int = Field(default=4_000, ge=MIN_BUDGET)
    verbatim_ceiling: int = Field(default=25_000, ge=MIN_BUDGET)
    lossless: bool = False
    ageing: bool = False
    holdout: float = Field(default=0, ge=0, le=1)
    """The share of conversations that pass whole, as a control group."""
    tokenizer: Encoding = "o200k_base"
    timeout: float = Field(default=60, gt=0)
    store_megabytes: int = Field(default=1_024, ge=1)
    keep_days: float = Field(default=30, ge=0, allow_inf_nan=False)
    """How long the store keeps an entry after its last use. Zero means for ever."""
    namespace: str = "default"
    rules: tuple[Rule, ...] = ()

    def _with(self, **overrides: object) -> Self:
        """A copy with those of `overrides` that are not None."""
        given = {name: value for name, value in overrides.items() if value is not None}
        try:
            return self.model_validate(dict(self) | given) if given else self
        except ValidationError as error:
            problems = ". ".join(map(described, error.errors()))
            raise TuckawayError(f"Bad setting in the arguments. {problems}") from None

    def _rule_for(self, call: Call) -> Rule:
        """The first rule that matches, or one that changes nothing. A command can turn them all off."""
        if is_off_in(call.command):
            return _LEAVE_WHOLE
        for rule in self.rules:
            if any(fnmatchcase(name, rule.tool) for name in call.names):
                return rule
        return _NO_RULE


def described(mistake: ErrorDetails) -> str:
    """One of pydantic's errors, for someone who wrote the setting."""
    place, reason = mistake["loc"], mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] == "extra_forbidden":
        reason = f"unknown key; use one of {', '.join((Rule if len(place) > 1 else Settings).model_fields)}"
    return f"{'.'.join(map(str, place))}: {reason}"


def _check_pattern(pattern: str) -> None:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern.encode(), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise ValueError(f"keep is not an RE2 regular expression ({reason})") from None


_NO_RULE = Rule(tool="*")
_LEAVE_WHOLE = Rule(tool="*", mode="verbatim")
