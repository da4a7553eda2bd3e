"""A base for frozen dataclasses that are checked as pydantic models are, without the cost of importing it.

pydantic takes longer to load than a result takes to compress, and the hook starts afresh for each one. So
values that already have the right type and range are taken as they are. pydantic sees all others, and either
converts them or says what is wrong.
"""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, Field, dataclass, fields
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, get_args, get_origin

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@dataclass(frozen=True, init=False)
class Checked:
    """A field's metadata may give its lower bound, as `ge` or `gt`. The methods are a pydantic model's."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}

    def __init__(self, /, **given: Any) -> None:
        try:
            values = {field.name: _as_it_is(field, given) for field in fields(self)}
            needs_pydantic = not given.keys() <= values.keys()
        except (TypeError, ValueError):
            needs_pydantic = True
        vars(self).update(vars(self.model_validate(given)) if needs_pydantic else values)
        self.__post_init__()

    def __post_init__(self) -> None:
        """Further checks, which raise `ValueError`."""

    @classmethod
    def model_validate(cls, values: object) -> Self:
        checked: Self = _adapter(cls).validate_python(values)
        return checked

    @classmethod
    def model_validate_json(cls, text: str | bytes) -> Self:
        checked: Self = _adapter(cls).validate_json(text)
        return checked

    def model_dump(self, **options: Any) -> dict[str, Any]:
        return dict(_adapter(self.__class__).dump_python(self, **options))

    def model_dump_json(self, **options: Any) -> str:
        return _adapter(self.__class__).dump_json(self, **options).decode()

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        return type(self)(**{**vars(self), **(update or {})})


def _as_it_is(field: "Field[Any]", given: Mapping[str, Any]) -> object:
    """The field's value, if it plainly fits."""
    if field.name not in given and field.default is not MISSING:
        return field.default
    value: Any = given.get(field.name)
    origin, choices = get_origin(field.type), get_args(field.type)
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(item if isinstance(item, choices[0]) else choices[0](**item) for item in value)
    if field.type is float and type(value) is int:
        value = float(value)
    right_type = value in choices if origin is Literal else type(value) in (field.type, *choices)
    if not right_type or (value is not None and not _in_range(value, field.metadata)):
        raise ValueError(field.name)
    return value


def _in_range(value: Any, bounds: Mapping[str, Any]) -> bool:
    return ("ge" not in bounds or value >= bounds["ge"]) and ("gt" not in bounds or value > bounds["gt"])


def _new_adapter(cls: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(cls)


_adapter: "Callable[[type], TypeAdapter[Any]]" = cache(_new_adapter)
