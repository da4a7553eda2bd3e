"""What goes into the making of a view, and what comes out."""

from dataclasses import dataclass, field

from .._calls.call import Call
from .._model.settings import Settings
from .._runtime.cached import cached_property
from .._text.query import Query
from .._text.tokens import Encoding, count_by_line
from .view import Fidelity


@dataclass(frozen=True)
class ViewSpec:
    """All that a view depends on besides the text."""

    ref: str
    call: Call
    query: str
    budget: int
    ceiling: int
    lossless: bool
    encoding: Encoding
    retrieve: str = "retrieve"
    """What the model's `retrieve` tool is called."""
    keep: str = ""
    """A rule's pattern for the lines that a summary must show first."""
    eager: bool = False
    """Whether a rule asks for a summary even of what fits the budget, or is editable."""
    as_printed: bool = False
    """Whether no other layout may be used, because one has failed its proof."""
    within: str = ""
    """The path of the text, if it is one string inside the original."""

    _counted: dict[str, int] = field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def search(self) -> Query:
        return Query(self.query)

    def count(self, text: str) -> int:
        """Exact. A view's lines are counted as they are chosen, so counting the whole costs little more."""
        return count_by_line(text, self.encoding, self._counted)

    def notice(self, subject: str, means: str) -> str:
        path = f" path={self.within}" if self.within else ""
        return (
            f"[tuckaway: summary of {subject}. Only this view is shortened; "
            f"for the rest, call {self.retrieve} with ref={self.ref}{path} and {means}]"
        )


@dataclass(frozen=True)
class Draft:
    kind: str
    fidelity: Fidelity = "verbatim"
    text: str | None = None
    """None for the result as it came."""
    tokens: int | None = None
    reason: str = ""
    """Why it has this form, in words for the user."""
    fault: str | None = None
    stored: bool = True
    bases: tuple[str, ...] = ()
    """For a fold, the fingerprints of what it points to."""
    partial: bool = False
    """Whether a fold leaves something out, or points to a view that does."""
    editable: bool = False
    """Whether it holds text that an agent may edit or quote."""


def spec_for(
    settings: Settings, ref: str, call: Call, query: str, budget: int | None, retrieve: str | None
) -> ViewSpec | None:
    """None for a call whose result is to be left alone. `retrieve` is None for a model without that tool."""
    rule = settings._rule_for(call)
    if rule.mode == "verbatim" or call.is_retrieve:
        return None
    return ViewSpec(
        ref=ref,
        call=call,
        query=query.encode(errors="replace").decode(),
        budget=budget or rule.budget or settings.budget,
        ceiling=settings.verbatim_ceiling,
        lossless=retrieve is None or rule.mode == "lossless",
        encoding=settings.tokenizer,
        retrieve=retrieve or "retrieve",
        keep=rule.keep or "",
        eager=rule.mode == "summary",
    )
