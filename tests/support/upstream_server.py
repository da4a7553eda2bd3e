"""An MCP server for the gateway to stand in front of."""

import socket
import sys
from pathlib import Path
from typing import Annotated

import anyio
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.types import CallToolResult, ImageContent, TextContent, ToolAnnotations
from pydantic import BaseModel, Field
from tool_results import pods, service_log

server = MCPServer("upstream", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def read_log() -> str:
    """Read the service's log."""
    return service_log()


@server.tool()
def tail_log() -> str:
    return service_log(400)


@server.tool()
def list_pods() -> list[dict]:
    """List the pods in the cluster."""
    return pods()


@server.tool()
def export_pods() -> list[dict]:
    """Export pods for a program to parse."""
    return pods()


@server.tool()
def count_pods() -> CallToolResult:
    return CallToolResult(content=[TextContent(text="Found 600 pods.")], structured_content={"pods": pods()})


@server.tool()
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def crash_report() -> CallToolResult:
    image = ImageContent(data="aGk=", mime_type="image/png")
    return CallToolResult(
        content=[TextContent(text=service_log()), image, TextContent(text="bye")], is_error=True
    )


@server.tool()
async def wait(marker: str, ctx: Context) -> str:
    await ctx.report_progress(1, 2)
    try:
        await anyio.sleep(30)
    finally:
        Path(marker).touch()
    return "waited"


class Name(BaseModel):
    name: str


def ask_name() -> Elicit[Name]:
    return Elicit("Who is there?", Name)


@server.tool()
def greet(who: Annotated[Name, Resolve(ask_name)]) -> str:
    return f"Hello, {who.name}"


@server.resource("log://today")
def today() -> str:
    return service_log()


if "--own-retrieve" in sys.argv:

    @server.tool()
    def retrieve(topic: str) -> str:
        return service_log()


if "--marked" in sys.argv:

    @server.tool(meta={"anthropic/requiresUserInteraction": True})
    def drop_database() -> str:
        return "dropped"

    @server.tool(meta={"ui": {"resourceUri": "ui://pods"}})
    def chart_pods() -> list[dict]:
        return pods()

    @server.tool(meta={"ui": {"visibility": ["app"]}})
    def refresh_chart() -> str:
        return service_log()


if "--http" in sys.argv:

    @server.tool()
    def whoami(
        region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})], ctx: Context
    ) -> str:
        headers = ctx.request_context.request.headers
        return f"{headers['authorization']} {headers['x-team']} {region}"

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="error")).run([listener])
else:
    server.run()
