"""`@compressor.wrap`: a tool function that returns the view of its result."""

import asyncio
import functools
import inspect
from collections.abc import Callable
from typing import Any

from ._calls.call import Call
from ._sender import serialised


def wrap(tool: Callable[..., Any], compress: Callable[[str | bytes, Call], str]) -> Callable[..., Any]:
    name = getattr(tool, "__name__", type(tool).__name__)
    signature = inspect.signature(tool)

    def shrink(result: object, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
        # Only plain values describe the call. The rest are clients, contexts and `self`.
        given = dict(zip(signature.parameters, args, strict=False)) | kwargs
        plain = {key: value for key, value in given.items() if isinstance(value, str | int | float | list)}
        return compress(serialised(result), Call(name, plain))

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
