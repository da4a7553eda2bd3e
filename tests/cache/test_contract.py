"""What every backend promises."""

import hashlib
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tuckaway_cache import MissingOriginal, Store, StoreError, _packing, _store


def noise(seed, size=1_000):
    """Bytes that do not compress, so that a test knows what they weigh."""
    return random.Random(seed).randbytes(size)


def held(store):
    return {entry.ref for entry in store.entries()}


@pytest.mark.parametrize(
    "data",
    [b"", b"\xef\xbb\xbf" + b"line\r\n" * 20_000, "naïve".encode("utf-16"), noise(0, 2_000_000)],
    ids=["empty", "bom-crlf", "utf-16", "binary"],
)
def test_an_original_comes_back_exact_under_its_hash(store, location, data):
    ref = store.put(data)
    assert ref == hashlib.sha256(data).hexdigest()[:16]
    assert Store(location).get(ref) == data


def test_a_ref_may_be_typed_in_capitals_with_spaces_round_it(store):
    ref = store.put(b"hello", "echo hello")
    typed = f" {ref.upper()}\r\n"
    assert (store.get(typed), store.source(typed), store.delete(typed)) == (b"hello", "echo hello", True)


@pytest.mark.parametrize("ref", ["", "abc", "z" * 16, "0" * 17, "../../originals/", "\ud800"])
def test_a_malformed_ref_is_called_malformed(store, ref):
    with pytest.raises(MissingOriginal, match=r"malformed.*16 hex digits"):
        store.get(ref)
    assert store.source(ref) is None
    assert not store.delete(ref)


def test_a_ref_that_was_never_stored_is_called_unknown(store):
    with pytest.raises(MissingOriginal, match=r"unknown.*rerun"):
        store.get("0" * 16)


def test_an_evicted_ref_names_the_call_to_rerun(location):
    store = Store(location, size_limit=2_000)
    ref = store.put(noise(1), "kubectl get pods")
    store.put(noise(2))
    with pytest.raises(MissingOriginal, match=r"evicted.*rerun.*kubectl get pods"):
        store.get(ref)
    assert store.source(ref) == "kubectl get pods"


@pytest.mark.parametrize("use", ["get", "put", "absent"])
def test_the_least_recently_used_original_goes_first(location, use):
    store = Store(location, size_limit=4_000)
    first, _, third = (store.put(noise(seed)) for seed in range(3))
    getattr(store, use)({"get": first, "put": noise(0), "absent": [first]}[use])
    store.entries()
    fourth = store.put(noise(3))
    assert held(store) == {first, third, fourth}


def test_a_large_original_evicts_only_what_it_needs_to(location):
    store = Store(location, size_limit=50_000)
    small = [store.put(noise(seed)) for seed in range(40)]
    large = store.put(noise("large", 43_000))
    assert held(store) == {*small[-5:], large}


def test_an_original_over_the_cap_gets_no_ref_and_evicts_nothing(location):
    store = Store(location, size_limit=4_000)
    ref = store.put(noise(1))
    with pytest.raises(StoreError, match=r"too large.*size limit"):
        store.put(noise(2, 4_000))
    assert held(store) == {ref}


def test_the_cap_counts_compressed_bytes(location):
    store = Store(location, size_limit=4_000)
    assert store.get(store.put(b"again\n" * 100_000)) == b"again\n" * 100_000


def test_deleting_frees_room(location):
    store = Store(location, size_limit=3_000)
    first, second = store.put(noise(1)), store.put(noise(2))
    assert store.delete(second)
    assert not store.delete(second)
    third = store.put(noise(3))
    assert held(store) == {first, third}


def test_a_colliding_original_gets_no_ref(store, monkeypatch):
    monkeypatch.setattr(_store, "_ref_of", lambda data: "f" * 16)
    ref = store.put(b"first", "one")
    with pytest.raises(StoreError, match="already has the ref"):
        store.put(b"second", "two")
    assert (store.get(ref), store.source(ref)) == (b"first", "one")


@pytest.mark.parametrize(
    "damage",
    [lambda blob: blob[:-9], lambda blob: b"", lambda blob: _packing.zstd.compress(b"something else")],
    ids=["cut", "emptied", "swapped"],
)
def test_a_damaged_original_is_refused_then_repaired_by_a_rerun(store, damage):
    ref = store.put(noise(1), "make test")
    store._shelves["originals"].set({ref: damage(store._shelves["originals"].get([ref])[0])})
    with pytest.raises(MissingOriginal, match=r"damaged.*rerun.*make test"):
        store.get(ref)
    assert store.get(store.put(noise(1))) == noise(1)


def test_entries_describe_each_original_once(store):
    before = time.time()
    store.put(b"abc", "earlier call")
    first, second = store.put(b"abc", "later call"), store.put(b"defgh", "other")
    entries = store.entries()
    assert [entry[:3] for entry in entries] == [(first, 3, "later call"), (second, 5, "other")]
    assert before <= entries[0].stored_at <= time.time()


def test_the_first_note_under_a_key_stands(store, location):
    assert store.remember("view", b"first") == b"first"
    assert Store(location).remember("view", b"second") == b"first"
    assert store.remember("blank", b"") == b""
    assert store.recall(["absent", "view", "blank"]) == [None, b"first", b""]
    assert store.recall([]) == []


def test_racing_writers_agree_on_one_note(location):
    with ThreadPoolExecutor(8) as pool:
        winners = set(pool.map(lambda n: Store(location).remember("view", b"%d" % n), range(8)))
    assert len(winners) == 1


