"""The store in Redis or Valkey.

A shelf is three keys: a hash of values, a sorted set that orders them by last use, and a hash of running
totals. Scripts change the three together, so that replicas need no locks.
"""

import time
from collections.abc import Collection, Mapping, Sequence, Set
from itertools import compress
from typing import Any

from ._backend import ENTRY_OVERHEAD
from ._connection import Connection

_MICROSECONDS = 1_000_000
_END_OF_TIME = 1e12

_PRELUDE = f"""
local values, used, totals = unpack(KEYS)
-- The caller's time, in microseconds. It never runs back, even if the replicas' clocks differ.
local now = math.max(table.remove(ARGV), redis.call('HGET', totals, 'clock') or 0)
local function touch(key)
  now = now + 1
  -- A server that is out of memory refuses these, and must still answer reads.
  redis.pcall('HSET', totals, 'clock', now)
  redis.pcall('ZADD', used, now, key)
end
local function charge(size, sign)
  return redis.call('HINCRBY', totals, 'bytes', sign * (size + {ENTRY_OVERHEAD}))
end
local function remove(key)
  local size = redis.call('HSTRLEN', values, key)
  local removed = redis.call('HDEL', values, key)
  redis.call('ZREM', used, key)
  if removed == 1 then charge(size, -1) end
  return removed
end
local function write(key, value)
  -- Redis checks its memory limit only at a script's first write, so that must be one that it can refuse.
  redis.call('HSETNX', totals, 'bytes', 0)
  remove(key)
  -- The server's own eviction may have taken the values and left their total.
  if redis.call('EXISTS', values) == 0 then redis.call('HDEL', totals, 'bytes') end
  redis.call('HSET', values, key, value)
  charge(#value, 1)
  touch(key)
end
-- The entries of this batch were used last, so they are the last that eviction would reach.
local function evict(cap, spared)
  while tonumber(redis.call('HGET', totals, 'bytes') or 0) > tonumber(cap)
      and redis.call('ZCARD', used) > spared do
    remove(redis.call('ZRANGE', used, 0, 0)[1])
  end
end
"""
_GET = """
local found = {}
for i, key in ipairs(ARGV) do
  found[i] = redis.call('HGET', values, key)
  if found[i] then touch(key) end
end
return found
"""
_HELD = """
local found = {}
for i, key in ipairs(ARGV) do
  found[i] = redis.call('HEXISTS', values, key)
  if found[i] == 1 then touch(key) end
end
return found
"""
# These two take the cap, then a key and a value for each entry.
_ADD = """
local taken = {}
for i = 1, #ARGV / 2 do
  taken[i] = redis.call('HGET', values, ARGV[2 * i])
  if not taken[i] then write(ARGV[2 * i], ARGV[2 * i + 1]) end
end
for i = 1, #taken do
  if taken[i] then touch(ARGV[2 * i]) end
end
evict(ARGV[1], #taken)
return taken
"""
_SET = """
for i = 2, #ARGV, 2 do write(ARGV[i], ARGV[i + 1]) end
evict(ARGV[1], (#ARGV - 1) / 2)
"""
# This takes a time, then keys. It spares those that have been used since.
_DELETE = """
local count = 0
for i = 2, #ARGV do
  if tonumber(redis.call('ZSCORE', used, ARGV[i]) or 0) < tonumber(ARGV[1]) then
    count = count + remove(ARGV[i])
  end
end
return count
"""
_CLEAR = """
local count = redis.call('HLEN', values)
redis.call('UNLINK', unpack(KEYS))
return count
"""


class RedisBackend:
    def __init__(self, url: str, space: str) -> None:
        self._connection = Connection(url)
        self._prefix = f"tuckaway:{space}"
        self.location = self._connection.location

    def shelf(self, name: str, cap: int) -> "RedisShelf":
        return RedisShelf(self._connection, f"{self._prefix}:{name}", cap)

    def counters(self, name: str) -> "RedisCounters":
        return RedisCounters(self._connection, f"{self._prefix}:{name}")

    def close(self) -> None:
        self._connection.close()


class RedisShelf:
    def __init__(self, connection: Connection, name: str, cap: int) -> None:
        self._connection = connection
        self._keys = (name, f"{name}:used", f"{name}:totals")
        self._cap = cap

    def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return list(self._run(_GET, *keys))

    def peek(self, keys: Sequence[str]) -> list[bytes | None]:
        with self._connection.client() as client:
            return list(client.hmget(self._keys[0], keys)) if keys else []

    def held(self, keys: Sequence[str]) -> Set[str]:
        return set(compress(keys, self._run(_HELD, *keys)))

    def add(self, entries: Mapping[str, bytes]) -> dict[str, bytes]:
        found = self._run(_ADD, self._cap, *_flatten(entries))
        return {key: value for key, value in zip(entries, found, strict=True) if value is not None}

    def set(self, entries: Mapping[str, bytes]) -> None:
        self._run(_SET, self._cap, *_flatten(entries))

    def unused(self, since: float) -> list[str]:
        with self._connection.client() as client:
            return [key.decode() for key in client.zrangebyscore(self._keys[1], 0, since * _MICROSECONDS)]

    def delete(self, keys: Collection[str], unused_since: float | None = None) -> int:
        return int(self._run(_DELETE, int((unused_since or _END_OF_TIME) * _MICROSECONDS), *keys))

    def scrub(self) -> None:
        """A server's snapshots and append-only file are its operator's to rewrite."""

    def keys(self) -> list[str]:
        with self._connection.client() as client:
            return [key.decode() for key in client.hkeys(self._keys[0])]

    def clear(self) -> int:
        return int(self._run(_CLEAR))

    def _run(self, script: str, *arguments: str | bytes | int) -> Any:
        now = int(time.time() * _MICROSECONDS)
        with self._connection.client() as client:
            return client.register_script(_PRELUDE + script)(self._keys, (*arguments, now))


class RedisCounters:
    def __init__(self, connection: Connection, key: str) -> None:
        self._connection = connection
        self._key = key

    def add(self, amounts: Mapping[str, int]) -> None:
        with self._connection.client() as client, client.pipeline() as transaction:
            for name, amount in amounts.items():
                transaction.hincrby(self._key, name, amount)
            transaction.execute()

    def read(self) -> dict[str, int]:
        with self._connection.client() as client:
            return {name.decode(): int(value) for name, value in client.hgetall(self._key).items()}

    def take(self, name: str) -> int:
        with self._connection.client() as client:
            value, _ = client.pipeline().hget(self._key, name).hdel(self._key, name).execute()
            return int(value or 0)

    def clear(self) -> None:
        with self._connection.client() as client:
            client.unlink(self._key)


def _flatten(entries: Mapping[str, bytes]) -> list[str | bytes]:
    return [part for key, value in entries.items() for part in (key, value)]
