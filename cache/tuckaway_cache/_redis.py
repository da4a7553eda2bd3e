"""The store in Redis or Valkey.

A shelf is three keys: a hash of values, a sorted set that orders them by last use, and a hash of running
totals. Scripts change the three together, so that replicas need no locks and no common clock.
"""

from collections.abc import Mapping, Sequence, Set
from itertools import compress
from typing import Any

from ._backend import ENTRY_OVERHEAD
from ._connection import Connection

_PRELUDE = f"""
local values, used, totals = unpack(KEYS)
local function touch(key)
  -- A server that is out of memory refuses this, and must still answer reads.
  local now = redis.pcall('HINCRBY', totals, 'clock', 1)
  if type(now) == 'number' then redis.call('ZADD', used, now, key) end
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
_DELETE = "return remove(ARGV[1])"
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

    def counters(self) -> "RedisCounters":
        return RedisCounters(self._connection, f"{self._prefix}:counters")

    def close(self) -> None:
        self._connection.close()


class RedisShelf:
    def __init__(self, connection: Connection, name: str, cap: int) -> None:
        self._connection = connection
        self._keys = (name, f"{name}:used", f"{name}:totals")
        self._cap = cap

    def get(self, keys: Sequence[str]) -> list[bytes | None]:
        return list(self._run(_GET, *keys))

    def held(self, keys: Sequence[str]) -> Set[str]:
        return set(compress(keys, self._run(_HELD, *keys)))

    def add(self, entries: Mapping[str, bytes]) -> dict[str, bytes]:
        found = self._run(_ADD, self._cap, *_flatten(entries))
        return {key: value for key, value in zip(entries, found, strict=True) if value is not None}

    def set(self, entries: Mapping[str, bytes]) -> None:
        self._run(_SET, self._cap, *_flatten(entries))

    def delete(self, key: str) -> bool:
        return bool(self._run(_DELETE, key))

    def keys(self) -> list[str]:
        with self._connection.client() as client:
            return [key.decode() for key in client.hkeys(self._keys[0])]

    def clear(self) -> int:
        return int(self._run(_CLEAR))

    def _run(self, script: str, *arguments: str | bytes | int) -> Any:
        with self._connection.client() as client:
            return client.register_script(_PRELUDE + script)(self._keys, arguments)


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
