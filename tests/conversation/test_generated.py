"""Generated conversations, in which every view of every request is held against its original.

Conversations come in groups that share a store and start from one world, so they meet each other's entries.
With STRESS=1 there are 10,000 of them.
"""

import json
import os
import random
import re
import time
from unittest import mock

import pytest

from support.conversations import Client, World
from support.pointers import followed
from tuckaway import Compressor, Settings, expand

GROUP = 5
GROUPS = 2_000 if os.environ.get("STRESS") else 15
POINTERS = {"identical to", "these lines", "these changes", "continue as", "argument of", "that holds"}
POINTERS |= {"the line above", "the record with", "put away"}


class Run:
    """One conversation. Its first turns are drawn as in the others of its group, and then it goes its way."""

    def __init__(self, group, number, store):
        self._shared, self._own = random.Random(group), random.Random(f"{group}.{number}")
        self._world, self._client, self._store = World(group), Client(self._shared), store
        self._ageing, self._lossless = group % 3 == 1, group % 7 == 3
        self._now = time.time()
        self._restart()
        self._sent, self._requests, self._checked = [], {}, set()

    def play(self):
        """Returns all the views that were sent."""
        views, rng = set(), self._own
        for request in range(9 if self._ageing else 6):
            self._disturb(rng)
            draw = self._shared if request < 2 or rng.random() < 0.5 else rng
            calls = [self._world.act(draw) for _ in range(draw.choice([1, 1, 1, 2, 3]))]
            self._client.add(calls, prompted=draw.random() < 0.2)
            views.update(self._request())
        return views

    def _restart(self):
        budget = self._own.choice([1_500, 4_000])
        settings = Settings(ageing=self._ageing, lossless=self._lossless, budget=budget)
        self._compressor = Compressor(store=self._store, settings=settings)

    def _disturb(self, rng):
        turns, event = self._client.turns, rng.randrange(20)
        if event == 0:
            self._restart()
        elif event == 1:
            self._compressor._store.clear()  # evicts every original
        elif event > 16:
            self._now += 25 * 3_600  # by when every prompt cache has expired
        elif event < 6 and len(turns) > 2:
            start = rng.randrange(1, len(turns))
            cuts = {2: slice(start), 3: slice(start - 1, start), 4: slice(start, None), 5: slice(1)}
            del turns[cuts[event]]  # a trim of the front or of the middle, or a rewind
            self._sent, self._requests = [], {}
            if rng.random() < 0.5:
                self._request()

    def _request(self):
        with mock.patch("time.time", return_value=self._now):
            messages = self._compressor.compress_messages(self._client.messages())
        views, originals = self._client.results_in(messages), self._client.exchanges
        shown = [exchange._replace(text=view) for exchange, view in zip(originals, views, strict=True)]
        for end, original in enumerate(originals, 1):
            if (so_far := repr(shown[:end])) not in self._checked:
                self._checked.add(so_far)
                self._check_truth(shown[:end], original.text)
        if not self._ageing:
            assert views[: len(self._sent)] == self._sent, "a view that was sent has changed"
            self._check_asking_again(originals, views)
        self._check_thinking(messages)
        self._sent = views
        return views

    def _original(self, ref):
        return self._compressor.original(ref).decode()

    def _check_truth(self, shown, original):
        view = shown[-1].text
        if view == original:
            return
        for ref in re.findall(r"ref=(\w{16})", view) * (not self._lossless):
            assert self._original(ref) == original
        text = followed(shown, self._original)
        if omits := re.search(r"^\[tuckaway: (summary|put away).*", text, re.MULTILINE):
            assert omits[0] in view, "it points to a view that omits, and does not say so"
        elif original.startswith("{"):
            assert json.dumps(json.loads(expand(text))) == original
        else:
            assert original in (text, expand(text))

    def _check_asking_again(self, originals, views):
        """A read that repeats the last one of the turn before, which got a pointer, gets the text."""
        answered = len(self._sent)
        if self._client.ids != "unique" or not answered:
            return
        before = originals[answered - 1]
        if before.tool == "Read" and " the result of " in views[answered - 1]:
            again = [at for at in range(answered, len(views)) if originals[at][:3] == before[:3]]
            assert [views[at] for at in again] == [before.text] * len(again)

    def _check_thinking(self, messages):
        """Signed thinking that is sent stands after the very request to which it was the reply."""
        for end, message in enumerate(messages if self._client.thinks else ()):
            if (block := message["content"][0])["type"] == "thinking":
                turn = int(block["signature"].rpartition("-")[2])
                assert messages[:end] == self._requests.get(turn, messages[:end])
        self._requests[self._client.count + 1] = messages


def play(group, store):
    return set().union(*(Run(group, number, store).play() for number in range(GROUP)))


@pytest.mark.parametrize("group", range(GROUPS))
def test_every_view_is_true_in_the_request_that_holds_it(group, private_store):
    play(group, private_store)


def test_the_conversations_hold_every_kind_of_pointer(tmp_path):
    views = set().union(*(play(group, tmp_path / str(group)) for group in (0, 1, 2, 4)))
    assert {words for words in POINTERS for view in views if words in view} == POINTERS
