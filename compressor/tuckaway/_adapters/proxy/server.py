"""Listening on loopback, and stopping."""

import logging
import socket

import uvicorn

from ..._compressor import Compressor
from ..._model.errors import TuckawayError
from ..._runtime.switch import OFF
from .meter import Meter
from .relay import Relay
from .upstreams import Upstreams

logger = logging.getLogger("tuckaway")

_GRACE_SECONDS = 2
"""How long replies under way may go on after a signal to stop."""
_IDLE_SECONDS = 600
"""Longer than clients keep a connection, so that none sends a request on one that we are closing."""


class Ports:
    """Listening sockets, each with the upstream that its requests go to."""

    def __init__(self) -> None:
        self.listeners: list[socket.socket] = []
        self.upstreams = Upstreams()

    def open(self, upstream: str | None, port: int = 0) -> str:
        """The URL of a new port. With no upstream, each of its requests goes to its own vendor."""
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise TuckawayError(
                f"Cannot listen on port {port}: {error.strerror}. Try another --port."
            ) from None
        # Connections inherit this. Without it, a reply's body waits 40 ms for its head to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        self.listeners.append(listener)
        self.upstreams.by_port[port] = upstream
        return f"http://127.0.0.1:{port}"


class Proxy(uvicorn.Server):
    """`run(ports.listeners)` serves until `should_exit` is set or, in the main thread, a signal comes."""

    def __init__(self, compressor: Compressor, ports: Ports, retrieve: str | None = None) -> None:
        self.meter = Meter(compressor)
        self._relay = Relay(compressor, ports.upstreams, self.meter, retrieve)
        if compressor.settings._off:
            logger.warning("Tuckaway is off, since %s is set: new results pass whole.", OFF)
        # uvicorn warns of each WebSocket that we decline and each reply that we cut short on purpose.
        # Its access log would hold the keys that Gemini takes in the query string.
        logging.getLogger("uvicorn.error").addFilter(lambda record: bool(record.exc_info))
        config = uvicorn.Config(
            self._relay,
            log_config=None,
            access_log=False,
            server_header=False,
            date_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        await self._relay.aclose()
        self.meter.close()
