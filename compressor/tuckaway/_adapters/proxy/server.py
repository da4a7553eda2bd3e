"""Listening, and stopping."""

import logging
import socket
from collections.abc import Mapping

import uvicorn
from starlette.types import ASGIApp

from ..._compressor import Compressor
from ..._runtime.switch import OFF, is_off
from .. import serving
from .gate import Gate
from .meter import Meter
from .relay import Relay
from .upstreams import Upstreams

logger = logging.getLogger("tuckaway")

_GRACE_SECONDS = 2
_GRACE_SECONDS_AS_A_SERVICE = 25
"""A replica that is being replaced finishes its replies, within the 30 seconds that Kubernetes allows."""


class Ports:
    """Listening sockets, each with the upstream that its requests go to, and the token that guards them."""

    def __init__(self, token: str = "") -> None:
        self.token = token
        self.listeners: list[socket.socket] = []
        self.upstreams = Upstreams()

    def open(self, upstream: str | None, host: str = serving.LOOPBACK, port: int = 0) -> str:
        """The URL of a new port. With no upstream, each of its requests goes to its own vendor."""
        listener = serving.listen(host, port, self.token)
        self.listeners.append(listener)
        self.upstreams.by_port[listener.getsockname()[1]] = upstream
        return serving.url_of(listener)


class Proxy(uvicorn.Server):
    """`run(ports.listeners)` serves until `should_exit` is set or, in the main thread, a signal comes."""

    def __init__(
        self, compressor: Compressor, ports: Ports, routes: Mapping[str, ASGIApp], retrieve: str | None = None
    ) -> None:
        self.meter = Meter(compressor)
        self._relay = Relay(compressor, ports.upstreams, self.meter, retrieve)
        if is_off():
            logger.warning("Tuckaway is off, since %s is set: new results pass whole.", OFF)
        grace = _GRACE_SECONDS_AS_A_SERVICE if ports.token else _GRACE_SECONDS
        super().__init__(serving.server_config(Gate(self._relay, routes, ports.token), grace))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        await self._relay.aclose()
        self.meter.close()
