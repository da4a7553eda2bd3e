"""How test runners, compilers and CI services mark the course of a run, in general terms."""

from itertools import compress, count

from ..._text.signals import any_of

SUMMARY = any_of(
    r"\b\d+ (?:tests? |examples?, \d+ )?(?:passed|failed|passing|failing|pending|failures?|problems?)\b",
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

JOB_STEP = "##[group]Run "
_BANNER = any_of(
    r"\$ \S|Step \d+/\d+|#\d+ \[[^\]]+\] [A-Z]+ |> Task |\[INFO\] --- ",
    r"(?:[=*#_-]{3,} ?|==> |#{2,3} )(?!PASS|SKIP|RUN|PAUSE|CONT)[\w/.~\[]",
)


def banners_in(lines: list[str]) -> list[int]:
    """The indexes of the lines that open a step or a section."""
    return list(compress(count(), map(_BANNER.match, lines)))
