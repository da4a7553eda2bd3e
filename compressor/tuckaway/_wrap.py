"""`@compressor.wrap`: a tool function that returns the view of its result."""

import asyncio
import functools
import inspect
import logging
from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from ._calls.call import Call

logger = logging.getLogger("tuckaway")


def wrap(tool: Callable[..., Any], compress: Callable[[str | bytes, Call], str]) -> Callable[..., Any]:
    name = getattr(tool, "__name__", type(tool).__name__)
    signature = inspect.signature(tool)

    def shrink(result: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
        # Only plain values describe the call. The rest are clients, contexts and `self`.
        given = dict(zip(signature.parameters, args, strict=False)) | kwargs
        plain = {key: value for key, value in given.items() if isinstance(value, str | int | float | list)}
        return compress(_serialise(result), Call(name, plain))

    def call(*args: Any, **kwargs: Any) -> str:
        return shrink(tool(*args, **kwargs), args, kwargs)

    async def call_async(*args: Any, **kwargs: Any) -> str:
        return await asyncio.to_thread(shrink, await tool(*args, **kwargs), args, kwargs)

    is_async = inspect.iscoroutinefunction(tool) or inspect.iscoroutinefunction(type(tool).__call__)
    wrapper = functools.wraps(tool)(call_async if is_async else call)
    # Frameworks build an output schema from the return type, which is now text.
    wrapper.__annotations__ = {**getattr(tool, "__annotations__", {}), "return": str}
    wrapper.__dict__["__signature__"] = signature.replace(return_annotation=str)
    return wrapper


def _serialise(result: object) -> str | bytes:
    if isinstance(result, str | bytes):
        return result
    try:
        return to_json(result, fallback=str).decode()
    except ValueError as error:
        logger.warning("A tool's result is not JSON, so its repr is used: %s", error)
        return repr(result)
