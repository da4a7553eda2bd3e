"""What stands in the place of a result that was put away."""

import re
from functools import lru_cache

from .._model.conversation import Result
from .._result.spec import Draft
from .._text.wording import counted
from .folds.names import label_of

_DEFINED = re.compile(
    r"\b(?:def|class|func|function|fn|type|struct|enum|interface|trait|module)\s+"
    r"(?:\([^()\n]{0,80}\)\s*)?"  # the receiver of a method in Go
    r"([A-Za-z_]\w{3,})[ \t]*(?:[(:{<=]|struct|interface|extends)"
)
_FILE = re.compile(r"(?<![\w./-])(?:[\w.-]++/)++[\w-]+(?:\.[\w-]+)*\.[a-z]{1,5}\b")
_NAMES_SHARE = 0.05
"""Of the result's length. The names tell the model whether to look here, and no more."""
_CACHED_STUBS = 2_048


def stub_of(result: Result, retrieve: str) -> Draft:
    if retrieve not in result.drafts:
        size = counted(result.text.rstrip().count("\n") + 1, "line")
        label = label_of(result.call)
        what = f"{size} from `{label}`" if label else size
        text = f"[tuckaway: put away {what}. To see it again: {retrieve} ref={result.ref}]"
        text += _contents(result.held or result.text)
        result.drafts[retrieve] = Draft("text", "summary", text, reason="it is old, and was put away")
    stub: Draft = result.drafts[retrieve]
    return stub


@lru_cache(_CACHED_STUBS)
def _contents(text: str) -> str:
    room, lines = int(len(text) * _NAMES_SHARE), ""
    for heading, pattern in (("Names files", _FILE), ("Defines", _DEFINED)):
        names, shown = list(dict.fromkeys(pattern.findall(text))), []
        for name in names:
            if len(name) > room:
                break
            shown.append(name)
            room -= len(name) + 1
        if shown:
            lines += f"\n{heading}: {' '.join(shown)}{' …' if len(shown) < len(names) else ''}"
    return lines
