"""Everything that can be read out of a store, by whoever holds its files or its server."""

import sqlite3
from contextlib import closing
from pathlib import Path

from tuckaway_cache._packing import unpack


def everything_in(location):
    """The bytes of the files, free pages and logs included, and each value unpacked."""
    files, values = [], []
    if "://" in str(location):
        import redis

        with redis.Redis.from_url(location) as client:
            hashes = [client.hgetall(key) for key in client.scan_iter(_type="hash")]
        values = [part for held in hashes for pair in held.items() for part in pair]
    else:
        files = [file.read_bytes() for file in Path(location).rglob("cache.db*")]
        for file in Path(location).rglob("cache.db"):
            with closing(sqlite3.connect(file)) as db:
                values += [
                    value for (value,) in db.execute("SELECT value FROM Cache") if type(value) is bytes
                ]
    return b"\n".join([*files, *values, *filter(None, map(unpack, values))]).decode(errors="replace")
