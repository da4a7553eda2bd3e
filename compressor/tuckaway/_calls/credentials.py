"""Keeping a call's credentials out of the words that name it, since views are stored."""

import re

_NAMED = r"(?:authorization|cookie|token|secret|passw(?:or)?d|credentials?|key|signature)"
_CREDENTIAL = re.compile(
    # A header, an option, a variable or a field that is named as one, and then its value
    rf"""(?P<before>{_NAMED}\w*["']?\s*[:=]\s*["']?(?:(?:bearer|basic|token)\s+)?"""
    rf"""|(?<!\S)(?:--[\w-]*{_NAMED}|--user|-u|bearer)\s+["']?"""
    # The password in a URL
    r"""|://[^\s/:@]+:(?=[^\s/@]+@))[^\s"'&@]+""",
    re.IGNORECASE,
)


def without_credentials(text: str) -> str:
    return _CREDENTIAL.sub(r"\g<before>…", text)
