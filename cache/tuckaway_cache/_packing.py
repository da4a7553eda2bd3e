"""Values as a shelf holds them: compressed, with a checksum."""

import sys
from collections.abc import Callable, Iterator, Mapping

from ._backend import ENTRY_OVERHEAD, Shelf
from ._errors import StoreError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}
_KEYS_A_READ = 500


def claim(
    shelf: Shelf, cap: int, entries: Mapping[str, bytes], is_intact: Callable[[str, bytes], bool]
) -> dict[str, bytes]:
    """Write each value unless an intact one is under its key first, and return whichever stands."""
    blobs = {key: pack(data) for key, data in entries.items()}
    if (largest := max(map(len, blobs.values()))) + ENTRY_OVERHEAD > cap:
        raise StoreError(
            f"This takes {largest:,} bytes compressed, too large for a cap of {cap:,}. "
            "Raise the store's size limit (store_megabytes)."
        )
    standing, damaged = dict(entries), {}
    for key, held in shelf.add(blobs).items():
        if held == blobs[key]:
            continue
        earlier = unpack(held)
        if earlier is not None and is_intact(key, earlier):
            standing[key] = earlier
        else:
            damaged[key] = blobs[key]
    if damaged:
        shelf.set(damaged)
    return standing


def pack(data: bytes) -> bytes:
    return zstd.compress(data, options=_ZSTD)


def unpack(blob: bytes | None) -> bytes | None:
    try:
        return zstd.decompress(blob) if blob else None
    except zstd.ZstdError:
        return None


def contents(shelf: Shelf) -> Iterator[tuple[str, bytes]]:
    """Every intact entry. Going through them does not count as using them."""
    keys = shelf.keys()
    for start in range(0, len(keys), _KEYS_A_READ):
        some = keys[start : start + _KEYS_A_READ]
        for key, blob in zip(some, shelf.peek(some), strict=True):
            if (value := unpack(blob)) is not None:
                yield key, value
