"""What a field means, judged by words that many services use in names, and which of its values are bad."""

import re
from collections.abc import Collection

from ..._text.signals import alarm_in, words_in
from ..._text.values import as_text
from ..shapes.table import Cell, name_words

_STATES = words_in("status state phase conclusion result outcome level severity health reason verdict")
_STATES |= words_in("action actions ready skipped")
_TROUBLES = words_in("error errors err failure failures failed exception restart restarts exit")
_GOODS = words_in("ready healthy ok success successful succeeded passed available valid up")
_REPORTS = words_in("message msg output text log detail details stderr error")
_TITLES = words_in("title summary subject")
_NAMES = words_in("name login author owner user assignee key path type kind version number source ip")
_NAMES |= words_in("image zone")
_IDS = words_in("id uid uuid guid pid ppid sha hash digest token port arn number")
_GENERIC = words_in("name code type value message count total text msg")

_CALM = (False, b"0", "0", "none", "None", "ok", "-")
_UNSETTLED = re.compile(
    r"pending|unknown|waiting|terminat|stopp|cancel|warn|down|offline|stale|blocked|^(?:red|false|4\d\d)$"
)
_SHORTFALL = re.compile(r"(\d+)/(?!\1$)\d+$")
_BAD_EXIT = re.compile(r"(?i)exit\w* ?\(?[1-9]")
_MOST_STATES = 5_000


class Meaning:
    def __init__(self, name: str) -> None:
        outer, _, own = name.rpartition(".")
        self.words = name_words(own) or ("",)
        last = self.words[-1]
        # In `status.name`, `errorCode` or `restart_count`, the word before the last says what the field is.
        self._sense = set((*name_words(outer)[-1:], *self.words)[-2:]) if last in _GENERIC else {last}
        self._counts_trouble = not self._sense.isdisjoint(_TROUBLES)
        self.is_state = self._counts_trouble or not self._sense.isdisjoint(_STATES)
        self.is_message = last in _REPORTS or last in _TITLES
        self.is_name = last in _NAMES
        self.is_id = last in _IDS

    def troubling(self, values: Collection[Cell], *, sparse: bool) -> dict[Cell, float]:
        """The values that signal trouble, each with a strength up to 1."""
        if self._counts_trouble:
            return {cell: 1.0 if sparse else 0.6 for cell in values if cell not in _CALM}
        if self.words[-1] in _GOODS:
            return {cell: 0.7 for cell in values if _is_lacking(as_text(cell))}
        if self.is_state and len(values) <= _MOST_STATES:
            return {cell: strength for cell in values if (strength := self._strength(as_text(cell)[:200]))}
        if self.words[-1] in _REPORTS:
            return {cell: 0.4 for cell in values if type(cell) is str and alarm_in(cell[:200])}
        return {}

    def _strength(self, state: str) -> float:
        numbered = re.fullmatch("[56]0" if "level" in self._sense else r"5\d\d", state)
        if numbered or alarm_in(state) or _BAD_EXIT.search(state):
            return 1.0
        return 0.6 if _UNSETTLED.search(state.lower()) else 0.0


def _is_lacking(text: str) -> bool:
    """False, or a count such as 1/3."""
    return text.lower() == "false" or bool(_SHORTFALL.match(text))
