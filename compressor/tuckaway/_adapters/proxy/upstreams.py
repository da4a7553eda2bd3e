"""Where a request belongs."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from ..._model.errors import TuckawayError

ANTHROPIC = "https://api.anthropic.com"
OPENAI = "https://api.openai.com"
GEMINI = "https://generativelanguage.googleapis.com"
CODE_ASSIST = "https://cloudcode-pa.googleapis.com"

_VERTEX = re.compile(r"/v1\w*/(?:projects/[^/]+/locations/(?P<location>[a-z0-9-]+)/|publishers/)")


@dataclass
class Upstreams:
    by_port: dict[int, str | None] = field(default_factory=dict)
    """A base URL for each port that is served, or None to send each request to its own vendor."""
    chatgpt: str = "https://chatgpt.com/backend-api"


def checked_url(given: str, setting: str) -> SplitResult:
    """The message does not quote the value, which may hold a password."""
    with suppress(ValueError):
        url = urlsplit(given.strip())
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and len(given.split()) == 1:
            return url
    raise TuckawayError(f"{setting} must be a URL that starts with http:// or https://.")


def checked(upstream: str | None) -> str | None:
    """The value of --upstream, with no slash at its end."""
    if upstream is None:
        return None
    url = checked_url(upstream, "--upstream")
    if "@" in url.netloc or url.query or url.fragment:
        raise TuckawayError(f"--upstream must be a URL with no user or query, like {OPENAI}")
    return url.geturl().rstrip("/")


def vendor_for(path: str, query: str, headers: Mapping[str, str]) -> str | None:
    """The URL, less its query, that a request was written for. Each vendor's clients mark their requests.

    None for Bedrock's, which do not say their region, and whose credentials must not go to another.
    """
    if is_signed(query, headers) or path.startswith("/model/"):
        return None
    if path.startswith("/v1internal"):  # Gemini CLI with a Google login
        return CODE_ASSIST + path
    if vertex := _VERTEX.match(path):
        return _vertex(vertex["location"]) + path
    if any(name in headers for name in ("anthropic-version", "x-api-key", "anthropic-beta")):
        return ANTHROPIC + path
    if "x-goog-api-key" in headers or "&key=" in f"&{query}" or path.startswith("/v1beta/"):
        return GEMINI + path
    return OPENAI + path


def is_signed(query: str, headers: Mapping[str, str]) -> bool:
    """Whether a signature or digest covers the body, so that the upstream would refuse any change."""
    by_aws = headers.get("authorization", "").startswith("AWS4-") or "X-Amz-Signature=" in query
    return by_aws or any(name in headers for name in ("signature-input", "content-digest", "content-md5"))


def _vertex(location: str | None) -> str:
    if location in (None, "global"):
        return "https://aiplatform.googleapis.com"
    if location in ("us", "eu"):
        return f"https://aiplatform.{location}.rep.googleapis.com"
    return f"https://{location}-aiplatform.googleapis.com"
