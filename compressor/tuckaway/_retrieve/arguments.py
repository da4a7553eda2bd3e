"""The arguments of a call to `retrieve`."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from .._model.errors import TuckawayError

Model = TypeVar("Model", bound=BaseModel)


class Arguments(BaseModel):
    """A model's arguments. Null stands for one that it left out."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    ref: str
    sql: str | None = None
    grep: str | None = None
    search: str | None = None
    context: int | None = None
    lines: str | None = None
    path: str | None = None
    offset: int | None = None


def validated(arguments: Mapping[str, Any]) -> Arguments:
    return checked("retrieve", Arguments, arguments)


def checked(tool: str, model: type[Model], arguments: Mapping[str, Any]) -> Model:
    """The arguments of any of our tools. The error names each field at fault, and those that exist."""
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}" for e in error.errors()
        )
        takes = ", ".join(model.model_fields)
        raise TuckawayError(f"Bad arguments ({problems}). {tool} takes {takes}.") from None
