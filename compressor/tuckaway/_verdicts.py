"""How test runners, compilers and CI services report outcomes, in general terms."""

import re

PASS = re.compile(
    r"\bPASS(?:ED)?\b|^\s*(?:ok\b|[✓✔√])|\.\.\. ?(?:ok|Passed)$|\[\s+OK\s+\]|\bPassed +\d[\d.]* sec|^\s*Passed \S+ \["
)
SKIP = re.compile(
    r"\b(?:SKIP(?:PED)?|XFAIL)\b|\.\.\. ?(?:skipped|ignored|expected failure|Skipped)|^\s*○ skipped"
)

SUMMARY = re.compile(
    r"\b\d+ (?:tests? |examples?, \d+ )?(?:passed|failed|passing|failing|failures?|problems?)\b"
    r"|\b\d+ (?:[Ee]rror|[Ww]arning)(?:\(s\)|s?(?: generated| in \d| emitted|\.?$))"
    r"|^\W*(?:Ran \d+ tests?|Tests run: \d|Successfully (?:installed|built)|Result: [A-Z]+|test result: )"
    r"|\b(?:BUILD|Build) (?:FAILED|FAILURE|SUCCESS|SUCCESSFUL|failed|succeeded)\b|^(?:OK|FAILED)(?: \(|$)|^(?:FAIL|ok)\b\s"
    r"|^FAIL$|^# (?:pass|fail) \d|^make.*: \*\*\* |\b(?:Passed|Failed): +\d"
)
"""A line that sums a run up."""

EXIT = re.compile(
    r"(?i)\bexit(?:ed|ing)?(?: with)?(?: a non-zero)?(?: exit)? (?:code|status):? ?\(?-?\d|^##\[error\]"
)

FAILURE = re.compile(
    r"\b(?:FAIL(?:ED|URE)?|ERROR|FATAL|PANIC)\b|\bERR[!_]|^\s*(?:[✗✕✖×●✘]|not ok\b|E {2,}\S)|##\[error\]|\.\.\. ?Failed$"
    r"|(?<![\w/-])(?:[Ee]rror|[Ff]atal|[Pp]anic|[Ff]ail(?:ure|ed))(?: ?\[[\w-]+\]| [A-Z]+\d+)? ?:(?!:)"
    r"|(?<![\w(])[\w.]*[a-zA-Z](?:Error|Exception|Failure)(?: \[\w+\])?(?::(?!:)|$)|\bpanicked at\b|^Traceback \(most"
    r"|\b[Aa]ssertion\b.*\bfailed|\bSegmentation fault|\bundefined reference|: \*\*\* |\bcommand not found"
    r"|^\s*(?:Expected|Received|Actual)\b.{0,20}:"
)
"""A line that reports a failure, and does not merely mention one."""

TROUBLE = re.compile(
    r"(?i)(?<![\w/.-])(?:(?<!\b0 )(?<!no )(?:errors?|fail(?:ed|s|ing|ures?))(?![:=] ?0\b)|denied|cannot|could not|couldn't"
    r"|unable to|not found|not accessible|no such|timed out|refused|killed|aborted|forbidden|back-?off|unhealthy)"
    r"(?![\w/-]|\.\w)"
)
"""A line that may report one."""

WARNING = re.compile(r"(?i)(?<![\w/-])\w*warn(?:ing)?\b[\]:! ]|\bdeprecated\b")

TRIGGERS = (
    *("err", "fail", "fatal", "panic", "exception", "traceback", "fault", "undefined ref", "***", "exit"),
    *("not ", "n't ", "denied", "unable", "no such", "timed out", "refused", "killed", "abort", "forbid"),
    *("expected", "received", "actual", "backoff", "back-off", "unhealthy", "\ne  ", "warn", "deprecated"),
    *"✗✕✖×●✘",
)
"""Lower-case text, of which every line that the four patterns above match holds some."""

STEP = re.compile(r"##\[group\]Run |\$ \S|\+ \S|Step \d+/\d+|#\d+ \[[^\]]+\] [A-Z]+ |> Task |\[INFO\] --- ")
"""The start of a step or a command."""

ACTIVITY = re.compile(
    r"\s*(?:Collecting|Downloading|Downloaded|Installing|Uninstalling|Requirement already|Compiling|Building|Linking"
    r"|Unpacking|Setting up|Get:\d+|Fetching|Copying|copying|Restored|Project \"|Target \w+:|Done building) "
    r"|npm (?:ERR!|WARN|warn|error) |make(?:\[\d+\])?: |\[ *\d+(?:%|/\d+)\] |#\d+ (?:\[|DONE|CACHED|\d+\.\d+ )|=== RUN "
    r"|(?:gcc|g\+\+|cc|clang) -|> Task |Step \d+/\d+|Traceback \(most|(?:error|warning)(?:\[\w+\])?: |E {3}|\s*(?:--- )?FAIL"
    r"|\s*\S+[:(]\d+\S*(?: -)? +(?:fatal error|error|warning|note|[A-Z]{1,4}\d{3,4})\b|\s+\d+:\d+ +(?:error|warning) "
    r"|\s*--> \S+:\d|={3,} \w.* ={3,}$|\S+ [.sFEx]+ +\[ *\d+%\]|\s*[✗✕✖●] "
)
"""A line that only a running tool prints."""
