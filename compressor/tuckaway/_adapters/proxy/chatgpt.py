"""The backend of a ChatGPT login.

A workspace may be bound to a region. Codex asks the backend which, but heeds the answer only when it has no
base URL, so the proxy asks in its place.
"""

import logging
import re
from collections.abc import Mapping
from typing import NamedTuple

import httpx2

logger = logging.getLogger("tuckaway")

ACCOUNT = "chatgpt-account-id"
"""The header that marks such a login's requests."""

_ANY = "NO_CONSTRAINT"
_ASK_SECONDS = 10


class _Workspace(NamedTuple):
    backend: str
    headers: list[tuple[bytes, bytes]]


class Workspaces:
    def __init__(self, client: httpx2.AsyncClient, backend: str) -> None:
        self._client, self._backend = client, backend.rstrip("/")
        self._known: dict[str, _Workspace] = {}

    async def route(self, path: str, headers: Mapping[str, str]) -> tuple[str, list[tuple[bytes, bytes]]]:
        """The URL for a request, less its query, and the headers to add to it."""
        account, workspace = headers[ACCOUNT], _Workspace(self._backend, [])
        try:
            workspace = self._known[account] = self._known.get(account) or await self._ask(headers)
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError) as error:
            logger.warning("The ChatGPT workspace's region is unknown (%s).", type(error).__name__)
        return workspace.backend + re.sub("^(/v1|/backend-api/codex)?/", "/codex/", path), workspace.headers

    async def _ask(self, headers: Mapping[str, str]) -> _Workspace:
        login = {name: headers[name] for name in ("authorization", ACCOUNT, "user-agent") if name in headers}
        url = f"{self._backend}/wham/accounts/check"
        reply = (await self._client.get(url, headers=login, timeout=_ASK_SECONDS)).raise_for_status()
        account = {account["id"]: account for account in reply.json()["accounts"]}[headers[ACCOUNT]]
        origin = account.get("workspace_backend_origin") or _ANY
        region = account.get("account_routing_override") or _ANY
        backend = origin.rstrip("/") + httpx2.URL(self._backend).path
        return _Workspace(
            backend if origin.startswith("https://") else self._backend,
            [] if region == _ANY else [(b"x-openai-account-routing-override", region.encode())],
        )
