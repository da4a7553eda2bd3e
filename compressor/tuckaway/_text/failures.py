"""The one vocabulary of failure, for lines of output, log levels and the values of fields.

A severity runs from 0 to 1. What a program declares, by a verdict or a level, counts for more than a word
that merely occurs: a passing test may be named after an error, and "0 errors" is good news.
"""

import re

from .signals import any_of, lines_with, words_in

CALM = 0.0
WARNING = 0.4
TROUBLE = 0.6
"""A word of trouble occurs."""
FAILURE = 0.85
"""A failure is declared."""
FATAL = 1.0

LEVELS = {
    **dict.fromkeys(words_in("TRACE TRC DEBUG DBG INFO INF INFORMATION NOTICE LOG V D I"), CALM),
    **dict.fromkeys(words_in("WARN WARNING WRN W"), WARNING),
    **dict.fromkeys(words_in("ERROR ERR SEVERE E"), FAILURE),
    **dict.fromkeys(words_in("CRIT CRITICAL ALERT FATAL FTL PANIC EMERG EMERGENCY F"), FATAL),
}
NUMBERED_LEVELS = {"10": "TRACE", "20": "DEBUG", "30": "INFO", "40": "WARN", "50": "ERROR", "60": "FATAL"}
HTTP_LEVELS = {"1": "INFO", "2": "INFO", "3": "INFO", "4": "WARN", "5": "ERROR"}
"""By the first digit of a status."""

TROUBLE_FIELDS = words_in("error errors err failure failures failed exception restart restarts exit")
"""Fields that are empty, zero or one of `NO_TROUBLE` when all is well."""
NO_TROUBLE = (False, b"0", "0", "none", "None", "ok", "-")

PASSED = any_of(
    r"\bPASS(?:ED)?\b|^\s*(?:ok\b|[✓✔√]|Passed \S+ \[)",
    r"\.\.\. ?(?:ok|[Pp]assed)$|\[\s+OK\s+\]|\s(?:Passed|OK) +\d[\d.]* ?m?s(?:ec)?\b",
)
SKIPPED = any_of(r"\bSKIP(?:PED)?\b|\bXFAIL\b|\.\.\. ?(?:skipped|ignored|Skipped)|^\s*○ skipped|# TODO\b")
VERDICT_HINTS = ("pass", "ok", "skip", "ignored", "xfail", "# todo", *"✓✔√")
"""Every line that `PASSED` or `SKIPPED` matches holds one of these, in lower case."""

_STEMS = (
    *words_in("""
        error err fail fatal panic exception traceback crash critical segfault sigsegv sigabrt sigkill
        deadlock corrupt denied refus reject forbidden unauthori abort timeout killed oom dead died
        unhealthy unavailable unreachable unable cannot can't couldn't degraded evicted backoff back-off
        firing exceeded broken abnormal invalid illegal undefined unexpected unresolved mismatch overflow
        conflict malformed leak unschedulable
    """),
    *("segmentation fault", "core dumped", "out of memory", "timed out", "could not", "no such", "no space"),
    *("not found", "not ready", "not accessible", "not permitted", "is down", "too many", "bad"),
)
_BAD_EXIT = r"\bexit(?:ed|ing)?(?: with)?(?: exit)?(?: code| status)?:? ?\(?[1-9]"
_ENDINGS = "(?:e?s|[kszl]?ed|k?ing|ures?|ion|al|ly)?"
_TROUBLE = re.compile(rf"(?<![\w/.-])(?:{'|'.join(sorted(_STEMS))}){_ENDINGS}(?![\w/-]|\.\w)|{_BAD_EXIT}")
_DENIED = any_of(
    r"\b(?:0|no|zero|without) (?:\w+ )?(?:errors?|fail\w*|warnings?)\b",
    r"""\b(?:err|fail|warn|exception)\w*["']?(?:[:=] ?| )(?:0(?![.\w])|null|nil|none|false|<nil>|""|\[\])""",
    r"""\btimeout["']? ?[:=] ?["']?\d""",
    ignore_case=True,
)
_DECLARED = any_of(
    r"\b(?:FAIL(?:ED|URE)?\b|ERROR\b|ERR[!_]|FATAL\b|PANIC\b|SIG(?:SEGV|ABRT|KILL|BUS)|panicked at)",
    r"Segmentation fault|core dumped|undefined reference|command not found|[Aa]ssertion\b.*\bfailed",
    r"^[\s#]*(?:[✗✕✖×●✘]|not ok\b|E {2,}\S|Traceback \(most|Fail(?:ed|ure)\b)",
    r"(?<![\w/-])(?:[Ee]rror|[Ff]atal|[Pp]anic|[Ff]ail(?:ure|ed))(?: ?\[[\w-]+\]| [A-Z]+\d+)? ?:(?!:)",
    r"(?<=[a-zA-Z])(?:Error|Exception|Failure)(?: \[\w+\])?(?::(?!:)|$)",
    r"[\[(]error[\])]|\.\.\. ?Failed$|: \*\*\* |Exception in thread",
)
_WARNED = re.compile(r"warn(?<![/-]warn)(?<!nowarn)(?:ing)?\b|deprecat|⚠")
_HINTS = (
    *sorted(set(_STEMS) - {"error", "deadlock"}),
    *("warn", "deprecat", "not ok", "***", "\ne  ", "sigbus", "exit", *"✗✕✖×●✘⚠"),
)
_UNSETTLED = words_in("""
    pending unknown waiting terminating terminated stopped stopping cancelled canceled down offline stale
    blocked draining red false high
""")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_-]")


def severity_of(text: str) -> float:
    text = _DENIED.sub("", text)
    if _DECLARED.search(text):
        return FAILURE
    lowered = text.lower()
    return WARNING if _WARNED.search(lowered) else TROUBLE if _TROUBLE.search(lowered) else CALM


def severities(lines: list[str]) -> dict[int, float]:
    """The severity of each line that is not calm, by its index. Most lines never meet a pattern."""
    suspects = lines_with(_HINTS, "\n".join(lines).lower())
    return {index: severity for index in suspects if (severity := severity_of(lines[index]))}


def severity_of_state(state: str) -> float:
    """For the value of a field such as `status`, where a word is a verdict however it is spelled."""
    if state.upper() in LEVELS and len(state) > 1:
        return LEVELS[state.upper()]
    words = _WORD_BREAK.sub(" ", state).lower()
    if len(state) == 3 and state.isdigit():
        return LEVELS[HTTP_LEVELS.get(state[0], "INFO")]
    if severity_of(words.replace("back off", "backoff")) >= TROUBLE:
        return FAILURE
    return CALM if _UNSETTLED.isdisjoint(words.split()) else WARNING
