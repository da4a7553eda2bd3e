"""The connection to Redis: quick to fail, quick to come back, and silent about its password."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from ._errors import StoreError

_CONNECT_SECONDS = 1.0
_REPLY_SECONDS = 5.0
_REST_SECONDS = 2.0

# Stricter than the client, which reads part of a password as the host if it holds an unescaped / ? or #.
_URL = re.compile(
    r"(?P<scheme>rediss?://)([^/?#]*@)?(?P<server>([^/?#@:\[]+|\[[^]@]+\])(:\d{1,5})?(/\d*)?)(\?[^@#]*)?",
    re.IGNORECASE,
)
_URL_HELP = (
    "The store's URL is not understood. Write redis://[user:password@]host[:port][/db], or rediss:// for "
    "TLS, and percent-encode any punctuation in the password."
)


class Connection:
    def __init__(self, url: str) -> None:
        parts = _URL.fullmatch(url)
        self.location = parts["scheme"] + parts["server"] if parts else "(a malformed URL)"
        self._url = url
        self._client: Any = None
        self._resting_until = 0.0

    @contextmanager
    def client(self) -> Iterator[Any]:
        """The `redis.Redis` client, whose failures leave this block as `StoreError`."""
        try:
            import redis
        except ImportError:
            raise StoreError(
                'A Redis store needs the redis extra: in Tuckaway\'s folder, run pip install ".[redis]".'
            ) from None
        if self._client is None:
            self._client = self._connect()
        if monotonic() < self._resting_until:
            raise self._failure(
                "Timeout: it did not answer a moment ago", "Check that it is running and reachable"
            )
        try:
            yield self._client
        except redis.AuthenticationError as error:
            raise self._failure(error, "Check the user and password in its URL") from None
        except redis.ResponseError as error:
            raise self._failure(error, "It must be writable, allow scripts and have free memory") from None
        except (redis.RedisError, OSError) as error:
            # A refusal costs nothing, but a silent server would make every call wait out its timeout.
            if isinstance(error, redis.TimeoutError):
                self._resting_until = monotonic() + _REST_SECONDS
            raise self._failure(error, "Check that it is running and reachable") from None

    def close(self) -> None:
        if self._client is not None:
            self._client.close()

    def _connect(self) -> Any:
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        if not _URL.fullmatch(self._url):
            raise StoreError(_URL_HELP)
        try:
            # The pool replaces dead connections, also after a fork. A retry could count a tally twice.
            client = redis.Redis.from_url(
                self._url,
                protocol=2,
                socket_connect_timeout=_CONNECT_SECONDS,
                socket_timeout=_REPLY_SECONDS,
                retry=Retry(NoBackoff(), 0),
                max_connections=10_000,
            )
            # An unknown option in the URL is only noticed when a connection is built.
            client.connection_pool.make_connection()
        except (ValueError, TypeError, redis.RedisError):
            raise StoreError(f"{_URL_HELP} Options after ? must be those of the redis client.") from None
        return client

    def _failure(self, cause: object, remedy: str) -> StoreError:
        return StoreError(f"Cannot use the store at {self.location}: {str(cause).rstrip('.')}. {remedy}.")
