"""Whom the proxy lets in, and which requests it answers itself."""

import posixpath
import re
from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from .. import serving

TOKEN_HEADER = "x-tuckaway-token"

# The second form is a route of ours after an SDK's base URL, as in /v1/tuckaway/retrieve.
_OURS = re.compile(r"^/tuckaway(?![\w-])/?(.*)|/tuckaway/(health|compress|retrieve|mcp)$", re.DOTALL)
_HEALTHY = JSONResponse({"status": "ok"})
_NEEDS_TOKEN = serving.refusal(401, "tuckaway proxy needs its TUCKAWAY_TOKEN in the header X-Tuckaway-Token.")


class Gate:
    """`routes` are served under /tuckaway/, by name. All other requests go to `relay`."""

    def __init__(self, relay: ASGIApp, routes: Mapping[str, ASGIApp], token: str) -> None:
        self._relay, self._routes, self._token = relay, routes, token
        names = ", ".join(f"/tuckaway/{name}" for name in ("health", *routes))
        self._unknown = serving.refusal(404, f"tuckaway proxy has no such route. Its own are {names}.")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app_for(_own_route(scope["path"]), Headers(scope=scope))(scope, receive, send)

    def _app_for(self, route: str | None, headers: Headers) -> ASGIApp:
        if route == "health":
            return _HEALTHY
        app = self._relay if route is None else self._routes.get(route, self._unknown)
        if self._token:
            return app if serving.is_token(headers.get(TOKEN_HEADER, ""), self._token) else _NEEDS_TOKEN
        # A page that calls a model brings its own key, and the upstream decides whether to answer it.
        return serving.unless_local(headers, any_page=route is None) or app


def _own_route(path: str) -> str | None:
    """What follows /tuckaway/, in any spelling. The body of such a request is not for the upstream to see."""
    spelled = re.sub(r"[/\\]+", "/", path.lower())
    found = _OURS.search(posixpath.normpath(spelled)) or _OURS.search(spelled)
    return (found[2] or found[1]) if found else None
