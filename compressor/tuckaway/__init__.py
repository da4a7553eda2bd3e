"""Tuckaway shrinks tool results and keeps the originals one query away.

    from tuckaway import Compressor

    c = Compressor()
    view = c.compress(output, tool="kubectl get pods")
    c.retrieve(view.ref, grep="CrashLoop")

Names load on first use, so that a hook which passes a small result through imports almost nothing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._compressor import Compressor
    from ._config import Settings
    from ._model.errors import TuckawayError
    from ._result.expand import expand
    from ._result.formats import register_format
    from ._result.view import Event, View

__all__ = ["Compressor", "Event", "Settings", "TuckawayError", "View", "expand", "register_format"]

_HOMES = {
    "Compressor": "_compressor",
    "Event": "_result.view",
    "Settings": "_config",
    "TuckawayError": "_model.errors",
    "View": "_result.view",
    "expand": "_result.expand",
    "register_format": "_result.formats",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tuckaway' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return list(__all__)
