"""Fixed limits. This module imports nothing, so that the hook can read it at no cost."""

SMALL_TOKENS = 200
"""A result under this many tokens passes unchanged."""

MIN_BUDGET = 100
"""The smallest budget that holds a notice and something besides."""

MAX_BYTES = 256 * 1024 * 1024
"""A larger result is refused: it passes through whole and is not stored."""

DEEPEST = 254
"""JSON, YAML or XML that nests deeper, which orjson cannot write, is read as plain text."""

QUERY_SECONDS = 5.0
"""How long one SQL query may run."""
