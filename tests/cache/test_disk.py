"""What is particular to a store in a folder."""

import multiprocessing
import os
import pickle
import random
import re
import shutil
import sqlite3
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from platformdirs import user_cache_dir

from tuckaway_cache import MissingOriginal, Store, StoreError

FIXTURES = Path(__file__).parent / "fixtures"
MODE_PICKLE = 4


def test_nothing_is_created_until_the_store_is_used(private_store):
    assert Store().location == str(private_store)
    assert not private_store.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep caches elsewhere")
@pytest.mark.parametrize("caches", ["/var/tmp/caches", "", " ", "relative"])
def test_the_default_is_the_users_cache_folder(monkeypatch, caches):
    monkeypatch.setenv("TUCKAWAY_STORE", " ")
    monkeypatch.setenv("XDG_CACHE_HOME", caches)
    assert Store().location == user_cache_dir("tuckaway")


def test_a_relative_folder_stays_put_when_the_process_moves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = Store(" kept\r\n")
    monkeypatch.chdir(tmp_path.parent)
    assert Store(tmp_path / "kept").get(store.put(b"hello")) == b"hello"


def test_only_the_owner_can_enter_even_inside_an_open_folder(private_store):
    space = private_store / "v1-default"
    space.mkdir(parents=True)
    space.chmod(0o777)
    Store().put(b"hello")
    assert stat.S_IMODE(space.stat().st_mode) == 0o700


def test_another_users_folder_is_neither_written_nor_read(monkeypatch):
    ref = Store().put(b"hello")
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(StoreError, match="belongs to another user"):
        Store().put(b"hello")
    with pytest.raises(StoreError, match="belongs to another user"):
        Store().get(ref)


def test_a_file_in_place_of_the_folder_is_explained(private_store):
    private_store.write_text("not a folder")
    with pytest.raises(StoreError, match="Set TUCKAWAY_STORE to a folder"):
        Store().put(b"hello")


def test_a_ruined_database_says_what_to_delete_and_then_works(private_store):
    store = Store()
    store.put(b"hello")
    store.close()
    folder = private_store / "v1-default/originals"
    (folder / "cache.db").write_bytes(b"ruined" * 1_000)
    with pytest.raises(StoreError, match=f"damaged: delete {folder}"):
        store.put(b"hello")
    shutil.rmtree(folder)
    assert store.get(store.put(b"hello")) == b"hello"


def test_refs_handed_out_after_the_folder_was_deleted_reach_other_readers(private_store):
    store = Store()
    store.put(b"before")
    shutil.rmtree(private_store)
    assert Store().get(store.put(b"after")) == b"after"


def test_a_new_original_survives_its_own_write_after_the_clock_is_set_back(monkeypatch):
    store = Store(size_limit=500)
    store.put(b"first")
    store.put(b"second")
    monkeypatch.setattr(time, "time", lambda: 1.0)
    assert store.get(store.put(b"third")) == b"third"


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_row_is_never_unpickled_and_cannot_name_a_file_to_delete(private_store, tmp_path):
    store = Store()
    ref = store.put(b"hello")
    bystander = tmp_path / "bystander"
    bystander.touch()
    payload = pickle.dumps(MakesFolder(tmp_path / "unpickled"))
    with closing(sqlite3.connect(private_store / "v1-default/originals/cache.db")) as db, db:
        db.execute("UPDATE Cache SET mode = ?, value = ?", (MODE_PICKLE, payload))
        db.execute("INSERT INTO Cache (key, raw, filename) VALUES (?, 0, ?)", (payload, str(bystander)))

    with pytest.raises(MissingOriginal, match="damaged"):
        store.get(ref)
    store.entries()
    store.clear()
    assert bystander.exists()
    assert not (tmp_path / "unpickled").exists()


def test_clearing_gives_the_space_back_and_leaves_no_trace_in_the_files(private_store):
    store = Store()
    secret = os.urandom(1_000_000)
    store.put(secret, "cat payroll.csv")
    store.clear(everything=True)
    left = b"".join(file.read_bytes() for file in private_store.rglob("cache.db*"))
    assert len(left) < len(secret)
    assert secret[100:132] not in left
    assert b"payroll" not in left


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_children_forked_amid_writes_can_use_the_parents_store(store):
    def work(name):
        for number in range(20):
            store.put(f"{name}/{number}".encode())
            store.tally({"stored": 1})

    children = [multiprocessing.get_context("fork").Process(target=work, args=[n]) for n in range(3)]
    work("first")
    with ThreadPoolExecutor(2) as pool:
        threads = pool.map(work, "ab")
        for child in children:
            child.start()
        list(threads)
    for child in children:
        child.join(60)
    assert len({store.get(entry.ref) for entry in store.entries()}) == store.tallies()["stored"] == 120


def test_a_store_of_format_1_is_still_readable(private_store):
    shutil.copytree(FIXTURES / "format-1", private_store)
    store = Store()
    [entry] = store.entries()
    assert store.get(entry.ref) == b"\xef\xbb\xbfname,state\r\napi,Running\r\n"
    assert (entry.size, entry.source) == (28, "kubectl get pods")
    assert store.recall(["view"]) == [b"a view already sent"]
    assert store.tallies() == {"calls": 3}


def test_a_store_of_format_1_takes_new_entries_and_evicts_its_old_ones(private_store):
    shutil.copytree(FIXTURES / "format-1", private_store)
    store = Store(size_limit=400)
    store.tally({"calls": 1})
    ref = store.put(b"hello")
    assert ([entry.ref for entry in store.entries()], store.tallies()) == ([ref], {"calls": 4})


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_asking_what_is_absent_reads_no_original(store):
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    refs = store.put_all([(os.urandom(1_000_000), "") for _ in range(5)])
    store.close()
    before = bytes_read()
    assert store.absent(refs) == set()
    assert bytes_read() - before < 200_000


def test_scrubbing_removes_the_copies_that_sqlite_left_when_it_moved_rows(private_store):
    store, dice = Store(), random.Random(1)
    for _ in range(3):
        for start in range(0, 2_000, 100):
            batch = [
                (b"%d" % n, f"secret-{n}-" + "x" * dice.randrange(900)) for n in range(start, start + 100)
            ]
            store.put_all(batch)
    gone = dice.sample(range(2_000), 1_000)
    store._shelves["sources"].delete([Store.address(b"%d" % n) for n in gone])
    store.scrub()
    left = b"".join(file.read_bytes() for file in private_store.rglob("cache.db*"))
    assert set(map(int, re.findall(rb"secret-(\d+)-", left))) == set(range(2_000)).difference(gone)


def test_a_locked_store_stalls_no_other(tmp_path):
    locked, other = Store(tmp_path / "locked"), Store(tmp_path / "other")
    locked.put(b"first")
    ref = other.put(b"hello")
    with ThreadPoolExecutor(1) as pool:
        with closing(sqlite3.connect(tmp_path / "locked/v1-default/originals/cache.db")) as holder:
            holder.execute("BEGIN IMMEDIATE")
            waiting = pool.submit(locked.put, b"second")
            time.sleep(0.2)
            assert other.get(ref) == b"hello"
            assert not waiting.done()
        assert locked.get(waiting.result()) == b"second"
