"""A process that uses the store, for tests to race, kill and starve.

write LOCATION WRITER COUNT [CAP]   store a writer's originals, printing each ref as it is handed out
check LOCATION WRITER COUNT         read them back, printing how many were exact
"""

import hashlib
import os
import random
import sys

from tuckaway_cache import Store, StoreError


def original(writer, number):
    """Incompressible and mostly small. Every tenth spans many pages, so that a kill can land inside it."""
    size = 100_000 if number % 10 == 9 else 1_000
    return random.Random(f"{writer}/{number}").randbytes(size)


def ref_of(data):
    return hashlib.sha256(data).hexdigest()[:16]


def write(location, writer, count, cap=1 << 32):
    store = Store(location, size_limit=int(cap))
    for number in range(int(count)):
        ref = store.put(original(writer, number), f"call {number}")
        os.write(1, f"{ref}\n".encode())
        store.tally({"stored": 1})


def check(location, writer, count):
    store = Store(location)
    originals = (original(writer, number) for number in range(int(count)))
    print(sum(store.get(ref_of(data)) == data for data in originals))


if __name__ == "__main__":
    try:
        {"write": write, "check": check}[sys.argv[1]](*sys.argv[2:])
    except StoreError as error:
        sys.exit(f"StoreError: {error}")
