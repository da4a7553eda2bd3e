"""No ref that was handed out returns wrong bytes, and none is lost short of eviction.

These use real processes and real file systems. `scripts/stress` runs them at full size.
"""

import os
import random
import subprocess
import sys
import time
from collections import Counter

import pytest

from support import store_worker
from support.store_worker import original, ref_of
from tuckaway_cache import MissingOriginal, Store, StoreError

EACH, KILLS, CHURN, SCRIBBLES = (10_000, 100, 5_000, 500) if os.environ.get("STRESS") else (30, 5, 200, 20)


def start(*arguments, prefix=(), stdout=subprocess.PIPE):
    command = [*prefix, sys.executable, store_worker.__file__, *map(str, arguments)]
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True)


def finish(*arguments, prefix=()):
    """The lines that a worker printed, and its error."""
    output, error = start(*arguments, prefix=prefix).communicate()
    return output.split(), error


def count_exact(store, writer, count):
    originals = (original(writer, number) for number in range(count))
    return sum(store.get(ref_of(data)) == data for data in originals)


def test_eight_writers_lose_nothing(store, location):
    writers = [start("write", location, name, EACH, stdout=subprocess.DEVNULL) for name in range(8)]
    assert [writer.communicate()[1] for writer in writers] == [""] * 8
    exact = sum(count_exact(store, name, EACH) for name in range(8))
    print(f"{exact:,} of {8 * EACH:,} exact")
    assert exact == store.tallies()["stored"] == 8 * EACH


def test_killing_a_writer_loses_no_ref_that_it_handed_out(location):
    pauses = random.Random(1)
    handed_out = []
    for name in range(KILLS):
        with start("write", location, name, 100_000) as writer:
            first = writer.stdout.readline()
            time.sleep(pauses.uniform(0, 0.05))
            writer.kill()
            handed_out.append(len((first + writer.stdout.read()).split()))
    assert all(handed_out)

    store = Store(location)
    exact = sum(count_exact(store, name, count) for name, count in enumerate(handed_out))
    print(f"{KILLS} kills, {exact:,} of {sum(handed_out):,} exact")
    assert exact == sum(handed_out)
    assert all(ref_of(store.get(entry.ref)) == entry.ref for entry in store.entries())


def test_a_read_during_eviction_is_exact_or_says_evicted(store, location):
    picks = random.Random(2)
    outcomes = Counter()
    with start("write", location, "churn", CHURN, 500_000) as writer:
        refs = []
        for line in writer.stdout:
            refs.append(line.strip())
            number = picks.choice(range(len(refs))[-100:])
            try:
                outcomes["exact" if store.get(refs[number]) == original("churn", number) else "wrong"] += 1
            except MissingOriginal as error:
                outcomes["evicted" if "evicted" in str(error) else str(error)] += 1
    print(dict(outcomes))
    assert (writer.returncode, set(outcomes)) == (0, {"exact", "evicted"})


def test_damage_anywhere_in_the_file_never_gives_wrong_bytes(private_store):
    finish("write", private_store, "scribble", 20)
    store = Store(private_store)
    assert count_exact(store, "scribble", 20) == 20
    store.close()
    file = private_store / "v1-default/originals/cache.db"
    intact = file.read_bytes()
    dice = random.Random(3)
    outcomes = Counter()
    for _ in range(SCRIBBLES):
        # The header, schema and indexes are a small share of the file, so half the damage is aimed at them.
        at = dice.randrange(dice.choice([32_768, len(intact)]))
        file.write_bytes(intact[:at] + dice.randbytes(64) + intact[at + 64 :])
        for data in (original("scribble", number) for number in range(20)):
            try:
                outcomes["exact" if store.get(ref_of(data)) == data else "wrong"] += 1
            except StoreError:
                outcomes["refused"] += 1
        store.close()
    print(f"{SCRIBBLES} damaged files, {dict(outcomes)}")
    assert set(outcomes) == {"exact", "refused"}


def unshared(*options):
    """A command prefix that gives a process its own view of users and mounts, with no need for root."""
    command = ["unshare", *options]
    if sys.platform != "linux" or subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("this machine does not allow user namespaces")
    return command


@pytest.fixture
def small_disk(tmp_path):
    """A command prefix under which `tmp_path` is a file system of 2 MB."""
    script = 'mount -t tmpfs -o size=2m tmpfs "$0" && echo mounted && exec cat'
    command = [*unshared("--map-root-user", "--mount"), "sh", "-c", script, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine does not allow a tmpfs in a user namespace")
        yield ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]


def test_a_full_disk_refuses_new_originals_serves_old_ones_and_recovers(small_disk, tmp_path, private_store):
    refs, error = finish("write", private_store, "full", 1_000, prefix=small_disk)
    assert error.startswith("StoreError") and "free some space" in error
    subprocess.run([*small_disk, "dd", "if=/dev/zero", f"of={tmp_path}/filler"], capture_output=True)

    assert "free some space" in finish("write", private_store, "later", 20, prefix=small_disk)[1]
    assert finish("check", private_store, "full", len(refs), prefix=small_disk) == ([str(len(refs))], "")

    subprocess.run([*small_disk, "mount", "-o", "remount,size=20m", tmp_path], check=True)
    assert finish("write", private_store, "later", 20, prefix=small_disk)[1] == ""
    assert finish("check", private_store, "full", len(refs), prefix=small_disk) == ([str(len(refs))], "")


@pytest.mark.parametrize("ending", ["clean", "killed"])
@pytest.mark.parametrize("barrier", ["mount", "permissions"])
def test_a_read_only_folder_refuses_new_originals_and_serves_old_ones(
    request, tmp_path, private_store, barrier, ending
):
    if barrier == "mount":
        prefix = request.getfixturevalue("small_disk")
        lock = [*prefix, "mount", "-o", "remount,ro", tmp_path]
    else:
        prefix = unshared("--map-user=1000")  # Root would ignore the permissions.
        lock = ["chmod", "-R", "a-w", private_store]
    with start("write", private_store, "old", 5 if ending == "clean" else 100, prefix=prefix) as writer:
        assert all(writer.stdout.readline() for _ in range(5))
        writer.wait() if ending == "clean" else writer.kill()
    subprocess.run(lock, check=True)

    refs, error = finish("write", private_store, "new", 1, prefix=prefix)
    assert refs == []
    assert error.startswith("StoreError") and "that you can write to" in error
    assert finish("check", private_store, "old", 5, prefix=prefix) == (["5"], "")
