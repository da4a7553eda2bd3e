"""Sends each request of a run through a method, and has it billed. The unit is one input token."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tuckaway._recordings.message_list import MessageList, blocks_of
from tuckaway._report.borrowing import Borrowing, is_blind

from .._methods.histories import Shrink


@dataclass
class Outcome:
    costs: list[float] = field(default_factory=list)
    """Of each turn."""
    tool_tokens: int = 0
    """In the last request."""
    blind_turns: int = 0
    rewrites: int = 0


def borrowed_by_turn(run: MessageList) -> dict[int, list[str]]:
    """By the index of each reply, what its calls take from earlier results."""
    borrowing, borrowed = Borrowing(), {}
    borrowing.other(run.system)
    for at, message in enumerate(run.messages):
        blocks = list(blocks_of([message]))
        if message["role"] == "assistant":
            said, calls = ([b.text for b in blocks if b.kind == kind] for kind in ("text", "call"))
            borrowed[at] = borrowing.reply(said, calls)
        else:
            for block in blocks:
                (borrowing.result if block.kind == "result" else borrowing.other)(block.text)
    return borrowed


def replay(
    run: MessageList,
    shrink: Shrink,
    borrowed: dict[int, list[str]],
    count: Callable[[str], int],
    definition: str = "",
) -> Outcome:
    """A request is made before each index in `borrowed`. `definition` is the tool that the method adds."""
    provider, outcome = run.provider(count, definition), Outcome()
    for turn, end in enumerate(borrowed):
        sent, rewrites = list(blocks_of(shrink(run.messages[:end]))), provider.rewrites
        billed = provider.bill(sent, list(blocks_of(run.messages[end : end + 1])))
        outcome.tool_tokens = provider.tokens([block for block in sent if block.kind == "result"])
        if turn >= run.copied_turns:
            blind = is_blind(borrowed[end], [block.text for block in sent])
            outcome.costs.append(billed.cost() + (billed.retrieve_cost() if blind else 0))
            outcome.blind_turns += blind
            outcome.rewrites += provider.rewrites - rewrites
    return outcome
