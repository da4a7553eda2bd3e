"""A model behind an OpenAI-compatible API or Anthropic's, with its replies kept on disk."""

import hashlib
import json
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

from tuckaway import TuckawayError

from .._data.cases import Message

_PAUSES = (0, 2, 8, 30)
_TIMEOUT = 600
_BUSY = {408, 429, 500, 502, 503, 504, 529}
_REFUSED = {400, 413, 422}
_MAX_TOKENS = 1024


class Refused(TuckawayError):
    """The API will not take this one request, most often because it is too long for the model."""


@dataclass(frozen=True)
class Call:
    id: str
    arguments: str


@dataclass(frozen=True)
class Turn:
    message: Message
    """The reply as it must go back into the history."""
    text: str
    calls: list[Call]


class Model(ABC):
    provider: ClassVar[Literal["openai", "anthropic"]]
    _default_url: ClassVar[str]
    _route: ClassVar[str]

    def __init__(self, name: str, base_url: str | None, cache: Path) -> None:
        self.name, self._cache = name.strip(), cache
        self._url = (base_url or self._default_url).strip().rstrip("/")
        self._key_name = f"{self.provider.upper()}_API_KEY"
        self._key = os.environ.get(self._key_name, "").strip()
        if not self._key and not base_url:
            raise TuckawayError(f"Set {self._key_name}, or give --base-url for a server that needs no key.")

    def reply(self, system: str, messages: list[Message], tools: Sequence[object]) -> Turn:
        body = {"model": self.name, **self._body(system, messages), **({"tools": tools} if tools else {})}
        request = json.dumps(body)
        file = self._cache / f"{hashlib.sha256((self._url + request).encode()).hexdigest()}.json"
        text = file.read_bytes() if file.exists() else self._post(request)
        try:
            turn = self._parse(json.loads(text))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise TuckawayError(
                f"{self._url} did not reply as the {self.provider} API does. Check --api."
            ) from None
        self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Renamed into place, so that an interrupted run leaves no half of a reply.
        partial = file.with_suffix(f".{os.getpid()}")
        partial.write_bytes(text)
        partial.replace(file)
        return turn

    def _post(self, request: str) -> bytes:
        import httpx2

        url = self._url + self._route
        headers = {"content-type": "application/json", **self._headers()}
        for pause in _PAUSES:
            time.sleep(pause)
            try:
                response = httpx2.post(url, content=request, headers=headers, timeout=_TIMEOUT)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise TuckawayError(
                    f"Cannot reach {url} ({error}). Check --base-url, and rerun to resume."
                ) from None
            if response.status_code not in _BUSY:
                break
        if response.is_success:
            return response.content
        cause = f"{url} answered {response.status_code}: {response.text[:300]}"
        if response.status_code in _REFUSED:
            raise Refused(cause)
        raise TuckawayError(f"{cause}\nCheck --model, --base-url and {self._key_name}, and rerun to resume.")

    @abstractmethod
    def results(self, replies: Sequence[tuple[Call, str]]) -> list[Message]:
        """The messages that carry the replies to a turn's tool calls."""

    @abstractmethod
    def _headers(self) -> dict[str, str]: ...

    @abstractmethod
    def _body(self, system: str, messages: list[Message]) -> dict[str, Any]: ...

    @abstractmethod
    def _parse(self, reply: Any) -> Turn: ...


class _OpenAI(Model):
    provider = "openai"
    _default_url = "https://api.openai.com/v1"
    _route = "/chat/completions"

    def results(self, replies: Sequence[tuple[Call, str]]) -> list[Message]:
        return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in replies]

    def _headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self._key}"} if self._key else {}

    def _body(self, system: str, messages: list[Message]) -> dict[str, Any]:
        return {"messages": [{"role": "system", "content": system}, *messages]}

    def _parse(self, reply: Any) -> Turn:
        message = reply["choices"][0]["message"]
        calls = [Call(call["id"], call["function"]["arguments"]) for call in message.get("tool_calls") or []]
        return Turn(message, message.get("content") or "", calls)


class _Anthropic(Model):
    provider = "anthropic"
    _default_url = "https://api.anthropic.com"
    _route = "/v1/messages"

    def results(self, replies: Sequence[tuple[Call, str]]) -> list[Message]:
        blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": text} for call, text in replies]
        return [{"role": "user", "content": blocks}]

    def _headers(self) -> dict[str, str]:
        return {"x-api-key": self._key, "anthropic-version": "2023-06-01"}

    def _body(self, system: str, messages: list[Message]) -> dict[str, Any]:
        return {"system": system, "messages": messages, "max_tokens": _MAX_TOKENS}

    def _parse(self, reply: Any) -> Turn:
        blocks = reply["content"]
        calls = [
            Call(block["id"], json.dumps(block["input"])) for block in blocks if block["type"] == "tool_use"
        ]
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        return Turn({"role": "assistant", "content": blocks}, text, calls)


MODELS: dict[str, type[Model]] = {"openai": _OpenAI, "anthropic": _Anthropic}