def test_originals_do_not_push_out_notes(location):
    store = Store(location, size_limit=1_000_000)
    store.remember("view", b"sent")
    for seed in range(4):
        store.put(noise(seed, 900_000))
    assert store.recall(["view"]) == [b"sent"]


def test_notes_have_a_cap_of_their_own_and_those_in_use_stay(location):
    store = Store(location, size_limit=4_000_000)
    for key in "abc":
        store.remember(key, noise(key, 300_000))
    store.recall(["a"])
    store.remember("d", noise("d", 300_000))
    assert [note is not None for note in store.recall(list("abcd"))] == [True, False, True, True]


def test_no_tally_is_lost_and_only_one_thread_takes_it(store):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(store.tally, [{"calls": 1, "saved": -2}] * 200))
        assert store.tallies() == {"calls": 200, "saved": -400}
        assert sorted(pool.map(store.take, ["calls"] * 8)) == [0] * 7 + [200]
    assert store.tallies() == {"saved": -400}


def test_names_may_hold_any_character(store):
    name = "grep 'ログ'\n\0 \ud800"
    store.tally({name: 1})
    store.remember(name, b"note")
    assert (store.take(name), store.recall([name])) == (1, [b"note"])
    assert store.source(store.put(b"x", name)).startswith("grep 'ログ'\n\0 ")


def test_clear_keeps_sent_views_and_counters_unless_told_otherwise(store):
    ref = store.put(b"secret", "cat secret")
    store.remember("view", b"sent")
    store.tally({"calls": 1})

    assert store.clear() == 1
    with pytest.raises(MissingOriginal, match=r"cleared.*cat secret"):
        store.get(ref)
    assert (store.recall(["view"]), store.tallies()) == ([b"sent"], {"calls": 1})

    assert store.clear(everything=True) == 0
    assert (store.recall(["view"]), store.tallies(), store.source(ref)) == ([None], {}, None)


@pytest.mark.parametrize("other", ["Acme", "acme/", "../v1-acme", "acme:originals", "*", ""])
def test_namespaces_keep_tenants_apart(location, other):
    ours, theirs = Store(location, namespace="acme"), Store(location, namespace=other)
    ref = ours.put(b"payroll", "cat payroll")
    ours.remember("view", b"sent")
    ours.tally({"calls": 1})

    with pytest.raises(MissingOriginal, match="unknown"):
        theirs.get(ref)
    assert (theirs.entries(), theirs.recall(["view"]), theirs.tallies()) == ([], [None], {})
    theirs.clear(everything=True)
    assert ours.get(ref) == b"payroll"


def test_a_closed_store_opens_again(store):
    ref = store.put(b"hello")
    store.close()
    assert store.get(ref) == b"hello"


def test_a_batch_stores_new_repeated_and_already_held_originals(store):
    store.put(b"old", "earlier")
    batch = [(b"new", "one"), (b"old", "two"), (b"new", "three"), *((b"%d" % n, "") for n in range(9_000))]
    refs = store.put_all(batch)
    assert refs == [Store.address(data) for data, _ in batch]
    assert [(store.get(ref), store.source(ref)) for ref in refs[:2]] == [(b"new", "three"), (b"old", "two")]
    assert store.absent([*refs, "0" * 16]) == {"0" * 16}
    assert (store.put_all([]), store.remember_all({}), store.absent([])) == ([], [], set())


def test_a_batch_over_the_cap_keeps_all_its_own_until_the_next_write(location):
    store = Store(location, size_limit=3_000)
    store.put_all([(noise(0), ""), (noise("other"), "")])
    refs = store.put_all([(noise(seed), "") for seed in range(5)])
    assert held(store) == set(refs)
    store.put(noise("next"))
    assert len(held(store)) == 2


def test_in_a_batch_of_notes_each_earlier_one_stands(store):
    store.remember("b", b"first")
    assert store.remember_all({"a": b"1", "b": b"2", "c": b""}) == [b"1", b"first", b""]
    assert store.recall(list("abc")) == [b"1", b"first", b""]


def test_the_latest_description_stands_and_goes_with_its_original(store):
    first, second = store.put(b"one"), store.put(b"two")
    store.describe_all({first: b"earlier", second: b"other"})
    store.describe_all({first: b"later"})
    assert (store.description(first.upper()), store.description("nonsense")) == (b"later", None)
    store.delete(first)
    assert (store.description(first), store.description(second)) == (None, b"other")
    store.clear()
    assert store.description(second) is None


def test_lasting_notes_outlive_the_others_but_not_for_ever(location, days_pass):
    store = Store(location, keep_days=30)
    store.remember("view", b"text")
    store.remember_all({"used": b"hash", "unused": b"hash"}, lasting=True)
    days_pass(300)
    assert store.recall(["view"]) == [None]
    assert store.recall(["used"], lasting=True) == [b"hash"]
    days_pass(300)
    assert store.recall(["used", "unused"], lasting=True) == [b"hash", None]


def test_an_entry_that_is_used_while_it_is_about_to_expire_stays(store, days_pass):
    ref, shelf = store.put(b"hello"), store._shelves["originals"]
    days_pass(2)
    yesterday = time.time() - 86_400
    assert shelf.unused(yesterday) == [ref]
    store.put(b"hello")
    assert shelf.delete([ref], yesterday) == 0
