"""The parts that a bill is divided into."""

from .._calls.call import Call

PROMPT = "System prompt and tools"
MESSAGES = "Messages, calls and thinking"
OUTPUT = "The model's output"
EXPIRED = "Expired or missed caches"

_PROGRAMS = {
    "Git and diffs": "git gh jj diff",
    "Searches and listings": "grep rg ag ack glob find fd ls tree toolsearch",
    "Tests and builds": (
        "pytest tox nox mypy ruff go golangci-lint cargo make cmake ninja bazel just mise npm npx pnpm yarn "
        "bun tsc eslint jest vitest mvn gradle gradlew dotnet swift xcodebuild rspec rake mix phpunit"
    ),
    "Web pages": "webfetch websearch curl wget",
    "Sub-agents' reports": "task agent taskoutput wait_agent",
}
_KIND_OF_PROGRAM = {program: kind for kind, programs in _PROGRAMS.items() for program in programs.split()}


def kind_of(call: Call) -> str:
    """The part that a call's result belongs to."""
    if kind := _KIND_OF_PROGRAM.get(call.program.lower()):
        return kind
    if call.tool.startswith("mcp__"):
        return "MCP tools"
    if call.reads:
        return "File reads"
    if call.writes:
        return "Edits"
    return "Other commands" if call.command else "Other tools"


def is_result(part: str) -> bool:
    return part not in (PROMPT, MESSAGES, OUTPUT, EXPIRED)
