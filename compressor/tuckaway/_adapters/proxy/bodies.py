"""The encodings of a request's body, and the usage in a reply's."""

import gzip
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..._billing.usage import Usage

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class Codec(NamedTuple):
    decode: Callable[[bytes], bytes]
    encode: Callable[[bytes], bytes]


CODECS = {
    "identity": Codec(bytes, bytes),
    "gzip": Codec(gzip.decompress, lambda data: gzip.compress(data, compresslevel=1, mtime=0)),
    "deflate": Codec(zlib.decompress, lambda data: zlib.compress(data, level=1)),
    "zstd": Codec(zstd.decompress, zstd.compress),
}
"""By the value of Content-Encoding."""


def usage_in(reply: bytes, encoding: str) -> Usage | None:
    """What a reply says that it used, whether it is one JSON value or a stream of events."""
    usage: dict[str, Any] = {}
    # A reply that broke off gives what it had said by then.
    with suppress(KeyError, ValueError, EOFError, OSError, zlib.error, zstd.ZstdError):
        for event in _events(CODECS[encoding].decode(reply)):
            # Anthropic gives the input in the first event and the output in the last.
            usage |= {name: count for name, count in _usage_of(event).items() if count}
    return Usage.of(usage) if usage else None


def _events(reply: bytes) -> Iterator[object]:
    if reply.lstrip().startswith((b"{", b"[")):
        value = json.loads(reply)
        yield from value if isinstance(value, list) else [value]
        return
    for line in reply.splitlines():
        if line.startswith(b"data:") and b'"usage' in line:
            yield json.loads(line.removeprefix(b"data:"))


def _usage_of(event: object) -> dict[str, Any]:
    if not isinstance(event, dict):
        return {}
    usage = event.get("usage") or event.get("usageMetadata")
    if isinstance(usage, dict):
        return usage
    return _usage_of(event.get("message") or event.get("response") or event.get("interaction"))
