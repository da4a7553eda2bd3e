"""How test runners, compilers and CI services report outcomes, in general terms."""

import re

from ..._text.signals import any_of

PASS = any_of(
    r"\bPASS(?:ED)?\b",
    r"^\s*(?:ok\b|[✓✔√]|Passed \S+ \[)",
    r"\.\.\. ?(?:ok|Passed)$",
    r"\[\s+OK\s+\]",
    r"\bPassed +\d[\d.]* sec",
)
SKIP = any_of(r"\bSKIP(?:PED)?\b", r"\.\.\. ?(?:skipped|ignored|Skipped)", r"^\s*○ skipped")
PASS_OR_SKIP_HINTS = ("pass", "ok", "skip", "ignored", *"✓✔√")
"""Every line that `PASS` or `SKIP` matches holds one of these, in lower case."""

SUMMARY = any_of(
    r"\b\d+ (?:tests? |examples?, \d+ )?(?:passed|failed|passing|failing|failures?|problems?)\b",
    r"\b\d+ (?:[Ee]rror|[Ww]arning)(?:\(s\)|s?(?: generated| in \d| emitted|\.?$))",
    r"^\W*(?:Ran \d+ tests?|Tests run: \d|Successfully (?:installed|built)|Result: [A-Z]+|test result: )",
    r"\b(?:BUILD|Build) (?:FAILED|FAILURE|SUCCESS|SUCCESSFUL|failed|succeeded)\b",
    r"^(?:(?:OK|FAILED)(?: \(|$)|FAIL\b|ok  |[#ℹ] (?:pass|fail) \d|make.*: \*\*\* )",
    r"\b(?:Passed|Failed): +\d",
)
"""A line that sums a run up."""

EXIT = any_of(
    r"(?i:\bexit(?:ed|ing)?(?: with)?(?: a non-zero)?(?: exit)? (?:code|status)):? ?\(?-?\d",
    r"^##\[error\]",
)

FAILURE = any_of(
    r"\b(?:FAIL(?:ED|URE)?\b|ERROR\b|FATAL\b|PANIC\b|ERR[!_]|panicked at|Segmentation fault)",
    r"\b(?:undefined reference|command not found|[Aa]ssertion\b.*\bfailed)",
    r"^\s*(?:[✗✕✖×●✘]|not ok\b|E {2,}\S|Traceback \(most|(?:Expected|Received|Actual)\b.{0,20}:)",
    r"(?<![\w/-])(?:[Ee]rror|[Ff]atal|[Pp]anic|[Ff]ail(?:ure|ed))(?: ?\[[\w-]+\]| [A-Z]+\d+)? ?:(?!:)",
    r"(?<=[a-zA-Z])(?:Error|Exception|Failure)(?: \[\w+\])?(?::(?!:)|$)",
    r"##\[error\]|\.\.\. ?Failed$|: \*\*\* |Exception in thread",
)
"""A line that reports a failure, and does not merely mention one."""

TROUBLE = re.compile(
    r"(?i)(?<![\w/.-])(?:(?<!\b0 )(?<!no )(?:errors?|fail(?:ed|s|ing|ures?))(?![:=] ?0\b)"
    r"|denied|cannot|could not|couldn't|unable to|not found|not accessible|no such|timed out"
    r"|refused|killed|aborted|forbidden|back-?off|unhealthy)(?![\w/-]|\.\w)"
)
"""A line that may report one."""

WARNING = re.compile(r"(?i)warn(?:ing)?[\]:! ]|\bdeprecated\b")

TROUBLE_HINTS = (
    *("err", "fail", "fatal", "panic", "exception", "traceback", "n fault", "undefined ref", "***", "exit"),
    *("not ", "n't ", "denied", "unable", "no such", "timed out", "refused", "killed", "abort", "forbid"),
    *("expected", "received", "actual", "backoff", "back-off", "unhealthy", "\ne  ", "warn", "deprecated"),
    *"✗✕✖×●✘",
)
"""Every line that the four patterns above match holds one of these, in lower case."""

JOB_STEP = re.compile(r"##\[group\]Run ")
STEP = re.compile(r"\$ \S|\+ \S|Step \d+/\d+|#\d+ \[[^\]]+\] [A-Z]+ |> Task |\[INFO\] --- ")
"""The start of a command."""

ACTIVITY = any_of(
    r"\s*(?:Collecting|Downloading|Downloaded|Installing|Uninstalling|Requirement already|Fetching) ",
    r"\s*(?:Compiling|Building|Linking|Unpacking|Setting up|[Cc]opying|Restored|Done building|Get:\d+) ",
    r"\s*(?:Project \"|Target \w+:)|(?:gcc|g\+\+|cc|clang) -|> Task |Step \d+/\d+",
    r"npm (?:ERR!|WARN|warn|error) |make(?:\[\d+\])?: |\[ *\d+(?:%|/\d+)\] |#\d+ (?:\[|DONE|CACHED|\d+\.)",
    r"Traceback \(most|(?:error|warning)(?:\[\w+\])?: |E {3}|\s*(?:--- )?FAIL|\s*[✗✕✖●] |=== RUN ",
    r"\s*\S+[:(]\d+\S*(?: -)? +(?:fatal error|error|warning|note|[A-Z]{1,4}\d{3,4})\b",
    r"\s+\d+:\d+ +(?:error|warning) |\s*--> \S+:\d|={3,} \w.* ={3,}$|\S+ [.sFEx]+ +\[ *\d+%\]",
)
"""The start of a line that only a running tool prints."""
